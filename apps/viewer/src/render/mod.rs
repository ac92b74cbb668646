//! Drawing a picture, through kiss3d's hooks for a renderer and for an effect after it.

mod gpu;
mod light;
mod objects;
mod post_process;
mod terrain;

use std::time::Instant;

use bytemuck::bytes_of;
use kiss3d::camera::Camera3d;
use kiss3d::context::Context;
use kiss3d::renderer::Renderer3d;
use kiss3d::resource::RenderContext;
use nalgebra::Isometry3;
use scenario::Scenario;
use wgpu::{
    BindGroup, Buffer, BufferUsages, RenderPass, RenderPipeline, TextureView, VertexBufferLayout,
    vertex_attr_array,
};

use self::gpu::{BlendLayer, GpuBuffer, PipelineSettings};
use self::light::{ShadowBox, Uniforms};
use self::objects::ObjectRenderer;
use self::post_process::PostProcessPass;
use self::terrain::TerrainRenderer;
use crate::camera::CameraView;
use crate::overlay::{Overlay, OverlayVertex};
use crate::timeline::TimelineFrame;

const CORNERS: VertexBufferLayout =
    gpu::vertices_of::<OverlayVertex>(&vertex_attr_array![0 => Float32x3, 1 => Unorm8x4]);

/// All that is to be drawn.
pub struct RenderInput {
    pub eye: CameraView,
    pub frame: TimelineFrame,
    /// Whether trees between the eye and its focus are left out.
    pub clears_view: bool,
    pub markings: Vec<OverlayVertex>,
    pub paint: Overlay,
}

pub struct Renderer {
    pub scene: GpuScene,
    pub finish: PostProcessPass,
}

pub struct GpuScene {
    terrain: TerrainRenderer,
    objects: ObjectRenderer,
    markings: Option<GpuBuffer>,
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
    pub fn new(scenario: &Scenario) -> Self {
        Self { scene: GpuScene::new(scenario), finish: PostProcessPass::new() }
    }

    /// Whether the same picture, drawn again, would be no finer.
    pub fn is_settled(&self) -> bool {
        self.scene.terrain.is_settled
    }

    /// With a deadline, the ground may be left coarser than it should be, until a later picture.
    pub fn prepare(&mut self, picture: RenderInput, deadline: Option<Instant>) {
        self.scene.prepare(&picture, deadline);
        self.finish.paint = Some(picture.paint);
    }
}

impl GpuScene {
    fn new(scenario: &Scenario) -> Self {
        let context = Context::get();
        let uniform = gpu::layout(&[wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        }]);
        let shadow =
            gpu::texture_layout(wgpu::TextureSampleType::Depth, wgpu::SamplerBindingType::Comparison);
        let terrain = TerrainRenderer::new();
        let module = context.create_shader_module(Some("scene"), include_str!("scene.wgsl"));
        let groups = [&uniform, &shadow, &terrain.layout];
        let build = |name, group_count: usize, buffers, layer| {
            PipelineSettings { name, groups: &groups[..group_count], buffers, layer }.build(&module)
        };
        let pipelines = Pipelines {
            shadow: build("shadow", 1, &objects::BUFFERS, BlendLayer::Shadow),
            object: build("object", 3, &objects::BUFFERS, BlendLayer::Solid),
            ground: build("ground", 3, &terrain::BUFFERS, BlendLayer::Solid),
            sky: build("sky", 1, &[], BlendLayer::Solid),
            marking: build("marking", 1, &[CORNERS], BlendLayer::Veil),
        };
        let buffer = context.create_buffer_simple(
            None,
            size_of::<Uniforms>() as u64,
            BufferUsages::UNIFORM | BufferUsages::COPY_DST,
        );
        let map = gpu::texture(ShadowBox::TEXELS, Context::depth_format(), None);
        let comparison = gpu::sampler(Some(wgpu::CompareFunction::LessEqual));
        let headlights = scenario
            .vehicles
            .iter()
            .map(|plan| plan.has_headlights.then(|| plan.appearance.headlights().cast()));
        Self {
            terrain,
            objects: ObjectRenderer::new(scenario),
            markings: None,
            headlights: headlights.collect(),
            uniforms: (buffer.clone(), gpu::bind(&uniform, [buffer.as_entire_binding()])),
            shadows: (map.clone(), gpu::bind_texture(&shadow, &map, &comparison)),
            pipelines,
        }
    }

    fn prepare(&mut self, picture: &RenderInput, deadline: Option<Instant>) {
        let (context, RenderInput { eye, frame, .. }) = (Context::get(), picture);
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
        self.markings = GpuBuffer::new(&picture.markings);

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

impl Renderer3d for GpuScene {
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
