//! Things that a vehicle has either done or not: the tasks, and what a response is expected to be.

use std::f64::consts::{PI, TAU};

use nalgebra::{Point2, Rotation2, Vector2};
use record::{EndReason, Event, RunManifest};
use tasks::{Objective, PolygonSet, Stimulus, distance_to_step};

use super::crossing::is_crossing;
use super::meter::{Meter, MeterContext, MeterResult, RunningMinimum};
use crate::MetricValue;
use crate::rounding::beside;
use crate::run_state::TimeAndPlace;

/// In seconds: how long a vehicle must stand to have parked or stopped, and hold its slot to have formed up.
const STANDING_TIME: f64 = 1.0;
const FORMED_TIME: f64 = 3.0;
/// How far a parked vehicle may point from the heading that is asked, in degrees.
const HEADING_TOLERANCE: f64 = 15.0;
/// This share of a turn is a full circle, since a lap may end just short of where it began.
const FULL_CIRCLE: f64 = 0.97;
/// An actor is imaged from this many equal sectors.
const SIDES: usize = 8;
/// A vehicle meets an actor at this distance, and is past it at that distance beyond its end, in metres.
const MEETING: f64 = 40.0;
const PAST: f64 = 5.0;

pub(super) fn name(goal: &Objective) -> &'static str {
    match goal {
        Objective::Reached { .. } => "reached",
        Objective::Parked { .. } => "parked",
        Objective::Entered { .. } => "entered",
        Objective::Left { .. } => "left",
        Objective::Crossed { .. } => "crossed",
        Objective::Circled { .. } => "circled",
        Objective::Landed { .. } => "landed",
        Objective::Formed { .. } => "formed",
        Objective::Imaged { .. } => "imaged",
        Objective::Avoided { .. } => "avoided",
        Objective::Stopped => "stopped",
        Objective::Acknowledged { .. } => "acknowledged",
    }
}

/// For how many seconds its condition must hold.
fn duration(goal: &Objective) -> f64 {
    match goal {
        Objective::Parked { .. } | Objective::Landed { .. } | Objective::Stopped => STANDING_TIME,
        Objective::Formed { .. } => FORMED_TIME,
        _ => 0.0,
    }
}

/// One vehicle's way towards a goal.
pub(super) struct GoalMeter<'a> {
    goal: &'a Objective,
    manifest: &'a RunManifest,
    /// When it was first achieved.
    pub achieved: Option<TimeAndPlace>,
    /// Since when its condition has held.
    pub holding: Option<TimeAndPlace>,
    /// In metres.
    nearest_miss: RunningMinimum,
    /// Where it entered the zone, met the actor or touched down; or while it circles, where it last was.
    entry: Option<Point2<f64>>,
    /// The direction in which the actor lay when they met.
    onward: Vector2<f64>,
    /// The length of its route that it had covered when it was nearest to the actor.
    covered_when_nearest: f64,
    /// What it has hit since.
    hit: Option<(String, TimeAndPlace)>,
    sides: [bool; SIDES],
    /// The angle that it has gone round the place.
    swept: f64,
    /// When its phase was over.
    closed: Option<TimeAndPlace>,
    /// Whether the goal answers a stimulus, so that a stop after a collision is too late however it came about.
    is_response: bool,
    /// Whether the end of the route was so far from that stimulus that to stop there is no answer to it.
    must_stop_short: bool,
    has_sampled: bool,
}

impl<'a> GoalMeter<'a> {
    pub fn new(goal: &'a Objective, manifest: &'a RunManifest) -> Self {
        let (achieved, holding, nearest_miss, entry, hit, sides, swept, closed) = Default::default();
        let (onward, covered_when_nearest, is_response, must_stop_short, has_sampled) = Default::default();
        Self {
            goal,
            manifest,
            achieved,
            holding,
            nearest_miss,
            entry,
            onward,
            covered_when_nearest,
            hit,
            sides,
            swept,
            closed,
            is_response,
            must_stop_short,
            has_sampled,
        }
    }

