//! Tiling colour and normal maps.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec3, vec2, vec3};
use image::{Rgb, RgbImage};

use crate::{smoothstep, sum_octaves, to_srgb};

/// Bakes a colour map and a normal map of `surface`, which returns
/// a colour and a height in units of the tile's width.
fn bake_maps(size: u32, surface: impl Fn(Vec2) -> (Vec3, f32)) -> (RgbImage, RgbImage) {
    let texels: Vec<_> = (0..size * size)
        .map(|i| surface((vec2((i % size) as f32, (i / size) as f32) + 0.5) / size as f32))
        .collect();
    let get_texel = |x: u32, y: u32| texels[(y % size * size + x % size) as usize];
    let normal = RgbImage::from_fn(size, size, |x, y| {
        let gradient = vec2(
            get_texel(x + 1, y).1 - get_texel(x + size - 1, y).1,
            get_texel(x, y + 1).1 - get_texel(x, y + size - 1).1,
        ) * size as f32
            / 2.0;
        Rgb((127.5 + 127.5 * vec3(-gradient.x, gradient.y, 1.0).normalize())
            .to_array()
            .map(|byte| byte.round() as u8))
    });
    (RgbImage::from_fn(size, size, |x, y| to_srgb(get_texel(x, y).0)), normal)
}

/// Two random numbers for a cell of a grid that repeats every `cells`.
fn hash_cell(cell: IVec2, cells: Vec2) -> Vec2 {
    let cell = cell.rem_euclid(cells.as_ivec2());
    let mut random = fastrand::Rng::with_seed(
        (cell.x as u64 * 7919 + cell.y as u64 * 104_729 + cells.x as u64) * 0x9E37_79B9,
    );
    vec2(random.f32(), random.f32())
}

/// Gradient noise with a whole number of cells across the tile.
fn sample_tiling_noise(uv: Vec2, cells: Vec2) -> f32 {
    let (cell, offset) = ((uv * cells).floor().as_ivec2(), (uv * cells).fract_gl());
    let corner = |x, y| {
        Vec2::from_angle(TAU * hash_cell(cell + IVec2::new(x, y), cells).x)
            .dot(offset - vec2(x as f32, y as f32))
    };
    let fade = offset.map(|t| smoothstep(0.0, 1.0, t));
    let ends = vec2(corner(0, 0), corner(0, 1)).lerp(vec2(corner(1, 0), corner(1, 1)), fade.x);
    1.4 * (ends.x + (ends.y - ends.x) * fade.y)
}

/// Returns the distance to the nearest Voronoi edge, and the height of the cell's tilted face.
fn sample_voronoi(uv: Vec2, cells: Vec2) -> (f32, f32) {
    let point = uv * cells;
    let mut seeds: Vec<_> = (0..9)
        .map(|i| point.floor().as_ivec2() + IVec2::new(i % 3 - 1, i / 3 - 1))
        .map(|cell| {
            (cell.as_vec2() + hash_cell(cell, cells) - point, hash_cell(cell + 1, cells) - 0.5)
        })
        .collect();
    seeds.sort_by(|a, b| a.0.length().total_cmp(&b.0.length()));
    (seeds[1].0.length() - seeds[0].0.length(), seeds[0].1.x + seeds[0].0.dot(seeds[0].1.perp()))
}

/// Eight weathered planks that run along u.
pub fn generate_wood() -> (RgbImage, RgbImage) {
    bake_maps(512, |uv| {
        let plank = hash_cell(IVec2::new(0, (8.0 * uv.y) as i32), vec2(1.0, 8.0));
        let (along, across) = ((uv.x + plank.x).fract(), (8.0 * uv.y).fract());
        let grain_position = vec2(along, uv.y + plank.y);
        let rings = (9.0 * sample_tiling_noise(grain_position, vec2(2.0, 14.0))).sin();
        let fibres =
            sum_octaves(3, 0.6, |f| sample_tiling_noise(grain_position, vec2(4.0, 64.0) * f));
        let seam = smoothstep(0.0, 0.07, across.min(1.0 - across))
            * smoothstep(0.0, 0.004, along.min(1.0 - along));
        let nail = 1.0
            - smoothstep(
                0.004,
                0.007,
                vec2((along - 0.5).abs() - 0.48, ((across - 0.5).abs() - 0.22) / 8.0).length(),
            );
        let shade = (0.8 + 0.4 * plank.y)
            * (1.0 + 0.13 * rings + 0.25 * fibres)
            * (0.25 + 0.75 * seam)
            * (1.0 - 0.7 * nail);
        (
            vec3(0.42, 0.21, 0.085) * shade,
            0.005 * seam + 0.006 * across + 0.0007 * fibres + 0.0003 * rings + 0.002 * nail,
        )
    })
}

/// Layered, cracked stone.
pub fn generate_rock() -> (RgbImage, RgbImage) {
    bake_maps(768, |uv| {
        let sample_warp = |seed: f32| {
            sum_octaves(4, 0.5, |f| sample_tiling_noise(uv + seed, Vec2::splat(5.0 * f)))
        };
        let warped_uv = uv + 0.022 * vec2(sample_warp(0.0), sample_warp(0.43));
        let ((big_gap, big_face), (small_gap, small_face)) = (
            sample_voronoi(warped_uv, vec2(4.0, 6.0)),
            sample_voronoi(warped_uv, vec2(11.0, 22.0)),
        );
        let strata = sum_octaves(3, 0.6, |f| sample_tiling_noise(warped_uv, vec2(1.0, 12.0) * f));
        let grit = sum_octaves(5, 0.62, |f| sample_tiling_noise(uv, Vec2::splat(12.0 * f)));
        let crack_mask = smoothstep(-0.04, 0.08, big_gap) * smoothstep(-0.25, 0.12, small_gap);
        let stone = vec3(0.36, 0.34, 0.34)
            .lerp(vec3(0.5, 0.39, 0.28), smoothstep(-0.5, 0.6, strata + 0.5 * big_face));
        let shade =
            (0.45 + 0.55 * crack_mask) * (1.0 + 0.28 * grit + 0.25 * small_face + 0.2 * strata);
        let big = big_face * smoothstep(0.0, 0.15, big_gap);
        (
            stone * shade,
            0.035 * big
                + 0.009 * small_face * smoothstep(0.0, 0.2, small_gap)
                + 0.008 * crack_mask
                + 0.004 * grit
                + 0.007 * strata,
        )
    })
}
