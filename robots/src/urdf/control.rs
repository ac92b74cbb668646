//! What drives a robot's joints, and within which limits: from `ros2_control`, its controllers and Gazebo's plugins.

use config::{InputError, Located, SourceLocation, store, xml};
use roxmltree::Node;
use scenario::JointRole;

use super::ImportNotes;
use super::controller_file::{self, ControllerFile};
use super::packages::PackageFinder;
use super::tree::LinkTree;
use crate::figures::DriveLimits;

#[derive(Default)]
pub(super) struct ControlTags {
    /// The joint, the name and any maximum of each command interface.
    pub interfaces: Vec<(String, String, Option<f64>)>,
    /// The joints that a drive plugin or a transmission names.
    driven: Vec<String>,
    /// Those of the base controller, or of a drive plugin.
    pub limits: DriveLimits,
    /// That of a drive plugin, for each wheel.
    pub wheel_torque: Option<f64>,
    pub hardware_topics: Option<[String; 2]>,
    /// The joints that the base controller takes for the left and the right wheels.
    sides: [Vec<String>; 2],
    /// Where its file is named, if it has one.
    controller_place: Option<SourceLocation>,
}

fn positive(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0)
}

fn parameter(parent: Node, name: &str) -> Option<String> {
    parent.children().find(|it| xml::is(*it, "param") && it.attribute("name") == Some(name)).map(xml::text)
}

impl ControlTags {
    pub fn read(
        file: &xml::XmlFile,
        controllers: Option<&Located<String>>,
        packages: &PackageFinder,
        notes: &mut ImportNotes,
    ) -> Result<Self, InputError> {
        let (root, mut tags) = (file.root(), Self::default());
        for system in xml::all(root, "ros2_control") {
            tags.read_system(system);
        }
        for joint in xml::all(root, "transmission").flat_map(|it| xml::all(it, "joint")) {
            let is_velocity =
                xml::all(joint, "hardwareInterface").any(|it| !xml::text(it).contains("Position"));
            tags.driven.extend(joint.attribute("name").filter(|_| is_velocity).map(String::from));
        }
        for plugin in xml::all(root, "plugin").filter(|it| it.has_attribute("filename")) {
            tags.read_plugin(plugin, notes);
        }
        if let Some(name) = controllers {
            let read = || controller_file::read(&PackageFinder::beside(&name.place.folder).resolve(name)?);
            let none = || {
                name.error("this file has no parameters of a base controller")
                    .help("give the file that has `wheel_radius` or `wheelbase`")
            };
            let controller = store::value(&format!("limits in {}", name.value), read)
                .map_err(|error| error.or_at(&name.place))?
                .ok_or_else(none)?;
            tags.take(controller, &name.place, notes);
            return Ok(tags);
        }
        for node in xml::all(root, "plugin").flat_map(|plugin| xml::all(plugin, "parameters")) {
            let name = xml::text(node);
            let read = || {
                Ok(packages
                    .resolve(&name)
                    .and_then(|path| controller_file::read(&path))
                    .map_err(|error| error.message))
            };
            match store::value(&format!("limits in {name}"), read)? {
                Ok(found) => found.into_iter().for_each(|it| tags.take(it, &file.place(node), notes)),
                Err(cause) => notes.warnings.push(
                    file.place(node).error(format!("the limits of its controllers are not known: {cause}")).help("give that file as `{file: FILE, controllers: FILE.yaml}`, or give --package-path"),
                ),
            }
        }
        Ok(tags)
    }

    fn take(&mut self, controller: ControllerFile, place: &SourceLocation, notes: &mut ImportNotes) {
        (self.limits, self.sides, self.controller_place) =
            (controller.limits, controller.sides, Some(place.clone()));
        notes.assumed.extend(controller.assumed);
    }

    /// With other wheels than its controller expects, the real robot would not drive as the simulated one does.
    pub fn check_sides(
        &self,
        tree: &LinkTree,
        roles: &[(usize, JointRole)],
        notes: &mut ImportNotes,
    ) -> Result<(), InputError> {
        let side_of = |name: &str| {
            let (link, _) = tree.moving_joints().find(|(_, joint)| joint.name == name)?;
            roles.iter().find_map(|role| match *role {
                (own, JointRole::Wheel(index, _)) if own == link => Some(index % 2),
                _ => None,
            })
        };
        let mut named = self
            .sides
            .iter()
            .enumerate()
            .flat_map(|(side, names)| names.iter().map(move |name| (side, name)));
        let Some((side, name)) = named.find(|(side, name)| side_of(name) != Some(*side)) else {
            return Ok(());
        };
        let truth =
            if side_of(name).is_some() { "it is on the other side" } else { "the robot has no such wheel" };
        let cause = format!("takes `{name}` for a {} wheel, but {truth}", ["left", "right"][side]);
        match &self.controller_place {
            Some(place) => Err(place
                .error(format!("the base controller {cause}"))
                .help("correct its lists of wheels, or give the file for this robot as `controllers`")),
            // Old versions of that plugin had the sides the wrong way round, and many files make up for it.
            None => {
                notes.assumed.push(format!("Its drive plugin {cause}. The wheels turn as their places say."));
                Ok(())
            }
        }
    }

