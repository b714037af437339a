//! Run conditions that relate the main world to the render world.

use std::marker::PhantomData;

use bevy::{
    ecs::query::QueryFilter,
    prelude::*,
    render::{Extract, ExtractSchedule, renderer::RenderDevice},
};

/// Whether any main-world entity matched the filter `F` when the frame was extracted.
#[derive(Resource)]
pub(crate) struct FeatureUsage<F: 'static>(bool, PhantomData<fn() -> F>);

/// Enables [`is_feature_used`] for the filter `F`.
pub(crate) fn extract_feature_usage<F: QueryFilter + 'static>(render_app: &mut SubApp) {
    let extract = |mut usage: ResMut<FeatureUsage<F>>, entities: Extract<Query<(), F>>| {
        usage.0 = !entities.is_empty();
    };
    render_app
        .insert_resource(FeatureUsage::<F>(false, PhantomData))
        .add_systems(ExtractSchedule, extract);
}

/// A render-world run condition that is true if any main-world entity matches `F`.
pub(crate) fn is_feature_used<F: 'static>(usage: Res<FeatureUsage<F>>) -> bool {
    usage.0
}

/// A main-world run condition that is true once after Bevy replaces a lost device. Everything that
/// was rendered to a texture is then gone.
pub(crate) fn is_device_replaced(device: Option<Res<RenderDevice>>) -> bool {
    device.is_some_and(|device| device.is_changed() && !device.is_added())
}
