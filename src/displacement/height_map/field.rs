use std::sync::Arc;

use bevy::prelude::*;
use image::DynamicImage;

/// A grid of heights, shared by the CPU and the GPU.
///
/// Load one from an image file with `asset_server.load("island.png")`. Values map linearly from 0
/// (black) to 1 (white), regardless of bit depth and colour space; floating-point images may exceed
/// that range. A colour image gives the mean of its channels. The top row of the image lies towards
/// −z.
#[derive(Asset, TypePath, Clone, Debug, PartialEq)]
#[type_path = "bevy_shadebox::displacement::height_field"]
pub struct HeightField {
    size: UVec2,
    heights: Arc<Vec<f32>>,
    range: [f32; 2],
}

/// An error in creating or loading a [`HeightField`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HeightFieldError {
    /// The file could not be read.
    #[error(transparent)]
    Read(#[from] crate::core::file::ReadError),
    /// The file is not in a supported image format, or is corrupt.
    #[error("failed to decode height field image: {0}")]
    Decode(#[from] image::ImageError),
    /// The width or height is zero, or exceeds [`HeightField::MAX_SIDE`].
    #[error(
        "height field size {}×{} is invalid: each dimension must be from 1 to MAX_SIDE ({})",
        .0.x, .0.y, HeightField::MAX_SIDE
    )]
    Size(UVec2),
    /// A height is infinite or NaN.
    #[error("height field contains an infinite or NaN height")]
    NotFinite,
}

impl HeightField {
    /// The maximum dimension (width or height), in texels.
    #[doc(alias = "MAX_DIMENSION")]
    pub const MAX_SIDE: u32 = 8192;

    /// Creates a field of `size` texels by calling `height` with the coordinates of each texel.
    pub fn from_fn(
        size: UVec2,
        mut height: impl FnMut(UVec2) -> f32,
    ) -> Result<Self, HeightFieldError> {
        Self::check_size(size)?;
        let heights: Vec<_> =
            (0..size.x * size.y).map(|i| height(UVec2::new(i % size.x, i / size.x))).collect();
        if !heights.iter().all(|height| height.is_finite()) {
            return Err(HeightFieldError::NotFinite);
        }
        let range = heights
            .iter()
            .fold([f32::MAX, f32::MIN], |[min, max], &height| [min.min(height), max.max(height)]);
        Ok(Self { size, heights: Arc::new(heights), range })
    }

    pub(super) fn check_size(size: UVec2) -> Result<(), HeightFieldError> {
        let is_valid = size.min_element() > 0 && size.max_element() <= Self::MAX_SIDE;
        is_valid.then_some(()).ok_or(HeightFieldError::Size(size))
    }

    pub(super) fn from_image(source: &DynamicImage) -> Result<Self, HeightFieldError> {
        // Converts one row at a time to floats, to keep peak memory usage low.
        let mut row = image::Rgb32FImage::default();
        Self::from_fn(UVec2::new(source.width(), source.height()), |texel| {
            if texel.x == 0 {
                row = source.crop_imm(0, texel.y, source.width(), 1).into_rgb32f();
            }
            row.get_pixel(texel.x, 0).0.iter().sum::<f32>() / 3.0
        })
    }

    /// The number of texels along x and z.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The minimum and maximum height.
    pub fn range(&self) -> [f32; 2] {
        self.range
    }

    /// Returns the bilinearly interpolated height at `uv`, which ranges from 0 at the first texel
    /// to 1 at the last.
    pub fn sample(&self, uv: Vec2) -> f32 {
        let max_texel = self.size - 1;
        let texel = uv.max(Vec2::ZERO).min(Vec2::ONE) * max_texel.as_vec2();
        let (low, weight) = (texel.as_uvec2(), texel.fract());
        let high = (low + 1).min(max_texel);
        let get_height = |x, y| self.heights[(y * self.size.x + x) as usize];
        let lerp_row = |y| get_height(low.x, y).lerp(get_height(high.x, y), weight.x);
        lerp_row(low.y).lerp(lerp_row(high.y), weight.y)
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.heights)
    }
}
