//! Recovery from a lost device.

use bevy::{
    prelude::*,
    render::{
        error_handler::{RenderErrorHandler, RenderErrorPolicy},
        renderer::RenderDevice,
    },
};
use bevy_shadebox::prelude::*;

use crate::{cubemaps::create_skybox, fixture::*};

#[test]
fn image_is_the_same_after_device_loss() {
    run_render_test(|_| {
        let fixture = &mut RenderFixture::new();
        fixture.clear();
        let camera = fixture.spawn_camera(look_at_origin_from(Vec3::new(0.0, 1.5, 5.0)));
        let skybox = create_skybox(fixture, Quat::IDENTITY);
        fixture.entity_mut(camera).insert((skybox, Glow::SOFT, Focus::at(5.0, 2.0)));
        fixture.spawn_directional_light(Vec3::ONE, false);
        fixture.spawn((PointLight::default(), Transform::from_xyz(0.0, 3.0, 3.0)));
        let [left, right, top] = [Vec3::NEG_X, Vec3::X, Vec3::Y].map(Transform::from_translation);
        fixture.spawn_mesh(Sphere::new(0.9), PlanetMaterial::earth(), left);
        fixture.spawn_mesh(Sphere::new(0.4), GouraudMaterial::default(), top);
        let mirror = fixture.spawn_mesh(Sphere::new(0.9), FresnelMaterial::mirror(), right);
        fixture.entity_mut(mirror).insert(DynamicCubemap::from(CaptureMode::Once));
        let waves = fixture.add_asset(Waves { resting_swell: 1.0, speed: 0.0, ..default() });
        let below = Transform::from_xyz(0.0, -2.0, 0.0);
        let grid = SeaMesh { cells: 32, ..default() };
        fixture.spawn_mesh(grid, WaveMaterial { waves, ..default() }, below);
        let capture_settled_frame = |fixture: &mut RenderFixture| {
            fixture.capture_frame();
            (0..12).for_each(|_| fixture.step_frame());
            fixture.capture_frame()
        };
        let expected = capture_settled_frame(fixture);

        let world = fixture.world_mut();
        world.insert_resource(RenderErrorHandler(|_, _, _| RenderErrorPolicy::Recover(default())));
        let device = world.resource::<RenderDevice>().clone();
        device.wgpu_device().destroy();
        device.poll(wgpu::PollType::Poll).ok();
        (0..3).for_each(|_| fixture.offscreen.app.update());
        let errors = harness::take_errors();
        assert!(errors.len() == 1 && errors[0].contains("DeviceLost"), "{errors:#?}");

        let actual = capture_settled_frame(fixture);
        assert_pixels_match("recovered", &actual, 2.0, |pixel| {
            Some(expected.get_pixel(pixel.x, pixel.y))
        });
    });
}
