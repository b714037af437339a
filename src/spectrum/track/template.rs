//! [`Track`] in `bsn!` scenes.

use std::time::Duration;

use bevy::{
    asset::HandleTemplate,
    audio::Volume,
    ecs::template::{Template, TemplateContext},
    prelude::*,
};

use super::{Music, Track};

/// The template of a [`Track`], in which `music` may be an asset path. It is not derived, because a
/// derived template would default `speed` and `latency` to 0.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_shadebox::prelude::*;
/// let scene = bsn! { Track { music: "song.ogg", looping: true } };
/// ```
pub struct TrackTemplate {
    /// See [`Track::music`].
    pub music: HandleTemplate<Music>,
    /// See [`Track::looping`](Track#structfield.looping).
    pub looping: bool,
    /// See [`Track::paused`].
    pub paused: bool,
    /// See [`Track::speed`].
    pub speed: f32,
    /// See [`Track::volume`].
    pub volume: Volume,
    /// See [`Track::latency`].
    pub latency: Duration,
}

impl Default for TrackTemplate {
    fn default() -> Self {
        let Track { looping, paused, speed, volume, latency, .. } = Track::new(default());
        Self { music: default(), looping, paused, speed, volume, latency }
    }
}

impl Template for TrackTemplate {
    type Output = Track;

    fn build_template(&self, context: &mut TemplateContext) -> Result<Track> {
        let Self { looping, paused, speed, volume, latency, .. } = *self;
        let track = Track::new(self.music.build_template(context)?);
        Ok(Track { looping, paused, speed, volume, latency, ..track })
    }

    fn clone_template(&self) -> Self {
        Self { music: self.music.clone_template(), ..*self }
    }
}

impl FromTemplate for Track {
    type Template = TrackTemplate;
}
