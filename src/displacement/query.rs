use bevy::{ecs::system::SystemParam, math::Affine3A, prelude::*};

use super::{
    Displacement, HeightField,
    terrain_index::TerrainIndex,
    tracking::{MeshDisplacement, WaveMesh},
    waves::WaveStates,
};

/// A point on a displaced surface, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfacePoint {
    /// The position of the point.
    pub position: Vec3,
    /// The upward surface normal, without normal maps or per-pixel ripples.
    pub normal: Dir3,
}

/// CPU queries for the heights and normals of oceans and terrains.
///
/// From `Update` on, the waves are those of the frame about to be rendered. Each surface is
/// positioned by its `GlobalTransform`, and treated as an unbounded plane through its local origin.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_shadebox::prelude::*;
/// # #[derive(Component)] struct Player;
/// fn snap_to_ground(surfaces: Surfaces, mut player: Single<&mut Transform, With<Player>>) {
///     if let Some(ground) = surfaces.at(player.translation) {
///         player.translation = ground.position;
///     }
/// }
/// # bevy::ecs::system::assert_is_system(snap_to_ground);
/// ```
#[derive(SystemParam)]
pub struct Surfaces<'w, 's> {
    wave_states: Option<Res<'w, WaveStates>>,
    fields: Option<Res<'w, Assets<HeightField>>>,
    terrain_index: Option<Res<'w, TerrainIndex>>,
    displaced: Query<'w, 's, (Entity, &'static MeshDisplacement, &'static GlobalTransform)>,
    oceans: Query<'w, 's, (Entity, &'static GlobalTransform), With<WaveMesh>>,
}

impl Surfaces<'_, '_> {
    /// Samples the highest ocean or terrain above or below `position`. A terrain is considered only
    /// within the extent of its height map.
    #[doc(alias = "sample_highest")]
    pub fn at(&self, position: Vec3) -> Option<SurfacePoint> {
        let nearby = self.terrain_index.iter().flat_map(|index| index.iter_candidates(position));
        let terrains =
            self.displaced.iter_many(nearby).matched().filter(|(_, tracked, transform)| {
                let Displacement::HeightMap(map) = &tracked.displacement else { return false };
                let point = transform.affine().inverse().transform_point3(position).xz();
                point.abs().cmple(0.5 * map.size.xz().abs()).all()
            });
        terrains
            .map(|(entity, ..)| entity)
            .chain(self.oceans.iter().map(|(entity, _)| entity))
            .filter_map(|surface| self.sample(surface, position))
            .max_by(|a, b| a.position.y.total_cmp(&b.position.y))
    }

    /// Returns the point of `surface` above or below `position`, along the surface's local y axis.
    ///
    /// Returns `None` if the entity has no waves or height map, or they have not loaded.
    pub fn sample(&self, surface: Entity, position: Vec3) -> Option<SurfacePoint> {
        self.sample_with_transform(surface, self.displaced.get(surface).ok()?.2.affine(), position)
    }

    pub(super) fn sample_with_transform(
        &self,
        surface: Entity,
        world_from_local: Affine3A,
        position: Vec3,
    ) -> Option<SurfacePoint> {
        let local_from_world = world_from_local.inverse();
        let point = local_from_world.transform_point3(position).xz();
        let (height, slope) = match self.get_displacement(surface)? {
            Displacement::Waves(waves) => self
                .wave_states
                .as_ref()?
                .0
                .get(&waves.id())?
                .uniform
                .sample_height_and_slope(point),
            Displacement::HeightMap(map) => {
                map.sample_height_and_slope(self.fields.as_ref()?.get(&map.heights)?, point)
            }
            Displacement::None | Displacement::Radial { .. } | Displacement::Custom { .. } => {
                return None;
            }
        };
        let normal = local_from_world.matrix3.transpose() * Vec3::new(-slope.x, 1.0, -slope.y);
        Some(SurfacePoint {
            position: world_from_local.transform_point3(Vec3::new(point.x, height, point.y)),
            normal: Dir3::new(normal).ok()?,
        })
    }

    /// Finds the ocean (a mesh with waves) whose origin is nearest to `position`.
    #[doc(alias = "find_nearest_ocean")]
    pub fn nearest_sea(&self, position: Vec3) -> Option<Entity> {
        self.oceans
            .iter()
            .map(|(entity, transform)| (entity, transform.translation().distance_squared(position)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(entity, _)| entity)
    }

    pub(super) fn get_displacement(&self, surface: Entity) -> Option<&Displacement> {
        Some(&self.displaced.get(surface).ok()?.1.displacement)
    }
}

/// Computes the world transform of `entity` from this frame's `Transform`s, because
/// `GlobalTransform` is stale until transform propagation.
pub(super) fn compute_world_transform(transforms: &TransformHelper, entity: Entity) -> Affine3A {
    transforms.compute_global_transform(entity).unwrap_or_default().affine()
}
