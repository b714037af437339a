//! Compares shader noise and planets with CPU references built on the `noise` crate.

use bevy::{math::DVec3, prelude::*, render::render_resource::TextureFormat};
use bevy_shadebox::{
    noise::{self, NoiseFn, Perlin},
    prelude::*,
};
use harness::CapturedImage;

use crate::{fixture::*, formulas::*};

/// Evaluates the WESL `expression` of `table` and `point` at 102,400 seeded random points whose
/// coordinates are within ±`extent`.
fn evaluate_on_gpu(
    fixture: &mut RenderFixture,
    seed: u32,
    extent: f32,
    expression: &str,
) -> Vec<(DVec3, Vec4)> {
    fixture.clear();
    fixture.offscreen.resize(UVec2::splat(320), TextureFormat::Rgba32Float);
    let camera = fixture.spawn_orthographic_camera(1.0);
    fixture.entity_mut(camera).remove::<bevy::camera::Hdr>();
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let points: Vec<_> = (0..320 * 320)
        .map(|_| Vec4::from_array([(); 4].map(|()| extent * (2.0 * rng.f32() - 1.0))))
        .collect();
    fixture.set_test_shader(&format!(
        "import bevy_shadebox::noise::perlin::{{perlin, perlin_cubic, fractal}};
        @group(3) @binding(0) var table: texture_2d<f32>;
        @group(3) @binding(1) var points: texture_2d<f32>;
        @fragment fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {{
            let point = textureLoad(points, vec2<u32>(position.xy), 0).xyz;
            return {expression};
        }}"
    ));
    let (table_texture, points_texture) = (
        fixture.add_asset(noise::table(seed)),
        fixture.add_asset(create_image(
            [320, 320],
            bytemuck::cast_slice(&points).into(),
            TextureFormat::Rgba32Float,
        )),
    );
    fixture.spawn_mesh(
        Rectangle::from_length(2.0),
        TestShaderMaterial {
            first_texture: Some(table_texture),
            second_texture: Some(points_texture),
            ..default()
        },
        default(),
    );
    points.iter().map(|point| point.xyz().as_dvec3()).zip(fixture.capture_frame().pixels).collect()
}

fn estimate_gradient(function: impl Fn(DVec3) -> f64, point: DVec3) -> Vec3 {
    DVec3::from(
        DVec3::AXES
            .map(|axis| (function(point + 1e-6 * axis) - function(point - 1e-6 * axis)) / 2e-6),
    )
    .as_vec3()
}

#[test]
fn shader_perlin_noise_matches_noise_crate() {
    run_render_test(|fixture| {
        for (seed, extent) in [(0, 3.0), (u32::MAX, 700.0)] {
            let perlin = Perlin::new(seed);
            let sample_reference = |point: DVec3| perlin.get(point.to_array());
            for (point, noise) in evaluate_on_gpu(fixture, seed, extent, "perlin(table, point)") {
                assert!(
                    (f64::from(noise.w) - sample_reference(point)).abs() < 1e-5,
                    "noise at {point} is {noise}, expected w = {}",
                    sample_reference(point)
                );
                assert!(
                    noise.w.abs() > 0.999
                        || noise.xyz().distance(estimate_gradient(sample_reference, point)) < 1e-3,
                    "gradient at {point} differs from finite differences"
                );
            }
        }
    });
}

#[test]
fn shader_fractal_noise_matches_cpu_reference() {
    run_render_test(|fixture| {
        let perlin = Perlin::new(5);
        let sample_reference = |point| noise::fractal(&perlin, point, 4, 0.5);
        let results = evaluate_on_gpu(fixture, 5, 2.0, "fractal(table, point, 4.0, 0.5)");
        assert!(
            results
                .iter()
                .all(|&(point, noise)| (f64::from(noise.w) - sample_reference(point)).abs() < 1e-5)
        );
        assert!(
            results
                .iter()
                .filter(|&&(point, noise)| noise
                    .xyz()
                    .distance(estimate_gradient(sample_reference, point))
                    > 1e-2)
                .count()
                < 5
        );
    });
}

#[test]
fn cubic_fade_interpolates_the_same_lattice_gradients() {
    run_render_test(|fixture| {
        // Along a cell edge, the noise interpolates from a × t to b × (t − 1) for any fade curve.
        let perlin = Perlin::new(9);
        for (point, noise) in
            evaluate_on_gpu(fixture, 9, 40.0, "perlin_cubic(table, vec3(point.x, floor(point.yz)))")
                .into_iter()
                .take(5000)
        {
            let [a, b] = [0.0, 1.0].map(|end| {
                f64::from(
                    estimate_gradient(
                        |point| perlin.get(point.to_array()),
                        point.floor() + end * DVec3::X,
                    )
                    .x,
                )
            });
            let t = point.x - point.x.floor();
            assert!(
                (f64::from(noise.w) - (a * t).lerp(b * (t - 1.0), t * t * (3.0 - 2.0 * t))).abs()
                    < 1e-4
            );
        }
    });
}

