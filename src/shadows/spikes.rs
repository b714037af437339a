use bevy::prelude::*;

use crate::spectrum::Beat;

/// Brief flashes in the intensity of the entity's [`ShadowRig`](super::ShadowRig), for effects such
/// as lightning.
///
/// Read [`level`](Self::level) to synchronize other effects with the flashes.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone)]
#[require(SpikeClock)]
#[doc(alias = "flashes")]
pub struct Spikes {
    /// The times of the flashes, in seconds of virtual time since this component was added.
    /// Default: empty.
    pub times: Vec<f32>,
    /// The period at which `times` repeats, in seconds. Default: `None`.
    pub period: Option<f32>,
    /// If set, each [`Beat`] of at least this strength, from 0 to 1, triggers a flash. Default:
    /// `None`.
    #[doc(alias = "min_beat_strength")]
    pub on_beats: Option<f32>,
    /// The intensity multiplier at the peak of a flash. Default: 4.
    #[reflect(@1.0..=20.0_f32)]
    pub peak: f32,
    /// The time constant of the exponential decay, in seconds of real time. Default: 0.12.
    #[reflect(@0.01..=1.0_f32)]
    pub decay: f32,
    /// The minimum interval between flashes, in seconds; a flash that comes sooner is dropped.
    /// Default: 0.4, which stays below the three flashes per second that can cause seizures.
    #[doc(alias = "min_interval")]
    #[reflect(@0.0..=10.0_f32)]
    pub shortest_gap: f32,
    /// The value that [`level`](Self::level) returns, or `None` before the first update. Updating it
    /// does not mark the component as changed.
    #[reflect(ignore)]
    #[doc(hidden)]
    pub current_level: Option<f32>,
}

/// The timing state of [`Spikes`].
#[derive(Component, Default)]
pub(super) struct SpikeClock {
    /// The virtual time since the [`Spikes`] value was added.
    elapsed_seconds: f64,
    /// The real time since the last flash. Beats arrive in real time, so a flash must also decay
    /// while virtual time is paused.
    flash_age_seconds: Option<f64>,
}

impl Default for Spikes {
    fn default() -> Self {
        Self {
            times: Vec::new(),
            period: None,
            on_beats: None,
            peak: 4.0,
            decay: 0.12,
            shortest_gap: 0.4,
            current_level: None,
        }
    }
}

impl Spikes {
    /// Creates flashes at `times`, in seconds from now.
    #[doc(alias = "from_times")]
    pub fn at(times: impl Into<Vec<f32>>) -> Self {
        Self { times: times.into(), ..default() }
    }

    /// Creates flashes on each beat with a strength of at least 0.7.
    pub fn on_beats() -> Self {
        Self { on_beats: Some(0.7), ..default() }
    }

    /// Returns the flash envelope: 1 at the peak of a flash, decaying to 0.
    pub fn level(&self) -> f32 {
        self.current_level.unwrap_or(0.0)
    }

    /// Returns the light intensity multiplier, from 1 to [`peak`](Self::peak).
    pub fn gain(&self) -> f32 {
        1.0.lerp(self.peak, self.level())
    }
}

impl SpikeClock {
    /// Advances the clock by one frame, and returns the flash envelope.
    fn advance(
        &mut self,
        spikes: &Spikes,
        (virtual_delta, real_delta): (f64, f64),
        beat_strength: Option<f32>,
    ) -> f32 {
        let frame = self.elapsed_seconds..self.elapsed_seconds + virtual_delta;
        self.elapsed_seconds = frame.end;
        let period = spikes.period.map(f64::from).filter(|&period| period > 0.0);
        let is_due = spikes.times.iter().map(|&time| f64::from(time)).any(|time| {
            let next_time = period.map_or(time, |period| {
                time + ((frame.start - time) / period).ceil().max(0.0) * period
            });
            frame.contains(&next_time)
        });
        let is_beat_triggered = spikes
            .on_beats
            .zip(beat_strength)
            .is_some_and(|(threshold, strength)| strength >= threshold);
        let age = self.flash_age_seconds.map(|age| age + real_delta);
        let starts_flash = (is_due || is_beat_triggered)
            && age.is_none_or(|age| age >= spikes.shortest_gap.into());
        // The flash peaks on the current frame, so that the peak is rendered at any frame rate.
        self.flash_age_seconds = if starts_flash { Some(0.0) } else { age };
        let level =
            self.flash_age_seconds.map_or(0.0, |age| (-age as f32 / spikes.decay.max(1e-6)).exp());
        if level > 1e-3 { level } else { 0.0 }
    }
}

pub(super) fn advance_spikes(
    mut query: Query<(&mut Spikes, &mut SpikeClock)>,
    mut beats: MessageReader<Beat>,
    (virtual_time, real_time): (Res<Time>, Res<Time<Real>>),
) {
    let max_beat_strength = beats.read().map(|beat| beat.strength).reduce(f32::max);
    let deltas = (virtual_time.delta_secs_f64(), real_time.delta_secs_f64());
    for (mut spikes, mut clock) in &mut query {
        // A newly assigned value counts its times from now.
        if spikes.current_level.is_none() {
            *clock = default();
        }
        let level = clock.advance(&spikes, deltas, max_beat_strength);
        spikes.bypass_change_detection().current_level = Some(level);
    }
}
