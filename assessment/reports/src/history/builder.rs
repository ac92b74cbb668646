//! Turning the entries of a record into a history, one at a time.

use std::collections::BTreeMap;

use nalgebra::Point2;
use record::{Event, RecordEntry, RunManifest};
use scoring::{CriterionFailure, MetricResult};
use tasks::{Order, Orders, Trail};
use world::{Motion, Route, Schedule, Tick};

use super::stack_view::StackViewBuilder;
use super::{
    HistoryItem, HistoryItemKind, MOST_ADDED, Plan, PoseSnapshot, RunHistory, StruckThing, ZoneOutline,
};
use crate::commanded::{Commanded, LONGEST_SHOWN};
use crate::track::{Track, TrackSample};
use crate::words;

const SAMPLING: Schedule = Schedule::hertz(10.0);
/// Of each kind; the rest are only counted. Failed criteria are always kept.
const MOST_ITEMS: usize = 300;

/// Builds the history of a run, which may be under way.
pub struct HistoryBuilder<'a> {
    pub(crate) manifest: RunManifest,
    /// What has been told so far.
    pub history: RunHistory,
    tick: Tick,
    all_orders: Vec<Orders>,
    /// `None` before a vehicle's first state.
    vehicles: Vec<Option<(Motion, Trail)>>,
    /// The last of each vehicle.
    gauges: Vec<Option<record::Gauges>>,
    commands: BTreeMap<usize, (Tick, Commanded)>,
    /// The motion of each that is there, and the index of its track.
    actors: Vec<Option<(Motion, usize)>>,
    stack_view: StackViewBuilder,
    /// Those that are still to come, the next last.
    failures: Vec<(&'a MetricResult, &'a CriterionFailure)>,
}

impl<'a> HistoryBuilder<'a> {
    /// Those of the `metrics` that failed become incidents.
    pub fn new(manifest: RunManifest, metrics: &'a [MetricResult]) -> Self {
        let (mut history, script) = (RunHistory::default(), &manifest.script);
        script.routes.iter().for_each(|(name, route)| history.add_route(name.clone(), route));
        for (index, task) in manifest.tasks.iter().enumerate() {
            history.tracks.push(Track::new(&task.vehicle, Some(index)));
            task.route
                .iter()
                .for_each(|route| history.add_route(format!("route of {}", task.vehicle), route));
        }
        manifest.zones.iter().for_each(|zone| history.add_zone(zone, Tick(0)));
        for (name, region) in
            script.zones.iter().filter(|(name, _)| manifest.zones.iter().all(|zone| zone.name != **name))
        {
            let outline = |polygon| ZoneOutline { name: name.clone(), rule: None, polygon, from: Tick(0) };
            history.zones.extend(region.0.iter().cloned().map(outline));
        }
        history.places = script.places.iter().map(|(name, point)| (name.clone(), (*point).into())).collect();
        let mut failures: Vec<_> =
            metrics.iter().filter_map(|metric| Some((metric, metric.failure.as_ref()?))).collect();
        failures.sort_by(|a, b| a.1.time_s.total_cmp(&b.1.time_s));
        failures.reverse();
        Self {
            history,
            tick: Tick(0),
            all_orders: manifest.tasks.iter().map(Orders::new).collect(),
            vehicles: vec![None; manifest.tasks.len()],
            gauges: vec![None; manifest.tasks.len()],
            commands: BTreeMap::new(),
            actors: vec![None; script.actors.len()],
            stack_view: StackViewBuilder::default(),
            failures,
            manifest,
        }
    }

