use bevy::prelude::*;

use super::register_material;
use crate::{
    cubemap::Environment,
    displacement::Displacement,
    impl_material,
    surface::{
        AsShadeboxMaterial, Highlight, MaterialFeatures, ShadeboxMaterial, ShadingModel, Surface,
    },
};

/// Cubemap reflection and refraction, added to a lit surface:
///
/// `lit_amount × lit + environment_amount × tint × mix(refracted, reflected, reflectivity)`
///
/// The default is a glossy coat on the lit surface. Without a cubemap it reflects the main camera's
/// skybox; add a `DynamicCubemap` to its entity to reflect the scene.
#[derive(Asset, Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct FresnelMaterial {
    /// The colours, texture maps and alpha mode.
    pub surface: Surface,
    /// The specular highlight of the lights, which do not appear in cubemaps. Default: narrow and
    /// white.
    #[doc(alias = "specular")]
    pub highlight: Highlight,
    /// The shading model. Default: Phong.
    pub shading: ShadingModel,
    /// The environment map that is reflected and refracted.
    pub environment: Environment,
    /// Multiplies the lit colour. Default: 0.6.
    #[reflect(@0.0..=1.0_f32)]
    pub lit_amount: f32,
    /// Multiplies the environment term. Default: 0.4.
    #[reflect(@0.0..=1.0_f32)]
    pub environment_amount: f32,
    /// Multiplies the ambient term of the lighting. Default: 1.
    #[doc(alias = "ambient_factor")]
    #[reflect(@0.0..=1.0_f32)]
    pub ambient_share: f32,
    /// Multiplies the diffuse term of the lighting. Default: 1.
    #[doc(alias = "diffuse_factor")]
    #[reflect(@0.0..=1.0_f32)]
    pub diffuse_share: f32,
    /// The fraction of the environment term that is reflected rather than refracted. Default:
    /// `Fixed(1.0)`.
    pub reflectivity: Reflectivity,
    /// η, the ratio of the outer index of refraction to the inner one. Default: 0.67, air to glass.
    #[reflect(@0.3..=1.5_f32)]
    pub eta: f32,
    /// The offset added to η for red and subtracted for blue. A non-zero value costs two more
    /// cubemap samples. Default: 0.
    #[reflect(@0.0..=0.1_f32)]
    pub dispersion: f32,
    /// Multiplies the environment's colour. Default: white.
    pub tint: Color,
    /// The environment blur, from 0 (sharp) to 1 (the cubemap's smallest mip level). Default: 0.
    #[reflect(@0.0..=1.0_f32)]
    pub blur: f32,
    /// How strongly the environment term is attenuated where direct light is low, from 0 to 1.
    /// Default: 0.
    #[reflect(@0.0..=1.0_f32)]
    pub shadow_reduction: f32,
    /// The vertex displacement. Default: none.
    pub displacement: Displacement,
}

/// The fraction of the environment term that a [`FresnelMaterial`] reflects. The rest is refracted.
#[doc(alias = "reflectance")]
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone)]
pub enum Reflectivity {
    /// A constant reflectance at every angle, from 0 to 1.
    Fixed(f32),
    /// Schlick's approximation, which rises from this value (F0) at normal incidence to 1 at a
    /// grazing angle.
    Schlick(f32),
}

impl Default for FresnelMaterial {
    fn default() -> Self {
        Self {
            surface: default(),
            highlight: Highlight::new(Color::WHITE, 256.0),
            shading: default(),
            environment: default(),
            lit_amount: 0.6,
            environment_amount: 0.4,
            ambient_share: 1.0,
            diffuse_share: 1.0,
            reflectivity: Reflectivity::Fixed(1.0),
            eta: 0.67,
            dispersion: 0.0,
            tint: Color::WHITE,
            blur: 0.0,
            shadow_reduction: 0.0,
            displacement: default(),
        }
    }
}

impl FresnelMaterial {
    /// A perfect mirror: only the environment term, with no per-light cost.
    pub fn mirror() -> Self {
        Self { lit_amount: 0.0, environment_amount: 1.0, ..default() }
    }

    /// A slightly dark, blue-tinted mirror with specular highlights.
    pub fn chrome() -> Self {
        Self { tint: Color::linear_rgb(0.72, 0.75, 0.8), ..Self::specular_only() }
    }

    /// Polished metal of the given `color`, such as gold.
    pub fn metal(color: Color) -> Self {
        Self {
            tint: color,
            highlight: Highlight::new(color, 120.0),
            surface: color.into(),
            diffuse_share: 0.15,
            ..Self::specular_only()
        }
    }

    /// Glass, with a little dispersion.
    pub fn glass() -> Self {
        Self {
            reflectivity: Reflectivity::Schlick(0.04),
            dispersion: 0.008,
            ..Self::specular_only()
        }
    }

    /// Clear water, faintly blue.
    pub fn water() -> Self {
        Self {
            reflectivity: Reflectivity::Schlick(0.02),
            eta: 0.75,
            tint: Color::linear_rgb(0.75, 0.92, 1.0),
            ..Self::specular_only()
        }
    }

    /// A material with only the environment and specular terms.
    fn specular_only() -> Self {
        Self { lit_amount: 1.0, ambient_share: 0.0, diffuse_share: 0.0, ..Self::mirror() }
    }
}

impl ShadeboxMaterial for FresnelMaterial {
    const FRAGMENT_SHADER: &str = "embedded://bevy_shadebox/materials/fresnel.wesl";
    const PARAMETER_COUNT: usize = 3;
    const FEATURES: MaterialFeatures = MaterialFeatures::ENVIRONMENT;

    fn write_parameters(&self, parameters: &mut [Vec4]) {
        let (f0, schlick_weight) = match self.reflectivity {
            Reflectivity::Fixed(reflectance) => (reflectance, 0.0),
            Reflectivity::Schlick(f0) => (f0, 1.0),
        };
        parameters.copy_from_slice(&[
            (self.tint.to_linear().to_vec3() * self.environment_amount).extend(self.blur),
            Vec4::new(
                self.lit_amount,
                self.ambient_share,
                self.diffuse_share,
                self.shadow_reduction,
            ),
            Vec4::new(self.eta, self.dispersion, f0, schlick_weight),
        ]);
    }

    fn get_shading(&self) -> ShadingModel {
        self.shading.clone()
    }

    fn shading_mut(&mut self) -> Option<&mut ShadingModel> {
        Some(&mut self.shading)
    }

    fn get_displacement(&self) -> Displacement {
        self.displacement.clone()
    }

    fn displacement_mut(&mut self) -> Option<&mut Displacement> {
        Some(&mut self.displacement)
    }

    fn get_environment(&self) -> Option<&Environment> {
        Some(&self.environment)
    }

    fn environment_mut(&mut self) -> Option<&mut Environment> {
        Some(&mut self.environment)
    }

    fn build<M: AsShadeboxMaterial<Base = Self>>(app: &mut App) {
        super::embed_shaders(app);
    }
}

impl_material!(FresnelMaterial);

/// Adds [`FresnelMaterial`].
#[derive(Default)]
pub struct FresnelPlugin;

impl Plugin for FresnelPlugin {
    fn build(&self, app: &mut App) {
        register_material::<FresnelMaterial>(app);
    }
}
