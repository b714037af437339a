//! A planet of Perlin noise, eclipsed by its moon.

use bevy::{light::CascadeShadowConfigBuilder, prelude::*};
use bevy_shadebox::prelude::*;
use clap::Parser;

const DIRECTION_TO_LIGHT: Vec3 = Vec3::new(-0.64, 0.2, 0.74);
const LIGHT_ILLUMINANCE: f32 = 4200.0;

#[derive(Parser, Resource, Clone)]
#[command(about = "A planet of Perlin noise, eclipsed by its moon")]
struct Args {
    /// The planet material preset
    #[arg(long, default_value = "earth")]
    preset: Preset,
    /// The noise seed; each value generates a different planet
    #[arg(long, default_value_t = 3)]
    seed: u32,
    #[command(flatten)]
    output: harness::OutputArgs,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Preset {
    Earth,
    Desert,
    Frozen,
    Classic,
    Moon,
}

/// Angular velocity about the local y axis, in radians per second.
#[derive(Component)]
struct Spin(f32);

fn main() -> AppExit {
    let args = Args::parse();
    args.output.run("planet", |app| {
        app.add_plugins(ShadeboxPlugins)
            .insert_resource(args.clone())
            .insert_resource(ClearColor(Color::BLACK));
        app.add_systems(Startup, setup_scene).add_systems(Update, apply_spin);
        if args.output.is_interactive() {
            app.add_plugins(PanelPlugin);
        }
    })
}

fn setup_scene(
    mut commands: Commands,
    args: Res<Args>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut planets: ResMut<Assets<PlanetMaterial>>,
) {
    let material = match args.preset {
        Preset::Earth => PlanetMaterial::earth(),
        Preset::Desert => PlanetMaterial::desert(),
        Preset::Frozen => PlanetMaterial::frozen(),
        Preset::Classic => PlanetMaterial::classic(),
        Preset::Moon => PlanetMaterial::moon(),
    };
    let sphere = Mesh3d(meshes.add(Sphere::new(1.0).mesh().uv(128, 64)));
    let tilt = Transform::from_rotation(Quat::from_euler(EulerRot::ZXY, -0.3, 0.25, 0.0));
    commands.spawn((
        Name::new("Planet"),
        sphere.clone(),
        MeshMaterial3d(planets.add(material.with_seed(args.seed))),
        tilt,
        Spin(0.06),
    ));

    // The orbit passes between the light and the planet, so each revolution causes an eclipse.
    let moon = (
        Name::new("Moon"),
        sphere,
        MeshMaterial3d(planets.add(PlanetMaterial::moon().with_seed(args.seed))),
    );
    let orbit = Transform::default().looking_to(-DIRECTION_TO_LIGHT, Vec3::Y)
        * Transform::from_rotation(Quat::from_rotation_y(0.12));
    commands
        .spawn((orbit, Spin(0.2), Visibility::default()))
        .with_child((moon, Transform::from_xyz(0.0, 0.0, 1.75).with_scale(Vec3::splat(0.17))));

    let light =
        DirectionalLight { illuminance: LIGHT_ILLUMINANCE, shadow_maps_enabled: true, ..default() };
    let cascade =
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 7.0, ..default() }.build();
    commands.spawn((light, cascade, Transform::default().looking_to(-DIRECTION_TO_LIGHT, Vec3::Y)));
    // In the classic scene, the ambient light is 0.4 times the directional light.
    let ambient_ratio =
        if matches!(args.preset, Preset::Classic | Preset::Moon) { 0.4 } else { 0.012 };
    commands.insert_resource(GlobalAmbientLight {
        brightness: ambient_ratio * LIGHT_ILLUMINANCE / std::f32::consts::PI,
        ..default()
    });

    let projection = Projection::from(PerspectiveProjection { fov: 0.5, ..default() });
    commands.spawn((
        Camera3d::default(),
        projection,
        Glow::NATURAL,
        Transform::from_xyz(-0.35, 0.0, 4.9),
    ));
}

fn apply_spin(mut query: Query<(&Spin, &mut Transform)>, time: Res<Time>) {
    for (Spin(speed), mut transform) in &mut query {
        transform.rotate_local_y(speed * time.delta_secs());
    }
}
