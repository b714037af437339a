// An entity's `InstanceTint`. `table.rs` describes the texels.

import bevy_pbr::render::rgb9e5::{rgb9e5_to_vec3_, vec3_to_rgb9e5_};
import package::bindings::frame_data::{load_frame_data, TINTS_REGION};

// The top half of a `MeshTag` whose bottom half is a tint slot, as in `tags.rs`.
const TAG_PREFIX = 0xb7e1u;
// White, as two pairs of bfloat16 values.
const WHITE = vec2(0x3f803f80u);

// Returns the colour as bfloat16 values in x and y, and the emissive light as RGB9E5 in z.
fn load_packed_tint(mesh_tag: u32) -> vec3<u32> {
    var packed = vec3(WHITE, 0u);
    if mesh_tag >> 16u == TAG_PREFIX {
        let index = 2u * (mesh_tag & 0xffffu);
        let color = 1.0 + load_frame_data(TINTS_REGION, index);
        let halves = (bitcast<vec4<u32>>(color) + 0x8000u) >> vec4(16u);
        let emissive = load_frame_data(TINTS_REGION, index + 1u).rgb;
        packed = vec3((halves.xz << vec2(16u)) | halves.yw, vec3_to_rgb9e5_(emissive));
    }
    return packed;
}

fn apply_tint(color: vec4<f32>, packed: vec3<u32>) -> vec4<f32> {
    var tinted = color;
    if any(packed != vec3(WHITE, 0u)) {
        let halves = vec4(packed.x, packed.x << 16u, packed.y, packed.y << 16u);
        var multiplier = bitcast<vec4<f32>>(halves & vec4(0xffff0000u));
        @if(OPAQUE || MAY_DISCARD) multiplier.a = 1.0;
        tinted = color * multiplier + vec4(rgb9e5_to_vec3_(packed.z), 0.0);
    }
    return tinted;
}
