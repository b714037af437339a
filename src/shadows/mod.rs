//! A rig of three shadow-casting spotlights fitted to the scene bounds, and intensity flashes for
//! it.

mod rig;
mod rig_lights;
mod spikes;

pub use rig::{Lamp, ShadowRig, Subject};
pub use rig_lights::RigLight;
pub use spikes::Spikes;

use bevy::prelude::*;

use crate::{core, core::ShadeboxSystems, spectrum::Beat};

/// Adds [`ShadowRig`] and [`Spikes`].
#[derive(Default)]
pub struct ShadowRigPlugin;

impl Plugin for ShadowRigPlugin {
    fn build(&self, app: &mut App) {
        core::add_core(app);
        app.add_message::<Beat>()
            .add_observer(rig_lights::despawn_lights)
            .add_systems(
                PreUpdate,
                spikes::advance_spikes
                    .run_if(any_with_component::<Spikes>)
                    .in_set(ShadeboxSystems::Animate),
            )
            .add_systems(
                PostUpdate,
                (rig_lights::reconcile_lights, rig::fit_rigs)
                    .chain()
                    .run_if(any_with_component::<ShadowRig>)
                    .in_set(ShadeboxSystems::Rig),
            );
    }
}
