//! Schedules the faces to render each frame.

use std::time::Duration;

use bevy::{
    camera::{
        primitives::{Aabb, CUBE_MAP_FACES},
        visibility::RenderLayers,
    },
    platform::collections::HashSet,
    prelude::*,
};

use super::{
    CaptureBudget, CaptureCamera, CaptureMode, DynamicCubemap, FaceJob, copy::PipelinesPending,
};
use crate::{
    core::fullscreen::HALF_FLOAT, core::hierarchy::iter_self_and_descendants,
    cubemap::create_empty_cubemap,
};

/// The number of consecutive frames with no pending pipelines or newly loaded assets that
/// validation requires. `PipelinesPending` can be two frames old.
const STABLE_FRAME_COUNT: u8 = 3;
/// Assets that finish loading within this time of a probe's `spawn_time` count as part of the
/// initial scene, and trigger a recapture.
const STARTUP_WINDOW: Duration = Duration::from_secs(10);
/// The extra priority per frame of the face with the most motion. The base rate is 1 per frame.
const MOTION_WEIGHT: f32 = 6.0;

#[derive(Component, Default)]
pub(super) struct CaptureState {
    /// The cubemap that this probe owns, and its face size.
    allocation: Option<(AssetId<Image>, u32)>,
    spawn_time: Option<Duration>,
    /// Whether the cubemap has been captured and kept up to date since.
    is_current: bool,
    /// The validation state of the last full capture, or `None` once it is validated.
    pending_validation: Option<PendingValidation>,
    /// Whether the next full capture follows one with no missing pipelines or assets.
    is_recapture: bool,
    /// The update priority of each face.
    face_priorities: [f32; 6],
    /// The number of frames since any face was rendered.
    frames_since_capture: u32,
}

#[derive(Clone, Copy)]
struct PendingValidation {
    /// The number of frames since a pipeline was last pending or an asset last finished loading.
    stable_frame_count: u8,
    is_incomplete: bool,
}

pub(super) fn allocate_cubemaps(
    mut probes: Query<(&mut DynamicCubemap, &mut CaptureState)>,
    mut images: ResMut<Assets<Image>>,
) {
    let is_owner = |probe: &DynamicCubemap, state: &CaptureState| {
        state.allocation.is_some_and(|(image, _)| image == probe.image.id())
    };
    let owners = probes.iter().filter(|(probe, state)| is_owner(probe, state));
    let mut owned_images: HashSet<_> = owners.map(|(probe, _)| probe.image.id()).collect();
    for (mut probe, mut state) in &mut probes {
        // A cloned probe starts with the image of its original.
        if !is_owner(&probe, &state)
            && (probe.image == Handle::default() || !owned_images.insert(probe.image.id()))
        {
            probe.image = images.reserve_handle();
        }
        let allocation = Some((probe.image.id(), probe.face_size()));
        if state.allocation != allocation || !images.contains(&probe.image) {
            let mut cubemap = create_empty_cubemap(probe.face_size(), HALF_FLOAT);
            cubemap.texture_descriptor.label = Some("shadebox_dynamic_cubemap");
            images.insert(&probe.image, cubemap).ok();
            *state = CaptureState { allocation, ..default() };
        }
    }
}

/// Schedules a full capture of every probe, whose cubemap was lost with the device.
pub(super) fn invalidate_captures(mut states: Query<&mut CaptureState>) {
    for mut state in &mut states {
        *state = CaptureState { allocation: state.allocation, ..default() };
    }
}

