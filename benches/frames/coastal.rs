//! Compares the coastal example with the same scene built from Bevy's built-in features.

#[expect(dead_code, reason = "the benchmark has no input")]
#[path = "../../examples/coastal"]
mod example {
    pub mod camera;
    pub mod scene;
    pub mod weather;
}

use bevy::{
    math::Affine2,
    post_process::{bloom::Bloom, dof::DepthOfField},
    prelude::*,
};
use bevy_shadebox::prelude::*;

use crate::{
    BenchmarkCase, Variant,
    capture::spawn_face_cameras,
    scene::{create_rock_material, with_tangents},
};
use example::{camera, scene, weather};

/// `coastal` has no MSAA, like the other cases. `coastal_msaa` has the example's 4× MSAA.
pub fn create_cases() -> Vec<BenchmarkCase> {
    vec![create_case("coastal", Msaa::Off), create_case("coastal_msaa", Msaa::Sample4)]
}

fn create_case(name: &str, msaa: Msaa) -> BenchmarkCase {
    BenchmarkCase::new(name, move |app, variant| {
        let set_msaa = move |mut camera_msaa: Single<&mut Msaa, With<Focus>>| **camera_msaa = msaa;
        app.add_plugins((scene::plugin, weather::plugin, camera::plugin))
            .init_resource::<scene::SceneConfig>()
            .add_systems(First, set_msaa.run_if(run_once).before(replace_with_bevy_equivalents));
        if variant == Variant::Baseline {
            app.add_systems(First, replace_with_bevy_equivalents.run_if(run_once));
        }
    })
    .with_audio_preroll()
    .with_whole_frame_timing()
}

/// Removes component `C` from every entity that has it, and returns the removed values.
fn take_components<C: Component>(world: &mut World) -> Vec<(Entity, C)> {
    let entities: Vec<_> = world.query_filtered::<Entity, With<C>>().iter(world).collect();
    entities
        .into_iter()
        .filter_map(|entity| Some((entity, world.entity_mut(entity).take::<C>()?)))
        .collect()
}

fn replace_materials<Old: Material, New: Material>(
    world: &mut World,
    convert_material: impl Fn(&mut World, Entity, Old) -> New,
) {
    for (entity, old) in take_components::<MeshMaterial3d<Old>>(world) {
        let old = world
            .resource::<Assets<Old>>()
            .get(&old)
            .expect("the scene added the material asset")
            .clone();
        let new = convert_material(world, entity, old);
        let new = MeshMaterial3d::<New>(world.add_asset(new));
        world.entity_mut(entity).insert(new);
    }
}

fn replace_with_bevy_equivalents(world: &mut World) {
    take_components::<Restyle>(world);
    replace_materials(world, |_, _, water: WaveMaterial| DisplacedStandardMaterial {
        base: StandardMaterial {
            base_color: water.surface.color,
            perceptual_roughness: 0.2,
            ..default()
        },
        extension: Displacement::Waves(water.waves),
    });
    replace_materials(world, |world, entity, terrain: TerrainMaterial| {
        let mesh = Mesh3d(world.add_asset(with_tangents(terrain.height_map.mesh())));
        world.entity_mut(entity).insert(mesh);
        let base = StandardMaterial {
            uv_transform: Affine2::from_scale(Vec2::splat(14.0)),
            perceptual_roughness: 0.9,
            ..create_rock_material(world, true)
        };
        DisplacedStandardMaterial { base, extension: Displacement::HeightMap(terrain.height_map) }
    });
    replace_materials(world, |_, _, _: FresnelMaterial| StandardMaterial {
        metallic: 1.0,
        perceptual_roughness: 0.1,
        ..default()
    });

    take_components::<Glow>(world);
    let (camera, _) = take_components::<Focus>(world).remove(0);
    let mut camera = world.entity_mut(camera);
    let (skybox, fog) = (
        camera.get::<Skybox>().cloned().unwrap_or_default(),
        camera.get::<DistanceFog>().cloned().unwrap_or_default(),
    );
    // `StandardMaterial` needs an `EnvironmentMapLight` to reflect the skybox.
    let cubemap = skybox.image.clone().unwrap_or_default();
    let reflections = EnvironmentMapLight {
        diffuse_map: cubemap.clone(),
        specular_map: cubemap,
        intensity: 1350.0,
        ..default()
    };
    camera.insert((
        Bloom::NATURAL,
        DepthOfField {
            focal_distance: 24.0,
            aperture_f_stops: 0.12,
            max_circle_of_confusion_diameter: 29.0,
            ..default()
        },
        reflections.clone(),
    ));
    for (probe, settings) in take_components::<DynamicCubemap>(world) {
        spawn_face_cameras(
            world,
            probe,
            settings.offset,
            settings.resolution,
            (skybox.clone(), fog.clone(), reflections.clone()),
        );
    }
}
