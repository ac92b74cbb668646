//! The faults that a mission injects, in words. The record has only the names of their events.

use record::Event;
use scenario::{Action, Scenario};

use super::{HistoryItemKind, RunHistory};

/// What an event does to the units of vehicles, each with its vehicle.
pub(crate) fn fault_words<'a>(
    scenario: &'a Scenario,
    event: &Event,
) -> impl Iterator<Item = (usize, String)> + use<'a> {
    scenario.actions_at(event).iter().filter_map(|action| {
        let Action::Fault { vehicle, unit, injection } = action else { return None };
        let plan = &scenario.vehicles[*vehicle];
        let (name, _) = plan.units().find(|(_, own)| own == unit)?;
        let words = match injection {
            Some(fault) => format!("injected a fault into `{name}` of {} ({fault})", plan.name),
            None => format!("mended `{name}` of {}", plan.name),
        };
        Some((*vehicle, words))
    })
}

impl RunHistory {
    /// With the faults that each event and each phase injected, after its name.
    pub fn with_faults_of(mut self, scenario: Option<&Scenario>) -> Self {
        const MOST_NAMED: usize = 4;
        let mut told = 0;
        for moment in &mut self.moments {
            let count = moment.stage.script_events;
            let is_its_own =
                count > told && matches!(moment.kind, HistoryItemKind::Event | HistoryItemKind::Phase);
            for scenario in scenario.into_iter().filter(|_| is_its_own) {
                let faults = fault_words(scenario, &self.script_events[count - 1]).take(MOST_NAMED);
                faults.for_each(|(_, words)| moment.text += &format!("; {words}"));
            }
            told = count;
        }
        self
    }
}
