//! How far the vehicle strayed from its route, its height, its slot or its speed, while that was its duty.
//!
//! Means are over distance, not time: idling on the route does not dilute a cut corner.

use nalgebra::Point3;
use record::{Ending, Statistic};
use world::{Level, Manoeuvre, Medium, Route, Tick, Zone};

use super::{Context, Finding, Least, Meter};
use crate::Value;

/// A vehicle that went less than this, in metres, has only rocked on its springs: it has no deviation.
const LEAST_DISTANCE: f64 = 0.5;
/// After an order, a slot counts from when it is this near, in metres, or from so many seconds on.
const SLOT_SETTLING: (f64, f64) = (2.0, 30.0);
/// Likewise for the largest deviation from a speed, in m/s.
const SPEED_SETTLING: (f64, f64) = (0.5, 15.0);
/// Likewise for the height of a manoeuvre, in metres.
const HEIGHT_SETTLING: (f64, f64) = (0.5, 300.0);

#[derive(Clone, Copy)]
pub(super) enum Reference {
    Route,
    Height,
    Slot,
    Speed,
}

pub(super) struct Deviation {
    reference: Reference,
    statistic: Statistic,
    /// When and where, and the deviation.
    previous: Option<(Tick, Point3<f64>, f64)>,
    /// The time of the order that it has settled into.
    settled: Option<Tick>,
    has_arrived: bool,
    distance: f64,
    integral: f64,
    /// Of the deviation's negative.
    worst: Least,
}

impl Deviation {
    pub fn new(reference: Reference, statistic: Statistic) -> Self {
        let (previous, settled, worst) = Default::default();
        Self {
            reference,
            statistic,
            previous,
            settled,
            has_arrived: false,
            distance: 0.0,
            integral: 0.0,
            worst,
        }
    }

    fn now(&mut self, context: &Context) -> Option<f64> {
        let (vehicle, position) = (context.vehicle(), context.position());
        let duty = &vehicle.duty;
        // The sample that completes a route still counts.
        let is_done = std::mem::replace(&mut self.has_arrived, duty.has_arrived()) && self.has_arrived;
        // A craft that cannot hover can keep to nothing while it waits.
        let is_adrift = duty.is_waiting && context.drifts();
        let is_on_route = duty.slot.is_none() && duty.manoeuvre.is_none() && !is_done && !is_adrift;
        let route = duty.route.as_ref().filter(|_| is_on_route).map(|(route, _)| route);
        match self.reference {
            Reference::Route => route.map(|route| {
                (route.point_at(route.nearest_station(position, 0.0, route.length())) - position).norm()
            }),
            Reference::Height => {
                if let Some(
                    Manoeuvre::Hold { level: Level::Height(height), .. }
                    | Manoeuvre::Loiter { height, .. }
                    | Manoeuvre::FollowFire { height, .. },
                ) = duty.manoeuvre
                {
                    let off = Some((context.point().z - height).abs()).filter(|_| !duty.is_waiting)?;
                    return self.once_settled(off, vehicle.order_since, HEIGHT_SETTLING, context);
                }
                let route = route.filter(|route| route.has_heights())?;
                off_height(route, duty.route.as_ref()?.1.reached(), duty.reach, context.point())
            }
            Reference::Slot => {
                let off = context.situation.off_slot(context.index).filter(|_| !duty.is_waiting)?;
                self.once_settled(off, vehicle.slot_since, SLOT_SETTLING, context)
            }
            Reference::Speed => {
                let zones =
                    if context.medium() == Medium::Ground { &context.situation.zones[..] } else { &[] };
                let (allowed, pace) = (
                    duty.speed.min(Zone::speed_limit_at(zones, position)),
                    context.situation.pace(context.index),
                );
                let off = route.map(|_| (pace - if duty.is_waiting { 0.0 } else { allowed }).abs())?;
                match self.statistic {
                    Statistic::Mean => Some(off),
                    Statistic::Max => self.once_settled(off, vehicle.order_since, SPEED_SETTLING, context),
                }
            }
        }
    }

    /// What the stretch since the sample before weighs in the mean, in metres.
    fn step(&self, since: Tick, from: Point3<f64>, context: &Context) -> f64 {
        let (duty, moved) = (&context.vehicle().duty, context.point() - from);
        match self.reference {
            // To hover is what it may have been told.
            Reference::Height if duty.manoeuvre.is_some() && !context.drifts() => {
                duty.speed * context.seconds_since(since)
            }
            Reference::Height => moved.norm(),
            _ => moved.xy().norm(),
        }
    }

    fn once_settled(
        &mut self,
        off: f64,
        since: Tick,
        (near, time): (f64, f64),
        context: &Context,
    ) -> Option<f64> {
        if off <= near || context.seconds_since(since) >= time {
            self.settled = Some(since);
        }
        (self.settled == Some(since)).then_some(off)
    }
}

/// How far a point is above or below a route, of which so many waypoints are `reached`; square to a leg that slopes.
///
/// Only the leg at hand counts, and the way into it, since a route may pass over itself at another height.
fn off_height(route: &Route, reached: usize, reach: f64, point: Point3<f64>) -> Option<f64> {
    let stations = route.stations();
    let next = reached.clamp(1, stations.len() - 1);
    let from = stations[next - 1] - 2.0 * reach;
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

impl Meter for Deviation {
    fn sample(&mut self, context: &Context) {
        let now = self.now(context).map(|off| (context.situation.tick, context.point(), off));
        if let Some((.., off)) = now {
            self.worst.offer(-off, context.moment());
            if let Some((since, from, off_before)) = self.previous {
                let step = self.step(since, from, context);
                self.distance += step;
                self.integral += step * (off_before + off) / 2.0;
            }
        }
        self.previous = now;
    }

    fn finding(&self, context: &Context, ending: &Ending) -> Finding {
        let (what, unit) = match self.reference {
            Reference::Route => ("route", "m"),
            Reference::Height => ("height", "m"),
            Reference::Slot => ("slot", "m"),
            Reference::Speed => ("speed", "m/s"),
        };
        let Some((worst, moment)) = self.worst.0.filter(|_| self.distance >= LEAST_DISTANCE) else {
            return Finding::unmeasured(format!(
                "had not moved under orders to keep to a {what} when {ending},"
            ));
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
        Finding::new(Value::Amount(value), words).at(moment)
    }
}
