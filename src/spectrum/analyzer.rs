//! Short-time Fourier analysis: converts samples to power per frequency band.

use std::{f32::consts::PI, ops::Range, sync::Arc};

use realfft::{RealFftPlanner, RealToComplex, num_complex::Complex};

/// The time between analyses. It is fixed, so that the frame rate does not change the result.
pub(super) const HOP_SECONDS: f32 = 1.0 / HOPS_PER_SECOND as f32;
const HOPS_PER_SECOND: u32 = 75;
/// The window length. It is a duration, so that the bin width is the same at any sample rate.
pub(super) const WINDOW_SECONDS: f32 = 0.08;

#[derive(Clone, Default)]
pub(super) struct Analyzer {
    channel_count: usize,
    sample_rate: u32,
    /// The interleaved samples of the last complete hop's window, followed by those received since.
    buffer: Vec<f32>,
    /// Progress towards the next hop, in samples times `HOPS_PER_SECOND`.
    hop_progress: usize,
    window: Vec<f32>,
    fft: Option<Fft>,
}

/// An FFT plan and its buffers.
#[derive(Clone)]
struct Fft {
    plan: Arc<dyn RealToComplex<f32>>,
    input: Vec<f32>,
    bins: Vec<Complex<f32>>,
    scratch: Vec<Complex<f32>>,
}

impl Fft {
    fn new(length: usize) -> Self {
        let plan = RealFftPlanner::new().plan_fft_forward(length);
        Self {
            input: plan.make_input_vec(),
            bins: plan.make_output_vec(),
            scratch: plan.make_scratch_vec(),
            plan,
        }
    }
}

impl Analyzer {
    pub(super) fn set_format(&mut self, channel_count: usize, sample_rate: u32) {
        if (channel_count, sample_rate) == (self.channel_count, self.sample_rate) {
            return;
        }
        if channel_count != self.channel_count {
            self.buffer.clear();
        }
        let length = (sample_rate as f32 * WINDOW_SECONDS / 2.0).round() as usize * 2;
        // A Hann window, scaled so that the bins of a full-scale sine sum to a power of 1.
        let gain = (32.0_f32 / 3.0).sqrt() / length as f32;
        self.window =
            (0..length).map(|i| gain * (PI * i as f32 / length as f32).sin().powi(2)).collect();
        self.fft = Some(Fft::new(length));
        (self.channel_count, self.sample_rate) = (channel_count, sample_rate);
    }

    pub(super) fn clear(&mut self) {
        self.buffer.clear();
    }

    /// Consumes `samples` up to the end of the current hop, and returns whether the hop is
    /// complete.
    pub(super) fn fill_hop(&mut self, samples: &mut &[f32]) -> bool {
        let hop_length = self.sample_rate as usize * self.channel_count;
        let missing_count =
            hop_length.saturating_sub(self.hop_progress).div_ceil(HOPS_PER_SECOND as usize);
        let (consumed, remaining) = samples.split_at(missing_count.min(samples.len()));
        *samples = remaining;
        self.buffer.extend(
            consumed
                .iter()
                .map(|&sample| if sample.is_finite() { sample.clamp(-16.0, 16.0) } else { 0.0 }),
        );
        self.hop_progress += consumed.len() * HOPS_PER_SECOND as usize;
        let is_complete = self.hop_progress >= hop_length;
        self.hop_progress %= hop_length;
        if is_complete {
            let excess_frame_count =
                (self.buffer.len() / self.channel_count).saturating_sub(self.window.len());
            self.buffer.drain(..excess_frame_count * self.channel_count);
        }
        is_complete
    }

    /// Computes the total power, and the power in each of `bands`, which are ranges in Hz.
    ///
    /// Each power is the maximum over the channels. A downmix would attenuate a signal that is
    /// present in only some channels, and cancel one that is out of phase.
    pub(super) fn compute_powers(&mut self, bands: &[Range<f32>]) -> (f32, Vec<f32>) {
        let (mut total_power, mut powers) = (0.0_f32, vec![0.0_f32; bands.len()]);
        let Some(Fft { plan, input, bins, scratch }) = &mut self.fft else {
            return (total_power, powers);
        };
        let bins_per_hz = self.window.len() as f32 / self.sample_rate as f32;
        for channel in 0..self.channel_count {
            let frames = self.buffer.chunks_exact(self.channel_count);
            let (padding, signal) = input.split_at_mut(self.window.len() - frames.len());
            padding.fill(0.0);
            for ((windowed_sample, weight), frame) in
                signal.iter_mut().zip(&self.window[padding.len()..]).zip(frames)
            {
                *windowed_sample = weight * frame[channel];
            }
            plan.process_with_scratch(input, bins, scratch)
                .expect("the buffer lengths match the FFT plan");
            // The first two bins contain any DC offset, which is inaudible.
            total_power = total_power.max(bins.iter().skip(2).map(|bin| bin.norm_sqr()).sum());
            for (power, hz) in powers.iter_mut().zip(bands) {
                let (start, end) = (hz.start * bins_per_hz + 0.5, hz.end * bins_per_hz + 0.5);
                let overlapping_bins =
                    bins.iter().enumerate().take(end as usize + 1).skip(start as usize);
                let weighted_powers = overlapping_bins.map(|(i, bin)| {
                    bin.norm_sqr() * (end.min(i as f32 + 1.0) - start.max(i as f32))
                });
                *power = power.max(weighted_powers.sum());
            }
        }
        (total_power, powers)
    }
}