    /// Takes the next entry of the record.
    pub fn take(&mut self, tick: Tick, entry: RecordEntry) {
        if tick > self.tick {
            self.close_tick(SAMPLING.is_due(self.tick));
            self.tick = tick;
        }
        match entry {
            RecordEntry::State { vehicle, motion } => {
                let (latest, trail) =
                    self.vehicles[vehicle].get_or_insert_with(|| (motion, Trail::new(&motion)));
                *latest = motion;
                trail.extend(&motion);
                self.stack_view.take_state(tick, vehicle, motion);
                self.all_orders[vehicle].advance(motion.point());
            }
            RecordEntry::Actor { actor, motion } => {
                let tracks = &mut self.history.tracks;
                let track = self.actors[actor].map_or(tracks.len(), |(_, track)| track);
                if track == tracks.len() && track < MOST_ADDED {
                    tracks.push(Track::new(&self.manifest.script.actors[actor].name, None));
                }
                self.actors[actor] = Some((motion, track));
            }
            RecordEntry::Event(event) => self.tell(event),
        }
    }

    fn tell(&mut self, event: Event) {
        if matches!(event, Event::Fired { .. } | Event::PhaseBegan { .. }) {
            self.history.script_events.push(event.clone());
        }
        match event {
            Event::Collision { vehicle, other, position: position @ [x, y, _], speed, .. } => {
                let count = self.history.moments.len();
                self.of_vehicle(
                    HistoryItemKind::Incident,
                    vehicle,
                    &format!("hit {other} at {speed:.1} m/s"),
                    Some([x, y]),
                );
                if let Some(moment) = self.history.moments.get_mut(count) {
                    moment.struck = Some(StruckThing { name: other, point: position.into() });
                }
            }
            Event::Logged { line } if self.stack_view.is_news(self.tick, &line) => {
                self.add(HistoryItemKind::StackWarning, line.to_string(), None, None)
            }
            Event::Command { vehicle, command } => {
                self.commands.extend(Commanded::of(&command).map(|command| (vehicle, (self.tick, command))))
            }
            Event::Planned { vehicle, topic, received, points } => {
                let plan = Plan { tick: received, vehicle, topic, points };
                self.stack_view.take_plan(&mut self.history.stack_view, plan);
            }
            Event::PoseEstimated { vehicle, estimate } => {
                let name = &self.manifest.tasks[vehicle].vehicle;
                self.stack_view.take_estimate(&mut self.history.stack_view, vehicle, name, estimate);
            }
            Event::Struck { vehicle, other, position: [x, y, _], speed } => {
                let words = format!("was at rest when {other} ran into it at {speed:.1} m/s");
                self.of_vehicle(HistoryItemKind::Message, vehicle, &words, Some([x, y]));
            }
            Event::Rollover { vehicle } => {
                self.of_vehicle(HistoryItemKind::Incident, vehicle, "overturned", None)
            }
            Event::Stuck { vehicle, cause } => {
                self.of_vehicle(HistoryItemKind::Incident, vehicle, &format!("was stuck: {cause}"), None)
            }
            Event::RanEmpty { vehicle } => {
                self.of_vehicle(HistoryItemKind::Incident, vehicle, "ran out of energy", None)
            }
            Event::Gauges { vehicle, gauges } => self.gauges[vehicle] = Some(gauges),
            Event::Wrecked { vehicle } => {
                self.of_vehicle(HistoryItemKind::Incident, vehicle, "was wrecked", None)
            }
            Event::LiftedOff { vehicle } => {
                self.of_vehicle(HistoryItemKind::Message, vehicle, "lifted off", None)
            }
            Event::TouchedDown { vehicle, sink_rate } => {
                self.of_vehicle(
                    HistoryItemKind::Message,
                    vehicle,
                    &format!("touched down at {sink_rate:.1} m/s"),
                    None,
                );
            }
            Event::LeftSite { vehicle } => {
                self.of_vehicle(HistoryItemKind::Incident, vehicle, "went off the terrain", None)
            }
            Event::Stranded { vehicle, surface } => {
                self.of_vehicle(
                    HistoryItemKind::Incident,
                    vehicle,
                    &format!("was stranded on `{surface}`"),
                    None,
                );
            }
            Event::Reported { vehicle, class, position, .. } => {
                self.of_vehicle(
                    HistoryItemKind::Message,
                    vehicle,
                    &format!("reported: {class}"),
                    Some(position),
                );
            }
            Event::Ordered { vehicle, order } => self.order(vehicle, &order),
            Event::Fired { name } => self.add(HistoryItemKind::Event, format!("Event `{name}`"), None, None),
            Event::Signal { name } => {
                self.add(HistoryItemKind::Event, format!("Signal `{name}`"), None, None)
            }
            Event::Intervened { words: Some(words), .. } => {
                self.add(HistoryItemKind::Operator, format!("An operator {words}"), None, None);
            }
            Event::PhaseBegan { name } => {
                self.add(HistoryItemKind::Phase, format!("Phase `{name}`"), None, None)
            }
            Event::ZoneAdded { zone }
                if self.history.zones.len() < self.manifest.zones.len() + MOST_ADDED =>
            {
                self.history.add_zone(&zone, self.tick);
            }
            Event::Burning { front } if self.history.zones.len() < self.manifest.zones.len() + MOST_ADDED => {
                let polygon = geo::Polygon::new(front.into(), Vec::new());
                self.history.zones.push(ZoneOutline {
                    name: "fire".into(),
                    rule: None,
                    polygon,
                    from: self.tick,
                });
            }
            Event::Removed { actor } => self.actors[actor] = None,
            _ => {}
        }
    }

