//! The system sets, and their order relative to Bevy's.

use bevy::{
    app::AnimationSystems,
    asset::AssetEventSystems,
    camera::{CameraUpdateSystems, visibility::VisibilitySystems},
    prelude::*,
};

/// The crate's system sets, for ordering your systems relative to them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShadeboxSystems {
    /// In `PreUpdate`: audio analysis. Syncs tracks, updates spectra and writes `Beat` messages.
    #[doc(alias = "audio analysis")]
    Listen,
    /// In `PreUpdate`, after `Listen`: advances the wave and `Spikes` animations.
    Animate,
    /// In `PostUpdate`, before cameras update: configures the cameras of dynamic cubemaps.
    Capture,
    /// In `PostUpdate`, after `Capture`: swaps the materials of restyled meshes.
    Restyle,
    /// In `PostUpdate`, after `Restyle`: assigns cubemaps and lookup tables to materials, and
    /// tints to meshes.
    Materials,
    /// In `PostUpdate`, after `Materials`: records which meshes are displaced.
    Track,
    /// In `PostUpdate`, after `Track` and before transform propagation: updates the transforms of
    /// floating entities.
    Float,
    /// In `PostUpdate`, after `Float` and before transform propagation: fits shadow rigs.
    Rig,
    /// In `PostUpdate`, after transform propagation and before culling: grows the bounds of
    /// displaced meshes.
    Bounds,
}

/// Every path through these sets from one of Bevy's sets to another already exists in Bevy, so they
/// constrain no other system.
pub(super) fn configure_sets(app: &mut App) {
    use ShadeboxSystems::*;
    app.configure_sets(PreUpdate, (Listen, Animate).chain()).configure_sets(
        PostUpdate,
        (
            (Capture, Restyle, Materials, Track, Float, Rig, Bounds).chain(),
            Capture.before(CameraUpdateSystems),
            Restyle.before(VisibilitySystems::VisibilityPropagate),
            // The instances of a generic system in these sets commute.
            Materials.before(AssetEventSystems).ambiguous_with(Materials),
            Bounds
                .after(VisibilitySystems::CalculateBounds)
                .before(VisibilitySystems::CheckVisibility),
            (Float, Rig).after(AnimationSystems).before(TransformSystems::Propagate),
        ),
    );
}
