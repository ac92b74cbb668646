//! What the rays of a packet have met. Most have met the same face or cell, which is looked up once for all of them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u8x16};
use nalgebra::Vector3;
use world::objects::{Colour, Face, Object, ObjectClass, SurfaceTexture};
use world::rays::{Hit, Hits, SetBitIndices};
use world::{GroundInterpolationCell, LANES};

use super::{ShadedRays, Shader};
use crate::lanes::{SimdVector3, saturate};

/// The colour of dead plants.
const STRAW: Colour = Colour::new(0.3, 0.22, 0.09);

pub(super) struct HitSurfaces<S: Simd> {
    /// Of any length, out of either side.
    pub normal: SimdVector3<S>,
    pub colour: SimdVector3<S>,
    /// How strongly each is mottled, tangled like leaves, mirroring and glowing.
    pub grain: f32x16<S>,
    pub tangle: f32x16<S>,
    pub gloss: f32x16<S>,
    pub glow: f32x16<S>,
    /// 1 on bark, and 0 elsewhere.
    pub furrowed: f32x16<S>,
}

/// The same of one face.
#[derive(Clone, Copy, Default)]
struct FaceLook {
    normal: Vector3<f32>,
    colour: Colour,
    grain: f32,
    tangle: f32,
    gloss: f32,
    glow: f32,
    furrowed: f32,
}

pub(super) struct SurfaceLookup<'a> {
    shader: &'a Shader<'a>,
    drought: f32,
    wetness: f32,
    /// The last one, which the next packet mostly meets again.
    cell: Option<GroundInterpolationCell>,
}

impl<'a> SurfaceLookup<'a> {
    pub fn new(shader: &'a Shader<'a>) -> Self {
        let environment = &shader.world.environment;
        let (drought, wetness) = (1.0 - environment.vegetation_health as f32, environment.wetness() as f32);
        Self { shader, drought, wetness, cell: None }
    }

    #[inline(always)]
    pub fn find<S: Simd>(&mut self, hits: &Hits, packet: usize, rays: &ShadedRays<S>) -> HitSurfaces<S> {
        let (simd, zero) = (rays.range.simd, f32x16::splat(rays.range.simd, 0.0));
        let mut found = HitSurfaces {
            normal: SimdVector3::splat(simd, Vector3::z()),
            colour: SimdVector3([zero; 3]),
            grain: zero,
            tangle: zero,
            gloss: zero,
            glow: zero,
            furrowed: zero,
        };
        let (is_ground, normal) = hits.on_ground(simd, packet);
        if is_ground.any_true() {
            found.normal = self.ground_normal(is_ground, normal, rays).or(is_ground, found.normal);
            self.paint_ground(is_ground, rays, &mut found);
        }
        let mut left = (rays.range.simd_lt(f32::INFINITY) & !is_ground).to_bitmask();
        while let Some(lane) = SetBitIndices(left).next() {
            let ray = packet * LANES + lane;
            let is_alike = hits.alike(simd, ray);
            left &= !is_alike.to_bitmask();
            if let Hit::Object(object, face) = self.shader.world.hit(hits, ray) {
                let is_detailed = self.shader.casters.detail.is_some();
                found.set(is_alike, &self.look_of(object, face, is_detailed && !object.mesh.has_textures()));
                if is_detailed && object.mesh.has_textures() {
                    self.paint_texture(is_alike, (hits, packet), object, rays, &mut found.colour);
                }
            } else if let Some(face) = hits.ground_detail(ray) {
                self.paint_ground_detail(is_alike, face, rays.noises.0[0], &mut found);
            }
        }
        found
    }

    /// It varies smoothly, except where a pixel covers more than a cell: there that of the triangle looks the same.
    #[inline(always)]
    fn ground_normal<S: Simd>(
        &mut self,
        is_ground: mask32x16<S>,
        [east, north]: [f32x16<S>; 2],
        rays: &ShadedRays<S>,
    ) -> SimdVector3<S> {
        let (Shader { world, eye, footprint, .. }, SimdVector3([x, y, _])) = (self.shader, rays.point);
        let mut normal = SimdVector3([east, north, f32x16::splat(x.simd, 1.0)]);
        let cell_width = normal.dot(rays.direction).abs() * world.ground.base().spacing() as f32;
        let mut left = (is_ground & (rays.range.min(1e5) * footprint[1]).simd_le(cell_width)).to_bitmask();
        let mut looked_up = 0;
        loop {
            if let Some(cell) = &self.cell {
                let (is_inside, [to_east, to_north]) = cell.slopes(eye.xy(), [x, y]);
                let taken = left & (is_inside.to_bitmask() | looked_up);
                let is_taken = mask32x16::from_bitmask(x.simd, taken);
                normal = SimdVector3([-to_east, -to_north, normal.0[2]]).or(is_taken, normal);
                left &= !taken;
            }
            left &= !looked_up;
            let Some(lane) = SetBitIndices(left).next() else { return normal };
            self.cell = world.ground.smooth_cell(self.shader.in_world(rays.point, lane).xy());
            looked_up = 1 << lane;
        }
    }

