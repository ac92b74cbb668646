//! Low grass and small stones near a camera. Only cameras and the viewer see them.

use std::sync::{Arc, LazyLock};

use nalgebra::{Isometry3, Point2, Point3, UnitQuaternion, Vector2, Vector3};

use crate::World;
use crate::objects::SurfaceTexture::{Foliage, Rough};
use crate::objects::randomness::ModelRandomness;
use crate::objects::{Colour, Material, Mesh, MeshBuilder, Object, ObjectClass};
use crate::random::SmoothNoise;

const STONE: Colour = Colour::new(0.27, 0.235, 0.18);
const VARIANTS: usize = 12;
/// Each kind of patch: its tufts, their height in metres, and its stones.
const KINDS: [(usize, f32, usize); 3] = [(40, 0.15, 0), (10, 0.07, 3), (0, 0.04, 10)];

/// Square metres of ground, kind by kind. An object that is one of them has its index as its id.
pub(crate) static PATCHES: LazyLock<Vec<Arc<Mesh>>> =
    LazyLock::new(|| (0..KINDS.len() * VARIANTS).map(patch).collect());

fn patch(index: usize) -> Arc<Mesh> {
    const BLADES: usize = 4;
    let (tufts, height, stones) = KINDS[index / VARIANTS];
    let (mut sketch, mut dice) = (MeshBuilder::default(), ModelRandomness::new(index as u32));
    let place =
        |dice: &mut ModelRandomness| Point3::new(dice.between(-0.5, 0.5), dice.between(-0.5, 0.5), -0.01);
    for _ in 0..tufts {
        let (root, tallest) = (place(&mut dice), height * dice.between(0.5, 1.0));
        let grass = dice.shade(Foliage.coloured(0x64803e));
        for _ in 0..BLADES {
            let (lean, across) =
                (dice.in_cube().xy().push(0.0), dice.in_cube().xy().normalize().push(0.0) * 0.013);
            let (root, tip) =
                (root + lean * 0.04, root + lean * 0.11 + Vector3::z() * tallest * dice.between(0.7, 1.0));
            let blade = Material { colour: grass.colour * dice.between(0.6, 1.3), ..grass };
            sketch.polygon(&[root - across, root + across, tip], blade);
        }
    }
    for _ in 0..stones {
        let (middle, radius) = (place(&mut dice), 0.015 + 0.05 * dice.between(0.0, 1.0).powi(3));
        let stone = Material { colour: STONE * dice.between(0.55, 1.6), finish: Rough };
        let mut ring = |z: f32, radius: f32| -> Vec<_> {
            let even = MeshBuilder::ring(middle + Vector3::z() * z, Vector3::z(), radius, 4);
            even.into_iter()
                .map(|point| point + dice.in_cube().component_mul(&Vector3::new(0.35, 0.35, 0.1)) * radius)
                .collect()
        };
        let rings = [ring(0.0, radius), ring(0.01 + 0.45 * radius, 0.6 * radius)];
        sketch.tube(&rings, stone).polygon(&rings[1], stone);
    }
    sketch.finish()
}

impl World {
    /// The patches that a camera with this focal length in pixels could make out, where `is_in_view` says so.
    ///
    /// Each has a reach of its own, so that they thin out with distance and never move.
    pub fn ground_detail(
        &self,
        eye: Point3<f64>,
        focal_length: f64,
        is_in_view: impl Fn(Point3<f64>) -> bool,
    ) -> Vec<Object> {
        let reach = (0.04 * focal_length).clamp(4.0, 24.0);
        let [columns, rows] =
            [eye.x, eye.y].map(|at| (at - reach).round() as i64..=(at + reach).round() as i64);
        let patch = |(column, row): (i64, i64)| {
            let middle = Point2::new(column as f64, row as f64);
            let ground =
                Some(middle).filter(|it| (it - eye.xy()).norm() < reach).and_then(|it| self.ground.at(it))?;
            let place = Point3::from(middle.coords.push(ground.height));
            let is_near = (place - eye).norm() < reach * (0.8 + 0.2 * SmoothNoise(6).lattice(column, row));
            let kind = self.patch_kind(middle).filter(|_| is_near && is_in_view(place))?;
            // Not over an edge of the surface, nor over a step or a rut, where it would hover.
            let fits = |offset: [f64; 2]| {
                let (corner, level) = (
                    middle + Vector2::from(offset),
                    ground.height + ground.slope.dot(&Vector2::from(offset)),
                );
                self.patch_kind(corner) == Some(kind)
                    && self.ground.at(corner).is_some_and(|it| (it.height - level).abs() < 0.04)
            };
            [[0.4, 0.4], [-0.4, 0.4], [-0.4, -0.4], [0.4, -0.4]].into_iter().all(fits).then_some(())?;
            let variant = ((SmoothNoise(5).lattice(column, row) + 1.0) * 1e4) as usize % VARIANTS;
            let tilt = UnitQuaternion::rotation_between(&Vector3::z(), &ground.normal())?;
            let pose = Isometry3::from_parts(place.into(), tilt);
            let index = kind * VARIANTS + variant;
            Some(Object {
                id: index as u32,
                is_solid: false,
                ..Object::new(ObjectClass::Ground, PATCHES[index].clone(), pose)
            })
        };
        rows.flat_map(|row| columns.clone().map(move |column| (column, row))).filter_map(patch).collect()
    }

    /// Grass grows where the ground is green, and stones lie where it is loose enough to give dust.
    fn patch_kind(&self, point: Point2<f64>) -> Option<usize> {
        let surface = self.cover.surface_at(point);
        match surface.greenery {
            _ if surface.class == ObjectClass::Water => None,
            0.25.. if self.cover.photograph_at(point).is_some_and(|colour| colour.y < 1.1 * colour.x) => None,
            0.7.. => Some(0),
            0.25.. => Some(1),
            _ => (surface.dust > 0.0).then_some(2),
        }
    }
}
