//! How a vehicle looks to sensors: drawn from its file, or a mesh that the mission gives.

use std::sync::Arc;

use nalgebra::{Isometry3, Point3, Vector3};
use world::Medium;
use world::objects::SurfaceTexture::{Glass, Lamp, Plain};
use world::objects::{Colour, Material, Mesh, MeshBuilder, Object, ObjectClass};

use crate::spec::{BoxSpec, TyreSpec};
use crate::{GroundModel, Vehicle, VehicleModel, WheelState};

const SAND: u32 = 0xa89468;
const RUBBER: u32 = 0x262626;
/// A body lower than this, in metres, has no room for a cab.
const LOWEST_CAB: f32 = 1.3;

/// The meshes of one vehicle.
#[derive(Clone, Debug)]
pub struct Appearance {
    body: Arc<Mesh>,
    parts: Vec<MovingPart>,
}

/// A mesh that moves on the body.
#[derive(Clone, Debug)]
pub struct MovingPart {
    /// In the frame of its mount.
    pub mesh: Arc<Mesh>,
    /// What moves it.
    pub mount: PartMount,
}

/// What moves a part. A wheel is given by its index among the vehicle's.
#[derive(Clone, Copy, Debug)]
pub enum PartMount {
    /// It is that wheel, with its origin at the hub.
    Wheel(usize),
    /// It steers and rises with that wheel, but does not spin.
    Knuckle(usize),
    /// It carries that wheel, and has its origin at this pivot.
    Rocker(usize, Point3<f64>),
}

impl PartMount {
    fn body_from_part(self, wheels: &[WheelState]) -> Isometry3<f64> {
        match self {
            Self::Wheel(index) => wheels[index].body_from_wheel,
            Self::Knuckle(index) => Isometry3::new(
                wheels[index].body_from_wheel.translation.vector,
                Vector3::z() * wheels[index].steer_angle,
            ),
            Self::Rocker(index, pivot) => {
                let arm = wheels[index].body_from_wheel.translation.x - pivot.x;
                Isometry3::new(pivot.coords, Vector3::y() * -wheels[index].travel / arm)
            }
        }
    }
}

impl Appearance {
    /// As its file describes it.
    pub fn drawn(model: &VehicleModel, colour: Option<Colour>) -> Self {
        let paint = colour.map(|colour| Material { colour, finish: Plain });
        match model {
            VehicleModel::Ground(model) => Self::on_wheels(model, paint.unwrap_or(Plain.coloured(SAND))),
            VehicleModel::Craft(model) => Self::of_mesh(model.drawn(paint)),
        }
    }

    /// Its boxes and wheels, with windows, lamps and tracks.
    fn on_wheels(model: &GroundModel, paint: Material) -> Self {
        let boxes: Vec<BodyBox> = model.spec.body.iter().map(|part| BodyBox::of(part)).collect();
        let mut body = MeshBuilder::default();
        for block in &boxes {
            let is_cab =
                boxes.len() > 1 && block.top > LOWEST_CAB && boxes.iter().all(|other| other.top <= block.top);
            if is_cab { block.draw_cab(&mut body, paint) } else { block.draw(&mut body, paint) }
        }
        if let Some(hull) = boxes.iter().max_by(|a, b| a.front.total_cmp(&b.front)) {
            hull.draw_lamps(&mut body);
        }
        if model.spec.has_tracks() {
            draw_tracks(&mut body, model);
        }
        let usual = wheel(&model.spec.tyre, paint);
        let parts = model.corners.iter().enumerate().map(|(index, corner)| MovingPart {
            mesh: if corner.is_caster { wheel(&corner.tyre, paint) } else { usual.clone() },
            mount: PartMount::Wheel(index),
        });
        Self { body: body.finish(), parts: parts.collect() }
    }

    /// A mesh in `base_link`, wheels and all.
    pub fn of_mesh(body: Arc<Mesh>) -> Self {
        Self::of_parts(body, Vec::new())
    }

    /// A mesh in `base_link`, and those that move on it.
    pub fn of_parts(body: Arc<Mesh>, parts: Vec<MovingPart>) -> Self {
        Self { body, parts }
    }

    /// Its parts where they are now, the body first. They do not collide: the vehicle's own shape does.
    pub fn objects(&self, vehicle: &Vehicle, id: u32, name: &Arc<str>) -> impl Iterator<Item = Object> {
        let world_from_body = vehicle.motion().world_from_body;
        let class =
            if vehicle.medium() == Medium::Air { ObjectClass::Aircraft } else { ObjectClass::Vehicle };
        let wheels: Vec<_> = vehicle.wheels().collect();
        let parts = self
            .parts
            .iter()
            .map(move |part| (part.mesh.clone(), world_from_body * part.mount.body_from_part(&wheels)));
        [(self.body.clone(), world_from_body)].into_iter().chain(parts).map(move |(mesh, pose)| Object {
            id,
            name: Some(name.clone()),
            is_solid: false,
            ..Object::new(class, mesh, pose)
        })
    }

    /// The pose of its headlights in `base_link`.
    pub fn headlights(&self) -> Isometry3<f64> {
        let nose = self.body.bounds().max.cast::<f64>();
        Isometry3::translation(nose.x, 0.0, 0.55 * nose.z)
    }
}

