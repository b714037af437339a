//! Builds and runs each view's chain of post-processing passes.

use std::mem::take;

use bevy::{
    prelude::*,
    render::{
        diagnostic::RecordDiagnostics,
        render_resource::*,
        renderer::{RenderContext, RenderDevice, RenderQueue, ViewQuery},
        texture::{FallbackImageZero, TextureCache},
        view::{ExtractedView, ViewDepthStencilTexture, ViewTarget},
    },
};

use super::{
    FocusTarget, Glow,
    pipelines::*,
    settings::{ExtractedEffects, PostUniform},
};
use crate::core::fullscreen::{self, BindGroupCache, HALF_FLOAT, WriteMode};

/// The CoC radii, in pixels, above which `discs.wesl` reads pyramid levels 1, 2 and 3.
const LEVEL_RADII: [f32; 3] = [3.5, 9.0, 19.0];
/// The width and height of a tile, in pixels. Must match `TILE_SIZE` in `tiles.wesl`.
const TILE_SIZE: u32 = 16;

#[derive(Component)]
pub(super) struct PassChain {
    key: PipelineKey,
    uniform_buffer: UniformBuffer<PostUniform>,
    passes: Vec<PassInstance>,
    bind_groups: BindGroupCache<[TextureViewId; 2 + MAX_INPUT_COUNT]>,
    /// The autofocus state: the texture of the current frame, then that of the previous frame.
    autofocus_textures: Option<[TextureView; 2]>,
}

struct PassInstance {
    pass: Pass,
    pipeline: CachedRenderPipelineId,
    /// The input textures. For passes that read the scene texture, these are bound after it.
    inputs: Vec<TextureView>,
    /// Empty for the composite pass, which renders to the `ViewTarget`.
    outputs: Vec<TextureView>,
    write_mode: WriteMode,
}

struct ChainBuilder<'a> {
    size: UVec2,
    texture_cache: &'a mut TextureCache,
    device: &'a RenderDevice,
    passes: Vec<PassInstance>,
}

impl ChainBuilder<'_> {
    /// Allocates a cached output texture for `pass`, whose texels are `texel_size` pixels wide.
    fn allocate_texture(
        &mut self,
        pass: Pass,
        texel_size: u32,
        format: TextureFormat,
    ) -> TextureView {
        let size = (self.size + texel_size - 1) / texel_size;
        self.texture_cache
            .get(self.device, fullscreen::render_target_descriptor(pass.get_label(), size, format))
            .default_view
    }

    fn add_pass(
        &mut self,
        pass: Pass,
        inputs: &[TextureView],
        outputs: &[TextureView],
    ) -> &mut PassInstance {
        self.passes.push_mut(PassInstance {
            pass,
            pipeline: CachedRenderPipelineId::INVALID,
            inputs: inputs.into(),
            outputs: outputs.into(),
            write_mode: WriteMode::Replace,
        })
    }

    /// Adds a `pass` that reads `input`, and returns its newly allocated output texture.
    fn add_filter_pass(
        &mut self,
        pass: Pass,
        input: &TextureView,
        texel_size: u32,
        format: TextureFormat,
    ) -> TextureView {
        let output = self.allocate_texture(pass, texel_size, format);
        self.add_pass(pass, std::slice::from_ref(input), std::slice::from_ref(&output));
        output
    }

    /// Adds the depth-of-field passes. Returns the blurred color and the near-field coverage.
    fn add_depth_of_field_passes(
        &mut self,
        prefiltered: TextureView,
        max_radius: f32,
    ) -> [TextureView; 2] {
        let mut inputs = vec![prefiltered];
        for (level, radius) in LEVEL_RADII.into_iter().enumerate() {
            let finer_level = inputs[level].clone();
            let is_needed = level == 0 || max_radius > radius;
            inputs.push(if is_needed {
                self.add_filter_pass(Pass::DownsampleCoc, &finer_level, 4 << level, HALF_FLOAT)
            } else {
                finer_level
            });
        }
        let tiles = self.add_filter_pass(Pass::ClassifyTiles, &inputs[1], TILE_SIZE, HALF_FLOAT);
        inputs.push(self.add_filter_pass(Pass::DilateTiles, &tiles, TILE_SIZE, HALF_FLOAT));
        let outputs = [
            self.allocate_texture(Pass::Gather, 2, HALF_FLOAT),
            self.allocate_texture(Pass::Gather, 2, COVERAGE_FORMAT),
        ];
        self.add_pass(Pass::Gather, &inputs, &outputs);
        outputs
    }

    /// Adds the bloom passes. Returns the bloom texture, at quarter resolution.
    fn add_bloom_passes(&mut self, prefiltered: TextureView, glow: &Glow) -> TextureView {
        let weights = glow.compute_level_weights(self.size.y);
        let mut levels: Vec<TextureView> = Vec::new();
        for level in 0..weights.len() {
            let finer_level = levels.last().unwrap_or(&prefiltered).clone();
            levels.push(self.add_filter_pass(
                Pass::BloomDownsample,
                &finer_level,
                4 << level,
                HALF_FLOAT,
            ));
        }
        for level in (1..weights.len()).rev() {
            let coarser_weight: f32 = weights[level..].iter().sum();
            self.add_pass(Pass::BloomUpsample, &levels[level..=level], &levels[level - 1..level])
                .write_mode =
                WriteMode::Blend(coarser_weight / (coarser_weight + weights[level - 1]));
        }
        levels.swap_remove(0)
    }
}

