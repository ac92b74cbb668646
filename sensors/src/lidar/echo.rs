//! What comes back from each pulse: how strongly, whether through fog, rain and dust, and with what error.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use nalgebra::{Point3, Vector3};
use rand::RngExt;
use world::cover::Surface;
use world::objects::ObjectClass;
use world::random::RandomStream;
use world::rays::{BUNDLE, Hit, Hits, RayBundle, RayFilter, SetBitIndices, packet_of, store_packet};
use world::{LANES, World};

use super::air::{Attenuation, DROPLET_INTENSITY};
use super::receiver::LidarReceiver;
use super::soft_targets::SoftTargets;
use super::sweep::{FiredGroup, SweepMotion};
use crate::SensorView;
use crate::dust::{DustPath, DustView};
use crate::lanes::SimdVector3;
use crate::noise::normal;
use crate::ray_grid::{RayBand, RayTile};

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
    /// The reflectance of each of the ground's surfaces, which is NaN if it is filtered out, and whether it is water.
    surfaces: Vec<(f32, bool)>,
    /// From where the band is swept.
    dust: Option<DustView>,
}

/// What the rays of one bundle have met.
pub(super) struct Reflections<'a> {
    rays: &'a RayBundle,
    pub hits: &'a mut Hits,
    /// In clear air; NaN where nothing comes back.
    intensities: [f32; BUNDLE],
    /// Whether any ray of each packet has met anything.
    packets: [bool; LANES],
    soft: SoftTargets,
    dust: Option<DustPath>,
}

/// By default, there is none.
#[derive(Clone, Copy, Default)]
pub(super) struct HeardEcho {
    pub range: f32,
    pub intensity: f32,
}

impl HeardEcho {
    pub fn is_heard(&self) -> bool {
        self.range != 0.0
    }
}

impl<'a> EchoDetector<'a> {
    pub fn new(receiver: &'a LidarReceiver, band: &RayBand, view: &SensorView<'a>) -> Self {
        let world = view.scene.world;
        let surface =
            |it: &Surface| (receiver.off_ground(it).unwrap_or(f32::NAN), it.class == ObjectClass::Water);
        Self {
            receiver,
            world,
            carrier: view.scene.carrier,
            random: view.random(band.first_row),
            air: Attenuation::of(&world.environment),
            surfaces: world.cover.surfaces.iter().map(surface).collect(),
            dust: None,
        }
    }

    /// Casts a band, and passes on what the rays of each bundle have met, with those rays at rest and their tile.
    pub fn listen(
        &mut self,
        (pass, band): (&SweepMotion, &RayBand),
        sight: &RayFilter,
        fired: &mut FiredGroup,
        mut hear: impl FnMut(&mut Self, &Reflections, (&RayBundle, &RayTile)),
    ) {
        for group in &band.groups {
            pass.cast(group, sight, fired);
            for ((rays, hits), still) in fired.bundles.iter().zip(&mut fired.hits).zip(group.iter()) {
                let (packets, soft) = Default::default();
                let mut found =
                    Reflections { rays, hits, intensities: [0.0; BUNDLE], packets, soft, dust: None };
                self.reflect(pass, &mut found);
                hear(self, &found, still);
            }
        }
    }

    fn reflect(&mut self, pass: &SweepMotion, found: &mut Reflections) {
        /// Dust echoes between these optical depths: from a transmittance of 72 % (Phillips et al.) to MAVS's limit.
        const ECHOING: std::ops::Range<f32> = 0.33..0.7;
        dispatch!(Level::new(), simd => {
            self.find_intensities(simd, pass, found);
            found.soft.apply(&mut found.hits.range, &mut found.intensities, self.receiver.reach.end, &mut self.random);
        });
        if !self.world.dust.is_empty() {
            let view = self.dust.get_or_insert_with(|| DustView::new(self.world, &pass.pose));
            let thresholds = || std::array::from_fn(|_| self.random.random_range(ECHOING));
            found.dust = view.along(found.rays, &found.hits.range, thresholds);
        }
    }

