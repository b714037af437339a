//! Tests the Phong shading model and the behaviour that all materials share with it.

use bevy::{light::NotShadowReceiver, prelude::*, render::render_resource::*};
use bevy_shadebox::prelude::*;

use crate::{fixture::*, formulas::*, materials::MaterialKind};

#[test]
fn phong_and_blinn_match_reference_formulas() {
    run_render_test(|fixture| {
        let (ambient, emissive) = (Vec3::new(0.1, 0.9, 0.5), Vec3::new(0.02, 0.0, 0.03));
        for (model, compute_cosine) in [
            (HighlightModel::BlinnPhong, compute_blinn_cosine as fn(_, _, _) -> _),
            (HighlightModel::Phong, compute_phong_cosine),
        ] {
            fixture.clear();
            fixture.set_ambient_light(0.1);
            let camera = fixture.spawn_camera(look_at_origin_from(Vec3::new(0.5, 0.2, 3.0)));
            spawn_test_lights(fixture);
            let surface = Surface {
                ambient: Some(linear_to_color(ambient)),
                emissive: LinearRgba::from_vec3(emissive),
                ..linear_to_color(DIFFUSE).into()
            };
            let highlight = Highlight { model, ..Highlight::new(linear_to_color(SPECULAR), 30.0) };
            fixture.spawn_mesh(
                Rectangle::from_length(9.0),
                PhongMaterial { surface, highlight, ..default() },
                default(),
            );
            let (image, get_ray) = (fixture.capture_frame(), fixture.create_ray_generator(camera));
            assert_pixels_match(model, &image, 2.0, |pixel| {
                let compute_weights = |to_light: Vec3| {
                    DIFFUSE * to_light.z
                        + SPECULAR
                            * compute_cosine(Vec3::Z, to_light, -*get_ray(pixel).direction).powi(30)
                };
                Some(
                    0.1 * ambient
                        + emissive
                        + compute_direct_lighting(
                            &create_test_lights(),
                            intersect_xy_plane(get_ray(pixel)),
                            Vec3::Z,
                            compute_weights,
                        ),
                )
            });
        }
    });
}

#[test]
fn uniform_and_clustered_light_lists_match_and_respect_render_layers() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_camera(look_at_origin_from(3.0 * Vec3::Z));
        fixture.entity_mut(camera).insert(create_coarse_cluster_config());
        spawn_test_lights(fixture);
        fixture.spawn_mesh(create_sphere_mesh(), PhongMaterial::default(), default());
        let few_lights_image = fixture.capture_frame();
        // A `RectLight` is ignored, although Bevy includes it in the same list as the other lights.
        fixture.spawn((
            RectLight { width: 0.2, height: 0.01, ..default() },
            look_at_origin_from(2.0 * Vec3::Z),
        ));
        assert_eq!(differing_pixel_fraction(&few_lights_image, &fixture.capture_frame(), 1.0), 0.0);
        let other_layer_light =
            TestLight::white(LightKind::Point, 2.0 * Vec3::Z).spawn(fixture, false);
        fixture
            .entity_mut(other_layer_light)
            .insert(bevy::camera::visibility::RenderLayers::layer(4));
        let other_layer_image = fixture.capture_frame();
        for x in 0..40 {
            TestLight {
                kind: LightKind::Point,
                position: Vec3::new(x as f32, 0.0, 2.0),
                color: Vec3::ZERO,
            }
            .spawn(fixture, false);
        }
        assert_eq!(
            differing_pixel_fraction(&other_layer_image, &fixture.capture_frame(), 1.0),
            0.0
        );
        fixture.world_mut().despawn(other_layer_light);
        assert_eq!(differing_pixel_fraction(&few_lights_image, &fixture.capture_frame(), 1.0), 0.0);
    });
}

#[test]
fn surface_is_black_without_lights_and_ambient_only_ignores_lights() {
    run_render_test(|fixture| {
        fixture.world_mut().insert_resource(ClearColor(Color::WHITE));
        fixture.spawn_orthographic_camera(1.0);
        let quad =
            fixture.spawn_mesh(Rectangle::from_length(2.0), PhongMaterial::default(), default());
        assert_eq!(compute_mean_color(&fixture.capture_frame()), Vec3::ZERO);
        fixture.world_mut().despawn(quad);
        fixture.set_ambient_light(0.5);
        fixture.spawn_directional_light(Vec3::Z, false);
        fixture.spawn_mesh(
            Rectangle::from_length(2.0),
            PhongMaterial::ambient_only(linear_to_color(DIFFUSE)),
            default(),
        );
        assert_pixels_match("ambient", &fixture.capture_frame(), 1.0, |_| Some(0.5 * DIFFUSE));
    });
}

