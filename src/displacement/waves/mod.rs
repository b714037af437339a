//! Ocean waves that follow a spectrum.

mod gpu;
mod mesh;
mod state;

pub(super) use gpu::GpuWaves;
pub use mesh::SeaMesh;
pub(super) use state::{MAX_WAKE_POINT_COUNT, WaveStates};

use bevy::{asset::AssetTrackingSystems, prelude::*};

use super::tracking::{TrackEditSystems, WaveMesh};
use crate::core::{self, ShadeboxSystems};
use state::{SECOND_HARMONIC_WEIGHT, VERTEX_WAVE_COUNT, WAVELENGTH_RATIO};

/// Audio-driven ocean waves: low frequency bands drive the long waves, and high bands drive the
/// ripples.
///
/// Modifying the asset, even every frame, rebuilds no material, and the phases stay continuous when
/// the speed changes. Lengths are in the mesh's local units. The shortest wave that displaces
/// vertices is a twelfth of [`wavelength`](Self::wavelength), and needs four vertices along its
/// length.
#[derive(Asset, Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct Waves {
    /// The amplitude of the longest wave at the maximum bass level. Default: 0.5.
    #[reflect(@0.0..=2.0_f32)]
    pub amplitude: f32,
    /// The wavelength of the longest wave. Default: 24.
    #[reflect(@1.0..=100.0_f32)]
    pub wavelength: f32,
    /// A multiplier on the physical speed of deep-water waves, with lengths taken as metres.
    /// Default: 1.
    #[reflect(@0.0..=3.0_f32)]
    pub speed: f32,
    /// The direction of propagation, along x and z. Default: +x.
    pub direction: Dir2,
    /// The maximum deviation of each wave from [`direction`](Self::direction), in radians. Default:
    /// 1.1.
    #[reflect(@0.0..=3.0_f32)]
    pub spread: f32,
    /// The fraction of the full amplitude that remains in silence, from 0 to 1. Default: 0.
    #[reflect(@0.0..=1.0_f32)]
    #[doc(alias = "min_amplitude_fraction")]
    pub resting_swell: f32,
    /// The time constant, in seconds, with which the longest wave's amplitude follows the audio.
    /// Shorter waves respond faster. Default: 0.6.
    #[reflect(@0.0..=3.0_f32)]
    #[doc(alias = "time_constant")]
    pub inertia: f32,
    /// The entity whose [`Spectrum`](crate::spectrum::Spectrum) drives the waves. Default: `None`,
    /// which uses the maximum over all spectra.
    pub spectrum: Option<Entity>,
}

impl Default for Waves {
    fn default() -> Self {
        Self {
            amplitude: 0.5,
            wavelength: 24.0,
            speed: 1.0,
            direction: Dir2::X,
            spread: 1.1,
            resting_swell: 0.0,
            inertia: 0.6,
            spectrum: None,
        }
    }
}

impl Waves {
    /// Returns the maximum displacement of a vertex up or down, for any audio input.
    #[doc(alias = "max_displacement")]
    pub fn reach(&self) -> f32 {
        let scale_sum: f32 = (0..VERTEX_WAVE_COUNT).map(|i| WAVELENGTH_RATIO.powi(i as i32)).sum();
        self.amplitude.abs() * scale_sum * (1.0 + 0.5 * SECOND_HARMONIC_WEIGHT)
    }
}

/// Animates [`Waves`], for [`Displacement::Waves`](super::Displacement::Waves) under any material.
/// `WavePlugin` includes it.
#[derive(Default)]
pub struct OceanPlugin;

impl Plugin for OceanPlugin {
    fn build(&self, app: &mut App) {
        core::add_once(app, add_ocean);
    }
}

pub(crate) fn add_ocean(app: &mut App) {
    core::add_core(app);
    app.init_asset::<Waves>().register_asset_reflect::<Waves>().init_resource::<WaveStates>();
    app.world_mut()
        .resource_mut::<Assets<Waves>>()
        .insert(AssetId::default(), default())
        .expect("the default asset ID has no generation to expire");
    let is_in_use = || any_with_component::<WaveMesh>;
    app.add_systems(
        PreUpdate,
        (
            state::advance_wave_states.run_if(is_in_use()),
            state::clear_wave_states.run_if(not(is_in_use())),
        )
            .chain()
            .in_set(ShadeboxSystems::Animate)
            .after(AssetTrackingSystems),
    )
    .add_systems(
        PostUpdate,
        (
            state::add_missing_wave_states
                .after(ShadeboxSystems::Track)
                .before(ShadeboxSystems::Float),
            state::add_missing_wave_states.in_set(ShadeboxSystems::Bounds).after(TrackEditSystems),
        )
            .distributive_run_if(is_in_use()),
    );
    gpu::build(app);
}
