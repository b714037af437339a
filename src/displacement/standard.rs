//! Displacement for Bevy's PBR material.

use bevy::{
    ecs::system::SystemParamItem,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline},
    prelude::*,
    render::{render_resource::*, renderer::RenderDevice},
    shader::ShaderRef,
};

use super::{
    Displaced, Displacement, DisplacementKind, DisplacementParam, VERTEX_SHADER,
    add_displaced_material, create_binding_table, specialize_vertex_path,
};
use crate::bindings::{get_bindless_slot_count, is_bindless};

/// A `StandardMaterial` (the `base`) with a vertex [`Displacement`] (the `extension`).
pub type DisplacedStandardMaterial = ExtendedMaterial<StandardMaterial, Displacement>;

/// Adds [`DisplacedStandardMaterial`].
#[derive(Default)]
pub struct DisplacedStandardPlugin;

impl Plugin for DisplacedStandardPlugin {
    fn build(&self, app: &mut App) {
        add_displaced_material::<DisplacedStandardMaterial>(app);
    }
}

impl Displaced for DisplacedStandardMaterial {
    fn displacement(&self) -> Displacement {
        self.extension.clone()
    }
}

impl AsBindGroup for Displacement {
    type Data = DisplacementKind;
    type Param = DisplacementParam<'static>;

    fn label() -> &'static str {
        "shadebox_displacement"
    }

    fn bind_group_data(&self) -> DisplacementKind {
        self.into()
    }

    fn bindless_slot_count() -> Option<BindlessSlabResourceLimit> {
        get_bindless_slot_count()
    }

    fn bindless_supported(device: &RenderDevice) -> bool {
        is_bindless(device, false)
    }

    fn bindless_descriptor() -> Option<BindlessDescriptor> {
        get_bindless_slot_count()?;
        Some(create_binding_table(ShaderStages::VERTEX, true).create_descriptor())
    }

    fn build_bind_group(
        &self,
        _: &BindGroupLayout,
        device: &RenderDevice,
        param: &mut SystemParamItem<Self::Param>,
        force_no_bindless: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        param.push_bindings(self, None, is_bindless(device, force_no_bindless), output)
    }

    fn bind_group_layout_entries(
        device: &RenderDevice,
        force_no_bindless: bool,
    ) -> Vec<BindGroupLayoutEntry> {
        let is_bindless = is_bindless(device, force_no_bindless);
        create_binding_table(ShaderStages::VERTEX, is_bindless).into_layout_entries(is_bindless)
    }
}

impl MaterialExtension for Displacement {
    fn vertex_shader() -> ShaderRef {
        VERTEX_SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        VERTEX_SHADER.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        VERTEX_SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        specialize_vertex_path(descriptor, key.bind_group_data, Vec::new());
        Ok(())
    }
}
