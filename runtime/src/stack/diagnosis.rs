//! Why nothing moves: what the ROS graph shows to be wrong with a stack's set-up.

use std::collections::BTreeMap;

use bridge_protocol::{BridgeSetup, GraphEndpoint};

const CLOCK: &str = "rosgraph_msgs/msg/Clock";
/// What reports and acknowledgements come as, neither of which moves a vehicle.
const WORDS: &str = "std_msgs/msg/String";

/// The simulator's topics beside the others' endpoints.
pub struct GraphDiagnosis<'a> {
    /// The simulator's topics.
    pub setup: &'a BridgeSetup,
    /// The types that the carrier lacks.
    pub missing: &'a [String],
    /// The publishers and subscribers of the other nodes.
    pub graph: &'a [GraphEndpoint],
}

impl GraphDiagnosis<'_> {
    /// What is certain to lose messages.
    pub fn faults(&self) -> Vec<String> {
        self.graph
            .iter()
            .filter_map(|it| if it.is_publisher { self.of_publisher(it) } else { self.of_subscriber(it) })
            .collect()
    }

    fn of_publisher(
        &self,
        GraphEndpoint { topic, message_type, node, .. }: &GraphEndpoint,
    ) -> Option<String> {
        if self.setup.outputs.iter().any(|output| output.topic == *topic && output.message_type == CLOCK) {
            return Some(format!(
                "there is another clock: {node} publishes {topic} too. Stop the other simulator or bag, or take another ROS_DOMAIN_ID"
            ));
        }
        let types = &self.setup.inputs.iter().find(|input| input.topic == *topic)?.types;
        let is_rival = |other: &GraphEndpoint| {
            other.is_publisher
                && other.topic == *topic
                && types.contains(&other.message_type)
                && other.message_type < *message_type
        };
        match types.contains(message_type) {
            _ if message_type.is_empty() => None,
            true if self.missing.contains(message_type) => Some(lacks(topic, message_type)),
            true => self.graph.iter().find(|it| is_rival(it)).map(|rival| {
                format!(
                    "{topic} has publishers of both {} and {message_type}, and only one kind is heard",
                    rival.message_type
                )
            }),
            false => Some(format!(
                "{topic} has a publisher of {message_type}, {node}, which is not heard: it takes {}",
                types.join(" or ")
            )),
        }
    }

    fn of_subscriber(
        &self,
        GraphEndpoint { topic, message_type, node, qos, .. }: &GraphEndpoint,
    ) -> Option<String> {
        let output = self.setup.outputs.iter().find(|output| output.topic == *topic)?;
        let mismatch = |policy: &str, asked: &str, offered: &str, setting: &str| {
            format!(
                "QoS mismatch on {topic}: its {policy} is {offered}, so {node}, which asks for {asked}, gets nothing. \
                 Change the subscriber, or set `ros.qos: {{{topic}: {{{setting}}}}}`"
            )
        };
        if *message_type != output.message_type && !message_type.is_empty() {
            Some(format!(
                "{topic} is of {}, but {node} subscribes to it as {message_type}",
                output.message_type
            ))
        } else if self.missing.contains(message_type) {
            Some(lacks(topic, message_type))
        } else if qos.is_reliable && !output.qos.is_reliable {
            Some(mismatch("reliability", "reliable", "best effort", "reliability: reliable"))
        } else {
            (qos.is_latched && !output.qos.is_latched)
                .then(|| mismatch("durability", "transient local", "volatile", "latched: true"))
        }
    }

    /// What may be why no command comes. Any of it can also be a stack that is still starting.
    pub fn hints(&self) -> Vec<String> {
        if self.graph.is_empty() {
            let domain = std::env::var("ROS_DOMAIN_ID").unwrap_or("0".into());
            return vec![format!(
                "no stack is in sight: nothing else publishes or subscribes (ROS_DOMAIN_ID is {domain})"
            )];
        }
        let unserved = self.unserved();
        if !unserved.is_empty() {
            return unserved;
        }
        let has = |topic: &str, is_publisher| self.has(topic, is_publisher);
        let mut commands = self
            .setup
            .inputs
            .iter()
            .filter(|it| !it.is_barrier && !it.types.iter().any(|name| name == WORDS));
        let is_commanded = commands.any(|input| has(&input.topic, true));
        let strays = self.strays().filter(|it| !(it.is_publisher && is_commanded));
        // Nav2 has many topics that nothing need use, and gets its goals by an action.
        let mut hints: Vec<_> = match self.setup.clients.is_empty() {
            true => strays.filter_map(|it| self.misnamed(it, 0)).collect(),
            false => self.slips(),
        };

        let first_input = self.setup.inputs.first().filter(|_| !is_commanded);
        hints.extend(first_input.map(|input| {
            format!("nothing publishes on {}, or on any other topic that commands", input.topic)
        }));
        for input in self.setup.inputs.iter().filter(|input| input.is_barrier && !has(&input.topic, true)) {
            hints.push(format!("the run is in lock-step, and nothing publishes on {}", input.topic));
        }
        let is_latched =
            |topic: &str| self.setup.outputs.iter().any(|it| it.topic == topic && it.qos.is_latched);
        let latecomers =
            self.graph.iter().filter(|it| !it.is_publisher && !it.qos.is_latched && is_latched(&it.topic));
        hints.extend(latecomers.map(|GraphEndpoint { node, topic, .. }| {
            format!("{topic} is latched, so {node} misses what was sent before it came: subscribe as transient local")
        }));
        let (clocks, others): (Vec<_>, Vec<_>) =
            self.setup.outputs.iter().partition(|output| output.message_type == CLOCK);
        if !others.iter().any(|output| has(&output.topic, false)) {
            hints.push(
                "none of the simulator's topics has a subscriber, so the stack receives nothing".into(),
            );
        }
        for clock in clocks.iter().filter(|clock| !has(&clock.topic, false)) {
            hints.push(format!(
                "nothing subscribes to {}: a stack that uses time or tf needs `use_sim_time`",
                clock.topic
            ));
        }
        hints
    }

    /// The clients whose actions have no server.
    fn unserved(&self) -> Vec<String> {
        const STATUS: &str = "/_action/status";
        let servers =
            || self.graph.iter().filter(|it| it.is_publisher).filter_map(|it| it.topic.strip_suffix(STATUS));
        let hint = |actions: &Vec<(String, String)>| {
            let (name, _) =
                actions.first().filter(|_| !servers().any(|it| actions.iter().any(|(own, _)| own == it)))?;
            let last_part = &name[name.rfind('/').unwrap_or(0)..];
            Some(match servers().find(|other| other.ends_with(last_part)) {
                Some(other) => format!(
                    "goals go to {name}, but the stack serves {other}: set `ros.topics: {{{name}: {other}}}`"
                ),
                None => format!("nothing serves the action {name}, so the stack has no goal yet"),
            })
        };
        self.setup.clients.iter().filter_map(hint).collect()
    }

    /// What a stack can drive in spite of, such as `/points` for `/ugv/lidar/points`.
    fn slips(&self) -> Vec<String> {
        let last_part = |topic: &str| topic.len() - topic.rfind('/').unwrap_or(0);
        self.strays().filter_map(|it| self.misnamed(it, last_part(&it.topic))).collect()
    }

    fn has(&self, topic: &str, is_publisher: bool) -> bool {
        self.graph.iter().any(|it| it.topic == topic && it.is_publisher == is_publisher)
    }

    /// The endpoints that have no peer.
    fn strays(&self) -> impl Iterator<Item = &GraphEndpoint> {
        let is_ours = |topic: &str| {
            self.setup.outputs.iter().any(|it| it.topic == topic)
                || self.setup.inputs.iter().any(|it| it.topic == topic)
        };
        self.graph.iter().filter(move |it| !is_ours(&it.topic) && !self.has(&it.topic, !it.is_publisher))
    }

    /// A stray that has the type, and at least so many last letters, of a topic of the simulator's with no peer either.
    fn misnamed(&self, stray: &GraphEndpoint, letters: usize) -> Option<String> {
        let GraphEndpoint { topic, message_type, node, is_publisher, .. } = stray;
        let inputs = self
            .setup
            .inputs
            .iter()
            .filter(|it| *is_publisher && it.types.contains(message_type))
            .map(|it| &it.topic);
        let outputs = self
            .setup
            .outputs
            .iter()
            .filter(|it| !is_publisher && it.message_type == *message_type)
            .map(|it| &it.topic);
        let free = inputs.chain(outputs).filter(|own| !self.has(own, *is_publisher));
        // With ros2_control, that topic is the stack's own, and the simulator's joint states are for its hardware.
        let letters = if topic == "/joint_states" { topic.len() } else { letters };
        let likeness =
            |own: &&String| own.bytes().rev().zip(topic.bytes().rev()).take_while(|(a, b)| a == b).count();
        // Plain strings and numbers are too common to say anything by their type alone.
        let own = free
            .rev()
            .max_by_key(likeness)
            .filter(|own| likeness(own) >= letters)
            .filter(|own| !message_type.starts_with("std_msgs") || likeness(own) > 4)?;
        let (theirs, ours) =
            if *is_publisher { ("publishes on", "listens on") } else { ("waits on", "publishes on") };
        Some(format!(
            "{node} {theirs} {topic}, but the simulator {ours} {own}: remap it, or set `ros.topics: {{{own}: {topic}}}`"
        ))
    }
}

