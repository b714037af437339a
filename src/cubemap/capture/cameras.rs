//! A pool of cameras that render the scheduled faces.

use std::f32::consts::FRAC_PI_2;

use bevy::{
    camera::{
        CameraOutputMode, Exposure, Hdr, RenderTarget, primitives::CUBE_MAP_FACES,
        visibility::VisibleEntities,
    },
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    ecs::{
        component::Mutable, entity::EntityHashSet, entity_disabling::Disabled, system::SystemState,
    },
    light::{ShadowFilteringMethod, Skybox, cluster::ClusterConfig},
    prelude::*,
    render::{RenderApp, extract_component::ExtractComponent, view::NoIndirectDrawing},
};

use super::{DynamicCubemap, FaceJob};
use crate::{
    core::depth_range::DepthRange, core::hierarchy::iter_self_and_descendants,
    cubemap::main_camera::MainCamera,
};

/// Unused cameras are kept for this many frames, because respawning one costs more than keeping it.
const MAX_IDLE_FRAME_COUNT: u32 = 120;

/// Marks a camera that renders a face of a [`DynamicCubemap`].
///
/// These cameras are `Disabled` from `First` until `PostUpdate`, so that camera queries in your
/// systems and other plugins do not match them. Later in the frame, filter by this component.
#[derive(Component, ExtractComponent, Clone, Debug)]
#[extract_app(RenderApp)]
pub struct CaptureCamera {
    /// The entity whose cubemap this camera renders.
    pub probe: Entity,
    /// The cubemap layer index, in the order +x, −x, +y, −y, +z, −z.
    pub face: usize,
    pub(super) cubemap: AssetId<Image>,
    pub(super) center: Vec3,
    pub(super) clear_color: LinearRgba,
    /// Whether this is the probe's first camera this frame, which renders the directional shadow
    /// maps for all of the probe's cameras.
    pub(super) renders_shadow_maps: bool,
    /// Whether the probe has other cameras this frame, which use the same shadow cascades.
    pub(super) shares_cascades: bool,
    /// The depth range for which this camera renders directional shadows.
    pub(super) shadow_receiver_range: DepthRange,
}

#[derive(Resource, Default)]
pub(super) struct CameraPool {
    /// Each camera and its idle frame count.
    cameras: Vec<(Entity, u32)>,
}

pub(super) fn pool_has_cameras(pool: Res<CameraPool>) -> bool {
    !pool.cameras.is_empty()
}

/// An app that despawns all of its cameras also despawns the pooled ones.
pub(super) fn remove_camera_from_pool(
    event: On<Remove<CaptureCamera>>,
    pool: Option<ResMut<CameraPool>>,
) {
    if let Some(mut pool) = pool {
        pool.cameras.retain(|&(camera, _)| camera != event.entity);
    }
}

pub(super) fn disable_cameras(mut commands: Commands, pool: Res<CameraPool>) {
    for &(camera, _) in &pool.cameras {
        commands.entity(camera).try_insert(Disabled);
    }
}

/// Bevy panics on a camera that is inactive when it replaces a lost device.
pub(super) fn despawn_cameras(mut commands: Commands, pool: Res<CameraPool>) {
    for &(camera, _) in &pool.cameras {
        commands.entity(camera).remove::<Disabled>().despawn();
    }
}

/// Moves each camera to its probe's capture position, which is final only after animation, floating
/// and transform propagation.
pub(super) fn move_cameras_to_probes(
    mut cameras: Query<(&mut CaptureCamera, &mut GlobalTransform)>,
    probes: Query<(&DynamicCubemap, &GlobalTransform), Without<CaptureCamera>>,
) {
    for (mut capture, mut transform) in &mut cameras {
        let Ok((probe, probe_transform)) = probes.get(capture.probe) else { continue };
        capture.center = probe_transform.transform_point(probe.offset);
        *transform = transform.compute_transform().with_translation(capture.center).into();
    }
}

/// Assigns a camera to each job, and returns the number of cameras used.
pub(super) fn assign_cameras(
    In(jobs): In<Vec<FaceJob>>,
    world: &mut World,
    main_camera: &mut SystemState<MainCamera>,
) -> usize {
    let Some(main_camera) = main_camera
        .get(world)
        .ok()
        .and_then(|main_camera| Some(main_camera.get_entity_and_skybox()?.0))
    else {
        return 0;
    };
    world.resource_scope(|world, mut pool: Mut<CameraPool>| {
        for (index, job) in jobs.iter().enumerate() {
            let probe = world
                .get::<DynamicCubemap>(job.probe)
                .cloned()
                .expect("job.probe has a DynamicCubemap");
            if index >= pool.cameras.len() {
                pool.cameras.push((world.spawn(create_face_camera()).id(), 0));
            }
            let has_same_probe = |other_index| {
                jobs.get(other_index).is_some_and(|other: &FaceJob| other.probe == job.probe)
            };
            let renders_shadow_maps = !has_same_probe(index.wrapping_sub(1));
            let capture = CaptureCamera {
                probe: job.probe,
                face: job.face_index,
                cubemap: probe.image.id(),
                center: Vec3::ZERO,
                clear_color: default(),
                renders_shadow_maps,
                shares_cascades: !renders_shadow_maps || has_same_probe(index + 1),
                shadow_receiver_range: DepthRange::EMPTY,
            };
            let (camera, idle_frame_count) = &mut pool.cameras[index];
            *idle_frame_count = 0;
            configure_face_camera(
                world,
                *camera,
                main_camera,
                capture,
                isize::MIN / 2 + index as isize,
            );
            let mut camera = world.entity_mut(*camera);
            set_component(
                &mut camera,
                Some(RenderTarget::None { size: UVec2::splat(probe.face_size()) }),
            );
            set_component(&mut camera, Some(probe.layers));
        }
    });
    jobs.len()
}

