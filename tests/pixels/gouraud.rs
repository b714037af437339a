//! Tests per-vertex (Gouraud) lighting.

use bevy::prelude::*;
use bevy_shadebox::prelude::*;

use crate::{fixture::*, formulas::*};

#[test]
fn gouraud_interpolates_vertex_lighting() {
    run_render_test(|fixture| {
        fixture.spawn_orthographic_camera(2.0);
        spawn_test_lights(fixture);
        let vertices =
            [Vec3::new(-1.0, -1.0, 0.0), Vec3::new(1.0, -1.0, 0.0), Vec3::new(-1.0, 1.0, 0.0)];
        let material = GouraudMaterial {
            highlight: Highlight::new(linear_to_color(SPECULAR), 6.0),
            ..linear_to_color(DIFFUSE).into()
        };
        fixture.spawn_mesh(
            Triangle3d::new(vertices[0], vertices[1], vertices[2]),
            material,
            default(),
        );
        let vertex_colors = vertices.map(|vertex| {
            compute_direct_lighting(&create_test_lights(), vertex, Vec3::Z, |to_light| {
                DIFFUSE * to_light.z
                    + SPECULAR * compute_blinn_cosine(Vec3::Z, to_light, Vec3::Z).powi(6)
            })
        });
        assert_pixels_match("Gouraud", &fixture.capture_frame(), 2.0, |pixel| {
            let (u, v) = ((pixel.x as f32 + 0.5) / 64.0, 1.0 - (pixel.y as f32 + 0.5) / 64.0);
            (u + v < 0.98).then(|| {
                (1.0 - u - v) * vertex_colors[0] + u * vertex_colors[1] + v * vertex_colors[2]
            })
        });
    });
}

#[test]
fn coarse_gouraud_mesh_misses_specular_highlight_that_phong_renders() {
    run_render_test(|fixture| {
        fixture.spawn_orthographic_camera(4.0);
        TestLight::white(LightKind::Point, Vec3::Z).spawn(fixture, false);
        let PhongMaterial { surface, highlight, .. } = PhongMaterial::plastic(Color::BLACK);
        let quad = fixture.spawn_mesh(
            Rectangle::from_length(4.0),
            GouraudMaterial { surface, highlight, ..default() },
            default(),
        );
        assert!(fixture.capture_frame().get_pixel(32, 32).x < 0.01);
        fixture.world_mut().despawn(quad);
        fixture.spawn_mesh(
            Rectangle::from_length(4.0),
            PhongMaterial::plastic(Color::BLACK),
            default(),
        );
        assert!(fixture.capture_frame().get_pixel(32, 32).x > 0.9);
    });
}

#[test]
fn gouraud_accumulates_hundreds_of_lights_including_those_outside_frustum() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_orthographic_camera(8.0);
        let mut rng = fastrand::Rng::with_seed(1);
        let mut lights: Vec<_> = (0..300)
            .map(|_| (Vec3::new(8.0 * rng.f32() - 4.0, 8.0 * rng.f32() - 4.0, 0.6), 2.0))
            .collect();
        lights.push((Vec3::new(1.0, 1.0, 0.2), 0.4));
        for &(position, range) in &lights {
            fixture.spawn((
                PointLight { intensity: 800.0, range, ..default() },
                Transform::from_translation(position),
            ));
        }
        let grid = Plane3d::new(Vec3::Z, Vec2::splat(4.0)).mesh().subdivisions(7);
        fixture.spawn_mesh(grid, GouraudMaterial::lambert(Color::WHITE), default());
        let compute_lighting = |point: Vec3| -> f32 {
            let contributions = lights.iter().map(|&(position, range)| {
                (1.0 - (position.distance(point) / range).powi(4)).max(0.0).powi(2) * position.z
                    / position.distance(point).powi(3)
            });
            contributions.sum::<f32>() * 800.0 * get_default_exposure()
                / (4.0 * std::f32::consts::PI.powi(2))
        };
        // The view frustum is so narrow that it contains no vertex and is outside the last
        // light's range.
        fixture.entity_mut(camera).insert((
            create_orthographic_projection(Vec2::splat(0.01)),
            Transform::from_xyz(0.5, 1.0, 5.0),
        ));
        let expected =
            0.5 * (compute_lighting(Vec3::Y) + compute_lighting(Vec3::new(1.0, 1.0, 0.0)));
        assert!((fixture.capture_frame().get_pixel(32, 32).x / expected - 1.0).abs() < 0.01);
    });
}

#[test]
fn gouraud_drops_no_light_when_light_count_grows_to_twenty_thousand() {
    run_render_test(|fixture| {
        fixture.spawn_orthographic_camera(1.0);
        fixture.spawn_mesh(
            Rectangle::from_length(1.0),
            GouraudMaterial::lambert(Color::WHITE),
            default(),
        );
        let create_light = |x| {
            (
                PointLight { intensity: 2e4, range: 3.0, ..default() },
                Transform::from_xyz(x, 0.0, 1.0),
            )
        };
        fixture.spawn(create_light(0.0));
        let single_light_value = fixture.capture_frame().get_pixel(32, 32).x;
        // These lights are out of range of the mesh, and precede the next one in the light table.
        fixture.world_mut().spawn_batch((0..20_000).map(|i| create_light(-10.0 - i as f32)));
        fixture.spawn(create_light(0.0));
        assert!(
            single_light_value > 0.1
                && (fixture.capture_frame().get_pixel(32, 32).x / single_light_value - 2.0).abs()
                    < 0.01
        );
    });
}
