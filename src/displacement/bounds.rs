//! Expands culling bounds to contain the displaced mesh.

use bevy::{camera::primitives::Aabb, prelude::*};

use super::{
    Displacement, HeightField, Waves,
    tracking::{MeshDisplacement, TrackEditSystems},
};
use crate::core::ShadeboxSystems;

/// An entity's bounds before and after padding. An `Aabb` that differs from `padded` was set by
/// Bevy or the user, and is treated as the new unpadded bounds.
#[derive(Component, Default, PartialEq)]
pub(super) struct BoundsPadding {
    unpadded: Aabb,
    padded: Aabb,
}

pub(super) fn build(app: &mut App) {
    app.add_observer(restore_bounds).add_systems(
        PostUpdate,
        pad_bounds
            .run_if(any_with_component::<MeshDisplacement>)
            .in_set(ShadeboxSystems::Bounds)
            .after(TrackEditSystems),
    );
}

fn pad_bounds(
    waves: Option<Res<Assets<Waves>>>,
    fields: Option<Res<Assets<HeightField>>>,
    mut meshes: Query<(&MeshDisplacement, &mut Aabb, &mut BoundsPadding)>,
) {
    for (tracked, mut bounds, mut padding) in &mut meshes {
        let unpadded = if padding.padded == *bounds { padding.unpadded } else { *bounds };
        let (min_offset, max_offset) = match &tracked.displacement {
            Displacement::None => continue,
            Displacement::Waves(handle) => {
                let waves = waves.as_ref().and_then(|waves| waves.get(handle));
                let extent = Vec3::Y * waves.map_or(0.0, Waves::reach);
                (-extent, extent)
            }
            Displacement::HeightMap(map) => {
                let field = fields.as_ref().and_then(|fields| fields.get(&map.heights));
                let [low, high] = field.map_or([0.0; 2], HeightField::range);
                let (low_offset, high_offset) =
                    (Vec3::Y * low * map.size.y, Vec3::Y * high * map.size.y);
                (low_offset.min(high_offset), low_offset.max(high_offset))
            }
            Displacement::Radial { reach } => {
                let extent =
                    Vec3::from(unpadded.center.abs() + unpadded.half_extents) * reach.abs();
                (-extent, extent)
            }
            Displacement::Custom { reach } => (-reach.abs(), reach.abs()),
        };
        let padded = Aabb::from_min_max(
            Vec3::from(unpadded.min()) + min_offset,
            Vec3::from(unpadded.max()) + max_offset,
        );
        // NaN bounds would differ from `padded` in the next frame, and so replace `unpadded`.
        if !(padded.center.is_finite() && padded.half_extents.is_finite()) {
            continue;
        }
        bounds.set_if_neq(padded);
        padding.set_if_neq(BoundsPadding { unpadded, padded });
    }
}

fn restore_bounds(
    removal: On<Remove<BoundsPadding>>,
    mut meshes: Query<(&mut Aabb, &BoundsPadding)>,
) {
    if let Ok((mut bounds, padding)) = meshes.get_mut(removal.entity)
        && *bounds == padding.padded
    {
        *bounds = padding.unpadded;
    }
}
