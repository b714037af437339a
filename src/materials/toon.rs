use bevy::prelude::*;

use super::{TEXTURED_SHADER, register_material};
use crate::{
    displacement::Displacement,
    impl_material,
    surface::{
        AsShadeboxMaterial, Bands, Highlight, ShadeboxMaterial, ShadingModel, Surface, ToonShading,
    },
};

/// Cel shading: diffuse light quantized into bands, for coloured and shadow-casting lights of every
/// type.
///
/// Each light's `n·l` is quantized to a band; its colour and attenuation are unchanged. For
/// outlines, see the `toon` example.
#[derive(Asset, Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct ToonMaterial {
    /// The colours, texture maps and alpha mode.
    pub surface: Surface,
    /// The specular highlight, thresholded at half its peak intensity. Default: none.
    #[doc(alias = "specular")]
    pub highlight: Highlight,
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
    /// The vertex displacement. Default: none.
    pub displacement: Displacement,
}

impl Default for ToonMaterial {
    fn default() -> Self {
        let ToonShading { bands, softness, shadow_tint, rim_color, rim_width } = default();
        let (surface, highlight, displacement) = (default(), Highlight::NONE, default());
        Self {
            surface,
            highlight,
            bands,
            softness,
            shadow_tint,
            rim_color,
            rim_width,
            displacement,
        }
    }
}

impl ToonMaterial {
    /// The classic preset: six bands of orange.
    pub fn classic() -> Self {
        Self { bands: Bands::classic(), ..Color::srgb_u8(255, 155, 0).into() }
    }

    /// Two tones, a blue shadow tint, a hard-edged specular highlight and a rim light.
    pub fn cel(color: Color) -> Self {
        Self {
            highlight: Highlight::new(Color::linear_rgb(0.6, 0.6, 0.6), 90.0),
            bands: Bands::Steps(vec![(0.1, 0.85)]),
            shadow_tint: Color::linear_rgb(0.14, 0.16, 0.3),
            rim_color: Color::linear_rgb(0.4, 0.4, 0.4),
            ..color.into()
        }
    }
}

impl ShadeboxMaterial for ToonMaterial {
    const FRAGMENT_SHADER: &str = TEXTURED_SHADER;

    fn get_shading(&self) -> ShadingModel {
        let Self { softness, shadow_tint, rim_color, rim_width, .. } = *self;
        let bands = self.bands.clone();
        ShadingModel::Toon(ToonShading { bands, softness, shadow_tint, rim_color, rim_width })
    }

    fn get_displacement(&self) -> Displacement {
        self.displacement.clone()
    }

    fn displacement_mut(&mut self) -> Option<&mut Displacement> {
        Some(&mut self.displacement)
    }

    fn build<M: AsShadeboxMaterial<Base = Self>>(app: &mut App) {
        super::embed_shaders(app);
    }
}

impl_material!(ToonMaterial);

/// Adds [`ToonMaterial`].
#[derive(Default)]
pub struct ToonPlugin;

impl Plugin for ToonPlugin {
    fn build(&self, app: &mut App) {
        register_material::<ToonMaterial>(app);
    }
}
