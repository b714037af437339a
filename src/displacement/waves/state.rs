//! The animation state of each [`Waves`] asset, and the CPU reference implementation of
//! `waves.wesl`.
//!
//! The surface is a sum of sine waves of decreasing wavelength. Each wave warps the phase of the
//! next, which hides the grid pattern of plain sines while the analytic slope stays exact.

use std::f32::consts::TAU;

use bevy::{platform::collections::HashMap, prelude::*};
use bytemuck::{Pod, Zeroable};

use super::Waves;
use crate::{core::MAX_SETTING_MAGNITUDE, spectrum::Spectrum};

/// The number of waves that displace vertices. The rest affect only `WaveMaterial`'s normals.
pub(super) const VERTEX_WAVE_COUNT: usize = 12;
const WAVE_COUNT: usize = 24;
/// The ratio of each wave's wavelength and amplitude to those of the previous wave.
pub(super) const WAVELENGTH_RATIO: f32 = 0.8;
/// The maximum phase shift that a wave applies to the next, in cycles.
const DOMAIN_WARP: f32 = 0.14;
/// The step of the sequence of wave directions. The golden ratio keeps any two apart.
const DIRECTION_STEP: f32 = 0.618_034;
/// The weight of the second harmonic, which sharpens crests and widens troughs.
pub(super) const SECOND_HARMONIC_WEIGHT: f32 = 0.4;

/// The coefficients of the odd powers of x in a polynomial approximation of sin(2πx), for x within
/// ±½. The polynomial is cheaper than `sin`, and gives the same result on every GPU.
const SINE_COEFFICIENTS: Vec4 = Vec4::new(TAU, -41.282_74, 80.6, -64.0);

pub(in crate::displacement) const MAX_WAKE_POINT_COUNT: usize = 32;

const GRAVITY: f32 = 9.81;
const MIN_FREQUENCY_HZ: f32 = 30.0;
const MAX_FREQUENCY_HZ: f32 = 16_000.0;

/// The shader data of a [`Waves`] asset for one frame.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(in crate::displacement) struct WaveUniform {
    /// Per wave: the spatial frequency along x and z in cycles per unit, the phase in cycles, and
    /// the amplitude.
    waves: [Vec4; WAVE_COUNT],
    /// The vertex waves of the previous frame.
    previous: [Vec4; VERTEX_WAVE_COUNT],
    /// Per wave: the sum of the slope variances of all shorter waves.
    remaining_variance: [f32; WAVE_COUNT],
    /// The points of the wake trails: x, z, half-width and strength. A point with zero half-width
    /// separates two trails.
    pub(in crate::displacement) wake: [Vec4; MAX_WAKE_POINT_COUNT],
    /// The centre and radius of the bounding circle of the trails, and the point count.
    pub(in crate::displacement) wake_bounds: Vec4,
    /// The longest wave's spatial frequency along x and z, and its maximum amplitude.
    longest_wave: Vec4,
    /// The two complex factors that give each wave's spatial frequency from the previous one's.
    frequency_steps: Vec4,
    /// Per wave: its phase, plus its fraction of its maximum amplitude as an integer up to 1,023.
    /// With the two fields above, this lets a pixel load four waves at a time.
    packed_waves: [f32; WAVE_COUNT],
}

impl WaveUniform {
    /// Returns the height at `point` and its derivatives along x and z.
    pub(in crate::displacement) fn sample_height_and_slope(&self, point: Vec2) -> (f32, Vec2) {
        let (mut height, mut slope) = (0.0, Vec2::ZERO);
        let (mut sine, mut sine_slope) = (0.0, Vec2::ZERO);
        for wave in &self.waves[..VERTEX_WAVE_COUNT] {
            let x = (wave.xy().dot(point) + wave.z + DOMAIN_WARP * sine).rem_euclid(1.0) - 0.5;
            let powers = Vec4::new(1.0, x * x, x.powi(4), x.powi(6));
            sine = x * SINE_COEFFICIENTS.dot(powers);
            sine_slope = (SINE_COEFFICIENTS * Vec4::new(1.0, 3.0, 5.0, 7.0)).dot(powers)
                * (wave.xy() + DOMAIN_WARP * sine_slope);
            height += wave.w * (sine + SECOND_HARMONIC_WEIGHT * (sine * sine - 0.5));
            slope += wave.w * (1.0 + 2.0 * SECOND_HARMONIC_WEIGHT * sine) * sine_slope;
        }
        (height, slope)
    }

    /// Whether all amplitudes are zero and there is no wake, so that the surface renders the same
    /// in every frame.
    pub(in crate::displacement) fn is_flat(&self) -> bool {
        self.wake_bounds.w == 0.0
            && self.waves.iter().chain(&self.previous).all(|wave| wave.w == 0.0)
    }
}

pub(in crate::displacement) struct WaveState {
    /// In cycles. They are integrated frame by frame, so that neither a long uptime nor a change of
    /// speed causes a discontinuity.
    phases: [f64; WAVE_COUNT],
    levels: [f32; WAVE_COUNT],
    pub(in crate::displacement) uniform: WaveUniform,
}

impl WaveState {
    fn new() -> Self {
        Self {
            phases: std::array::from_fn(|i| (i * i) as f64 * 0.414),
            levels: [0.0; WAVE_COUNT],
            uniform: WaveUniform::zeroed(),
        }
    }

