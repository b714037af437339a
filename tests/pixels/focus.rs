//! Depth of field.

use bevy::prelude::*;
use bevy_shadebox::prelude::*;
use harness::CapturedImage;

use crate::fixture::*;

const HEIGHT: u32 = 400;

/// Spawns a quad that covers the left half of the view, `distance` units from the camera.
fn spawn_quad(fixture: &mut RenderFixture, color: Vec3, distance: f32) -> Entity {
    fixture.spawn_mesh(
        Rectangle::from_length(400.0),
        create_emissive_material(color),
        Transform::from_xyz(-200.0, 0.0, -distance),
    )
}

/// Resets the scene to a green background and a camera at the origin, and returns the camera.
fn setup_scene(fixture: &mut RenderFixture, focus: Focus) -> Entity {
    fixture.clear();
    fixture.resize(96, HEIGHT);
    fixture.spawn_mesh(
        Rectangle::from_length(900.0),
        create_emissive_material(Vec3::Y),
        Transform::from_xyz(0.0, 0.0, -200.0),
    );
    let camera = fixture.spawn_camera(default());
    fixture.entity_mut(camera).insert(focus).id()
}

/// The diameter, in pixels, of the disc kernel that would blur the red edge by the same amount.
fn measure_blur_diameter(image: &CapturedImage) -> f32 {
    let gradients =
        (1..96).map(|x| (image.get_pixel(x - 1, 200).x - image.get_pixel(x, 200).x, x as f32));
    let center: f32 = gradients.clone().map(|(gradient, x)| gradient * x).sum();
    4.0 * gradients
        .map(|(gradient, x)| gradient * (x - center).powi(2))
        .sum::<f32>()
        .max(0.0)
        .sqrt()
}

#[test]
fn blur_diameter_matches_circle_of_confusion() {
    run_render_test(|fixture| {
        let tolerance = (10.0_f32.hypot(0.5) - 10.0) / 0.5;
        for (is_orthographic, distance) in [
            (false, 12.0),
            (false, 16.0),
            (false, 40.0),
            (false, 8.0),
            (false, 6.0),
            (true, 13.0),
            (true, 6.0),
        ] {
            let camera = setup_scene(fixture, Focus { max_blur: 0.1, ..Focus::at(10.0, 0.5) });
            // A background directly behind the quad gives both sides of its edge the same depth.
            spawn_quad(fixture, Vec3::X, distance);
            fixture.spawn_mesh(
                Rectangle::from_length(900.0),
                create_emissive_material(Vec3::Y),
                Transform::from_xyz(0.0, 0.0, -distance * 1.001),
            );
            let mut expected = (1.0 - 10.0 / distance).abs() / tolerance;
            if is_orthographic {
                fixture
                    .entity_mut(camera)
                    .insert(create_orthographic_projection(Vec2::new(2.4, 10.0)));
                expected = (distance - 10.0_f32).abs() / 0.25;
            }
            let (diameter, expected) = (
                measure_blur_diameter(&fixture.capture_frame()),
                expected * Focus::SHARP_BLUR * HEIGHT as f32,
            );
            assert!(
                (diameter / expected - 1.0).abs() < 0.15,
                "distance {distance}: blur diameter is {diameter}, expected {expected}"
            );
        }
    });
}

#[test]
fn in_focus_quad_is_unchanged_and_does_not_bleed() {
    run_render_test(|fixture| {
        for (msaa, roll_angle) in [(Msaa::Off, 0.0), (Msaa::Off, 0.06), (Msaa::Sample4, 0.06)] {
            let camera = setup_scene(fixture, Focus::at(10.0, 0.5));
            fixture
                .entity_mut(camera)
                .insert((msaa, Transform::from_rotation(Quat::from_rotation_z(roll_angle))));
            spawn_quad(fixture, Vec3::X, 10.2);
            let blurred = fixture.capture_frame();
            fixture.entity_mut(camera).remove::<Focus>();
            for ((pixel, before), (_, after)) in fixture.capture_frame().iter().zip(blurred.iter())
            {
                assert!(
                    if before.x > 0.0 { after == before } else { after.x < 0.01 },
                    "{msaa:?}: pixel {pixel} changed from {before} to {after}"
                );
            }
        }
    });
}

#[test]
fn foreground_blur_extends_past_silhouette() {
    run_render_test(|fixture| {
        for msaa in [Msaa::Off, Msaa::Sample4] {
            let camera = setup_scene(fixture, Focus { max_blur: 0.06, ..Focus::at(200.0, 50.0) });
            fixture.entity_mut(camera).insert(msaa);
            spawn_quad(fixture, Vec3::X, 5.0);
            let image = fixture.capture_frame();
            let red_values: Vec<_> = (30..66).map(|x| image.get_pixel(x, 200).x).collect();
            assert!(
                image.get_pixel(54, 200).x > 0.1
                    && image.get_pixel(41, 200).x < 0.93
                    && image.get_pixel(64, 200) == Vec3::Y,
                "{msaa:?}: {red_values:?}"
            );
            assert!(
                red_values.windows(2).all(|pair| (-0.02..0.12).contains(&(pair[0] - pair[1]))),
                "{msaa:?} has a hard edge: {red_values:?}"
            );
        }
    });
}

