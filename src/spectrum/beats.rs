//! Detects onsets as peaks of spectral flux: the sum of the increases of all bands between two
//! hops.

use super::analyzer::HOP_SECONDS;

const MIN_BEAT_INTERVAL_SECONDS: f32 = 0.15;
/// The factor by which a peak must exceed the average flux.
const PEAK_THRESHOLD_RATIO: f32 = 2.2;
/// Flux below this threshold is treated as noise.
const MIN_FLUX: f32 = 0.03;

#[derive(Clone, Default)]
pub(super) struct BeatDetector {
    previous_magnitudes: Vec<f32>,
    previous_flux: f32,
    was_rising: bool,
    average_flux: f32,
    max_flux: f32,
    cooldown_seconds: f32,
}

impl BeatDetector {
    /// Processes the band `powers` of one hop. Returns the beat strength if the previous hop was a
    /// beat.
    pub(super) fn detect_beat(&mut self, powers: &[f32]) -> Option<f32> {
        self.previous_magnitudes.resize(powers.len(), 0.0);
        let mut flux = 0.0;
        for (previous, power) in self.previous_magnitudes.iter_mut().zip(powers) {
            // The exponent is a compromise between amplitude, which bass dominates, and decibels,
            // which high-frequency noise dominates.
            let magnitude = power.powf(0.3);
            flux += (magnitude - *previous).max(0.0) * 32.0 / powers.len() as f32;
            *previous = magnitude;
        }

        let peak = self.previous_flux;
        let is_beat = self.was_rising
            && flux <= peak
            && self.cooldown_seconds <= 0.0
            && peak > MIN_FLUX + PEAK_THRESHOLD_RATIO * self.average_flux;
        (self.was_rising, self.previous_flux) = (flux > peak, flux);
        self.average_flux += (flux - self.average_flux) * HOP_SECONDS / 0.8;
        self.max_flux = (self.max_flux * (1.0 - HOP_SECONDS / 12.0)).max(peak);
        self.cooldown_seconds =
            if is_beat { MIN_BEAT_INTERVAL_SECONDS } else { self.cooldown_seconds - HOP_SECONDS };
        is_beat.then(|| peak / self.max_flux)
    }
}
