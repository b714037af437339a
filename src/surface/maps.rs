//! Assigns a material's maps to bind group slots.

use bevy::prelude::*;

use super::{Bands, MAX_TEXTURE_COUNT, ShadeboxMaterial, ShadingModel};

/// The shader def of each map. The maps that are present take consecutive slots in this order, so
/// a device with too few slots drops the last.
pub(super) const MAP_NAMES: [&str; 15] = [
    "RAMP_MAP",
    "COLOR_MAP",
    "TEXTURE_0",
    "TEXTURE_1",
    "TEXTURE_2",
    "TEXTURE_3",
    "TEXTURE_4",
    "TEXTURE_5",
    "NORMAL_MAP",
    "OPACITY_MAP",
    "EMISSIVE_MAP",
    "SPECULAR_MAP",
    "OCCLUSION_MAP",
    "SHININESS_MAP",
    "AMBIENT_MAP",
];

/// Indices into [`MAP_NAMES`].
pub(super) const RAMP_MAP: usize = 0;
pub(super) const COLOR_MAP: usize = 1;
pub(super) const FIRST_TEXTURE: usize = 2;
pub(super) const NORMAL_MAP: usize = 8;
pub(super) const OPACITY_MAP: usize = 9;

/// Returns the number of maps that a material of type `M` can have.
pub(super) const fn get_max_map_count<M: ShadeboxMaterial>() -> usize {
    const { assert!(M::TEXTURE_COUNT <= MAX_TEXTURE_COUNT, "`TEXTURE_COUNT` exceeds 6") };
    MAP_NAMES.len() - MAX_TEXTURE_COUNT + M::TEXTURE_COUNT
}

/// Iterates over the maps of `material` in slot order, each with its index in [`MAP_NAMES`].
pub(super) fn iter_maps<'a, M: ShadeboxMaterial>(
    material: &'a M,
    shading: &'a ShadingModel,
) -> impl Iterator<Item = (usize, &'a Handle<Image>)> {
    let (surface, highlight) = material.get_fields();
    let per_pixel = *shading != ShadingModel::Gouraud;
    let ramp = match shading {
        ShadingModel::Toon(toon) if let Bands::Ramp(ramp) = &toon.bands => Some(ramp),
        _ => None,
    };
    let textures = (0..MAX_TEXTURE_COUNT)
        .map(|index| (index < M::TEXTURE_COUNT).then(|| material.get_texture(index)).flatten());
    let maps = [ramp, surface.color_texture.as_ref()].into_iter().chain(textures).chain([
        surface.normal_texture.as_ref().filter(|_| per_pixel),
        surface.opacity_texture.as_ref(),
        surface.emissive_texture.as_ref(),
        highlight.color_texture.as_ref(),
        surface.occlusion_texture.as_ref(),
        highlight.shininess_texture.as_ref().filter(|_| per_pixel),
        surface.ambient_texture.as_ref(),
    ]);
    maps.enumerate().filter_map(|(index, map)| Some((index, map?)))
}
