//! How far the vehicle strayed from its route, its height, its slot or its speed, while it had to keep to that.
//!
//! Means are over distance, not time: idling on the route does not dilute a cut corner. Where it should have been
//! moving, that is the distance that it should have gone, so standing still hides nothing either.

use nalgebra::{Point2, Point3};
use record::EndReason;
use tasks::{RouteProgress, Statistic};
use world::{Manoeuvre, Route, Tick, Zone};

use super::meter::{Meter, MeterContext, MeterResult, RunningMinimum};
use crate::MetricValue;
use crate::run_state::orders::required_climb;

/// A vehicle that went less than this, in metres, has only rocked on its springs: it has no deviation.
const LEAST_DISTANCE: f64 = 0.5;
/// After an order, a slot counts from when it is this near, in metres, or from so many seconds on.
const SLOT_SETTLING: (f64, f64) = (2.0, 30.0);
/// Likewise for the largest deviation from a speed, in m/s.
const SPEED_SETTLING: (f64, f64) = (0.5, 15.0);
/// The height of a manoeuvre counts in full from when it is this near, in metres.
const HEIGHT_SETTLING: f64 = 0.5;

#[derive(Clone, Copy)]
pub(super) enum DeviationReference {
    Route,
    Height,
    Slot,
    Speed,
}

pub(super) struct DeviationMeter {
    reference: DeviationReference,
    statistic: Statistic,
    /// When and where, and the deviation.
    previous: Option<(Tick, Point3<f64>, f64)>,
    /// The time of the order that it has settled into.
    settled: Option<Tick>,
    /// The manoeuvre that it is climbing for, since when, and how far off it was then.
    climb: Option<(Manoeuvre, Tick, f64)>,
    /// Where its slot was at the sample before.
    slot: Option<Point2<f64>>,
    /// The speed that was asked at the sample before, and when that last rose.
    asked: (f64, Tick),
    distance: f64,
    integral: f64,
    /// Of the deviation's negative.
    worst: RunningMinimum,
}

impl DeviationMeter {
    pub fn new(reference: DeviationReference, statistic: Statistic) -> Self {
        let (previous, settled, worst) = Default::default();
        Self {
            reference,
            statistic,
            previous,
            settled,
            climb: None,
            slot: None,
            asked: (f64::INFINITY, Tick(0)),
            distance: 0.0,
            integral: 0.0,
            worst,
        }
    }

    fn now(&mut self, context: &MeterContext) -> Option<f64> {
        let (vehicle, orders) = (context.vehicle(), &context.vehicle().orders);
        let route = orders.route_in_force(context.drifts());
        match self.reference {
            DeviationReference::Route => route.map(|(_, progress)| progress.deviation()),
            DeviationReference::Height => match orders.manoeuvre {
                Some(manoeuvre) => self.off_ordered_height(manoeuvre, context),
                None => {
                    self.climb = None;
                    let (route, progress) = route.filter(|(route, _)| route.has_heights())?;
                    off_height(route, progress, orders.reach, context.point())
                }
            },
            DeviationReference::Slot => {
                let off = context.situation.off_slot(context.index).filter(|_| !orders.is_waiting)?;
                self.once_settled(off, vehicle.slot_since, SLOT_SETTLING, context)
            }
            DeviationReference::Speed => {
                // It may brake for the end.
                route.filter(|(_, progress)| !progress.is_complete())?;
                let (pace, asked) = (context.situation.pace(context.index), required_speed(context));
                if matches!(self.statistic, Statistic::Mean) {
                    return Some((pace - asked).abs());
                }
                // A higher speed takes time to reach, whether an order or the end of a zone allows it.
                if asked > std::mem::replace(&mut self.asked.0, asked) {
                    self.asked.1 = context.situation.tick;
                }
                let off = (pace - asked).max(asked.min(braking_speed(asked, context)?) - pace).max(0.0);
                self.once_settled(off, vehicle.order_since.max(self.asked.1), SPEED_SETTLING, context)
            }
        }
    }

    /// On its way to the height, it is off by as much as it lags behind the slowest climb that is allowed.
    fn off_ordered_height(&mut self, manoeuvre: Manoeuvre, context: &MeterContext) -> Option<f64> {
        let (vehicle, task) = (context.vehicle(), &context.situation.manifest.tasks[context.index]);
        let height = manoeuvre.height(vehicle.ground).filter(|_| !vehicle.orders.is_waiting);
        let climb = self.climb.take().filter(|(own, ..)| *own == manoeuvre);
        let off = (context.point().z - height?).abs();
        let (_, since, first) = climb.unwrap_or((manoeuvre, context.situation.tick, off));
        let first = if off <= HEIGHT_SETTLING { 0.0 } else { first };
        self.climb = Some((manoeuvre, since, first));
        let excused = (first - required_climb(&manoeuvre, task, context.seconds_since(since))).max(0.0);
        (excused == 0.0 || off > excused).then_some(off - excused)
    }

