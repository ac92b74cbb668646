//! A script that follows a record. The record says what takes place, and the triggers are only watched.

use record::Event;

use super::{EventState, PhaseState, ScriptState, SimulationView};

impl ScriptState {
    /// Notes an event of the record.
    pub fn play(&mut self, event: &Event, scenario: &scenario::Scenario) {
        match event {
            Event::PhaseBegan { .. } => {
                let phase = scenario.phases.get(self.past.phases_ended);
                self.phase = PhaseState::Until(phase.and_then(|phase| phase.until.clone()));
            }
            Event::PhaseEnded { .. } => {
                (self.phase, self.past.phases_ended) = (PhaseState::ToBegin, self.past.phases_ended + 1);
            }
            Event::Fired { name } => {
                if let Some(index) = scenario.events.iter().position(|event| event.name == *name) {
                    self.event_states[index] = EventState::Over;
                    self.past.events.insert(name.clone());
                }
            }
            _ => {}
        }
    }

    /// Starts the delay of each event whose trigger holds, and lets every trigger remember what it must.
    pub fn watch(&mut self, state: &SimulationView) {
        let scenario = state.scenario;
        for (event, event_state) in scenario.events.iter().zip(&mut self.event_states) {
            if let EventState::Watching(trigger) = event_state
                && event.during.is_none_or(|during| during == self.past.phases_ended)
                && self.past.holds(trigger, state)
            {
                *event_state = EventState::Due(state.tick + event.delay);
            }
        }
        if let PhaseState::Until(Some(until)) = &mut self.phase {
            self.past.holds(until, state);
        }
    }
}
