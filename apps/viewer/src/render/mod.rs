//! Drawing a picture, through kiss3d's hooks for a renderer and for an effect after it.

mod finish;
mod gpu;
mod light;
mod objects;
mod terrain;

use std::time::Instant;

use bytemuck::bytes_of;
use kiss3d::camera::Camera3d;
use kiss3d::context::Context;
use kiss3d::renderer::Renderer3d;
use kiss3d::resource::RenderContext;
use nalgebra::Isometry3;
use scenario::Mission;
use wgpu::{
    BindGroup, Buffer, BufferUsages, RenderPass, RenderPipeline, TextureView, VertexBufferLayout,
    vertex_attr_array,
};

use self::finish::Finish;
use self::gpu::{Layer, List, Recipe};
use self::light::{ShadowBox, Uniforms};
use self::objects::Objects;
use self::terrain::Terrain;
use crate::camera::Eye;
use crate::paint::{Corner, Paint};
use crate::timeline::Frame;

const CORNERS: VertexBufferLayout =
    gpu::vertices_of::<Corner>(&vertex_attr_array![0 => Float32x3, 1 => Unorm8x4]);

/// All that is to be drawn.
pub struct Picture {
    pub eye: Eye,
    pub frame: Frame,
    /// Whether trees between the eye and its focus are left out.
    pub clears_view: bool,
    pub markings: Vec<Corner>,
    pub paint: Paint,
}

pub struct Renderer {
    pub scene: Scene,
    pub finish: Finish,
}

pub struct Scene {
    terrain: Terrain,
    objects: Objects,
    markings: Option<List>,
    /// By vehicle, in `base_link`.
    headlights: Vec<Option<Isometry3<f32>>>,
    uniforms: (Buffer, BindGroup),
    shadows: (TextureView, BindGroup),
    pipelines: Pipelines,
}

struct Pipelines {
    shadow: RenderPipeline,
    object: RenderPipeline,
    ground: RenderPipeline,
    sky: RenderPipeline,
    marking: RenderPipeline,
}

impl Renderer {
    pub fn new(mission: &Mission) -> Self {
        Self { scene: Scene::new(mission), finish: Finish::new() }
    }

    /// Whether the same picture, drawn again, would be no finer.
    pub fn is_settled(&self) -> bool {
        self.scene.terrain.is_settled
    }

    /// With a deadline, the ground may be left coarser than it should be, until a later picture.
    pub fn prepare(&mut self, picture: Picture, deadline: Option<Instant>) {
        self.scene.prepare(&picture, deadline);
        self.finish.paint = Some(picture.paint);
    }
}

impl Scene {
    fn new(mission: &Mission) -> Self {
        let context = Context::get();
        let uniform = gpu::layout(&[wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        }]);
        let shadow =
            gpu::texture_layout(wgpu::TextureSampleType::Depth, wgpu::SamplerBindingType::Comparison);
        let terrain = Terrain::new();
        let module = context.create_shader_module(Some("scene"), include_str!("scene.wgsl"));
        let groups = [&uniform, &shadow, &terrain.layout];
        let build = |name, group_count: usize, buffers, layer| {
            Recipe { name, groups: &groups[..group_count], buffers, layer }.build(&module)
        };
        let pipelines = Pipelines {
            shadow: build("shadow", 1, &objects::BUFFERS, Layer::Shadow),
            object: build("object", 2, &objects::BUFFERS, Layer::Solid),
            ground: build("ground", 3, &terrain::BUFFERS, Layer::Solid),
            sky: build("sky", 1, &[], Layer::Solid),
            marking: build("marking", 1, &[CORNERS], Layer::Veil),
        };
        let buffer = context.create_buffer_simple(
            None,
            size_of::<Uniforms>() as u64,
            BufferUsages::UNIFORM | BufferUsages::COPY_DST,
        );
        let map = gpu::texture(ShadowBox::TEXELS, Context::depth_format(), None);
        let comparison = gpu::sampler(Some(wgpu::CompareFunction::LessEqual));
        let headlights = mission
            .vehicles
            .iter()
            .map(|plan| plan.has_headlights.then(|| plan.appearance.headlights().cast()));
        Self {
            terrain,
            objects: Objects::new(mission),
            markings: None,
            headlights: headlights.collect(),
            uniforms: (buffer.clone(), gpu::bind(&uniform, [buffer.as_entire_binding()])),
            shadows: (map.clone(), gpu::bind_texture(&shadow, &map, &comparison)),
            pipelines,
        }
    }

    fn prepare(&mut self, picture: &Picture, deadline: Option<Instant>) {
        let (context, Picture { eye, frame, .. }) = (Context::get(), picture);
        let shadow_box = ShadowBox::new(eye, frame.light.towards_sun);
        let lamps = self
            .headlights
            .iter()
            .enumerate()
            .filter_map(|(vehicle, lamp)| Some(frame.body(vehicle) * (*lamp)?));
        context.write_buffer(
            &self.uniforms.0,
            0,
            bytes_of(&Uniforms::new(eye, frame, &shadow_box, lamps.collect())),
        );
        self.terrain.choose(&frame.world, eye, deadline);
        self.objects.choose(picture, &shadow_box);
        self.markings = List::new(&picture.markings);

        let mut encoder = context.create_command_encoder(Some("shadows"));
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.shadows.0,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipelines.shadow);
        pass.set_bind_group(0, &self.uniforms.1, &[]);
        self.objects.casters.draw(&mut pass);
        drop(pass);
        context.submit([encoder.finish()]);
    }
}

impl Renderer3d for Scene {
    fn render(&mut self, _: usize, _: &mut dyn Camera3d, pass: &mut RenderPass, _: &RenderContext) {
        pass.set_bind_group(0, &self.uniforms.1, &[]);
        pass.set_bind_group(1, &self.shadows.1, &[]);
        pass.set_pipeline(&self.pipelines.object);
        self.objects.seen.draw(pass);
        pass.set_pipeline(&self.pipelines.ground);
        self.terrain.draw(pass);
        pass.set_pipeline(&self.pipelines.sky);
        pass.draw(0..3, 0..1);
        pass.set_pipeline(&self.pipelines.marking);
        self.markings.iter().for_each(|markings| markings.draw(pass, 0..1));
    }
}
