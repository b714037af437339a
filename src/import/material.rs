//! Converts a file's material parameters to a `PhongMaterial`.

use bevy::{asset::LoadContext, math::Affine2, prelude::*};
use ufbx::{MaterialMap, ShaderType};

use super::{
    decode::TextureUsage,
    textures::{TextureCache, TextureSource},
};
use crate::{
    materials::PhongMaterial,
    surface::{Highlight, NormalKind, Sides, Surface},
};

/// A material whose textures are not yet loaded.
pub(super) struct ImportedMaterial {
    phong: PhongMaterial,
    /// The factors that replace the diffuse, ambient, emissive and specular colours if their
    /// textures load.
    factors: [f32; 4],
    /// The diffuse, ambient, emissive, specular, shininess, opacity and normal textures.
    texture_sources: [Option<TextureSource>; 7],
    opacity_usage: TextureUsage,
}

impl Default for ImportedMaterial {
    fn default() -> Self {
        // OBJ and FBX do not specify face culling, and their authoring tools render both sides.
        let surface =
            Surface { color: Color::linear_rgb(0.6, 0.6, 0.6), sides: Sides::Both, ..default() };
        Self {
            phong: PhongMaterial { surface, ..default() },
            factors: [1.0; 4],
            texture_sources: default(),
            opacity_usage: TextureUsage::Opacity,
        }
    }
}

fn get_scalar(map: &MaterialMap) -> Option<f32> {
    map.has_value.then_some(map.value_vec4.x as f32)
}

fn get_color(color: &MaterialMap, factor: &MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = color.value_vec4;
    let value = if color.value_components < 3 {
        Vec3::splat(x as f32)
    } else {
        Vec3::new(x as f32, y as f32, z as f32)
    };
    color.has_value.then(|| value * get_scalar(factor).unwrap_or(1.0))
}

fn to_linear_color(color: Vec3) -> Color {
    LinearRgba::from_vec3(color).into()
}

fn get_opacity(source: &ufbx::Material) -> f32 {
    let get_property =
        |name| source.element.props.find_prop(name).map(|prop| prop.value_vec4.x as f32);
    let transparency = match source.shader_type {
        ShaderType::WavefrontMtl => get_property("Tr"),
        _ => get_color(&source.fbx.transparency_color, &source.fbx.transparency_factor)
            .filter(|_| {
                source.fbx.transparency_factor.has_value
                    && source.fbx.transparency_color.texture.is_none()
            })
            .map(|color| color.element_sum() / 3.0),
    };
    let opacity = get_scalar(&source.pbr.opacity)
        .or(get_property("Opacity"))
        .or(transparency.map(|transparency| 1.0 - transparency));
    // Exporters disagree on whether 0 or 1 is opaque. A fully transparent material is unlikely to
    // be intended, so treat 0 as opaque.
    opacity.filter(|&opacity| opacity > 0.0).unwrap_or(1.0).min(1.0)
}

impl ImportedMaterial {
    pub(super) fn from_ufbx(source: &ufbx::Material, metadata: &ufbx::Metadata) -> Self {
        let (fbx, pbr) = (&source.fbx, &source.pbr);
        let is_non_pbr = matches!(
            source.shader_type,
            ShaderType::Unknown
                | ShaderType::FbxLambert
                | ShaderType::FbxPhong
                | ShaderType::WavefrontMtl
        );
        let (diffuse, diffuse_factor) = if is_non_pbr {
            (&fbx.diffuse_color, &fbx.diffuse_factor)
        } else {
            (&pbr.base_color, &pbr.base_factor)
        };
        let defaults = Self::default().phong;

        let has_specular = source.shader_type != ShaderType::FbxLambert;
        let specular =
            get_color(&fbx.specular_color, &fbx.specular_factor).filter(|_| has_specular);
        let shininess =
            get_scalar(&fbx.specular_exponent).unwrap_or(defaults.highlight.shininess).max(1.0);
        let surface = Surface {
            color: get_color(diffuse, diffuse_factor)
                // Some exporters write a black colour when there is a texture.
                .filter(|&color| color != Vec3::ZERO || diffuse.texture.is_none())
                .map_or(defaults.surface.color, to_linear_color)
                .with_alpha(get_opacity(source)),
            ambient: get_color(&fbx.ambient_color, &fbx.ambient_factor)
                .and_then(filter_placeholder_ambient),
            emissive: LinearRgba::from_vec3(
                get_color(&fbx.emission_color, &fbx.emission_factor).unwrap_or_default(),
            ),
            uv_transform: diffuse
                .texture
                .as_ref()
                .map_or(Affine2::IDENTITY, |texture| convert_uv_transform(&texture.uv_to_texture)),
            ..defaults.surface
        };

        // Maya stores transparency in the transparency map. Other exporters store opacity in it.
        let is_transparency =
            metadata.original_application.name == "Maya" && pbr.opacity.texture.is_none();
        let find_texture_source = |maps: &[&MaterialMap]| {
            maps.iter().find_map(|map| TextureSource::from_ufbx(map.texture.as_ref()?))
        };
        Self {
            phong: PhongMaterial {
                surface,
                highlight: Highlight::new(to_linear_color(specular.unwrap_or_default()), shininess),
                ..default()
            },
            factors: [
                diffuse_factor,
                &fbx.ambient_factor,
                &fbx.emission_factor,
                &fbx.specular_factor,
            ]
            .map(|factor| get_scalar(factor).unwrap_or(1.0)),
            opacity_usage: if is_transparency {
                TextureUsage::Transparency
            } else {
                TextureUsage::Opacity
            },
            texture_sources: [
                find_texture_source(&[diffuse]),
                find_texture_source(&[&fbx.ambient_color]),
                find_texture_source(&[&fbx.emission_color]),
                find_texture_source(&[&fbx.specular_color, &fbx.specular_factor])
                    .filter(|_| has_specular),
                find_texture_source(&[&fbx.specular_exponent]),
                find_texture_source(&[
                    &pbr.opacity,
                    &fbx.transparency_color,
                    &fbx.transparency_factor,
                ]),
                find_texture_source(&[&fbx.normal_map, &pbr.normal_map, &fbx.bump]),
            ],
        }
    }

