// The header that `light_list.rs` writes. The vertex stage loads its 16 bits, and passes them to
// the fragment stage in the top half of `instance_data.w`.

import package::bindings::frame_data::{load_frame_data, LIGHT_LIST_HEADER_REGION};
import package::lighting::light::Surface;

const USE_CLUSTERS = 255u;

fn load_light_list_header() -> u32 {
    return u32(load_frame_data(LIGHT_LIST_HEADER_REGION, 0u).x) << 16u;
}

// Returns the number of point lights and spotlights to iterate over, or `USE_CLUSTERS`.
fn get_listed_light_count(surface: Surface) -> u32 {
    return surface.instance_data.w >> 24u;
}

// This is faster than `textureDimensions`. The size is a power of two.
fn get_shadow_map_size(surface: Surface) -> f32 {
    return bitcast<f32>((((surface.instance_data.w >> 16u) & 255u) + 127u) << 23u);
}
