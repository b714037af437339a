//! Compares displaced meshes with the CPU reference implementation.

use std::time::Duration;

use bevy::{
    camera::Hdr,
    core_pipeline::prepass::MotionVectorPrepass,
    ecs::system::RunSystemOnce,
    light::NotShadowCaster,
    mesh::VertexAttributeValues,
    prelude::*,
    render::{render_resource::TextureFormat, renderer::RenderInstance},
};
use bevy_shadebox::{displacement::SurfacePoint, prelude::*};

use crate::{fixture::*, formulas::*, materials::MaterialKind};

fn create_height_map(fixture: &mut RenderFixture, size: Vec3) -> HeightMap {
    let compute_height = |texel: UVec2| {
        0.5 + 0.3 * (0.3 * texel.x as f32).sin() + 0.2 * (0.45 * texel.y as f32).cos()
    };
    HeightMap {
        cells: 63,
        ..HeightMap::new(
            fixture.add_asset(HeightField::from_fn(UVec2::new(40, 30), compute_height).unwrap()),
            size,
        )
    }
}

fn create_waves(fixture: &mut RenderFixture) -> Handle<Waves> {
    fixture.add_asset(Waves { resting_swell: 1.0, wavelength: 3.0, amplitude: 0.15, ..default() })
}

fn create_grid_mesh(size: f32) -> Mesh {
    Plane3d::default().mesh().size(size, size).subdivisions(62).build()
}

fn sample_surface(
    fixture: &mut RenderFixture,
    surface: Entity,
    points: Vec<Vec3>,
) -> Vec<SurfacePoint> {
    let query = move |surfaces: Surfaces| -> Vec<_> {
        points.iter().map(|&point| surfaces.sample(surface, point).unwrap()).collect()
    };
    fixture.world_mut().run_system_once(query).unwrap()
}

#[test]
fn displaced_mesh_shadows_match_cpu_reference() {
    run_render_test(|fixture| {
        for (case, kind) in LIGHT_KINDS.into_iter().cycle().take(4).enumerate() {
            fixture.clear();
            fixture.resize(160, 160);
            // Only the wall is in view. The shadow is cast onto it at an oblique angle.
            let camera = fixture.spawn_orthographic_camera(7.0);
            fixture.entity_mut(camera).insert(Transform::from_xyz(0.0, 0.0, 0.5));
            let wall = MaterialKind::Phong.spawn(
                fixture,
                Rectangle::from_length(8.0),
                Surface { debug_view: Some(DebugView::Shadow), ..default() },
                default(),
            );
            fixture.entity_mut(wall).insert(NotShadowCaster);
            TestLight::white(kind, Vec3::new(0.0, 2.0, 12.0)).spawn(fixture, true);
            let (height_map, waves, transform) = (
                create_height_map(fixture, Vec3::new(3.0, 1.5, 3.0)),
                create_waves(fixture),
                Transform::from_xyz(0.0, 0.0, 2.5),
            );
            let caster = match case {
                0 => fixture.spawn_mesh(
                    create_grid_mesh(3.0),
                    TerrainMaterial::from(height_map),
                    transform,
                ),
                1 => fixture.spawn_mesh(
                    create_grid_mesh(3.0),
                    WaveMaterial { waves, ..default() },
                    transform,
                ),
                2 => fixture.spawn_mesh(
                    create_grid_mesh(3.0),
                    DisplacedStandardMaterial {
                        base: default(),
                        extension: Displacement::HeightMap(height_map),
                    },
                    transform,
                ),
                _ => fixture.spawn_mesh(
                    create_grid_mesh(3.0),
                    GouraudMaterial { displacement: Displacement::Waves(waves), ..default() },
                    transform,
                ),
            };
            let displaced = fixture.capture_frame();

            let mut reference_mesh = create_grid_mesh(3.0).translated_by(transform.translation);
            if let Some(VertexAttributeValues::Float32x3(points)) =
                reference_mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
            {
                *points = sample_surface(
                    fixture,
                    caster,
                    points.iter().copied().map(Vec3::from).collect(),
                )
                .iter()
                .map(|point| point.position.into())
                .collect();
            }
            fixture.world_mut().despawn(caster);
            let is_shadowed = |color: Vec3| color.x < 0.5;
            let reference = fixture.spawn_mesh(reference_mesh, PhongMaterial::default(), default());
            assert!(
                intersection_over_union(&displaced, &fixture.capture_frame(), is_shadowed) > 0.98,
                "case {case}"
            );
            fixture.world_mut().despawn(reference);
            fixture.spawn_mesh(create_grid_mesh(3.0), PhongMaterial::default(), transform);
            assert!(
                intersection_over_union(&displaced, &fixture.capture_frame(), is_shadowed) < 0.7,
                "case {case}: an undisplaced mesh casts too similar a shadow"
            );
        }
    });
}