    /// Advances the state by `delta_seconds`. `get_level` returns the spectrum level between two
    /// frequencies in Hz.
    fn advance(&mut self, waves: &Waves, delta_seconds: f32, get_level: impl Fn(f32, f32) -> f32) {
        let is_first_frame = self.uniform == WaveUniform::zeroed();
        self.uniform.previous.copy_from_slice(&self.uniform.waves[..VERTEX_WAVE_COUNT]);
        let Waves { amplitude, wavelength, speed, spread, resting_swell, inertia, .. } = *waves;
        let values = [amplitude, wavelength, speed, spread, resting_swell, inertia];
        // An invalid value would stay in the integrated phases, so the surface holds still instead.
        if !values.iter().all(|value| value.abs() <= MAX_SETTING_MAGNITUDE) {
            return;
        }
        for i in 0..WAVE_COUNT {
            let scale = WAVELENGTH_RATIO.powi(i as i32);
            let wavelength = waves.wavelength.max(1e-3) * scale;
            let frequency_hz = (GRAVITY / (TAU * wavelength)).sqrt() * waves.speed;
            self.phases[i] =
                (self.phases[i] - f64::from(frequency_hz * delta_seconds)).rem_euclid(1.0);

            // The vertex waves span the whole spectrum, and the ripples reuse its top third.
            let band = if i < VERTEX_WAVE_COUNT { i } else { VERTEX_WAVE_COUNT - 1 - i % 4 } as f32;
            let get_edge_hz = |band: f32| {
                MIN_FREQUENCY_HZ
                    * (MAX_FREQUENCY_HZ / MIN_FREQUENCY_HZ).powf(band / VERTEX_WAVE_COUNT as f32)
            };
            // The gain compensates for the lower level of music at high frequencies.
            let target = (get_level(get_edge_hz(band), get_edge_hz(band + 1.0)).powi(2)
                * (1.3 + 0.12 * band))
                .min(1.0);
            let level = &mut self.levels[i];
            level.smooth_nudge(
                &target,
                1.0 / (waves.inertia * scale.sqrt()).max(1e-4),
                delta_seconds,
            );
            if target == 0.0 && *level < 1e-3 {
                *level = 0.0;
            }

            let deviation = (i as f32 * DIRECTION_STEP + 0.5).fract() * 2.0 - 1.0;
            let wave_vector =
                Rot2::radians(deviation * waves.spread) * *waves.direction / wavelength;
            let fraction = resting_swell.clamp(0.0, 1.0).lerp(1.0, *level);
            let phase = self.phases[i] as f32;
            self.uniform.waves[i] = wave_vector.extend(phase).extend(amplitude * scale * fraction);
            self.uniform.packed_waves[i] = (1023.0 * fraction).round() + phase.min(0.9999);
        }
        let WaveUniform { waves: rows, remaining_variance, .. } = &mut self.uniform;
        let mut cumulative_variance = 0.0;
        for (wave, remaining) in rows.iter().zip(remaining_variance).rev() {
            *remaining = cumulative_variance;
            cumulative_variance += 0.25 * (TAU * wave.xy().length() * wave.w).powi(2);
        }
        self.uniform.longest_wave = self.uniform.waves[0].with_z(amplitude);
        let [step, wrapped_step] = [DIRECTION_STEP, DIRECTION_STEP - 1.0]
            .map(|step| Vec2::from_angle(2.0 * step * spread) / WAVELENGTH_RATIO);
        self.uniform.frequency_steps = (step, wrapped_step).into();
        if is_first_frame {
            self.uniform.previous.copy_from_slice(&self.uniform.waves[..VERTEX_WAVE_COUNT]);
        }
    }
}

#[derive(Resource, Default)]
pub(in crate::displacement) struct WaveStates(
    pub(in crate::displacement) HashMap<AssetId<Waves>, WaveState>,
);

/// Returns the maximum level, between two frequencies in Hz, of the spectra that drive `waves`.
fn create_level_getter<'a>(
    waves: &'a Waves,
    spectra: &'a Query<&Spectrum>,
) -> impl Fn(f32, f32) -> f32 + 'a {
    move |low_hz, high_hz| {
        let get_level = |spectrum: &Spectrum| spectrum.level(low_hz..high_hz);
        match waves.spectrum {
            Some(entity) => spectra.get(entity).map_or(0.0, get_level),
            None => spectra.iter().map(get_level).fold(0.0, f32::max),
        }
    }
}

pub(super) fn advance_wave_states(
    mut states: ResMut<WaveStates>,
    assets: Res<Assets<Waves>>,
    spectra: Query<&Spectrum>,
    time: Res<Time>,
) {
    states.0.retain(|id, _| assets.contains(*id));
    for (id, waves) in assets.iter() {
        let state = states.0.entry(id).or_insert_with(WaveState::new);
        state.advance(waves, time.delta_secs(), create_level_getter(waves, &spectra));
    }
}

/// Creates the states of assets that were added, or first used, after [`advance_wave_states`] ran.
pub(super) fn add_missing_wave_states(mut states: ResMut<WaveStates>, assets: Res<Assets<Waves>>) {
    for (id, waves) in assets.iter() {
        states.0.entry(id).or_insert_with(|| {
            let mut state = WaveState::new();
            state.advance(waves, 0.0, |_, _| 0.0);
            state
        });
    }
}

/// A sea that is spawned later then starts from rest, and not with the last sea's waves and wakes.
pub(super) fn clear_wave_states(mut states: ResMut<WaveStates>) {
    if !states.0.is_empty() {
        states.0.clear();
    }
}
