//! Bloom, and edge cases that both bloom and depth of field must handle.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    camera::{Viewport, visibility::RenderLayers},
    post_process::bloom::Bloom,
    prelude::*,
};
use bevy_shadebox::prelude::*;
use harness::CapturedImage;

use crate::fixture::*;

/// Resets the scene to an emissive square of `size` pixels and brightness `level` on a 256×256
/// target that is cleared to `background_level`. Returns the camera and the square.
fn setup_emitter_scene(
    fixture: &mut RenderFixture,
    size: f32,
    level: f32,
    background_level: f32,
) -> (Entity, Entity) {
    fixture.clear();
    fixture.resize(256, 256);
    fixture
        .world_mut()
        .insert_resource(ClearColor(LinearRgba::from_vec3(Vec3::splat(background_level)).into()));
    (
        fixture.spawn_orthographic_camera(256.0),
        fixture.spawn_mesh(
            Rectangle::from_length(size),
            create_emissive_material(Vec3::splat(level)),
            Transform::from_xyz(0.01, 0.01, 0.0),
        ),
    )
}

fn capture_with_effect(
    fixture: &mut RenderFixture,
    camera: Entity,
    effect: impl Bundle,
) -> CapturedImage {
    fixture.entity_mut(camera).insert(effect);
    fixture.capture_frame()
}

#[test]
fn values_below_the_knee_do_not_bloom() {
    run_render_test(|fixture| {
        for (level, expects_bloom) in [(0.49, false), (0.8, true)] {
            let (camera, _) = setup_emitter_scene(fixture, 40.0, level, 0.0);
            let without_bloom = fixture.capture_frame();
            assert_eq!(
                capture_with_effect(
                    fixture,
                    camera,
                    Glow { threshold: 1.0, knee: 0.5, ..default() }
                ) != without_bloom,
                expects_bloom
            );
        }
    });
}

#[test]
fn conserving_combine_mode_preserves_total_energy() {
    run_render_test(|fixture| {
        for (size, level, glow) in [
            (1.0, 3.0, Glow::SOFT),
            (1.0, 3.0, Glow::NATURAL),
            (2.0, 500.0, Glow::SOFT),
            (30.0, 4.0, Glow::SOFT),
        ] {
            let (camera, _) = setup_emitter_scene(fixture, size, level, 0.0);
            let without_bloom = fixture.capture_frame();
            let with_bloom =
                capture_with_effect(fixture, camera, Glow { intensity: 0.8, radius: 0.15, ..glow });
            assert!(
                (compute_mean_color(&with_bloom).x / compute_mean_color(&without_bloom).x - 1.0)
                    .abs()
                    < 0.02,
                "size {size}: mean with bloom is {}, expected {}",
                compute_mean_color(&with_bloom),
                compute_mean_color(&without_bloom)
            );
            assert!(with_bloom.get_pixel(128 + size as u32 / 2 + 3, 128).x > 1e-4 * level);
        }
    });
}

#[test]
fn classic_combine_mode_matches_its_formula() {
    run_render_test(|fixture| {
        let (camera, _) = setup_emitter_scene(fixture, 30.0, 3.0, 0.1);
        let classic = Glow { tint: LinearRgba::rgb(1.0, 0.5, 0.25).into(), ..Glow::CLASSIC };
        let (scene, bloom) = (
            fixture.capture_frame(),
            capture_with_effect(fixture, camera, Glow { scene_intensity: 0.0, ..classic }),
        );
        assert!(
            bloom.get_pixel(128, 128).x > 1.0
                && (bloom.get_pixel(150, 128).y / bloom.get_pixel(150, 128).x - 0.5).abs() < 0.01
        );
        assert_pixels_match(
            "classic",
            &capture_with_effect(fixture, camera, Glow { scene_intensity: 0.7, ..classic }),
            1.0,
            |UVec2 { x, y }| {
                Some(
                    0.7 * scene.get_pixel(x, y) * (1.0 - bloom.get_pixel(x, y).min(Vec3::ONE))
                        + bloom.get_pixel(x, y),
                )
            },
        );
    });
}

