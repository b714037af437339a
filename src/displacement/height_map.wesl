// Height map sampling. `height_map/mod.rs` contains the CPU reference implementation.

import package::bindings::material::get_inputs;
import package::core::maths::floor_to_int;
import package::displacement::bindings::{get_height_field_size, get_height_map_data, load_height};

// Interpolates bilinearly in the shader, because not every device can filter 32-bit floats, and no
// device filters them exactly.
fn sample_height_field(point: vec2<f32>, size: vec3<f32>) -> f32 {
    let max_texel = vec2<f32>(get_height_field_size() - 1u);
    let texel = saturate(point / size.xz + 0.5) * max_texel;
    let low = floor_to_int(texel);
    let high = floor_to_int(min(floor(texel) + 1.0, max_texel));
    let weight = fract(texel);
    let low_row = mix(load_height(low), load_height(vec2(high.x, low.y)), weight.x);
    let high_row = mix(load_height(vec2(low.x, high.y)), load_height(high), weight.x);
    return size.y * mix(low_row, high_row, weight.y);
}

// Returns the height at `point` in z, and its derivatives along x and z in xy.
fn sample_slope_and_height(point: vec2<f32>) -> vec3<f32> {
    let map = get_height_map_data();
    let low = max(point - map.slope_step, -0.5 * map.size.xz);
    let high = min(point + map.slope_step, 0.5 * map.size.xz);
    let height_delta = vec2(
        sample_height_field(vec2(high.x, point.y), map.size)
            - sample_height_field(vec2(low.x, point.y), map.size),
        sample_height_field(vec2(point.x, high.y), map.size)
            - sample_height_field(vec2(point.x, low.y), map.size),
    );
    let slope = height_delta / max(high - low, map.slope_step);
    return vec3(slope, sample_height_field(point, map.size));
}

// Returns how far the material's shore lies below `local_position`, in the mesh's units. It is
// negative inside the terrain, grows with the distance outside the map, and is 1e6 with no shore.
fn compute_shore_depth(local_position: vec3<f32>) -> f32 {
    @if(SHORE) {
        let size = get_inputs().shore_size;
        let point = local_position - get_inputs().shore_origin;
        let outside_offset = max(abs(point.xz) - 0.5 * size.xz, vec2(0.0));
        return point.y - sample_height_field(point.xz, size) + length(outside_offset);
    } @else {
        return 1e6;
    }
}
