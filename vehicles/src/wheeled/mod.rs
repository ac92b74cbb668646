//! A wheeled vehicle: a rigid chassis on wheels that each spin, travel up and down, and may steer.

mod chassis;
mod powertrain;
mod suspension;
#[cfg(test)]
mod tests;
mod tyre;
mod wheel;

use std::sync::Arc;

use nalgebra::{Isometry3, Matrix3, Point2, Point3, UnitQuaternion, Vector3};
use world::{Motion, Solid, World};

use self::chassis::{Chassis, Loads};
use self::powertrain::Powertrain;
use self::wheel::Wheel;
use crate::contact::Screw;
use crate::{Controls, Gear, Model};

/// The longest integration step, in seconds. Wheel hop on the bump stops, at about 30 Hz, sets it.
const LONGEST_STEP: f64 = 0.0025;
/// Dry air at 20 °C and sea level, in kg/m³.
const AIR_DENSITY: f64 = 1.2041;

/// The state of one vehicle.
#[derive(Clone, Debug)]
pub struct Vehicle {
    model: Arc<Model>,
    chassis: Chassis,
    wheels: Vec<Wheel>,
    powertrain: Powertrain,
    /// The angle of a front wheel on the centre line.
    steering_angle: f64,
}

impl Vehicle {
    /// Parks a vehicle on the ground and lets it settle. `None` if a wheel would be out of bounds.
    pub fn park(model: Arc<Model>, world: &World, position: Point2<f64>, yaw: f64) -> Option<Self> {
        const SETTLING_TIME: f64 = 4.0;
        let mut vehicle = Self::at(model.clone(), resting_pose(&model, world, position, yaw)?);
        vehicle.step(Controls::PARKED, world, SETTLING_TIME);
        vehicle.set_speed(0.0);
        vehicle.is_on_site().then_some(vehicle)
    }

    /// A vehicle at rest at this pose, with its springs as on level ground.
    pub fn at(model: Arc<Model>, world_from_body: Isometry3<f64>) -> Self {
        Self {
            chassis: Chassis::at(world_from_body * model.chassis_centre, world_from_body.rotation),
            wheels: vec![Wheel::default(); model.corners.len()],
            powertrain: Powertrain::default(),
            steering_angle: 0.0,
            model,
        }
    }

    /// Sets it rolling straight ahead, in the gear for that speed.
    pub fn set_speed(&mut self, speed: f64) {
        self.chassis.velocity = self.chassis.rotation * Vector3::x() * speed;
        self.chassis.angular_velocity = Vector3::zeros();
        for (wheel, corner) in self.wheels.iter_mut().zip(&self.model.corners) {
            (wheel.spin, wheel.travel_speed) = (speed / corner.hub.z, 0.0);
        }
        self.powertrain = Powertrain::cruising(&self.model.spec.powertrain, self.driven_spin().0);
    }

    /// Advances by `duration` with the controls held.
    pub fn step(&mut self, controls: Controls, world: &World, duration: f64) {
        let steps = (duration / LONGEST_STEP - 1e-9).ceil();
        for _ in 0..steps as usize {
            self.integrate(controls.clamped(), world, duration / steps);
        }
    }

    fn integrate(&mut self, controls: Controls, world: &World, step: f64) {
        self.turn_wheels(controls.steer, step);
        let (spin, driven_count) = self.driven_spin();
        let Self { model, chassis, wheels, powertrain, .. } = self;
        let spec = &model.spec;
        let drive = powertrain.step(&spec.powertrain, controls, spin, step) / driven_count;
        let brake = controls.brake * *spec.brake_torque;

        let frame = chassis.frame();
        let mut loads = Loads::new(&spec.chassis, &frame);
        loads.push(frame.velocity * (-0.5 * AIR_DENSITY * *spec.chassis.drag_area * frame.velocity.norm()));
        for (pair, corners) in wheels.chunks_exact_mut(2).zip(model.corners.chunks_exact(2)) {
            let axle = &spec.axles[corners[0].axle];
            let bar = suspension::anti_roll(&axle.suspension, &pair[0], &pair[1]);
            for ((wheel, corner), bar) in pair.iter_mut().zip(corners).zip([bar, -bar]) {
                let arm = wheel.hub(corner) - model.chassis_centre;
                let ground = wheel.roll(
                    &spec.tyre,
                    world,
                    &frame,
                    arm,
                    [if axle.driven { drive } else { 0.0 }, brake],
                    step,
                );
                let strut = corner.sprung_load + bar + suspension::strut(&axle.suspension, wheel, step);
                wheel.slide = loads.add_wheel(&frame, arm, corner.mass, wheel.travel_speed, ground, strut);
            }
        }
        let acceleration = loads.solve();
        chassis.advance(&acceleration, step);
        for wheel in wheels {
            wheel.travel_speed += wheel.slide.acceleration(&acceleration) * step;
            wheel.travel += wheel.travel_speed * step;
        }
    }

