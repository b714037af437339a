//! Measures work other than rendering, such as loading and baking, on large inputs.

use std::{
    error::Error,
    fmt::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use bevy::{ecs::system::RunSystemOnce, prelude::*, render::render_resource::TextureFormat};
use bevy_shadebox::prelude::*;
use clap::{Parser, ValueEnum};
use harness::{Offscreen, to_absolute_asset_path};

const FRAME_DURATION: Duration = Duration::from_millis(16);

#[derive(Parser)]
struct Args {
    /// Run only this group
    group: Option<Group>,
    /// Measure these audio files instead of a generated one-hour WAV file
    #[arg(long, value_name = "FILE")]
    music: Vec<PathBuf>,
    /// Ignored; `cargo bench` passes this flag
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(ValueEnum, Clone, Copy)]
enum Group {
    Start,
    Music,
    Files,
    Entities,
    Planets,
}

type BenchmarkResult = Result<(), Box<dyn Error>>;

/// Creates an app with a camera and a 64×64 target, so that the rendering cost is negligible.
fn create_offscreen(has_plugins: bool) -> Result<Offscreen, Box<dyn Error>> {
    let mut app = harness::create_headless_app();
    if has_plugins {
        app.add_plugins(ShadeboxPlugins);
    }
    app.world_mut().spawn((Camera3d::default(), Msaa::Off, Transform::from_xyz(0.0, 0.0, 30.0)));
    let mut offscreen = Offscreen::new(app, UVec2::splat(64), TextureFormat::Rgba8UnormSrgb);
    offscreen.wait_until_ready()?;
    Ok(offscreen)
}

/// Runs frames until `is_done`, and prints the total, median and maximum frame time.
fn measure_until(
    name: &str,
    offscreen: &mut Offscreen,
    mut is_done: impl FnMut(&mut World, usize) -> bool,
) -> BenchmarkResult {
    let mut frame_times = Vec::new();
    while !is_done(offscreen.app.world_mut(), frame_times.len()) {
        frame_times.push(measure_step(offscreen)?);
    }
    print_row(name, frame_times);
    Ok(())
}

fn measure_step(offscreen: &mut Offscreen) -> Result<f32, Box<dyn Error>> {
    let start_time = Instant::now();
    offscreen.step(FRAME_DURATION)?;
    Ok(1000.0 * start_time.elapsed().as_secs_f32())
}

fn print_row(name: &str, mut frame_times: Vec<f32>) {
    frame_times.sort_by(f32::total_cmp);
    println!(
        "| {name} | {:.0} | {:.2} | {:.1} |",
        frame_times.iter().sum::<f32>(),
        frame_times[frame_times.len() / 2],
        frame_times[frame_times.len() - 1]
    );
}

/// Measures the time from app creation to the first image of a sphere under a shadowed spotlight.
fn benchmark_startup() -> BenchmarkResult {
    for (name, has_plugins) in [("StandardMaterial, without our plugins", false), ("Phong", true)] {
        let start_time = Instant::now();
        let mut offscreen = create_offscreen(has_plugins)?;
        let world = offscreen.app.world_mut();
        let sphere = (
            Mesh3d(world.add_asset(Sphere::new(5.0))),
            MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE)),
        );
        world.spawn(sphere).insert(Restyle::phong());
        world.spawn((
            SpotLight { shadow_maps_enabled: true, ..default() },
            Transform::from_xyz(0.0, 0.0, 15.0),
        ));
        offscreen.wait_until_ready()?;
        println!("| The first image in {name} | {} | | |", start_time.elapsed().as_millis());
    }
    Ok(())
}

fn measure_load<A: Asset>(
    name: &str,
    offscreen: &mut Offscreen,
    handle: Handle<A>,
) -> BenchmarkResult {
    measure_until(name, offscreen, |world, _| world.resource::<AssetServer>().is_loaded(&handle))
}

