//! Plays music, and keeps a spectrum synchronized with the audio output.

mod analysis_decoder;
mod decoder;
mod music;
mod stream;
mod template;
#[cfg(test)]
mod tests;

pub use music::{Music, MusicError};
pub use template::TrackTemplate;

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use bevy::{
    audio::{AddAudioSource, AudioPlugin, Volume},
    platform::cell::SyncCell,
    prelude::*,
};

use super::{Spectrum, analyzer::WINDOW_SECONDS, update_spectra};
use crate::core::ShadeboxSystems;
use analysis_decoder::AnalysisDecoder;
use stream::PlaybackSession;

/// Plays a [`Music`] clip and pushes its samples to the entity's [`Spectrum`].
///
/// Set its fields to control playback. Without an output device, playback is silent and driven by
/// the clock. Like all of Bevy's audio it uses real time, and continues while `Time<Virtual>` is
/// paused.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_shadebox::prelude::*;
/// # fn setup(mut commands: Commands, assets: Res<AssetServer>) {
/// commands.spawn(Track::looping(assets.load("song.ogg")));
/// # }
/// ```
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Clone)]
#[require(Spectrum, Playback)]
pub struct Track {
    /// The clip to play. A newly assigned clip starts from its beginning.
    pub music: Handle<Music>,
    /// Whether playback restarts at the end of the clip.
    pub looping: bool,
    /// Whether playback is paused. Default: `false`.
    pub paused: bool,
    /// Multiplies tempo and pitch, from 0.25 to 4. Default: 1.
    #[reflect(@0.25..=4.0_f32)]
    pub speed: f32,
    /// The output volume, which does not affect the spectrum. Default: 1.
    pub volume: Volume,
    /// The delay between sending a sample to the output device and its playback. Default: 45 ms.
    pub latency: Duration,
    /// What the accessors return. Updating it does not mark the component as changed.
    #[reflect(ignore)]
    status: PlaybackStatus,
}

#[derive(Clone, Debug, Default)]
struct PlaybackStatus {
    position: Duration,
    pending_seek: Option<Duration>,
    is_ready: bool,
    is_finished: bool,
}

impl Track {
    /// Plays `music` once.
    pub fn new(music: Handle<Music>) -> Self {
        Self {
            music,
            looping: false,
            paused: false,
            speed: 1.0,
            volume: default(),
            latency: Duration::from_millis(45),
            // The seek restarts an entity that is already playing the same clip.
            status: PlaybackStatus { pending_seek: Some(Duration::ZERO), ..default() },
        }
    }

    /// Plays `music` in a loop.
    pub fn looping(music: Handle<Music>) -> Self {
        Self { looping: true, ..Self::new(music) }
    }

    /// The current playback position in the clip.
    pub fn position(&self) -> Duration {
        self.status.position
    }

    /// Seeks to `position`. If that is past the end of the clip, playback finishes or loops.
    pub fn seek(&mut self, position: Duration) {
        self.status = PlaybackStatus { position, pending_seek: Some(position), ..default() };
    }

    /// Whether playback has reached the end of the clip.
    pub fn is_finished(&self) -> bool {
        self.status.is_finished
    }

    /// Whether the spectrum is waiting for the file to load or decode.
    pub fn is_buffering(&self) -> bool {
        !self.status.is_ready
    }
}

#[derive(Component, Default)]
struct Playback(Option<ActivePlayback>);

struct ActivePlayback {
    music: AssetId<Music>,
    decoder: SyncCell<AnalysisDecoder>,
    /// The frame of the session that is currently audible.
    playback_frame: f64,
}

pub(super) fn build(app: &mut App) {
    app.add_observer(|removal: On<Remove<Track>>, mut commands: Commands| {
        commands.entity(removal.entity).try_remove::<(AudioOutputBundle, Playback)>();
    });
    app.init_asset::<Music>()
        .register_asset_loader(music::MusicLoader)
        .add_plugins(AudioOutputPlugin)
        .add_systems(
            PreUpdate,
            (start_playback_sessions, update_playback_sessions)
                .chain()
                .run_if(any_with_component::<Track>)
                .before(update_spectra)
                .in_set(ShadeboxSystems::Listen),
        );
}

/// Registers [`PlaybackSession`] as an audio source, if the finished app has Bevy's `AudioPlugin`.
struct AudioOutputPlugin;

impl Plugin for AudioOutputPlugin {
    fn build(&self, _: &mut App) {}

    fn finish(&self, app: &mut App) {
        if app.is_plugin_added::<AudioPlugin>() {
            app.add_audio_source::<PlaybackSession>();
        }
    }
}