    /// The ground is looked up for sixteen rays at a time, and objects for one at a time.
    #[inline(always)]
    fn find_intensities<S: Simd>(&self, simd: S, pass: &SweepMotion, found: &mut Reflections) {
        let (Reflections { rays, hits, intensities, soft, packets, .. }, mut last_face) =
            (found, Default::default());
        let (sensor, cover) = (Point3::from(pass.pose.translation.vector), &self.world.cover);
        for (packet, has_hit) in packets.iter_mut().enumerate() {
            let range = packet_of(simd, &hits.range, packet);
            let is_hit = range.simd_lt(f32::INFINITY);
            *has_hit = is_hit.any_true();
            if !*has_hit {
                store_packet(f32x16::splat(simd, f32::NAN), intensities, packet);
                continue;
            }
            let direction = SimdVector3::load(simd, rays.directions(), packet).turned(&pass.turn);
            let SimdVector3([x, y, z]) = SimdVector3::load(simd, rays.origins(), packet).turned(&pass.turn)
                + direction * range.min(1e9);
            let (is_ground, [east, north]) = hits.on_ground(simd, packet);
            let mut normal = [east, north, f32x16::splat(simd, 1.0)];
            let mut reflectance = f32x16::splat(simd, self.surfaces[0].0);
            if is_ground.any_true() && (!cover.surface_map.is_blank() || self.surfaces[0].1) {
                let surfaces = cover.surface_map.at_offsets(sensor.xy(), [x, y]);
                for lane in SetBitIndices(is_ground.to_bitmask()) {
                    let is_water;
                    (reflectance[lane], is_water) = self.surfaces[usize::from(surfaces[lane])];
                    if is_water {
                        soft.mark_water(packet * LANES + lane);
                    }
                }
            }
            for lane in SetBitIndices((is_hit & !is_ground).to_bitmask()) {
                let ray = packet * LANES + lane;
                if hits.repeats(ray) {
                    soft.repeat(ray);
                } else if let Hit::Object(object, face) = self.world.hit(hits, ray) {
                    soft.mark(ray, object, face, sensor.z);
                    let reflectance = self.receiver.off_face(object, face, self.carrier);
                    last_face = (object.normal(face), reflectance.unwrap_or(f32::NAN));
                }
                let (of_face, share): (Vector3<f32>, f32) = last_face;
                (normal[0][lane], normal[1][lane], normal[2][lane]) = (of_face.x, of_face.y, of_face.z);
                reflectance[lane] = share;
            }
            soft.keep_above_feet(packet, z, direction.0[2]);
            let normal = SimdVector3(normal);
            let facing = normal.dot(direction).abs() / normal.dot(normal).sqrt();
            let intensity = (reflectance * (facing * 75.0 + 25.0)).min(255.0);
            let is_heard = is_hit & reflectance.simd_ge(0.0);
            store_packet(is_heard.select(intensity, f32x16::splat(simd, f32::NAN)), intensities, packet);
        }
    }

    /// Stores the echo of each of a tile's rays among those of its band.
    pub fn hear_all(&mut self, reflections: &Reflections, tile: &RayTile, echoes: &mut [HeardEcho]) {
        let LidarReceiver { noise, dropout, bias, ref reach, .. } = *self.receiver;
        if reflections.dust.is_none() && self.air.is_clear() && noise == 0.0 && dropout == 0.0 {
            reflections.returning().for_each(|ray| {
                let (range, intensity) = (reflections.hits.range[ray] + bias, reflections.intensities[ray]);
                let is_heard = (range >= reach.start) & !intensity.is_nan();
                echoes[tile.cells[ray] as usize] =
                    HeardEcho { range: if is_heard { range } else { 0.0 }, intensity };
            });
        } else {
            for ray in 0..BUNDLE {
                let echo = self
                    .hear(reflections, ray)
                    .map(|Echo { range, intensity, .. }| HeardEcho { range, intensity });
                echoes[tile.cells[ray] as usize] = echo.unwrap_or_default();
            }
        }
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

impl Reflections<'_> {
    /// The rays that may have an echo from a surface.
    fn returning(&self) -> impl Iterator<Item = usize> {
        (0..LANES)
            .filter(|packet| self.packets[*packet])
            .flat_map(|packet| packet * LANES..(packet + 1) * LANES)
    }

    /// What a ray has met, and where in the world.
    pub fn source(
        &self,
        world: &World,
        pass: &SweepMotion,
        ray: usize,
    ) -> Option<(ObjectClass, Point3<f64>)> {
        let point = pass.pose * self.rays.point(ray, self.hits.range[ray]).cast();
        match world.hit(self.hits, ray) {
            Hit::Nothing => None,
            Hit::Ground(_) => Some((world.cover.surface_at(point.xy()).class, point)),
            Hit::Object(object, _) => Some((object.class, point)),
        }
    }
}
