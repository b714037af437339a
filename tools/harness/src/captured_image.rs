use std::path::Path;

use bevy::{
    prelude::*,
    render::{
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
    },
};

/// An image read back from the GPU, in linear RGBA and row-major order from the top left.
#[derive(Clone, Debug, PartialEq)]
pub struct CapturedImage {
    /// The width and height.
    pub size: UVec2,
    /// Red, green, blue and alpha.
    pub pixels: Vec<Vec4>,
}

impl CapturedImage {
    /// Returns the RGB colour of the pixel at (`x`, `y`).
    pub fn get_pixel(&self, x: u32, y: u32) -> Vec3 {
        self.pixels[(y * self.size.x + x) as usize].xyz()
    }

    /// Iterates over each pixel's coordinates and RGB colour.
    pub fn iter(&self) -> impl Iterator<Item = (UVec2, Vec3)> + Clone {
        (0..)
            .zip(&self.pixels)
            .map(|(i, pixel)| (UVec2::new(i % self.size.x, i / self.size.x), pixel.xyz()))
    }

    /// Writes an opaque sRGB image, in the format given by the extension of `path`.
    pub fn save(&self, path: &Path) -> image::ImageResult<()> {
        let get_srgb_pixel =
            |x, y| Srgba::from(LinearRgba::from_vec3(self.get_pixel(x, y))).to_u8_array_no_alpha();
        image::RgbImage::from_fn(self.size.x, self.size.y, |x, y| image::Rgb(get_srgb_pixel(x, y)))
            .save(path)
    }

    /// Reads back an sRGB, half-float or float texture.
    pub(crate) fn from_texture(
        texture: &Texture,
        device: &RenderDevice,
        queue: &RenderQueue,
    ) -> Self {
        let size = UVec2::new(texture.width(), texture.height());
        let bytes_per_texel =
            texture.format().block_copy_size(None).expect("render targets have a colour format")
                as usize;
        let bytes_per_padded_row =
            RenderDevice::align_copy_bytes_per_row(size.x as usize * bytes_per_texel);
        let buffer = device.create_buffer(&BufferDescriptor {
            label: None,
            size: bytes_per_padded_row as u64 * u64::from(size.y),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            TexelCopyBufferLayout { bytes_per_row: Some(bytes_per_padded_row as u32), ..default() };
        let mut encoder = device.create_command_encoder(&default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        queue.submit([encoder.finish()]);

        let bytes = read_buffer(&buffer, device);
        let texels = bytes
            .chunks(bytes_per_padded_row)
            .flat_map(|row| row.chunks(bytes_per_texel).take(size.x as usize));
        let pixels = texels.map(|texel| match *texel {
            [r, g, b, a] => LinearRgba::from(Srgba::rgba_u8(r, g, b, a)).to_vec4(),
            _ if bytes_per_texel == 8 => Vec4::from_array(std::array::from_fn(|i| {
                half::f16::from_le_bytes(texel.as_chunks().0[i]).into()
            })),
            _ => Vec4::from_array(std::array::from_fn(|i| {
                f32::from_le_bytes(texel.as_chunks().0[i])
            })),
        });
        Self { size, pixels: pixels.collect() }
    }
}

/// Waits for the GPU, and returns the contents of `buffer`, which must have `MAP_READ` usage.
pub fn read_buffer(buffer: &Buffer, device: &RenderDevice) -> Vec<u8> {
    buffer.slice(..).map_async(MapMode::Read, |mapped| mapped.expect("the buffer is mappable"));
    crate::offscreen::wait_for_gpu(device);
    let bytes = buffer
        .slice(..)
        .get_mapped_range()
        .expect("the buffer is mapped after polling the device")
        .to_vec();
    buffer.unmap();
    bytes
}
