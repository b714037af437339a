//! Fills the bind group that `layout.rs` describes.

use bevy::{
    ecs::system::SystemParam,
    image::ImageAddressMode,
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_resource::*,
        renderer::RenderDevice,
        texture::{FallbackImage, GpuImage},
    },
};

use super::{
    MaterialFeatures, ShadeboxMaterial, ShadingModel,
    key::is_triplanar,
    layout::*,
    maps::{NORMAL_MAP, RAMP_MAP, iter_maps},
    uniform::{SurfaceInputs, get_parameter_count},
};
use crate::{
    bindings::{FrameData, is_bindless, push_data},
    cubemap::{EnvironmentInputs, MainSkybox},
    displacement::DisplacementParam,
};

/// The render-world resources that a material's bind group is built from.
#[derive(SystemParam)]
pub struct MaterialBindParam<'w> {
    images: Res<'w, RenderAssets<GpuImage>>,
    fallback: Res<'w, FallbackImage>,
    samplers: Res<'w, Samplers>,
    displacement: DisplacementParam<'w>,
    frame_data: Res<'w, FrameData>,
    skybox: Option<Res<'w, MainSkybox>>,
}

#[derive(Resource)]
pub(super) struct Samplers {
    default: SamplerId,
    /// The app's default sampler, with the `Repeat` address mode.
    repeating: Sampler,
    trilinear: Sampler,
}

impl FromWorld for Samplers {
    fn from_world(world: &mut World) -> Self {
        let device = world.resource::<RenderDevice>();
        let mut repeating = world.resource::<DefaultImageSamplerDescriptor>().0.clone();
        repeating.set_address_mode(ImageAddressMode::Repeat);
        Self {
            default: world.resource::<DefaultImageSampler>().id(),
            repeating: device.create_sampler(&repeating.as_wgpu()),
            trilinear: device
                .create_sampler(&bevy::image::ImageSamplerDescriptor::linear().as_wgpu()),
        }
    }
}

/// Implements `AsBindGroup::build_bind_group`.
pub fn build_bind_group<M: ShadeboxMaterial>(
    material: &M,
    device: &RenderDevice,
    param: &mut MaterialBindParam,
    force_no_bindless: bool,
    output: &mut BindGroupBuilder,
) -> Result<(), AsBindGroupError> {
    let (is_bindless, shading) = (is_bindless(device, force_no_bindless), material.get_shading());
    let mut inputs = SurfaceInputs::new(material, &shading);
    let slots = SlotCounts::from_device::<M>(device, is_bindless);
    param.push_maps(material, &shading, (slots, device), &mut inputs, output)?;
    if has_cubemap::<M>() {
        param.push_cubemap(material, &mut inputs, output)?;
    }
    if M::FEATURES.contains(MaterialFeatures::LOOKUP_TABLE) {
        let table = material.get_lookup_table().ok_or(AsBindGroupError::RetryNextUpdate)?;
        output.push((LOOKUP_TABLE_INDEX, bind_2d(&param.get_image(table)?.texture_view)));
    }
    output.push((FRAME_DATA_INDEX, bind_2d(&param.frame_data.view)));
    let shore_heights = material.get_shore().map(|(map, _)| &map.heights);
    let displacement = material.get_displacement();
    param.displacement.push_bindings(&displacement, shore_heights, is_bindless, output)?;

    let mut parameters = vec![Vec4::ZERO; get_parameter_count::<M>()];
    material.write_parameters(&mut parameters[..M::PARAMETER_COUNT]);
    push_data(output, 0, &[bytemuck::bytes_of(&inputs), bytemuck::cast_slice(&parameters)]);
    Ok(())
}

impl MaterialBindParam<'_> {
    fn get_image(&self, handle: &Handle<Image>) -> Result<&GpuImage, AsBindGroupError> {
        self.images.get(handle).ok_or(AsBindGroupError::RetryNextUpdate)
    }

    /// Fills every slot, as Bevy's bindless allocator requires.
    fn push_maps<M: ShadeboxMaterial>(
        &self,
        material: &M,
        shading: &ShadingModel,
        (slots, device): (SlotCounts, &RenderDevice),
        inputs: &mut SurfaceInputs,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        let is_tiled = material.get_fields().0.tiling != Vec2::ONE || is_triplanar(material);
        let mut maps = iter_maps(material, shading);
        for slot in 0..slots.textures {
            let (mut image, mut sampler) = (&self.fallback.d2, &self.fallback.d2.sampler);
            if let Some((map, handle)) = maps.next() {
                image = self.get_image(handle)?;
                let format = image.texture_descriptor.format;
                if format.sample_type(None, Some(device.features()))
                    != Some(TextureSampleType::Float { filterable: true })
                {
                    return Err(AsBindGroupError::InvalidSamplerType(
                        get_slot_index(slot),
                        format!("{format:?}"),
                        "a filterable format".into(),
                    ));
                }
                inputs.srgb_slots |= u32::from(format.is_srgb()) << slot;
                match map {
                    NORMAL_MAP => inputs.two_channel_normals = (format.components() == 2).into(),
                    RAMP_MAP => inputs.step_count = image.texture_descriptor.size.width,
                    _ => {}
                }
                let repeats =
                    is_tiled && map != RAMP_MAP && image.sampler.id() == self.samplers.default;
                sampler = if repeats { &self.samplers.repeating } else { &image.sampler };
            }
            output.push((get_slot_index(slot), bind_2d(&image.texture_view)));
            if slot < slots.samplers {
                output.push((get_slot_index(slot) + 1, bind_sampler(sampler)));
            }
        }
        if maps.next().is_some() {
            warn_once!(
                "this device can bind only {} maps to a `{}`, so its last maps are not drawn",
                slots.textures,
                M::short_type_path(),
            );
        }
        Ok(())
    }

    fn push_cubemap<M: ShadeboxMaterial>(
        &self,
        material: &M,
        inputs: &mut SurfaceInputs,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        let environment = material.get_environment();
        let skybox = self.skybox.as_ref().and_then(|skybox| skybox.0.cubemap.as_ref());
        let cubemap =
            environment.map_or(material.get_cubemap(), |own| own.cubemap.as_ref().or(skybox));
        let cubemap = cubemap.map(|handle| self.get_image(handle)).transpose()?;
        let cubemap = cubemap.filter(|cubemap| is_cubemap(cubemap));
        if let Some(environment) = environment {
            let mip_level_count = cubemap.map(|image| image.texture_descriptor.mip_level_count);
            inputs.environment = EnvironmentInputs::new(environment, mip_level_count);
        }
        let view = cubemap.unwrap_or(&self.fallback.cube).texture_view.clone();
        output.extend([
            (
                CUBEMAP_INDEX,
                UnpreparedBindingResource::TextureView(TextureViewDimension::Cube, view),
            ),
            (CUBEMAP_INDEX + 1, bind_sampler(&self.samplers.trilinear)),
        ]);
        Ok(())
    }
}

fn bind_2d(view: &TextureView) -> UnpreparedBindingResource {
    UnpreparedBindingResource::TextureView(TextureViewDimension::D2, view.clone())
}

fn bind_sampler(sampler: &Sampler) -> UnpreparedBindingResource {
    UnpreparedBindingResource::Sampler(SamplerBindingType::Filtering, sampler.clone())
}

fn is_cubemap(image: &GpuImage) -> bool {
    let is_cubemap = image.texture_view_descriptor.as_ref().and_then(|view| view.dimension)
        == Some(TextureViewDimension::Cube);
    if !is_cubemap {
        error_once!("the environment image is not a cubemap: load it with `Cubemaps::load`");
    }
    is_cubemap
}