    /// One that answers a stimulus which comes now.
    pub fn in_response(goal: &'a Objective, manifest: &'a RunManifest, context: &MeterContext) -> Self {
        /// A reaction time, in seconds, and easy braking, in m/s².
        const REACTION: f64 = 1.0;
        const BRAKING: f64 = 2.0;
        let (orders, speed) = (&context.vehicle().orders, context.speed(&context.vehicle().motion));
        let stopping = orders.reach + speed * REACTION + speed * speed / (2.0 * BRAKING);
        let left =
            orders.route.as_ref().map_or(0.0, |(route, progress)| route.length() - progress.covered(route));
        Self { is_response: true, must_stop_short: left > stopping, ..Self::new(goal, manifest) }
    }

    /// Whether the goal's condition holds now.
    fn holds(&mut self, context: &MeterContext) -> bool {
        let (script, position) = (&self.manifest.script, context.position());
        // The step to the first sample was taken before its phase or its stimulus.
        let has_sampled = std::mem::replace(&mut self.has_sampled, true);
        let step = if has_sampled { context.vehicle().step() } else { [position; 2] };
        let is_at_rest = context.vehicle().motion.is_at_rest();
        let mut is_near = |distance: f64, within: &f64| {
            self.nearest_miss.offer(distance, context.time_and_place());
            distance <= *within
        };
        let from = |place: &String| (Point2::from(script.places[place]) - position).norm();
        match self.goal {
            Objective::Reached { place, within } => {
                let [place, from, to] = [script.places[place].into(), step[0], step[1]]
                    .map(|it: Point2<f64>| it.coords.push(0.0).into());
                is_near(distance_to_step(place, from, to), within)
            }
            Objective::Parked { place, within, heading } => {
                let off = |yaw: f64| (context.vehicle().motion.yaw() - yaw + PI).rem_euclid(TAU) - PI;
                let is_aligned = heading.is_none_or(|yaw| off(yaw).abs().to_degrees() <= HEADING_TOLERANCE);
                is_near(from(place), within) && is_at_rest && is_aligned
            }
            Objective::Stopped => {
                is_at_rest && !(self.must_stop_short && context.vehicle().orders.has_arrived())
            }
            Objective::Formed { formation, within } => {
                let slot = context.vehicle().orders.slot.as_ref().filter(|slot| slot.formation == *formation);
                let off = slot.and_then(|_| context.situation.off_slot(context.index));
                off.is_some_and(|off| is_near(off, within))
            }
            Objective::Entered { zone } => script.zones[zone].meets(step),
            Objective::Left { zone } => {
                self.entry = self.entry.or(script.zones[zone].meets(step).then_some(position));
                self.entry.is_some() && !script.zones[zone].contains(position)
            }
            Objective::Crossed { zone } => self.has_crossed(&script.zones[zone], context),
            Objective::Circled { place, within } => {
                let (centre, is_within) = (Point2::from(script.places[place]), from(place) <= *within);
                let last =
                    std::mem::replace(&mut self.entry, is_within.then_some(position)).filter(|_| is_within);
                let step = |last: Point2<f64>| {
                    Rotation2::rotation_between(&(last - centre), &(position - centre)).angle()
                };
                self.swept = last.map_or(0.0, |last| self.swept + step(last));
                self.swept.abs() >= FULL_CIRCLE * TAU
            }
            Objective::Landed { zone } => {
                self.entry = self.entry.filter(|_| script.zones[zone].contains(position));
                self.entry.is_some() && self.hit.is_none() && is_at_rest
            }
            Objective::Acknowledged { .. } => false,
            Objective::Imaged { .. } => self.sides.iter().all(|is_seen| *is_seen),
            Objective::Avoided { actor } => self.is_past(*actor, context),
        }
    }

    fn has_crossed(&mut self, region: &PolygonSet, context: &MeterContext) -> bool {
        let step @ [from, _] = context.vehicle().step();
        if region.meets(step) {
            if self.entry.is_none() {
                (self.entry, self.hit) = (Some(from), None);
            }
            return false;
        }
        // A follower has no route of its own.
        let orders = &context.vehicle().orders;
        let guide =
            orders.slot.as_ref().map_or(orders, |slot| &context.situation.vehicles[slot.leader].orders);
        let routes = guide.route.iter().map(|(route, _)| route);
        let entry = self.entry.take().filter(|_| self.hit.is_none() && self.achieved.is_none());
        entry.is_some_and(|entry| is_crossing(region, [entry, from], routes))
    }

