//! Settings are plain data: they clone, serialize and patch, `Changed` means that someone edited
//! them, and one invalid value has no lasting effect.

use bevy::{
    camera::primitives::Aabb,
    ecs::entity::EntityHashMap,
    prelude::*,
    reflect::{ReflectMut, structs::Struct},
    world_serialization::{DynamicWorldBuilder, serde::WorldDeserializer},
};
use bevy_shadebox::{prelude::*, shadows::RigLight};
use serde::de::DeserializeSeed;

use crate::support::*;

pub type Duplicator = fn(&mut TestApp, Entity) -> Entity;

/// Each way to copy an entity: with and without its children, and through a scene file.
pub const DUPLICATORS: [Duplicator; 4] = [
    |app, entity| app.entity_mut(entity).clone_and_spawn(),
    |app, entity| {
        app.entity_mut(entity)
            .clone_and_spawn_with_opt_out(|builder| _ = builder.linked_cloning(true))
    },
    |app, entity| save_and_load(app, entity, |builder| builder),
    // Version 1 scenes have no `RigLight`.
    |app, entity| save_and_load(app, entity, |builder| builder.deny_component::<RigLight>()),
];

fn save_and_load(
    app: &mut TestApp,
    root: Entity,
    configure: fn(DynamicWorldBuilder) -> DynamicWorldBuilder,
) -> Entity {
    let registry = app.world().resource::<AppTypeRegistry>().clone();
    let children =
        app.world().get::<Children>(root).map_or(Vec::new(), |children| children.to_vec());
    let text = configure(DynamicWorldBuilder::from_world(app.world(), &registry.read()))
        .deny_component::<bevy::camera::visibility::VisibilityClass>()
        .extract_entities(children.into_iter().chain([root]))
        .build()
        .serialize(&registry.read())
        .unwrap();
    let scene = WorldDeserializer {
        type_registry: &registry.read(),
        load_from_path: &mut app.world().resource::<AssetServer>().clone(),
    }
    .deserialize(&mut ron::Deserializer::from_str(&text).unwrap())
    .unwrap();
    let mut entities = EntityHashMap::new();
    scene.write_to_world(app.world_mut(), &mut entities).unwrap();
    entities[&root]
}

#[test]
fn duplicated_rig_has_three_lights_that_follow_its_edits() {
    for (index, duplicate) in DUPLICATORS.into_iter().enumerate() {
        let mut app = TestApp::new();
        let mut rig = app.spawn(ShadowRig { subject: Subject::Sphere(2.0), ..default() });
        for _ in 0..3 {
            app.step(0.0);
            rig = duplicate(&mut app, rig);
        }
        app.step(0.0);
        app.get_component_mut::<ShadowRig>(rig).cone = 0.9;
        app.step(0.0);
        let world = app.world_mut();
        let mut lights = world.query::<(&SpotLight, &ChildOf)>();
        let edited = lights.iter(world).filter(|(light, _)| light.outer_angle == 0.9);
        let parents: Vec<_> = edited.map(|(_, parent)| parent.parent()).collect();
        assert_eq!((lights.iter(world).count(), parents), (12, vec![rig; 3]), "method {index}");
    }
}

#[test]
fn duplicated_probe_has_a_separate_image() {
    for duplicate in DUPLICATORS {
        let mut app = TestApp::new();
        let original = app.spawn(DynamicCubemap::default());
        app.step(0.0);
        let image = app.get_component::<DynamicCubemap>(original).image.clone();
        let copy = duplicate(&mut app, original);
        app.step(0.0);
        let copy_image = &app.get_component::<DynamicCubemap>(copy).image;
        assert!(*copy_image != image && app.get_assets().contains(copy_image));
        assert_eq!(app.get_component::<DynamicCubemap>(original).image, image);
    }
}

#[test]
fn components_patch_in_bsn_and_keep_their_defaults() {
    let mut app = TestApp::from_fixtures();
    let scene = bsn! {
        Track { music: "music/tones.ogg", looping: true }
        Spectrum { band_count: 8 }
        DynamicCubemap { resolution: 32 }
        ShadowRig { cone: 0.7 }
        Spikes { peak: 2.0 }
        Floating { offset: 1.0 }
        Wake { width: 3.0 }
        Glow { intensity: 0.1 }
        Focus { max_blur: 0.02 }
        Restyle::toon()
    };
    let entity = app.world_mut().spawn_scene(scene).unwrap().id();
    let track = app.get_component::<Track>(entity);
    assert!(track.looping && track.speed == 1.0 && track.music.path().is_some());
    let probe = DynamicCubemap { resolution: 32, ..default() };
    assert_eq!(app.get_component::<DynamicCubemap>(entity), &probe);
    assert_eq!(app.get_component::<Restyle>(entity), &Restyle::toon());
    assert_eq!(app.get_component::<Floating>(entity).tilt, 1.0);
}

