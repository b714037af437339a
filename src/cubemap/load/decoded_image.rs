//! Reads decoded images as linear colour, and builds cubemaps from them.

use bevy::{prelude::*, render::render_resource::TextureFormat};
use fast_srgb8::{f32_to_srgb8, srgb8_to_f32};
use half::f16;
use image::{DynamicImage, Rgb32FImage, RgbImage};

use super::LoadErrorKind;
use crate::{core::file, cubemap::create_empty_cubemap};

pub(super) enum DecodedImage {
    Srgb(RgbImage),
    Linear(Rgb32FImage),
}

impl DecodedImage {
    pub(super) fn decode(bytes: Vec<u8>) -> Result<Self, LoadErrorKind> {
        let is_within_limit = |size: UVec2| u64::from(size.x) * u64::from(size.y) <= 16_384 * 8192;
        Ok(
            match file::decode_image(bytes, None, |size| {
                if is_within_limit(size) { Ok(()) } else { Err(LoadErrorKind::TooLarge(size)) }
            })? {
                image @ (DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) => {
                    Self::Linear(image.into_rgb32f())
                }
                image => Self::Srgb(image.into_rgb8()),
            },
        )
    }

    pub(super) fn size(&self) -> UVec2 {
        match self {
            Self::Srgb(image) => image.dimensions().into(),
            Self::Linear(image) => image.dimensions().into(),
        }
    }

    pub(super) fn is_hdr(&self) -> bool {
        matches!(self, Self::Linear(_))
    }

    #[inline]
    pub(super) fn get_pixel(&self, UVec2 { x, y }: UVec2) -> Vec3 {
        match self {
            Self::Srgb(image) => {
                let [r, g, b] = image[(x, y)].0;
                Vec3::new(srgb8_to_f32(r), srgb8_to_f32(g), srgb8_to_f32(b))
            }
            Self::Linear(image) => image[(x, y)].0.into(),
        }
    }
}

/// Builds a mipmapped cubemap from `get_texel(face_index, position)`, omitting mip levels larger
/// than `max_face_size`.
pub(super) fn build_cubemap(
    face_size: u32,
    max_face_size: u32,
    is_hdr: bool,
    get_texel: impl Fn(usize, UVec2) -> Vec3,
) -> Image {
    let output_face_size = (0..)
        .map(|mip_level| face_size >> mip_level)
        .find(|&size| size <= max_face_size)
        .unwrap_or(1);
    let mut cubemap = create_empty_cubemap(
        output_face_size,
        if is_hdr { TextureFormat::Rgba16Float } else { TextureFormat::Rgba8UnormSrgb },
    );
    let mut data =
        Vec::with_capacity((output_face_size as usize).pow(2) * if is_hdr { 64 } else { 32 });
    for face_index in 0..6 {
        let mut mip_texels = Vec::new();
        for mip_level in 0..=face_size.ilog2() {
            let mip_size = face_size >> mip_level;
            mip_texels = downsample_mip(mip_size, |position| {
                let color = match mip_level {
                    // Bright pixels, such as the sun, can exceed `f16::MAX`.
                    0 => get_texel(face_index, position)
                        .max(Vec3::ZERO)
                        .min(Vec3::splat(f16::MAX.to_f32_const())),
                    _ => mip_texels[(position.y * mip_size + position.x) as usize],
                };
                if mip_size <= output_face_size {
                    encode_texel(color, is_hdr, &mut data);
                }
                color
            });
        }
    }
    cubemap.data = Some(data);
    cubemap
}

#[inline]
fn encode_texel(Vec3 { x: r, y: g, z: b }: Vec3, is_hdr: bool, data: &mut Vec<u8>) {
    if is_hdr {
        let texel = [f16::from_f32(r), f16::from_f32(g), f16::from_f32(b), f16::ONE];
        data.extend_from_slice(bytemuck::bytes_of(&texel));
    } else {
        data.extend_from_slice(&[f32_to_srgb8(r), f32_to_srgb8(g), f32_to_srgb8(b), u8::MAX]);
    }
}

/// Calls `get_texel` for each texel of a mip level in row-major order, and returns the next level,
/// box-filtered. This avoids storing all of level 0 in linear colour.
fn downsample_mip(mip_size: u32, mut get_texel: impl FnMut(UVec2) -> Vec3) -> Vec<Vec3> {
    let next_size = (mip_size / 2).max(1);
    let source_ranges: Vec<_> =
        (0..next_size).map(|i| i * mip_size / next_size..(i + 1) * mip_size / next_size).collect();
    let mut means = vec![Vec3::ZERO; source_ranges.len().pow(2)];
    for (rows, means) in source_ranges.iter().zip(means.chunks_mut(source_ranges.len())) {
        for y in rows.clone() {
            for (columns, mean) in source_ranges.iter().zip(&mut *means) {
                let sum: Vec3 = columns.clone().map(|x| get_texel(UVec2::new(x, y))).sum();
                *mean += sum / (rows.len() * columns.len()) as f32;
            }
        }
    }
    means
}
