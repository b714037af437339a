//! No edit or restyle hides a mesh while pipelines compile in the background.

use bevy::{
    core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass},
    math::Affine2,
    prelude::*,
    render::{RenderApp, render_resource::PipelineCache},
};
use bevy_shadebox::prelude::*;
use harness::CapturedImage;

use crate::{fixture::*, pipelined::PipelinedFixture};

/// Spawns a quad that fills quarter `column` of the view.
fn spawn_column<M: Material>(fixture: &mut RenderFixture, column: u8, material: M) -> Entity {
    let transform = Transform::from_xyz(f32::from(column) - 1.5, 0.0, 0.0);
    fixture.spawn_mesh(Rectangle::new(1.0, 4.0), material, transform)
}

/// The clear colour is black, and every material has ambient light.
fn shows_all_columns(frame: &CapturedImage) -> bool {
    [8, 24, 40, 56].into_iter().all(|x| frame.get_pixel(x, 32).max_element() > 0.001)
}

fn assert_visible_for(pipelined: &mut PipelinedFixture, frame_count: usize, label: &str) {
    let mut frames = 1..;
    pipelined.wait_until(|frame| {
        assert!(shows_all_columns(frame), "a mesh is hidden after {label}");
        frames.next() >= Some(frame_count)
    });
}

fn edit_all<M: Material>(fixture: &mut RenderFixture, edit: fn(&mut M)) {
    let mut materials = fixture.world_mut().resource_mut::<Assets<M>>();
    materials.iter_mut().for_each(|(_, material)| edit(material));
}

#[test]
fn numeric_edits_and_restyles_never_hide_a_mesh() {
    run_render_test(|_| {
        let mut pipelined = PipelinedFixture::new();
        let fixture = &mut pipelined.fixture;
        fixture.set_ambient_light(0.5);
        let camera = fixture.spawn_orthographic_camera(4.0);
        fixture.entity_mut(camera).insert(DepthPrepass);
        fixture.spawn_directional_light(Vec3::ONE, true);
        let texture = fixture.create_texture([1, 1], |_| Vec4::ONE);
        let phong =
            spawn_column(fixture, 0, PhongMaterial { surface: texture.into(), ..default() });
        spawn_column(fixture, 1, ToonMaterial::default());
        let fresnel = spawn_column(fixture, 2, FresnelMaterial::mirror());
        spawn_column(fixture, 3, PlanetMaterial::classic());
        pipelined.wait_until(shows_all_columns);

        let fixture = &mut pipelined.fixture;
        edit_all(fixture, |phong: &mut PhongMaterial| {
            phong.surface.uv_transform = Affine2::from_angle(1.0);
            (phong.surface.tiling, phong.surface.depth_bias) = (Vec2::splat(2.0), 3.0);
            phong.highlight.color = Color::BLACK;
        });
        edit_all(fixture, |toon: &mut ToonMaterial| {
            (toon.rim_color, toon.highlight.color) = (Color::WHITE, Color::WHITE);
        });
        edit_all(fixture, |fresnel: &mut FresnelMaterial| {
            (fresnel.dispersion, fresnel.lit_amount) = (0.01, 0.5);
            fresnel.reflectivity = Reflectivity::Fixed(0.5);
        });
        edit_all(fixture, |planet: &mut PlanetMaterial| {
            (planet.clouds, planet.sea_level) = (0.5, 0.1)
        });
        assert_visible_for(&mut pipelined, 8, "the numeric edits");

        for restyle in [Restyle::Gouraud, Restyle::Flat, Restyle::Toon(ToonMaterial::classic())] {
            let get_material = |fixture: &mut RenderFixture| {
                fixture.entity_mut(fresnel).get::<MeshMaterial3d<FresnelMaterial>>().unwrap().id()
            };
            let previous = get_material(&mut pipelined.fixture);
            for mesh in [phong, fresnel] {
                pipelined.fixture.entity_mut(mesh).insert(restyle.clone());
            }
            let start = std::time::Instant::now();
            while get_material(&mut pipelined.fixture) == previous
                || pipelined.fixture.world_mut().resource::<PipelineWarmer>().is_pending()
            {
                assert!(start.elapsed().as_secs() < 120, "timed out after 120 s");
                assert_visible_for(&mut pipelined, 1, "requesting a restyle");
            }
            assert_visible_for(&mut pipelined, 6, "a restyle");
        }
        assert!(pipelined.fixture.entity_mut(phong).contains::<MeshMaterial3d<ToonMaterial>>());
    });
}

#[test]
fn warmed_material_needs_no_further_pipeline() {
    run_render_test(|_| {
        let fixture = &mut RenderFixture::new();
        fixture.clear();
        fixture.set_ambient_light(1.0);
        let camera = fixture.spawn_orthographic_camera(4.0);
        fixture.entity_mut(camera).insert((DepthPrepass, MotionVectorPrepass, Msaa::Sample4));
        fixture.spawn_directional_light(Vec3::ONE, true);
        spawn_column(fixture, 0, PhongMaterial::default());
        fixture.capture_frame();
        let count_pipelines = |fixture: &RenderFixture| {
            let render_world = fixture.offscreen.app.sub_app(RenderApp).world();
            render_world.resource::<PipelineCache>().pipelines().count()
        };
        let initial_count = count_pipelines(fixture);

        let mesh = fixture.add_asset(Mesh::from(Sphere::new(1.0)));
        let cutout = Surface { alpha_mode: AlphaMode::Mask(0.5), ..default() };
        let toon = fixture.add_asset(ToonMaterial { surface: cutout, ..default() });
        let standard = fixture.add_asset(StandardMaterial::default());
        let mut warmer = fixture.world_mut().resource_mut::<PipelineWarmer>();
        let warmups = [warmer.request(&mesh, &toon), warmer.request(&mesh, &standard)];
        assert!(!warmups[0].is_ready());
        fixture.capture_frame();
        let warmed_count = count_pipelines(fixture);
        assert!(warmups.iter().all(PipelineWarmup::is_ready) && warmed_count >= initial_count + 6);

        fixture.spawn((Mesh3d(mesh.clone()), MeshMaterial3d(toon)));
        fixture.spawn((Mesh3d(mesh), MeshMaterial3d(standard)));
        assert!(fixture.capture_frame().get_pixel(32, 32).x > 0.5);
        assert_eq!(count_pipelines(fixture), warmed_count);
    });
}