/// CPU reference for the classic presets: the height and the marble pattern at `p` on the unit
/// sphere. `moon` is 0 for the classic preset and 1 for the moon preset.
fn compute_classic_surface(perlin: &Perlin, moon: f64, p: DVec3) -> (f64, f64) {
    let sample_noise = |frequency: f64| perlin.get((frequency * p).to_array()) / 1.633;
    let apply_sigmoid = |x: f64, steepness: f64| (steepness * x).tanh() / steepness.tanh();
    let relief = 0.05 * (apply_sigmoid(sample_noise(1.0), 10.0) - 0.5)
        + (0.94 - 0.44 * moon)
            * (apply_sigmoid(
                (0.6 + 0.14 * moon) * sample_noise(2.0) + (0.2 - 0.04 * moon) * sample_noise(4.0),
                8.0 + 7.0 * moon * p.x,
            ) - 0.5)
        + 0.01 * (apply_sigmoid(0.1 * sample_noise(16.0), 4.0) - 0.5)
        - 0.5;
    let band = (5.0 * (p.y + 0.5 * sample_noise(1.0))).sin() * (0.991 + 0.009 * sample_noise(2.0));
    let cloud =
        (sample_noise(1.0) + sample_noise(4.0) + sample_noise(8.0) + sample_noise(16.0)) / 4.0;
    let grain = 0.2 * (10.0 * (p.x + sample_noise(8.0))).sin()
        + 0.2 * (15.0 * (p.z + sample_noise(8.0))).sin()
        + 0.2 * sample_noise(16.0)
        + 0.6 * sample_noise(32.0);
    let streak = (band + 0.4).max(0.0) * (0.5 + grain / 2.0).min(1.0).powi(2);
    (
        0.06 * relief + 0.07,
        1.0 - (0.1 * (0.5 + band / 2.0).powi(20) + 0.7 * (0.5 + cloud / 2.0) + 0.2 * streak)
            .clamp(0.0, 1.0),
    )
}

fn compute_classic_normal(perlin: &Perlin, moon: f64, p: DVec3) -> Vec3 {
    let displace_point =
        |p: DVec3| (1.0 + compute_classic_surface(perlin, moon, p.normalize()).0) * p.normalize();
    let (tangent, bitangent) = p.any_orthonormal_pair();
    (displace_point(p + 1e-6 * tangent) - displace_point(p))
        .cross(displace_point(p + 1e-6 * bitangent) - displace_point(p))
        .normalize()
        .as_vec3()
}

/// Captures the first frame, which evaluates noise per pixel, and one that uses the baked textures.
fn capture_procedural_and_baked(fixture: &mut RenderFixture, planet: Entity) -> [CapturedImage; 2] {
    let material = fixture.entity_mut(planet).get::<MeshMaterial3d<PlanetMaterial>>().unwrap().id();
    let adjust_relief = |fixture: &mut RenderFixture, delta: f32| {
        fixture
            .world_mut()
            .resource_mut::<Assets<PlanetMaterial>>()
            .get_mut(material)
            .unwrap()
            .shape
            .relief += delta
    };
    fixture.capture_frame();
    adjust_relief(fixture, 1e-6);
    fixture.step_frame();
    let procedural = fixture.offscreen.read_image();
    (0..26).for_each(|_| fixture.step_frame());
    let baked = fixture.capture_frame();
    assert_ne!(procedural, baked, "the image did not change, so no baked texture was used");
    [procedural, baked]
}

#[test]
fn classic_presets_match_cpu_reference_in_object_space() {
    run_render_test(|fixture| {
        let (to_light, rotation, perlin) = (
            Vec3::new(0.48, 0.36, 0.8),
            Quat::from_euler(EulerRot::YXZ, 2.0, 0.7, 0.0),
            Perlin::new(4),
        );
        for (moon, material, color) in [
            (0.0, PlanetMaterial::classic(), Vec3::new(0.9, 0.2, 0.3)),
            (1.0, PlanetMaterial::moon(), Vec3::new(0.5, 0.45, 0.5)),
        ] {
            fixture.clear();
            fixture.resize(256, 256);
            let camera = fixture.spawn_orthographic_camera(1.1);
            fixture.set_ambient_light(0.4);
            fixture.spawn_directional_light(to_light, false);
            let planet = fixture.spawn_mesh(
                create_sphere_mesh(),
                material.with_seed(4),
                Transform::from_rotation(rotation),
            );
            let (images, get_ray) = (
                capture_procedural_and_baked(fixture, planet),
                fixture.create_ray_generator(camera),
            );
            for (image, tolerance) in images.iter().zip([2.0, 4.0]) {
                assert_pixels_match((moon, tolerance), image, tolerance, |pixel| {
                    let p = (rotation.inverse() * intersect_unit_sphere(get_ray(pixel), 0.75)?)
                        .as_dvec3()
                        .normalize();
                    let normal = rotation * compute_classic_normal(&perlin, moon, p);
                    let specular = compute_blinn_cosine(normal, to_light, Vec3::Z).powi(300);
                    // A normal error of 0.5° changes this narrow specular lobe by many sRGB levels,
                    // so the baked image is not checked inside it.
                    (tolerance == 2.0 || specular < 0.01).then(|| {
                        compute_classic_surface(&perlin, moon, p).1 as f32
                            * color
                            * (0.4 + normal.dot(to_light).max(0.0))
                            + specular
                    })
                });
            }
        }
    });
}

