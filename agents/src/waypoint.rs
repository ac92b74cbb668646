//! The waypoint driver: speed control, steering by pure pursuit, and waypoint approval.

use nalgebra::{Point2, Rotation2, Vector2};
use vehicles::{Model, Twist};
use world::{Motion, Route, RouteProgress, Zone};

use crate::speed_plan::{CRAWL, SpeedPlan, cornering_speed, stopping_speed};

/// It steers for the point of the route that is this far ahead: wheelbases, plus seconds at its speed.
const LOOK_AHEAD_WHEELBASES: f64 = 0.6;
const LOOK_AHEAD_TIME: f64 = 0.6;
/// In metres, for the smallest vehicles.
const LEAST_LOOK_AHEAD: f64 = 0.5;
/// What can turn on the spot does so when its target is further than this off its nose, until it is this near.
const PIVOT_ANGLES: [f64; 2] = [0.9, 0.15];
/// It then asks for this yaw rate per unit of that angle, in 1/s, and leaves the steering this share in hand.
const PIVOT_GAIN: f64 = 2.5;
const STEERING_RESERVE: f64 = 0.3;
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
    /// Whether it is backing up, or turning on the spot, to get the route ahead of it.
    is_manoeuvring: bool,
    zones_heeded: usize,
}

impl WaypointDriver {
    /// Keeps to `speed` where curves allow, and passes within `reach` of every waypoint.
    pub fn new(route: Route, speed: f64, reach: f64) -> Self {
        let approval_radius = APPROVAL_SHARE * reach;
        let (plan, approved) = (SpeedPlan::new(&route, &[]), RouteProgress::new(&route, approval_radius));
        Self {
            route,
            plan,
            speed,
            approval_radius,
            approved,
            station: 0.0,
            is_manoeuvring: false,
            zones_heeded: 0,
        }
    }

    /// Keeps to the limits of speed zones from now on. Zones are only ever added, so their number tells if any is new.
    pub fn heed(&mut self, zones: &[Zone]) {
        if std::mem::replace(&mut self.zones_heeded, zones.len()) != zones.len() {
            self.plan = SpeedPlan::new(&self.route, zones);
        }
    }

