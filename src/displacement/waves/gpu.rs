//! The GPU copy of each [`Waves`] asset's state, updated in place so that no material is rebuilt.

use bevy::{
    platform::collections::HashMap,
    prelude::*,
    render::{
        Extract, ExtractSchedule, GpuResourceAppExt, Render, RenderApp, RenderSystems,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
    },
};
use bytemuck::Zeroable;

use super::{WaveStates, Waves, state::WaveUniform};
use crate::{
    bindings::create_data_texture,
    core::renderer::{extract_feature_usage, is_feature_used},
    displacement::tracking::WaveMesh,
};

#[derive(Resource, Default)]
pub(in crate::displacement) struct GpuWaves {
    /// An entry is created when a material first binds it, and lives until no handle to its asset
    /// remains, so a material never holds a buffer that is no longer written.
    entries: HashMap<AssetId<Waves>, GpuWaveState>,
    extracted: HashMap<AssetId<Waves>, WaveUniform>,
}

/// The same rows as a uniform buffer for the plain path, and as a texture for the bindless path.
pub(in crate::displacement) struct GpuWaveState {
    pub(in crate::displacement) buffer: Buffer,
    texture: Texture,
    pub(in crate::displacement) view: TextureView,
    uploaded: WaveUniform,
}

impl GpuWaves {
    pub(in crate::displacement) fn get_or_create(
        &mut self,
        id: AssetId<Waves>,
        device: &RenderDevice,
    ) -> &GpuWaveState {
        self.entries.entry(id).or_insert_with(|| {
            let buffer = device.create_buffer(&BufferDescriptor {
                label: Some("shadebox_waves"),
                size: size_of::<WaveUniform>() as u64,
                usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            let row_count = size_of::<WaveUniform>() / size_of::<Vec4>();
            let texture = create_data_texture(device, "shadebox_waves", [row_count, 1]);
            let view = texture.create_view(&default());
            GpuWaveState { buffer, texture, view, uploaded: WaveUniform::zeroed() }
        })
    }
}

pub(super) fn build(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    extract_feature_usage::<With<WaveMesh>>(render_app);
    render_app
        .init_gpu_resource::<GpuWaves>()
        // Material types create their entries in any order.
        .allow_ambiguous_resource::<GpuWaves>()
        .add_systems(ExtractSchedule, extract_wave_states)
        .add_systems(
            Render,
            upload_wave_states
                .run_if(is_feature_used::<With<WaveMesh>>)
                .in_set(RenderSystems::PrepareResources),
        );
}

fn extract_wave_states(
    mut gpu_waves: ResMut<GpuWaves>,
    states: Extract<Res<WaveStates>>,
    mut events: Extract<MessageReader<AssetEvent<Waves>>>,
) {
    for event in events.read() {
        if let AssetEvent::Unused { id } = event {
            gpu_waves.entries.remove(id);
        }
    }
    if states.is_changed() {
        gpu_waves.extracted.clear();
        gpu_waves.extracted.extend(states.0.iter().map(|(&id, state)| (id, state.uniform)));
    }
}

/// This is separate from extraction, which blocks the main world.
fn upload_wave_states(gpu_waves: ResMut<GpuWaves>, queue: Res<RenderQueue>) {
    let GpuWaves { entries, extracted } = gpu_waves.into_inner();
    for (id, entry) in entries {
        let uniform = extracted.get(id).copied().unwrap_or_else(WaveUniform::zeroed);
        if !(uniform.is_flat() && entry.uploaded.is_flat()) {
            let (bytes, texture) = (bytemuck::bytes_of(&uniform), &entry.texture);
            queue.write_buffer(&entry.buffer, 0, bytes);
            queue.write_texture(texture.as_image_copy(), bytes, default(), texture.size());
            entry.uploaded = uniform;
        }
    }
}
