//! A vehicle of any kind, as the step loop knows it.

use std::borrow::BorrowMut;

use nalgebra::{Isometry3, Point2, Point3, Vector3};
use world::objects::Object;
use world::{Air, ContactPoint, ConvexShape, Ground, Medium, Motion, World};

use crate::base_controller::BaseController;
use crate::body::{MassProperties, SpatialVector};
use crate::contact::Collider;
use crate::craft::Autopilot;
use crate::hull::Hull;
use crate::{Controls, Craft, GroundVehicle, Twist, TwistController, VehicleModel, WheelState};

/// In degrees: past what any slope that a tyre can hold explains, and past recovery.
const OVERTURNED: f64 = 70.0;

/// The state of one vehicle.
#[derive(Clone, Debug)]
pub enum Vehicle {
    /// On wheels or tracks.
    Ground(GroundVehicle),
    /// In the air or under water.
    Craft(Craft),
}

/// Why a vehicle can go no further.
#[derive(Clone, Debug, PartialEq)]
pub enum VehicleLoss {
    /// A ground vehicle lies on its side or its roof.
    Overturned,
    /// A wheel, track or foot is on the surface of this name, which cannot be crossed.
    Stranded(String),
    /// Nothing is known of the ground where it is.
    OffSite,
    /// A craft has crashed.
    Wrecked,
}

/// What an aircraft's instruments would tell.
#[derive(Clone, Copy, Debug)]
pub struct AirData {
    /// The true one.
    pub airspeed: f64,
    /// That which gives the same dynamic pressure at sea level.
    pub indicated_airspeed: f64,
    /// Positive with the air from below.
    pub angle_of_attack: f64,
    /// Positive with the air from the right.
    pub sideslip: f64,
    /// In kelvins.
    pub temperature: f64,
    /// The static one.
    pub pressure: f64,
    /// Towards the east, the north and the sky.
    pub wind: Vector3<f64>,
}

macro_rules! of_kind {
    ($vehicle:expr, $own:ident => $answer:expr) => {
        match $vehicle {
            Vehicle::Ground($own) => $answer,
            Vehicle::Craft($own) => $answer,
        }
    };
}

impl Vehicle {
    /// Advances by `duration` with the controls held.
    pub fn step(&mut self, controls: Controls, world: &World, duration: f64) {
        of_kind!(self, own => own.step(controls, world, duration));
    }

    /// Leaves in the world the ruts, flattened plants and dust of its last step.
    pub fn leave_traces(&mut self, world: &mut World) {
        if let Self::Ground(vehicle) = self {
            vehicle.leave_traces(world);
        }
    }

    /// In place of a step, takes the motion that a record gives it for the next tick.
    pub fn play(&mut self, motion: Motion, world: &World) {
        match self {
            Self::Ground(vehicle) => vehicle.play(motion, world, world::Tick::DURATION),
            Self::Craft(craft) => craft.play(motion, world),
        }
    }

    /// Makes it ready to be stepped after it has been played.
    pub fn trim(&mut self) {
        if let Self::Craft(craft) = self {
            craft.trim();
        }
    }

    /// One like it, at rest elsewhere; `None` if it cannot be there.
    pub fn moved_to(&self, world: &World, position: Point2<f64>, yaw: f64) -> Option<Self> {
        match self {
            Self::Ground(vehicle) => vehicle.moved_to(world, position, yaw).map(Self::Ground),
            Self::Craft(craft) => craft.moved_to(world, position, yaw).map(Self::Craft),
        }
    }

    /// What kind of vehicle it is.
    pub fn model(&self) -> VehicleModel {
        match self {
            Self::Ground(vehicle) => VehicleModel::Ground(vehicle.model.clone()),
            Self::Craft(craft) => VehicleModel::Craft(craft.model.clone()),
        }
    }

    /// Itself, if it has wheels or tracks.
    pub fn as_ground(&self) -> Option<&GroundVehicle> {
        if let Self::Ground(vehicle) = self { Some(vehicle) } else { None }
    }

    /// Itself, if it has not.
    pub fn as_craft(&self) -> Option<&Craft> {
        if let Self::Craft(craft) = self { Some(craft) } else { None }
    }

    /// What carries it.
    pub fn medium(&self) -> Medium {
        of_kind!(self, own => own.medium())
    }

    /// The true motion of `base_link`.
    pub fn motion(&self) -> Motion {
        of_kind!(self, own => own.motion())
    }

    /// No part of it is further than this from `base_link`.
    pub fn reach(&self) -> f64 {
        self.hull().reach
    }

    /// The least and the greatest corner of the box that holds its body.
    pub fn body_bounds(&self) -> [Point3<f64>; 2] {
        self.hull().bounds
    }

    /// The parts that collide, each with the pose of the frame that it is placed in.
    pub fn solids(&self) -> Vec<(Isometry3<f64>, &ConvexShape)> {
        of_kind!(self, own => own.solids())
    }

    /// Those of a ground vehicle.
    pub fn wheels(&self) -> impl Iterator<Item = WheelState> {
        self.as_ground().into_iter().flat_map(GroundVehicle::wheels)
    }