fn lacks(topic: &str, message_type: &str) -> String {
    format!(
        "{topic} cannot be carried: the bridge was built without {message_type}. Install that, and run `make ros` again"
    )
}

/// Tells the user of each trouble once, and keeps them for the report.
#[derive(Clone)]
pub struct WarningLog {
    warnings: Vec<String>,
    /// For how many beats in a row each error and hint has been found. Discovery takes a moment to settle.
    streaks: BTreeMap<String, u32>,
    hinted: Vec<String>,
}

impl WarningLog {
    const FAULT_BEATS: u32 = 5;
    const HINT_BEATS: u32 = 30;
    /// A stack can make up no end of them.
    const MOST: usize = 50;

    pub fn new() -> Self {
        Self { warnings: Vec::new(), streaks: BTreeMap::new(), hinted: Vec::new() }
    }

    pub fn warn(&mut self, warning: &str) {
        let warning: String = warning.chars().filter(|letter| !letter.is_control()).take(400).collect();
        if !self.warnings.contains(&warning) && self.warnings.len() < Self::MOST {
            tracing::warn!("{warning}");
            self.warnings.push(warning);
        }
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Call it at each beat. Once something moves, only slips in a name are hinted at.
    pub fn diagnose(&mut self, examination: &GraphDiagnosis, is_idle: bool) {
        let (faults, hints) =
            (examination.faults(), if is_idle { examination.hints() } else { examination.slips() });
        let streak = |found: &String| {
            (found.clone(), self.streaks.get(found).map_or(1, |beats| beats.saturating_add(1)))
        };
        self.streaks = faults.iter().chain(&hints).map(streak).collect();
        let faults: Vec<_> =
            faults.iter().filter(|fault| self.streaks[*fault] == Self::FAULT_BEATS).collect();
        faults.into_iter().for_each(|fault| self.warn(fault));
        for hint in hints.into_iter().filter(|hint| self.streaks[hint] == Self::HINT_BEATS) {
            if !self.hinted.contains(&hint) && self.hinted.len() < Self::MOST {
                let lead = if is_idle { "Nothing moves yet" } else { "Perhaps a slip" };
                tracing::info!("{lead}: {}", hint.replace(char::is_control, ""));
                self.hinted.push(hint);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use bridge_protocol::{InputTopic, OutputTopic, Qos};

    use super::*;

    type Row<'a> = (&'a str, bool, &'a str, [bool; 2]);

    fn findings(endpoints: &[Row]) -> String {
        examined(endpoints, |it| [it.faults(), it.hints()].concat())
    }

    fn examined(endpoints: &[Row], find: fn(&GraphDiagnosis) -> Vec<String>) -> String {
        let output = |topic: &str, message_type: &str| OutputTopic {
            topic: topic.into(),
            message_type: message_type.into(),
            qos: Qos::default(),
            depth: 1,
        };
        let setup = BridgeSetup {
            outputs: vec![
                output("/clock", CLOCK),
                output("/ugv/odom", "Odometry"),
                output("/markers", "Markers"),
                OutputTopic {
                    qos: Qos { is_reliable: true, is_latched: true },
                    ..output("/ugv/goal", "Goal")
                },
            ],
            inputs: [("/ugv/cmd_vel", &["Twist", "Stamped"][..]), ("/ugv/report", &[WORDS])]
                .map(|(topic, types)| InputTopic {
                    topic: topic.into(),
                    types: types.iter().map(|name| name.to_string()).collect(),
                    is_barrier: false,
                })
                .into(),
            ..BridgeSetup::default()
        };
        let endpoint =
            |&(topic, is_publisher, message_type, [is_reliable, is_latched]): &Row| GraphEndpoint {
                topic: topic.into(),
                is_publisher,
                message_type: message_type.into(),
                node: "N".into(),
                qos: Qos { is_reliable, is_latched },
            };
        let graph: Vec<_> = endpoints.iter().map(endpoint).collect();
        let examination = GraphDiagnosis { setup: &setup, missing: &["Markers".into()], graph: &graph };
        find(&examination).join("\n")
    }

    #[test]
    fn a_stack_that_drives_is_told_only_of_names_that_end_alike() {
        let slips =
            |topic, is_publisher, kind| examined(&[(topic, is_publisher, kind, [false; 2])], |it| it.slips());
        assert!(slips("/odom", false, "Odometry").contains("{/ugv/odom: /odom}"));
        assert!(slips("/report", true, WORDS).contains("{/ugv/report: /report}"));
        assert_eq!(slips("/wheel_odom", false, "Odometry"), "");
    }

    #[test]
    fn a_stack_that_gets_goals_by_an_action_is_told_of_that_and_not_of_its_unused_topics() {
        let hints = |server: &str| {
            let graph = [("/goal_pose", false, "Goal", [false; 2]), (server, true, "Status", [false; 2])];
            examined(&graph, |it| {
                let clients = vec![vec![("/ugv/follow_path".into(), String::new())]];
                GraphDiagnosis { setup: &BridgeSetup { clients, ..it.setup.clone() }, ..*it }.hints()
            })
        };
        assert!(hints("/spin/_action/status").starts_with("nothing serves the action /ugv/follow_path"));
        assert!(hints("/follow_path/_action/status").ends_with("{/ugv/follow_path: /follow_path}`"));
        assert!(!hints("/ugv/follow_path/_action/status").contains("goal"));
    }

    #[test]
    fn a_sound_stack_has_no_findings_and_each_mistake_has_its_own() {
        let lax = [false; 2];
        let sound = [
            ("/clock", false, CLOCK, lax),
            ("/ugv/odom", false, "Odometry", lax),
            ("/ugv/cmd_vel", true, "Twist", lax),
            ("/ugv/report", true, WORDS, lax),
        ];
        assert_eq!(findings(&sound), "");
        assert!(findings(&[]).contains("no stack is in sight"));
        for (index, mistake, said) in [
            (0, ("/clock", true, CLOCK, lax), "another clock"),
            (0, ("/other", false, "Other", lax), "use_sim_time"),
            (0, ("/markers", false, "Markers", lax), "built without Markers"),
            (0, ("/ugv/cmd_vel", true, "Stamped", lax), "both Stamped and Twist"),
            (1, ("/ugv/odom", false, "Odometry", [true, false]), "/ugv/odom: its reliability"),
            (1, ("/ugv/odom", false, "Odometry", [false, true]), "/ugv/odom: its durability"),
            (1, ("/ugv/odom", false, "Pose", lax), "subscribes to it as Pose"),
            (1, ("/odom", false, "Odometry", lax), "`ros.topics: {/ugv/odom: /odom}`"),
            (1, ("/ugv/goal", false, "Goal", lax), "subscribe as transient local"),
            (1, ("/other", false, "Other", lax), "has a subscriber"),
            (2, ("/ugv/cmd_vel", true, "Vector3", lax), "takes Twist or Stamped"),
            (2, ("/cmd_vel", true, "Stamped", lax), "listens on /ugv/cmd_vel"),
        ] {
            let mut graph = sound;
            graph[index] = mistake;
            assert!(findings(&graph).contains(said), "{mistake:?}: {}", findings(&graph));
        }
    }
}
