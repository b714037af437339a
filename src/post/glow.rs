use bevy::{camera::Hdr, prelude::*};

/// The number of blur octaves in the bloom kernel, from its center to `Glow::radius`.
const OCTAVE_COUNT: f32 = 5.0;
/// The standard deviation of the blur at pyramid level 0, in pixels.
const BASE_LEVEL_SIGMA: f32 = 3.4;

/// Bloom: spreads light from bright pixels to the surrounding pixels. Add it to a 3D camera.
#[doc(alias = "bloom")]
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default, Clone)]
#[require(Hdr)]
pub struct Glow {
    /// The brightness above which light contributes to bloom; 1 is display white. Default: 0.8.
    #[reflect(@0.0..=4.0_f32)]
    pub threshold: f32,
    /// The half-width of the soft transition around `threshold`, as a fraction of `threshold`.
    /// Default: 0.5.
    #[reflect(@0.0..=1.0_f32)]
    pub knee: f32,
    /// The fraction of the light above `threshold` that is blurred. Only [`GlowCombine::Classic`]
    /// uses values above 1. Default: 0.35.
    #[reflect(@0.0..=2.0_f32)]
    pub intensity: f32,
    /// The bloom radius, as a fraction of the viewport height. Default: 0.3.
    #[reflect(@0.02..=1.0_f32)]
    pub radius: f32,
    /// Multiplies the bloom color. Default: white.
    pub tint: Color,
    /// Multiplies the scene color before bloom is added. Default: 1.
    #[reflect(@0.0..=2.0_f32)]
    pub scene_intensity: f32,
    /// How bloom is composited with the scene. Default: energy-conserving.
    #[doc(alias = "composite_mode")]
    pub combine: GlowCombine,
}

/// How the bloom of a [`Glow`] is composited with the scene.
#[doc(alias = "bloom composite mode", alias = "BloomCompositeMode")]
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default, Clone)]
pub enum GlowCombine {
    /// The blurred light is subtracted from its source pixels, so total energy is conserved.
    #[default]
    EnergyConserving,
    /// `scene × (1 − saturate(bloom)) + bloom`, which adds energy and limits overexposure.
    Classic,
}

impl Glow {
    /// A halo around lights and specular highlights.
    pub const SOFT: Self = Self {
        threshold: 0.8,
        knee: 0.5,
        intensity: 0.35,
        radius: 0.3,
        tint: Color::WHITE,
        scene_intensity: 1.0,
        combine: GlowCombine::EnergyConserving,
    };

    /// Faint bloom with no threshold, like the scattering in a real lens.
    pub const NATURAL: Self = Self { threshold: 0.0, intensity: 0.15, radius: 0.4, ..Self::SOFT };

    /// The strong, additive bloom of older games.
    pub const CLASSIC: Self = Self {
        threshold: 0.3,
        intensity: 1.1,
        radius: 0.15,
        combine: GlowCombine::Classic,
        ..Self::SOFT
    };

    /// Returns the weight of each pyramid level, for a viewport that is `height` pixels high.
    ///
    /// Each level has twice the blur radius of the previous one. Equally weighted octaves are
    /// distributed over the levels up to the fractional level of `radius`, so the bloom size is
    /// independent of the resolution.
    pub(super) fn compute_level_weights(&self, height: u32) -> Vec<f32> {
        const SAMPLE_COUNT: usize = 40;
        let max_level =
            (0.5 * self.radius.min(2.0) * height as f32 / BASE_LEVEL_SIGMA).max(1.0).log2();
        let mut weights = vec![0.0; max_level as usize + 2];
        for sample in 0..SAMPLE_COUNT {
            let level =
                (max_level - OCTAVE_COUNT * (sample as f32 + 0.5) / SAMPLE_COUNT as f32).max(0.0);
            weights[level as usize] += (1.0 - level.fract()) / SAMPLE_COUNT as f32;
            weights[level as usize + 1] += level.fract() / SAMPLE_COUNT as f32;
        }
        weights.truncate(
            weights.iter().rposition(|&weight| weight > 0.0).map_or(1, |last_index| last_index + 1),
        );
        weights
    }
}

impl Default for Glow {
    fn default() -> Self {
        Self::SOFT
    }
}
