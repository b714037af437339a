//! Synthesised voices. Each gives its sample at a time in seconds since its note began.

use std::f32::consts::TAU;

pub const SAMPLE_RATE: u32 = 44_100;

fn sample_sine(cycles: f32) -> f32 {
    (TAU * cycles.fract()).sin()
}

/// A linear ramp over `attack`, and an exponential `release` after `duration`, all in seconds.
fn sample_envelope(time: f32, attack: f32, duration: f32, release: f32) -> f32 {
    (time / attack).min(1.0) * (-(time - duration).max(0.0) / release).exp()
}

fn sum_harmonics(cycles: f32, harmonic_count: u32, weight: impl Fn(f32) -> f32) -> f32 {
    (1..=harmonic_count).map(|n| weight(n as f32) * sample_sine(cycles * n as f32)).sum()
}

pub fn sample_bass(frequency_hz: f32, duration: f32, time: f32) -> f32 {
    sum_harmonics(frequency_hz * time, 6, |n| (-time * (n - 1.0) * 2.5).exp() / n.powf(1.4))
        * sample_envelope(time, 0.008, duration, 0.05)
        * (-0.8 * time).exp()
}

/// Strings, as three voices that are slightly detuned.
pub fn sample_pad(frequency_hz: f32, duration: f32, time: f32) -> f32 {
    [0.997, 1.0, 1.004]
        .map(|detune| sum_harmonics(frequency_hz * detune * time, 5, |n| n.powf(-1.6)))
        .iter()
        .sum::<f32>()
        * sample_envelope(time, 0.6, duration, 0.35)
}

/// A wooden flute, whose vibrato fades in over 0.5 s.
pub fn sample_flute(frequency_hz: f32, duration: f32, time: f32) -> f32 {
    let vibrato =
        0.0045 * frequency_hz / (TAU * 5.3) * sample_sine(5.3 * time) * (2.0 * time).min(1.0);
    sum_harmonics(frequency_hz * time + vibrato, 6, |n| n.powf(-1.9))
        * sample_envelope(time, 0.035, 0.92 * duration, 0.06)
}

pub fn sample_harp(frequency_hz: f32, _duration: f32, time: f32) -> f32 {
    sum_harmonics(frequency_hz * time, 9, |n| (-time * (1.8 + 1.3 * n)).exp() / n)
        * (time / 0.003).min(1.0)
}

pub fn sample_kick(time: f32) -> f32 {
    sample_sine(46.0 * time + 3.2 * (1.0 - (-32.0 * time).exp())) * (-8.0 * time).exp()
}

/// White noise with an exponential `decay` per second. `brightness`, from 0 to 1, high-passes it.
pub fn create_noise_voice(decay: f32, brightness: f32, seed: u64) -> impl FnMut(f32) -> f32 {
    let (mut random, mut previous_sample) = (fastrand::Rng::with_seed(seed), 0.0);
    move |time| {
        let white = 2.0 * random.f32() - 1.0;
        (white - brightness * std::mem::replace(&mut previous_sample, white))
            * (-decay * time).exp()
    }
}

pub fn sample_tom(time: f32) -> f32 {
    sample_sine(150.0 * time + 1.5 * (1.0 - (-25.0 * time).exp())) * (-18.0 * time).exp()
}

/// Reverberates the loop `dry` with comb filters whose tails wrap to its start. `extra_delay` is in
/// samples.
pub fn apply_reverb(dry: &[f32], extra_delay: usize) -> Vec<f32> {
    let mut wet = vec![0.0; dry.len()];
    for delay in [1687, 1951, 2293, 2579, 2903, 3331].map(|delay| delay + extra_delay) {
        let (mut delay_line, mut damped) = (vec![0.0; delay], 0.0);
        for i in dry.len() - 4 * SAMPLE_RATE as usize..2 * dry.len() {
            damped += 0.45 * (delay_line[i % delay] - damped);
            delay_line[i % delay] = dry[i % dry.len()] + 0.82 * damped;
            if i >= dry.len() {
                wet[i - dry.len()] += damped / 6.0;
            }
        }
    }
    wet
}
