//! View-space depth ranges of bounding boxes.

use bevy::{camera::primitives::Aabb, prelude::*};

/// A range of distances along a camera's forward axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DepthRange {
    pub(crate) near: f32,
    pub(crate) far: f32,
}

impl DepthRange {
    pub(crate) const EMPTY: Self = Self { near: f32::INFINITY, far: f32::NEG_INFINITY };
    pub(crate) const UNBOUNDED: Self = Self { near: f32::NEG_INFINITY, far: f32::INFINITY };

    pub(crate) fn from_aabb(
        bounds: &Aabb,
        transform: &GlobalTransform,
        camera: &GlobalTransform,
    ) -> Self {
        let (axis, transform) = (Vec3A::from(*camera.forward()), transform.affine());
        let center_depth =
            axis.dot(transform.transform_point3a(bounds.center) - camera.translation_vec3a());
        let radius = bounds.relative_radius(&axis, &transform.matrix3);
        Self { near: center_depth - radius, far: center_depth + radius }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { near: self.near.min(other.near), far: self.far.max(other.far) }
    }
}
