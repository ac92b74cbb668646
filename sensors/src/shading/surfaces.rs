//! What each ray of a bundle has met, looked up one ray at a time for the shader to light sixteen at a time.

use nalgebra::{Point2, Vector2, Vector3};
use world::objects::{Colour, Face, Object, ObjectClass, SurfaceTexture};
use world::rays::{BUNDLE, Hit, Hits, RayComponents};
use world::{GroundInterpolationCell, World};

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
    /// `points` are from `eye`, along the world's axes. `noises` are coarse, medium and fine.
    #[inline(always)]
    pub fn find(
        world: &World,
        hits: &Hits,
        eye: Point2<f64>,
        points: &RayComponents,
        noises: &RayComponents,
    ) -> Self {
        let zeros = [0.0; BUNDLE];
        let mut found = Self {
            normal: [zeros, zeros, [1.0; BUNDLE]],
            colour: [zeros; 3],
            grain: zeros,
            tangle: zeros,
            gloss: zeros,
            glow: zeros,
        };
        let (drought, wetness) =
            (1.0 - world.environment.vegetation_health as f32, world.environment.wetness() as f32);
        let mut finder = SurfaceLookup { world, drought, wetness, cell: None, face: None };
        for ray in 0..BUNDLE {
            let spot = match world.hit(hits, ray) {
                Hit::Nothing => continue,
                Hit::Ground(_) => {
                    let point = eye + Vector2::new(f64::from(points[0][ray]), f64::from(points[1][ray]));
                    finder.on_ground(point, [noises[0][ray], noises[1][ray], noises[2][ray]])
                }
                Hit::Object(object, face) => finder.on_face(object, face),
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