#[test]
fn bloom_is_radially_symmetric_monotonic_and_resolution_independent() {
    run_render_test(|fixture| {
        let [sample_low_resolution, sample_high_resolution] = [360, 1000].map(|resolution| {
            let (camera, _) = setup_emitter_scene(fixture, 256.0 / 20.0, 100.0, 0.0);
            fixture.resize(resolution, resolution);
            let image = capture_with_effect(fixture, camera, Glow::SOFT);
            move |offset: Vec2| {
                let pixel = ((0.5 + offset) * resolution as f32).as_uvec2();
                image.get_pixel(pixel.x, pixel.y).x
            }
        });
        for distance in [0.07, 0.12, 0.2] {
            let ring: Vec<_> = (0..16)
                .map(|step| sample_high_resolution(distance * Vec2::from_angle(0.39 * step as f32)))
                .collect();
            let ring_mean = ring.iter().sum::<f32>() / 16.0;
            assert!(
                ring.iter().all(|level| (level / ring_mean - 1.0).abs() < 0.15),
                "distance {distance}: {ring:?}"
            );
            assert!(
                (sample_low_resolution(distance * Vec2::X) / ring_mean - 1.0).abs() < 0.2,
                "distance {distance}: level at low resolution is {}, expected {ring_mean}",
                sample_low_resolution(distance * Vec2::X)
            );
        }
        assert!(
            (40..300)
                .map(|step| sample_high_resolution(Vec2::X * step as f32 / 1000.0))
                .is_sorted_by(|a, b| a >= b)
        );
    });
}

#[test]
fn small_moving_highlight_flickers_no_more_than_with_bevy_bloom() {
    run_render_test(|fixture| {
        let [shadebox_flicker, bevy_flicker] = [true, false].map(|is_shadebox| {
            let (camera, emitter) = setup_emitter_scene(fixture, 0.999, 200.0, 0.02);
            fixture.resize(720, 720);
            fixture.entity_mut(camera).insert(create_orthographic_projection(Vec2::splat(720.0)));
            _ = if is_shadebox {
                capture_with_effect(fixture, camera, Glow::NATURAL)
            } else {
                capture_with_effect(fixture, camera, Bloom::NATURAL)
            };
            let halo_energies: Vec<f32> = (0..8)
                .map(|step| {
                    fixture.entity_mut(emitter).insert(Transform::from_xyz(
                        step as f32 + 0.5,
                        0.5,
                        0.0,
                    ));
                    fixture.step_frame();
                    let center = Vec2::new(360.0 + step as f32, 359.0);
                    let image = fixture.offscreen.read_image();
                    image
                        .iter()
                        .filter(|(pixel, _)| {
                            (2.0..60.0).contains(&pixel.as_vec2().distance(center))
                        })
                        .map(|(_, color)| color.x - image.get_pixel(0, 0).x)
                        .sum()
                })
                .collect();
            halo_energies.iter().copied().fold(0.0, f32::max)
                / halo_energies.iter().copied().fold(f32::MAX, f32::min)
                - 1.0
        });
        assert!(
            shadebox_flicker <= bevy_flicker,
            "flicker {shadebox_flicker} exceeds Bevy's {bevy_flicker}"
        );
    });
}

#[test]
fn nan_infinite_and_negative_pixels_do_not_spread() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_orthographic_camera(1.0);
        fixture.set_test_shader(
            "@group(3) @binding(0) var scene: texture_2d<f32>;
            @fragment
            fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
                return textureLoad(scene, vec2<u32>(position.xy), 0);
            }",
        );
        let invalid_pixels = [
            (UVec2::new(10, 10), f32::NAN),
            (UVec2::new(31, 40), f32::INFINITY),
            (UVec2::new(50, 21), -500.0),
        ];
        let first_texture = Some(fixture.create_texture([64, 64], |texel| {
            Vec3::splat(
                invalid_pixels.iter().find(|entry| entry.0 == texel).map_or(0.9, |entry| entry.1),
            )
            .extend(1.0)
        }));
        fixture.spawn_mesh(
            Rectangle::from_length(2.0),
            TestShaderMaterial { first_texture, ..default() },
            default(),
        );
        assert!(fixture.capture_frame().get_pixel(10, 10).is_nan());
        // Without a threshold, pixels are read four at a time.
        for glow in [Glow::SOFT, Glow::NATURAL] {
            let image = capture_with_effect(
                fixture,
                camera,
                (glow, Focus { max_blur: 0.1, ..Focus::at(1.0, 0.01) }),
            );
            assert!(image.iter().all(|(_, color)| color.is_finite() && color.min_element() >= 0.0));
            assert_pixels_match(glow.threshold, &image, 2.0, |pixel| {
                invalid_pixels
                    .iter()
                    .all(|entry| entry.0.chebyshev_distance(pixel) > 7)
                    .then_some(Vec3::splat(0.9))
            });
        }
    });
}

