//! The ground, as a quadtree of tiles that are finer near the eye. Each has a texture, from the imagery or the cover.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use bytemuck::{Pod, Zeroable};
use nalgebra::{Point2, Point3, Vector2, Vector3};
use wgpu::{BindGroup, BindGroupLayout, RenderPass, Sampler, VertexBufferLayout, vertex_attr_array};
use world::objects::ObjectClass;
use world::random::SmoothNoise;
use world::{MapRectangle, World};

use super::gpu::{self, GpuBuffer};
use crate::camera::CameraView;

/// Along a tile's side.
const CELLS: usize = 24;
const TEXELS: usize = 128;
/// A tile is split when it would take more pixels than this.
const LARGEST_ON_SCREEN: f32 = 330.0;
/// In metres.
const SMALLEST_TILE: f64 = 8.0;
/// Each takes about 90 kB.
const MOST_TILES: usize = 1000;

pub const BUFFERS: [VertexBufferLayout; 1] =
    [gpu::vertices_of::<Vertex>(&vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2])];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    texel: [f32; 2],
}

/// How often the site has been halved, then a column and a row.
type TileKey = [u32; 3];

struct Tile {
    /// What it was made from.
    world: Arc<World>,
    /// `None` if it has no ground.
    mesh: Option<[GpuBuffer; 2]>,
    texture: BindGroup,
    /// The least and the greatest height.
    heights: [f32; 2],
    last_used: u64,
}

pub struct TerrainRenderer {
    pub layout: BindGroupLayout,
    /// Whether all the tiles that were wanted could be made in time.
    pub is_settled: bool,
    sampler: Sampler,
    tiles: BTreeMap<TileKey, Tile>,
    chosen: Vec<TileKey>,
    pictures: u64,
}

impl TerrainRenderer {
    pub fn new() -> Self {
        Self {
            layout: gpu::image_layout(),
            is_settled: false,
            sampler: gpu::sampler(None),
            tiles: BTreeMap::new(),
            chosen: Vec::new(),
            pictures: 0,
        }
    }

    /// Level by level, so that a deadline leaves all of the picture equally coarse.
    pub fn choose(&mut self, world: &Arc<World>, eye: &CameraView, deadline: Option<Instant>) {
        (self.pictures, self.is_settled) = (self.pictures + 1, true);
        self.chosen.clear();
        self.provide([0; 3], world, true);
        let mut level = vec![[0; 3]];
        while !level.is_empty() {
            for key in std::mem::take(&mut level) {
                let has_time = deadline.is_none_or(|deadline| Instant::now() < deadline);
                match self.finer(key, world, eye) {
                    Some(finer) if finer.iter().all(|key| self.provide(*key, world, has_time)) => {
                        level.extend(finer)
                    }
                    _ => self.chosen.push(key),
                }
            }
        }
        if self.tiles.len() > MOST_TILES {
            self.tiles.retain(|_, tile| tile.last_used == self.pictures);
        }
    }

    /// The nearest first, so that they hide the rest before that is shaded.
    pub fn draw(&self, pass: &mut RenderPass) {
        for tile in self.chosen.iter().rev().map(|key| &self.tiles[key]) {
            let Some([vertices, indices]) = &tile.mesh else { continue };
            pass.set_bind_group(2, &tile.texture, &[]);
            pass.set_vertex_buffer(0, vertices.buffer.slice(..));
            pass.set_index_buffer(indices.buffer.slice(..), wgpu::IndexFormat::Uint16);
            pass.draw_indexed(0..indices.count, 0, 0..1);
        }
    }

    /// Those of a tile's quarters that may be seen, if it is too coarse itself.
    fn finer(
        &self,
        key @ [level, column, row]: TileKey,
        world: &World,
        eye: &CameraView,
    ) -> Option<Vec<TileKey>> {
        let ([low, high], area) = (self.tiles[&key].heights, area_of(key, world)?);
        let bounds = |area: MapRectangle| {
            [(area.min, low), (area.max, high)].map(|(at, z)| Point3::from(at.coords.cast().push(z)))
        };
        let ([min, max], side) = (bounds(area), area.size().max());
        if side < 2.0 * SMALLEST_TILE
            || side as f32 * eye.scale_at(eye.place().sup(&min).inf(&max)) < LARGEST_ON_SCREEN
        {
            return None;
        }
        let is_seen = |key: &TileKey| {
            area_of(*key, world)
                .map(bounds)
                .is_some_and(|[min, max]| eye.sees(min.lerp(&max, 0.5), 0.55 * (max - min).norm()))
        };
        Some(
            (0..4)
                .map(|part| [level + 1, 2 * column + part % 2, 2 * row + part / 2])
                .filter(is_seen)
                .collect(),
        )
    }

