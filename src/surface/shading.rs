use bevy::prelude::*;

/// How lights are turned into colour, for any surface.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone)]
pub enum ShadingModel {
    /// Phong or Blinn-Phong lighting at each pixel.
    #[default]
    Phong,
    /// Diffuse light in bands, with hard-edged highlights. A surface's own patterns, such as foam
    /// and terrain layers, get hard edges too.
    Toon(ToonShading),
    /// Phong lighting at each vertex, which ignores normal maps and ripples.
    Gouraud,
}

impl ShadingModel {
    /// The default [`ToonShading`].
    pub fn toon() -> Self {
        Self::Toon(default())
    }
}

/// The settings of [`ShadingModel::Toon`].
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct ToonShading {
    /// The quantization levels of the diffuse term. Default: three evenly spaced levels.
    pub bands: Bands,
    /// The width of each transition between bands, in units of `n·l`. At 0 it is one anti-aliased
    /// pixel. Default: 0.
    #[reflect(@0.0..=0.5_f32)]
    pub softness: f32,
    /// The fraction of each light, per colour channel, that remains in shaded areas. Default:
    /// black.
    pub shadow_tint: Color,
    /// The colour of the rim light on the lit side of the silhouette. Default: black, which
    /// disables it.
    pub rim_color: Color,
    /// The rim light covers pixels where `n·v` is below this value. Default: 0.3.
    #[reflect(@0.0..=1.0_f32)]
    pub rim_width: f32,
}

impl Default for ToonShading {
    fn default() -> Self {
        Self {
            bands: default(),
            softness: 0.0,
            shadow_tint: Color::BLACK,
            rim_color: Color::BLACK,
            rim_width: 0.3,
        }
    }
}

/// How toon shading maps `n·l` to a light level.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
#[type_path = "bevy_shadebox::materials::toon"]
pub enum Bands {
    /// This number of levels, evenly spaced from 0 to 1. The minimum is 2.
    Even(u32),
    /// `(threshold, level)` pairs in any order, where `level` applies above `threshold`. Below the
    /// lowest threshold the level is 0. Only the lowest [`Bands::MAX_STEPS`] thresholds are used;
    /// for more, use [`Bands::Ramp`].
    Steps(Vec<(f32, f32)>),
    /// A lookup texture of levels, which may be coloured, from `n·l` = 0 at its left edge to 1 at
    /// its right edge.
    Ramp(Handle<Image>),
}

impl Bands {
    /// The maximum number of thresholds in [`Bands::Steps`].
    pub const MAX_STEPS: usize = 16;

    /// The six levels of the classic preset.
    pub fn classic() -> Self {
        Self::Steps(vec![(0.15, 0.3), (0.3, 0.45), (0.45, 0.6), (0.6, 0.8), (0.85, 1.0)])
    }
}

impl Default for Bands {
    fn default() -> Self {
        Self::Even(3)
    }
}
