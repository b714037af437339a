//! The settings window, keyboard and mouse input, and drag and drop.

use bevy::{camera::visibility::RenderLayers, input::mouse::AccumulatedMouseMotion, prelude::*};
use bevy_egui::{
    EguiContexts, EguiGlobalSettings, EguiPrimaryContextPass, PrimaryEguiContext, egui,
    input::{EguiWantsInput, egui_wants_any_keyboard_input},
};
use bevy_panorbit_camera::{PanOrbitCamera, PanOrbitCameraPlugin};
use bevy_shadebox::prelude::*;
use clap::ValueEnum;

use crate::{
    Model, Shading, ViewerSettings,
    model::{LoadStatus, ModelRoot},
};

pub const HELP: &str = "\
Drag: orbit          Wheel: zoom          Right drag: pan
Shift + drag: turn the model              Shift + right drag: move it
Ctrl + drag: move the lights
Drop a model or an environment on the window to open it
H: help              Esc or Q: quit";

#[derive(Resource, Default)]
struct HelpVisible(bool);

pub fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<EguiGlobalSettings>().auto_create_primary_context = false;
    app.add_plugins(PanOrbitCameraPlugin)
        .init_resource::<HelpVisible>()
        .add_systems(Startup, spawn_ui_camera)
        .add_systems(
            Update,
            (
                handle_keys.run_if(not(egui_wants_any_keyboard_input)),
                handle_mouse_drag,
                open_dropped_files,
            ),
        )
        .add_systems(EguiPrimaryContextPass, show_settings_window);
}

/// The egui windows span both viewports of a split view, so they need a separate camera.
fn spawn_ui_camera(mut commands: Commands) {
    let camera = Camera { order: 10, clear_color: ClearColorConfig::None, ..default() };
    commands.spawn((Camera3d::default(), camera, RenderLayers::none(), PrimaryEguiContext));
}

fn handle_keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut help: ResMut<HelpVisible>,
    mut exit: MessageWriter<AppExit>,
) {
    help.0 ^= keys.just_pressed(KeyCode::KeyH);
    if keys.any_just_pressed([KeyCode::Escape, KeyCode::KeyQ]) {
        exit.write(AppExit::Success);
    }
}

fn handle_mouse_drag(
    (keys, buttons, mouse): (
        Res<ButtonInput<KeyCode>>,
        Res<ButtonInput<MouseButton>>,
        Res<AccumulatedMouseMotion>,
    ),
    egui_input: Res<EguiWantsInput>,
    camera: Single<(&mut PanOrbitCamera, &GlobalTransform)>,
    mut model_root: Single<&mut Transform, With<ModelRoot>>,
    mut rig: Single<&mut Transform, (With<ShadowRig>, Without<ModelRoot>)>,
) {
    let (mut orbit, camera_transform) = camera.into_inner();
    let moves_model = keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
    let moves_lights = keys.any_pressed([KeyCode::ControlLeft, KeyCode::ControlRight]);
    orbit.enabled = !moves_model && !moves_lights;
    if orbit.enabled || egui_input.wants_any_pointer_input() {
        return;
    }
    let dragged_transform = if moves_model { &mut **model_root } else { &mut **rig };
    if buttons.pressed(MouseButton::Left) {
        dragged_transform.rotate(Quat::from_scaled_axis(
            camera_transform.rotation() * (0.008 * mouse.delta.yx()).extend(0.0),
        ));
    } else if buttons.pressed(MouseButton::Right) {
        dragged_transform.translation +=
            camera_transform.rotation() * Vec3::new(mouse.delta.x, -mouse.delta.y, 0.0) * 0.005;
    }
}

fn open_dropped_files(
    mut drop_events: MessageReader<FileDragAndDrop>,
    mut settings: ResMut<ViewerSettings>,
) {
    for event in drop_events.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = event {
            let extension = path_buf.extension().unwrap_or_default().to_ascii_lowercase();
            if path_buf.is_dir()
                || ["hdr", "png", "jpg", "jpeg", "ktx2"]
                    .iter()
                    .any(|image_extension| extension == *image_extension)
            {
                settings.environment = Some(harness::to_absolute_asset_path(path_buf));
            } else {
                settings.model = Model::File(harness::to_absolute_asset_path(path_buf));
            }
        }
    }
}

fn show_settings_window(
    mut contexts: EguiContexts,
    mut settings: ResMut<ViewerSettings>,
    status: Res<LoadStatus>,
    mut help: ResMut<HelpVisible>,
) -> Result {
    let context = contexts.ctx_mut()?;
    let mut edited_settings = settings.clone();
    egui::Window::new("Viewer")
        .anchor(egui::Align2::RIGHT_TOP, [-8.0, 8.0])
        .default_width(200.0)
        .resizable(false)
        .show(context, |ui| {
            let create_file_model = |name: &'static str| Model::File(name.into());
            let models = [
                ("Boat", create_file_model("boat.glb")),
                ("Lighthouse", create_file_model("lighthouse.glb")),
                ("Sphere", Model::Sphere),
                ("Torus", Model::Torus),
                ("Cube", Model::Cube),
            ];
            show_combo_box(ui, "Mesh", &mut edited_settings.model, models);
            show_combo_box(
                ui,
                "Environment",
                &mut edited_settings.environment,
                [("None", None), ("Dusk", Some("dusk.jpg".into()))],
            );
            show_combo_box(
                ui,
                "Shading",
                &mut edited_settings.shading,
                Shading::value_variants().iter().map(|&shading| (format!("{shading:?}"), shading)),
            );
            ui.checkbox(&mut edited_settings.split, "Bevy's PBR on the right");
            ui.checkbox(&mut help.0, "Help (H)");
            if !status.0.is_empty() {
                ui.colored_label(ui.visuals().warn_fg_color, &status.0);
            }
        });
    egui::Window::new("Help")
        .open(&mut help.0)
        .anchor(egui::Align2::CENTER_BOTTOM, [0.0, -8.0])
        .show(context, |ui| ui.monospace(HELP));
    settings.set_if_neq(edited_settings);
    Ok(())
}

fn show_combo_box<T: PartialEq>(
    ui: &mut egui::Ui,
    label: &str,
    value: &mut T,
    options: impl IntoIterator<Item = (impl Into<String>, T)>,
) {
    let options: Vec<(String, T)> =
        options.into_iter().map(|(name, option)| (name.into(), option)).collect();
    let current =
        options.iter().find(|(_, option)| option == value).map_or("Your file", |(name, _)| name);
    egui::ComboBox::from_label(label).selected_text(current).show_ui(ui, |ui| {
        for (name, option) in options {
            ui.selectable_value(value, option, name);
        }
    });
}
