//! A satellite receiver. It has the sky in view unless it is under water.

use config::{InputError, quantity};
use nalgebra::Vector3;
use schemars::JsonSchema;
use serde::Deserialize;
use world::GeoPoint;

use crate::noise::{LowPassFilter, normal_vector};
use crate::settings::{Delay, Distance, MountSpec};
use crate::{
    DefaultMounts, GnssFix, Measurement, MeasurementKind, Sensor, SensorKind, SensorModel, SensorOutput,
    SensorView, aids,
};

quantity!(Duration: TIME, 0.0..=86_400.0);
quantity!(GeoidHeight: LENGTH, -120.0..=120.0);

sensor_spec!(GnssSpec {
    #[serde(default)]
    mount: MountSpec,
    #[serde(default)]
    noise: GnssNoiseSpec,
    /// How long the noise takes to lose all but 37 % of its correlation.
    correlation_time: Option<Duration>,
    /// Drawn once for the run.
    #[serde(default)]
    bias: GnssNoiseSpec,
    lag: Option<Delay>,
    /// Replaces the site's.
    geoid_height: Option<GeoidHeight>,
});

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GnssNoiseSpec {
    /// East and north, each.
    horizontal: Option<Distance>,
    vertical: Option<Distance>,
}

impl GnssNoiseSpec {
    fn values(self) -> Vector3<f64> {
        [self.horizontal, self.horizontal, self.vertical].map(|it| it.map_or(0.0, |it| *it)).into()
    }
}

#[derive(Clone)]
struct GnssReceiver {
    noise: Vector3<f64>,
    correlation_time: f64,
    bias_deviations: Vector3<f64>,
    geoid_height: Option<f64>,
    lag: LowPassFilter,
    /// The bias and the present noise.
    errors: Option<[Vector3<f64>; 2]>,
}

impl GnssSpec {
    pub fn geoid_height(&self) -> Option<f64> {
        self.geoid_height.map(|height| *height)
    }

    pub fn build(&self, mounts: &DefaultMounts) -> Result<Sensor, InputError> {
        let receiver = GnssReceiver {
            noise: self.noise.values(),
            correlation_time: self.correlation_time.map_or(0.0, |time| *time),
            bias_deviations: self.bias.values(),
            geoid_height: self.geoid_height(),
            lag: LowPassFilter::new(self.lag),
            errors: None,
        };
        let is_exact = |axis: usize| receiver.noise[axis] == 0.0 && receiver.bias_deviations[axis] == 0.0;
        Ok(Sensor {
            body_from_sensor: self.mount.or_at(mounts.roof),
            outputs: SensorOutput::own("/fix", MeasurementKind::Fix),
            aids: aids([(is_exact(0), "ideal_gnss"), (is_exact(2) && !is_exact(0), "ideal_height")]),
            ..self.sensor(SensorKind::Gnss, 10.0, receiver)
        })
    }
}

impl SensorModel for GnssReceiver {
    fn measure(&mut self, view: &SensorView) -> Vec<Measurement> {
        let mut random = view.random(0);
        let fresh = normal_vector(&mut random, self.noise);
        // A Gauss-Markov process, whose variance stays that of its first value.
        let kept =
            if self.correlation_time > 0.0 { libm::exp(-view.elapsed / self.correlation_time) } else { 0.0 };
        let [bias, noise] = *self.errors.insert(match self.errors {
            Some([bias, noise]) => [bias, noise * kept + fresh * (1.0 - kept * kept).sqrt()],
            None => [normal_vector(&mut random, self.bias_deviations), fresh],
        });
        let position = self.lag.follow(view.pose(0.0).translation.vector, view.elapsed) + bias + noise;
        let frame = &view.scene.world.frame;
        if view.scene.world.depth_at(view.pose(0.0).translation.z) > 0.0 {
            let place = GeoPoint { lat: f64::NAN, lon: f64::NAN };
            return vec![Measurement::Fix(GnssFix {
                place,
                altitude: f64::NAN,
                variances: Vector3::zeros(),
            })];
        }
        vec![Measurement::Fix(GnssFix {
            place: frame.to_geo(position.xy().into()),
            altitude: position.z
                + frame.elevation_m
                + view.scene.world.datum.above_ellipsoid(self.geoid_height),
            variances: self.noise.component_mul(&self.noise),
        })]
    }
}

#[cfg(test)]
mod tests {
    use approx::{assert_abs_diff_eq, assert_relative_eq};

    use super::*;
    use crate::fixtures::{SensorTestRig, circling, level, sea, variance};

    fn fixes(spec: &str, seconds: f64, speed: f64) -> Vec<GnssFix> {
        let measurements =
            SensorTestRig::new(spec, level()).run(1, seconds, &circling(speed, 1e-12)).into_iter();
        measurements.map(|(_, it)| if let Measurement::Fix(fix) = it { fix } else { panic!() }).collect()
    }

    #[test]
    fn it_tells_where_its_antenna_is() {
        // On the equator, a degree of longitude is 111,319.49 m.
        let fix = fixes("gnss: {mount: {x: 1.31949 m}, geoid_height: -30 m}", 10.0, 11.0)[100];
        assert_abs_diff_eq!(fix.place.lon, 111.319_49 / 111_319.49, epsilon = 1e-9);
        assert_abs_diff_eq!(fix.altitude, 2.0 - 30.0, epsilon = 1e-9);
    }

    #[test]
    fn it_has_a_fix_only_while_its_antenna_is_out_of_the_water() {
        for (depth, has_fix) in [(1.9, true), (2.1, false)] {
            let [Measurement::Fix(fix)] = SensorTestRig::new("gnss", sea(depth)).once()[..] else { panic!() };
            assert_eq!(fix.place.lat.is_finite(), has_fix);
        }
    }

    /// Known error: GNSS messages carry no covariance.
    #[test]
    fn the_stated_variance_is_the_measured_one_white_or_correlated() {
        for (correlation, seconds) in [("0", 50.0), ("20 ms", 400.0)] {
            let spec = format!(
                "gnss: {{rate: 200 Hz, noise: {{horizontal: 1.5, vertical: 3}}, correlation_time: {correlation}}}"
            );
            let all = fixes(&spec, seconds, 0.0);
            assert_relative_eq!(
                variance(all.iter().map(|fix| fix.place.lon * 111_319.49)),
                all[0].variances.x,
                max_relative = 0.05
            );
            assert_relative_eq!(
                variance(all.iter().map(|fix| fix.altitude)),
                all[0].variances.z,
                max_relative = 0.05
            );
        }
    }
}
