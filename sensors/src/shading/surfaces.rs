//! What each ray of a bundle has met, looked up one ray at a time for the shader to light sixteen at a time.

use nalgebra::{Point2, Vector2, Vector3};
use world::objects::{Colour, Face, Object, ObjectClass, SurfaceTexture};
use world::rays::{BUNDLE, Hit, Hits, RayComponents};
use world::{GroundInterpolationCell, World};

use super::Shader;

/// The colour of dead plants.
const STRAW: Colour = Colour::new(0.3, 0.22, 0.09);

#[repr(align(64))]
pub(super) struct HitSurfaces {
    /// Of any length, out of either side.
    pub normal: RayComponents,
    pub colour: RayComponents,
    /// How strongly each is mottled, tangled like leaves, mirroring and glowing.
    pub grain: [f32; BUNDLE],
    pub tangle: [f32; BUNDLE],
    pub gloss: [f32; BUNDLE],
    pub glow: [f32; BUNDLE],
    /// 1 on bark, and 0 elsewhere.
    pub furrowed: [f32; BUNDLE],
}

#[derive(Clone, Copy, Default)]
struct SurfaceSample {
    normal: Vector3<f32>,
    colour: Colour,
    grain: f32,
    tangle: f32,
    gloss: f32,
    glow: f32,
}

/// Remembers the last face and the last cell of the ground, which the next ray mostly meets again.
struct SurfaceLookup<'a> {
    world: &'a World,
    drought: f32,
    wetness: f32,
    cell: Option<GroundInterpolationCell>,
    face: Option<(&'a Object, &'a Face, SurfaceSample)>,
}

impl HitSurfaces {
    /// `points` are from the eye, along the world's axes. `noises` are coarse, medium and fine.
    #[inline(always)]
    pub fn find(shader: &Shader, hits: &Hits, points: &RayComponents, noises: &RayComponents) -> Self {
        let (world, eye, is_detailed) = (shader.world, shader.eye, shader.casters.detail.is_some());
        let zeros = [0.0; BUNDLE];
        let mut found = Self {
            normal: [zeros, zeros, [1.0; BUNDLE]],
            colour: [zeros; 3],
            grain: zeros,
            tangle: zeros,
            gloss: zeros,
            glow: zeros,
            furrowed: zeros,
        };
        let (drought, wetness) =
            (1.0 - world.environment.vegetation_health as f32, world.environment.wetness() as f32);
        let mut finder = SurfaceLookup { world, drought, wetness, cell: None, face: None };
        for ray in 0..BUNDLE {
            let spot = match world.hit(hits, ray) {
                Hit::Nothing => continue,
                Hit::Ground(_) => match hits.ground_detail(ray) {
                    Some(face) => finder.on_ground_detail(face, noises[0][ray]),
                    None => {
                        let point =
                            eye.xy() + Vector2::new(f64::from(points[0][ray]), f64::from(points[1][ray]));
                        finder.on_ground(point, [noises[0][ray], noises[1][ray], noises[2][ray]])
                    }
                },
                Hit::Object(object, face) => {
                    let mut spot = finder.on_face(object, face);
                    if is_detailed && object.mesh.has_textures() {
                        let point = eye + Vector3::from_fn(|axis, _| f64::from(points[axis][ray]));
                        let texel =
                            hits.texture_at(ray, object, point, hits.range[ray] * shader.footprint[1]);
                        spot.colour = texel.unwrap_or(spot.colour);
                    } else if is_detailed
                        && object.class == ObjectClass::Tree
                        && face.material.finish == SurfaceTexture::Rough
                    {
                        (found.furrowed[ray], spot.grain) = (1.0, 0.45);
                    } else if is_detailed && face.material.finish == SurfaceTexture::Foliage {
                        spot.grain = 0.3;
                    }
                    spot
                }
            };
            for axis in 0..3 {
                (found.normal[axis][ray], found.colour[axis][ray]) = (spot.normal[axis], spot.colour[axis]);
            }
            (found.grain[ray], found.tangle[ray], found.gloss[ray], found.glow[ray]) =
                (spot.grain, spot.tangle, spot.gloss, spot.glow);
        }
        found
    }
}

impl<'a> SurfaceLookup<'a> {
    #[inline(always)]
    fn on_ground(&mut self, point: Point2<f64>, [coarse, medium, fine]: [f32; 3]) -> SurfaceSample {
        let slope = self.cell.as_ref().and_then(|cell| cell.slope(point)).unwrap_or_else(|| {
            self.cell = self.world.ground.smooth_cell(point);
            self.cell.and_then(|cell| cell.slope(point)).unwrap_or_default()
        });
        let cover = &self.world.cover;
        // The noise frays the edges of the map's cells.
        let fray = Vector2::new(f64::from(medium + fine), f64::from(medium - fine))
            * 0.4
            * cover.surface_map.spacing();
        let surface = cover.surface_at(point + fray);
        let painted = surface.colours[0]
            .lerp(&surface.colours[1], (0.5 + 0.6 * coarse + 0.25 * medium).clamp(0.0, 1.0));
        let colour =
            cover.photograph_at(point).unwrap_or(painted).lerp(&STRAW, self.drought * surface.greenery);
        let (grain, gloss) = match surface.class {
            ObjectClass::Water => (0.03, 1.0),
            ObjectClass::Road => (0.14, 0.5 * self.wetness),
            _ => (0.2 + 0.16 * surface.greenery, 0.1 * self.wetness),
        };
        SurfaceSample {
            normal: (-slope).push(1.0),
            colour: colour * (1.0 - 0.35 * self.wetness),
            grain,
            gloss,
            ..SurfaceSample::default()
        }
    }

    /// A blade lets light through, and so is lit much as the ground beneath it.
    #[inline(always)]
    fn on_ground_detail(&self, face: &Face, coarse: f32) -> SurfaceSample {
        let colour = face.material.colour * (1.0 - 0.35 * self.wetness);
        let (normal, colour) = match face.material.finish {
            SurfaceTexture::Foliage => {
                let colour = colour.lerp(&STRAW, (self.drought + 0.15 + 0.2 * coarse).clamp(0.0, 1.0));
                (Vector3::z(), colour)
            }
            _ => (face.normal, colour),
        };
        SurfaceSample { normal, colour, grain: 0.1, ..SurfaceSample::default() }
    }

    #[inline(always)]
    fn on_face(&mut self, object: &'a Object, face: &'a Face) -> SurfaceSample {
        match self.face {
            Some((last_object, last_face, spot))
                if std::ptr::eq(last_object, object) && std::ptr::eq(last_face, face) =>
            {
                spot
            }
            _ => {
                let normal = (object.pose.rotation * face.normal.cast::<f64>()).cast();
                let plain = SurfaceSample {
                    normal,
                    colour: face.material.colour,
                    grain: 0.03,
                    ..SurfaceSample::default()
                };
                let spot = match face.material.finish {
                    SurfaceTexture::Plain => plain,
                    SurfaceTexture::Rough => SurfaceSample { grain: 0.2, ..plain },
                    SurfaceTexture::Foliage => SurfaceSample {
                        colour: plain.colour.lerp(&STRAW, 0.7 * self.drought),
                        grain: 0.6,
                        tangle: 0.7,
                        ..plain
                    },
                    SurfaceTexture::Glass => SurfaceSample { gloss: 1.0, ..plain },
                    SurfaceTexture::Lamp => SurfaceSample { glow: 1.0, ..plain },
                };
                self.face.insert((object, face, spot)).2
            }
        }
    }
}
