//! Tells shaders to iterate over all of Bevy's point lights and spotlights when there are so few
//! that this is faster than a cluster lookup.
//!
//! Every fragment then reads the same light at the same time, which makes the loads much cheaper.

use bevy::{
    camera::visibility::RenderLayers,
    core_pipeline::{Core3d, Core3dSystems},
    light::{DirectionalLightShadowMap, cluster::ClusterConfig},
    pbr::{ExtractedPointLight, GlobalClusterableObjectMeta},
    prelude::*,
    render::{
        Extract, ExtractSchedule, GpuResourceAppExt, Render, RenderSystems,
        render_resource::*,
        renderer::{RenderContext, RenderDevice, RenderQueue, ViewQuery},
        sync_world::MainEntityHashSet,
        view::ExtractedView,
    },
};

use crate::bindings::{FrameData, FrameDataRegion::LightListHeader};

/// Above this count, out-of-range lights cost a fragment more than a cluster lookup would.
const MAX_LIGHT_COUNT: usize = 16;
/// The light count that selects the clusters, as in `light_list.wesl`.
const USE_CLUSTERS: u32 = 255;

#[derive(Resource)]
struct LightList {
    /// The cameras that must use clusters, because only clusters exclude lights per camera.
    clustered_cameras: MainEntityHashSet,
    /// Whether the header differs between views, and so is copied from `headers` before each.
    is_per_view: bool,
    /// The header texel of the views that use the list, then that of the others.
    headers: Buffer,
}

impl FromWorld for LightList {
    fn from_world(world: &mut World) -> Self {
        let headers = world.resource::<RenderDevice>().create_buffer(&BufferDescriptor {
            label: Some("shadebox_light_list_headers"),
            size: size_of::<[Vec4; 2]>() as u64,
            usage: BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { clustered_cameras: default(), is_per_view: false, headers }
    }
}

pub(super) fn build(render_app: &mut SubApp) {
    render_app
        .init_gpu_resource::<LightList>()
        .add_systems(ExtractSchedule, extract_clustered_cameras)
        .add_systems(Render, write_headers.in_set(RenderSystems::PrepareResources))
        .add_systems(
            Core3d,
            copy_view_header
                .run_if(|list: Res<LightList>| list.is_per_view)
                .before(Core3dSystems::MainPass)
                .ambiguous_with_all(),
        );
}

fn extract_clustered_cameras(
    mut list: ResMut<LightList>,
    cameras: Extract<
        Query<(Entity, &Camera, Option<&RenderLayers>, Option<&ClusterConfig>), With<Camera3d>>,
    >,
    lights: Extract<Query<Option<&RenderLayers>, Or<(With<PointLight>, With<SpotLight>)>>>,
) {
    let mut light_layers: Vec<_> = lights.iter().map(Option::unwrap_or_default).collect();
    light_layers.dedup();
    list.clustered_cameras.clear();
    for (entity, _, layers, clusters) in cameras.iter().filter(|(_, camera, ..)| camera.is_active) {
        let is_lit = |light: &&RenderLayers| {
            !matches!(clusters, Some(ClusterConfig::None))
                && light.intersects(layers.unwrap_or_default())
        };
        if !light_layers.iter().all(is_lit) {
            list.clustered_cameras.insert(entity.into());
        }
    }
}

fn write_headers(
    (mut list, mut frame_data): (ResMut<LightList>, ResMut<FrameData>),
    clusterable_objects: Res<GlobalClusterableObjectMeta>,
    lights: Query<(), With<ExtractedPointLight>>,
    shadow_map: Res<DirectionalLightShadowMap>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) {
    // Bevy's list starts with the point lights and spotlights.
    let listed =
        clusterable_objects.entity_to_index.keys().filter(|&&light| lights.contains(light));
    let light_count = listed.take(MAX_LIGHT_COUNT + 1).count();
    let is_listed = light_count <= MAX_LIGHT_COUNT;
    let shadow_map_size = (shadow_map.size as u32).min(device.limits().max_texture_dimension_2d);
    let headers = [if is_listed { light_count as u32 } else { USE_CLUSTERS }, USE_CLUSTERS]
        .map(|count| Vec4::X * (count << 8 | shadow_map_size.max(1).ilog2()) as f32);

    list.is_per_view = is_listed && !list.clustered_cameras.is_empty();
    if list.is_per_view {
        queue.write_buffer(&list.headers, 0, bytemuck::cast_slice(&headers));
        frame_data.invalidate(LightListHeader);
    } else {
        frame_data.write(LightListHeader, &headers[..1]);
    }
}

fn copy_view_header(
    view: ViewQuery<&ExtractedView>,
    (list, frame_data): (Res<LightList>, Res<FrameData>),
    mut context: RenderContext,
) {
    let camera = view.into_inner().retained_view_entity.main_entity;
    let offset = u64::from(list.clustered_cameras.contains(&camera)) * size_of::<Vec4>() as u64;
    let layout = TexelCopyBufferLayout { offset, ..default() };
    context.command_encoder().copy_buffer_to_texture(
        TexelCopyBufferInfo { buffer: &list.headers, layout },
        frame_data.get_copy_target(LightListHeader),
        Extent3d::default(),
    );
}
