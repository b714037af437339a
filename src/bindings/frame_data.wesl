// The per-frame data texture, which only the vertex stage can read. Mirrors `frame_data.rs`.

import bevy_render::bindless::bindless_textures_2d;
import package::bindings::material::get_resource_index;

const LIGHT_LIST_HEADER_REGION = 0u;
const SKYBOX_REGION = 1u;
const TINTS_REGION = 2u;
const VERTEX_LIGHTS_REGION = 130u;

@group(constants::MATERIAL_BIND_GROUP) @binding(3) var frame_data: texture_2d<f32>;

fn load_frame_data(region: u32, index: u32) -> vec4<f32> {
    let texel = vec2(index & 1023u, region + (index >> 10u));
    @if(BINDLESS) return textureLoad(bindless_textures_2d[get_resource_index(3u)], texel, 0);
    @else return textureLoad(frame_data, texel, 0);
}
