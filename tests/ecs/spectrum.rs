use bevy::prelude::*;
use bevy_shadebox::prelude::*;
use proptest::prelude::*;

use crate::support::*;

fn analyze_samples(
    samples: impl Iterator<Item = f32>,
    channel_count: u16,
    sample_rate: u32,
) -> Spectrum {
    let mut spectrum = Spectrum::default();
    spectrum.push(&samples.collect::<Vec<_>>(), channel_count, sample_rate);
    spectrum
}

fn generate_chord(sample_rate: u32) -> impl Iterator<Item = f32> {
    generate_sine(90.0, sample_rate, 1.0)
        .zip(generate_sine(700.0, sample_rate, 1.0))
        .zip(generate_sine(6000.0, sample_rate, 1.0))
        .map(|((low, middle), high)| 0.5 * low + 0.2 * middle + 0.05 * high)
}

fn compute_max_band_difference(a: &Spectrum, b: &Spectrum) -> f32 {
    a.bands().iter().zip(b.bands()).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn levels_use_decibel_scale_and_are_queried_by_frequency_range() {
    let spectrum =
        analyze_samples(generate_sine(1100.0, 48_000, 1.0).map(|sample| 0.1 * sample), 1, 48_000);
    assert!(
        (spectrum.level(900.0..1300.0) - 2.0 / 3.0).abs() < 0.005
            && (spectrum.loudness() - 2.0 / 3.0).abs() < 0.005
    );
    assert_eq!((spectrum.level(30.0..500.0), spectrum.level(3000.0..1e9)), (0.0, 0.0));
}

#[test]
fn stationary_sine_gives_constant_level() {
    for hz in [41.0, 440.0, 9000.0] {
        let samples: Vec<_> = generate_sine(hz, 44_100, 2.0).collect();
        let mut spectrum = analyze_samples(samples[..44_100].iter().copied(), 1, 44_100);
        let (band, initial) = (find_loudest_band(&spectrum), spectrum.clone());
        for chunk in samples[44_100..].chunks(735) {
            spectrum.push(chunk, 1, 44_100);
            assert!((spectrum.bands()[band] / initial.bands()[band] - 1.0).abs() < 0.01, "{hz} Hz");
        }
    }
}

#[test]
fn peak_band_of_rising_chirp_increases_monotonically() {
    let chirp: Vec<_> = (0..4 * 48_000)
        .map(|i| {
            (std::f64::consts::TAU * 40.0 * (1.45 * f64::from(i) / 48_000.0).exp() / 1.45).sin()
                as f32
        })
        .collect();
    let mut spectrum = Spectrum::default();
    let peaks: Vec<_> = chirp
        .chunks(4000)
        .map(|chunk| (spectrum.push(chunk, 1, 48_000), find_loudest_band(&spectrum)).1)
        .skip(2)
        .collect();
    assert!(peaks.is_sorted() && peaks[0] < 5 && peaks[peaks.len() - 1] > 28, "{peaks:?}");
}

#[test]
fn levels_are_independent_of_sample_rate_and_channel_layout() {
    let expected = analyze_samples(generate_chord(48_000), 1, 48_000);
    let layouts: [&[f32]; 5] =
        [&[1.0], &[1.0, 1.0], &[1.0, -1.0], &[1.0; 6], &[0.0, 0.0, 1.0, 0.0, 0.0, 0.0]];
    for (sample_rate, gains) in [22_050, 44_100, 96_000, 192_000, 32_000].into_iter().zip(layouts) {
        let spectrum = analyze_samples(
            generate_chord(sample_rate)
                .flat_map(|sample| gains.iter().map(move |gain| gain * sample)),
            gains.len() as u16,
            sample_rate,
        );
        assert!(
            compute_max_band_difference(&spectrum, &expected) < 0.01,
            "{sample_rate} Hz, {gains:?}"
        );
    }
}

#[test]
fn levels_follow_attack_and_release_times_and_decay_to_zero() {
    let mut app = TestApp::new();
    let entity = app.spawn(Spectrum { attack: 1.0, release: 0.5, ..default() });
    let spectrum = app.get_component_mut::<Spectrum>(entity);
    spectrum.push(&generate_sine(1100.0, 48_000, 1.0).collect::<Vec<_>>(), 1, 48_000);
    let peak = spectrum.loudness();
    assert!((peak - 0.63).abs() < 0.03, "{peak}");
    (0..70).for_each(|_| app.step(0.01));
    assert!((app.get_component::<Spectrum>(entity).loudness() / peak - 0.37).abs() < 0.03);
    (0..200).for_each(|_| app.step(0.02));
    assert!(app.get_component::<Spectrum>(entity).bands().iter().all(|&level| level == 0.0));
}

#[test]
fn transients_trigger_beats_and_a_constant_tone_does_not() {
    let mut app = TestApp::new();
    let entity = app.spawn(Spectrum::default());
    let mut rng = fastrand::Rng::with_seed(2);
    let compute_drum_envelope =
        |i: usize| if i < 48_000 { 0.0 } else { (-40.0 * (i % 24_000) as f32 / 48_000.0).exp() };
    let samples: Vec<_> = generate_sine(220.0, 48_000, 5.0)
        .enumerate()
        .map(|(i, tone)| 0.2 * tone + compute_drum_envelope(i) * (rng.f32() - 0.5))
        .collect();
    let mut beats = Vec::new();
    for (frame, chunk) in samples.chunks(480).enumerate() {
        app.get_component_mut::<Spectrum>(entity).push(chunk, 1, 48_000);
        app.step(0.01);
        beats.extend(
            app.world_mut()
                .resource_mut::<Messages<Beat>>()
                .drain()
                .filter(|beat| beat.spectrum == entity && frame > 20)
                .map(|_| frame),
        );
    }
    assert!(beats.len() == 8 && beats.iter().all(|frame| frame % 50 < 7), "{beats:?}");
}

proptest! {
    #![proptest_config(create_proptest_config(24))]

    #[test]
    fn sine_peaks_in_the_band_of_its_frequency(
        band in 4..32_usize,
        sample_rate in 34_000..100_000_u32,
    ) {
        let hz = Spectrum::default().band_hz(band);
        prop_assert_eq!(
            find_loudest_band(&analyze_samples(
                generate_sine((hz.start * hz.end).sqrt(), sample_rate, 0.4),
                1,
                sample_rate,
            )),
            band
        );
    }

    #[test]
    fn levels_are_independent_of_chunk_size(chunk_size in 1..5000_usize) {
        let samples: Vec<_> = generate_chord(16_000).collect();
        let mut spectrum = Spectrum::default();
        samples.chunks(chunk_size).for_each(|chunk| spectrum.push(chunk, 2, 8000));
        prop_assert_eq!(
            compute_max_band_difference(&spectrum, &analyze_samples(samples.into_iter(), 2, 8000)),
            0.0
        );
    }

    #[test]
    fn arbitrary_input_gives_levels_in_unit_range(
        samples in prop::collection::vec(prop::num::f32::ANY, 0..2000),
        (channel_count, sample_rate, band_count) in (0..5_u16, 0..9000_u32, 0..700_usize),
        [lowest_hz, highest_hz, attack] in prop::array::uniform3(-10.0..30_000.0_f32),
    ) {
        let mut spectrum = Spectrum { band_count, lowest_hz, highest_hz, attack, ..default() };
        spectrum.push(&samples, channel_count, sample_rate);
        prop_assert!(
            spectrum
                .bands()
                .iter()
                .chain([&spectrum.loudness(), &spectrum.level(lowest_hz..attack)])
                .all(|level| (0.0..=1.0).contains(level))
        );
    }
}
