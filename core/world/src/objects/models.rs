//! The built-in models. Each stands on z = 0 and faces along x.
//!
//! Plants and rocks are one metre high, to be scaled; all else is at its real size. They reach a little below
//! the ground, so as not to hover on a slope. Each `variant` is another individual.

use std::sync::Arc;

use nalgebra::{Point3, Vector3};

use super::SurfaceTexture::{Foliage, Glass, Lamp, Plain, Rough};
use super::leaves::Crown;
use super::randomness::ModelRandomness;
use super::{Material, Mesh, MeshBuilder, ObjectClass};

/// A model that missions can name.
pub struct BuiltInModel {
    /// Its name.
    pub name: &'static str,
    /// What kind of thing it is.
    pub class: ObjectClass,
    /// The least and the greatest height that it usually has, if that varies.
    pub heights: Option<[f64; 2]>,
    draw: fn(&mut MeshBuilder, &mut ModelRandomness),
}

/// All the models.
pub const MODELS: &[BuiltInModel] = &[
    BuiltInModel { name: "conifer", class: ObjectClass::Tree, heights: Some([8.0, 18.0]), draw: conifer },
    BuiltInModel { name: "broadleaf", class: ObjectClass::Tree, heights: Some([8.0, 16.0]), draw: broadleaf },
    BuiltInModel { name: "bush", class: ObjectClass::Bush, heights: Some([0.6, 1.8]), draw: bush },
    BuiltInModel { name: "grass", class: ObjectClass::Grass, heights: Some([0.3, 0.7]), draw: grass },
    BuiltInModel { name: "rock", class: ObjectClass::Rock, heights: Some([0.4, 1.2]), draw: rock },
    BuiltInModel { name: "jersey_barrier", class: ObjectClass::Barrier, heights: None, draw: jersey_barrier },
    BuiltInModel { name: "post", class: ObjectClass::Post, heights: None, draw: post },
    BuiltInModel { name: "light_post", class: ObjectClass::Post, heights: None, draw: light_post },
    BuiltInModel { name: "tower", class: ObjectClass::Post, heights: None, draw: tower },
    BuiltInModel { name: "ring", class: ObjectClass::Object, heights: None, draw: ring },
    BuiltInModel { name: "sign", class: ObjectClass::Sign, heights: None, draw: sign },
    BuiltInModel { name: "cone", class: ObjectClass::Barrier, heights: None, draw: cone },
    BuiltInModel { name: "barrel", class: ObjectClass::Object, heights: None, draw: barrel },
    BuiltInModel { name: "container", class: ObjectClass::Object, heights: None, draw: container },
    BuiltInModel { name: "pickup", class: ObjectClass::Vehicle, heights: None, draw: pickup },
    BuiltInModel { name: "person", class: ObjectClass::Person, heights: None, draw: person },
    BuiltInModel { name: "deer", class: ObjectClass::Animal, heights: None, draw: deer },
    BuiltInModel { name: "aircraft", class: ObjectClass::Aircraft, heights: None, draw: aircraft },
];

impl BuiltInModel {
    /// The model of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        MODELS.iter().find(|model| model.name == name)
    }

    /// The mesh of one individual.
    pub fn mesh(&self, variant: u32) -> Arc<Mesh> {
        let mut sketch = MeshBuilder::default();
        (self.draw)(&mut sketch, &mut ModelRandomness::new(variant));
        Arc::new(Mesh::new(sketch.0).with_crown(self.crown(variant)))
    }

    fn crown(&self, seed: u32) -> Option<Crown> {
        let broad = Crown {
            branches: 80,
            rise: 0.9,
            bare: 0.78,
            spread: 0.04,
            density: 0.6,
            slenderness: 1.4,
            prominence: 1.0,
            seed,
        };
        match self.name {
            "broadleaf" => Some(broad),
            "bush" => Some(Crown {
                branches: 60,
                rise: 2.0,
                bare: 0.55,
                spread: 0.09,
                density: 0.7,
                prominence: 3.0,
                ..broad
            }),
            "conifer" => Some(Crown {
                branches: 150,
                rise: -0.3,
                bare: 0.3,
                spread: 0.012,
                density: 1.0,
                slenderness: 2.6,
                ..broad
            }),
            _ => None,
        }
    }
}

