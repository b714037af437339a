// Texture coordinates of a fragment, and map sampling.

import package::bindings::maps::{NO_SLOT, sample_slot, sample_slot_with_gradients};
import package::bindings::material::{SurfaceInputs, get_inputs};
import package::displacement::io::Varyings;

@if(TRIPLANAR) {
    // An object-space position, its screen-space derivatives, and the weight of each axis's
    // projection.
    struct TextureCoordinates {
        position: vec3<f32>,
        position_dx: vec3<f32>,
        position_dy: vec3<f32>,
        weights: vec3<f32>,
        tiling: vec2<f32>,
        uv: vec2<f32>,
    }

    fn get_texture_coordinates(
        in: Varyings,
        inputs: SurfaceInputs,
        on_second_uv: u32,
    ) -> TextureCoordinates {
        let position = in.local_position;
        // Zeroing small weights leaves only one or two projections to sample for most fragments.
        let squares = in.local_normal * in.local_normal;
        let weights = max(squares - 0.4 * max(squares.x, max(squares.y, squares.z)), vec3(0.0));
        let weight_sum = max(weights.x + weights.y + weights.z, 1e-12);
        return TextureCoordinates(
            position,
            dpdx(position),
            dpdy(position),
            weights / weight_sum,
            inputs.tiling,
            position.xz * inputs.tiling,
        );
    }

    // The u and v axes of the projection along each object-space axis.
    const PROJECTION_X = mat2x3<f32>(0.0, 0.0, -1.0, 0.0, -1.0, 0.0);
    const PROJECTION_Y = mat2x3<f32>(1.0, 0.0, 0.0, 0.0, 0.0, 1.0);
    const PROJECTION_Z = mat2x3<f32>(1.0, 0.0, 0.0, 0.0, -1.0, 0.0);

    fn sample_projection(slot: u32, coords: TextureCoordinates, axes: mat2x3<f32>) -> vec4<f32> {
        return sample_slot_with_gradients(
            slot,
            (coords.position * axes) * coords.tiling,
            (coords.position_dx * axes) * coords.tiling,
            (coords.position_dy * axes) * coords.tiling,
        );
    }

    fn sample_map(slot: u32, coords: TextureCoordinates) -> vec4<f32> {
        var sum = vec4(0.0);
        if coords.weights.x > 0.0 {
            sum += coords.weights.x * sample_projection(slot, coords, PROJECTION_X);
        }
        if coords.weights.y > 0.0 {
            sum += coords.weights.y * sample_projection(slot, coords, PROJECTION_Y);
        }
        if coords.weights.z > 0.0 {
            sum += coords.weights.z * sample_projection(slot, coords, PROJECTION_Z);
        }
        return sum;
    }
} @else {
    struct TextureCoordinates {
        uv: vec2<f32>,
    }

    fn get_texture_coordinates(
        in: Varyings,
        inputs: SurfaceInputs,
        on_second_uv: u32,
    ) -> TextureCoordinates {
        var uv = vec2(0.0);
        @if(VERTEX_UVS_A) uv = in.uv;
        @if(VERTEX_UVS_B) uv = select(uv, in.uv_b, on_second_uv == 1u);
        uv = uv.x * inputs.uv_axes.xy + uv.y * inputs.uv_axes.zw + inputs.uv_offset;
        return TextureCoordinates(select(uv * inputs.tiling, uv, on_second_uv == 1u));
    }

    fn sample_map(slot: u32, coords: TextureCoordinates) -> vec4<f32> {
        return sample_slot(slot, coords.uv);
    }
}

// Returns the coordinates of the material's own textures: the first UV set, or the triplanar
// projection.
fn get_coordinates(in: Varyings) -> TextureCoordinates {
    return get_texture_coordinates(in, get_inputs(), 0u);
}

// Samples `ShadeboxMaterial::get_texture(index)`, or returns white if there is none.
fn sample_texture(index: u32, coords: TextureCoordinates) -> vec4<f32> {
    let slot = (u32(constants::TEXTURE_SLOTS) >> (4u * index)) & 15u;
    if slot == NO_SLOT {
        return vec4(1.0);
    }
    return sample_map(slot, coords);
}

// Returns the values stored in a non-colour map, undoing sRGB decoding if the sampler applied it.
fn undo_srgb_decode(texel: vec3<f32>, inputs: SurfaceInputs, slot: u32) -> vec3<f32> {
    if ((inputs.srgb_slots >> slot) & 1u) == 0u {
        return texel;
    }
    // Approximates the sRGB curve with square roots, which are much cheaper than `pow`.
    let root = sqrt(texel);
    let curve = 0.311028 * sqrt(root) + 0.818767 * root - 0.050485 * texel - 0.079726;
    return select(curve, 12.92 * texel, texel <= vec3(0.0031308));
}

fn sample_data_map(slot: u32, coords: TextureCoordinates, inputs: SurfaceInputs) -> vec4<f32> {
    let texel = sample_map(slot, coords);
    return vec4(undo_srgb_decode(texel.rgb, inputs, slot), texel.a);
}

// The product of the colour map, the opacity map and the vertex colour.
fn sample_base_color(in: Varyings, inputs: SurfaceInputs) -> vec4<f32> {
    let coords = get_texture_coordinates(in, inputs, constants::COLOR_ON_SECOND_UV);
    var base_color = vec4(1.0);
    @if(VERTEX_COLORS) base_color = in.color;
    @if(COLOR_MAP) base_color *= sample_map(constants::COLOR_MAP_SLOT, coords);
    @if(OPACITY_MAP) {
        let opacity = sample_data_map(constants::OPACITY_MAP_SLOT, coords, inputs);
        base_color.a *= opacity.r * opacity.a;
    }
    return base_color;
}
