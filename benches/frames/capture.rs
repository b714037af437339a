//! Compares `DynamicCubemap` with six standard Bevy cameras.

use bevy::{
    camera::{Hdr, RenderTarget, primitives::CUBE_MAP_FACES},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_shadebox::prelude::*;

use crate::{BenchmarkCase, Variant, scene::*};

pub fn create_cases() -> Vec<BenchmarkCase> {
    vec![
        create_case("cubemap_all_faces", CaptureMode::AllFaces.into(), 1),
        create_case("cubemap_default", default(), 1),
        create_case("wide/cubemap_20_probes", default(), 20),
    ]
}

/// Spawns one camera per cubemap face at `offset`, as children of `parent`, as a Bevy user would.
pub fn spawn_face_cameras(
    world: &mut World,
    parent: Entity,
    offset: Vec3,
    face_size: u32,
    extra_components: impl Bundle + Clone,
) {
    for face in &CUBE_MAP_FACES {
        let target: Handle<Image> = world.add_asset(Image::new_target_texture(
            face_size,
            face_size,
            TextureFormat::Rgba16Float,
            None,
        ));
        world.spawn((
            (
                Camera3d::default(),
                Camera { order: -1, ..default() },
                RenderTarget::from(target),
                Hdr,
                Msaa::Off,
                Tonemapping::None,
                DebandDither::Disabled,
            ),
            Projection::from(PerspectiveProjection {
                fov: std::f32::consts::FRAC_PI_2,
                ..default()
            }),
            Transform::from_translation(offset).looking_to(face.target, face.up),
            (ChildOf(parent), extra_components.clone()),
        ));
    }
}

/// The baseline omits the cost of copying its faces into a cubemap, which Bevy does not support.
fn create_case(name: &str, probe: DynamicCubemap, probe_count: u32) -> BenchmarkCase {
    // A small render target keeps the variance of the overhead low relative to the capture time.
    BenchmarkCase::new(name, move |app, variant| {
        let world = app.world_mut();
        spawn_camera(world);
        Lights::ShadowedSpots.spawn(world);
        Lights::ShadowedDirectional.spawn(world);
        let rock = PhongMaterial::from(&create_rock_material(world, true));
        spawn_ground_and_spheres(world, rock);
        let sphere = (
            Mesh3d(world.add_asset(Sphere::new(0.6).mesh().uv(32, 16))),
            MeshMaterial3d::<FresnelMaterial>(world.add_asset(FresnelMaterial::mirror())),
        );
        for i in 0..probe_count {
            let mirror = world
                .spawn((
                    sphere.clone(),
                    Transform::from_xyz(
                        1.6 * ((i + 3) % 5) as f32 - 3.2,
                        2.5,
                        1.5 - 1.5 * (i / 5) as f32,
                    ),
                ))
                .id();
            match variant {
                Variant::Shadebox => _ = world.entity_mut(mirror).insert(probe.clone()),
                Variant::Baseline => {
                    spawn_face_cameras(world, mirror, Vec3::ZERO, probe.resolution, ())
                }
                Variant::Overhead => {}
            }
        }
    })
    .with_height(360)
}
