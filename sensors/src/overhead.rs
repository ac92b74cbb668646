//! A world seen from straight above, as a map.

use std::slice::from_ref;

use nalgebra::{Isometry3, Vector3};
use rayon::prelude::*;
use world::rays::{BUNDLE, RayBundle};
use world::{Environment, LANES, MapRectangle, World};

use crate::Image;
use crate::shading::{Shader, ShadingBuffers, unpack};

/// The colour where there is no ground.
const BLANK: [u8; 3] = [236, 236, 232];

/// A picture of an area, north up, on a clear day whatever the world's own time and weather.
pub fn overhead(world: &World, area: MapRectangle, size: [usize; 2]) -> Image<[u8; 3]> {
    const ABOVE_EVERYTHING: f32 = 950.0;
    /// Each pixel is the mean of four rays, and a packet covers two by two pixels.
    const TILE: usize = LANES / 2;
    let fair = Environment::fair(world::GeoPoint::default());
    let environment = Environment { vegetation_health: world.environment.vegetation_health, ..fair };
    let world = &World {
        environment,
        dust: Vec::new(),
        frame: world::LocalFrame::about(world::GeoPoint::default()),
        ..world.clone()
    };
    let [low, high] = world.ground.base().bounds();
    let (half_pixel, sight) =
        (area.size().x / size[0] as f64 / 2.0, (0.0..high - low + 2.0 * ABOVE_EVERYTHING).into());

    let place = |ray: usize| [ray / LANES % 4 * 4 + ray % 4, ray / LANES / 4 * 4 + ray % LANES / 4];
    let origins = |axis: usize, sign: f64| {
        std::array::from_fn(|ray| (sign * (place(ray)[axis] as f64 + 0.5) * half_pixel) as f32)
    };
    let rays = RayBundle::parallel([origins(0, 1.0), origins(1, -1.0), [0.0; BUNDLE]], -Vector3::z());
    let mut sums = vec![[0_u16; 3]; size[0] * size[1]];
    sums.par_chunks_mut(TILE * size[0]).enumerate().for_each(|(band, sums)| {
        let mut buffers = ShadingBuffers::default();
        for first in (0..size[0]).step_by(TILE) {
            let corner = Vector3::new(first as f64, -((band * TILE) as f64), 0.0) * 2.0 * half_pixel;
            let pose = Isometry3::from(
                corner + Vector3::new(area.min.x, area.max.y, f64::from(high + ABOVE_EVERYTHING)),
            );
            let hits = world.cast(&pose, &rays, &sight);
            let colours = Shader::for_map(world, &pose, half_pixel as f32).shade(
                from_ref(&rays),
                from_ref(&hits),
                &mut buffers,
            )[0]
            .tone_map(1.1);
            for (ray, colour) in colours.into_iter().map(unpack).enumerate() {
                let [column, row] = place(ray).map(|half| half / 2);
                if let Some(sum) =
                    sums.get_mut(row * size[0] + first + column).filter(|_| first + column < size[0])
                {
                    let colour = if hits.range[ray].is_finite() { colour } else { BLANK };
                    sum.iter_mut().zip(colour).for_each(|(sum, level)| *sum += u16::from(level));
                }
            }
        }
    });
    Image { size, pixels: sums.into_iter().map(|sum| sum.map(|sum| (sum / 4) as u8)).collect() }
}
