//! The colour that a ray brings back: matt ground under sun and sky.

use nalgebra::{Isometry3, Point3, Rotation3, Vector3};
use world::World;
use world::random::Noise;
use world::rays::{BUNDLE, Hits, Rays};

/// Linear red, green and blue.
type Colour = Vector3<f64>;

const TOWARDS_SUN: Vector3<f64> = Vector3::new(0.36, -0.6, 0.714);
const SUNLIGHT: Colour = Colour::new(1.15, 1.08, 0.95);
const SKYLIGHT: Colour = Colour::new(0.30, 0.34, 0.42);
const HORIZON: Colour = Colour::new(0.62, 0.72, 0.85);
const ZENITH: Colour = Colour::new(0.13, 0.30, 0.70);
const GRASS: Colour = Colour::new(0.13, 0.17, 0.05);
const EARTH: Colour = Colour::new(0.30, 0.23, 0.13);
/// At this distance, in metres, half of the colour is that of the air.
const HAZE_DISTANCE: f64 = 4000.0;

pub(super) struct Shader<'a> {
    world: &'a World,
    eye: Point3<f64>,
    world_from_sensor: Rotation3<f64>,
    pixel_angle: f64,
}

impl<'a> Shader<'a> {
    pub fn new(world: &'a World, world_from_sensor: &Isometry3<f64>, pixel_angle: f64) -> Self {
        let eye = world_from_sensor.translation.vector.into();
        Self { world, eye, world_from_sensor: world_from_sensor.rotation.into(), pixel_angle }
    }

    pub fn shade(&self, rays: &Rays, hits: &Hits) -> [[u8; 3]; BUNDLE] {
        std::array::from_fn(|ray| {
            let (direction, range) =
                (self.world_from_sensor * rays.direction(ray).cast(), f64::from(hits.range[ray]));
            let colour = match range.is_finite() {
                true => self.ground(direction, range).lerp(&HORIZON, range / (range + HAZE_DISTANCE)),
                false => HORIZON.lerp(&ZENITH, direction.z.max(0.0).sqrt()),
            };
            // A gamma of 2 is close to sRGB's curve.
            colour.map(|light| (light.sqrt() * 255.0) as u8).into()
        })
    }

    fn ground(&self, direction: Vector3<f64>, range: f64) -> Colour {
        let point = self.eye + direction * range;
        let up = self.world.ground.at(point.xy()).map_or(Vector3::z(), |ground| ground.normal());
        // Detail finer than a pixel would only flicker.
        let footprint = range * self.pixel_angle / up.dot(&direction).abs().max(0.05);
        let mottle = |size: f64| match 1.0 - footprint / size {
            seen if seen > 0.0 => seen * Noise(1).at(point.x / size, point.y / size),
            _ => 0.0,
        };
        let bareness = (0.35 + 0.45 * mottle(14.0) + 6.0 * (1.0 - up.z)).clamp(0.0, 1.0);
        let albedo = GRASS.lerp(&EARTH, bareness) * (1.0 + 0.16 * mottle(1.3) + 0.2 * mottle(0.15));
        albedo.component_mul(&(SUNLIGHT * up.dot(&TOWARDS_SUN).max(0.0) + SKYLIGHT * (0.5 + up.z / 2.0)))
    }
}
