//! Extracts each camera's effects to the render world, and converts them to the shader uniform.

use bevy::{
    camera::primitives::Aabb,
    prelude::*,
    render::{
        Extract,
        render_resource::{ShaderType, Texture, TextureUsages},
        renderer::RenderAdapterInfo,
        settings::Backends,
        sync_world::RenderEntity,
        view::ExtractedView,
    },
};

use super::{Focus, FocusTarget, Glow, GlowCombine, chain::PassChain};
use crate::{core::depth_range::DepthRange, core::hierarchy::iter_self_and_descendants};

/// The ratio of the in-focus range to the focal distance when `Focus::sharp_range` is `None`.
const DEFAULT_RANGE_RATIO: f32 = 0.25;

#[derive(Component, Clone, Copy)]
pub(super) struct ExtractedEffects {
    pub(super) glow: Option<Glow>,
    /// The target is never `FocusTarget::Entity`, which extraction converts to a distance.
    pub(super) focus: Option<Focus>,
    /// The factor by which autofocus interpolates toward the measured depth in this frame.
    autofocus_blend_factor: f32,
}

pub(super) fn extract_effects(
    mut commands: Commands,
    cameras: Extract<
        Query<
            (RenderEntity, &Camera, &GlobalTransform, &Projection, Option<&Glow>, Option<&Focus>),
            With<Camera3d>,
        >,
    >,
    transforms_and_bounds: Extract<Query<(&GlobalTransform, Option<&Aabb>)>>,
    children: Extract<Query<&Children>>,
    time: Extract<Res<Time<Real>>>,
    views_with_effects: Query<(), With<ExtractedEffects>>,
) {
    for (view, camera, camera_transform, projection, glow, focus) in &cameras {
        let focus = focus.and_then(|&focus| {
            let FocusTarget::Entity(target_entity) = focus.target else { return Some(focus) };
            let origin_depth = DepthRange::from_aabb(
                &default(),
                transforms_and_bounds.get(target_entity).ok()?.0,
                camera_transform,
            );
            let hierarchy = transforms_and_bounds
                .iter_many(iter_self_and_descendants(target_entity, &children))
                .matched();
            let depth_ranges = hierarchy.filter_map(|(transform, bounds)| {
                Some(DepthRange::from_aabb(bounds?, transform, camera_transform))
            });
            Some(fit_focus_range(
                focus,
                depth_ranges.reduce(DepthRange::union).unwrap_or(origin_depth),
                projection,
            ))
        });
        let focus = focus.filter(|focus| {
            focus.max_blur > 0.0
                && !matches!(focus.target, FocusTarget::Distance(distance) if distance <= 0.0)
        });
        if camera.is_active && (glow.is_some() || focus.is_some()) {
            let autofocus_blend_factor = focus.map_or(1.0, |focus| {
                1.0 - (-time.delta_secs() / focus.pull_seconds.max(1e-6)).exp()
            });
            commands.entity(view).try_insert(ExtractedEffects {
                glow: glow.copied(),
                focus,
                autofocus_blend_factor,
            });
        } else if views_with_effects.contains(view) {
            commands.entity(view).try_remove::<(ExtractedEffects, PassChain)>();
        }
    }
}

/// Returns `focus` with a distance and range that keep `depth_range` in focus.
fn fit_focus_range(focus: Focus, depth_range: DepthRange, projection: &Projection) -> Focus {
    // Narrows the range: an AABB extends beyond its mesh, and the far side of the mesh is mostly
    // occluded.
    let (near, far) = (
        depth_range.near.lerp(depth_range.far, 0.1).max(0.1 * depth_range.far),
        depth_range.near.lerp(depth_range.far, 0.75),
    );
    let (distance, default_range) = match projection {
        Projection::Orthographic(view) => (near.midpoint(far), 0.5 * view.area.height()),
        // The CoC is linear in 1 / depth, so the harmonic mean blurs `near` and `far` equally.
        _ if far > 0.0 => {
            (2.0 * near * far / (near + far), DEFAULT_RANGE_RATIO * near.midpoint(far))
        }
        _ => (0.0, 0.0),
    };
    Focus {
        target: FocusTarget::Distance(distance),
        sharp_range: focus.sharp_range.or(Some(default_range.max(far - near))),
        ..focus
    }
}