fn spawn_emissive_spheres(fixture: &mut RenderFixture) {
    for (x, z, level) in [(-0.5, 2.0, 0.5), (0.0, 0.0, 9.0), (1.0, -3.0, 3.0), (-2.0, -5.0, 20.0)] {
        fixture.spawn_mesh(
            Sphere::new(0.4),
            create_emissive_material(Vec3::new(level, 0.4, 0.2)),
            Transform::from_xyz(x, 0.2 * z, z),
        );
    }
}

fn create_bloom_and_depth_of_field() -> (Glow, Focus) {
    (Glow::SOFT, Focus { max_blur: 0.15, ..Focus::at(5.0, 0.1) })
}

#[test]
fn each_of_four_viewports_matches_its_standalone_render() {
    run_render_test(|fixture| {
        spawn_emissive_spheres(fixture);
        let get_effects = |view: u32| {
            (if view < 2 { Glow::SOFT } else { Glow::NATURAL }, create_bloom_and_depth_of_field().1)
        };
        let (size, get_transform) = (UVec2::new(61, 47), |view: u32| {
            look_at_origin_from(Vec3::new(0.4 * view as f32, 0.0, 5.0))
        });
        fixture.resize(size.x, size.y);
        let standalone_images = [0, 1, 2, 3].map(|view| {
            let camera = fixture.spawn_camera(get_transform(view));
            let image = capture_with_effect(fixture, camera, get_effects(view));
            fixture.world_mut().despawn(camera);
            image
        });
        fixture.resize(2 * size.x, 2 * size.y);
        for view in 0..4 {
            let viewport = Viewport {
                physical_position: size * UVec2::new(view % 2, view / 2),
                physical_size: size,
                ..default()
            };
            let camera = fixture.spawn_camera(get_transform(view));
            fixture.entity_mut(camera).insert((
                get_effects(view),
                Camera { order: view as isize, viewport: Some(viewport), ..default() },
            ));
        }
        assert_pixels_match("viewports", &fixture.capture_frame(), 1.5, |pixel| {
            Some(
                standalone_images[(pixel.x / size.x + pixel.y / size.y * 2) as usize]
                    .get_pixel(pixel.x % size.x, pixel.y % size.y),
            )
        });
    });
}

#[test]
fn tiny_and_odd_target_sizes_render_correctly_with_taa() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_camera(look_at_origin_from(5.0 * Vec3::Z));
        fixture.spawn_mesh(
            Rectangle::from_length(900.0),
            create_emissive_material(Vec3::splat(2.0)),
            Transform::from_xyz(0.0, 0.0, -3.0),
        );
        // Bevy's default cluster grid fails on a very narrow render target.
        fixture.entity_mut(camera).insert((
            create_bloom_and_depth_of_field(),
            TemporalAntiAliasing::default(),
            bevy::light::cluster::ClusterConfig::Single,
        ));
        for (width, height) in [(1, 1), (3, 97), (130, 5), (64, 64)] {
            fixture.resize(width, height);
            assert_pixels_match((width, height), &fixture.capture_frame(), 2.0, |_| {
                Some(Vec3::splat(2.0))
            });
        }
    });
}

#[test]
fn overlay_camera_preserves_post_processed_scene() {
    run_render_test(|fixture| {
        spawn_emissive_spheres(fixture);
        let camera = fixture.spawn_camera(look_at_origin_from(5.0 * Vec3::Z));
        let scene = capture_with_effect(fixture, camera, create_bloom_and_depth_of_field());
        let overlay = fixture.spawn_orthographic_camera(64.0);
        fixture.entity_mut(overlay).insert((
            Camera { order: 1, clear_color: ClearColorConfig::None, ..default() },
            RenderLayers::layer(1),
        ));
        let overlay_quad = fixture.spawn_mesh(
            Rectangle::from_length(8.0),
            create_emissive_material(Vec3::Y),
            Transform::from_xyz(-28.0, 28.0, 0.0),
        );
        fixture.entity_mut(overlay_quad).insert(RenderLayers::layer(1));
        assert_pixels_match("overlay", &fixture.capture_frame(), 1.0, |pixel| {
            Some(if pixel.max_element() < 8 { Vec3::Y } else { scene.get_pixel(pixel.x, pixel.y) })
        });
    });
}