    fn read_system(&mut self, system: Node) {
        for joint in xml::all(system, "joint") {
            for interface in xml::all(joint, "command_interface") {
                let [joint, name] =
                    [joint, interface].map(|node| node.attribute("name").unwrap_or_default().to_owned());
                self.interfaces.push((
                    joint,
                    name,
                    parameter(interface, "max").and_then(|text| positive(&text)),
                ));
            }
        }
        let is_topic_based = |hardware: &Node| {
            xml::child(*hardware, "plugin").is_some_and(|it| xml::text(it).contains("Topic"))
        };
        if let Some(hardware) = xml::child(system, "hardware").filter(is_topic_based) {
            let topic = |key: &str, usual: &str| {
                format!("/{}", parameter(hardware, key).as_deref().unwrap_or(usual).trim_start_matches('/'))
            };
            self.hardware_topics = Some([
                topic("joint_commands_topic", "robot_joint_commands"),
                topic("joint_states_topic", "robot_joint_states"),
            ]);
        }
    }

    /// The drive plugins of Gazebo and of Gazebo Classic, whose tags differ in their spelling.
    fn read_plugin(&mut self, plugin: Node, notes: &mut ImportNotes) {
        let fields: Vec<_> = xml::fields(plugin)
            .into_iter()
            .map(|(key, text)| (key.replace('_', "").to_lowercase(), text))
            .collect();
        let name = [plugin.attribute("name"), plugin.attribute("filename")]
            .map(Option::unwrap_or_default)
            .concat()
            .to_lowercase();
        if ["mecanum", "planar_move", "omni"].iter().any(|word| name.contains(word)) {
            notes.assumed.push(
                "Its wheels are plain tyres, and not mecanum or omni wheels. It cannot move sideways.".into(),
            );
        }
        // That of Gazebo Classic names the front wheels too, but drives only the rear ones.
        let drives_front = !name.contains("gazebo_ros_ackermann_drive");
        let is_wheel = |key: &str| {
            key.ends_with("joint")
                && (key.contains("left") || key.contains("right"))
                && (drives_front || !key.starts_with("front"))
        };
        let joints: Vec<_> =
            fields.iter().filter(|(key, _)| is_wheel(key)).map(|(_, name)| name.clone()).collect();
        if joints.is_empty() {
            return;
        }
        self.driven.extend(joints);
        self.sides = ["left", "right"].map(|side| {
            fields
                .iter()
                .filter(|(key, _)| is_wheel(key) && key.contains(side))
                .map(|(_, name)| name.clone())
                .collect()
        });
        // The first of the keys that is there counts: one for an axis goes before one for both.
        let text =
            |keys: &[&str]| keys.iter().find_map(|key| Some(&fields.iter().find(|it| it.0 == *key)?.1));
        let backwards = |keys: &[&str]| {
            text(keys)?.parse().ok().filter(|it: &f64| (f64::MIN..=0.0).contains(it)).map(f64::abs)
        };
        let number = |keys: &[&str]| positive(text(keys)?);
        self.wheel_torque = number(&["maxwheeltorque", "wheeltorque", "torque"]);
        self.limits = DriveLimits {
            max_speed: number(&["maxlinearvelocity", "maxvelocity", "maxspeed"]),
            max_reverse_speed: backwards(&["minlinearvelocity", "minvelocity"]),
            deceleration: backwards(&["minlinearacceleration", "minacceleration"]).filter(|it| *it > 0.0),
            angular_deceleration: backwards(&["minangularacceleration", "minacceleration"])
                .filter(|it| *it > 0.0),
            max_yaw_rate: number(&["maxangularvelocity", "maxvelocity"]),
            acceleration: number(&[
                "maxlinearacceleration",
                "maxacceleration",
                "maxwheelacceleration",
                "wheelacceleration",
            ]),
            angular_acceleration: number(&["maxangularacceleration", "maxacceleration"]),
            controller_track: number(&["wheelseparation"]),
            controller_radius: number(&["wheelradius"])
                .or(number(&["wheeldiameter"]).map(|diameter| diameter / 2.0)),
            ..DriveLimits::default()
        };
    }

    pub fn takes(&self, joint: &str, interface: &str) -> bool {
        self.interfaces.iter().any(|(own, name, _)| own == joint && name == interface)
    }

    /// Whether something commands the joint of a link, or the joint that this mimics.
    pub fn is_driven(&self, tree: &LinkTree, link: usize) -> bool {
        let names = tree.links[link]
            .joint
            .iter()
            .flat_map(|joint| [&joint.name].into_iter().chain(joint.mimic.as_ref().map(|it| &it.joint)));
        names.into_iter().any(|name| {
            self.driven.contains(name) || self.takes(name, "velocity") || self.takes(name, "effort")
        })
    }
}
