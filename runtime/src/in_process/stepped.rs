//! A simulation that its caller steps, and whose record is made only on request.

use std::iter::Peekable;
use std::sync::Arc;

use record::{EndReason, Event, RunFolder};
use scenario::Scenario;
use sim_node::{Command, Simulation};
use world::Tick;

use super::InProcessStack;
use super::input_log::InputLog;

/// How often a command is repeated while it holds, unless the vehicle's timeout is shorter.
const REPEAT: Tick = Tick(Tick::PER_SECOND / 10);

/// A simulation, and all the inputs that it has had.
#[derive(Clone)]
pub struct SteppedSimulation {
    pub(super) simulation: Simulation,
    /// For each vehicle, the command that holds, and when it was last given.
    held: Vec<Option<(Command, Tick)>>,
    inputs: InputLog,
}

impl SteppedSimulation {
    /// At the scenario's start.
    pub fn new(scenario: Arc<Scenario>) -> Self {
        let held = vec![None; scenario.vehicles.len()];
        Self { simulation: Simulation::new(scenario), held, inputs: InputLog::default() }
    }

    /// Its state.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// See [`Simulation::watch`].
    pub fn watch(&mut self, sensor: sensors::SensorId) {
        self.simulation.watch(sensor, true);
    }

    /// Gives a command. One that would expire is repeated until the next replaces it, as a stack would repeat it.
    pub fn command(&mut self, vehicle: usize, command: Command) {
        if command.drives() {
            let expires = !matches!(command, Command::Path(_));
            self.held[vehicle] = expires.then(|| (command.clone(), self.simulation.tick()));
        }
        self.simulation.command(vehicle, command);
    }

    /// The commands that hold, each with its vehicle.
    pub(super) fn held_commands(&self) -> impl Iterator<Item = (usize, &Command)> {
        self.held.iter().enumerate().filter_map(|(vehicle, held)| Some((vehicle, &held.as_ref()?.0)))
    }

    /// Advances by one tick.
    pub fn step(&mut self) {
        let now = self.simulation.tick();
        for (vehicle, held) in self.held.iter_mut().enumerate() {
            let period = REPEAT.min(self.simulation.scenario().vehicles[vehicle].command_timeout);
            if self.simulation.driver(vehicle) != scenario::DriverKind::Ros {
                *held = None;
            } else if let Some((command, given)) = held.as_mut().filter(|(_, given)| now >= *given + period) {
                *given = now;
                self.simulation.command(vehicle, command.clone());
            }
        }
        self.simulation.step();
        self.simulation.events().iter().filter(|it| it.is_input()).for_each(|it| self.inputs.add(now, it));
    }

    /// What gives a run the same inputs. `ending` holds if the mission is not over, and `remark` goes into the record.
    pub fn playback(&self, ending: EndReason, remark: Option<Event>) -> InputPlayback {
        let inputs: Box<dyn Iterator<Item = _> + Send> = Box::new(self.inputs.read());
        let (until, digest) = (self.simulation.tick(), self.simulation.digest());
        InputPlayback { inputs: inputs.peekable(), until, digest, ending, remark, differs: false }
    }
}

/// The inputs of a [`SteppedSimulation`], to be given again.
pub struct InputPlayback {
    inputs: Peekable<Box<dyn Iterator<Item = (Tick, Event)> + Send>>,
    until: Tick,
    /// What it must be by then.
    digest: String,
    ending: EndReason,
    remark: Option<Event>,
    /// Whether the run has come out otherwise.
    pub(crate) differs: bool,
}

impl InProcessStack for InputPlayback {
    fn before_tick(&mut self, simulation: &mut Simulation) -> Option<EndReason> {
        let now = simulation.tick();
        while let Some((_, input)) = self.inputs.next_if(|(given, _)| *given == now) {
            simulation.feed(&input).expect("it was a command");
        }
        (now >= self.until).then(|| self.ending.clone())
    }

    fn conclude(&mut self, simulation: &Simulation, _: &RunFolder) -> Option<Event> {
        self.differs = simulation.digest() != self.digest;
        self.remark.take()
    }
}
