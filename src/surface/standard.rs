//! Converts a `StandardMaterial` to the closest classic (non-PBR) parameters.

use bevy::{mesh::UvChannel, prelude::*, render::render_resource::Face};

use super::{Highlight, SecondUv, Sides, Surface};

impl From<&StandardMaterial> for Surface {
    fn from(source: &StandardMaterial) -> Self {
        Self {
            color: source.base_color,
            color_texture: source.base_color_texture.clone(),
            occlusion_texture: source.occlusion_texture.clone(),
            emissive: source.emissive,
            emissive_texture: source.emissive_texture.clone(),
            normal_texture: source.normal_map_texture.clone(),
            flip_normal_y: source.flip_normal_map_y,
            uv_transform: source.uv_transform,
            second_uv: SecondUv {
                color: source.base_color_channel == UvChannel::Uv1,
                normal: source.normal_map_channel == UvChannel::Uv1,
                emissive: source.emissive_channel == UvChannel::Uv1,
                occlusion: source.occlusion_channel == UvChannel::Uv1,
                highlight: false,
            },
            alpha_mode: source.alpha_mode,
            sides: match source.cull_mode {
                Some(Face::Back) => Sides::Front,
                Some(Face::Front) => Sides::Back,
                None => Sides::Both,
            },
            fog_enabled: source.fog_enabled,
            depth_bias: source.depth_bias,
            ..default()
        }
    }
}

impl From<&StandardMaterial> for Highlight {
    /// A Blinn-Phong lobe that matches the GGX lobe's width and peak, with the peak clamped to
    /// white.
    fn from(source: &StandardMaterial) -> Self {
        // The map scales both factors by values known only on the GPU, so assume typical ones.
        let (roughness, metallic) = match source.metallic_roughness_texture {
            Some(_) => (0.5 * source.perceptual_roughness, 0.25 * source.metallic),
            None => (source.perceptual_roughness, source.metallic),
        };
        let alpha_squared = roughness.clamp(0.25, 1.0).powi(4);
        let dielectric = Vec3::splat(0.16 * source.reflectance.powi(2));
        let f0 = dielectric.lerp(source.base_color.to_linear().to_vec3(), metallic);
        let peak = f0 / (4.0 * alpha_squared);
        let color = LinearRgba::from_vec3(peak / peak.max_element().max(1.0));
        Self {
            tinted: metallic > 0.5,
            ..Self::new(color.into(), (2.0 / alpha_squared - 2.0).max(1.0))
        }
    }
}