#[test]
fn diffuse_luminance_matches_rough_standard_material() {
    run_render_test(|fixture| {
        let mut measure_luminance = |spawn: &dyn Fn(&mut RenderFixture) -> Entity| {
            fixture.clear();
            fixture.spawn_camera(look_at_origin_from(4.0 * Vec3::Z));
            spawn_test_lights(fixture);
            spawn(fixture);
            LinearRgba::from_vec3(compute_mean_color(&fixture.capture_frame())).luminance()
        };
        let standard = measure_luminance(&|fixture| {
            fixture.spawn_mesh(
                create_sphere_mesh(),
                StandardMaterial { perceptual_roughness: 1.0, ..linear_to_color(DIFFUSE).into() },
                default(),
            )
        });
        for material_kind in [MaterialKind::Phong, MaterialKind::Gouraud, MaterialKind::Toon] {
            let actual = measure_luminance(&|fixture| {
                material_kind.spawn(
                    fixture,
                    create_sphere_mesh(),
                    linear_to_color(DIFFUSE).into(),
                    default(),
                )
            });
            assert!(
                (actual / standard - 1.0).abs() < 0.1,
                "{material_kind:?}: luminance is {actual}, expected {standard}"
            );
        }
    });
}

#[test]
fn every_texture_contributes_in_linear_and_srgb_formats() {
    run_render_test(|fixture| {
        for format in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb] {
            fixture.clear();
            fixture.spawn_orthographic_camera(1.0);
            fixture.set_ambient_light(0.3);
            let to_light = Vec3::new(0.5, 0.2, 1.0).normalize();
            fixture.spawn_directional_light(to_light, false);
            let mut create_data_texture = |bytes: [u8; 3]| {
                Some(fixture.add_asset(create_image([1, 1], [&bytes[..], &[255]].concat(), format)))
            };
            let (normal_texture, occlusion_texture, exponent_texture) = (
                create_data_texture([166, 102, 245]),
                create_data_texture([102, 0, 0]),
                create_data_texture([20, 0, 0]),
            );
            let mut create_solid_texture =
                |color: Vec3| Some(fixture.create_texture([1, 1], |_| color.extend(1.0)));
            let surface = Surface {
                color_texture: create_solid_texture(DIFFUSE),
                emissive: LinearRgba::WHITE,
                emissive_texture: create_solid_texture(Vec3::new(0.0, 0.1, 0.0)),
                normal_texture,
                normal_scale: 0.5,
                flip_normal_y: true,
                occlusion_texture,
                ..default()
            };
            let highlight = Highlight {
                color_texture: create_solid_texture(SPECULAR),
                tinted: true,
                ..Highlight::from_exponent_map(exponent_texture.unwrap())
            };
            fixture.spawn_mesh(
                Rectangle::from_length(2.0),
                PhongMaterial { surface, highlight, ..default() },
                default(),
            );

            let normal = ((Vec3::new(166.0, 102.0, 245.0) / 127.5 - 1.0)
                * Vec3::new(0.5, -0.5, 1.0))
            .normalize();
            let specular =
                0.6 * SPECULAR * compute_phong_cosine(normal, to_light, Vec3::Z).powi(20);
            assert!(specular.min_element() > 0.02);
            assert_pixels_match(format, &fixture.capture_frame(), 2.0, |_| {
                Some(DIFFUSE * (0.3 * 0.4 + normal.dot(to_light) + specular) + 0.1 * Vec3::Y)
            });
        }
    });
}

#[test]
fn debug_views_output_expected_values() {
    run_render_test(|fixture| {
        let to_light = Vec3::new(0.0, 0.6, 0.8);
        let views: [(DebugView, fn(Vec2) -> Vec3); 8] = [
            (DebugView::Normal, |_| Vec3::new(0.5, 0.5, 1.0)),
            (DebugView::Position { range: 8.0 }, |uv| {
                0.5 + Vec3::new(uv.x - 0.5, 0.5 - uv.y, -2.5) / 8.0
            }),
            (DebugView::Depth { range: 8.0 }, |_| Vec3::splat(5.0 / 8.0)),
            (DebugView::Uv, |uv| uv.extend(0.0)),
            (DebugView::Ambient, |_| 0.2 * DIFFUSE),
            (DebugView::Diffuse, |_| 0.8 * DIFFUSE),
            (DebugView::Specular, |_| 0.9 * SPECULAR),
            (DebugView::Shadow, |_| Vec3::ONE),
        ];
        for (view, expected) in views {
            fixture.clear();
            fixture.spawn_orthographic_camera(2.0);
            fixture.set_ambient_light(0.2);
            fixture.spawn_directional_light(to_light, false);
            let surface = Surface {
                debug_view: Some(view),
                emissive: LinearRgba::RED,
                ..linear_to_color(DIFFUSE).into()
            };
            fixture.spawn_mesh(
                Rectangle::from_length(2.0),
                PhongMaterial {
                    surface,
                    highlight: Highlight::new(linear_to_color(SPECULAR), 2.0),
                    ..default()
                },
                default(),
            );
            assert_pixels_match(view, &fixture.capture_frame(), 2.0, |pixel| {
                Some(expected((pixel.as_vec2() + 0.5) / 64.0))
            });
        }
    });
}

