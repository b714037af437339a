//! Clears each face, copies it into its cubemap, and generates its mips.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use bevy::{
    core_pipeline::{Core3d, Core3dSystems},
    material::descriptor::PipelineDescriptor,
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderApp, RenderSystems,
        diagnostic::RecordDiagnostics,
        extract_component::ExtractComponentPlugin,
        render_asset::RenderAssets,
        render_resource::{binding_types::texture_2d, *},
        renderer::{RenderContext, ViewQuery},
        texture::GpuImage,
        view::ViewTarget,
    },
};

use super::{CaptureCamera, DynamicCubemap, shadow_cascades};
use crate::core::{
    fullscreen::{self, BindGroupCache, HALF_FLOAT},
    load_shaders,
    renderer::{extract_feature_usage, is_feature_used},
};

/// Whether any render pipeline was still compiling in the last frame. Shared by the main world and
/// the render world.
#[derive(Resource, Clone, Default)]
pub(super) struct PipelinesPending(Arc<AtomicBool>);

impl PipelinesPending {
    pub(super) fn get(&self) -> bool {
        self.0.load(Relaxed)
    }
}

pub(super) fn build(app: &mut App) {
    let pipelines_pending = app.world().resource::<PipelinesPending>().clone();
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    extract_feature_usage::<With<DynamicCubemap>>(render_app);
    render_app
        .insert_resource(pipelines_pending)
        .init_gpu_resource::<FaceCopier>()
        .add_systems(
            Render,
            (
                (shadow_cascades::skip_unsampled_cascades, prepare_face_copier)
                    .in_set(RenderSystems::PrepareResources),
                update_pipelines_pending.in_set(RenderSystems::Cleanup),
            )
                .distributive_run_if(is_feature_used::<With<DynamicCubemap>>),
        )
        .add_systems(
            Core3d,
            (
                clear_face.before(Core3dSystems::Prepass),
                // Capture cameras draw no UI.
                copy_face.after(Core3dSystems::PostProcess).ambiguous_with_all(),
            ),
        );
    load_shaders!(app, "copy.wesl");
    app.add_plugins(ExtractComponentPlugin::<CaptureCamera>::default());
}

fn update_pipelines_pending(
    pipelines_pending: Res<PipelinesPending>,
    pipelines: Res<PipelineCache>,
) {
    // Without compute shader support, one of Bevy's compute pipelines stays pending indefinitely.
    let is_render_pipeline = |pipeline: &CachedPipeline| {
        !matches!(pipeline.descriptor, PipelineDescriptor::ComputePipelineDescriptor(_))
    };
    pipelines_pending.0.store(
        pipelines
            .waiting_pipelines()
            .any(|id| pipelines.pipelines().nth(id).is_some_and(is_render_pipeline)),
        Relaxed,
    );
}

/// WebGL2 cannot sample a single cubemap face, so mips are generated in 2D textures and then copied
/// into the cubemap.
#[derive(Resource)]
struct FaceCopier {
    layout: BindGroupLayoutDescriptor,
    /// The `sanitize_face` and `downsample_mip` pipelines.
    pipelines: Option<[CachedRenderPipelineId; 2]>,
    /// One texture for each power-of-two size, ascending from 1.
    mip_textures: Vec<(Texture, TextureView)>,
    source_bind_groups: BindGroupCache<TextureViewId>,
}

impl Default for FaceCopier {
    fn default() -> Self {
        let source = BindGroupLayoutEntries::single(
            ShaderStages::FRAGMENT,
            texture_2d(TextureSampleType::Float { filterable: false }),
        );
        Self {
            layout: BindGroupLayoutDescriptor::new("shadebox_face", &source),
            pipelines: None,
            mip_textures: Vec::new(),
            source_bind_groups: default(),
        }
    }
}

fn prepare_face_copier(
    mut copier: ResMut<FaceCopier>,
    cache: Res<PipelineCache>,
    assets: Res<AssetServer>,
) {
    let FaceCopier { layout, pipelines, source_bind_groups, .. } = &mut *copier;
    source_bind_groups.begin_frame();
    pipelines.get_or_insert_with(|| {
        ["sanitize_face", "downsample_mip"].map(|entry_point| {
            cache.queue_render_pipeline(fullscreen::pipeline_descriptor(
                &assets,
                ("cubemap/capture/copy.wesl", entry_point),
                layout,
                Vec::new(),
                [HALF_FLOAT.into()],
            ))
        })
    });
}

fn clear_face(view: ViewQuery<(&CaptureCamera, &ViewTarget)>, mut context: RenderContext) {
    let (capture, target) = view.into_inner();
    let mut attachment = target.get_color_attachment();
    attachment.ops.load = LoadOp::Clear(capture.clear_color.into());
    let pass = RenderPassDescriptor {
        label: Some("shadebox_clear_face"),
        color_attachments: &[Some(attachment)],
        ..default()
    };
    context.command_encoder().begin_render_pass(&pass);
}

fn copy_face(
    view: ViewQuery<(&CaptureCamera, &ViewTarget)>,
    mut copier: ResMut<FaceCopier>,
    cache: Res<PipelineCache>,
    images: Res<RenderAssets<GpuImage>>,
    mut context: RenderContext,
) {
    let (capture, target) = view.into_inner();
    let pipelines = copier.pipelines.map(|ids| ids.map(|id| cache.get_render_pipeline(id)));
    let (
        Some([Some(sanitize_pipeline), Some(downsample_pipeline)]),
        Some(GpuImage { texture: cubemap, .. }),
    ) = (pipelines, images.get(capture.cubemap))
    else {
        return;
    };
    let device = context.render_device().clone();
    let mip_level_count = cubemap.mip_level_count();
    for level in copier.mip_textures.len() as u32..mip_level_count {
        let texture = device.create_texture(&fullscreen::render_target_descriptor(
            "shadebox_face",
            UVec2::splat(1 << level),
            HALF_FLOAT,
        ));
        copier.mip_textures.push((texture.clone(), texture.create_view(&default())));
    }

    let FaceCopier { layout, mip_textures, source_bind_groups, .. } = &mut *copier;
    let diagnostics = context.diagnostic_recorder();
    let diagnostics = diagnostics.as_deref();
    let (mut source, encoder) = (target.main_texture_view(), context.command_encoder());
    let time_span = diagnostics.time_span(encoder, "shadebox_copy_face");
    for (mip_level, (texture, view)) in
        (0..).zip(mip_textures[..mip_level_count as usize].iter().rev())
    {
        let bind_group = source_bind_groups.get_or_create(source.id(), || {
            let layout = cache.get_bind_group_layout(layout);
            device.create_bind_group("shadebox_face", &layout, &BindGroupEntries::single(source))
        });
        let (label, pipeline) = match mip_level {
            0 => ("shadebox_sanitize_face", sanitize_pipeline),
            _ => ("shadebox_downsample_face", downsample_pipeline),
        };
        fullscreen::draw_pass(
            encoder,
            label,
            pipeline,
            bind_group,
            &[view],
            fullscreen::WriteMode::Replace,
        );
        let destination = TexelCopyTextureInfo {
            mip_level,
            origin: Origin3d { z: capture.face as u32, ..Origin3d::ZERO },
            ..cubemap.as_image_copy()
        };
        encoder.copy_texture_to_texture(texture.as_image_copy(), destination, texture.size());
        source = view;
    }
    time_span.end(encoder);
}
