//! A toon-shaded sphere under a shadow rig, with bloom. It needs only Bevy and this crate, so it
//! can be copied into a new project.

use bevy::prelude::*;
use bevy_shadebox::prelude::*;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, ShadeboxPlugins)).add_systems(Startup, setup).run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut toon_materials: ResMut<Assets<ToonMaterial>>,
    mut phong_materials: ResMut<Assets<PhongMaterial>>,
) {
    let sphere = commands
        .spawn((
            Mesh3d(meshes.add(Sphere::new(1.0))),
            MeshMaterial3d(toon_materials.add(ToonMaterial::cel(Color::srgb(1.0, 0.5, 0.1)))),
        ))
        .id();
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::default().mesh().size(20.0, 20.0))),
        MeshMaterial3d(phong_materials.add(PhongMaterial::lambert(Color::srgb(0.4, 0.5, 0.6)))),
        Transform::from_xyz(0.0, -1.0, 0.0),
    ));
    commands.spawn(ShadowRig::on(sphere));
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 2.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y),
        Glow::SOFT,
    ));
}
