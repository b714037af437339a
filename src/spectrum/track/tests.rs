//! Tests a track against a mock output device, which pulls samples in bursts like a real device.

use bevy::{audio::Decodable, time::TimeUpdateStrategy};
use rodio::source::UniformSourceIterator;

use super::*;
use crate::spectrum::SpectrumPlugin;

const SAMPLE_RATE: u32 = 48_000;
const TONE_FREQUENCIES_HZ: [f32; 3] = [130.0, 520.0, 2000.0];

struct PlaybackFixture {
    app: App,
    track: Entity,
    output: Box<dyn Iterator<Item = f32>>,
    /// The samples sent to the device.
    sent_samples: Vec<f32>,
    /// The number of frames of `sent_samples` that the device has played.
    played_frame_count: usize,
}

impl PlaybackFixture {
    fn new() -> Self {
        let mut bytes = std::io::Cursor::new(Vec::new());
        let format = hound::WavSpec {
            channels: 1,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        let mut writer = hound::WavWriter::new(&mut bytes, format).unwrap();
        for (hz, i) in
            TONE_FREQUENCIES_HZ.into_iter().flat_map(|hz| (0..SAMPLE_RATE).map(move |i| (hz, i)))
        {
            writer
                .write_sample((std::f32::consts::TAU * hz * i as f32 / SAMPLE_RATE as f32).sin())
                .unwrap();
        }
        writer.finalize().unwrap();

        let mut app = App::new();
        app.add_plugins((MinimalPlugins, AssetPlugin::default(), SpectrumPlugin))
            .init_asset::<PlaybackSession>();
        let music = app.world_mut().add_asset(Music::from_bytes(bytes.into_inner()).unwrap());
        let track = app.world_mut().spawn(Track::looping(music)).id();
        Self {
            app,
            track,
            output: Box::new(std::iter::repeat(0.0)),
            sent_samples: Vec::new(),
            played_frame_count: 0,
        }
    }

    fn track_mut(&mut self) -> Mut<'_, Track> {
        self.app.world_mut().get_mut(self.track).unwrap()
    }

    /// Runs `update_count` updates of 20 ms. The device's clock runs 5% faster than the app's.
    fn run_updates(&mut self, update_count: u32) {
        for _ in 0..update_count {
            self.app
                .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)))
                .update();
            while self.track_mut().is_buffering() {
                self.app
                    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
                    .update();
            }
            let world = self.app.world_mut();
            if let (Some(player), None) = (
                world.get::<AudioPlayer<PlaybackSession>>(self.track),
                world.get::<AudioSink>(self.track),
            ) {
                let (sink, queue) = rodio::Player::new();
                sink.append(
                    world.resource::<Assets<PlaybackSession>>().get(&player.0).unwrap().decoder(),
                );
                world.entity_mut(self.track).insert(AudioSink::new(sink));
                self.output = Box::new(UniformSourceIterator::new(
                    queue,
                    1.try_into().unwrap(),
                    SAMPLE_RATE.try_into().unwrap(),
                ));
            }
            self.played_frame_count += 1008;
            while self.sent_samples.len() < self.played_frame_count + 1024 {
                self.sent_samples.extend(self.output.by_ref().take(2048));
            }
        }
    }

    /// Asserts that the output frequency, measured by zero crossings, is `expected_hz`, and that
    /// this frequency is in the loudest band.
    #[track_caller]
    fn assert_output_frequency(&self, expected_hz: f32) {
        let crossing_count = self.sent_samples
            [self.played_frame_count - 4800..self.played_frame_count]
            .windows(2)
            .filter(|pair| (pair[0] < 0.0) != (pair[1] < 0.0))
            .count();
        assert!(
            (5.0 * crossing_count as f32 - expected_hz).abs() <= 0.02 * expected_hz + 5.0,
            "output frequency is {} Hz, expected {expected_hz} Hz",
            5 * crossing_count
        );
        let spectrum = self.app.world().get::<Spectrum>(self.track).unwrap();
        assert_eq!(spectrum.level(expected_hz..expected_hz + 0.1), spectrum.level(0.0..1e5));
    }
}

#[test]
fn spectrum_stays_synchronized_with_device_output() {
    let mut fixture = PlaybackFixture::new();
    fixture.run_updates(70);
    fixture.assert_output_frequency(TONE_FREQUENCIES_HZ[1]);
    // After six loops, the two clocks have drifted apart by most of one tone's duration.
    fixture.run_updates(857);
    fixture.assert_output_frequency(TONE_FREQUENCIES_HZ[1]);

    fixture.track_mut().paused = true;
    fixture.run_updates(100);
    fixture.assert_output_frequency(0.0);
    fixture.track_mut().paused = false;
    fixture.run_updates(40);
    fixture.assert_output_frequency(TONE_FREQUENCIES_HZ[2]);

    fixture.track_mut().seek(Duration::from_millis(100));
    fixture.run_updates(25);
    fixture.assert_output_frequency(TONE_FREQUENCIES_HZ[0]);
    fixture.track_mut().speed = 2.0;
    fixture.run_updates(27);
    fixture.assert_output_frequency(2.0 * TONE_FREQUENCIES_HZ[1]);

    fixture.app.world_mut().entity_mut(fixture.track).remove::<Track>();
    fixture.app.update();
    assert!(fixture.app.world().get::<AudioSink>(fixture.track).is_none());
}
