//! Finds the meshes whose material is out of date, and swaps their materials.

use std::sync::Arc;

use bevy::{
    asset::UntypedAssetId,
    ecs::{
        archetype::Archetypes,
        component::{ComponentId, Components},
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
        query::Allow,
    },
    platform::collections::HashSet,
    prelude::*,
};

use super::{
    Restyle,
    cache::{KeyedRestyle, get_or_convert_material},
    convert::SkipReason,
};
use crate::{
    core::{
        assets::MaterialChange,
        hierarchy::{InheritanceChanges, find_inherited},
    },
    surface::{
        registry::{MaterialAssigned, MaterialType, MaterialTypes},
        resolve_probe_instance,
    },
    warmup::{PipelineWarmer, PipelineWarmup, get_entity_key_bits},
};

/// Marks a mesh that uses a converted material, and stores its original material.
#[derive(Component, Reflect, Clone)]
#[reflect(Component, Clone)]
pub(super) struct SwappedMaterial {
    original: UntypedHandle,
    /// The type path of the converted material.
    converted_type: String,
    /// `None` in a mesh that was loaded from a scene.
    #[reflect(ignore)]
    pub(super) converted: Option<UntypedAssetId>,
}

#[derive(Resource, Default)]
pub(super) struct SwapQueue {
    pub(super) stale: EntityHashSet,
    /// The meshes that are examined again in the next frame. Each holds the warm-up, and so the
    /// handle, of the material that it waits for.
    waiting: EntityHashMap<Option<PipelineWarmup>>,
    /// The unlit sources, whose meshes are examined again when they change.
    unlit: HashSet<UntypedAssetId>,
    /// Every `MeshMaterial3d` component, including those of types that this crate does not know.
    material_components: HashSet<ComponentId>,
    examined_component_count: usize,
}

impl SwapQueue {
    pub(super) fn is_empty(&self) -> bool {
        self.stale.is_empty() && self.waiting.is_empty()
    }

    fn count_materials(&self, components: &[ComponentId]) -> usize {
        components.iter().filter(|id| self.material_components.contains(*id)).count()
    }
}

pub(super) fn queue_stale_meshes(
    mut queue: ResMut<SwapQueue>,
    mut changes: InheritanceChanges<Restyle>,
    mut assignments: MessageReader<MaterialAssigned>,
    mut material_changes: MessageReader<MaterialChange>,
    meshes: Query<(Entity, &MeshMaterial3d<StandardMaterial>), Allow<Disabled>>,
) {
    let changed_unlit: HashSet<_> = (material_changes.read())
        .filter_map(|(MaterialChange::Edited(id) | MaterialChange::Removed(id))| {
            queue.unlit.take(id)
        })
        .collect();
    if !changed_unlit.is_empty() {
        let users =
            meshes.iter().filter(|(_, material)| changed_unlit.contains(&material.id().untyped()));
        queue.stale.extend(users.map(|(mesh, _)| mesh));
    }
    queue.stale.extend(changes.find_affected_entities());
    queue.stale.extend(assignments.read().map(|assigned| assigned.0));
}

/// Finds the converted meshes on which the user has inserted a material of any other type.
pub(super) fn queue_meshes_with_two_materials(
    mut queue: ResMut<SwapQueue>,
    registry: Res<AppTypeRegistry>,
    components: &Components,
    archetypes: &Archetypes,
) {
    if std::mem::replace(&mut queue.examined_component_count, components.len()) != components.len()
    {
        let registry = registry.read();
        let material_types = registry
            .iter()
            .filter(|entry| entry.type_info().type_path_table().ident() == Some("MeshMaterial3d"));
        queue.material_components =
            material_types.filter_map(|entry| components.get_id(entry.type_id())).collect();
    }
    let Some(swapped) = components.component_id::<SwappedMaterial>() else { return };
    for archetype in archetypes.iter().filter(|archetype| archetype.contains(swapped)) {
        if !archetype.is_empty() && queue.count_materials(archetype.components()) != 1 {
            queue.stale.extend(archetype.entities().iter().map(|entity| entity.id()));
        }
    }
}

