//! A satellite receiver. Unless its kind is given, it has the sky in view wherever it is out of the water.

use config::{InputError, quantity};
use nalgebra::Vector3;
use schemars::JsonSchema;
use serde::Deserialize;
use world::{GeoPoint, GnssInterference};

use crate::gnss_sky::{ReceiverKind, Reception, SkyView};
use crate::noise::{LowPassFilter, normal_vector};
use crate::settings::{Delay, Distance, MountSpec};
use crate::{
    DefaultMounts, GnssFix, GnssSolution, Measurement, MeasurementKind, Sensor, SensorKind, SensorModel,
    SensorOutput, SensorView, aids,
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
    /// With one, its errors depend on the sky that it sees.
    receiver: Option<ReceiverKind>,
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
    sky: Option<SkyView>,
    /// The error that depends on the sky, in standard deviations.
    sky_error: Option<Vector3<f64>>,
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
            sky: self.receiver.map(SkyView::new),
            sky_error: None,
        };
        let is_exact = |axis: usize| {
            self.receiver.is_none() && receiver.noise[axis] == 0.0 && receiver.bias_deviations[axis] == 0.0
        };
        Ok(Sensor {
            body_from_sensor: self.mount.or_at(mounts.roof),
            outputs: SensorOutput::own("/fix", MeasurementKind::Fix),
            aids: aids([
                (is_exact(0), "ideal_gnss"),
                (is_exact(2) && !is_exact(0), "ideal_height"),
                (self.receiver.is_none(), "open_sky_gnss"),
            ]),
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
        let (world, antenna) = (view.scene.world, view.pose(0.0).translation.vector);
        let interference = world.gnss_interference_at(antenna.xy().into());
        let is_cut_off = interference == Some(GnssInterference::Jamming) || world.depth_at(antenna.z) > 0.0;
        let Some((reception, error)) = self.receive(is_cut_off, view) else {
            let (place, solution) = (GeoPoint { lat: f64::NAN, lon: f64::NAN }, GnssSolution::Single);
            return vec![Measurement::Fix(GnssFix {
                place,
                altitude: f64::NAN,
                variances: Vector3::zeros(),
                solution,
            })];
        };
        let shift = if let Some(GnssInterference::Shift(shift)) = interference {
            shift.push(0.0)
        } else {
            Vector3::zeros()
        };
        let position = position + error + shift;
        vec![Measurement::Fix(GnssFix {
            place: world.frame.to_geo(position.xy().into()),
            altitude: position.z + world.frame.elevation_m + world.datum.above_ellipsoid(self.geoid_height),
            variances: self.noise.zip_map(&reception.deviations, |own, of_sky| own * own + of_sky * of_sky),
            solution: reception.solution,
        })]
    }
}

impl GnssReceiver {
    /// What the sky allows, and the error that comes of it. `None` for no fix.
    fn receive(&mut self, is_cut_off: bool, view: &SensorView) -> Option<(Reception, Vector3<f64>)> {
        /// In seconds: how slowly that error wanders.
        const CORRELATION_TIME: f64 = 10.0;
        let none = Vector3::zeros();
        let Some(sky) = &mut self.sky else {
            return (!is_cut_off).then_some((
                Reception { solution: GnssSolution::Single, deviations: none, multipath: none },
                none,
            ));
        };
        let (fresh, kept) = (
            normal_vector(&mut view.random(1), Vector3::repeat(1.0)),
            libm::exp(-view.elapsed / CORRELATION_TIME),
        );
        let error = *self
            .sky_error
            .insert(self.sky_error.map_or(fresh, |error| error * kept + fresh * (1.0 - kept * kept).sqrt()));
        if is_cut_off {
            sky.lose_lock(view.scene.tick.seconds());
            return None;
        }
        sky.reception(view).map(|it| (it, error.component_mul(&it.deviations) + it.multipath))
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
