//! The waypoint driver: speed control, steering by pure pursuit, and waypoint approval.

use nalgebra::{Point2, Rotation2, Vector2};
use vehicles::{Model, Twist};
use world::{Motion, Route, RouteProgress};

use crate::speed_plan::{CRAWL, SpeedPlan, cornering_speed, stopping_speed};

/// It steers for the point of the route that is this far ahead: wheelbases, plus seconds at its speed.
const LOOK_AHEAD_WHEELBASES: f64 = 0.6;
const LOOK_AHEAD_TIME: f64 = 0.6;
/// It passes each waypoint within this share of the distance that counts, to leave a margin.
const APPROVAL_SHARE: f64 = 0.85;

/// Drives a route, and stops at its end.
#[derive(Clone, Debug)]
pub struct WaypointDriver {
    route: Route,
    plan: SpeedPlan,
    speed: f64,
    approval_radius: f64,
    approved: RouteProgress,
    /// How far along the route it is. This never goes back, so a route may cross itself.
    station: f64,
    is_backing: bool,
}

impl WaypointDriver {
    /// Keeps to `speed` where curves allow, and passes within `reach` of every waypoint.
    pub fn new(route: Route, speed: f64, reach: f64) -> Self {
        let approval_radius = APPROVAL_SHARE * reach;
        let (plan, approved) = (SpeedPlan::new(&route), RouteProgress::new(&route, approval_radius));
        Self { route, plan, speed, approval_radius, approved, station: 0.0, is_backing: false }
    }

    /// What the vehicle should do now; `None` once it has arrived.
    pub fn drive(&mut self, model: &Model, motion: &Motion) -> Option<Twist> {
        let position = motion.position();
        self.approved.advance(&self.route, position);
        if self.approved.is_complete() {
            return None;
        }
        let next = self.approved.reached();
        let look_ahead =
            LOOK_AHEAD_WHEELBASES * model.wheelbase() + LOOK_AHEAD_TIME * motion.velocity.x.abs();
        // Past an approved corner, the leg that leaves it counts even while the one before is nearer.
        let earliest = self.station.max(self.route.stations()[next.max(1) - 1] - self.approval_radius);
        let latest = (earliest + 2.0 * look_ahead).min(self.route.stations()[next] + self.approval_radius);
        self.station = self.route.nearest_station(position, earliest, latest.max(earliest));

        let seen_from_pivot = |point: Point2<f64>| {
            Rotation2::new(-motion.yaw()) * (point - position) - Vector2::x() * model.pivot_x()
        };
        let target =
            seen_from_pivot(self.aim(position, self.station + look_ahead + self.distance_off(position)));
        let waypoint = seen_from_pivot(self.route.waypoints()[next]);
        let tightest = model.max_curvature();
        self.is_backing = self.must_back_up(waypoint, model);
        if self.is_backing {
            let speed = -self.speed.min(CRAWL);
            return Some(Twist { speed, yaw_rate: (speed * tightest).copysign(waypoint.y) });
        }

        let pursuit =
            if target.x > 0.0 { 2.0 * target.y / target.norm_squared() } else { tightest.copysign(target.y) };
        let curvature = pursuit.clamp(-tightest, tightest);
        let curves = self
            .plan
            .at(self.station)
            .min(self.plan.at(self.station + look_ahead))
            .min(cornering_speed(curvature));
        let end = stopping_speed(CRAWL, self.route.length() - self.station - self.approval_radius);
        let speed = self.speed.min(curves).min(end);
        Some(Twist { speed, yaw_rate: speed * curvature })
    }

    /// Off the route it looks further ahead, so as to rejoin at a slant and not overshoot.
    fn distance_off(&self, position: Point2<f64>) -> f64 {
        (self.route.point_at(self.station) - position).norm()
    }

