//! Applies toon shading to a glTF scene with `Restyle`, and outlines it with a vertex shader.

mod outline;

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_shadebox::prelude::*;

use outline::Outlined;

fn main() -> AppExit {
    harness::OutputArgs::from_args("Toon shading with outlines").run("toon", |app| {
        app.add_plugins((ShadeboxPlugins, outline::plugin))
            .insert_resource(ClearColor(Color::srgb(0.62, 0.82, 0.92)))
            .insert_resource(GlobalAmbientLight { brightness: 120.0, ..default() })
            .add_systems(Startup, setup_scene);
    })
}

fn setup_scene(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut toon_materials: ResMut<Assets<ToonMaterial>>,
    mut waves: ResMut<Assets<Waves>>,
) {
    let cel = ToonMaterial {
        highlight: Highlight::NONE,
        rim_color: Color::BLACK,
        ..ToonMaterial::cel(Color::WHITE)
    };
    let load_toon_model = |path: &'static str| {
        (WorldAssetRoot(assets.load(path)), Restyle::Toon(cel.clone()), Outlined)
    };
    commands.spawn((
        load_toon_model("boat.glb#Scene0"),
        Floating { hull: Vec2::new(2.6, 6.0), ..default() },
        Transform::from_rotation(Quat::from_rotation_y(1.0)),
    ));
    commands.spawn((
        load_toon_model("lighthouse.glb#Scene0"),
        Transform::from_xyz(13.0, 0.0, -22.0).with_scale(Vec3::splat(0.6)),
    ));

    for (x, z, color) in
        [(-6.0, 2.5, Color::srgb(0.95, 0.3, 0.2)), (6.0, 3.5, Color::srgb(1.0, 0.75, 0.15))]
    {
        let buoy = (
            Mesh3d(meshes.add(Sphere::new(0.9).mesh().uv(48, 24))),
            MeshMaterial3d(toon_materials.add(ToonMaterial::cel(color))),
        );
        commands.spawn((
            buoy,
            Outlined,
            Floating { offset: 0.45, ..default() },
            Transform::from_xyz(x, 0.0, z),
        ));
    }

    let wave_settings =
        waves.add(Waves { resting_swell: 1.0, amplitude: 0.09, wavelength: 7.0, ..default() });
    let water = ToonMaterial {
        displacement: Displacement::Waves(wave_settings),
        bands: Bands::Even(7),
        ..ToonMaterial::cel(Color::srgb(0.1, 0.5, 0.7))
    };
    let water = ToonMaterial { rim_color: Color::BLACK, ..water };
    commands.spawn((
        Mesh3d(meshes.add(SeaMesh { cell: 0.4, ..default() })),
        MeshMaterial3d(toon_materials.add(water)),
        NotShadowCaster,
    ));

    let light = DirectionalLight {
        illuminance: 3600.0,
        color: Color::srgb(1.0, 0.96, 0.88),
        shadow_maps_enabled: true,
        ..default()
    };
    commands.spawn((light, Transform::from_xyz(-4.0, 3.6, 2.4).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((
        Camera3d::default(),
        bevy::core_pipeline::tonemapping::Tonemapping::Linear,
        DistanceFog {
            color: Color::srgb(0.62, 0.82, 0.92),
            falloff: FogFalloff::Linear { start: 40.0, end: 110.0 },
            ..default()
        },
        Transform::from_xyz(0.0, 4.5, 15.0).looking_at(Vec3::new(0.0, 2.8, 0.0), Vec3::Y),
    ));
}
