//! Scenery, vehicles and actors: each mesh is drawn once for all that share it, and more coarsely where it is small.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use nalgebra::{Isometry3, Point3, Vector3};
use scenario::Scenario;
use wgpu::{RenderPass, VertexBufferLayout, vertex_attr_array};
use world::objects::{self, Mesh, Object, ObjectClass, SurfaceTexture, Triangle};

use super::RenderInput;
use super::gpu::{self, GpuBuffer};
use super::light::ShadowBox;
use crate::camera::CameraView;

/// Radii in pixels: under the first a thing is left out, and under the second it is coarse.
const SMALLEST: f32 = 1.2;
const SMALLEST_IN_FULL: f32 = 14.0;

pub const BUFFERS: [VertexBufferLayout; 2] = [
    gpu::vertices_of::<Vertex>(&vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Unorm8x4]),
    VertexBufferLayout {
        step_mode: wgpu::VertexStepMode::Instance,
        ..gpu::vertices_of::<Instance>(&vertex_attr_array![3 => Float32x4, 4 => Float32x4])
    },
];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 3],
    normal: [i8; 4],
    /// The square root of its colour, and its finish as `scene.wgsl` numbers it.
    material: [u8; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Instance {
    place: [f32; 3],
    scale: f32,
    rotation: [f32; 4],
}

/// An object in its place.
struct PlacedObject {
    model: usize,
    instance: Instance,
    centre: Point3<f32>,
    radius: f32,
    is_tree: bool,
}

/// A mesh, with its full and its coarse vertices once they have been needed.
struct GpuMesh {
    mesh: Arc<Mesh>,
    details: [Option<Option<GpuBuffer>>; 2],
}

/// By model and detail.
type BatchKey = BTreeMap<(usize, usize), Vec<Instance>>;

#[derive(Default)]
pub struct DrawBatches {
    instances: Option<GpuBuffer>,
    meshes: Vec<(GpuBuffer, Range<u32>)>,
}

#[derive(Default)]
pub struct ObjectRenderer {
    pub seen: DrawBatches,
    pub casters: DrawBatches,
    models: Vec<GpuMesh>,
    model_at_address: BTreeMap<usize, usize>,
    /// The parts of all vehicles, and then the actors.
    movers: Vec<Object>,
    scenery: (Arc<objects::ObjectSet>, Vec<PlacedObject>),
    /// The plants that were down when that was placed.
    flattened: Arc<std::collections::BTreeSet<u32>>,
}

impl ObjectRenderer {
    pub fn new(scenario: &Scenario) -> Self {
        let name = Arc::default();
        let parts = scenario.vehicles.iter().flat_map(|plan| plan.appearance.objects(&plan.start, 0, &name));
        let movers = parts.chain(scenario.actors.iter().map(|plan| plan.object.clone())).collect();
        Self { movers, ..Self::default() }
    }

    pub fn choose(
        &mut self,
        RenderInput { eye, frame, clears_view, .. }: &RenderInput,
        shadow_box: &ShadowBox,
    ) {
        let scenery = &frame.world.scenery;
        if !Arc::ptr_eq(&self.scenery.0, scenery) || !Arc::ptr_eq(&self.flattened, &frame.world.flattened) {
            let pose = |object: &Object| {
                nalgebra::Translation3::new(0.0, 0.0, -frame.world.flattened_by(object)) * object.pose
            };
            let placed = scenery.all().iter().map(|object| self.place(object, pose(object).cast())).collect();
            self.flattened = frame.world.flattened.clone();
            self.scenery = (scenery.clone(), placed);
        }
        let parts = frame.vehicles.iter().flat_map(|vehicle| &vehicle.parts).copied().map(Some);
        let poses = self.movers.clone().into_iter().zip(parts.chain(frame.actors.iter().copied()));
        let movers: Vec<PlacedObject> =
            poses.filter_map(|(object, pose)| Some(self.place(&object, pose?))).collect();

        let (mut seen, mut casters) = (BatchKey::new(), BatchKey::new());
        let has_shadows = frame.light.sun.y > 0.0;
        for placed in movers.iter().chain(&self.scenery.1) {
            let add = |choice: &mut BatchKey, pixels: f32| {
                choice
                    .entry((placed.model, usize::from(pixels < SMALLEST_IN_FULL)))
                    .or_default()
                    .push(placed.instance);
            };
            let pixels = placed.radius * eye.scale_at(placed.centre);
            if pixels > SMALLEST
                && eye.sees(placed.centre, placed.radius)
                && !(*clears_view && placed.hides_focus(eye))
            {
                add(&mut seen, pixels);
            }
            if has_shadows
                && placed.radius > 3.0 * shadow_box.texel()
                && shadow_box.meets(placed.centre, placed.radius)
            {
                add(&mut casters, pixels);
            }
        }
        (self.seen, self.casters) = (self.batch(seen), self.batch(casters));
    }

    fn place(&mut self, object: &Object, pose: Isometry3<f32>) -> PlacedObject {
        let model = *self.model_at_address.entry(Arc::as_ptr(&object.mesh).addr()).or_insert_with(|| {
            self.models.push(GpuMesh { mesh: object.mesh.clone(), details: [None, None] });
            self.models.len() - 1
        });
        let (bounds, scale) = (object.mesh.bounds(), object.scale as f32);
        PlacedObject {
            model,
            instance: Instance {
                place: pose.translation.into(),
                scale,
                rotation: pose.rotation.coords.into(),
            },
            centre: pose * (bounds.centre() * scale),
            radius: scale * bounds.size().norm() / 2.0,
            is_tree: object.class == ObjectClass::Tree,
        }
    }

    fn batch(&mut self, choice: BatchKey) -> DrawBatches {
        let (mut all, mut meshes) = (Vec::new(), Vec::new());
        for ((model, detail), instances) in choice {
            let GpuMesh { mesh, details } = &mut self.models[model];
            let vertices = details[detail].get_or_insert_with(|| {
                let triangles = if detail == 0 { mesh.triangles().collect() } else { coarse(mesh) };
                GpuBuffer::new(&triangles.iter().flat_map(vertices).collect::<Vec<_>>())
            });
            meshes.extend(
                vertices.clone().map(|list| (list, all.len() as u32..(all.len() + instances.len()) as u32)),
            );
            all.extend(instances);
        }
        DrawBatches { instances: GpuBuffer::new(&all), meshes }
    }
}

impl PlacedObject {
    fn hides_focus(&self, eye: &CameraView) -> bool {
        self.is_tree && {
            let sight = eye.focus - eye.place();
            let share = (self.centre - eye.place()).dot(&sight) / sight.norm_squared();
            share < 1.0 && (eye.place() + sight * share.max(0.0) - self.centre).norm() < 0.8 * self.radius
        }
    }
}

impl DrawBatches {
    pub fn draw(&self, pass: &mut RenderPass) {
        let Some(instances) = &self.instances else { return };
        pass.set_vertex_buffer(1, instances.buffer.slice(..));
        self.meshes.iter().for_each(|(vertices, instances)| vertices.draw(pass, instances.clone()));
    }
}

fn vertices(Triangle { corners: corners @ [a, b, c], material }: &Triangle) -> [Vertex; 3] {
    let normal = (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or(Vector3::z());
    let finish = match material.finish {
        SurfaceTexture::Plain => 0,
        SurfaceTexture::Rough => 1,
        SurfaceTexture::Foliage => 2,
        SurfaceTexture::Glass => 3,
        SurfaceTexture::Lamp => 4,
    };
    corners.map(|corner| Vertex {
        position: corner.into(),
        normal: normal.push(0.0).map(|part| (127.0 * part) as i8).into(),
        material: material.colour.map(|level| (255.0 * level.sqrt()) as u8).push(finish).into(),
    })
}

/// By vertex clustering: all corners in one cell of a grid become the outermost of them, which keeps the outline.
fn coarse(mesh: &Mesh) -> Vec<Triangle> {
    const CELLS: Vector3<f32> = Vector3::new(2.999, 2.999, 3.999);
    if mesh.triangle_count() <= 40 {
        return mesh.triangles().collect();
    }
    let bounds = mesh.bounds();
    let share = |point: Point3<f32>| (point - bounds.min).component_div(&bounds.size().add_scalar(1e-6));
    let cell = |point| -> [u8; 3] { share(point).component_mul(&CELLS).map(|at| at as u8).into() };
    let outwardness = |point| share(point).add_scalar(-0.5).norm();
    let mut outermost = BTreeMap::new();
    for corner in mesh.triangles().flat_map(|triangle| triangle.corners) {
        let known = outermost.entry(cell(corner)).or_insert(corner);
        if outwardness(corner) > outwardness(*known) {
            *known = corner;
        }
    }
    let mut drawn = BTreeSet::new();
    let merged = |triangle: Triangle| {
        let cells = triangle.corners.map(cell);
        let distinct = BTreeSet::from(cells);
        (distinct.len() == 3 && drawn.insert(distinct))
            .then(|| Triangle { corners: cells.map(|cell| outermost[&cell]), ..triangle })
    };
    mesh.triangles().filter_map(merged).collect()
}
