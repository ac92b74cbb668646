//! Sonars, by rays: each beam gives the range of the first thing in it. Sound neither bends nor echoes twice.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::ops::Range;

use config::{InputError, quantity};
use nalgebra::{Isometry3, UnitQuaternion, Vector3};
use world::LANES;
use world::rays::{RayBundle, RayFilter};

use crate::noise::normal;
use crate::settings::{self, Distance, MountSpec};
use crate::sight::{SightTarget, angles_of, direction_of, nearest_azimuth};
use crate::{
    DefaultMounts, Measurement, MeasurementKind, Scan, Sensor, SensorKind, SensorModel, SensorOutput,
    SensorView,
};

/// The rays of one bundle may be this far apart, in radians.
const WIDEST_BUNDLE: f64 = 0.5;

quantity!(FieldOfView: ANGLE, 0.1..=TAU + 1e-9);
quantity!(Thickness: ANGLE, 0.0..=WIDEST_BUNDLE);

sensor_spec!(SonarSpec {
    #[serde(default)]
    mount: MountSpec,
    beams: Option<u32>,
    field_of_view: Option<FieldOfView>,
    /// Of each beam, across the plane of the fan.
    thickness: Option<Thickness>,
    range: Option<[Distance; 2]>,
    noise: Option<Distance>,
});

#[derive(Clone)]
struct Sonar {
    /// With no ranges.
    blank: Scan,
    beams: usize,
    thickness: f64,
    noise: f64,
}

impl SonarSpec {
    /// A level fan of tall beams, for finding what is in the way.
    pub fn build_scanning(&self, mounts: &DefaultMounts) -> Result<Sensor, InputError> {
        let sensor = self.build(SensorKind::ScanningSonar, 1.0, [TAU, 20_f64.to_radians()], 200)?;
        Ok(Sensor { body_from_sensor: self.mount.or_at(mounts.front), ..sensor })
    }

    /// A thin fan that looks down, across the track, for mapping the bed.
    pub fn build_profiling(&self, mounts: &DefaultMounts) -> Result<Sensor, InputError> {
        let sensor = self.build(SensorKind::ProfilingSonar, 5.0, [120_f64.to_radians(), 0.0], 128)?;
        let downwards = UnitQuaternion::new(Vector3::y() * FRAC_PI_2);
        Ok(Sensor { body_from_sensor: self.mount.or_at(mounts.front) * downwards, ..sensor })
    }

    fn build(
        &self,
        kind: SensorKind,
        rate: f64,
        [view, thickness]: [f64; 2],
        beams: u32,
    ) -> Result<Sensor, InputError> {
        let (beams, view) =
            (self.beams.unwrap_or(beams) as usize, self.field_of_view.map_or(view, |angle| *angle));
        if !(2..=2048).contains(&beams) {
            return Err(InputError::new(format!("a sonar cannot have {beams} beams")).help("give 2 to 2048"));
        }
        let reach = settings::reach(self.range, 0.3..75.0)?;
        let (sight_range, angle_step) = (Some(reach.end.into()), view / beams as f64);
        let (first_angle, period) = ((angle_step - view) / 2.0, 1.0 / self.rate_or(rate));
        let sonar = Sonar {
            blank: Scan { first_angle, angle_step, time_step: 0.0, period, reach, ranges: Vec::new() },
            beams,
            thickness: self.thickness.map_or(thickness, |angle| *angle),
            noise: self.noise.map_or(0.0, |noise| *noise),
        };
        Ok(Sensor {
            outputs: SensorOutput::own("", MeasurementKind::Scan),
            sight_range,
            ..self.sensor(kind, rate, sonar)
        })
    }
}

