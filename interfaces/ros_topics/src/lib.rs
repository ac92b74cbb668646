//! The simulation as ROS 2 sees it: topics, frames and encoded messages. Any carrier can take it from here.

mod description;
mod frames;
mod goals;
mod history;
mod inputs;
mod joints;
#[cfg(test)]
mod leak_tests;
mod measurements;
mod names;
mod occupancy;
mod outputs;
mod point_layouts;
mod registry;
mod scene;
mod scored_places;
mod speed_limit;
mod stack_topics;
mod subscriptions;
mod task_topics;
#[cfg(test)]
mod tests;

use config::InputErrors;
pub use goals::{ActionClient, GoalDispatcher, OutgoingGoal};
pub use history::PoseHistory;
pub use inputs::{CommandTopic, DecodedCommands};
pub use outputs::OutputTopics;
pub use registry::{OutgoingMessage, Topic};
use scenario::{DriverKind, Scenario, StackPrivilege};
pub use scene::start_record;
pub use stack_topics::{RECORDED_TYPES, StackTopics, in_mission_time};
pub use subscriptions::TopicPurpose;

use self::registry::TopicRegistry;

/// All the topics of one run.
#[derive(Clone)]
pub struct RosInterface {
    /// Those that are published. Messages name them by their index here.
    pub topics: Vec<Topic>,
    /// What the stack is told on them.
    pub outputs: OutputTopics,
    /// What it is asked to do.
    pub goals: GoalDispatcher,
    /// What it can ask for.
    pub inputs: Vec<CommandTopic>,
    /// What it says of itself.
    pub recorded: StackTopics,
    /// By which what it sends is placed.
    pub history: PoseHistory,
}

impl RosInterface {
    /// The topics that a stack may have. Those of a vehicle that is not its own would give that one's true pose away.
    pub fn new(scenario: &Scenario) -> Result<Self, InputErrors> {
        Self::whole(scenario)?;
        let is_open = |vehicle: &usize| {
            scenario.is_under_test(*vehicle) || scenario.ros.grants(StackPrivilege::AllVehicles)
        };
        let is_driven = |vehicle| scenario.is_driven_by(vehicle, DriverKind::Ros);
        Ok(Self::of(scenario, (0..scenario.vehicles.len()).filter(is_open), is_driven).0)
    }

    /// The topics of every vehicle, whoever drives it. The mission's other names for them are checked.
    pub fn whole(scenario: &Scenario) -> Result<Self, InputErrors> {
        let (interface, errors) = Self::of(scenario, 0..scenario.vehicles.len(), |_| true);
        errors.or_value(Some(interface))
    }

    fn of(
        scenario: &Scenario,
        vehicles: impl Iterator<Item = usize>,
        is_driven: impl Fn(usize) -> bool,
    ) -> (Self, InputErrors) {
        let mut catalogue = TopicRegistry::new(scenario);
        let outputs = OutputTopics::new(scenario, vehicles, &mut catalogue);
        let driven = outputs.frames().filter(|frames| is_driven(frames.vehicle));
        let goals = GoalDispatcher::new(scenario, driven, &mut catalogue);
        let inputs = CommandTopic::all(scenario, outputs.frames(), is_driven, &mut catalogue.names);
        let mut errors = catalogue.check();
        StackTopics::check(scenario, &catalogue.topics, &mut errors);
        let recorded = StackTopics::new(scenario, outputs.frames());
        let history = PoseHistory::of(inputs.iter().map(CommandTopic::vehicle));
        (Self { topics: catalogue.topics, outputs, goals, inputs, recorded, history }, errors)
    }
}