#[test]
fn displaced_peak_renders_and_casts_shadow_when_undisplaced_aabb_is_outside_frustum() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_orthographic_camera(2.0);
        fixture.set_ambient_light(0.3);
        let height_field = fixture.add_asset(
            HeightField::from_fn(UVec2::splat(3), |texel| f32::from(texel == UVec2::ONE)).unwrap(),
        );
        let height_map = HeightMap::new(height_field, Vec3::new(2.0, 1.0, 2.0));
        let peak = fixture.spawn_mesh(
            create_grid_mesh(2.0),
            TerrainMaterial { surface: default(), turf: Color::NONE, ..height_map.into() },
            Transform::from_xyz(0.0, -20.0, 2.0),
        );
        let is_visible = |fixture: &mut RenderFixture| {
            fixture.entity_mut(peak).get::<ViewVisibility>().unwrap().get()
        };
        assert!(compute_mean_color(&fixture.capture_frame()) == Vec3::ZERO && !is_visible(fixture));

        let material =
            fixture.entity_mut(peak).get::<MeshMaterial3d<TerrainMaterial>>().unwrap().id();
        fixture
            .world_mut()
            .resource_mut::<Assets<TerrainMaterial>>()
            .get_mut(material)
            .unwrap()
            .height_map
            .size
            .y = 40.0;
        assert!(fixture.capture_frame().get_pixel(32, 32).x > 0.25);
        fixture.entity_mut(camera).insert(Transform::from_xyz(30.0, 0.0, 5.0));
        assert!(compute_mean_color(&fixture.capture_frame()) == Vec3::ZERO && !is_visible(fixture));

        // From here on, the peak is only inside the frustum of a narrow spot light.
        fixture.entity_mut(camera).insert((
            Transform::from_xyz(0.0, 0.0, 0.5),
            create_orthographic_projection(Vec2::splat(3.0)),
        ));
        MaterialKind::Phong.spawn(fixture, Rectangle::from_length(4.0), default(), default());
        fixture.spawn((
            SpotLight {
                outer_angle: 0.3,
                inner_angle: 0.25,
                shadow_maps_enabled: true,
                ..default()
            },
            look_at_origin_from(8.0 * Vec3::Z),
        ));
        let image = fixture.capture_frame();
        assert!(image.get_pixel(32, 32).x < 0.32 && image.get_pixel(3, 32).x > 0.5);
    });
}

