//! The shading of `WaveMaterial`. `displacement.rs` tests its geometry.

use bevy::{camera::SubCameraView, prelude::*};
use bevy_shadebox::prelude::*;
use harness::CapturedImage;

use crate::{cubemaps::create_cubemap, fixture::*};

/// Creates a wave material with red foam and black water.
fn create_foam_only_material(waves: Handle<Waves>) -> WaveMaterial {
    WaveMaterial {
        waves,
        surface: Color::BLACK.into(),
        crest_color: Color::BLACK,
        foam_color: Color::linear_rgb(1.0, 0.0, 0.0),
        foam: 0.0,
        reflection: 0.0,
        ..default()
    }
}

/// Sets ambient light, and spawns a top-down camera that covers 32×32 units at 2 pixels per unit.
fn setup_top_down_view(fixture: &mut RenderFixture) {
    fixture.set_ambient_light(1.0);
    let camera = fixture.spawn_camera(look_at_origin_from(20.0 * Vec3::Y));
    fixture.entity_mut(camera).insert(create_orthographic_projection(Vec2::splat(32.0)));
}

fn measure_mean_foam(image: &CapturedImage, area: URect) -> f32 {
    let inside: Vec<_> = image.iter().filter(|(pixel, _)| area.contains(*pixel)).collect();
    inside.iter().map(|(_, color)| color.x).sum::<f32>() / inside.len() as f32
}

#[test]
fn wake_trails_moving_entity_and_fades_after_it_stops() {
    run_render_test(|fixture| {
        setup_top_down_view(fixture);
        let material = create_foam_only_material(fixture.add_asset(Waves::default()));
        fixture.spawn_mesh(SeaMesh::default(), material, default());
        let boat = fixture.spawn((Floating::default(), Wake { width: 3.0, seconds: 1.0 }));
        fixture.capture_frame();
        for x in -24..=0 {
            fixture.entity_mut(boat).insert(Transform::from_xyz(0.5 * x as f32, 0.0, 0.0));
            fixture.step_frame();
        }
        let [behind, ahead, beside] =
            [URect::new(20, 30, 30, 33), URect::new(40, 0, 63, 63), URect::new(0, 0, 63, 22)];
        let moving = fixture.capture_frame();
        assert!(measure_mean_foam(&moving, behind) > 0.1, "{}", measure_mean_foam(&moving, behind));
        assert_eq!(
            [measure_mean_foam(&moving, ahead), measure_mean_foam(&moving, beside)],
            [0.0; 2]
        );

        (0..70).for_each(|_| fixture.step_frame());
        assert_eq!(compute_mean_color(&fixture.capture_frame()), Vec3::ZERO);
    });
}

#[test]
fn surf_foam_appears_only_in_shallow_water() {
    run_render_test(|fixture| {
        setup_top_down_view(fixture);
        // The seabed rises from a depth of 8 units at the left to the water surface at the right.
        let slope = fixture
            .add_asset(HeightField::from_fn(UVec2::splat(2), |texel| texel.x as f32).unwrap());
        let height_map = HeightMap::new(slope, Vec3::new(32.0, 8.0, 32.0));
        let shore = Shore { height_map, origin: -8.0 * Vec3::Y, surf_depth: 2.0 };
        let material = WaveMaterial {
            shore: Some(shore),
            ..create_foam_only_material(fixture.add_asset(Waves::default()))
        };
        fixture.spawn_mesh(SeaMesh::default(), material, default());
        let image = fixture.capture_frame();
        assert!(measure_mean_foam(&image, URect::new(58, 0, 63, 63)) > 0.3);
        assert_eq!(measure_mean_foam(&image, URect::new(0, 0, 46, 63)), 0.0);
    });
}

/// Samples the colour at the subpixel position `point` with a Gaussian filter (σ = 0.8 pixels).
fn sample_gaussian(image: &CapturedImage, point: Vec2) -> Vec3 {
    let pixels = (0..49).map(|i| point.round().as_uvec2() + UVec2::new(i % 7, i / 7) - 3);
    let weighted_colors = pixels.map(|pixel| {
        let weight = (-pixel.as_vec2().distance_squared(point) / (2.0 * 0.64)).exp();
        weight * image.get_pixel(pixel.x, pixel.y).min(Vec3::ONE).extend(1.0)
    });
    let sum: Vec4 = weighted_colors.sum();
    sum.xyz() / sum.w
}

/// Aliased detail changes when the pixel grid shifts by half a pixel. The RMS change must be below
/// 1% of the sRGB range.
#[test]
fn high_amplitude_waves_do_not_alias_under_grazing_light() {
    run_render_test(|fixture| {
        const SIZE: UVec2 = UVec2::new(240, 180);
        fixture.resize(SIZE.x, SIZE.y);
        fixture.set_ambient_light(0.2);
        fixture.spawn_directional_light(Vec3::new(0.0, 0.2, -1.0), false);
        let compute_sky_color = |horizon_weight: f32| {
            Vec3::new(0.05, 0.08, 0.2).lerp(Vec3::new(1.0, 0.5, 0.2), horizon_weight)
        };
        let sky = create_cubemap(fixture, |direction| {
            compute_sky_color((-5.0 * direction.y.abs()).exp())
        });
        let waves =
            fixture.add_asset(Waves { resting_swell: 0.7, direction: Dir2::Y, ..default() });
        let material = WaveMaterial { waves, environment: sky.into(), ..default() };
        fixture.spawn_mesh(SeaMesh::default(), material, default());
        let camera = fixture.spawn_camera(look_at_origin_from(Vec3::new(0.0, 10.0, 20.0)));
        fixture.entity_mut(camera).insert(Msaa::Sample4);

        let [unshifted, shifted] = [0.0, 0.5].map(|shift| {
            let view = SubCameraView { full_size: SIZE, size: SIZE, offset: Vec2::splat(shift) };
            fixture.entity_mut(camera).get_mut::<Camera>().unwrap().sub_camera_view = Some(view);
            fixture.capture_frame()
        });
        assert!(
            unshifted.iter().any(|(_, color)| color.z > 0.5),
            "expected a specular highlight from the directional light"
        );
        let inner = URect::from_corners(UVec2::splat(4), SIZE - 5);
        let errors: Vec<_> = unshifted
            .iter()
            .filter(|(pixel, _)| inner.contains(*pixel))
            .map(|(pixel, _)| pixel.as_vec2())
            .map(|point| {
                max_srgb_difference(
                    sample_gaussian(&unshifted, point + 0.25),
                    sample_gaussian(&shifted, point - 0.25),
                )
            })
            .collect();
        let rms =
            (errors.iter().map(|error| error * error).sum::<f32>() / errors.len() as f32).sqrt();
        assert!(rms < 2.55, "RMS difference is {rms} sRGB levels, expected less than 2.55");
    });
}
