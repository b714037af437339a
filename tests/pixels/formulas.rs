//! CPU reference implementations of the lighting formulas, written from their definitions.

use std::f32::consts::PI;

use bevy::prelude::*;

use crate::fixture::{RenderFixture, get_default_exposure, look_at_origin_from};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    Directional,
    Point,
    Spot,
}

pub const LIGHT_KINDS: [LightKind; 3] = [LightKind::Directional, LightKind::Point, LightKind::Spot];

/// A light directed at the origin, where a white surface that faces it renders as `color`.
#[derive(Clone, Copy, Debug)]
pub struct TestLight {
    pub kind: LightKind,
    pub position: Vec3,
    pub color: Vec3,
}

const SPOT_CONE_ANGLES: (f32, f32) = (0.45, 0.7);

impl TestLight {
    pub fn white(kind: LightKind, position: Vec3) -> Self {
        Self { kind, position, color: Vec3::ONE }
    }

    fn range(&self) -> f32 {
        4.0 * self.position.length()
    }

    pub fn spawn(&self, fixture: &mut RenderFixture, shadow_maps_enabled: bool) -> Entity {
        let (color, range) = (LinearRgba::from_vec3(self.color).into(), self.range());
        let intensity = 4.0 * PI * PI * self.position.length_squared() / get_default_exposure();
        match self.kind {
            LightKind::Directional => {
                let light = fixture.spawn_directional_light(self.position, shadow_maps_enabled);
                fixture.entity_mut(light).get_mut::<DirectionalLight>().unwrap().color = color;
                light
            }
            LightKind::Point => fixture.spawn((
                PointLight { color, intensity, range, shadow_maps_enabled, ..default() },
                look_at_origin_from(self.position),
            )),
            LightKind::Spot => {
                let light = SpotLight {
                    color,
                    intensity,
                    range,
                    shadow_maps_enabled,
                    inner_angle: SPOT_CONE_ANGLES.0,
                    outer_angle: SPOT_CONE_ANGLES.1,
                    ..default()
                };
                fixture.spawn((light, look_at_origin_from(self.position)))
            }
        }
    }

    /// Returns the direction from `point` to the light, and the exposed radiance divided by π.
    pub fn compute_incident_light(&self, point: Vec3) -> (Vec3, Vec3) {
        if self.kind == LightKind::Directional {
            return (self.position.normalize(), self.color);
        }
        let (to_light, distance) = (self.position - point).normalize_and_length();
        let range_attenuation = (1.0 - (distance / self.range()).powi(4)).max(0.0).powi(2);
        let cone_factor = (to_light.dot(self.position.normalize()) - SPOT_CONE_ANGLES.1.cos())
            / (SPOT_CONE_ANGLES.0.cos() - SPOT_CONE_ANGLES.1.cos());
        let spot_attenuation =
            if self.kind == LightKind::Spot { cone_factor.clamp(0.0, 1.0).powi(2) } else { 1.0 };
        (
            to_light,
            self.color * range_attenuation * spot_attenuation * self.position.length_squared()
                / (distance * distance),
        )
    }
}

/// Returns one light of each kind, each with a different colour.
pub fn create_test_lights() -> [TestLight; 3] {
    [
        TestLight {
            kind: LightKind::Directional,
            position: Vec3::new(-1.0, 0.5, 1.2),
            color: Vec3::new(0.35, 0.3, 0.1),
        },
        TestLight {
            kind: LightKind::Point,
            position: Vec3::new(0.8, 0.9, 2.0),
            color: Vec3::new(0.1, 0.25, 0.3),
        },
        TestLight {
            kind: LightKind::Spot,
            position: Vec3::new(0.3, -0.8, 1.8),
            color: Vec3::new(0.3, 0.1, 0.2),
        },
    ]
}

pub fn spawn_test_lights(fixture: &mut RenderFixture) {
    for light in create_test_lights() {
        light.spawn(fixture, false);
    }
}

pub fn compute_blinn_cosine(normal: Vec3, to_light: Vec3, to_view: Vec3) -> f32 {
    normal.dot((to_light + to_view).normalize()).max(0.0)
}

pub fn compute_phong_cosine(normal: Vec3, to_light: Vec3, to_view: Vec3) -> f32 {
    (2.0 * normal.dot(to_light) * normal - to_light).dot(to_view).max(0.0)
}

/// Returns the point where `ray` intersects the plane z = 0.
pub fn intersect_xy_plane(ray: Ray3d) -> Vec3 {
    ray.get_point(-ray.origin.z / ray.direction.z)
}

/// Returns the normal where `ray` intersects the unit sphere, or `None` unless the cosine of the
/// angle of incidence exceeds `min_cosine`.
pub fn intersect_unit_sphere(ray: Ray3d, min_cosine: f32) -> Option<Vec3> {
    let closest_point = ray.origin.reject_from_normalized(*ray.direction);
    let half_chord = (1.0 - closest_point.length_squared()).sqrt();
    (half_chord > min_cosine).then(|| closest_point - half_chord * ray.direction)
}

pub fn create_sphere_mesh() -> Mesh {
    Sphere::new(1.0).mesh().ico(24).unwrap()
}

pub const DIFFUSE: Vec3 = Vec3::new(0.8, 0.5, 0.3);
pub const SPECULAR: Vec3 = Vec3::new(0.4, 0.6, 0.7);

pub fn linear_to_color(linear: Vec3) -> Color {
    LinearRgba::from_vec3(linear).into()
}

pub fn compute_direct_lighting(
    lights: &[TestLight],
    point: Vec3,
    normal: Vec3,
    compute_weights: impl Fn(Vec3) -> Vec3,
) -> Vec3 {
    let front_facing_lights = lights
        .iter()
        .map(|light| light.compute_incident_light(point))
        .filter(|(to_light, _)| normal.dot(*to_light) > 0.0);
    front_facing_lights.map(|(to_light, radiance)| radiance * compute_weights(to_light)).sum()
}