/// Deactivates cameras that have no job, and despawns those idle for `MAX_IDLE_FRAME_COUNT` frames.
pub(super) fn deactivate_unused_cameras(
    In(used_camera_count): In<usize>,
    world: &mut World,
    probes: &mut QueryState<&DynamicCubemap>,
) {
    let has_probes = probes.iter(world).next().is_some();
    world.resource_scope(|world, mut pool: Mut<CameraPool>| {
        for (camera, idle_frame_count) in pool.cameras.split_off(used_camera_count) {
            // Bevy frees a view's resources only if its queries match the camera when it is
            // deactivated or despawned.
            let mut unused_camera = world.entity_mut(camera);
            unused_camera.remove::<Disabled>();
            if !has_probes || idle_frame_count >= MAX_IDLE_FRAME_COUNT {
                unused_camera.despawn();
            } else if let Some(mut settings) = unused_camera.get_mut::<Camera>() {
                settings.is_active = false;
                pool.cameras.push((camera, idle_frame_count + 1));
            }
        }
    });
}

fn create_face_camera() -> impl Bundle {
    (
        Name::new("Cubemap capture camera"),
        Camera3d::default(),
        // Bevy renders a camera with no output only if it does not clear, so `copy.rs` clears it.
        Camera {
            output_mode: CameraOutputMode::Skip,
            clear_color: ClearColorConfig::None,
            ..default()
        },
        (Hdr, Msaa::Off, Tonemapping::None, DebandDither::Disabled),
        // Faces are small, so they do not benefit from fine light clusters, GPU culling or a wide
        // shadow filter.
        (ClusterConfig::Single, NoIndirectDrawing, ShadowFilteringMethod::Hardware2x2),
    )
}

/// Orients `camera` towards its face, and copies the view settings of `main_camera` to it.
fn configure_face_camera(
    world: &mut World,
    camera: Entity,
    main_camera: Entity,
    mut capture: CaptureCamera,
    order: isize,
) {
    let main_camera = world.entity(main_camera);
    let (exposure, skybox, fog) = (
        main_camera.get::<Exposure>().copied(),
        main_camera.get::<Skybox>().cloned(),
        main_camera.get::<DistanceFog>().cloned(),
    );
    let (ambient, environment) = (
        main_camera.get::<AmbientLight>().cloned(),
        main_camera.get::<EnvironmentMapLight>().cloned(),
    );
    capture.clear_color = match main_camera.get::<Camera>().map(|camera| camera.clear_color) {
        Some(ClearColorConfig::Custom(color)) => color.into(),
        _ => world.get_resource::<ClearColor>().map_or(LinearRgba::BLACK, |clear| clear.0.into()),
    };
    let far = main_camera.get::<Projection>().map_or(1000.0, |projection| projection.far());

    let face = &CUBE_MAP_FACES[capture.face];
    let transform = Transform::IDENTITY.looking_to(face.target, face.up);
    let projection = Projection::from(PerspectiveProjection {
        fov: FRAC_PI_2,
        aspect_ratio: 1.0,
        far,
        ..default()
    });
    let mut camera = world.entity_mut(camera);
    camera.remove::<Disabled>();
    set_component(&mut camera, Some(transform));
    set_component(&mut camera, Some(projection));
    set_component(&mut camera, Some(capture));
    set_component(&mut camera, Some(exposure.unwrap_or_default()));
    set_component(&mut camera, skybox);
    set_component(&mut camera, fog);
    set_component(&mut camera, ambient);
    set_component(&mut camera, environment);
    if let Some(mut settings) = camera.get_mut::<Camera>() {
        (settings.is_active, settings.order) = (true, order);
    }
}

/// Overwrites, inserts or removes a component. Overwriting is much faster than inserting.
fn set_component<C: Component<Mutability = Mutable>>(
    entity: &mut EntityWorldMut,
    component: Option<C>,
) {
    match (entity.get_mut::<C>(), component) {
        (Some(mut old), Some(new)) => *old = new,
        (None, Some(new)) => _ = entity.insert(new),
        (Some(_), None) => _ = entity.remove::<C>(),
        (None, None) => {}
    }
}

/// Excludes a probe's meshes from that probe's cameras only, without changing their render layers
/// or shadows.
pub(super) fn exclude_probe_meshes(
    mut cameras: Query<(&CaptureCamera, &mut VisibleEntities)>,
    children: Query<&Children>,
) {
    for (capture, mut visible_entities) in &mut cameras {
        let probe_entities: EntityHashSet =
            iter_self_and_descendants(capture.probe, &children).collect();
        let mesh_class = std::any::TypeId::of::<Mesh3d>();
        visible_entities.get_mut(mesh_class).retain(|entity| !probe_entities.contains(entity));
    }
}
