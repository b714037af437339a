//! The data and textures that the shared vertex stage binds.

use bevy::{
    ecs::system::SystemParam,
    prelude::*,
    render::{
        Render,
        erased_render_asset::prepare_erased_assets,
        render_asset::{RenderAssets, prepare_assets},
        render_resource::{
            binding_types::{texture_2d, uniform_buffer_sized},
            *,
        },
        renderer::RenderDevice,
        texture::{FallbackImage, GpuImage},
    },
};

use super::{Displacement, HeightField, height_map::GpuHeightField, waves::GpuWaves};
use crate::bindings::{BindingTable, push_data};

/// The indices are above those of `StandardMaterial` and below those of material extensions. On the
/// plain path, this one holds the waves if there are any.
const DATA_INDEX: u32 = 40;
const HEIGHTS_INDEX: u32 = 41;
/// Bindless only.
const WAVES_INDEX: u32 = 42;
const DATA_ARRAY_BINDING: u32 = 43;

/// Mirrors `HeightMapData` in `bindings.wesl`.
type HeightMapData = [Vec4; 2];

/// Orders texture preparation before the preparation of `M`, so that a material that changes in the
/// same frame as its texture binds the new texture.
pub(crate) fn order_textures_before_material<M: Material>(render_app: &mut SubApp)
where
    M::Data: PartialEq + Eq + std::hash::Hash + Clone,
{
    render_app.configure_sets(
        Render,
        TexturesReady
            .after(prepare_assets::<GpuHeightField>)
            .after(prepare_assets::<GpuImage>)
            .before(prepare_erased_assets::<MeshMaterial3d<M>>),
    );
}

/// An empty system set that only orders Bevy's systems.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct TexturesReady;

pub(crate) fn create_binding_table(stages: ShaderStages, is_bindless: bool) -> BindingTable {
    let texture = texture_2d(TextureSampleType::Float { filterable: false });
    let mut plain_entries = vec![
        uniform_buffer_sized(false, None).build(DATA_INDEX, stages),
        texture.build(HEIGHTS_INDEX, stages),
    ];
    plain_entries.extend(is_bindless.then(|| texture.build(WAVES_INDEX, stages)));
    let data_size = size_of::<HeightMapData>();
    BindingTable { plain_entries, data_size, data_array_binding: DATA_ARRAY_BINDING }
}

/// The render-world resources that the displacement bindings are created from.
#[derive(SystemParam)]
pub struct DisplacementParam<'w> {
    waves: Option<ResMut<'w, GpuWaves>>,
    fields: Option<Res<'w, RenderAssets<GpuHeightField>>>,
    fallback: Res<'w, FallbackImage>,
    device: Res<'w, RenderDevice>,
}

impl DisplacementParam<'_> {
    /// Pushes the bindings of `displacement`. `heights` is bound if it has no height field.
    pub(crate) fn push_bindings(
        &mut self,
        displacement: &Displacement,
        heights: Option<&Handle<HeightField>>,
        is_bindless: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        let get_field = |heights| {
            let field = self.fields.as_ref().and_then(|fields| fields.get(heights));
            field.ok_or(AsBindGroupError::RetryNextUpdate)
        };
        let (mut data, mut field, mut waves) = (HeightMapData::default(), None, None);
        match displacement {
            Displacement::Waves(handle) => {
                let states = self.waves.as_mut().ok_or(AsBindGroupError::RetryNextUpdate)?;
                waves = Some(states.get_or_create(handle.id(), &self.device));
            }
            Displacement::HeightMap(map) => {
                let step = map.compute_slope_step(field.insert(get_field(&map.heights)?).size);
                data = [map.size.extend(0.0), Vec4::new(step.x, step.y, 0.0, 0.0)];
            }
            _ => {}
        }
        let field = field.or(heights.map(get_field).transpose()?);

        let bind_texture = |view: Option<&TextureView>| {
            let view = view.unwrap_or(&self.fallback.d2.texture_view);
            UnpreparedBindingResource::TextureView(TextureViewDimension::D2, view.clone())
        };
        output.push((HEIGHTS_INDEX, bind_texture(field.map(|field| &field.view))));
        if is_bindless {
            output.push((WAVES_INDEX, bind_texture(waves.map(|waves| &waves.view))));
        } else if let Some(waves) = waves {
            output.push((DATA_INDEX, UnpreparedBindingResource::Buffer(waves.buffer.clone())));
            return Ok(());
        }
        push_data(output, DATA_INDEX, &[bytemuck::cast_slice(&data)]);
        Ok(())
    }
}
