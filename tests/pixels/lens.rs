//! Compares depth of field with a ground truth: the mean of many images rendered from sample points
//! on a lens aperture.

use bevy::{
    camera::SubCameraView,
    post_process::dof::{DepthOfField, DepthOfFieldMode},
    prelude::*,
};
use bevy_shadebox::prelude::*;
use harness::CapturedImage;

use crate::fixture::*;

const SIZE: UVec2 = UVec2::new(400, 300);
const FOCAL_DISTANCE: f32 = 5.0;
/// The circle-of-confusion diameter at infinity, as a fraction of the image height.
const COC_AT_INFINITY: f32 = 0.05;

fn setup_scene(fixture: &mut RenderFixture) -> Entity {
    fixture.resize(SIZE.x, SIZE.y);
    fixture.set_ambient_light(0.35);
    fixture.spawn_directional_light(Vec3::new(-1.0, 1.5, 1.0), false);
    let checker_texture = fixture.create_texture([24, 24], |texel| {
        Vec3::splat(0.08 + 0.35 * ((texel.x + texel.y) % 2) as f32).extend(1.0)
    });
    let checker_material =
        PhongMaterial { surface: checker_texture.into(), highlight: Highlight::NONE, ..default() };
    fixture.spawn_mesh(
        Plane3d::new(Vec3::Y, Vec2::splat(13.0)),
        checker_material.clone(),
        Transform::from_xyz(0.0, -1.0, -13.0),
    );
    fixture.spawn_mesh(
        Rectangle::from_length(26.0),
        PhongMaterial {
            surface: Surface {
                color: Color::srgb(0.4, 0.5, 0.7),
                ..checker_material.surface.clone()
            },
            ..checker_material
        },
        Transform::from_xyz(0.0, 0.0, -20.0),
    );
    for (hue, x, z) in
        [(210.0, -1.1, -2.6), (5.0, 0.0, -FOCAL_DISTANCE), (50.0, 1.6, -8.0), (130.0, 4.0, -12.0)]
    {
        fixture.spawn_mesh(
            Sphere::new(0.65),
            PhongMaterial::lambert(Color::hsl(hue, 0.8, 0.5)),
            Transform::from_xyz(x, -0.35, z),
        );
    }
    fixture.spawn_mesh(
        Cuboid::new(0.06, 4.0, 0.06),
        PhongMaterial::lambert(Color::WHITE),
        Transform::from_xyz(1.0, 0.5, -FOCAL_DISTANCE),
    );
    for i in 0..7 {
        fixture.spawn_mesh(
            Sphere::new(0.1),
            create_emissive_material(Vec3::new(12.0, 8.0, 3.0)),
            Transform::from_xyz(1.9 * i as f32 - 6.0, 2.5 + (i % 3) as f32, -17.0),
        );
    }
    fixture.spawn_camera(default())
}

fn render_ground_truth(
    fixture: &mut RenderFixture,
    camera: Entity,
    view_height: f32,
) -> CapturedImage {
    const SAMPLE_COUNT: u32 = 160;
    let mut sum = fixture.capture_frame();
    sum.pixels.fill(Vec4::ZERO);
    for sample in 0..SAMPLE_COUNT {
        let aperture_offset = Vec2::from_angle(2.399_963 * sample as f32)
            * ((sample as f32 + 0.5) / SAMPLE_COUNT as f32).sqrt()
            * 0.5
            * COC_AT_INFINITY;
        // Shearing the frustum keeps the focal plane fixed on screen.
        let view = SubCameraView {
            full_size: SIZE,
            size: SIZE,
            offset: aperture_offset * Vec2::new(-1.0, 1.0) * SIZE.y as f32,
        };
        fixture
            .entity_mut(camera)
            .insert(Transform::from_translation(
                (aperture_offset * view_height * FOCAL_DISTANCE).extend(0.0),
            ))
            .get_mut::<Camera>()
            .unwrap()
            .sub_camera_view = Some(view);
        fixture.step_frame();
        sum.pixels
            .iter_mut()
            .zip(fixture.offscreen.read_image().pixels)
            .for_each(|(sum, pixel)| *sum += pixel / SAMPLE_COUNT as f32);
    }
    fixture
        .entity_mut(camera)
        .insert(Transform::default())
        .get_mut::<Camera>()
        .unwrap()
        .sub_camera_view = None;
    sum
}

#[test]
fn depth_of_field_rms_error_is_below_bevy_modes() {
    run_render_test(|fixture| {
        let camera = setup_scene(fixture);
        let view_height = 2.0 * (0.5 * PerspectiveProjection::default().fov).tan();
        let ground_truth = render_ground_truth(fixture, camera, view_height);

        let tolerance = Focus::SHARP_BLUR / COC_AT_INFINITY;
        fixture.entity_mut(camera).insert(Focus {
            max_blur: 0.1,
            ..Focus::at(
                FOCAL_DISTANCE,
                2.0 * FOCAL_DISTANCE * tolerance / (1.0 - tolerance * tolerance),
            )
        });
        let shadebox = fixture.capture_frame();
        fixture.entity_mut(camera).remove::<Focus>();
        let [gaussian, bokeh] = [DepthOfFieldMode::Gaussian, DepthOfFieldMode::Bokeh].map(|mode| {
            let defaults = DepthOfField::default();
            let focal_length = defaults.sensor_height / view_height;
            let aperture_f_stops = focal_length.powi(2)
                / (defaults.sensor_height * COC_AT_INFINITY * (FOCAL_DISTANCE - focal_length));
            fixture.entity_mut(camera).insert(DepthOfField {
                mode,
                focal_distance: FOCAL_DISTANCE,
                aperture_f_stops,
                ..defaults
            });
            fixture.capture_frame()
        });

        let compute_rms_error = |image: &CapturedImage| {
            let squared_errors = image.iter().zip(ground_truth.iter()).map(|((_, a), (_, b))| {
                max_srgb_difference(a.min(Vec3::ONE), b.min(Vec3::ONE)).powi(2)
            });
            (squared_errors.sum::<f32>() / ground_truth.pixels.len() as f32).sqrt()
        };
        let errors = [&shadebox, &gaussian, &bokeh].map(compute_rms_error);
        // `scripts/pictures` sets this variable to get the four images in a grid, and the errors.
        if let Some(path) = std::env::var_os("SHADEBOX_LENS_PICTURE") {
            let rows =
                [[&ground_truth, &shadebox], [&gaussian, &bokeh]].into_iter().flat_map(|pair| {
                    (0..SIZE.y as usize).flat_map(move |y| {
                        pair.map(|image| &image.pixels[y * SIZE.x as usize..][..SIZE.x as usize])
                    })
                });
            CapturedImage { size: 2 * SIZE, pixels: rows.flatten().copied().collect() }
                .save(path.as_ref())
                .unwrap();
            println!("RMS error in 8-bit sRGB levels (Shadebox, Gaussian, bokeh): {errors:.1?}");
        }
        assert!(errors[0] < errors[1] && errors[0] < errors[2], "{errors:?}");
    });
}
