//! The material bind group's two paths: bindless where the device allows, and plain otherwise.
//!
//! A resource has the same index on both: its binding on the plain path, and its entry in an index
//! table on the bindless path.

mod capabilities;
mod frame_data;
mod table;

pub(crate) use capabilities::{get_max_varying_count, is_bindless};
pub(crate) use frame_data::{FrameData, FrameDataRegion, create_data_texture};
pub(crate) use table::{BindingTable, push_data};

pub use capabilities::get_bindless_slot_count;

use bevy::{
    prelude::*,
    render::{GpuResourceAppExt, RenderApp, renderer::RenderDevice},
};

use crate::core::{self, load_shaders};

pub(crate) fn add_bindings(app: &mut App) {
    core::add_core(app);
    load_shaders!(app, "frame_data.wesl", "maps.wesl", "material.wesl", "slots.wesl");
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    // Each region has one writer.
    render_app.init_gpu_resource::<FrameData>().allow_ambiguous_resource::<FrameData>();
    app.add_systems(
        First,
        capabilities::record_capabilities
            .run_if(resource_exists::<RenderDevice>)
            .ambiguous_with_all(),
    );
}
