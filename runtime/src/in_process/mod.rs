//! A stack in the simulator's own process. It has the topics of a ROS stack, and is always in lock-step.

mod function;
mod inbox;
mod input_log;
mod link;
mod stepped;
mod topics;

use record::{EndReason, Event, RunFolder};
use sim_node::Simulation;

pub use self::function::{FunctionStack, StackFunction};
pub use self::link::{LocalLink, SharedLink, stack_period};
pub use self::stepped::{InputPlayback, SteppedSimulation};

/// What gives a run its commands from within the process.
pub trait InProcessStack {
    /// Gives the commands for the tick that starts now, or ends the run.
    fn before_tick(&mut self, simulation: &mut Simulation) -> Option<EndReason>;

    /// How it all went, for the record.
    fn conclude(&mut self, simulation: &Simulation, folder: &RunFolder) -> Option<Event>;
}