const UP: Vector3<f32> = Vector3::new(0.0, 0.0, 1.0);

fn trunk(sketch: &mut MeshBuilder, height: f32, radius: f32, bark: Material) {
    let rings = [(-0.04, radius), (height, 0.6 * radius)];
    sketch.tube(&rings.map(|(z, radius)| MeshBuilder::ring(Point3::new(0.0, 0.0, z), UP, radius, 8)), bark);
}

fn conifer(sketch: &mut MeshBuilder, dice: &mut ModelRandomness) {
    const TIERS: usize = 5;
    trunk(sketch, 0.6, 0.017, dice.shade(Rough.coloured(0x5a4636)));
    let (needles, width) = (dice.shade(Foliage.coloured(0x3c5a34)), dice.between(0.17, 0.22));
    for tier in 0..TIERS {
        let rise = tier as f32 / TIERS as f32;
        let (bottom, top) = (0.27 + 0.66 * rise, 0.55 + 0.5625 * rise);
        let mut skirt = MeshBuilder::ring(Point3::new(0.0, 0.0, bottom), UP, width * (1.0 - 0.85 * rise), 16);
        for (index, point) in skirt.iter_mut().enumerate() {
            let bough =
                if index % 2 == tier % 2 { dice.between(0.95, 1.2) } else { dice.between(0.55, 0.75) };
            *point = Point3::new(point.x * bough, point.y * bough, point.z + 0.11 * (0.8 - bough));
        }
        sketch.tube(&[skirt, vec![Point3::new(0.0, 0.0, top); 16]], needles);
    }
}

fn broadleaf(sketch: &mut MeshBuilder, dice: &mut ModelRandomness) {
    let (bark, leaves) = (dice.shade(Rough.coloured(0x6a5c4c)), dice.shade(Foliage.coloured(0x52742f)));
    trunk(sketch, 0.6, 0.02, bark);
    sketch.lump([dice.between(-0.03, 0.03), 0.0, 0.79], [0.2, 0.2, 0.19], 0.22, leaves);
    for towards in MeshBuilder::ring(Point3::origin(), UP, 0.16, 4) {
        let (reach, size) = (dice.between(0.8, 1.25), dice.between(0.14, 0.19));
        let centre = [towards.x * reach, towards.y * reach, dice.between(0.47, 0.66)];
        sketch.lump(centre, [size, size, 0.85 * size], 0.28, leaves);
    }
}

fn bush(sketch: &mut MeshBuilder, dice: &mut ModelRandomness) {
    let leaves = dice.shade(Foliage.coloured(0x566f35));
    sketch.lump([dice.between(-0.1, 0.1), 0.0, 0.42], [0.6, 0.55, 0.55], 0.25, leaves);
    sketch.lump([dice.between(0.4, 0.6), dice.between(-0.3, 0.3), 0.25], [0.45, 0.45, 0.4], 0.3, leaves);
}

fn grass(sketch: &mut MeshBuilder, dice: &mut ModelRandomness) {
    for outward in MeshBuilder::ring(Point3::origin(), UP, 1.0, 16) {
        let (root, across) =
            (outward * dice.between(0.0, 0.3) - UP * 0.05, UP.cross(&outward.coords) * 0.035);
        let tip = root + outward.coords * dice.between(0.1, 0.5) + UP * dice.between(0.6, 1.05);
        sketch.polygon(&[root - across, root + across, tip], dice.shade(Foliage.coloured(0x7f8f48)));
    }
}

