//! Height queries and edits with many terrain tiles.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_shadebox::prelude::*;

use crate::support::*;

fn create_flat_tile(app: &mut TestApp, height: f32, width: f32) -> TerrainMaterial {
    let field = app.add_asset(HeightField::from_fn(UVec2::ONE, |_| height).unwrap());
    HeightMap::new(field, Vec3::new(width, 1.0, width)).into()
}

#[test]
fn highest_surface_matches_exhaustive_search_over_random_tiles() {
    let (mut app, mut rng) = (TestApp::new(), fastrand::Rng::with_seed(16));
    let mut get_random = move |extent: f32| extent * (2.0 * rng.f32() - 1.0);
    let tiles: Vec<_> = (0..200)
        .map(|index| {
            let (height, width) = (get_random(9.0), get_random(3.0).exp2() * 4.0);
            let material = create_flat_tile(&mut app, height, width);
            let tilt = if index % 20 == 0 { 0.2 } else { 0.0 };
            let transform = Transform::from_xyz(get_random(60.0), 0.0, get_random(60.0))
                .with_rotation(Quat::from_euler(EulerRot::YXZ, get_random(3.0), tilt, 0.0));
            let tile = app.spawn_mesh(Rectangle::default(), material);
            (app.entity_mut(tile).insert(transform).id(), transform, width)
        })
        .collect();
    app.step(0.0);
    let points: Vec<_> =
        (0..500).map(|_| Vec3::new(get_random(70.0), 3.0, get_random(70.0))).collect();
    let count_hits = move |surfaces: Surfaces| {
        let is_hit = |&&point: &&Vec3| {
            let covering = tiles.iter().filter(|(_, transform, width)| {
                let local = transform.compute_affine().inverse().transform_point3(point);
                local.xz().abs().max_element() <= 0.5 * width
            });
            let heights =
                covering.map(|&(tile, ..)| surfaces.sample(tile, point).unwrap().position.y);
            let expected = heights.reduce(f32::max);
            assert_eq!(surfaces.at(point).map(|found| found.position.y), expected, "at {point}");
            expected.is_some()
        };
        points.iter().filter(is_hit).count()
    };
    assert!((100..450).contains(&app.world_mut().run_system_once(count_hits).unwrap()));
}

/// Marking every material once for each modified field takes quadratic time.
#[test]
fn replacing_height_fields_marks_each_of_their_materials_once() {
    let mut app = TestApp::new();
    let tiles: Vec<_> = (0..50).map(|_| create_flat_tile(&mut app, 0.0, 1.0)).collect();
    let _materials: Vec<_> = tiles.iter().map(|tile| app.add_asset(tile.clone())).collect();
    let _ocean = app.add_asset(WaveMaterial::default());
    app.step(0.0);
    for tile in &tiles[..20] {
        let field = HeightField::from_fn(UVec2::ONE, |_| 1.0).unwrap();
        app.edit_asset(&tile.height_map.heights, |old| *old = field);
    }
    let mut terrain_events = app.create_event_cursor::<TerrainMaterial>();
    let mut ocean_events = app.create_event_cursor::<WaveMaterial>();
    (0..2).for_each(|_| app.step(0.0));
    assert_eq!(terrain_events.read(app.world().resource()).count(), 20);
    assert_eq!(ocean_events.read(app.world().resource()).count(), 1);
}
