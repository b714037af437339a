//! Utilities that every feature may use.

pub(crate) mod assets;
pub(crate) mod depth_range;
pub(crate) mod file;
pub(crate) mod fullscreen;
pub(crate) mod hierarchy;
pub(crate) mod renderer;
mod sets;
mod shaders;

pub use sets::ShadeboxSystems;
pub(crate) use shaders::{ShaderModules, load_shaders};

use bevy::prelude::*;

/// A setting above this magnitude, like a NaN, is invalid. Systems that accumulate state skip the
/// frames in which they read one, so that it has no lasting effect.
pub(crate) const MAX_SETTING_MAGNITUDE: f32 = 1e6;

/// Adds the system sets and the shader modules that all features share.
pub(crate) fn add_core(app: &mut App) {
    add_once(app, sets::configure_sets);
    add_once(app, shaders::ShaderModulesPlugin);
}

/// Adds `plugin`, a private dependency of several public plugins, unless it is already added.
pub(crate) fn add_once<P: Plugin>(app: &mut App, plugin: P) {
    if !app.is_plugin_added::<P>() {
        app.add_plugins(plugin);
    }
}
