//! Specializes each request for every view, with the keys that Bevy's own systems would compute.

use std::sync::atomic::Ordering::Relaxed;

use bevy::{
    core_pipeline::{core_3d::Opaque3d, deferred::Opaque3dDeferred, prepass::Opaque3dPrepass},
    material::{
        MaterialProperties, OpaqueRendererMethod,
        key::{ErasedMaterialPipelineKey, ErasedMeshPipelineKey},
    },
    pbr::{
        LightKeyCache, MeshPipelineKey, PreparedMaterial, PrepassFragmentShader,
        PrepassVertexShader, Shadow, ViewKeyCache, ViewKeyPrepassCache, alpha_mode_pipeline_key,
    },
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::{
        erased_render_asset::ErasedRenderAssets,
        mesh::RenderMesh,
        render_asset::RenderAssets,
        render_phase::{BinnedPhaseItem, ViewBinnedRenderPhases},
        render_resource::{CachedPipelineState, CachedRenderPipelineId, PipelineCache},
        view::RetainedViewEntity,
    },
    shader::ShaderCacheError,
};

use super::ExtractedRequests;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pass {
    Main,
    Prepass,
    Deferred,
    Shadow,
}

pub(super) fn compile_requests(world: &mut World) {
    fn list_views<I: BinnedPhaseItem>(
        world: &World,
        keys: &HashMap<RetainedViewEntity, MeshPipelineKey>,
        pass: Pass,
    ) -> Vec<(Pass, MeshPipelineKey)> {
        let views = world
            .get_resource::<ViewBinnedRenderPhases<I>>()
            .into_iter()
            .flat_map(|phases| phases.keys());
        views.filter_map(|view| Some((pass, *keys.get(view)?))).collect()
    }
    let prepass_keys = world.resource::<ViewKeyPrepassCache>();
    let views = [
        list_views::<Opaque3d>(world, world.resource::<ViewKeyCache>(), Pass::Main),
        list_views::<Opaque3dPrepass>(world, prepass_keys, Pass::Prepass),
        list_views::<Opaque3dDeferred>(world, prepass_keys, Pass::Deferred),
        list_views::<Shadow>(world, world.resource::<LightKeyCache>(), Pass::Shadow),
    ];
    let views: HashSet<_> = views.into_iter().flatten().collect();

    for request in std::mem::take(&mut world.resource_mut::<ExtractedRequests>().0) {
        let (mesh_id, material_id, entity_bits) = request.key;
        let mesh = world.resource::<RenderAssets<RenderMesh>>().get(mesh_id);
        let material = world.resource::<ErasedRenderAssets<PreparedMaterial>>().get(material_id);
        let (Some(mesh), Some(material)) = (mesh, material) else { continue };
        let (layout, properties) = (mesh.layout.clone(), material.properties.clone());
        let mesh_bits = MeshPipelineKey::from_bits_retain(mesh.key_bits.bits());

        let mut is_ready = true;
        for &(pass, view_key) in &views {
            let Some(bits) = compute_key(pass, view_key, entity_bits, &properties) else {
                continue;
            };
            let key = ErasedMaterialPipelineKey {
                type_id: material_id.type_id(),
                mesh_key: ErasedMeshPipelineKey::new(bits | mesh_bits),
                material_key: properties.material_key.clone(),
            };
            let pipeline = match pass {
                Pass::Main => {
                    properties.base_specialize.map(|f| f(world, key, &layout, &properties))
                }
                _ => properties.prepass_specialize.map(|f| f(world, &key, &layout, &properties)),
            };
            is_ready &= !matches!(pipeline, Some(Ok(id)) if is_compiling(world.resource(), id));
        }
        request.is_ready.store(is_ready, Relaxed);
    }
}

/// Computes the key that Bevy's specialization systems would, or `None` if `pass` skips `material`.
fn compute_key(
    pass: Pass,
    view_key: MeshPipelineKey,
    mut entity_bits: MeshPipelineKey,
    material: &MaterialProperties,
) -> Option<MeshPipelineKey> {
    use MeshPipelineKey as K;
    let alpha_bits =
        alpha_mode_pipeline_key(material.alpha_mode, &Msaa::from_samples(view_key.msaa_samples()));
    if !view_key.contains(K::MOTION_VECTOR_PREPASS) {
        entity_bits -= K::HAS_PREVIOUS_SKIN | K::HAS_PREVIOUS_MORPH;
    }
    let mut key = view_key;
    let has_prepass_shader = material.get_shader(PrepassVertexShader).is_some()
        || material.get_shader(PrepassFragmentShader).is_some();
    key.set(K::PREPASS_READS_MATERIAL, pass != Pass::Main && has_prepass_shader);
    let is_deferred = material.render_method == OpaqueRendererMethod::Deferred;
    let is_blended = !matches!(
        material.alpha_mode,
        AlphaMode::Opaque | AlphaMode::AlphaToCoverage | AlphaMode::Mask(_)
    );
    let has_prepass =
        material.prepass_enabled && !is_blended && !material.reads_view_transmission_texture;
    match pass {
        Pass::Main => {
            Some(key | entity_bits | alpha_bits | material.mesh_pipeline_key_bits.downcast())
        }
        Pass::Prepass => {
            has_prepass.then(|| key | (entity_bits - K::LIGHTMAP_BICUBIC_SAMPLING) | alpha_bits)
        }
        Pass::Deferred => (has_prepass && is_deferred)
            .then(|| key | entity_bits | alpha_bits | K::DEFERRED_PREPASS),
        Pass::Shadow => {
            let is_solid = matches!(material.alpha_mode, AlphaMode::Opaque | AlphaMode::Multiply);
            key.set(K::MAY_DISCARD, !is_solid);
            material.shadows_enabled.then(|| key | (entity_bits & K::LIGHTMAPPED))
        }
    }
}

fn is_compiling(cache: &PipelineCache, id: CachedRenderPipelineId) -> bool {
    use {CachedPipelineState::*, ShaderCacheError::*};
    matches!(
        cache.get_render_pipeline_state(id),
        Queued | Creating(_) | Err(ShaderNotLoaded(_) | ShaderImportNotYetAvailable)
    )
}