pub(super) fn schedule_faces(
    mut probes: Query<(Entity, &mut DynamicCubemap, &mut CaptureState)>,
    cameras: Query<
        (Entity, &Camera, &Projection, Option<&RenderLayers>),
        (With<Camera3d>, Without<CaptureCamera>),
    >,
    meshes: Query<
        (Entity, Option<&Aabb>, Option<&RenderLayers>, Option<&InheritedVisibility>),
        With<Mesh3d>,
    >,
    moving_meshes: Query<
        (Entity, &GlobalTransform, &Aabb),
        (Changed<GlobalTransform>, With<Mesh3d>),
    >,
    (children, parents): (Query<&Children>, Query<&ChildOf>),
    transforms: TransformHelper,
    (budget, pipelines_pending, time): (Res<CaptureBudget>, Res<PipelinesPending>, Res<Time<Real>>),
    (mut mesh_events, mut image_events, mut releases): (
        Option<MessageReader<AssetEvent<Mesh>>>,
        MessageReader<AssetEvent<Image>>,
        Option<MessageReader<crate::mipmaps::ImageReleased>>,
    ),
) -> Vec<FaceJob> {
    let compute_transform =
        |entity| transforms.compute_global_transform(entity).unwrap_or_default();
    let views: Vec<_> = cameras
        .iter()
        .filter(|(_, camera, ..)| camera.is_active)
        .map(|(entity, camera, projection, layers)| {
            // A new camera's aspect ratio is not yet computed.
            let frustum = camera
                .physical_viewport_size()
                .map(|_| projection.compute_frustum(&compute_transform(entity)));
            (frustum, layers.unwrap_or_default())
        })
        .collect();
    // A probe with no meshes has an unknown consumer, so treat it as visible to every camera.
    let is_probe_visible = |probe: Entity| {
        let mut probe_meshes =
            meshes.iter_many(iter_self_and_descendants(probe, &children)).matched().peekable();
        probe_meshes.peek().is_none()
            || probe_meshes.any(|(entity, bounds, layers, visibility)| {
                let Some(bounds) = bounds else { return true };
                let transform = compute_transform(entity).affine();
                visibility.is_none_or(|visibility| visibility.get())
                    && views.iter().any(|(frustum, view_layers)| {
                        view_layers.intersects(layers.unwrap_or_default())
                            && frustum.is_none_or(|frustum| {
                                frustum.intersects_obb(bounds, &transform, true, true)
                            })
                    })
            })
    };
    let has_released_images = releases.iter_mut().flat_map(MessageReader::read).count() > 0;
    let asset_loaded = count_loaded_assets(mesh_events.iter_mut().flat_map(MessageReader::read))
        + count_loaded_assets(image_events.read())
        > 0
        || has_released_images;

    let has_other_probes = probes.iter().len() > 1;
    let (mut jobs, mut queue) = (Vec::new(), Vec::new());
    for (entity, mut probe, mut state) in &mut probes {
        let center = compute_transform(entity).transform_point(probe.offset);
        let faces_per_frame = match probe.mode {
            CaptureMode::Once | CaptureMode::OnDemand => 0,
            CaptureMode::FacesPerFrame(count) => usize::from(count.clamp(1, 6)),
            CaptureMode::AllFaces => 6,
        };
        // A capture that is not updated every frame completes validation even if it is not visible.
        let ignores_visibility = probe.mode == CaptureMode::Once
            || probe.requested
            || faces_per_frame == 0 && state.pending_validation.is_some();
        if views.is_empty() || !(ignores_visibility || is_probe_visible(entity)) {
            state.is_current &= faces_per_frame == 0 && state.pending_validation.is_none();
            continue;
        }

        let is_in_startup_window =
            time.elapsed() - *state.spawn_time.get_or_insert(time.elapsed()) < STARTUP_WINDOW;
        let needs_recapture =
            state.update_validation(pipelines_pending.get(), asset_loaded && is_in_startup_window);
        if needs_recapture || probe.requested || !state.is_current {
            probe.reborrow().map_unchanged(|probe| &mut probe.requested).set_if_neq(false);
            // Probes first captured in the same frame reflect each other as black until recaptured.
            let may_reflect_empty_cubemap =
                faces_per_frame == 0 && has_other_probes && !state.is_recapture;
            *state = CaptureState {
                is_current: true,
                is_recapture: true,
                pending_validation: Some(PendingValidation {
                    stable_frame_count: 0,
                    is_incomplete: may_reflect_empty_cubemap,
                }),
                face_priorities: [0.0; 6],
                frames_since_capture: 0,
                ..*state
            };
            jobs.extend((0..6).map(|face_index| FaceJob { probe: entity, face_index }));
        } else if faces_per_frame > 0 {
            let other_moving_meshes = moving_meshes.iter().filter(|&(moving_mesh, ..)| {
                moving_mesh != entity
                    && !parents.iter_ancestors(moving_mesh).any(|ancestor| ancestor == entity)
            });
            // During validation any face may be incomplete, so faces with motion get no extra
            // priority.
            let motion = if faces_per_frame < 6 && state.pending_validation.is_none() {
                compute_face_motion(
                    center,
                    other_moving_meshes.map(|(_, transform, bounds)| (transform, bounds)),
                )
            } else {
                [0.0; 6]
            };
            state
                .face_priorities
                .iter_mut()
                .zip(motion)
                .for_each(|(priority, motion)| *priority += 1.0 + MOTION_WEIGHT * motion);
            state.frames_since_capture += 1;
            queue.push((entity, state, faces_per_frame));
        }
    }

    queue.sort_by_key(|(entity, state, ..)| {
        (std::cmp::Reverse(state.frames_since_capture), *entity)
    });
    let mut remaining_budget = budget.0;
    for (probe, mut state, faces_per_frame) in queue {
        let mut faces_by_priority = [0, 1, 2, 3, 4, 5];
        faces_by_priority
            .sort_by(|&a, &b| state.face_priorities[b].total_cmp(&state.face_priorities[a]));
        for face_index in faces_by_priority.into_iter().take(faces_per_frame.min(remaining_budget))
        {
            (state.face_priorities[face_index], state.frames_since_capture) = (0.0, 0);
            jobs.push(FaceJob { probe, face_index });
            remaining_budget -= 1;
        }
    }
    jobs
}

