//! A vehicle that a fluid carries: one rigid body, with effectors that lag behind their controls.
//!
//! A kind of craft is one file, with a spec that builds a [`CraftDynamics`], and one line of [`model::CraftKindSpec`].

mod fixed_wing;
mod legs;
mod model;
mod multirotor;
mod playback;
mod regulator;
#[cfg(test)]
mod tests;
mod underwater;

use std::sync::Arc;

use dyn_clone::DynClone;
use nalgebra::{Isometry3, Point2, Point3, Rotation3, Vector3};
use world::objects::{Material, MeshBuilder, Object};
use world::{ContactPoint, ConvexShape, Ground, Medium, Motion, SEA_WATER_DENSITY, Tick, World};

pub use self::model::{CraftModel, MotionLimits};
use crate::body::{BodyFrameState, Loads, MassProperties, RigidBody, SpatialVector};
use crate::contact::Collider;
use crate::hull::Hull;
use crate::{Controls, Twist};

/// In seconds.
const LONGEST_STEP: f64 = Tick::DURATION / 2.0;
/// No craft survives a blow that changes its speed by more than this, in m/s.
const HARDEST_BLOW: f64 = 3.0;
/// Off the ground for less than this, in seconds, it has only bounced.
const BOUNCE: f64 = 1.0;

/// Where each rotor, surface or propeller is, as its kind counts them.
type Effectors = [f64; 8];

/// What differs from one kind of craft to the next.
trait CraftDynamics: std::fmt::Debug + Send + Sync {
    fn medium(&self) -> Medium;

    /// Where the effectors are to go. Controls beyond their range go on as they went within it, if they can.
    fn demands(&self, controls: &Controls, flow: &FluidRelativeState) -> Effectors;

    /// The time constant with which an effector does.
    fn lag(&self, effector: usize) -> f64;

    /// Adds all but weight and legs.
    fn add_loads(&self, flow: &FluidRelativeState, effectors: &Effectors, loads: &mut Loads);

    /// Puts a craft that is at rest in its fluid into steady, level motion at about `speed`.
    fn set_going(&self, craft: &mut Craft, speed: f64);

    fn autopilot(&self) -> Box<dyn Autopilot>;

    /// What its motors give, if that is known.
    fn shaft_power(&self, _craft: &Craft) -> Option<f64> {
        None
    }

    fn draw(&self, boxes: &[[Point3<f32>; 2]], paint: Option<Material>, sketch: &mut MeshBuilder);
}

/// The inner loops of a craft's control.
pub(crate) trait Autopilot: DynClone + Send + Sync {
    /// The controls for the next `duration`.
    fn follow(&mut self, twist: Twist, craft: &Craft, duration: f64) -> Controls;
}

dyn_clone::clone_trait_object!(Autopilot);

/// A body as the fluid meets it.
#[derive(Clone, Copy)]
struct FluidRelativeState {
    /// With its velocity relative to the fluid.
    frame: BodyFrameState,
    density: f64,
    /// Of its centre of mass, below the sea.
    depth: f64,
}

/// The fluid where a craft is.
#[derive(Clone, Copy, Debug)]
struct LocalFluid {
    velocity: Vector3<f64>,
    density: f64,
    sea_level: f64,
}

/// The state of one craft.
#[derive(Clone, Debug)]
pub struct Craft {
    pub(crate) model: Arc<CraftModel>,
    body: RigidBody,
    effectors: Effectors,
    feet: Vec<legs::LandingGearFoot>,
    fluid: LocalFluid,
    /// Since its legs last bore it.
    time_aloft: f64,
    /// The sink rate, if it has touched down during the last step.
    touchdown: Option<f64>,
    /// The change of speed, if its body has struck something since that began.
    blow: Option<f64>,
}

impl Craft {
    /// At rest in its fluid at this pose, with its effectors idle.
    pub fn at(model: Arc<CraftModel>, world: &World, world_from_body: Isometry3<f64>) -> Self {
        let mut body = RigidBody::at(world_from_body * model.whole.centre, world_from_body.rotation);
        let fluid = LocalFluid::at(body.centre, model.medium(), world);
        body.velocity = fluid.velocity;
        let feet = vec![legs::LandingGearFoot::default(); model.legs.as_ref().map_or(0, |legs| legs.count())];
        Self {
            model,
            body,
            effectors: Effectors::default(),
            feet,
            fluid,
            time_aloft: BOUNCE,
            touchdown: None,
            blow: None,
        }
    }

