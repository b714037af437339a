//! Runs the snippets, on files with the names that they load.

use bevy::{
    ecs::system::RunSystemOnce,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_shadebox::{noise, noise::NoiseFn, prelude::*};
use harness::CapturedImage;
use tempfile::TempDir;

use super::{readme, snippets};
use crate::{fixture::*, formulas::*};

fn create_asset_directory() -> TempDir {
    let directory = TempDir::new().unwrap();
    let files = [
        ("assets/tide.ogg", "song.ogg"),
        ("assets/boat.glb", "boat.glb"),
        ("assets/boat.glb", "fox.glb"),
        ("assets/wood.jpg", "wood.jpg"),
        ("assets/wood_normal.png", "wood_normal.png"),
        ("assets/bay.png", "island.png"),
        ("tests/fixtures/models/pane.fbx", "ship.fbx"),
        ("tests/pixels/compatibility/shading_model.wesl", "shading_model.wesl"),
        ("tests/pixels/compatibility/height_function.wesl", "height_function.wesl"),
    ];
    for (source, name) in files {
        let source = format!("{}/{source}", env!("CARGO_MANIFEST_DIR"));
        std::fs::copy(source, directory.path().join(name)).unwrap();
    }
    let sky = image::RgbImage::from_pixel(64, 32, image::Rgb([90, 130, 220]));
    sky.save(directory.path().join("sky.jpg")).unwrap();
    image::DynamicImage::from(sky).into_rgb32f().save(directory.path().join("beach.hdr")).unwrap();
    directory
}

fn create_fixture(directory: &TempDir, build: impl FnOnce(&mut App)) -> RenderFixture {
    let assets = AssetPlugin { file_path: directory.path().to_str().unwrap().into(), ..default() };
    let mut app = App::new();
    build(app.add_plugins((harness::create_headless_plugins().set(assets), ShadeboxPlugins)));
    RenderFixture::from_app(app)
}

/// Asserts that hiding every mesh changes at least `fraction` of the image.
#[track_caller]
fn assert_meshes_cover(fixture: &mut RenderFixture, fraction: f32) {
    let image: CapturedImage = fixture.capture_frame();
    let world = fixture.world_mut();
    for mut visibility in world.query_filtered::<&mut Visibility, With<Mesh3d>>().iter_mut(world) {
        *visibility = Visibility::Hidden;
    }
    let covered = differing_pixel_fraction(&image, &fixture.capture_frame(), 8.0);
    assert!(covered >= fraction, "meshes cover {covered} of the image, expected {fraction}");
}

#[test]
fn readme_and_docs_rust_snippets_draw() {
    run_render_test(|_| {
        let directory = create_asset_directory();
        let fixture = &mut create_fixture(&directory, |app| {
            (readme::ITEMS.1)(app.add_systems(Update, snippets::pulse));
        });
        fixture.resize(64, 64);
        assert_meshes_cover(fixture, 0.3);

        let spawners: [(fn(&mut World), f32); 7] = [
            (|world| world.run_system_once(snippets::spawn_restyled_model).unwrap(), 0.02),
            (|world| world.run_system_once(snippets::spawn_imported_model).unwrap(), 0.01),
            (|world| world.run_system_once(snippets::spawn_ocean).unwrap(), 0.3),
            (|world| world.run_system_once(snippets::spawn_terrain).unwrap(), 0.1),
            (|world| world.run_system_once(snippets::spawn_probe).unwrap(), 0.1),
            (
                |world| {
                    let material = world.add_asset(snippets::create_toon_ocean(&default()));
                    let mesh = Mesh3d(world.add_asset(SeaMesh::default()));
                    world.spawn((mesh, MeshMaterial3d::<ToonMaterial>(material)));
                },
                0.3,
            ),
            (
                |world| {
                    let island = HeightMap::new(world.load_asset("island.png"), Vec3::splat(5.0));
                    let mesh = Mesh3d(world.add_asset(island.mesh()));
                    let material = world.add_asset(snippets::create_pbr_terrain(island));
                    world.spawn((mesh, MeshMaterial3d::<DisplacedStandardMaterial>(material)));
                },
                0.05,
            ),
        ];
        for (spawn, fraction) in spawners {
            fixture.clear();
            fixture.world_mut().insert_resource(ClearColor(Color::srgb(1.0, 0.0, 1.0)));
            fixture.spawn_camera(look_at_origin_from(Vec3::new(6.0, 9.0, 12.0)));
            fixture.spawn_directional_light(Vec3::ONE, false);
            spawn(fixture.world_mut());
            assert_meshes_cover(fixture, fraction);
        }

        fixture.clear();
        fixture.world_mut().run_system_once(snippets::setup).unwrap();
        let sky = compute_mean_color(&fixture.capture_frame());
        assert!(sky.z > 2.0 * sky.x && sky.x > 0.01, "the skybox is {sky}");

        fixture.clear();
        let transform = Transform::from_xyz(0.0, 0.0, -5.0);
        let boat =
            fixture.spawn_mesh(Sphere::new(1.0), create_emissive_material(Vec3::X), transform);
        fixture
            .world_mut()
            .run_system_once_with(snippets::spawn_post_processed_camera, boat)
            .unwrap();
        assert_meshes_cover(fixture, 0.1);
    });
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct DocumentedShaders {}

impl MaterialExtension for DocumentedShaders {
    fn fragment_shader() -> ShaderRef {
        "shading_model.wesl".into()
    }

    fn vertex_shader() -> ShaderRef {
        "height_function.wesl".into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        Self::vertex_shader()
    }
}

#[test]
fn docs_shading_model_and_height_function_match_their_formulas() {
    type Extended = ExtendedMaterial<PhongMaterial, DocumentedShaders>;
    run_render_test(|_| {
        let directory = create_asset_directory();
        let fixture = &mut create_fixture(&directory, |app| {
            app.add_plugins(ShadeboxMaterialPlugin::<Extended>::default());
        });
        fixture.clear();
        let camera = fixture.spawn_camera(look_at_origin_from(5.0 * Vec3::Y));
        fixture.entity_mut(camera).insert(create_orthographic_projection(Vec2::splat(6.0)));
        let to_light = Vec3::new(1.0, 1.0, 0.0).normalize();
        fixture.spawn_directional_light(to_light, true);
        let base = PhongMaterial {
            displacement: Displacement::Custom { reach: 0.3 * Vec3::Y },
            ..linear_to_color(DIFFUSE).into()
        };
        let grid = Plane3d::default().mesh().size(8.0, 8.0).subdivisions(63);
        fixture.spawn_mesh(grid, Extended { base, extension: DocumentedShaders {} }, default());
        let (image, get_ray) = (fixture.capture_frame(), fixture.create_ray_generator(camera));
        assert_pixels_match("wrapped lighting", &image, 1.5, |pixel| {
            let normal = Vec3::new(-0.3 * get_ray(pixel).origin.x.cos(), 1.0, 0.0).normalize();
            Some(DIFFUSE * (0.5 + 0.5 * normal.dot(to_light)).powi(2))
        });
    });
}

#[test]
fn rustdoc_noise_snippet_matches_the_noise_crate() {
    run_render_test(|fixture| {
        fixture.set_test_shader(include_str!("noise.wesl"));
        let camera = fixture.spawn_orthographic_camera(4.0);
        let first_texture = Some(fixture.add_asset(noise::table(5)));
        let material = TestShaderMaterial { first_texture, ..default() };
        fixture.spawn_mesh(Rectangle::from_length(8.0), material, default());
        let (image, get_ray) = (fixture.capture_frame(), fixture.create_ray_generator(camera));
        assert_pixels_match("noise", &image, 1.0, |pixel| {
            let point = intersect_xy_plane(get_ray(pixel)).as_dvec3();
            Some(Vec3::splat(0.5 + 0.25 * noise::Perlin::new(5).get(point.to_array()) as f32))
        });
    });
}