#[test]
fn cpu_samples_match_image_under_translated_rotated_and_scaled_parent() {
    run_render_test(|fixture| {
        let scale = Vec3::new(1.5, 2.0, 0.75);
        let parent = Transform::from_xyz(3.0, -2.0, 7.0)
            .with_rotation(Quat::from_euler(EulerRot::YXZ, 0.7, 0.3, -0.2))
            .with_scale(scale);
        for (is_waves, view) in [true, false].into_iter().flat_map(|is_waves| {
            [(is_waves, DebugView::Depth { range: 8.0 }), (is_waves, DebugView::Normal)]
        }) {
            fixture.clear();
            fixture.offscreen.resize(UVec2::splat(64), TextureFormat::Rgba32Float);
            // Each pixel centre coincides with a vertex.
            let camera = fixture
                .spawn_camera(parent.with_scale(Vec3::ONE) * look_at_origin_from(4.0 * Vec3::Y));
            fixture
                .entity_mut(camera)
                .insert(create_orthographic_projection(scale.xz() * 4.0 * 64.0 / 63.0))
                .remove::<Hdr>();
            let displacement = if is_waves {
                Displacement::Waves(create_waves(fixture))
            } else {
                Displacement::HeightMap(create_height_map(fixture, Vec3::new(4.0, 0.8, 4.0)))
            };
            let surface_entity = fixture.spawn_mesh(
                create_grid_mesh(4.0),
                ToonMaterial {
                    displacement,
                    surface: Surface { debug_view: Some(view), ..default() },
                    ..default()
                },
                default(),
            );
            fixture.world_mut().spawn((parent, Visibility::default())).add_child(surface_entity);
            fixture.capture_frame();
            (0..5).for_each(|_| fixture.step_frame());

            let (image, get_ray) =
                (fixture.offscreen.read_image(), fixture.create_ray_generator(camera));
            let interior_pixels: Vec<_> = image
                .iter()
                .filter(|(pixel, _)| pixel.min_element() > 0 && pixel.max_element() < 63)
                .collect();
            let points = sample_surface(
                fixture,
                surface_entity,
                interior_pixels.iter().map(|&(pixel, _)| get_ray(pixel).origin).collect(),
            );
            for ((pixel, color), point) in interior_pixels.into_iter().zip(points) {
                match view {
                    DebugView::Normal => assert!(
                        (2.0 * color - 1.0).angle_between(*point.normal) < 1_f32.to_radians(),
                        "normal mismatch at pixel {pixel}, is_waves = {is_waves}"
                    ),
                    _ => assert!(
                        get_ray(pixel).get_point(8.0 * color.x).distance(point.position) < 0.001,
                        "position mismatch at pixel {pixel}, is_waves = {is_waves}"
                    ),
                }
            }
        }
    });
}

#[test]
fn motion_vectors_match_wave_motion_and_are_zero_when_paused() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_camera(look_at_origin_from(Vec3::new(0.0, 1.5, 1.5)));
        fixture.entity_mut(camera).insert(MotionVectorPrepass);
        let waves = fixture.add_asset(Waves {
            resting_swell: 1.0,
            wavelength: 12.0,
            amplitude: 0.2,
            speed: 5.0,
            ..default()
        });
        let ocean = fixture.spawn_mesh(
            create_grid_mesh(8.0),
            WaveMaterial { waves, ..default() },
            default(),
        );
        fixture.set_test_shader(
            "import bevy_pbr::prepass::utils::prepass_motion_vector;
            @fragment fn fragment(@builtin(position) coord: vec4<f32>) -> @location(0) vec4<f32> {
                // Earlier tests' pipelines, which have no prepass, are compiled again too.
                @if(!MOTION_VECTOR_PREPASS) return vec4(1.0);
                @else return vec4(prepass_motion_vector(coord, 0u) * 64.0, 0.0, 1.0);
            }",
        );
        let overlay = fixture.spawn_mesh(
            Rectangle::from_length(1.0),
            TestShaderMaterial { alpha_mode: AlphaMode::Blend, ..default() },
            Transform::from_xyz(0.0, 0.0, -0.2),
        );
        fixture.entity_mut(overlay).insert(ChildOf(camera));
        assert!(fixture.capture_frame().iter().all(|(_, motion)| motion.length() < 1e-3));

        let points: Vec<_> = (0..49)
            .map(|i| Vec3::new(0.2 * (i % 7 - 3) as f32, 0.0, 0.2 * (i / 7 - 4) as f32))
            .collect();
        let before = sample_surface(fixture, ocean, points.clone());
        fixture.step_frame();
        let (after, image) =
            (sample_surface(fixture, ocean, points), fixture.offscreen.read_image());
        let view = fixture.entity_mut(camera);
        let project_to_viewport = |point: &SurfacePoint| {
            view.get::<Camera>()
                .unwrap()
                .world_to_viewport(view.get().unwrap(), point.position)
                .unwrap()
        };
        let mut max_displacement = 0.0_f32;
        for (before, after) in
            before.iter().map(project_to_viewport).zip(after.iter().map(project_to_viewport))
        {
            assert!(
                image.get_pixel(after.x as u32, after.y as u32).xy().distance(after - before) < 0.5
            );
            max_displacement = max_displacement.max(after.distance(before));
        }
        assert!(
            max_displacement > 1.5,
            "maximum motion of {max_displacement} pixels is too small to verify"
        );
    });
}

