//! The layout of the bind group that all material types share.
//!
//! | Index | Contents |
//! | --- | --- |
//! | 0 | `SurfaceInputs` |
//! | 1, 2 | a cubemap and its sampler |
//! | 3 | the frame data |
//! | 4 | a lookup table |
//! | 6 to 35 | a texture and a sampler for each map slot |
//! | 40 to 43 | displacement |

use bevy::render::{
    combined_bind_group::{combine_bind_group_layout_entries, combine_bindless_descriptors},
    render_resource::{binding_types::*, *},
    renderer::RenderDevice,
};

use super::{MaterialFeatures, ShadeboxMaterial, maps::get_max_map_count, uniform::get_data_size};
use crate::{
    bindings::{BindingTable, get_bindless_slot_count, is_bindless},
    displacement,
};

pub(super) const CUBEMAP_INDEX: u32 = 1;
pub(super) const FRAME_DATA_INDEX: u32 = 3;
pub(super) const LOOKUP_TABLE_INDEX: u32 = 4;
const DATA_ARRAY_BINDING: u32 = 10;

/// Returns the index of the texture of `slot`. Its sampler has the next index.
pub(super) fn get_slot_index(slot: usize) -> u32 {
    6 + 2 * slot as u32
}

pub(super) fn has_cubemap<M: ShadeboxMaterial>() -> bool {
    M::FEATURES.intersects(MaterialFeatures::ENVIRONMENT | MaterialFeatures::CUBEMAP)
}

/// The number of map slots in a layout, and of those that have a sampler of their own.
#[derive(Clone, Copy)]
pub(super) struct SlotCounts {
    pub(super) textures: usize,
    pub(super) samplers: usize,
}

impl SlotCounts {
    /// With 16 samplers per stage, the slots past this count share the last one's sampler, as
    /// `maps.wesl` assumes.
    const MIN_SAMPLERS: usize = 5;

    fn get_unlimited<M: ShadeboxMaterial>() -> Self {
        Self { textures: get_max_map_count::<M>(), samplers: get_max_map_count::<M>() }
    }

    pub(super) fn from_device<M: ShadeboxMaterial>(
        device: &RenderDevice,
        is_bindless: bool,
    ) -> Self {
        let (unlimited, limits) = (Self::get_unlimited::<M>(), device.limits());
        if is_bindless {
            return unlimited;
        }
        // Bevy's view bindings use up to ten of WebGL2's 16 textures, and up to 18 elsewhere.
        let limit = limits.max_sampled_textures_per_shader_stage as usize;
        let other_count = usize::from(has_cubemap::<M>())
            + (M::FEATURES
                & (MaterialFeatures::LOOKUP_TABLE | MaterialFeatures::DISPLACEMENT_PER_PIXEL))
                .iter()
                .count();
        let textures = (limit.saturating_sub(18).max(6) - other_count).min(unlimited.textures);
        let is_sampler_limited = limits.max_samplers_per_shader_stage < 32;
        let samplers = if is_sampler_limited { textures.min(Self::MIN_SAMPLERS) } else { textures };
        Self { textures, samplers }
    }

    /// Reads the counts from the `entries` that [`create_layout_entries`] returned.
    pub(super) fn from_layout<M: ShadeboxMaterial>(
        entries: &[BindGroupLayoutEntry],
        is_bindless: bool,
    ) -> Self {
        let unlimited = Self::get_unlimited::<M>();
        let count_bindings = |offset| {
            let is_bound = |&slot: &usize| {
                is_bindless
                    || entries.iter().any(|entry| entry.binding == get_slot_index(slot) + offset)
            };
            (0..unlimited.textures).take_while(is_bound).count()
        };
        Self { textures: count_bindings(0), samplers: count_bindings(1) }
    }
}

/// Returns the material's own table and the displacement's.
fn create_tables<M: ShadeboxMaterial>(slots: SlotCounts, is_bindless: bool) -> [BindingTable; 2] {
    use ShaderStages as S;
    const FILTERABLE: TextureSampleType = TextureSampleType::Float { filterable: true };
    let unfilterable = texture_2d(TextureSampleType::Float { filterable: false });
    let filtering = sampler(SamplerBindingType::Filtering);

    let mut entries = vec![uniform_buffer_sized(false, None).build(0, S::VERTEX_FRAGMENT)];
    if has_cubemap::<M>() {
        entries.push(texture_cube(FILTERABLE).build(CUBEMAP_INDEX, S::FRAGMENT));
        entries.push(filtering.build(CUBEMAP_INDEX + 1, S::FRAGMENT));
    }
    entries.push(unfilterable.build(FRAME_DATA_INDEX, S::VERTEX));
    if M::FEATURES.contains(MaterialFeatures::LOOKUP_TABLE) {
        entries.push(unfilterable.build(LOOKUP_TABLE_INDEX, S::VERTEX_FRAGMENT));
    }
    for slot in 0..slots.textures {
        let index = get_slot_index(slot);
        entries.push(texture_2d(FILTERABLE).build(index, S::FRAGMENT));
        entries.extend((slot < slots.samplers).then(|| filtering.build(index + 1, S::FRAGMENT)));
    }
    let per_pixel = M::FEATURES.contains(MaterialFeatures::DISPLACEMENT_PER_PIXEL);
    let displacement_stages = if per_pixel { S::VERTEX_FRAGMENT } else { S::VERTEX };
    [
        BindingTable {
            plain_entries: entries,
            data_size: get_data_size::<M>(),
            data_array_binding: DATA_ARRAY_BINDING,
        },
        displacement::create_binding_table(displacement_stages, is_bindless),
    ]
}

/// Implements `AsBindGroup::bind_group_layout_entries`.
pub fn create_layout_entries<M: ShadeboxMaterial>(
    device: &RenderDevice,
    force_no_bindless: bool,
) -> Vec<BindGroupLayoutEntry> {
    let is_bindless = is_bindless(device, force_no_bindless);
    let [own, displacement] =
        create_tables::<M>(SlotCounts::from_device::<M>(device, is_bindless), is_bindless)
            .map(|table| table.into_layout_entries(is_bindless));
    combine_bind_group_layout_entries(own, displacement)
}

/// Implements `AsBindGroup::bindless_descriptor`.
pub fn create_bindless_descriptor<M: ShadeboxMaterial>() -> Option<BindlessDescriptor> {
    get_bindless_slot_count()?;
    let [own, displacement] = create_tables::<M>(SlotCounts::get_unlimited::<M>(), true)
        .map(|table| table.create_descriptor());
    Some(combine_bindless_descriptors(own, displacement))
}
