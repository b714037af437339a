//! Embeds shader modules, and loads them before the first frame.

use std::time::Duration;

use bevy::{
    asset::handle_internal_asset_events, platform::time::Instant, prelude::*, render::RenderApp,
};

/// Bevy starts to load this module last, in `Plugin::finish`.
const MESH_BINDINGS_PATH: &str = "embedded://bevy_pbr/render/mesh_bindings.wesl";
const LOAD_TIMEOUT: Duration = Duration::from_secs(2);

/// The handles of the embedded shaders. It exists only if the app has a renderer.
#[derive(Resource, Default)]
pub(crate) struct ShaderModules(pub(crate) Vec<Handle<Shader>>);

/// Embeds and loads the shaders at the given paths, which are relative to the calling file. It does
/// nothing without a renderer.
macro_rules! load_shaders {
    ($app:ident, $($path:literal),+ $(,)?) => {
        if $app.world().contains_resource::<$crate::core::ShaderModules>() {
            $(
                bevy::asset::embedded_asset!($app, $path);
                let handle = bevy::asset::load_embedded_asset!($app, $path);
                $app.world_mut().resource_mut::<$crate::core::ShaderModules>().0.push(handle);
            )+
        }
    };
}

pub(crate) use load_shaders;

pub(super) struct ShaderModulesPlugin;

impl Plugin for ShaderModulesPlugin {
    fn build(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_some() {
            app.init_resource::<ShaderModules>();
        }
        load_shaders!(app, "fullscreen.wesl", "maths.wesl");
    }

    /// Shaders load asynchronously, and Bevy logs an unresolved import if the first frame needs one
    /// that has not arrived. A browser cannot block, and runs the loads before its first frame.
    fn cleanup(&self, app: &mut App) {
        let world = app.world_mut();
        let Some(modules) = world.get_resource::<ShaderModules>() else { return };
        let assets = world.resource::<AssetServer>().clone();
        let mut pending = modules.0.clone();
        pending.extend(assets.get_handle(MESH_BINDINGS_PATH));
        let start = Instant::now();
        while !cfg!(target_family = "wasm") && !pending.is_empty() && start.elapsed() < LOAD_TIMEOUT
        {
            std::thread::yield_now();
            handle_internal_asset_events(world);
            pending.retain(|shader| assets.load_state(shader).is_loading());
        }
    }
}
