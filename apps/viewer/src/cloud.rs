//! What a LiDAR delivered, thinned and packed.

use nalgebra::{Isometry3, Point3, Vector3};
use sensors::Measurement;

use crate::thinned_series::MemorySize;

const MOST_POINTS: usize = 5000;
/// In metres. It lets a point be 650 m from the sensor.
const RESOLUTION: f32 = 0.02;

pub struct PackedCloud {
    origin: Point3<f32>,
    /// Along the world's axes.
    offsets: Box<[[i16; 3]]>,
}

impl PackedCloud {
    /// `pose_at` gives the sensor's pose so many seconds into the measurement.
    pub fn of(measurement: &Measurement, pose_at: impl Fn(f64) -> Isometry3<f32>) -> Self {
        let all = measurement.points();
        // Whole firings are left out, so that the rings still show.
        let firings = all.chunk_by(|a, b| a.1 == b.1).step_by(all.len().div_ceil(MOST_POINTS).max(1));
        let points: Vec<_> = firings.flatten().collect();
        let (origin, mut offsets) = (pose_at(0.0) * Point3::origin(), Vec::new());
        for slice in points.chunks(points.len().div_ceil(64).max(1)) {
            let pose = pose_at(slice[slice.len() / 2].1);
            let pack =
                |point: &Point3<f32>| (pose * point - origin).map(|part| (part / RESOLUTION).round() as i16);
            offsets.extend(slice.iter().map(|(point, _)| <[i16; 3]>::from(pack(point))));
        }
        Self { origin, offsets: offsets.into() }
    }

    /// In the world.
    pub fn points(&self) -> impl Iterator<Item = Point3<f32>> {
        self.offsets.iter().map(|offset| self.origin + Vector3::from(offset.map(f32::from)) * RESOLUTION)
    }
}

impl MemorySize for PackedCloud {
    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.offsets)
    }
}
