//! The data that all material types share. Mirrors `bindings/material.wesl`, which describes it.

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};

use super::{Bands, DebugView, ShadeboxMaterial, ShadingModel, ToonShading};
use crate::cubemap::EnvironmentInputs;

/// The relative change of depth for each unit of `depth_bias`: two to four steps of a 32-bit float,
/// so that rounding never cancels it.
const DEPTH_BIAS_UNIT: f32 = 2.0 * f32::EPSILON;

/// The material's parameters follow it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SurfaceInputs {
    color: Vec4,
    ambient: Vec3,
    alpha_cutoff: f32,
    specular: Vec3,
    shininess: f32,
    emissive: Vec3,
    debug_range: f32,
    uv_axes: [f32; 4],
    uv_offset: Vec2,
    tiling: Vec2,
    normal_scale: Vec2,
    pub(super) srgb_slots: u32,
    pub(super) two_channel_normals: u32,
    shore_origin: Vec3,
    depth_scale: f32,
    shore_size: Vec3,
    pub(super) step_count: u32,
    toon: ToonInputs,
    pub(super) environment: EnvironmentInputs,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ToonInputs {
    shadow_tint: Vec3,
    softness: f32,
    rim_color: Vec3,
    rim_width: f32,
    steps: [Vec2; Bands::MAX_STEPS],
}

/// WESL has no empty arrays.
pub(super) fn get_parameter_count<M: ShadeboxMaterial>() -> usize {
    M::PARAMETER_COUNT.max(1)
}

pub(super) fn get_data_size<M: ShadeboxMaterial>() -> usize {
    size_of::<SurfaceInputs>() + get_parameter_count::<M>() * size_of::<Vec4>()
}

impl SurfaceInputs {
    pub(super) fn new(material: &impl ShadeboxMaterial, shading: &ShadingModel) -> Self {
        let (surface, highlight) = material.get_fields();
        let color = surface.color.to_linear();
        let (shore_size, shore_origin) =
            material.get_shore().map_or_default(|(map, origin)| (map.size, origin));
        let (toon, step_count) = match shading {
            ShadingModel::Toon(toon) => encode_toon(toon),
            _ => (ToonInputs::zeroed(), 0),
        };
        Self {
            color: color.to_vec4(),
            ambient: surface.ambient.map_or(color, LinearRgba::from).to_vec3(),
            alpha_cutoff: match surface.alpha_mode {
                AlphaMode::Mask(cutoff) => cutoff,
                AlphaMode::AlphaToCoverage => 0.5,
                // Blended surfaces use the same shadow alpha cutoff as `StandardMaterial`.
                _ => 0.05,
            },
            specular: highlight.color.to_linear().to_vec3(),
            shininess: highlight.shininess.max(0.0),
            emissive: surface.emissive.to_vec3(),
            debug_range: match surface.debug_view {
                Some(DebugView::Position { range } | DebugView::Depth { range }) => range.max(1e-6),
                _ => 1.0,
            },
            uv_axes: surface.uv_transform.matrix2.to_cols_array(),
            uv_offset: surface.uv_transform.translation,
            tiling: surface.tiling,
            normal_scale: surface.normal_scale
                * Vec2::new(1.0, if surface.flip_normal_y { -1.0 } else { 1.0 }),
            shore_origin,
            depth_scale: 1.0 + DEPTH_BIAS_UNIT * surface.depth_bias as i32 as f32,
            shore_size,
            step_count,
            toon,
            ..Self::zeroed()
        }
    }
}

/// Returns the inputs and the step count.
fn encode_toon(toon: &ToonShading) -> (ToonInputs, u32) {
    let mut steps = [Vec2::ZERO; Bands::MAX_STEPS];
    let step_count = match &toon.bands {
        Bands::Even(level_count) => (*level_count).max(2) - 1,
        Bands::Steps(pairs) => {
            let mut pairs = pairs.clone();
            pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut previous_level = 0.0;
            for (step, &(threshold, level)) in steps.iter_mut().zip(&pairs) {
                *step = Vec2::new(threshold, level - previous_level);
                previous_level = level;
            }
            pairs.len().min(Bands::MAX_STEPS) as u32
        }
        Bands::Ramp(_) => 0,
    };
    let inputs = ToonInputs {
        shadow_tint: toon.shadow_tint.to_linear().to_vec3(),
        softness: toon.softness,
        rim_color: toon.rim_color.to_linear().to_vec3(),
        rim_width: toon.rim_width,
        steps,
    };
    (inputs, step_count)
}
