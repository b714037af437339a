use std::time::Duration;

use bevy::{camera::primitives::Aabb, ecs::system::RunSystemOnce, prelude::*};
use bevy_shadebox::{displacement::SurfacePoint, prelude::*};
use image::{DynamicImage, GrayImage, Luma};
use proptest::prelude::*;

use crate::support::*;

fn spawn_ocean(app: &mut TestApp, waves: Waves) -> (Entity, Handle<Waves>) {
    let waves = app.add_asset(waves);
    let ocean = app.spawn_mesh(
        Plane3d::new(Vec3::Y, Vec2::splat(50.0)),
        WaveMaterial { waves: waves.clone(), ..default() },
    );
    app.step(0.0);
    (ocean, waves)
}

fn create_full_amplitude_waves() -> Waves {
    Waves { resting_swell: 1.0, ..default() }
}

fn sample_surface(app: &mut TestApp, surface: Entity, point: Vec3) -> SurfacePoint {
    app.world_mut()
        .run_system_once(move |surfaces: Surfaces| surfaces.sample(surface, point))
        .unwrap()
        .unwrap()
}

/// Samples the heights of `ocean` along a 100 m line from `start` in the +x direction.
fn sample_height_profile(app: &mut TestApp, ocean: Entity, start: Vec3) -> Vec<f32> {
    let sample_line = move |surfaces: Surfaces| -> Vec<f32> {
        (0..400)
            .map(|i| surfaces.sample(ocean, start + 0.25 * i as f32 * Vec3::X).unwrap().position.y)
            .collect()
    };
    app.world_mut().run_system_once(sample_line).unwrap()
}

fn compute_rms(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len() as f32;
    (values.map(|value| value * value).sum::<f32>() / count).sqrt()
}

fn compute_rms_difference(a: &[f32], b: &[f32]) -> f32 {
    compute_rms(a.iter().zip(b).map(|(a, b)| a - b))
}

#[test]
fn bass_drives_long_waves_treble_drives_short_waves_and_silence_gives_zero_height() {
    let mut app = TestApp::new();
    let (ocean, _) = spawn_ocean(&mut app, default());
    let spectrum = app.spawn(Spectrum::default());
    let [bass, treble] = [40.0, 11_000.0].map(|hz| {
        let tone: Vec<_> = generate_sine(hz, 48_000, 0.1).collect();
        for _ in 0..30 {
            app.get_component_mut::<Spectrum>(spectrum).push(&tone, 1, 48_000);
            app.step(0.1);
        }
        let heights = sample_height_profile(&mut app, ocean, Vec3::ZERO);
        (0..100).for_each(|_| app.step(0.1));
        assert!(
            sample_height_profile(&mut app, ocean, Vec3::ZERO).iter().all(|&height| height == 0.0)
        );
        (
            compute_rms(heights.iter().copied()),
            heights.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count(),
        )
    });
    assert!(
        bass.0 > 0.2 && bass.1 < 16 && (0.01..0.1).contains(&treble.0) && treble.1 > 40,
        "(RMS height, zero crossing count): bass {bass:?}, treble {treble:?}"
    );
}

#[test]
fn waves_propagate_downwind_and_do_not_tile() {
    let mut app = TestApp::new();
    let (ocean, _) = spawn_ocean(&mut app, create_full_amplitude_waves());
    let [before, upwind, downwind] =
        [0.0, -1.0, 1.0].map(|x| sample_height_profile(&mut app, ocean, x * Vec3::X));
    let rms_height = compute_rms(before.iter().copied());
    assert!((10..600).all(|step| compute_rms_difference(
        &before,
        &sample_height_profile(&mut app, ocean, 0.5 * step as f32 * Vec3::X)
    ) > 0.4 * rms_height));
    app.step(0.2);
    let after = sample_height_profile(&mut app, ocean, Vec3::ZERO);
    assert!(
        compute_rms_difference(&after, &upwind) < 0.4 * compute_rms_difference(&after, &downwind)
    );
}

