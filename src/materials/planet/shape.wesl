// The landform functions. As in the noise functions, a height has its gradient in xyz and its value
// in w. `shape.rs` has the CPU reference implementation of the heights.

import package::noise::perlin::{Cell, NoiseTable, load_cell, perlin, evaluate_perlin_cell, fractal};

struct ShapeInputs {
    scale: f32,
    relief: f32,
    // `moon` for `Landform::Marble`, or `roughness` for `Landform::Continents`.
    noise_parameter: f32,
    is_marble: u32,
}

struct TerrainSample {
    height: vec4<f32>,
    // The colour ramp coordinate, from 0 to 1.
    value: f32,
    // The noise that determines cloud coverage, from about -1 to 1.
    cloud_noise: f32,
}

// Returns the footprint at which continents have the six octaves that displace vertices.
fn get_vertex_footprint(shape: ShapeInputs) -> f32 {
    return 1.0 / (1.3 * shape.scale * 128.0);
}

// Returns the number of octaves, starting at `frequency`, that a pixel of `footprint` radians can
// resolve.
fn get_visible_octave_count(frequency: f32, footprint: f32) -> f32 {
    return -log2(max(2.0 * frequency * footprint, 1e-9));
}

// Returns one octave of noise with unit-length gradients, faded out where it would alias.
fn sample_octave(
    noise_table: NoiseTable,
    cell: Cell,
    frequency: f32,
    footprint: f32,
) -> vec4<f32> {
    let weight = saturate(get_visible_octave_count(frequency, footprint)) / 1.633;
    return weight * vec4(vec3(frequency), 1.0) * evaluate_perlin_cell(noise_table, cell);
}

// tanh(steepness × x) / tanh(steepness) - 1/2, where the steepness has a gradient too.
fn soft_step(x: vec4<f32>, steepness: vec4<f32>) -> vec4<f32> {
    let numerator = tanh(clamp(steepness.w * x.w, -10.0, 10.0));
    let denominator = tanh(min(steepness.w, 10.0));
    let gradient = (1.0 - numerator * numerator) * (steepness.w * x.xyz + x.w * steepness.xyz)
        - numerator * (1.0 / denominator - denominator) * steepness.xyz;
    return vec4(gradient, numerator) / denominator - with_zero_gradient(0.5);
}

fn with_zero_gradient(value: f32) -> vec4<f32> {
    return vec4(0.0, 0.0, 0.0, value);
}

fn sample_marble(
    noise_table: NoiseTable,
    shape: ShapeInputs,
    p: vec3<f32>,
    footprint: f32,
) -> TerrainSample {
    let moon = shape.noise_parameter;
    var cells: array<Cell, 6>;
    for (var i = 0u; i < 6u; i++) {
        cells[i] = load_cell(noise_table, shape.scale * f32(1u << i) * p);
    }
    var octaves: array<vec4<f32>, 6>;
    for (var i = 0u; i < 6u; i++) {
        octaves[i] = sample_octave(noise_table, cells[i], shape.scale * f32(1u << i), footprint);
    }

    let plateaus = (0.6 + 0.14 * moon) * octaves[1] + (0.2 - 0.04 * moon) * octaves[2];
    let relief = 0.05 * soft_step(octaves[0], with_zero_gradient(10.0))
        + (0.94 - 0.44 * moon)
            * soft_step(plateaus, vec4(7.0 * moon, 0.0, 0.0, 8.0 + 7.0 * moon * p.x))
        + 0.01 * soft_step(0.1 * octaves[4], with_zero_gradient(4.0))
        - with_zero_gradient(0.5);

    let band = sin(5.0 * (p.y + 0.5 * octaves[0].w)) * (0.991 + 0.009 * octaves[1].w);
    let cloud = (octaves[0].w + octaves[2].w + octaves[3].w + octaves[4].w) / 4.0;
    let veins = saturate(get_visible_octave_count(16.0 * shape.scale, footprint))
        * (sin(10.0 * (p.x + octaves[3].w)) + sin(15.0 * (p.z + octaves[3].w)));
    let grain = min(0.5 + 0.5 * (0.2 * veins + 0.2 * octaves[4].w + 0.6 * octaves[5].w), 1.0);
    let streak = max(band + 0.4, 0.0) * grain * grain;
    let darkness =
        0.1 * pow(max(0.5 + 0.5 * band, 1e-6), 20.0) + 0.7 * (0.5 + 0.5 * cloud) + 0.2 * streak;
    return TerrainSample(
        shape.relief * (0.06 * relief + with_zero_gradient(0.07)),
        1.0 - saturate(darkness),
        3.0 * cloud
    );
}

fn sample_continents(
    noise_table: NoiseTable,
    shape: ShapeInputs,
    p: vec3<f32>,
    footprint: f32,
) -> TerrainSample {
    let frequency = 1.3 * shape.scale;
    let octave_count = clamp(get_visible_octave_count(frequency, footprint), 1.0, 14.0);
    let elevation = 0.3 * vec4(vec3(frequency), 1.0)
        * fractal(noise_table, frequency * p + 0.5, octave_count, shape.noise_parameter);

    // Rotating the sample point about a noise gradient curls the clouds, and the anisotropic scale
    // stretches them east to west.
    let warp_noise = perlin(noise_table, 2.1 * p + 17.3);
    let warped_position = (p + 0.11 * cross(p, warp_noise.xyz)) * vec3(2.4, 4.6, 2.4) + 41.7;
    let cloud_noise = fractal(
        noise_table,
        warped_position,
        clamp(get_visible_octave_count(4.6, footprint), 1.0, 7.0),
        0.58
    ).w;
    return TerrainSample(0.1 * shape.relief * elevation, 0.5 + elevation.w, cloud_noise);
}

// Samples the terrain in `direction`, filtered for a pixel that spans `footprint` radians.
fn sample_terrain(
    noise_table: NoiseTable,
    shape: ShapeInputs,
    direction: vec3<f32>,
    footprint: f32,
) -> TerrainSample {
    if shape.is_marble != 0u {
        return sample_marble(noise_table, shape, direction, footprint);
    }
    return sample_continents(noise_table, shape, direction, footprint);
}

// The normal of the surface (1 + height) × direction is parallel to `direction` minus the result.
fn compute_tangent_gradient(height: vec4<f32>, direction: vec3<f32>) -> vec3<f32> {
    return (height.xyz - direction * dot(height.xyz, direction)) / (1.0 + height.w);
}

// Packs `terrain` into four channels. The tangent gradient is perpendicular to `direction`, so the
// component along `direction` stores `cloud_noise`.
fn pack_terrain(terrain: TerrainSample, direction: vec3<f32>) -> vec4<f32> {
    return vec4(
        compute_tangent_gradient(terrain.height, direction) + 0.1 * terrain.cloud_noise * direction,
        terrain.value - 0.5
    );
}
