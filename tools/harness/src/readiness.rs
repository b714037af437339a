//! Checks whether every resource that the next frame needs is ready.

use bevy::{
    ecs::system::RunSystemOnce,
    material::descriptor::PipelineDescriptor,
    pbr::{PreparedMaterial, RenderMaterialInstances},
    prelude::*,
    render::{RenderApp, erased_render_asset::ErasedRenderAssets, render_resource::PipelineCache},
};
use bevy_shadebox::prelude::*;

/// While any entity has this component, [`crate::Offscreen::wait_until_ready`] keeps waiting.
#[derive(Component, Default)]
pub struct Pending;

pub(crate) fn is_audio_buffered(app: &mut App) -> bool {
    let world = app.world_mut();
    world.query::<&Track>().iter(world).all(|track| !track.is_buffering())
}

/// Describes the first kind of resource that is not ready, or returns `None` if all are ready.
pub(crate) fn find_pending_resource(app: &mut App) -> Option<&'static str> {
    let has_loaded_assets =
        app.world_mut().run_system_once(are_assets_loaded).expect("the asset server exists");
    let has_buffered_audio = is_audio_buffered(app);
    let is_warming = app.world().get_resource().is_some_and(PipelineWarmer::is_pending);
    let render_world = app.sub_app(RenderApp).world();
    let prepared = render_world.resource::<ErasedRenderAssets<PreparedMaterial>>();
    let mut materials = render_world.resource::<RenderMaterialInstances>().instances.values();
    [
        (has_loaded_assets, "an asset to load"),
        (has_buffered_audio, "an audio track to buffer"),
        (
            materials.all(|material| prepared.get(material.asset_id).is_some()),
            "a material to be prepared",
        ),
        (!is_warming && !is_compiling(render_world.resource()), "a pipeline to compile"),
    ]
    .into_iter()
    .find_map(|(is_ready, resource)| (!is_ready).then_some(resource))
}

/// Ignores the compute pipeline with no shader that Bevy queues on devices without compute support,
/// because it never leaves the queue.
fn is_compiling(cache: &PipelineCache) -> bool {
    cache.waiting_pipelines().any(|id| {
        !matches!(cache.pipelines().nth(id).map(|pipeline| &pipeline.descriptor),
            Some(PipelineDescriptor::ComputePipelineDescriptor(compute))
                if compute.shader == Handle::default())
    })
}

fn are_assets_loaded(
    assets: Res<AssetServer>,
    scenes: Query<&WorldAssetRoot>,
    meshes: Query<&Mesh3d>,
    skyboxes: Query<&Skybox>,
    pending: Query<(), With<Pending>>,
) -> bool {
    let scenes = scenes.iter().map(|scene| scene.id().untyped());
    let skyboxes = skyboxes.iter().filter_map(|skybox| Some(skybox.image.as_ref()?.id().untyped()));
    let mut ids = scenes.chain(skyboxes).chain(meshes.iter().map(|mesh| mesh.id().untyped()));
    pending.is_empty()
        && ids.all(|id| !assets.is_managed(id) || assets.is_loaded_with_dependencies(id))
}
