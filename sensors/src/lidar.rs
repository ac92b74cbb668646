//! A spinning LiDAR. A whole turn is taken from one pose, at the instant of its stamp.

use std::f64::consts::{FRAC_PI_2, TAU};

use input::{Fault, Placed, quantity};
use nalgebra::{Isometry3, Point3, Vector3};
use serde::Deserialize;
use world::{Motion, Schedule, World};

use crate::ray_grid::RayGrid;
use crate::{Build, Instrument, Kind, Measurement, MountSpec, Mounts, Rate, Sensor};

quantity!(Elevation: ANGLE, -FRAC_PI_2..=FRAC_PI_2);
quantity!(Range: LENGTH, 0.0..=2000.0);

/// The preset gives the default beams and columns.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LidarSpec<const BEAMS: u32, const COLUMNS: u32> {
    name: Option<Placed<String>>,
    rate: Option<Rate>,
    #[serde(default)]
    mount: MountSpec,
    beams: Option<u32>,
    columns: Option<u32>,
    /// Of the lowest and the highest beam.
    elevation: Option<[Elevation; 2]>,
    /// The nearest and the furthest return.
    range: Option<[Range; 2]>,
}

/// One return.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LidarPoint {
    /// In the sensor's frame.
    pub position: Point3<f32>,
    /// From 0 to 255: the cosine of the angle at which the beam met the surface.
    pub intensity: f32,
    /// The beam, counted from the lowest.
    pub ring: u16,
}

/// The returns of one turn, in firing order: column by column, anticlockwise from straight behind.
#[derive(Clone, Debug, PartialEq)]
pub struct PointCloud {
    /// Rays that met nothing are left out.
    pub points: Vec<LidarPoint>,
}

struct Lidar {
    grid: RayGrid,
    beams: usize,
    reach: std::ops::Range<f32>,
}

impl<const BEAMS: u32, const COLUMNS: u32> Build for LidarSpec<BEAMS, COLUMNS> {
    fn build(&self, mounts: &Mounts) -> Result<Sensor, Fault> {
        let (beams, columns) =
            (self.beams.unwrap_or(BEAMS) as usize, self.columns.unwrap_or(COLUMNS) as usize);
        if !(1..=512).contains(&beams) || !(8..=8192).contains(&columns) {
            let fault = Fault::new(format!("a LiDAR cannot have {beams} beams and {columns} columns"));
            return Err(fault.help("give 1 to 512 beams and 8 to 8192 columns"));
        }
        // As on the common units with these beam counts.
        let half_view = if BEAMS <= 16 { 15_f64 } else { 22.5 }.to_radians();
        let [lowest, highest] =
            self.elevation.map_or([-half_view, half_view], |pair| pair.map(|angle| *angle));
        let [nearest, furthest] = self.range.map_or([0.5, 120.0], |pair| pair.map(|range| *range));
        if lowest > highest || nearest >= furthest {
            return Err(Fault::new("`elevation` or `range` is the wrong way round")
                .help("write each as `[least, most]`"));
        }
        let pitch = [TAU / columns as f64, (highest - lowest) / (beams - 1).max(1) as f64];
        let first = if beams == 1 { (lowest + highest) / 2.0 } else { lowest };
        let direction = |[column, beam]: [usize; 2]| {
            let (left, forward) = libm::sincos(column as f64 * pitch[0] - TAU / 2.0);
            let (up, level) = libm::sincos(first + beam as f64 * pitch[1]);
            Vector3::new(level * forward, level * left, up)
        };
        let grid = RayGrid::new([columns, beams], pitch, direction);
        Ok(Sensor {
            kind: Kind::Lidar,
            name: self.name.clone(),
            body_from_sensor: self.mount.or_at(mounts.roof),
            schedule: Schedule::hertz(self.rate.map_or(10.0, |rate| *rate)),
            instrument: Box::new(Lidar { grid, beams, reach: nearest as f32..furthest as f32 }),
        })
    }
}

impl Instrument for Lidar {
    fn measure(&self, world: &World, _carrier: &Motion, world_from_sensor: &Isometry3<f64>) -> Measurement {
        let in_firing_order = |[column, beam]: [usize; 2]| column * self.beams + beam;
        let returns = self.grid.gather(in_firing_order, |rays| {
            let hits = world.cast(world_from_sensor, rays, &self.reach.clone().into());
            std::array::from_fn(|ray| {
                let position = hits.range[ray].is_finite().then(|| rays.point(ray, hits.range[ray]))?;
                let ground = world.ground.at((world_from_sensor * position.cast::<f64>()).xy());
                let direction = world_from_sensor * rays.direction(ray).cast::<f64>();
                Some((
                    position,
                    ground.map_or(0.0, |ground| 255.0 * ground.normal().dot(&direction).abs()) as f32,
                ))
            })
        });
        let points = returns.into_iter().enumerate().filter_map(|(index, found)| {
            found.map(|(position, intensity)| LidarPoint {
                position,
                intensity,
                ring: (index % self.beams) as u16,
            })
        });
        Measurement::Cloud(PointCloud { points: points.collect() })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use crate::Measurement;
    use crate::fixtures::measure;

    #[test]
    fn on_level_ground_each_downward_beam_draws_its_circle() {
        let Measurement::Cloud(cloud) = measure("lidar", |_| 0.0) else { panic!("not a cloud") };
        assert_eq!(cloud.points.len(), 8 * 1800);
        for point in &cloud.points {
            let dip = (15.0 - 2.0 * f32::from(point.ring)).to_radians();
            assert_abs_diff_eq!(point.position.coords.norm(), 2.0 / libm::sinf(dip), epsilon = 1e-3);
            assert_abs_diff_eq!(point.intensity, 255.0 * libm::sinf(dip), epsilon = 1e-3);
        }
    }

    #[test]
    fn a_mount_turns_the_cloud_and_even_few_columns_all_return() {
        let spec =
            "lidar: {beams: 1, columns: 8, mount: {z: 5 m, roll: 180 deg}, elevation: [45 deg, 45 deg]}";
        let Measurement::Cloud(cloud) = measure(spec, |_| 0.0) else { panic!("not a cloud") };
        assert_eq!(cloud.points.len(), 8);
        assert_abs_diff_eq!(cloud.points[4].position, [5.0, 0.0, 5.0].into(), epsilon = 1e-4);
    }
}
