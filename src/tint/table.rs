//! Gives each tint a slot of two texels: its colour minus 1, so that an unwritten slot is neutral,
//! and its current emissive light.

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow},
    prelude::*,
    render::Extract,
};

use super::InstanceTint;
use crate::bindings::{FrameData, FrameDataRegion};

#[derive(Resource, Default)]
pub(super) struct TintTable {
    slots: Vec<[Vec4; 2]>,
    free_slots: Vec<u16>,
}

/// A clone of an entity does not copy this, and so gets a slot of its own.
#[derive(Component)]
pub(super) struct TintSlot(pub(super) u16);

#[derive(Component, Default)]
pub(super) struct FlashState {
    /// The `emissive` and `flash_seconds` that are fading.
    settings: Option<(LinearRgba, Option<f32>)>,
    remaining_seconds: f32,
}

pub(super) fn start_tint(insertion: On<Insert<InstanceTint>>, mut commands: Commands) {
    commands.entity(insertion.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if entity.contains::<InstanceTint>() && !entity.contains::<TintSlot>() {
            let Some(slot) = entity.resource_mut::<TintTable>().allocate_slot() else {
                return error_once!(
                    "an `InstanceTint` is ignored: 65,536 entities already have one"
                );
            };
            entity.insert(TintSlot(slot));
        }
        entity.insert(FlashState::default());
    });
}

pub(super) fn remove_slot(removal: On<Remove<InstanceTint>>, mut commands: Commands) {
    commands.entity(removal.entity).try_remove::<(TintSlot, FlashState)>();
}

pub(super) fn free_slot(
    removal: On<Remove<TintSlot>>,
    mut table: ResMut<TintTable>,
    slots: Query<&TintSlot, Allow<Disabled>>,
) {
    table.free_slots.extend(slots.get(removal.entity).map(|slot| slot.0));
}

impl TintTable {
    fn allocate_slot(&mut self) -> Option<u16> {
        self.free_slots.pop().or_else(|| {
            let slot = self.slots.len().try_into().ok()?;
            self.slots.push(default());
            Some(slot)
        })
    }
}

pub(super) fn update_table(
    mut table: ResMut<TintTable>,
    mut tints: Query<(Ref<InstanceTint>, &TintSlot, &mut FlashState), Allow<Disabled>>,
    time: Res<Time>,
) {
    for (tint, slot, mut flash) in &mut tints {
        let settings = Some((tint.emissive, tint.flash_seconds));
        if !tint.is_changed() && flash.settings.is_some() && flash.remaining_seconds == 0.0 {
            continue;
        }
        flash.remaining_seconds = if flash.settings == settings {
            (flash.remaining_seconds - time.delta_secs()).max(0.0)
        } else {
            tint.flash_seconds.unwrap_or(0.0).max(0.0)
        };
        flash.settings = settings;
        let strength =
            tint.flash_seconds.map_or(1.0, |seconds| flash.remaining_seconds / seconds.max(1e-6));
        let texels = [tint.color.to_linear().to_vec4() - 1.0, strength * tint.emissive.to_vec4()];
        table.slots[usize::from(slot.0)] =
            texels.map(|texel| if texel.is_finite() { texel } else { Vec4::ZERO });
    }
}

pub(super) fn extract_table(mut frame_data: ResMut<FrameData>, table: Extract<Res<TintTable>>) {
    if table.is_changed() || !frame_data.is_written(FrameDataRegion::Tints) {
        frame_data.write(FrameDataRegion::Tints, table.slots.as_flattened());
    }
}
