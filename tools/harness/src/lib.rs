//! An offscreen renderer and command-line arguments for the examples, tests and benchmarks.

mod captured_image;
mod cli;
mod errors;
mod models;
mod offscreen;
mod readiness;

pub use captured_image::{CapturedImage, read_buffer};
pub use cli::{OutputArgs, to_absolute_asset_path};
pub use errors::take_errors;
pub use models::{CastsNoShadows, FitModel, is_gltf, load_data_texture, load_model};
pub use offscreen::{
    Offscreen, RenderError, create_headless_app, create_headless_plugins, read_target,
};
pub use readiness::Pending;

use bevy::{
    app::PluginGroupBuilder,
    asset::{AssetMetaCheck, UnapprovedPathMode},
    log::LogPlugin,
    prelude::*,
};

const ASSET_DIRECTORY: &str = if cfg!(target_family = "wasm") {
    "assets"
} else {
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets")
};

/// Returns the file system path of `asset`.
pub fn get_asset_file_path(asset: &bevy::asset::AssetPath) -> std::path::PathBuf {
    let path = std::path::Path::new(ASSET_DIRECTORY).join(asset.path());
    path.canonicalize().unwrap_or(path)
}

/// Returns `DefaultPlugins`, configured to load the project's assets and files outside the asset
/// directory, from any working directory.
fn create_base_plugins() -> PluginGroupBuilder {
    let plugins = DefaultPlugins
        .set(AssetPlugin {
            file_path: ASSET_DIRECTORY.into(),
            meta_check: AssetMetaCheck::Never,
            unapproved_path_mode: UnapprovedPathMode::Allow,
            ..default()
        })
        .add(bevy_shadebox::mipmaps::MipmapPlugin)
        .add(models::plugin);
    if errors::is_first_app() {
        plugins.set(LogPlugin {
            level: bevy::log::Level::WARN,
            custom_layer: errors::create_log_layer,
            ..default()
        })
    } else {
        plugins.disable::<LogPlugin>()
    }
}
