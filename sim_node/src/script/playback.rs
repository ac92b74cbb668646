//! A script that follows a record. The record says what takes place, and the triggers are only watched.

use record::Event;

use super::{Cue, Progress, Script, Stage};

impl Script {
    /// Notes an event of the record.
    pub fn play(&mut self, event: &Event, mission: &scenario::Mission) {
        match event {
            Event::PhaseBegan { .. } => {
                let phase = mission.phases.get(self.past.phases_ended);
                self.phase = Progress::Until(phase.and_then(|phase| phase.until.clone()));
            }
            Event::PhaseEnded { .. } => {
                (self.phase, self.past.phases_ended) = (Progress::ToBegin, self.past.phases_ended + 1);
            }
            Event::Fired { name } => {
                if let Some(index) = mission.events.iter().position(|event| event.name == *name) {
                    self.cues[index] = Cue::Over;
                    self.past.events.insert(name.clone());
                }
            }
            _ => {}
        }
    }

    /// Starts the delay of each event whose trigger holds, and lets every trigger remember what it must.
    pub fn watch(&mut self, stage: &Stage) {
        let mission = stage.mission;
        for (event, cue) in mission.events.iter().zip(&mut self.cues) {
            if let Cue::Watching(trigger) = cue
                && event.during.is_none_or(|during| during == self.past.phases_ended)
                && self.past.holds(trigger, stage)
            {
                *cue = Cue::Due(stage.tick + event.delay);
            }
        }
        if let Progress::Until(Some(until)) = &mut self.phase {
            self.past.holds(until, stage);
        }
    }
}