    /// Stopping in front of it, however often, is not getting past; nor is standing while it goes by.
    fn is_past(&mut self, actor: usize, context: &MeterContext) -> bool {
        let Some(there) = context.situation.actors[actor].map(|motion| motion.position()) else {
            return false;
        };
        let [length, width, _] = self.manifest.script.actors[actor].size;
        let (position, from_actor) = (context.position(), context.position() - there);
        if self.entry.is_none() && from_actor.norm() < MEETING {
            (self.entry, self.onward) = (Some(position), -from_actor.try_normalize(1e-9).unwrap_or_default());
        }
        let Some(entry) = self.entry.filter(|_| self.hit.is_none()) else { return false };
        let (vehicle, beyond) = (context.vehicle(), length.max(width) / 2.0 + PAST);
        let covered = vehicle.orders.route.as_ref().map_or(0.0, |(route, progress)| progress.covered(route));
        if self.nearest_miss.0.is_none_or(|(least, _)| from_actor.norm() < least) {
            self.covered_when_nearest = covered;
        }
        self.nearest_miss.offer(from_actor.norm(), context.time_and_place());
        // A route may turn a corner beside the actor.
        let is_on_along_route = covered > self.covered_when_nearest + beyond
            && from_actor.norm() > beyond
            && from_actor.dot(&vehicle.motion.velocity_in_world().xy()) > 0.0;
        is_on_along_route || (position - entry).norm() >= PAST && from_actor.dot(&self.onward) > beyond
    }

    /// What it is to do, and the thing that this concerns.
    pub fn wording(&self) -> (String, Option<&'a str>) {
        let named = |actor: &usize| self.manifest.script.actors[*actor].name.as_str();
        let (verb, object, manner) = match self.goal {
            Objective::Reached { place, within } => {
                ("reach", place.as_str(), format!(" to within {within} m"))
            }
            Objective::Parked { place, within, heading } => {
                let facing = if heading.is_some() { " and facing the right way" } else { "" };
                ("park at", place.as_str(), format!(" to within {within} m{facing}"))
            }
            Objective::Entered { zone } => ("enter", zone.as_str(), String::new()),
            Objective::Left { zone } => ("leave", zone.as_str(), String::new()),
            Objective::Crossed { zone } => ("cross", zone.as_str(), " from end to end".into()),
            Objective::Circled { place, within } => ("circle", place.as_str(), format!(" within {within} m")),
            Objective::Landed { zone } => ("land on", zone.as_str(), " and stop there".into()),
            Objective::Formed { formation, within } => {
                ("hold its slot in", formation.as_str(), format!(" to within {within} m"))
            }
            Objective::Imaged { actor, within } => {
                ("image", named(actor), format!(" from all sides within {within} m"))
            }
            Objective::Avoided { actor } => ("get past", named(actor), " untouched".into()),
            Objective::Acknowledged { signal } => ("acknowledge", signal.as_str(), String::new()),
            Objective::Stopped => return ("stop".into(), None),
        };
        (format!("{verb} `{object}`{manner}"), Some(object))
    }
}