impl CaptureState {
    /// Advances validation by one frame. Returns whether an incomplete full capture can now be
    /// repeated.
    fn update_validation(&mut self, pipelines_pending: bool, asset_loaded: bool) -> bool {
        if asset_loaded || pipelines_pending && self.pending_validation.is_some() {
            self.is_recapture = false;
            self.pending_validation =
                Some(PendingValidation { stable_frame_count: 0, is_incomplete: true });
        } else if let Some(validation) = &mut self.pending_validation {
            validation.stable_frame_count += 1;
        }
        let finished_validation = self
            .pending_validation
            .take_if(|validation| validation.stable_frame_count >= STABLE_FRAME_COUNT);
        finished_validation.is_some_and(|validation| validation.is_incomplete)
    }
}

fn count_loaded_assets<'a, A: Asset>(events: impl Iterator<Item = &'a AssetEvent<A>>) -> usize {
    events.filter(|event| matches!(event, AssetEvent::LoadedWithDependencies { .. })).count()
}

/// Returns each face's coverage by moving meshes, relative to the maximum over all faces.
fn compute_face_motion<'a>(
    center: Vec3,
    moving_meshes: impl Iterator<Item = (&'a GlobalTransform, &'a Aabb)>,
) -> [f32; 6] {
    let mut coverage = [0.0; 6];
    for (transform, bounds) in moving_meshes {
        let offset = transform.transform_point(bounds.center.into()) - center;
        let radius = transform.radius_vec3a(bounds.half_extents);
        let angular_area = (radius * radius / offset.length_squared().max(1e-6)).min(1.0);
        for (coverage, face) in coverage.iter_mut().zip(&CUBE_MAP_FACES) {
            if offset.dot(face.target) + radius >= offset.abs().max_element() {
                *coverage += angular_area;
            }
        }
    }
    let max_coverage = coverage.into_iter().fold(1e-4, f32::max);
    coverage.map(|coverage| coverage / max_coverage)
}
