//! Records each mesh's displacement in a component that is independent of its material's type.

use std::any::TypeId;

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{Displaced, Displacement, HeightField, Waves, bounds::BoundsPadding};
use crate::core::{ShadeboxSystems, assets::Rebinder};

/// The displacement of an entity's material. Meshes with no displacement do not have it.
#[derive(Component, PartialEq)]
#[require(BoundsPadding)]
pub(super) struct MeshDisplacement {
    pub(super) displacement: Displacement,
    material_type: TypeId,
}

/// Marks a mesh whose displacement is [`Displacement::Waves`].
#[derive(Component)]
pub(super) struct WaveMesh;

/// The systems that apply this frame's material edits, which Bevy reports only after
/// [`ShadeboxSystems::Track`].
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct TrackEditSystems;

pub(super) fn add_tracking<M: Material + Displaced>(app: &mut App) {
    // Each system changes only the entities that have its material type.
    app.configure_sets(
        PostUpdate,
        (
            ShadeboxSystems::Track.ambiguous_with(ShadeboxSystems::Track),
            TrackEditSystems.ambiguous_with(TrackEditSystems),
        ),
    );
    app.add_systems(
        PostUpdate,
        (
            rebind_height_fields::<M>.in_set(ShadeboxSystems::Materials),
            track_assigned_materials::<M>.in_set(ShadeboxSystems::Track),
            track_edited_materials::<M>
                .run_if(on_message::<AssetEvent<M>>)
                .in_set(TrackEditSystems)
                .in_set(ShadeboxSystems::Bounds),
        ),
    );
}

/// Marks materials as modified when a height field is modified, so that they bind its new texture.
fn rebind_height_fields<M: Material + Displaced>(
    events: Option<MessageReader<AssetEvent<HeightField>>>,
    mut rebinder: Rebinder<M>,
) {
    let Some(mut events) = events else { return };
    let modified_fields: HashSet<_> = events
        .read()
        .filter_map(|event| match event {
            AssetEvent::Modified { id } => Some(*id),
            _ => None,
        })
        .collect();
    if !modified_fields.is_empty() {
        rebinder.rebind_where(|material| match material.displacement() {
            Displacement::HeightMap(map) => modified_fields.contains(&map.heights.id()),
            // An ocean may bind the height field of its shore.
            Displacement::Waves(_) => true,
            _ => false,
        });
    }
}

fn track_assigned_materials<M: Material + Displaced>(
    mut commands: Commands,
    materials: Res<Assets<M>>,
    assigned: Query<
        (Entity, &MeshMaterial3d<M>, Has<MeshDisplacement>),
        Changed<MeshMaterial3d<M>>,
    >,
    mut removed: RemovedComponents<MeshMaterial3d<M>>,
    without_material: Query<(), (With<MeshDisplacement>, Without<MeshMaterial3d<M>>)>,
) {
    for entity in removed.read().filter(|&entity| without_material.contains(entity)) {
        commands.entity(entity).queue_silenced(set_displacement::<M>(Displacement::None));
    }
    for (entity, handle, is_displaced) in &assigned {
        let displacement = materials.get(handle).map_or_default(M::displacement);
        if is_displaced || displacement != Displacement::None {
            commands.entity(entity).queue_silenced(set_displacement::<M>(displacement));
        }
    }
}

/// Scans the meshes only if an edit changed a material's displacement.
fn track_edited_materials<M: Material + Displaced>(
    mut commands: Commands,
    materials: Res<Assets<M>>,
    mut events: MessageReader<AssetEvent<M>>,
    meshes: Query<(Entity, &MeshMaterial3d<M>)>,
    mut displacements: Local<HashMap<AssetId<M>, Displacement>>,
) {
    let mut changed = HashSet::new();
    for event in events.read() {
        let (AssetEvent::Added { id } | AssetEvent::Modified { id } | AssetEvent::Removed { id }) =
            *event
        else {
            continue;
        };
        let displacement = materials.get(id).map_or_default(M::displacement);
        if displacement != displacements.remove(&id).unwrap_or_default() {
            changed.insert(id);
        }
        if displacement != Displacement::None {
            displacements.insert(id, displacement);
        }
    }
    if changed.is_empty() {
        return;
    }
    for (entity, handle) in meshes.iter().filter(|(_, handle)| changed.contains(&handle.id())) {
        let displacement = displacements.get(&handle.id()).cloned().unwrap_or_default();
        commands.entity(entity).queue_silenced(set_displacement::<M>(displacement));
    }
}

/// Returns a command that records `displacement` as that of the entity's material of type `M`.
fn set_displacement<M: Material>(displacement: Displacement) -> impl EntityCommand<Out = ()> {
    move |mut entity: EntityWorldMut| {
        let new = MeshDisplacement { displacement, material_type: TypeId::of::<M>() };
        let old = entity.get::<MeshDisplacement>();
        if new.displacement == Displacement::None {
            // The system of another material type may already have replaced the component.
            if old.is_some_and(|old| old.material_type == new.material_type) {
                entity.remove_with_requires::<(MeshDisplacement, WaveMesh)>();
            }
        } else if old != Some(&new) {
            report_missing_plugin(entity.world(), &new.displacement);
            match new.displacement {
                Displacement::Waves(_) => entity.insert((new, WaveMesh)),
                _ => entity.remove::<WaveMesh>().insert(new),
            };
        }
    }
}

fn report_missing_plugin(world: &World, displacement: &Displacement) {
    match displacement {
        Displacement::Waves(_) if !world.contains_resource::<Assets<Waves>>() => {
            error_once!("`Displacement::Waves` requires `OceanPlugin`, which has not been added");
        }
        Displacement::HeightMap(_) if !world.contains_resource::<Assets<HeightField>>() => {
            error_once!(
                "`Displacement::HeightMap` requires `HeightMapPlugin`, which has not been added"
            );
        }
        _ => {}
    }
}

/// Maps each [`Waves`] asset in use to one mesh entity that uses it.
#[cfg(feature = "egui")]
pub(crate) fn find_waves_in_use(
    world: &mut World,
) -> std::collections::BTreeMap<AssetId<Waves>, Entity> {
    let mut meshes = world.query::<(Entity, &MeshDisplacement)>();
    let entries = meshes.iter(world).filter_map(|(mesh, tracked)| match &tracked.displacement {
        Displacement::Waves(waves) => Some((waves.id(), mesh)),
        _ => None,
    });
    entries.collect()
}
