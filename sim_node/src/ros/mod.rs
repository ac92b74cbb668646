//! The simulation as ROS 2 sees it: topics, frames and encoded messages. Any carrier can take it from here.

mod briefing;
mod inputs;
mod measurements;
mod names;
mod outputs;

use input::Faults;
pub use inputs::Input;
use missions::Mission;
pub use outputs::{Outgoing, Outputs, Schema, Topic};

use self::names::Names;

/// All the topics of one mission.
pub struct Interface<'a> {
    /// What the stack is told.
    pub outputs: Outputs<'a>,
    /// What it can ask for.
    pub inputs: Vec<Input>,
}

impl<'a> Interface<'a> {
    /// Names every topic and frame, and checks the mission's other names for them.
    pub fn new(mission: &'a Mission) -> Result<Self, Faults> {
        let mut names = Names::new(&mission.renames);
        let outputs = Outputs::new(mission, &mut names);
        let commanded =
            mission.vehicles.iter().enumerate().filter(|(vehicle, _)| mission.hands_over(*vehicle));
        let inputs = commanded.flat_map(|(vehicle, plan)| {
            Input::all(vehicle, &plan.name, !mission.actors.is_empty(), outputs.frames(vehicle), &mut names)
        });
        let inputs = inputs.collect();
        names.check().or_value(Some(Self { outputs, inputs }))
    }
}
