//! Computes the mip levels of an RGBA image.

use bevy::{prelude::*, render::render_resource::TextureFormat};

/// The alpha cutoff at which a cut-out keeps its coverage.
const ALPHA_CUTOFF: f32 = 0.5;

/// The encodings that Bevy loads PNG and JPEG files into.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Srgb8,
    Linear8,
    Linear16,
}

impl Encoding {
    pub(super) fn from_format(format: TextureFormat) -> Option<Self> {
        match format {
            TextureFormat::Rgba8UnormSrgb => Some(Self::Srgb8),
            TextureFormat::Rgba8Unorm => Some(Self::Linear8),
            TextureFormat::Rgba16Unorm => Some(Self::Linear16),
            _ => None,
        }
    }

    pub(super) fn get_texel_size(self) -> usize {
        if self == Self::Linear16 { 8 } else { 4 }
    }

    fn append_texel(self, texel: Vec4, bytes: &mut Vec<u8>) {
        let color = LinearRgba::from_vec4(texel);
        match self {
            Self::Srgb8 => bytes.extend(Srgba::from(color).to_u8_array()),
            Self::Linear8 => bytes.extend(color.to_u8_array()),
            Self::Linear16 => {
                let values = (texel * 65535.0).round().as_u16vec4().to_array();
                bytes.extend(values.into_iter().flat_map(u16::to_le_bytes));
            }
        }
    }
}

/// Returns the bytes of every level below `base`, largest first.
pub(super) fn generate_lower_levels(base: &[u8], mut size: UVec2, encoding: Encoding) -> Vec<u8> {
    let srgb_to_linear: [f32; 256] =
        std::array::from_fn(|i| Srgba::gamma_function(i as f32 / 255.0));
    let decode_texel = |index: usize| {
        let bytes = &base[index * encoding.get_texel_size()..];
        Vec4::from_array(std::array::from_fn(|i| match encoding {
            Encoding::Srgb8 if i < 3 => srgb_to_linear[usize::from(bytes[i])],
            Encoding::Linear16 => {
                f32::from(u16::from_le_bytes([bytes[2 * i], bytes[2 * i + 1]])) / 65535.0
            }
            _ => f32::from(bytes[i]) / 255.0,
        }))
    };
    // Only a colour texture's alpha is known to be an opacity.
    let is_color = encoding == Encoding::Srgb8;
    let alphas = (0..size.element_product() as usize).map(|index| decode_texel(index).w);
    let coverage = is_color.then(|| measure_cutout_coverage(alphas)).flatten();

    let (mut bytes, mut level) = (Vec::new(), Vec::new());
    while size != UVec2::ONE {
        level = if level.is_empty() {
            downsample(size, is_color, decode_texel)
        } else {
            downsample(size, is_color, |index| level[index])
        };
        size = (size / 2).max(UVec2::ONE);
        let alpha_scale = coverage.map_or(1.0, |coverage| compute_alpha_scale(&level, coverage));
        for texel in &level {
            encoding.append_texel(texel.with_w((alpha_scale * texel.w).min(1.0)), &mut bytes);
        }
    }
    bytes
}

/// Halves `size` with a box filter. `weights_by_alpha` keeps the colour of transparent texels out
/// of visible ones.
fn downsample(size: UVec2, weights_by_alpha: bool, get_texel: impl Fn(usize) -> Vec4) -> Vec<Vec4> {
    let half_size = (size / 2).max(UVec2::ONE);
    // The source texels under target texel `index`, each with the fraction that it covers.
    let iter_footprint = |index: u32, axis: usize| {
        let ratio = size[axis] as f32 / half_size[axis] as f32;
        let (start, end) = (index as f32 * ratio, (index + 1) as f32 * ratio);
        (start as u32..(end.ceil() as u32).min(size[axis]))
            .map(move |i| (i, (end.min(i as f32 + 1.0) - start.max(i as f32)) / ratio))
    };
    let filter_texel = |index: u32| {
        let (mut color_sum, mut weight_sum, mut alpha) = (Vec3::ZERO, 0.0, 0.0);
        for (y, y_weight) in iter_footprint(index / half_size.x, 1) {
            for (x, x_weight) in iter_footprint(index % half_size.x, 0) {
                let (texel, area) = (get_texel((y * size.x + x) as usize), x_weight * y_weight);
                let weight = area * if weights_by_alpha { texel.w + 1e-4 } else { 1.0 };
                color_sum += weight * texel.truncate();
                weight_sum += weight;
                alpha += area * texel.w;
            }
        }
        (color_sum / weight_sum).extend(alpha)
    };
    (0..half_size.element_product()).map(filter_texel).collect()
}

/// Returns the fraction of texels that pass the cutoff, if the image is a cut-out: one in which
/// opaque and transparent texels each outnumber half of the translucent ones.
fn measure_cutout_coverage(alphas: impl Iterator<Item = f32>) -> Option<f32> {
    let [mut total, mut passing, mut transparent, mut opaque] = [0_usize; 4];
    for alpha in alphas {
        total += 1;
        passing += usize::from(alpha >= ALPHA_CUTOFF);
        transparent += usize::from(alpha < 0.05);
        opaque += usize::from(alpha > 0.95);
    }
    (2 * transparent.min(opaque) > total - transparent - opaque)
        .then(|| passing as f32 / total as f32)
}

/// Returns the factor on alpha, closest to 1, at which the fraction of `level` that passes the
/// cutoff is closest to `coverage`.
fn compute_alpha_scale(level: &[Vec4], coverage: f32) -> f32 {
    let mut histogram = [0_usize; 256];
    level.iter().for_each(|texel| histogram[(255.0 * texel.w) as u8 as usize] += 1);
    let expected_count = (coverage * level.len() as f32).round() as usize;
    let candidates = (4..256_usize).rev().scan(0, |passing_count, threshold| {
        *passing_count += histogram[threshold];
        Some((passing_count.abs_diff(expected_count), threshold.abs_diff(128), threshold))
    });
    candidates.min().map_or(1.0, |(.., threshold)| 128.0 / threshold as f32)
}
