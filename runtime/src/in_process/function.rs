//! A function as the stack under test.

use std::sync::PoisonError;

use record::{EndReason, Event, RunFolder};
use sim_node::Simulation;

use super::topics::LocalTopics;
use super::{InProcessStack, LocalLink, SharedLink};

/// Takes a turn. An error is what the stack printed as it died, with the cause in its last line.
pub type StackFunction = Box<dyn FnMut(&SharedLink) -> Result<(), String>>;

/// Calls a function once in each period, and judges its death as that of a stack's process.
pub struct FunctionStack {
    function: StackFunction,
    shared: SharedLink,
    /// Between the calls. It then has a spare simulation, which is swapped with the run's own for each call.
    link: Option<LocalLink>,
    turns: u64,
    failure: Option<String>,
}

impl FunctionStack {
    /// Before its first turn.
    pub fn new(function: StackFunction) -> Self {
        Self { function, shared: SharedLink::default(), link: None, turns: 0, failure: None }
    }

    fn take_turn(&mut self, mut link: LocalLink, simulation: &mut Simulation) -> LocalLink {
        let share =
            |link| std::mem::replace(&mut *self.shared.lock().unwrap_or_else(PoisonError::into_inner), link);
        std::mem::swap(simulation, &mut link.stepped.simulation);
        share(Some(link));
        self.failure = (self.function)(&self.shared).err();
        let mut link = share(None).expect("a function cannot take the link");
        std::mem::swap(simulation, &mut link.stepped.simulation);
        link.topics.begin_step();
        self.turns += 1;
        link
    }

    fn cause(&self) -> Option<String> {
        let line = self.failure.as_ref()?.lines().next_back().unwrap_or_default();
        Some(format!("the stack ended ({:.300})", line.replace(char::is_control, "")))
    }
}

impl InProcessStack for FunctionStack {
    fn before_tick(&mut self, simulation: &mut Simulation) -> Option<EndReason> {
        let link = match self.link.take() {
            Some(mut link) => {
                link.topics.collect(simulation);
                Ok(link)
            }
            // A resumed run is not at its start.
            None => LocalLink::new(simulation.scenario().clone())
                .and_then(|link| Ok(LocalLink { topics: LocalTopics::new(simulation)?, ..link })),
        };
        let mut link = match link {
            Ok(link) => link,
            Err(errors) => return Some(EndReason::Invalid(errors.to_string())),
        };
        if self.failure.is_none() && simulation.tick().0.is_multiple_of(link.period().0) {
            link = self.take_turn(link, simulation);
        }
        self.link = Some(link);

        let cause = self.cause()?;
        match self.turns {
            1 => Some(EndReason::Invalid(format!("{cause} before the start"))),
            _ => simulation.fails_without_stack(true).then_some(EndReason::StackLost(cause)),
        }
    }

    fn conclude(&mut self, simulation: &Simulation, folder: &RunFolder) -> Option<Event> {
        let (cause, link) = (self.cause(), self.link.as_mut()?);
        if let Some((cause, printed)) = cause.zip(self.failure.as_ref()) {
            link.topics.warning_log.warn(&cause);
            if let Err(error) = folder.write_whole(&folder.stack_log(), printed.as_bytes()) {
                tracing::warn!("{error}");
            }
        }
        link.summary(simulation, Some(link.period()))
    }
}
