//! A playback session: continuous playback of a clip from a start position, through any loops, to
//! its end.
//!
//! The audio output and the analysis each decode a separate copy of the session. Both count frames
//! from the start of the session, so one frame index synchronizes them at any speed and in any loop
//! iteration.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use bevy::{audio::Decodable, prelude::*};

use super::{decoder::SampleDecoder, music::Music};

#[derive(Asset, TypePath, Clone)]
pub(super) struct PlaybackSession {
    pub(super) music: Music,
    pub(super) start: Duration,
    pub(super) looping: Arc<AtomicBool>,
    /// The number of frames sent to the output device.
    pub(super) output_frame_count: Arc<AtomicU64>,
}

pub(super) struct SampleStream {
    session: PlaybackSession,
    /// Created lazily, because seeking can be slow and streams are constructed on the main thread.
    decoder: Option<Option<SampleDecoder>>,
    sample_count: u64,
    is_output: bool,
    /// The session frames at which the clip has looped.
    pub(super) loop_start_frames: Vec<u64>,
}

impl SampleStream {
    pub(super) fn new(session: PlaybackSession, is_output: bool) -> Self {
        Self { session, decoder: None, sample_count: 0, is_output, loop_start_frames: Vec::new() }
    }
}

impl Iterator for SampleStream {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let PlaybackSession { music, start, looping, output_frame_count } = &self.session;
        let channel_count = u64::from(music.channels.get());
        let decoder = self.decoder.get_or_insert_with(|| music.decode_from(*start));
        let mut sample = decoder.as_mut().and_then(Iterator::next);
        if sample.is_none() && looping.load(Relaxed) {
            *decoder = music.decode_from(Duration::ZERO);
            sample = decoder.as_mut()?.next();
            if !self.is_output {
                self.loop_start_frames.push(self.sample_count / channel_count);
            }
        }
        self.sample_count += u64::from(sample.is_some());
        if self.is_output && self.sample_count.is_multiple_of(256) {
            output_frame_count.store(self.sample_count / channel_count, Relaxed);
        }
        sample
    }
}

impl rodio::Source for SampleStream {
    fn current_span_len(&self) -> Option<usize> {
        // Rodio applies a change of speed only at the start of a span.
        Some(512 * usize::from(self.session.music.channels.get()))
    }

    fn channels(&self) -> rodio::ChannelCount {
        self.session.music.channels
    }

    fn sample_rate(&self) -> rodio::SampleRate {
        self.session.music.sample_rate
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}

impl Decodable for PlaybackSession {
    type Decoder = SampleStream;

    fn decoder(&self) -> SampleStream {
        SampleStream::new(self.clone(), true)
    }
}
