//! A simulation as a stack in the process sees it.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use config::{InputError, InputErrors};
use messages::MessageSchema;
use record::{EndReason, Event};
use scenario::{DriverKind, Scenario};
use sim_node::Simulation;
use world::{Motion, Tick};

use super::topics::{LocalTopics, clock};
use super::{InputPlayback, SteppedSimulation};

/// How often a stack in the process has its turn.
pub fn stack_period(scenario: &Scenario) -> Tick {
    scenario.ros.lock_step.unwrap_or(Tick(Tick::PER_SECOND / 10))
}

/// A link that a stack's function may keep. It is empty outside the calls of that function.
pub type SharedLink = Arc<Mutex<Option<LocalLink>>>;

/// A simulation with its topics. A name with no `/` in front is of [`Self::own_vehicle`].
#[derive(Clone)]
pub struct LocalLink {
    pub(super) stepped: SteppedSimulation,
    pub(super) topics: LocalTopics,
    pub(super) started: Instant,
    /// The ticks that have been asked for and not taken, from -0.5 to 0.5.
    pub(super) remainder: f64,
}

impl LocalLink {
    /// At the scenario's start.
    pub fn new(scenario: Arc<Scenario>) -> Result<Self, InputErrors> {
        let stepped = SteppedSimulation::new(scenario);
        Ok(Self {
            topics: LocalTopics::new(stepped.simulation())?,
            stepped,
            started: Instant::now(),
            remainder: 0.0,
        })
    }

    /// Its state.
    pub fn simulation(&self) -> &Simulation {
        self.stepped.simulation()
    }

    /// What `/clock` says, and so what messages are stamped by.
    pub fn clock(&self) -> Tick {
        clock(self.simulation())
    }

    /// How often a stack has its turn.
    pub fn period(&self) -> Tick {
        stack_period(self.simulation().scenario())
    }

    /// The names of the vehicles that the stack drives; or with none such, of those under test.
    pub fn vehicles(&self) -> Vec<&str> {
        let scenario = self.simulation().scenario();
        let those = |is_taken: &dyn Fn(usize) -> bool| -> Vec<&str> {
            (0..scenario.vehicles.len())
                .filter(|it| is_taken(*it))
                .map(|it| &*scenario.vehicles[it].name)
                .collect()
        };
        let driven = those(&|it| scenario.is_driven_by(it, DriverKind::Ros));
        if driven.is_empty() { those(&|it| scenario.is_under_test(it)) } else { driven }
    }

    /// The first of them.
    pub fn own_vehicle(&self) -> &str {
        self.vehicles()[0]
    }

    fn whole_name(&self, topic: &str) -> String {
        if topic.starts_with('/') { topic.into() } else { format!("/{}/{topic}", self.own_vehicle()) }
    }

    /// The name and the type of each topic that is published.
    pub fn published_topics(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.topics.interface.topics.iter().map(|topic| (&*topic.name, topic.schema.message_type))
    }

    /// The type of a topic, and as CDR its latest message, or else all those of the last step.
    pub fn read(&mut self, topic: &str, is_latest: bool) -> Result<(MessageSchema, Vec<&[u8]>), InputError> {
        let name = self.whole_name(topic);
        let (schema, inbox) = self.topics.read(&name, &mut self.stepped.simulation)?;
        Ok((schema, if is_latest { inbox.latest().into_iter().collect() } else { inbox.of_step().collect() }))
    }

    /// Takes a message of the stack's, given as its fields.
    pub fn publish(&mut self, topic: &str, fields: serde_json::Value) -> Result<(), InputError> {
        let name = self.whole_name(topic);
        let (vehicle, commands) = self.topics.decode(&name, fields, &mut self.stepped.simulation)?;
        commands.into_iter().for_each(|command| self.stepped.command(vehicle, command));
        Ok(())
    }

    /// The true motion of a vehicle, or of an actor that is there. The report lists this as an aid.
    pub fn true_motion(&mut self, name: &str) -> Result<Option<Motion>, InputError> {
        let simulation = self.stepped.simulation();
        let Scenario { vehicles, actors, .. } = &**simulation.scenario();
        let names = vehicles.iter().map(|it| &*it.name).chain(actors.iter().map(|it| &*it.name));
        let index = config::find_name(name, "vehicle or actor", names)?;
        self.topics.aids.insert("true_state");
        Ok(index
            .checked_sub(vehicles.len())
            .map_or_else(|| Some(simulation.motion(index)), |it| simulation.actor_motion(it)))
    }

    /// A simulation that goes on independently. One can show the future of the other, so both list this as an aid.
    pub fn branch(&mut self) -> Self {
        self.topics.aids.insert("branching");
        self.clone()
    }

    /// Advances by this time, or until the mission is over or `is_interrupted`. What is left of a tick is carried over.
    pub fn advance(&mut self, seconds: f64, is_interrupted: &dyn Fn() -> bool) -> Result<(), InputError> {
        if seconds.is_nan() || seconds < 0.0 {
            Err(
                InputError::new(format!("a simulation cannot advance by {seconds} s")).help("give 0 or more")
            )?;
        }
        let wanted = seconds / Tick::DURATION + self.remainder;
        let ticks = wanted.round();
        self.remainder = if wanted.is_finite() { wanted - ticks } else { 0.0 };
        self.topics.begin_step();
        for _ in 0..ticks as u64 {
            if self.simulation().ending().is_some() || is_interrupted() {
                break;
            }
            self.stepped.step();
            let simulation = self.stepped.simulation();
            for (vehicle, command) in self.stepped.held_commands() {
                self.topics.note_repeated(vehicle, command, simulation.tick());
            }
            self.topics.collect(simulation);
        }
        Ok(())
    }

    pub(super) fn summary(&self, simulation: &Simulation, period: Option<Tick>) -> Option<Event> {
        let wall_time_s = self.started.elapsed().as_secs_f64();
        simulation.scenario().needs_ros().then(|| self.topics.summary(simulation, period, wall_time_s))
    }

    /// Its inputs so far, from which [`crate::PreparedRun::save`] makes the run's folder.
    pub fn playback(&self) -> InputPlayback {
        let ending = EndReason::Invalid("the simulation was not stepped to the end of its mission".into());
        self.stepped.playback(ending, self.summary(self.simulation(), None))
    }
}
