//! The waypoint driver: speed control, steering by pure pursuit, and waypoint approval.

use nalgebra::{Point2, Rotation2, Vector2};
use tasks::RouteProgress;
use vehicles::{GroundModel, Twist};
use world::{Motion, Route};

use crate::detour::Detour;
use crate::inputs::DriverInputs;
use crate::speed_profile::{CRAWL, SpeedProfile, stopping_speed};
use crate::steering::{self, ThreePointTurn};

/// It passes each waypoint within this share of the distance that counts, to leave a margin.
pub(crate) const APPROVAL_SHARE: f64 = 0.85;
/// It parks at this speed, in m/s, until it is this near to the end, in metres.
const CREEP: f64 = 0.3;
const PARKED: f64 = 0.05;
/// It is down to a crawl this far from the end, in metres.
const APPROACH: f64 = 2.5;

/// Drives a route, and stops at its end.
#[derive(Clone, Debug)]
pub struct WaypointDriver {
    route: Route,
    plan: SpeedProfile,
    pub(crate) speed: f64,
    approval_radius: f64,
    approved: RouteProgress,
    /// How far along the route it is. This never goes back, so a route may cross itself.
    station: f64,
    /// Whether it is backing up, or turning on the spot, to get the route ahead of it.
    is_manoeuvring: bool,
    zones_heeded: usize,
    /// With none, it turns round forwards.
    pub(crate) turn: Option<ThreePointTurn>,
}

impl WaypointDriver {
    /// Keeps to `speed` where curves allow, and passes within `reach` of every waypoint.
    pub fn new(route: Route, speed: f64, reach: f64) -> Self {
        let approval_radius = APPROVAL_SHARE * reach;
        let (plan, approved) = (SpeedProfile::new(&route, &[]), RouteProgress::new(&route, approval_radius));
        Self {
            route,
            plan,
            speed,
            approval_radius,
            approved,
            station: 0.0,
            is_manoeuvring: false,
            zones_heeded: 0,
            turn: None,
        }
    }

    /// Takes up the route part of the way along, with so many waypoints behind it.
    pub(crate) fn resume(&mut self, reached: usize, position: Point2<f64>) {
        self.approved = RouteProgress::resumed(&self.route, self.approval_radius, reached);
        let station =
            |waypoint: usize| self.route.stations().get(waypoint).copied().unwrap_or(self.route.length());
        self.station =
            self.route.nearest_station(position, station(reached.saturating_sub(1)), station(reached));
    }

    /// The station that it is at, and the last.
    pub(crate) fn stretch(&self) -> [f64; 2] {
        [self.station, self.route.length()]
    }

    /// The point and the direction of the route at a station, with its corners eased.
    pub(crate) fn path(&self, station: f64) -> (Point2<f64>, Vector2<f64>) {
        let chord = self.route.point_at(station + 2.0) - self.route.point_at(station - 2.0);
        let of_leg = || Rotation2::new(self.route.yaw_at(station)) * Vector2::x();
        (self.route.point_at(station), chord.try_normalize(1e-9).unwrap_or_else(of_leg))
    }

    /// Keeps to the limits of speed zones from now on. Zones are only ever added, so their number tells if any is new.
    pub fn update_speed_limit(&mut self, around: &DriverInputs) {
        let count = around.world.zones.len();
        if std::mem::replace(&mut self.zones_heeded, count) != count {
            self.plan = SpeedProfile::new(&self.route, &around.zones_on_ground().collect::<Vec<_>>());
        }
    }

    /// What the vehicle should do now; `None` once it has arrived.
    pub fn drive(&mut self, model: &GroundModel, motion: &Motion) -> Option<Twist> {
        self.drive_round(model, motion, &Detour::default())
    }

