//! Compares reflection and refraction with rays traced on the CPU.

use bevy::{
    camera::primitives::CUBE_MAP_FACES, image::ImageSampler, prelude::*, render::render_resource::*,
};
use bevy_shadebox::prelude::*;

use crate::{fixture::*, formulas::*};

/// Creates a cubemap whose colour in each world-space direction is `compute_color(direction)`.
pub fn create_cubemap(
    fixture: &mut RenderFixture,
    compute_color: impl Fn(Vec3) -> Vec3,
) -> Handle<Image> {
    let handle = fixture.create_texture([32, 6 * 32], |texel| {
        let face = &CUBE_MAP_FACES[texel.y as usize / 32];
        let face_coordinates = ((texel % 32).as_vec2() + 0.5) / 16.0 - 1.0;
        compute_color(
            (face.target + face_coordinates.x * face.target.cross(face.up)
                - face_coordinates.y * face.up)
                .normalize(),
        )
        .extend(1.0)
    });
    let mut images = fixture.world_mut().resource_mut::<Assets<Image>>();
    let mut image = images.get_mut(&handle).unwrap();
    image.reinterpret_stacked_2d_as_array(6).unwrap();
    image.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    image.sampler = ImageSampler::linear();
    handle
}

/// Encodes `direction` as a colour, so that a sample identifies its lookup direction.
pub fn direction_to_color(direction: Vec3) -> Vec3 {
    0.55 + 0.45 * direction
}

pub fn create_skybox(fixture: &mut RenderFixture, rotation: Quat) -> Skybox {
    Skybox {
        image: Some(create_cubemap(fixture, direction_to_color)),
        brightness: 1.0 / get_default_exposure(),
        rotation,
    }
}

/// Asserts that the unit sphere's pixels match `expected(incident_direction, normal)`.
pub fn assert_sphere_pixels_match(
    fixture: &mut RenderFixture,
    camera: Entity,
    label: &str,
    expected: impl Fn(Vec3, Vec3) -> Option<Vec3>,
) {
    let (image, get_ray) = (fixture.capture_frame(), fixture.create_ray_generator(camera));
    assert_pixels_match(label, &image, 2.5, |pixel| {
        expected(*get_ray(pixel).direction, intersect_unit_sphere(get_ray(pixel), 0.25)?)
    });
}

#[test]
fn reflection_and_refraction_match_traced_rays() {
    run_render_test(|fixture| {
        for (eta, reflectivity) in [(0.6, 0.0), (0.98, 0.0), (0.6, 1.0), (1.5, 0.3)] {
            fixture.clear();
            let camera = fixture.spawn_camera(look_at_origin_from(Vec3::new(1.0, 1.5, 2.5)));
            let environment = create_cubemap(fixture, direction_to_color).into();
            fixture.spawn_mesh(
                create_sphere_mesh(),
                FresnelMaterial {
                    environment,
                    eta,
                    reflectivity: Reflectivity::Fixed(reflectivity),
                    ..FresnelMaterial::mirror()
                },
                default(),
            );
            assert_sphere_pixels_match(fixture, camera, &format!("η {eta}"), |ray, normal| {
                let (reflected, discriminant) =
                    (ray.reflect(normal), 1.0 - eta * eta * (1.0 - ray.dot(normal).powi(2)));
                let refracted =
                    if discriminant < 0.0 { reflected } else { ray.refract(normal, eta) };
                (discriminant.abs() > 0.05).then(|| {
                    direction_to_color(refracted).lerp(direction_to_color(reflected), reflectivity)
                })
            });
        }
    });
}