    /// Under way at about `speed`, or hovering if it can.
    pub fn launch(model: Arc<CraftModel>, world: &World, point: Point3<f64>, yaw: f64, speed: f64) -> Self {
        let mut craft = Self::at(model.clone(), world, Isometry3::new(point.coords, Vector3::z() * yaw));
        model.kind.set_going(&mut craft, speed);
        craft.body.centre = point + craft.body.rotation * model.whole.centre.coords;
        craft
    }

    /// Settled on its legs. `None` if it has none, or if there is no ground.
    pub fn park(model: Arc<CraftModel>, world: &World, position: Point2<f64>, yaw: f64) -> Option<Self> {
        /// It is let down gently, by losing this share of its speed each tick.
        const CUSHION: f64 = 0.05;
        let ground = world.ground.at(position).filter(|_| model.legs.is_some())?;
        let slope = nalgebra::UnitQuaternion::rotation_between(&Vector3::z(), &ground.normal())?;
        let level = Isometry3::new(position.coords.push(ground.height), Vector3::z() * yaw);
        let mut craft =
            Self::at(model, world, Isometry3::from_parts(level.translation, slope * level.rotation));
        craft.body.velocity = Vector3::zeros();
        for _ in 0..4 * Tick::PER_SECOND {
            craft.step(Controls::PARKED, world, Tick::DURATION);
            craft.body.velocity *= 1.0 - CUSHION;
            craft.body.angular_velocity *= 1.0 - CUSHION;
        }
        craft.is_on_ground().then_some(craft)
    }

    /// One like it elsewhere: parked if it is, or else under way at the same height.
    pub fn moved_to(&self, world: &World, position: Point2<f64>, yaw: f64) -> Option<Self> {
        let (model, point) = (self.model.clone(), position.coords.push(self.motion().point().z).into());
        match self.is_on_ground() {
            true => Self::park(model, world, position, yaw),
            false => Some(Self::launch(model, world, point, yaw, self.speed_through_fluid())),
        }
    }

    /// Advances by `duration` with the controls held.
    pub fn step(&mut self, controls: Controls, world: &World, duration: f64) {
        let (controls, step, sink) = (controls.clamped(), self.substep(duration), -self.body.velocity.z);
        self.fluid = LocalFluid::at(self.body.centre, self.model.medium(), world);
        for _ in 0..(duration / step).round() as usize {
            self.integrate(&controls, &world.ground, step);
        }
        self.touchdown = (self.is_on_ground() && self.is_aloft()).then_some(sink.max(0.0));
        self.time_aloft = if self.is_on_ground() { 0.0 } else { self.time_aloft + duration };
        self.blow = None;
    }

    fn integrate(&mut self, controls: &Controls, ground: &Ground, step: f64) {
        let (flow, model) = (self.immersion(), &*self.model);
        let demands = model.kind.demands(controls, &flow);
        for (index, (effector, demand)) in self.effectors.iter_mut().zip(demands).enumerate() {
            *effector += (demand - *effector) * step / (step + model.kind.lag(index));
        }
        let mut loads = model.loads(&flow, &self.effectors);
        if let Some(legs) = &model.legs {
            legs.bear(&mut self.feet, &self.body.frame(), controls, ground, step, &mut loads);
        }
        self.body.advance(&loads.solve_unsymmetric(), step);
    }

    fn immersion(&self) -> FluidRelativeState {
        let frame = RigidBody { velocity: self.body.velocity - self.fluid.velocity, ..self.body }.frame();
        FluidRelativeState {
            frame,
            density: self.fluid.density,
            depth: self.fluid.sea_level - frame.centre.z,
        }
    }

    /// What kind of craft it is.
    pub fn model(&self) -> &CraftModel {
        &self.model
    }

    /// How its autopilot may move it.
    pub fn envelope(&self) -> &MotionLimits {
        &self.model.envelope
    }

    /// The true motion of `base_link`.
    pub fn motion(&self) -> Motion {
        self.body.motion(self.model.whole.centre)
    }

    /// That of the wind or the current where it is.
    pub fn fluid_velocity(&self) -> Vector3<f64> {
        self.fluid.velocity
    }

