//! Tests dynamic cubemap captures through their reflection in a mirror material.

use std::f32::consts::FRAC_1_PI;

use bevy::{
    camera::{
        primitives::{Aabb, CUBE_MAP_FACES},
        visibility::{NoAutoAabb, NoFrustumCulling, RenderLayers},
    },
    light::{CascadeShadowConfig, NotShadowCaster, NotShadowReceiver},
    pbr::ViewLightEntities,
    prelude::*,
    render::RenderApp,
};
use bevy_shadebox::{cubemap::CaptureCamera, prelude::*};

use crate::{
    cubemaps::{assert_sphere_pixels_match, create_skybox, direction_to_color},
    fixture::*,
    formulas::*,
    materials::MaterialKind,
};

#[test]
fn captured_cubemap_matches_skybox() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_camera(look_at_origin_from(Vec3::new(-1.0, 1.0, 2.8)));
        let skybox = create_skybox(fixture, Quat::IDENTITY);
        fixture.entity_mut(camera).insert(skybox);
        // The material is double-sided, so the capture would contain the sphere's interior if the
        // probe's mesh were not excluded.
        let material = FresnelMaterial {
            surface: Surface { sides: Sides::Both, ..default() },
            ..FresnelMaterial::mirror()
        };
        let mirror = fixture.spawn_mesh(
            create_sphere_mesh(),
            material,
            Transform::from_rotation(Quat::from_rotation_x(1.0)),
        );
        fixture
            .entity_mut(mirror)
            .insert(DynamicCubemap { resolution: 64, ..CaptureMode::Once.into() });
        fixture.capture_frame();
        assert_sphere_pixels_match(fixture, camera, "capture", |ray, normal| {
            Some(direction_to_color(ray.reflect(normal)))
        });

        let image = Some(fixture.entity_mut(mirror).get::<DynamicCubemap>().unwrap().image.clone());
        fixture.entity_mut(mirror).insert(Visibility::Hidden);
        let original = fixture.capture_frame();
        fixture.entity_mut(camera).get_mut::<Skybox>().unwrap().image = image;
        assert_eq!(differing_pixel_fraction(&original, &fixture.capture_frame(), 2.0), 0.0);
    });
}

#[test]
fn reflected_markers_have_expected_positions_and_hdr_values() {
    run_render_test(|fixture| {
        fixture.resize(160, 160);
        fixture.spawn_orthographic_camera(2.0);
        let markers: Vec<_> = (1..)
            .zip(&CUBE_MAP_FACES)
            .map(|(face_number, face)| {
                (
                    (face.target + 0.5 * face.up + 0.3 * face.target.cross(face.up)).normalize(),
                    4.0 * face_number as f32,
                )
            })
            .collect();
        for &(direction, intensity) in &markers {
            fixture.spawn_mesh(
                Sphere::new(12.0),
                create_emissive_material(Vec3::splat(intensity)),
                Transform::from_translation(40.0 * direction),
            );
        }
        let mirror = fixture.spawn_mesh(create_sphere_mesh(), FresnelMaterial::mirror(), default());
        fixture.entity_mut(mirror).insert(DynamicCubemap::default());
        fixture.capture_frame();
        let image = fixture.capture_frame();
        for (direction, intensity) in markers {
            let normal = (direction + Vec3::Z).normalize();
            let actual =
                image.get_pixel((80.0 + 80.0 * normal.x) as u32, (80.0 - 80.0 * normal.y) as u32).x;
            assert!(
                (actual / intensity - 1.0).abs() < 0.02,
                "marker at {direction} is {actual}, expected {intensity}"
            );
        }
        assert_eq!(image.get_pixel(80, 80), Vec3::ZERO);
    });
}

#[test]
fn mutual_reflections_do_not_accumulate_brightness() {
    run_render_test(|fixture| {
        fixture.resize(32, 32);
        let camera = fixture.spawn_orthographic_camera(4.5);
        let skybox = create_skybox(fixture, Quat::IDENTITY);
        fixture.entity_mut(camera).insert(skybox);
        for x in [-1.05, 1.05] {
            let mirror = fixture.spawn_mesh(
                Sphere::new(1.0),
                FresnelMaterial::mirror(),
                Transform::from_xyz(x, 0.0, 0.0),
            );
            fixture.entity_mut(mirror).insert(DynamicCubemap { resolution: 16, ..default() });
        }
        fixture.capture_frame();
        (0..24).for_each(|_| fixture.step_frame());
        let initial_mean = compute_mean_color(&fixture.offscreen.read_image());
        (0..300).for_each(|_| fixture.step_frame());
        assert!(
            (compute_mean_color(&fixture.offscreen.read_image()) / initial_mean - 1.0)
                .abs()
                .max_element()
                < 0.01
        );
    });
}

