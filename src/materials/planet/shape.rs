//! A planet's landform, and the CPU reference implementation of the heights in `shape.wesl`.

use bevy::{prelude::*, render::render_resource::ShaderType};

use crate::noise::{NoiseFn, Perlin, fractal};

/// The number of continent octaves that displace vertices. Finer octaves only perturb normals.
const VERTEX_OCTAVE_COUNT: u32 = 6;
/// The height range between the minimum and maximum continent value, as a fraction of the radius.
const CONTINENT_HEIGHT_RANGE: f32 = 0.1;

/// The noise parameters of a planet.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct PlanetShape {
    /// The seed of `noise::Perlin`. Default: 0.
    #[reflect(@0..=1000_u32)]
    pub seed: u32,
    /// Multiplies the noise frequency, so higher values give smaller features. Default: 1.
    #[reflect(@0.25..=6.0_f32)]
    pub scale: f32,
    /// Multiplies heights. Default: 1.
    #[reflect(@0.0..=4.0_f32)]
    pub relief: f32,
    /// The height function. Default: continents with a roughness of 0.52.
    pub landform: Landform,
}

/// The function that converts noise to terrain.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone)]
pub enum Landform {
    /// Plateaus and basins with a veined marble pattern. The landform value is the marble's
    /// lightness.
    Marble {
        /// Interpolates from the classic planet at 0 to its moon at 1.
        #[reflect(@0.0..=1.0_f32)]
        moon: f32,
    },
    /// Fractal terrain, with detail at every distance. The landform value is the height, centred on
    /// 0.5.
    Continents {
        /// The ratio of each octave's amplitude to the previous octave's, up to 0.7.
        #[doc(alias = "persistence")]
        #[reflect(@0.3..=0.7_f32)]
        roughness: f32,
    },
}

impl Default for PlanetShape {
    fn default() -> Self {
        Self {
            seed: 0,
            scale: 1.0,
            relief: 1.0,
            landform: Landform::Continents { roughness: 0.52 },
        }
    }
}

impl PlanetShape {
    /// Returns the terrain height in `direction`, as a fraction of the radius.
    pub fn height(&self, direction: Dir3) -> f32 {
        let perlin = Perlin::new(self.seed);
        let point = direction.as_dvec3() * f64::from(self.scale);
        match self.landform {
            Landform::Marble { moon } => {
                let moon = f64::from(moon);
                // The constants below assume noise with unit-length gradients.
                let sample_noise =
                    |frequency: f64| perlin.get((frequency * point).to_array()) / 1.633;
                let soft_step =
                    |x: f64, steepness: f64| (steepness * x).tanh() / steepness.tanh() - 0.5;
                let plateaus = (0.6 + 0.14 * moon) * sample_noise(2.0)
                    + (0.2 - 0.04 * moon) * sample_noise(4.0);
                let relief = 0.05 * soft_step(sample_noise(1.0), 10.0)
                    + (0.94 - 0.44 * moon)
                        * soft_step(plateaus, 8.0 + 7.0 * moon * f64::from(direction.x))
                    + 0.01 * soft_step(0.1 * sample_noise(16.0), 4.0)
                    - 0.5;
                self.relief * (0.06 * relief + 0.07) as f32
            }
            Landform::Continents { roughness } => {
                let elevation = fractal(
                    &perlin,
                    1.3 * point + 0.5,
                    VERTEX_OCTAVE_COUNT,
                    roughness.clamp(0.0, 0.7).into(),
                );
                self.relief * CONTINENT_HEIGHT_RANGE * 0.3 * elevation as f32
            }
        }
    }

    /// Converts a landform `value` to a height. Returns `None` if this landform's value is not a
    /// height.
    pub(super) fn value_to_height(&self, value: f32) -> Option<f32> {
        matches!(self.landform, Landform::Continents { .. })
            .then(|| self.relief * CONTINENT_HEIGHT_RANGE * (value - 0.5))
    }

    /// Returns an upper bound on the absolute height.
    pub(super) fn get_max_displacement(&self) -> f32 {
        0.1 * self.relief.abs()
    }
}

/// Mirrors the struct of the same name in `shape.wesl`.
#[derive(ShaderType, Clone, Copy)]
pub(super) struct ShapeInputs {
    scale: f32,
    relief: f32,
    /// `moon` for `Landform::Marble`, or `roughness` for `Landform::Continents`.
    noise_parameter: f32,
    is_marble: u32,
}

impl From<&PlanetShape> for ShapeInputs {
    fn from(shape: &PlanetShape) -> Self {
        let (noise_parameter, is_marble) = match shape.landform {
            Landform::Marble { moon } => (moon, 1),
            Landform::Continents { roughness } => (roughness.clamp(0.0, 0.7), 0),
        };
        Self { scale: shape.scale, relief: shape.relief, noise_parameter, is_marble }
    }
}

impl ShapeInputs {
    pub(super) fn to_vec4(self) -> Vec4 {
        Vec4::new(self.scale, self.relief, self.noise_parameter, self.is_marble as f32)
    }
}
