//! Odometry: the true motion of `base_link`, or dead reckoning that drifts.

use input::{Fault, quantity};
use nalgebra::{Isometry3, Matrix3, Point2, UnitQuaternion, Vector3};
use serde::Deserialize;
use world::{Motion, Tick};

use crate::noise::{Lag, normal_vector};
use crate::settings::{Delay, Distance};
use crate::{Frame, Instrument, Kind, Measurement, Odometry, Output, Sensor, View};

quantity!(Angle: ANGLE, 0.0..=0.5);
quantity!(Speed: SPEED, 0.0..=10.0);
quantity!(TurnRate: ANGULAR_SPEED, 0.0..=2.0);

/// Drift is given for this distance, in metres, and grows with its square root.
const DRIFT_DISTANCE: f64 = 100.0;

sensor_spec!(OdometrySpec {
    #[serde(default)]
    drift: DriftSpec,
    #[serde(default)]
    noise: NoiseSpec,
    /// Of the velocities.
    lag: Option<Delay>,
});

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct DriftSpec {
    position: Option<Distance>,
    heading: Option<Angle>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct NoiseSpec {
    velocity: Option<Speed>,
    angular_velocity: Option<TurnRate>,
}

#[derive(Clone)]
struct Odometer {
    /// The variance that x, y and yaw gain in a metre.
    drift: Vector3<f64>,
    noise: [f64; 2],
    lags: [Lag; 2],
    odom_from_map: Isometry3<f64>,
    covariance: Matrix3<f64>,
    last_position: Option<Point2<f64>>,
}

impl OdometrySpec {
    pub fn build(&self) -> Result<Sensor, Fault> {
        let (position, heading) =
            (self.drift.position.map_or(0.0, |it| *it), self.drift.heading.map_or(0.0, |it| *it));
        let drifts = position > 0.0 || heading > 0.0;
        if drifts && self.on_demand {
            return Err(Fault::new("odometry that drifts has to run all the time").help("remove `on_demand`"));
        }
        let odometer = Odometer {
            drift: Vector3::new(position, position, heading)
                .map(|deviation| deviation * deviation / DRIFT_DISTANCE),
            noise: [
                self.noise.velocity.map_or(0.0, |it| *it),
                self.noise.angular_velocity.map_or(0.0, |it| *it),
            ],
            lags: [Lag::new(self.lag); 2],
            odom_from_map: Isometry3::identity(),
            covariance: Matrix3::zeros(),
            last_position: None,
        };
        Ok(Sensor {
            outputs: vec![Output { topic: String::new(), kind: Kind::Odometry, frame: Frame::Odom }],
            aid: (!drifts).then_some("ideal_odometry"),
            ..self.sensor("odom", 50.0, odometer)
        })
    }
}

impl Instrument for Odometer {
    fn measure(&mut self, view: &View) -> Vec<Measurement> {
        let truth = view.scene.track.motion(Tick(0));
        let mut random = view.random(0);
        let step =
            truth.position() - self.last_position.replace(truth.position()).unwrap_or(truth.position());
        if self.drift != Vector3::zeros() {
            let variances = self.drift * step.norm();
            let error = normal_vector(&mut random, variances.map(f64::sqrt));
            let here = self.odom_from_map * truth.world_from_body;
            self.odom_from_map.append_rotation_wrt_point_mut(
                &UnitQuaternion::new(Vector3::z() * error.z),
                &here.translation.vector.into(),
            );
            self.odom_from_map.translation.vector += error.xy().push(0.0);
            // An error of heading so far has turned this step aside.
            let stride = self.odom_from_map * step.push(0.0);
            let carried = Matrix3::new(1.0, 0.0, -stride.y, 0.0, 1.0, stride.x, 0.0, 0.0, 1.0);
            self.covariance =
                carried * self.covariance * carried.transpose() + Matrix3::from_diagonal(&variances);
        }
        let mut sensed = |part: usize, truth: Vector3<f64>| {
            self.lags[part].follow(truth, view.elapsed)
                + normal_vector(&mut random, Vector3::repeat(self.noise[part]))
        };
        let (velocity, angular_velocity) = (sensed(0, truth.velocity), sensed(1, truth.angular_velocity));
        vec![Measurement::Odometry(Odometry {
            motion: Motion {
                world_from_body: self.odom_from_map * truth.world_from_body,
                velocity,
                angular_velocity,
            },
            pose_covariance: self.covariance,
            twist_variances: self.noise.map(|deviation| deviation * deviation),
        })]
    }

    fn odom_from_map(&self) -> Option<Isometry3<f64>> {
        Some(self.odom_from_map)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::fixtures::{Rig, circling, level};

    #[test]
    fn over_many_runs_the_drift_is_what_the_covariance_says() {
        let rig = Rig::new("odometry: {rate: 5 Hz, drift: {position: 0.3 m, heading: 1 deg}}", level());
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
}