    pub(super) async fn load_textures(
        self,
        textures: &mut TextureCache<'_>,
        context: &mut LoadContext<'_>,
    ) -> PhongMaterial {
        let PhongMaterial { mut surface, mut highlight, .. } = self.phong;
        let [diffuse, ambient, emissive, specular, shininess, opacity, normal] =
            self.texture_sources;
        // The diffuse texture's alpha is already applied, and must not be applied twice.
        let opacity_is_diffuse = opacity.is_some() && opacity == diffuse;
        // If the emissive texture is missing, its colour would make the whole mesh emissive.
        if emissive.is_some() {
            surface.emissive = LinearRgba::BLACK;
        }
        let opacity = opacity.filter(|_| !opacity_is_diffuse);
        // The last element of each tuple is whether the texture contains the opacity.
        let slots = [
            (&mut surface.color_texture, diffuse, TextureUsage::Color, opacity_is_diffuse),
            (&mut surface.ambient_texture, ambient, TextureUsage::Color, false),
            (&mut surface.emissive_texture, emissive, TextureUsage::Color, false),
            (&mut highlight.color_texture, specular, TextureUsage::Color, false),
            (&mut highlight.shininess_texture, shininess, TextureUsage::Data, false),
            (&mut surface.opacity_texture, opacity, self.opacity_usage, true),
        ];
        for (slot, source, usage, contains_opacity) in slots {
            let Some(texture) = textures.get_or_load(source, usage, context).await else {
                continue;
            };
            *slot = Some(texture.image);
            if contains_opacity {
                // Alpha-masked materials write depth, so cutouts such as leaves need no sorting.
                surface.alpha_mode = if texture.properties.is_translucent {
                    AlphaMode::Blend
                } else {
                    AlphaMode::Mask(0.5)
                };
            }
        }
        // Exporters label both height maps and normal maps "bump", so infer the kind from the
        // pixels.
        if let Some(texture) = textures.get_or_load(normal, TextureUsage::Data, context).await {
            surface.normal_kind = if texture.properties.is_grayscale {
                NormalKind::Height
            } else {
                NormalKind::Tangent
            };
            surface.normal_texture = Some(texture.image);
        }
        replace_textured_values(&mut surface, &mut highlight, self.factors);
        if surface.color.alpha() < 1.0 || surface.alpha_mode == AlphaMode::Blend {
            // `add_back_faces` adds geometry that replaces double-sided rendering.
            (surface.alpha_mode, surface.sides) = (AlphaMode::Blend, Sides::Front);
        }
        PhongMaterial { surface, highlight, ..default() }
    }
}

/// A texture replaces its constant value, which is kept only if the texture is missing.
fn replace_textured_values(surface: &mut Surface, highlight: &mut Highlight, factors: [f32; 4]) {
    let [diffuse, ambient, emissive, specular] =
        factors.map(|factor| to_linear_color(Vec3::splat(factor)));
    if surface.color_texture.is_some() {
        surface.color = diffuse.with_alpha(surface.color.alpha());
    }
    if surface.ambient_texture.is_some() {
        surface.ambient = filter_placeholder_ambient(ambient.to_linear().to_vec3());
    }
    if surface.emissive_texture.is_some() {
        surface.emissive = emissive.into();
    }
    if highlight.color_texture.is_some() {
        highlight.color = specular;
    }
    if highlight.shininess_texture.is_some() {
        highlight.shininess = 255.0;
    }
}

/// Returns `None` for black and white, which exporters without an ambient colour write as
/// placeholders.
fn filter_placeholder_ambient(color: Vec3) -> Option<Color> {
    (color != Vec3::ZERO && color != Vec3::ONE).then(|| to_linear_color(color))
}

/// Converts the file's UV transform for use with UVs whose v is flipped.
fn convert_uv_transform(matrix: &ufbx::Matrix) -> Affine2 {
    let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
    flip * Affine2::from_cols_array(
        &[matrix.m00, matrix.m10, matrix.m01, matrix.m11, matrix.m03, matrix.m13]
            .map(|value| value as f32),
    ) * flip
}