#[test]
fn capture_includes_directional_shadow_cast_by_probe_mesh() {
    run_render_test(|fixture| {
        fixture.resize(96, 96);
        let camera = fixture.spawn_camera(look_at_origin_from(3.0 * Vec3::Z));
        let to_light = Vec3::new(-0.6, 0.64, -0.48);
        fixture.spawn_directional_light(to_light, true);
        MaterialKind::Phong.spawn(
            fixture,
            Plane3d::new(Vec3::Y, Vec2::splat(30.0)),
            default(),
            Transform::from_xyz(0.0, -3.0, 0.0),
        );
        let mirror = fixture.spawn_mesh(create_sphere_mesh(), FresnelMaterial::mirror(), default());
        fixture.entity_mut(mirror).insert((
            DynamicCubemap::from(CaptureMode::AllFaces),
            RenderLayers::from_layers(&[0, 3]),
        ));
        fixture.capture_frame();
        let (image, get_ray) = (fixture.capture_frame(), fixture.create_ray_generator(camera));
        let mut shadowed_count = 0;
        for (pixel, color) in image.iter() {
            let reflected = intersect_unit_sphere(get_ray(pixel), 0.3)
                .map(|normal| get_ray(pixel).direction.reflect(normal));
            let Some(floor_point) =
                reflected.filter(|ray| ray.y < -0.3).map(|ray| ray * -3.0 / ray.y)
            else {
                continue;
            };
            let axis_distance = floor_point.reject_from(to_light).length();
            assert!(axis_distance > 0.6 || color.x < 0.05, "pixel {pixel} is lit, expected shadow");
            assert!(
                axis_distance < 1.5 || (color.x - 0.64).abs() < 0.03,
                "pixel {pixel} is {color}, expected 0.64"
            );
            shadowed_count += u32::from(axis_distance <= 0.6);
        }
        assert!(shadowed_count > 8);
        assert_eq!(fixture.entity_mut(mirror).get(), Some(&RenderLayers::from_layers(&[0, 3])));
    });
}

/// Returns the number of directional light cascades rendered for captures in the last frame.
fn count_rendered_cascades(fixture: &mut RenderFixture) -> usize {
    let render_world = fixture.offscreen.app.sub_app_mut(RenderApp).world_mut();
    let mut views = render_world.query_filtered::<&ViewLightEntities, With<CaptureCamera>>();
    views.iter(render_world).map(|cascades| cascades.lights.len()).sum()
}

/// Spawns a mirror sphere that reflects a wall behind the camera at z = `depth`, with an occluder's
/// shadow at the wall's centre. Returns the camera, mirror and wall entities.
fn spawn_mirror_and_wall(fixture: &mut RenderFixture, depth: f32, to_light: Vec3) -> [Entity; 3] {
    fixture.clear();
    let camera = fixture.spawn_orthographic_camera(2.0);
    let light = fixture.spawn_directional_light(to_light, true);
    fixture.entity_mut(light).insert(CascadeShadowConfig::default());
    let (wall_center, wall) =
        (depth * Vec3::Z, Plane3d::new(Vec3::NEG_Z, Vec2::splat(0.6 * depth)));
    let wall = MaterialKind::Phong.spawn(
        fixture,
        wall,
        default(),
        Transform::from_translation(wall_center),
    );
    let occluder_transform = Transform::from_translation(wall_center + 3.0 * depth * to_light);
    let occluder = fixture.spawn_mesh(
        Sphere::new(0.2 * depth),
        create_emissive_material(Vec3::ZERO),
        occluder_transform,
    );
    fixture.entity_mut(occluder).insert(NotShadowReceiver);
    let mirror = fixture.spawn_mesh(create_sphere_mesh(), FresnelMaterial::mirror(), default());
    fixture.entity_mut(mirror).insert(DynamicCubemap { resolution: 64, ..default() });
    [camera, mirror, wall]
}