#[test]
fn shadow_does_not_attenuate_ambient_or_other_lights() {
    run_render_test(|fixture| {
        for (material_kind, kind) in [
            (MaterialKind::Gouraud, LightKind::Spot),
            (MaterialKind::Gouraud, LightKind::Directional),
            (MaterialKind::Toon, LightKind::Point),
            (MaterialKind::Phong, LightKind::Spot),
        ] {
            fixture.clear();
            fixture.spawn_orthographic_camera(1.0);
            fixture.set_ambient_light(0.1);
            TestLight { kind, position: Vec3::new(6.0, 0.0, 6.0), color: Vec3::X }
                .spawn(fixture, true);
            TestLight {
                kind: LightKind::Spot,
                position: Vec3::new(-6.0, 0.0, 6.0),
                color: Vec3::Y,
            }
            .spawn(fixture, true);
            TestLight {
                kind: LightKind::Point,
                position: Vec3::new(0.0, 6.0, 6.0),
                color: Vec3::Z,
            }
            .spawn(fixture, false);
            let quad =
                material_kind.spawn(fixture, Rectangle::from_length(1.0), default(), default());
            fixture.spawn_mesh(
                Cuboid::from_length(1.0),
                PhongMaterial::default(),
                Transform::from_xyz(2.0, 0.0, 2.0),
            );
            let lit_value = 0.1 + 0.5_f32.sqrt();
            assert!(
                max_srgb_difference(
                    fixture.capture_frame().get_pixel(32, 32),
                    Vec3::new(0.1, lit_value, lit_value)
                ) < 3.0,
                "{material_kind:?} under {kind:?}"
            );
            fixture.entity_mut(quad).insert(NotShadowReceiver);
            assert!(
                max_srgb_difference(
                    fixture.capture_frame().get_pixel(32, 32),
                    Vec3::splat(lit_value)
                ) < 3.0,
                "{material_kind:?} under {kind:?}, with NotShadowReceiver"
            );
        }
    });
}

#[test]
fn degenerate_inputs_produce_no_nan() {
    run_render_test(|fixture| {
        fixture.resize(65, 65);
        fixture.spawn_orthographic_camera(2.0);
        fixture.set_ambient_light(0.1);
        for transform in [
            Transform::from_xyz(0.0, 0.0, 0.0),
            Transform::from_xyz(-0.5, 0.5, 0.0),
            Transform::from_xyz(0.5, 0.5, 1e-4),
        ] {
            fixture.spawn((PointLight::default(), transform));
            fixture
                .spawn((SpotLight { inner_angle: 0.3, outer_angle: 0.3, ..default() }, transform));
        }
        fixture.spawn_directional_light(Vec3::NEG_Z, false);
        let highlight = Highlight::new(Color::WHITE, 0.0);
        let surface = Surface {
            normal_texture: Some(fixture.create_texture([1, 1], |_| Vec4::splat(0.5))),
            ..default()
        };
        let quad = Mesh::from(Rectangle::from_length(1.0));
        for mesh in [
            quad.clone(),
            quad.with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::ZERO; 4]),
        ] {
            let entities = [
                fixture.spawn_mesh(
                    mesh.clone(),
                    PhongMaterial {
                        highlight: highlight.clone(),
                        surface: surface.clone(),
                        ..default()
                    },
                    Transform::from_xyz(-0.5, 0.5, 0.0),
                ),
                fixture.spawn_mesh(
                    mesh.clone(),
                    GouraudMaterial { highlight: highlight.clone(), ..default() },
                    Transform::from_xyz(0.5, 0.5, 0.0),
                ),
                fixture.spawn_mesh(
                    mesh.clone(),
                    ToonMaterial {
                        highlight: highlight.clone(),
                        ..ToonMaterial::cel(Color::WHITE)
                    },
                    Transform::from_xyz(-0.5, -0.5, 0.0),
                ),
                fixture.spawn_mesh(
                    mesh,
                    FresnelMaterial {
                        highlight: highlight.clone(),
                        eta: 9.0,
                        ..FresnelMaterial::glass()
                    },
                    Transform::from_xyz(0.5, -0.5, 0.0),
                ),
            ];
            let image = fixture.capture_frame();
            assert!(image.iter().all(|(_, color)| color.is_finite() && color.min_element() >= 0.0));
            assert!(compute_mean_color(&image).x > 0.05);
            entities.into_iter().for_each(|entity| fixture.entity_mut(entity).despawn());
        }
    });
}