    /// Roughly the fastest that it can yaw at `speed`.
    pub fn max_yaw_rate(&self, speed: f64) -> f64 {
        match self {
            Self::Ground(vehicle) => vehicle.model().max_yaw_rate(speed),
            Self::Craft(craft) => craft.envelope().turn_rate(speed),
        }
    }

    /// How it moves through the air.
    pub fn air_data(&self, world: &World) -> AirData {
        let (motion, weather) = (self.motion(), &world.environment);
        let (air, wind) = (world.air_at(motion.point().z), weather.wind.velocity(weather.unix_time));
        let flow = motion.velocity - motion.world_from_body.rotation.inverse_transform_vector(&wind);
        AirData {
            airspeed: flow.norm(),
            indicated_airspeed: flow.norm() * (air.density / Air::SEA_LEVEL.density).sqrt(),
            angle_of_attack: libm::atan2(-flow.z, flow.x),
            sideslip: libm::atan2(-flow.y, flow.xz().norm()),
            temperature: air.temperature,
            pressure: air.pressure,
            wind,
        }
    }

    /// Why it can go no further, if it cannot.
    pub fn loss(&self, world: &World) -> Option<VehicleLoss> {
        let is_overturned = self.motion().tilt() > OVERTURNED.to_radians();
        let is_on_site = match self {
            Self::Ground(_) if is_overturned => return Some(VehicleLoss::Overturned),
            Self::Craft(craft) if craft.is_wrecked(is_overturned, world) => {
                return Some(VehicleLoss::Wrecked);
            }
            Self::Ground(vehicle) => vehicle.is_on_site(),
            Self::Craft(craft) => craft.is_on_site(world),
        };
        self.stranded_on(world).map(VehicleLoss::Stranded).or((!is_on_site).then_some(VehicleLoss::OffSite))
    }
}

/// For a vehicle, and for whatever holds one.
impl<T: BorrowMut<Vehicle>> Collider for T {
    fn medium(&self) -> Medium {
        Vehicle::medium(self.borrow())
    }

    fn motion(&self) -> Motion {
        Vehicle::motion(self.borrow())
    }

    fn hull(&self) -> &Hull {
        of_kind!(self.borrow(), own => own.hull())
    }

    fn whole(&self) -> &MassProperties {
        of_kind!(self.borrow(), own => own.whole())
    }

    fn touch_ground(&self, ground: &Ground, duration: f64, touches: &mut Vec<ContactPoint>) {
        of_kind!(self.borrow(), own => own.touch_ground(ground, duration, touches));
    }

    fn solids(&self) -> Vec<(Isometry3<f64>, &ConvexShape)> {
        Vehicle::solids(self.borrow())
    }

    fn solids_against(
        &self,
        object: &Object,
        triangles: &[[Point3<f64>; 3]],
        ground: &Ground,
    ) -> Vec<(Isometry3<f64>, &ConvexShape)> {
        of_kind!(self.borrow(), own => own.solids_against(object, triangles, ground))
    }

    fn pushes_over(&self, object: &Object) -> bool {
        of_kind!(self.borrow(), own => own.pushes_over(object))
    }

    fn substep(&self, duration: f64) -> f64 {
        of_kind!(self.borrow(), own => own.substep(duration))
    }

    fn apply_impulse(&mut self, about: Point3<f64>, kick: SpatialVector, shift: SpatialVector) {
        of_kind!(self.borrow_mut(), own => own.apply_impulse(about, kick, shift));
    }
}

/// Follows a [`Twist`] with one vehicle of any kind.
#[derive(Clone, Default)]
pub struct VehicleController {
    pedals: TwistController,
    base: BaseController,
    autopilot: Option<Box<dyn Autopilot>>,
}

impl VehicleController {
    /// The controls that hold the wheels at the speeds that would give a twist if nothing slipped. A craft has no wheels.
    pub fn drive_wheels(&mut self, twist: Twist, vehicle: &Vehicle) -> Option<Controls> {
        self.base = BaseController::default();
        Some(vehicle.as_ground()?.drive_wheels(twist))
    }

    /// As [`Self::follow`], but a ground vehicle keeps its true speed, however its wheels slip.
    pub fn follow_over_ground(&mut self, twist: Twist, vehicle: &Vehicle, duration: f64) -> Controls {
        self.base = BaseController::default();
        match vehicle {
            Vehicle::Ground(vehicle) => self.pedals.follow_over_ground(twist, vehicle, duration),
            Vehicle::Craft(_) => self.follow(twist, vehicle, duration),
        }
    }

    /// The controls for the next `duration`. A ground vehicle keeps the speed of its wheels.
    pub fn follow(&mut self, twist: Twist, vehicle: &Vehicle, duration: f64) -> Controls {
        match vehicle {
            Vehicle::Ground(vehicle) => match &vehicle.model().spec.base_controller {
                Some(spec) => self.base.follow(spec, twist, vehicle, duration),
                None => self.pedals.follow(twist, vehicle, duration),
            },
            Vehicle::Craft(craft) => self
                .autopilot
                .get_or_insert_with(|| craft.autopilot())
                .follow(twist, craft, duration)
                .clamped(),
        }
    }
}
