//! A camera that follows a keyframed path until the user takes control of it.

use bevy::{
    anti_alias::fxaa::Fxaa,
    curve::cubic_splines::CyclicCubicGenerator,
    input::mouse::AccumulatedMouseMotion,
    prelude::*,
    render::view::{ColorGrading, ColorGradingGlobal, ColorGradingSection},
};
use bevy_egui::input::EguiWantsInput;
use bevy_shadebox::prelude::*;

use super::{
    scene::{Boat, Effect, LOOP_SECONDS, SceneConfig, compute_route_transform},
    weather,
};

/// The camera's azimuth in radians, distance and height relative to the boat, evenly spaced in
/// time. Most keyframes face out of the bay, past the lighthouse to the sunset.
const CAMERA_KEYFRAMES: [Vec3; 10] = [
    Vec3::new(-0.3, 27.0, 11.5),
    Vec3::new(-0.12, 25.0, 10.5),
    Vec3::new(0.25, 22.0, 7.0),
    Vec3::new(0.6, 22.0, 7.0),
    Vec3::new(0.7, 25.0, 9.0),
    Vec3::new(0.3, 29.0, 8.5),
    Vec3::new(-0.2, 26.0, 9.0),
    Vec3::new(-0.7, 22.0, 7.0),
    Vec3::new(-1.1, 21.0, 7.5),
    Vec3::new(-0.85, 23.0, 10.0),
];

/// Marks the camera while it follows the keyframed path.
#[derive(Component)]
struct FollowsPath;

pub fn plugin(app: &mut App) {
    app.add_systems(PostStartup, spawn_camera).add_systems(Update, follow_path);
}

pub fn free_camera_plugin(app: &mut App) {
    app.add_systems(Update, move_free_camera.after(follow_path));
}

fn spawn_camera(
    mut commands: Commands,
    config: Res<SceneConfig>,
    cubemaps: Cubemaps,
    boat: Single<Entity, With<Boat>>,
) {
    // WebGL2 cannot read a multisampled depth texture, which depth of field needs.
    let is_web = cfg!(target_family = "wasm");
    let grading = ColorGrading::with_identical_sections(
        ColorGradingGlobal { exposure: 0.25, post_saturation: 1.1, ..default() },
        ColorGradingSection { gamma: 0.88, ..default() },
    );
    commands
        .spawn((
            Camera3d::default(),
            bevy::camera::Hdr,
            Projection::from(PerspectiveProjection { fov: 0.92, ..default() }),
            if is_web { Msaa::Off } else { Msaa::Sample4 },
            grading,
            FollowsPath,
            weather::create_skybox_and_fog(&cubemaps),
        ))
        .insert_if(Fxaa::default(), || is_web)
        .insert_if(Glow::SOFT, || config.is_enabled(Effect::Bloom))
        .insert_if(Focus { sharp_range: Some(18.0), max_blur: 0.012, ..Focus::on(*boat) }, || {
            config.is_enabled(Effect::Focus)
        });
}

fn follow_path(
    mut camera: Single<&mut Transform, With<FollowsPath>>,
    mut rig: Single<&mut Transform, (With<ShadowRig>, Without<FollowsPath>)>,
    time: Res<Time>,
) -> Result {
    let loop_fraction = (time.elapsed_secs_f64() / f64::from(LOOP_SECONDS)).fract() as f32;
    let path_sample = CubicCardinalSpline::new_catmull_rom(CAMERA_KEYFRAMES)
        .to_curve_cyclic()?
        .position(loop_fraction * CAMERA_KEYFRAMES.len() as f32);
    let boat = compute_route_transform(time.elapsed_secs_f64()).translation;
    let azimuth_rotation = Quat::from_rotation_y(path_sample.x);
    // The spotlights rotate with the camera, so that their shadows always point towards it.
    rig.rotation = azimuth_rotation;
    // The offset from the boat keeps the boat off centre in the image.
    let look_at_target =
        boat + azimuth_rotation * Vec3::new(-2.5 * (3.0 * path_sample.x).tanh(), 5.0, 0.0);
    **camera = Transform::from_translation(
        boat + azimuth_rotation * Vec3::new(0.0, path_sample.z, path_sample.y),
    )
    .looking_at(look_at_target, Vec3::Y);
    Ok(())
}

fn move_free_camera(
    mut commands: Commands,
    camera: Single<(Entity, &mut Transform), With<Camera3d>>,
    (keys, buttons, mouse): (
        Res<ButtonInput<KeyCode>>,
        Res<ButtonInput<MouseButton>>,
        Res<AccumulatedMouseMotion>,
    ),
    egui_input: Res<EguiWantsInput>,
    time: Res<Time<Real>>,
) {
    use KeyCode::*;
    let (entity, mut transform) = camera.into_inner();
    let get_key_value =
        |key| f32::from(keys.pressed(key) && !egui_input.wants_any_keyboard_input());
    let get_axis_value =
        |negative_key, positive_key| get_key_value(positive_key) - get_key_value(negative_key);
    let is_dragging = buttons.any_pressed([MouseButton::Left, MouseButton::Right])
        && !egui_input.wants_any_pointer_input();

    let speed = 12.0 * (1.0 + 3.0 * get_key_value(ShiftLeft));
    let translation_delta = Vec3::new(
        get_axis_value(KeyA, KeyD),
        get_axis_value(KeyF, KeyR),
        get_axis_value(KeyW, KeyS),
    ) * speed
        * time.delta_secs();
    let rotation_delta = Vec3::new(
        get_axis_value(ArrowDown, ArrowUp),
        get_axis_value(ArrowRight, ArrowLeft),
        get_axis_value(KeyE, KeyQ),
    ) * 1.2
        * time.delta_secs()
        - f32::from(is_dragging) * 0.003 * mouse.delta.yx().extend(0.0);

    if get_key_value(KeyC) > 0.0 {
        commands.entity(entity).insert(FollowsPath);
    } else if translation_delta != Vec3::ZERO || rotation_delta != Vec3::ZERO {
        commands.entity(entity).remove::<FollowsPath>();
        let rotation = transform.rotation;
        transform.translation += rotation * translation_delta;
        transform.rotation = (rotation * Quat::from_scaled_axis(rotation_delta)).normalize();
    }
}
