//! Shares converted materials between meshes, and keeps them in step with their sources.

use std::sync::Arc;

use bevy::{
    asset::UntypedAssetId,
    ecs::{entity_disabling::Disabled, query::Allow},
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{
    Restyle,
    convert::{SkipReason, convert_material},
    swap::{SwapQueue, SwappedMaterial},
};
use crate::{core::assets::MaterialChange, surface::registry::MaterialTypes};

/// A `Restyle` with its debug representation, which unlike the value is hashable, and equals itself
/// if it contains a NaN.
pub(super) struct KeyedRestyle {
    restyle: Restyle,
    key: Arc<str>,
}

impl From<&Restyle> for KeyedRestyle {
    fn from(restyle: &Restyle) -> Self {
        Self { restyle: restyle.clone(), key: format!("{restyle:?}").into() }
    }
}

/// It holds ids rather than handles, so a converted material is dropped when no mesh uses it.
#[derive(Resource, Default)]
pub(super) struct ConversionCache {
    /// The converted material for each source and `Restyle`.
    converted: HashMap<(UntypedAssetId, Arc<str>), UntypedAssetId>,
    /// The source and `Restyle` of each converted material.
    origins: HashMap<UntypedAssetId, (UntypedAssetId, Arc<KeyedRestyle>)>,
}

impl ConversionCache {
    pub(super) fn is_empty(&self) -> bool {
        self.origins.is_empty()
    }

    fn remove(&mut self, converted: UntypedAssetId) {
        if let Some((source, restyle)) = self.origins.remove(&converted) {
            self.converted.remove(&(source, restyle.key.clone()));
        }
    }
}

fn get_strong_handle(world: &mut World, id: UntypedAssetId) -> Option<UntypedHandle> {
    (world.resource::<MaterialTypes>().get(&id.type_id())?.get_strong_handle)(world, id)
}

pub(super) fn get_or_convert_material(
    world: &mut World,
    source: UntypedAssetId,
    restyle: &Arc<KeyedRestyle>,
    mesh: Entity,
) -> Result<UntypedHandle, SkipReason> {
    let key = (source, restyle.key.clone());
    if let Some(&id) = world.resource::<ConversionCache>().converted.get(&key) {
        match get_strong_handle(world, id) {
            Some(handle) => return Ok(handle),
            None => world.resource_mut::<ConversionCache>().remove(id),
        }
    }
    let material = convert_material(world, source, &restyle.restyle)?;
    let handle =
        material.store(world, None, (source, Some(mesh))).ok_or(SkipReason::Unsupported)?;
    let mut cache = world.resource_mut::<ConversionCache>();
    cache.converted.insert(key, handle.id());
    cache.origins.insert(handle.id(), (source, restyle.clone()));
    Ok(handle)
}

/// Forgets dropped conversions, and returns those whose source or template was edited.
pub(super) fn read_material_changes(
    mut cache: ResMut<ConversionCache>,
    mut changes: MessageReader<MaterialChange>,
) -> Vec<UntypedAssetId> {
    let mut edited = HashSet::new();
    for change in changes.read() {
        match *change {
            MaterialChange::Edited(id) => _ = edited.insert(id),
            MaterialChange::Removed(id) => cache.remove(id),
        }
    }
    if edited.is_empty() {
        return Vec::new();
    }
    let stale = cache.origins.iter().filter(|(_, (source, keyed))| {
        edited.contains(source)
            || matches!(&keyed.restyle, Restyle::Material(template) if edited.contains(&template.id()))
    });
    stale.map(|(&converted, _)| converted).collect()
}

pub(super) fn reconvert_materials(
    In(stale): In<Vec<UntypedAssetId>>,
    world: &mut World,
    meshes: &mut QueryState<(Entity, &SwappedMaterial), Allow<Disabled>>,
) {
    if stale.is_empty() {
        return;
    }
    let mut users = HashMap::<_, Vec<_>>::new();
    for (mesh, swapped) in meshes.iter(world) {
        users.entry(swapped.converted).or_default().push(mesh);
    }
    for id in stale {
        let (source, keyed) = world.resource::<ConversionCache>().origins[&id].clone();
        let users = users.remove(&Some(id)).unwrap_or_default();
        match (convert_material(world, source, &keyed.restyle), get_strong_handle(world, id)) {
            (Ok(material), Some(handle)) => {
                material.store(world, Some(handle), (source, users.first().copied()));
            }
            // A source that has become unlit is restored on its meshes.
            _ => {
                world.resource_mut::<ConversionCache>().remove(id);
                world.resource_mut::<SwapQueue>().stale.extend(users);
            }
        }
    }
}
