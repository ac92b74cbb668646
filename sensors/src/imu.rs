//! An inertial unit. Each sample is the mean since the one before, so that summing samples gives the true change.

use config::{InputError, quantity};
use nalgebra::{Point3, UnitQuaternion, Vector3};
use schemars::JsonSchema;
use serde::Deserialize;
use world::{GRAVITY, Motion, Tick};

use crate::noise::{LowPassFilter, normal_vector};
use crate::settings::{Delay, MountSpec};
use crate::{
    Imu, Measurement, MeasurementKind, MotionHistory, Sensor, SensorKind, SensorModel, SensorOutput,
    SensorView, aids,
};

quantity!(Angle: ANGLE, 0.0..=0.5);
quantity!(TurnRate: ANGULAR_SPEED, 0.0..=2.0);
quantity!(Acceleration: ACCELERATION, 0.0..=20.0);

sensor_spec!(ImuSpec {
    #[serde(default)]
    mount: MountSpec,
    /// Of each sample.
    #[serde(default)]
    noise: ImuNoiseSpec,
    /// Drawn once for the run.
    #[serde(default)]
    bias: ImuNoiseSpec,
    lag: Option<Delay>,
});

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ImuNoiseSpec {
    orientation: Option<Angle>,
    angular_velocity: Option<TurnRate>,
    acceleration: Option<Acceleration>,
}

impl ImuNoiseSpec {
    fn values(self) -> [f64; 3] {
        [self.orientation.map(|it| *it), self.angular_velocity.map(|it| *it), self.acceleration.map(|it| *it)]
            .map(Option::unwrap_or_default)
    }
}

/// Each array is of orientation, angular velocity and acceleration.
#[derive(Clone)]
struct InertialUnit {
    noise: [f64; 3],
    bias_deviations: [f64; 3],
    biases: Option<[Vector3<f64>; 3]>,
    lags: [LowPassFilter; 2],
}

impl ImuSpec {
    pub fn build(&self) -> Result<Sensor, InputError> {
        let unit = InertialUnit {
            noise: self.noise.values(),
            bias_deviations: self.bias.values(),
            biases: None,
            lags: [LowPassFilter::new(self.lag); 2],
        };
        let has_exact_part = (0..3).any(|part| unit.noise[part] == 0.0 && unit.bias_deviations[part] == 0.0);
        Ok(Sensor {
            body_from_sensor: self.mount.or_at(Point3::origin()),
            outputs: SensorOutput::own("/data", MeasurementKind::Imu),
            aids: aids([(has_exact_part, "ideal_imu")]),
            ..self.sensor(SensorKind::Imu, 200.0, unit)
        })
    }
}

impl SensorModel for InertialUnit {
    fn measure(&mut self, view: &SensorView) -> Vec<Measurement> {
        let span = Tick::from_seconds(view.elapsed).clamp(Tick(1), MotionHistory::LENGTH);
        let velocity = |ago: Tick| {
            let Motion { world_from_body, velocity, angular_velocity } = view.scene.track.motion(ago);
            world_from_body * (velocity + angular_velocity.cross(&view.body_from_sensor.translation.vector))
        };
        let [now, midway, before] = [0.0, 0.5, 1.0].map(|share| view.pose(share * span.seconds()).rotation);
        let force = (velocity(Tick(0)) - velocity(span)) / span.seconds() + Vector3::z() * GRAVITY;
        let turning = (before.inverse() * now).scaled_axis() / span.seconds();

        let mut random = view.random(0);
        let mut draw =
            |deviations: [f64; 3]| deviations.map(|each| normal_vector(&mut random, Vector3::repeat(each)));
        let biases = *self.biases.get_or_insert_with(|| draw(self.bias_deviations));
        let noises = draw(self.noise);
        vec![Measurement::Imu(Imu {
            orientation: now * UnitQuaternion::new(biases[0] + noises[0]),
            angular_velocity: self.lags[0].follow(turning, view.elapsed) + biases[1] + noises[1],
            acceleration: self.lags[1].follow(midway.inverse() * force, view.elapsed) + biases[2] + noises[2],
            variances: self.noise.map(|deviation| deviation * deviation),
        })]
    }
}

#[cfg(test)]
mod tests {
    use approx::{assert_abs_diff_eq, assert_relative_eq};

    use super::*;
    use crate::fixtures::{SensorTestRig, circling, level, variance};

    fn samples(spec: &str, seed: u64, seconds: f64, drive: &dyn Fn(f64) -> Motion) -> Vec<Imu> {
        let measurements = SensorTestRig::new(spec, level()).run(seed, seconds, drive).into_iter();
        measurements.map(|(_, it)| if let Measurement::Imu(imu) = it { imu } else { panic!() }).collect()
    }

    #[test]
    fn in_a_steady_turn_it_feels_the_closed_form_at_its_own_mount() {
        // 2 m ahead of a point that circles at 10 m/s and 0.5 rad/s, with its left side up.
        let imu =
            samples("imu: {rate: 50 Hz, mount: {x: 2 m, roll: 90 deg}}", 1, 1.0, &circling(10.0, 0.5))[20];
        assert_abs_diff_eq!(
            imu.acceleration,
            Vector3::new(-2.0 * 0.25, GRAVITY, -10.0 * 0.5),
            epsilon = 1e-3
        );
        assert_abs_diff_eq!(imu.angular_velocity, Vector3::y() * 0.5, epsilon = 1e-9);
    }

    /// Known error: messages carry no covariance, or not that of their noise.
    #[test]
    fn the_stated_variance_is_the_measured_one_and_the_bias_is_steady() {
        let spec =
            "imu: {noise: {acceleration: 0.02 m/s2, angular_velocity: 0.1 deg/s}, bias: {acceleration: 0.5}}";
        let all = samples(spec, 1, 50.0, &|_| Motion::default());
        assert_relative_eq!(
            variance(all.iter().map(|imu| imu.acceleration.z)),
            all[0].variances[2],
            max_relative = 0.05
        );
        assert_relative_eq!(
            variance(all.iter().map(|imu| imu.angular_velocity.x)),
            all[0].variances[1],
            max_relative = 0.05
        );
        let other_run = samples(spec, 2, 0.0, &|_| Motion::default());
        assert!((other_run[0].acceleration - all[0].acceleration).norm() > 0.2);
    }

    #[test]
    fn a_lag_reaches_63_per_cent_of_a_step_in_its_time() {
        let imu = samples("imu: {lag: 100 ms}", 1, 0.1, &circling(0.0, 1.0))[20];
        assert_abs_diff_eq!(imu.angular_velocity.z, 1.0 - libm::exp(-1.0), epsilon = 1e-9);
    }
}
