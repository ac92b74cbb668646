//! The last poses of a route that ends in a task to park.

use nalgebra::{Point2, Rotation2, Vector2};
use scenario::{GoalDelivery, Scenario};
use tasks::{MetricKind, Objective};
use world::{Motion, Route};

/// In radians. A vehicle that arrives this close to a bay's heading can drive straight in.
const STRAIGHT: f64 = 0.1;
/// The straight way into a bay, in turning radii. A controller needs that much to settle after a curve.
const RUN_IN: f64 = 1.8;

/// A place to park at.
pub(super) struct ParkingBay {
    place: Point2<f64>,
    yaw: Option<f64>,
    /// Where a steered vehicle lines up, if its route does not arrive at the bay's heading.
    entry: Option<Point2<f64>>,
}

impl ParkingBay {
    /// The nearest that is within reach of a route's end.
    pub fn at_end_of(route: &Route, vehicle: usize, scenario: &Scenario) -> Option<Self> {
        let (plan, end) = (&scenario.vehicles[vehicle], route.point_at(route.length()));
        let own = scenario.criteria.iter().filter(|criterion| criterion.vehicles.contains(&vehicle));
        let bays = own.filter_map(|criterion| match &criterion.measure {
            MetricKind::Achieved(Objective::Parked { place, heading, .. })
            | MetricKind::Response { expect: Objective::Parked { place, heading, .. }, .. } => {
                Some((Point2::from(scenario.script.places[place]), *heading))
            }
            _ => None,
        });
        let near = bays.filter(|(place, _)| (place - end).norm() < plan.reach);
        let (place, yaw) = near.min_by(|a, b| (a.0 - end).norm().total_cmp(&(b.0 - end).norm()))?;
        let curvature = plan.start.max_curvature();
        let is_askew =
            |yaw: &f64| Rotation2::new(yaw - route.yaw_at(route.length())).angle().abs() > STRAIGHT;
        let entry = (yaw.filter(is_askew).zip(curvature))
            .filter(|_| scenario.ros.goals == GoalDelivery::NavigateThroughPoses)
            .map(|(yaw, curvature)| place - Rotation2::new(yaw) * Vector2::x() * RUN_IN / curvature);
        Some(Self { place, yaw, entry })
    }

    pub fn needs_lining_up(&self) -> bool {
        self.entry.is_some()
    }

    /// Each point and yaw, for a route that arrives with `yaw`.
    pub fn poses(&self, yaw: f64, with_entry: bool) -> Vec<(Point2<f64>, f64)> {
        let points = self.entry.filter(|_| with_entry).into_iter().chain([self.place]);
        points.map(|point| (point, self.yaw.unwrap_or(yaw))).collect()
    }

    /// Whether a vehicle has passed the entry, and heads for the bay.
    pub fn is_lined_up(&self, motion: &Motion) -> bool {
        let Some((entry, yaw)) = self.entry.zip(self.yaw) else { return true };
        let (length, offset) =
            ((self.place - entry).norm(), Rotation2::new(-yaw) * (motion.position() - entry));
        (0.0..length).contains(&offset.x)
            && offset.y.abs() < length / 4.0
            && libm::cos(motion.yaw() - yaw) > 0.7
    }
}
