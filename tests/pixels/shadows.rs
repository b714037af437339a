//! Tests `ShadowRig` shadows, and compares the Shadebox shadow filter with Bevy's.

use bevy::{
    light::{DirectionalLightShadowMap, NotShadowCaster},
    prelude::*,
};
use bevy_shadebox::prelude::*;

use crate::{fixture::*, formulas::*, materials::MaterialKind};

fn create_shadow_debug_surface() -> Surface {
    Surface { debug_view: Some(DebugView::Shadow), ..default() }
}

#[test]
fn shadow_rig_has_no_acne_or_detached_shadows_at_any_scale() {
    run_render_test(|fixture| {
        for size in [0.02, 1.0, 300.0] {
            fixture.clear();
            fixture.resize(200, 200);
            fixture.world_mut().insert_resource(DirectionalLightShadowMap::default());
            let camera = fixture.spawn_camera(look_at_origin_from(Vec3::Y * (4.0 * size + 0.2)));
            fixture.entity_mut(camera).insert(Projection::from(OrthographicProjection {
                far: 9.0 * size + 1.0,
                scale: size / 50.0,
                ..OrthographicProjection::default_3d()
            }));
            MaterialKind::Phong.spawn(
                fixture,
                Plane3d::new(Vec3::Y, Vec2::splat(2.0 * size)),
                create_shadow_debug_surface(),
                default(),
            );
            MaterialKind::Phong.spawn(
                fixture,
                Cuboid::from_length(size),
                create_shadow_debug_surface(),
                Transform::from_xyz(0.0, 0.5 * size, 0.0),
            );
            MaterialKind::Phong.spawn(
                fixture,
                create_sphere_mesh().scaled_by(Vec3::splat(0.5 * size)),
                create_shadow_debug_surface(),
                Transform::from_xyz(0.0, 0.5 * size, 1.3 * size),
            );
            let disabled_light =
                Lamp { azimuth: 0.0, elevation: 1.0, color: Color::WHITE, illuminance: 0.0 };
            let low_light = Lamp {
                azimuth: std::f32::consts::FRAC_PI_2,
                elevation: 0.45,
                illuminance: 1000.0,
                ..disabled_light
            };
            fixture.spawn(ShadowRig {
                lamps: [low_light, disabled_light, disabled_light],
                ..default()
            });
            let image = fixture.capture_frame();
            // The light comes from +x. The box spans pixels 75 to 125, and the sphere is below it
            // in the image.
            for (pixel, visibility) in image.iter() {
                let is_unoccluded = pixel.x > 127
                    || pixel.y < 55
                    || (101..118).contains(&pixel.x) && (156..174).contains(&pixel.y);
                assert!(
                    !is_unoccluded || visibility.x > 0.97,
                    "size {size}: shadow acne at pixel {pixel}, visibility is {visibility}"
                );
                let is_contact_region = (50..75).contains(&pixel.x) && (80..120).contains(&pixel.y);
                assert!(
                    !is_contact_region || visibility.x < 0.03,
                    "size {size}: detached shadow at pixel {pixel}, visibility is {visibility}"
                );
            }
        }
    });
}

