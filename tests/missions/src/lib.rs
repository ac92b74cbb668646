//! Whole missions, driven by honest and dishonest agents, and then scored.
//!
//! They are one crate so that the libraries are compiled once, and not again for each crate's tests.

#![cfg(test)]

mod benches;
mod boundaries;
mod cheats;
mod clearance;
mod commands;
mod contacts;
mod contract;
mod convoy;
mod copies;
mod craft;
mod digests;
mod energy;
mod evidence;
mod files;
mod formulas;
mod interventions;
mod localisation;
mod mobility;
mod off_road;
mod properties;
mod proximity;
mod robot_driving;
mod robot_files;
mod robot_topics;
mod route_end;
mod script;
mod sight;
mod stored;
mod unknown_ground;
mod urdf_text;
mod zones;

use std::sync::Arc;

use record::{Event, RecordEntry};
use scenario::Scenario;
use scoring::{MetricResult, MetricStatus, MetricValue, Report};
use sim_node::{Command, Simulation};
use vehicles::Twist;
use world::{Motion, Tick};

struct Trial {
    report: Report,
    record: Vec<(Tick, RecordEntry)>,
}

fn try_load(mission: &str, settings: &[&str]) -> Result<Arc<Scenario>, String> {
    let settings: Vec<String> = settings.iter().map(ToString::to_string).collect();
    missions::load(mission.as_ref(), &settings).map(Arc::new).map_err(|faults| faults.to_string())
}

fn load(mission: &str, settings: &[&str]) -> Arc<Scenario> {
    try_load(mission, settings).unwrap_or_else(|faults| panic!("{faults}"))
}

const LEVEL: [&str; 3] = [
    "site.generate={size: [900, 400]}",
    "vehicles.ugv={model: fed_alpha, driver: waypoint, speed: 8, route: [[0, 0], [100, 0], [200, 0]]}",
    "time_limit=60 s",
];

/// One vehicle with no sensors, on a level route of 200 m to the east.
fn level(settings: &[&str]) -> Arc<Scenario> {
    load("first_drive", &[&LEVEL, settings].concat())
}

/// That mission, with the built-in driver at the wheel.
fn driven(settings: &[&str]) -> Trial {
    trial(&level(settings), |_| {})
}

#[track_caller]
fn assert_refused(settings: &[&str], said: &str) {
    let faults = try_load("first_drive", &[&LEVEL, settings].concat()).err().unwrap_or_default();
    assert!(faults.contains(said), "{settings:?}: {faults}");
}

/// `agent` acts before every step. Its commands override the built-in driver while they hold.
fn record(mission: &Arc<Scenario>, mut agent: impl FnMut(&mut Simulation)) -> Vec<(Tick, RecordEntry)> {
    let (mut run, mut record) = (Simulation::new(mission.clone()), Vec::new());
    loop {
        record.extend(run.entries().iter().map(|entry| (run.tick(), entry.clone())));
        if let Some(ending) = run.ending() {
            record.push((run.tick(), run.last_entry(ending.clone())));
            return record;
        }
        agent(&mut run);
        run.step();
    }
}

/// The same, scored.
fn trial(mission: &Arc<Scenario>, agent: impl FnMut(&mut Simulation)) -> Trial {
    let record = record(mission, agent);
    Trial { report: scoring::assess_entries(&mission.manifest(), record.iter().cloned()), record }
}

fn twist(speed: f64, yaw_rate: f64) -> Command {
    Command::Twist(Twist::level(speed, yaw_rate))
}

/// Steers the first vehicle for a point.
fn head_for(run: &mut Simulation, point: [f64; 2], speed: f64) {
    let there = run.motion(0).world_from_body.inverse_transform_point(&[point[0], point[1], 0.0].into());
    run.command(0, twist(speed, libm::atan2(there.y, there.x).clamp(-0.4, 0.4)));
}

impl Trial {
    /// By the criterion's name or the metric's. Of several, one that failed.
    fn metric(&self, name: &str) -> &MetricResult {
        let is_it = |metric: &&MetricResult| {
            let own = metric.criterion.as_deref();
            own == Some(name) || metric.name == name && own.is_none_or(|own| own.starts_with("criterion "))
        };
        self.report
            .metrics
            .iter()
            .filter(is_it)
            .min_by_key(|metric| metric.passed)
            .unwrap_or_else(|| panic!("{name}"))
    }

    fn amount(&self, name: &str) -> f64 {
        let Some(MetricValue::Amount(amount)) = self.metric(name).value else {
            panic!("{:?}", self.metric(name))
        };
        amount
    }

    #[track_caller]
    fn assert_passes(&self) {
        assert_eq!((self.report.score, &self.report.reasons), (Some(100.0), &vec![]));
    }

    fn last(&self, vehicle: usize) -> Motion {
        self.track(vehicle).last().unwrap().1
    }

    /// It was measured and fell short, and says so in these words.
    #[track_caller]
    fn assert_fails(&self, name: &str, said: &str) {
        let metric = self.metric(name);
        assert!(
            metric.status == MetricStatus::Failed
                && metric.reason.as_ref().is_some_and(|reason| reason.contains(said)),
            "{metric:#?}"
        );
        assert!(self.report.score.unwrap() < 100.0);
    }

    fn events(&self) -> impl Iterator<Item = (f64, &Event)> {
        self.record.iter().filter_map(|(tick, entry)| match entry {
            RecordEntry::Event(event) => Some((tick.seconds(), event)),
            _ => None,
        })
    }

    fn time_of(&self, event: &str) -> Option<f64> {
        self.events()
            .find(|(_, own)| matches!(own, Event::Fired { name } if name == event))
            .map(|(time, _)| time)
    }

    fn track(&self, index: usize) -> impl Iterator<Item = (f64, Motion)> {
        self.record.iter().filter_map(move |(tick, entry)| match entry {
            RecordEntry::State { vehicle, motion } if *vehicle == index => Some((tick.seconds(), *motion)),
            _ => None,
        })
    }
}
