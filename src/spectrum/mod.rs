//! Audio analysis: frequency bands, loudness and beats.

mod analyzer;
mod beats;
#[cfg(feature = "audio")]
mod track;

#[cfg(feature = "audio")]
pub use track::{Music, MusicError, Track, TrackTemplate};

use std::ops::Range;

use bevy::prelude::*;

use crate::{core, core::ShadeboxSystems};
use analyzer::{Analyzer, HOP_SECONDS};
use beats::BeatDetector;

/// The dynamic range between level 0 and level 1, in decibels.
const DYNAMIC_RANGE_DB: f32 = 60.0;
/// The Nyquist frequency of the highest supported sample rate.
const MAX_FREQUENCY_HZ: f32 = 768_000.0;
/// Samples arrive in bursts, so only a gap longer than this timeout is treated as silence.
const SILENCE_TIMEOUT_SECONDS: f32 = 0.2;
/// After this much silence the beat detector has settled, and analysis stops.
const REST_TIMEOUT_SECONDS: f32 = 60.0;

/// The levels of an audio signal in logarithmically spaced frequency bands.
///
/// A `Track` on the same entity supplies the samples. Without one, [`push`](Self::push) samples
/// from any source. A level is 1 for a full-scale sine and 0 at 60 dB below that. Levels are
/// independent of the frame rate, the sample rate and the channel count, and decay to zero when the
/// signal stops.
#[derive(Component, Reflect, Clone)]
#[reflect(Component, Default, Clone)]
pub struct Spectrum {
    /// The number of bands, up to 512. Default: 32.
    #[reflect(@1..=128_usize)]
    pub band_count: usize,
    /// The lower edge of the first band, in Hz. Default: 30.
    #[reflect(@10.0..=500.0_f32)]
    #[doc(alias = "min_frequency")]
    pub lowest_hz: f32,
    /// The upper edge of the last band, in Hz. Default: 16,000.
    #[reflect(@1000.0..=22000.0_f32)]
    #[doc(alias = "max_frequency")]
    pub highest_hz: f32,
    /// The time constant of a rising level, in seconds. Default: 0.02.
    #[reflect(@0.0..=1.0_f32)]
    pub attack: f32,
    /// The time constant of a falling level, in seconds. Default: 0.2.
    #[reflect(@0.0..=2.0_f32)]
    pub release: f32,
    /// The analysis state, which `push` and the level accessors need. The plugin's updates to it do
    /// not mark the component as changed.
    #[reflect(ignore)]
    #[doc(hidden)]
    pub heard: SpectrumState,
}

/// The analysis state of a [`Spectrum`].
#[derive(Clone, Default)]
#[doc(hidden)]
pub struct SpectrumState {
    analyzer: Analyzer,
    detector: BeatDetector,
    bands: Vec<f32>,
    loudness: f32,
    beats: Vec<f32>,
    /// The time since the last samples were pushed.
    idle_seconds: f32,
    /// The part of `idle_seconds` past the timeout that is not yet processed as silence.
    pending_silence_seconds: f32,
}

impl Default for Spectrum {
    fn default() -> Self {
        Self {
            band_count: 32,
            lowest_hz: 30.0,
            highest_hz: 16_000.0,
            attack: 0.02,
            release: 0.2,
            heard: default(),
        }
    }
}

impl Spectrum {
    /// Each band's level, from bass to treble. Empty before the first update.
    pub fn bands(&self) -> &[f32] {
        &self.heard.bands
    }

    /// The frequency range of the band with index `band`, in Hz.
    pub fn band_hz(&self, band: usize) -> Range<f32> {
        let Range { start: min_hz, end: max_hz } = self.get_clamped_range();
        let get_edge_hz = |band: usize| {
            min_hz * (max_hz / min_hz).powf(band as f32 / self.get_clamped_band_count() as f32)
        };
        get_edge_hz(band)..get_edge_hz(band + 1)
    }

    /// The maximum level of the bands that overlap the frequency range `hz`.
    pub fn level(&self, hz: Range<f32>) -> f32 {
        let Range { start: min_hz, end: max_hz } = self.get_clamped_range();
        let hz_to_band = |hz: f32| (hz / min_hz).log(max_hz / min_hz) * self.bands().len() as f32;
        let (first, end) = (hz_to_band(hz.start) as usize, hz_to_band(hz.end).ceil() as usize);
        self.bands().iter().take(end).skip(first).copied().fold(0.0, f32::max)
    }

    /// The level of the total power over all frequencies.
    pub fn loudness(&self) -> f32 {
        self.heard.loudness
    }

