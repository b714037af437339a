//! Decodes slightly ahead of playback, off the main thread, and pushes the samples to the spectrum.

use std::{collections::VecDeque, time::Duration};

use bevy::tasks::{AsyncComputeTaskPool, Task, futures::check_ready};

use super::stream::{PlaybackSession, SampleStream};
use crate::spectrum::Spectrum;

/// The maximum duration of audio that one update analyses. After a longer stall, the older samples
/// are skipped.
const MAX_CATCH_UP_SECONDS: f64 = 1.0;

pub(super) struct AnalysisDecoder {
    pub(super) session: PlaybackSession,
    state: DecodeState,
    /// Decoded samples that are not yet analysed, starting at frame `analyzed_frame_count`.
    buffer: VecDeque<f32>,
    analyzed_frame_count: u64,
    target_frame_count: u64,
    loop_start_frames: VecDeque<u64>,
}

enum DecodeState {
    Idle(Box<SampleStream>),
    Busy(Task<(Box<SampleStream>, Vec<f32>, bool)>),
    Ended,
}

impl AnalysisDecoder {
    pub(super) fn new(session: PlaybackSession) -> Self {
        let state = DecodeState::Idle(Box::new(SampleStream::new(session.clone(), false)));
        Self {
            session,
            state,
            buffer: VecDeque::new(),
            analyzed_frame_count: 0,
            target_frame_count: 1,
            loop_start_frames: VecDeque::new(),
        }
    }

    pub(super) fn get_sample_rate(&self) -> f64 {
        self.session.music.sample_rate.get().into()
    }

    fn get_channel_count(&self) -> usize {
        self.session.music.channels.get().into()
    }

    fn get_decoded_frame_count(&self) -> u64 {
        self.analyzed_frame_count + (self.buffer.len() / self.get_channel_count()) as u64
    }

    /// Returns the length of the session in frames, once its end has been decoded.
    pub(super) fn get_end_frame(&self) -> Option<u64> {
        matches!(self.state, DecodeState::Ended).then(|| self.get_decoded_frame_count())
    }

    pub(super) fn has_loop_start_after(&self, frame: f64) -> bool {
        self.loop_start_frames.back().is_some_and(|&loop_start| loop_start as f64 > frame)
    }

    pub(super) fn is_buffering(&self) -> bool {
        self.get_end_frame().is_none() && self.get_decoded_frame_count() < self.target_frame_count
    }

    /// Converts a `frame` of the session to a position in the clip.
    pub(super) fn frame_to_position(&mut self, frame: f64) -> Duration {
        while self.loop_start_frames.get(1).is_some_and(|&loop_start| loop_start as f64 <= frame) {
            self.loop_start_frames.pop_front();
        }
        match self.loop_start_frames.front().filter(|&&loop_start| loop_start as f64 <= frame) {
            Some(&loop_start) => {
                Duration::from_secs_f64((frame - loop_start as f64) / self.get_sample_rate())
            }
            None => self
                .session
                .start
                .saturating_add(Duration::from_secs_f64(frame / self.get_sample_rate())),
        }
    }

    /// Pushes the session's samples up to `frame` to `spectrum`, with the sample rate scaled by
    /// `speed`.
    pub(super) fn push_to_spectrum(&mut self, spectrum: &mut Spectrum, frame: f64, speed: f32) {
        self.target_frame_count = self.target_frame_count.max(frame as u64);
        self.advance_decoding();
        let channel_count = self.get_channel_count();
        let playback_rate = self.get_sample_rate() * f64::from(speed);
        let frame_count =
            self.target_frame_count.min(self.get_decoded_frame_count()) - self.analyzed_frame_count;
        let samples = &self.buffer.make_contiguous()[..frame_count as usize * channel_count];
        let skipped_count = samples
            .len()
            .saturating_sub((MAX_CATCH_UP_SECONDS * playback_rate) as usize * channel_count);
        spectrum.push(
            &samples[skipped_count..],
            channel_count as u16,
            playback_rate.round() as u32,
        );
        self.buffer.drain(..frame_count as usize * channel_count);
        self.analyzed_frame_count += frame_count;
    }

    fn advance_decoding(&mut self) {
        if let DecodeState::Busy(task) = &mut self.state
            && let Some((mut stream, samples, has_ended)) = check_ready(task)
        {
            self.buffer.extend(samples);
            self.loop_start_frames.extend(stream.loop_start_frames.drain(..));
            self.state = if has_ended { DecodeState::Ended } else { DecodeState::Idle(stream) };
        }
        let frames_per_second = self.get_sample_rate() as usize;
        let needs_samples =
            self.get_decoded_frame_count() < self.target_frame_count + frames_per_second as u64;
        self.state = match std::mem::replace(&mut self.state, DecodeState::Ended) {
            DecodeState::Idle(mut stream) if needs_samples => {
                let sample_count = frames_per_second * self.get_channel_count();
                DecodeState::Busy(AsyncComputeTaskPool::get().spawn(async move {
                    let samples: Vec<_> = stream.by_ref().take(sample_count).collect();
                    let has_ended = samples.len() < sample_count;
                    (stream, samples, has_ended)
                }))
            }
            other => other,
        };
    }
}
