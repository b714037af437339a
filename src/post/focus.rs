use bevy::{camera::Hdr, ecs::entity::MapEntities, prelude::*};

/// Depth of field: blurs geometry in front of and behind the focal plane, with a thin-lens model.
/// Add it to a 3D camera.
///
/// The blur is computed from the depth buffer, so an alpha-blended surface gets the blur of the
/// geometry behind it. WebGL2 cannot read multisampled depth, so it requires `Msaa::Off`.
#[doc(alias = "depth of field", alias = "DepthOfField")]
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default, Clone)]
#[require(Hdr)]
pub struct Focus {
    /// Determines the focal distance. Default: autofocus at the center of the viewport.
    #[entities]
    pub target: FocusTarget,
    /// The depth of the in-focus range, in world units. A smaller range means a larger aperture and
    /// more blur outside the range. Default: `None`, which uses a quarter of the focal distance, or
    /// more if needed to contain a target entity.
    #[doc(alias = "focus range")]
    pub sharp_range: Option<f32>,
    /// The maximum diameter of the circle of confusion, as a fraction of the viewport height.
    /// Default: 0.04.
    #[reflect(@0.0..=0.1_f32)]
    pub max_blur: f32,
    /// The time constant with which autofocus converges to a new depth, in seconds. Default: 0.2.
    #[doc(alias = "autofocus time constant")]
    #[reflect(@0.0..=2.0_f32)]
    pub pull_seconds: f32,
    /// Tints the near field orange, the far field blue and the in-focus range green.
    /// Default: `false`.
    pub show_zones: bool,
}

/// Determines the focal distance of a [`Focus`].
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone)]
pub enum FocusTarget {
    /// A fixed distance in front of the camera, in world units.
    Distance(f32),
    /// An entity and its descendants. Nothing is blurred while the entity does not exist or is
    /// behind the camera.
    Entity(Entity),
    /// Autofocus at this viewport position, from (0, 0) at the top left to (1, 1). If only the
    /// background is visible there, the focal distance does not change.
    #[doc(alias = "autofocus")]
    Screen(Vec2),
}

impl MapEntities for FocusTarget {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        if let Self::Entity(entity) = self {
            entity.map_entities(mapper);
        }
    }
}

impl Default for Focus {
    fn default() -> Self {
        Self {
            target: FocusTarget::Screen(Vec2::splat(0.5)),
            sharp_range: None,
            max_blur: 0.04,
            pull_seconds: 0.2,
            show_zones: false,
        }
    }
}

impl Focus {
    /// Keeps `entity` in focus.
    #[doc(alias = "from_entity")]
    pub fn on(entity: Entity) -> Self {
        Self { target: FocusTarget::Entity(entity), ..default() }
    }

    /// Focuses at `distance`, with an in-focus range of `sharp_range`. Both are in world units.
    #[doc(alias = "from_distance")]
    pub fn at(distance: f32, sharp_range: f32) -> Self {
        Self {
            target: FocusTarget::Distance(distance),
            sharp_range: Some(sharp_range),
            ..default()
        }
    }

    /// The acceptable circle of confusion: the blur diameter at the limits of the in-focus range,
    /// as a fraction of the viewport height.
    #[doc(alias = "circle of confusion")]
    pub const SHARP_BLUR: f32 = 1.0 / 400.0;
}
