//! Whole frames of game-like scenes, with many objects and materials, against `StandardMaterial`.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_shadebox::{prelude::*, surface::SurfaceFields};

use crate::{BenchmarkCase, Variant, scene::*};

#[derive(Clone, Copy, Default)]
struct SceneSpec {
    object_count: usize,
    material_count: usize,
    /// Every material is edited in every frame.
    is_animated: bool,
    /// Adds 20 meshes, textures, mixed alpha modes, 32 point lights, a moving camera and MSAA.
    is_level: bool,
}

pub fn create_cases() -> Vec<BenchmarkCase> {
    let create_spec =
        |object_count, material_count| SceneSpec { object_count, material_count, ..default() };
    let specs = [
        ("materials_1000", create_spec(1000, 1000)),
        ("animated_materials", SceneSpec { is_animated: true, ..create_spec(1000, 300) }),
        ("level", SceneSpec { is_level: true, ..create_spec(3000, 300) }),
        ("wide/materials_1", create_spec(1000, 1)),
        ("wide/materials_100", create_spec(1000, 100)),
        ("wide/materials_10000", create_spec(10_000, 10_000)),
    ];
    let mut cases = Vec::new();
    for (name, spec) in specs {
        cases.extend([
            create_case(name.into(), spec, |source| PhongMaterial::from(source)),
            create_case(format!("{name}_toon"), spec, |source| ToonMaterial {
                surface: source.into(),
                ..default()
            }),
            create_case(format!("{name}_gouraud"), spec, |source| GouraudMaterial {
                surface: source.into(),
                highlight: source.into(),
                ..default()
            }),
        ]);
    }
    // The baseline of this case is the same scene without tints.
    cases.push(BenchmarkCase::new("wide/tints_10000", move |app, variant| {
        let objects =
            spawn_scene(app, create_spec(10_000, 1), |source| PhongMaterial::from(source));
        if variant == Variant::Shadebox {
            app.add_systems(Update, animate_tints);
            app.world_mut()
                .insert_batch(objects.into_iter().map(|object| (object, InstanceTint::default())));
        }
    }));
    cases.into_iter().map(BenchmarkCase::with_whole_frame_timing).collect()
}

fn create_case<M: Material + SurfaceFields>(
    name: String,
    spec: SceneSpec,
    convert: fn(&StandardMaterial) -> M,
) -> BenchmarkCase {
    BenchmarkCase::new(name, move |app, variant| {
        if variant == Variant::Shadebox {
            spawn_scene(app, spec, convert);
            add_animation(app, spec, |material: &mut M| &mut material.fields_mut().0.color);
        } else {
            spawn_scene(app, spec, StandardMaterial::clone);
            add_animation(app, spec, |material: &mut StandardMaterial| &mut material.base_color);
        }
    })
}

fn add_animation<M: Material>(app: &mut App, spec: SceneSpec, get_color: fn(&mut M) -> &mut Color) {
    let rotate_hues = move |mut materials: ResMut<Assets<M>>| {
        for color in materials.iter_mut().map(|(_, material)| get_color(material)) {
            *color = color.rotate_hue(2.0);
        }
    };
    if spec.is_animated {
        app.add_systems(Update, rotate_hues);
    }
}

fn animate_tints(mut tints: Query<&mut InstanceTint>, time: Res<Time>) {
    for (mut tint, index) in tints.iter_mut().zip(0..) {
        tint.color =
            Color::linear_rgb((time.elapsed_secs() + 0.01 * index as f32).fract(), 0.7, 0.7);
    }
}

fn orbit_camera(mut camera: Single<&mut Transform, With<Camera3d>>, time: Res<Time>) {
    camera.rotate_around(Vec3::ZERO, Quat::from_rotation_y(0.5 * time.delta_secs()));
}

/// Returns the objects, which stand in a square grid on a ground plane.
fn spawn_scene<M: Material>(
    app: &mut App,
    spec: SceneSpec,
    convert: fn(&StandardMaterial) -> M,
) -> Vec<Entity> {
    if spec.is_level {
        app.add_systems(Update, orbit_camera);
        Lights::Points(32).spawn(app.world_mut());
    }
    let world = app.world_mut();
    spawn_camera(world).insert(if spec.is_level { Msaa::default() } else { Msaa::Off });
    Lights::ShadowedDirectional.spawn(world);
    let meshes: Vec<Handle<Mesh>> = (0..if spec.is_level { 20 } else { 1 })
        .map(|index| world.add_asset(create_mesh(index)))
        .collect();
    let materials: Vec<Handle<M>> = (0..spec.material_count)
        .map(|index| {
            let source = create_material(world, index, spec.is_level);
            world.add_asset(convert(&source))
        })
        .collect();

    let ground =
        world.add_asset(with_tangents(Plane3d::default().mesh().size(48.0, 48.0).subdivisions(47)));
    world.spawn((Mesh3d(ground), MeshMaterial3d(materials[0].clone())));
    let side = spec.object_count.isqrt();
    let spacing = 24.0 / side as f32;
    let objects = (0..spec.object_count).map(|index| {
        let cell = Vec3::new((index % side) as f32, 0.3, (index / side) as f32);
        (
            Mesh3d(meshes[index / 7 % meshes.len()].clone()),
            MeshMaterial3d(materials[index % materials.len()].clone()),
            Transform::from_translation(spacing * cell - Vec3::new(12.0, 0.0, 12.0))
                .with_scale(Vec3::splat(0.6 * spacing)),
        )
    });
    world.spawn_batch(objects).collect()
}

fn create_mesh(index: u32) -> Mesh {
    let (height, resolution) = (1.0 + 0.1 * index as f32, 5 + index / 4);
    with_tangents(match index % 4 {
        0 => Cuboid::new(1.0, height, 1.0).into(),
        1 => Sphere::new(0.6).mesh().uv(resolution + 2, 5),
        2 => Cylinder::new(0.5, height).mesh().resolution(resolution).build(),
        _ => Cone::new(0.6, height).mesh().resolution(resolution).build(),
    })
}

/// In a level, every material has its own colour map, a third have normal maps, a tenth are
/// emissive, and a tenth are double-sided cut-outs.
fn create_material(world: &mut World, index: usize, is_level: bool) -> StandardMaterial {
    let color = Color::hsl(137.5 * index as f32 % 360.0, 0.45, 0.6);
    if !is_level {
        return color.into();
    }
    let is_cutout = index % 10 == 3;
    let texels = (0..32 * 32).flat_map(|texel| match (texel % 32 / 8 + texel / 256 + index) % 3 {
        0 => [150, 150, 150, if is_cutout { 0 } else { 255 }],
        _ => [255; 4],
    });
    let size = Extent3d { width: 32, height: 32, ..default() };
    let format = TextureFormat::Rgba8UnormSrgb;
    let texture = Image::new(
        size,
        TextureDimension::D2,
        texels.collect(),
        format,
        RenderAssetUsages::default(),
    );
    let mut material = StandardMaterial {
        base_color: color,
        base_color_texture: Some(world.add_asset(texture)),
        emissive: if index % 10 == 7 { 0.3 * color.to_linear() } else { LinearRgba::BLACK },
        uv_transform: default(),
        ..create_rock_material(world, index % 3 == 1)
    };
    if is_cutout {
        (material.alpha_mode, material.double_sided, material.cull_mode) =
            (AlphaMode::Mask(0.5), true, None);
    }
    material
}
