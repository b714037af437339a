use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use bevy::{
    asset::AssetPath, camera::visibility::VisibilityRange, prelude::*,
    render::render_resource::TextureFormat,
};

use crate::{Offscreen, RenderError, create_headless_app};

const RECORDED_FPS: u32 = 30;

/// Command-line arguments that select an example's output: a window, an image or a recording.
#[derive(clap::Args, Clone, Debug)]
pub struct OutputArgs {
    /// Write one image and exit, with no window or audio
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Write numbered frames and exit, with no window or audio
    #[arg(long, value_name = "DIRECTORY", conflicts_with = "screenshot", requires = "seconds")]
    record: Option<PathBuf>,
    /// The duration of the recording
    #[arg(long, value_parser = parse_seconds, requires = "record")]
    seconds: Option<Duration>,
    /// The size of the image or window, in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "960x540", value_parser = parse_size)]
    size: UVec2,
    /// The scene time of the screenshot, or of the first recorded frame
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time: Option<Duration>,
    /// The scene time of the screenshot when `--time` is absent.
    #[arg(skip)]
    pub default_time: Duration,
    /// The audio file for the ffmpeg command that is printed after recording.
    #[arg(skip)]
    pub soundtrack: Option<PathBuf>,
    /// Hide every mesh, which gives tests an image of the background alone
    #[arg(long, hide = true, requires = "screenshot")]
    hide_meshes: bool,
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let parse_dimension = |text: &str| text.parse().ok().filter(|value| (1..=8192).contains(value));
    let size = text.split_once('x').and_then(|(width, height)| {
        Some(UVec2::new(parse_dimension(width)?, parse_dimension(height)?))
    });
    size.ok_or("expected a size such as 960x540, with width and height from 1 to 8192".into())
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=7200.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0 to 7200".into())
}

/// Converts `path`, which may be relative to the working directory, to an absolute asset path.
pub fn to_absolute_asset_path(path: &Path) -> AssetPath<'static> {
    AssetPath::from_path_buf(std::path::absolute(path).unwrap_or_else(|_| path.into()))
}

#[derive(Debug, thiserror::Error)]
enum OutputError {
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, image::ImageError),
}

impl OutputArgs {
    /// Parses the command line of an example that has no other arguments.
    pub fn from_args(about: &'static str) -> Self {
        let command =
            <Self as clap::Args>::augment_args(clap::Command::new("example")).about(about);
        <Self as clap::FromArgMatches>::from_arg_matches(&command.get_matches())
            .unwrap_or_else(|error| error.exit())
    }

    /// Whether the example runs in a window, with audio and input.
    pub fn is_interactive(&self) -> bool {
        let has_display = !cfg!(target_os = "linux")
            || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty());
        has_display && self.screenshot.is_none() && self.record.is_none()
    }

    /// Runs the example `name`. `build` configures the app after `DefaultPlugins` is added.
    pub fn run(&self, name: &str, build: impl FnOnce(&mut App)) -> AppExit {
        if self.is_interactive() {
            let window = Window {
                title: name.into(),
                resolution: self.size.into(),
                fit_canvas_to_parent: true,
                ..default()
            };
            let mut app = App::new();
            build(
                app.add_plugins(
                    crate::create_base_plugins()
                        .set(WindowPlugin { primary_window: Some(window), ..default() }),
                ),
            );
            return app.run();
        }
        let mut app = create_headless_app();
        build(&mut app);
        if self.hide_meshes {
            app.add_observer(|added: On<Add<Mesh3d>>, mut commands: Commands| {
                commands.entity(added.entity).insert(VisibilityRange::abrupt(1e9, 2e9));
            });
        }
        match self
            .render_to_files(name, Offscreen::new(app, self.size, TextureFormat::Rgba8UnormSrgb))
        {
            Ok(()) => AppExit::Success,
            // The errors are already in the log.
            Err(OutputError::Render(RenderError::Logged(_))) => AppExit::error(),
            Err(error) => {
                eprintln!("error: {error}");
                AppExit::error()
            }
        }
    }

    fn render_to_files(&self, name: &str, mut offscreen: Offscreen) -> Result<(), OutputError> {
        let start_time = self.time.unwrap_or(if self.record.is_some() {
            Duration::ZERO
        } else {
            self.default_time
        });
        offscreen.step(Duration::ZERO)?;
        offscreen.with_cameras_disabled(|offscreen| {
            offscreen.wait_until_ready().and_then(|()| offscreen.advance(start_time))
        })?;
        offscreen.wait_until_ready()?;
        let save_frame = |offscreen: &Offscreen, path: &Path| {
            offscreen
                .read_image()
                .save(path)
                .map_err(|error| OutputError::Write(path.into(), error))
        };

        let (Some(output_directory), Some(duration)) = (&self.record, self.seconds) else {
            let path = self.screenshot.clone().unwrap_or_else(|| format!("{name}.png").into());
            save_frame(&offscreen, &path)?;
            let reason = if self.screenshot.is_none() { "No display is available. " } else { "" };
            println!("{reason}Wrote {}", to_absolute_asset_path(&path).path().display());
            return Ok(());
        };
        std::fs::create_dir_all(output_directory)
            .map_err(|error| OutputError::Write(output_directory.clone(), error.into()))?;
        let frame_count = (duration.as_secs_f64() * f64::from(RECORDED_FPS)).round() as u64;
        let progress = indicatif::ProgressBar::new(frame_count);
        for frame in progress.wrap_iter(0..frame_count) {
            save_frame(&offscreen, &output_directory.join(format!("{frame:05}.png")))?;
            offscreen.advance(Duration::from_secs(1) / RECORDED_FPS)?;
        }
        progress.finish_and_clear();
        let quote_path =
            |path: &Path| format!("'{}'", path.display().to_string().replace('\'', r"'\''"));
        let audio_args = self.soundtrack.as_ref().map_or(String::new(), |track| {
            format!(" -stream_loop -1 -ss {} -i {}", start_time.as_secs_f32(), quote_path(track))
        });
        println!(
            "Wrote {frame_count} frames. To encode a video:\n\
             ffmpeg -framerate {RECORDED_FPS} -i {}{audio_args} -t {} \
             -pix_fmt yuv420p {name}.mp4",
            quote_path(&output_directory.join("%05d.png")),
            duration.as_secs_f32(),
        );
        Ok(())
    }
}
