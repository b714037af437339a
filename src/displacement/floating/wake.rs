use std::collections::VecDeque;

use bevy::{platform::collections::HashMap, prelude::*};

use super::Floating;
use crate::displacement::{
    Displacement, Surfaces,
    query::compute_world_transform,
    waves::{MAX_WAKE_POINT_COUNT, WaveStates},
};

/// The number of past positions that a trail stores.
const TRAIL_POINT_COUNT: usize = 6;

/// Draws a trail of foam behind a floating entity, on a
/// [`WaveMaterial`](crate::materials::WaveMaterial). Each ocean renders at most four wakes.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone)]
#[require(Floating, Trail)]
#[type_path = "bevy_shadebox::displacement::wake"]
pub struct Wake {
    /// The initial width, in the ocean mesh's local units. The width triples as the foam fades.
    /// Default: 2.
    #[reflect(@0.0..=10.0_f32)]
    pub width: f32,
    /// The lifetime of the foam, in seconds. Default: 6.
    #[reflect(@0.5..=20.0_f32)]
    #[doc(alias = "lifetime")]
    pub seconds: f32,
}

impl Default for Wake {
    fn default() -> Self {
        Self { width: 2.0, seconds: 6.0 }
    }
}

/// The entity's past positions in the ocean mesh's local space, newest first, each with its age as
/// a fraction of the foam's lifetime.
#[derive(Component, Default)]
pub(super) struct Trail(VecDeque<(Vec2, f32)>);

impl Trail {
    fn advance(&mut self, local_position: Vec2, age_delta: f32) {
        self.0.iter_mut().for_each(|(_, age)| *age += age_delta);
        // With this spacing, the oldest point has fully faded before it is removed.
        if self.0.front().is_none_or(|&(_, age)| age >= 1.0 / (TRAIL_POINT_COUNT - 1) as f32) {
            self.0.push_front((local_position, 0.0));
            self.0.truncate(TRAIL_POINT_COUNT);
        }
    }
}

pub(super) fn update_wake_trails(
    mut wakes: Query<(Entity, &Wake, &Floating, &mut Trail)>,
    mut params: ParamSet<(Surfaces, ResMut<WaveStates>)>,
    transforms: TransformHelper,
    time: Res<Time>,
) {
    let surfaces = params.p0();
    let mut points_by_waves = HashMap::<_, Vec<_>>::new();
    for (entity, wake, floating, mut trail) in &mut wakes {
        let position = compute_world_transform(&transforms, entity).translation.into();
        let Some(surface) = floating.surface.or_else(|| surfaces.nearest_sea(position)) else {
            continue;
        };
        let Some(Displacement::Waves(waves)) = surfaces.get_displacement(surface) else { continue };
        let local_position =
            compute_world_transform(&transforms, surface).inverse().transform_point3(position).xz();
        trail.advance(local_position, time.delta_secs() / wake.seconds.max(1e-3));

        // The strength scales with the distance moved, so a stationary entity produces no foam.
        let max_distance =
            trail.0.iter().map(|(point, _)| point.distance(local_position)).fold(0.0, f32::max);
        let strength = (max_distance / (2.0 * wake.width)).min(1.0);
        let trail = [(local_position, 0.0)].into_iter().chain(trail.0.iter().copied()).map(
            |(point, age)| {
                Vec4::new(
                    point.x,
                    point.y,
                    wake.width * (0.5 + age),
                    strength * (1.0 - age).max(0.0),
                )
            },
        );
        let points = points_by_waves.entry(waves.id()).or_default();
        points.extend(trail.chain([local_position.extend(0.0).extend(0.0)]));
        points.truncate(MAX_WAKE_POINT_COUNT);
    }

    for (id, state) in &mut params.p1().0 {
        let wake_points = points_by_waves.remove(id).unwrap_or_default();
        state.uniform.wake[..wake_points.len()].copy_from_slice(&wake_points);
        state.uniform.wake_bounds = Vec4::ZERO;
        if let Some(max_half_width) = wake_points.iter().map(|point| point.z).reduce(f32::max) {
            let positions: Vec<_> = wake_points.iter().map(|point| point.xy()).collect();
            let circle = BoundingCircle::from_point_cloud(Isometry2d::IDENTITY, &positions);
            state.uniform.wake_bounds = circle
                .center
                .extend(circle.radius() + 1.25 * max_half_width)
                .extend(wake_points.len() as f32);
        }
    }
}
