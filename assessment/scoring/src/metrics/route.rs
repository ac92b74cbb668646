//! Whether the route was followed in order, and how far the vehicle went.

use nalgebra::{Point2, Point3};
use record::{EndReason, Event};
use tasks::Limit;

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult, RunningMinimum};
use crate::rounding::beside;
use crate::{MetricCategory, MetricValue};

pub(super) const ROUTE_COMPLETED: SimpleMetric = SimpleMetric {
    name: "route_completed",
    category: MetricCategory::Task,
    scale: MetricScale::Flag(true),
    requires: MetricPrerequisite::Route,
    by_default: DefaultCriterion::HeldTo(Limit::Is(true)),
    meter: |_| Box::new(RouteCompletionMeter::default()),
};

#[derive(Default)]
struct RouteCompletionMeter {
    is_complete: bool,
    /// The waypoint that is due, its number and the number of them all.
    due: Option<(Point3<f64>, usize, usize)>,
    closest: RunningMinimum,
    /// Where it was last stuck, and why.
    stuck: Option<(Point2<f64>, String)>,
}

impl Meter for RouteCompletionMeter {
    fn sample(&mut self, context: &MeterContext) {
        let orders = &context.vehicle().orders;
        self.is_complete = orders.has_arrived();
        if let Some((route, progress)) = &orders.route
            && let Some(next) = route.point(progress.reached())
        {
            let due = (next, progress.reached() + 1, route.waypoints().len());
            if self.due.replace(due) != Some(due) {
                self.closest = RunningMinimum::default();
            }
            self.closest.offer((next - context.point()).norm(), context.time_and_place());
        }
    }

    fn event(&mut self, context: &MeterContext, event: &Event) {
        if let Event::Stuck { vehicle, cause } = event
            && *vehicle == context.index
        {
            self.stuck = Some((context.position(), cause.clone()));
        }
    }

    fn result(&self, context: &MeterContext, _ending: &EndReason) -> MeterResult {
        /// In metres. A vehicle that is further from where it was stuck has freed itself.
        const FREED: f64 = 3.0;
        let stuck = self.stuck.as_ref().filter(|(place, _)| (place - context.position()).norm() < FREED);
        let stuck = stuck.map_or(String::new(), |(_, cause)| format!("was stuck because {cause}, and "));
        match self.due.zip(self.closest.0) {
            _ if self.is_complete => MeterResult::new(MetricValue::Flag(true), "completed its route"),
            Some(((_, number, count), (distance, moment))) => {
                let reach = context.vehicle().orders.reach;
                let words = format!(
                    "{stuck}did not reach waypoint {number} of {count}: it had to pass within {reach} m, and came no nearer \
                     than {} m,",
                    beside(distance, reach, 1)
                );
                MeterResult::new(MetricValue::Flag(false), words)
                    .at(moment)
                    .with(&format!("waypoint {number}"))
            }
            None => MeterResult::unmeasured("had been given no route"),
        }
    }
}

pub(super) const WAYPOINTS_REACHED: SimpleMetric = SimpleMetric {
    name: "waypoints_reached",
    category: MetricCategory::Task,
    scale: MetricScale::Count,
    requires: MetricPrerequisite::Route,
    by_default: DefaultCriterion::Reported,
    meter: |_| Box::new(WaypointCountMeter::default()),
};

#[derive(Default)]
struct WaypointCountMeter(Option<usize>);

impl Meter for WaypointCountMeter {
    fn sample(&mut self, context: &MeterContext) {
        self.0 = context.vehicle().orders.route.as_ref().map(|(_, progress)| progress.reached());
    }

    fn result(&self, _context: &MeterContext, _ending: &EndReason) -> MeterResult {
        match self.0 {
            Some(count) => {
                MeterResult::new(MetricValue::Count(count), format!("had reached {count} waypoints"))
            }
            None => MeterResult::unmeasured("had been given no route"),
        }
    }
}

/// It counts until the vehicle has nothing left to do.
#[derive(Default)]
pub(super) struct DistanceMeter {
    previous: Option<Point2<f64>>,
    total: f64,
}

impl Meter for DistanceMeter {
    fn sample(&mut self, context: &MeterContext) {
        let orders = &context.vehicle().orders;
        self.total += self.previous.map_or(0.0, |previous| match context.situation.manifest.field_log {
            // The noise in a log's positions has been taken out of its speeds.
            Some(_) => context.speed(&context.vehicle().motion) / tasks::TimeWindow::SAMPLES_PER_SECOND,
            None => (context.position() - previous).norm(),
        });
        let has_work = !orders.has_arrived() || orders.slot.is_some() || orders.manoeuvre.is_some();
        self.previous = has_work.then(|| context.position());
    }

    fn result(&self, context: &MeterContext, _ending: &EndReason) -> MeterResult {
        MeterResult::new(
            MetricValue::Amount(self.total),
            format!("had travelled {} m", context.shown(self.total, 1)),
        )
    }
}