#[test]
fn long_audio_playback_modifies_no_material_and_leaks_no_resources() {
    run_render_test(|fixture| {
        fixture.resize(8, 8);
        fixture.spawn_camera(look_at_origin_from(Vec3::new(0.0, 3.0, 6.0)));
        fixture.spawn_directional_light(Vec3::ONE, false);
        let music = fixture.world_mut().load_asset("tide.ogg");
        fixture.spawn(Track::looping(music));
        fixture.spawn_mesh(
            Plane3d::default().mesh().size(20.0, 20.0).subdivisions(7),
            WaveMaterial::default(),
            default(),
        );
        let initial_image = fixture.capture_frame();
        fixture.offscreen.advance(Duration::from_secs(2)).unwrap();

        let count_resources = |fixture: &mut RenderFixture| {
            let render_world = fixture.offscreen.app.sub_app(bevy::render::RenderApp).world();
            let gpu_report =
                render_world.resource::<RenderInstance>().generate_report().unwrap().hub;
            let world = fixture.world_mut();
            let gpu_resource_counts =
                [gpu_report.buffers, gpu_report.textures, gpu_report.bind_groups]
                    .map(|kind| kind.num_kept_from_user);
            (
                gpu_resource_counts,
                world.resource::<Assets<Image>>().len(),
                world.resource::<Assets<WaveMaterial>>().len(),
                world.entities().count_spawned(),
            )
        };
        let initial_counts = count_resources(fixture);
        let mut event_cursor = fixture
            .world_mut()
            .resource::<Messages<AssetEvent<WaveMaterial>>>()
            .get_cursor_current();
        for _ in 0..2000 {
            fixture.step_frame();
            assert_eq!(event_cursor.read(fixture.world_mut().resource()).count(), 0);
        }
        assert_eq!(count_resources(fixture), initial_counts);
        assert!(
            differing_pixel_fraction(&initial_image, &fixture.offscreen.read_image(), 2.0) > 0.2,
            "the audio track did not displace the waves"
        );
    });
}

#[test]
fn default_wave_material_is_visible_from_below() {
    run_render_test(|fixture| {
        fixture.set_ambient_light(1.0);
        fixture.spawn_camera(look_at_origin_from(3.0 * Vec3::NEG_Y));
        fixture.spawn_mesh(
            Plane3d::new(Vec3::Y, Vec2::splat(9.0)),
            WaveMaterial::default(),
            default(),
        );
        assert!(compute_mean_color(&fixture.capture_frame()).z > 0.03);
    });
}

#[test]
fn terrain_without_height_field_is_flat() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_camera(look_at_origin_from(4.0 * Vec3::Y));
        fixture.entity_mut(camera).insert(create_orthographic_projection(Vec2::splat(0.5)));
        let surface = Surface { debug_view: Some(DebugView::Depth { range: 8.0 }), ..default() };
        fixture.spawn_mesh(
            create_grid_mesh(2.0),
            TerrainMaterial { surface, ..default() },
            default(),
        );
        assert_pixels_match("depth", &fixture.capture_frame(), 0.5, |_| Some(Vec3::splat(0.5)));
    });
}

/// Among surfaces at equal depth, the one drawn last is visible.
#[test]
fn draw_order_is_undisplaced_then_waves_then_terrain_regardless_of_spawn_order() {
    run_render_test(|_| {
        let fixture = &mut RenderFixture::new();
        fixture.resize(16, 16);
        fixture.spawn_orthographic_camera(1.0);
        let flat_waves = fixture.add_asset(Waves { amplitude: 0.0, ..default() });
        let layers = [
            (Displacement::HeightMap(HeightMap::new(default(), Vec3::ONE)), Vec3::X),
            (Displacement::Waves(flat_waves), Vec3::Y),
            (Displacement::None, Vec3::Z),
        ]
        .map(|(displacement, color)| {
            let material = PhongMaterial { displacement, ..create_emissive_material(color) };
            let quad = fixture.spawn_mesh(Rectangle::from_length(2.0), material, default());
            fixture.capture_frame();
            (quad, color)
        });
        for (quad, color) in layers {
            assert_pixels_match(color, &fixture.capture_frame(), 1.0, |_| Some(color));
            fixture.entity_mut(quad).despawn();
        }
    });
}
