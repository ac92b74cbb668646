//! What a model does with the commands of a window. It is stepped as a mission steps it.

use std::sync::Arc;

use nalgebra::{Isometry2, Vector3};
use rayon::prelude::*;
use vehicle_trials::courses;
use vehicles::{Controls, GroundModel, GroundVehicle, Twist, Vehicle, VehicleController, resolve_contacts};
use world::cover::Surface;
use world::{Motion, Tick, World};

use crate::window::{ROWS, STEP, Window, relative};

const TICKS_PER_ROW: usize = (STEP * Tick::PER_SECOND as f64) as usize;

/// What belongs to a log, and not to its vehicle. The ground is taken to be level and hard.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Conditions {
    /// That of the surface.
    pub friction: f64,
    /// Likewise.
    pub rolling_resistance: f64,
    /// How late the log's poses are.
    #[serde(rename = "pose_delay_s")]
    pub pose_delay: f64,
}

impl Conditions {
    /// On a dry surface, with poses that are on time.
    pub fn on(surface: &Surface) -> Self {
        Self {
            friction: surface.friction[0],
            rolling_resistance: surface.rolling_resistance,
            pose_delay: 0.0,
        }
    }

    fn world(&self) -> World {
        let mut world = courses::course([1000.0; 2], 250.0, |_| 0.0);
        let surface = &mut world.cover.surfaces[0];
        (surface.friction, surface.rolling_resistance) = ([self.friction; 2], self.rolling_resistance);
        world
    }
}

/// For each row of a window.
pub(crate) struct Prediction {
    /// x, y and yaw, as the log would have them, with its delay.
    pub poses: Vec<Vector3<f64>>,
    /// With no delay.
    pub yaws: Vec<f64>,
    pub yaw_rates: Vec<f64>,
    /// Of the left and the right wheels.
    pub spins: Vec<[f64; 2]>,
}

impl Prediction {
    /// One for each window.
    pub fn all(model: &Arc<GroundModel>, conditions: Conditions, windows: &[Window]) -> Vec<Self> {
        let world = conditions.world();
        windows.par_iter().map(|window| Self::new(model, &world, conditions.pose_delay, window)).collect()
    }

    fn new(model: &Arc<GroundModel>, world: &World, pose_delay: f64, window: &Window) -> Self {
        let spins = window.spins.as_ref().map(|spins| spins[0]);
        let mut vehicle = [Vehicle::Ground(GroundVehicle::under_way(model.clone(), window.start, spins))];
        let mut controller = VehicleController::default();
        let controls = Self::catch_up(&mut controller, &vehicle[0], window);
        if let [Vehicle::Ground(vehicle)] = &mut vehicle {
            vehicle.settle(controls, world);
        }
        let (mut motions, mut spins) = (vec![vehicle[0].motion()], Vec::new());
        for (row, &[speed, yaw_rate]) in window.commands.iter().enumerate() {
            let wheels: Vec<_> = vehicle[0].wheels().map(|wheel| wheel.spin).collect();
            let driven =
                model.spec().axles.iter().position(|axle| axle.caster.is_none() && axle.driven).unwrap_or(0);
            spins.push([wheels[2 * driven], wheels[2 * driven + 1]]);
            for _ in 0..if row + 1 < ROWS { TICKS_PER_ROW } else { 0 } {
                let controls = controller.follow(Twist::level(speed, yaw_rate), &vehicle[0], Tick::DURATION);
                vehicle[0].step(controls, world, Tick::DURATION);
                resolve_contacts(&mut vehicle, &[], world, Tick::DURATION);
                motions.push(vehicle[0].motion());
            }
        }
        let planar = |motion: Motion| Isometry2::new(motion.position().coords, motion.yaw());
        let at = |time: f64| {
            let tick = (time / Tick::DURATION + 1e-6).max(0.0) as usize;
            planar(motions[tick].extrapolated(time - tick as f64 * Tick::DURATION))
        };
        let late_by =
            |delay: f64| relative(&(0..ROWS).map(|row| at(row as f64 * STEP - delay)).collect::<Vec<_>>());
        Self {
            poses: late_by(pose_delay),
            yaws: late_by(0.0).iter().map(|pose| pose.z).collect(),
            yaw_rates: motions
                .iter()
                .step_by(TICKS_PER_ROW)
                .map(|motion| motion.angular_velocity.z)
                .collect(),
            spins,
        }
    }

    /// Gives a base controller the commands before a window, since its ramps and its delay remember them. Without those,
    /// it is taken to ask for what the wheels do. The result is its controls at the start of the window.
    fn catch_up(controller: &mut VehicleController, vehicle: &Vehicle, window: &Window) -> Controls {
        let Some(ground) = vehicle.as_ground() else { return Controls::default() };
        let earlier =
            if ground.model().spec().base_controller.is_some() { &window.earlier_commands[..] } else { &[] };
        let mut follow = |[speed, yaw_rate]: [f64; 2]| {
            controller.follow(Twist::level(speed, yaw_rate), vehicle, Tick::DURATION)
        };
        let ticks = earlier.iter().flat_map(|command| [*command; TICKS_PER_ROW]);
        let last = ticks.fold(None, |_, command| Some(follow(command)));
        last.unwrap_or_else(|| follow(ground.wheel_odometry()))
    }

    /// That of a robot which does at once what it is told, within the limits of a model's speed and yaw rate.
    pub fn ideal(model: &GroundModel, window: &Window) -> Self {
        let controller = model.spec().base_controller.as_ref();
        let fastest_turn = controller.and_then(|it| it.max_yaw_rate).map_or(f64::INFINITY, |rate| *rate);
        // The motors run out a little above the speed that a data sheet gives.
        let fastest = controller.and_then(|it| it.max_speed).map_or(model.top_speed() / 1.02, |speed| *speed);
        let (mut pose, mut ideal) =
            (Vector3::<f64>::zeros(), Self { poses: vec![], yaws: vec![], yaw_rates: vec![], spins: vec![] });
        for [speed, yaw_rate] in &window.commands {
            let (speed, yaw_rate) =
                (speed.clamp(-fastest, fastest), yaw_rate.clamp(-fastest_turn, fastest_turn));
            ideal.poses.push(pose);
            ideal.yaws.push(pose.z);
            ideal.yaw_rates.push(yaw_rate);
            let course = pose.z + yaw_rate * STEP / 2.0;
            pose += Vector3::new(speed * libm::cos(course), speed * libm::sin(course), yaw_rate) * STEP;
        }
        ideal
    }
}