    fn order(&mut self, vehicle: usize, order: &Order) {
        self.all_orders[vehicle].obey(order);
        let name = |vehicle: usize| &self.manifest.tasks[vehicle].vehicle;
        let words = match order {
            Order::Route { route, reached } => {
                let ahead = route.waypoints().iter().skip(*reached).copied();
                if let Some(route) = Route::new(self.position(vehicle).into_iter().chain(ahead)) {
                    let name = format!("route of {} from {:.1} s", name(vehicle), self.tick.seconds());
                    self.history.add_route(name, &route);
                }
                "take a new route".into()
            }
            Order::Follow(slot) => format!("follow {} in {}", name(slot.leader), slot.formation),
            Order::Manoeuvre(manoeuvre) => manoeuvre.words().into(),
            Order::Speed(speed) => format!("go at {} km/h", words::rounded(speed * 3.6, 1)),
            Order::Wait => "wait".into(),
            Order::Resume => "go on".into(),
        };
        // An event is shown at the first vehicle that it gives an order to.
        let position = self.position(vehicle);
        let mut of_tick = self.history.moments.iter_mut().rev().take_while(|moment| moment.tick == self.tick);
        if let Some(cause) =
            of_tick.find(|moment| matches!(moment.kind, HistoryItemKind::Event | HistoryItemKind::Phase))
            && cause.vehicle.is_none()
        {
            (cause.vehicle, cause.point) = (Some(vehicle), cause.point.and(position));
        }
        self.add(HistoryItemKind::Message, format!("{} is to {words}", name(vehicle)), Some(vehicle), None);
    }

    fn position(&self, vehicle: usize) -> Option<Point2<f64>> {
        self.vehicles.get(vehicle)?.as_ref().map(|(motion, _)| motion.position())
    }

    fn of_vehicle(&mut self, kind: HistoryItemKind, vehicle: usize, words: &str, point: Option<[f64; 2]>) {
        let text = format!("{} {words}", self.manifest.tasks[vehicle].vehicle);
        self.add(kind, text, Some(vehicle), point.map(Point2::from).or(self.position(vehicle)));
    }

    pub(super) fn add(
        &mut self,
        kind: HistoryItemKind,
        text: String,
        vehicle: Option<usize>,
        point: Option<Point2<f64>>,
    ) {
        if self.history.moments.iter().filter(|moment| moment.kind == kind).count() >= MOST_ITEMS {
            self.history.moments_left_out += 1;
        } else {
            // The mission's events have no place of their own, and are marked where a vehicle was.
            let point = point.or(self.position(0).filter(|_| kind == HistoryItemKind::Event));
            self.history.moments.push(self.moment(kind, text, vehicle, point));
        }
    }

