//! What comes back from each pulse: how strongly, whether through fog, rain and dust, and with what error.

use fearless_simd::{Level, dispatch};
use nalgebra::{Point3, Vector2};
use rand::RngExt;
use world::World;
use world::objects::ObjectClass;
use world::random::RandomStream;
use world::rays::{BUNDLE, Hit, Hits, RayBundle, RayComponents};

use super::air::{Attenuation, DROPLET_INTENSITY};
use super::receiver::LidarReceiver;
use super::soft_targets::SoftTargets;
use super::sweep::SweepMotion;
use crate::SensorView;
use crate::dust::{DustPath, DustView};
use crate::noise::normal;
use crate::ray_grid::RayBand;

#[derive(Clone, Copy)]
pub(super) struct Echo {
    pub range: f32,
    pub intensity: f32,
    pub is_from_air: bool,
}

/// A receiver listening to one band.
pub(super) struct EchoDetector<'a> {
    receiver: &'a LidarReceiver,
    world: &'a World,
    carrier: u32,
    random: RandomStream,
    air: Attenuation,
    /// That of each of the ground's surfaces; NaN if it is filtered out.
    reflectances: Vec<f32>,
    /// From where the band is swept.
    dust: Option<DustView>,
}

/// What the rays of one bundle have met.
pub(super) struct Reflections {
    rays: RayBundle,
    pub hits: Hits,
    /// In clear air; NaN where nothing comes back.
    intensities: [f32; BUNDLE],
    dust: Option<DustPath>,
}

impl<'a> EchoDetector<'a> {
    pub fn new(receiver: &'a LidarReceiver, band: &RayBand, view: &SensorView<'a>) -> Self {
        let world = view.scene.world;
        let reflectance = |surface| receiver.off_ground(surface).unwrap_or(f32::NAN);
        Self {
            receiver,
            world,
            carrier: view.scene.carrier,
            random: view.random(band.first_row),
            air: Attenuation::of(&world.environment),
            reflectances: world.cover.surfaces.iter().map(reflectance).collect(),
            dust: None,
        }
    }

    pub fn reflect(&mut self, pass: &SweepMotion, (rays, mut hits): (RayBundle, Hits)) -> Reflections {
        /// Dust echoes between these optical depths: from a transmittance of 72 % (Phillips et al.) to MAVS's limit.
        const ECHOING: std::ops::Range<f32> = 0.33..0.7;
        let mut soft = SoftTargets::default();
        let mut intensities = dispatch!(Level::new(), _ => self.intensities(pass, &rays, &hits, &mut soft));
        soft.apply(&mut hits.range, &mut intensities, self.receiver.reach.end, &mut self.random);
        let dust = (!self.world.dust.is_empty()).then(|| {
            let view = self.dust.get_or_insert_with(|| DustView::new(self.world, &pass.pose));
            view.along(&rays, &hits.range, || std::array::from_fn(|_| self.random.random_range(ECHOING)))
        });
        Reflections { rays, hits, intensities, dust: dust.flatten() }
    }

