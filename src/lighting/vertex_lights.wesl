// The scene's lights for the vertex stage, where Bevy's light bindings are not visible.
// `vertex_lights.rs` describes the layout.

import package::bindings::frame_data::{load_frame_data, VERTEX_LIGHTS_REGION};
import package::core::maths::floor_to_int;
import package::lighting::light::{Light, compute_point_light, compute_spot_attenuation};

// The flags of a `GpuLight`.
const DIRECTIONAL = 1u;
const SPOT = 2u;
const CASTS_SHADOWS = 4u;

const TEXELS_PER_LIGHT = 4u;

// A range of texel indices. `first` equals `end` if the group is culled.
struct LightGroup {
    first: u32,
    end: u32,
}

fn load_texel(index: u32) -> vec4<f32> {
    return load_frame_data(VERTEX_LIGHTS_REGION, index);
}

fn get_light_table_end() -> u32 {
    return u32(floor_to_int(load_texel(1u).xy).y);
}

// Returns the lights of the group at texel `start` that can reach `position`.
fn load_light_group(start: u32, position: vec3<f32>) -> LightGroup {
    let bounds = load_texel(start);
    let end = max(u32(floor_to_int(load_texel(start + 1u).xy).x), start + 2u);
    return LightGroup(select(end, start + 2u, distance(bounds.xyz, position) <= bounds.w), end);
}

// Evaluates the light at texel `start`.
fn compute_vertex_light(start: u32, position: vec3<f32>) -> Light {
    let position_texel = load_texel(start);
    let color = load_texel(start + 1u);
    let flags = u32(floor_to_int(color.ww).x);
    var light = Light(position_texel.xyz, color.rgb, 1.0, 0.0, false);
    if (flags & DIRECTIONAL) == 0u {
        light = compute_point_light(position_texel.xyz - position, position_texel.w, color.rgb);
    }
    if (flags & SPOT) != 0u {
        light.color *= compute_spot_attenuation(
            light.direction,
            load_texel(start + 2u).xyz,
            load_texel(start + 3u).xy,
        );
    }
    light.casts_shadows = (flags & CASTS_SHADOWS) != 0u;
    return light;
}
