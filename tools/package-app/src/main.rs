//! Draws a toon scene and a music-driven sea with no window, and checks both images.

use std::{collections::HashMap, error::Error, f32::consts::TAU, time::Duration};

use bevy::{
    audio::AudioPlugin,
    camera::{RenderTarget, ScalingMode},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
    render::{
        RenderPlugin,
        render_resource::TextureFormat,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
};
use bevy_shadebox::prelude::*;

const IMAGE_SIZE: u32 = 128;

#[derive(Resource)]
struct CapturedPixels(Vec<u8>);

fn main() -> Result<(), Box<dyn Error>> {
    write_bass_note()?;
    let windows =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let plugins = DefaultPlugins
        .set(windows)
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<AudioPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, ShadeboxPlugins))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(30)))
        .insert_resource(ClearColor(Color::BLACK));
    app.finish();
    app.cleanup();
    let render_target = setup_scene(app.world_mut());

    let world = app.world_mut();
    let sphere = (
        Mesh3d(world.add_asset(Sphere::new(9.0))),
        MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE)),
    );
    let sphere = world.spawn((sphere, Restyle::toon())).id();
    let color_count = count_dominant_colors(&capture_frame(&mut app, &render_target));
    assert_eq!(color_count, 4, "the toon sphere should show three bands on black");

    let world = app.world_mut();
    world.despawn(sphere);
    let sea = (
        Mesh3d(world.add_asset(SeaMesh::default())),
        MeshMaterial3d::<WaveMaterial>(world.add_asset(WaveMaterial::default())),
    );
    world.spawn(sea);
    let silent_frame = capture_frame(&mut app, &render_target);
    assert!(
        silent_frame == capture_frame(&mut app, &render_target),
        "the sea should be static in silence"
    );
    let song = app.world().load_asset("bass.wav");
    app.world_mut().spawn(Track::looping(song));
    let changed_byte_count = capture_frame(&mut app, &render_target)
        .iter()
        .zip(&silent_frame)
        .filter(|(a, b)| a != b)
        .count();
    assert!(changed_byte_count > silent_frame.len() / 8, "the music should move the sea");
    println!("Drew a toon scene and a music-driven sea.");
    Ok(())
}

fn write_bass_note() -> Result<(), Box<dyn Error>> {
    std::fs::create_dir_all("assets")?;
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: 44_100,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut file = hound::WavWriter::create("assets/bass.wav", format)?;
    (0..44_100).try_for_each(|i| file.write_sample((TAU * 60.0 * i as f32 / 44_100.0).sin()))?;
    Ok(file.finalize()?)
}

fn setup_scene(world: &mut World) -> Handle<Image> {
    let render_target: Handle<Image> = world.add_asset(Image::new_target_texture(
        IMAGE_SIZE,
        IMAGE_SIZE,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 20.0 };
    world.spawn((
        (Camera3d::default(), Tonemapping::None, DebandDither::Disabled),
        RenderTarget::from(render_target.clone()),
        Projection::from(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_3d()
        }),
        Transform::from_xyz(0.0, 20.0, 20.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    world.spawn((
        DirectionalLight { illuminance: 2500.0, ..default() },
        Transform::from_xyz(2.0, 1.0, 0.5).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    render_target
}

/// Advances three seconds, and returns the pixels of `render_target`.
fn capture_frame(app: &mut App, render_target: &Handle<Image>) -> Vec<u8> {
    (0..100).for_each(|_| app.update());
    app.world_mut().spawn(Screenshot::image(render_target.clone())).observe(
        |screenshot: On<ScreenshotCaptured>, mut commands: Commands| {
            commands
                .insert_resource(CapturedPixels(screenshot.image.data.clone().unwrap_or_default()));
        },
    );
    loop {
        app.update();
        if let Some(CapturedPixels(bytes)) = app.world_mut().remove_resource() {
            return bytes;
        }
    }
}

/// Counts the colours that each cover more than 5% of `image`.
fn count_dominant_colors(image: &[u8]) -> usize {
    let mut histogram = HashMap::<_, u32>::new();
    image.chunks(4).for_each(|pixel| *histogram.entry(pixel).or_default() += 1);
    histogram.values().filter(|&&pixels| pixels > IMAGE_SIZE * IMAGE_SIZE / 20).count()
}
