//! The dust along the rays of a bundle.

use fearless_simd::{Level, dispatch};
use nalgebra::{Isometry3, Vector3};
use world::World;
use world::rays::{BUNDLE, RayBundle};

/// The puffs of a world from one pose, the nearest first.
pub(crate) struct DustView(Vec<Puff>);

#[derive(Clone, Copy)]
struct Puff {
    centre: Vector3<f32>,
    radius: f32,
    optical_depth: f32,
}

/// For each ray.
pub(crate) struct DustPath {
    /// Up to what it has hit.
    pub optical_depth: [f32; BUNDLE],
    /// Where it has passed the optical depth that was asked about; infinite if it has not.
    pub range: [f32; BUNDLE],
}

impl DustView {
    pub fn new(world: &World, world_from_sensor: &Isometry3<f64>) -> Self {
        let in_view = |puff: &world::DustPuff| Puff {
            centre: world_from_sensor.inverse_transform_point(&puff.centre).coords.cast(),
            radius: puff.radius as f32,
            optical_depth: puff.optical_depth() as f32,
        };
        let mut puffs: Vec<_> = world.dust.iter().map(in_view).collect();
        puffs.sort_by(|a, b| a.centre.norm_squared().total_cmp(&b.centre.norm_squared()));
        Self(puffs)
    }

    /// `None` if no ray comes near any dust. The rays end at `ranges`, and `depths` gives the depth to ask about for each.
    pub fn along(
        &self,
        rays: &RayBundle,
        ranges: &[f32; BUNDLE],
        depths: impl FnOnce() -> [f32; BUNDLE],
    ) -> Option<DustPath> {
        self.0.first()?;
        let axis = Vector3::from(rays.directions().map(|along| along.iter().sum::<f32>())).normalize();
        let cos = (0..BUNDLE).map(|ray| rays.direction(ray).dot(&axis)).fold(1.0, f32::min);
        let (sin, furthest) = ((1.0 - cos * cos).max(0.0).sqrt(), ranges.iter().copied().fold(0.0, f32::max));
        let is_met = |puff: &&Puff| {
            let along = puff.centre.dot(&axis);
            (puff.centre - axis * along).norm() * cos - along * sin < puff.radius
                && along > -puff.radius
                && puff.centre.norm() - puff.radius < furthest
        };
        let mut met = self.0.iter().filter(is_met).peekable();
        met.peek()?;
        let (depths, mut path) =
            (depths(), DustPath { optical_depth: [0.0; BUNDLE], range: [f32::INFINITY; BUNDLE] });
        dispatch!(Level::new(), _ => for puff in met {
            path.cross(puff, rays, ranges, &depths);
        });
        Some(path)
    }
}

impl DustPath {
    /// The loop is kept plain, for the compiler to do many rays at once.
    #[inline(always)]
    fn cross(&mut self, puff: &Puff, rays: &RayBundle, ranges: &[f32; BUNDLE], depths: &[f32; BUNDLE]) {
        let ([x, y, z], centre) = (rays.directions(), puff.centre);
        let (outside, per_area) = (centre.norm_squared() - puff.radius * puff.radius, puff.radius.powi(-2));
        for ray in 0..BUNDLE {
            let middle = x[ray] * centre.x + y[ray] * centre.y + z[ray] * centre.z;
            let square = (middle * middle - outside).max(0.0);
            let (half_chord, per_metre) =
                (square.sqrt(), puff.optical_depth * square * per_area / (2.0 * puff.radius));
            let start = (middle - half_chord).max(0.0);
            let added = ((middle + half_chord).min(ranges[ray]) - start).max(0.0) * per_metre;
            let left = depths[ray] - self.optical_depth[ray];
            self.range[ray] =
                if left > 0.0 && added >= left { start + left / per_metre } else { self.range[ray] };
            self.optical_depth[ray] += added;
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use nalgebra::Point3;

    use super::*;

    #[test]
    fn a_puff_takes_its_cross_section_out_of_a_wide_beam() {
        let mut world = crate::fixtures::level();
        world.dust.push(world::DustPuff {
            centre: Point3::new(200.0, 0.0, 0.0),
            radius: 3.0,
            cross_section: 20.0,
        });
        let across = |index: usize| (index as f32 - 7.5) * 0.4;
        let rays = RayBundle::from_directions(|ray| {
            Vector3::new(200.0, across(ray / 16), across(ray % 16)).normalize()
        });
        let path = DustView::new(&world, &Isometry3::identity())
            .along(&rays, &[f32::INFINITY; BUNDLE], || [0.85; BUNDLE])
            .unwrap();
        assert_relative_eq!(path.optical_depth.iter().sum::<f32>() * 0.4 * 0.4, 20.0, max_relative = 0.01);
        // Half of the depth of 1.77 is passed at the centre.
        assert_relative_eq!(path.range[7 * 16 + 7], 200.0, epsilon = 0.15);
    }
}
