//! From a twist to the speeds of the wheels, as a robot's base controller does it: without knowing the true motion.

use std::collections::VecDeque;

use crate::spec::{BaseControllerSpec, SteeringSpec};
use crate::{Controls, Gear, GroundModel, GroundVehicle, Twist};

/// Limits a twist and how quickly it changes, and sends it to the motors.
#[derive(Clone, Debug, Default)]
pub(crate) struct BaseController {
    /// The speed and the yaw rate that it last sent.
    last: Option<[f64; 2]>,
    /// Those that are on their way to the motors, the oldest first.
    sent: VecDeque<[f64; 2]>,
}

impl BaseController {
    pub fn follow(
        &mut self,
        spec: &BaseControllerSpec,
        twist: Twist,
        vehicle: &GroundVehicle,
        duration: f64,
    ) -> Controls {
        let model = vehicle.model();
        let within = |value: f64, most: Option<f64>| most.map_or(value, |most| value.clamp(-most, most));
        let towards = |from: f64, to: f64, [rising, falling]: [Option<f64>; 2]| {
            let rate = if (to - from) * from < 0.0 { falling.or(rising) } else { rising };
            from + within(to - from, rate.map(|rate| rate * duration))
        };
        let wanted_speed = within(model.allowed_speed(twist.speed), Some(model.governed_speed(usize::MAX)));
        let wanted_yaw_rate = within(twist.yaw_rate, spec.max_yaw_rate.map(|it| *it));
        let [speed, yaw_rate] = self.last.unwrap_or_else(|| vehicle.wheel_odometry());
        let before = [speed, yaw_rate];
        let limited = *self.last.insert([
            towards(speed, wanted_speed, [spec.acceleration, spec.deceleration].map(|it| Some(*it?))),
            towards(
                yaw_rate,
                wanted_yaw_rate,
                [spec.angular_acceleration, spec.angular_deceleration].map(|it| Some(*it?)),
            ),
        ]);
        let [speed, yaw_rate] =
            spec.delay.map_or(limited, |delay| self.delayed(limited, before, *delay / duration));

        // It goes by the radius and the track that it is told, which need not be the true ones.
        let scale = *model.spec.tyre.radius / model.odometry_radius();
        let steering_angle = match twist.steering_angle {
            None if twist.speed == 0.0 && twist.yaw_rate == 0.0 => None,
            None => Some(libm::atan(model.wheelbase() * twist.yaw_rate / twist.speed)),
            given => given,
        };
        let difference = yaw_rate * model.odometry_track() / (2.0 * model.half_track());
        vehicle.drive_wheels(Twist { steering_angle, ..Twist::level(speed * scale, difference * scale) })
    }

    /// What was sent so many steps ago. Until then, the motors go on as `before`.
    fn delayed(&mut self, now: [f64; 2], before: [f64; 2], steps: f64) -> [f64; 2] {
        if self.sent.is_empty() {
            self.sent.resize(steps as usize + 1, before);
        }
        self.sent.push_back(now);
        let (older, newer) = (self.sent.pop_front().unwrap_or(now), self.sent[0]);
        [0, 1].map(|part| newer[part] + (older[part] - newer[part]) * steps.fract())
    }
}

impl GroundModel {
    /// The highest speed forwards that its motors and any base controller allow.
    pub fn top_speed(&self) -> f64 {
        self.allowed_speed(self.governed_speed(usize::MAX))
    }

    /// As much of a speed as its base controller passes on.
    pub(crate) fn allowed_speed(&self, speed: f64) -> f64 {
        let Some(spec) = &self.spec.base_controller else { return speed };
        let [back, ahead] = [spec.max_reverse_speed.or(spec.max_speed), spec.max_speed];
        speed.clamp(back.map_or(f64::NEG_INFINITY, |most| -*most), ahead.map_or(f64::INFINITY, |most| *most))
    }

    /// The radius that turns the spin of a wheel into a speed, for the base controller and for odometry.
    pub(crate) fn odometry_radius(&self) -> f64 {
        *self.spec.base_controller.as_ref().and_then(|it| it.wheel_radius).unwrap_or(self.spec.tyre.radius)
    }

    /// The track that turns the difference between the sides into a yaw rate. It allows for the usual skid.
    pub(crate) fn odometry_track(&self) -> f64 {
        let given = self.spec.base_controller.as_ref().and_then(|it| it.track);
        given.map_or_else(|| 2.0 * self.half_track() / self.skid_efficiency(), |track| *track)
    }

    /// What the wheels would do if none slipped, with those of the left and the right side at these spins.
    pub fn twist_of_wheels(&self, [left, right]: [f64; 2], steering_angle: Option<f64>) -> Twist {
        let [left, right] = [left, right].map(|spin| spin * *self.spec.tyre.radius);
        let yaw_rate = (right - left) / (2.0 * self.half_track());
        let curvature = steering_angle.map_or(0.0, |angle| libm::tan(angle) / self.wheelbase());
        Twist {
            steering_angle,
            ..Twist::level(f64::midpoint(left, right) / self.mean_path_ratio(curvature), yaw_rate)
        }
    }

    /// How much further the driven wheels roll than the pivot does, on a path of this curvature.
    fn mean_path_ratio(&self, curvature: f64) -> f64 {
        self.shafts.iter().map(|shaft| shaft.drive_share * shaft.path_ratio(self.pivot_x(), curvature)).sum()
    }
}

impl GroundVehicle {
    /// The controls that make the motors hold the speeds of the wheels that would give a twist if nothing slipped.
    pub fn drive_wheels(&self, twist: Twist) -> Controls {
        let model = self.model();
        let top_speed = model.top_spin() * *model.spec.tyre.radius;
        let (speed, steer, is_turning) = match &model.spec.steering {
            SteeringSpec::Linkage(linkage) => {
                (twist.speed, twist.steering_angle.map_or(self.steer(), |angle| angle / *linkage.lock), false)
            }
            SteeringSpec::Skid(skid) => {
                // Both sides slow down alike, so that the curve stays the same.
                let excess =
                    ((twist.speed.abs() + twist.yaw_rate.abs() * model.half_track()) / top_speed).max(1.0);
                let yaw_rate = twist.yaw_rate / excess * model.rolling_radius() / *model.spec.tyre.radius;
                (twist.speed / excess, yaw_rate / *skid.turn_rate, yaw_rate != 0.0)
            }
        };
        let has_stopped = speed == 0.0 && !is_turning && self.tread_speed().abs() < 1e-3;
        let controls = Controls {
            throttle: speed.abs() / top_speed,
            brake: f64::from(u8::from(has_stopped)),
            steer,
            gear: if speed < 0.0 { Gear::Reverse } else { Gear::Drive },
            holds_speed: true,
            ..Controls::default()
        };
        controls.clamped()
    }

    /// The speed and the yaw rate that its encoders give. They are wrong by as much as the wheels slip.
    pub fn wheel_odometry(&self) -> [f64; 2] {
        let (model, radius) = (self.model(), self.model().odometry_radius());
        let speed = self.tread_speed() / model.rolling_radius() * radius;
        match &model.spec.steering {
            SteeringSpec::Linkage(linkage) => {
                let curvature = libm::tan(self.steer() * *linkage.lock) / model.wheelbase();
                let speed = speed / model.mean_path_ratio(curvature);
                [speed, speed * curvature]
            }
            SteeringSpec::Skid(_) => {
                let [left, right] = self.spins_of_sides();
                [speed, (right - left) * radius / model.odometry_track()]
            }
        }
    }
}
