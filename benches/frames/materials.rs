//! Compares Shadebox's materials with `StandardMaterial`, a reference planet and `bevy_water`.

use bevy::{
    light::NotShadowCaster,
    mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_shadebox::prelude::*;
use bevy_water::material::{StandardWaterMaterial, WaterMaterial, WaterMaterialPlugin};

use crate::{BenchmarkCase, Variant, scene::*};

pub fn create_cases() -> Vec<BenchmarkCase> {
    let create_phong_case =
        |name: &str, lights| create_lighting_case(name, lights, Restyle::phong(), Msaa::Off);
    let create_gouraud_case = |name: &str, count| {
        create_lighting_case(name, Lights::Points(count), Restyle::Gouraud, Msaa::Off)
    };
    vec![
        create_phong_case("phong_spots", Lights::Spots),
        create_phong_case("phong_points", Lights::Points(16)),
        create_phong_case("phong_shadows", Lights::ShadowedSpots),
        create_lighting_case("toon_shadows", Lights::ShadowedSpots, Restyle::toon(), Msaa::Off),
        create_gouraud_case("gouraud_points", 16),
        BenchmarkCase::new("planet", |app, variant| setup_planet(app, variant, 2.2))
            .with_bake_warm_up(),
        BenchmarkCase::new("planet_close", |app, variant| setup_planet(app, variant, 1.12)),
        BenchmarkCase::new("waves", setup_waves),
        BenchmarkCase::new("many_objects", |app, variant| {
            spawn_mesh_grid(app.world_mut(), variant, 100, false)
        })
        .with_whole_frame_timing(),
        create_phong_case("wide/phong_360p", Lights::ShadowedSpots).with_height(360),
        create_phong_case("wide/phong_4k", Lights::ShadowedSpots).with_height(2160),
        create_lighting_case(
            "wide/phong_msaa",
            Lights::ShadowedSpots,
            Restyle::phong(),
            Msaa::Sample4,
        ),
        create_phong_case("wide/phong_sun", Lights::ShadowedDirectional),
        create_phong_case("wide/phong_1_light", Lights::Points(1)),
        create_phong_case("wide/phong_200_lights", Lights::Points(200)),
        create_gouraud_case("wide/gouraud_200_lights", 200),
        BenchmarkCase::new("wide/skinned_crowd", |app, variant| {
            spawn_mesh_grid(app.world_mut(), variant, 30, true)
        }),
    ]
}

fn create_lighting_case(name: &str, lights: Lights, restyle: Restyle, msaa: Msaa) -> BenchmarkCase {
    BenchmarkCase::new(name, move |app, variant| {
        let world = app.world_mut();
        spawn_camera(world).insert(msaa);
        lights.spawn(world);
        let rock = create_rock_material(world, restyle != Restyle::Gouraud);
        match variant {
            Variant::Overhead => spawn_ground_and_spheres(world, ConstantColorMaterial {}),
            Variant::Baseline | Variant::Shadebox => spawn_ground_and_spheres(world, rock),
        }
        if variant == Variant::Shadebox {
            let meshes: Vec<_> =
                world.query_filtered::<Entity, With<Mesh3d>>().iter(world).collect();
            world.insert_batch(meshes.into_iter().map(|mesh| (mesh, restyle.clone())));
        }
    })
}

/// The reference planet shader, which is the baseline of the planet cases.
#[derive(Asset, AsBindGroup, Reflect, Clone)]
struct ReferencePlanet {}

impl MaterialExtension for ReferencePlanet {
    fn fragment_shader() -> ShaderRef {
        "embedded://frames/reference_planet.wesl".into()
    }
}

fn set_material<M: Material>(world: &mut World, entity: Entity, material: M) {
    let material = MeshMaterial3d::<M>(world.add_asset(material));
    world.entity_mut(entity).insert(material);
}

fn setup_planet(app: &mut App, variant: Variant, distance: f32) {
    let world = app
        .add_plugins(
            ShadeboxMaterialPlugin::<ExtendedMaterial<PhongMaterial, ReferencePlanet>>::default(),
        )
        .world_mut();
    spawn_camera(world).insert(Transform::from_xyz(0.0, 0.0, distance));
    world.spawn((
        DirectionalLight { illuminance: 3000.0, ..default() },
        Transform::from_xyz(-1.0, 1.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    world.insert_resource(GlobalAmbientLight { brightness: 380.0, ..default() });
    let sphere = Mesh3d(world.add_asset(Sphere::new(1.0).mesh().uv(64, 32)));
    let sphere = world.spawn(sphere).id();
    let PlanetMaterial { surface, highlight, .. } = PlanetMaterial::classic();
    match variant {
        Variant::Shadebox => set_material(world, sphere, PlanetMaterial::classic()),
        Variant::Baseline => set_material(
            world,
            sphere,
            ExtendedMaterial {
                base: PhongMaterial { surface, highlight, ..default() },
                extension: ReferencePlanet {},
            },
        ),
        Variant::Overhead => set_material(world, sphere, ConstantColorMaterial {}),
    }
}

fn setup_waves(app: &mut App, variant: Variant) {
    let world = app.add_plugins(WaterMaterialPlugin).world_mut();
    spawn_camera(world)
        .insert(Transform::from_xyz(0.0, 14.0, 30.0).looking_at(Vec3::ZERO, Vec3::Y));
    world.spawn((
        DirectionalLight { illuminance: 4000.0, ..default() },
        Transform::from_xyz(0.3, 1.0, -1.5).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let grid =
        Mesh3d(world.add_asset(Plane3d::default().mesh().size(256.0, 256.0).subdivisions(127)));
    let water = world.spawn((grid, NotShadowCaster, Transform::from_xyz(0.0, 0.0, -100.0))).id();
    match variant {
        Variant::Shadebox => {
            let waves = world.add_asset(Waves { resting_swell: 0.6, ..default() });
            set_material(world, water, WaveMaterial { waves, ..default() });
        }
        // Configured as `bevy_water`'s plugin does, but opaque like `WaveMaterial`.
        Variant::Baseline => {
            let extension = WaterMaterial { coord_scale: Vec2::splat(256.0), ..default() };
            set_material(
                world,
                water,
                StandardWaterMaterial {
                    base: StandardMaterial { perceptual_roughness: 0.22, ..default() },
                    extension,
                },
            );
        }
        Variant::Overhead => set_material(world, water, ConstantColorMaterial {}),
    }
}

/// Spawns `grid_size` × `grid_size` meshes that fill the view and use 100 materials.
fn spawn_mesh_grid(world: &mut World, variant: Variant, grid_size: u32, is_skinned: bool) {
    spawn_camera(world);
    Lights::Spots.spawn(world);
    let cell_size = 24.0 / grid_size as f32;
    let mut mesh: Mesh = if is_skinned {
        Capsule3d::new(0.3 * cell_size, cell_size).mesh().longitudes(12).latitudes(6).build()
    } else {
        Cuboid::from_length(0.8 * cell_size).into()
    };
    if is_skinned {
        let vertex_count = mesh.count_vertices();
        mesh.insert_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            VertexAttributeValues::Uint16x4(vec![[0, 1, 0, 0]; vertex_count]),
        );
        mesh.insert_attribute(
            Mesh::ATTRIBUTE_JOINT_WEIGHT,
            vec![[0.5, 0.5, 0.0, 0.0]; vertex_count],
        );
    }
    let mesh = Mesh3d(world.add_asset(mesh));
    let inverse_bindposes =
        world.add_asset(SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY; 2]));
    let colors = (0..100).map(|i| StandardMaterial::from(Color::hsl(3.6 * i as f32, 0.6, 0.6)));
    let materials: Vec<Handle<StandardMaterial>> =
        colors.map(|material| world.add_asset(material)).collect();
    let constant: Handle<ConstantColorMaterial> = world.add_asset(ConstantColorMaterial {});

    let mut commands = world.commands();
    let root = commands
        .spawn((Transform::default(), Visibility::default()))
        .insert_if(Restyle::phong(), || variant == Variant::Shadebox)
        .id();
    for i in 0..grid_size * grid_size {
        let transform = Transform::from_xyz(
            cell_size * (i % grid_size) as f32 - 12.0,
            0.0,
            0.8 * cell_size * (i / grid_size) as f32 - 14.5,
        );
        let joints: Vec<_> =
            (0..2).filter(|_| is_skinned).map(|_| commands.spawn(transform).id()).collect();
        commands
            .spawn((mesh.clone(), transform, ChildOf(root)))
            .insert_if(SkinnedMesh { inverse_bindposes: inverse_bindposes.clone(), joints }, || {
                is_skinned
            })
            .insert_if(MeshMaterial3d(constant.clone()), || variant == Variant::Overhead)
            .insert_if(MeshMaterial3d(materials[i as usize * 37 % 100].clone()), || {
                variant != Variant::Overhead
            });
    }
    world.flush();
}
