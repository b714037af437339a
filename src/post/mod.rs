//! Bloom and depth of field, in one chain of passes.
//!
//! | Pass | Resolution | Purpose |
//! | --- | --- | --- |
//! | prefilter | 1/2 | both effects: reads the scene once |
//! | CoC downsample | 1/4 to 1/16 | depth of field: a color and circle-of-confusion pyramid |
//! | tile classify, dilate | 1/16 | depth of field: the extent of edges and highlights |
//! | gather | 1/2 | depth of field: accumulates the bokeh discs that cover each pixel |
//! | bloom downsample, upsample | 1/4 and lower | bloom: a blur pyramid |
//! | composite | 1 | both effects |

mod chain;
mod focus;
mod glow;
mod pipelines;
mod settings;

pub use focus::{Focus, FocusTarget};
pub use glow::{Glow, GlowCombine};

use bevy::{
    core_pipeline::{Core3d, Core3dSystems},
    prelude::*,
    render::{
        ExtractSchedule, GpuResourceAppExt, Render, RenderApp, RenderStartup, RenderSystems,
        view::prepare_view_targets,
    },
};

use crate::core::{self, load_shaders};
use settings::ExtractedEffects;

/// Adds bloom ([`Glow`]) and depth of field ([`Focus`]).
#[derive(Default)]
pub struct PostPlugin;

impl Plugin for PostPlugin {
    fn build(&self, app: &mut App) {
        core::add_core(app);
        load_shaders!(
            app,
            "bindings.wesl",
            "bloom.wesl",
            "depth_of_field.wesl",
            "discs.wesl",
            "passes.wesl",
            "tiles.wesl",
        );
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        render_app
            .init_gpu_resource::<pipelines::Pipelines>()
            .add_systems(RenderStartup, chain::remove_chains.ambiguous_with_all())
            .add_systems(ExtractSchedule, settings::extract_effects)
            .add_systems(
                Render,
                (
                    settings::enable_depth_binding
                        .in_set(RenderSystems::PrepareViews)
                        .after(prepare_view_targets)
                        // Other systems also only add usage flags.
                        .ambiguous_with_all(),
                    chain::prepare_chains.in_set(RenderSystems::PrepareResources),
                )
                    .distributive_run_if(any_with_component::<ExtractedEffects>),
            )
            // Running between these two sets gives `run_chain` a fixed order relative to every
            // other post-processing effect.
            .add_systems(
                Core3d,
                chain::run_chain
                    .after(Core3dSystems::EarlyPostProcess)
                    .before(Core3dSystems::PostProcess),
            );
    }
}
