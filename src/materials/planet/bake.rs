//! Bakes planets into cubemaps on the GPU, one strip of rows at a time.

use std::sync::{Arc, Mutex};

use bevy::{
    camera::primitives::CUBE_MAP_FACES,
    core_pipeline::schedule::camera_driver,
    prelude::*,
    render::{
        GpuResourceAppExt, RenderApp,
        diagnostic::RecordDiagnostics,
        extract_resource::{ExtractResource, ExtractResourcePlugin},
        render_asset::RenderAssets,
        render_resource::{
            binding_types::{texture_2d, uniform_buffer},
            *,
        },
        renderer::{RenderContext, RenderGraph, RenderGraphSystems, RenderQueue},
        texture::GpuImage,
    },
};

use super::shape::ShapeInputs;
use crate::core::fullscreen::{self, HALF_FLOAT};

const LABEL: &str = "shadebox_planet_bake";
/// The texel budget per frame: about a seventh of a 720p screen.
const TEXELS_PER_FRAME: u32 = 1 << 17;
/// The minimum cost of a pass against the budget, which limits the number of passes per frame for
/// small mip levels.
const MIN_TEXELS_PER_PASS: u32 = 1 << 10;

/// A cubemap bake in progress, shared by the main world and the render world.
#[derive(Clone)]
pub(super) struct BakeJob {
    shape: ShapeInputs,
    noise_table: Handle<Image>,
    pub(super) cubemap: Handle<Image>,
    /// The mip level, face index and first row of each remaining strip.
    remaining_strips: Arc<Mutex<Vec<UVec3>>>,
    pub(super) face_size: u32,
}

impl BakeJob {
    pub(super) fn new(
        shape: ShapeInputs,
        noise_table: Handle<Image>,
        face_size: u32,
        images: &mut Assets<Image>,
    ) -> Self {
        let mut cubemap = crate::cubemap::create_empty_cubemap(face_size, HALF_FLOAT);
        cubemap.texture_descriptor.label = Some(LABEL);
        cubemap.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
        let start_rows = |mip: u32| {
            (0..face_size >> mip).step_by(get_strip_row_count(face_size >> mip) as usize)
        };
        let remaining_strips = (0..=face_size.ilog2()).flat_map(|mip| {
            (0..6).flat_map(move |face| start_rows(mip).map(move |row| UVec3::new(mip, face, row)))
        });
        Self {
            shape,
            noise_table,
            cubemap: images.add(cubemap),
            remaining_strips: Arc::new(Mutex::new(remaining_strips.collect())),
            face_size,
        }
    }

    pub(super) fn is_done(&self) -> bool {
        self.remaining_strips.lock().is_ok_and(|remaining_strips| remaining_strips.is_empty())
    }
}

fn get_strip_row_count(face_size: u32) -> u32 {
    (TEXELS_PER_FRAME / face_size).min(face_size)
}

#[derive(Resource, ExtractResource, Clone, Default)]
#[extract_app(RenderApp)]
pub(super) struct BakeJobs(pub(super) Vec<BakeJob>);

pub(super) fn build(app: &mut App) {
    app.init_resource::<BakeJobs>().add_plugins(ExtractResourcePlugin::<BakeJobs>::default());
    app.sub_app_mut(RenderApp)
        .init_resource::<BakeJobs>()
        .init_gpu_resource::<BakePipeline>()
        .add_systems(
            RenderGraph,
            bake_strips
                .run_if(|jobs: Res<BakeJobs>| !jobs.0.is_empty())
                .in_set(RenderGraphSystems::Render)
                .before(camera_driver),
        );
}

#[derive(Resource, Default)]
struct BakePipeline(Option<CachedRenderPipelineId>);

#[derive(ShaderType)]
struct FaceUniform {
    shape: ShapeInputs,
    direction_from_texel: Mat3,
}

fn bake_strips(
    jobs: Res<BakeJobs>,
    mut bake_pipeline: ResMut<BakePipeline>,
    (cache, assets, queue): (Res<PipelineCache>, Res<AssetServer>, Res<RenderQueue>),
    images: Res<RenderAssets<GpuImage>>,
    mut context: RenderContext,
) {
    let entries = (
        uniform_buffer::<FaceUniform>(false),
        texture_2d(TextureSampleType::Float { filterable: false }),
    );
    let layout = BindGroupLayoutDescriptor::new(
        LABEL,
        &BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, entries),
    );
    let pipeline_id = *bake_pipeline.0.get_or_insert_with(|| {
        cache.queue_render_pipeline(fullscreen::pipeline_descriptor(
            &assets,
            ("materials/planet/bake.wesl", "bake_face"),
            &layout,
            Vec::new(),
            [HALF_FLOAT.into()],
        ))
    });
    let Some(pipeline) = cache.get_render_pipeline(pipeline_id) else { return };

    let (device, diagnostics) = (context.render_device().clone(), context.diagnostic_recorder());
    let (encoder, diagnostics) = (context.command_encoder(), diagnostics.as_deref());
    let time_span = diagnostics.time_span(encoder, LABEL);
    let mut texels_used = 0;
    for job in &jobs.0 {
        let (Some(cubemap), Some(noise_table), Ok(mut remaining_strips)) =
            (images.get(&job.cubemap), images.get(&job.noise_table), job.remaining_strips.lock())
        else {
            continue;
        };
        while texels_used < TEXELS_PER_FRAME
            && let Some(UVec3 { x: mip, y: face, z: row }) = remaining_strips.pop()
        {
            let (face_size, row_count) =
                (job.face_size >> mip, get_strip_row_count(job.face_size >> mip));
            texels_used += (face_size * row_count).max(MIN_TEXELS_PER_PASS);
            // These are cubemap sampling directions, whose z is the negated world z.
            let (forward, up) =
                (CUBE_MAP_FACES[face as usize].target, CUBE_MAP_FACES[face as usize].up);
            let (right, texel_size) = (forward.cross(up), 2.0 / face_size as f32);
            let direction_from_texel = Mat3::from_diagonal(Vec3::new(1.0, 1.0, -1.0))
                * Mat3::from_cols(right * texel_size, -up * texel_size, forward - right + up);
            let mut uniform =
                UniformBuffer::from(FaceUniform { shape: job.shape, direction_from_texel });
            uniform.set_label(Some(LABEL));
            uniform.write_buffer(&device, &queue);

            let entries = BindGroupEntries::sequential((&uniform, &noise_table.texture_view));
            let bind_group =
                device.create_bind_group(LABEL, &cache.get_bind_group_layout(&layout), &entries);
            let target = cubemap.texture.create_view(&TextureViewDescriptor {
                dimension: Some(TextureViewDimension::D2),
                base_mip_level: mip,
                mip_level_count: Some(1),
                base_array_layer: face,
                array_layer_count: Some(1),
                ..default()
            });
            let strip =
                fullscreen::WriteMode::Scissor(URect::new(0, row, face_size, row + row_count));
            fullscreen::draw_pass(encoder, LABEL, pipeline, &bind_group, &[&target], strip);
        }
    }
    time_span.end(encoder);
}
