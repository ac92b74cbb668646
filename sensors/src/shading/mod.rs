//! The colour that a ray brings back: matt surfaces under sun, sky and headlights, seen through the air.
//!
//! As in the ray caster, every CPU does the same arithmetic on the same lanes, and closures are kept out of it.

mod daylight;
mod fine_texture;
mod radiance;
mod shadows;
mod surfaces;

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use nalgebra::{Isometry3, Matrix3, Point3, Vector3};
use world::objects::Colour;
use world::rays::{BUNDLE, CameraDetail, Hits, RayBits, RayBundle, RayComponents, RayFilter, packet_of};
use world::{LANES, World};

pub use self::daylight::Daylight;
pub(crate) use self::radiance::{Radiance, unpack};
use self::shadows::{RaysToSun, ShadowCaster};
use self::surfaces::{HitSurfaces, SurfaceLookup};
use crate::lanes::{SimdVector3, decay, noise, saturate};
use crate::ray_grid::first;

/// The sizes, in metres, of the coarse, medium and fine mottle.
const MOTTLES: [f32; 3] = [9.0, 0.6, 0.11];
/// Shadows are drawn up to this far from a camera, and cast from up to this far away, in metres.
const SHADOW_REACH: f32 = 200.0;
/// Headlights further from the camera than this, in metres, light nothing that it would notice.
const HEADLIGHT_REACH: f64 = 300.0;

/// Memory for shading one group after another.
#[derive(Default)]
pub(crate) struct ShadingBuffers {
    radiance: Vec<Radiance>,
    sunshine: Vec<Radiance>,
    to_sun: Vec<RaysToSun>,
    shadows: ShadowCaster,
}

/// The rays of one packet, from the eye and along the world's axes.
struct ShadedRays<S: Simd> {
    direction: SimdVector3<S>,
    range: f32x16<S>,
    point: SimdVector3<S>,
    /// Coarse, medium and fine.
    noises: SimdVector3<S>,
}

/// Shades the bundles of one picture. All its vectors are from the eye, along the world's axes.
pub(crate) struct Shader<'a> {
    pub world: &'a World,
    eye: Point3<f64>,
    turn: Matrix3<f32>,
    light: Daylight,
    /// The width of a pixel at the eye, and what that gains per metre.
    footprint: [f32; 2],
    shadows_within: f32,
    /// What casts shadows. Its detail, if it has any, is also shown on surfaces.
    casters: RayFilter,
    /// The place of each, and its axes as rows.
    headlights: Vec<(Vector3<f32>, Matrix3<f32>)>,
}

impl<'a> Shader<'a> {
    pub fn for_camera(world: &'a World, pose: &Isometry3<f64>, pixel_angle: f32, has_shadows: bool) -> Self {
        let (eye, light) = (pose * Point3::origin(), Daylight::new(world));
        let lamps = world
            .headlights
            .iter()
            .map(|lamp| (lamp.translation.vector - eye.coords, lamp.rotation.inverse()));
        let lit = lamps.filter(|(place, _)| light.darkness > 0.0 && place.norm() < HEADLIGHT_REACH);
        Self {
            world,
            eye,
            turn: pose.rotation.to_rotation_matrix().into_inner().cast(),
            footprint: [0.0, pixel_angle],
            shadows_within: if has_shadows && light.sun.y > 0.0 { SHADOW_REACH } else { 0.0 },
            casters: RayFilter::from(0.0..SHADOW_REACH),
            headlights: lit
                .map(|(place, axes)| (place.cast(), axes.to_rotation_matrix().into_inner().cast()))
                .collect(),
            light,
        }
    }

    pub fn with_detail(mut self, detail: Option<Arc<CameraDetail>>) -> Self {
        self.casters.detail = detail;
        self
    }

