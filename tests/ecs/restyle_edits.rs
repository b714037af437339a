//! `Restyle` together with what users do to meshes and materials.

use bevy::{
    asset::uuid_handle, ecs::entity_disabling::Disabled, prelude::*,
    render::render_resource::AsBindGroup,
};
use bevy_shadebox::{materials::PhongPlugin, prelude::*};

use crate::{
    restyle::{get_material, step_three_frames},
    settings::DUPLICATORS,
    support::*,
};

fn spawn_restyled(app: &mut TestApp, material: impl Material, restyle: Restyle) -> Entity {
    let mesh = app.spawn_mesh(Sphere::default(), material);
    app.entity_mut(mesh).insert(restyle);
    step_three_frames(app);
    mesh
}

#[test]
fn duplicated_mesh_is_restyled_again_and_restored() {
    const SOURCE: Handle<PhongMaterial> = uuid_handle!("5a0e3c1d-7b42-4f86-9d17-2e8b6a4c0f95");
    for duplicate in DUPLICATORS {
        let mut app = TestApp::new();
        let source = PhongMaterial::from(Color::BLACK);
        app.world_mut().resource_mut::<Assets<_>>().insert(&SOURCE, source).unwrap();
        let mesh = app.spawn((MeshMaterial3d(SOURCE), Restyle::toon()));
        step_three_frames(&mut app);
        let copy = duplicate(&mut app, mesh);
        step_three_frames(&mut app);
        assert_eq!(get_material::<ToonMaterial>(&app, copy).unwrap().surface.color, Color::BLACK);

        app.entity_mut(copy).insert(Restyle::Gouraud);
        step_three_frames(&mut app);
        assert!(get_material::<ToonMaterial>(&app, copy).is_none());
        assert!(get_material::<GouraudMaterial>(&app, copy).is_some());
        app.entity_mut(copy).remove::<Restyle>();
        step_three_frames(&mut app);
        assert_eq!(app.get_component::<MeshMaterial3d<PhongMaterial>>(copy).0, SOURCE);
    }
}

#[test]
fn restyle_with_nan_converts_once() {
    let mut app = TestApp::new();
    let mut cursor = app.create_event_cursor::<ToonMaterial>();
    let restyle = Restyle::Toon(ToonMaterial { softness: f32::NAN, ..default() });
    let source = MeshMaterial3d(app.add_asset(StandardMaterial::default()));
    let mut event_count = 0;
    for _ in 0..6 {
        app.spawn((source.clone(), restyle.clone()));
        app.step(0.0);
        event_count += cursor.read(app.world().resource()).count();
    }
    assert_eq!((event_count, app.get_assets::<ToonMaterial>().len()), (1, 1));
}

#[test]
fn surfaces_keep_their_type_and_take_the_shading_model() {
    let mut app = TestApp::new();
    let sea = spawn_restyled(&mut app, WaveMaterial { foam: 0.9, ..default() }, Restyle::toon());
    let terrain = spawn_restyled(&mut app, TerrainMaterial::default(), Restyle::Gouraud);
    let planet = spawn_restyled(&mut app, PlanetMaterial::default(), Restyle::toon());
    let water = get_material::<WaveMaterial>(&app, sea).unwrap();
    assert_eq!((&water.shading, water.foam), (&ShadingModel::toon(), 0.9));
    assert_eq!(
        get_material::<TerrainMaterial>(&app, terrain).unwrap().shading,
        ShadingModel::Gouraud
    );
    assert_eq!(get_material::<PlanetMaterial>(&app, planet).unwrap().shading, ShadingModel::toon());
    app.entity_mut(sea).remove::<Restyle>();
    step_three_frames(&mut app);
    assert_eq!(get_material::<WaveMaterial>(&app, sea).unwrap().shading, ShadingModel::Phong);
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct ForeignMaterial {}

impl Material for ForeignMaterial {}

#[test]
fn inserted_material_replaces_the_converted_one() {
    let mut app = TestApp::new();
    app.init_asset::<ForeignMaterial>().register_type::<MeshMaterial3d<ForeignMaterial>>();
    let meshes =
        [(); 3].map(|()| spawn_restyled(&mut app, StandardMaterial::default(), Restyle::toon()));
    let toon = app.add_asset(ToonMaterial::classic());
    let gouraud = app.add_asset(GouraudMaterial::default());
    let foreign = app.add_asset(ForeignMaterial {});
    app.entity_mut(meshes[0]).insert(MeshMaterial3d(toon.clone()));
    app.entity_mut(meshes[1]).insert(MeshMaterial3d(gouraud));
    app.entity_mut(meshes[2]).insert(MeshMaterial3d(foreign));
    for _ in 0..2 {
        step_three_frames(&mut app);
        assert_eq!(app.get_component::<MeshMaterial3d<ToonMaterial>>(meshes[0]).0, toon);
        assert!(get_material::<GouraudMaterial>(&app, meshes[1]).is_some());
        assert!(get_material::<ForeignMaterial>(&app, meshes[2]).is_some());
        for mesh in meshes {
            assert!(get_material::<StandardMaterial>(&app, mesh).is_none());
            assert_eq!(get_material::<ToonMaterial>(&app, mesh).is_some(), mesh == meshes[0]);
            app.entity_mut(mesh).remove::<Restyle>();
        }
    }
}

#[test]
fn disabled_part_is_restored() {
    let mut app = TestApp::new();
    let part = app.spawn_mesh(Sphere::default(), StandardMaterial::default());
    let root = app.spawn((Restyle::toon(), Transform::default(), Visibility::default()));
    app.entity_mut(part).insert(ChildOf(root));
    step_three_frames(&mut app);
    for entity in [root, part] {
        app.entity_mut(entity).insert(Disabled);
    }
    app.entity_mut(root).remove::<Restyle>();
    step_three_frames(&mut app);
    assert!(get_material::<ToonMaterial>(&app, part).is_none());
    assert!(get_material::<StandardMaterial>(&app, part).is_some());
}

#[test]
fn edit_under_a_probe_survives_a_new_skybox_and_a_resize() {
    let mut app = TestApp::new();
    let camera = app.spawn((Camera3d::default(), Skybox::default()));
    let mesh = app.spawn_mesh(Sphere::default(), FresnelMaterial::default());
    app.entity_mut(mesh).insert(DynamicCubemap::default());
    step_three_frames(&mut app);
    let instance = app.get_component::<MeshMaterial3d<FresnelMaterial>>(mesh).id();
    app.edit_asset(instance, |material| material.blur = 0.7);
    app.get_component_mut::<Skybox>(camera).image = Some(app.add_asset(Image::default()));
    app.get_component_mut::<DynamicCubemap>(mesh).resolution = 32;
    step_three_frames(&mut app);
    let material = get_material::<FresnelMaterial>(&app, mesh).unwrap();
    assert!(material.blur == 0.7 && material.environment.cubemap.is_some());

    app.entity_mut(mesh).insert(Restyle::toon());
    step_three_frames(&mut app);
    let material = get_material::<FresnelMaterial>(&app, mesh).unwrap();
    assert!(material.shading == ShadingModel::toon() && material.environment.cubemap.is_some());
}

#[test]
fn phong_plugin_adds_no_ocean_or_height_maps() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), PhongPlugin)).update();
    let world = app.world();
    assert!(
        !world.contains_resource::<Assets<Waves>>()
            && !world.contains_resource::<Assets<HeightField>>()
    );
}