fn rock(sketch: &mut MeshBuilder, dice: &mut ModelRandomness) {
    let radii = [dice.between(0.7, 1.0), dice.between(0.55, 0.8), 0.75];
    sketch.lump([0.0, 0.0, 0.25], radii, 0.2, Rough.coloured(0x85817a));
}

/// The New Jersey profile: 32 in high and 24 in wide, in the usual length of 10 ft.
fn jersey_barrier(sketch: &mut MeshBuilder, _: &mut ModelRandomness) {
    let concrete = Rough.coloured(0xbdb9ae);
    let layer = |(z, y): (f32, f32)| {
        [[-1.52, -y, z], [1.52, -y, z], [1.52, y, z], [-1.52, y, z]].map(Point3::from).to_vec()
    };
    sketch.loft(&[(-0.1, 0.305), (0.076, 0.305), (0.33, 0.127), (0.813, 0.076)].map(layer), concrete);
    for end in [-1.3, 1.1] {
        sketch.cuboid([end, -0.095, 0.66], [end + 0.2, 0.095, 0.76], Lamp.coloured(0xe8781e));
    }
}

fn post(sketch: &mut MeshBuilder, _: &mut ModelRandomness) {
    sketch.rod([[0.0, 0.0, -0.2], [0.0, 0.0, 1.3]], [0.06; 2], 6, Rough.coloured(0x8a7456));
}

fn light_post(sketch: &mut MeshBuilder, _: &mut ModelRandomness) {
    let steel = Plain.coloured(0x8d9296);
    sketch.rod([[0.0, 0.0, -0.2], [0.0, 0.0, 7.0]], [0.1, 0.06], 8, steel);
    sketch.rod([[0.0, 0.0, 6.95], [1.2, 0.0, 7.2]], [0.04; 2], 4, steel);
    sketch.cuboid([1.0, -0.14, 7.08], [1.6, 0.14, 7.22], Lamp.coloured(0xfff3d0));
}

/// A lattice, 30 m high and 6 m square at its foot. A small aircraft can fly through it.
fn tower(sketch: &mut MeshBuilder, _: &mut ModelRandomness) {
    let corner = |storey: usize, side: usize| {
        let ([x, y], half) =
            ([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]][side % 4], 3.0 - 0.4 * storey as f32);
        [x * half, y * half, 5.05 * storey as f32 - 0.3]
    };
    for (storey, side) in (0..6).flat_map(|storey| (0..4).map(move |side| (storey, side))) {
        let (paint, top) = (Plain.coloured([0xc8402a, 0xe8e8e4][storey % 2]), corner(storey + 1, side));
        sketch.rod([corner(storey, side), top], [0.1; 2], 4, paint);
        sketch.rod([corner(storey, side + 1), top], [0.05; 2], 4, paint);
        sketch.rod([corner(storey + 1, side + 1), top], [0.05; 2], 4, paint);
    }
}

/// A hoop to fly through along x, 3 m across, on a pole that holds its middle 8 m up.
fn ring(sketch: &mut MeshBuilder, _: &mut ModelRandomness) {
    let hoop = MeshBuilder::ring(Point3::new(0.0, 0.0, 8.0), Vector3::x(), 1.6, 20);
    for (from, to) in hoop.iter().zip(hoop.iter().cycle().skip(1)) {
        sketch.rod([(*from).into(), (*to).into()], [0.1; 2], 6, Plain.coloured(0xf0601a));
    }
    sketch.rod([[0.0, 0.0, -0.2], [0.0, 0.0, 6.4]], [0.08, 0.05], 6, Plain.coloured(0x8d9296));
}

fn sign(sketch: &mut MeshBuilder, _: &mut ModelRandomness) {
    sketch.rod([[0.0, 0.0, -0.2], [0.0, 0.0, 1.9]], [0.03; 2], 6, Plain.coloured(0x8d9296));
    sketch.rod([[-0.01, 0.0, 2.2], [0.01, 0.0, 2.2]], [0.38; 2], 12, Plain.coloured(0xc81e1e));
    sketch.rod([[-0.02, 0.0, 2.2], [0.02, 0.0, 2.2]], [0.28; 2], 12, Lamp.coloured(0xf0f0f0));
}

