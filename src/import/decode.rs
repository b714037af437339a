//! Decodes a texture, and infers from its pixels the properties that OBJ and FBX do not store.

use std::path::Path;

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler},
    prelude::*,
};
use image::{
    ImageError, ImageFormat, RgbaImage,
    error::{LimitError, LimitErrorKind},
};

use crate::core::file;

/// The maximum texture width and height that every desktop GPU supports.
const MAX_TEXTURE_SIZE: u32 = 16_384;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TextureUsage {
    Color,
    Data,
    /// Opacity is the alpha channel if any pixel has alpha below 255, and otherwise the grey level.
    Opacity,
    /// Like `Opacity`, but the grey level is inverted: white is fully transparent.
    Transparency,
}

#[derive(Clone, Copy)]
pub(super) struct ImageProperties {
    pub(super) is_grayscale: bool,
    /// Whether it has partially transparent regions, as opposed to a cutout with antialiased edges.
    pub(super) is_translucent: bool,
}

pub(super) fn decode_texture(
    bytes: Vec<u8>,
    file_name: &str,
    clamp_to_edge: bool,
    usage: TextureUsage,
) -> Result<(Image, ImageProperties), ImageError> {
    let check_size = |size: UVec2| match size.max_element() {
        0..=MAX_TEXTURE_SIZE => Ok(()),
        _ => Err(ImageError::Limits(LimitError::from_kind(LimitErrorKind::DimensionError))),
    };
    // TGA files have no signature, so the format comes from the file extension.
    let format = ImageFormat::from_path(Path::new(file_name)).ok();
    let mut rgba_image = file::decode_image(bytes, format, check_size)?.into_rgba8();

    let is_opacity = matches!(usage, TextureUsage::Opacity | TextureUsage::Transparency);
    let uses_alpha_channel = !is_opacity || rgba_image.pixels().any(|pixel| pixel[3] < 255);
    if is_opacity && uses_alpha_channel {
        rgba_image.pixels_mut().for_each(|pixel| pixel[0] = 255);
    } else if usage == TextureUsage::Transparency {
        image::imageops::invert(&mut rgba_image);
    }
    let properties = ImageProperties {
        is_grayscale: is_grayscale(&rgba_image),
        is_translucent: is_translucent(&rgba_image, if uses_alpha_channel { 3 } else { 0 }),
    };

    let mut image = Image::from_dynamic(
        rgba_image.into(),
        usage == TextureUsage::Color,
        RenderAssetUsages::default(),
    );
    image.sampler = ImageSampler::linear();
    let address_mode =
        if clamp_to_edge { ImageAddressMode::ClampToEdge } else { ImageAddressMode::Repeat };
    image.sampler.get_or_init_descriptor().set_address_mode(address_mode);
    Ok((image, properties))
}

fn is_grayscale(rgba_image: &RgbaImage) -> bool {
    let blue_pixels = rgba_image.pixels().filter(|pixel| pixel[2].saturating_sub(pixel[0]) > 16);
    blue_pixels.count() < rgba_image.pixels().len() / 2
}

/// Whether more than 0.1% of the pixels are partially transparent, counting only those whose four
/// neighbours at a distance of 3 pixels also are.
fn is_translucent(rgba_image: &RgbaImage, channel_index: usize) -> bool {
    let max_position = UVec2::from(rgba_image.dimensions()).as_ivec2() - 1;
    let is_partially_transparent = |position: IVec2| {
        let position = position.clamp(IVec2::ZERO, max_position).as_uvec2();
        (8..248).contains(&rgba_image[(position.x, position.y)][channel_index])
    };
    let neighbor_offsets = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
    let interior_pixels = rgba_image.enumerate_pixels().filter(|&(x, y, _)| {
        neighbor_offsets
            .iter()
            .all(|&offset| is_partially_transparent(UVec2::new(x, y).as_ivec2() + 3 * offset))
    });
    1000 * interior_pixels.count() > rgba_image.pixels().len()
}
