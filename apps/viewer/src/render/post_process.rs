//! The last pass: it smooths the scene's edges, and lays the panels and their words over it.

use kiss3d::color::Color;
use kiss3d::context::Context;
use kiss3d::post_processing::{PostProcessingContext, PostProcessingEffect};
use kiss3d::resource::{RenderContext2dEncoder, RenderTarget};
use kiss3d::text::{Font, TextRenderer};
use wgpu::{BindGroupLayout, RenderPipeline};

use super::CORNERS;
use super::gpu::{self, BlendLayer, GpuBuffer, PipelineSettings};
use crate::overlay::{Overlay, OverlayText};

pub struct PostProcessPass {
    pub paint: Option<Overlay>,
    layout: BindGroupLayout,
    smoothing: RenderPipeline,
    boxes: RenderPipeline,
    text: TextRenderer,
}

impl PostProcessPass {
    pub fn new() -> Self {
        let module = Context::get().create_shader_module(Some("finish"), include_str!("post_process.wgsl"));
        let (layout, layer) = (gpu::image_layout(), BlendLayer::Overlay);
        Self {
            paint: None,
            smoothing: PipelineSettings { name: "smoothing", groups: &[&layout], buffers: &[], layer }
                .build(&module),
            boxes: PipelineSettings { name: "box", groups: &[], buffers: &[CORNERS], layer }.build(&module),
            layout,
            text: TextRenderer::new(),
        }
    }
}

impl PostProcessingEffect for PostProcessPass {
    fn update(&mut self, _: f32, _: f32, _: f32, _: f32, _: f32) {}

    fn draw(&mut self, scene: &RenderTarget, context: &mut PostProcessingContext) {
        let (RenderTarget::Offscreen(scene), Some(paint)) = (scene, self.paint.take()) else { return };
        let mut pass = context.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: context.output_view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.smoothing);
        pass.set_bind_group(0, &gpu::bind_texture(&self.layout, &scene.color_view, &scene.sampler), &[]);
        pass.draw(0..3, 0..1);
        pass.set_pipeline(&self.boxes);
        GpuBuffer::new(&paint.boxes).iter().for_each(|boxes| boxes.draw(&mut pass, 0..1));
        drop(pass);

        for OverlayText { words, place, height, colour } in paint.texts {
            let colour = Color::from(colour.map(|level| f32::from(level) / 255.0));
            self.text.draw_text(&words, place.into(), height, &Font::default(), colour);
        }
        let mut target = RenderContext2dEncoder {
            encoder: context.encoder,
            color_view: context.output_view,
            surface_format: Context::get().surface_format,
            sample_count: 1,
            viewport_width: scene.width,
            viewport_height: scene.height,
        };
        self.text.render(scene.width as f32, scene.height as f32, &mut target);
    }
}
