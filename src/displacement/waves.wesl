// An ocean surface as a sum of travelling waves. `waves/state.rs` contains the CPU reference
// implementation and documents the constants.

import package::displacement::bindings::load_wave_row;

const VERTEX_WAVE_COUNT = 12u;
const WAVE_COUNT = 24u;
const WAVELENGTH_RATIO = 0.8;
const DIRECTION_STEP = 0.618034;
const DOMAIN_WARP = 0.14;
const SECOND_HARMONIC_WEIGHT = 0.4;
const SINE_COEFFICIENTS = vec4(6.2831853, -41.28274, 80.6, -64.0);

// The first row of each field of `WaveUniform` in `waves/state.rs`, which documents them.
const PREVIOUS_ROW = 24u;
const REMAINING_VARIANCE_ROW = 36u;
const WAKE_ROW = 42u;
const WAKE_BOUNDS_ROW = 74u;
const LONGEST_WAVE_ROW = 75u;
const FREQUENCY_STEPS_ROW = 76u;
const PACKED_WAVES_ROW = 77u;

struct WaveSum {
    height: f32,
    slope: vec2<f32>,
    // The sine of the last wave added, which warps the phase of the next wave, and its gradient.
    sine: f32,
    sine_slope: vec2<f32>,
}

fn add_wave(sum: WaveSum, wave: vec4<f32>, point: vec2<f32>) -> WaveSum {
    let x = fract(dot(wave.xy, point) + wave.z + DOMAIN_WARP * sum.sine) - 0.5;
    let xx = x * x;
    let sine = x * (SINE_COEFFICIENTS.x + xx * (SINE_COEFFICIENTS.y
        + xx * (SINE_COEFFICIENTS.z + xx * SINE_COEFFICIENTS.w)));
    let derivative = SINE_COEFFICIENTS.x + xx * (3.0 * SINE_COEFFICIENTS.y
        + xx * (5.0 * SINE_COEFFICIENTS.z + xx * (7.0 * SINE_COEFFICIENTS.w)));
    let sine_slope = derivative * (wave.xy + DOMAIN_WARP * sum.sine_slope);
    return WaveSum(
        sum.height + wave.w * (sine + SECOND_HARMONIC_WEIGHT * (sine * sine - 0.5)),
        sum.slope + wave.w * (1.0 + 2.0 * SECOND_HARMONIC_WEIGHT * sine) * sine_slope,
        sine,
        sine_slope,
    );
}

fn sum_waves(point: vec2<f32>) -> WaveSum {
    var sum: WaveSum;
    for (var i = 0u; i < VERTEX_WAVE_COUNT; i++) {
        sum = add_wave(sum, load_wave_row(i), point);
    }
    return sum;
}

fn compute_previous_height(point: vec2<f32>) -> f32 {
    var sum: WaveSum;
    @if(PREPASS_PIPELINE && MOTION_VECTOR_PREPASS) {
        for (var i = 0u; i < VERTEX_WAVE_COUNT; i++) {
            sum = add_wave(sum, load_wave_row(PREVIOUS_ROW + i), point);
        }
    }
    return sum.height;
}
