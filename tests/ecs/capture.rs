use bevy::{
    camera::RenderTargetInfo,
    ecs::{entity_disabling::Disabled, query::Allow},
    prelude::*,
};
use bevy_shadebox::{
    cubemap::{CaptureBudget, CaptureCamera},
    prelude::*,
};

use crate::support::*;

/// Creates an app with a camera whose frustum contains the origin.
fn create_app_with_camera() -> (TestApp, Entity) {
    let mut app = TestApp::new();
    let mut camera = Camera::default();
    camera.computed.target_info =
        Some(RenderTargetInfo { physical_size: UVec2::splat(100), scale_factor: 1.0 });
    let camera = app.spawn((Camera3d::default(), camera, Transform::from_xyz(0.0, 0.0, 9.0)));
    (app, camera)
}

fn spawn_probe(app: &mut TestApp, mode: CaptureMode) -> Entity {
    let probe = app.spawn_mesh(Sphere::new(1.0), FresnelMaterial::mirror());
    app.entity_mut(probe).insert(DynamicCubemap::from(mode)).id()
}

/// Runs one frame, and returns the probe and face index of each active capture camera.
fn step_and_get_rendered_faces(app: &mut TestApp) -> Vec<(Entity, usize)> {
    app.step(0.02);
    let mut cameras = app.world_mut().query::<(&Camera, &CaptureCamera)>();
    cameras
        .iter(app.world())
        .filter(|(camera, _)| camera.is_active)
        .map(|(_, capture)| (capture.probe, capture.face))
        .collect()
}

/// Runs `N` frames, and returns the number of faces rendered in each.
fn count_faces_per_frame<const N: usize>(app: &mut TestApp) -> [usize; N] {
    [(); N].map(|()| step_and_get_rendered_faces(app).len())
}

#[test]
fn each_mode_renders_expected_face_count_and_none_outside_frustum() {
    use CaptureMode::*;
    for (mode, faces_per_frame, faces_on_reentry) in [
        (Once, 0, 0),
        (OnDemand, 0, 0),
        (FacesPerFrame(1), 1, 6),
        (FacesPerFrame(4), 4, 6),
        (AllFaces, 6, 6),
    ] {
        let (mut app, camera) = create_app_with_camera();
        let probe = spawn_probe(&mut app, mode);
        assert_eq!(
            count_faces_per_frame(&mut app),
            [6, faces_per_frame, faces_per_frame, faces_per_frame, faces_per_frame],
            "{mode:?}"
        );
        app.get_component_mut::<DynamicCubemap>(probe).requested = true;
        assert_eq!(count_faces_per_frame(&mut app), [6, faces_per_frame], "{mode:?}");
        app.get_component_mut::<Transform>(camera).translation.x = 100.0;
        assert_eq!(count_faces_per_frame(&mut app), [0, 0], "{mode:?}");
        app.get_component_mut::<Transform>(camera).translation.x = 0.0;
        assert_eq!(
            count_faces_per_frame(&mut app),
            [faces_on_reentry, faces_per_frame],
            "{mode:?}"
        );
    }
}

#[test]
fn capture_repeats_if_cameras_deactivate_before_validation() {
    let (mut app, camera) = create_app_with_camera();
    spawn_probe(&mut app, CaptureMode::Once);
    for (is_active, expected_face_count) in [(true, 6), (false, 0), (true, 6), (true, 0)] {
        app.get_component_mut::<Camera>(camera).is_active = is_active;
        assert_eq!(count_faces_per_frame(&mut app), [expected_face_count]);
    }
}

#[test]
fn faces_update_round_robin_and_motion_raises_priority() {
    let (mut app, _) = create_app_with_camera();
    spawn_probe(&mut app, CaptureMode::FacesPerFrame(1));
    let moving_mesh = app.spawn_mesh(Sphere::new(0.5), PhongMaterial::default());
    let count_captures_per_face = |app: &mut TestApp, speed: f32| {
        let mut capture_counts = [0; 6];
        for step in 0..60 {
            app.world_mut()
                .get_mut::<Transform>(moving_mesh)
                .unwrap()
                .set_if_neq(Transform::from_xyz(-5.0, speed * step as f32, 0.0));
            step_and_get_rendered_faces(app)
                .into_iter()
                .for_each(|(_, face)| capture_counts[face] += 1);
        }
        capture_counts
    };
    count_captures_per_face(&mut app, 0.0);
    assert_eq!(count_captures_per_face(&mut app, 0.0), [10; 6]);
    let counts_with_motion = count_captures_per_face(&mut app, 0.01);
    assert!(
        counts_with_motion[1] >= 28 && counts_with_motion.iter().all(|&count| count >= 4),
        "{counts_with_motion:?}"
    );
}

