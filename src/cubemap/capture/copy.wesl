import package::core::maths::{sanitize_color, floor_to_int};

@group(0) @binding(0) var source: texture_2d<f32>;

// Removes non-finite values, which would otherwise propagate indefinitely between probes that
// reflect each other.
@fragment
fn sanitize_face(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    return vec4(sanitize_color(textureLoad(source, floor_to_int(position.xy), 0).rgb), 1.0);
}

@fragment
fn downsample_mip(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let texel = 2 * floor_to_int(position.xy);
    return 0.25 * (textureLoad(source, texel, 0) + textureLoad(source, texel + vec2(1, 0), 0)
        + textureLoad(source, texel + vec2(0, 1), 0) + textureLoad(source, texel + 1, 0));
}
