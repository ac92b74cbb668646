//! The built-in driver of one vehicle: on a route or in a formation, round obstacles, and clear of the others.

use nalgebra::{Isometry3, Point2};
use schemars::JsonSchema;
use sensors::Measurement;
use serde::Deserialize;
use tasks::{Orders, Trail};
use vehicles::{GroundModel, Twist, Vehicle};
use world::{Motion, Route, Schedule, Tick, World};

use crate::detour::{AvoidanceSettings, Detour};
use crate::follower::FormationFollower;
use crate::inputs::{DriverInputs, KnownVehicle};
use crate::navigator::CraftNavigator;
use crate::obstacles::{ObstacleMap, ObstacleObservation};
use crate::speed_profile::stopping_speed;
use crate::steering::ThreePointTurn;
use crate::waypoint::WaypointDriver;

const PLANNING: Schedule = Schedule::hertz(5.0);

/// How a built-in driver drives.
#[derive(Clone, Copy, Debug)]
pub struct DriverSettings {
    /// With none, it takes no notice of obstacles.
    pub avoidance: Option<AvoidanceSettings>,
    /// How it turns round.
    pub turning: TurnStyle,
    /// How many times its speed it may do to catch up with a leader.
    pub catch_up: f64,
    /// Whether it slows for other vehicles in its way.
    pub gives_way: bool,
}

/// How a vehicle that cannot turn on the spot turns round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TurnStyle {
    /// Forwards, at full lock.
    #[default]
    Loop,
    /// Forwards and backwards, in less room.
    ThreePoint,
}

/// One vehicle's built-in driver.
#[derive(Clone)]
pub struct BuiltInDriver {
    driver_settings: DriverSettings,
    job: Option<DriverTask>,
    map: ObstacleMap,
    known_obstacles: Vec<Point2<f64>>,
    detour: Detour,
}

#[derive(Clone)]
enum DriverTask {
    Route(WaypointDriver),
    Slot(FormationFollower),
    Flight(CraftNavigator),
}

impl BuiltInDriver {
    /// With nothing to do yet.
    pub fn new(driver_settings: DriverSettings) -> Self {
        Self {
            driver_settings,
            job: None,
            map: ObstacleMap::default(),
            known_obstacles: Vec::new(),
            detour: Detour::default(),
        }
    }

    /// Takes up a vehicle's manoeuvre, slot or route. A slot needs the trail of its leader.
    pub fn take_orders(&mut self, orders: &Orders, vehicle: &Vehicle, leader_trail: Option<&Trail>) {
        let motion = vehicle.motion();
        self.job = orders
            .manoeuvre
            .map(|manoeuvre| DriverTask::Flight(CraftNavigator::in_manoeuvre(manoeuvre, &motion)));
        match (orders.slot.as_ref().zip(leader_trail), &orders.route) {
            _ if orders.manoeuvre.is_some() => {}
            (Some((slot, trail)), _) => {
                self.take_slot(slot.leader, [slot.behind, slot.left], trail, motion.position())
            }
            (None, Some((route, progress))) => {
                self.take_route(route.clone(), progress.reached(), orders.reach, motion.position());
            }
            (None, None) => {}
        }
    }

    /// The vehicle that it follows, if any.
    pub fn leader(&self) -> Option<usize> {
        if let Some(DriverTask::Slot(follower)) = &self.job { Some(follower.leader) } else { None }
    }

    /// Takes up a route, of which so many waypoints are behind a vehicle at `position`.
    fn take_route(&mut self, route: Route, reached: usize, reach: f64, position: Point2<f64>) {
        if route.has_heights() {
            self.job = Some(DriverTask::Flight(CraftNavigator::on_route(route, reached, reach)));
            return;
        }
        let mut driver = WaypointDriver::new(route, 0.0, reach);
        driver.resume(reached, position);
        driver.turn = self.turn();
        (self.job, self.detour) = (Some(DriverTask::Route(driver)), Detour::default());
    }

    /// Takes up the slot that is so far behind a leader and to its left.
    fn take_slot(&mut self, leader: usize, slot: [f64; 2], trail: &Trail, position: Point2<f64>) {
        let mut follower = FormationFollower::new(leader, slot, trail, position);
        follower.turn = self.turn();
        (self.job, self.detour) = (Some(DriverTask::Slot(follower)), Detour::default());
    }

    fn turn(&self) -> Option<ThreePointTurn> {
        (self.driver_settings.turning == TurnStyle::ThreePoint).then(ThreePointTurn::default)
    }

    /// Tells it where the vehicle is. Call it at every tick, before [`Self::see`].
    pub fn track(&mut self, motion: &Motion) {
        if self.driver_settings.avoidance.is_some() {
            self.map.track(motion.world_from_body);
        }
    }

