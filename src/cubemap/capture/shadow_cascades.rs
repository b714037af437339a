//! Renders directional shadow cascades once per cubemap, at no higher resolution than its faces
//! need, and only for the depth range that contains shadow receivers.

use std::any::TypeId;

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{DynamicSkinnedMeshBounds, NoCpuCulling, NoFrustumCulling, VisibleEntities},
    },
    ecs::entity::EntityHashMap,
    light::{
        CascadeShadowConfig, Cascades, DirectionalLightShadowMap, NotShadowReceiver,
        cascade::Cascade, cluster::ClusterVisibilityClass,
    },
    math::proj,
    mesh::{morph::MeshMorphWeights, skinning::SkinnedMesh},
    pbr::{ExtractedDirectionalLight, LightEntity, ViewLightEntities},
    prelude::*,
};

use super::CaptureCamera;
use crate::core::depth_range::DepthRange;

/// Assigns the same cascades to all faces of a cubemap.
///
/// Shaders select a cascade by view depth, and every point within a given depth of any face lies in
/// a box around the capture position, so each cascade is fitted to that box. A face that is its
/// probe's only one this frame keeps Bevy's cascades, which contain fewer shadow casters.
pub(super) fn share_cascades(
    cameras: Query<(Entity, &CaptureCamera)>,
    mut lights: Query<(&GlobalTransform, &CascadeShadowConfig, &mut Cascades)>,
    shadow_map: Res<DirectionalLightShadowMap>,
) {
    for (light_transform, config, mut cascades) in &mut lights {
        for (camera, capture) in cameras.iter().filter(|(_, capture)| capture.shares_cascades) {
            for (cascade, &depth) in
                cascades.cascades.get_mut(&camera).into_iter().flatten().zip(&config.bounds)
            {
                *cascade = fit_cascade_to_sphere(
                    capture.center,
                    depth * 3.0_f32.sqrt(),
                    light_transform.rotation(),
                    shadow_map.size as f32,
                );
            }
        }
    }
}

fn fit_cascade_to_sphere(
    center: Vec3,
    radius: f32,
    light_rotation: Quat,
    shadow_map_size: f32,
) -> Cascade {
    let texel_size = 2.0 * radius / shadow_map_size;
    // Snapping to texels keeps shadow edges stable as `center` moves.
    let light_space_center = light_rotation.inverse() * center;
    let origin = ((light_space_center.xy() / texel_size).floor() * texel_size)
        .extend(light_space_center.z + radius);
    let world_from_cascade =
        Mat4::from_rotation_translation(light_rotation, light_rotation * origin);
    let clip_from_cascade = proj::orthographic(-radius, radius, -radius, radius, 2.0 * radius, 0.0);
    Cascade {
        world_from_cascade,
        clip_from_cascade,
        clip_from_world: clip_from_cascade * world_from_cascade.inverse(),
        texel_size,
    }
}

/// Scales each cascade into a central region of its shadow map, four times the face size in width.
/// The culling frusta have already been computed, so this adds no shadow casters.
pub(super) fn reduce_cascade_resolution(
    cameras: Query<(Entity, &Camera), With<CaptureCamera>>,
    mut lights: Query<&mut Cascades>,
    shadow_map: Res<DirectionalLightShadowMap>,
) {
    for mut cascades in &mut lights {
        for (entity, camera) in &cameras {
            let face_size = camera.physical_viewport_size().unwrap_or(UVec2::ONE).x as f32;
            let scale = (4.0 * face_size / shadow_map.size as f32).min(1.0);
            let scale_matrix = Mat4::from_scale(Vec3::new(scale, scale, 1.0));
            for cascade in cascades.cascades.get_mut(&entity).into_iter().flatten() {
                cascade.clip_from_cascade = scale_matrix * cascade.clip_from_cascade;
                cascade.clip_from_world = scale_matrix * cascade.clip_from_world;
                cascade.texel_size /= scale;
            }
        }
    }
}

pub(super) fn any_directional_light_casts_shadows(lights: Query<&DirectionalLight>) -> bool {
    lights.iter().any(|light| light.shadow_maps_enabled)
}

