use std::time::Duration;

use bevy::{
    app::{PluginGroupBuilder, PluginsState},
    asset::uuid_handle,
    audio::AudioPlugin,
    camera::{CameraUpdateSystems, RenderTarget},
    platform::time::Instant,
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        render_asset::RenderAssets,
        render_resource::{PollType, TextureFormat, TextureUsages},
        renderer::RenderDevice,
        texture::GpuImage,
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};

use crate::{CapturedImage, readiness, take_errors};

/// The number of consecutive frames that must have no pending resource. One frame is not enough,
/// because a resource that finishes loading can request another.
const STABLE_FRAME_COUNT: u32 = 3;
const READY_TIMEOUT: Duration = Duration::from_secs(180);

/// Creates an app with `DefaultPlugins` and no window or audio, for [`Offscreen`].
pub fn create_headless_app() -> App {
    let mut app = App::new();
    app.add_plugins(create_headless_plugins());
    app
}

/// Returns the plugins of [`create_headless_app`]. They render on the calling thread and compile
/// pipelines synchronously, so that each frame is deterministic.
pub fn create_headless_plugins() -> PluginGroupBuilder {
    let plugins = crate::create_base_plugins()
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<AudioPlugin>();
    #[cfg(not(target_family = "wasm"))]
    let plugins = plugins.disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
    plugins
}

/// An error that prevents rendering a frame.
#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    /// Bevy logged these errors.
    #[error("{}", .0.join("\n"))]
    Logged(Vec<String>),
    /// The named kind of resource was still pending when the timeout expired.
    #[error("timed out after {timeout:?} waiting for {0}", timeout = READY_TIMEOUT)]
    TimedOut(&'static str),
}

/// Updates an app manually, and redirects the cameras that target a window to an image.
pub struct Offscreen {
    /// The app.
    pub app: App,
}

const TARGET_IMAGE: Handle<Image> = uuid_handle!("0b6f3c1e-7d52-4a8e-9f14-5c2a8e6d7b30");

impl Offscreen {
    /// Finishes building an app from [`create_headless_app`], and creates its target image.
    pub fn new(mut app: App, size: UVec2, format: TextureFormat) -> Self {
        app.add_systems(PostUpdate, redirect_window_cameras.before(CameraUpdateSystems));
        while app.plugins_state() == PluginsState::Adding {
            std::thread::yield_now();
        }
        app.finish();
        app.cleanup();
        let mut offscreen = Self { app };
        offscreen.resize(size, format);
        offscreen
    }

    /// Replaces the target image with one of the given `size` and `format`.
    pub fn resize(&mut self, size: UVec2, format: TextureFormat) {
        let mut image = Image::new_target_texture(size.x, size.y, format, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let world = self.app.world_mut();
        world
            .resource_mut::<Assets<Image>>()
            .insert(&TARGET_IMAGE, image)
            .expect("a UUID handle never expires");
    }

    /// Runs one frame that advances time by `delta_time`, and waits for the GPU. Returns the
    /// duration of `App::update`, which excludes that wait.
    pub fn step(&mut self, delta_time: Duration) -> Result<Duration, RenderError> {
        let start = Instant::now();
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(delta_time)).update();
        let update_time = start.elapsed();
        wait_for_gpu(self.app.world().resource());
        let errors = take_errors();
        if errors.is_empty() { Ok(update_time) } else { Err(RenderError::Logged(errors)) }
    }

    /// Runs frames with zero delta time until all files, materials and shaders are ready.
    pub fn wait_until_ready(&mut self) -> Result<(), RenderError> {
        let (start, mut stable_frame_count) = (Instant::now(), 0);
        while stable_frame_count < STABLE_FRAME_COUNT {
            self.step(Duration::ZERO)?;
            stable_frame_count = match readiness::find_pending_resource(&mut self.app) {
                None => stable_frame_count + 1,
                Some(resource) if start.elapsed() > READY_TIMEOUT => {
                    return Err(RenderError::TimedOut(resource));
                }
                Some(_) => 0,
            };
        }
        Ok(())
    }

    /// Advances time by `duration` in steps of at most 1/30 s, and waits after each step until
    /// audio is buffered.
    pub fn advance(&mut self, duration: Duration) -> Result<(), RenderError> {
        let frame_count = (duration.as_secs_f64() * 30.0 - 1e-3).ceil() as u32;
        for _ in 0..frame_count {
            self.step(duration / frame_count)?;
            let start = Instant::now();
            while !readiness::is_audio_buffered(&mut self.app) {
                if start.elapsed() > READY_TIMEOUT {
                    return Err(RenderError::TimedOut("an audio track to buffer"));
                }
                self.step(Duration::ZERO)?;
            }
        }
        Ok(())
    }

    /// Runs `callback` with the target image's cameras deactivated, which makes frames much faster.
    pub fn with_cameras_disabled<T>(&mut self, callback: impl FnOnce(&mut Self) -> T) -> T {
        let world = self.app.world_mut();
        let mut cameras = world.query::<(Entity, &Camera, &RenderTarget)>();
        let active_cameras: Vec<_> = cameras
            .iter(world)
            .filter_map(|(entity, camera, target)| {
                (camera.is_active && target.as_image() == Some(&TARGET_IMAGE)).then_some(entity)
            })
            .collect();
        let set_cameras_active = |app: &mut App, is_active| {
            for &entity in &active_cameras {
                if let Some(mut camera) = app.world_mut().get_mut::<Camera>(entity) {
                    camera.is_active = is_active;
                }
            }
        };
        set_cameras_active(&mut self.app, false);
        let result = callback(self);
        set_cameras_active(&mut self.app, true);
        result
    }

    /// Reads back the last rendered frame.
    pub fn read_image(&self) -> CapturedImage {
        read_target(self.app.sub_app(RenderApp).world())
            .expect("the target image is on the GPU after the first frame")
    }
}

/// Reads back the target of an [`Offscreen`], from its render world. With pipelined rendering, call
/// it from a system there.
pub fn read_target(render_world: &World) -> Option<CapturedImage> {
    let target = render_world.resource::<RenderAssets<GpuImage>>().get(&TARGET_IMAGE)?;
    Some(CapturedImage::from_texture(
        &target.texture,
        render_world.resource(),
        render_world.resource(),
    ))
}

pub(crate) fn wait_for_gpu(device: &RenderDevice) {
    device.poll(PollType::wait_indefinitely()).expect("polling the render device succeeds");
}

fn redirect_window_cameras(
    mut commands: Commands,
    mut cameras: Query<(Entity, &mut RenderTarget), With<Camera>>,
) {
    for (camera, mut target) in
        cameras.iter_mut().filter(|(_, target)| matches!(**target, RenderTarget::Window(_)))
    {
        // A camera that targets a window is the shadow LOD origin by default.
        commands.entity(camera).insert(bevy::camera::ShadowLodOrigin);
        *target = TARGET_IMAGE.into();
    }
}