/// Removing these components stops the audio output.
type AudioOutputBundle = (AudioPlayer<PlaybackSession>, AudioSink, PlaybackSettings);

/// Starts a new session for each track that has a new clip or a pending seek.
fn start_playback_sessions(
    mut commands: Commands,
    mut tracks: Query<(Entity, &mut Track, &mut Playback)>,
    clips: Res<Assets<Music>>,
    mut sessions: Option<ResMut<Assets<PlaybackSession>>>,
) {
    for (entity, mut track, mut playback) in &mut tracks {
        let track = track.bypass_change_detection();
        if let Some(active) = &mut playback.0 {
            let decoder = active.decoder.get();
            // The decoder reads ahead, and may have passed the end with the old `looping` value.
            let was_looping = decoder.session.looping.swap(track.looping, Relaxed);
            let has_passed_end = decoder.get_end_frame().is_some()
                || decoder.has_loop_start_after(active.playback_frame);
            if active.music != track.music.id() {
                track.status =
                    PlaybackStatus { pending_seek: track.status.pending_seek, ..default() };
            } else if was_looping != track.looping && has_passed_end {
                track.status.pending_seek =
                    track.status.pending_seek.or(Some(track.status.position));
            } else if track.status.pending_seek.is_none() {
                continue;
            }
            playback.0 = None;
            commands.entity(entity).try_remove::<AudioOutputBundle>();
        }
        let Some(music) = clips.get(&track.music) else { continue };
        let start = track
            .status
            .pending_seek
            .take()
            .unwrap_or_default()
            .min(music.duration().unwrap_or(Duration::MAX));
        let session = PlaybackSession {
            music: music.clone(),
            start,
            looping: Arc::new(track.looping.into()),
            output_frame_count: default(),
        };
        if let Some(sessions) = &mut sessions {
            let settings = PlaybackSettings { paused: true, ..PlaybackSettings::ONCE };
            commands
                .entity(entity)
                .try_insert((AudioPlayer(sessions.add(session.clone())), settings));
        }
        playback.0 = Some(ActivePlayback {
            music: track.music.id(),
            decoder: SyncCell::new(AnalysisDecoder::new(session)),
            playback_frame: 0.0,
        });
    }
}

fn update_playback_sessions(
    mut tracks: Query<(&mut Track, &mut Playback, &mut Spectrum, Option<&mut AudioSink>)>,
    global_volume: Option<Res<GlobalVolume>>,
    time: Res<Time<Real>>,
) {
    for (mut track, mut playback, mut spectrum, sink) in &mut tracks {
        let (track, spectrum) =
            (track.bypass_change_detection(), spectrum.bypass_change_detection());
        let Some(ActivePlayback { decoder, playback_frame, .. }) = &mut playback.0 else {
            continue;
        };
        let decoder = decoder.get();
        let speed = if track.speed.is_nan() { 1.0 } else { track.speed.clamp(0.25, 4.0) };
        let frames_per_second = decoder.get_sample_rate() * f64::from(speed);
        if !track.paused {
            *playback_frame += time.delta_secs_f64() * frames_per_second;
        }

        if let Some(mut sink) = sink {
            sink.set_speed(speed);
            sink.set_volume(
                track.volume * global_volume.as_ref().map_or_default(|global| global.volume),
            );
            if sink.is_paused() != track.paused {
                sink.toggle_playback();
            }
            // The device consumes samples in bursts. The clock gives a smooth position, which is
            // clamped to the device's frame count to limit drift.
            if !track.paused && !sink.empty() {
                let device_frame = decoder.session.output_frame_count.load(Relaxed) as f64
                    - track.latency.as_secs_f64() * frames_per_second;
                let max_drift = 0.03 * frames_per_second;
                *playback_frame = playback_frame
                    .clamp(device_frame - max_drift, device_frame + max_drift)
                    .max(0.0);
            }
        }

        let end_frame = decoder.get_end_frame().map_or(f64::MAX, |end_frame| end_frame as f64);
        *playback_frame = playback_frame.min(end_frame);
        // The lookahead centres the analysis window on the audible frame.
        let lookahead =
            if track.paused { 0.0 } else { 0.5 * f64::from(WINDOW_SECONDS) * frames_per_second };
        decoder.push_to_spectrum(spectrum, *playback_frame + lookahead, speed);
        track.status = PlaybackStatus {
            position: decoder.frame_to_position(*playback_frame),
            pending_seek: None,
            is_ready: !decoder.is_buffering(),
            is_finished: *playback_frame >= end_frame,
        };
    }
}