/// Entities whose `Aabb` bounds their current pose.
type HasReliableAabb = (
    Without<NoFrustumCulling>,
    Without<MeshMorphWeights>,
    Or<(Without<SkinnedMesh>, With<DynamicSkinnedMeshBounds>)>,
);

/// Computes the depth range of the shadow receivers in all of a probe's faces. Cameras render
/// sequentially into the same shadow maps, so the probe's first camera renders them for the others.
pub(super) fn compute_shadow_receiver_ranges(
    mut cameras: Query<(
        &mut CaptureCamera,
        &Camera,
        &GlobalTransform,
        &VisibleEntities,
        Option<&DistanceFog>,
    )>,
    unculled_meshes: Query<Entity, (With<Mesh3d>, With<NoCpuCulling>)>,
    entities: Query<(Entity, &GlobalTransform, Has<NotShadowReceiver>)>,
    bounds: Query<&Aabb, HasReliableAabb>,
) {
    let mut ranges_by_probe = EntityHashMap::<DepthRange>::new();
    let active_cameras = cameras.iter().filter(|(_, camera, ..)| camera.is_active);
    for (capture, _, camera_transform, visible_entities, fog) in active_cameras {
        // Directional light scattered by fog is shadowed in front of every mesh, even one with
        // `NotShadowReceiver`.
        let fog_scatters_light = fog.is_some_and(|fog| fog.directional_light_color.alpha() > 0.0);
        let light_class = TypeId::of::<ClusterVisibilityClass>();
        let rendered_classes =
            visible_entities.entities.iter().filter(|(class, _)| **class != light_class);
        let rendered_entities =
            rendered_classes.flat_map(|(_, entities)| entities).copied().chain(&unculled_meshes);
        let probe_range = ranges_by_probe.entry(capture.probe).or_insert(DepthRange::EMPTY);
        for (entity, transform, is_not_receiver) in entities.iter_many(rendered_entities).matched()
        {
            if fog_scatters_light || !is_not_receiver {
                let range = bounds
                    .get(entity)
                    .map(|aabb| DepthRange::from_aabb(aabb, transform, camera_transform));
                *probe_range = probe_range.union(range.unwrap_or(DepthRange::UNBOUNDED));
            }
        }
    }
    for (mut capture, ..) in cameras.iter_mut().filter(|(capture, ..)| capture.renders_shadow_maps)
    {
        capture.shadow_receiver_range =
            ranges_by_probe.get(&capture.probe).copied().unwrap_or(DepthRange::EMPTY);
    }
}

/// Skips cascades that no receiver samples. Each cascade clears a whole shadow map, however few
/// casters it contains.
pub(super) fn skip_unsampled_cascades(
    mut views: Query<(&CaptureCamera, &mut ViewLightEntities)>,
    cascades: Query<&LightEntity>,
    lights: Query<&ExtractedDirectionalLight>,
) {
    for (capture, mut shadow_views) in &mut views {
        shadow_views.lights.retain(|&view| match cascades.get(view) {
            Ok(&LightEntity::Directional { light_entity, cascade_index }) => {
                lights.get(light_entity).is_ok_and(|light| {
                    is_cascade_sampled(
                        &light.cascade_shadow_config,
                        cascade_index,
                        capture.shadow_receiver_range,
                    )
                })
            }
            _ => true,
        });
    }
}

/// Whether the cascade overlaps `receiver_range`. A cascade is sampled from the depth at which the
/// previous one begins to fade out.
fn is_cascade_sampled(
    config: &CascadeShadowConfig,
    cascade_index: usize,
    receiver_range: DepthRange,
) -> bool {
    /// The fraction of its depth by which a vertex shader may displace a mesh outside its `Aabb`.
    const DEPTH_MARGIN: f32 = 0.1;
    let previous_bound =
        cascade_index.checked_sub(1).map_or(0.0, |previous| config.bounds[previous]);
    receiver_range.near * (1.0 - DEPTH_MARGIN) <= config.bounds[cascade_index]
        && receiver_range.far * (1.0 + DEPTH_MARGIN)
            >= previous_bound * (1.0 - config.overlap_proportion)
}