fn cone(sketch: &mut MeshBuilder, _: &mut ModelRandomness) {
    let orange = Plain.coloured(0xf0601a);
    sketch.cuboid([-0.19, -0.19, -0.02], [0.19, 0.19, 0.03], orange);
    sketch.rod([[0.0, 0.0, 0.03], [0.0, 0.0, 0.71]], [0.14, 0.025], 8, orange);
    sketch.rod([[0.0, 0.0, 0.38], [0.0, 0.0, 0.53]], [0.085, 0.06], 8, Lamp.coloured(0xf0f0f0));
}

/// A 55-gallon drum.
fn barrel(sketch: &mut MeshBuilder, _: &mut ModelRandomness) {
    sketch.rod([[0.0, 0.0, -0.05], [0.0, 0.0, 0.88]], [0.286; 2], 12, Plain.coloured(0x2850a0));
    for z in [0.28, 0.58] {
        sketch.rod([[0.0, 0.0, z], [0.0, 0.0, z + 0.03]], [0.3; 2], 12, Plain.coloured(0x1e3c78));
    }
}

/// A 20 ft ISO container.
fn container(sketch: &mut MeshBuilder, dice: &mut ModelRandomness) {
    let paint = dice.shade(Plain.coloured(0x9a8a62));
    sketch.cuboid([-3.03, -1.18, -0.2], [3.03, 1.18, 2.59], paint);
    for rib in 0..10 {
        let x = -2.85 + 0.6 * rib as f32;
        sketch.cuboid([x, -1.22, 0.15], [x + 0.3, 1.22, 2.45], paint);
    }
}

fn pickup(sketch: &mut MeshBuilder, dice: &mut ModelRandomness) {
    let (paint, glass) = (dice.shade(Plain.coloured(0xb8bcc0)), Glass.coloured(0x28323a));
    let layer = |(z, back, front, y): (f32, f32, f32, f32)| {
        [[back, -y, z], [front, -y, z], [front, y, z], [back, y, z]].map(Point3::from).to_vec()
    };
    sketch.loft(
        &[(0.4, -2.5, 2.5, 0.9), (0.6, -2.65, 2.65, 0.93), (1.15, -2.65, 2.55, 0.92)].map(layer),
        paint,
    );
    sketch.loft(&[(1.15, -0.75, 1.35, 0.9), (1.7, -0.65, 0.75, 0.78)].map(layer), glass);
    sketch.loft(&[(1.7, -0.68, 0.78, 0.8), (1.78, -0.6, 0.65, 0.74)].map(layer), paint);
    sketch.cuboid([-2.55, -0.8, 1.14], [-0.85, 0.8, 1.16], Plain.coloured(0x303030));
    sketch.cuboid([2.5, -0.5, 0.7], [2.66, 0.5, 1.02], Plain.coloured(0x282828));
    for side in [-1.0, 1.0] {
        sketch.rod([[0.1, 0.89 * side, 1.15], [0.1, 0.77 * side, 1.7]], [0.06; 2], 4, paint);
        sketch.cuboid([2.5, 0.56 * side, 0.85], [2.63, 0.88 * side, 1.02], Lamp.coloured(0xfff6dc));
        sketch.cuboid([-2.67, 0.74 * side, 0.8], [-2.6, 0.9 * side, 1.1], Lamp.coloured(0xb01414));
        for x in [-1.55, 1.65] {
            sketch.rod(
                [[x, 0.68 * side, 0.39], [x, 0.95 * side, 0.39]],
                [0.4; 2],
                14,
                Plain.coloured(0x242424),
            );
            sketch.rod(
                [[x, 0.9 * side, 0.39], [x, 0.96 * side, 0.39]],
                [0.22; 2],
                10,
                Plain.coloured(0xa0a0a0),
            );
        }
    }
}