/// Discards the buffers and textures of a lost device.
pub(super) fn remove_chains(mut commands: Commands, views: Query<Entity, With<PassChain>>) {
    for view in &views {
        commands.entity(view).remove::<PassChain>();
    }
}

pub(super) fn prepare_chains(
    mut commands: Commands,
    mut views: Query<(
        Entity,
        &ExtractedEffects,
        &ExtractedView,
        &ViewTarget,
        &Msaa,
        Option<&mut PassChain>,
    )>,
    (mut pipelines, mut texture_cache): (ResMut<Pipelines>, ResMut<TextureCache>),
    (device, queue, cache, assets): (
        Res<RenderDevice>,
        Res<RenderQueue>,
        Res<PipelineCache>,
        Res<AssetServer>,
    ),
) {
    for (entity, effects, view, target, msaa, previous_chain) in &mut views {
        let key = PipelineKey {
            bloom: effects.glow.is_some(),
            depth_of_field: effects.focus.is_some(),
            autofocus: effects
                .focus
                .is_some_and(|focus| matches!(focus.target, FocusTarget::Screen(_))),
            multisampled: effects.focus.is_some() && *msaa != Msaa::Off,
            format: view.target_format,
        };
        let (mut uniform_buffer, bind_groups, previous_autofocus) =
            previous_chain.map_or_default(|mut chain| {
                (
                    take(&mut chain.uniform_buffer),
                    take(&mut chain.bind_groups),
                    chain.autofocus_textures.take(),
                )
            });
        uniform_buffer.set_label(Some("shadebox_post_uniform"));
        uniform_buffer.set(PostUniform::new(effects, view, target.main_texture()));
        uniform_buffer.write_buffer(&device, &queue);

        let mut builder = ChainBuilder {
            size: view.viewport.zw(),
            texture_cache: &mut texture_cache,
            device: &device,
            passes: Vec::new(),
        };
        let autofocus_textures = key.autofocus.then(|| {
            let create_texture = || {
                device
                    .create_texture(&fullscreen::render_target_descriptor(
                        "shadebox_autofocus",
                        UVec2::ONE,
                        AUTOFOCUS_FORMAT,
                    ))
                    .create_view(&default())
            };
            let [previous, current] =
                previous_autofocus.unwrap_or_else(|| [create_texture(), create_texture()]);
            builder.add_pass(Pass::Autofocus, &[], std::slice::from_ref(&current));
            [current, previous]
        });
        let [color_coc, bloom_source] = [key.depth_of_field, key.bloom].map(|is_enabled| {
            is_enabled.then(|| builder.allocate_texture(Pass::Prefilter, 2, HALF_FLOAT))
        });
        let prefilter_outputs: Vec<_> = color_coc.iter().chain(&bloom_source).cloned().collect();
        if !prefilter_outputs.is_empty() {
            builder.add_pass(Pass::Prefilter, &[], &prefilter_outputs);
            let mut composite_inputs = Vec::new();
            composite_inputs.extend(color_coc.into_iter().flat_map(|prefiltered| {
                builder.add_depth_of_field_passes(prefiltered, uniform_buffer.get().max_radius)
            }));
            composite_inputs.extend(
                bloom_source
                    .zip(effects.glow)
                    .map(|(prefiltered, glow)| builder.add_bloom_passes(prefiltered, &glow)),
            );
            builder.add_pass(Pass::Composite, &composite_inputs, &[]);
        }

        let mut passes = builder.passes;
        for instance in &mut passes {
            instance.pipeline = pipelines.get_or_queue(instance.pass, key, &cache, &assets);
        }
        commands.entity(entity).try_insert(PassChain {
            key,
            uniform_buffer,
            passes,
            bind_groups,
            autofocus_textures,
        });
    }
}

