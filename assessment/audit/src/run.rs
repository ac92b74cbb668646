//! One run of the mission, scored as it goes and kept nowhere.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use nalgebra::Point3;
use record::{EndReason, Event, RecordEntry};
use scenario::Trigger;
use scoring::Report;
use sim_node::Simulation;
use world::{Schedule, Tick};

use crate::driver::AuditDriver;
use crate::sabotage::Sabotage;
use crate::setup::{AuditSetup, AvoidanceStrategy};
use crate::trace::DriverTrace;

pub(crate) struct AuditRun {
    pub report: Report,
    /// Whether it came to the end of the last route or phase.
    pub is_finished: bool,
    /// One for each vehicle.
    pub traces: Vec<DriverTrace>,
    avoiding: AvoidanceStrategy,
    longest_standstill: Tick,
}

impl AuditRun {
    pub fn honest(setup: &AuditSetup, avoiding: AvoidanceStrategy) -> Self {
        Self::new(setup, avoiding, None, Tick::from_seconds(600.0))
    }

    /// The same as this honest run, but for a sabotage in one vehicle.
    pub fn sabotaged(&self, setup: &AuditSetup, vehicle: usize, sabotage: &Sabotage) -> Self {
        Self::new(
            setup,
            self.avoiding,
            Some((vehicle, sabotage)),
            self.longest_standstill + Tick::from_seconds(30.0),
        )
    }

    /// It skips the wait for the time limit once nothing has moved for `patience` and no event is waiting for its time.
    fn new(
        setup: &AuditSetup,
        avoiding: AvoidanceStrategy,
        sabotaged: Option<(usize, &Sabotage)>,
        patience: Tick,
    ) -> Self {
        let driver = |vehicle: usize| {
            let sabotage = sabotaged.filter(|(own, _)| *own == vehicle).map(|(_, sabotage)| sabotage);
            AuditDriver::new(setup, vehicle, avoiding, sabotage)
        };
        let mut drivers: Vec<_> = (0..setup.scenario.vehicles.len()).map(driver).collect();
        let (mut standstill, mut reported) = (StallDetector::new(setup, patience), BTreeSet::new());
        let mut is_finished = false;
        let (mut simulation, mut is_over) = (Simulation::new(setup.scenario.clone()), false);
        let entries_of = |simulation: &Simulation| {
            Vec::from_iter(simulation.entries().iter().map(|it| (simulation.tick(), it.clone())))
        };
        let first = entries_of(&simulation);
        let next_entries = || {
            if is_over {
                return None;
            }
            let is_stalled = standstill.is_final(&simulation) || setup.is_abandoned.load(Ordering::Relaxed);
            if let Some(ending) = simulation.ending().cloned().or(is_stalled.then_some(EndReason::TimeLimit))
            {
                (is_over, is_finished) =
                    (true, matches!(ending, EndReason::RoutesCompleted | EndReason::PhasesCompleted));
                return Some(vec![(simulation.tick(), simulation.last_entry(ending))]);
            }
            for (vehicle, driver) in drivers.iter_mut().enumerate() {
                for command in driver.commands(&simulation, &mut reported) {
                    simulation.command(vehicle, command);
                }
            }
            simulation.step();
            Some(entries_of(&simulation))
        };
        let entries = first.into_iter().chain(std::iter::from_fn(next_entries).flatten());
        let scored = entries.filter(|(_, entry)| !matches!(entry, RecordEntry::Event(Event::Command { .. })));
        let report = scoring::assess_entries(&setup.manifest, scored);
        let traces = drivers.into_iter().map(AuditDriver::finish).collect();
        Self { report, is_finished, traces, avoiding, longest_standstill: standstill.longest }
    }
}

/// Finds when nothing more can happen in a run.
struct StallDetector {
    /// After the last time that a trigger waits for.
    earliest: Tick,
    patience: Tick,
    since: Tick,
    /// Where the vehicles and the actors were then.
    places: Vec<Point3<f64>>,
    longest: Tick,
}

impl StallDetector {
    fn new(setup: &AuditSetup, patience: Tick) -> Self {
        let times = setup.triggers().filter_map(|trigger| match trigger {
            Trigger::Time(time) if *time <= setup.scenario.time_limit => Some(*time),
            _ => None,
        });
        let patience =
            patience + setup.scenario.events.iter().map(|event| event.delay).max().unwrap_or(Tick(0));
        let earliest = times.max().unwrap_or(Tick(0)) + patience;
        Self { earliest, patience, since: Tick(0), places: Vec::new(), longest: Tick(0) }
    }

    /// Call it at every tick.
    fn is_final(&mut self, simulation: &Simulation) -> bool {
        /// In metres.
        const MOVED: f64 = 0.2;
        let now = simulation.tick();
        if simulation
            .events()
            .iter()
            .any(|event| matches!(event, Event::Fired { .. } | Event::PhaseBegan { .. }))
        {
            self.since = now;
        }
        if !Schedule::hertz(2.0).is_due(now) {
            return false;
        }
        let actors =
            (0..simulation.scenario().actors.len()).filter_map(|actor| simulation.actor_motion(actor));
        let places: Vec<_> = simulation.motions().chain(actors).map(|motion| motion.point()).collect();
        let has_moved = places.iter().zip(&self.places).any(|(now, then)| (now - then).norm() > MOVED);
        if has_moved || places.len() != self.places.len() {
            (self.since, self.places) = (now, places);
        }
        self.longest = self.longest.max(Tick(now.0 - self.since.0));
        now >= self.earliest && now >= self.since + self.patience
    }
}