    /// Shows it what one of the vehicle's sensors began to measure `age` ago.
    pub fn see(
        &mut self,
        measurement: &Measurement,
        body_from_sensor: Isometry3<f64>,
        age: Tick,
        around: &DriverInputs,
    ) {
        let Some(AvoidanceSettings { least_height, .. }) = self.driver_settings.avoidance else { return };
        let DriverInputs { own, known_vehicles, world: World { ground, .. }, now, .. } = *around;
        self.map.add(&ObstacleObservation {
            measurement,
            body_from_sensor,
            age,
            now,
            ground,
            own: &known_vehicles[own],
            known_vehicles,
            least_height,
        });
    }

    /// Gives it points to keep clear of, beside those that it sees, until it is given others.
    pub fn set_known_obstacles(&mut self, points: Vec<Point2<f64>>) {
        self.known_obstacles = points;
    }

    /// Whether it means to go round an obstacle, or to stop for one.
    pub fn is_avoiding(&self) -> bool {
        self.detour.is_aside() || self.detour.is_blocked()
    }

    /// What the vehicle should do now, aiming for `speed`; `None` if it has nothing to do.
    pub fn drive(&mut self, vehicle: &Vehicle, speed: f64, around: &DriverInputs) -> Option<Twist> {
        match (vehicle, self.job.as_mut()?) {
            (Vehicle::Craft(craft), DriverTask::Flight(navigator)) => {
                let speed = speed.min(around.speed_limit_ahead(vehicle.medium(), speed));
                navigator.steer(craft, &around.known_vehicles[around.own].motion, speed, around.world)
            }
            _ => self.drive_on_ground(vehicle.as_ground()?.model(), speed, around),
        }
    }

    fn drive_on_ground(&mut self, model: &GroundModel, speed: f64, around: &DriverInputs) -> Option<Twist> {
        if PLANNING.is_due(around.now) {
            self.plan(around);
        }
        let twist = match self.job.as_mut()? {
            DriverTask::Route(driver) => {
                driver.speed = speed;
                driver.update_speed_limit(around);
                driver.drive_round(model, &around.known_vehicles[around.own].motion, &self.detour)?
            }
            DriverTask::Slot(follower) => {
                let pace = speed.max(around.known_vehicles[follower.leader].motion.velocity.x);
                follower.drive(
                    model,
                    around,
                    around.leader_trail?,
                    self.driver_settings.catch_up * pace,
                    &self.detour,
                )
            }
            DriverTask::Flight(_) => return None,
        };
        Some(if self.driver_settings.gives_way { yield_to_vehicles(twist, around) } else { twist })
    }

    fn plan(&mut self, around: &DriverInputs) {
        let (Some(avoidance), Some(job)) = (&self.driver_settings.avoidance, &self.job) else { return };
        let own = &around.known_vehicles[around.own];
        let mut obstacles = self.map.points(own.motion.position(), around.now);
        obstacles.extend(&self.known_obstacles);
        self.detour = match job {
            DriverTask::Route(driver) => {
                let path = |station| driver.path(station);
                self.detour.replanned(driver.stretch(), path, &obstacles, own.half_size, avoidance)
            }
            DriverTask::Slot(follower) => {
                let Some(trail) = around.leader_trail else { return };
                let (stretch, path) =
                    ([follower.station, trail.head() + 20.0], |station| follower.path(trail, station));
                self.detour.replanned(stretch, path, &obstacles, own.half_size, avoidance)
            }
            DriverTask::Flight(_) => return,
        };
    }
}

/// The same arc, slowly enough to stop short of any vehicle on it.
fn yield_to_vehicles(twist: Twist, around: &DriverInputs) -> Twist {
    let own = &around.known_vehicles[around.own];
    if twist.speed == 0.0 {
        return twist;
    }
    let (way, curvature) = (twist.speed.signum(), twist.yaw_rate / twist.speed);
    let allowed = |known: &KnownVehicle| {
        let (there, size) = (own.sees(known.motion.position()), own.half_size + known.half_size);
        // The arc is trusted only for a few lengths.
        let aside = there.y - curvature * there.x.abs().min(2.0 * size.x).powi(2) / 2.0;
        if way * there.x <= 0.0 || aside.abs() > 1.25 * size.y {
            return f64::INFINITY;
        }
        let velocity = own.map_from_body.inverse() * (known.map_from_body * known.motion.velocity.xy());
        let gap = way * there.x - 1.4 * size.x;
        if gap > 0.0 { stopping_speed((way * velocity.x).max(0.0), gap) } else { 0.0 }
    };
    let speed = way * around.others().map(allowed).fold(twist.speed.abs(), f64::min);
    Twist::level(speed, speed * curvature)
}
