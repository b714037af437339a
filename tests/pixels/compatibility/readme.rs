//! The program in the README of 0.1, verbatim but for the last line.

use bevy::prelude::*;
use bevy_shadebox::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, ShadeboxPlugins)).add_systems(Startup, setup).run();
}

fn setup(
    mut commands: Commands,
    assets: Res<AssetServer>,
    cubemaps: Cubemaps,
    mut meshes: ResMut<Assets<Mesh>>,
    mut waters: ResMut<Assets<WaveMaterial>>,
) {
    // A sea that moves to a song of yours.
    commands.spawn(Track::looping(assets.load("song.ogg")));
    let water = waters.add(WaveMaterial::default());
    commands.spawn((Mesh3d(meshes.add(SeaMesh::default())), MeshMaterial3d(water)));

    // A model of yours, toon-shaded, afloat, and lit by three spotlights.
    let model = WorldAssetRoot(assets.load("boat.glb#Scene0"));
    let boat = commands.spawn((model, Restyle::toon(), Floating::default())).id();
    commands.spawn(ShadowRig::on(boat));

    // A panorama of yours, which the sea reflects.
    let sky = Skybox { image: Some(cubemaps.load("sky.jpg")), brightness: 1500.0, ..default() };
    let place = Transform::from_xyz(18.0, 6.0, 9.0).looking_at(3.0 * Vec3::Y, Vec3::Y);
    commands.spawn((Camera3d::default(), place, sky, Glow::SOFT, Focus::on(boat)));
}

pub const ITEMS: (fn(), fn(&mut App)) = (main, |app| _ = app.add_systems(Update, setup.run_if(run_once)));
