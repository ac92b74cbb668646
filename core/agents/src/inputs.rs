//! What a driver is told of the other vehicles and of the world.

use nalgebra::{Point2, Rotation2, Vector2};
use tasks::Trail;
use vehicles::Vehicle;
use world::{GroundPoint, Medium, Motion, Tick, World, Zone};

/// A vehicle, as the others know it.
#[derive(Clone, Copy, Debug)]
pub struct KnownVehicle {
    /// Of `base_link`.
    pub motion: Motion,
    /// How far its body reaches from there, lengthways and sideways.
    pub half_size: Vector2<f64>,
    /// That of its body.
    pub height: f64,
    is_ground_vehicle: bool,
    pub(crate) map_from_body: Rotation2<f64>,
}

impl KnownVehicle {
    /// As it is now.
    pub fn of(vehicle: &Vehicle) -> Self {
        let ([min, max], motion) = (vehicle.body_bounds(), vehicle.motion());
        let half_size = max.coords.sup(&-min.coords).xy();
        Self {
            motion,
            half_size,
            height: max.z,
            is_ground_vehicle: vehicle.as_ground().is_some(),
            map_from_body: Rotation2::new(motion.yaw()),
        }
    }

    /// As it would be with this motion.
    pub fn moving(self, motion: Motion) -> Self {
        Self { motion, map_from_body: Rotation2::new(motion.yaw()), ..self }
    }

    /// How far ahead of it and to its left a point is.
    pub fn sees(&self, point: Point2<f64>) -> Vector2<f64> {
        self.map_from_body.inverse() * (point - self.motion.position())
    }

    /// Whether a point that was measured up to `age` ago may be on its body.
    pub(crate) fn explains(&self, point: Point2<f64>, age: Tick) -> bool {
        let slack = Vector2::new(self.motion.velocity.x.abs() * age.seconds(), 0.0) + 0.25 * self.half_size;
        self.sees(point).abs() <= self.half_size + slack
    }
}

/// What a driver is told.
pub struct DriverInputs<'a> {
    /// Its vehicle's index.
    pub own: usize,
    /// Its vehicle's name, by which a zone may bind it.
    pub name: &'a str,
    /// All the vehicles, its own among them.
    pub known_vehicles: &'a [KnownVehicle],
    /// The trail of the vehicle that it follows, if it follows one.
    pub leader_trail: Option<&'a Trail>,
    /// Of which it may use the heights, the zones and the front of any fire, but none of the objects.
    pub world: &'a World,
    /// The mission's time.
    pub now: Tick,
}

impl DriverInputs<'_> {
    /// The zones whose rules hold for its own vehicle, if that is on the ground.
    pub fn zones_on_ground(&self) -> impl Iterator<Item = &Zone> {
        let holds =
            |zone: &&Zone| zone.scope.binds(self.name, Medium::Ground) && zone.scope.spans(Some([0.0; 2]));
        self.world.zones.iter().filter(holds)
    }

    /// The lowest limit that binds its vehicle where that is, or where it will soon be at `speed`.
    pub fn speed_limit_ahead(&self, medium: Medium, speed: f64) -> f64 {
        /// In seconds: long enough to slow down.
        const FORESIGHT: f64 = 4.0;
        let motion = &self.known_vehicles[self.own].motion;
        let onward = motion.velocity_in_world().xy().try_normalize(1e-3).unwrap_or_default();
        let way = [motion.position(), motion.position() + onward * speed * FORESIGHT];
        let altitude = || self.world.ground.at(way[0]).map(|ground| [motion.point().z - ground.height; 2]);
        let holds = |zone: &&Zone| {
            zone.scope.binds(self.name, medium) && (!zone.scope.has_heights() || zone.scope.spans(altitude()))
        };
        Zone::speed_limit_on(self.world.zones.iter().filter(holds), way)
    }

    /// Those that are on the ground, or near it.
    pub(crate) fn others(&self) -> impl Iterator<Item = &KnownVehicle> {
        let is_overhead = |known: &KnownVehicle| {
            let above = |ground: GroundPoint| known.motion.point().z - ground.height;
            !known.is_ground_vehicle
                && self
                    .world
                    .ground
                    .at(known.motion.position())
                    .is_none_or(|it| above(it) > self.known_vehicles[self.own].height)
        };
        self.known_vehicles
            .iter()
            .enumerate()
            .filter(move |(index, known)| *index != self.own && !is_overhead(known))
            .map(|(_, known)| known)
    }
}