    /// What the vehicle should do now; `None` once it has arrived.
    pub fn drive(&mut self, model: &Model, motion: &Motion) -> Option<Twist> {
        let position = motion.position();
        self.approved.advance(&self.route, position);
        if self.approved.is_complete() {
            return None;
        }
        let next = self.approved.reached();
        let look_ahead = (LOOK_AHEAD_WHEELBASES * model.wheelbase()).max(LEAST_LOOK_AHEAD)
            + LOOK_AHEAD_TIME * motion.velocity.x.abs();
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
        let manoeuvre = match model.max_curvature() {
            Some(tightest) => self.back_up(waypoint, model, tightest),
            None => self.pivot(target, model),
        };
        self.is_manoeuvring = manoeuvre.is_some();
        if manoeuvre.is_some() {
            return manoeuvre;
        }

        let tightest = model.max_curvature().unwrap_or(2.0 / look_ahead);
        let pursuit =
            if target.x > 0.0 { 2.0 * target.y / target.norm_squared() } else { tightest.copysign(target.y) };
        let curvature = pursuit.clamp(-tightest, tightest);
        let curves = self
            .plan
            .at(self.station)
            .min(self.plan.at(self.station + look_ahead))
            .min(cornering_speed(curvature));
        let end = stopping_speed(CRAWL, self.route.length() - self.station - self.approval_radius);
        let mut speed = self.speed.min(curves).min(end);
        if model.max_curvature().is_none() {
            speed = speed.min(brisk_yaw_rate(model) / curvature.abs());
        }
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
    fn back_up(&self, waypoint: Vector2<f64>, model: &Model, tightest: f64) -> Option<Twist> {
        // Tyres slip, so the circle is a little wider than the steering's geometry.
        let radius = 1.1 / tightest;
        let from_centre = (waypoint - Vector2::y() * radius.copysign(waypoint.y)).norm();
        let depth_inside = libm::hypot(radius, model.pivot_x()) - from_centre;
        let speed = -self.speed.min(CRAWL);
        (depth_inside > if self.is_manoeuvring { 0.0 } else { self.approval_radius })
            .then(|| Twist { speed, yaw_rate: (speed * tightest).copysign(waypoint.y) })
    }

    /// Turns on the spot towards a target that is too far to one side to drive to.
    fn pivot(&self, target: Vector2<f64>, model: &Model) -> Option<Twist> {
        let (bearing, most) = (libm::atan2(target.y, target.x), brisk_yaw_rate(model));
        (bearing.abs() > PIVOT_ANGLES[usize::from(self.is_manoeuvring)])
            .then(|| Twist { speed: 0.0, yaw_rate: (PIVOT_GAIN * bearing).clamp(-most, most) })
    }
}

/// The fastest that it turns a skid-steered vehicle.
fn brisk_yaw_rate(model: &Model) -> f64 {
    (1.0 - STEERING_RESERVE) * model.max_yaw_rate(0.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use vehicles::{TwistController, Vehicle};
    use world::{Area, GeoPoint, Ground, HeightGrid, LocalFrame, Tick, World};

    use super::*;

    /// A vehicle's motion, tick by tick, until the driver stops it or five minutes have passed.
    fn drive(model: &str, route: &Route, speed: f64, reach: f64) -> Vec<Motion> {
        let grid =
            HeightGrid::from_fn(Area::centred(Point2::origin(), Vector2::repeat(2000.0)), 100.0, |_| 0.0);
        let world = World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid));
        let model = Model::load(&input::Placed::nowhere(model.into())).unwrap();
        let mut vehicle = Vehicle::park(model, &world, route.point_at(0.0), route.yaw_at(0.0)).unwrap();
        let (mut driver, mut controller) =
            (WaypointDriver::new(route.clone(), speed, reach), TwistController::default());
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
        let track = drive("fed_alpha", &route, 12.0, 3.0);
        let speed_at = |x: f64| track.iter().find(|motion| motion.position().x > x).unwrap().velocity.x;
        assert!((speed_at(120.0) - 12.0).abs() < 0.1 && speed_at(246.0) < 4.0);
        assert!(track.iter().all(|motion| (motion.velocity.x * motion.angular_velocity.z).abs() < 2.5));
        assert!(track.iter().all(|motion| motion.position().x < 252.5));
    }

    #[test]
    fn a_skid_steered_vehicle_turns_on_the_spot_to_go_back_the_way_it_came() {
        let route = Route::try_from(vec![[0.0, 0.0], [10.0, 0.0], [0.0, 0.2]]).unwrap();
        for model in ["skid_robot", "tracked_robot"] {
            let track = drive(model, &route, 1.5, 0.3);
            assert!(
                track.iter().all(|motion| motion.position().y.abs() < 0.5 && motion.velocity.x > -0.1),
                "{model}"
            );
            assert!(
                track
                    .iter()
                    .any(|motion| motion.velocity.norm() < 0.05 && motion.angular_velocity.z.abs() > 0.5)
            );
            assert!(
                track[track.len() - 1].position().x < 0.3 && track.len() < 22 * Tick::PER_SECOND as usize,
                "{model}"
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 60, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_completes_any_route(
            legs in prop::collection::vec((0.5..30.0, -3.2..3.2), 2..7), speed in 2.0..20.0,
            (model, reach) in prop::sample::select(&[("fed_alpha", 3.0), ("skid_robot", 0.5), ("tracked_robot", 0.5)]),
        ) {
            let points = legs.iter().scan(Point2::origin(), |at, &(length, yaw)| {
                *at += Rotation2::new(yaw) * Vector2::x() * length;
                Some(*at)
            });
            let route = Route::new([Point2::origin()].into_iter().chain(points)).unwrap();
            let mut progress = RouteProgress::new(&route, reach);
            progress.advance(&route, Point2::origin());
            drive(model, &route, speed, reach).iter().for_each(|motion| progress.advance(&route, motion.position()));
            prop_assert!(progress.is_complete(), "reached {}", progress.reached());
        }
    }
}
