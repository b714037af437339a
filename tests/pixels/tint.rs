//! `InstanceTint`, and other per-frame data that rebuilds no material.

use bevy::{
    camera::visibility::RenderLayers, light::cluster::GlobalClusterSettings, mesh::MeshTag,
    prelude::*,
};
use bevy_shadebox::prelude::*;

use crate::{cubemaps::*, fixture::*, formulas::*, materials::MATERIAL_KINDS};

/// Asserts the colour of each quarter of the image, from left to right.
#[track_caller]
fn assert_columns(fixture: &mut RenderFixture, colors: [Vec3; 4]) {
    assert_pixels_match(colors, &fixture.capture_frame(), 1.0, |pixel| {
        Some(colors[pixel.x as usize / 16])
    });
}

#[test]
fn tint_applies_to_descendants_and_ignores_other_tags() {
    run_render_test(|fixture| {
        fixture.spawn_orthographic_camera(4.0);
        let mesh = Mesh3d(fixture.add_asset(Rectangle::new(1.0, 4.0).into()));
        let material = MeshMaterial3d(fixture.add_asset(create_emissive_material(DIFFUSE)));
        let [child, nested, tagged, _] = [-1.5, -0.5, 0.5, 1.5].map(|x| {
            fixture.spawn((mesh.clone(), material.clone(), Transform::from_xyz(x, 0.0, 0.0)))
        });
        let tint = InstanceTint::from(linear_to_color(SPECULAR));
        let root = fixture.spawn((tint, Transform::default(), Visibility::default()));
        fixture.entity_mut(child).insert((ChildOf(root), MeshTag::new(7)));
        fixture.entity_mut(nested).insert((ChildOf(root), InstanceTint::flash(Color::WHITE)));
        fixture.entity_mut(tagged).insert(MeshTag::new(0));
        assert_columns(fixture, [DIFFUSE * SPECULAR, DIFFUSE + 1.0, DIFFUSE, DIFFUSE]);
        (0..5).for_each(|_| fixture.step_frame());
        assert_columns(fixture, [DIFFUSE * SPECULAR, DIFFUSE + 0.5, DIFFUSE, DIFFUSE]);
        (0..6).for_each(|_| fixture.step_frame());
        fixture.entity_mut(root).get_mut::<InstanceTint>().unwrap().color = Color::BLACK;
        assert_columns(fixture, [Vec3::ZERO, DIFFUSE, DIFFUSE, DIFFUSE]);

        fixture.entity_mut(nested).insert(InstanceTint::flash(Color::WHITE));
        fixture.entity_mut(root).remove::<InstanceTint>();
        assert_columns(fixture, [DIFFUSE, DIFFUSE + 1.0, DIFFUSE, DIFFUSE]);
        assert_eq!(fixture.entity_mut(child).get::<MeshTag>().unwrap().value, 7);
    });
}

#[test]
fn tint_applies_to_every_material() {
    run_render_test(|fixture| {
        for kind in MATERIAL_KINDS {
            fixture.clear();
            fixture.spawn_orthographic_camera(1.0);
            let surface = create_emissive_material(DIFFUSE).surface;
            let quad = kind.spawn(fixture, Rectangle::from_length(2.0), surface, default());
            let emissive = LinearRgba::rgb(0.0, 0.0, 0.25);
            let tint = InstanceTint { emissive, ..linear_to_color(SPECULAR).into() };
            fixture.entity_mut(quad).insert(tint);
            assert_pixels_match(kind, &fixture.capture_frame(), 1.0, |_| {
                Some(DIFFUSE * SPECULAR + 0.25 * Vec3::Z)
            });
        }
    });
}

#[test]
fn rotating_and_fading_the_skybox_modifies_no_material() {
    run_render_test(|fixture| {
        let camera = fixture.spawn_orthographic_camera(1.0);
        let skybox = create_skybox(fixture, Quat::IDENTITY);
        fixture.entity_mut(camera).insert(skybox);
        fixture.spawn_mesh(Rectangle::from_length(2.0), FresnelMaterial::mirror(), default());
        fixture.capture_frame();
        let count_events = |fixture: &mut RenderFixture| {
            let events = fixture.world_mut().resource::<Messages<AssetEvent<FresnelMaterial>>>();
            events.oldest_message_count() + events.len()
        };
        let (event_count, rotation) = (count_events(fixture), Quat::from_rotation_x(0.7));
        let mut skybox = fixture.entity_mut(camera).into_mut::<Skybox>().unwrap();
        (skybox.rotation, skybox.brightness) = (rotation, 0.5 * skybox.brightness);
        fixture.step_frame();
        assert_pixels_match("mirror", &fixture.offscreen.read_image(), 2.0, |_| {
            Some(0.5 * direction_to_color(rotation.inverse() * Vec3::Z))
        });
        assert_eq!(count_events(fixture), event_count);
    });
}

#[test]
fn overlay_camera_on_another_layer_changes_no_other_view() {
    run_render_test(|_| {
        let fixture = &mut RenderFixture::new();
        // Bevy's GPU clustering ignores the render layers of lights.
        fixture.world_mut().resource_mut::<GlobalClusterSettings>().gpu_clustering = None;
        fixture.clear();
        fixture.spawn_orthographic_camera(2.0);
        TestLight::white(LightKind::Point, 3.0 * Vec3::Z).spawn(fixture, false);
        fixture.spawn_mesh(Rectangle::from_length(2.0), PhongMaterial::default(), default());
        let expected = fixture.capture_frame();

        let overlay = fixture.spawn_orthographic_camera(2.0);
        let camera = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
        fixture.entity_mut(overlay).insert((camera, RenderLayers::layer(1)));
        let left_half = Transform::from_xyz(-1.0, 0.0, 0.0);
        let unlit =
            fixture.spawn_mesh(Rectangle::from_length(2.0), PhongMaterial::default(), left_half);
        fixture.entity_mut(unlit).insert(RenderLayers::layer(1));
        assert!(compute_mean_color(&expected).x > 0.5);
        assert_pixels_match("overlay", &fixture.capture_frame(), 1.0, |pixel| {
            Some(if pixel.x < 32 { Vec3::ZERO } else { expected.get_pixel(pixel.x, pixel.y) })
        });
    });
}
