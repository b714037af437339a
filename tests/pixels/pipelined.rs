//! Tests under Bevy's defaults: pipelined rendering, and pipelines that compile in the background.

use std::{
    sync::mpsc::{Receiver, channel},
    time::{Duration, Instant},
};

use bevy::{
    prelude::*,
    render::{Render, RenderApp, RenderPlugin, RenderSystems, pipelined_rendering::*},
};
use bevy_shadebox::prelude::*;
use harness::CapturedImage;

use crate::{cubemaps::create_skybox, fixture::*, materials::MATERIAL_KINDS};

/// A fixture whose render world runs on another thread, and sends back every frame.
pub struct PipelinedFixture {
    pub fixture: RenderFixture,
    frames: Receiver<CapturedImage>,
}

impl PipelinedFixture {
    pub fn new() -> Self {
        let plugins = harness::create_headless_plugins()
            .set(RenderPlugin::default())
            .enable::<PipelinedRenderingPlugin>();
        let (sender, frames) = channel();
        let send_frame = move |world: &World| {
            harness::read_target(world).map(|frame| sender.send(frame));
        };
        let mut app = App::new();
        app.add_plugins((plugins, ShadeboxPlugins))
            .sub_app_mut(RenderApp)
            .add_systems(Render, send_frame.in_set(RenderSystems::PostCleanup));
        let mut fixture = RenderFixture::from_app(app);
        assert!(fixture.offscreen.app.get_sub_app(RenderExtractApp).is_some());
        fixture.clear();
        Self { fixture, frames }
    }

    /// Runs frames, and passes each to `is_done`, until it returns true.
    #[track_caller]
    pub fn wait_until(&mut self, mut is_done: impl FnMut(&CapturedImage) -> bool) {
        let start = Instant::now();
        loop {
            assert!(start.elapsed() < Duration::from_secs(120), "timed out after 120 s");
            self.fixture.offscreen.step(Duration::ZERO).unwrap_or_else(|error| panic!("{error}"));
            if self.frames.try_iter().any(|frame| is_done(&frame)) {
                return;
            }
        }
    }
}

fn spawn_every_feature(fixture: &mut RenderFixture) {
    let camera = fixture.spawn_camera(look_at_origin_from(Vec3::new(0.0, 1.0, 7.0)));
    let skybox = create_skybox(fixture, Quat::IDENTITY);
    fixture.entity_mut(camera).insert((skybox, Glow::SOFT, Focus::at(7.0, 3.0)));
    fixture.spawn_directional_light(Vec3::ONE, true);
    let get_transform = |index: usize| {
        Transform::from_xyz(1.8 * (index % 3) as f32 - 1.8, 1.8 * (index / 3) as f32 - 1.8, 0.0)
    };
    for (index, kind) in MATERIAL_KINDS.into_iter().enumerate() {
        kind.spawn(
            fixture,
            Sphere::new(0.8),
            Color::BLACK.lighter(0.3).into(),
            get_transform(index),
        );
    }
    let mirror = fixture.spawn_mesh(Sphere::new(0.8), FresnelMaterial::mirror(), get_transform(7));
    fixture.entity_mut(mirror).insert(DynamicCubemap::from(CaptureMode::Once));
    let toon = fixture.spawn_mesh(Sphere::new(0.8), StandardMaterial::default(), get_transform(8));
    fixture.entity_mut(toon).insert(Restyle::toon());
}

#[test]
fn image_converges_to_that_of_synchronous_rendering() {
    run_render_test(|fixture| {
        spawn_every_feature(fixture);
        let expected = fixture.capture_frame();
        let mut pipelined = PipelinedFixture::new();
        spawn_every_feature(&mut pipelined.fixture);
        pipelined.wait_until(|frame| differing_pixel_fraction(frame, &expected, 2.0) == 0.0);
    });
}