    #[inline(always)]
    fn paint_ground<S: Simd>(
        &self,
        is_ground: mask32x16<S>,
        rays: &ShadedRays<S>,
        found: &mut HitSurfaces<S>,
    ) {
        let (SimdVector3([x, y, _]), SimdVector3([coarse, medium, fine])) = (rays.point, rays.noises);
        let (simd, cover) = (x.simd, &self.shader.world.cover);
        // The noise frays the edges of the map's cells.
        let fray = 0.4 * cover.surface_map.spacing() as f32;
        let frayed = [x + (medium + fine) * fray, y + (medium - fine) * fray];
        let indices = cover.surface_map.at_offsets(self.shader.eye.xy(), frayed);
        let share = saturate(coarse * 0.6 + medium * 0.25 + 0.5);
        let (mut left, mut dryness) = (is_ground.to_bitmask(), found.grain);
        while let Some(lane) = SetBitIndices(left).next() {
            let alike = left & u8x16::from_slice(simd, &indices).simd_eq(indices[lane]).to_bitmask();
            left &= !alike;
            let (is_alike, surface) =
                (mask32x16::from_bitmask(simd, alike), &cover.surfaces[usize::from(indices[lane])]);
            let [first, second] = surface.colours;
            let painted = SimdVector3::splat(simd, first).towards(SimdVector3::splat(simd, second), share);
            let (grain, gloss) = match surface.class {
                ObjectClass::Water => (0.03, 1.0),
                ObjectClass::Road => (0.14, 0.5 * self.wetness),
                _ => (0.2 + 0.16 * surface.greenery, 0.1 * self.wetness),
            };
            found.colour = painted.or(is_alike, found.colour);
            set(&mut found.grain, is_alike, grain);
            set(&mut found.gloss, is_alike, gloss);
            set(&mut dryness, is_alike, self.drought * surface.greenery);
        }
        if cover.imagery.is_some() {
            for lane in SetBitIndices(is_ground.to_bitmask()) {
                if let Some(colour) = cover.photograph_at(self.shader.in_world(rays.point, lane).xy()) {
                    found.colour.set(lane, colour);
                }
            }
        }
        found.colour = found.colour.towards(SimdVector3::splat(simd, STRAW), dryness)
            * f32x16::splat(simd, 1.0 - 0.35 * self.wetness);
    }

    /// A blade lets light through, and so is lit much as the ground beneath it.
    #[inline(always)]
    fn paint_ground_detail<S: Simd>(
        &self,
        is_met: mask32x16<S>,
        face: &Face,
        coarse: f32x16<S>,
        found: &mut HitSurfaces<S>,
    ) {
        let is_blade = face.material.finish == SurfaceTexture::Foliage;
        let normal = if is_blade { Vector3::z() } else { face.normal };
        let colour = face.material.colour * (1.0 - 0.35 * self.wetness);
        found.set(is_met, &FaceLook { normal, colour, grain: 0.1, ..FaceLook::default() });
        if is_blade {
            let (straw, dryness) =
                (SimdVector3::splat(coarse.simd, STRAW), coarse * 0.2 + (self.drought + 0.15));
            found.colour = found.colour.towards(straw, saturate(dryness)).or(is_met, found.colour);
        }
    }

    #[inline(always)]
    fn paint_texture<S: Simd>(
        &self,
        is_met: mask32x16<S>,
        (hits, packet): (&Hits, usize),
        object: &Object,
        rays: &ShadedRays<S>,
        colours: &mut SimdVector3<S>,
    ) {
        for lane in SetBitIndices(is_met.to_bitmask()) {
            let (point, footprint) =
                (self.shader.in_world(rays.point, lane), rays.range[lane] * self.shader.footprint[1]);
            if let Some(colour) = hits.texture_at(packet * LANES + lane, object, point, footprint) {
                colours.set(lane, colour);
            }
        }
    }

    #[inline(always)]
    fn look_of(&self, object: &Object, face: &Face, is_detailed: bool) -> FaceLook {
        let (normal, colour) = (object.normal(face), face.material.colour);
        let plain = FaceLook { normal, colour, grain: 0.03, ..FaceLook::default() };
        match face.material.finish {
            SurfaceTexture::Plain => plain,
            SurfaceTexture::Rough if is_detailed && object.class == ObjectClass::Tree => {
                FaceLook { grain: 0.45, furrowed: 1.0, ..plain }
            }
            SurfaceTexture::Rough => FaceLook { grain: 0.2, ..plain },
            SurfaceTexture::Foliage => FaceLook {
                colour: colour.lerp(&STRAW, 0.7 * self.drought),
                grain: if is_detailed { 0.3 } else { 0.6 },
                tangle: 0.7,
                ..plain
            },
            SurfaceTexture::Glass => FaceLook { gloss: 1.0, ..plain },
            SurfaceTexture::Lamp => FaceLook { glow: 1.0, ..plain },
        }
    }
}

impl<S: Simd> HitSurfaces<S> {
    #[inline(always)]
    fn set(&mut self, lanes: mask32x16<S>, look: &FaceLook) {
        self.normal = SimdVector3::splat(self.grain.simd, look.normal).or(lanes, self.normal);
        self.colour = SimdVector3::splat(self.grain.simd, look.colour).or(lanes, self.colour);
        set(&mut self.grain, lanes, look.grain);
        set(&mut self.tangle, lanes, look.tangle);
        set(&mut self.gloss, lanes, look.gloss);
        set(&mut self.glow, lanes, look.glow);
        set(&mut self.furrowed, lanes, look.furrowed);
    }
}

#[inline(always)]
fn set<S: Simd>(values: &mut f32x16<S>, lanes: mask32x16<S>, value: f32) {
    *values = lanes.select(f32x16::splat(values.simd, value), *values);
}