    pub(crate) fn drive_round(
        &mut self,
        model: &GroundModel,
        motion: &Motion,
        detour: &Detour,
    ) -> Option<Twist> {
        let position = motion.position();
        // It does not turn back for a waypoint that an obstacle has kept it from.
        let is_aside = detour.offset_at(self.station) != 0.0;
        let counted = if is_aside { self.route.point_at(self.station) } else { position };
        self.approved.advance(&self.route, counted.coords.push(0.0).into());
        let next = self.approved.reached().min(self.route.waypoints().len() - 1);
        let look_ahead = steering::look_ahead(model, motion);
        // Past an approved corner, the leg that leaves it counts even while the one before is nearer.
        let earliest = self.station.max(self.route.stations()[next.max(1) - 1] - self.approval_radius);
        let latest = (earliest + 2.0 * look_ahead).min(self.route.stations()[next] + self.approval_radius);
        self.station = self.route.nearest_station(position, earliest, latest.max(earliest));
        let to_go = self.route.length() - self.station;
        if self.approved.is_complete() && to_go < PARKED {
            return None;
        }

        // Off the route it looks further ahead, so as to rejoin at a slant and not overshoot.
        let ahead = self.station + look_ahead + (self.beside(self.station, detour) - position).norm();
        let aim = if detour.is_aside() { self.beside(ahead, detour) } else { self.aim(position, ahead) };
        let target = steering::seen_from_pivot(aim, model, motion);
        let waypoint = steering::seen_from_pivot(self.route.waypoints()[next], model, motion);
        let manoeuvre = match model.max_curvature() {
            _ if self.approved.is_complete() => None,
            Some(tightest) => {
                let turn = self.turn.as_mut().and_then(|turn| turn.steer(target, tightest, motion.yaw()));
                turn.or_else(|| self.back_up(waypoint, model, tightest).filter(|_| !is_aside))
            }
            None => steering::pivot(target, model, self.is_manoeuvring),
        };
        self.is_manoeuvring = manoeuvre.is_some();
        let curves = self.plan.at(self.station).min(self.plan.at(self.station + look_ahead));
        let parking = stopping_speed(0.0, to_go / 2.0).min(to_go).clamp(CREEP, CRAWL);
        let end = stopping_speed(parking, to_go - APPROACH);
        let speed = self.speed.min(curves).min(end).min(detour.speed_at(self.station));
        Some(manoeuvre.unwrap_or_else(|| steering::pursue(target, speed, model, motion)))
    }

    fn beside(&self, station: f64, detour: &Detour) -> Point2<f64> {
        let (point, direction) = self.path(station);
        point + Vector2::new(-direction.y, direction.x) * detour.offset_at(station)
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
    fn back_up(&self, waypoint: Vector2<f64>, model: &GroundModel, tightest: f64) -> Option<Twist> {
        // Tyres slip, so the circle is a little wider than the steering's geometry.
        let radius = 1.1 / tightest;
        let from_centre = (waypoint - Vector2::y() * radius.copysign(waypoint.y)).norm();
        let depth_inside = libm::hypot(radius, model.pivot_x()) - from_centre;
        let speed = -self.speed.min(CRAWL);
        (depth_inside > if self.is_manoeuvring { 0.0 } else { self.approval_radius })
            .then(|| Twist::level(speed, (speed * tightest).copysign(waypoint.y)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use vehicles::{GroundVehicle, TwistController};
    use world::{GeoPoint, Ground, HeightGrid, LocalFrame, MapRectangle, Tick, World};

    use super::*;

    /// A vehicle's motion, tick by tick, until the driver stops it or five minutes have passed.
    fn drive(model: &str, route: &Route, speed: f64, reach: f64) -> Vec<Motion> {
        let grid = HeightGrid::from_fn(
            MapRectangle::centred(Point2::origin(), Vector2::repeat(2000.0)),
            100.0,
            |_| 0.0,
        );
        let world = World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid));
        let model = GroundModel::load(&config::Located::nowhere(model.into())).unwrap();
        let mut vehicle = GroundVehicle::park(model, &world, route.point_at(0.0), route.yaw_at(0.0)).unwrap();
        let (mut driver, mut controller) =
            (WaypointDriver::new(route.clone(), speed, reach), TwistController::default());
        let step = |_| {
            let twist = driver.drive(vehicle.model(), &vehicle.motion())?;
            let controls = controller.follow_over_ground(twist, &vehicle, Tick::DURATION);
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
            progress.advance(&route, nalgebra::Point3::origin());
            drive(model, &route, speed, reach).iter().for_each(|motion| progress.advance(&route, motion.point()));
            prop_assert!(progress.is_complete(), "reached {}", progress.reached());
        }
    }
}