    /// The first and the last loop are kept plain, for the compiler to do many rays at once.
    #[inline(always)]
    fn intensities(
        &self,
        pass: &SweepMotion,
        rays: &RayBundle,
        hits: &Hits,
        soft: &mut SoftTargets,
    ) -> [f32; BUNDLE] {
        let [mut directions, mut points, mut normals]: [RayComponents; 3] = [[[0.0; BUNDLE]; 3]; 3];
        for axis in 0..3 {
            let along = |[x, y, z]: &RayComponents, ray: usize| {
                pass.turn[(axis, 0)] * x[ray] + pass.turn[(axis, 1)] * y[ray] + pass.turn[(axis, 2)] * z[ray]
            };
            for ray in 0..BUNDLE {
                directions[axis][ray] = along(rays.directions(), ray);
                points[axis][ray] = along(rays.origins(), ray) + directions[axis][ray] * hits.range[ray];
            }
        }

        let (mut intensities, mut last_face) = ([f32::NAN; BUNDLE], Default::default());
        let sensor = Point3::from(pass.pose.translation.vector).xy();
        for ray in 0..BUNDLE {
            let (normal, reflectance) = match self.world.hit(hits, ray) {
                Hit::Nothing => continue,
                Hit::Ground(slope) => {
                    let point = sensor + Vector2::new(f64::from(points[0][ray]), f64::from(points[1][ray]));
                    let surface = usize::from(self.world.cover.surface_map.at(point));
                    if self.world.cover.surfaces[surface].class == ObjectClass::Water {
                        soft.mark_water(ray);
                    }
                    (slope.normal(), self.reflectances[surface])
                }
                Hit::Object(..) if hits.repeats(ray) => {
                    soft.repeat(ray);
                    last_face
                }
                Hit::Object(object, face) => {
                    let reflectance = self.receiver.off_face(object, face, self.carrier);
                    soft.mark(ray, object, face, pass.pose.translation.z);
                    last_face = (object.normal(face), reflectance.unwrap_or(f32::NAN));
                    last_face
                }
            };
            (normals[0][ray], normals[1][ray], normals[2][ray]) = (normal.x, normal.y, normal.z);
            intensities[ray] = 100.0 * reflectance;
        }

        soft.keep_above_feet(&points[2], &directions[2]);
        for (ray, intensity) in intensities.iter_mut().enumerate() {
            let dot = |[x, y, z]: &RayComponents| {
                normals[0][ray] * x[ray] + normals[1][ray] * y[ray] + normals[2][ray] * z[ray]
            };
            let facing = dot(&directions).abs() / dot(&normals).sqrt();
            *intensity = (*intensity * (0.25 + 0.75 * facing)).clamp(0.0, 255.0);
        }
        intensities
    }

    #[inline]
    pub fn hear(&mut self, reflections: &Reflections, ray: usize) -> Option<Echo> {
        let (range, intensity) = (reflections.hits.range[ray], reflections.intensities[ray]);
        let mut echo = (!intensity.is_nan()).then_some(Echo { range, intensity, is_from_air: false });
        if let Some(dust) = &reflections.dust {
            echo = self.through_dust(echo, dust.range[ray], dust.optical_depth[ray]);
        }
        if !self.air.is_clear() {
            echo = self.through_droplets(echo, range);
        }
        let (mut echo, receiver) = (echo?, self.receiver);
        if receiver.dropout > 0.0 && self.random.random_bool(receiver.dropout) {
            return None;
        }
        echo.range += receiver.bias + normal(&mut self.random, receiver.noise) as f32;
        (echo.range >= receiver.reach.start).then_some(echo)
    }

    /// Thick dust takes the place of the surface behind it, and thin dust dims that.
    fn through_dust(&self, echo: Option<Echo>, range: f32, optical_depth: f32) -> Option<Echo> {
        const INTENSITY: f32 = 3.0;
        if range < self.receiver.reach.end {
            return Some(Echo { range, intensity: INTENSITY, is_from_air: true });
        }
        let dimming = if optical_depth > 0.0 { libm::expf(-2.0 * optical_depth) } else { 1.0 };
        echo.map(|echo| Echo { intensity: echo.intensity * dimming, ..echo })
    }

    /// A raindrop takes the place of the surface behind it. Fog is heard only where the surface is not.
    fn through_droplets(&mut self, echo: Option<Echo>, surface: f32) -> Option<Echo> {
        let (air, furthest, random) = (self.air, self.receiver.reach.end, &mut self.random);
        let from_air = |range: f32| {
            (range < surface.min(furthest)).then_some(Echo {
                range,
                intensity: DROPLET_INTENSITY,
                is_from_air: true,
            })
        };
        let dimmed = |echo: Echo| {
            Some(Echo { intensity: air.attenuated(echo.intensity, echo.range, furthest)?, ..echo })
        };
        let raindrop = air.raindrop(random).and_then(from_air);
        raindrop.or_else(|| echo.and_then(dimmed)).or_else(|| air.fog(random).and_then(from_air))
    }
}

impl Reflections {
    /// What a ray has met, and where in the world.
    pub fn source(
        &self,
        world: &World,
        pass: &SweepMotion,
        ray: usize,
    ) -> Option<(ObjectClass, Point3<f64>)> {
        let point = pass.pose * self.rays.point(ray, self.hits.range[ray]).cast();
        match world.hit(&self.hits, ray) {
            Hit::Nothing => None,
            Hit::Ground(_) => Some((world.cover.surface_at(point.xy()).class, point)),
            Hit::Object(object, _) => Some((object.class, point)),
        }
    }
}
