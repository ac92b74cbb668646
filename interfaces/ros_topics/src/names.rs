//! Topics and frames under the names that the mission wants.

use config::{InputError, InputErrors, Located, did_you_mean};
use indexmap::IndexMap;
use scenario::{RobotDescription, RosPreset, Scenario, VehiclePlan};

pub(super) struct RosNames<'a> {
    pub topics: NameRemapping<'a>,
    pub frames: NameRemapping<'a>,
}

/// Hands out names, and remembers the usual ones that were asked for.
pub(super) struct NameRemapping<'a> {
    kind: &'static str,
    renames: &'a IndexMap<String, Located<String>>,
    /// The names that a robot's URDF gives in place of usual ones.
    own: IndexMap<String, String>,
    /// How a preset changes usual names: each that starts with the first starts with the second instead.
    prefixes: Vec<(String, String)>,
    usual: Vec<String>,
}

impl<'a> RosNames<'a> {
    /// A preset's stack, and the stack of a URDF, expects one robot, with no namespace. Several keep theirs.
    pub fn new(scenario: &'a Scenario) -> Self {
        let (ros, count) = (&scenario.ros, scenario.vehicles.len());
        let own: Vec<_> =
            (0..count).filter(|vehicle| count == 1 || scenario.is_connected(*vehicle)).collect();
        let (mut topics, mut frames) = (Vec::new(), Vec::new());
        if let (Some(preset), [vehicle]) = (ros.preset, &own[..]) {
            let name = &scenario.vehicles[*vehicle].name;
            let special: &[_] = match preset {
                RosPreset::Lio => &[("lidar/", ""), ("gnss/", "gps/")],
                // Nav2's panel in RViz has a `/waypoints` of another type.
                RosPreset::Nav2 => &[("waypoints", "route_waypoints")],
            };
            topics.extend(
                special
                    .iter()
                    .chain(&[("", "")])
                    .map(|(old, new)| (format!("/{name}/{old}"), format!("/{new}"))),
            );
            frames.push((format!("{name}/"), String::new()));
        }
        let mut own_topics = IndexMap::new();
        if let [vehicle] = own[..]
            && let plan = &scenario.vehicles[vehicle]
            && let Some(robot) = &plan.description
        {
            frames.push((format!("{}/", plan.name), String::new()));
            own_topics = topics_of_robot(plan, robot);
        }
        Self {
            topics: NameRemapping {
                kind: "topic",
                own: own_topics,
                renames: &ros.topics,
                prefixes: topics,
                usual: Vec::new(),
            },
            frames: NameRemapping {
                kind: "frame",
                own: IndexMap::new(),
                renames: &ros.frames,
                prefixes: frames,
                usual: Vec::new(),
            },
        }
    }

    /// Call once every name has been asked for.
    pub fn check(&self) -> InputErrors {
        let mut errors = InputErrors::default();
        self.topics.check("/", &mut errors);
        self.frames.check("", &mut errors);
        errors
    }
}

/// From each usual name to the one that the robot's own stack expects.
fn topics_of_robot(plan: &VehiclePlan, robot: &RobotDescription) -> IndexMap<String, String> {
    let usual = |topic: &str| format!("/{}/{topic}", plan.name);
    let mut topics = IndexMap::new();
    for (sensor, names) in &robot.sensors {
        topics.extend(
            names.topics.iter().map(|(suffix, topic)| (usual(&format!("{sensor}{suffix}")), topic.clone())),
        );
    }
    if plan.uses_ros2_control {
        let stock = ["/robot_joint_commands", "/robot_joint_states"].map(String::from);
        topics.extend(
            ["joint_commands", "joint_states"]
                .map(usual)
                .into_iter()
                .zip(robot.hardware_topics.clone().unwrap_or(stock)),
        );
        // The controller manager takes the first description that it hears, and must get the stack's.
        topics.insert(usual("robot_description"), usual("robot_description"));
    } else {
        topics.insert(usual("joint_states"), "/joint_states".into());
    }
    topics
}

fn is_word(word: &str) -> bool {
    word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && word.starts_with(|first: char| !first.is_ascii_digit())
}

pub(super) fn is_topic_name(name: &str) -> bool {
    name.strip_prefix('/').is_some_and(|rest| rest.split('/').all(is_word))
}

impl NameRemapping<'_> {
    pub fn name(&mut self, usual: &str) -> String {
        self.usual.push(usual.to_owned());
        self.renamed(usual)
    }

    fn by_preset(&self, usual: &str) -> String {
        let changed =
            self.prefixes.iter().find_map(|(old, new)| Some(format!("{new}{}", usual.strip_prefix(old)?)));
        self.own.get(usual).cloned().or(changed).unwrap_or_else(|| usual.into())
    }

    /// The mission may call a thing by its usual name, or by the preset's.
    fn rename(&self, usual: &str) -> Option<&Located<String>> {
        self.renames.get(usual).or_else(|| self.renames.get(&self.by_preset(usual)))
    }

    fn renamed(&self, usual: &str) -> String {
        self.rename(usual).map_or_else(|| self.by_preset(usual), |name| name.value.clone())
    }

    fn check(&self, prefix: &str, errors: &mut InputErrors) {
        for (usual, name) in self.renames {
            if !self.usual.iter().any(|known| known == usual || self.by_preset(known) == *usual) {
                let error = name.error(format!("this mission has no {} `{usual}`", self.kind));
                errors.push(error.help(did_you_mean(usual, self.usual.iter().map(String::as_str))));
            } else if !name.strip_prefix(prefix).is_some_and(|rest| rest.split('/').all(is_word)) {
                let error = name.error(format!("`{}` cannot name a {}", name.value, self.kind));
                errors.push(error.help(format!("write it like `{prefix}robot/front_lidar`")));
            }
        }
        for (index, usual) in self.usual.iter().enumerate() {
            let name = self.renamed(usual);
            if let Some(other) = self.usual[..index].iter().find(|other| self.renamed(other) == name) {
                let error = InputError::new(format!("two {}s would be named `{name}`", self.kind))
                    .help("rename one, or its sensor");
                let rename = self.rename(usual).or(self.rename(other));
                errors.push(rename.into_iter().fold(error, |error, rename| error.or_at(&rename.place)));
            }
        }
    }
}
