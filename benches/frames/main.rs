//! Measures frame times of the Shadebox, baseline and overhead variants, interleaved in one run.

mod capture;
mod coastal;
mod cpu;
mod effects;
mod games;
mod gpu;
mod materials;
mod scene;

use std::{
    error::Error,
    path::PathBuf,
    time::{Duration, Instant},
};

use bevy::{
    prelude::*,
    render::{render_resource::TextureFormat, renderer::RenderAdapterInfo},
};
use bevy_shadebox::prelude::*;
use clap::Parser;
use harness::Offscreen;

const FRAME_DURATION: Duration = Duration::from_micros(16_667);

#[derive(Parser)]
struct Args {
    /// Run only the cases whose names equal or contain this. Cases named `wide/…` need a filter
    filter: Option<String>,
    /// Write the results to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Save the Shadebox and baseline images of each case in this directory
    #[arg(long, value_name = "DIRECTORY")]
    pictures: Option<PathBuf>,
    /// The number of frames to take the median of
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Render at 160×90, so that the engine's CPU time is measured without the driver's load
    #[arg(long)]
    cpu: bool,
    /// Measure each frame's commands with GPU timestamp queries instead of wall-clock time
    #[arg(long, conflicts_with = "cpu")]
    gpu: bool,
    /// Ignored; `cargo bench` passes this flag
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Variant {
    Shadebox,
    Baseline,
    /// The same scene with a constant colour, or without the effect. The output calls it `floor`.
    Overhead,
}

struct BenchmarkCase {
    name: String,
    size: UVec2,
    /// Whether to compare total frame times, with no overhead subtracted.
    is_whole_frame: bool,
    /// The scene time to simulate before the warm-up, with the cameras disabled.
    preroll: Duration,
    /// The number of frames that the Shadebox variant runs before measurement.
    warm_up_frame_count: u32,
    build: Box<dyn Fn(&mut App, Variant)>,
}

impl BenchmarkCase {
    fn new(name: impl Into<String>, build: impl Fn(&mut App, Variant) + 'static) -> Self {
        Self {
            name: name.into(),
            size: UVec2::new(1280, 720),
            is_whole_frame: false,
            preroll: Duration::ZERO,
            warm_up_frame_count: 3,
            build: Box::new(build),
        }
    }

    fn with_height(self, height: u32) -> Self {
        Self { size: UVec2::new(height * 16 / 9, height), ..self }
    }

    /// Runs enough warm-up frames for a planet to finish baking.
    fn with_bake_warm_up(self) -> Self {
        Self { warm_up_frame_count: 80, ..self }
    }

    /// Plays the music long enough for the audio-driven waves to gain amplitude.
    fn with_audio_preroll(self) -> Self {
        Self { preroll: Duration::from_secs(2), ..self }
    }

    fn with_whole_frame_timing(self) -> Self {
        Self { is_whole_frame: true, ..self }
    }

    fn create_offscreen(&self, mut app: App, variant: Variant) -> Offscreen {
        (self.build)(app.add_plugins((ShadeboxPlugins, scene::plugin)), variant);
        Offscreen::new(app, self.size, TextureFormat::Rgba8UnormSrgb)
    }

    fn warm_up(
        &self,
        mut offscreen: Offscreen,
        variant: Variant,
    ) -> Result<Offscreen, Box<dyn Error>> {
        offscreen.wait_until_ready()?;
        offscreen.with_cameras_disabled(|offscreen| offscreen.advance(self.preroll))?;
        offscreen.wait_until_ready()?;
        for _ in 0..if variant == Variant::Shadebox { self.warm_up_frame_count } else { 3 } {
            offscreen.step(FRAME_DURATION)?;
        }
        Ok(offscreen)
    }
}

fn compute_median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times.get(times.len() / 2).map_or(0.0, |median| 1000.0 * median.as_secs_f64())
}

fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let mut cases: Vec<_> = [
        materials::create_cases(),
        effects::create_cases(),
        capture::create_cases(),
        coastal::create_cases(),
        games::create_cases(),
    ]
    .into_iter()
    .flatten()
    .collect();
    match &args.filter {
        Some(filter) if cases.iter().any(|case| case.name == *filter) => {
            cases.retain(|case| case.name == *filter)
        }
        Some(filter) => cases.retain(|case| {
            case.name.contains(filter)
                && (filter.contains("wide") || !case.name.starts_with("wide/"))
        }),
        None => cases.retain(|case| !case.name.starts_with("wide/")),
    }
    if cases.is_empty() {
        return Err("no benchmark case name matches FILTER".into());
    }
    if args.cpu {
        cases = cases.into_iter().map(|case| case.with_height(90)).collect();
    }

    let mut results = Vec::new();
    for case in &cases {
        let variants = &[Variant::Shadebox, Variant::Baseline, Variant::Overhead]
            [..3 - usize::from(case.is_whole_frame)];
        let (mut offscreens, mut gpu_timers) = (Vec::new(), Vec::new());
        for &variant in variants {
            let mut offscreen = case.create_offscreen(harness::create_headless_app(), variant);
            gpu_timers
                .push(args.gpu.then(|| gpu::GpuTimer::install(&mut offscreen.app)).transpose()?);
            offscreens.push(case.warm_up(offscreen, variant)?);
        }
        if results.is_empty() {
            let adapter = offscreens[0].app.world().resource::<RenderAdapterInfo>();
            println!(
                "{}, {}\n\n| Row | Ours, ms | Baseline, ms | Floor, ms | Ratio \
                 | Our CPU, ms | Baseline CPU, ms | CPU ratio |\n\
                 | --- | --: | --: | --: | --: | --: | --: | --: |",
                adapter.name, adapter.driver_info
            );
        }

        let (mut times, mut cpu_times) = ([const { Vec::new() }; 3], [const { Vec::new() }; 3]);
        let clock = cpu::EngineClock::new();
        for _ in 0..args.frames {
            for (index, offscreen) in offscreens.iter_mut().enumerate() {
                let (cpu_start, start) = (clock.read_total(), Instant::now());
                offscreen.step(FRAME_DURATION)?;
                let elapsed = start.elapsed();
                cpu_times[index].push(clock.read_total() - cpu_start);
                let gpu_time = gpu_timers[index].as_ref().map(gpu::GpuTimer::read_frame_time);
                times[index].push(gpu_time.unwrap_or(elapsed));
            }
        }
        let [shadebox_cpu, baseline_cpu, _] = cpu_times.map(compute_median_ms);
        let [shadebox, baseline, overhead] = times.map(compute_median_ms);
        let ratio = (baseline - overhead) / (shadebox - overhead);
        let precision = if args.gpu { 3 } else { 1 };
        println!(
            "| `{}` | {shadebox:.precision$} | {baseline:.precision$} | {overhead:.precision$} \
             | {ratio:.2} | {shadebox_cpu:.1} | {baseline_cpu:.1} | {:.2} |",
            case.name,
            shadebox_cpu / baseline_cpu,
        );
        results.push(serde_json::json!({
            "name": case.name,
            "ours_ms": shadebox,
            "baseline_ms": baseline,
            "floor_ms": overhead,
            "ratio": ratio,
            "ours_cpu_ms": shadebox_cpu,
            "baseline_cpu_ms": baseline_cpu,
        }));

        if let Some(output_directory) = &args.pictures {
            std::fs::create_dir_all(output_directory)?;
            for (offscreen, variant) in offscreens.iter().zip(["ours", "baseline"]) {
                offscreen.read_image().save(
                    &output_directory
                        .join(format!("{}_{variant}.png", case.name.replace('/', "_"))),
                )?;
            }
        }
    }
    if let Some(path) = args.json {
        std::fs::write(path, serde_json::to_string_pretty(&results)?)?;
    }
    Ok(())
}
