//! The little of wgpu that all pipelines share.

use bytemuck::Pod;
use kiss3d::context::Context;
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::*;
use world::objects::TextureWrap;

/// What sets one pipeline apart. Its shader has the entry points `NAME_vertex` and, to draw in colour, `NAME_fragment`.
pub struct PipelineSettings<'a> {
    pub name: &'a str,
    pub groups: &'a [&'a BindGroupLayout],
    pub buffers: &'a [VertexBufferLayout<'a>],
    pub layer: BlendLayer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BlendLayer {
    /// Depth alone.
    Shadow,
    Solid,
    /// Blended into the scene, behind what is solid.
    Veil,
    /// Blended over the finished picture.
    Overlay,
}

impl PipelineSettings<'_> {
    pub fn build(&self, module: &ShaderModule) -> RenderPipeline {
        let (context, layer) = (Context::get(), self.layer);
        let groups: Vec<_> = self.groups.iter().copied().map(Some).collect();
        let layout = PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
        let [vertex, fragment] = ["vertex", "fragment"].map(|stage| format!("{}_{stage}", self.name));
        let targets = [Some(ColorTargetState {
            format: context.surface_format,
            blend: (layer != BlendLayer::Solid).then_some(BlendState::ALPHA_BLENDING),
            write_mask: ColorWrites::ALL,
        })];
        context.create_render_pipeline(&RenderPipelineDescriptor {
            label: Some(self.name),
            layout: Some(&context.create_pipeline_layout(&layout)),
            vertex: VertexState {
                module,
                entry_point: Some(&vertex),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            fragment: (layer != BlendLayer::Shadow).then(|| FragmentState {
                module,
                entry_point: Some(&fragment),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            depth_stencil: (layer != BlendLayer::Overlay).then(|| DepthStencilState {
                format: Context::depth_format(),
                depth_write_enabled: Some(layer != BlendLayer::Veil),
                depth_compare: Some(CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            primitive: Default::default(),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

pub const fn vertices_of<T>(attributes: &[VertexAttribute]) -> VertexBufferLayout<'_> {
    VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode: VertexStepMode::Vertex, attributes }
}

pub fn layout(bindings: &[BindingType]) -> BindGroupLayout {
    let entry = |(&ty, binding)| BindGroupLayoutEntry {
        binding,
        visibility: ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    };
    let entries: Vec<_> = bindings.iter().zip(0..).map(entry).collect();
    Context::get().create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries: &entries })
}

/// That of a texture and its sampler.
pub fn texture_layout(sample_type: TextureSampleType, sampler: SamplerBindingType) -> BindGroupLayout {
    let texture =
        BindingType::Texture { sample_type, view_dimension: TextureViewDimension::D2, multisampled: false };
    layout(&[texture, BindingType::Sampler(sampler)])
}

pub fn image_layout() -> BindGroupLayout {
    texture_layout(TextureSampleType::Float { filterable: true }, SamplerBindingType::Filtering)
}

pub fn bind<const COUNT: usize>(layout: &BindGroupLayout, resources: [BindingResource; COUNT]) -> BindGroup {
    let entries: Vec<_> = resources
        .into_iter()
        .zip(0..)
        .map(|(resource, binding)| BindGroupEntry { binding, resource })
        .collect();
    Context::get().create_bind_group(&BindGroupDescriptor { label: None, layout, entries: &entries })
}

pub fn bind_texture(layout: &BindGroupLayout, view: &TextureView, sampler: &Sampler) -> BindGroup {
    bind(layout, [BindingResource::TextureView(view), BindingResource::Sampler(sampler)])
}

pub fn sampler(compare: Option<CompareFunction>) -> Sampler {
    let linear = FilterMode::Linear;
    Context::get().create_sampler(&SamplerDescriptor {
        mag_filter: linear,
        min_filter: linear,
        compare,
        ..Default::default()
    })
}

/// A square one, with these texels; or with none, to draw into.
pub fn texture(side: u32, format: TextureFormat, texels: Option<&[u8]>) -> TextureView {
    let usage = if texels.is_some() { TextureUsages::COPY_DST } else { TextureUsages::RENDER_ATTACHMENT };
    let size = Extent3d { width: side, height: side, depth_or_array_layers: 1 };
    let descriptor = TextureDescriptor { size, ..flat_texture(format, usage) };
    let Context { device, queue, .. } = Context::get();
    let texture = match texels {
        Some(texels) => {
            device.create_texture_with_data(&queue, &descriptor, TextureDataOrder::default(), texels)
        }
        None => device.create_texture(&descriptor),
    };
    texture.create_view(&Default::default())
}

/// That of a mesh, with all its levels, for the layout of [`image_layout`].
pub fn bind_mesh_texture(texture: &world::objects::Texture) -> BindGroup {
    let [address_mode_u, address_mode_v] = texture.wrap.map(|wrap| match wrap {
        TextureWrap::Repeat => AddressMode::Repeat,
        TextureWrap::Mirror => AddressMode::MirrorRepeat,
        TextureWrap::Clamp => AddressMode::ClampToEdge,
    });
    let ([width, height], context) = (texture.levels[0].size.map(|side| side as u32), Context::get());
    let descriptor = TextureDescriptor {
        size: Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: texture.levels.len() as u32,
        ..flat_texture(TextureFormat::Rgba8Unorm, TextureUsages::COPY_DST)
    };
    let texels = texture.levels.iter().flat_map(|level| &level.texels);
    let bytes: Vec<u8> = texels.flat_map(|&[red, green, blue]| [red, green, blue, 255]).collect();
    let texture = context.device.create_texture_with_data(
        &context.queue,
        &descriptor,
        TextureDataOrder::default(),
        &bytes,
    );
    let sampler = context.create_sampler(&SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        ..Default::default()
    });
    bind_texture(&image_layout(), &texture.create_view(&Default::default()), &sampler)
}

fn flat_texture(format: TextureFormat, usage: TextureUsages) -> TextureDescriptor<'static> {
    TextureDescriptor {
        label: None,
        size: Extent3d::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    }
}

/// Vertices, instances or indices on the GPU.
#[derive(Clone)]
pub struct GpuBuffer {
    pub buffer: Buffer,
    pub count: u32,
}

impl GpuBuffer {
    /// `None` if there are no items, since an empty buffer cannot be bound.
    pub fn new<T: Pod>(items: &[T]) -> Option<Self> {
        let (bytes, usage) = (bytemuck::cast_slice(items), BufferUsages::VERTEX | BufferUsages::INDEX);
        let upload = || Context::get().create_buffer_init(None, bytes, usage);
        (!items.is_empty()).then(|| Self { buffer: upload(), count: items.len() as u32 })
    }

    pub fn draw(&self, pass: &mut RenderPass, instances: std::ops::Range<u32>) {
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        pass.draw(0..self.count, instances);
    }
}
