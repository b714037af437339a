//! Tests quantized (toon) lighting.

use bevy::prelude::*;
use bevy_shadebox::prelude::*;

use crate::{fixture::*, formulas::*};

#[test]
fn toon_bands_match_thresholds_and_light_color() {
    run_render_test(|fixture| {
        let classic_bands = [(0.85, 1.0), (0.6, 0.8), (0.45, 0.6), (0.3, 0.45), (0.15, 0.3)];
        for kind in LIGHT_KINDS {
            fixture.clear();
            fixture.resize(192, 192);
            let camera = fixture.spawn_orthographic_camera(2.0);
            let light = TestLight {
                kind,
                position: Vec3::new(4.0, 2.0, 4.0),
                color: Vec3::new(0.1, 0.2, 0.8),
            };
            light.spawn(fixture, false);
            fixture.spawn_mesh(
                create_sphere_mesh(),
                ToonMaterial { bands: Bands::classic(), ..default() },
                default(),
            );
            let (image, get_ray) = (fixture.capture_frame(), fixture.create_ray_generator(camera));
            assert_pixels_match(kind, &image, 2.0, |pixel| {
                let normal = intersect_unit_sphere(get_ray(pixel), 0.3)?;
                let (to_light, radiance) = light.compute_incident_light(normal);
                let n_dot_l = normal.dot(to_light);
                let level = classic_bands
                    .iter()
                    .find(|(threshold, _)| n_dot_l > *threshold)
                    .map_or(0.0, |(_, level)| *level);
                classic_bands
                    .iter()
                    .all(|(threshold, _)| (n_dot_l - threshold).abs() > 0.03)
                    .then_some(radiance * level)
            });
        }
    });
}

#[test]
fn toon_level_count_equals_band_count_with_antialiased_edges() {
    run_render_test(|fixture| {
        let ramp = fixture.create_texture([4, 1], |texel| Vec4::splat(texel.x as f32 / 3.0));
        for (kind, bands, expected_count) in [
            (LightKind::Directional, Bands::Even(2), 2),
            (LightKind::Point, Bands::Even(5), 5),
            (LightKind::Spot, Bands::Ramp(ramp), 4),
        ] {
            fixture.clear();
            fixture.resize(160, 160);
            let camera = fixture.spawn_orthographic_camera(2.0);
            let light = TestLight::white(kind, Vec3::new(4.0, 0.0, 3.0));
            light.spawn(fixture, false);
            fixture.spawn_mesh(
                create_sphere_mesh(),
                ToonMaterial { bands, ..default() },
                default(),
            );
            let (image, get_ray) = (fixture.capture_frame(), fixture.create_ray_generator(camera));
            let mut histogram = [0; 101];
            for (pixel, color) in image.iter() {
                intersect_unit_sphere(get_ray(pixel), 0.2).inspect(|&normal| {
                    histogram[(100.0 * color.x / light.compute_incident_light(normal).1.x).round()
                        as usize] += 1
                });
            }
            assert_eq!(
                histogram.iter().filter(|&&pixel_count| pixel_count > 400).count(),
                expected_count,
                "{kind:?}: histogram is {histogram:?}"
            );
            let edge_pixel_count: i32 =
                histogram.iter().filter(|&&pixel_count| pixel_count <= 400).sum();
            assert!(
                (30..1200).contains(&edge_pixel_count),
                "{kind:?}: {edge_pixel_count} pixels are on band edges, expected 30..1200"
            );
        }
    });
}

#[test]
fn toon_applies_shadow_tint_hard_specular_and_rim_light() {
    run_render_test(|fixture| {
        fixture.resize(128, 128);
        let camera = fixture.spawn_orthographic_camera(2.0);
        let to_light = Vec3::new(0.8, 0.0, 0.6);
        fixture.spawn_directional_light(to_light, false);
        let (highlight, shadow_tint, rim_color) = (
            Highlight::new(linear_to_color(Vec3::X), 40.0),
            linear_to_color(0.3 * Vec3::Z),
            linear_to_color(0.5 * Vec3::Y),
        );
        let bands = Bands::Steps(vec![(0.15, 1.0)]);
        fixture.spawn_mesh(
            create_sphere_mesh(),
            ToonMaterial {
                highlight,
                shadow_tint,
                rim_color,
                rim_width: 0.5,
                bands,
                ..linear_to_color(Vec3::splat(0.4)).into()
            },
            default(),
        );
        let (image, get_ray) = (fixture.capture_frame(), fixture.create_ray_generator(camera));
        assert_pixels_match("cel", &image, 2.0, |pixel| {
            let normal = intersect_unit_sphere(get_ray(pixel), 0.3)?;
            let edge_distances = [
                normal.dot(to_light) - 0.15,
                0.2 * (compute_blinn_cosine(normal, to_light, Vec3::Z).powi(40) - 0.5),
                0.5 - normal.z,
            ];
            let [lit, specular, rim] = edge_distances.map(|distance| f32::from(distance > 0.0));
            let expected = 0.4 * (0.3 * Vec3::Z).lerp(Vec3::ONE, lit)
                + specular * Vec3::X
                + 0.5 * lit * rim * Vec3::Y;
            edge_distances.iter().all(|distance| distance.abs() > 0.05).then_some(expected)
        });
    });
}
