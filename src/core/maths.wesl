// Bit-level floating-point operations.

// Rounds `value` down, for values within ±2²². Adding 1.5 × 2²³ leaves the result in the low
// mantissa bits, which avoids the clamping that WGSL's float-to-integer conversion requires.
fn floor_to_int(value: vec2<f32>) -> vec2<i32> {
    return bitcast<vec2<i32>>(floor(value) + 12582912.0) - 0x4b400000;
}

// The functions below compare bits, since compilers may assume that floats are finite.
const INFINITY: vec3<u32> = vec3(0x7f800000u);

// Maps NaN and negative components of `color` to 0, and infinity to 1.
fn sanitize_color(color: vec3<f32>) -> vec3<f32> {
    let bits = bitcast<vec3<u32>>(color);
    return select(vec3<f32>(bits == INFINITY), color, bits < INFINITY);
}

// Returns whether `sanitize_color` would leave `color` unchanged.
fn is_finite(color: vec3<f32>) -> bool {
    return all(bitcast<vec3<u32>>(color) < INFINITY);
}