    /// The point of the route at `station`, or an earlier waypoint if making straight for that would miss it.
    fn aim(&self, position: Point2<f64>, station: f64) -> Point2<f64> {
        let ahead = self.route.point_at(station);
        let chord = ahead - position;
        let waypoints =
            self.route.waypoints().iter().zip(self.route.stations()).skip(self.approved.reached());
        let mut on_the_way =
            waypoints.take_while(|(_, along)| **along < station).map(|(waypoint, _)| *waypoint);
        let is_missed = |waypoint: &Point2<f64>| {
            let share = ((waypoint - position).dot(&chord) / chord.norm_squared()).clamp(0.0, 1.0);
            (position + chord * share - waypoint).norm() > self.approval_radius / 2.0
        };
        on_the_way.find(is_missed).unwrap_or(ahead)
    }

    /// A waypoint inside the turning circle cannot be reached by driving on. Backing up brings it out.
    fn must_back_up(&self, waypoint: Vector2<f64>, model: &Model) -> bool {
        // Tyres slip, so the circle is a little wider than the steering's geometry.
        let radius = 1.1 / model.max_curvature();
        let from_centre = (waypoint - Vector2::y() * radius.copysign(waypoint.y)).norm();
        let depth_inside = libm::hypot(radius, model.pivot_x()) - from_centre;
        depth_inside > if self.is_backing { 0.0 } else { self.approval_radius }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use vehicles::{TwistController, Vehicle};
    use world::{Area, GeoPoint, Ground, HeightGrid, LocalFrame, Tick, World};

    use super::*;

    /// The FED Alpha's motion, tick by tick, until the driver stops it or five minutes have passed.
    fn drive(route: &Route, speed: f64) -> Vec<Motion> {
        let grid =
            HeightGrid::from_fn(Area::centred(Point2::origin(), Vector2::repeat(2000.0)), 100.0, |_| 0.0);
        let world = World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid));
        let model = Model::load(&input::Placed::nowhere("fed_alpha".into())).unwrap();
        let mut vehicle = Vehicle::park(model, &world, route.point_at(0.0), route.yaw_at(0.0)).unwrap();
        let (mut driver, mut controller) =
            (WaypointDriver::new(route.clone(), speed, 3.0), TwistController::default());
        let step = |_| {
            let twist = driver.drive(vehicle.model(), &vehicle.motion())?;
            let controls = controller.follow(twist, &vehicle, Tick::DURATION);
            vehicle.step(controls, &world, Tick::DURATION);
            Some(vehicle.motion())
        };
        (0..300 * Tick::PER_SECOND).map_while(step).collect()
    }

    #[test]
    fn it_slows_for_a_corner_and_holds_its_speed_on_the_straight() {
        let route = Route::try_from(vec![[0.0, 0.0], [250.0, 0.0], [250.0, 100.0]]).unwrap();
        let track = drive(&route, 12.0);
        let speed_at = |x: f64| track.iter().find(|motion| motion.position().x > x).unwrap().velocity.x;
        assert!((speed_at(120.0) - 12.0).abs() < 0.1 && speed_at(246.0) < 4.0);
        assert!(track.iter().all(|motion| (motion.velocity.x * motion.angular_velocity.z).abs() < 2.5));
        assert!(track.iter().all(|motion| motion.position().x < 252.5));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 60, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_completes_any_route(legs in prop::collection::vec((0.5..30.0, -3.2..3.2), 2..7), speed in 2.0..20.0) {
            let points = legs.iter().scan(Point2::origin(), |at, &(length, yaw)| {
                *at += Rotation2::new(yaw) * Vector2::x() * length;
                Some(*at)
            });
            let route = Route::new([Point2::origin()].into_iter().chain(points)).unwrap();
            let mut progress = RouteProgress::new(&route, 3.0);
            progress.advance(&route, Point2::origin());
            drive(&route, speed).iter().for_each(|motion| progress.advance(&route, motion.position()));
            prop_assert!(progress.is_complete(), "reached {}", progress.reached());
        }
    }
}
