//! What drives a robot's joints, and within which limits: from `ros2_control`, its controllers and Gazebo's plugins.

use std::collections::BTreeMap;
use std::path::Path;

use config::{InputError, Located, YamlDocument, store, xml};
use roxmltree::Node;
use serde_json::Value;

use super::ImportNotes;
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
            let read = || read_controllers(&PackageFinder::beside(&name.place.folder).resolve(name)?);
            let none = || {
                name.error("this file has no parameters of a base controller")
                    .help("give the file that has `wheel_radius` or `wheelbase`")
            };
            tags.limits = store::value(&format!("limits in {}", name.value), read)
                .map_err(|error| error.or_at(&name.place))?
                .ok_or_else(none)?;
            return Ok(tags);
        }
        for node in xml::all(root, "plugin").flat_map(|plugin| xml::all(plugin, "parameters")) {
            let name = xml::text(node);
            let read = || {
                Ok(packages
                    .resolve(&name)
                    .and_then(|path| read_controllers(&path))
                    .map_err(|error| error.message))
            };
            match store::value(&format!("limits in {name}"), read)? {
                Ok(limits) => tags.limits = limits.unwrap_or(tags.limits),
                Err(cause) => notes.warnings.push(
                    file.place(node).error(format!("the limits of its controllers are not known: {cause}")).help("give that file as `{file: FILE, controllers: FILE.yaml}`, or give --package-path"),
                ),
            }
        }
        Ok(tags)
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
        let is_wheel = |key: &str| key.ends_with("joint") && (key.contains("left") || key.contains("right"));
        let joints: Vec<_> =
            fields.iter().filter(|(key, _)| is_wheel(key)).map(|(_, name)| name.clone()).collect();
        if joints.is_empty() {
            return;
        }
        self.driven.extend(joints);
        let number = |keys: &[&str]| {
            fields.iter().find(|(key, _)| keys.contains(&key.as_str())).and_then(|(_, text)| positive(text))
        };
        self.wheel_torque = number(&["maxwheeltorque", "wheeltorque", "torque"]);
        self.limits = DriveLimits {
            top_speed: number(&["maxlinearvelocity", "maxvelocity"]),
            max_yaw_rate: number(&["maxangularvelocity"]),
            acceleration: number(&["maxlinearacceleration", "maxacceleration"]),
            angular_acceleration: number(&["maxangularacceleration"]),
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

/// Those of the first base controller in a file of ROS parameters.
fn read_controllers(path: &Path) -> Result<Option<DriveLimits>, InputError> {
    let tree: Value =
        YamlDocument::read(path)?.decode().map_err(|errors| InputError::new(errors.to_string()))?;
    let mut all = BTreeMap::new();
    flatten("", &tree, &mut all);
    let geometry = ["wheel_separation", "wheel_radius", "wheelbase", "traction_wheels_radius"];
    let Some(node) = all.keys().find_map(|key| {
        geometry.iter().find_map(|name| key.strip_suffix(name).filter(|it| it.ends_with('.')))
    }) else {
        return Ok(None);
    };
    let text = |key: &str| all.get(&format!("{node}{key}"));
    let number = |key: &str| positive(text(key)?);
    let limit = |axis: &str, kind: &str| {
        let is_off =
            text(&format!("{axis}.has_{kind}_limits")).is_some_and(|it| it.eq_ignore_ascii_case("false"));
        number(&format!("{axis}.max_{kind}")).filter(|_| !is_off)
    };
    let scaled = |value: Option<f64>, key: &str| value.map(|value| value * number(key).unwrap_or(1.0));
    let radius =
        ["wheel_radius", "traction_wheels_radius", "rear_wheels_radius"].into_iter().find_map(number);
    Ok(Some(DriveLimits {
        top_speed: limit("linear.x", "velocity"),
        max_yaw_rate: limit("angular.z", "velocity"),
        acceleration: limit("linear.x", "acceleration"),
        angular_acceleration: limit("angular.z", "acceleration"),
        controller_track: scaled(number("wheel_separation"), "wheel_separation_multiplier"),
        controller_radius: scaled(radius, "left_wheel_radius_multiplier"),
        ..DriveLimits::default()
    }))
}

/// ROS takes `a: {b: 1}` and `a.b: 1` for the same.
fn flatten(path: &str, value: &Value, all: &mut BTreeMap<String, String>) {
    match value {
        Value::Object(entries) => {
            entries.iter().for_each(|(key, value)| flatten(&format!("{path}.{key}"), value, all))
        }
        Value::String(text) => _ = all.insert(path.into(), text.clone()),
        _ => {}
    }
}