#[test]
fn bright_point_produces_uniform_circular_bokeh() {
    run_render_test(|fixture| {
        setup_scene(fixture, Focus { max_blur: 0.055, ..Focus::at(5.0, 0.1) });
        fixture.spawn_mesh(
            Rectangle::from_length(0.7),
            create_emissive_material(100.0 * Vec3::X),
            Transform::from_xyz(0.8, 0.8, -190.0),
        );
        let image = fixture.capture_frame();
        let center_value = image.get_pixel(50, 198).x;
        for (pixel, color) in image.iter() {
            let distance = (pixel.as_vec2() + 0.5).distance(Vec2::new(50.0, 198.0));
            assert!(
                distance > 7.0 || (color.x / center_value - 1.0).abs() < 0.15,
                "pixel {pixel} is {color}, and the disc center is {center_value}"
            );
            assert!(
                distance < 14.5 || color.x < 0.03 * center_value,
                "pixel {pixel} is {color}, and the disc center is {center_value}"
            );
        }
    });
}

/// Blur is linear, but only the low-contrast image takes the fast path for tiles without
/// highlights.
#[test]
fn low_contrast_fast_path_matches_high_contrast_blur() {
    run_render_test(|fixture| {
        for (max_blur, distance) in [(0.025, 2.0), (0.04, 90.0), (0.09, 2.0), (0.14, 90.0)] {
            let [low_contrast, mut high_contrast] = [0.3, 0.0].map(|black_level| {
                setup_scene(fixture, Focus { max_blur, ..Focus::at(10.0, 0.1) });
                let mut rng = fastrand::Rng::with_seed(7);
                let pattern = fixture.create_texture([50, 50], |_| {
                    Vec3::splat(if rng.bool() { black_level + 0.5 } else { black_level })
                        .extend(1.0)
                });
                let mut material = create_emissive_material(Vec3::ONE);
                material.surface.emissive_texture = Some(pattern);
                fixture.spawn_mesh(
                    Rectangle::from_length(0.9 * distance),
                    material,
                    Transform::from_xyz(0.0, 0.0, -distance),
                );
                fixture.capture_frame()
            });
            high_contrast.pixels.iter_mut().for_each(|pixel| *pixel += 0.3);
            // A filtered tap has a weight error of 1% per texel. In the worst-case pattern these
            // errors sum to 8% of the contrast, which here is 6 sRGB levels.
            assert_eq!(
                differing_pixel_fraction(&low_contrast, &high_contrast, 6.0),
                0.0,
                "max_blur {max_blur}"
            );
            assert!(
                differing_pixel_fraction(&low_contrast, &high_contrast, 2.0) < 0.03,
                "max_blur {max_blur}"
            );
        }
    });
}

#[test]
fn focus_target_stays_sharp_from_2_to_50_metres() {
    run_render_test(|fixture| {
        for uses_autofocus in [false, true] {
            let camera = setup_scene(fixture, default());
            let target = fixture.spawn_mesh(
                Rectangle::from_length(0.08),
                create_emissive_material(Vec3::X),
                default(),
            );
            fixture.spawn_mesh(
                Rectangle::from_length(40.0),
                create_emissive_material(Vec3::Z),
                Transform::from_xyz(20.0, 50.0, -150.0),
            );
            if !uses_autofocus {
                fixture.entity_mut(camera).insert(Focus::on(target));
            }
            for distance in [2.0, 9.0, 50.0] {
                fixture.entity_mut(target).insert(
                    Transform::from_xyz(0.0, 0.0, -distance).with_scale(Vec3::splat(distance)),
                );
                fixture.capture_frame();
                if uses_autofocus {
                    (0..90).for_each(|_| fixture.step_frame());
                }
                let image = fixture.offscreen.read_image();
                assert!(
                    image.iter().all(|(_, color)| color.x == 1.0 || color.x < 0.01),
                    "target is blurred: autofocus {uses_autofocus}, distance {distance}"
                );
                assert!(
                    image.get_pixel(48, 200).x == 1.0
                        && image.iter().any(|(_, color)| (0.2..0.8).contains(&color.z)),
                    "expected a sharp target and a blurred far quad"
                );
            }
        }
    });
}

#[test]
fn autofocus_converges_smoothly_and_show_zones_tints_by_depth() {
    run_render_test(|fixture| {
        let camera = setup_scene(
            fixture,
            Focus {
                target: FocusTarget::Screen(Vec2::new(0.2, 0.5)),
                sharp_range: Some(1.0),
                ..default()
            },
        );
        let target = spawn_quad(fixture, Vec3::X, 20.0);
        fixture.capture_frame();
        fixture.entity_mut(target).insert(Transform::from_xyz(-200.0, 0.0, -8.0));
        let diameters: Vec<_> = (0..5)
            .map(|_| {
                (
                    (0..8).for_each(|_| fixture.step_frame()),
                    measure_blur_diameter(&fixture.offscreen.read_image()),
                )
                    .1
            })
            .collect();
        assert!(
            diameters[0] > 3.0
                && diameters[4] < 0.5
                && diameters.is_sorted_by(|a, b| a + 0.01 >= *b),
            "{diameters:?}"
        );

        fixture.entity_mut(camera).insert(Focus { show_zones: true, ..Focus::at(8.0, 1.0) });
        let image = fixture.capture_frame();
        assert_eq!(
            (image.get_pixel(5, 200).max_position(), image.get_pixel(90, 200).max_position()),
            (1, 2)
        );
    });
}
