//! The version 1 scenes in `tests/fixtures/scenes-v1`.

use bevy::{ecs::entity::EntityHashMap, prelude::*, world_serialization::serde::WorldDeserializer};
use bevy_shadebox::{cubemap::CaptureBudget, prelude::*, shadows::RigLight};
use serde::de::DeserializeSeed;

use super::catalog::{Catalog, create_catalog};
use crate::{cubemaps::create_skybox, fixture::*};

/// Spawns the scene `name`, and returns its only entity.
fn spawn_scene(fixture: &mut RenderFixture, name: &str) -> Entity {
    let path = format!("{}/tests/fixtures/scenes-v1/{name}.scn.ron", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let world = fixture.world_mut();
    let registry = world.resource::<AppTypeRegistry>().clone();
    let scene = WorldDeserializer {
        type_registry: &registry.read(),
        load_from_path: &mut world.resource::<AssetServer>().clone(),
    }
    .deserialize(&mut ron::Deserializer::from_str(&text).unwrap())
    .unwrap();
    let mut entities = EntityHashMap::new();
    scene.write_to_world(world, &mut entities).unwrap();
    let entity = entities[&scene.entities[0].entity];
    // `RenderFixture::clear` finds entities by their `Transform`.
    world.entity_mut(entity).insert_if_new((Transform::default(), Visibility::default())).id()
}

#[test]
fn component_scenes_load_with_their_values_and_draw() {
    run_render_test(|fixture| {
        let camera = spawn_scene(fixture, "post");
        let camera_transform = Transform::from_xyz(0.0, 0.0, 4.0);
        let skybox = create_skybox(fixture, Quat::IDENTITY);
        let mut camera = fixture.entity_mut(camera);
        camera.insert((Camera3d::default(), camera_transform, skybox));
        assert_eq!(camera.get(), Some(&Glow::SOFT));
        assert_eq!(camera.get(), Some(&Focus::default()));

        let rig = spawn_scene(fixture, "rig");
        assert_eq!(fixture.entity_mut(rig).get(), Some(&ShadowRig::default()));
        assert_eq!(fixture.entity_mut(rig).get(), Some(&Spikes::on_beats()));
        let wake = spawn_scene(fixture, "wake");
        assert_eq!(fixture.entity_mut(wake).get(), Some(&Wake::default()));
        assert_eq!(fixture.entity_mut(wake).get(), Some(&Floating::default()));
        let probe = spawn_scene(fixture, "probe");
        assert_eq!(fixture.entity_mut(probe).get(), Some(&DynamicCubemap::default()));
        let restyle = spawn_scene(fixture, "restyle");
        let cel = Restyle::Toon(ToonMaterial::cel(Color::WHITE));
        assert_eq!(fixture.entity_mut(restyle).get(), Some(&cel));
        let track = spawn_scene(fixture, "track");

        let background = fixture.capture_frame();
        let [left, right] = [-0.8, 0.8].map(|x| Transform::from_xyz(x, 0.0, 0.0));
        let toon = fixture.spawn_mesh(Sphere::new(0.7), StandardMaterial::default(), left);
        fixture.entity_mut(toon).insert(ChildOf(restyle));
        let mirror = fixture.spawn_mesh(Sphere::new(0.7), FresnelMaterial::mirror(), right);
        fixture.entity_mut(mirror).insert(ChildOf(probe));
        assert!(differing_pixel_fraction(&background, &fixture.capture_frame(), 8.0) > 0.2);
        assert!(fixture.entity_mut(toon).contains::<MeshMaterial3d<ToonMaterial>>());
        let world = fixture.world_mut();
        assert_eq!(world.query::<&RigLight>().iter(world).count(), 3);
        (0..10).for_each(|_| fixture.step_frame());
        assert!(fixture.entity_mut(track).get::<Spectrum>().unwrap().loudness() > 0.3);
    });
}

#[test]
fn catalog_scene_loads_with_its_values_and_each_material_draws() {
    fn assert_draws<M: Material>(fixture: &mut RenderFixture, material: M) {
        let mesh = fixture.spawn_mesh(Sphere::new(1.0), material, default());
        let brightness = compute_mean_color(&fixture.capture_frame()).max_element();
        assert!(brightness > 0.01, "{} has brightness {brightness}", M::short_type_path());
        fixture.entity_mut(mesh).despawn();
    }

    run_render_test(|fixture| {
        fixture.offscreen.app.register_type::<Catalog>();
        let entity = spawn_scene(fixture, "catalog");
        let catalog = fixture.entity_mut(entity).take::<Catalog>().unwrap();
        assert_eq!(catalog, create_catalog(fixture.world_mut().resource()));
        let budget = std::mem::take(&mut *fixture.world_mut().resource_mut::<CaptureBudget>());
        assert_eq!(budget, CaptureBudget(3));

        fixture.spawn_orthographic_camera(3.0);
        fixture.spawn_directional_light(Vec3::ONE, false);
        fixture.set_ambient_light(0.3);
        assert_draws(fixture, catalog.phong);
        assert_draws(fixture, catalog.gouraud);
        assert_draws(fixture, catalog.toon);
        assert_draws(fixture, catalog.fresnel);
        assert_draws(fixture, catalog.wave);
        assert_draws(fixture, catalog.terrain);
        assert_draws(fixture, catalog.planet);
    });
}