#[test]
fn shadow_penumbra_matches_standard_material() {
    run_render_test(|fixture| {
        for kind in LIGHT_KINDS {
            let [standard, shadebox] = [false, true].map(|is_shadebox| {
                [true, false].map(|casts_shadows| {
                    fixture.clear();
                    fixture.resize(192, 192);
                    fixture.spawn_orthographic_camera(2.4);
                    TestLight::white(kind, Vec3::new(0.0, 4.0, 4.0)).spawn(fixture, casts_shadows);
                    fixture.spawn_mesh(
                        Sphere::new(0.4),
                        PhongMaterial::default(),
                        Transform::from_xyz(0.4, 2.0, 2.0),
                    );
                    for (x, width, angle) in
                        [(-0.3, 0.02, 0.0), (-0.5, 0.02, 0.3), (-0.1, 0.1, -0.8)]
                    {
                        fixture.spawn_mesh(
                            Cuboid::new(width, 1.2, width),
                            PhongMaterial::default(),
                            Transform::from_xyz(x, 2.0, 2.0)
                                .with_rotation(Quat::from_rotation_z(angle)),
                        );
                    }
                    match is_shadebox {
                        true => MaterialKind::Phong.spawn(
                            fixture,
                            Rectangle::from_length(3.0),
                            default(),
                            default(),
                        ),
                        false => fixture.spawn_mesh(
                            Rectangle::from_length(3.0),
                            StandardMaterial::default(),
                            default(),
                        ),
                    };
                    fixture.capture_frame()
                })
            });
            let compute_visibility = |[shadowed, unshadowed]: &[harness::CapturedImage; 2]| {
                shadowed
                    .iter()
                    .zip(unshadowed.iter())
                    .map(|(a, b)| a.1.x / b.1.x)
                    .collect::<Vec<_>>()
            };
            let errors: Vec<_> = compute_visibility(&standard)
                .into_iter()
                .zip(compute_visibility(&shadebox))
                .filter(|(a, _)| (0.01..0.99).contains(a))
                .map(|(a, b)| (a - b).abs())
                .collect();
            let (max_error, mean_error) = (
                errors.iter().copied().fold(0.0, f32::max),
                errors.iter().sum::<f32>() / errors.len() as f32,
            );
            assert!(
                errors.len() > 500 && max_error < 0.15 && mean_error < 0.005,
                "{kind:?}: {} penumbra pixels, max error {max_error}, mean error {mean_error}",
                errors.len()
            );
        }
    });
}

#[test]
fn shadow_maps_stay_assigned_to_their_lights_as_lights_are_added_and_removed() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_orthographic_camera(5.0);
        fixture.entity_mut(camera).insert(create_coarse_cluster_config());
        let floor =
            MaterialKind::Phong.spawn(fixture, Rectangle::from_length(6.0), default(), default());
        fixture.entity_mut(floor).insert(NotShadowCaster);
        fixture.spawn_mesh(
            Sphere::new(0.5),
            create_emissive_material(Vec3::ZERO),
            Transform::from_xyz(0.0, 0.0, 1.2),
        );
        let positions =
            [Vec3::new(4.0, 0.0, 5.0), Vec3::new(-3.0, 3.0, 5.0), Vec3::new(-2.0, -4.0, 5.0)];
        let spot_lights = [0, 1, 2].map(|channel| TestLight {
            kind: LightKind::Spot,
            position: positions[channel],
            color: Vec3::AXES[channel],
        });
        let single_light_images = spot_lights.map(|spot_light| {
            let light = spot_light.spawn(fixture, true);
            let image = fixture.capture_frame();
            fixture.world_mut().despawn(light);
            image
        });
        let assert_lighting = |fixture: &mut RenderFixture, label: &str, channel_mask: Vec3| {
            let compute_expected = |pixel: UVec2| {
                channel_mask
                    * single_light_images
                        .iter()
                        .map(|image| image.get_pixel(pixel.x, pixel.y))
                        .sum::<Vec3>()
            };
            assert_pixels_match(label, &fixture.capture_frame(), 1.5, |pixel| {
                Some(compute_expected(pixel))
            });
        };

        let create_black_light =
            |kind| TestLight { kind, position: Vec3::splat(3.0), color: Vec3::ZERO };
        create_black_light(LightKind::Spot).spawn(fixture, false);
        let [red, green, _] = spot_lights.map(|spot_light| spot_light.spawn(fixture, true));
        create_black_light(LightKind::Point).spawn(fixture, false);
        assert_lighting(fixture, "all lights", Vec3::ONE);
        fixture.entity_mut(green).insert(Visibility::Hidden);
        assert_lighting(fixture, "green hidden", Vec3::new(1.0, 0.0, 1.0));
        fixture.entity_mut(green).insert(Visibility::Visible);
        fixture.world_mut().despawn(red);
        assert_lighting(fixture, "red despawned", Vec3::new(0.0, 1.0, 1.0));
        spot_lights[0].spawn(fixture, true);
        assert_lighting(fixture, "red respawned", Vec3::ONE);
        let directional_light = create_black_light(LightKind::Directional).spawn(fixture, true);
        assert_lighting(fixture, "directional light spawned", Vec3::ONE);
        fixture.world_mut().despawn(directional_light);
        assert_lighting(fixture, "directional light despawned", Vec3::ONE);
    });
}
