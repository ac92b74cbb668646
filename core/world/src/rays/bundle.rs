//! The rays that are cast together.

use fearless_simd::{Level, dispatch};
use nalgebra::{Point3, Vector3};

use super::BUNDLE;

/// The x, y and z of something for each ray of a bundle.
pub type RayComponents = [[f32; BUNDLE]; 3];

/// A bundle of rays in a sensor's frame, packet after packet.
///
/// The closer those of a packet lie, the faster the cast.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct RayBundle {
    directions: RayComponents,
    /// `None` if all start at the sensor's origin.
    origins: Option<Box<Origins>>,
    pub(super) shape: RayBundleKind,
    /// Of the directions, roughly.
    pub(super) mean: Vector3<f32>,
}

#[derive(Clone, Debug)]
#[repr(align(64))]
struct Origins(RayComponents);

impl Default for Origins {
    fn default() -> Self {
        Self(ZEROS)
    }
}

/// What the rays have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RayBundleKind {
    /// Their origin, as a camera's.
    Central,
    /// Their direction, as the sun's.
    Parallel,
    /// Nothing, as a LiDAR's.
    Skew,
}

static ZEROS: RayComponents = [[0.0; BUNDLE]; 3];

impl Default for RayBundle {
    fn default() -> Self {
        Self { directions: ZEROS, origins: None, shape: RayBundleKind::Central, mean: Vector3::zeros() }
    }
}

impl RayBundle {
    /// Rays from the sensor's origin, in the unit direction given for each index.
    pub fn from_directions(direction: impl Fn(usize) -> Vector3<f32>) -> Self {
        let mut directions = ZEROS;
        for (ray, direction) in (0..BUNDLE).map(direction).enumerate() {
            (0..3).for_each(|axis| directions[axis][ray] = direction[axis]);
        }
        let mean = directions.each_ref().map(|axis| axis.iter().sum::<f32>() / BUNDLE as f32).into();
        Self { directions, origins: None, shape: RayBundleKind::Central, mean }
    }

    /// Rays in one unit direction.
    pub fn parallel(origins: RayComponents, direction: Vector3<f32>) -> Self {
        let mut rays = Self::default();
        *rays.make_parallel(direction) = origins;
        rays
    }

    /// Becomes such rays, and gives their origins to be set.
    #[inline]
    pub fn make_parallel(&mut self, direction: Vector3<f32>) -> &mut RayComponents {
        if (self.shape, self.mean) != (RayBundleKind::Parallel, direction) {
            self.directions = [[direction.x; BUNDLE], [direction.y; BUNDLE], [direction.z; BUNDLE]];
            (self.shape, self.mean) = (RayBundleKind::Parallel, direction);
        }
        &mut self.origins.get_or_insert_default().0
    }

    /// Becomes the directions of `still` from a sensor that moves while it fires, as seen from its pose at the time
    /// `middle`.
    ///
    /// In a unit of time it shifts and turns by `drift`, along its own axes. The turn is taken to be small.
    pub fn sweep(&mut self, still: &Self, times: &[f32; BUNDLE], middle: f32, drift: [Vector3<f32>; 2]) {
        (self.shape, self.mean) = (RayBundleKind::Skew, still.mean);
        let (origins, directions) = (&mut self.origins.get_or_insert_default().0, &mut self.directions);
        dispatch!(Level::new(), _ => sweep(origins, directions, &still.directions, times, middle, drift));
    }

    /// Where each starts.
    #[inline]
    pub fn origins(&self) -> &RayComponents {
        self.origins.as_deref().map_or(&ZEROS, |origins| &origins.0)
    }

    /// Where each points.
    #[inline]
    pub fn directions(&self) -> &RayComponents {
        &self.directions
    }

    /// The direction of one ray.
    #[inline]
    pub fn direction(&self, ray: usize) -> Vector3<f32> {
        let [x, y, z] = &self.directions;
        Vector3::new(x[ray], y[ray], z[ray])
    }

    /// The point so far along one ray.
    #[inline]
    pub fn point(&self, ray: usize, range: f32) -> Point3<f32> {
        let [x, y, z] = self.origins();
        Point3::new(x[ray], y[ray], z[ray]) + self.direction(ray) * range
    }
}

#[inline(always)]
fn sweep(
    origins: &mut RayComponents,
    directions: &mut RayComponents,
    still: &RayComponents,
    times: &[f32; BUNDLE],
    middle: f32,
    [shift, turn]: [Vector3<f32>; 2],
) {
    for (axis, [next, last]) in [[1, 2], [2, 0], [0, 1]].into_iter().enumerate() {
        for (ray, time) in times.iter().enumerate() {
            let swing = turn[next] * still[last][ray] - turn[last] * still[next][ray];
            origins[axis][ray] = shift[axis] * (time - middle);
            directions[axis][ray] = still[axis][ray] + swing * (time - middle);
        }
    }
}