#[test]
fn running_features_mark_no_setting_or_light_as_changed() {
    let mut app = TestApp::from_fixtures();
    let music = app.load_asset("music/tones.ogg").unwrap();
    let rig = ShadowRig { subject: Subject::Sphere(2.0), ..default() };
    app.spawn((Track::looping(music), rig, Spikes::at([90.0]), DynamicCubemap::default()));
    (0..3).for_each(|_| app.step(0.02));
    type AnyChanged = Or<(
        Changed<Track>,
        Changed<Spectrum>,
        Changed<ShadowRig>,
        Changed<Spikes>,
        Changed<DynamicCubemap>,
        Changed<SpotLight>,
        Changed<Transform>,
    )>;
    let count_changed =
        app.register_system(|changed: Query<(), AnyChanged>| changed.iter().count());
    assert_eq!(app.world_mut().run_system(count_changed).unwrap(), 4);
    (0..20).for_each(|_| app.step(0.02));
    assert_eq!(app.world_mut().run_system(count_changed).unwrap(), 0);
}

#[test]
fn beat_flash_decays_while_virtual_time_is_paused() {
    let mut app = TestApp::new();
    let rig = app.spawn(Spikes::on_beats());
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    for _ in 0..2 {
        app.world_mut().write_message(Beat { spectrum: rig, strength: 1.0 });
        app.step(0.02);
        assert_eq!(app.get_component::<Spikes>(rig).gain(), 4.0);
        (0..50).for_each(|_| app.step(0.02));
        assert_eq!(app.get_component::<Spikes>(rig).gain(), 1.0);
    }
}

/// Returns the `f32` field of `settings` at `index`, counting the components of a `Vec2` too.
fn get_float(settings: &mut dyn Struct, index: usize) -> Option<&mut f32> {
    let mut paths = Vec::new();
    for field_index in 0..settings.field_len() {
        let field = settings.field_at(field_index)?;
        let count =
            usize::from(field.represents::<f32>()) + 2 * usize::from(field.represents::<Vec2>());
        paths.extend((0..count).map(|component| (field_index, component)));
    }
    let &(field_index, component) = paths.get(index)?;
    let field = settings.field_at_mut(field_index)?;
    if field.represents::<f32>() {
        return field.try_downcast_mut();
    }
    let ReflectMut::Struct(vector) = field.reflect_mut() else { return None };
    vector.field_at_mut(component)?.try_downcast_mut()
}

#[test]
fn one_frame_with_an_invalid_value_has_no_lasting_effect() {
    type Editor = fn(&mut TestApp, Entity, &mut dyn FnMut(&mut dyn Struct));
    let editors: [Editor; 6] = [
        |app, _, edit| app.edit_asset(AssetId::<Waves>::default(), |waves| edit(waves)),
        |app, boat, edit| edit(app.get_component_mut::<Floating>(boat)),
        |app, boat, edit| edit(app.get_component_mut::<Wake>(boat)),
        |app, boat, edit| edit(app.get_component_mut::<Spectrum>(boat)),
        |app, boat, edit| edit(app.get_component_mut::<Spikes>(boat)),
        |app, boat, edit| edit(app.get_component_mut::<ShadowRig>(boat)),
    ];
    let mut app = TestApp::new();
    app.edit_asset(AssetId::<Waves>::default(), |waves| {
        (waves.speed, waves.resting_swell) = (0.0, 1.0)
    });
    let ocean = app.spawn_mesh(Plane3d::default(), WaveMaterial::default());
    let boat = app.spawn((
        Transform::from_xyz(3.0, 0.0, 2.0).with_rotation(Quat::from_rotation_y(1.0)),
        (Floating { hull: Vec2::new(1.0, 2.0), ..default() }, Wake::default()),
        (Spectrum { attack: 0.0, release: 0.0, ..default() }, Spikes::default()),
        ShadowRig { subject: Subject::Sphere(2.0), ..default() },
    ));
    // A whole number of periods, so that each frame continues the tone.
    let tone: Vec<_> = generate_sine(400.0, 8000, 0.2).collect();
    let step_and_measure = |app: &mut TestApp, frame_count| {
        for _ in 0..frame_count {
            app.get_component_mut::<Spectrum>(boat).push(&tone, 1, 8000);
            app.step(0.2);
        }
        let light = app.get_component::<Children>(boat)[0];
        let mut values = app.get_component::<Transform>(boat).to_matrix().to_cols_array().to_vec();
        values.extend(app.get_component::<Aabb>(ocean).half_extents.to_array());
        values.push(app.get_component::<Spectrum>(boat).level(390.0..410.0));
        values.push(app.get_component::<SpotLight>(light).intensity.ln());
        values
    };
    let expected = step_and_measure(&mut app, 10);

    let mut field_count = 0;
    for (editor_index, editor) in editors.into_iter().enumerate() {
        for index in 0..8 {
            for invalid in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30] {
                let mut value = invalid;
                let mut swap = |settings: &mut dyn Struct| {
                    if let Some(field) = get_float(settings, index) {
                        std::mem::swap(field, &mut value);
                        field_count += 1;
                    }
                };
                editor(&mut app, boat, &mut swap);
                step_and_measure(&mut app, 1);
                editor(&mut app, boat, &mut swap);
                let actual = step_and_measure(&mut app, 4);
                assert!(
                    actual.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 0.01),
                    "{invalid} in field {index} of type {editor_index}: {actual:?} != {expected:?}"
                );
            }
        }
    }
    assert_eq!(field_count, 8 * 21);
}
