//! The lighthouse, its beam, and a bolt of lightning.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, Vec4, vec3};
use serde_json::json;

use crate::{glb, shapes::Shape};

/// The base is at the origin, and the light source at y = 15.3.
pub fn generate_tower() -> Vec<u8> {
    let [mut white, mut red, mut iron, mut lamp] = std::array::from_fn(|_| Shape::default());
    let get_wall_profile = |height: f32| (2.5 - 0.075 * height, height);
    white.add_lathe(Vec3::ZERO, 32, &[(3.0, -4.0), (3.0, 0.8), (2.4, 1.1)]);
    for band in 0..5 {
        let (low, shape) =
            (1.0 + 2.5 * band as f32, if band % 2 == 0 { &mut white } else { &mut red });
        shape.add_lathe(Vec3::ZERO, 32, &[get_wall_profile(low), get_wall_profile(low + 2.5)]);
    }
    white.add_lathe(
        Vec3::ZERO,
        32,
        &[get_wall_profile(13.2), (2.3, 13.8), (2.3, 14.0), (1.2, 14.0), (1.2, 14.6)],
    );
    red.add_lathe(
        Vec3::ZERO,
        24,
        &[(0.0, 16.1), (1.55, 16.1), (1.2, 16.7), (0.6, 17.3), (0.12, 17.6), (0.03, 18.8)],
    );
    lamp.add_lathe(Vec3::ZERO, 16, &[(0.3, 14.6), (0.7, 15.0), (0.7, 15.6), (0.3, 16.1)]);

    let get_ring_point = |revolutions: f32, (radius, height): (f32, f32)| {
        vec3(radius * (TAU * revolutions).sin(), height, radius * (TAU * revolutions).cos())
    };
    for post in 0..16 {
        let revolutions = post as f32 / 16.0;
        iron.add_cylinder(
            get_ring_point(revolutions, (2.2, 14.0)),
            get_ring_point(revolutions, (2.2, 14.9)),
            0.04,
        );
        iron.add_cylinder(
            get_ring_point(revolutions, (2.2, 14.9)),
            get_ring_point(revolutions + 1.0 / 16.0, (2.2, 14.9)),
            0.045,
        );
        if post % 2 == 0 {
            iron.add_cylinder(
                get_ring_point(revolutions, (1.15, 14.6)),
                get_ring_point(revolutions, (1.15, 16.1)),
                0.06,
            );
        }
    }
    for height in [4.7, 9.7] {
        iron.add_box(get_ring_point(0.0, get_wall_profile(height)), vec3(0.5, 0.9, 0.12))
            .add_box(get_ring_point(0.75, get_wall_profile(height + 2.5)), vec3(0.12, 0.9, 0.5));
    }
    iron.add_box(get_ring_point(0.0, get_wall_profile(2.0)), vec3(0.95, 1.9, 0.25));

    glb::encode_glb(vec![
        (glb::create_material("White", [0.8, 0.78, 0.74], 0.4), white),
        (glb::create_material("Red", [0.55, 0.035, 0.025], 0.4), red),
        (glb::create_material("Iron", [0.02, 0.02, 0.025], 0.5), iron),
        (glb::create_emissive_material("Lamp", [1.0, 0.8, 0.45], 12.0), lamp),
    ])
}

/// Two shafts along z, as fans of translucent blades that fade to their edges and ends.
pub fn generate_beam() -> Vec<u8> {
    let mut shafts = Shape::default();
    for (blade, end) in (0..5).flat_map(|blade| [(blade, 1.0), (blade, -1.0)]) {
        let width_axis = Quat::from_rotation_z(PI * (blade as f32 + 0.25) / 5.0) * Vec3::X;
        shafts.add_surface([16, 8], Vec2::ONE, |u, v| {
            Vec3::Z * end * (0.6 + 90.0 * u * u)
                + width_axis * (2.0 * v - 1.0) * (0.6 + 8.0 * u * u)
        });
    }
    shafts.colors = shafts
        .uvs
        .iter()
        .map(|uv| {
            Vec4::new(1.0, 1.0, 1.0, 0.2 * (1.0 - uv.x).powf(1.7) * (PI * uv.y).sin().powi(2))
        })
        .collect();
    let mut material = glb::make_double_sided(glb::create_material("Beam", [1.0, 0.85, 0.55], 1.0));
    material["alphaMode"] = "BLEND".into();
    material["extensions"] = json!({ "KHR_materials_unlit": {} });
    glb::encode_glb(vec![(material, shafts)])
}

/// A forked bolt from y = 110 down to the origin.
pub fn generate_bolt() -> Vec<u8> {
    let (mut shape, mut random) = (Shape::default(), fastrand::Rng::with_seed(11));
    let mut pending_segments = vec![(vec3(0.0, 110.0, 0.0), 0.3_f32, 0.0, 40)];
    while let Some((from, radius, horizontal_drift, steps)) = pending_segments.pop() {
        let to = from
            + vec3(
                horizontal_drift + 7.0 * (random.f32() - 0.5),
                -1.5 - 4.0 * random.f32(),
                7.0 * (random.f32() - 0.5),
            );
        shape.add_cylinder(from, to, radius);
        if steps > 0 && to.y > 0.0 {
            pending_segments.push((
                to,
                radius * if horizontal_drift == 0.0 { 0.99 } else { 0.85 },
                horizontal_drift,
                steps - 1,
            ));
        }
        if horizontal_drift == 0.0 && random.f32() < 0.22 {
            pending_segments.push((to, 0.6 * radius, if random.bool() { 2.5 } else { -2.5 }, 7));
        }
    }
    glb::encode_glb(vec![(glb::create_emissive_material("Bolt", [0.7, 0.75, 1.0], 40.0), shape)])
}
