//! Stores each tinted mesh's slot in its `MeshTag`.

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow},
    mesh::MeshTag,
    prelude::*,
};

use super::table::TintSlot;
use crate::core::hierarchy::{InheritanceChanges, find_inherited};

/// The top half of a `MeshTag` whose bottom half is a tint slot, as in `tint.wesl`.
const TAG_PREFIX: u32 = 0xB7E1;

/// Marks a mesh that has had a material that applies tints.
#[derive(Component, Clone, Default)]
pub(crate) struct Tintable;

/// The value of a tinted mesh's own `MeshTag`, if it had one.
#[derive(Component, Reflect, Clone)]
#[reflect(Component, Clone)]
pub(super) struct ReplacedTag(Option<u32>);

pub(super) fn update_tags(
    mut commands: Commands,
    mut changes: InheritanceChanges<TintSlot>,
    new_meshes: Query<Entity, (Added<Tintable>, Allow<Disabled>)>,
    meshes: Query<(), (With<Tintable>, Allow<Disabled>)>,
) {
    let mut affected = changes.find_affected_entities();
    affected.extend(&new_meshes);
    for entity in affected.into_iter().filter(|&entity| meshes.contains(entity)) {
        commands.entity(entity).queue_silenced(update_tag);
    }
}

fn update_tag(mut mesh: EntityWorldMut) {
    let slot = find_inherited::<TintSlot>(mesh.world(), mesh.id()).map(|(_, slot)| slot.0);
    let current = mesh.get::<MeshTag>().map(|tag| tag.value);
    let own = match current {
        Some(tag) if tag >> 16 == TAG_PREFIX => mesh.get::<ReplacedTag>().and_then(|tag| tag.0),
        _ => current,
    };
    let expected = slot.map(|slot| TAG_PREFIX << 16 | u32::from(slot)).or(own);
    if expected != current {
        match expected {
            Some(tag) => mesh.insert(MeshTag::new(tag)),
            None => mesh.remove::<MeshTag>(),
        };
    }
    match slot {
        Some(_) => mesh.insert(ReplacedTag(own)),
        None => mesh.remove::<ReplacedTag>(),
    };
}
