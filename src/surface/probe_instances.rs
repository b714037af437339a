//! Gives each mesh under a probe a separate material instance that samples the probe's cubemap.

use std::any::TypeId;

use bevy::{asset::UntypedAssetId, platform::collections::HashSet, prelude::*};

use super::{AsShadeboxMaterial, ShadeboxMaterial};
use crate::{
    core::{ShadeboxSystems, assets::MaterialChange},
    cubemap::DynamicCubemap,
};

/// Marks a mesh that uses an instance of the `source` material.
#[derive(Component, Reflect, Clone)]
#[reflect(Component, Clone)]
struct ProbeMaterialInstance {
    source: UntypedHandle,
    /// `None` in a mesh that was loaded from a scene.
    #[reflect(ignore)]
    state: Option<InstanceState>,
}

#[derive(Clone, Copy, PartialEq)]
struct InstanceState {
    /// The mesh that the instance was made for, and not a clone of it.
    owner: Entity,
    instance: UntypedAssetId,
    /// The cubemap's ID and face size, because a resized cubemap must be rebound.
    cubemap: (AssetId<Image>, u32),
}

impl ProbeMaterialInstance {
    /// Whether `material` is the instance, rather than a material that the user has assigned since.
    fn is_instance(&self, material: UntypedAssetId) -> bool {
        material.type_id() == self.source.type_id()
            && self.state.is_none_or(|state| state.instance == material)
    }
}

/// Returns the source of `material` if it is the probe instance of `mesh`, or else `material`.
pub(crate) fn resolve_probe_instance(mesh: EntityRef, material: UntypedHandle) -> UntypedHandle {
    let stored = mesh.get::<ProbeMaterialInstance>();
    let stored = stored.filter(|stored| stored.is_instance(material.id()));
    stored.map_or(material, |stored| stored.source.clone())
}

pub(super) fn build<M: AsShadeboxMaterial>(app: &mut App) {
    let is_in_use =
        any_with_component::<DynamicCubemap>.or_else(any_with_component::<ProbeMaterialInstance>);
    app.add_systems(
        PostUpdate,
        update_instances::<M>.run_if(is_in_use).in_set(ShadeboxSystems::Materials),
    );
}

fn update_instances<M: AsShadeboxMaterial>(
    mut commands: Commands,
    mut materials: ResMut<Assets<M>>,
    mut changes: MessageReader<MaterialChange>,
    mut meshes: Query<(Entity, &mut MeshMaterial3d<M>, Option<&ProbeMaterialInstance>)>,
    other_meshes: Query<(Entity, &ProbeMaterialInstance), Without<MeshMaterial3d<M>>>,
    probes: Query<&DynamicCubemap>,
    parents: Query<&ChildOf>,
) {
    let edited: HashSet<_> = changes.read().filter_map(MaterialChange::get_edited_id).collect();
    // The system of another material type may replace the component in the same frame.
    let has_own_type =
        |stored: &ProbeMaterialInstance| stored.source.type_id() == TypeId::of::<M>();
    let remove_if_own_type = move |mut mesh: EntityWorldMut| {
        if mesh.get().is_some_and(has_own_type) {
            mesh.remove::<ProbeMaterialInstance>();
        }
    };
    for (entity, _) in other_meshes.iter().filter(|(_, stored)| has_own_type(stored)) {
        commands.entity(entity).queue_silenced(remove_if_own_type);
    }

    for (entity, mut assigned, stored) in &mut meshes {
        let current = stored.filter(|stored| stored.is_instance(assigned.id().untyped()));
        let source = current.map_or(assigned.0.clone(), |stored| stored.source.clone().typed());
        let ancestors = [entity].into_iter().chain(parents.iter_ancestors(entity));
        let Some(probe) = probes.iter_many(ancestors).matched().next() else {
            if stored.is_some() {
                assigned.0 = source;
                commands.entity(entity).queue_silenced(remove_if_own_type);
            }
            continue;
        };

        let cubemap = (probe.image.id(), probe.face_size());
        let state = current.and_then(|stored| stored.state).filter(|state| state.owner == entity);
        let keeps_edits = state.is_some() && !edited.contains(&source.id().untyped());
        if keeps_edits && state.is_some_and(|state| state.cubemap == cubemap) {
            continue;
        }
        let original = if keeps_edits { &assigned.0 } else { &source };
        let Some(mut material) = materials.get(original).cloned() else { continue };
        let Some(environment) = material.base_mut().environment_mut() else { continue };
        *environment = probe.image.clone().into();
        if state.is_none() {
            assigned.0 = materials.reserve_handle();
        }
        materials
            .insert(assigned.id(), material)
            .expect("the mesh's strong handle keeps the material ID valid");
        let state = InstanceState { owner: entity, instance: assigned.id().untyped(), cubemap };
        let stored = ProbeMaterialInstance { source: source.untyped(), state: Some(state) };
        commands.entity(entity).try_insert(stored);
    }
}
