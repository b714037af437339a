//! One implementation of Bevy's `Material`, shared by all material types.

/// Implements Bevy's `Material`, `From<Color>` and this crate's other material traits for a
/// [`ShadeboxMaterial`](crate::surface::ShadeboxMaterial) that implements `Default` and has
/// `surface` and `highlight` fields.
#[macro_export]
macro_rules! impl_material {
    ($material:ty) => {
        const _: () = {
            use $crate::surface::{
                AsShadeboxMaterial, Highlight, ShadeboxMaterial, Surface, SurfaceFields,
                macro_support::*,
            };

            impl SurfaceFields for $material {
                fn get_fields(&self) -> (&Surface, &Highlight) {
                    (&self.surface, &self.highlight)
                }

                fn fields_mut(&mut self) -> (&mut Surface, &mut Highlight) {
                    (&mut self.surface, &mut self.highlight)
                }
            }

            impl AsShadeboxMaterial for $material {
                type Base = Self;

                fn get_base(&self) -> &Self {
                    self
                }

                fn base_mut(&mut self) -> &mut Self {
                    self
                }
            }

            impl Displaced for $material {
                fn displacement(&self) -> Displacement {
                    self.get_displacement()
                }
            }

            impl AsBindGroup for $material {
                type Data = MaterialKey;
                type Param = MaterialBindParam<'static>;

                fn label() -> &'static str {
                    stringify!($material)
                }

                fn bind_group_data(&self) -> MaterialKey {
                    MaterialKey::from_material(self)
                }

                fn bindless_slot_count() -> Option<BindlessSlabResourceLimit> {
                    get_bindless_slot_count()
                }

                fn bindless_supported(device: &RenderDevice) -> bool {
                    Displacement::bindless_supported(device)
                }

                fn bindless_descriptor() -> Option<BindlessDescriptor> {
                    create_bindless_descriptor::<Self>()
                }

                fn build_bind_group(
                    &self,
                    _: &BindGroupLayout,
                    device: &RenderDevice,
                    param: &mut SystemParamItem<Self::Param>,
                    force_no_bindless: bool,
                    output: &mut BindGroupBuilder,
                ) -> Result<(), AsBindGroupError> {
                    build_bind_group(self, device, param, force_no_bindless, output)
                }

                fn bind_group_layout_entries(
                    device: &RenderDevice,
                    force_no_bindless: bool,
                ) -> Vec<BindGroupLayoutEntry> {
                    create_layout_entries::<Self>(device, force_no_bindless)
                }
            }

            impl Material for $material {
                fn vertex_shader() -> ShaderRef {
                    Self::VERTEX_SHADER.into()
                }

                fn fragment_shader() -> ShaderRef {
                    Self::FRAGMENT_SHADER.into()
                }

                fn prepass_vertex_shader() -> ShaderRef {
                    Self::VERTEX_SHADER.into()
                }

                fn prepass_fragment_shader() -> ShaderRef {
                    PREPASS_SHADER.into()
                }

                fn alpha_mode(&self) -> AlphaMode {
                    self.surface.alpha_mode
                }

                fn depth_bias(&self) -> f32 {
                    self.surface.depth_bias
                }

                fn specialize(
                    _: &MaterialPipeline,
                    descriptor: &mut RenderPipelineDescriptor,
                    mesh: &MeshVertexBufferLayoutRef,
                    key: MaterialPipelineKey<Self>,
                ) -> Result<(), SpecializedMeshPipelineError> {
                    specialize::<Self>(descriptor, mesh, key.mesh_key, key.bind_group_data);
                    Ok(())
                }
            }

            impl From<Color> for $material {
                fn from(color: Color) -> Self {
                    let Surface { color, alpha_mode, .. } = color.into();
                    let mut material = Self::default();
                    (material.surface.color, material.surface.alpha_mode) = (color, alpha_mode);
                    material
                }
            }
        };
    };
}

/// What the expansion of [`impl_material!`] names.
#[doc(hidden)]
pub mod macro_support {
    pub use bevy::{
        ecs::system::SystemParamItem,
        mesh::MeshVertexBufferLayoutRef,
        pbr::{MaterialPipeline, MaterialPipelineKey},
        prelude::{AlphaMode, Color, Material},
        render::{render_resource::*, renderer::RenderDevice},
        shader::ShaderRef,
    };

    pub use crate::{
        bindings::get_bindless_slot_count,
        displacement::{Displaced, Displacement},
        surface::{
            bindings::{MaterialBindParam, build_bind_group},
            key::{MaterialKey, specialize},
            layout::{create_bindless_descriptor, create_layout_entries},
        },
    };

    pub const PREPASS_SHADER: &str = "embedded://bevy_shadebox/surface/prepass.wesl";
}
