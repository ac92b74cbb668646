//! Actors on the move. They follow their paths whatever is in the way.

mod playback;

use agents::CraftNavigator;
use nalgebra::{Isometry3, Point2, Vector3};
use scenario::{ActorPlan, ActorRoute};
use vehicles::{MovingObject, Twist, Vehicle, VehicleController};
use world::objects::Object;
use world::{Ground, Motion, Route, Tick, World};

/// In seconds. An actor that is moved from outside less often than this jumps, and has no speed in between.
const LONGEST_STEERING_INTERVAL: f64 = 1.0;

#[derive(Clone)]
pub(crate) struct SimulatedActor {
    /// How it looks, with its id.
    object: Object,
    /// As sensors see it. It is brought up to date only when some actor [`Self::has_changed`].
    pub shown: Option<Object>,
    pub is_present: bool,
    position: Point2<f64>,
    yaw: f64,
    altitude: f64,
    /// With how far along it is.
    journey: Option<(ActorRoute, f64)>,
    flight: Option<ActorFlight>,
    /// The velocity that its last two poses from outside imply, and the time since the second.
    steered: Option<(Vector3<f64>, f64)>,
    /// Whether it has moved since it was last sampled.
    has_moved: bool,
    /// Whether sensors and the record have yet to hear of a change.
    pub has_changed: bool,
}

impl SimulatedActor {
    pub fn new(plan: &ActorPlan, id: u32) -> Self {
        let ActorPlan { position, yaw, altitude, is_present, .. } = *plan;
        let journey = plan.journey.clone().map(|journey| (journey, 0.0));
        let flight = plan.craft.clone().map(|craft| ActorFlight {
            vehicle: Vehicle::Craft(craft),
            controller: VehicleController::default(),
            navigator: None,
        });
        Self {
            object: Object { id, ..plan.object.clone() },
            shown: None,
            is_present,
            position,
            yaw,
            altitude,
            journey,
            flight,
            steered: None,
            has_moved: false,
            has_changed: is_present,
        }
    }

    pub fn set_present(&mut self, is_present: bool) {
        (self.is_present, self.has_changed) = (is_present, true);
    }

    pub fn put(&mut self, [x, y, altitude]: [f64; 3], yaw: f64) {
        (self.position, self.altitude, self.yaw) = (Point2::new(x, y), altitude, yaw);
        (self.journey, self.flight, self.has_changed) = (None, None, true);
    }

    /// Takes a pose from outside.
    pub fn steer(&mut self, place: [f64; 3], yaw: f64) {
        let moved = Vector3::from(place) - self.position.coords.push(self.altitude);
        let velocity = match self.steered {
            Some((_, age)) if age > 0.0 => moved / age,
            Some((velocity, _)) => velocity,
            None => Vector3::zeros(),
        };
        self.steered = Some((velocity, 0.0));
        self.put(place, yaw);
    }

    /// Sets out from where it is; or with no speed, is at the last point at once.
    pub fn go(&mut self, points: &[Point2<f64>], speed: Option<f64>) {
        let height = self.flight.as_mut().map(|flight| {
            flight.navigator = None;
            flight.vehicle.motion().point().z
        });
        let level = [&self.position]
            .into_iter()
            .chain(points)
            .map(|point| point.coords.push(height.unwrap_or(0.0)).into());
        match speed.zip(Route::through(level, height.is_some())) {
            Some((speed, route)) => self.journey = Some((ActorRoute { route, speed, repeats: false }, 0.0)),
            None => {
                let end = points.last().unwrap_or(&self.position);
                self.put([end.x, end.y, self.altitude], self.yaw);
            }
        }
    }

    /// Moves on by a tick. Contacts find it there at once, but sensors and the record only when it `is_sampled`.
    pub fn advance(&mut self, world: &World, is_sampled: bool) {
        let aged = self.steered.map(|(velocity, age)| (velocity, age + Tick::DURATION));
        self.steered = aged.filter(|(_, age)| *age <= LONGEST_STEERING_INTERVAL);
        self.travel(Tick::DURATION, world);
        self.has_changed |= is_sampled && std::mem::take(&mut self.has_moved);
    }

    fn travel(&mut self, seconds: f64, world: &World) {
        if let Some(flight) = self.flight.as_mut().filter(|_| self.is_present) {
            flight.step(self.journey.as_ref().map(|it| &it.0), world);
            (self.position, self.has_moved) = (flight.vehicle.motion().position(), true);
            return;
        }
        let Some((ActorRoute { route, speed, repeats }, station)) =
            self.journey.as_mut().filter(|_| self.is_present)
        else {
            return;
        };
        *station += *speed * seconds;
        *station = if *repeats { *station % route.length() } else { station.min(route.length()) };
        (self.position, self.yaw, self.has_moved) = (route.point_at(*station), route.yaw_at(*station), true);
        if *station == route.length() {
            self.journey = None;
        }
    }

    pub fn position(&self) -> Option<Point2<f64>> {
        self.is_present.then_some(self.position)
    }

    /// Unless it is flown, it stays upright.
    pub fn motion(&self, ground: &Ground) -> Option<Motion> {
        if let Some(flight) = &self.flight {
            return self.is_present.then(|| flight.vehicle.motion());
        }
        let height = ground.height_near(self.position()?) + self.altitude;
        Some(Motion {
            world_from_body: Isometry3::new(self.position.coords.push(height), Vector3::z() * self.yaw),
            velocity: Vector3::x() * self.journey.as_ref().map_or(0.0, |(journey, _)| journey.speed),
            angular_velocity: Vector3::zeros(),
        })
    }

    pub fn object(&self, ground: &Ground) -> Option<Object> {
        Some(Object { pose: self.motion(ground)?.world_from_body, ..self.object.clone() })
    }

    /// As contacts need it.
    pub fn moving_object(&self, ground: &Ground) -> Option<MovingObject> {
        let steered = self.steered.filter(|_| self.journey.is_none()).map(|(velocity, _)| velocity);
        let velocity = steered.unwrap_or(self.motion(ground)?.velocity_in_world());
        Some(MovingObject { object: self.object(ground)?, velocity })
    }
}

/// An actor that moves as an aircraft under its autopilot does.
#[derive(Clone)]
struct ActorFlight {
    vehicle: Vehicle,
    controller: VehicleController,
    /// `None` until it takes up its journey.
    navigator: Option<CraftNavigator>,
}

impl ActorFlight {
    fn step(&mut self, journey: Option<&ActorRoute>, world: &World) {
        let twist = self.guide(journey, world);
        let controls = self.controller.follow(twist.unwrap_or_default(), &self.vehicle, Tick::DURATION);
        self.vehicle.step(controls, world, Tick::DURATION);
    }

    /// At the end of its journey it starts again, or else hovers or circles.
    fn guide(&mut self, journey: Option<&ActorRoute>, world: &World) -> Option<Twist> {
        journey.zip(self.vehicle.as_craft()).and_then(|(ActorRoute { route, speed, repeats }, craft)| {
            let reach = (craft.envelope().turn_radius(*speed) / 2.0).max(1.0);
            let navigator =
                self.navigator.get_or_insert_with(|| CraftNavigator::on_route(route.clone(), 1, reach));
            let twist = navigator.steer(craft, &craft.motion(), *speed, world);
            self.navigator.take_if(|_| *repeats && twist.is_none());
            twist
        })
    }
}
