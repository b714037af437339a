//! Classic shading for Bevy: each material or effect is one component, and is cheaper than Bevy's
//! built-in alternative.
//!
//! Add [`ShadeboxPlugins`] after `DefaultPlugins`, and use the [`prelude`]. Bevy's own lights,
//! shadows, fog and exposure apply to all materials.
//!
//! | To | See |
//! | --- | --- |
//! | shade a mesh by Phong, Gouraud, toon or Fresnel, or as an ocean, terrain or planet | [`materials`], [`surface`] |
//! | change the shading model of a whole scene | [`restyle`] |
//! | tint or flash one entity | [`tint`] |
//! | compile pipelines behind a loading screen | [`warmup`] |
//! | generate mipmaps for PNG and JPEG textures | [`mipmaps`] |
//! | displace vertices by waves or a height map, and float entities on them | [`displacement`] |
//! | analyse audio and detect beats | [`spectrum`] |
//! | light a scene with three shadowed spotlights | [`shadows`] |
//! | load or capture environment maps for reflections | [`cubemap`] |
//! | add bloom and depth of field | [`post`] |
//! | write a material or a shader | [`surface::ShadeboxMaterial`], [`ShadeboxMaterialPlugin`], [`noise`] |
//!
//! | Cargo feature | Adds |
//! | --- | --- |
//! | `audio` (default) | `Track`, which plays Ogg Vorbis, MP3, FLAC and WAV |
//! | `egui` | `PanelPlugin`: live controls |
//! | `import` | OBJ and FBX scenes; needs a C compiler |

#[cfg(all(doctest, feature = "audio"))]
#[doc = include_str!("../README.md")]
struct Readme;

mod bindings;
mod core;
pub mod cubemap;
pub mod displacement;
#[cfg(feature = "import")]
pub mod import;
mod lighting;
pub mod materials;
pub mod mipmaps;
pub mod noise;
#[cfg(feature = "egui")]
pub mod panel;
mod plugin_group;
pub mod post;
pub mod restyle;
pub mod shadows;
pub mod spectrum;
pub mod surface;
pub mod tint;
pub mod warmup;

pub use crate::{
    core::{ShadeboxSystems, file::ReadError},
    plugin_group::ShadeboxPlugins,
    surface::ShadeboxMaterialPlugin,
};

/// The most commonly used items.
pub mod prelude {
    /// Re-exported because reflective materials sample it and Bevy's prelude omits it.
    #[doc(no_inline)]
    pub use bevy::light::Skybox;

    #[cfg(feature = "egui")]
    pub use crate::panel::PanelPlugin;
    #[cfg(feature = "audio")]
    pub use crate::spectrum::{Music, Track};
    pub use crate::{
        ShadeboxMaterialPlugin, ShadeboxPlugins, ShadeboxSystems,
        cubemap::{CaptureMode, Cubemaps, DynamicCubemap, Environment},
        displacement::{
            DisplacedStandardMaterial, Displacement, Floating, HeightField, HeightMap, SeaMesh,
            Surfaces, Wake, Waves,
        },
        materials::{
            Bands, FresnelMaterial, GouraudMaterial, Landform, PhongMaterial, PlanetMaterial,
            PlanetShape, Reflectivity, Shore, TerrainLayer, TerrainMaterial, ToonMaterial,
            WaveMaterial,
        },
        mipmaps::MipmapPlugin,
        post::{Focus, FocusTarget, Glow, GlowCombine},
        restyle::{Restyle, Restyled},
        shadows::{Lamp, ShadowRig, Spikes, Subject},
        spectrum::{Beat, Spectrum},
        surface::{
            DebugView, Highlight, HighlightModel, Mapping, NormalKind, SecondUv, ShadingModel,
            Sides, Surface, ToonShading,
        },
        tint::InstanceTint,
        warmup::{PipelineWarmer, PipelineWarmup},
    };
}
