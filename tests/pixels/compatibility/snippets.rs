//! The Rust snippets in the docs of 0.1, verbatim. Only their enclosing functions are new.

use bevy::prelude::*;
use bevy_shadebox::prelude::*;

pub fn spawn_restyled_model(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((WorldAssetRoot(assets.load("fox.glb#Scene0")), Restyle::toon()));
}

pub fn spawn_imported_model(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(WorldAssetRoot(assets.load("ship.fbx")));
}

pub fn spawn_ocean(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut waters: ResMut<Assets<WaveMaterial>>,
) {
    let boat = WorldAssetRoot(assets.load("boat.glb#Scene0"));
    commands.spawn(Track::looping(assets.load("song.ogg")));
    commands.spawn((
        Mesh3d(meshes.add(SeaMesh::default())),
        MeshMaterial3d(waters.add(WaveMaterial::default())),
    ));
    commands.spawn((boat, Floating { hull: Vec2::new(2.5, 6.0), ..default() }, Wake::default()));
}

pub fn spawn_terrain(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut rocks: ResMut<Assets<TerrainMaterial>>,
) {
    let island = HeightMap::new(assets.load("island.png"), Vec3::new(200.0, 30.0, 200.0));
    commands.spawn((
        Mesh3d(meshes.add(island.mesh())),
        MeshMaterial3d(rocks.add(TerrainMaterial::from(island))),
    ));
}

pub fn create_toon_ocean(sea: &Handle<Waves>) -> ToonMaterial {
    ToonMaterial { displacement: Displacement::Waves(sea.clone()), ..default() }
}

pub fn create_pbr_terrain(island: HeightMap) -> DisplacedStandardMaterial {
    DisplacedStandardMaterial { base: StandardMaterial::default(), extension: Displacement::HeightMap(island) }
}

pub fn pulse(mut beats: MessageReader<Beat>, mut lamp: Single<&mut PointLight>) {
    lamp.intensity = if beats.read().any(|beat| beat.strength > 0.7) { 2e6 } else { 0.9 * lamp.intensity };
}

pub fn setup(mut commands: Commands, cubemaps: Cubemaps) {
    let image = Some(cubemaps.load("beach.hdr"));
    commands.spawn((Camera3d::default(), Skybox { image, brightness: 1000.0, ..default() }));
}

pub fn spawn_probe(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<FresnelMaterial>>,
) {
    let (ball, chrome) = (meshes.add(Sphere::new(3.0)), materials.add(FresnelMaterial::chrome()));
    commands.spawn((Mesh3d(ball), MeshMaterial3d(chrome), DynamicCubemap::default()));
}

pub fn spawn_post_processed_camera(In(boat): In<Entity>, mut commands: Commands) {
    commands.spawn((Camera3d::default(), Glow::SOFT, Focus::on(boat)));
}
