//! `Track` playback without an output device. `src/spectrum/track/tests.rs` tests it with one.

use std::time::Duration;

use bevy::prelude::*;
use bevy_shadebox::prelude::*;

use crate::support::*;

/// Frequencies in Hz. The test file plays each for one second.
const TONE_FREQUENCIES: [f32; 4] = [130.0, 520.0, 2000.0, 6500.0];

fn write_wav(app: &TestApp, name: &str, samples: impl Iterator<Item = f32>) {
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: 44_100,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = hound::WavWriter::create(app.prepare_file_path(name), format).unwrap();
    samples.for_each(|sample| file.write_sample((16_000.0 * sample) as i16).unwrap());
}

fn create_app_with_tone_track(looping: bool) -> (TestApp, Entity) {
    let mut app = TestApp::new();
    write_wav(
        &app,
        "tones.wav",
        TONE_FREQUENCIES.into_iter().flat_map(|hz| generate_sine(hz, 44_100, 1.0)),
    );
    let music = app.load_asset("tones.wav").unwrap();
    let track = app.spawn(if looping { Track::looping(music) } else { Track::new(music) });
    (app, track)
}

fn advance_playback(app: &mut TestApp, track: Entity, seconds: f64, fps: f64) {
    for step in [0.0].into_iter().chain((0..(seconds * fps).round() as u32).map(|_| 1.0 / fps)) {
        app.step(step);
        app.wait_until(|app| !app.get_component::<Track>(track).is_buffering());
    }
}

#[track_caller]
fn assert_tone_and_position(
    app: &TestApp,
    track: Entity,
    expected_hz: f32,
    expected_position: f32,
) {
    let (spectrum, track) =
        (app.get_component::<Spectrum>(track), app.get_component::<Track>(track));
    let band = spectrum.band_hz(find_loudest_band(spectrum));
    assert!(
        band.contains(&expected_hz) && spectrum.loudness() > 0.8,
        "loudest band is {band:?} Hz, expected {expected_hz} Hz at a loudness above 0.8"
    );
    assert!(
        (track.position().as_secs_f32() - expected_position).abs() < 0.02,
        "track position is {:?}, expected {expected_position} s",
        track.position()
    );
}

fn is_silent(app: &TestApp, track: Entity) -> bool {
    app.get_component::<Spectrum>(track).bands().iter().all(|&level| level == 0.0)
}

#[test]
fn spectrum_tracks_looping_pause_seek_and_speed() {
    let (mut app, track) = create_app_with_tone_track(true);
    advance_playback(&mut app, track, 1.5, 60.0);
    assert_tone_and_position(&app, track, TONE_FREQUENCIES[1], 1.5);
    advance_playback(&mut app, track, 7.0, 60.0);
    assert_tone_and_position(&app, track, TONE_FREQUENCIES[0], 0.5);

    app.get_component_mut::<Track>(track).paused = true;
    advance_playback(&mut app, track, 2.0, 60.0);
    assert!(is_silent(&app, track));
    app.get_component_mut::<Track>(track).paused = false;
    advance_playback(&mut app, track, 0.3, 60.0);
    assert_tone_and_position(&app, track, TONE_FREQUENCIES[0], 0.8);

    app.get_component_mut::<Track>(track).seek(Duration::from_secs_f32(3.2));
    advance_playback(&mut app, track, 0.3, 60.0);
    assert_tone_and_position(&app, track, TONE_FREQUENCIES[3], 3.5);
    app.get_component_mut::<Track>(track).speed = 2.0;
    advance_playback(&mut app, track, 1.1, 60.0);
    assert_tone_and_position(&app, track, 2.0 * TONE_FREQUENCIES[1], 1.7);
    app.get_component_mut::<Track>(track).speed = 0.5;
    advance_playback(&mut app, track, 1.6, 60.0);
    assert_tone_and_position(&app, track, 0.5 * TONE_FREQUENCIES[2], 2.5);
}

#[test]
fn levels_are_independent_of_frame_rate() {
    let [levels_30_fps, levels_60_fps, levels_144_fps] = [30.0, 60.0, 144.0].map(|fps| {
        let (mut app, track) = create_app_with_tone_track(false);
        advance_playback(&mut app, track, 7.0 / 6.0, fps);
        app.get_component::<Spectrum>(track).bands().to_vec()
    });
    assert!(
        levels_30_fps.iter().filter(|&&level| level > 0.2).count() > 1,
        "the first tone should still be decaying"
    );
    assert!(
        [levels_60_fps, levels_144_fps]
            .iter()
            .all(|other| other.iter().zip(&levels_30_fps).all(|(a, b)| (a - b).abs() < 0.005))
    );
}

#[test]
fn bands_decay_to_zero_after_track_end_removal_or_seek_past_end() {
    let stop_actions: [fn(&mut TestApp, Entity); 3] = [
        |_, _| {},
        |app, track| _ = app.entity_mut(track).remove::<Track>(),
        |app, track| app.get_component_mut::<Track>(track).seek(Duration::MAX),
    ];
    for stop_track in stop_actions {
        let (mut app, track) = create_app_with_tone_track(false);
        advance_playback(&mut app, track, 3.5, 30.0);
        stop_track(&mut app, track);
        app.wait_until(|app| {
            app.world().get::<Track>(track).is_none_or(|track| !track.is_buffering())
        });
        (0..80).for_each(|_| app.step(1.0 / 30.0));
        assert!(
            is_silent(&app, track)
                && app.world().get::<Track>(track).is_none_or(Track::is_finished)
        );
    }
}

