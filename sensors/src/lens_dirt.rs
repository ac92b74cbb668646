//! Mud on the lens of a camera or on the window of a LiDAR. It lies in blotches, which stay where they are.

use std::f64::consts::TAU;

use nalgebra::Vector3;
use world::random::SmoothNoise;

use crate::sight::angles_of;
use crate::{Image, Measurement};

const MUD: [f32; 3] = [58.0, 44.0, 30.0];

/// Over a square whose sides go from 0 to 1.
struct Blotches {
    threshold: f64,
}

impl Blotches {
    fn thickness([across, down]: [f64; 2]) -> f64 {
        SmoothNoise(7).at(6.0 * across, 6.0 * down) + 0.3 * SmoothNoise(8).at(19.0 * across, 19.0 * down)
    }

    fn covering(share: f64) -> Self {
        const SIDE: u32 = 48;
        let place =
            |index: u32| [index / SIDE, index % SIDE].map(|step| (f64::from(step) + 0.5) / f64::from(SIDE));
        let mut samples: Vec<_> = (0..SIDE * SIDE).map(|index| Self::thickness(place(index))).collect();
        samples.sort_by(|a, b| b.total_cmp(a));
        Self { threshold: samples.get((share * samples.len() as f64) as usize).copied().unwrap_or(-9.0) }
    }

    /// From 0 to 1. A blotch is out of focus, so its edge is soft.
    fn opacity(&self, place: [f64; 2]) -> f32 {
        (0.5 + 6.0 * (Self::thickness(place) - self.threshold)).clamp(0.0, 1.0) as f32
    }

    fn hides(&self, [azimuth, elevation]: [f64; 2]) -> bool {
        self.opacity([(azimuth / TAU).rem_euclid(1.0), (0.5 + elevation).rem_euclid(1.0)]) > 0.5
    }

    fn spoil<T>(&self, Image { size: [width, height], pixels }: &mut Image<T>, spoil: impl Fn(&mut T, f32)) {
        for (index, pixel) in pixels.iter_mut().enumerate() {
            let place = [(index % *width) as f64 / *width as f64, (index / *width) as f64 / *height as f64];
            spoil(pixel, self.opacity(place));
        }
    }
}

impl Measurement {
    /// As it is with a share of the sensor's view covered.
    pub(crate) fn cover_with_dirt(&mut self, share: f64) {
        let dirt = Blotches::covering(share);
        match self {
            Self::Colour(picture) => dirt.spoil(picture, |pixel, opacity| {
                *pixel =
                    [0, 1, 2].map(|it| (f32::from(pixel[it]) * (1.0 - opacity) + MUD[it] * opacity) as u8);
            }),
            Self::Depth(picture) => {
                dirt.spoil(picture, |depth, opacity| *depth = if opacity > 0.5 { f32::NAN } else { *depth })
            }
            Self::DepthCloud(cloud) => dirt.spoil(cloud, |point, opacity| {
                point.position = if opacity > 0.5 { [f32::NAN; 3] } else { point.position };
            }),
            Self::Returns(points) => {
                points.retain(|point| !dirt.hides(angles_of(Vector3::from(point.position).cast())))
            }
            Self::Scan(scan) => {
                for (ray, range) in scan.ranges.iter_mut().enumerate() {
                    let is_hidden = dirt.hides([scan.first_angle + ray as f64 * scan.angle_step, 0.0]);
                    *range = if is_hidden { f32::NAN } else { *range };
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dirt_hides_its_share_of_a_picture() {
        for share in [0.1, 0.4, 1.0] {
            let mut depths = Measurement::Depth(Image { size: [160, 120], pixels: vec![1.0; 160 * 120] });
            depths.cover_with_dirt(share);
            let Measurement::Depth(Image { pixels, .. }) = depths else { panic!() };
            let hidden = pixels.iter().filter(|depth| depth.is_nan()).count() as f64 / pixels.len() as f64;
            approx::assert_abs_diff_eq!(hidden, share, epsilon = 0.02);
        }
    }
}
