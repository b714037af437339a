//! Shadebox's bloom and depth of field on the left, and Bevy's on the right.

use bevy::{
    camera::Viewport,
    post_process::{
        bloom::Bloom,
        dof::{DepthOfField, DepthOfFieldMode},
    },
    prelude::*,
};
use bevy_shadebox::prelude::*;

const FOCAL_DISTANCE: f32 = 5.0;

fn main() -> AppExit {
    harness::OutputArgs::from_args(
        "Shadebox's bloom and depth of field on the left, and Bevy's on the right",
    )
    .run("post", |app| {
        app.add_plugins(ShadeboxPlugins)
            .insert_resource(ClearColor(Color::srgb(0.03, 0.035, 0.06)))
            .add_systems(Startup, (spawn_cameras, spawn_scene))
            .add_systems(Update, update_viewports);
    })
}

fn spawn_cameras(mut commands: Commands) {
    let transform =
        Transform::from_xyz(0.0, 1.3, FOCAL_DISTANCE + 0.3).looking_at(0.9 * Vec3::Y, Vec3::Y);
    let create_camera = |order| (Camera3d::default(), Camera { order, ..default() }, transform);
    let shadebox_camera =
        commands.spawn((create_camera(0), Glow::NATURAL, Focus::at(FOCAL_DISTANCE, 0.8))).id();
    // This aperture gives the distant lights the same blur diameter as `Focus` does.
    let depth_of_field = DepthOfField {
        mode: DepthOfFieldMode::Bokeh,
        focal_distance: FOCAL_DISTANCE,
        aperture_f_stops: 0.17,
        max_circle_of_confusion_diameter: 24.0,
        max_depth: 100.0,
        ..default()
    };
    let bevy_camera = commands.spawn((create_camera(1), Bloom::NATURAL, depth_of_field)).id();
    for (camera, name) in
        [(shadebox_camera, "Glow and Focus"), (bevy_camera, "Bevy's Bloom and DepthOfField")]
    {
        commands.spawn((
            UiTargetCamera(camera),
            Text::new(name),
            TextFont::from_font_size(15.0),
            Node { margin: UiRect::all(px(10)), ..default() },
        ));
    }
}

fn update_viewports(mut cameras: Query<&mut Camera>) {
    for mut camera in &mut cameras {
        let half_size = camera
            .physical_target_size()
            .map(|size| UVec2::new(size.x / 2, size.y))
            .filter(|half_size| half_size.x > 0);
        let column = camera.order as u32;
        camera.viewport = half_size.map(|half_size| Viewport {
            physical_position: UVec2::X * half_size.x * column,
            physical_size: half_size,
            ..default()
        });
    }
}

fn spawn_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<PhongMaterial>>,
) {
    let sphere = Mesh3d(meshes.add(Sphere::new(1.0).mesh().uv(48, 24)));
    let mut spawn_sphere = |material: PhongMaterial, position: Vec3, radius: f32| {
        commands.spawn((
            sphere.clone(),
            MeshMaterial3d(materials.add(material)),
            Transform::from_translation(position).with_scale(Vec3::splat(radius)),
        ));
    };
    for (hue, x, z) in
        [(205.0, -0.85, 2.9), (12.0, 0.0, 0.0), (45.0, 1.3, -3.0), (140.0, -1.9, -6.0)]
    {
        spawn_sphere(PhongMaterial::plastic(Color::hsl(hue, 0.8, 0.5)), Vec3::new(x, 0.6, z), 0.6);
    }
    // Two rows of small emissive spheres.
    for (index, z) in (0..15).flat_map(|index| [(index as f32, -9.0), (index as f32 + 0.5, -15.0)])
    {
        let emissive = LinearRgba::from(Color::hsl(20.0 + 47.0 * index, 0.9, 0.65)) * 22.0;
        let x = 0.95 * (index - 7.0);
        spawn_sphere(
            PhongMaterial { surface: Surface { emissive, ..default() }, ..default() },
            Vec3::new(x, 0.045 * x * x - 0.27 * z - 0.6, z),
            0.06,
        );
    }
    let floor = PhongMaterial::lambert(Color::srgb(0.3, 0.3, 0.34));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::default().mesh().size(80.0, 80.0))),
        MeshMaterial3d(materials.add(floor)),
    ));
    commands.spawn(ShadowRig { subject: Subject::Sphere(7.0), softness: 0.5, ..default() });
}