    /// Analyses interleaved `samples` in the range −1 to 1. Push them as they are played.
    ///
    /// `samples` may have any length. The call is ignored if `channels` is 0 or above 64, or if
    /// `sample_rate` is outside 1 kHz to 1.5 MHz.
    pub fn push(&mut self, mut samples: &[f32], channels: u16, sample_rate: u32) {
        if !(1..=64).contains(&channels)
            || !(1000..=1_536_000).contains(&sample_rate)
            || samples.is_empty()
        {
            return;
        }
        (self.heard.idle_seconds, self.heard.pending_silence_seconds) = (0.0, 0.0);
        self.heard.analyzer.set_format(channels.into(), sample_rate);
        let mut bands = Vec::new();
        while self.heard.analyzer.fill_hop(&mut samples) {
            if bands.is_empty() {
                bands.extend((0..self.get_clamped_band_count()).map(|band| self.band_hz(band)));
            }
            let (total_power, powers) = self.heard.analyzer.compute_powers(&bands);
            self.process_hop(total_power, &powers);
        }
    }

    /// Returns the analysed frequency range in Hz. NaN maps to the lower limit.
    fn get_clamped_range(&self) -> Range<f32> {
        let min_hz = MAX_FREQUENCY_HZ.min(self.lowest_hz.max(1.0));
        min_hz..MAX_FREQUENCY_HZ.min(self.highest_hz.max(min_hz))
    }

    fn get_clamped_band_count(&self) -> usize {
        self.band_count.clamp(1, 512)
    }

    /// Updates the levels and the beat detector from the powers of one hop.
    fn process_hop(&mut self, total_power: f32, powers: &[f32]) {
        let power_to_level =
            |power: f32| (1.0 + 10.0 * power.log10() / DYNAMIC_RANGE_DB).clamp(0.0, 1.0);
        let [attack, release] = [self.attack, self.release]
            .map(|time_constant| 1.0 - (-HOP_SECONDS / time_constant.max(0.0)).exp());
        let smooth_level = |level: &mut f32, target: f32| {
            *level += (target - *level) * if target > *level { attack } else { release };
            if target == 0.0 && *level < 1e-3 {
                *level = 0.0;
            }
        };
        let state = &mut self.heard;
        state.bands.resize(powers.len(), 0.0);
        state
            .bands
            .iter_mut()
            .zip(powers)
            .for_each(|(band, &power)| smooth_level(band, power_to_level(power)));
        smooth_level(&mut state.loudness, power_to_level(total_power));
        state.beats.extend(state.detector.detect_beat(powers));
    }

    /// Advances the idle time by `delta_seconds`, and processes silent hops once it exceeds
    /// `SILENCE_TIMEOUT_SECONDS`.
    fn advance_silence(&mut self, delta_seconds: f32) {
        let state = &mut self.heard;
        state.pending_silence_seconds += (state.idle_seconds + delta_seconds
            - SILENCE_TIMEOUT_SECONDS)
            .clamp(0.0, delta_seconds);
        state.idle_seconds += delta_seconds;
        let is_at_rest = state.loudness == 0.0 && state.bands.iter().all(|&level| level == 0.0);
        if is_at_rest && state.idle_seconds > REST_TIMEOUT_SECONDS {
            state.pending_silence_seconds = 0.0;
            let band_count = self.get_clamped_band_count();
            self.heard.bands.resize(band_count, 0.0);
        }
        while self.heard.pending_silence_seconds >= HOP_SECONDS {
            self.heard.pending_silence_seconds -= HOP_SECONDS;
            self.heard.analyzer.clear();
            self.process_hop(0.0, &vec![0.0; self.get_clamped_band_count()]);
        }
    }
}

/// An onset: a sudden increase in level, such as a drum hit or an accent.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct Beat {
    /// The entity whose [`Spectrum`] detected the beat.
    pub spectrum: Entity,
    /// The strength from 0 to 1, relative to the strongest beat of the last several seconds.
    pub strength: f32,
}

/// Updates every [`Spectrum`], writes [`Beat`]s, and with the `audio` feature plays `Track`s.
#[derive(Default)]
pub struct SpectrumPlugin;

impl Plugin for SpectrumPlugin {
    fn build(&self, app: &mut App) {
        core::add_core(app);
        app.add_message::<Beat>();
        app.add_systems(
            PreUpdate,
            update_spectra.run_if(any_with_component::<Spectrum>).in_set(ShadeboxSystems::Listen),
        );
        #[cfg(feature = "audio")]
        track::build(app);
    }
}

fn update_spectra(
    mut spectra: Query<(Entity, &mut Spectrum)>,
    mut beats: MessageWriter<Beat>,
    time: Res<Time<Real>>,
) {
    for (entity, mut spectrum) in &mut spectra {
        let spectrum = spectrum.bypass_change_detection();
        // The delta is clamped so that one long frame does not trigger the silence timeout.
        spectrum.advance_silence(time.delta_secs().min(0.5 * SILENCE_TIMEOUT_SECONDS));
        beats.write_batch(
            spectrum.heard.beats.drain(..).map(|strength| Beat { spectrum: entity, strength }),
        );
    }
}
