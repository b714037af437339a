//! Loads a cubemap from a single file.

use std::f32::consts::{PI, TAU};

use bevy::{
    camera::primitives::CUBE_MAP_FACES, prelude::*, render::render_resource::TextureViewDimension,
};

use super::{
    LoadErrorKind,
    decoded_image::{DecodedImage, build_cubemap},
};

/// Each layout's grid size, and the column and row of each face in that grid.
const GRID_LAYOUTS: [((u32, u32), [(u32, u32); 6]); 4] = [
    ((6, 1), [(0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0)]),
    ((1, 6), [(0, 0), (0, 1), (0, 2), (0, 3), (0, 4), (0, 5)]),
    ((4, 3), [(2, 1), (0, 1), (1, 0), (1, 2), (1, 1), (3, 1)]),
    ((3, 4), [(2, 1), (0, 1), (1, 0), (1, 2), (1, 1), (1, 3)]),
];

pub(super) fn convert_image_to_cubemap(
    image: &DecodedImage,
    max_face_size: u32,
) -> Result<Image, LoadErrorKind> {
    let size = image.size();
    for (grid_size, cells) in GRID_LAYOUTS {
        let face_size = size.x / grid_size.0;
        if face_size > 0 && size == UVec2::from(grid_size) * face_size {
            return Ok(build_cubemap(
                face_size,
                max_face_size,
                image.is_hdr(),
                |face_index, texel| {
                    // In a vertical cross, the bottom face (−z) is rotated by 180°.
                    let texel = if grid_size == (3, 4) && face_index == 5 {
                        face_size - 1 - texel
                    } else {
                        texel
                    };
                    image.get_pixel(UVec2::from(cells[face_index]) * face_size + texel)
                },
            ));
        }
    }
    if size.y == 0 || size.x.abs_diff(2 * size.y) > 1 {
        return Err(LoadErrorKind::UnknownLayout(size));
    }
    let face_size = size.x.div_ceil(4).next_power_of_two();
    Ok(build_cubemap(face_size, max_face_size, image.is_hdr(), |face_index, texel| {
        let (forward, up) = (CUBE_MAP_FACES[face_index].target, CUBE_MAP_FACES[face_index].up);
        let face_position = 2.0 * (texel.as_vec2() + 0.5) / face_size as f32 - 1.0;
        sample_equirectangular(
            image,
            forward + face_position.x * forward.cross(up) - face_position.y * up,
        )
    }))
}

fn sample_equirectangular(image: &DecodedImage, direction: Vec3) -> Vec3 {
    let size = image.size();
    let u = 0.5 + direction.x.atan2(-direction.z) / TAU;
    let v = (direction.y / direction.length()).acos() / PI;
    // On each axis, interpolate between `upper_pixel - 1` and `upper_pixel`.
    let position = Vec2::new(u, v) * size.as_vec2() + 0.5;
    let upper_pixel = position.as_uvec2();
    let fraction = position - upper_pixel.as_vec2();
    let (left, right) = if (1..size.x).contains(&upper_pixel.x) {
        (upper_pixel.x - 1, upper_pixel.x)
    } else {
        (size.x - 1, 0)
    };
    let sample_row = |y| {
        image.get_pixel(UVec2::new(left, y)).lerp(image.get_pixel(UVec2::new(right, y)), fraction.x)
    };
    sample_row(upper_pixel.y.saturating_sub(1))
        .lerp(sample_row(upper_pixel.y.min(size.y - 1)), fraction.y)
}

/// Generates mips for `texture`. Returns it unchanged if it already has mips, or if the CPU cannot
/// read its format.
pub(super) fn convert_texture_to_cubemap(
    texture: Image,
    max_face_size: u32,
) -> Result<Image, LoadErrorKind> {
    if texture.texture_view_descriptor.as_ref().and_then(|view| view.dimension)
        != Some(TextureViewDimension::Cube)
    {
        return Err(LoadErrorKind::NotACubemap);
    }
    let get_pixel = |face_index: usize, texel: UVec2| {
        texture.get_color_at_3d(texel.x, texel.y, face_index as u32)
    };
    if texture.texture_descriptor.mip_level_count > 1 || get_pixel(5, texture.size() - 1).is_err() {
        return Ok(texture);
    }
    let is_hdr = !texture.texture_descriptor.format.is_srgb();
    Ok(build_cubemap(texture.width(), max_face_size, is_hdr, |face_index, texel| {
        get_pixel(face_index, texel).unwrap_or_default().to_linear().to_vec3()
    }))
}
