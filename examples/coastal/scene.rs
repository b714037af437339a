//! The water, the terrain, the boat and the lighthouse.

use std::f32::consts::TAU;

use bevy::{asset::AssetPath, light::NotShadowCaster, prelude::*};
use bevy_shadebox::prelude::*;
use harness::{FitModel, load_model};

/// The position of the height map's origin, below the water level.
const TERRAIN_ORIGIN: Vec3 = Vec3::new(0.0, -8.0, 0.0);
const LIGHTHOUSE_POSITION: Vec3 = Vec3::new(30.0, 9.0, -50.0);
const BEAM_HEIGHT: f32 = 15.3;
/// The period of the boat's route. It equals the music's duration, so that they loop together.
pub const LOOP_SECONDS: f32 = 60.0;

/// The scene's asset paths and disabled effects.
#[derive(Resource)]
pub struct SceneConfig {
    pub music: Option<AssetPath<'static>>,
    pub height_map: AssetPath<'static>,
    pub boat: Option<AssetPath<'static>>,
    pub disabled_effects: Vec<Effect>,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Effect {
    Shadows,
    Reflections,
    Bloom,
    Focus,
}

impl Default for SceneConfig {
    fn default() -> Self {
        Self {
            music: Some("tide.ogg".into()),
            height_map: "bay.png".into(),
            boat: None,
            disabled_effects: Vec::new(),
        }
    }
}

impl SceneConfig {
    /// A custom height map may have no bay for the boat, so its terrain is positioned beyond the
    /// boat's route, with the lighthouse in the water in front of it.
    fn get_terrain_and_lighthouse_positions(&self) -> (Vec3, Vec3) {
        if self.height_map == Self::default().height_map {
            (TERRAIN_ORIGIN, LIGHTHOUSE_POSITION)
        } else {
            (TERRAIN_ORIGIN.with_z(-170.0), LIGHTHOUSE_POSITION.with_y(1.0))
        }
    }

    pub fn is_enabled(&self, effect: Effect) -> bool {
        !self.disabled_effects.contains(&effect)
    }
}

#[derive(Component)]
pub struct Boat;

/// Moves an entity along the boat's route, at this height.
#[derive(Component)]
struct FollowsRoute(f32);

#[derive(Component)]
struct Beam;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, (spawn_terrain_and_water, spawn_boat, spawn_lighthouse))
        .add_systems(Update, (follow_route, rotate_beam));
}

fn spawn_terrain_and_water(
    mut commands: Commands,
    config: Res<SceneConfig>,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut terrain_materials: ResMut<Assets<TerrainMaterial>>,
    mut wave_materials: ResMut<Assets<WaveMaterial>>,
    mut waves: ResMut<Assets<Waves>>,
) {
    if let Some(music) = &config.music {
        commands.spawn(Track::looping(assets.load(music)));
    }

    let (origin, _) = config.get_terrain_and_lighthouse_positions();
    let height_map = HeightMap::new(assets.load(&config.height_map), Vec3::new(240.0, 48.0, 240.0));
    let terrain = TerrainMaterial {
        height_map: height_map.clone(),
        surface: Surface {
            color_texture: Some(assets.load("rock.jpg")),
            normal_texture: Some(harness::load_data_texture(&assets, "rock_normal.png")),
            tiling: Vec2::splat(1.0 / 17.0),
            ..default()
        },
        turf: Color::srgb(0.3, 0.4, 0.16),
        turf_line: 11.5,
        ..default()
    };
    commands.spawn((
        Name::new("Cliffs"),
        Restylable,
        Mesh3d(meshes.add(height_map.mesh())),
        MeshMaterial3d(terrain_materials.add(terrain)),
        Transform::from_translation(origin),
        // The terrain is outside the spotlights' cones.
        NotShadowCaster,
    ));

    let water = WaveMaterial {
        waves: waves.add(Waves {
            amplitude: 0.3,
            wavelength: 20.0,
            direction: Dir2::Y,
            ..default()
        }),
        surface: Color::srgb(0.08, 0.21, 0.29).into(),
        crest_color: Color::srgb(0.1, 0.3, 0.35),
        foam: 0.18,
        foam_color: Color::WHITE,
        highlight: Highlight::new(Color::linear_rgb(0.25, 0.25, 0.25), 900.0),
        shore: Some(Shore { height_map, origin, surf_depth: 7.0 }),
        ..default()
    };
    commands.spawn((
        Name::new("Sea"),
        Restylable,
        Mesh3d(meshes.add(SeaMesh::default())),
        MeshMaterial3d(wave_materials.add(water)),
        NotShadowCaster,
    ));
}

