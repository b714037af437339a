use std::{hash::Hash, marker::PhantomData};

use bevy::{
    prelude::*,
    render::{RenderApp, RenderStartup, init_gpu_resource, texture::DefaultImageSampler},
};

use super::{
    AsShadeboxMaterial, MaterialFeatures, ShadeboxMaterial, ShadingModel, bindings::Samplers,
    probe_instances, registry,
};
use crate::{
    core::{self, ShadeboxSystems, assets::Rebinder, load_shaders},
    cubemap::{self, MainSkybox},
    displacement,
    lighting::VertexLitMaterials,
    tint::Tintable,
};

/// Use this instead of `MaterialPlugin` for a [`ShadeboxMaterial`], or for an `ExtendedMaterial` of
/// any material of this crate.
///
/// It loads the shader modules, and connects the material to displaced bounds, reflections,
/// `InstanceTint` and `Restyle`.
pub struct ShadeboxMaterialPlugin<M>(PhantomData<M>);

impl<M> Default for ShadeboxMaterialPlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: AsShadeboxMaterial> Plugin for ShadeboxMaterialPlugin<M>
where
    M::Data: PartialEq + Eq + Hash + Clone,
{
    fn build(&self, app: &mut App) {
        core::add_once(app, add_material_core);
        // This embeds the material's shaders, which Bevy's plugin then starts to load.
        M::Base::build::<M>(app);
        displacement::add_displaced_material::<M>(app);
        registry::register_shadebox_material::<M>(app);
        app.register_required_components::<MeshMaterial3d<M>, Tintable>()
            .add_systems(Last, track_vertex_lighting::<M>.ambiguous_with_all());
        if M::Base::FEATURES.contains(MaterialFeatures::ENVIRONMENT) {
            core::add_once(app, cubemap::MainSkyboxPlugin);
            probe_instances::build::<M>(app);
            app.add_systems(
                PostUpdate,
                rebind_skybox::<M>
                    .run_if(resource_changed::<MainSkybox>)
                    .after(cubemap::update_main_skybox)
                    .in_set(ShadeboxSystems::Materials),
            );
        }
    }
}

/// Adds the resources and shaders that all material types share.
fn add_material_core(app: &mut App) {
    core::add_core(app);
    load_shaders!(
        app,
        "environment.wesl",
        "fragment.wesl",
        "mapping.wesl",
        "normals.wesl",
        "output.wesl",
        "prepass.wesl",
        "shading.wesl",
    );
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    render_app.add_systems(
        RenderStartup,
        init_gpu_resource::<Samplers>
            .after(init_gpu_resource::<DefaultImageSampler>)
            .ambiguous_with_all(),
    );
}

fn rebind_skybox<M: AsShadeboxMaterial>(mut rebinder: Rebinder<M>) {
    rebinder.rebind_where(|material| {
        material.get_base().get_environment().is_some_and(|own| own.cubemap.is_none())
    });
}

fn track_vertex_lighting<M: AsShadeboxMaterial>(
    mut events: MessageReader<AssetEvent<M>>,
    materials: Res<Assets<M>>,
    mut vertex_lit: ResMut<VertexLitMaterials>,
) {
    use AssetEvent::*;
    for event in events.read() {
        if let Added { id } | Modified { id } | Removed { id } = *event {
            match materials.get(id).map(|material| material.get_base().get_shading()) {
                Some(ShadingModel::Gouraud) => vertex_lit.0.insert(id.untyped()),
                _ => vertex_lit.0.remove(&id.untyped()),
            };
        }
    }
}
