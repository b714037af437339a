use std::{num::NonZero, sync::Arc, time::Duration};

use bevy::{
    asset::{AssetLoader, LoadContext, io::Reader},
    prelude::*,
};

use super::decoder::{SampleDecoder, SharedBytes};
use crate::core::file;

/// An audio clip for a [`Track`](super::Track): an Ogg Vorbis, MP3, FLAC, WAV, AIFF or M4A file
/// that is validated on load.
///
/// The clip stays compressed in memory and is decoded during playback.
#[derive(Asset, TypePath, Clone)]
#[doc(alias = "AudioClip")]
pub struct Music {
    bytes: SharedBytes,
    pub(super) channels: rodio::ChannelCount,
    pub(super) sample_rate: rodio::SampleRate,
    duration: Option<Duration>,
}

/// An error in creating or loading [`Music`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MusicError {
    /// The file could not be read.
    #[error(transparent)]
    Read(#[from] file::ReadError),
    /// The file is in an unsupported format, or is corrupt.
    #[error("failed to decode music file: {0}")]
    Decode(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// The file has a header but no samples.
    #[error("music file contains no audio samples")]
    #[doc(alias = "NoSamples")]
    NoSound,
}

impl Music {
    /// The maximum file size, in mebibytes: three hours of CD-quality WAV.
    pub const MAX_MIB: u64 = 2000;

    /// Creates a clip from the contents of a file, and validates it by decoding the first sample.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, MusicError> {
        let bytes = SharedBytes(Arc::new(bytes));
        let mut decoder =
            SampleDecoder::new(bytes.clone()).map_err(|error| MusicError::Decode(error.into()))?;
        let format = decoder.next().and(decoder.format).and_then(|(channel_count, sample_rate)| {
            NonZero::new(u16::try_from(channel_count).ok()?).zip(NonZero::new(sample_rate))
        });
        let (channels, sample_rate) = format.ok_or(MusicError::NoSound)?;
        Ok(Self { bytes, channels, sample_rate, duration: decoder.duration })
    }

    /// The duration, if the file specifies it.
    pub fn duration(&self) -> Option<Duration> {
        self.duration
    }

    /// Creates a decoder of the interleaved samples from `start`. Returns `None` if `start` is past
    /// the end.
    pub(super) fn decode_from(&self, start: Duration) -> Option<SampleDecoder> {
        let mut decoder = SampleDecoder::new(self.bytes.clone()).ok()?;
        decoder.format = Some((self.channels.get().into(), self.sample_rate.get()));
        (start.is_zero() || decoder.seek(start).is_some()).then_some(decoder)
    }
}

/// Registers no file extension, so that it does not conflict with Bevy's audio loader.
#[derive(TypePath)]
pub(super) struct MusicLoader;

impl AssetLoader for MusicLoader {
    type Asset = Music;
    type Settings = ();
    type Error = MusicError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> Result<Music, MusicError> {
        Music::from_bytes(file::read_bytes(reader, Music::MAX_MIB).await?)
    }
}
