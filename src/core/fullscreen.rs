//! Fullscreen passes, which draw one triangle that covers the render target.

use std::hash::Hash;

use bevy::{
    asset::AssetPath, platform::collections::HashMap, prelude::*, render::render_resource::*,
    shader::ShaderDefVal,
};

pub(crate) const HALF_FLOAT: TextureFormat = TextureFormat::Rgba16Float;

/// Loads an embedded shader. `path` is relative to `src`.
pub(crate) fn load_shader(assets: &AssetServer, path: &str) -> Handle<Shader> {
    assets.load(AssetPath::from(format!("embedded://{}/{path}", env!("CARGO_CRATE_NAME"))))
}

/// Describes a pipeline that runs `entry_point` of the fragment shader at `path` (see
/// [`load_shader`]).
pub(crate) fn pipeline_descriptor(
    assets: &AssetServer,
    (path, entry_point): (&str, &'static str),
    layout: &BindGroupLayoutDescriptor,
    shader_defs: Vec<ShaderDefVal>,
    targets: impl IntoIterator<Item = ColorTargetState>,
) -> RenderPipelineDescriptor {
    RenderPipelineDescriptor {
        label: Some(format!("shadebox_{entry_point}").into()),
        layout: vec![layout.clone()],
        vertex: VertexState {
            shader: load_shader(assets, "core/fullscreen.wesl"),
            shader_defs: shader_defs.clone(),
            ..default()
        },
        fragment: Some(FragmentState {
            shader: load_shader(assets, path),
            shader_defs,
            entry_point: Some(entry_point.into()),
            targets: targets.into_iter().map(Some).collect(),
            ..default()
        }),
        ..default()
    }
}

/// Caches bind groups, keyed by their textures. Creating one costs more than the rest of a pass.
pub(crate) struct BindGroupCache<K>(HashMap<K, (BindGroup, FramesSinceUse)>);

type FramesSinceUse = u8;

impl<K> Default for BindGroupCache<K> {
    fn default() -> Self {
        Self(default())
    }
}

impl<K: Eq + Hash> BindGroupCache<K> {
    pub(crate) fn get_or_create(
        &mut self,
        key: K,
        create: impl FnOnce() -> BindGroup,
    ) -> &BindGroup {
        let (bind_group, age) = self.0.entry(key).or_insert_with(|| (create(), 0));
        *age = 0;
        bind_group
    }

    /// Evicts bind groups unused for two frames. Ping-pong textures recur every second frame.
    pub(crate) fn begin_frame(&mut self) {
        self.0.retain(|_, (_, age)| {
            *age += 1;
            *age <= 2
        });
    }
}

/// How a pass writes to its render targets.
#[derive(Clone, Copy)]
pub(crate) enum WriteMode {
    Replace,
    /// Loads the existing contents, and sets this blend constant.
    Blend(f32),
    /// Preserves the existing contents outside this scissor rectangle.
    Scissor(URect),
}

pub(crate) fn draw_pass(
    encoder: &mut CommandEncoder,
    label: &str,
    pipeline: &RenderPipeline,
    bind_group: &BindGroup,
    targets: &[&TextureView],
    write_mode: WriteMode,
) {
    let load = if matches!(write_mode, WriteMode::Replace) {
        LoadOp::Clear(default())
    } else {
        LoadOp::Load
    };
    let ops = Operations { load, store: StoreOp::Store };
    let attachments: Vec<_> = targets
        .iter()
        .map(|&view| {
            Some(RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
        })
        .collect();
    let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
        label: Some(label),
        color_attachments: &attachments,
        ..default()
    });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, bind_group, &[]);
    match write_mode {
        WriteMode::Replace => {}
        WriteMode::Blend(factor) => {
            pass.set_blend_constant(LinearRgba::from_f32_array([factor; 4]).into())
        }
        WriteMode::Scissor(rect) => {
            pass.set_scissor_rect(rect.min.x, rect.min.y, rect.width(), rect.height())
        }
    }
    pass.draw(0..3, 0..1);
}

/// Describes an intermediate texture that one pass renders to and the next reads.
pub(crate) fn render_target_descriptor(
    label: &'static str,
    size: UVec2,
    format: TextureFormat,
) -> TextureDescriptor<'static> {
    TextureDescriptor {
        label: Some(label),
        size: Extent3d { width: size.x.max(1), height: size.y.max(1), depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC,
        view_formats: &[],
    }
}

pub(crate) fn bilinear_sampler_descriptor() -> SamplerDescriptor<'static> {
    SamplerDescriptor {
        label: Some("shadebox_bilinear"),
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        ..default()
    }
}
