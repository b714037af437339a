use std::f32::consts::PI;

use bevy::{
    camera::{primitives::Aabb, visibility::RenderLayers},
    ecs::entity::MapEntities,
    light::{DirectionalLightShadowMap, NotShadowCaster},
    prelude::*,
};

use super::{RigLight, Spikes};
use crate::core::hierarchy::iter_self_and_descendants;

/// Three shadow-casting spotlights, positioned and configured to light a [`Subject`].
///
/// The lights are children of this entity, marked [`RigLight`]. Their distance, range, intensity
/// and shadow biases scale with the subject's size, so subjects of any size are lit the same. The
/// entity's rotation rotates the rig about its subject, and its `RenderLayers` are copied to the
/// lights.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone)]
#[require(Transform, Visibility)]
pub struct ShadowRig {
    /// The subject to light. Default: the whole scene.
    #[entities]
    pub subject: Subject,
    /// The three lights. Default: a warm key light, a cool fill light and a white back light.
    #[doc(alias = "lights")]
    pub lamps: [Lamp; 3],
    /// The outer angle of each spotlight, from its axis to the edge of its cone, in radians. A
    /// smaller angle positions the lights further from the subject. Default: 0.5.
    #[doc(alias = "outer_angle")]
    #[reflect(@0.1..=1.2_f32)]
    pub cone: f32,
    /// The fraction of `cone` over which the light falls off, outside the subject. Default: 0.25.
    #[reflect(@0.0..=0.9_f32)]
    pub softness: f32,
    /// Whether the lights cast shadows. Default: `true`.
    pub shadows: bool,
}

/// The parameters of one light of a [`ShadowRig`].
#[doc(alias = "light")]
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone)]
pub struct Lamp {
    /// The azimuth of the light around the subject, in radians anticlockwise from +z as seen from
    /// above.
    #[reflect(@-PI..=PI)]
    pub azimuth: f32,
    /// The angle of the light above the subject's horizontal plane, in radians.
    #[reflect(@-1.5..=1.5_f32)]
    pub elevation: f32,
    /// The colour of the light.
    pub color: Color,
    /// The illuminance at the subject's centre, in lux.
    #[reflect(@0.0..=10_000.0_f32)]
    pub illuminance: f32,
}

/// The geometry or volume that a [`ShadowRig`] lights.
#[doc(alias = "target")]
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Default, Clone)]
pub enum Subject {
    /// Every visible mesh that casts shadows. Add `NotShadowCaster` to a large ground plane to
    /// exclude it.
    #[default]
    Scene,
    /// The visible shadow-casting meshes of an entity and its descendants, tracked as they move.
    Entity(Entity),
    /// A sphere of this radius centred on the rig's position, in world units.
    Sphere(f32),
}

impl MapEntities for Subject {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        if let Self::Entity(entity) = self {
            entity.map_entities(mapper);
        }
    }
}

impl Default for ShadowRig {
    fn default() -> Self {
        let create_light = |azimuth, elevation, color, illuminance| Lamp {
            azimuth,
            elevation,
            color,
            illuminance,
        };
        Self {
            subject: default(),
            lamps: [
                create_light(0.7, 0.75, Color::srgb(1.0, 0.95, 0.86), 2600.0),
                create_light(-1.1, 0.5, Color::srgb(0.78, 0.86, 1.0), 900.0),
                create_light(2.9, 0.85, Color::WHITE, 1300.0),
            ],
            cone: 0.5,
            softness: 0.25,
            shadows: true,
        }
    }
}

impl ShadowRig {
    /// Creates the default rig with `entity` and its descendants as the subject.
    #[doc(alias = "from_entity")]
    pub fn on(entity: Entity) -> Self {
        Self { subject: Subject::Entity(entity), ..default() }
    }

