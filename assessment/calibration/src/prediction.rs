//! What a model does with the commands of a window. It is stepped as a mission steps it.

use std::sync::Arc;

use nalgebra::{Isometry2, Vector3};
use rayon::prelude::*;
use vehicle_trials::courses;
use vehicles::{GroundModel, Twist, Vehicle, resolve_contacts};
use world::cover::Surface;
use world::{Motion, Tick, World};

use crate::start::Start;
use crate::window::{ROWS, STEP, TICKS_PER_ROW, Window, relative};

/// What belongs to a log, and not to its vehicle. The ground is taken to be level and hard.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Conditions {
    /// That of the surface.
    pub friction: f64,
    /// Likewise.
    pub rolling_resistance: f64,
    /// Likewise.
    pub slip_stiffness: f64,
    /// How much of the yaw moment from ruts and slopes at the start of a window lasts through it.
    pub lasting_disturbance: f64,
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
            slip_stiffness: surface.slip_stiffness,
            lasting_disturbance: 0.0,
            pose_delay: 0.0,
        }
    }

    fn world(&self) -> World {
        let mut world = courses::course([1000.0; 2], 250.0, |_| 0.0);
        let surface = &mut world.cover.surfaces[0];
        (surface.friction, surface.rolling_resistance) = ([self.friction; 2], self.rolling_resistance);
        surface.slip_stiffness = self.slip_stiffness;
        world
    }
}

/// For each row of a window.
#[derive(Default)]
pub(crate) struct Prediction {
    /// x, y and yaw, as the log would have them, with its delay.
    pub poses: Vec<Vector3<f64>>,
    /// With no delay.
    pub yaws: Vec<f64>,
    pub yaw_rates: Vec<f64>,
    /// Of the left and the right wheels.
    pub spins: Vec<[f64; 2]>,
    /// For each tick.
    motions: Vec<Motion>,
}

impl Prediction {
    /// One for each window.
    pub fn all(model: &Arc<GroundModel>, conditions: Conditions, windows: &[Window]) -> Vec<Self> {
        let world = conditions.world();
        windows.par_iter().map(|window| Self::new(model, &world, conditions, window)).collect()
    }

    fn new(model: &Arc<GroundModel>, world: &World, conditions: Conditions, window: &Window) -> Self {
        let Start { vehicle, mut controller, disturbance } =
            Start::of(window, model, world, conditions.lasting_disturbance);
        let mut vehicle = [Vehicle::Ground(vehicle)];
        let (mut motions, mut spins) = (vec![vehicle[0].motion()], Vec::new());
        for (row, &[speed, yaw_rate]) in window.commands.iter().enumerate() {
            let wheels: Vec<_> = vehicle[0].wheels().map(|wheel| wheel.spin).collect();
            let driven =
                model.spec().axles.iter().position(|axle| axle.caster.is_none() && axle.driven).unwrap_or(0);
            spins.push([wheels[2 * driven], wheels[2 * driven + 1]]);
            let disturbance = disturbance * likeness(spins[0], spins[row]);
            for _ in 0..if row + 1 < ROWS { TICKS_PER_ROW } else { 0 } {
                let controls = controller.follow(Twist::level(speed, yaw_rate), &vehicle[0], Tick::DURATION);
                vehicle[0].step(controls, world, Tick::DURATION);
                if let [Vehicle::Ground(vehicle)] = &mut vehicle {
                    vehicle.add_yaw_rate(disturbance);
                }
                resolve_contacts(&mut vehicle, &[], world, Tick::DURATION);
                motions.push(vehicle[0].motion());
            }
        }
        let yaw_rates = motions.iter().step_by(TICKS_PER_ROW).map(|it| it.angular_velocity.z).collect();
        let mut prediction = Self { yaw_rates, spins, motions, ..Self::default() };
        prediction.yaws = prediction.poses_late_by(0.0).iter().map(|pose| pose.z).collect();
        prediction.poses = prediction.poses_late_by(conditions.pose_delay);
        prediction
    }

    pub fn poses_late_by(&self, delay: f64) -> Vec<Vector3<f64>> {
        let at = |row: usize| {
            let time = row as f64 * STEP - delay;
            let tick = (time / Tick::DURATION + 1e-6).max(0.0) as usize;
            let motion = self.motions[tick].extrapolated(time - tick as f64 * Tick::DURATION);
            Isometry2::new(motion.position().coords, motion.yaw())
        };
        relative(&(0..ROWS).map(at).collect::<Vec<_>>())
    }

    /// That of a robot which does at once what it is told, within the limits of a model's speed and yaw rate.
    pub fn ideal(model: &GroundModel, window: &Window) -> Self {
        let controller = model.spec().base_controller.as_ref();
        let fastest_turn = controller.and_then(|it| it.max_yaw_rate).map_or(f64::INFINITY, |rate| *rate);
        // The motors run out a little above the speed that a data sheet gives.
        let fastest = controller.and_then(|it| it.max_speed).map_or(model.top_speed() / 1.02, |speed| *speed);
        let (mut pose, mut ideal) = (Vector3::<f64>::zeros(), Self::default());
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

/// From 1 to 0. A disturbance belongs to one manoeuvre, so it fades as the spins of the wheels change.
fn likeness([left, right]: [f64; 2], now: [f64; 2]) -> f64 {
    (1.0 - ((now[0] - left).abs() + (now[1] - right).abs()) / (left.abs() + right.abs() + 0.1)).max(0.0)
}
