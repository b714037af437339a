//! A boat sails round a bay at dusk, on a sea that moves to music.

mod camera;
mod controls;
mod scene;
mod weather;

use std::{path::PathBuf, time::Duration};

use bevy::prelude::*;
use bevy_shadebox::prelude::*;
use clap::Parser;
use harness::to_absolute_asset_path;
use scene::{Effect, SceneConfig};

#[derive(Parser)]
#[command(
    about = "A boat sails round a bay at dusk, on a sea that moves to music",
    after_help = controls::HELP
)]
struct Args {
    /// Play this Ogg Vorbis, MP3, FLAC or WAV file
    #[arg(long, value_name = "FILE")]
    music: Option<PathBuf>,
    /// Play no audio, which leaves the water flat
    #[arg(long, conflicts_with = "music")]
    silent: bool,
    /// Use this image as the terrain's height map
    #[arg(long, value_name = "FILE")]
    heightmap: Option<PathBuf>,
    /// Use this glTF, OBJ or FBX model as the boat, scaled to fit
    #[arg(long, value_name = "FILE")]
    boat: Option<PathBuf>,
    /// Disable these effects
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    off: Vec<Effect>,
    /// The initial shading model of the boat, terrain and water
    #[arg(long, default_value = "phong")]
    look: controls::ShadingChoice,
    #[command(flatten)]
    output: harness::OutputArgs,
}

fn main() -> AppExit {
    let Args { music, silent, heightmap, boat, off, look, mut output } = Args::parse();
    let defaults = SceneConfig::default();
    let config = SceneConfig {
        music: music.as_deref().map(to_absolute_asset_path).or(defaults.music).filter(|_| !silent),
        height_map: heightmap.as_deref().map_or(defaults.height_map, to_absolute_asset_path),
        boat: boat.as_deref().map(to_absolute_asset_path),
        disabled_effects: off,
    };
    output.default_time = Duration::from_secs(6);
    output.soundtrack = config.music.as_ref().map(harness::get_asset_file_path);

    output.run("coastal", |app| {
        app.add_plugins((
            ShadeboxPlugins,
            scene::plugin,
            weather::plugin,
            camera::plugin,
            controls::plugin,
        ))
        .insert_resource(config)
        .insert_resource(look);
        if output.is_interactive() {
            app.add_plugins((PanelPlugin, controls::input_plugin, camera::free_camera_plugin));
        }
    })
}
