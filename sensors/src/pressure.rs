//! A gauge of absolute pressure: a barometer in the air, and a depth gauge under water.

use config::{InputError, quantity};
use nalgebra::Point3;

use crate::noise::normal;
use crate::settings::MountSpec;
use crate::{Measurement, MeasurementKind, Sensor, SensorKind, SensorModel, SensorOutput, SensorView, aids};

quantity!(Deviation: PRESSURE, 0.0..=1e6);

sensor_spec!(PressureSpec {
    #[serde(default)]
    mount: MountSpec,
    noise: Option<Deviation>,
});

#[derive(Clone)]
struct PressureGauge {
    noise: f64,
}

impl PressureSpec {
    pub fn build(&self) -> Result<Sensor, InputError> {
        let noise = self.noise.map_or(0.0, |noise| *noise);
        Ok(Sensor {
            body_from_sensor: self.mount.or_at(Point3::origin()),
            outputs: SensorOutput::own("", MeasurementKind::Pressure),
            aids: aids([(noise == 0.0, "ideal_height")]),
            ..self.sensor(SensorKind::Pressure, 10.0, PressureGauge { noise })
        })
    }
}

impl SensorModel for PressureGauge {
    fn measure(&mut self, view: &SensorView) -> Vec<Measurement> {
        let pressure = view.scene.world.pressure_at(view.pose(0.0).translation.z)
            + normal(&mut view.random(0), self.noise);
        vec![Measurement::Pressure { pressure, variance: self.noise * self.noise }]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{SensorTestRig, level, sea};

    #[test]
    fn ten_metres_of_sea_add_a_bar_and_ten_of_air_take_120_pascals() {
        for (spec, world, expected) in [
            ("pressure: {mount: {z: -10 m}}", sea(0.0), 101_325.0 + 100_518.2),
            ("pressure: {mount: {z: 10 m}}", level(), 101_204.9),
        ] {
            let [Measurement::Pressure { pressure, .. }] = SensorTestRig::new(spec, world).once()[..] else {
                panic!()
            };
            approx::assert_abs_diff_eq!(pressure, expected, epsilon = 0.1);
        }
    }
}
