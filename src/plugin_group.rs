//! The plugin group.

use bevy::{app::PluginGroupBuilder, prelude::*};

use crate::{
    cubemap, displacement, materials, noise, post, restyle, shadows, spectrum, tint, warmup,
};

/// Every plugin except `PanelPlugin` and `MipmapPlugin`. Add it after `DefaultPlugins`.
///
/// Each plugin also works alone, though restyling and import need the plugins of the materials that
/// they create. None needs a renderer: `MinimalPlugins` and `AssetPlugin` are enough for a server
/// or a test. An unused feature's systems are skipped by a run condition; `PluginGroup::disable`
/// removes them.
///
/// | Plugin | Adds |
/// | --- | --- |
/// | [`PhongPlugin`](materials::PhongPlugin) | [`PhongMaterial`](materials::PhongMaterial) |
/// | [`GouraudPlugin`](materials::GouraudPlugin) | [`GouraudMaterial`](materials::GouraudMaterial) |
/// | [`ToonPlugin`](materials::ToonPlugin) | [`ToonMaterial`](materials::ToonMaterial) |
/// | [`FresnelPlugin`](materials::FresnelPlugin) | [`FresnelMaterial`](materials::FresnelMaterial) |
/// | [`WavePlugin`](materials::WavePlugin) | [`WaveMaterial`](materials::WaveMaterial) |
/// | [`TerrainPlugin`](materials::TerrainPlugin) | [`TerrainMaterial`](materials::TerrainMaterial) |
/// | [`PlanetPlugin`](materials::PlanetPlugin) | [`PlanetMaterial`](materials::PlanetMaterial) |
/// | [`NoisePlugin`](noise::NoisePlugin) | Perlin [`noise`] for your shaders |
/// | [`CubemapPlugin`](cubemap::CubemapPlugin) | [`DynamicCubemap`](cubemap::DynamicCubemap) and [`Cubemaps`](cubemap::Cubemaps) |
/// | [`PostPlugin`](post::PostPlugin) | [`Glow`](post::Glow) (bloom) and [`Focus`](post::Focus) (depth of field) |
/// | [`OceanPlugin`](displacement::OceanPlugin) | [`Waves`](displacement::Waves) under any material |
/// | [`HeightMapPlugin`](displacement::HeightMapPlugin) | [`HeightMap`](displacement::HeightMap) under any material |
/// | [`FloatingPlugin`](displacement::FloatingPlugin) | [`Floating`](displacement::Floating) and [`Wake`](displacement::Wake) |
/// | [`DisplacedStandardPlugin`](displacement::DisplacedStandardPlugin) | displacement under PBR |
/// | [`SpectrumPlugin`](spectrum::SpectrumPlugin) | [`Spectrum`](spectrum::Spectrum), and `Track` with the `audio` feature |
/// | [`ShadowRigPlugin`](shadows::ShadowRigPlugin) | [`ShadowRig`](shadows::ShadowRig) and [`Spikes`](shadows::Spikes) |
/// | [`RestylePlugin`](restyle::RestylePlugin) | [`Restyle`](restyle::Restyle) |
/// | [`InstanceTintPlugin`](tint::InstanceTintPlugin) | [`InstanceTint`](tint::InstanceTint) |
/// | [`PipelineWarmupPlugin`](warmup::PipelineWarmupPlugin) | [`PipelineWarmer`](warmup::PipelineWarmer) |
/// | `ImportPlugin` | OBJ and FBX scenes, with the `import` feature |
#[derive(Default)]
pub struct ShadeboxPlugins;

impl PluginGroup for ShadeboxPlugins {
    fn build(self) -> PluginGroupBuilder {
        let group = PluginGroupBuilder::start::<Self>()
            .add(materials::PhongPlugin)
            .add(materials::GouraudPlugin)
            .add(materials::ToonPlugin)
            .add(materials::FresnelPlugin)
            .add(materials::WavePlugin)
            .add(materials::TerrainPlugin)
            .add(materials::PlanetPlugin)
            .add(noise::NoisePlugin)
            .add(cubemap::CubemapPlugin)
            .add(post::PostPlugin)
            .add(displacement::OceanPlugin)
            .add(displacement::HeightMapPlugin)
            .add(displacement::FloatingPlugin)
            .add(displacement::DisplacedStandardPlugin)
            .add(spectrum::SpectrumPlugin)
            .add(shadows::ShadowRigPlugin)
            .add(restyle::RestylePlugin)
            .add(tint::InstanceTintPlugin)
            .add(warmup::PipelineWarmupPlugin);
        #[cfg(feature = "import")]
        let group = group.add(crate::import::ImportPlugin);
        group
    }
}
