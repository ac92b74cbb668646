//! The links and the joints of a URDF, as a tree.

use std::collections::HashMap;

use config::{InputError, SourceLocation, xml};
use nalgebra::{Isometry3, Matrix3, Point3, UnitQuaternion, Vector3};
use urdf_rs::{Joint, JointType};

use super::elements;
use crate::figures::MassProperties;

/// In metres. No part of a vehicle is further from `base_link`.
pub(super) const FURTHEST: f64 = 30.0;
const MOST_LINKS: usize = 2000;

pub(super) struct LinkTree {
    pub name: String,
    /// The root first, and each after its parent.
    pub links: Vec<TreeLink>,
    /// The index of `base_link`, or of the root if there is none.
    pub base: usize,
    pub materials: Vec<urdf_rs::Material>,
}

pub(super) struct TreeLink {
    pub link: urdf_rs::Link,
    pub place: SourceLocation,
    pub parent: Option<usize>,
    /// That to its parent.
    pub joint: Option<Joint>,
    pub base_from_link: Isometry3<f64>,
}

pub(super) fn pose(pose: &urdf_rs::Pose) -> Isometry3<f64> {
    let [roll, pitch, yaw] = pose.rpy.0;
    Isometry3::from_parts(pose.xyz.0.into(), UnitQuaternion::from_euler_angles(roll, pitch, yaw))
}

impl TreeLink {
    pub fn name(&self) -> &str {
        &self.link.name
    }

    pub fn origin(&self) -> Point3<f64> {
        self.base_from_link.translation.vector.into()
    }

    /// The unit axis of its joint, in `base_link`, if that joint turns.
    pub fn turning_axis(&self) -> Option<Vector3<f64>> {
        let joint = self
            .joint
            .as_ref()
            .filter(|it| matches!(it.joint_type, JointType::Revolute | JointType::Continuous))?;
        (self.base_from_link * Vector3::from(joint.axis.xyz.0)).try_normalize(1e-9)
    }

    /// In `base_link`.
    pub fn mass_properties(&self) -> MassProperties {
        let urdf_rs::Inertial { origin, mass, inertia: own } = &self.link.inertial;
        let frame = self.base_from_link * pose(origin);
        let inertia =
            Matrix3::new(own.ixx, own.ixy, own.ixz, own.ixy, own.iyy, own.iyz, own.ixz, own.iyz, own.izz);
        let axes = frame.rotation.to_rotation_matrix();
        MassProperties {
            mass: mass.value,
            centre: frame.translation.vector.into(),
            inertia: axes * inertia * axes.transpose(),
        }
    }
}

impl LinkTree {
    pub fn parse(file: &xml::XmlFile) -> Result<Self, InputError> {
        let root = file.root();
        if !xml::is(root, "robot") {
            let error =
                file.whole().error(format!("this is <{}>, and not a <robot>", root.tag_name().name()));
            return Err(error.help("give a URDF or a xacro file"));
        }
        let named = |name: &'static str| root.children().filter(move |node| node.has_tag_name(name));
        if named("link").count().max(named("joint").count()) > MOST_LINKS {
            return Err(file
                .whole()
                .error(format!("this robot has over {MOST_LINKS} links or joints"))
                .help("join some of them"));
        }
        let (mut links, mut joints, mut materials) = (Vec::new(), Vec::new(), Vec::new());
        for node in
            root.children().filter(|node| ["link", "joint", "material"].contains(&node.tag_name().name()))
        {
            let part = elements::parse(node, file)?;
            links.extend(part.links.into_iter().map(|link| (link, file.place(node))));
            joints.extend(part.joints.into_iter().map(|joint| (joint, file.place(node))));
            materials.extend(part.materials);
        }
        materials
            .extend(links.iter().flat_map(|(link, _)| &link.visual).filter_map(|it| it.material.clone()));
        let mut links = connect(links, joints, &file.whole())?;
        let named = |is_it: fn(&str) -> bool| links.iter().position(|link| is_it(link.name()));
        let base = named(|name| name == "base_link")
            .or(named(|name| name.ends_with("/base_link")))
            .filter(|base| {
                std::iter::successors(Some(&links[*base]), |link| links.get(link.parent?))
                    .all(|link| link.turning_axis().is_none())
            })
            .unwrap_or(0);
        let base_from_root = links[base].base_from_link.inverse();
        for link in &mut links {
            link.base_from_link = base_from_root * link.base_from_link;
            let distance = link.origin().coords.norm();
            if distance.is_nan() || distance > FURTHEST {
                let error =
                    link.place.error(format!("the link `{}` is {distance:.0} m from the base", link.name()));
                return Err(error.help(
                    "a URDF is in metres; if the <origin> of its joint is in millimetres, divide it by 1000",
                ));
            }
        }
        Ok(Self { name: root.attribute("name").unwrap_or_default().into(), links, base, materials })
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.links.iter().position(|link| link.name() == name)
    }

