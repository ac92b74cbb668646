//! Odometry: the true motion of `base_link`, or dead reckoning that drifts.

use config::{InputError, quantity};
use nalgebra::{Isometry3, Vector3};
use schemars::JsonSchema;
use serde::Deserialize;
use world::{Motion, Tick};

use crate::drift::OdometryDrift;
use crate::noise::{LowPassFilter, normal_vector};
use crate::settings::{Delay, Distance};
use crate::{
    Measurement, MeasurementKind, Odometry, OutputFrame, Sensor, SensorKind, SensorModel, SensorOutput,
    SensorView, aids,
};

quantity!(Angle: ANGLE, 0.0..=0.5);
quantity!(Speed: SPEED, 0.0..=10.0);
quantity!(TurnRate: ANGULAR_SPEED, 0.0..=2.0);

const IDEAL_ODOMETRY: &str = "ideal_odometry";
/// The aid of odometry that drifts: it does so only in the horizontal plane.
pub const IDEAL_HEIGHT_AND_TILT: &str = "ideal_height_and_tilt";

sensor_spec!(OdometrySpec {
    #[serde(default)]
    drift: DriftSpec,
    #[serde(default)]
    noise: NoiseSpec,
    /// Of the velocities.
    lag: Option<Delay>,
});

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DriftSpec {
    position: Option<Distance>,
    heading: Option<Angle>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NoiseSpec {
    velocity: Option<Speed>,
    angular_velocity: Option<TurnRate>,
}

#[derive(Clone)]
struct Odometer {
    drift: OdometryDrift,
    noise: [f64; 2],
    lags: [LowPassFilter; 2],
}

impl OdometrySpec {
    pub fn build(&self) -> Result<Sensor, InputError> {
        let (position, heading) =
            (self.drift.position.map_or(0.0, |it| *it), self.drift.heading.map_or(0.0, |it| *it));
        let drifts = position > 0.0 || heading > 0.0;
        if drifts && self.on_demand {
            return Err(
                InputError::new("odometry that drifts has to run all the time").help("remove `on_demand`")
            );
        }
        let odometer = Odometer {
            drift: OdometryDrift::new(position, heading),
            noise: [
                self.noise.velocity.map_or(0.0, |it| *it),
                self.noise.angular_velocity.map_or(0.0, |it| *it),
            ],
            lags: [LowPassFilter::new(self.lag); 2],
        };
        Ok(Sensor {
            outputs: vec![SensorOutput {
                topic: String::new(),
                kind: MeasurementKind::Odometry,
                frame: OutputFrame::Odom,
            }],
            aids: aids([
                (!drifts, IDEAL_ODOMETRY),
                (drifts, IDEAL_HEIGHT_AND_TILT),
                (drifts && heading == 0.0, "ideal_heading"),
                (drifts && position == 0.0, "ideal_speed"),
            ]),
            ..self.sensor(SensorKind::Odometry, 50.0, odometer)
        })
    }
}

impl Sensor {
    /// Whether it is odometry that tells the true pose.
    pub fn is_ideal_odometry(&self) -> bool {
        self.aids.contains(&IDEAL_ODOMETRY)
    }
}

impl SensorModel for Odometer {
    fn measure(&mut self, view: &SensorView) -> Vec<Measurement> {
        let mut random = view.random(0);
        let reckoned = self.drift.follow(view.scene.track.motion(Tick(0)), &mut random);
        let mut sensed = |part: usize, rate: Vector3<f64>| {
            self.lags[part].follow(rate, view.elapsed)
                + normal_vector(&mut random, Vector3::repeat(self.noise[part]))
        };
        let (velocity, angular_velocity) =
            (sensed(0, reckoned.velocity), sensed(1, reckoned.angular_velocity));
        let [linear, angular] = self.noise.map(|deviation| deviation * deviation);
        let [x, y, yaw] = self.drift.twist_variances(&reckoned).into();
        vec![Measurement::Odometry(Odometry {
            motion: Motion { velocity, angular_velocity, ..reckoned },
            pose_covariance: self.drift.pose_covariance(),
            twist_variances: [linear + x, linear + y, linear, angular, angular, angular + yaw],
        })]
    }

    fn odom_from_map(&self) -> Option<Isometry3<f64>> {
        Some(self.drift.odom_from_map)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use nalgebra::{Matrix3, Rotation2};

    use super::*;
    use crate::fixtures::{SensorTestRig, circling, level};

    #[test]
    fn over_many_runs_the_drift_is_what_the_covariance_says() {
        let rig =
            SensorTestRig::new("odometry: {rate: 5 Hz, drift: {position: 0.3 m, heading: 1 deg}}", level());
        let (drive, runs) = (circling(10.0, 0.1), 1500);
        let (mut measured, mut stated) = (Matrix3::zeros(), Matrix3::zeros());
        for seed in 0..runs {
            let Some((tick, Measurement::Odometry(odometry))) = rig.run(seed, 12.0, &drive).pop() else {
                panic!()
            };
            let (truth, reckoned) = (drive(tick.seconds()), odometry.motion);
            let error = (reckoned.position() - truth.position()).push(reckoned.yaw() - truth.yaw());
            measured += error * error.transpose() / runs as f64;
            stated += odometry.pose_covariance / runs as f64;
        }
        assert_relative_eq!(measured, stated, max_relative = 0.12);
        assert_relative_eq!(stated.m33.sqrt().to_degrees(), 1.2_f64.sqrt(), max_relative = 0.01);
    }

    fn drive(seed: u64, seconds: f64) -> Vec<Odometry> {
        let rig = SensorTestRig::new("odometry: {drift: {position: 3 m, heading: 3 deg}}", level());
        let measurements = rig.run(seed, seconds, &circling(8.0, 0.05)).into_iter();
        measurements.map(|(_, it)| if let Measurement::Odometry(it) = it { it } else { panic!() }).collect()
    }

    #[test]
    fn the_integral_of_the_twist_follows_the_drifting_pose_and_not_the_true_track() {
        let mut worst_drift = 0.0_f64;
        for seed in 0..10 {
            let all = drive(seed, 25.0);
            let (mut position, mut yaw) = (all[0].motion.position(), all[0].motion.yaw());
            for Odometry { motion, .. } in &all[1..] {
                let turn = 0.02 * motion.angular_velocity.z;
                position += Rotation2::new(yaw + turn / 2.0) * motion.velocity.xy() * 0.02;
                yaw += turn;
                assert!((position - motion.position()).norm() < 0.05 && (yaw - motion.yaw()).abs() < 1e-4);
            }
            worst_drift = worst_drift.max((position - circling(8.0, 0.05)(25.0).position()).norm());
        }
        assert!(worst_drift > 5.0);
    }

    #[test]
    fn the_twist_has_its_stated_variance_and_no_covariance_tells_the_true_motion() {
        let last: Vec<_> = (0..1000).filter_map(|seed| drive(seed, 0.2).pop()).collect();
        let mean = |of: &dyn Fn(&Odometry) -> f64| last.iter().map(of).sum::<f64>() / last.len() as f64;
        let speed_error = mean(&|it| (it.motion.velocity.x - 8.0).powi(2));
        let turn_error = mean(&|it| (it.motion.angular_velocity.z - 0.05).powi(2));
        assert_relative_eq!(speed_error, mean(&|it| it.twist_variances[0]), max_relative = 0.15);
        assert_relative_eq!(turn_error, mean(&|it| it.twist_variances[5]), max_relative = 0.15);
        assert_ne!(last[0].pose_covariance.m33, last[1].pose_covariance.m33);
        assert_ne!(last[0].twist_variances, last[1].twist_variances);
    }
}
