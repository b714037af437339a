//! A small gaff-rigged cutter. Its bow points along −z, and its waterline is at y = 0.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec2, Vec3, vec2, vec3};

use crate::{glb, shapes::Shape};

/// A hull point. `length_fraction` runs from stern to bow, `height_fraction` from keel to rail, and
/// `side` from −1 (port) to 1 (starboard).
fn get_hull_point(length_fraction: f32, height_fraction: f32, side: f32) -> Vec3 {
    let half_beam = 1.4 * (PI * (0.2 + 0.8 * length_fraction)).sin().max(0.0).powf(0.72);
    let rail = 0.95 + 2.1 * (length_fraction - 0.36).powi(2);
    let keel = -0.7 + 0.45 * (1.0 - length_fraction).powi(4) + 0.4 * length_fraction.powi(6);
    let (outward, inward) = (FRAC_PI_2 * height_fraction).sin_cos();
    let rake = 1.0 * length_fraction.powi(5) - 0.35 * (1.0 - length_fraction).powi(4);
    vec3(
        side * half_beam * outward,
        rail + (keel - rail) * inward.max(0.0).powf(0.9),
        3.4 - 6.4 * length_fraction - rake * height_fraction,
    )
}

fn get_cross_section_point(length_fraction: f32, height_fraction: f32, beam_fraction: f32) -> Vec3 {
    get_hull_point(length_fraction, height_fraction, 1.0 - 2.0 * beam_fraction)
}

/// Adds a sail between `corners`, clockwise from its tack, curved along x by `camber` metres.
fn add_sail(shape: &mut Shape, corners: [Vec3; 4], camber: f32) {
    shape.add_surface([18, 14], Vec2::ONE, |u, v| {
        let plane_point = corners[0].lerp(corners[3], u).lerp(corners[1].lerp(corners[2], u), v);
        let camber_weight = (PI * u.powf(0.8)).sin() * (PI * (0.08 + 0.87 * v)).sin();
        plane_point + Vec3::X * (camber + 0.025 * (26.0 * u + 5.0 * v).sin()) * camber_weight
    });
}

pub fn generate_boat() -> Vec<u8> {
    let [mut planks, mut stripe, mut deck, mut spars, mut sails, mut ropes, mut flame] =
        std::array::from_fn(|_| Shape::default());
    for side in [1.0_f32, -1.0] {
        let orient_u = |u: f32| 0.5 + side * (u - 0.5);
        planks.add_surface([36, 12], vec2(2.4, 1.25), |u, v| {
            get_hull_point(orient_u(u), 0.88 * v, side)
        });
        stripe.add_surface([36, 2], Vec2::ONE, |u, v| {
            get_hull_point(orient_u(u), 0.88 + 0.12 * v, side)
        });
        spars.add_tube(36, 0.075, |t| get_hull_point(0.999 * t, 1.0, side));
    }
    planks.add_surface([2, 10], vec2(0.6, 1.1), |u, v| get_cross_section_point(0.0, v, 1.0 - u));
    // The deck shares its edge with the planks and the stripe, because a gap would alias.
    deck.add_surface([36, 4], vec2(2.2, 1.9), |u, v| get_cross_section_point(u, 0.88, v));
    deck.add_box(vec3(0.0, 1.0, 0.75), vec3(1.35, 0.62, 1.9));
    stripe.add_box(vec3(0.0, 1.34, 0.75), vec3(1.52, 0.08, 2.1));
    planks.add_box(vec3(0.0, 0.1, 3.85), vec3(0.08, 1.5, 0.5));

    let (foot, top) = (vec3(0.0, 0.6, -0.9), vec3(0.0, 7.1, -0.8));
    let (tack, throat) = (foot.lerp(top, 0.2), foot.lerp(top, 0.72));
    let (clew, peak, sprit) = (vec3(0.9, 2.1, 3.3), vec3(0.85, 6.9, 1.9), vec3(0.0, 2.0, -5.4));
    spars
        .add_cylinder(foot, top, 0.085)
        .add_cylinder(tack, clew, 0.06)
        .add_cylinder(throat, peak, 0.05)
        .add_cylinder(vec3(0.0, 1.5, -3.0), sprit, 0.06);
    spars
        .add_cylinder(get_hull_point(0.0, 1.0, -1.0), get_hull_point(0.0, 1.0, 1.0), 0.06)
        .add_tube(10, 0.07, |t| get_hull_point(1.0, t, 0.0));
    add_sail(&mut sails, [tack, throat, peak, clew], 0.5);
    let head = sprit.lerp(top, 0.9);
    add_sail(&mut sails, [sprit.lerp(top, 0.04), head, head + 0.03, vec3(0.75, 1.9, -1.4)], 0.45);
    ropes
        .add_cylinder(sprit, top, 0.024)
        .add_cylinder(peak, top, 0.024)
        .add_cylinder(clew, get_hull_point(0.04, 1.0, 1.0), 0.024)
        .add_cylinder(sprit, get_hull_point(1.0, 0.45, 0.0), 0.024);
    for (length_fraction, side) in [(0.56, 1.0), (0.56, -1.0), (0.66, 1.0), (0.66, -1.0)] {
        ropes.add_cylinder(get_hull_point(length_fraction, 1.0, side), foot.lerp(top, 0.9), 0.024);
    }
    stripe.add_surface([8, 1], Vec2::ONE, |u, v| {
        top + vec3(0.3 * u + 0.08 * (9.0 * u).sin(), 0.28 * (v - 0.5) * (1.0 - 0.95 * u), 1.1 * u)
    });

    // The coastal example puts a light here.
    let lantern = vec3(0.0, 2.15, 4.2);
    ropes.add_tube(10, 0.035, |t| vec3(0.0, 1.1 + 1.65 * (1.9 * t).sin(), 3.6 + 0.6 * t * t * t));
    ropes.add_lathe(lantern, 6, &[(0.0, -0.2), (0.15, -0.2), (0.15, -0.15)]).add_lathe(
        lantern,
        6,
        &[(0.0, 0.17), (0.21, 0.17), (0.02, 0.36), (0.02, 0.5)],
    );
    flame.add_lathe(lantern, 6, &[(0.11, -0.15), (0.15, 0.17)]);
    for (side, z) in [(1.0, 0.35), (1.0, 1.15), (-1.0, 0.35), (-1.0, 1.15)] {
        flame.add_box(vec3(0.675 * side, 1.13, z), vec3(0.02, 0.11, 0.24));
    }

    glb::encode_glb(vec![
        (glb::create_wood_material("Hull", [0.95, 0.85, 0.8]), planks),
        (glb::make_double_sided(glb::create_material("Trim", [0.02, 0.16, 0.22], 0.4)), stripe),
        (glb::create_wood_material("Deck", [1.0, 1.0, 1.0]), deck),
        (glb::create_wood_material("Spars", [0.7, 0.6, 0.55]), spars),
        (glb::make_double_sided(glb::create_material("Sails", [0.62, 0.54, 0.42], 0.95)), sails),
        (glb::create_material("Rigging", [0.1, 0.07, 0.045], 1.0), ropes),
        (glb::create_emissive_material("Lantern", [1.0, 0.5, 0.14], 8.0), flame),
    ])
}