    /// What the stretch since the sample before weighs in the mean, in metres.
    fn step(&self, since: Tick, from: Point3<f64>, context: &MeterContext) -> f64 {
        let (orders, moved) = (&context.vehicle().orders, context.point() - from);
        let asked = match self.reference {
            // To hover is what it may have been told.
            DeviationReference::Height if orders.manoeuvre.is_some() && !context.drifts() => {
                return orders.speed * context.seconds_since(since);
            }
            DeviationReference::Height => return moved.norm(),
            DeviationReference::Route => 0.0,
            DeviationReference::Speed => required_speed(context) * context.seconds_since(since),
            DeviationReference::Slot => {
                // A new order moves the slot at once.
                let before = self.slot.filter(|_| context.vehicle().slot_since < since);
                before
                    .zip(context.situation.slot(context.index))
                    .map_or(0.0, |(before, now)| (now - before).norm())
            }
        };
        moved.xy().norm().max(asked)
    }

    fn once_settled(
        &mut self,
        off: f64,
        since: Tick,
        (near, time): (f64, f64),
        context: &MeterContext,
    ) -> Option<f64> {
        if off <= near || context.seconds_since(since) >= time {
            self.settled = Some(since);
        }
        (self.settled == Some(since)).then_some(off)
    }
}

/// The target speed, or the limit of a zone that the vehicle is in.
fn required_speed(context: &MeterContext) -> f64 {
    let (situation, orders) = (context.situation, &context.vehicle().orders);
    let zones = situation.zones.iter().filter(|zone| situation.is_in_scope(context.index, zone));
    if orders.is_waiting {
        0.0
    } else {
        orders.speed.min(Zone::speed_limit_on(zones, context.vehicle().step()))
    }
}

/// The speed down to which a vehicle may have braked, for a speed zone ahead or for the end of its route.
fn braking_speed(asked: f64, context: &MeterContext) -> Option<f64> {
    /// Gentle braking, in m/s², that is over so many metres early.
    const BRAKING: f64 = 1.0;
    const EARLY: f64 = 8.0;
    const PARTS: u8 = 8;
    let (situation, (route, progress)) = (context.situation, context.vehicle().orders.route.as_ref()?);
    let from =
        |limit: f64, distance: f64| (limit * limit + 2.0 * BRAKING * (distance - EARLY).max(0.0)).sqrt();
    let zones = || situation.zones.iter().filter(|zone| situation.is_in_scope(context.index, zone));
    let for_zones = (0..PARTS).map(|part| {
        let ends = [part, part + 1]
            .map(|it| (EARLY + asked * asked / (2.0 * BRAKING)) * f64::from(it) / f64::from(PARTS));
        from(
            Zone::speed_limit_on(zones(), ends.map(|ahead| route.point_at(progress.station() + ahead))),
            ends[0],
        )
    });
    Some(for_zones.fold(from(0.0, route.length() - progress.station()), f64::min))
}

/// How far a point is above or below a route; square to a leg that slopes.
///
/// Only the leg that is due counts, and the way into it, since a route may pass over itself at another height.
fn off_height(route: &Route, progress: &RouteProgress, reach: f64, point: Point3<f64>) -> Option<f64> {
    let stations = route.stations();
    let next = progress.reached().clamp(1, stations.len() - 1);
    let from = stations[next - 1].min(progress.station()) - 2.0 * reach;
    let off_leg = |leg: usize| {
        let start = route.point(leg)?;
        let along = route.point(leg + 1)? - start;
        let least = ((from - stations[leg]) / along.xy().norm()).clamp(0.0, 1.0);
        let share = (point - start).dot(&along) / along.norm_squared();
        let off = point - (start + along * share.clamp(least, 1.0));
        let secant = if (least..=1.0).contains(&share) { along.norm() / along.xy().norm() } else { 1.0 };
        Some((off.norm(), off.z.abs() * secant))
    };
    (route.leg_at(from)..next).filter_map(off_leg).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, off)| off)
}

impl Meter for DeviationMeter {
    fn sample(&mut self, context: &MeterContext) {
        let now = self.now(context).map(|off| (context.situation.tick, context.point(), off));
        if let Some((.., off)) = now {
            self.worst.offer(-off, context.time_and_place());
            if let Some((since, from, off_before)) = self.previous {
                let step = self.step(since, from, context);
                self.distance += step;
                self.integral += step * (off_before + off) / 2.0;
            }
        }
        self.previous = now;
        if matches!(self.reference, DeviationReference::Slot) {
            self.slot = context.situation.slot(context.index);
        }
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let (what, unit) = match self.reference {
            DeviationReference::Route => ("route", "m"),
            DeviationReference::Height => ("height", "m"),
            DeviationReference::Slot => ("slot", "m"),
            DeviationReference::Speed => ("speed", "m/s"),
        };
        let Some((worst, moment)) = self.worst.0.filter(|_| self.distance >= LEAST_DISTANCE) else {
            return MeterResult::unmeasured(match self.reference {
                DeviationReference::Slot
                    if context.vehicle().orders.slot.is_some() && self.settled.is_none() =>
                {
                    let (near, wait) = SLOT_SETTLING;
                    format!(
                        "had not yet come within {near} m of its slot, nor had that for {wait} s, when {ending},"
                    )
                }
                _ => format!("had not moved under orders to keep to a {what} when {ending},"),
            });
        };
        let (mean, max) = (self.integral / self.distance, worst.abs());
        let (value, words) = match self.statistic {
            Statistic::Mean => (
                mean,
                format!(
                    "was {} {unit} off its {what} on average, and {max:.2} {unit}",
                    context.shown(mean, 2)
                ),
            ),
            Statistic::Max => (max, format!("was {} {unit} off its {what}", context.shown(max, 2))),
        };
        MeterResult::new(MetricValue::Amount(value), words).at(moment)
    }
}
