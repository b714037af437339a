//! Device capabilities for `AsBindGroup::bindless_slot_count` and `Material::specialize`, which
//! have no access to the device.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use bevy::{
    prelude::*,
    render::{
        render_resource::{AsBindGroup, BindlessSlabResourceLimit, WgpuFeatures},
        renderer::RenderDevice,
    },
};

/// Whether the device is bindless but cannot put 32-bit float textures in Bevy's texture array.
static REJECTS_FLOAT_TEXTURES: AtomicBool = AtomicBool::new(false);
static MAX_VARYING_COUNT: AtomicU32 = AtomicU32::new(14);

pub(super) fn record_capabilities(device: Res<RenderDevice>) {
    let filters_floats = device.features().contains(WgpuFeatures::FLOAT32_FILTERABLE);
    let is_supported = StandardMaterial::bindless_supported(&device);
    REJECTS_FLOAT_TEXTURES.store(is_supported && !filters_floats, Relaxed);
    // `front_facing` counts against the limit.
    MAX_VARYING_COUNT.store(device.limits().max_inter_stage_shader_variables - 1, Relaxed);
}

/// Implements `AsBindGroup::bindless_slot_count`. Only `None` here, and not `bindless_supported`,
/// puts both halves of an `ExtendedMaterial` on the plain path.
pub fn get_bindless_slot_count() -> Option<BindlessSlabResourceLimit> {
    (!REJECTS_FLOAT_TEXTURES.load(Relaxed)).then_some(BindlessSlabResourceLimit::Auto)
}

pub(crate) fn is_bindless(device: &RenderDevice, force_no_bindless: bool) -> bool {
    !force_no_bindless
        && get_bindless_slot_count().is_some()
        && StandardMaterial::bindless_supported(device)
}

pub(crate) fn get_max_varying_count() -> usize {
    MAX_VARYING_COUNT.load(Relaxed) as usize
}
