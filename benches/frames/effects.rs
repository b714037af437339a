//! Compares `Glow` and `Focus` with Bevy's `Bloom` and `DepthOfField`.

use bevy::{
    camera::Hdr,
    post_process::{
        bloom::Bloom,
        dof::{DepthOfField, DepthOfFieldMode},
    },
    prelude::*,
};
use bevy_shadebox::prelude::*;

use crate::{BenchmarkCase, Variant, scene::*};

/// The maximum blur diameter as a fraction of the image height, and the baseline's mode.
type BlurSettings = Option<(f32, DepthOfFieldMode)>;

pub fn create_cases() -> Vec<BenchmarkCase> {
    use DepthOfFieldMode::{Bokeh, Gaussian};
    let blur = |pixels: f32, mode| Some((pixels / 720.0, mode));
    vec![
        create_case("bloom", true, None, 720, Msaa::Off),
        create_case("focus", false, blur(16.0, Bokeh), 720, Msaa::Off),
        create_case("focus_gaussian", false, blur(16.0, Gaussian), 720, Msaa::Off),
        create_case("bloom_focus", true, blur(16.0, Gaussian), 720, Msaa::Off),
        create_case("focus_4px", false, blur(4.0, Bokeh), 720, Msaa::Off),
        create_case("focus_48px", false, blur(48.0, Bokeh), 720, Msaa::Off),
        create_case("wide/bloom_focus_360p", true, blur(16.0, Gaussian), 360, Msaa::Off),
        create_case("wide/bloom_focus_4k", true, blur(16.0, Gaussian), 2160, Msaa::Off),
        create_case("wide/bloom_focus_msaa", true, blur(16.0, Gaussian), 720, Msaa::Sample4),
    ]
}

fn create_case(
    name: &str,
    has_bloom: bool,
    blur: BlurSettings,
    height: u32,
    msaa: Msaa,
) -> BenchmarkCase {
    BenchmarkCase::new(name, move |app, variant| {
        let world = app.world_mut();
        // A cheap scene keeps the variance of the overhead low relative to the effects' cost.
        let surface = Surface {
            color_texture: create_rock_material(world, false).base_color_texture,
            tiling: Vec2::splat(3.0),
            ambient_only: true,
            ..default()
        };
        spawn_ground_and_spheres(world, PhongMaterial { surface, ..default() });
        world.insert_resource(GlobalAmbientLight { brightness: 900.0, ..default() });
        let emitter_mesh = Mesh3d(world.add_asset(Sphere::new(0.05)));
        let emitter_material = PhongMaterial {
            surface: Surface { emissive: LinearRgba::rgb(60.0, 36.0, 14.0), ..default() },
            ..default()
        };
        let emitter_material = MeshMaterial3d::<PhongMaterial>(world.add_asset(emitter_material));
        for i in 0..12 {
            world.spawn((
                emitter_mesh.clone(),
                emitter_material.clone(),
                Transform::from_xyz(1.3 * i as f32 - 7.0, 2.0, -(i % 3) as f32 * 2.0 - 2.5),
            ));
        }

        let mut camera = spawn_camera(world);
        camera.insert((Hdr, msaa));
        if has_bloom {
            match variant {
                Variant::Shadebox => camera.insert(Glow::NATURAL),
                Variant::Baseline => camera.insert(Bloom::NATURAL),
                Variant::Overhead => &mut camera,
            };
        }
        if let Some((max_blur, mode)) = blur {
            // Both variants use the same lens. Its aperture is wide enough that everything except
            // the nearest row of spheres is clamped to `max_blur`.
            let (distance, far_blur) = (8.0, 5.0 * max_blur);
            let tolerance = Focus::SHARP_BLUR / far_blur;
            let defaults = DepthOfField::default();
            let focal_length =
                0.5 * defaults.sensor_height / (0.5 * PerspectiveProjection::default().fov).tan();
            let aperture_f_stops = focal_length.powi(2)
                / (defaults.sensor_height * far_blur * (distance - focal_length));
            match variant {
                Variant::Shadebox => camera.insert(Focus {
                    max_blur,
                    ..Focus::at(distance, 2.0 * distance * tolerance / (1.0 - tolerance.powi(2)))
                }),
                Variant::Baseline => camera.insert(DepthOfField {
                    mode,
                    focal_distance: distance,
                    aperture_f_stops,
                    max_circle_of_confusion_diameter: max_blur * height as f32,
                    ..defaults
                }),
                Variant::Overhead => &mut camera,
            };
        }
    })
    .with_height(height)
}