#[test]
fn fresnel_parameters_match_reference_formula() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_orthographic_camera(2.0);
        fixture.resize(128, 128);
        fixture.set_ambient_light(0.2);
        let (to_light, tint, rotation) =
            (Vec3::new(0.6, 0.0, 0.8), Vec3::new(1.0, 0.8, 0.6), Quat::from_rotation_y(0.9));
        fixture.spawn_directional_light(to_light, false);
        let material = FresnelMaterial {
            environment: Environment {
                rotation,
                ..create_cubemap(fixture, direction_to_color).into()
            },
            highlight: Highlight::new(Color::WHITE, 10.0),
            lit_amount: 0.3,
            environment_amount: 0.9,
            ambient_share: 0.5,
            diffuse_share: 0.25,
            reflectivity: Reflectivity::Schlick(0.1),
            eta: 0.7,
            dispersion: 0.1,
            tint: LinearRgba::from_vec3(tint).into(),
            shadow_reduction: 0.5,
            ..default()
        };
        fixture.spawn_mesh(create_sphere_mesh(), material, default());
        assert_sphere_pixels_match(fixture, camera, "Fresnel", |ray, normal| {
            let sample_environment =
                |direction: Vec3| direction_to_color(rotation.inverse() * direction);
            let refracted = Vec3::new(
                sample_environment(ray.refract(normal, 0.8)).x,
                sample_environment(ray.refract(normal, 0.7)).y,
                sample_environment(ray.refract(normal, 0.6)).z,
            );
            let environment = refracted.lerp(
                sample_environment(ray.reflect(normal)),
                0.1 + 0.9 * (1.0 - normal.z).powi(5),
            );
            let n_dot_l = normal.dot(to_light).max(0.0);
            let lighting = 0.5 * 0.2
                + 0.25 * n_dot_l
                + compute_blinn_cosine(normal, to_light, Vec3::Z).powi(10)
                    * f32::from(n_dot_l > 0.0);
            Some(0.3 * lighting + 0.9 * tint * (0.5 + 0.5 * n_dot_l) * environment)
        });
    });
}

#[test]
fn reflectance_matches_schlick_from_normal_to_grazing_incidence() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_camera(
            Transform::from_xyz(0.0, 1.0, 0.0).looking_to(Vec3::new(0.0, -1.0, -1.0), Vec3::Y),
        );
        fixture
            .entity_mut(camera)
            .insert(Projection::from(PerspectiveProjection { fov: 1.5, ..default() }));
        fixture.resize(64, 128);
        let environment: Environment =
            create_cubemap(fixture, |direction| Vec3::splat(f32::from(direction.y > -0.1))).into();
        let create_floor = || Plane3d::new(Vec3::Y, Vec2::splat(100.0));
        let glass = fixture.spawn_mesh(
            create_floor(),
            FresnelMaterial {
                environment: environment.clone(),
                reflectivity: Reflectivity::Schlick(0.04),
                ..FresnelMaterial::mirror()
            },
            default(),
        );
        let (image, get_ray) = (fixture.capture_frame(), fixture.create_ray_generator(camera));
        let compute_schlick = |f0: f32, pixel| {
            Some(Vec3::splat(f0 + (1.0 - f0) * (1.0 + get_ray(pixel).direction.y).powi(5)))
        };
        assert_pixels_match("glass", &image, 2.0, |pixel| compute_schlick(0.04, pixel));
        fixture.world_mut().despawn(glass);
        fixture.spawn_mesh(create_floor(), WaveMaterial { environment, ..default() }, default());
        assert_pixels_match("water", &fixture.capture_frame(), 2.0, |pixel| {
            compute_schlick(0.02, pixel)
        });
    });
}

#[test]
fn mirror_reflects_ambient_light_until_skybox_loads() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_orthographic_camera(1.0);
        fixture.set_ambient_light(0.5);
        let image = Some(fixture.world_mut().resource::<Assets<Image>>().reserve_handle());
        fixture.entity_mut(camera).insert(Skybox { image, ..default() });
        fixture.spawn_mesh(create_sphere_mesh(), FresnelMaterial::mirror(), default());
        assert_pixels_match("skybox not loaded", &fixture.capture_frame(), 1.0, |_| {
            Some(Vec3::splat(0.5))
        });
    });
}

#[test]
fn reflection_aligns_with_rotated_skybox() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_camera(look_at_origin_from(3.5 * Vec3::Z));
        let rotation = Quat::from_euler(EulerRot::YXZ, 1.0, 0.4, 0.0);
        let skybox = create_skybox(fixture, rotation);
        fixture.entity_mut(camera).insert(skybox);
        let skybox_only = fixture.capture_frame();
        let transparent_sphere = fixture.spawn_mesh(
            create_sphere_mesh(),
            FresnelMaterial {
                eta: 1.0,
                reflectivity: Reflectivity::Fixed(0.0),
                ..FresnelMaterial::mirror()
            },
            default(),
        );
        assert_eq!(differing_pixel_fraction(&skybox_only, &fixture.capture_frame(), 2.0), 0.0);
        fixture.world_mut().despawn(transparent_sphere);
        fixture.spawn_mesh(create_sphere_mesh(), FresnelMaterial::mirror(), default());
        assert_sphere_pixels_match(fixture, camera, "skybox", |ray, normal| {
            Some(direction_to_color(rotation.inverse() * ray.reflect(normal)))
        });
    });
}