#[test]
fn wave_motion_is_continuous_after_long_uptime_and_speed_change() {
    let mut app = TestApp::new();
    app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
    app.insert_resource(Time::<Fixed>::from_seconds(1e6));
    let (ocean, waves) = spawn_ocean(&mut app, create_full_amplitude_waves());
    let measure_frame_delta = |app: &mut TestApp| {
        let before = sample_height_profile(app, ocean, Vec3::ZERO);
        app.step(1.0 / 60.0);
        compute_rms_difference(&before, &sample_height_profile(app, ocean, Vec3::ZERO))
    };
    let baseline_delta = measure_frame_delta(&mut app);
    for (skipped_seconds, speed) in [(3599.9, 1.0), (7.0 * 86_400.0, 1.0), (0.0, 2.0)] {
        app.step(skipped_seconds);
        app.edit_asset(&waves, |waves| waves.speed = speed);
        assert!(
            (0..12).all(|_| (0.6..1.5)
                .contains(&(measure_frame_delta(&mut app) / (speed * baseline_delta)))),
            "height change per frame is out of range after skipping {skipped_seconds} s"
        );
    }
}

#[test]
fn aabb_encloses_displacement_tracks_edits_and_is_restored() {
    let mut app = TestApp::new();
    let (ocean, waves) = spawn_ocean(&mut app, create_full_amplitude_waves());
    for amplitude in [0.5, 3.0, 0.1] {
        app.edit_asset(&waves, |waves| waves.amplitude = amplitude);
        app.step(0.1);
        let (bounds, max_height) = (
            *app.get_component::<Aabb>(ocean),
            sample_height_profile(&mut app, ocean, Vec3::ZERO).into_iter().fold(0.0, f32::max),
        );
        assert!(
            bounds.half_extents.xz() == Vec2::splat(50.0)
                && (max_height..4.0 * max_height).contains(&bounds.half_extents.y)
        );
    }

    let heights = app.add_asset(
        HeightField::from_fn(UVec2::splat(2), |texel| 0.25 + 0.5 * texel.x as f32).unwrap(),
    );
    let toon = app.add_asset(ToonMaterial {
        displacement: Displacement::HeightMap(HeightMap::new(heights, Vec3::splat(8.0))),
        ..default()
    });
    app.entity_mut(ocean)
        .remove::<MeshMaterial3d<WaveMaterial>>()
        .insert(MeshMaterial3d(toon.clone()));
    app.step(0.0);
    assert!(
        (app.get_component::<Aabb>(ocean).min().y - 2.0).abs() < 1e-5
            && (app.get_component::<Aabb>(ocean).max().y - 6.0).abs() < 1e-5
    );
    app.edit_asset(&toon, |toon| toon.displacement = Displacement::None);
    app.step(0.0);
    assert_eq!(app.get_component::<Aabb>(ocean).half_extents.y, 0.0);
}

proptest! {
    #![proptest_config(create_proptest_config(12))]

    #[test]
    fn floating_entity_tracks_wave_surface_and_preserves_heading(
        position in prop::array::uniform3(-20.0..20.0_f32),
        heading in -3.0..3.0_f32,
        scale in 0.5..2.0_f32,
    ) {
        let mut app = TestApp::new();
        let (ocean, _) = spawn_ocean(&mut app, create_full_amplitude_waves());
        app.entity_mut(ocean).insert(
            Transform::from_xyz(1.0, 2.0, 3.0)
                .with_rotation(Quat::from_rotation_y(0.5))
                .with_scale(Vec3::splat(scale)),
        );
        let parent = app.spawn(
            Transform::from_translation(position.into())
                .with_rotation(Quat::from_rotation_y(heading))
                .with_scale(Vec3::splat(3.0)),
        );
        let buoy = app.spawn((Floating { offset: 0.25, ..default() }, ChildOf(parent)));
        let ship = app.spawn((Floating { hull: Vec2::splat(60.0), ..default() }, ChildOf(parent)));
        for _ in 0..60 {
            app.step(0.1);
            let (transform, water) = (
                *app.get_component::<GlobalTransform>(buoy),
                sample_surface(&mut app, ocean, position.into()),
            );
            prop_assert!(
                transform.translation().distance(water.position + 0.25 * Vec3::Y) < 1e-3
                    && transform.up().distance(*water.normal) < 1e-3
            );
            let untilted = Quat::from_rotation_arc(*transform.up(), Vec3::Y) * transform.rotation();
            prop_assert!(
                (untilted * Vec3::X).distance(Quat::from_rotation_y(heading) * Vec3::X) < 2e-3
            );
            prop_assert!(app.get_component::<GlobalTransform>(ship).up().y > 0.995);
        }
    }
}

