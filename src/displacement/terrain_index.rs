//! A spatial hash of the terrain meshes, so that a height query does not test every tile.

use bevy::{ecs::entity_disabling::Disabled, platform::collections::HashMap, prelude::*};

use super::{
    Displacement,
    tracking::{MeshDisplacement, TrackEditSystems},
};
use crate::core::ShadeboxSystems;

#[derive(Resource, Default)]
pub(super) struct TerrainIndex {
    /// One grid for each power-of-two cell size, keyed by its exponent. A terrain is in the grid
    /// whose cells are just wider than it, so it overlaps at most four cells.
    grids: HashMap<i32, HashMap<IVec2, Vec<Entity>>>,
    /// Terrains whose y axis is not vertical. Their extent in x and z depends on the query's height.
    tilted: Vec<Entity>,
}

impl TerrainIndex {
    /// Iterates over the terrains that may lie above or below `position`.
    pub(super) fn iter_candidates(&self, position: Vec3) -> impl Iterator<Item = Entity> {
        let cells = self
            .grids
            .iter()
            .filter_map(move |(&exponent, grid)| grid.get(&get_cell(position.xz(), exponent)));
        cells.flatten().chain(&self.tilted).copied()
    }
}

fn get_cell(point: Vec2, exponent: i32) -> IVec2 {
    (point / (exponent as f32).exp2()).floor().as_ivec2()
}

pub(super) fn build(app: &mut App) {
    let is_any_changed = any_match_filter::<(
        With<MeshDisplacement>,
        Or<(Changed<MeshDisplacement>, Changed<GlobalTransform>)>,
    )>;
    app.init_resource::<TerrainIndex>().add_systems(
        PostUpdate,
        rebuild_index
            .run_if(is_any_changed)
            .in_set(ShadeboxSystems::Bounds)
            .after(TrackEditSystems),
    );
}

fn rebuild_index(
    mut index: ResMut<TerrainIndex>,
    meshes: Query<(Entity, &MeshDisplacement, &GlobalTransform), Allow<Disabled>>,
) {
    *index = default();
    for (entity, tracked, transform) in &meshes {
        let Displacement::HeightMap(map) = &tracked.displacement else { continue };
        let axes = transform.affine().matrix3;
        // The margin covers rounding errors at the edges.
        let half_size = 0.501 * (axes.abs() * map.size.with_y(0.0).abs()).xz();
        let center = transform.translation().xz();
        if axes.y_axis.xz() != Vec2::ZERO || !(half_size.is_finite() && center.is_finite()) {
            index.tilted.push(entity);
            continue;
        }
        let exponent = (2.0 * half_size.max_element()).log2().ceil().max(-8.0) as i32;
        let [min, max] =
            [center - half_size, center + half_size].map(|corner| get_cell(corner, exponent));
        let grid = index.grids.entry(exponent).or_default();
        for (x, y) in (min.x..=max.x).flat_map(|x| (min.y..=max.y).map(move |y| (x, y))) {
            grid.entry(IVec2::new(x, y)).or_default().push(entity);
        }
    }
}
