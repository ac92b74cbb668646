//! Whether the route was followed in order, and how far the vehicle went.

use nalgebra::{Point2, Point3};
use record::Ending;
use tasks::Limit;

use super::definition::{ByDefault, Prerequisite, Scale, SimpleMetric};
use super::meter::{Context, Finding, Least, Meter};
use crate::rounding::beside;
use crate::{Category, Value};

pub(super) const ROUTE_COMPLETED: SimpleMetric = SimpleMetric {
    name: "route_completed",
    category: Category::Task,
    scale: Scale::Flag(true),
    requires: Prerequisite::Route,
    by_default: ByDefault::HeldTo(Limit::Is(true)),
    meter: |_| Box::new(Completion::default()),
};

#[derive(Default)]
struct Completion {
    is_complete: bool,
    /// The waypoint that is due, its number and the number of them all.
    due: Option<(Point3<f64>, usize, usize)>,
    closest: Least,
}

impl Meter for Completion {
    fn sample(&mut self, context: &Context) {
        let duty = &context.vehicle().duty;
        self.is_complete = duty.has_arrived();
        if let Some((route, progress)) = &duty.route
            && let Some(next) = route.point(progress.reached())
        {
            let due = (next, progress.reached() + 1, route.waypoints().len());
            if self.due.replace(due) != Some(due) {
                self.closest = Least::default();
            }
            self.closest.offer((next - context.point()).norm(), context.moment());
        }
    }

    fn finding(&self, context: &Context, _ending: &Ending) -> Finding {
        match self.due.zip(self.closest.0) {
            _ if self.is_complete => Finding::new(Value::Flag(true), "completed its route"),
            Some(((_, number, count), (distance, moment))) => {
                let reach = context.vehicle().duty.reach;
                let words = format!(
                    "did not reach waypoint {number} of {count}: it had to pass within {reach} m, and came no nearer \
                     than {} m,",
                    beside(distance, reach, 1)
                );
                Finding::new(Value::Flag(false), words).at(moment).with(&format!("waypoint {number}"))
            }
            None => Finding::unmeasured("had been given no route"),
        }
    }
}

pub(super) const WAYPOINTS_REACHED: SimpleMetric = SimpleMetric {
    name: "waypoints_reached",
    category: Category::Task,
    scale: Scale::Count,
    requires: Prerequisite::Route,
    by_default: ByDefault::Reported,
    meter: |_| Box::new(Waypoints::default()),
};

#[derive(Default)]
struct Waypoints(Option<usize>);

impl Meter for Waypoints {
    fn sample(&mut self, context: &Context) {
        self.0 = context.vehicle().duty.route.as_ref().map(|(_, progress)| progress.reached());
    }

    fn finding(&self, _context: &Context, _ending: &Ending) -> Finding {
        match self.0 {
            Some(count) => Finding::new(Value::Count(count), format!("had reached {count} waypoints")),
            None => Finding::unmeasured("had been given no route"),
        }
    }
}

/// It counts until the vehicle has nothing left to do.
#[derive(Default)]
pub(super) struct Distance {
    previous: Option<Point2<f64>>,
    total: f64,
}

impl Meter for Distance {
    fn sample(&mut self, context: &Context) {
        let duty = &context.vehicle().duty;
        self.total += self.previous.map_or(0.0, |previous| (context.position() - previous).norm());
        let has_work = !duty.has_arrived() || duty.slot.is_some() || duty.manoeuvre.is_some();
        self.previous = has_work.then(|| context.position());
    }

    fn finding(&self, context: &Context, _ending: &Ending) -> Finding {
        Finding::new(Value::Amount(self.total), format!("had travelled {} m", context.shown(self.total, 1)))
    }
}