fn spawn_boat(
    mut commands: Commands,
    config: Res<SceneConfig>,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut fresnel_materials: ResMut<Assets<FresnelMaterial>>,
) {
    let floating = Floating { hull: Vec2::new(2.6, 6.0), tilt: 0.8, ..default() };
    let mut boat = commands.spawn((
        Name::new("Boat"),
        Boat,
        FollowsRoute(0.0),
        floating,
        Wake { width: 2.4, seconds: 11.0 },
        Restylable,
        Visibility::default(),
    ));
    match &config.boat {
        Some(model) => boat.with_child((
            load_model(&assets, model),
            FitModel { diagonal: 9.0, min_y: Some(-0.5) },
        )),
        None => boat.with_child(load_model(&assets, &"boat.glb".into())).with_child((
            Name::new("Lantern"),
            PointLight {
                color: Color::srgb(1.0, 0.65, 0.3),
                intensity: 90_000.0,
                range: 12.0,
                ..default()
            },
            Transform::from_xyz(0.0, 2.15, 4.2),
        )),
    };

    let chrome = MeshMaterial3d(fresnel_materials.add(FresnelMaterial::chrome()));
    let mut sphere = commands.spawn((
        Name::new("Sphere"),
        FollowsRoute(9.2),
        Mesh3d(meshes.add(Sphere::new(1.25).mesh().uv(48, 24))),
        chrome,
    ));
    sphere.insert_if(DynamicCubemap::default(), || config.is_enabled(Effect::Reflections));

    let create_light =
        |azimuth, elevation, color, illuminance| Lamp { azimuth, elevation, color, illuminance };
    let rig = ShadowRig {
        subject: Subject::Sphere(9.0),
        lamps: [
            create_light(-2.0, 0.82, Color::srgb(1.0, 0.8, 0.58), 7600.0),
            create_light(3.1, 0.98, Color::srgb(0.8, 1.0, 0.9), 5200.0),
            create_light(2.0, 0.82, Color::srgb(0.5, 0.66, 1.0), 7600.0),
        ],
        cone: 0.42,
        softness: 0.45,
        shadows: config.is_enabled(Effect::Shadows),
    };
    // Lightning triggers on the strongest beats, with a minimum interval between flashes.
    let lightning = Spikes { on_beats: Some(0.9), shortest_gap: 4.0, peak: 3.0, ..default() };
    // The rig's three lights are behind the boat, so this fill light simulates light reflected
    // from the water onto the side that faces the camera.
    let bounce_light = SpotLight {
        color: Color::srgb(1.0, 0.85, 0.7),
        intensity: 7e6,
        range: 30.0,
        inner_angle: 0.22,
        outer_angle: 0.36,
        ..default()
    };
    commands.spawn((Name::new("Spotlights"), FollowsRoute(2.0), rig, lightning)).with_child((
        Name::new("Bounce"),
        bounce_light,
        Transform::from_xyz(-5.0, -0.5, 16.0).looking_at(1.6 * Vec3::Y, Vec3::Y),
    ));
}

fn spawn_lighthouse(mut commands: Commands, config: Res<SceneConfig>, assets: Res<AssetServer>) {
    let (_, position) = config.get_terrain_and_lighthouse_positions();
    let fresnel = FresnelMaterial { lit_amount: 1.0, environment_amount: 0.3, ..default() };
    let mut lighthouse = commands.spawn((
        Name::new("Lighthouse"),
        load_model(&assets, &"lighthouse.glb".into()),
        Restyle::Fresnel(fresnel),
        Transform::from_translation(position),
    ));
    lighthouse
        .insert_if(DynamicCubemap { offset: 7.0 * Vec3::Y, resolution: 128, ..default() }, || {
            config.is_enabled(Effect::Reflections)
        });

    let beam_light = SpotLight {
        color: Color::srgb(1.0, 0.9, 0.7),
        intensity: 2.5e8,
        range: 150.0,
        inner_angle: 0.03,
        outer_angle: 0.13,
        ..default()
    };
    commands
        .spawn((
            Beam,
            load_model(&assets, &"beam.glb".into()),
            Transform::from_translation(position + BEAM_HEIGHT * Vec3::Y),
        ))
        .insert(harness::CastsNoShadows)
        .with_child((
            Name::new("Beam"),
            beam_light,
            Transform::from_rotation(Quat::from_rotation_x(-0.05)),
        ));
}

/// Returns the boat's position and heading at the elapsed time `seconds`.
pub fn compute_route_transform(seconds: f64) -> Transform {
    let rotation =
        Quat::from_rotation_y(TAU * (seconds / f64::from(LOOP_SECONDS)).fract() as f32 - 2.3);
    Transform::from_translation(rotation * Vec3::X * 19.0).with_rotation(rotation)
}

fn follow_route(mut followers: Query<(&FollowsRoute, &mut Transform, Has<Boat>)>, time: Res<Time>) {
    let route_transform = compute_route_transform(time.elapsed_secs_f64());
    for (&FollowsRoute(height), mut transform, is_boat) in &mut followers {
        transform.translation = route_transform.translation.with_y(height);
        if is_boat {
            transform.rotation = route_transform.rotation;
        }
    }
}

fn rotate_beam(mut beam: Single<&mut Transform, With<Beam>>, time: Res<Time>) {
    beam.rotation =
        Quat::from_rotation_y(TAU * (time.elapsed_secs_f64() / 15.0).fract() as f32 - 0.75);
}

/// Marks the entities whose shading model the keyboard changes.
#[derive(Component)]
#[require(Restyle)]
pub struct Restylable;
