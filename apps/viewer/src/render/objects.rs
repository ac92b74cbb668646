//! Scenery, vehicles and actors: each mesh is drawn once for all that share it, and more coarsely where it is small.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use nalgebra::{Isometry3, Point3, Vector3};
use scenario::Scenario;
use wgpu::{BindGroup, RenderPass, VertexBufferLayout, vertex_attr_array};
use world::objects::{self, Mesh, Object, ObjectClass, SurfaceTexture, Texture, Triangle};

use super::RenderInput;
use super::gpu::{self, GpuBuffer};
use super::light::ShadowBox;
use crate::camera::CameraView;

/// Radii in pixels: under the first a thing is left out, and under the second it is coarse.
const SMALLEST: f32 = 1.2;
const SMALLEST_IN_FULL: f32 = 14.0;
/// Leaves and grass are those of a camera with these shares of the resolution, since a software driver pays for each.
const LEAF_DETAIL: f32 = 0.25;
const GRASS_DETAIL: f32 = 0.45;

pub const BUFFERS: [VertexBufferLayout; 2] = [
    gpu::vertices_of::<Vertex>(
        &vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Unorm8x4, 5 => Float32x2],
    ),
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
    in_texture: [f32; 2],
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

/// A mesh, with the parts of each level of detail that has been needed.
struct GpuMesh {
    mesh: Arc<Mesh>,
    details: BTreeMap<Option<u32>, Vec<MeshPart>>,
}

/// The vertices that share a texture.
type MeshPart = (GpuBuffer, BindGroup);

/// By model and detail, which is `None` for the coarsest: a height in pixels that has that detail, and the instances.
type BatchKey = BTreeMap<(usize, Option<u32>), (f32, Vec<Instance>)>;

#[derive(Default)]
pub struct DrawBatches {
    instances: Option<GpuBuffer>,
    meshes: Vec<(MeshPart, Range<u32>)>,
}

