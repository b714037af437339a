use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;

use super::register_material;
use crate::{
    core,
    displacement::{self, Displacement, HeightMap},
    impl_material,
    surface::{
        AsShadeboxMaterial, Highlight, MAX_TEXTURE_COUNT, MaterialFeatures, ShadeboxMaterial,
        ShadingModel, Surface,
    },
};

/// Rock on a plane displaced by a height map, with grass on its shallow slopes, and further layers
/// by height and slope.
///
/// See [`HeightMap`] for an example.
#[derive(Asset, Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct TerrainMaterial {
    /// The height map that displaces the plane.
    pub height_map: HeightMap,
    /// The rock surface. Its maps always use triplanar mapping, so `tiling` is in repeats per unit.
    /// Default: brown, repeating every 10 units.
    pub surface: Surface,
    /// The specular highlight. Default: none.
    #[doc(alias = "specular")]
    pub highlight: Highlight,
    /// The shading model. Default: Phong.
    pub shading: ShadingModel,
    /// The colour of the grass on shallow slopes. Its alpha is the opacity over the rock. Default:
    /// green.
    #[doc(alias = "grass_color")]
    pub turf: Color,
    /// The maximum slope that has grass, in radians. Default: 0.6.
    #[doc(alias = "grass_max_slope")]
    #[reflect(@0.0..=1.5_f32)]
    pub turf_slope: f32,
    /// The minimum height that has grass, in the mesh's units. Default: 0.
    #[doc(alias = "grass_min_height")]
    pub turf_line: f32,
    /// Up to [`TerrainLayer::MAX_COUNT`] layers, drawn in order over the rock and the grass.
    /// Default: none.
    pub layers: Vec<TerrainLayer>,
}

/// A covering, such as sand or snow, of the terrain within a range of heights and of slopes.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_shadebox::prelude::*;
/// let sand = TerrainLayer { max_height: 2.0, ..Color::srgb(0.76, 0.68, 0.5).into() };
/// let snow = TerrainLayer { min_height: 15.0, max_slope: 0.8, ..Color::WHITE.into() };
/// let terrain = TerrainMaterial { layers: vec![sand, snow], ..default() };
/// ```
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct TerrainLayer {
    /// The colour. Its alpha is the opacity over the layers below. Default: white.
    pub color: Color,
    /// Multiplies the colour and the opacity, with the rock's triplanar mapping and tiling.
    pub texture: Option<Handle<Image>>,
    /// The lowest height, in the mesh's units. Default: -1,000,000.
    pub min_height: f32,
    /// The greatest height, in the mesh's units. Default: 1,000,000.
    pub max_height: f32,
    /// The shallowest slope, in radians. Default: 0.
    #[reflect(@0.0..=FRAC_PI_2)]
    pub min_slope: f32,
    /// The steepest slope, in radians. Default: π/2.
    #[reflect(@0.0..=FRAC_PI_2)]
    pub max_slope: f32,
}

impl Default for TerrainLayer {
    fn default() -> Self {
        Color::WHITE.into()
    }
}

impl From<Color> for TerrainLayer {
    /// A layer that covers every height and slope.
    fn from(color: Color) -> Self {
        let (min_height, max_height) = (-1e6, 1e6);
        Self { color, texture: None, min_height, max_height, min_slope: 0.0, max_slope: FRAC_PI_2 }
    }
}

impl TerrainLayer {
    /// The maximum length of [`TerrainMaterial::layers`].
    pub const MAX_COUNT: usize = MAX_TEXTURE_COUNT;

    /// Returns the colour, then the lower and upper limits of the height and the slope's cosine.
    fn encode(&self) -> [Vec4; 2] {
        // A limit at the end of the range moves beyond it, so that the layer does not fade there.
        let min_cos = if self.max_slope < FRAC_PI_2 { self.max_slope.cos() } else { -2.0 };
        let max_cos = if self.min_slope > 0.0 { self.min_slope.cos() } else { 2.0 };
        let limits = Vec4::new(self.min_height, min_cos, self.max_height, max_cos);
        [self.color.to_linear().to_vec4(), limits.clamp(Vec4::splat(-1e9), Vec4::splat(1e9))]
    }
}

impl Default for TerrainMaterial {
    fn default() -> Self {
        Self {
            height_map: default(),
            surface: Surface {
                color: Color::srgb(0.4, 0.35, 0.3),
                tiling: Vec2::splat(0.1),
                ..default()
            },
            highlight: Highlight::NONE,
            shading: default(),
            turf: Color::srgb(0.22, 0.32, 0.12),
            turf_slope: 0.6,
            turf_line: 0.0,
            layers: Vec::new(),
        }
    }
}

impl From<HeightMap> for TerrainMaterial {
    fn from(height_map: HeightMap) -> Self {
        Self { height_map, ..default() }
    }
}

impl ShadeboxMaterial for TerrainMaterial {
    const FRAGMENT_SHADER: &str = "embedded://bevy_shadebox/materials/terrain.wesl";
    const PARAMETER_COUNT: usize = 1 + 2 * (1 + TerrainLayer::MAX_COUNT);
    const TEXTURE_COUNT: usize = TerrainLayer::MAX_COUNT;
    const FEATURES: MaterialFeatures = MaterialFeatures::TRIPLANAR;

    fn write_parameters(&self, parameters: &mut [Vec4]) {
        if self.layers.len() > TerrainLayer::MAX_COUNT {
            error_once!("`TerrainMaterial::layers` draws only {} layers", TerrainLayer::MAX_COUNT);
        }
        let layer_count = self.layers.len().min(TerrainLayer::MAX_COUNT);
        let fade_height = (0.05 * self.height_map.size.y.abs()).max(1e-6);
        parameters[0] = Vec4::new(layer_count as f32, fade_height, 0.0, 0.0);
        let (min_height, max_slope) = (self.turf_line, self.turf_slope);
        let grass = TerrainLayer { min_height, max_slope, ..self.turf.into() };
        let values = [&grass].into_iter().chain(&self.layers).flat_map(TerrainLayer::encode);
        parameters[1..].iter_mut().zip(values).for_each(|(parameter, value)| *parameter = value);
    }

    fn get_texture(&self, index: usize) -> Option<&Handle<Image>> {
        self.layers.get(index)?.texture.as_ref()
    }

    fn get_shading(&self) -> ShadingModel {
        self.shading.clone()
    }

    fn shading_mut(&mut self) -> Option<&mut ShadingModel> {
        Some(&mut self.shading)
    }

    fn get_displacement(&self) -> Displacement {
        Displacement::HeightMap(self.height_map.clone())
    }

    fn build<M: AsShadeboxMaterial<Base = Self>>(app: &mut App) {
        super::embed_shaders(app);
        core::add_once(app, displacement::add_height_maps);
        core::add_once(app, displacement::add_floating);
    }
}

impl_material!(TerrainMaterial);

/// Adds [`TerrainMaterial`].
#[derive(Default)]
pub struct TerrainPlugin;

impl Plugin for TerrainPlugin {
    fn build(&self, app: &mut App) {
        register_material::<TerrainMaterial>(app);
    }
}
