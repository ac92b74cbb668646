//! From a wanted speed and turn to pedals and steering.

use nalgebra::Vector3;
use world::GRAVITY;

use crate::spec::{Acceleration, SteeringSpec};
use crate::{Controls, Gear, GroundVehicle, Twist};

/// Acceleration asked per unit of speed error, in 1/s.
const SPEED_GAIN: f64 = 2.5;
/// How fast it learns the drag, and the scrub of a skid turn, in 1/s.
const DRAG_LEARNING: f64 = 2.0;
const SCRUB_LEARNING: f64 = 4.0;
/// The hardest it accelerates and brakes, in m/s².
const ACCELERATION: f64 = 2.5;
const BRAKING: f64 = 4.0;
/// Below this speed, in m/s, the vehicle counts as standing.
const STANDING: f64 = 0.2;

/// Follows a [`Twist`]. It knows the vehicle's mass, engine and slope, and learns the remaining drag.
///
/// A vehicle whose wheels swivel cannot turn on the spot: asked to, it turns them and stays where it is.
#[derive(Clone, Debug, Default)]
pub struct TwistController {
    /// The forward acceleration that makes up for what the model leaves out.
    drag_trim: f64,
    /// The speed that the pedals should have brought about by now.
    expected_speed: Option<f64>,
    /// The skid steering that makes up likewise.
    scrub_trim: f64,
    gear: Gear,
    feedback: SpeedFeedback,
}

/// The speed that is held to the wanted one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum SpeedFeedback {
    #[default]
    WheelSpeed,
    GroundSpeed,
}

impl TwistController {
    /// How hard a vehicle that stands on level ground can be made to accelerate and to brake, in m/s².
    pub fn acceleration_limits(vehicle: &GroundVehicle) -> [f64; 2] {
        let model = vehicle.model();
        let drive = vehicle.tractive_range(Gear::Drive)[1] / model.mass();
        let rolling = GRAVITY * *model.spec().tyre.rolling_resistance;
        let controller = model.spec().base_controller.as_ref();
        let within =
            |limit: f64, allowed: Option<Acceleration>| allowed.map_or(limit, |allowed| limit.min(*allowed));
        [
            within((drive - rolling).clamp(0.0, ACCELERATION), controller.and_then(|it| it.acceleration)),
            within(
                (full_brake(vehicle) / model.mass()).min(BRAKING),
                controller.and_then(|it| it.deceleration.or(it.acceleration)),
            ),
        ]
    }

    /// The controls for the next `duration`. Like a real drive, it knows only the speed of the wheels.
    pub fn follow(&mut self, twist: Twist, vehicle: &GroundVehicle, duration: f64) -> Controls {
        self.control(twist, vehicle, SpeedFeedback::WheelSpeed, duration)
    }

    /// The same for a driver who knows the true speed over the ground, and so makes up for wheels that slip.
    pub fn follow_over_ground(&mut self, twist: Twist, vehicle: &GroundVehicle, duration: f64) -> Controls {
        self.control(twist, vehicle, SpeedFeedback::GroundSpeed, duration)
    }

    fn control(
        &mut self,
        twist: Twist,
        vehicle: &GroundVehicle,
        feedback: SpeedFeedback,
        duration: f64,
    ) -> Controls {
        if std::mem::replace(&mut self.feedback, feedback) != feedback {
            self.expected_speed = None;
        }
        let speed = vehicle.model().allowed_speed(twist.speed);
        // At a lower speed than it is asked for, it keeps to the same curve.
        let share = if speed == twist.speed || speed == 0.0 { 1.0 } else { speed / twist.speed };
        let (angle, twist) = (twist.steering_angle, Twist::level(speed, twist.yaw_rate * share));
        let steer = match (&vehicle.model().spec().steering, angle) {
            (SteeringSpec::Linkage(linkage), Some(angle)) => angle / *linkage.lock,
            _ => self.steer(twist, vehicle, duration),
        };
        Controls { steer, ..self.pedals(twist, vehicle, duration) }.clamped()
    }

