//! One texture of per-frame data that every material's vertex stage reads. It is written in place,
//! so no material is rebuilt.
//!
//! It is a texture because a bindless bind group can hold no uniform buffer, Metal has no arrays of
//! buffers, and WebGL2 has no storage buffers.

use bevy::{
    platform::collections::HashMap,
    prelude::*,
    render::{
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
    },
};

const WIDTH: usize = 1024;
/// The number of rows of `Tints`, and of `VertexLights`.
const LARGE_REGION_ROW_COUNT: usize = 128;

/// A run of texels with one writer. Each value is the region's first row, as in `frame_data.wesl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum FrameDataRegion {
    LightListHeader = 0,
    Skybox = 1,
    Tints = 2,
    VertexLights = 130,
}

#[derive(Resource)]
pub(crate) struct FrameData {
    texture: Texture,
    pub(crate) view: TextureView,
    queue: RenderQueue,
    uploaded: HashMap<FrameDataRegion, Vec<Vec4>>,
}

impl FromWorld for FrameData {
    fn from_world(world: &mut World) -> Self {
        let row_count = FrameDataRegion::VertexLights as usize + LARGE_REGION_ROW_COUNT;
        let texture =
            create_data_texture(world.resource(), "shadebox_frame_data", [WIDTH, row_count]);
        let (view, queue) = (texture.create_view(&default()), world.resource::<RenderQueue>());
        Self { texture, view, queue: queue.clone(), uploaded: default() }
    }
}

impl FrameData {
    pub(crate) fn get_copy_target(&self, region: FrameDataRegion) -> TexelCopyTextureInfo<'_> {
        let origin = Origin3d { y: region as u32, ..Origin3d::ZERO };
        TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() }
    }

    /// Whether `region` holds what [`write`](Self::write) last wrote. It does not on a new device.
    pub(crate) fn is_written(&self, region: FrameDataRegion) -> bool {
        self.uploaded.contains_key(&region)
    }

    /// Records that `region` was written by other means.
    pub(crate) fn invalidate(&mut self, region: FrameDataRegion) {
        self.uploaded.remove(&region);
    }

    /// Writes `texels` to the start of `region`, unless it already holds them.
    pub(crate) fn write(&mut self, region: FrameDataRegion, texels: &[Vec4]) {
        let uploaded = self.uploaded.entry(region).or_default();
        if uploaded.starts_with(texels) {
            return;
        }
        let (width, row_count) = (texels.len().min(WIDTH), texels.len().div_ceil(WIDTH));
        texels.clone_into(uploaded);
        uploaded.resize(width * row_count, Vec4::ZERO);
        let bytes_per_row = Some((width * size_of::<Vec4>()) as u32);
        self.queue.write_texture(
            self.get_copy_target(region),
            bytemuck::cast_slice(&self.uploaded[&region]),
            TexelCopyBufferLayout { bytes_per_row, ..default() },
            Extent3d { width: width as u32, height: row_count as u32, ..default() },
        );
    }
}

/// Creates a zeroed texture of `Vec4` texels that the queue can write.
pub(crate) fn create_data_texture(
    device: &RenderDevice,
    label: &str,
    [width, height]: [usize; 2],
) -> Texture {
    device.create_texture(&TextureDescriptor {
        label: Some(label),
        size: Extent3d { width: width as u32, height: height as u32, ..default() },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: TextureFormat::Rgba32Float,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[],
    })
}
