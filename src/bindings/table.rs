//! Derives the bindless layout and descriptor of a range of bindings from its plain layout.

use bevy::render::render_resource::{binding_types::storage_buffer_read_only_sized, *};

/// A range of bindings. The first is the only buffer, and is filled by [`push_data`].
pub(crate) struct BindingTable {
    /// In ascending order. On the bindless path, the index table takes the first binding.
    pub(crate) plain_entries: Vec<BindGroupLayoutEntry>,
    /// The size of the first binding's data, in bytes.
    pub(crate) data_size: usize,
    /// The binding of the array of every material's data, on the bindless path.
    pub(crate) data_array_binding: u32,
}

impl BindingTable {
    pub(crate) fn create_descriptor(&self) -> BindlessDescriptor {
        let first = self.plain_entries[0].binding;
        let end = self.plain_entries.last().map_or(first, |entry| entry.binding + 1);
        let mut resources = vec![BindlessResourceType::None; end as usize];
        for entry in &self.plain_entries {
            resources[entry.binding as usize] = match entry.ty {
                BindingType::Texture { view_dimension, .. } => view_dimension.into(),
                BindingType::Sampler(kind) => kind.into(),
                _ => BindlessResourceType::DataBuffer,
            };
        }
        let buffer = BindlessBufferDescriptor {
            binding_number: self.data_array_binding.into(),
            bindless_index: first.into(),
            size: Some(self.data_size),
        };
        let index_table = BindlessIndexTableDescriptor {
            indices: first.into()..end.into(),
            binding_number: first.into(),
        };
        BindlessDescriptor {
            resources: resources.into(),
            buffers: vec![buffer].into(),
            index_tables: vec![index_table].into(),
        }
    }

    pub(crate) fn into_layout_entries(self, is_bindless: bool) -> Vec<BindGroupLayoutEntry> {
        if !is_bindless {
            return self.plain_entries;
        }
        let descriptor = self.create_descriptor();
        let table = &descriptor.index_tables[0];
        let mut entries = create_bindless_bind_group_layout_entries(
            *table.indices.end - *table.indices.start,
            BindlessSlabResourceLimit::Auto.resolve(),
            table.binding_number,
            &descriptor.resources,
        );
        let data_array = storage_buffer_read_only_sized(false, None);
        entries.push(data_array.build(self.data_array_binding, ShaderStages::VERTEX_FRAGMENT));
        entries
    }
}

/// Binds the concatenation of `parts` at `index`. Bevy writes it in place on the bindless path.
pub(crate) fn push_data(output: &mut BindGroupBuilder, index: u32, parts: &[&[u8]]) {
    let start = output.data_buffer.len() as u32;
    parts.iter().for_each(|part| output.data_buffer.extend_from_slice(part));
    let end = output.data_buffer.len() as u32;
    output.push((index, UnpreparedBindingResource::Data(start..end)));
}