    /// For parallel rays, with no air in between, lit from the north-west as maps are.
    pub fn for_map(world: &'a World, pose: &Isometry3<f64>, pixel: f32) -> Self {
        let camera = Self::for_camera(world, pose, 0.0, true);
        let light =
            Daylight { towards_sun: Vector3::new(-0.55, 0.55, 0.63), extinction: 0.0, ..camera.light };
        Self { light, footprint: [pixel, 0.0], shadows_within: f32::MAX, ..camera }
    }

    /// Puts dust of these optical depths in front of what the rays have met.
    pub fn veil(&self, Radiance(radiance): &mut Radiance, optical_depths: &[f32; BUNDLE]) {
        const DUST: [f32; 3] = [0.5, 0.42, 0.31];
        let lit = self.light.sun * 0.6 + self.light.sky;
        for (ray, depth) in optical_depths.iter().enumerate() {
            // The start of the series of exp(depth), which is as good to the eye and far quicker.
            let passed = (1.0 + depth * (1.0 + depth * (0.5 + depth * 0.25))).recip();
            for (channel, light) in radiance.iter_mut().enumerate() {
                light[ray] = light[ray] * passed + DUST[channel] * lit[channel] * (1.0 - passed);
            }
        }
    }

    pub fn automatic_exposure(&self) -> f32 {
        self.light.automatic_exposure()
    }

