//! A simulation that writes its record as it goes.

use std::sync::Arc;

use record::{EndReason, Error, Event, RecordEntry, RecordWriter, RunFolder, RunManifest};
use scenario::Scenario;
use sim_node::Simulation;
use world::Tick;

pub struct RecordedSimulation {
    pub simulation: Simulation,
    pub writer: RecordWriter,
}

impl RecordedSimulation {
    /// At the scenario's start.
    pub fn start(
        scenario: &Arc<Scenario>,
        manifest: &RunManifest,
        folder: &RunFolder,
    ) -> Result<Self, Error> {
        let mut writer = ros_topics::start_record(folder, manifest, scenario)?;
        let simulation = Simulation::new(scenario.clone());
        write_tick(&mut writer, &simulation)?;
        Ok(Self { simulation, writer })
    }

    /// As [`Simulation::restart`], with the part that is played copied into the new record.
    pub fn restart(
        scenario: &Arc<Scenario>,
        manifest: &RunManifest,
        folder: &RunFolder,
        ticks: &mut impl Iterator<Item = (Tick, Vec<RecordEntry>)>,
        until: Tick,
        mut may_go_on: impl FnMut(&Simulation) -> bool,
    ) -> Result<Self, Error> {
        let mut writer = ros_topics::start_record(folder, manifest, scenario)?;
        let on_tick = |state: &Simulation| write_tick(&mut writer, state).map(|()| may_go_on(state));
        let simulation = Simulation::restart(scenario.clone(), ticks, until, on_tick)?;
        Ok(Self { simulation, writer })
    }

    pub fn step(&mut self) -> Result<(), Error> {
        self.simulation.step();
        write_tick(&mut self.writer, &self.simulation)
    }

    /// Records an event that comes from outside the simulation.
    pub fn note(&mut self, event: Event) -> Result<(), Error> {
        self.writer.write(self.simulation.tick(), &RecordEntry::Event(event))
    }

    /// Ends the record, for the simulation's own ending or for a reason from outside.
    pub fn finish(mut self, ending: EndReason) -> Result<(), Error> {
        self.writer.write(self.simulation.tick(), &self.simulation.last_entry(ending))?;
        self.writer.finish()
    }
}

pub fn write_tick(writer: &mut RecordWriter, simulation: &Simulation) -> Result<(), Error> {
    simulation.entries().iter().try_for_each(|entry| writer.write(simulation.tick(), entry))
}
