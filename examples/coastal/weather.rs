//! The dusk skybox, the planet in the sky, the fog and the lightning.

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_shadebox::prelude::*;

// The skybox's horizon was generated with these values, so that the fogged water blends into it.
const DIRECTION_TO_LIGHT: Vec3 = Vec3::new(-0.06, 0.075, -0.995);
const FOG_COLOR: LinearRgba = LinearRgba::rgb(0.115, 0.085, 0.125);
const LIGHT_COLOR: LinearRgba = LinearRgba::rgb(0.62, 0.25, 0.06);

const LIGHT_ILLUMINANCE: f32 = 3000.0;
/// The skybox's brightness, relative to the luminance that the default exposure maps to white.
const SKYBOX_GAIN: f32 = 1.35;
/// WebGL2 supports one directional light, which must be the main one. Extra ambient light replaces
/// the fill light there.
const HAS_FILL_LIGHT: bool = !cfg!(target_family = "wasm");
const AMBIENT_BRIGHTNESS: f32 = if HAS_FILL_LIGHT { 110.0 } else { 210.0 };

#[derive(Component)]
struct LightningBolt;

pub fn plugin(app: &mut App) {
    app.insert_resource(GlobalAmbientLight {
        color: Color::srgb(0.72, 0.72, 1.0),
        brightness: AMBIENT_BRIGHTNESS,
        ..default()
    })
    .add_systems(Startup, spawn_sky)
    .add_systems(Update, update_lightning);
}

/// Creates the `Skybox` and `DistanceFog` components of a camera.
pub fn create_skybox_and_fog(cubemaps: &Cubemaps) -> impl Bundle + use<> {
    let fog = DistanceFog {
        directional_light_exponent: 5.0,
        falloff: FogFalloff::ExponentialSquared { density: 0.0028 },
        ..default()
    };
    (Skybox { image: Some(cubemaps.load("dusk.jpg")), ..default() }, fog)
}

fn spawn_sky(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut planets: ResMut<Assets<PlanetMaterial>>,
) {
    let light =
        DirectionalLight { color: LIGHT_COLOR.into(), illuminance: LIGHT_ILLUMINANCE, ..default() };
    commands.spawn((
        Name::new("Sun"),
        light,
        Transform::default().looking_to(-DIRECTION_TO_LIGHT, Vec3::Y),
    ));

    if HAS_FILL_LIGHT {
        commands.spawn((
            Name::new("Twilight"),
            DirectionalLight {
                color: Color::srgb(0.75, 0.72, 1.0),
                illuminance: 850.0,
                ..default()
            },
            Transform::default().looking_to(Vec3::new(0.75, -0.55, -0.35), Vec3::Y),
        ));
    }

    // The atmosphere is in front of the planet, so the planet is blended additively with the sky.
    let surface = Surface {
        alpha_mode: AlphaMode::Add,
        fog_enabled: false,
        // A low albedo and a bright dedicated light make the scene's other lights negligible here.
        color: Color::linear_rgb(0.2, 0.2, 0.2),
        ambient: Some(Color::BLACK),
        ..default()
    };
    let planet_position = Vec3::new(-205.0, 128.0, -740.0);
    commands.spawn((
        Name::new("Planet"),
        Mesh3d(meshes.add(Sphere::new(58.0).mesh().uv(64, 32))),
        MeshMaterial3d(planets.add(PlanetMaterial {
            surface,
            highlight: Highlight::NONE,
            atmosphere: Color::linear_rgba(0.03, 0.06, 0.14, 0.5),
            clouds: 0.25,
            ..PlanetMaterial::earth().with_seed(3)
        })),
        Transform::from_translation(planet_position).with_rotation(Quat::from_rotation_z(0.4)),
        NotShadowCaster,
    ));
    // The main directional light would illuminate only a thin crescent of the planet.
    let planet_light = SpotLight {
        intensity: 3.6e10,
        range: 520.0,
        inner_angle: 0.18,
        outer_angle: 0.2,
        ..default()
    };
    commands.spawn((
        Name::new("Planet light"),
        planet_light,
        Transform::from_translation(planet_position + Vec3::new(300.0, -60.0, 130.0))
            .looking_at(planet_position, Vec3::Y),
    ));

    commands.spawn((
        LightningBolt,
        harness::load_model(&assets, &"bolt.glb".into()),
        harness::CastsNoShadows,
        Visibility::Hidden,
    ));
}

fn update_lightning(
    spikes: Single<&Spikes>,
    mut cameras: Query<(&mut Skybox, &mut DistanceFog)>,
    mut ambient: ResMut<GlobalAmbientLight>,
    bolt: Single<(&mut Visibility, &mut Transform), With<LightningBolt>>,
    mut last_level: Local<Option<f32>>,
    time: Res<Time>,
) {
    let level = spikes.level();
    let previous_level = last_level.replace(level);
    if previous_level == Some(level) {
        return;
    }
    let exposure = bevy::camera::Exposure::default().exposure();
    let gain = SKYBOX_GAIN * (1.0 + 0.7 * level);
    for (mut skybox, mut fog) in &mut cameras {
        skybox.brightness = gain / exposure;
        fog.color = (FOG_COLOR * gain).with_alpha(1.0).into();
        fog.directional_light_color =
            Color::WHITE.with_alpha(gain / (LIGHT_ILLUMINANCE * exposure));
    }
    ambient.brightness = AMBIENT_BRIGHTNESS * (1.0 + 2.0 * level);

    let (mut visibility, mut transform) = bolt.into_inner();
    *visibility = if level > 0.25 { Visibility::Inherited } else { Visibility::Hidden };
    if previous_level.is_none_or(|previous_level| level > previous_level) {
        let pseudo_random = (1.7 * time.elapsed_secs_wrapped()).sin();
        *transform = Transform::from_xyz(110.0 * pseudo_random, 0.0, -330.0)
            .with_rotation(Quat::from_rotation_y(9.0 * pseudo_random));
    }
}