#[test]
fn capture_budget_is_shared_fairly_between_probes() {
    let (mut app, _) = create_app_with_camera();
    app.insert_resource(CaptureBudget(4));
    let probes: Vec<_> =
        (0..20).map(|_| spawn_probe(&mut app, CaptureMode::FacesPerFrame(1))).collect();
    assert_eq!(count_faces_per_frame(&mut app), [120, 4, 4]);
    let captured_probes: Vec<_> = (0..5)
        .flat_map(|_| step_and_get_rendered_faces(&mut app))
        .map(|(probe, _)| probe)
        .collect();
    assert!(probes.iter().all(|probe| captured_probes.contains(probe)));
}

#[test]
fn probes_sharing_a_material_get_separate_cubemaps_and_inherit_its_edits() {
    let (mut app, _) = create_app_with_camera();
    let shared_material = app.add_asset(FresnelMaterial::mirror());
    let probes = [(); 2]
        .map(|()| app.spawn((DynamicCubemap::default(), MeshMaterial3d(shared_material.clone()))));
    step_and_get_rendered_faces(&mut app);
    app.edit_asset(&shared_material, |material| material.blur = 0.5);
    count_faces_per_frame::<2>(&mut app);
    let cubemap_ids = probes.map(|probe| {
        let instance = app
            .get_assets()
            .get(app.get_component::<MeshMaterial3d<FresnelMaterial>>(probe))
            .unwrap();
        assert!(
            instance.blur == 0.5
                && instance.environment.cubemap.as_ref()
                    == Some(&app.get_component::<DynamicCubemap>(probe).image)
        );
        instance.environment.cubemap.as_ref().map(Handle::id)
    });
    assert_ne!(cubemap_ids[0], cubemap_ids[1]);
    app.entity_mut(probes[0]).remove::<DynamicCubemap>();
    step_and_get_rendered_faces(&mut app);
    assert_eq!(app.get_component::<MeshMaterial3d<FresnelMaterial>>(probes[0]).0, shared_material);
}

#[test]
fn capture_cameras_are_hidden_from_queries_and_freed_with_their_probe() {
    let (mut app, _) = create_app_with_camera();
    let assert_single_camera = |cameras: Query<&Camera>| assert_eq!(cameras.iter().count(), 1);
    app.add_systems(PreUpdate, assert_single_camera).add_systems(Update, assert_single_camera);
    let probe = spawn_probe(&mut app, CaptureMode::AllFaces);
    assert_eq!(count_faces_per_frame(&mut app), [6; 3]);
    app.entity_mut(probe).despawn();
    count_faces_per_frame::<3>(&mut app);
    assert_eq!(
        app.world_mut().query_filtered::<&Camera, Allow<Disabled>>().iter(app.world()).count(),
        1
    );
    assert!(app.get_assets::<Image>().is_empty() && app.get_assets::<FresnelMaterial>().is_empty());
}

#[test]
fn on_demand_cubemap_is_first_captured_on_entering_frustum() {
    let (mut app, camera) = create_app_with_camera();
    app.get_component_mut::<Transform>(camera).translation.x = 100.0;
    let probe = app.spawn_mesh(Sphere::new(1.0), FresnelMaterial::mirror());
    step_and_get_rendered_faces(&mut app);
    app.entity_mut(probe).insert(DynamicCubemap::from(CaptureMode::OnDemand));
    assert_eq!(count_faces_per_frame(&mut app), [0, 0]);
    app.get_component_mut::<Transform>(camera).translation.x = 0.0;
    assert_eq!(count_faces_per_frame(&mut app), [6, 0]);
}

#[test]
fn idle_capture_cameras_despawn_after_timeout() {
    let (mut app, _) = create_app_with_camera();
    spawn_probe(&mut app, CaptureMode::FacesPerFrame(1));
    count_faces_per_frame::<130>(&mut app);
    let mut cameras = app.world_mut().query_filtered::<&CaptureCamera, Allow<Disabled>>();
    assert_eq!(cameras.iter(app.world()).count(), 1);
}

#[test]
fn simultaneous_once_probes_are_recaptured_for_interreflection() {
    let (mut app, _) = create_app_with_camera();
    spawn_probe(&mut app, CaptureMode::Once);
    spawn_probe(&mut app, CaptureMode::Once);
    assert_eq!(count_faces_per_frame(&mut app), [12, 0, 0, 12, 0, 0, 0, 0]);
}
