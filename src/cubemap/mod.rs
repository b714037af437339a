//! Cubemaps for materials to reflect, loaded from files or captured from the scene.

mod capture;
mod environment;
mod load;
mod main_camera;

pub use capture::{CaptureBudget, CaptureCamera, CaptureMode, DynamicCubemap};
pub use environment::Environment;
pub(crate) use environment::{EnvironmentInputs, MainSkybox, MainSkyboxPlugin, update_main_skybox};
pub use load::Cubemaps;

use bevy::{asset::RenderAssetUsages, image::ImageSampler, prelude::*, render::render_resource::*};

/// Adds [`DynamicCubemap`] and [`Cubemaps`].
#[derive(Default)]
pub struct CubemapPlugin;

impl Plugin for CubemapPlugin {
    fn build(&self, app: &mut App) {
        crate::core::add_core(app);
        load::build(app);
        capture::build(app);
    }
}

/// Creates a cubemap with a full mip chain and no data.
pub(crate) fn create_empty_cubemap(face_size: u32, format: TextureFormat) -> Image {
    let size = Extent3d { width: face_size, height: face_size, depth_or_array_layers: 6 };
    let mut cubemap =
        Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::default());
    cubemap.texture_descriptor.mip_level_count = face_size.bit_width();
    cubemap.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    cubemap.sampler = ImageSampler::linear();
    cubemap
}