impl SensorModel for Sonar {
    fn measure(&mut self, view: &SensorView) -> Vec<Measurement> {
        let (Scan { first_angle, angle_step, reach, .. }, mut random) = (&self.blank, view.random(0));
        let together = ((WIDEST_BUNDLE / angle_step) as usize).clamp(1, LANES);
        let mut ranges = Vec::new();
        for first in (0..self.beams).step_by(together) {
            let count = together.min(self.beams - first);
            let direction = |beam: usize, ray: usize| {
                let azimuth = first_angle + angle_step * (first + beam.min(count - 1)) as f64;
                direction_of([azimuth, self.thickness * (ray as f64 / (LANES - 1) as f64 - 0.5)])
            };
            let echoes = ping(view, &view.pose(0.0), reach, direction);
            ranges.extend(echoes[..count].iter().map(|range| range + normal(&mut random, self.noise) as f32));
        }
        vec![Measurement::Scan(Scan { ranges, ..self.blank.clone() })]
    }

    fn sees(&self, target: &SightTarget) -> bool {
        let Scan { first_angle, angle_step, ref reach, .. } = self.blank;
        let nearest_ray = |point| {
            let ([azimuth, elevation], half) = (angles_of(point), self.thickness / 2.0);
            let azimuth = nearest_azimuth(azimuth, [first_angle, angle_step], self.beams);
            Some(direction_of([azimuth, elevation.clamp(-half, half)]))
        };
        let is_under_water = |z: f64| target.world.depth_at(z) >= 0.0;
        let sight = RayFilter::through(reach.clone(), Some(target.carrier));
        is_under_water(target.world_from_sensor.translation.z)
            && target.hits(sight, nearest_ray).any(|hit| is_under_water(hit.point.z))
    }
}

/// The nearest echo in each of sixteen beams of sixteen rays: infinite for none, and NaN out of the water.
pub(crate) fn ping(
    view: &SensorView,
    pose: &Isometry3<f64>,
    reach: &Range<f32>,
    direction: impl Fn(usize, usize) -> Vector3<f64>,
) -> [f32; LANES] {
    let world = view.scene.world;
    if world.depth_at(pose.translation.z) < 0.0 {
        return [f32::NAN; LANES];
    }
    let rays = RayBundle::from_directions(|ray| direction(ray / LANES, ray % LANES).cast());
    let hits = world.cast(pose, &rays, &RayFilter::through(reach.clone(), Some(view.scene.carrier)));
    let is_under_water =
        |ray: &usize| world.depth_at((pose * rays.point(*ray, hits.range[*ray]).cast()).z) >= 0.0;
    std::array::from_fn(|beam| {
        (beam * LANES..(beam + 1) * LANES)
            .filter(is_under_water)
            .map(|ray| hits.range[ray])
            .fold(f32::INFINITY, f32::min)
    })
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::fixtures::{SensorTestRig, model, sea};

    fn scan(spec: &str, world: world::World) -> Scan {
        let [Measurement::Scan(scan)] = &SensorTestRig::new(spec, world).once()[..] else { panic!() };
        scan.clone()
    }

    #[test]
    fn a_profile_of_a_level_bed_is_a_secant_and_in_the_air_there_is_none() {
        let profile = scan("profiling_sonar", sea(10.0));
        assert_eq!(profile.ranges.len(), 128);
        for (beam, range) in profile.ranges.iter().enumerate() {
            let angle = profile.first_angle + profile.angle_step * beam as f64;
            assert_relative_eq!(f64::from(*range), 2.0 / libm::cos(angle), max_relative = 1e-4);
        }
        assert!(scan("profiling_sonar", sea(1.9)).ranges.iter().all(|range| range.is_nan()));
    }

    #[test]
    fn a_scanning_sonar_hears_an_obstacle_before_the_bed_that_the_foot_of_its_beam_meets() {
        let mut world = sea(10.0);
        std::sync::Arc::make_mut(&mut world.scenery).add([model("container", [0.0, 8.0])]);
        let ranges = scan("scanning_sonar", world).ranges;
        assert_relative_eq!(ranges[150], 6.8, epsilon = 0.05);
        assert_relative_eq!(ranges[100], 2.0 / libm::sinf(10_f32.to_radians()), epsilon = 0.01);
    }
}
