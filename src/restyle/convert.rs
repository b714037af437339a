//! Creates the material that a `Restyle` makes of a source material.

use std::any::TypeId;

use bevy::{asset::UntypedAssetId, prelude::*};

use super::Restyle;
use crate::{
    materials::{GouraudMaterial, PhongMaterial},
    surface::{
        Highlight, HighlightModel, ShadeboxMaterial, ShadingModel,
        registry::{ErasedMaterial, MaterialTypes},
    },
};

/// The reason that a source material was not converted.
pub(super) enum SkipReason {
    NotLoaded,
    Unlit,
    Unsupported,
}

pub(super) fn convert_material(
    world: &World,
    source: UntypedAssetId,
    restyle: &Restyle,
) -> Result<Box<dyn ErasedMaterial>, SkipReason> {
    let mut material = match get_source_as_phong(world, source)? {
        Some(phong) => change_material_type(world, phong, restyle)?,
        None => change_shading_model(clone_material(world, source)?, restyle)?,
    };
    let (surface, highlight) = material.fields_mut();
    match restyle {
        Restyle::Phong(model) => set_highlight_model(highlight, *model),
        Restyle::Flat => surface.flat_shading = true,
        Restyle::Debug(view) => surface.debug_view = Some(*view),
        _ => {}
    }
    Ok(material)
}

/// Returns `None` if `source` is neither a `StandardMaterial` nor a `PhongMaterial`.
fn get_source_as_phong(
    world: &World,
    source: UntypedAssetId,
) -> Result<Option<PhongMaterial>, SkipReason> {
    fn get_asset<A: Asset>(world: &World, id: UntypedAssetId) -> Option<&A> {
        world.get_resource::<Assets<A>>()?.get(id.typed::<A>())
    }
    let phong = match source.type_id() {
        id if id == TypeId::of::<PhongMaterial>() => get_asset(world, source).cloned(),
        id if id == TypeId::of::<StandardMaterial>() => {
            match get_asset::<StandardMaterial>(world, source) {
                Some(standard) if standard.unlit => return Err(SkipReason::Unlit),
                standard => standard.map(Into::into),
            }
        }
        _ => return Ok(None),
    };
    phong.map(Some).ok_or(SkipReason::NotLoaded)
}

fn clone_material(
    world: &World,
    id: UntypedAssetId,
) -> Result<Box<dyn ErasedMaterial>, SkipReason> {
    let functions = world.resource::<MaterialTypes>().get(&id.type_id());
    let Some(functions) = functions.filter(|_| id.type_id() != TypeId::of::<StandardMaterial>())
    else {
        error_once!(
            "the type of a `Restyle::Material` was not added with `ShadeboxMaterialPlugin`"
        );
        return Err(SkipReason::Unsupported);
    };
    (functions.clone_material)(world, id).ok_or(SkipReason::NotLoaded)
}

fn change_material_type(
    world: &World,
    source: PhongMaterial,
    restyle: &Restyle,
) -> Result<Box<dyn ErasedMaterial>, SkipReason> {
    let PhongMaterial { surface, highlight, displacement } = source;
    let mut material: Box<dyn ErasedMaterial> = match restyle {
        Restyle::Phong(_) | Restyle::Flat | Restyle::Debug(_) => {
            Box::new(PhongMaterial { highlight, ..default() })
        }
        Restyle::Gouraud => Box::new(GouraudMaterial { highlight, ..default() }),
        Restyle::Toon(toon) => Box::new(toon.clone()),
        Restyle::Fresnel(fresnel) => Box::new(fresnel.clone()),
        Restyle::Material(template) => clone_material(world, template.id())?,
    };
    *material.fields_mut().0 = surface;
    if let Some(target) = material.displacement_mut() {
        *target = displacement;
    }
    Ok(material)
}

fn change_shading_model(
    mut material: Box<dyn ErasedMaterial>,
    restyle: &Restyle,
) -> Result<Box<dyn ErasedMaterial>, SkipReason> {
    let shading = material.shading_mut().ok_or(SkipReason::Unsupported)?;
    match restyle {
        Restyle::Phong(_) | Restyle::Flat => *shading = ShadingModel::Phong,
        Restyle::Gouraud => *shading = ShadingModel::Gouraud,
        Restyle::Toon(toon) => *shading = toon.get_shading(),
        Restyle::Debug(_) => {}
        Restyle::Fresnel(_) | Restyle::Material(_) => return Err(SkipReason::Unsupported),
    }
    Ok(material)
}

/// Rescales `shininess` so that the highlight has the same width under `model`.
fn set_highlight_model(highlight: &mut Highlight, model: HighlightModel) {
    highlight.shininess *= match (std::mem::replace(&mut highlight.model, model), model) {
        (HighlightModel::BlinnPhong, HighlightModel::Phong) => 0.25,
        (HighlightModel::Phong, HighlightModel::BlinnPhong) => 4.0,
        _ => 1.0,
    };
}