fn benchmark_file_loading(offscreen: &mut Offscreen, temp_directory: &Path) -> BenchmarkResult {
    let assets = offscreen.app.world().resource::<AssetServer>().clone();
    let path = temp_directory.join("heights.png");
    image::ImageBuffer::from_fn(4096, 4096, |x, y| image::Luma([(x * y) as u16])).save(&path)?;
    measure_load(
        "Load a 4096² height map",
        offscreen,
        assets.load::<HeightField>(to_absolute_asset_path(&path)),
    )?;

    let path = temp_directory.join("panorama.png");
    image::RgbImage::from_fn(8192, 4096, |x, y| image::Rgb([x as u8, y as u8, 0])).save(&path)?;
    let cubemap = offscreen
        .app
        .world_mut()
        .run_system_once(move |cubemaps: Cubemaps| cubemaps.load(to_absolute_asset_path(&path)))
        .map_err(|error| error.to_string())?;
    measure_load("Load an 8K panorama", offscreen, cubemap)?;

    for grid_size in [500, 1000] {
        let (path, mut text) = (temp_directory.join(format!("grid{grid_size}.obj")), String::new());
        (0..(grid_size + 1) * (grid_size + 1)).try_for_each(|i| {
            writeln!(text, "v {} {} {}", i % (grid_size + 1), i / (grid_size + 1), i % 7)
        })?;
        let corner_indices = (0..grid_size * grid_size).map(|i| i + i / grid_size + 1);
        corner_indices.into_iter().try_for_each(|a| {
            writeln!(text, "f {a} {} {} {}", a + 1, a + grid_size + 2, a + grid_size + 1)
        })?;
        std::fs::write(&path, text)?;
        // The model is behind the camera, so it gets bounds and is uploaded, but is not drawn.
        let model = WorldAssetRoot(assets.load(to_absolute_asset_path(&path)));
        let model =
            offscreen.app.world_mut().spawn((model, Transform::from_xyz(0.0, 0.0, 99.0))).id();
        let mut frames_since_spawn = 0;
        measure_until(
            &format!("Load and spawn an OBJ of {} triangles", 2 * grid_size * grid_size),
            offscreen,
            |world, _| {
                frames_since_spawn += usize::from(world.get::<Children>(model).is_some());
                frames_since_spawn > 3
            },
        )?;
        offscreen.app.world_mut().despawn(model);
    }
    Ok(())
}

fn read_resident_mib() -> Option<f32> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split("VmRSS:").nth(1)?.split_whitespace().next()?.parse::<f32>().ok()? / 1024.0)
}

