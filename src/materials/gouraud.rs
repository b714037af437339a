use bevy::prelude::*;

use super::{TEXTURED_SHADER, register_material};
use crate::{
    displacement::Displacement,
    impl_material,
    surface::{AsShadeboxMaterial, Highlight, ShadeboxMaterial, ShadingModel, Surface},
};

/// Phong lighting evaluated per vertex and interpolated across triangles: the cheapest material
/// when there are many lights.
///
/// Textures and received shadows are still sampled per pixel. Normal and shininess maps are
/// ignored. Every light contributes, regardless of its render layers, and any number may cast
/// shadows. A mesh with no normals, or with flat shading, is lit per pixel.
#[derive(Asset, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone)]
pub struct GouraudMaterial {
    /// The colours, texture maps and alpha mode.
    pub surface: Surface,
    /// The specular highlight.
    #[doc(alias = "specular")]
    pub highlight: Highlight,
    /// The vertex displacement. Default: none.
    pub displacement: Displacement,
}

impl GouraudMaterial {
    /// A diffuse-only (Lambertian) material, which skips the specular term.
    pub fn lambert(color: Color) -> Self {
        Self { highlight: Highlight::NONE, ..color.into() }
    }
}

impl ShadeboxMaterial for GouraudMaterial {
    const FRAGMENT_SHADER: &str = TEXTURED_SHADER;

    fn get_shading(&self) -> ShadingModel {
        ShadingModel::Gouraud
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

impl_material!(GouraudMaterial);

/// Adds [`GouraudMaterial`].
#[derive(Default)]
pub struct GouraudPlugin;

impl Plugin for GouraudPlugin {
    fn build(&self, app: &mut App) {
        register_material::<GouraudMaterial>(app);
    }
}