#[test]
fn all_image_formats_decode_to_the_same_heights() {
    let mut app = TestApp::new();
    let grey = DynamicImage::from(GrayImage::from_fn(3, 2, |x, y| {
        Luma([[0, 128, 255][x as usize] / (y as u8 + 1)])
    }));
    let files: [(&str, DynamicImage); 6] = [
        ("grey.png", grey.clone()),
        ("grey16.PNG", grey.to_luma16().into()),
        ("colour.png", grey.to_rgb8().into()),
        ("colour 16-bit.png", grey.to_rgba16().into()),
        ("alpha.png", grey.to_luma_alpha8().into()),
        ("float.hdr", grey.to_rgb32f().into()),
    ];
    for (name, image) in files {
        image.save(app.prepare_file_path(name)).unwrap();
        let field = app.load_asset::<HeightField>(name).unwrap();
        let heights = [(0.0, 0.0), (0.5, 0.0), (1.0, 0.0), (0.5, 1.0)]
            .map(|uv| app.get_assets().get(&field).unwrap().sample(uv.into()));
        // Radiance HDR files store an 8-bit mantissa per channel.
        let tolerance = if name.ends_with("hdr") { 0.004 } else { 1e-5 };
        assert!(
            Vec4::from(heights).abs_diff_eq(Vec4::new(0.0, 128.0, 255.0, 64.0) / 255.0, tolerance),
            "{name}: {heights:?}"
        );
    }
}

#[test]
fn height_map_load_errors_include_path_and_cause() {
    let mut app = TestApp::new();
    app.assert_rejects_invalid_files("png", "failed to decode height field image", |app, name| {
        app.load_asset::<HeightField>(name).err()
    });
    GrayImage::new(8193, 1).save(app.prepare_file_path("wide.png")).unwrap();
    assert!(app.load_asset::<HeightField>("wide.png").is_err_and(|error| error.contains("8193×1")));
    assert!(HeightField::from_fn(UVec2::ONE, |_| f32::NAN).is_err());
}

#[test]
fn system_can_sample_highest_surface_while_mutating_transforms() {
    #[derive(Component)]
    struct Walker;
    let mut app = TestApp::new();
    app.spawn_mesh(Plane3d::default(), WaveMaterial::default());
    let heights = app.add_asset(HeightField::from_fn(UVec2::ONE, |_| 0.5).unwrap());
    let island = TerrainMaterial::from(HeightMap::new(heights, Vec3::splat(10.0)));
    let island = app.spawn_mesh(Plane3d::default(), island);
    app.entity_mut(island).insert(Transform::from_xyz(20.0, -1.0, 0.0));
    let walkers = [0.0, 22.0].map(|x| app.spawn((Walker, Transform::from_xyz(x, 9.0, 0.0))));
    app.add_systems(
        Update,
        |surfaces: Surfaces, mut transforms: Query<&mut Transform, With<Walker>>| {
            for mut walker in &mut transforms {
                walker.translation = surfaces
                    .at(walker.translation)
                    .map_or(walker.translation, |ground| ground.position);
            }
        },
    );
    (0..2).for_each(|_| app.step(0.02));
    assert_eq!(
        walkers.map(|walker| app.get_component::<Transform>(walker).translation.y),
        [0.0, 4.0]
    );
}
