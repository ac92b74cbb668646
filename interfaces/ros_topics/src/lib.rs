//! The simulation as ROS 2 sees it: topics, frames and encoded messages. Any carrier can take it from here.

mod briefing;
mod catalogue;
mod description;
mod frames;
mod goals;
mod history;
mod inputs;
mod landmarks;
#[cfg(test)]
mod leak_tests;
mod measurements;
mod names;
mod occupancy;
mod offered;
mod outputs;
mod scene;
mod speed_limit;
#[cfg(test)]
mod tests;

pub use catalogue::{Outgoing, Topic};
use config::Faults;
pub use goals::{Client, Goal, Goals};
pub use history::History;
pub use inputs::{Heard, Input};
pub use offered::Purpose;
pub use outputs::Outputs;
use scenario::{Driver, Grant, Mission};
pub use scene::start_record;

use self::catalogue::Catalogue;

/// All the topics of one run.
pub struct Interface<'a> {
    /// Those that are published. Messages name them by their index here.
    pub topics: Vec<Topic>,
    /// What the stack is told on them.
    pub outputs: Outputs<'a>,
    /// What it is asked to do.
    pub goals: Goals,
    /// What it can ask for.
    pub inputs: Vec<Input<'a>>,
    /// By which what it sends is placed.
    pub history: History,
}

impl<'a> Interface<'a> {
    /// The topics that a stack may have. Those of a vehicle that is not its own would give that one's true pose away.
    pub fn new(mission: &'a Mission) -> Result<Self, Faults> {
        Self::whole(mission)?;
        let is_open =
            |vehicle: &usize| mission.is_under_test(*vehicle) || mission.ros.grants(Grant::AllVehicles);
        let is_driven = |vehicle| mission.is_driven_by(vehicle, Driver::Ros);
        Ok(Self::of(mission, (0..mission.vehicles.len()).filter(is_open), is_driven).0)
    }

    /// The topics of every vehicle, whoever drives it. The mission's other names for them are checked.
    pub fn whole(mission: &'a Mission) -> Result<Self, Faults> {
        let (interface, faults) = Self::of(mission, 0..mission.vehicles.len(), |_| true);
        faults.or_value(Some(interface))
    }

    fn of(
        mission: &'a Mission,
        vehicles: impl Iterator<Item = usize>,
        is_driven: impl Fn(usize) -> bool,
    ) -> (Self, Faults) {
        let mut catalogue = Catalogue::new(mission);
        let outputs = Outputs::new(mission, vehicles, &mut catalogue);
        let driven = outputs.frames().filter(|frames| is_driven(frames.vehicle));
        let goals = Goals::new(mission, driven, &mut catalogue);
        let inputs = Input::all(mission, outputs.frames(), is_driven, &mut catalogue.names);
        let faults = catalogue.check();
        let history = History::of(inputs.iter().map(Input::vehicle));
        (Self { topics: catalogue.topics, outputs, goals, inputs, history }, faults)
    }
}
