//! Entities that follow an ocean or a terrain.

mod wake;

pub use wake::Wake;

use bevy::{math::Affine3A, prelude::*};

use super::{Surfaces, query::compute_world_transform, waves::WaveStates};
use crate::core::{self, MAX_SETTING_MAGNITUDE, ShadeboxSystems};

/// Keeps an entity on an ocean or terrain surface.
///
/// Move the entity through its `Transform` as usual: this component sets only its height and tilt,
/// and preserves its heading.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone)]
#[require(Transform)]
#[type_path = "bevy_shadebox::displacement::float"]
pub struct Floating {
    /// The displaced mesh to float on. Default: `None`, which selects the nearest wave mesh.
    #[entities]
    pub surface: Option<Entity>,
    /// The height of the entity's origin above the surface, in world units. Default: 0.
    pub offset: f32,
    /// The width and length of the hull, in world units. The surface is averaged over four points,
    /// at the hull's front, back, left and right, which filters out waves shorter than the hull.
    /// Default: 0, which samples a single point.
    pub hull: Vec2,
    /// The weight of alignment with the surface normal, from 0 (upright) to 1 (fully aligned).
    /// Default: 1.
    #[reflect(@0.0..=1.0_f32)]
    pub tilt: f32,
}

impl Default for Floating {
    fn default() -> Self {
        Self { surface: None, offset: 0.0, hull: Vec2::ZERO, tilt: 1.0 }
    }
}

impl Floating {
    /// Computes the world-space position and rotation on the surface for an entity that is
    /// currently at `position` and `rotation`.
    fn compute_surface_pose(
        &self,
        surfaces: &Surfaces,
        transforms: &TransformHelper,
        position: Vec3,
        rotation: Quat,
    ) -> Option<(Vec3, Quat)> {
        let values = [self.offset, self.hull.x, self.hull.y, self.tilt];
        // The next frame starts from this pose, so an invalid value would have a lasting effect.
        if !values.iter().all(|value| value.abs() <= MAX_SETTING_MAGNITUDE) {
            return None;
        }
        let surface = self.surface.or_else(|| surfaces.nearest_sea(position))?;
        let world_from_surface = compute_world_transform(transforms, surface);
        let sample_surface =
            |position| surfaces.sample_with_transform(surface, world_from_surface, position);
        let up = world_from_surface.transform_vector3(Vec3::Y).try_normalize()?;
        // Removing the tilt by the same shortest-arc rotation that applied it prevents heading
        // drift.
        let upright =
            (Quat::from_rotation_arc((rotation * Vec3::Y).normalize(), up) * rotation).normalize();

        let (position, normal) = if self.hull.min_element() > 0.0 {
            let sample_hull_point =
                |offset: Vec3| Some(sample_surface(position + upright * offset * 0.5)?.position);
            let (right, left) = (
                sample_hull_point(Vec3::X * self.hull.x)?,
                sample_hull_point(Vec3::NEG_X * self.hull.x)?,
            );
            let (back, front) = (
                sample_hull_point(Vec3::Z * self.hull.y)?,
                sample_hull_point(Vec3::NEG_Z * self.hull.y)?,
            );
            (
                (right + left + back + front) / 4.0,
                (back - front).cross(right - left).try_normalize()?,
            )
        } else {
            let point = sample_surface(position)?;
            (point.position, *point.normal)
        };
        let tilt_rotation =
            Quat::IDENTITY.slerp(Quat::from_rotation_arc(up, normal), self.tilt.clamp(0.0, 1.0));
        Some((position + up * self.offset, tilt_rotation * upright))
    }
}

/// Adds [`Floating`] and [`Wake`]. `TerrainPlugin` and `WavePlugin` include it.
#[derive(Default)]
pub struct FloatingPlugin;

impl Plugin for FloatingPlugin {
    fn build(&self, app: &mut App) {
        core::add_once(app, add_floating);
    }
}

pub(crate) fn add_floating(app: &mut App) {
    core::add_core(app);
    // The trails are updated once more after the last `Wake` is removed, to clear them.
    let has_wakes = any_with_component::<Wake>.or_eager(any_component_removed::<Wake>);
    app.add_systems(
        PostUpdate,
        (
            update_floating_transforms.run_if(any_with_component::<Floating>),
            wake::update_wake_trails.run_if(has_wakes.and_then(resource_exists::<WaveStates>)),
        )
            .chain()
            .in_set(ShadeboxSystems::Float),
    );
}

fn update_floating_transforms(
    floating_entities: Query<(Entity, &Floating, Option<&ChildOf>)>,
    surfaces: Surfaces,
    mut params: ParamSet<((TransformHelper, Query<&Transform>), Query<&mut Transform>)>,
    mut poses: Local<Vec<(Entity, Vec3, Quat)>>,
) {
    let (transforms, local_transforms) = params.p0();
    poses.extend(floating_entities.iter().filter_map(|(entity, floating, parent)| {
        let parent = parent.map_or(Affine3A::IDENTITY, |parent| {
            compute_world_transform(&transforms, parent.parent())
        });
        let (_, parent_rotation, _) = parent.to_scale_rotation_translation();
        let local = local_transforms.get(entity).ok()?;
        let (position, rotation) = floating.compute_surface_pose(
            &surfaces,
            &transforms,
            parent.transform_point3(local.translation),
            parent_rotation * local.rotation,
        )?;
        let (position, rotation) =
            (parent.inverse().transform_point3(position), parent_rotation.inverse() * rotation);
        (position.is_finite() && rotation.is_finite())
            .then(|| (entity, position, rotation.normalize()))
    }));
    let mut transforms = params.p1();
    for (entity, translation, rotation) in poses.drain(..) {
        if let Ok(mut transform) = transforms.get_mut(entity) {
            transform.set_if_neq(Transform { translation, rotation, ..*transform });
        }
    }
}
