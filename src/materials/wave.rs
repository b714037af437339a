use bevy::prelude::*;

use super::register_material;
use crate::{
    core,
    cubemap::Environment,
    displacement::{self, Displacement, HeightMap, Waves},
    impl_material,
    surface::{
        AsShadeboxMaterial, Highlight, MaterialFeatures, ShadeboxMaterial, ShadingModel, Sides,
        Surface,
    },
};

/// Water on a plane displaced by [`Waves`], with depth and crest colours, foam, specular highlights
/// and reflections.
///
/// Normals are computed per pixel and include ripples finer than the mesh, so only the silhouette
/// depends on the vertex count. [`SeaMesh`](crate::displacement::SeaMesh) extends to the horizon
/// with few vertices.
#[derive(Asset, Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct WaveMaterial {
    /// The wave parameters. Default: the default `Waves` asset, which you can edit through
    /// `Assets<Waves>`.
    pub waves: Handle<Waves>,
    /// The surface, whose colour is that of deep water and troughs. Default: dark blue,
    /// double-sided.
    pub surface: Surface,
    /// The specular highlight for an overhead light viewed from above. It is many times brighter
    /// for a light at a low elevation. Default: linear grey 0.7, with a shininess of 500.
    #[doc(alias = "specular")]
    pub highlight: Highlight,
    /// The shading model. Default: Phong.
    pub shading: ShadingModel,
    /// The colour of crests and shallow water. Default: sea green.
    pub crest_color: Color,
    /// The colour of foam. Default: off-white.
    pub foam_color: Color,
    /// The amount of foam on crests, from 0 (none) to 1. Default: 0.4.
    #[reflect(@0.0..=1.0_f32)]
    pub foam: f32,
    /// The amplitude factor of the ripples that are too small to displace vertices. Default: 1.
    #[reflect(@0.0..=2.0_f32)]
    pub ripples: f32,
    /// The environment map that the water reflects.
    pub environment: Environment,
    /// Multiplies Schlick's reflectance for water. Default: 1.
    #[reflect(@0.0..=1.0_f32)]
    pub reflection: f32,
    /// The terrain, near which the water is lighter and has foam. Default: none.
    pub shore: Option<Shore>,
}

/// The terrain that a [`WaveMaterial`] uses to compute water depth.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct Shore {
    /// The terrain's height map.
    pub height_map: HeightMap,
    /// The terrain's origin, in the water mesh's local space. The axes of both meshes must be
    /// aligned.
    pub origin: Vec3,
    /// Water shallower than this depth has foam, in the water mesh's units. Default: 1.7.
    #[reflect(@0.1..=10.0_f32)]
    pub surf_depth: f32,
}

impl Default for Shore {
    fn default() -> Self {
        Self { height_map: default(), origin: Vec3::ZERO, surf_depth: 1.7 }
    }
}

impl From<HeightMap> for Shore {
    /// Creates a shore for a terrain at the water mesh's origin.
    fn from(height_map: HeightMap) -> Self {
        Self { height_map, ..default() }
    }
}

impl Default for WaveMaterial {
    fn default() -> Self {
        Self {
            waves: default(),
            surface: Surface { sides: Sides::Both, ..Color::srgb(0.02, 0.14, 0.24).into() },
            highlight: Highlight::new(Color::linear_rgb(0.7, 0.7, 0.7), 500.0),
            shading: default(),
            crest_color: Color::srgb(0.07, 0.42, 0.44),
            foam_color: Color::srgb(0.9, 0.94, 0.95),
            foam: 0.4,
            ripples: 1.0,
            environment: default(),
            reflection: 1.0,
            shore: None,
        }
    }
}

impl ShadeboxMaterial for WaveMaterial {
    const FRAGMENT_SHADER: &str = "embedded://bevy_shadebox/materials/wave.wesl";
    const PARAMETER_COUNT: usize = 3;
    const FEATURES: MaterialFeatures = MaterialFeatures::ENVIRONMENT
        .union(MaterialFeatures::DISPLACEMENT_PER_PIXEL)
        .union(MaterialFeatures::FRESNEL_SPECULAR)
        .union(MaterialFeatures::LOCAL_POSITION)
        .union(MaterialFeatures::LOCAL_AXES);

    fn write_parameters(&self, parameters: &mut [Vec4]) {
        let surf_depth = self.shore.as_ref().map_or(1.0, |shore| shore.surf_depth.max(1e-3));
        parameters.copy_from_slice(&[
            self.crest_color.to_linear().to_vec3().extend(self.ripples),
            self.foam_color.to_linear().to_vec3().extend(self.foam),
            Vec4::new(self.reflection, surf_depth.recip(), 0.0, 0.0),
        ]);
    }

    fn get_shading(&self) -> ShadingModel {
        self.shading.clone()
    }

    fn shading_mut(&mut self) -> Option<&mut ShadingModel> {
        Some(&mut self.shading)
    }

    fn get_displacement(&self) -> Displacement {
        Displacement::Waves(self.waves.clone())
    }

    fn get_environment(&self) -> Option<&Environment> {
        Some(&self.environment)
    }

    fn environment_mut(&mut self) -> Option<&mut Environment> {
        Some(&mut self.environment)
    }

    fn get_shore(&self) -> Option<(&HeightMap, Vec3)> {
        self.shore.as_ref().map(|shore| (&shore.height_map, shore.origin))
    }

    fn build<M: AsShadeboxMaterial<Base = Self>>(app: &mut App) {
        super::embed_shaders(app);
        core::add_once(app, displacement::add_ocean);
        core::add_once(app, displacement::add_height_maps);
        core::add_once(app, displacement::add_floating);
    }
}

impl_material!(WaveMaterial);

/// Adds [`WaveMaterial`].
#[derive(Default)]
pub struct WavePlugin;

impl Plugin for WavePlugin {
    fn build(&self, app: &mut App) {
        register_material::<WaveMaterial>(app);
    }
}