pub(super) fn enable_depth_binding(
    mut views: Query<(&mut Camera3d, &Msaa, &mut ExtractedEffects)>,
    adapter: Res<RenderAdapterInfo>,
) {
    for (mut camera, msaa, mut effects) in
        views.iter_mut().filter(|(.., effects)| effects.focus.is_some())
    {
        if *msaa != Msaa::Off && Backends::from(adapter.backend) == Backends::GL {
            warn_once!("depth of field (`Focus`) is disabled: WebGL2 requires `Msaa::Off`");
            effects.focus = None;
        } else {
            camera.depth_texture_usages = (TextureUsages::from(camera.depth_texture_usages)
                | TextureUsages::TEXTURE_BINDING)
                .into();
        }
    }
}

/// Must match `PostUniform` in `bindings.wesl`, which documents the fields.
#[derive(ShaderType, Default)]
pub(super) struct PostUniform {
    viewport: IVec4,
    bloom_color: Vec3,
    bloom_source_fraction: f32,
    threshold: f32,
    knee: f32,
    scene_intensity: f32,
    darkening_factor: f32,
    depth_metric_scale_bias: Vec2,
    focus_point: Vec2,
    scene_size: Vec2,
    focus_depth_metric: f32,
    sharp_range: f32,
    range_per_distance: f32,
    sharp_radius: f32,
    pub(super) max_radius: f32,
    autofocus_blend_factor: f32,
    is_orthographic: u32,
    show_zones: u32,
}

impl PostUniform {
    pub(super) fn new(effects: &ExtractedEffects, view: &ExtractedView, scene: &Texture) -> Self {
        let scene_size = UVec2::new(scene.width(), scene.height()).as_vec2();
        let mut settings = Self { viewport: view.viewport.as_ivec4(), scene_size, ..default() };
        if let Some(glow) = effects.glow {
            let is_energy_conserving = glow.combine == GlowCombine::EnergyConserving;
            let intensity =
                glow.intensity.clamp(0.0, if is_energy_conserving { 1.0 } else { 100.0 });
            settings.bloom_color = glow.tint.to_linear().to_vec3() * intensity;
            (settings.bloom_source_fraction, settings.darkening_factor) =
                if is_energy_conserving { (intensity, 0.0) } else { (0.0, 1.0) };
            settings.threshold = glow.threshold.max(0.0);
            settings.knee = (settings.threshold * glow.knee.clamp(0.0, 1.0)).max(1e-6);
            settings.scene_intensity = glow.scene_intensity;
        }
        if let Some(focus) = effects.focus {
            let Mat4 { y_axis, z_axis, w_axis, .. } = view.clip_from_view;
            let is_orthographic = w_axis.w == 1.0;
            let height = view.viewport.w as f32;
            settings.depth_metric_scale_bias = if is_orthographic {
                Vec2::new(w_axis.z, -1.0) / z_axis.z
            } else {
                Vec2::new(z_axis.z, 1.0) / w_axis.z
            };
            match focus.target {
                FocusTarget::Distance(distance) => {
                    settings.focus_depth_metric =
                        if is_orthographic { distance } else { distance.recip() }
                }
                FocusTarget::Screen(point) => settings.focus_point = point,
                FocusTarget::Entity(_) => {}
            }
            (settings.sharp_range, settings.range_per_distance) = match focus.sharp_range {
                Some(range) => (range.max(1e-6), 0.0),
                // Orthographic scale is independent of distance, so use half the view height.
                None if is_orthographic => (y_axis.y.abs().recip(), 0.0),
                None => (0.0, DEFAULT_RANGE_RATIO),
            };
            settings.sharp_radius = 0.5 * Focus::SHARP_BLUR * height;
            settings.max_radius = 0.5 * focus.max_blur.min(0.25) * height;
            settings.autofocus_blend_factor = effects.autofocus_blend_factor;
            settings.is_orthographic = is_orthographic.into();
            settings.show_zones = focus.show_zones.into();
        }
        settings
    }
}