    /// Whether there is a tile to draw. With no time to make it anew, that of an earlier world will do.
    fn provide(&mut self, key: TileKey, world: &Arc<World>, has_time: bool) -> bool {
        let is_fresh = self.tiles.get(&key).is_some_and(|tile| Arc::ptr_eq(&tile.world, world));
        self.is_settled &= is_fresh || has_time;
        if let Some(area) = area_of(key, world).filter(|_| has_time && !is_fresh) {
            let (vertices, indices) = mesh(world, area);
            let heights = indices.iter().map(|&index| vertices[usize::from(index)].position[2]);
            let heights = heights.clone().reduce(f32::min).zip(heights.reduce(f32::max));
            let texture = gpu::texture(
                TEXELS as u32,
                wgpu::TextureFormat::Rgba8Unorm,
                Some(texels(world, area).as_flattened()),
            );
            let tile = Tile {
                world: world.clone(),
                mesh: GpuBuffer::new(&vertices).zip(GpuBuffer::new(&indices)).map(Into::into),
                texture: gpu::bind_texture(&self.layout, &texture, &self.sampler),
                heights: heights.map_or(world.ground.base().bounds(), Into::into),
                last_used: 0,
            };
            self.tiles.insert(key, tile);
        }
        self.tiles.get_mut(&key).map(|tile| tile.last_used = self.pictures).is_some()
    }
}

/// `None` if it is off the site.
fn area_of([level, column, row]: TileKey, world: &World) -> Option<MapRectangle> {
    let site = world.ground.base().area().grown(-1e-3);
    let side = site.size().max() / f64::from(1 << level);
    let min = site.min + Vector2::new(column, row).cast::<f64>() * side;
    site.intersection(MapRectangle { min, max: min + Vector2::repeat(side) })
        .filter(|area| area.size().min() > 0.0)
}

/// A grid, with a skirt that hangs from its edge to hide the cracks between tiles of two levels.
fn mesh(world: &World, area: MapRectangle) -> (Vec<Vertex>, Vec<u16>) {
    const ACROSS: usize = CELLS + 3;
    let cell = area.size().max() / CELLS as f64;
    let vertex = |index: usize| {
        let place = Vector2::new(index % ACROSS, index / ACROSS);
        let share = place.map(|at| (at.clamp(1, CELLS + 1) - 1) as f64 / CELLS as f64);
        let point = area.min + area.size().component_mul(&share);
        let height_at = |offset: Vector2<f64>| world.ground.at(point + offset).map(|ground| ground.height);
        let height = height_at(Vector2::zeros()).unwrap_or(f64::NAN);
        let fall = |along: Vector2<f64>| [-cell, cell].map(|step| height_at(along * step).unwrap_or(height));
        let [[west, east], [south, north]] = [Vector2::x(), Vector2::y()].map(fall);
        let drop = if place.min() == 0 || place.max() == ACROSS - 1 { cell } else { 0.0 };
        Vertex {
            position: point.coords.push(height - drop).cast::<f32>().into(),
            normal: Vector3::new(west - east, south - north, 2.0 * cell).normalize().cast::<f32>().into(),
            texel: share.map(|share| ((0.5 + share * (TEXELS - 1) as f64) / TEXELS as f64) as f32).into(),
        }
    };
    let vertices: Vec<Vertex> = (0..ACROSS * ACROSS).map(vertex).collect();
    let corners = (0..ACROSS * (ACROSS - 1)).filter(|corner| corner % ACROSS < ACROSS - 1);
    let triangles =
        corners.flat_map(|at| [[at, at + 1, at + ACROSS + 1], [at, at + ACROSS + 1, at + ACROSS]]);
    let whole = triangles.filter(|corners| corners.iter().all(|&at| !vertices[at].position[2].is_nan()));
    let indices = whole.flatten().map(|index| index as u16).collect();
    (vertices, indices)
}

/// The square root of each texel's colour, and how grainy it is. Neighbouring tiles share their edges.
fn texels(world: &World, area: MapRectangle) -> Vec<[u8; 4]> {
    const STRAW: Vector3<f32> = Vector3::new(0.3, 0.22, 0.09);
    let (cover, weather, step) = (&world.cover, &world.environment, area.size() / (TEXELS - 1) as f64);
    // Noise finer than a texel would only flicker.
    let noise = |seed, size: f64, point: Point2<f64>| match 1.5 - 2.0 * step.max() / size {
        strength if strength > 0.0 => {
            strength.min(1.0) * SmoothNoise(seed).at(point.x / size, point.y / size)
        }
        _ => 0.0,
    };
    let texel = |index: usize| {
        let point = area.min + step.component_mul(&Vector2::new(index % TEXELS, index / TEXELS).cast());
        let fray = noise(2, 0.6, point);
        let surface = cover.surface_at(point + Vector2::new(fray, -fray) * 0.6 * cover.surface_map.spacing());
        let painted = || {
            let patch = 0.5 + 0.5 * noise(1, 9.0, point) + 0.2 * noise(3, 70.0, point) + 0.2 * fray;
            surface.colours[0].lerp(&surface.colours[1], patch.clamp(0.0, 1.0) as f32)
        };
        let drought = (1.0 - weather.vegetation_health as f32) * surface.greenery;
        let colour = cover.photograph_at(point).unwrap_or_else(painted).lerp(&STRAW, drought);
        let grain = match surface.class {
            ObjectClass::Water => 0.03,
            ObjectClass::Road => 0.14,
            _ => 0.2 + 0.16 * surface.greenery,
        };
        let colour = (colour * (1.0 - 0.35 * weather.wetness() as f32)).map(f32::sqrt);
        colour.push(grain).map(|level| (255.0 * level) as u8).into()
    };
    (0..TEXELS * TEXELS).map(texel).collect()
}
