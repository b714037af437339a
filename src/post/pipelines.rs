use bevy::{
    platform::collections::HashMap,
    prelude::*,
    render::{
        render_resource::{binding_types::*, *},
        renderer::RenderDevice,
    },
};

use super::settings::PostUniform;
use crate::core::fullscreen::{self, HALF_FLOAT};

/// The maximum number of color textures that a pass can read.
pub(super) const MAX_INPUT_COUNT: usize = 5;
pub(super) const COVERAGE_FORMAT: TextureFormat = TextureFormat::R8Unorm;
pub(super) const AUTOFOCUS_FORMAT: TextureFormat = TextureFormat::R32Float;

/// A fragment entry point of `passes.wesl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pass {
    Autofocus,
    Prefilter,
    DownsampleCoc,
    ClassifyTiles,
    DilateTiles,
    Gather,
    BloomDownsample,
    BloomUpsample,
    Composite,
}

impl Pass {
    /// Returns the debug label of the render pass and its output textures.
    pub(super) fn get_label(self) -> &'static str {
        match self {
            Self::Autofocus => "shadebox_autofocus",
            Self::Prefilter => "shadebox_prefilter",
            Self::DownsampleCoc => "shadebox_downsample_coc",
            Self::ClassifyTiles => "shadebox_classify_tiles",
            Self::DilateTiles => "shadebox_dilate_tiles",
            Self::Gather => "shadebox_gather_bokeh",
            Self::BloomDownsample => "shadebox_downsample_bloom",
            Self::BloomUpsample => "shadebox_upsample_bloom",
            Self::Composite => "shadebox_composite",
        }
    }
}

/// The specialization key of a view's pipelines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub(super) bloom: bool,
    pub(super) depth_of_field: bool,
    pub(super) autofocus: bool,
    pub(super) multisampled: bool,
    pub(super) format: TextureFormat,
}

#[derive(Resource)]
pub(super) struct Pipelines {
    pub(super) sampler: Sampler,
    pipeline_ids: HashMap<(Pass, PipelineKey), CachedRenderPipelineId>,
}

impl FromWorld for Pipelines {
    fn from_world(world: &mut World) -> Self {
        Self {
            sampler: world
                .resource::<RenderDevice>()
                .create_sampler(&fullscreen::bilinear_sampler_descriptor()),
            pipeline_ids: default(),
        }
    }
}

impl PipelineKey {
    /// The bind group layout that all passes share. Depth is bound as a float texture, which WebGL2
    /// can load from.
    pub(super) fn layout_descriptor(self) -> BindGroupLayoutDescriptor {
        let unfilterable = TextureSampleType::Float { filterable: false };
        let mut entries = vec![
            uniform_buffer::<PostUniform>(false).build(0, ShaderStages::VERTEX_FRAGMENT),
            sampler(SamplerBindingType::Filtering).build(1, ShaderStages::FRAGMENT),
            if self.multisampled {
                texture_2d_multisampled(unfilterable)
            } else {
                texture_2d(unfilterable)
            }
            .build(2, ShaderStages::FRAGMENT),
            texture_2d(unfilterable).build(3, ShaderStages::VERTEX_FRAGMENT),
        ];
        let create_input_entry = |binding| {
            texture_2d(TextureSampleType::Float { filterable: true })
                .build(binding, ShaderStages::FRAGMENT)
        };
        entries.extend((4..).take(MAX_INPUT_COUNT).map(create_input_entry));
        BindGroupLayoutDescriptor::new("shadebox_post", &entries)
    }
}

impl Pipelines {
    pub(super) fn get_or_queue(
        &mut self,
        pass: Pass,
        key: PipelineKey,
        cache: &PipelineCache,
        assets: &AssetServer,
    ) -> CachedRenderPipelineId {
        *self.pipeline_ids.entry((pass, key)).or_insert_with(|| {
            // Blends a coarser level into a finer one, weighted by the pass's blend constant.
            let constant_blend = BlendComponent {
                src_factor: BlendFactor::Constant,
                dst_factor: BlendFactor::OneMinusConstant,
                ..default()
            };
            let (entry_point, targets): (_, Vec<ColorTargetState>) = match pass {
                Pass::Autofocus => ("update_autofocus", vec![AUTOFOCUS_FORMAT.into()]),
                Pass::Prefilter => (
                    "prefilter",
                    vec![
                        HALF_FLOAT.into();
                        usize::from(key.bloom) + usize::from(key.depth_of_field)
                    ],
                ),
                Pass::DownsampleCoc => ("downsample_coc", vec![HALF_FLOAT.into()]),
                Pass::ClassifyTiles => ("classify_tiles", vec![HALF_FLOAT.into()]),
                Pass::DilateTiles => ("dilate_tiles", vec![HALF_FLOAT.into()]),
                Pass::Gather => ("gather_bokeh", vec![HALF_FLOAT.into(), COVERAGE_FORMAT.into()]),
                Pass::BloomDownsample => ("downsample_bloom", vec![HALF_FLOAT.into()]),
                Pass::BloomUpsample => (
                    "upsample_bloom",
                    vec![ColorTargetState {
                        blend: Some(BlendState { color: constant_blend, alpha: constant_blend }),
                        ..HALF_FLOAT.into()
                    }],
                ),
                Pass::Composite => ("composite", vec![key.format.into()]),
            };
            let defs = [
                ("BLOOM", key.bloom),
                ("DEPTH_OF_FIELD", key.depth_of_field),
                ("AUTOFOCUS", key.autofocus),
                ("MULTISAMPLED", key.multisampled),
            ];
            let defs = defs
                .into_iter()
                .filter(|(_, is_enabled)| *is_enabled)
                .map(|(name, _)| name.into())
                .collect();
            let shader = ("post/passes.wesl", entry_point);
            let mut pipeline = fullscreen::pipeline_descriptor(
                assets,
                shader,
                &key.layout_descriptor(),
                defs,
                targets,
            );
            // The vertex stage in `passes.wesl` also computes the CoC scale and bias.
            pipeline.vertex.shader = fullscreen::load_shader(assets, shader.0);
            cache.queue_render_pipeline(pipeline)
        })
    }
}
