//! How far the vehicle strayed from its route, its slot or its speed, while that was its duty.
//!
//! Means are over distance driven, not time: idling on the route does not dilute a cut corner.

use nalgebra::Point2;
use record::{Ending, Statistic};
use world::{Tick, Zone};

use super::{Context, Finding, Least, Meter};
use crate::Value;

/// A vehicle that drove less than this, in metres, has only rocked on its springs: it has no deviation.
const LEAST_DISTANCE: f64 = 0.5;
/// After an order, a slot counts from when it is this near, in metres, or from so many seconds on.
const SLOT_SETTLING: (f64, f64) = (2.0, 30.0);
/// Likewise for the largest deviation from a speed, in m/s.
const SPEED_SETTLING: (f64, f64) = (0.5, 15.0);

#[derive(Clone, Copy)]
pub(super) enum Reference {
    Route,
    Slot,
    Speed,
}

pub(super) struct Deviation {
    reference: Reference,
    statistic: Statistic,
    /// The position and the deviation.
    previous: Option<(Point2<f64>, f64)>,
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
        let route = duty.route.as_ref().filter(|_| duty.slot.is_none() && !is_done).map(|(route, _)| route);
        match self.reference {
            Reference::Route => route.map(|route| {
                (route.point_at(route.nearest_station(position, 0.0, route.length())) - position).norm()
            }),
            Reference::Slot => {
                let off = context.situation.off_slot(context.index).filter(|_| !duty.is_waiting)?;
                self.once_settled(off, vehicle.slot_since, SLOT_SETTLING, context)
            }
            Reference::Speed => {
                let allowed = duty.speed.min(Zone::speed_limit_at(&context.situation.zones, position));
                let off =
                    route.map(|_| (context.speed() - if duty.is_waiting { 0.0 } else { allowed }).abs())?;
                match self.statistic {
                    Statistic::Mean => Some(off),
                    Statistic::Max => self.once_settled(off, vehicle.order_since, SPEED_SETTLING, context),
                }
            }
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

impl Meter for Deviation {
    fn sample(&mut self, context: &Context) {
        let now = self.now(context).map(|off| (context.position(), off));
        if let Some((position, off)) = now {
            self.worst.offer(-off, context.moment());
            if let Some((from, off_before)) = self.previous {
                let step = (position - from).norm();
                self.distance += step;
                self.integral += step * (off_before + off) / 2.0;
            }
        }
        self.previous = now;
    }

    fn finding(&self, _context: &Context, ending: &Ending) -> Finding {
        let (what, unit) = match self.reference {
            Reference::Route => ("route", "m"),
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
            Statistic::Mean => {
                (mean, format!("was {mean:.2} {unit} off its {what} on average, and {max:.2} {unit}"))
            }
            Statistic::Max => (max, format!("was {max:.2} {unit} off its {what}")),
        };
        Finding::new(Value::Amount(value), words).at(moment)
    }
}