struct BodyBox {
    back: f32,
    front: f32,
    middle: f32,
    half_width: f32,
    bottom: f32,
    top: f32,
}

impl BodyBox {
    fn of(spec: &BoxSpec) -> Self {
        let [back, front, width, bottom, top] =
            [*spec.x[0], *spec.x[1], *spec.width, *spec.z[0], *spec.z[1]].map(|at| at as f32);
        Self { back, front, middle: spec.y.map_or(0.0, |y| *y as f32), half_width: width / 2.0, bottom, top }
    }

    fn height(&self) -> f32 {
        self.top - self.bottom
    }

    /// Its outline at a share of its height, drawn in by other shares of that at the front and elsewhere.
    fn outline(&self, [up, front_inset, inset]: [f32; 3]) -> Vec<Point3<f32>> {
        let unit = self.height().min(self.half_width).min((self.front - self.back) / 2.0);
        let (back, front, y) =
            (self.back + inset * unit, self.front - front_inset * unit, self.half_width - inset * unit);
        [[back, -y], [front, -y], [front, y], [back, y]]
            .map(|[x, y]| Point3::new(x, self.middle + y, self.bottom + up * self.height()))
            .into()
    }

    fn draw(&self, sketch: &mut MeshBuilder, paint: Material) {
        let outlines = [[0.0, 0.12, 0.06], [0.2, 0.0, 0.0], [0.8, 0.0, 0.0], [1.0, 0.3, 0.12]];
        sketch.loft(&outlines.map(|outline| self.outline(outline)), paint);
    }

    fn draw_cab(&self, sketch: &mut MeshBuilder, paint: Material) {
        let at = |up: f32, proud: f32| self.outline([up, 0.55 * up - proud, 0.16 * up - proud]);
        sketch.loft(&[at(0.0, 0.0), at(1.0, 0.0)], paint);
        let (sill, lintel) = (at(0.2, 0.01), at(0.82, 0.01));
        for (this, next) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
            for [from, to] in [[0.07, 0.47], [0.53, 0.93]] {
                let on = |ring: &[Point3<f32>], share: f32| ring[this].lerp(&ring[next], share);
                sketch.polygon(
                    &[on(&sill, from), on(&sill, to), on(&lintel, to), on(&lintel, from)],
                    Glass.coloured(0x202a30),
                );
            }
        }
    }

    fn draw_lamps(&self, sketch: &mut MeshBuilder) {
        let mut panel = |x: f32, [inner, outer]: [f32; 2], [low, high]: [f32; 2], material| {
            let z = |share: f32| self.bottom + share * self.height();
            for side in [-self.half_width, self.half_width] {
                let corners = [(inner, low), (outer, low), (outer, high), (inner, high)];
                sketch
                    .polygon(&corners.map(|(y, up)| Point3::new(x, self.middle + y * side, z(up))), material);
            }
        };
        panel(self.front + 0.004, [0.0, 0.5], [0.42, 0.76], Plain.coloured(RUBBER));
        panel(self.front + 0.004, [0.62, 0.88], [0.52, 0.74], Lamp.coloured(0xfff6dc));
        panel(self.back - 0.004, [0.72, 0.92], [0.55, 0.74], Lamp.coloured(0xb01414));
        for x in [self.front + 0.004, self.back - 0.004] {
            panel(x, [0.0, 1.0], [0.2, 0.34], Plain.coloured(0x3a3832));
        }
    }
}

fn wheel(tyre: &TyreSpec, paint: Material) -> Arc<Mesh> {
    let (radius, half) = (*tyre.radius as f32, *tyre.width as f32 / 2.0);
    let ring = |(y, share): (f32, f32)| {
        MeshBuilder::ring(Point3::new(0.0, y * half, 0.0), Vector3::y(), share * radius, 16)
    };
    let mut sketch = MeshBuilder::default();
    sketch.loft(&[(-1.0, 0.88), (-0.7, 1.0), (0.7, 1.0), (1.0, 0.88)].map(ring), Plain.coloured(RUBBER));
    sketch.rod([[0.0, -1.03 * half, 0.0], [0.0, 1.03 * half, 0.0]], [0.52 * radius; 2], 8, paint).finish()
}

/// A band round each side's wheels, as they are at rest.
fn draw_tracks(sketch: &mut MeshBuilder, model: &GroundModel) {
    let (radius, half) = (*model.spec.tyre.radius as f32, *model.spec.tyre.width as f32 / 2.0);
    for side in 0..2 {
        let hubs: Vec<Point3<f32>> =
            model.corners.iter().skip(side).step_by(2).map(|corner| corner.hub.cast()).collect();
        let outermost = |outward: Point3<f32>| {
            let hub = hubs
                .iter()
                .max_by(|a, b| a.coords.dot(&outward.coords).total_cmp(&b.coords.dot(&outward.coords)));
            hub.copied().unwrap_or_default() + outward.coords * 1.04 * radius
        };
        let band: Vec<_> =
            MeshBuilder::ring(Point3::origin(), Vector3::y(), 1.0, 25).into_iter().map(outermost).collect();
        let edges = [-half, half].map(|y| band.iter().map(|point| point + Vector3::y() * y).collect());
        sketch.tube(&edges, Plain.coloured(RUBBER));
    }
}
