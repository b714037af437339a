//! Type-erased access to each registered material type, for restyling.

use std::any::TypeId;

use bevy::{
    asset::UntypedAssetId,
    ecs::{entity_disabling::Disabled, query::Allow},
    platform::collections::HashMap,
    prelude::*,
};

use super::{
    AsShadeboxMaterial, Highlight, ShadeboxMaterial, ShadingModel, Surface, SurfaceFields,
};
use crate::{core::ShadeboxSystems, displacement::Displacement};

/// Triggered each time a material is converted, including after its source is modified. Observe it
/// to adjust the result.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_shadebox::prelude::*;
/// fn add_rims(restyled: On<Restyled<ToonMaterial>>, mut toons: ResMut<Assets<ToonMaterial>>) {
///     if let Some(mut toon) = toons.get_mut(restyled.material) {
///         toon.rim_color = toon.surface.color;
///     }
/// }
/// # App::new().add_observer(add_rims);
/// ```
#[derive(Event, Debug)]
pub struct Restyled<M: Asset> {
    /// The converted material.
    pub material: AssetId<M>,
    /// The source material.
    pub source: UntypedAssetId,
    /// A mesh entity that uses the converted material, or `None` if none remains.
    pub mesh: Option<Entity>,
}

/// The functions of one material type.
#[derive(Clone, Copy)]
pub(crate) struct MaterialType {
    pub(crate) type_path: &'static str,
    pub(crate) get_mesh_handle: fn(EntityRef) -> Option<UntypedHandle>,
    /// Inserts the mesh's material component, or removes it.
    pub(crate) set_mesh_handle: fn(&mut EntityWorldMut, Option<UntypedHandle>),
    pub(crate) get_strong_handle: fn(&mut World, UntypedAssetId) -> Option<UntypedHandle>,
    /// Returns `None` if the material is not loaded, or is not built on this crate's.
    pub(crate) clone_material: fn(&World, UntypedAssetId) -> Option<Box<dyn ErasedMaterial>>,
}

#[derive(Resource, Default, Deref)]
pub(crate) struct MaterialTypes(HashMap<TypeId, MaterialType>);

/// An entity was given a material of a registered type.
#[derive(Message)]
pub(crate) struct MaterialAssigned(pub(crate) Entity);

pub(crate) trait ErasedMaterial {
    fn fields_mut(&mut self) -> (&mut Surface, &mut Highlight);
    fn shading_mut(&mut self) -> Option<&mut ShadingModel>;
    fn displacement_mut(&mut self) -> Option<&mut Displacement>;
    /// Adds the material, or overwrites `destination`, and triggers [`Restyled`].
    fn store(
        self: Box<Self>,
        world: &mut World,
        destination: Option<UntypedHandle>,
        source_and_mesh: (UntypedAssetId, Option<Entity>),
    ) -> Option<UntypedHandle>;
}

impl<M: AsShadeboxMaterial> ErasedMaterial for M {
    fn fields_mut(&mut self) -> (&mut Surface, &mut Highlight) {
        SurfaceFields::fields_mut(self.base_mut())
    }

    fn shading_mut(&mut self) -> Option<&mut ShadingModel> {
        ShadeboxMaterial::shading_mut(self.base_mut())
    }

    fn displacement_mut(&mut self) -> Option<&mut Displacement> {
        ShadeboxMaterial::displacement_mut(self.base_mut())
    }

    fn store(
        self: Box<Self>,
        world: &mut World,
        destination: Option<UntypedHandle>,
        (source, mesh): (UntypedAssetId, Option<Entity>),
    ) -> Option<UntypedHandle> {
        let Some(mut assets) = world.get_resource_mut::<Assets<M>>() else {
            let name = M::short_type_path();
            error_once!("`Restyle` requires the plugin for `{name}`, which has not been added");
            return None;
        };
        let handle = destination.map_or_else(|| assets.reserve_handle(), UntypedHandle::typed);
        assets.insert(&handle, *self).ok()?;
        world.trigger(Restyled { material: handle.id(), source, mesh });
        Some(handle.untyped())
    }
}

pub(super) fn register_shadebox_material<M: AsShadeboxMaterial>(app: &mut App) {
    register_material_type::<M>(app, |world, id| {
        Some(Box::new(world.resource::<Assets<M>>().get(id.typed::<M>())?.clone()))
    });
}

pub(crate) fn register_material_type<M: Material>(
    app: &mut App,
    clone_material: fn(&World, UntypedAssetId) -> Option<Box<dyn ErasedMaterial>>,
) {
    let functions = MaterialType {
        type_path: M::type_path(),
        get_mesh_handle: |mesh| Some(mesh.get::<MeshMaterial3d<M>>()?.0.clone().untyped()),
        set_mesh_handle: |mesh, handle| {
            match handle {
                Some(handle) => mesh.insert(MeshMaterial3d::<M>(handle.typed())),
                None => mesh.remove::<MeshMaterial3d<M>>(),
            };
        },
        get_strong_handle: |world, id| {
            Some(world.get_resource_mut::<Assets<M>>()?.get_strong_handle(id.typed())?.untyped())
        },
        clone_material,
    };
    app.world_mut().get_resource_or_init::<MaterialTypes>().0.insert(TypeId::of::<M>(), functions);
    app.add_message::<MaterialAssigned>().add_systems(
        PostUpdate,
        report_assignments::<M>
            .after(ShadeboxSystems::Capture)
            .before(ShadeboxSystems::Restyle)
            .ambiguous_with_all(),
    );
}

fn report_assignments<M: Material>(
    meshes: Query<Entity, (Changed<MeshMaterial3d<M>>, Allow<Disabled>)>,
    mut messages: MessageWriter<MaterialAssigned>,
) {
    messages.write_batch(meshes.iter().map(MaterialAssigned));
}
