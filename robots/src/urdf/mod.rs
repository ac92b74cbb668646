//! A robot from its URDF.
//!
//! All is worked out in `base_link` with the joints at zero. It is then moved to the vehicle's frame, which is on the
//! ground below `base_link` and on the centre line of the wheels.

mod body;
mod control;
mod controller_file;
mod elements;
mod gazebo_sensors;
mod looks;
mod motors;
mod packages;
mod shapes;
mod tree;
mod wheels;
mod xacro;

use config::{InputError, InputErrors, Located, xml};
use indexmap::IndexMap;
use nalgebra::{Isometry3, Vector3};
use scenario::{RobotDescription, RobotJoint, RobotLink};
use sensors::Sensor;
use urdf_rs::JointType;
use vehicles::Appearance;

use self::control::ControlTags;
use self::packages::PackageFinder;
use self::tree::LinkTree;
use self::wheels::RunningGear;
use crate::estimate::tyre_deflection;
use crate::figures::{RobotFigures, bounds_of};

pub(crate) struct UrdfSource<'a> {
    pub file: &'a Located<String>,
    pub args: &'a IndexMap<String, String>,
    pub controllers: Option<&'a Located<String>>,
    pub may_expand: bool,
}

pub(crate) struct ImportedRobot {
    pub figures: RobotFigures,
    pub assumed: Vec<String>,
    pub extras: UrdfExtras,
}

/// What a URDF tells that a vehicle file has no place for.
pub(crate) struct UrdfExtras {
    pub appearance: Appearance,
    pub description: RobotDescription,
    pub sensors: IndexMap<String, Sensor>,
    pub warnings: Vec<InputError>,
}

/// What the user is told beside the result.
#[derive(Default)]
struct ImportNotes {
    assumed: Vec<String>,
    warnings: Vec<InputError>,
}

impl ImportedRobot {
    pub fn read(source: &UrdfSource) -> Result<Self, InputErrors> {
        let path = PackageFinder::locate(source.file)?;
        let packages = PackageFinder::beside(path.parent().unwrap_or(&path));
        let (text, shown_as) = xacro::read_expanded(&path, source, &packages)?;
        Ok(xml::read(&shown_as, &text, |file| Self::from_xml(file, &text, source, &packages))?)
    }

    pub fn without_sensors(mut self, names: &[Located<String>]) -> Result<Self, InputError> {
        let UrdfExtras { sensors, description, .. } = &mut self.extras;
        if let Some(name) = names.iter().find(|name| !sensors.contains_key(&name.value)) {
            let error = name.error(format!("the URDF has no sensor `{}`", name.value));
            return Err(error.help(config::did_you_mean(name, sensors.keys().map(String::as_str))));
        }
        sensors.retain(|own, _| names.iter().all(|name| name.value != *own));
        description.sensors.retain(|own, _| sensors.contains_key(own));
        Ok(self)
    }

    fn from_xml(
        file: &xml::XmlFile,
        text: &str,
        source: &UrdfSource,
        packages: &PackageFinder,
    ) -> Result<Self, InputError> {
        let mut notes = ImportNotes::default();
        let tree = LinkTree::parse(file)?;
        let shapes = shapes::load(&tree, packages, &mut notes)?;
        let control = ControlTags::read(file, source.controllers, packages, &mut notes)?;
        let mut mass = tree.mass_properties()?;
        let gear = RunningGear::find(&tree, &shapes, &control, mass.centre, &mut notes)?;

        control.check_sides(&tree, &gear.roles, &mut notes)?;

        let offset = gear.base_link_offset;
        mass.centre += offset;
        let body = body::boxes(&tree, &shapes, &gear, &mut notes);
        let seen = shapes.iter().flat_map(|shape| shape.bounds).map(|corner| corner + offset);
        let figures = RobotFigures {
            name: tree.name.clone(),
            mass,
            payload: 0.0,
            outline: bounds_of(seen.chain(body.concat())).unwrap_or_default(),
            body,
            axles: gear.axles.clone(),
            wheel_radius: gear.wheel_radius,
            wheel_width: gear.wheel_width,
            wheel_inertia: gear.wheel_inertia,
            linkage: gear.linkage,
            rocker_travel: gear.rocker_travel,
            is_unsprung: true,
            drive: motors::drive_limits(&control, &tree, &gear, &mut notes),
        };

        check_density(&figures, &tree)?;

        let body_from_base = Isometry3::from(offset - Vector3::z() * tyre_deflection(&figures));
        let (sensors, sensor_names) = gazebo_sensors::read(file, &tree, &body_from_base, &mut notes);
        let links = tree.links.iter().map(|link| RobotLink {
            name: link.name().into(),
            body_from_link: body_from_base * link.base_from_link,
            fixed_to: link
                .parent
                .zip(link.joint.as_ref())
                .filter(|(_, joint)| joint.joint_type == JointType::Fixed)
                .map(|(parent, joint)| (parent, tree::pose(&joint.origin))),
        });
        let joints = tree.moving_joints().map(|(link, joint)| RobotJoint {
            name: joint.name.clone(),
            role: gear.role_of(link),
            takes_position: control.takes(&joint.name, "position"),
            takes_velocity: control.takes(&joint.name, "velocity"),
        });
        let description = RobotDescription {
            text: text.into(),
            links: links.collect(),
            base_link: tree.base,
            joints: joints.collect(),
            sensors: sensor_names,
            hardware_topics: control.hardware_topics.clone(),
        };
        let appearance = looks::appearance(&tree, &shapes, &gear, &figures.body, &body_from_base);
        let ImportNotes { assumed, warnings } = notes;
        Ok(Self { figures, assumed, extras: UrdfExtras { appearance, description, sensors, warnings } })
    }
}

fn check_density(figures: &RobotFigures, tree: &LinkTree) -> Result<(), InputError> {
    /// In kg/m³.
    const STEEL: f64 = 7850.0;
    let ([min, max], base) = (figures.outline, &tree.links[tree.base]);
    if figures.mass.mass <= STEEL * (max - min).product() {
        return Ok(());
    }
    let cause = format!(
        "the link `{}` and all others weigh {:.0} kg, more than a block of steel of their size",
        base.name(),
        figures.mass.mass
    );
    Err(base.place.error(cause).help("give each <mass> in kilograms, and each size in metres"))
}
