//! What there is to show of a run: its plan, its tracks and its moments, from one pass over the record.

mod builder;
mod faults;
mod stack_view;

use geo::Polygon;
use nalgebra::{Isometry3, Point2};
use record::{Event, RecordEntry, RunManifest};
use scoring::Report;
use serde::Serialize;
use world::{Route, Tick, Zone, ZoneRule};

pub use self::builder::HistoryBuilder;
pub(crate) use self::faults::fault_words;
pub use self::stack_view::{Plan, StackView};
use crate::track::Track;

/// Of tracks, of routes and of zones that are added during the run.
const MOST_ADDED: usize = 300;

/// What there is to show of a run.
#[derive(Default)]
pub struct RunHistory {
    /// The vehicles first. An actor has one for each time that it appears.
    pub(crate) tracks: Vec<Track>,
    pub(crate) routes: Vec<(String, Route)>,
    /// With a rule, or only a name.
    pub zones: Vec<ZoneOutline>,
    /// Those that the mission names.
    pub places: Vec<(String, Point2<f64>)>,
    /// In the order of time.
    pub moments: Vec<HistoryItem>,
    /// What the stack planned and believed.
    pub stack_view: StackView,
    pub(crate) moments_left_out: usize,
    /// The mission's events and phases, as they took place or began. Each may have changed the world.
    pub(crate) script_events: Vec<Event>,
}

/// A zone, or one piece of it.
#[derive(Clone)]
pub struct ZoneOutline {
    /// What the mission calls it.
    pub name: String,
    /// What it asks, if anything.
    pub rule: Option<ZoneRule>,
    /// In metres east and north.
    pub polygon: Polygon,
    /// When it came into force.
    pub from: Tick,
}

/// What sort of thing a moment is.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HistoryItemKind {
    /// A collision or the like, or where a criterion failed.
    Incident,
    /// The start of one.
    Phase,
    /// One of the mission's events or signals.
    Event,
    /// An order to a vehicle, or a report from one.
    Message,
    /// What an operator did.
    Operator,
    /// A warning or an error in the stack's log.
    StackWarning,
    /// That of the run.
    End,
}

/// Something that happened.
#[derive(Clone)]
pub struct HistoryItem {
    /// When.
    pub tick: Tick,
    /// What sort of thing.
    pub kind: HistoryItemKind,
    /// In a few words, with names between backticks.
    pub text: String,
    /// Why each criterion that failed here did.
    pub reasons: Vec<String>,
    /// To whom.
    pub vehicle: Option<usize>,
    /// Where.
    pub point: Option<Point2<f64>>,
    /// Incidents are counted from 1.
    pub number: Option<usize>,
    pub(crate) stage: PoseSnapshot,
    /// What was hit, if this is a collision.
    pub(crate) struck: Option<StruckThing>,
}

/// The other party to a collision.
#[derive(Clone)]
pub(crate) struct StruckThing {
    pub name: String,
    pub point: nalgebra::Point3<f64>,
}

/// How the world stood.
#[derive(Clone)]
pub(crate) struct PoseSnapshot {
    pub vehicles: Vec<Isometry3<f64>>,
    pub actors: Vec<Option<Isometry3<f64>>>,
    /// How many of [`RunHistory::script_events`] had come.
    pub script_events: usize,
}

impl RunHistory {
    /// That of a whole record.
    pub fn new(
        manifest: &RunManifest,
        entries: impl IntoIterator<Item = (Tick, RecordEntry)>,
        report: &Report,
    ) -> Self {
        let mut history_builder = HistoryBuilder::new(manifest.clone(), &report.metrics);
        entries.into_iter().for_each(|(tick, entry)| history_builder.take(tick, entry));
        history_builder.close_tick(true);
        history_builder.add(HistoryItemKind::End, format!("End: {}", report.ending), None, None);
        let mut history = history_builder.history;
        let incidents = history.moments.iter_mut().filter(|moment| moment.kind == HistoryItemKind::Incident);
        incidents.zip(1..).for_each(|(moment, number)| moment.number = Some(number));
        history.tracks.retain(|track| !track.samples.is_empty());
        history
    }

    /// The indices of the incidents. Of those that a vehicle has within a second, a collision stands for all, or else
    /// the first.
    pub(crate) fn separate_incidents(&self) -> Vec<usize> {
        let mut chosen: Vec<usize> = Vec::new();
        for (index, moment) in
            self.moments.iter().enumerate().filter(|(_, it)| it.kind == HistoryItemKind::Incident)
        {
            let is_same = |other: &&mut usize| {
                let other = &self.moments[**other];
                other.vehicle.unwrap_or(0) == moment.vehicle.unwrap_or(0)
                    && moment.tick.0 < other.tick.0 + Tick::PER_SECOND
            };
            match chosen.iter_mut().find(is_same) {
                None => chosen.push(index),
                Some(other) if self.moments[*other].struck.is_none() && moment.struck.is_some() => {
                    *other = index
                }
                Some(_) => {}
            }
        }
        chosen.sort_unstable();
        chosen
    }

    /// Only the tracks, and only their samples after a time.
    pub(crate) fn after(&self, time: f64) -> Self {
        Self { tracks: self.tracks.iter().map(|track| track.after(time)).collect(), ..Self::default() }
    }

    fn add_route(&mut self, name: String, route: &Route) {
        if self.routes.len() < MOST_ADDED && !self.routes.iter().any(|(_, known)| known == route) {
            self.routes.push((name, route.clone()));
        }
    }

    fn add_zone(&mut self, zone: &Zone, from: Tick) {
        let (name, polygon) = (zone.name.clone(), zone.polygon().clone());
        self.zones.push(ZoneOutline { name, rule: Some(zone.rule), polygon, from });
    }
}