fn assert_wall_is_shadowed(fixture: &mut RenderFixture, label: &str, expected_lit: f32) {
    fixture.capture_frame();
    (0..12).for_each(|_| fixture.step_frame());
    let image = fixture.offscreen.read_image();
    let (shadowed_value, lit_value) = (image.get_pixel(32, 32).x, image.get_pixel(38, 32).x);
    assert!(
        shadowed_value < 0.01,
        "{label}: shadowed pixel is {shadowed_value}, expected below 0.01"
    );
    assert!(
        (lit_value - expected_lit).abs() < 0.02,
        "{label}: lit pixel is {lit_value}, expected {expected_lit}"
    );
}

const TO_LIGHT_BEHIND_MIRROR: Vec3 = Vec3::new(0.0, 0.8, -0.6);

/// The default cascades end at 10, 24.7, 60.8 and 150, and each fades over its last fifth.
#[test]
fn capture_renders_only_sampled_cascades() {
    run_render_test(|fixture| {
        let cases = [(7.0, 1), (9.9, 2), (11.5, 1), (24.0, 2), (30.0, 1), (60.0, 2), (99.0, 1)];
        for (depth, cascade_count) in cases {
            let [_, mirror, _] = spawn_mirror_and_wall(fixture, depth, TO_LIGHT_BEHIND_MIRROR);
            assert_wall_is_shadowed(fixture, &format!("one face at depth {depth}"), 0.6);
            fixture.entity_mut(mirror).get_mut::<DynamicCubemap>().unwrap().mode =
                CaptureMode::AllFaces;
            assert_wall_is_shadowed(fixture, &format!("all faces at depth {depth}"), 0.6);
            assert_eq!(
                count_rendered_cascades(fixture),
                cascade_count,
                "cascade count at depth {depth}"
            );
        }
    });
}

#[test]
fn capture_shadows_meshes_outside_their_aabb() {
    run_render_test(|fixture| {
        for (bounds_offset, is_culling_disabled) in [(2.0, false), (-15.0, true)] {
            let [.., wall] = spawn_mirror_and_wall(fixture, 24.0, TO_LIGHT_BEHIND_MIRROR);
            let bounds = Aabb { center: bounds_offset * Vec3A::Z, half_extents: Vec3A::ZERO };
            fixture.entity_mut(wall).insert((NoAutoAabb, bounds));
            if is_culling_disabled {
                fixture.entity_mut(wall).insert(NoFrustumCulling);
            }
            assert_wall_is_shadowed(fixture, &format!("bounds offset by {bounds_offset}"), 0.6);
        }
    });
}

#[test]
fn capture_shadows_fog_scattering_in_front_of_non_receiver_mesh() {
    run_render_test(|fixture| {
        let to_light = Vec3::new(0.0, 0.8, 0.6);
        let [camera, _, wall] = spawn_mirror_and_wall(fixture, 30.0, to_light);
        fixture.entity_mut(wall).insert((NotShadowReceiver, NotShadowCaster));
        fixture.entity_mut(camera).insert(DistanceFog {
            color: Color::BLACK,
            directional_light_color: LinearRgba::gray(FRAC_1_PI).into(),
            directional_light_exponent: 0.001,
            falloff: FogFalloff::Linear { start: 20.0, end: 21.0 },
        });
        assert_wall_is_shadowed(fixture, "fog", 1.0);
    });
}

#[test]
fn blur_samples_lower_resolution_mips() {
    run_render_test(|fixture| {
        let mut measure_contrast = |blur| {
            fixture.clear();
            fixture.spawn_orthographic_camera(1.0);
            fixture.spawn_mesh(
                Sphere::new(2.0),
                create_emissive_material(Vec3::ONE),
                Transform::from_xyz(0.0, 0.0, 12.0),
            );
            let mirror = fixture.spawn_mesh(
                create_sphere_mesh(),
                FresnelMaterial { blur, ..FresnelMaterial::mirror() },
                default(),
            );
            fixture.entity_mut(mirror).insert(DynamicCubemap { resolution: 64, ..default() });
            fixture.capture_frame();
            let image = fixture.capture_frame();
            (image.get_pixel(32, 32).x, image.get_pixel(44, 32).x)
        };
        let (sharp, blurred) = (measure_contrast(0.0), measure_contrast(0.8));
        assert!(
            sharp.0 > 0.99 && sharp.1 == 0.0 && blurred.0 < 0.3 && blurred.1 > 0.01,
            "sharp samples are {sharp:?}, blurred samples are {blurred:?}"
        );
    });
}
