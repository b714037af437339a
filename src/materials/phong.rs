use bevy::prelude::*;

use super::{TEXTURED_SHADER, register_material};
use crate::{
    displacement::Displacement,
    impl_material,
    surface::{AsShadeboxMaterial, Highlight, ShadeboxMaterial, Surface},
};

/// Per-pixel ambient, diffuse and specular lighting, using the Phong or Blinn-Phong model.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_shadebox::prelude::*;
/// let varnish = PhongMaterial {
///     surface: Color::srgb(0.5, 0.3, 0.1).into(),
///     highlight: Highlight::new(Color::WHITE, 120.0),
///     ..default()
/// };
/// ```
#[derive(Asset, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone)]
pub struct PhongMaterial {
    /// The colours, texture maps and alpha mode.
    pub surface: Surface,
    /// The specular highlight.
    #[doc(alias = "specular")]
    pub highlight: Highlight,
    /// The vertex displacement. Default: none.
    pub displacement: Displacement,
}

impl PhongMaterial {
    /// A diffuse-only (Lambertian) material, which skips the specular term.
    pub fn lambert(color: Color) -> Self {
        Self { highlight: Highlight::NONE, ..color.into() }
    }

    /// A material with a narrow white specular highlight.
    pub fn plastic(color: Color) -> Self {
        Self { highlight: Highlight::new(Color::WHITE, 160.0), ..color.into() }
    }

    /// A material lit only by ambient light, with no per-light cost.
    pub fn ambient_only(color: Color) -> Self {
        Self {
            surface: Surface { ambient_only: true, ..color.into() },
            highlight: Highlight::NONE,
            ..default()
        }
    }
}

impl From<&StandardMaterial> for PhongMaterial {
    fn from(source: &StandardMaterial) -> Self {
        Self { surface: source.into(), highlight: source.into(), ..default() }
    }
}

impl ShadeboxMaterial for PhongMaterial {
    const FRAGMENT_SHADER: &str = TEXTURED_SHADER;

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

impl_material!(PhongMaterial);

/// Adds [`PhongMaterial`].
#[derive(Default)]
pub struct PhongPlugin;

impl Plugin for PhongPlugin {
    fn build(&self, app: &mut App) {
        register_material::<PhongMaterial>(app);
    }
}
