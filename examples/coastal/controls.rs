//! Keyboard input, drag and drop of audio files, and switching between three shading models.

use bevy::prelude::*;
use bevy_egui::input::egui_wants_any_keyboard_input;
use bevy_shadebox::{panel::Panel, prelude::*};

use crate::scene::Restylable;

pub const HELP: &str = "\
L shading   Space pause   H panel   Esc quit   Drop a song on the window to play it
WASD, R, F fly   Drag or arrows turn   Q, E roll   Shift faster   C back to the path";

#[derive(Resource, clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum ShadingChoice {
    Phong,
    Toon,
    Gouraud,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, apply_shading_model.run_if(resource_changed::<ShadingChoice>));
}

pub fn input_plugin(app: &mut App) {
    app.add_systems(Startup, spawn_help_text).add_systems(
        Update,
        (handle_keys.run_if(not(egui_wants_any_keyboard_input)), play_dropped_music),
    );
}

#[derive(Component)]
struct HelpText;

fn spawn_help_text(mut commands: Commands) {
    let node =
        Node { position_type: PositionType::Absolute, right: px(10), bottom: px(8), ..default() };
    commands.spawn((
        HelpText,
        Text::new(HELP),
        TextFont::from_font_size(12.0),
        TextLayout::justify(Justify::Right),
        node,
    ));
}

fn handle_keys(
    keys: Res<ButtonInput<KeyCode>>,
    (mut shading_model, mut panel): (ResMut<ShadingChoice>, ResMut<Panel>),
    mut help: Single<&mut Visibility, With<HelpText>>,
    mut tracks: Query<&mut Track>,
    mut exit: MessageWriter<AppExit>,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyL => {
                *shading_model = [ShadingChoice::Toon, ShadingChoice::Gouraud, ShadingChoice::Phong]
                    [*shading_model as usize]
            }
            KeyCode::Space => tracks.iter_mut().for_each(|mut track| track.paused.toggle()),
            KeyCode::KeyH => {
                panel.visible.toggle();
                help.toggle_inherited_hidden();
            }
            KeyCode::Escape => _ = exit.write(AppExit::Success),
            _ => {}
        }
    }
}

/// The current track keeps playing until the new file has loaded, so an invalid file has no effect.
fn play_dropped_music(
    mut commands: Commands,
    mut drop_events: MessageReader<FileDragAndDrop>,
    mut pending_music: Local<Option<Handle<Music>>>,
    assets: Res<AssetServer>,
    tracks: Query<Entity, With<Track>>,
) {
    for event in drop_events.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = event {
            *pending_music = Some(assets.load(harness::to_absolute_asset_path(path_buf)));
        }
    }
    if let Some(music) = pending_music.take_if(|music| assets.is_loaded(&*music)) {
        tracks.iter().for_each(|track| commands.entity(track).despawn());
        commands.spawn(Track::looping(music));
    }
}

fn apply_shading_model(
    choice: Res<ShadingChoice>,
    mut restyles: Query<&mut Restyle, With<Restylable>>,
) {
    let toon = ToonMaterial { shadow_tint: Color::linear_rgb(0.05, 0.05, 0.1), ..default() };
    for mut restyle in &mut restyles {
        *restyle = match *choice {
            ShadingChoice::Phong => Restyle::phong(),
            ShadingChoice::Toon => Restyle::Toon(toon.clone()),
            ShadingChoice::Gouraud => Restyle::Gouraud,
        };
    }
}