fn write_one_hour_wav(temp_directory: &Path) -> Result<PathBuf, hound::Error> {
    let path = temp_directory.join("hour.wav");
    let format = hound::WavSpec {
        channels: 2,
        sample_rate: 44_100,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = hound::WavWriter::create(&path, format)?;
    (0..2 * 44_100 * 3600_u32).try_for_each(|i| file.write_sample((i % 400 * 40) as i16))?;
    file.finalize()?;
    Ok(path)
}

fn benchmark_music(offscreen: &mut Offscreen, path: &Path) -> BenchmarkResult {
    let before = read_resident_mib();
    let music = offscreen.app.world().load_asset(to_absolute_asset_path(path));
    let track = offscreen.app.world_mut().spawn(Track::new(music.clone())).id();
    measure_load(
        &format!("Load {}", path.file_name().unwrap_or_default().display()),
        offscreen,
        music,
    )?;
    measure_until("Play it for 600 frames, with 10 seeks", offscreen, |world, frame| {
        if let Some(mut track) = world.get_mut::<Track>(track).filter(|_| frame % 60 == 0) {
            track.seek(Duration::from_secs(frame as u64 * 5));
        }
        frame == 600
    })?;
    let file_mib = path.metadata()?.len() as f32 / 1_048_576.0;
    before.zip(read_resident_mib()).inspect(|(before, after)| {
        println!("| Its memory beyond the file: {:.0} MiB | | | |", after - before - file_mib)
    });
    offscreen.app.world_mut().despawn(track);
    Ok(())
}

fn benchmark_entities() -> BenchmarkResult {
    let mut offscreen = create_offscreen(true)?;
    let world = offscreen.app.world_mut();
    let sources: Vec<Handle<StandardMaterial>> =
        (0..100).map(|_| world.add_asset(StandardMaterial::default())).collect();
    let root = world.spawn(Restyle::toon()).id();
    world.spawn_batch(
        (0..10_000)
            .map(|i| (MeshMaterial3d(sources[i % 100].clone()), ChildOf(root)))
            .collect::<Vec<_>>(),
    );
    measure_until("Restyle 10,000 entities: 60 frames", &mut offscreen, |_, frame| frame == 60)?;

    let world = offscreen.app.world_mut();
    world.despawn(root);
    let waves = world.add_asset(Waves { resting_swell: 1.0, ..default() });
    let water =
        MeshMaterial3d::<WaveMaterial>(world.add_asset(WaveMaterial { waves, ..default() }));
    world.spawn((water, Transform::default()));
    world.spawn_batch((0..1000).map(|i| {
        (Floating { hull: Vec2::ONE, ..default() }, Transform::from_xyz(i as f32, 0.0, 0.0))
    }));
    measure_until("Float 1,000 hulls: 60 frames", &mut offscreen, |_, frame| frame == 60)
}

fn benchmark_planets(planet_count: u32, radius: f32) -> BenchmarkResult {
    let mut offscreen = create_offscreen(true)?;
    offscreen.resize(UVec2::new(1280, 720), TextureFormat::Rgba8UnormSrgb);
    let world = offscreen.app.world_mut();
    let sphere = Mesh3d(world.add_asset(Sphere::new(radius)));
    for seed in 0..planet_count {
        let material = MeshMaterial3d::<PlanetMaterial>(
            world.add_asset(PlanetMaterial::classic().with_seed(seed)),
        );
        let position =
            4.2 * Vec2::new(((seed + 5) % 10) as f32 - 5.0, ((seed / 10 + 2) % 5) as f32 - 2.0);
        world.spawn((sphere.clone(), material, Transform::from_translation(position.extend(0.0))));
    }
    offscreen.wait_until_ready()?;
    measure_until(&format!("Bake {planet_count} planets at 720p"), &mut offscreen, |world, _| {
        world.resource::<Assets<PlanetMaterial>>().iter().all(|(_, planet)| planet.is_baked())
    })?;
    let images = offscreen
        .app
        .world()
        .resource::<Assets<Image>>()
        .iter()
        .map(|(_, image)| image.texture_descriptor.size);
    let bytes: u32 = images
        .filter(|size| size.depth_or_array_layers == 6)
        .map(|size| size.width.pow(2) * 64)
        .sum();
    println!("| Their cubes: {} MiB | | | |", bytes >> 20);
    Ok(())
}

fn main() -> BenchmarkResult {
    let args = Args::parse();
    println!(
        "| Work | Total, ms | Median frame, ms | Longest frame, ms |\n| --- | --: | --: | --: |"
    );
    let temp_directory = tempfile::tempdir()?;
    for group in args.group.as_ref().map_or(Group::value_variants(), std::slice::from_ref) {
        match group {
            Group::Start => benchmark_startup(),
            Group::Music if args.music.is_empty() => benchmark_music(
                &mut create_offscreen(true)?,
                &write_one_hour_wav(temp_directory.path())?,
            ),
            Group::Music => args
                .music
                .iter()
                .try_for_each(|path| benchmark_music(&mut create_offscreen(true)?, path)),
            Group::Files => {
                benchmark_file_loading(&mut create_offscreen(true)?, temp_directory.path())
            }
            Group::Entities => benchmark_entities(),
            Group::Planets => benchmark_planets(1, 10.0).and_then(|()| benchmark_planets(50, 2.0)),
        }?;
    }
    Ok(())
}
