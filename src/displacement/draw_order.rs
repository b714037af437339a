//! Draws wave meshes after other opaque meshes, and height map meshes after wave meshes.
//!
//! Bevy draws pipelines in the order in which it first encountered them. Oceans and terrain cover
//! many pixels and are expensive to shade, and an ocean occludes all terrain below it, so this
//! order lets the depth test reject the most fragments.

use bevy::{
    core_pipeline::core_3d::{Opaque3d, Opaque3dBatchSetKey},
    material::descriptor::PipelineDescriptor,
    platform::collections::HashMap,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems, batching::sort_binned_render_phase,
        render_phase::ViewBinnedRenderPhases, render_resource::PipelineCache,
    },
};

use super::{DisplacementKind, tracking::MeshDisplacement};
use crate::core::renderer::{extract_feature_usage, is_feature_used};

pub(super) fn build(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    extract_feature_usage::<With<MeshDisplacement>>(render_app);
    render_app.add_systems(
        Render,
        sort_opaque_draws
            .run_if(is_feature_used::<With<MeshDisplacement>>)
            .in_set(RenderSystems::PhaseSort)
            .after(sort_binned_render_phase::<Opaque3d>),
    );
}

fn sort_opaque_draws(
    mut phases: ResMut<ViewBinnedRenderPhases<Opaque3d>>,
    cache: Res<PipelineCache>,
) {
    // Cached per pipeline, because thousands of bins can share one.
    let mut kinds = HashMap::new();
    let mut get_kind = |&Opaque3dBatchSetKey { pipeline, .. }: &_| {
        *kinds.entry(pipeline).or_insert_with(|| {
            match &cache.pipelines().nth(pipeline.id())?.descriptor {
                PipelineDescriptor::RenderPipelineDescriptor(descriptor) => {
                    Some(DisplacementKind::from_pipeline(descriptor))
                }
                _ => None,
            }
        })
    };
    // These sorts are stable, so the draws of each pipeline stay contiguous.
    for phase in phases.values_mut() {
        phase.multidrawable_meshes.sort_by_cached_key(|key, _| get_kind(key));
        phase.batchable_meshes.sort_by_cached_key(|(key, _), _| get_kind(key));
        phase.unbatchable_meshes.sort_by_cached_key(|(key, _), _| get_kind(key));
    }
}