pub(super) fn swap_materials(world: &mut World) {
    let mut queue = world.resource_mut::<SwapQueue>();
    let (mut stale, mut waiting) =
        (std::mem::take(&mut queue.stale), std::mem::take(&mut queue.waiting));
    stale.extend(waiting.keys());
    let mut restyles = EntityHashMap::<Arc<KeyedRestyle>>::new();
    for entity in stale {
        let Some(Materials { original, current }) = read_materials(world, entity) else { continue };
        let restyle = find_inherited::<Restyle>(world, entity).map(|(owner, restyle)| {
            restyles.entry(owner).or_insert_with(|| Arc::new(restyle.into())).clone()
        });
        let converted =
            restyle.map(|restyle| get_or_convert_material(world, original.id(), &restyle, entity));
        let mut queue = world.resource_mut::<SwapQueue>();
        match converted {
            Some(Err(SkipReason::NotLoaded)) => _ = queue.waiting.insert(entity, None),
            Some(Err(SkipReason::Unlit)) => _ = queue.unlit.insert(original.id()),
            _ => {}
        }
        let target = converted.and_then(Result::ok).unwrap_or_else(|| original.clone());
        if target.id() == current.id() {
            continue;
        }
        let previous_warmup = waiting.remove(&entity).flatten();
        let warmup = previous_warmup
            .filter(|warmup| warmup.get_material() == target.id())
            .or_else(|| request_warmup(world, entity, &target));
        if warmup.as_ref().is_some_and(|warmup| !warmup.is_ready()) {
            world.resource_mut::<SwapQueue>().waiting.insert(entity, warmup);
            continue;
        }

        let [old_type, new_type] =
            [&current, &target].map(|handle| get_material_type(world, handle));
        let Ok(mut mesh) = world.get_entity_mut(entity) else { continue };
        if target.id() == original.id() {
            mesh.remove::<SwappedMaterial>();
        } else {
            let (converted_type, converted) = (new_type.type_path.into(), Some(target.id()));
            mesh.insert(SwappedMaterial { original, converted_type, converted });
        }
        (old_type.set_mesh_handle)(&mut mesh, None);
        (new_type.set_mesh_handle)(&mut mesh, Some(target));
    }
}

fn get_material_type(world: &World, handle: &UntypedHandle) -> MaterialType {
    world.resource::<MaterialTypes>()[&handle.type_id()]
}

/// Returns `None` for a mesh that was not visible in the last frame, and so need not wait.
fn request_warmup(
    world: &mut World,
    entity: Entity,
    material: &UntypedHandle,
) -> Option<PipelineWarmup> {
    let entity = world.get_entity(entity).ok()?;
    entity.get::<InheritedVisibility>().filter(|visibility| visibility.get())?;
    let (mesh, bits) = (entity.get::<Mesh3d>()?.0.clone(), get_entity_key_bits(entity));
    Some(world.resource_mut::<PipelineWarmer>().request_variant(mesh, material.clone(), bits))
}

struct Materials {
    original: UntypedHandle,
    current: UntypedHandle,
}

/// Returns the materials of `entity`, if they have registered types. If the user has assigned or
/// removed a material since the last swap, this first removes what the swap added.
fn read_materials(world: &mut World, entity: Entity) -> Option<Materials> {
    let mesh = world.get_entity(entity).ok()?;
    let types = world.resource::<MaterialTypes>();
    let mut assigned: Vec<_> = (types.values())
        .filter_map(|functions| Some((*functions, (functions.get_mesh_handle)(mesh)?)))
        .map(|(functions, handle)| (functions, resolve_probe_instance(mesh, handle)))
        .collect();
    if let Some(swapped) = mesh.get::<SwappedMaterial>() {
        let converted = assigned
            .extract_if(.., |(functions, handle)| {
                functions.type_path == swapped.converted_type
                    && swapped.converted.is_none_or(|id| id == handle.id())
            })
            .next();
        let material_count =
            world.resource::<SwapQueue>().count_materials(mesh.archetype().components());
        if let Some((_, current)) = converted.clone()
            && assigned.is_empty()
            && material_count <= 1
            && types.contains_key(&swapped.original.type_id())
        {
            return Some(Materials { original: swapped.original.clone(), current });
        }
        let mut mesh = world.entity_mut(entity);
        mesh.remove::<SwappedMaterial>();
        if let Some((functions, _)) = converted {
            (functions.set_mesh_handle)(&mut mesh, None);
        }
    }
    assigned.pop().map(|(_, handle)| Materials { original: handle.clone(), current: handle })
}
