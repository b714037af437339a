// Renders one mip level of one face of a planet's cubemap.

import package::materials::planet::shape::{ShapeInputs, sample_terrain, pack_terrain};

struct FaceUniform {
    shape: ShapeInputs,
    // Transforms homogeneous texel coordinates (x, y, 1) to an unnormalized direction.
    direction_from_texel: mat3x3<f32>,
}

@group(0) @binding(0) var<uniform> face: FaceUniform;
@group(0) @binding(1) var noise_table: texture_2d<f32>;

@fragment
fn bake_face(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let cube_position = face.direction_from_texel * vec3(position.xy, 1.0);
    let direction = normalize(cube_position);
    let footprint = length(face.direction_from_texel[0]) / length(cube_position);
    return pack_terrain(sample_terrain(noise_table, face.shape, direction, footprint), direction);
}