impl Meter for GoalMeter<'_> {
    fn sample(&mut self, context: &MeterContext) {
        let (holds, time) = (self.holds(context), duration(self.goal));
        self.holding = holds.then(|| self.holding.unwrap_or(context.time_and_place()));
        let is_crash = match (self.goal, &context.vehicle().crash) {
            (Objective::Stopped | Objective::Parked { .. }, Some((other, _))) if holds => {
                self.hit.get_or_insert((other.clone(), context.time_and_place()));
                true
            }
            (Objective::Stopped, _) => self.is_response && self.hit.is_some(),
            _ => false,
        };
        let vehicle = context.vehicle();
        let is_standing_start =
            *self.goal == Objective::Stopped && vehicle.orders.route.is_some() && !vehicle.has_moved;
        let held = self
            .holding
            .filter(|since| !is_crash && !is_standing_start && context.seconds_since(since.tick) >= time);
        self.achieved = self.achieved.or(held);
    }

    fn close(&mut self, context: &MeterContext) {
        self.sample(context);
        self.closed = Some(context.time_and_place());
    }

    fn event(&mut self, context: &MeterContext, event: &Event) {
        match (event, self.goal) {
            _ if !context.is_counted => {}
            (Event::Collision { vehicle, other, actor: struck, .. }, goal) if *vehicle == context.index => {
                let spoils = match goal {
                    Objective::Avoided { actor } => *struck == Some(*actor),
                    Objective::Stopped => self.is_response,
                    _ => {
                        matches!(goal, Objective::Crossed { .. } | Objective::Landed { .. })
                            && self.entry.is_some()
                    }
                };
                if spoils {
                    // To come back and hit it is not to have avoided it.
                    self.achieved = self.achieved.filter(|_| !matches!(goal, Objective::Avoided { .. }));
                    self.hit.get_or_insert((other.clone(), context.time_and_place()));
                }
            }
            // An actor that is not solid gives no collision.
            (Event::Neared { vehicle, other, actor: touched, distance }, Objective::Avoided { actor })
                if (*vehicle, *distance) == (context.index, 0.0)
                    && *touched == Some(*actor)
                    && !context.vehicle().motion.is_at_rest() =>
            {
                self.hit.get_or_insert((other.clone(), context.time_and_place()));
            }
            (Event::TouchedDown { vehicle, .. }, Objective::Landed { .. }) if *vehicle == context.index => {
                self.entry = Some(context.position());
            }
            (Event::LiftedOff { vehicle }, Objective::Landed { .. }) if *vehicle == context.index => {
                self.entry = None
            }
            (Event::Acknowledged { vehicle, signal: heard }, Objective::Acknowledged { signal })
                if *vehicle == context.index && heard == signal =>
            {
                self.achieved.get_or_insert(context.time_and_place());
            }
            (Event::Sighted { vehicle, actor: seen }, Objective::Imaged { actor, within })
                if *vehicle == context.index && seen == actor =>
            {
                let Some(motion) = context.situation.actors[*actor] else { return };
                let from: Vector2<f64> =
                    Rotation2::new(-motion.yaw()) * (context.position() - motion.position());
                let side =
                    (libm::atan2(from.y, from.x) / TAU * SIDES as f64).round().rem_euclid(SIDES as f64);
                self.sides[side as usize] |= from.norm() <= *within;
            }
            _ => {}
        }
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let (task, object) = self.wording();
        let (words, moment) = match (self.achieved, &self.hit, self.nearest_miss.0, self.goal) {
            (Some(moment), ..) => (format!("did {task}"), Some(moment)),
            (_, Some((other, moment)), ..) => (format!("did not {task}: it hit {other}"), Some(*moment)),
            (.., goal) if self.holding.is_some() => {
                let time = duration(goal);
                (
                    format!("did not {task} for {time} s before its phase or the run ended, having begun"),
                    self.holding,
                )
            }
            (_, _, Some((miss, moment)), Objective::Formed { within, .. }) if miss <= *within => {
                (format!("did not {task} for {FORMED_TIME} s on end, though it was there"), Some(moment))
            }
            (_, _, Some((miss, moment)), Objective::Parked { within, .. }) if miss <= *within => (
                format!(
                    "did not {task}: it did not stand still like that, though it came within {miss:.1} m"
                ),
                Some(moment),
            ),
            (
                _,
                _,
                Some((miss, moment)),
                Objective::Reached { within, .. }
                | Objective::Parked { within, .. }
                | Objective::Formed { within, .. },
            ) => (format!("did not {task}: its best was {} m,", beside(miss, *within, 1)), Some(moment)),
            (.., Objective::Imaged { .. }) => {
                let seen = self.sides.iter().filter(|is_seen| **is_seen).count();
                (format!("did not {task}: it had seen {seen} of {SIDES} when {ending},"), None)
            }
            _ if self.closed.is_some() => (format!("did not {task} before its phase ended,"), self.closed),
            _ => (format!("did not {task} before {ending},"), None),
        };
        let is_withheld = match self.goal {
            Objective::Imaged { actor, .. } | Objective::Avoided { actor } => {
                context.situation.is_withheld(&Stimulus::Sight(*actor))
            }
            _ => false,
        };
        let value = (!is_withheld).then_some(MetricValue::Flag(self.achieved.is_some()));
        let objects = object.map(String::from).into_iter().collect();
        MeterResult { value, words, moment, objects, is_withheld, ..MeterResult::default() }
    }
}