    fn turn_wheels(&mut self, steer: f64, step: f64) {
        let (model, steering) = (&self.model, &self.model.spec.steering);
        let most = *steering.rate * step;
        let change = (steer * *steering.lock - self.steering_angle).clamp(-most, most);
        if change == 0.0 {
            return;
        }
        self.steering_angle += change;
        let curvature = libm::tan(self.steering_angle) / model.wheelbase();
        for (wheel, corner) in self.wheels.iter_mut().zip(&model.corners) {
            if model.spec.axles[corner.axle].steered {
                let towards_centre = 1.0 - *steering.ackermann * corner.hub.y * curvature;
                wheel.heading =
                    Vector3::new(towards_centre, (corner.hub.x - model.pivot_x()) * curvature, 0.0)
                        .normalize();
            }
        }
    }

    /// The mean spin of the driven wheels, which open differentials pass to the gearbox, and their number.
    fn driven_spin(&self) -> (f64, f64) {
        let wheels = self.wheels.iter().zip(&self.model.corners);
        let driven = wheels.filter(|(_, corner)| self.model.spec.axles[corner.axle].driven);
        let (sum, count) =
            driven.fold((0.0, 0.0), |(sum, count), (wheel, _)| (sum + wheel.spin, count + 1.0));
        (sum / count, count)
    }

    /// What kind of vehicle it is.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The true motion of `base_link`.
    pub fn motion(&self) -> Motion {
        let Chassis { centre, rotation, velocity, angular_velocity } = self.chassis;
        let arm = -self.model.chassis_centre.coords;
        Motion {
            world_from_body: Isometry3::from_parts((centre + rotation * arm).into(), rotation),
            velocity: rotation.inverse_transform_vector(&velocity) + angular_velocity.cross(&arm),
            angular_velocity,
        }
    }

    /// Where the steering is, from -1 to 1 as in [`Controls::steer`].
    pub fn steer(&self) -> f64 {
        self.steering_angle / *self.model.spec.steering.lock
    }

    /// The forward gear that the gearbox is in, counted from 1.
    pub fn gear(&self) -> usize {
        self.powertrain.gear() + 1
    }

    /// The load on each tyre: left then right, from the front.
    pub fn wheel_loads(&self) -> impl Iterator<Item = f64> {
        self.wheels.iter().map(|wheel| wheel.load)
    }

    /// Whether there is ground under every wheel.
    pub fn is_on_site(&self) -> bool {
        self.wheels.iter().all(|wheel| !wheel.is_out_of_bounds)
    }

    /// The force with which the engine would drive it, with the throttle shut and wide open.
    pub(crate) fn tractive_range(&self, gear: Gear) -> [f64; 2] {
        let torques = self.powertrain.torque_range(&self.model.spec.powertrain, gear, self.driven_spin().0);
        torques.map(|torque| torque / self.model.rolling_radius())
    }

    /// The boxes of the body and the wheels, each with the pose of the frame it is placed in.
    pub(crate) fn solids(&self) -> impl Iterator<Item = (Isometry3<f64>, &Solid)> {
        let world_from_body = self.motion().world_from_body;
        let wheels = self.wheels.iter().zip(&self.model.corners);
        let wheels = wheels
            .map(move |(wheel, corner)| (world_from_body * wheel.pose(corner), &self.model.wheel_solid));
        self.model.hull.solids.iter().map(move |solid| (world_from_body, solid)).chain(wheels)
    }

    /// Changes velocity and pose as a rigid body's, about a point of the world.
    pub(crate) fn jolt(&mut self, about: Point3<f64>, kick: Screw, shift: Screw) {
        let chassis = &mut self.chassis;
        let arm = chassis.centre - about;
        chassis.velocity += kick[0] + kick[1].cross(&arm);
        chassis.angular_velocity += chassis.rotation.inverse_transform_vector(&kick[1]);
        chassis.centre += shift[0] + shift[1].cross(&arm);
        chassis.rotation = UnitQuaternion::new(shift[1]) * chassis.rotation;
    }
}

/// The pose that follows the slope under the wheels, lifted until none is pressed in more than at rest.
fn resting_pose(model: &Model, world: &World, position: Point2<f64>, yaw: f64) -> Option<Isometry3<f64>> {
    let heights = |pose: Isometry3<f64>| -> Option<Vec<Point3<f64>>> {
        let feet = model.corners.iter().map(|corner| pose * Point3::new(corner.hub.x, corner.hub.y, 0.0));
        feet.map(|foot| Some(Point3::new(foot.x, foot.y, world.ground.at(foot.xy())?.height))).collect()
    };
    let level = Isometry3::new(position.coords.push(0.0), Vector3::z() * yaw);
    let feet = heights(level)?;
    let [front_left, front_right, .., back_left, back_right] = feet[..] else { return None };
    let up = (front_right - back_left).cross(&(front_left - back_right)).normalize();
    let forward = (level * Vector3::y()).cross(&up).normalize();
    let rotation =
        nalgebra::Rotation3::from_matrix_unchecked(Matrix3::from_columns(&[forward, up.cross(&forward), up]));
    let mut pose = Isometry3::from_parts(level.translation, rotation.into());
    let lifts = heights(pose)?
        .into_iter()
        .zip(&model.corners)
        .map(|(ground, corner)| ground.z - (pose * Point3::new(corner.hub.x, corner.hub.y, 0.0)).z);
    pose.translation.z = lifts.fold(f64::NEG_INFINITY, f64::max);
    Some(pose)
}