    /// Its airspeed, or its speed through the water.
    fn speed_through_fluid(&self) -> f64 {
        (self.body.velocity - self.fluid.velocity).norm()
    }

    /// Whether any leg bears it.
    pub fn is_on_ground(&self) -> bool {
        self.feet.iter().any(|foot| foot.load > 0.0)
    }

    /// Where on the map each foot is that bears it.
    pub(crate) fn feet_on_ground(&self) -> impl Iterator<Item = Point2<f64>> {
        let arms = self.model.legs.iter().flat_map(legs::LandingGear::arms);
        let bearing = arms.zip(&self.feet).filter(|(_, foot)| foot.load > 0.0);
        bearing.map(|(arm, _)| (self.body.centre + self.body.rotation * arm).xy())
    }

    /// Whether no leg has borne it for longer than a bounce.
    pub fn is_aloft(&self) -> bool {
        self.time_aloft >= BOUNCE
    }

    /// The rate at which it sank, if it has come down on its legs during the last step.
    pub fn touchdown(&self) -> Option<f64> {
        self.touchdown
    }

    pub(crate) fn shaft_power(&self) -> Option<f64> {
        self.model.kind.shaft_power(self)
    }

    pub(crate) fn autopilot(&self) -> Box<dyn Autopilot> {
        self.model.kind.autopilot()
    }

    pub(crate) fn is_wrecked(&self, is_overturned: bool, world: &World) -> bool {
        let has_ditched = self.medium() == Medium::Air && world.depth_at(self.body.centre.z) > 0.0;
        let has_broken_legs =
            self.touchdown.zip(self.model.legs.as_ref()).is_some_and(|(sink, legs)| sink > legs.strength);
        has_ditched
            || has_broken_legs
            || self.blow.is_some_and(|blow| blow > HARDEST_BLOW)
            || is_overturned && (self.blow.is_some() || self.is_on_ground())
    }

    /// It may pass beyond the known ground while it is higher than all of that.
    pub(crate) fn is_on_site(&self, world: &World) -> bool {
        let point = self.motion().point();
        world.ground.at(point.xy()).is_some() || point.z > world.ground.base().bounds()[1].into()
    }
}

impl LocalFluid {
    fn at(point: Point3<f64>, medium: Medium, world: &World) -> Self {
        let weather = &world.environment;
        let (flow, density) = match medium {
            Medium::Water => (weather.current, SEA_WATER_DENSITY),
            _ => (weather.wind, world.air_at(point.z).density),
        };
        Self { velocity: flow.velocity(weather.unix_time), density, sea_level: world.depth_at(0.0) }
    }
}

impl Collider for Craft {
    fn medium(&self) -> Medium {
        self.model.medium()
    }

    fn motion(&self) -> Motion {
        self.motion()
    }

    fn hull(&self) -> &Hull {
        &self.model.hull
    }

    fn whole(&self) -> &MassProperties {
        &self.model.whole
    }

    fn touch_ground(&self, ground: &Ground, duration: f64, touches: &mut Vec<ContactPoint>) {
        self.model.hull.touch_ground(&self.motion(), std::iter::empty(), ground, duration, touches);
    }

    fn solids(&self) -> Vec<(Isometry3<f64>, &ConvexShape)> {
        let pose = self.motion().world_from_body;
        self.model.hull.solids.iter().map(|solid| (pose, solid)).collect()
    }

    fn solids_against(
        &self,
        _: &Object,
        _: &[[Point3<f64>; 3]],
        _: &Ground,
    ) -> Vec<(Isometry3<f64>, &ConvexShape)> {
        self.solids()
    }

    fn substep(&self, duration: f64) -> f64 {
        duration / (duration / LONGEST_STEP - 1e-9).ceil()
    }

    fn apply_impulse(&mut self, about: Point3<f64>, kick: SpatialVector, shift: SpatialVector) {
        self.body.apply_impulse(about, kick, shift);
        self.blow = Some(kick[0].norm());
    }
}

/// Between a body's axes and those in which coefficients are published: forward, right and down. It works both ways.
fn flipped(vector: Vector3<f64>) -> Vector3<f64> {
    Vector3::new(vector.x, -vector.y, -vector.z)
}

/// The world's up along a body's axes.
fn up(world_from_body: &Rotation3<f64>) -> Vector3<f64> {
    world_from_body.matrix().row(2).transpose()
}
