// Improved Perlin noise. Each function returns its gradient in xyz and its value in w.
// `table` comes from `noise::table`, which describes it.

import bevy_render::bindless::bindless_textures_2d;
import package::core::maths::floor_to_int;

// A function cannot take an element of a binding array, so it can take the element's index instead.
@if(BINDLESS && BINDLESS_NOISE_TABLE) alias NoiseTable = u32;
@else alias NoiseTable = texture_2d<f32>;

// A sample point, with the hashes of its lattice cell's four edges along z.
struct Cell {
    point: vec3<f32>,
    edge_hashes: vec4<u32>,
}

// Adding 2²³ rounds each byte into the low bits.
fn load_hashes(table: NoiseTable, texel: vec2<u32>) -> vec4<u32> {
    @if(BINDLESS && BINDLESS_NOISE_TABLE)
    let bytes = textureLoad(bindless_textures_2d[table], texel, 0);
    @else let bytes = textureLoad(table, texel, 0);
    return bitcast<vec4<u32>>(bytes * 255.0 + 8388608.0) & vec4(255u);
}

// The other texel fetches depend on this one, so load a cell well before its noise is needed.
fn load_cell(table: NoiseTable, point: vec3<f32>) -> Cell {
    return Cell(point, load_hashes(table, vec2<u32>(floor_to_int(point.xy) & vec2(255))));
}

// Returns one of the twelve cube-edge gradients in xyz, and its dot product with `offset` in w.
fn evaluate_corner(hash: u32, offset: vec3<f32>) -> vec4<f32> {
    // Two bits for each of the sixteen hashes: the component plus one.
    let codes = vec3(0x52552222u, 0x0A22550Au, 0x250A0A55u) >> vec3((hash & 15u) * 2u);
    let gradient = vec3<f32>(codes & vec3(3u)) - 1.0;
    return vec4(gradient, dot(gradient, offset));
}

// Interpolates two values and their gradients by `weight`, whose gradient is `weight_gradient`.
fn mix_with_gradient(
    low: vec4<f32>,
    high: vec4<f32>,
    weight: f32,
    weight_gradient: vec3<f32>,
) -> vec4<f32> {
    return mix(low, high, weight) + vec4(weight_gradient * (high.w - low.w), 0.0);
}

// Interpolates along a cell edge parallel to z. `hash` is the hash of the edge's x and y.
fn interpolate_edge(
    table: NoiseTable,
    hash: u32,
    z: u32,
    offset: vec3<f32>,
    fade: f32,
    fade_derivative: f32,
) -> vec4<f32> {
    let flipped_bits = (bitcast<u32>(f32((z ^ (z + 1u)) & 255u)) >> 23u) - 126u;
    let end_hashes = load_hashes(table, vec2(hash ^ z, 255u + flipped_bits));
    return mix_with_gradient(
        evaluate_corner(end_hashes.x, offset),
        evaluate_corner(end_hashes.y, offset - vec3(0.0, 0.0, 1.0)),
        fade,
        vec3(0.0, 0.0, fade_derivative),
    );
}

fn interpolate_face(
    table: NoiseTable,
    hashes: vec2<u32>,
    z: u32,
    offset: vec3<f32>,
    fade: vec3<f32>,
    fade_derivative: vec3<f32>,
) -> vec4<f32> {
    let low = interpolate_edge(table, hashes.x, z, offset, fade.z, fade_derivative.z);
    let high = interpolate_edge(
        table,
        hashes.y,
        z,
        offset - vec3(0.0, 1.0, 0.0),
        fade.z,
        fade_derivative.z,
    );
    return mix_with_gradient(low, high, fade.y, vec3(0.0, fade_derivative.y, 0.0));
}

fn interpolate_cell(
    table: NoiseTable,
    cell: Cell,
    fade: vec3<f32>,
    fade_derivative: vec3<f32>,
) -> vec4<f32> {
    let z = u32(floor_to_int(cell.point.zz).x & 255);
    let offset = cell.point - floor(cell.point);
    let low = interpolate_face(table, cell.edge_hashes.xy, z, offset, fade, fade_derivative);
    let high = interpolate_face(
        table,
        cell.edge_hashes.zw,
        z,
        offset - vec3(1.0, 0.0, 0.0),
        fade,
        fade_derivative,
    );
    // Scaled by 2/√3 and clamped, as in the `noise` crate.
    let noise = 1.1547005 * mix_with_gradient(low, high, fade.x, vec3(fade_derivative.x, 0.0, 0.0));
    return select(noise, vec4(0.0, 0.0, 0.0, sign(noise.w)), abs(noise.w) > 1.0);
}

fn evaluate_perlin_cell(table: NoiseTable, cell: Cell) -> vec4<f32> {
    let t = cell.point - floor(cell.point);
    return interpolate_cell(
        table,
        cell,
        t * t * t * (t * (6.0 * t - 15.0) + 10.0),
        30.0 * t * t * (t - 1.0) * (t - 1.0),
    );
}

// Perlin noise with the quintic fade curve 6t⁵ - 15t⁴ + 10t³. The value is in -1..1.
fn perlin(table: NoiseTable, point: vec3<f32>) -> vec4<f32> {
    return evaluate_perlin_cell(table, load_cell(table, point));
}

// Perlin noise with the original cubic fade curve 3t² - 2t³.
fn perlin_cubic(table: NoiseTable, point: vec3<f32>) -> vec4<f32> {
    let t = point - floor(point);
    return interpolate_cell(
        table,
        load_cell(table, point),
        t * t * (3.0 - 2.0 * t),
        6.0 * t * (1.0 - t),
    );
}

// Fractal Brownian motion: each octave has twice the frequency and `gain` times the amplitude of
// the previous one. A fractional `octaves` fades in the last octave.
fn fractal(table: NoiseTable, point: vec3<f32>, octaves: f32, gain: f32) -> vec4<f32> {
    var sum = vec4(0.0);
    var octave_point = point;
    var weight = vec4(1.0);
    for (var remaining = octaves; remaining > 0.0; remaining -= 1.0) {
        sum += min(remaining, 1.0) * weight * perlin(table, octave_point);
        octave_point = 2.0 * octave_point + vec3(0.375, 0.625, 0.125);
        weight *= gain * vec4(2.0, 2.0, 2.0, 1.0);
    }
    return sum;
}