    /// Gives the radiance for each bundle of a group.
    pub fn shade<'b>(
        &self,
        group: &[RayBundle],
        hits: &[Hits],
        buffers: &'b mut ShadingBuffers,
    ) -> &'b mut [Radiance] {
        self.shade_at_level(Level::new(), group, hits, buffers)
    }

    pub fn shade_at_level<'b>(
        &self,
        level: Level,
        group: &[RayBundle],
        hits: &[Hits],
        buffers: &'b mut ShadingBuffers,
    ) -> &'b mut [Radiance] {
        let (count, mut lookup) = (group.len(), SurfaceLookup::new(self));
        let (radiance, sunshine) = (first(&mut buffers.radiance, count), first(&mut buffers.sunshine, count));
        let to_sun = first(&mut buffers.to_sun, count);
        dispatch!(level, simd => for (bundle, (rays, hits)) in group.iter().zip(hits).enumerate() {
            let light = [&mut radiance[bundle].0, &mut sunshine[bundle].0, &mut to_sun[bundle].origins];
            to_sun[bundle].asked = self.shade_bundle(simd, rays, hits, &mut lookup, light);
        });
        let scene = (self.world, &Isometry3::from(self.eye.coords), &self.casters);
        dispatch!(level, simd => {
            buffers.shadows.collect(simd, to_sun, hits);
            buffers.shadows.cast(simd, to_sun, scene, self.light.towards_sun);
            for ((radiance, sunshine), to_sun) in radiance.iter_mut().zip(sunshine).zip(to_sun) {
                radiance.add_unless(simd, sunshine, &to_sun.asked);
            }
        });
        radiance
    }

    /// Sets the light in the shade, what the sun would add, and where a ray to the sun would start. Gives the rays for
    /// which that is to be cast.
    #[inline(always)]
    fn shade_bundle<S: Simd>(
        &self,
        simd: S,
        bundle: &RayBundle,
        hits: &Hits,
        lookup: &mut SurfaceLookup,
        [radiance, sunshine, origins]: [&mut RayComponents; 3],
    ) -> RayBits {
        let (mut asked, black) = ([0; LANES], SimdVector3::splat(simd, Colour::zeros()));
        for (packet, asked) in asked.iter_mut().enumerate() {
            let direction = SimdVector3::load(simd, bundle.directions(), packet).turned(&self.turn);
            let range = packet_of(simd, &hits.range, packet);
            let point = SimdVector3::load(simd, bundle.origins(), packet).turned(&self.turn)
                + direction * range.min(1e5);
            let rays = ShadedRays { direction, range, point, noises: self.noises(direction, point, range) };
            let (is_hit, mut colour, mut added) =
                (range.simd_lt(f32::INFINITY), SimdVector3::splat(simd, self.light.horizon), black);
            if is_hit.any_true() {
                let mut surfaces = lookup.find(hits, packet, &rays);
                let normal = surfaces.normal.normalised();
                let normal = normal.or(normal.dot(direction).simd_le(0.0), black - normal);
                surfaces.normal = normal;
                let is_towards_sun = is_hit & normal.along(self.light.towards_sun).simd_gt(0.0);
                *asked = (range.simd_lt(self.shadows_within) & is_towards_sun).to_bitmask() as u16;
                // Lifted off its own surface, by more than that and its smoothed normal disagree.
                (point + normal * (range.min(200.0) * 2e-4 + 0.02)).store(origins, packet);
                let [shaded, by_sun] = self.light_up(&surfaces, &rays);
                let clearness = decay(range.min(1e5) * self.light.extinction);
                (colour, added) =
                    (colour.towards(shaded, clearness), (by_sun * clearness).or(is_towards_sun, black));
            }
            if !is_hit.all_true() {
                colour = colour.or(is_hit, self.sky(direction, rays.noises));
            }
            colour.store(radiance, packet);
            added.store(sunshine, packet);
        }
        asked
    }

    /// One of sixteen points from the eye.
    #[inline(always)]
    fn in_world<S: Simd>(&self, SimdVector3([x, y, z]): SimdVector3<S>, lane: usize) -> Point3<f64> {
        self.eye + Vector3::new(x[lane], y[lane], z[lane]).cast()
    }

    /// Three sizes of noise, fixed to the world or to the sky. Detail finer than a pixel would only flicker.
    #[inline(always)]
    fn noises<S: Simd>(
        &self,
        SimdVector3([east, north, up]): SimdVector3<S>,
        point: SimdVector3<S>,
        range: f32x16<S>,
    ) -> SimdVector3<S> {
        let (simd, is_hit) = (range.simd, range.simd_lt(f32::INFINITY));
        let SimdVector3([x, y, z]) = point + SimdVector3::splat(simd, self.eye.coords.cast());
        let to_clouds = f32x16::splat(simd, 13.0) / (up.abs() + 0.12);
        let footprint =
            is_hit.select(range.min(1e5) * self.footprint[1] + self.footprint[0], f32x16::splat(simd, 0.0));
        let mut noises = [footprint; 3];
        for (index, in_sky) in [9.0, 3.1, 1.1].into_iter().enumerate() {
            // Each size is slanted another way, so that no wall shows only streaks; and turned, to hide its lattice.
            let (u, v) = (x + z * 0.7, y + z * [0.0, 0.7, -0.7][index]);
            let turned = (u * 0.8 + v * 0.6, v * 0.8 - u * 0.6);
            let (u, v) =
                (is_hit.select(turned.0, east * to_clouds), is_hit.select(turned.1, north * to_clouds));
            let per_size =
                is_hit.select(f32x16::splat(simd, 1.0 / MOTTLES[index]), f32x16::splat(simd, 1.0 / in_sky));
            noises[index] = noise(u * per_size, v * per_size) * saturate(footprint * per_size * -1.2 + 1.2);
        }
        SimdVector3(noises)
    }

    /// Gives the light from a surface in the shade, and what the sun adds to it.
    #[inline(always)]
    fn light_up<S: Simd>(&self, surfaces: &HitSurfaces<S>, rays: &ShadedRays<S>) -> [SimdVector3<S>; 2] {
        let &ShadedRays { direction, point, noises: SimdVector3([_, medium, fine]), .. } = rays;
        let (simd, light, tangle) = (fine.simd, &self.light, surfaces.tangle);
        let normal = (surfaces.normal + SimdVector3([medium, fine, (medium + fine) * 0.5 + 0.4]) * tangle)
            .normalised();
        let mut mottle = medium * 0.7 + fine;
        if self.casters.detail.is_some() {
            mottle = mottle * 0.7 + self.fine_texture(surfaces, rays);
        }
        let colour = surfaces.colour * (surfaces.grain * mottle + 1.0).max(0.1);

        // Leaves pass some sunlight on, and the ground throws some back up.
        let (up, sun) = (normal.0[2], SimdVector3::splat(simd, light.sun));
        let mut lighting = sun * (tangle * 0.14 + (up * -0.07 + 0.07))
            + SimdVector3::splat(simd, light.sky) * (up * 0.3 + 0.7)
            + SimdVector3([surfaces.glow * (0.12 * light.darkness); 3]);
        for (place, axes) in &self.headlights {
            lighting =
                lighting + headlight(point - SimdVector3::splat(simd, *place), normal, axes, light.darkness);
        }

        // Schlick's approximation, from a mirror share that is raised to show the sky in windows.
        let slant = normal.dot(direction).min(0.0) + 1.0;
        let mirrored = surfaces.gloss * (slant * slant * slant * slant * 0.7 + 0.06);
        let mirrored_sky = SimdVector3::splat(simd, light.horizon.lerp(&light.zenith, 0.35));
        let sunshine = normal.along(light.towards_sun).max(0.0) * (-mirrored + 1.0);
        [(colour * lighting).towards(mirrored_sky, mirrored), colour * sun * sunshine]
    }

    #[inline(always)]
    fn sky<S: Simd>(
        &self,
        direction: SimdVector3<S>,
        SimdVector3([coarse, medium, fine]): SimdVector3<S>,
    ) -> SimdVector3<S> {
        /// Fog and haze lie this deep, in metres.
        const AIR_DEPTH: f32 = 250.0;
        const FAR_LAND: Colour = Colour::new(0.5, 0.56, 0.5);
        let (up, light) = (direction.0[2], &self.light);
        let (simd, horizon) = (up.simd, SimdVector3::splat(up.simd, light.horizon));
        let mut sky = horizon.towards(SimdVector3::splat(simd, light.zenith), saturate(up * 1.3).sqrt());
        let off_sun = direction.along(light.towards_sun) * -1.0 + 1.0;
        let glare = saturate(off_sun * -8e3 + 2.0) * 20.0 + f32x16::splat(simd, 0.006) / (off_sun + 0.008);
        sky = sky + SimdVector3::splat(simd, light.sun) * glare;
        let cloud = saturate((coarse + medium * 0.45 + fine * 0.2 + (light.overcast * 0.3 - 0.3)) * 1.6)
            * saturate(up * 7.0);
        sky = sky.towards(SimdVector3::splat(simd, light.cloud), cloud * 0.85);
        // Past the edge of the site, the land goes on.
        sky = sky.or(up.simd_ge(0.0), SimdVector3::splat(simd, light.horizon.component_mul(&FAR_LAND)));
        horizon.towards(sky, decay(f32x16::splat(simd, light.extinction * AIR_DEPTH) / (up.abs() + 0.03)))
    }
}

/// The light of a dipped beam at points so far from it. It casts no shadows.
#[inline(always)]
fn headlight<S: Simd>(
    offset: SimdVector3<S>,
    normal: SimdVector3<S>,
    axes: &Matrix3<f32>,
    strength: f32,
) -> SimdVector3<S> {
    const BRIGHTNESS: Colour = Colour::new(62.0, 57.0, 46.0);
    let (simd, square) = (offset.0[0].simd, offset.dot(offset) + 1e-3);
    let outward = offset * (f32x16::splat(simd, 1.0) / square.sqrt());
    let SimdVector3([forward, _, up]) = outward.turned(axes);
    let spread = saturate(forward * 4.0 - 3.0);
    let beam = spread * spread * (saturate(up * -9.0 + 0.7) + 0.06);
    SimdVector3::splat(simd, BRIGHTNESS * strength)
        * (beam * (normal.dot(outward).abs() * 0.6 + 0.4) / (square + 70.0))
}