    /// Returns the spotlight for `config`, and the distance at which its inner cone exactly
    /// encloses a sphere of `radius`, measured from the sphere's centre.
    pub(super) fn fit_spotlight(
        &self,
        config: &Lamp,
        radius: f32,
        shadow_map_size: f32,
    ) -> (SpotLight, f32) {
        let outer_angle = self.cone.clamp(0.02, 1.45);
        let inner_angle = outer_angle * (1.0 - self.softness.clamp(0.0, 0.9));
        let distance = radius / inner_angle.sin();
        // Bevy attenuates a light towards its `range`. With `range` at twice the distance to the
        // subject's far side, that side keeps 88% of the intensity.
        let range = 2.0 * (distance + radius);
        let range_attenuation = (1.0 - (distance / range).powi(4)).powi(2);
        let texel_size = 2.0 * distance * outer_angle.tan() / shadow_map_size;
        let light = SpotLight {
            color: config.color,
            intensity: config.illuminance * 4.0 * PI * distance * distance / range_attenuation,
            range,
            inner_angle,
            outer_angle,
            shadow_maps_enabled: self.shadows,
            shadow_map_near_z: 0.05 * distance,
            // Bevy's normal bias is already in texels, but its depth bias is in world units.
            shadow_depth_bias: 1.5 * texel_size,
            ..default()
        };
        (light, distance)
    }
}

pub(super) fn fit_rigs(
    rigs: Query<
        (Entity, &ShadowRig, &Children, Option<&Spikes>, Option<&RenderLayers>),
        Without<RigLight>,
    >,
    casters: Query<
        (&Aabb, &GlobalTransform, &InheritedVisibility),
        (With<Mesh3d>, Without<NotShadowCaster>),
    >,
    children: Query<&Children>,
    mut transforms: ParamSet<(
        TransformHelper,
        Query<(&RigLight, &mut SpotLight, &mut Transform, &mut RenderLayers)>,
    )>,
    shadow_map: Option<Res<DirectionalLightShadowMap>>,
) {
    let shadow_map_size = shadow_map
        .map_or_else(|| DirectionalLightShadowMap::default().size, |config| config.size)
        as f32;
    for (entity, rig, lights, spikes, layers) in &rigs {
        let Ok(rig_transform) = transforms.p0().compute_global_transform(entity) else { continue };
        let sphere = match rig.subject {
            Subject::Scene => compute_bounding_sphere(casters.iter()),
            Subject::Entity(root) => compute_bounding_sphere(
                casters.iter_many(iter_self_and_descendants(root, &children)).matched(),
            ),
            Subject::Sphere(radius) => Some((rig_transform.translation(), radius)),
        };
        let Some((center, radius)) =
            sphere.filter(|(center, radius)| center.is_finite() && radius.is_normal())
        else {
            continue;
        };

        let mut spotlights = transforms.p1();
        for light in lights.iter() {
            let Ok((&RigLight(index), mut spotlight, mut transform, mut light_layers)) =
                spotlights.get_mut(light)
            else {
                continue;
            };
            let Some(config) = rig.lamps.get(index) else { continue };
            let (fitted, distance) = rig.fit_spotlight(config, radius.abs(), shadow_map_size);
            let fitted = SpotLight {
                intensity: fitted.intensity * spikes.map_or(1.0, Spikes::gain),
                ..fitted
            };
            if spotlight.reflect_partial_eq(&fitted) != Some(true) {
                *spotlight = fitted;
            }

            let rotation = rig_transform.rotation()
                * Quat::from_euler(EulerRot::YXZ, config.azimuth, -config.elevation, 0.0);
            let world_transform =
                Transform::from_translation(center + rotation * Vec3::Z * distance)
                    .with_rotation(rotation);
            transform
                .set_if_neq(GlobalTransform::from(world_transform).reparented_to(&rig_transform));
            light_layers.set_if_neq(layers.cloned().unwrap_or_default());
        }
    }
}

/// Returns the centre and radius of a sphere that bounds the visible `meshes`.
fn compute_bounding_sphere<'a>(
    meshes: impl Iterator<Item = (&'a Aabb, &'a GlobalTransform, &'a InheritedVisibility)>,
) -> Option<(Vec3, f32)> {
    let boxes = meshes.filter(|(.., visible)| visible.get()).map(|(bounds, transform, _)| {
        let affine = transform.affine();
        Aabb3d::new(
            affine.transform_point3a(bounds.center),
            affine.matrix3.abs() * bounds.half_extents,
        )
    });
    boxes
        .reduce(|a, b| a.merge(&b))
        .map(|bounds| (bounds.center().into(), bounds.half_size().length()))
}
