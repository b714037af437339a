//! "Tide": a minute in D minor that loops. A melody, a quiet passage, and a full arrangement.

use std::num::NonZero;

use vorbis_rs::{VorbisEncoderBuilder, VorbisError};

use crate::instruments::*;

const BEAT_SECONDS: f32 = 60.0 / 96.0;
const BAR_COUNT: usize = 24;

/// Each bar's root as a MIDI note, and its third in semitones.
const CHORDS: [(i32, i32); 8] =
    [(38, 3), (34, 4), (41, 4), (36, 4), (38, 3), (34, 4), (43, 3), (33, 4)];

/// Each bar's notes, with their lengths in beats.
const MELODY: [&[(i32, f32)]; 8] = [
    &[(69, 1.0), (74, 1.5), (76, 0.5), (77, 1.0)],
    &[(77, 1.5), (76, 0.5), (74, 1.0), (70, 1.0)],
    &[(69, 1.0), (72, 0.5), (77, 0.5), (81, 1.5), (79, 0.5)],
    &[(79, 1.0), (77, 0.5), (76, 0.5), (72, 2.0)],
    &[(69, 0.5), (74, 0.5), (77, 1.0), (81, 1.5), (84, 0.5)],
    &[(82, 1.5), (81, 0.5), (77, 1.0), (74, 1.0)],
    &[(79, 1.0), (77, 0.5), (76, 0.5), (74, 1.0), (70, 1.0)],
    &[(73, 1.5), (76, 0.5), (69, 2.0)],
];

/// The left and right channels.
struct Mix([Vec<f32>; 2]);

impl Mix {
    /// `pan` runs from −1 on the left to 1. Samples past the end wrap to the start.
    fn add_voice(
        &mut self,
        beat: f32,
        seconds: f32,
        gain: f32,
        pan: f32,
        mut voice: impl FnMut(f32) -> f32,
    ) {
        let (start, length) =
            ((beat * BEAT_SECONDS * SAMPLE_RATE as f32) as usize, self.0[0].len());
        for i in 0..(seconds * SAMPLE_RATE as f32) as usize {
            let sample = gain * voice(i as f32 / SAMPLE_RATE as f32);
            self.0[0][(start + i) % length] += sample * (1.0 - pan).sqrt();
            self.0[1][(start + i) % length] += sample * (1.0 + pan).sqrt();
        }
    }

    fn add_note(
        &mut self,
        voice: fn(f32, f32, f32) -> f32,
        note: i32,
        beat: f32,
        beats: f32,
        gain: f32,
        pan: f32,
    ) {
        let frequency_hz = 440.0 * ((note - 69) as f32 / 12.0).exp2();
        self.add_voice(beat, beats * BEAT_SECONDS + 2.0, gain, pan, |time| {
            voice(frequency_hz, beats * BEAT_SECONDS, time)
        });
    }
}

pub fn generate_tide() -> Result<Vec<u8>, VorbisError> {
    let create_silent_mix = || {
        Mix([(); 2].map(|()| {
            vec![0.0; (BAR_COUNT as f32 * 4.0 * BEAT_SECONDS * SAMPLE_RATE as f32) as usize]
        }))
    };
    let (mut dry_mix, mut reverb_mix) = (create_silent_mix(), create_silent_mix());
    for bar in 0..BAR_COUNT {
        // Eight bars of melody, four quiet bars, eight of the full arrangement, and a turnaround.
        let (step, is_quiet, is_full) = (
            if bar < 12 {
                bar % 8
            } else if bar < 20 {
                bar - 12
            } else {
                bar - 16
            },
            (8..12).contains(&bar),
            (12..20).contains(&bar),
        );
        let ((root, third), start) = (CHORDS[step], 4.0 * bar as f32);
        let chord = [0, 7, 12, 12 + third, 19, 24].map(|interval| root + 12 + interval);

        for (note, pan) in chord[1..4].iter().zip([-0.6, 0.0, 0.6]) {
            reverb_mix.add_note(
                sample_pad,
                *note,
                start,
                4.0,
                if is_quiet { 0.007 } else { 0.016 },
                pan,
            );
        }
        for (eighth, string) in [1, 2, 3, 4, 5, 4, 3, 2].into_iter().enumerate() {
            reverb_mix.add_note(
                sample_harp,
                chord[string],
                start + 0.5 * eighth as f32,
                1.0,
                if is_quiet { 0.022 } else { 0.05 },
                0.25 * (string as f32 - 3.0),
            );
        }
        if is_quiet {
            continue;
        }

        let mut beat = start;
        for &(note, beats) in MELODY[step].iter().filter(|_| bar < 20) {
            reverb_mix.add_note(sample_flute, note, beat, beats, 0.12, -0.15);
            if is_full {
                reverb_mix.add_note(sample_flute, note - 12, beat, beats, 0.08, 0.35);
            }
            beat += beats;
        }
        for (beat, beats, interval) in
            [(0.0, 1.4, 0), (1.5, 0.4, 0), (2.0, 0.9, 7), (3.0, 0.4, 12), (3.5, 0.4, 0)]
        {
            dry_mix.add_note(sample_bass, root + interval, start + beat, beats, 0.2, 0.0);
        }
        add_drums(&mut dry_mix, start, is_full);
        if bar % 4 == 0 || is_full && bar % 2 == 0 {
            reverb_mix.add_voice(start, 4.0, 0.2, 0.2, create_noise_voice(2.0, 0.55, bar as u64));
        }
    }

    let mut channels = dry_mix.0;
    for (channel_index, (channel, reverb_mix)) in channels.iter_mut().zip(&reverb_mix.0).enumerate()
    {
        for ((sample, dry), wet) in
            channel.iter_mut().zip(reverb_mix).zip(apply_reverb(reverb_mix, 46 * channel_index))
        {
            *sample = 0.9 * (1.2 * (*sample + dry + 0.55 * wet)).tanh();
        }
    }
    encode_vorbis(&channels)
}

fn add_drums(mix: &mut Mix, start: f32, is_full: bool) {
    for beat in if is_full { &[0.0, 1.5, 2.0, 3.5][..] } else { &[0.0, 2.0] } {
        mix.add_voice(start + beat, 0.8, 0.42, 0.0, sample_kick);
    }
    for beat in [start + 1.0, start + 3.0] {
        mix.add_voice(beat, 0.4, 0.13, 0.1, sample_tom);
        mix.add_voice(
            beat,
            0.4,
            if is_full { 0.13 } else { 0.08 },
            0.1,
            create_noise_voice(20.0, 0.2, beat as u64),
        );
    }
    for eighth in 0..8 {
        mix.add_voice(
            start + 0.5 * eighth as f32,
            0.15,
            if eighth % 2 == 1 { 0.035 } else { 0.02 },
            -0.4,
            create_noise_voice(55.0, 1.0, eighth),
        );
    }
}

fn encode_vorbis([left, right]: &[Vec<f32>; 2]) -> Result<Vec<u8>, VorbisError> {
    let (rate, channels) =
        (const { NonZero::new(SAMPLE_RATE).unwrap() }, const { NonZero::new(2).unwrap() });
    let mut encoder =
        VorbisEncoderBuilder::new_with_serial(rate, channels, Vec::new(), 1).build()?;
    for (left, right) in left.chunks(4096).zip(right.chunks(4096)) {
        encoder.encode_audio_block([left, right])?;
    }
    encoder.finish()
}