#[derive(Default)]
pub struct ObjectRenderer {
    pub seen: DrawBatches,
    pub casters: DrawBatches,
    models: Vec<GpuMesh>,
    model_at_address: BTreeMap<usize, usize>,
    /// By the address of the texture, and white for none.
    textures: BTreeMap<usize, BindGroup>,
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
            let placed =
                scenery.all().into_iter().map(|object| self.place(object, pose(object).cast())).collect();
            self.flattened = frame.world.flattened.clone();
            self.scenery = (scenery.clone(), placed);
        }
        let parts = frame.vehicles.iter().flat_map(|vehicle| &vehicle.parts).copied().map(Some);
        let poses = self.movers.clone().into_iter().zip(parts.chain(frame.actors.iter().copied()));
        let mut movers: Vec<PlacedObject> =
            poses.filter_map(|(object, pose)| Some(self.place(&object, pose?))).collect();
        let patches =
            frame.world.ground_detail(eye.place().cast(), (GRASS_DETAIL * eye.focal_length).into(), |it| {
                eye.sees(it.cast(), 1.0)
            });
        let first_patch = movers.len();
        movers.extend(patches.iter().map(|patch| self.place(patch, patch.pose.cast())));

        let (mut seen, mut casters) = (BatchKey::new(), BatchKey::new());
        let has_shadows = frame.light.sun.y > 0.0;
        for (index, placed) in movers.iter().chain(&self.scenery.1).enumerate() {
            let (mesh, is_patch) =
                (&self.models[placed.model].mesh, (first_patch..movers.len()).contains(&index));
            let add = |choice: &mut BatchKey, pixels: f32| {
                let height =
                    pixels * LEAF_DETAIL * mesh.bounds().max.z * placed.instance.scale / placed.radius;
                let detail =
                    (pixels >= SMALLEST_IN_FULL || is_patch).then(|| mesh.at_height_in_pixels(height).0);
                choice.entry((placed.model, detail)).or_insert((height, Vec::new())).1.push(placed.instance);
            };
            let pixels = placed.radius * eye.scale_at(placed.centre);
            if pixels > SMALLEST
                && eye.sees(placed.centre, placed.radius)
                && !(*clears_view && placed.hides_focus(eye))
            {
                add(&mut seen, pixels);
            }
            if has_shadows
                && !is_patch
                && placed.radius > 3.0 * shadow_box.texel()
                && shadow_box.meets(placed.centre, placed.radius)
            {
                add(&mut casters, pixels.min(SMALLEST_IN_FULL).max(pixels / 3.0));
            }
        }
        (self.seen, self.casters) = (self.batch(seen, eye.place()), self.batch(casters, eye.place()));
    }

    fn place(&mut self, object: &Object, pose: Isometry3<f32>) -> PlacedObject {
        let model = *self.model_at_address.entry(Arc::as_ptr(&object.mesh).addr()).or_insert_with(|| {
            self.models.push(GpuMesh { mesh: object.mesh.clone(), details: BTreeMap::new() });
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

    /// The nearest come first, so that they hide the rest before that is shaded.
    fn batch(&mut self, choice: BatchKey, eye: Point3<f32>) -> DrawBatches {
        let distance = |instance: &Instance| (Point3::from(instance.place) - eye).norm_squared() as u32;
        let mut choice = Vec::from_iter(choice);
        choice.iter_mut().for_each(|(_, (_, instances))| instances.sort_by_key(distance));
        choice.sort_by_key(|(_, (_, instances))| distance(&instances[instances.len() / 2]));
        let (mut all, mut meshes) = (Vec::new(), Vec::new());
        for ((model, detail), (height, instances)) in choice {
            let GpuMesh { mesh, details } = &mut self.models[model];
            let parts = details.entry(detail).or_insert_with(|| {
                let triangles = detail.map_or_else(
                    || coarse(mesh),
                    |_| mesh.at_height_in_pixels(height).1.triangles().collect(),
                );
                parts(triangles, &mut self.textures)
            });
            let range = all.len() as u32..(all.len() + instances.len()) as u32;
            meshes.extend(parts.iter().map(|part| (part.clone(), range.clone())));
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
        for ((vertices, texture), instances) in &self.meshes {
            pass.set_bind_group(2, texture, &[]);
            vertices.draw(pass, instances.clone());
        }
    }
}

fn parts(mut triangles: Vec<Triangle>, textures: &mut BTreeMap<usize, BindGroup>) -> Vec<MeshPart> {
    let address =
        |triangle: &Triangle| triangle.texture.as_ref().map_or(0, |it| Arc::as_ptr(&it.texture).addr());
    triangles.sort_by_key(address);
    let part = |triangles: &[Triangle]| {
        let texture = textures.entry(address(&triangles[0])).or_insert_with(|| {
            let white =
                Texture::new([1, 1], vec![[255; 3]], Default::default()).expect("it has its one texel");
            gpu::bind_mesh_texture(triangles[0].texture.as_ref().map_or(&white, |patch| &patch.texture))
        });
        Some((GpuBuffer::new(&triangles.iter().flat_map(vertices).collect::<Vec<_>>())?, texture.clone()))
    };
    triangles.chunk_by(|a, b| address(a) == address(b)).filter_map(part).collect()
}

fn vertices(Triangle { corners: corners @ [a, b, c], material, texture }: &Triangle) -> [Vertex; 3] {
    let normal = (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or(Vector3::z());
    let colour = texture.as_ref().map_or(material.colour, |patch| patch.tint);
    let finish = match material.finish {
        _ if texture.is_some() => 5,
        SurfaceTexture::Plain => 0,
        SurfaceTexture::Rough => 1,
        SurfaceTexture::Foliage => 2,
        SurfaceTexture::Glass => 3,
        SurfaceTexture::Lamp => 4,
    };
    [0, 1, 2].map(|corner| Vertex {
        position: corners[corner].into(),
        in_texture: texture.as_ref().map_or([0.0; 2], |patch| patch.coordinates[corner]),
        normal: normal.push(0.0).map(|part| (127.0 * part) as i8).into(),
        material: colour.map(|level| (255.0 * level.sqrt()) as u8).push(finish).into(),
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
