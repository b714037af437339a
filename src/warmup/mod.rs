//! Compiles the pipelines for a mesh and a material before anything draws with them.

mod compile;

use std::sync::{
    Arc, Weak,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use bevy::{
    asset::UntypedAssetId,
    camera::visibility::VisibilityRange,
    mesh::{morph::MeshMorphWeights, skinning::SkinnedMesh},
    pbr::{Lightmap, MeshPipelineKey},
    platform::collections::HashMap,
    prelude::*,
    render::{Extract, ExtractSchedule, Render, RenderApp, RenderSystems},
};

use crate::core;

/// Compiles pipelines ahead of their use, for any material type, so that a mesh is drawn from its
/// first frame.
///
/// A request covers the colour, prepass and shadow pipelines of the cameras and shadow-casting
/// lights that are active while it is pending, so spawn those first.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_shadebox::prelude::*;
/// # fn load(mut warmer: ResMut<PipelineWarmer>, mesh: Handle<Mesh>, toon: Handle<ToonMaterial>) {
/// let warmup = warmer.request(&mesh, &toon);
/// // In a later frame:
/// let can_leave_loading_screen = warmup.is_ready();
/// # }
/// ```
#[derive(Resource, Default)]
pub struct PipelineWarmer {
    pending: HashMap<RequestKey, Weak<Request>>,
    has_renderer: bool,
}

/// A request to [`PipelineWarmer`]. Dropping it cancels the request.
#[derive(Clone)]
#[must_use]
pub struct PipelineWarmup(Arc<Request>);

impl PipelineWarmup {
    /// Whether the mesh and the material are on the GPU, and their pipelines have compiled or
    /// failed. It is always true without a renderer.
    pub fn is_ready(&self) -> bool {
        self.0.is_ready.load(Relaxed)
    }

    pub(crate) fn get_material(&self) -> UntypedAssetId {
        self.0.key.1
    }
}

/// The mesh, the material, and the key bits that depend on the entity.
type RequestKey = (AssetId<Mesh>, UntypedAssetId, MeshPipelineKey);

struct Request {
    key: RequestKey,
    _handles: (Handle<Mesh>, UntypedHandle),
    is_ready: AtomicBool,
}

impl PipelineWarmer {
    /// Starts to compile the pipelines that draw `mesh` with `material`. They serve every mesh with
    /// the same attributes, and every material that differs only in its numbers and images.
    pub fn request<M: Material>(
        &mut self,
        mesh: &Handle<Mesh>,
        material: &Handle<M>,
    ) -> PipelineWarmup {
        self.request_variant(mesh.clone(), material.clone().untyped(), MeshPipelineKey::NONE)
    }

    /// Whether any request is not yet ready.
    pub fn is_pending(&self) -> bool {
        self.pending.values().any(|request| get_if_pending(request).is_some())
    }

    pub(crate) fn request_variant(
        &mut self,
        mesh: Handle<Mesh>,
        material: UntypedHandle,
        entity_bits: MeshPipelineKey,
    ) -> PipelineWarmup {
        let key = (mesh.id(), material.id(), entity_bits);
        PipelineWarmup(self.pending.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let is_ready = AtomicBool::new(!self.has_renderer);
            let request = Arc::new(Request { key, _handles: (mesh, material), is_ready });
            self.pending.extend(self.has_renderer.then(|| (key, Arc::downgrade(&request))));
            request
        }))
    }
}

fn get_if_pending(request: &Weak<Request>) -> Option<Arc<Request>> {
    request.upgrade().filter(|request| !request.is_ready.load(Relaxed))
}

/// Returns the pipeline key bits that the components of `mesh` set.
pub(crate) fn get_entity_key_bits(mesh: EntityRef) -> MeshPipelineKey {
    use MeshPipelineKey as K;
    let lightmap = mesh.get::<Lightmap>();
    let bits = [
        (K::LIGHTMAPPED, lightmap.is_some()),
        (K::LIGHTMAP_BICUBIC_SAMPLING, lightmap.is_some_and(|map| map.bicubic_sampling)),
        (
            K::VISIBILITY_RANGE_DITHER,
            mesh.get().is_some_and(|range| !VisibilityRange::is_abrupt(range)),
        ),
        (K::HAS_PREVIOUS_SKIN, mesh.contains::<SkinnedMesh>()),
        (K::HAS_PREVIOUS_MORPH, mesh.contains::<MeshMorphWeights>()),
    ];
    bits.into_iter().filter_map(|(bit, is_set)| is_set.then_some(bit)).collect()
}

/// Adds [`PipelineWarmer`]. `RestylePlugin` includes it.
#[derive(Default)]
pub struct PipelineWarmupPlugin;

impl Plugin for PipelineWarmupPlugin {
    fn build(&self, app: &mut App) {
        core::add_once(app, add_warmup);
    }
}

#[derive(Resource, Default)]
struct ExtractedRequests(Vec<Arc<Request>>);

pub(crate) fn add_warmup(app: &mut App) {
    let has_renderer = app.get_sub_app(RenderApp).is_some();
    app.insert_resource(PipelineWarmer { has_renderer, ..default() });
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    render_app.init_resource::<ExtractedRequests>().add_systems(ExtractSchedule, extract_requests);
    render_app.add_systems(
        Render,
        compile::compile_requests
            .run_if(|requests: Res<ExtractedRequests>| !requests.0.is_empty())
            .in_set(RenderSystems::Queue)
            .ambiguous_with_all(),
    );
    let remove_finished = |mut warmer: ResMut<PipelineWarmer>| {
        warmer.pending.retain(|_, request| get_if_pending(request).is_some());
    };
    app.add_systems(Last, remove_finished.ambiguous_with_all());
}

fn extract_requests(mut requests: ResMut<ExtractedRequests>, warmer: Extract<Res<PipelineWarmer>>) {
    requests.0 = warmer.pending.values().filter_map(get_if_pending).collect();
}