#[test]
fn analytic_normals_match_finite_differences() {
    run_render_test(|fixture| {
        fixture.resize(256, 256);
        let camera = fixture.spawn_orthographic_camera(1.1);
        let surface = Surface { debug_view: Some(DebugView::Normal), ..default() };
        let planet = fixture.spawn_mesh(
            create_sphere_mesh(),
            PlanetMaterial { surface, ..PlanetMaterial::moon() },
            default(),
        );
        let ([procedural, _], get_ray, perlin) = (
            capture_procedural_and_baked(fixture, planet),
            fixture.create_ray_generator(camera),
            Perlin::new(0),
        );
        for (pixel, color) in procedural.iter() {
            let expected = compute_classic_normal(
                &perlin,
                1.0,
                intersect_unit_sphere(get_ray(pixel), 0.0).unwrap().as_dvec3().normalize(),
            );
            assert!(
                (2.0 * color - 1.0).angle_between(expected) < 1_f32.to_radians(),
                "normal at pixel {pixel}"
            );
        }
    });
}

#[test]
fn baked_textures_match_procedural_noise() {
    run_render_test(|fixture| {
        fixture.resize(200, 200);
        fixture.spawn_orthographic_camera(2.0);
        fixture.spawn_directional_light(Vec3::ONE, false);
        let planet = fixture.spawn_mesh(create_sphere_mesh(), PlanetMaterial::earth(), default());
        let [procedural, baked] = capture_procedural_and_baked(fixture, planet);
        assert!(
            differing_pixel_fraction(&procedural, &baked, 16.0) < 0.03,
            "{}",
            differing_pixel_fraction(&procedural, &baked, 16.0)
        );
        assert!(
            max_srgb_difference(compute_mean_color(&procedural), compute_mean_color(&baked)) < 1.0
        );
    });
}

#[test]
fn planet_has_detail_when_magnified_and_does_not_alias_when_minified() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_orthographic_camera(0.01);
        let desert = PlanetMaterial {
            surface: Surface { debug_view: Some(DebugView::Normal), ..default() },
            ..PlanetMaterial::desert()
        };
        let planet = fixture.spawn_mesh(create_sphere_mesh(), desert, default());
        let magnified = fixture.capture_frame();
        let mean_normal_delta = (1..64)
            .map(|x| magnified.get_pixel(x, 32).distance(magnified.get_pixel(x - 1, 32)))
            .sum::<f32>()
            / 63.0;
        assert!(mean_normal_delta > 0.003, "{mean_normal_delta}");

        fixture.world_mut().despawn(planet);
        fixture.entity_mut(camera).insert(create_orthographic_projection(Vec2::splat(5.0)));
        fixture.set_ambient_light(1.0);
        let planet = fixture.spawn_mesh(create_sphere_mesh(), PlanetMaterial::classic(), default());
        let before = fixture.capture_frame();
        // This rotation moves the surface by a fifth of a pixel.
        fixture.entity_mut(planet).insert(Transform::from_rotation(Quat::from_rotation_y(0.016)));
        assert!(differing_pixel_fraction(&before, &fixture.capture_frame(), 4.0) < 0.002);
    });
}

#[test]
fn displaced_planet_height_matches_cpu_reference() {
    run_render_test(|fixture| {
        for material in [PlanetMaterial::moon(), PlanetMaterial::earth()] {
            fixture.clear();
            fixture.offscreen.resize(UVec2::splat(64), TextureFormat::Rgba32Float);
            let camera = fixture.spawn_orthographic_camera(1.2);
            fixture.entity_mut(camera).remove::<bevy::camera::Hdr>();
            let surface =
                Surface { debug_view: Some(DebugView::Depth { range: 8.0 }), ..default() };
            fixture.spawn_mesh(
                Sphere::new(1.0).mesh().ico(79).unwrap(),
                PlanetMaterial { surface, displace: true, ..material.clone() },
                default(),
            );
            let (image, get_ray) = (fixture.capture_frame(), fixture.create_ray_generator(camera));
            let points: Vec<_> = image
                .iter()
                .map(|(pixel, depth)| get_ray(pixel).get_point(8.0 * depth.x))
                .collect();
            assert!(points.iter().all(|&point| {
                (point.length() - 1.0 - material.height(Dir3::new(point).unwrap())).abs() < 0.0015
            }));
            assert!(points.iter().any(|point| (point.length() - 1.0).abs() > 0.008));
        }
    });
}
