//! Rebinds materials, and tells those modifications apart from edits.

use bevy::{
    asset::UntypedAssetId, ecs::system::SystemParam, platform::collections::HashMap, prelude::*,
};

/// The number of `Modified` events to come, per asset, that a [`Rebinder`] caused.
#[derive(Resource, Default)]
struct PendingRebinds(HashMap<UntypedAssetId, usize>);

/// Modifies materials so that the renderer rebinds them. Copies of a material, and edits to those
/// copies, are unaffected.
#[derive(SystemParam)]
pub(crate) struct Rebinder<'w, M: Asset> {
    pub(crate) materials: ResMut<'w, Assets<M>>,
    pending: ResMut<'w, PendingRebinds>,
}

impl<M: Asset> Rebinder<'_, M> {
    /// Rebinds the materials that match `predicate`, after applying `update` to each.
    pub(crate) fn update_where(&mut self, predicate: impl Fn(&M) -> bool, update: impl Fn(&mut M)) {
        let matches = self.materials.iter().filter(|(_, material)| predicate(material));
        for id in matches.map(|(id, _)| id).collect::<Vec<_>>() {
            self.materials.get_mut(id).into_iter().for_each(|asset| update(asset.into_inner()));
            *self.pending.0.entry(id.untyped()).or_default() += 1;
        }
    }

    pub(crate) fn rebind_where(&mut self, predicate: impl Fn(&M) -> bool) {
        self.update_where(predicate, |_| {});
    }
}

/// A change to a material of any type that [`report_material_changes`] was called for.
#[derive(Message, Clone, Copy)]
pub(crate) enum MaterialChange {
    /// It was modified by anything but a [`Rebinder`].
    Edited(UntypedAssetId),
    Removed(UntypedAssetId),
}

impl MaterialChange {
    pub(crate) fn get_edited_id(&self) -> Option<UntypedAssetId> {
        if let Self::Edited(id) = self { Some(*id) } else { None }
    }
}

/// Enables [`Rebinder`] and [`MaterialChange`] for `M`.
pub(crate) fn report_material_changes<M: Asset>(app: &mut App) {
    app.init_resource::<PendingRebinds>()
        .add_message::<MaterialChange>()
        .add_systems(Last, write_material_changes::<M>.ambiguous_with_all());
}

fn write_material_changes<M: Asset>(
    events: Option<MessageReader<AssetEvent<M>>>,
    mut pending: ResMut<PendingRebinds>,
    mut changes: MessageWriter<MaterialChange>,
) {
    let Some(mut events) = events else { return };
    changes.write_batch(events.read().filter_map(|event| match *event {
        AssetEvent::Modified { id } => match pending.0.remove(&id.untyped()) {
            None => Some(MaterialChange::Edited(id.untyped())),
            Some(count) => {
                pending.0.extend((count > 1).then_some((id.untyped(), count - 1)));
                None
            }
        },
        AssetEvent::Removed { id } => Some(MaterialChange::Removed(id.untyped())),
        _ => None,
    }));
}
