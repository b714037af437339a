//! A chrome and a glass sphere that reflect and refract the scene, each with a `DynamicCubemap`.

use bevy::prelude::*;
use bevy_shadebox::prelude::*;

fn main() -> AppExit {
    harness::OutputArgs::from_args("Reflection and refraction of an animated scene").run(
        "reflections",
        |app| {
            app.add_plugins(ShadeboxPlugins)
                .add_systems(Startup, setup_scene)
                .add_systems(Update, rotate_carousel);
        },
    )
}

#[derive(Component)]
struct Carousel;

fn setup_scene(
    mut commands: Commands,
    (assets, cubemaps): (Res<AssetServer>, Cubemaps),
    mut meshes: ResMut<Assets<Mesh>>,
    (mut fresnel, mut phong): (ResMut<Assets<FresnelMaterial>>, ResMut<Assets<PhongMaterial>>),
) {
    let sphere = Mesh3d(meshes.add(Sphere::new(1.0).mesh().uv(64, 32)));
    for (x, material) in [(-1.3, FresnelMaterial::chrome()), (1.3, FresnelMaterial::glass())] {
        commands.spawn((
            sphere.clone(),
            MeshMaterial3d(fresnel.add(material)),
            DynamicCubemap::default(),
            Transform::from_xyz(x, 1.0, 0.0),
        ));
    }

    let cuboid = Mesh3d(meshes.add(Cuboid::new(0.7, 1.1, 0.7)));
    commands.spawn((Carousel, Transform::default(), Visibility::default())).with_children(
        |carousel| {
            for hue in (0..8).map(|index| 45.0 * index as f32 + 22.0) {
                let offset = Transform::from_xyz(0.0, 0.55, 4.2);
                let rotation = Transform::from_rotation(Quat::from_rotation_y(hue.to_radians()));
                carousel.spawn((
                    cuboid.clone(),
                    MeshMaterial3d(phong.add(PhongMaterial::plastic(Color::hsl(hue, 0.75, 0.5)))),
                    rotation * offset,
                ));
            }
        },
    );

    let wood_surface = Surface {
        color_texture: Some(assets.load("wood.jpg")),
        normal_texture: Some(harness::load_data_texture(&assets, "wood_normal.png")),
        tiling: Vec2::splat(3.0),
        ..default()
    };
    let platform = (
        Mesh3d(meshes.add(Cylinder::new(5.6, 0.3).mesh().resolution(96))),
        MeshMaterial3d(phong.add(PhongMaterial { surface: wood_surface, ..default() })),
    );
    commands.spawn((platform, Transform::from_xyz(0.0, -0.15, 0.0)));
    commands.spawn(ShadowRig::default());
    commands.spawn((
        Camera3d::default(),
        Skybox { image: Some(cubemaps.load("dusk.jpg")), brightness: 1600.0, ..default() },
        Transform::from_xyz(0.0, 2.3, 5.6).looking_at(Vec3::Y, Vec3::Y),
    ));
}

fn rotate_carousel(mut carousel: Single<&mut Transform, With<Carousel>>, time: Res<Time>) {
    carousel.rotate_y(0.25 * time.delta_secs());
}
