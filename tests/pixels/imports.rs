//! Tests imported models with transparent materials.

use bevy::prelude::*;
use harness::to_absolute_asset_path;

use crate::fixture::*;

/// A red quad and a blue quad that face away from each other, like opposite faces of a box.
const WALLS_OBJ: &str = "mtllib walls.mtl\nusemtl glass
v -1 -1 1 1 0 0\nv 1 -1 1 1 0 0\nv 1 1 1 1 0 0\nv -1 1 1 1 0 0\nf 1 2 3 4
v -1 -1 -1 0 0 1\nv 1 -1 -1 0 0 1\nv 1 1 -1 0 0 1\nv -1 1 -1 0 0 1\nf 8 7 6 5\n";

#[test]
fn blended_model_composites_lit_front_face_over_lit_back_face() {
    run_render_test(|fixture| {
        let directory = tempfile::tempdir().unwrap();
        std::fs::write(directory.path().join("walls.obj"), WALLS_OBJ).unwrap();
        std::fs::write(directory.path().join("walls.mtl"), "newmtl glass\nKd 1 1 1\nd 0.75\n")
            .unwrap();
        let scene = fixture
            .world_mut()
            .load_asset(to_absolute_asset_path(&directory.path().join("walls.obj")));
        let model = fixture.spawn(WorldAssetRoot(scene));
        fixture.spawn_orthographic_camera(1.0);
        fixture.spawn_directional_light(Vec3::Z, false);

        for (angle, near_color, far_color) in
            [(0.0, Vec3::X, Vec3::Z), (std::f32::consts::PI, Vec3::Z, Vec3::X)]
        {
            fixture
                .entity_mut(model)
                .insert(Transform::from_rotation(Quat::from_rotation_y(angle)));
            assert_pixels_match(angle, &fixture.capture_frame(), 2.0, |_| {
                Some(0.75 * (near_color + 0.25 * far_color))
            });
        }
    });
}
