//! Decodes a file in memory to interleaved samples, with `symphonia`.
//!
//! Enabling `rodio`'s decoder features instead would replace the decoders that Bevy's own
//! `AudioSource` uses.

use std::{io::Cursor, sync::Arc, time::Duration};

use symphonia::core::{
    codecs::audio::AudioDecoder,
    errors::Error,
    formats::{FormatReader, SeekMode, SeekTo, TrackType, probe::Hint},
    io::MediaSourceStream,
    units::{Time, TimeBase, Timestamp},
};

/// A seek starts this far before its target, because a codec's first packets after a seek lack the
/// packets that they overlap.
const SEEK_PREROLL: Duration = Duration::from_millis(200);
/// Corrupt packets are skipped. This many in a row end the stream.
const MAX_CONSECUTIVE_ERRORS: u32 = 32;

#[derive(Clone)]
pub(super) struct SharedBytes(pub(super) Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub(super) struct SampleDecoder {
    reader: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track_id: u32,
    time_base: Option<TimeBase>,
    pub(super) duration: Option<Duration>,
    /// The channel count and sample rate of the first packet. Packets that differ are skipped.
    pub(super) format: Option<(usize, u32)>,
    /// The current packet's samples, the index of the next one, and the packet's end time.
    samples: Vec<f32>,
    next_index: usize,
    packet_end: Timestamp,
}

impl SampleDecoder {
    pub(super) fn new(bytes: SharedBytes) -> Result<Self, Error> {
        let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
        let reader = symphonia::default::get_probe().probe(
            &Hint::new(),
            source,
            Default::default(),
            Default::default(),
        )?;
        let no_audio = || Error::Unsupported("the file has no audio track");
        let track = reader.default_track(TrackType::Audio).ok_or_else(no_audio)?;
        let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio());
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(parameters.ok_or_else(no_audio)?, &Default::default())?;
        let (track_id, time_base) = (track.id, track.time_base);
        let duration = time_base.zip(track.duration).and_then(|(time_base, duration)| {
            Duration::try_from_secs_f64(time_base.calc_duration(duration)?.as_secs_f64()).ok()
        });
        Ok(Self {
            reader,
            decoder,
            track_id,
            time_base,
            duration: duration.filter(|duration| !duration.is_zero()),
            format: None,
            samples: Vec::new(),
            next_index: 0,
            packet_end: Timestamp::ZERO,
        })
    }

    /// Moves to the frame at `position`. Returns `None` if that is past the end.
    pub(super) fn seek(&mut self, position: Duration) -> Option<()> {
        if position > SEEK_PREROLL {
            let time = Time::try_from_nanos_u128((position - SEEK_PREROLL).as_nanos())?;
            let target = SeekTo::Time { time, track_id: Some(self.track_id) };
            self.reader.seek(SeekMode::Accurate, target).ok()?;
            self.decoder.reset();
        }
        loop {
            self.decode_packet()?;
            let end_seconds = self.time_base?.calc_time(self.packet_end)?.as_secs_f64();
            let (channel_count, sample_rate) = self.format?;
            let remaining_frames = (end_seconds - position.as_secs_f64()) * f64::from(sample_rate);
            let remaining_samples = remaining_frames.round() as usize * channel_count;
            if remaining_samples > 0 {
                self.next_index = self.samples.len().saturating_sub(remaining_samples);
                return Some(());
            }
        }
    }

    /// Decodes the next packet that has samples. Returns `None` at the end of the stream.
    fn decode_packet(&mut self) -> Option<()> {
        let mut error_count = 0;
        while error_count < MAX_CONSECUTIVE_ERRORS {
            let packet = self.reader.next_packet().ok()??;
            if packet.track_id != self.track_id {
                continue;
            }
            let Ok(audio) = self.decoder.decode(&packet) else {
                error_count += 1;
                continue;
            };
            let format = (audio.spec().channels().count(), audio.spec().rate());
            if !audio.is_empty() && *self.format.get_or_insert(format) == format {
                audio.copy_to_vec_interleaved(&mut self.samples);
                self.next_index = 0;
                self.packet_end =
                    packet.pts.saturating_add(packet.trim_start).saturating_add(packet.dur);
                return Some(());
            }
        }
        None
    }
}

impl Iterator for SampleDecoder {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.next_index == self.samples.len() {
            self.decode_packet()?;
        }
        self.next_index += 1;
        Some(self.samples[self.next_index - 1])
    }
}
