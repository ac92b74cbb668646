//! The state in which a model begins a window. A log gives the speeds; the rest must be worked out.

use std::sync::Arc;

use nalgebra::{Rotation2, Vector2};
use vehicles::spec::SteeringSpec;
use vehicles::{Controls, GroundModel, GroundVehicle, Twist, Vehicle, VehicleController};
use world::cover::Surface;
use world::{Tick, World};

use crate::window::{STEP, TICKS_PER_ROW, Window};

pub(crate) struct Start {
    pub vehicle: GroundVehicle,
    pub controller: VehicleController,
    /// The yaw rate that ruts and slopes add in a tick.
    pub disturbance: f64,
}

impl Start {
    /// `lasting` is the share of the disturbance that is kept.
    pub fn of(window: &Window, model: &Arc<GroundModel>, world: &World, lasting: f64) -> Self {
        let spins = window.spins.as_ref().map(|spins| spins[0]);
        let mut vehicle = GroundVehicle::under_way(model.clone(), window.start, spins);
        if let Some(velocity) = sliding_velocity(window, model, world.cover.surfaces[0].friction[0]) {
            vehicle.set_ground_velocity(velocity.into());
        }
        let (controller, controls) = caught_up(&vehicle, window);
        // Without the measured spins of the wheels, nothing says that the vehicle turns otherwise than they imply.
        let disturbance = match spins.filter(|_| lasting > 0.0) {
            Some(_) => lasting * hold_yaw_rate(&mut vehicle.clone(), controls, world, 80),
            None => 0.0,
        };
        hold_yaw_rate(&mut vehicle, controls, world, 20);
        // With the yaw rate held to the end, the noise of the gyro would become a load on the motors.
        for _ in 0..30 {
            vehicle.step_with_wheels_held(controls, world);
            vehicle.add_yaw_rate(disturbance);
        }
        vehicle.add_yaw_rate(window.start[1] - vehicle.motion().angular_velocity.z);
        Self { vehicle, controller, disturbance }
    }
}

/// On slippery ground, the wheels do not tell how a skid-steered vehicle moves. That follows from what they did before, since
/// each has dragged it along with no more than its friction.
fn sliding_velocity(window: &Window, model: &GroundModel, friction: f64) -> Option<Vector2<f64>> {
    /// On more friction, a vehicle follows its wheels within the time that it is given to settle.
    const SLIPPERY: f64 = 0.4;
    let (spec, ([left, right], _)) = (model.spec(), *window.earlier_motion.first()?);
    if friction > SLIPPERY || !matches!(spec.steering, SteeringSpec::Skid(_)) {
        return None;
    }
    let most = *spec.tyre.along.friction[0] * friction / Surface::REFERENCE_FRICTION * world::GRAVITY * STEP;
    let axles: Vec<_> = spec.axles.iter().filter(|axle| axle.caster.is_none()).collect();
    let mut velocity = Vector2::x() * f64::midpoint(left, right) * *spec.tyre.radius;
    for (spins, yaw_rate) in &window.earlier_motion {
        let wheels =
            axles.iter().flat_map(|axle| [(*axle.x, *axle.track / 2.0, 0), (*axle.x, -*axle.track / 2.0, 1)]);
        let drag = |(x, y, side): (f64, f64, usize)| {
            let sliding =
                velocity + Vector2::new(-yaw_rate * y - spins[side] * *spec.tyre.radius, yaw_rate * x);
            sliding.cap_magnitude(most)
        };
        velocity -= wheels.map(drag).sum::<Vector2<f64>>() / (2 * axles.len()) as f64;
        velocity = Rotation2::new(-yaw_rate * STEP) * velocity;
    }
    Some(velocity)
}

/// Steps a vehicle with its wheels and its yaw rate held. The result is the yaw rate that it then lacks after each tick.
fn hold_yaw_rate(vehicle: &mut GroundVehicle, controls: Controls, world: &World, ticks: usize) -> f64 {
    let yaw_rate = vehicle.motion().angular_velocity.z;
    (0..ticks).fold(0.0, |mean, _| {
        vehicle.step_with_wheels_held(controls, world);
        let lacking = yaw_rate - vehicle.motion().angular_velocity.z;
        vehicle.add_yaw_rate(lacking);
        mean + (lacking - mean) / 8.0
    })
}

/// A base controller is given the commands before a window, since its ramps and its delay remember them. Without those, it
/// is taken to ask for what the wheels do.
fn caught_up(ground: &GroundVehicle, window: &Window) -> (VehicleController, Controls) {
    let (mut controller, vehicle) = (VehicleController::default(), Vehicle::Ground(ground.clone()));
    let earlier =
        if ground.model().spec().base_controller.is_some() { &window.earlier_commands[..] } else { &[] };
    let mut follow = |[speed, yaw_rate]: [f64; 2]| {
        controller.follow(Twist::level(speed, yaw_rate), &vehicle, Tick::DURATION)
    };
    let ticks = earlier.iter().flat_map(|command| [*command; TICKS_PER_ROW]);
    let last = ticks.fold(None, |_, command| Some(follow(command)));
    let controls = last.unwrap_or_else(|| follow(ground.wheel_odometry()));
    (controller, controls)
}
