//! The scene that most cases use: a ground plane that fills the view, and nine spheres.

use std::f32::consts::TAU;

use bevy::{
    asset::embedded_asset,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    image::{ImageAddressMode, ImageLoaderSettings, ImageSampler},
    math::Affine2,
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_shadebox::prelude::*;

pub const CAMERA_POSITION: Vec3 = Vec3::new(0.0, 7.5, 8.0);

pub fn plugin(app: &mut App) {
    embedded_asset!(app, "benches/frames", "constant.wgsl");
    embedded_asset!(app, "benches/frames", "reference_planet.wesl");
    app.add_plugins(MaterialPlugin::<ConstantColorMaterial>::default());
}

/// The material of `Variant::Overhead`.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
pub struct ConstantColorMaterial {}

impl Material for ConstantColorMaterial {
    fn fragment_shader() -> ShaderRef {
        "embedded://frames/constant.wgsl".into()
    }
}

/// Tonemapping and dithering are disabled, because they cost the same in every variant.
pub fn spawn_camera(world: &mut World) -> EntityWorldMut<'_> {
    let transform = Transform::from_translation(CAMERA_POSITION).looking_at(Vec3::ZERO, Vec3::Y);
    world.spawn((
        Camera3d::default(),
        Msaa::Off,
        Tonemapping::None,
        DebandDither::Disabled,
        transform,
    ))
}

/// Creates a textured rock `StandardMaterial` with typical settings.
pub fn create_rock_material(world: &World, has_normal_map: bool) -> StandardMaterial {
    let load_texture = |path: &'static str, is_srgb: bool| {
        let settings = move |settings: &mut ImageLoaderSettings| {
            (settings.is_srgb, settings.sampler) = (is_srgb, ImageSampler::linear());
            settings.sampler.get_or_init_descriptor().set_address_mode(ImageAddressMode::Repeat);
        };
        world.resource::<AssetServer>().load_builder().with_settings(settings).load(path)
    };
    StandardMaterial {
        base_color_texture: Some(load_texture("rock.jpg", true)),
        normal_map_texture: has_normal_map.then(|| load_texture("rock_normal.png", false)),
        uv_transform: Affine2::from_scale(Vec2::splat(3.0)),
        perceptual_roughness: 0.45,
        ..default()
    }
}

pub fn with_tangents(mesh: impl Into<Mesh>) -> Mesh {
    mesh.into().with_generated_tangents().expect("primitives have UVs and normals")
}

/// The ground plane is subdivided finely enough for per-vertex lighting.
pub fn spawn_ground_and_spheres<M: Material>(world: &mut World, material: M) {
    let material = MeshMaterial3d::<M>(world.add_asset(material));
    let ground = Mesh3d(
        world.add_asset(with_tangents(Plane3d::default().mesh().size(34.0, 22.0).subdivisions(47))),
    );
    world.spawn((ground, material.clone(), Transform::from_xyz(0.0, 0.0, -5.0)));
    let sphere = Mesh3d(world.add_asset(with_tangents(Sphere::new(0.9).mesh().uv(32, 16))));
    for i in 0..9 {
        world.spawn((
            sphere.clone(),
            material.clone(),
            Transform::from_xyz(3.2 * (i % 3 - 1) as f32, 0.9, 3.0 * (i / 3 - 1) as f32),
        ));
    }
}

#[derive(Clone, Copy)]
pub enum Lights {
    Spots,
    ShadowedSpots,
    ShadowedDirectional,
    Points(u32),
}

impl Lights {
    pub fn spawn(self, world: &mut World) {
        match self {
            Self::Spots | Self::ShadowedSpots => {
                world.spawn(ShadowRig {
                    subject: Subject::Sphere(11.0),
                    shadows: matches!(self, Self::ShadowedSpots),
                    ..default()
                });
            }
            Self::ShadowedDirectional => {
                let light = DirectionalLight {
                    illuminance: 2500.0,
                    shadow_maps_enabled: true,
                    ..default()
                };
                world.spawn((
                    light,
                    Transform::from_xyz(3.0, 4.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y),
                ));
            }
            // For any `light_count`, each point of the ground is in range of several lights.
            Self::Points(light_count) => {
                for fraction in (0..light_count).map(|i| (i as f32 + 0.5) / light_count as f32) {
                    let position = 9.0
                        * fraction.sqrt()
                        * Vec2::from_angle(0.382 * TAU * fraction * light_count as f32);
                    let range = (40.0 / (light_count as f32).sqrt()).clamp(4.0, 20.0);
                    let light = PointLight {
                        color: Color::hsl(360.0 * fraction, 0.6, 0.75),
                        intensity: 2.4e6 / (light_count + 2) as f32 + 3e4,
                        range,
                        ..default()
                    };
                    world.spawn((light, Transform::from_xyz(position.x, 2.6, position.y - 1.5)));
                }
            }
        }
    }
}
