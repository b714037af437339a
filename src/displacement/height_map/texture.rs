//! A height field on the GPU.

use bevy::{
    ecs::system::{SystemParamItem, lifetimeless::SRes},
    prelude::*,
    render::{
        render_asset::{PrepareAssetError, RenderAsset},
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
    },
};

use super::HeightField;

pub(in crate::displacement) struct GpuHeightField {
    pub(in crate::displacement) view: TextureView,
    pub(in crate::displacement) size: UVec2,
}

impl RenderAsset for GpuHeightField {
    type SourceAsset = HeightField;
    type Param = (SRes<RenderDevice>, SRes<RenderQueue>);

    fn byte_len(field: &HeightField) -> Option<usize> {
        Some(field.as_bytes().len())
    }

    fn prepare_asset(
        mut field: HeightField,
        _: AssetId<HeightField>,
        (device, queue): &mut SystemParamItem<Self::Param>,
        _: Option<&Self>,
    ) -> Result<Self, PrepareAssetError<HeightField>> {
        let size = field.size().min(UVec2::splat(device.limits().max_texture_dimension_2d));
        if size != field.size() {
            let max_texel = (size - 1).max(UVec2::ONE).as_vec2();
            field = HeightField::from_fn(size, |texel| field.sample(texel.as_vec2() / max_texel))
                .expect("a downsampled copy of a valid height field is valid");
        }
        let descriptor = TextureDescriptor {
            label: Some("shadebox_heights"),
            size: Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TextureFormat::R32Float,
            usage: TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let texture =
            device.create_texture_with_data(queue, &descriptor, default(), field.as_bytes());
        Ok(Self { view: texture.create_view(&default()), size })
    }
}
