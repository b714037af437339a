//! Converts the materials of an entity hierarchy to another shading model, and restores them.

mod cache;
mod convert;
mod swap;

use bevy::prelude::*;

pub use crate::surface::registry::Restyled;
use crate::{
    core::{self, ShadeboxSystems},
    materials::{FresnelMaterial, ToonMaterial},
    surface::{DebugView, HighlightModel, registry},
    warmup,
};

/// Converts the materials of an entity and its descendants to another shading model, keeping their
/// colours, texture maps and alpha.
///
/// A `StandardMaterial` or `PhongMaterial` becomes the material that the variant names. A material
/// with a `shading` field, such as a sea, terrain, planet or Fresnel material, keeps its type and
/// takes the shading model; `Fresnel` and `Material` leave it as it is. Other materials and unlit
/// materials are not converted.
///
/// It also applies to children that spawn later, and tracks edits to the source materials. Meshes
/// with the same source material and equal `Restyle` values share one converted material. The
/// `Restyle` on a mesh or its nearest ancestor takes precedence, and removing it restores the
/// original materials. A material that you insert on a converted mesh replaces its original. A
/// visible mesh keeps its current material until the pipelines of the new one have compiled.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_shadebox::prelude::*;
/// # fn setup(mut commands: Commands, fox: Entity) {
/// commands.entity(fox).insert(Restyle::toon());
/// # }
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[doc(alias = "material_override")]
pub enum Restyle {
    /// `PhongMaterial`, with this specular model.
    Phong(HighlightModel),
    /// `PhongMaterial` with flat shading: one normal per triangle.
    Flat,
    /// `GouraudMaterial`.
    Gouraud,
    /// This material, with the surface of each source material.
    Toon(ToonMaterial),
    /// This material, with the surface of each source material.
    Fresnel(FresnelMaterial),
    /// A debug view of one quantity instead of the lit colour.
    Debug(DebugView),
    /// This material, with the surface of each source material. Its type must have been added with
    /// a [`ShadeboxMaterialPlugin`](crate::ShadeboxMaterialPlugin). Edits to it are tracked.
    Material(UntypedHandle),
}

impl Default for Restyle {
    fn default() -> Self {
        Self::phong()
    }
}

/// A `Handle` field opts a type out of Bevy's blanket `FromTemplate`. This opts back in, so that
/// `bsn!` accepts the constructors.
impl Unpin for Restyle {}

impl Restyle {
    /// Blinn-Phong, with specular highlights as wide as the source material's.
    pub fn phong() -> Self {
        Self::Phong(default())
    }

    /// The default [`ToonMaterial`].
    pub fn toon() -> Self {
        Self::Toon(default())
    }

    /// Converts to copies of `template`: see [`Restyle::Material`].
    pub fn material<M: crate::surface::AsShadeboxMaterial>(template: Handle<M>) -> Self {
        Self::Material(template.untyped())
    }
}

/// Adds [`Restyle`]. Each target material also requires its own plugin.
#[derive(Default)]
pub struct RestylePlugin;

impl Plugin for RestylePlugin {
    fn build(&self, app: &mut App) {
        core::add_core(app);
        core::add_once(app, warmup::add_warmup);
        core::assets::report_material_changes::<StandardMaterial>(app);
        registry::register_material_type::<StandardMaterial>(app, |_, _| None);
        let is_in_use = core::hierarchy::any_with_either::<Restyle, swap::SwappedMaterial>;
        app.init_resource::<cache::ConversionCache>()
            .init_resource::<swap::SwapQueue>()
            .add_systems(
                PostUpdate,
                (
                    cache::read_material_changes
                        .pipe(cache::reconvert_materials)
                        .run_if(|cache: Res<cache::ConversionCache>| !cache.is_empty()),
                    (swap::queue_stale_meshes, swap::queue_meshes_with_two_materials)
                        .run_if(is_in_use),
                    swap::swap_materials.run_if(|queue: Res<swap::SwapQueue>| !queue.is_empty()),
                )
                    .chain()
                    .in_set(ShadeboxSystems::Restyle)
                    // The exclusive systems write only 3D materials.
                    .ambiguous_with_all(),
            );
    }
}