/// In mid-stride, 1.77 m tall.
fn person(sketch: &mut MeshBuilder, dice: &mut ModelRandomness) {
    let (jacket, trousers) = (dice.shade(Plain.coloured(0xc8502a)), dice.shade(Plain.coloured(0x36425a)));
    let (skin, dark) = (dice.shade(Plain.coloured(0xb98a68)), Plain.coloured(0x2e2620));
    for side in [-1.0, 1.0] {
        let (hip, foot, hand) = ([0.0, 0.09 * side, 0.95], 0.2 * side, [-0.16 * side, 0.27 * side, 0.86]);
        sketch.rod([[foot, 0.11 * side, 0.05], hip], [0.055, 0.095], 6, trousers);
        sketch.cuboid([foot - 0.07, 0.06 * side, 0.0], [foot + 0.19, 0.16 * side, 0.08], dark);
        sketch.rod([hand, [0.0, 0.21 * side, 1.45]], [0.04, 0.06], 6, jacket);
        sketch.rod([hand, [hand[0] * 1.15, hand[1], 0.75]], [0.035, 0.03], 4, skin);
    }
    let girth = |(z, half_width): (f32, f32)| {
        let ring = MeshBuilder::ring(Point3::new(0.0, 0.0, z), UP, half_width, 8);
        ring.into_iter().map(|point| Point3::new(0.6 * point.x, point.y, z)).collect()
    };
    sketch.loft(&[(0.88, 0.19), (1.15, 0.17), (1.44, 0.22), (1.53, 0.07)].map(girth), jacket);
    sketch.lump([0.01, 0.0, 1.64], [0.1, 0.085, 0.12], 0.0, skin);
    sketch.lump([-0.015, 0.0, 1.68], [0.1, 0.092, 0.09], 0.0, dark);
}

/// A small fixed-wing UAV, 5 m in span.
fn aircraft(sketch: &mut MeshBuilder, _: &mut ModelRandomness) {
    let paint = Plain.coloured(0x9aa0a6);
    sketch.lump([0.3, 0.0, 0.5], [1.3, 0.28, 0.3], 0.0, paint);
    sketch.cuboid([-0.2, -2.5, 0.72], [0.4, 2.5, 0.79], paint);
    sketch.cuboid([-2.4, -0.7, 0.72], [-2.05, 0.7, 0.77], paint);
    for side in [-0.7, 0.7] {
        sketch.rod([[0.0, side, 0.74], [-2.3, side, 0.74]], [0.04; 2], 4, paint);
        sketch.cuboid([-2.4, side - 0.02, 0.5], [-2.05, side + 0.02, 1.25], paint);
    }
}

fn deer(sketch: &mut MeshBuilder, dice: &mut ModelRandomness) {
    let coat = dice.shade(Plain.coloured(0x94704a));
    sketch.lump([0.0, 0.0, 0.82], [0.6, 0.19, 0.23], 0.0, coat);
    sketch.rod([[0.42, 0.0, 0.85], [0.68, 0.0, 1.3]], [0.13, 0.07], 6, coat);
    sketch.rod([[0.62, 0.0, 1.33], [0.92, 0.0, 1.25]], [0.085, 0.035], 6, coat);
    sketch.rod([[-0.56, 0.0, 0.9], [-0.7, 0.0, 1.0]], [0.05, 0.02], 4, Plain.coloured(0xf0ebe0));
    for side in [-1.0, 1.0] {
        sketch.rod([[0.65, 0.05 * side, 1.37], [0.6, 0.15 * side, 1.52]], [0.035, 0.01], 4, coat);
        for x in [-0.4, 0.36] {
            sketch.rod([[x + 0.07 * side, 0.1 * side, 0.0], [x, 0.1 * side, 0.8]], [0.02, 0.06], 5, coat);
        }
    }
}
