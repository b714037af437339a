mod bake;
mod cache;
mod shape;

pub use shape::{Landform, PlanetShape};

use bevy::{prelude::*, render::RenderApp};

use super::register_material;
use crate::{
    core,
    displacement::Displacement,
    impl_material, noise,
    surface::{
        AsShadeboxMaterial, Highlight, MaterialFeatures, ShadeboxMaterial, ShaderDefCondition,
        ShadingModel, Surface,
    },
};

const MAX_RAMP_STOPS: usize = 8;

/// A procedural planet generated from Perlin noise, for a sphere of any radius centred on its
/// mesh's origin.
///
/// It needs no UVs, and has no seams or pole artifacts. Any field may be edited at run time. An
/// unchanged shape is baked into a cubemap over a few frames, at a resolution that matches its size
/// on screen; closer views evaluate the noise per pixel, and stay sharp.
#[derive(Asset, Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct PlanetMaterial {
    /// The noise parameters, which also support height queries on the CPU.
    pub shape: PlanetShape,
    /// The surface, whose colour multiplies the colour from `ramp`.
    pub surface: Surface,
    /// The specular highlight of the ocean, or of the whole surface if there is no ocean.
    #[doc(alias = "specular")]
    pub highlight: Highlight,
    /// The shading model. Default: Phong.
    pub shading: ShadingModel,
    /// Up to eight colour stops, keyed by the landform's value from 0 to 1, in ascending order. For
    /// [`Landform::Continents`] that value is the height.
    pub ramp: Vec<(f32, Color)>,
    /// The landform value below which the surface is a flat, specular ocean. Default: 0.5.
    #[reflect(@0.0..=1.0_f32)]
    pub sea_level: f32,
    /// The fraction of the distance from each pole to the equator that ice covers. Default: 0.24.
    #[reflect(@0.0..=1.0_f32)]
    pub ice_caps: f32,
    /// The cloud coverage, from 0 to 1. Default: 0.42.
    #[reflect(@0.0..=1.0_f32)]
    pub clouds: f32,
    /// The colour of the atmosphere at the silhouette. Its alpha is the atmosphere's density.
    /// Default: sky blue.
    pub atmosphere: Color,
    /// Whether the relief displaces vertices as well as perturbing normals. Default: `false`.
    pub displace: bool,
    /// Textures that the plugin generates.
    #[reflect(ignore)]
    #[doc(hidden)]
    pub textures: PlanetTextures,
}

/// The noise table and the baked cubemap of a [`PlanetMaterial`].
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct PlanetTextures {
    noise_table: Option<Handle<Image>>,
    /// The cubemap and its face size.
    baked_cubemap: Option<(Handle<Image>, u32)>,
}

impl Default for PlanetMaterial {
    fn default() -> Self {
        Self::earth()
    }
}

fn create_ramp<const N: usize>(stops: [(f32, [u8; 3]); N]) -> Vec<(f32, Color)> {
    stops.map(|(value, rgb)| (value, Srgba::from_u8_array_no_alpha(rgb).into())).into()
}

impl PlanetMaterial {
    /// An Earth-like planet with oceans, continents, ice caps, clouds and an atmosphere.
    pub fn earth() -> Self {
        Self {
            shape: default(),
            surface: default(),
            shading: default(),
            highlight: Highlight::new(Color::linear_rgb(0.7, 0.65, 0.55), 140.0),
            ramp: create_ramp([
                (0.3, [6, 24, 72]),
                (0.47, [12, 58, 118]),
                (0.5, [36, 122, 146]),
                (0.505, [176, 164, 116]),
                (0.52, [78, 116, 52]),
                (0.6, [40, 80, 40]),
                (0.68, [128, 108, 78]),
                (0.8, [232, 232, 236]),
            ]),
            sea_level: 0.5,
            ice_caps: 0.24,
            clouds: 0.42,
            atmosphere: Color::srgba(0.42, 0.65, 1.0, 0.9),
            displace: false,
            textures: default(),
        }
    }

    /// A dry red planet with small ice caps and a thin, dusty atmosphere.
    pub fn desert() -> Self {
        Self {
            shape: PlanetShape { scale: 1.2, relief: 1.3, ..default() },
            highlight: Highlight::NONE,
            ramp: create_ramp([
                (0.25, [70, 42, 34]),
                (0.42, [132, 66, 40]),
                (0.55, [190, 110, 62]),
                (0.75, [226, 176, 122]),
            ]),
            sea_level: 0.0,
            ice_caps: 0.15,
            clouds: 0.0,
            atmosphere: Color::srgba(1.0, 0.72, 0.52, 0.5),
            ..Self::earth()
        }
    }

    /// An icy planet with glaciers and dark oceans.
    pub fn frozen() -> Self {
        Self {
            ramp: create_ramp([
                (0.25, [8, 30, 54]),
                (0.42, [30, 88, 116]),
                (0.425, [150, 190, 208]),
                (0.55, [206, 224, 234]),
                (0.7, [244, 248, 252]),
            ]),
            sea_level: 0.42,
            ice_caps: 0.45,
            clouds: 0.25,
            atmosphere: Color::srgba(0.65, 0.85, 1.0, 0.6),
            ..Self::earth()
        }
    }

    /// The classic red marble planet.
    pub fn classic() -> Self {
        Self::marble(0.0, Color::linear_rgb(0.9, 0.2, 0.3))
    }

