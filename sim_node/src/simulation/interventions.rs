//! Taking what an operator does to a run.

use input::{Fault, Faults};
use record::{Event, Sink};
use serde_json::json;

use super::Simulation;
use crate::Intervention;
use crate::operation::Deed;

impl<S: Sink> Simulation<'_, S> {
    /// Makes a change at the next step, or says why it cannot be made.
    pub fn intervene(&mut self, intervention: Intervention) -> Result<(), Faults> {
        let deed = intervention.resolve(self.mission)?;
        if matches!(deed, Deed::Fire(event) if !self.can_fire(event)) {
            let fault = Fault::new("this event has taken place, or its `chance` has ruled it out");
            Err(fault.help("an event takes place once at most"))?;
        }
        self.interventions.push((intervention, deed));
        Ok(())
    }

    /// Whether the mission's event of this index is still to come.
    pub fn can_fire(&self, event: usize) -> bool {
        self.script.is_to_come(event)
    }

    /// Whether an operator has a vehicle's wheel.
    pub fn is_operated(&self, vehicle: usize) -> bool {
        self.drivers[vehicle].is_operated()
    }

    pub(super) fn take_interventions(&mut self) {
        for (intervention, deed) in std::mem::take(&mut self.interventions) {
            // Driving by hand is a stream of interventions, of which the first is news.
            let is_news = !matches!(
                (&intervention, &deed),
                (Intervention::Drive { .. }, Deed::Steer(vehicle, _)) if self.is_operated(*vehicle)
            );
            let words = is_news.then(|| intervention.words());
            self.events.push(Event::Intervened { intervention: json!(intervention), words });
            match deed {
                Deed::Fire(event) => self.script.hasten(event, self.tick),
                Deed::Inject(vehicle, unit, injection) => self.inject(vehicle, unit, injection),
                Deed::Steer(vehicle, steering) => {
                    self.drivers[vehicle].operate(
                        steering,
                        &self.vehicles[vehicle],
                        &self.duties[vehicle],
                        self.tick,
                    );
                }
            }
        }
    }
}
