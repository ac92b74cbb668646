//! Whether the route was driven in order, and how long that took.

use nalgebra::Point2;
use record::Ending;
use world::{Motion, RouteProgress, Tick};

use super::{Context, Meter};
use crate::{Category, Metric, Value};

struct RouteMeter {
    progress: RouteProgress,
    completed_at: Option<Tick>,
    /// The distance, time and place of the closest approach to the next waypoint.
    closest: Option<(f64, Tick, Point2<f64>)>,
}

pub(super) fn meter(context: &Context) -> Box<dyn Meter> {
    Box::new(RouteMeter {
        progress: RouteProgress::new(&context.task.route, context.task.reach),
        completed_at: None,
        closest: None,
    })
}

impl Meter for RouteMeter {
    fn state(&mut self, context: &Context, tick: Tick, motion: &Motion) {
        let (route, position, reached_before) =
            (&context.task.route, motion.position(), self.progress.reached());
        self.progress.advance(route, position);
        match route.waypoints().get(self.progress.reached()).map(|next| (next - position).norm()) {
            None => self.completed_at = self.completed_at.or(Some(tick)),
            Some(distance) => {
                if self.progress.reached() > reached_before
                    || self.closest.is_none_or(|closest| distance < closest.0)
                {
                    self.closest = Some((distance, tick, position));
                }
            }
        }
    }

    fn metrics(&self, context: &Context, ending: &Ending) -> Vec<Metric> {
        let (reached, limit) = (self.progress.reached(), context.manifest.time_limit_s);
        let missed = || {
            let approach = self.closest.map_or(String::new(), |(distance, tick, position)| {
                let place = context.when_and_where(tick, position);
                format!(
                    ": it had to pass within {} m, and came no nearer than {distance:.1} m, {place}",
                    context.task.reach
                )
            });
            format!(
                "did not reach waypoint {} of {}{approach}",
                reached + 1,
                context.task.route.waypoints().len()
            )
        };
        vec![
            context
                .metric(Category::Task, "route_completed", Some(Value::Flag(self.completed_at.is_some())))
                .limited_to(Value::Flag(true), missed),
            context.metric(Category::Task, "waypoints_reached", Some(Value::Count(reached))),
            context
                .amount(Category::Timing, "route_time", self.completed_at.map(Tick::seconds), "s")
                .limited_to(Value::Amount(limit), || {
                    format!("had not finished when {ending}; the limit was {limit} s")
                }),
        ]
    }
}