    /// The classic grey moon.
    pub fn moon() -> Self {
        Self::marble(1.0, Color::linear_rgb(0.5, 0.45, 0.5))
    }

    fn marble(moon: f32, color: Color) -> Self {
        Self {
            shape: PlanetShape { landform: Landform::Marble { moon }, ..default() },
            surface: color.into(),
            highlight: Highlight::new(Color::WHITE, 300.0),
            ramp: vec![(0.0, Color::BLACK), (1.0, Color::WHITE)],
            sea_level: 0.0,
            ice_caps: 0.0,
            clouds: 0.0,
            atmosphere: Color::NONE,
            ..Self::earth()
        }
    }

    /// Returns this material with the noise seed set to `seed`.
    pub fn with_seed(mut self, seed: u32) -> Self {
        self.shape.seed = seed;
        self
    }

    /// Returns the height of the terrain or the ocean in `direction`, which is in the mesh's local
    /// space, as a fraction of the radius: with [`displace`](Self::displace), the surface is at
    /// `radius × (1 + height)`.
    pub fn height(&self, direction: Dir3) -> f32 {
        self.shape.height(direction).max(self.compute_sea_height())
    }

    /// Whether the current shape has been baked. Until then it is rendered from procedural noise.
    pub fn is_baked(&self) -> bool {
        self.textures.baked_cubemap.is_some()
    }

    fn compute_sea_height(&self) -> f32 {
        self.shape
            .value_to_height(self.sea_level)
            .filter(|_| self.sea_level > 0.0)
            .unwrap_or(f32::MIN)
    }
}

impl ShadeboxMaterial for PlanetMaterial {
    const VERTEX_SHADER: &str = "embedded://bevy_shadebox/materials/planet/vertex.wesl";
    const FRAGMENT_SHADER: &str = "embedded://bevy_shadebox/materials/planet/fragment.wesl";
    const PARAMETER_COUNT: usize = 4 + MAX_RAMP_STOPS;
    const FEATURES: MaterialFeatures = MaterialFeatures::CUBEMAP
        .union(MaterialFeatures::LOOKUP_TABLE)
        .union(MaterialFeatures::LOCAL_POSITION)
        .union(MaterialFeatures::LOCAL_AXES);
    const SHADER_DEFS: &[ShaderDefCondition<Self>] =
        &[("BINDLESS_NOISE_TABLE", |_| true), ("PLANET_DISPLACEMENT", |planet| planet.displace)];

    /// `inputs.wesl` describes the values.
    fn write_parameters(&self, parameters: &mut [Vec4]) {
        let sea_level = if self.sea_level > 0.0 { self.sea_level } else { -1e3 };
        let ice_latitude_sin = if self.ice_caps > 0.0 {
            ops::cos(self.ice_caps * std::f32::consts::FRAC_PI_2)
        } else {
            1e3
        };
        let max_mip_level =
            self.textures.baked_cubemap.as_ref().map_or(0, |(_, size)| size.ilog2());
        let stop_count = self.ramp.len().min(MAX_RAMP_STOPS);
        let (header, ramp) = parameters.split_at_mut(4);
        header.copy_from_slice(&[
            shape::ShapeInputs::from(&self.shape).to_vec4(),
            self.atmosphere.to_linear().to_vec4(),
            Vec4::new(sea_level, ice_latitude_sin, self.clouds, self.compute_sea_height()),
            Vec4::new(stop_count as f32, max_mip_level as f32, 0.0, 0.0),
        ]);
        ramp.fill(Vec4::ONE);
        for (stop, (value, color)) in ramp.iter_mut().zip(&self.ramp) {
            *stop = color.to_linear().to_vec3().extend(*value);
        }
    }

    fn get_shading(&self) -> ShadingModel {
        self.shading.clone()
    }

    fn shading_mut(&mut self) -> Option<&mut ShadingModel> {
        Some(&mut self.shading)
    }

    fn get_displacement(&self) -> Displacement {
        if self.displace {
            Displacement::Radial { reach: self.shape.get_max_displacement() }
        } else {
            Displacement::None
        }
    }

    fn get_cubemap(&self) -> Option<&Handle<Image>> {
        self.textures.baked_cubemap.as_ref().map(|(cubemap, _)| cubemap)
    }

    fn get_lookup_table(&self) -> Option<&Handle<Image>> {
        self.textures.noise_table.as_ref()
    }

    fn build<M: AsShadeboxMaterial<Base = Self>>(app: &mut App) {
        super::embed_shaders(app);
        core::add_once(app, add_planet_core);
        if app.get_sub_app(RenderApp).is_some() {
            cache::add_material_type::<M>(app);
        }
    }
}

impl_material!(PlanetMaterial);

fn add_planet_core(app: &mut App) {
    core::add_once(app, noise::add_noise);
    core::load_shaders!(
        app,
        "bake.wesl",
        "fragment.wesl",
        "inputs.wesl",
        "shape.wesl",
        "vertex.wesl"
    );
    if app.get_sub_app(RenderApp).is_some() {
        bake::build(app);
        cache::build(app);
    }
}

/// Adds [`PlanetMaterial`].
#[derive(Default)]
pub struct PlanetPlugin;

impl Plugin for PlanetPlugin {
    fn build(&self, app: &mut App) {
        register_material::<PlanetMaterial>(app);
    }
}
