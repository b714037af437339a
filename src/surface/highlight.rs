use bevy::prelude::*;

/// The specular highlight of a material.
#[doc(alias = "specular")]
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct Highlight {
    /// The specular model. Default: Blinn-Phong.
    pub model: HighlightModel,
    /// The specular colour. White peaks at the brightness of a white diffuse surface facing the
    /// light; black disables the highlight and its cost. Default: linear grey 0.4.
    pub color: Color,
    /// Multiplies the specular colour.
    pub color_texture: Option<Handle<Image>>,
    /// The specular exponent: higher values give a narrower highlight. Default: 48.
    #[reflect(@1.0..=512.0_f32)]
    pub shininess: f32,
    /// A map whose red channel multiplies the specular exponent.
    pub shininess_texture: Option<Handle<Image>>,
    /// Whether the surface's colour map and vertex colours tint the highlight. Default: `false`.
    pub tinted: bool,
}

impl Highlight {
    /// No highlight: a Lambert surface.
    pub const NONE: Self = Self::new(Color::BLACK, 48.0);

    /// A Blinn-Phong highlight with no maps.
    pub const fn new(color: Color, shininess: f32) -> Self {
        Self {
            model: HighlightModel::BlinnPhong,
            color,
            color_texture: None,
            shininess,
            shininess_texture: None,
            tinted: false,
        }
    }

    /// A Phong highlight of weight 0.6, whose exponent is the byte value of `map`, from 0 to 255.
    pub fn from_exponent_map(map: Handle<Image>) -> Self {
        Self {
            model: HighlightModel::Phong,
            shininess_texture: Some(map),
            ..Self::new(Color::linear_rgb(0.6, 0.6, 0.6), 255.0)
        }
    }
}

impl Default for Highlight {
    fn default() -> Self {
        Self::new(Color::linear_rgb(0.4, 0.4, 0.4), 48.0)
    }
}

/// The specular reflection model of a [`Highlight`].
#[doc(alias = "specular model")]
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default, Clone)]
pub enum HighlightModel {
    /// `max(n·h, 0)^shininess`, where `h` is the half vector of the light and view directions.
    #[default]
    BlinnPhong,
    /// `max(r·v, 0)^shininess`, where `r` is the reflected light direction. At a quarter of the
    /// shininess, it is as wide as Blinn-Phong.
    Phong,
}
