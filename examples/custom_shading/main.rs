//! A custom shading model and height function that support every light type, shadows and prepasses.

use bevy::{
    asset::embedded_asset,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_shadebox::prelude::*;

type CustomMaterial = ExtendedMaterial<PhongMaterial, Gooch>;

#[derive(Asset, AsBindGroup, Reflect, Clone)]
struct Gooch {
    /// The colour of surfaces that face away from a light.
    #[uniform(100)]
    cool: LinearRgba,
    /// The amplitude of the ripples.
    #[uniform(100)]
    ripple: f32,
}

impl MaterialExtension for Gooch {
    fn fragment_shader() -> ShaderRef {
        "embedded://custom_shading/gooch.wesl".into()
    }

    fn vertex_shader() -> ShaderRef {
        "embedded://custom_shading/ripples.wesl".into()
    }

    /// Reuses the vertex shader, so that shadow passes and prepasses have the same displacement.
    fn prepass_vertex_shader() -> ShaderRef {
        Self::vertex_shader()
    }
}

fn main() -> AppExit {
    harness::OutputArgs::from_args("A custom shading model and height function").run(
        "custom_shading",
        |app| {
            // Embed the shaders first, because the material's plugin starts loading them.
            embedded_asset!(app, "examples/custom_shading", "gooch.wesl");
            embedded_asset!(app, "examples/custom_shading", "ripples.wesl");
            app.add_plugins((ShadeboxPlugins, ShadeboxMaterialPlugin::<CustomMaterial>::default()))
                .insert_resource(ClearColor(Color::srgb(0.09, 0.1, 0.13)))
                .add_systems(Startup, setup_scene);
        },
    )
}

fn setup_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<CustomMaterial>>,
) {
    let mut create_material = |color: Color, ripple: f32| {
        let base = PhongMaterial {
            displacement: Displacement::Custom { reach: ripple * Vec3::Y },
            ..PhongMaterial::plastic(color)
        };
        MeshMaterial3d(materials.add(CustomMaterial {
            base,
            extension: Gooch { cool: LinearRgba::rgb(0.0, 0.1, 1.2), ripple },
        }))
    };
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::default().mesh().size(22.0, 22.0).subdivisions(300))),
        create_material(Color::srgb(0.8, 0.55, 0.4), 0.3),
    ));
    let torus_transform =
        Transform::from_xyz(0.0, 1.7, 0.0).with_rotation(Quat::from_rotation_x(0.9));
    commands.spawn((
        Mesh3d(meshes.add(Torus::new(0.6, 1.3).mesh().major_resolution(64))),
        create_material(Color::srgb(1.0, 0.6, 0.15), 0.0),
        torus_transform,
    ));
    commands.spawn(ShadowRig { subject: Subject::Sphere(5.0), softness: 0.5, ..default() });
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(1.0, 5.0, 7.0).looking_at(0.5 * Vec3::Y, Vec3::Y),
    ));
}
