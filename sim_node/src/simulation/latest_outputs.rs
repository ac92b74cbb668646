//! What a stack needs that joins a run which is under way.

use record::Event;
use sensors::SensorReading;

use super::Simulation;

/// The latest reading of each sensor, and the phases and signals so far.
#[derive(Default)]
pub struct LatestOutputs {
    readings: Vec<SensorReading>,
    events: Vec<Event>,
}

impl LatestOutputs {
    /// Takes what the present tick has brought.
    pub fn note(&mut self, simulation: &Simulation) {
        for reading in simulation.readings() {
            self.readings.retain(|earlier| earlier.from != reading.from);
            self.readings.push(reading.clone());
        }
        for event in simulation.events() {
            match event {
                Event::PhaseBegan { .. } => self.events.retain(|it| !matches!(it, Event::PhaseBegan { .. })),
                Event::Signal { .. } => {}
                _ => continue,
            }
            self.events.push(event.clone());
        }
    }
}

impl Simulation {
    /// Shows a recap as the present tick's readings and events. The next step forgets both, so the run is not changed.
    pub fn restore_outputs(&mut self, LatestOutputs { readings, events }: LatestOutputs) {
        (self.output.readings, self.output.events) = (readings, events);
    }
}
