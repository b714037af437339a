//! Perlin noise for shaders, equal to the `noise` crate's for the same seed.
//!
//! Bind a [`table`] and import the functions:
//!
//! ```wesl
//! import bevy_shadebox::noise::perlin::{perlin, fractal};
//!
//! let noise = perlin(table, point);   // the value in w, and its gradient in xyz
//! ```
//!
//! `perlin_cubic` uses Perlin's original fade curve, whose normals have creases at the lattice cell
//! boundaries.

pub use ::noise::{NoiseFn, Perlin};

use ::noise::permutationtable::{NoiseHasher, PermutationTable};
use bevy::{
    asset::RenderAssetUsages,
    math::DVec3,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use crate::core::{self, load_shaders};

/// Offsets each octave from the previous octave's lattice, where all octaves would otherwise be
/// zero.
const OCTAVE_OFFSET: DVec3 = DVec3::new(0.375, 0.625, 0.125);

/// Adds the shader module `bevy_shadebox::noise::perlin`.
#[derive(Default)]
pub struct NoisePlugin;

impl Plugin for NoisePlugin {
    fn build(&self, app: &mut App) {
        core::add_once(app, add_noise);
    }
}

pub(crate) fn add_noise(app: &mut App) {
    core::add_core(app);
    load_shaders!(app, "perlin.wesl");
}

/// Creates the permutation table texture (264 KiB) from which a shader computes the noise of
/// `Perlin::new(seed)`.
#[doc(alias = "permutation table")]
pub fn table(seed: u32) -> Image {
    let hasher = PermutationTable::new(seed);
    let permutation: [u8; 256] = std::array::from_fn(|i| hasher.hash(&[i as isize]) as u8);
    let permute = |hash: u8| permutation[usize::from(hash)];
    // The hash of (x, y, z) is p(p(p(x) ^ y) ^ z). One texel fetch returns p(p(x) ^ y) for the four
    // corners of a lattice square.
    let corner_hashes = (0..=255_u8).flat_map(|y| {
        (0..=255_u8).map(move |x| {
            [(0, 0), (0, 1), (1, 0), (1, 1)]
                .map(|(dx, dy)| permute(permute(x.wrapping_add(dx)) ^ y.wrapping_add(dy)))
        })
    });
    // A second fetch returns the final hash for both z and z + 1, which differ in their lowest 1 to
    // 8 bits.
    let final_hashes = (0..8).rev().flat_map(|unchanged_bits| {
        (0..=255_u8).map(move |hash| [permute(hash), permute(hash ^ (255 >> unchanged_bits)), 0, 0])
    });
    Image::new(
        Extent3d { width: 256, height: 256 + 8, depth_or_array_layers: 1 },
        TextureDimension::D2,
        corner_hashes.chain(final_hashes).flatten().collect(),
        TextureFormat::Rgba8Unorm,
        RenderAssetUsages::default(),
    )
}

/// The CPU reference implementation of the shader's `fractal`: fractal Brownian motion, in which
/// each octave has twice the frequency and `gain` times the amplitude of the previous one.
#[doc(alias = "fbm")]
pub fn fractal(perlin: &Perlin, mut point: DVec3, octaves: u32, gain: f64) -> f64 {
    (0..octaves as i32).fold(0.0, |sum, octave| {
        let value = perlin.get(point.to_array());
        point = 2.0 * point + OCTAVE_OFFSET;
        sum + gain.powi(octave) * value
    })
}