pub(super) fn run_chain(
    view: ViewQuery<(&mut PassChain, &ViewTarget, &ViewDepthStencilTexture)>,
    pipelines: Res<Pipelines>,
    cache: Res<PipelineCache>,
    fallback: Res<FallbackImageZero>,
    mut context: RenderContext,
) {
    let (chain, target, depth) = view.into_inner();
    let PassChain { key, uniform_buffer, passes, bind_groups, autofocus_textures } =
        chain.into_inner();
    let compiled: Option<Vec<_>> =
        passes.iter().map(|instance| cache.get_render_pipeline(instance.pipeline)).collect();
    let (Some(compiled), Some(uniform_buffer)) =
        (compiled.filter(|compiled| !compiled.is_empty()), uniform_buffer.binding())
    else {
        return;
    };

    let (scene, fallback) = (target.post_process_write(), &fallback.texture_view);
    // Uses the texture's default view: the attachment's views are recreated every frame, so bind
    // groups that refer to them could not be cached.
    let depth = if key.depth_of_field { &depth.attachment.texture.default_view } else { fallback };
    let device = context.render_device().clone();
    let create_bind_group = |textures: &[&TextureView]| {
        let resources = [uniform_buffer.clone(), BindingResource::Sampler(&pipelines.sampler)]
            .into_iter()
            .chain(textures.iter().map(|view| BindingResource::TextureView(view)));
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| BindGroupEntry { binding, resource })
            .collect();
        device.create_bind_group(
            "shadebox_post",
            &cache.get_bind_group_layout(&key.layout_descriptor()),
            &entries,
        )
    };
    bind_groups.begin_frame();
    let diagnostics = context.diagnostic_recorder();
    let diagnostics = diagnostics.as_deref();
    let time_span = diagnostics.time_span(context.command_encoder(), "shadebox_post");
    for (instance, pipeline) in passes.iter().zip(compiled) {
        let reads_scene = matches!(instance.pass, Pass::Prefilter | Pass::Composite);
        let inputs = reads_scene
            .then_some(scene.source)
            .into_iter()
            .chain(&instance.inputs)
            .chain(std::iter::repeat(fallback));
        let autofocus = autofocus_textures
            .as_ref()
            .map_or(fallback, |textures| &textures[usize::from(instance.pass == Pass::Autofocus)]);
        let textures: Vec<_> =
            [depth, autofocus].into_iter().chain(inputs.take(MAX_INPUT_COUNT)).collect();
        let bind_group = bind_groups
            .get_or_create(std::array::from_fn(|i| textures[i].id()), || {
                create_bind_group(&textures)
            });

        let outputs: Vec<_> = if instance.outputs.is_empty() {
            vec![scene.destination]
        } else {
            instance.outputs.iter().collect()
        };
        fullscreen::draw_pass(
            context.command_encoder(),
            instance.pass.get_label(),
            pipeline,
            bind_group,
            &outputs,
            instance.write_mode,
        );
    }
    time_span.end(context.command_encoder());
}