    fn steer(&mut self, twist: Twist, vehicle: &GroundVehicle, duration: f64) -> f64 {
        let model = vehicle.model();
        match &model.spec().steering {
            // Keep to the curve while stopping.
            SteeringSpec::Linkage(_) if twist == Twist::default() => vehicle.steer(),
            SteeringSpec::Linkage(linkage) => {
                libm::atan(model.wheelbase() * twist.yaw_rate / twist.speed) / *linkage.lock
            }
            SteeringSpec::Skid(_) if twist == Twist::default() => {
                self.scrub_trim = 0.0;
                0.0
            }
            SteeringSpec::Skid(skid) => {
                let fastest = model.yaw_rate_at_full_steer(twist.speed);
                let nominal = (twist.yaw_rate / fastest).clamp(-1.0, 1.0);
                // While the servo is still on its way, the shortfall says nothing about scrub.
                if (nominal + self.scrub_trim - vehicle.steer()).abs() <= 2.0 * duration / *skid.response {
                    let shortfall = (twist.yaw_rate - vehicle.motion().angular_velocity.z) / *skid.turn_rate;
                    self.scrub_trim += SCRUB_LEARNING * shortfall * duration;
                }
                self.scrub_trim = (nominal + self.scrub_trim).clamp(-1.0, 1.0) - nominal;
                nominal + self.scrub_trim
            }
        }
    }

    fn pedals(&mut self, twist: Twist, vehicle: &GroundVehicle, duration: f64) -> Controls {
        let (model, motion) = (vehicle.model(), vehicle.motion());
        let speed = match self.feedback {
            SpeedFeedback::WheelSpeed => vehicle.tread_speed(),
            SpeedFeedback::GroundSpeed => motion.velocity.x,
        };
        let is_standing = speed.abs() < STANDING;
        let is_pivoting = twist != Twist::default() && is_pivoting(vehicle);
        let gear = self.gear_for(twist.speed, speed);
        let has_changed_gear = std::mem::replace(&mut self.gear, gear) != gear;
        let is_stopping = way(gear) * twist.speed <= 0.0 && !is_pivoting;
        if let Some(expected) = self.expected_speed.take() {
            self.drag_trim += DRAG_LEARNING * (expected - speed);
        }
        if is_stopping || has_changed_gear && !is_pivoting {
            self.drag_trim = 0.0;
        }
        if is_stopping && is_standing {
            return Controls { gear, ..Controls::PARKED };
        }

        let onward = if is_stopping { -BRAKING } else { way(gear) * SPEED_GAIN * (twist.speed - speed) };
        let wanted = way(gear) * onward.clamp(-BRAKING, ACCELERATION);
        let climb = (motion.world_from_body.rotation * Vector3::x()).z;
        let rolling =
            if twist.speed == 0.0 && is_pivoting { 0.0 } else { *model.spec().tyre.rolling_resistance };
        let force = model.mass() * (wanted + self.drag_trim + GRAVITY * (climb + way(gear) * rolling));
        let gear = if is_pivoting { gear_of(force) } else { gear };

        let [coasting, flat_out] = vehicle.tractive_range(gear);
        let full_brake = full_brake(vehicle);
        let throttle = (way(gear) * force - coasting) / (flat_out - coasting).max(f64::MIN_POSITIVE);
        let brake = (coasting - way(gear) * force) / full_brake.max(f64::MIN_POSITIVE);
        // What the pedals cannot give is not expected, so the drag is learnt rightly even while they are at their stops.
        let given = way(gear) * (way(gear) * force).min(flat_out).max(coasting - full_brake);
        self.expected_speed = Some(speed + (wanted + (given - force) / model.mass()) * duration);
        Controls { throttle: if is_stopping { 0.0 } else { throttle }, brake, gear, ..Controls::default() }
    }

    /// It stops before it changes direction.
    fn gear_for(&self, wanted_speed: f64, speed: f64) -> Gear {
        // Rolling back on a hill start is not reversing.
        let is_in_wanted_gear = wanted_speed * way(self.gear) > 0.0;
        gear_of(if speed.abs() < STANDING || is_in_wanted_gear { wanted_speed } else { speed })
    }
}

/// Whether the sides of a skid-steered vehicle run opposite ways, or nearly. Brakes then only hinder the turn,
/// so the powertrain must do all the slowing too.
fn is_pivoting(vehicle: &GroundVehicle) -> bool {
    let SteeringSpec::Skid(skid) = &vehicle.model().spec().steering else { return false };
    vehicle.tread_speed().abs()
        < STANDING + vehicle.steer().abs() * *skid.turn_rate * vehicle.model().half_track()
}

/// The force of all its brakes.
fn full_brake(vehicle: &GroundVehicle) -> f64 {
    let model = vehicle.model();
    let braked = model.corners.iter().filter(|corner| !corner.is_caster).count();
    *model.spec().brake_torque * braked as f64 / model.rolling_radius()
}

fn gear_of(direction: f64) -> Gear {
    if direction < 0.0 { Gear::Reverse } else { Gear::Drive }
}

/// 1 forward and -1 backward.
fn way(gear: Gear) -> f64 {
    if gear == Gear::Reverse { -1.0 } else { 1.0 }
}