    fn moment(
        &self,
        kind: HistoryItemKind,
        text: String,
        vehicle: Option<usize>,
        point: Option<Point2<f64>>,
    ) -> HistoryItem {
        let stage = PoseSnapshot {
            vehicles: self.vehicles.iter().flatten().map(|(motion, _)| motion.world_from_body).collect(),
            actors: self.actors.iter().map(|actor| actor.map(|(motion, _)| motion.world_from_body)).collect(),
            script_events: self.history.script_events.len(),
        };
        HistoryItem {
            tick: self.tick,
            kind,
            text,
            reasons: Vec::new(),
            vehicle,
            point,
            number: None,
            stage,
            struck: None,
        }
    }

    pub(crate) fn close_tick(&mut self, is_sampled: bool) {
        let now = self.tick;
        while let Some((metric, failure)) =
            self.failures.pop_if(|(_, failure)| Tick::from_seconds(failure.time_s) <= now)
        {
            self.add_failure(metric, failure);
        }
        if is_sampled {
            for vehicle in 0..self.vehicles.len() {
                self.sample(vehicle).into_iter().for_each(|sample| self.history.tracks[vehicle].push(sample));
            }
            for (motion, track) in self.actors.iter().flatten() {
                self.history
                    .tracks
                    .get_mut(*track)
                    .into_iter()
                    .for_each(|track| track.push(TrackSample::new(now, *motion)));
            }
        }
    }

    /// All that went wrong at one time and place is one incident.
    fn add_failure(&mut self, metric: &MetricResult, failure: &CriterionFailure) {
        let vehicle =
            self.manifest.tasks.iter().position(|task| failure.objects.first() == Some(&task.vehicle));
        let point = Point2::from(failure.position);
        let is_same = |moment: &HistoryItem| {
            (moment.tick, moment.kind, moment.vehicle) == (self.tick, HistoryItemKind::Incident, vehicle)
                && moment.point.is_some_and(|other| (other - point).norm() < 10.0)
        };
        let index = self.history.moments.iter().position(is_same).unwrap_or_else(|| {
            let outcome =
                if metric.status == scoring::MetricStatus::NotEvaluated { "Not evaluated" } else { "Failed" };
            let text = format!("{outcome}: {} ({})", words::title(metric), metric.vehicle);
            self.history.moments.push(self.moment(HistoryItemKind::Incident, text, vehicle, Some(point)));
            self.history.moments.len() - 1
        });
        let reason = metric.reason.as_deref().unwrap_or_default();
        self.history.moments[index].reasons.push(format!("{}: {reason}", words::title(metric)));
    }

    fn sample(&self, vehicle: usize) -> Option<TrackSample> {
        let ((motion, _), orders) = (self.vehicles[vehicle].as_ref()?, &self.all_orders[vehicle]);
        let position = motion.position();
        let route = orders.route_in_force(self.manifest.tasks[vehicle].drifts);
        let off_route = route.map(|(_, progress)| progress.deviation());
        let slot = orders.slot.as_ref().filter(|_| !orders.is_waiting);
        let slot = slot.and_then(|slot| Some(slot.position(&self.vehicles[slot.leader].as_ref()?.1)));
        let off_slot = slot.map(|slot| (slot - position).norm());
        let command = self.commands.get(&vehicle).filter(|(sent, _)| self.tick <= *sent + LONGEST_SHOWN);
        let [speed, turn_rate, ..] = command.map(|(_, command)| command.figures()).unwrap_or_default();
        Some(TrackSample {
            commanded: [speed, turn_rate],
            off_route,
            off_slot,
            gauges: self.gauges[vehicle],
            ..TrackSample::new(self.tick, *motion)
        })
    }
}