    /// A link, and then each above it.
    pub fn lineage(&self, link: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(link), |link| self.links[*link].parent)
    }

    pub fn is_within(&self, link: usize, top: usize) -> bool {
        self.lineage(link).any(|above| above == top)
    }

    /// Each joint that is not fixed, with the index of its child.
    pub fn moving_joints(&self) -> impl Iterator<Item = (usize, &Joint)> {
        let joints =
            self.links.iter().enumerate().filter_map(|(index, link)| Some((index, link.joint.as_ref()?)));
        joints.filter(|(_, joint)| joint.joint_type != JointType::Fixed)
    }

    /// Of all links together, in `base_link`.
    pub fn mass_properties(&self) -> Result<MassProperties, InputError> {
        /// In kg.
        const USUAL: std::ops::RangeInclusive<f64> = 0.2..=2e5;
        let mut whole = MassProperties::default();
        for link in &self.links {
            let own = link.mass_properties();
            let is_sound = (0.0..=*USUAL.end()).contains(&own.mass) && own.inertia.sum().is_finite();
            if !(is_sound && own.centre.coords.norm() <= FURTHEST) {
                let error =
                    link.place.error(format!("the <inertial> of the link `{}` is not possible", link.name()));
                return Err(error.help("give its mass in kilograms, and its <origin> in metres"));
            }
            whole = whole.joined(own);
        }
        let base = &self.links[self.base];
        let is_rigid =
            |link: &usize| self.lineage(*link).all(|above| self.links[above].turning_axis().is_none());
        let of_chassis: f64 = (0..self.links.len())
            .filter(is_rigid)
            .map(|link| self.links[link].link.inertial.mass.value)
            .sum();
        if of_chassis == 0.0 {
            let error = base.place.error(format!(
                "the link `{}` has no mass, and nor has any link that is fixed to it",
                base.name()
            ));
            return Err(error.help("give it an <inertial>, with its <mass> and its <inertia>"));
        }
        if !USUAL.contains(&whole.mass) {
            let error = base.place.error(format!(
                "the link `{}` and all others weigh {} kg together",
                base.name(),
                whole.mass
            ));
            return Err(error.help(format!(
                "give each <mass> in kilograms; a robot can weigh {} to {} kg",
                USUAL.start(),
                USUAL.end()
            )));
        }
        Ok(whole)
    }
}

/// Orders the links from the root down, with their poses in the root.
fn connect(
    links: Vec<(urdf_rs::Link, SourceLocation)>,
    joints: Vec<(Joint, SourceLocation)>,
    file: &SourceLocation,
) -> Result<Vec<TreeLink>, InputError> {
    let mut indices = HashMap::new();
    for (index, (link, place)) in links.iter().enumerate() {
        if indices.insert(link.name.as_str(), index).is_some() {
            return Err(place
                .error(format!("two links are named `{}`", link.name))
                .help("give one another name"));
        }
    }
    let mut parents: Vec<Option<(usize, &Joint)>> = vec![None; links.len()];
    for (joint, place) in &joints {
        let [parent, child] = [&joint.parent.link, &joint.child.link].map(|name| {
            let error = || {
                place.error(format!("the joint `{}` names the link `{name}`, which is not there", joint.name))
            };
            indices.get(name.as_str()).copied().ok_or_else(|| {
                error().help(config::did_you_mean(name, links.iter().map(|(link, _)| link.name.as_str())))
            })
        });
        if parents[child?].replace((parent?, joint)).is_some() {
            return Err(place
                .error(format!("the link `{}` is the child of two joints", joint.child.link))
                .help("remove one of them"));
        }
    }
    let Some(root) = parents.iter().position(Option::is_none) else {
        return Err(file
            .error("this robot has no link without a parent")
            .help("give the file that makes the whole robot, and not one that only defines macros"));
    };
    let tree_link = |index: usize, parent, base_from_link| {
        let (link, place) = links[index].clone();
        (
            index,
            TreeLink {
                link,
                place,
                parent,
                joint: parents[index].map(|(_, joint)| joint.clone()),
                base_from_link,
            },
        )
    };
    let (mut ordered, mut next) = (vec![tree_link(root, None, Isometry3::identity())], 0);
    while let Some((index, root_from_link)) =
        ordered.get(next).map(|(index, link)| (*index, link.base_from_link))
    {
        for (child, joint) in parents
            .iter()
            .enumerate()
            .filter_map(|(child, it)| it.filter(|it| it.0 == index).map(|it| (child, it.1)))
        {
            ordered.push(tree_link(child, Some(next), root_from_link * pose(&joint.origin)));
        }
        next += 1;
    }
    match (0..links.len()).find(|index| ordered.iter().all(|(own, _)| own != index)) {
        Some(loose) => {
            let error = links[loose].1.error(format!(
                "no joints lead from `{}` to the link `{}`",
                links[root].0.name, links[loose].0.name
            ));
            Err(error.help("add a joint between them"))
        }
        None => Ok(ordered.into_iter().map(|(_, link)| link).collect()),
    }
}
