//! The materials. Each has an API modelled on `StandardMaterial`, and a plugin that registers it.

mod fresnel;
mod gouraud;
mod phong;
mod planet;
mod terrain;
mod toon;
mod wave;

pub use fresnel::{FresnelMaterial, FresnelPlugin, Reflectivity};
pub use gouraud::{GouraudMaterial, GouraudPlugin};
pub use phong::{PhongMaterial, PhongPlugin};
pub use planet::{Landform, PlanetMaterial, PlanetPlugin, PlanetShape};
pub use terrain::{TerrainLayer, TerrainMaterial, TerrainPlugin};
pub use toon::{ToonMaterial, ToonPlugin};
pub use wave::{Shore, WaveMaterial, WavePlugin};

use bevy::{prelude::*, reflect::GetTypeRegistration};

pub use crate::surface::Bands;
use crate::{
    core,
    surface::{AsShadeboxMaterial, ShadeboxMaterialPlugin, macro_support::MaterialKey},
};

const TEXTURED_SHADER: &str = "embedded://bevy_shadebox/materials/textured.wesl";

fn register_material<M>(app: &mut App)
where
    M: AsShadeboxMaterial<Data = MaterialKey> + Reflect + FromReflect + GetTypeRegistration,
{
    app.add_plugins(ShadeboxMaterialPlugin::<M>::default()).register_asset_reflect::<M>();
}

/// Embeds the shaders of the materials in this directory, unless they are already embedded.
fn embed_shaders(app: &mut App) {
    core::add_once(app, |app: &mut App| {
        core::load_shaders!(
            app,
            "fresnel.wesl",
            "phong_inputs.wesl",
            "terrain.wesl",
            "textured.wesl",
            "wave.wesl",
        );
    });
}
