//! How far the vehicle strayed from its route and its speed, until it had completed the route.
//!
//! Means are over distance driven, not time: idling on the route does not dilute a cut corner.

use geo::{Distance, Euclidean, LineString, Point};
use nalgebra::Point2;
use record::Ending;
use world::{Motion, RouteProgress, Tick, Zone};

use super::{Context, Meter};
use crate::{Category, Metric};

/// A vehicle that drove less than this, in metres, has only rocked on its springs: it has no deviation.
const LEAST_DISTANCE: f64 = 0.5;

struct DeviationMeter {
    line: LineString,
    progress: RouteProgress,
    previous: Option<Sample>,
    distance: f64,
    /// Each deviation, integrated over distance.
    route_integral: f64,
    speed_integral: f64,
    largest: f64,
}

#[derive(Clone, Copy)]
struct Sample {
    position: Point2<f64>,
    off_route: f64,
    off_speed: f64,
}

pub(super) fn meter(context: &Context) -> Box<dyn Meter> {
    Box::new(DeviationMeter {
        line: context.task.route.waypoints().iter().map(|point| (point.x, point.y)).collect(),
        progress: RouteProgress::new(&context.task.route, context.task.reach),
        previous: None,
        distance: 0.0,
        route_integral: 0.0,
        speed_integral: 0.0,
        largest: 0.0,
    })
}

impl Meter for DeviationMeter {
    fn state(&mut self, context: &Context, _tick: Tick, motion: &Motion) {
        if self.progress.is_complete() {
            return;
        }
        let position = motion.position();
        self.progress.advance(&context.task.route, position);
        let sample = Sample {
            position,
            off_route: Euclidean.distance(&Point::new(position.x, position.y), &self.line),
            off_speed: (motion.velocity.xy().norm()
                - context.task.speed.min(Zone::speed_limit_at(&context.zones, position)))
            .abs(),
        };
        self.largest = self.largest.max(sample.off_route);
        if let Some(previous) = self.previous.replace(sample) {
            let step = (position - previous.position).norm();
            self.distance += step;
            self.route_integral += step * (previous.off_route + sample.off_route) / 2.0;
            self.speed_integral += step * (previous.off_speed + sample.off_speed) / 2.0;
        }
    }

    fn metrics(&self, context: &Context, _ending: &Ending) -> Vec<Metric> {
        let if_driven = |amount: f64| (self.distance >= LEAST_DISTANCE).then_some(amount);
        vec![
            context.amount(Category::Task, "distance_driven", Some(self.distance), "m"),
            context.amount(
                Category::Deviation,
                "route_deviation_mean",
                if_driven(self.route_integral / self.distance),
                "m",
            ),
            context.amount(Category::Deviation, "route_deviation_max", if_driven(self.largest), "m"),
            context.amount(
                Category::Deviation,
                "speed_deviation_mean",
                if_driven(self.speed_integral / self.distance),
                "m/s",
            ),
        ]
    }
}