#[test]
fn looping_and_music_can_change_during_playback() {
    let (mut app, track) = create_app_with_tone_track(false);
    advance_playback(&mut app, track, 3.9, 30.0);
    app.get_component_mut::<Track>(track).looping = true;
    advance_playback(&mut app, track, 0.6, 30.0);
    assert_tone_and_position(&app, track, TONE_FREQUENCIES[0], 0.5);

    write_wav(&app, "other.wav", generate_sine(900.0, 44_100, 1.0));
    app.get_component_mut::<Track>(track).music = app.load_asset("other.wav").unwrap();
    advance_playback(&mut app, track, 0.4, 30.0);
    assert_tone_and_position(&app, track, 900.0, 0.4);

    let new_track = Track::new(app.get_component::<Track>(track).music.clone());
    app.entity_mut(track).insert(new_track);
    advance_playback(&mut app, track, 0.3, 30.0);
    assert_tone_and_position(&app, track, 900.0, 0.3);
}

#[test]
fn music_load_errors_include_path_and_cause() {
    let mut app = TestApp::new();
    app.assert_rejects_invalid_files("ogg", "failed to decode music file", |app, name| {
        app.load_asset::<Music>(name).err()
    });
    write_wav(&app, "no_samples.wav", [].into_iter());
    assert!(
        app.load_asset::<Music>("no_samples.wav")
            .is_err_and(|error| error.contains("no_samples.wav"))
    );
}

#[test]
fn corrupt_music_plays_or_is_rejected_without_panic() {
    let file_bytes =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/tide.ogg")).unwrap();
    let (mut app, mut rng, mut played_count) = (TestApp::new(), fastrand::Rng::with_seed(3), 0);
    for _ in 0..16 {
        let mut bytes = file_bytes[..rng.usize(100..40_000)].to_vec();
        let corrupt_index = rng.usize(..bytes.len());
        bytes[corrupt_index] = rng.u8(..);
        if let Ok(music) = Music::from_bytes(bytes) {
            let music = app.add_asset(music);
            let track = app.spawn(Track::looping(music));
            advance_playback(&mut app, track, 3.0, 10.0);
            played_count += u32::from(!is_silent(&app, track));
            app.entity_mut(track).despawn();
        }
    }
    assert!(played_count > 4);
}

#[test]
#[ignore = "needs the public files that SHADEBOX_CORPUS names"]
fn corpus_tracks_play_seek_and_have_beats() {
    let (mut app, _) = TestApp::from_corpus("music");
    for name in ["vibe-ace.ogg", "epic-orchestra.ogg", "country.mp3", "stereo-44100.flac"] {
        let music = app.load_asset::<Music>(name).unwrap();
        let duration = app.get_assets().get(&music).and_then(Music::duration).unwrap();
        let track = app.spawn(Track::looping(music));
        app.get_component_mut::<Track>(track).seek(duration / 3);
        let mut cursor = app.world().resource::<Messages<Beat>>().get_cursor_current();
        let beat_count: usize = (0..100)
            .map(|_| {
                (
                    advance_playback(&mut app, track, 0.04, 25.0),
                    cursor.read(app.world().resource()).count(),
                )
                    .1
            })
            .sum();
        assert!(
            app.get_component::<Spectrum>(track).loudness() > 0.3 && (1..28).contains(&beat_count),
            "{name}: {beat_count} beats"
        );
        app.entity_mut(track).despawn();
    }
}

#[test]
fn compressed_formats_decode_seek_and_loop() {
    for name in ["music/tones.mp3", "music/tones.flac", "music/tones.ogg"] {
        let mut app = TestApp::from_fixtures();
        let music = app.load_asset::<Music>(name).unwrap();
        let duration = app.get_assets().get(&music).and_then(Music::duration).unwrap();
        assert!((duration.as_secs_f32() - 4.0).abs() < 0.1, "{name} lasts {duration:?}");
        let track = app.spawn(Track::looping(music));
        app.get_component_mut::<Spectrum>(track).release = 0.02;
        for (start, expected_hz) in [(1.85, 2000.0), (1.65, 520.0), (3.95, 130.0)] {
            app.get_component_mut::<Track>(track).seek(Duration::from_secs_f32(start));
            advance_playback(&mut app, track, 0.3, 50.0);
            let spectrum = app.get_component::<Spectrum>(track);
            let band = spectrum.band_hz(find_loudest_band(spectrum));
            assert!(band.contains(&expected_hz), "{name} from {start} s: {band:?} Hz");
        }
    }
}

/// `PlaybackSettings::LOOP` repeats the decoder in this way.
#[test]
fn bevy_audio_source_loops_ogg_vorbis() {
    use bevy::audio::{Decodable, Source};
    let bytes = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/tide.ogg")).unwrap();
    let samples = AudioSource { bytes: bytes.into() }.decoder().repeat_infinite();
    assert!(samples.take(200_000).filter(|sample| sample.abs() > 0.01).count() > 100_000);
}
