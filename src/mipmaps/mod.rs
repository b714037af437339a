//! Generates mipmaps for loaded textures. Bevy does not, so minified textures would alias.

mod filter;

use bevy::{
    asset::{AssetEventSystems, RenderAssetUsages},
    platform::collections::HashMap,
    prelude::*,
    render::{
        ExtractSchedule, MainWorld, Render, RenderApp, RenderSystems,
        render_asset::RenderAssets,
        render_resource::{TexelCopyBufferLayout, TexelCopyTextureInfo, TextureDimension},
        renderer::RenderQueue,
        texture::GpuImage,
    },
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};

use filter::{Encoding, generate_lower_levels};

/// Generates mipmaps, off the main thread, for each loaded 2D RGBA image that has none: PNG and
/// JPEG files, including those in glTF files. It is not part of `ShadeboxPlugins`, because it
/// affects every material and sprite.
///
/// Colour textures are filtered in linear light, and cut-outs keep their coverage at an alpha
/// cutoff of 0.5. An image reaches the GPU when its mipmaps are ready. They are generated again
/// when it is reloaded or edited. Load data textures, such as normal maps, with `is_srgb: false`.
#[derive(Default)]
pub struct MipmapPlugin;

impl Plugin for MipmapPlugin {
    fn build(&self, app: &mut App) {
        // It must see a new image before the renderer extracts it.
        let update = update_mipmaps.after(AssetEventSystems).ambiguous_with_all();
        app.init_resource::<LevelUploads>()
            .add_message::<ImageReleased>()
            .add_systems(PostUpdate, update.run_if(resource_exists::<Assets<Image>>));
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        let extract = |mut uploads: ResMut<LevelUploads>, mut main_world: ResMut<MainWorld>| {
            uploads.0 = std::mem::take(&mut main_world.resource_mut::<LevelUploads>().0);
        };
        render_app
            .init_resource::<LevelUploads>()
            .add_systems(ExtractSchedule, extract.ambiguous_with_all())
            .add_systems(Render, upload_levels.in_set(RenderSystems::PrepareResources));
    }
}

/// A loaded image has its mipmaps, and reaches the renderer only now.
#[derive(Message)]
pub(crate) struct ImageReleased;

/// The size and encoding of an image's base level.
type Layout = (UVec2, Encoding);

#[derive(Default)]
struct ImageState {
    task: Option<(Task<Vec<u8>>, Layout)>,
    /// The image has changed since the last task started.
    is_stale: bool,
    /// The image's own usage, while it is withheld from the renderer.
    withheld_usage: Option<RenderAssetUsages>,
    /// The next `Modified` event is this plugin's.
    expects_event: bool,
    has_uploaded: bool,
}

/// The lower levels of images that are already on the GPU. Bevy rewrites only their base level.
#[derive(Resource, Default)]
struct LevelUploads(Vec<(AssetId<Image>, Layout, Vec<u8>)>);

fn get_layout(image: &Image) -> Option<Layout> {
    let texture = &image.texture_descriptor;
    let (size, encoding) = (image.size(), Encoding::from_format(texture.format)?);
    let is_2d = texture.dimension == TextureDimension::D2 && texture.array_layer_count() == 1;
    let has_base_level = image.data.as_ref()?.len() >= get_byte_count((size, encoding));
    (is_2d && has_base_level && size.min_element() > 0).then_some((size, encoding))
}

fn get_byte_count((size, encoding): Layout) -> usize {
    size.x as usize * size.y as usize * encoding.get_texel_size()
}

fn update_mipmaps(
    mut events: MessageReader<AssetEvent<Image>>,
    mut images: ResMut<Assets<Image>>,
    assets: Res<AssetServer>,
    (mut uploads, mut releases): (ResMut<LevelUploads>, MessageWriter<ImageReleased>),
    mut states: Local<HashMap<AssetId<Image>, ImageState>>,
) {
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                let needs_mipmaps = images.get(id).is_some_and(|image| {
                    image.texture_descriptor.mip_level_count == 1
                        && get_layout(image).is_some_and(|(size, _)| size != UVec2::ONE)
                }) && assets.get_path(id).is_some();
                if needs_mipmaps && let Some(image) = images.get_mut_untracked(id) {
                    let usage =
                        std::mem::replace(&mut image.asset_usage, RenderAssetUsages::MAIN_WORLD);
                    states.entry(id).or_default().withheld_usage.get_or_insert(usage);
                }
                if let Some(state) = states.get_mut(&id) {
                    state.is_stale |= !std::mem::take(&mut state.expects_event) || needs_mipmaps;
                }
            }
            AssetEvent::Removed { id } => _ = states.remove(&id),
            _ => {}
        }
    }
    for (&id, state) in &mut *states {
        if let Some((task, layout)) = &mut state.task
            && let Some(levels) = check_ready(task)
        {
            let image = images.get_mut_untracked(id);
            if let Some(image) = image.filter(|image| get_layout(image) == Some(*layout)) {
                store_levels(image, *layout, &levels);
                if std::mem::replace(&mut state.has_uploaded, true) {
                    uploads.0.push((id, *layout, levels));
                }
            }
            state.task = None;
        }
        if state.task.is_none() && std::mem::take(&mut state.is_stale) {
            state.task = images.get(id).and_then(start_task);
        }
        let has_mipmaps =
            images.get(id).is_some_and(|image| image.texture_descriptor.mip_level_count > 1);
        if (state.task.is_none() || has_mipmaps)
            && let Some(usage) = state.withheld_usage.take()
            && let Some(mut image) = images.get_mut(id)
        {
            (image.asset_usage, state.expects_event) = (usage, true);
            releases.write(ImageReleased);
        }
    }
}

fn start_task(image: &Image) -> Option<(Task<Vec<u8>>, Layout)> {
    let layout @ (size, encoding) = get_layout(image)?;
    let base = image.data.as_ref()?[..get_byte_count(layout)].to_vec();
    let generate = async move { generate_lower_levels(&base, size, encoding) };
    Some((AsyncComputeTaskPool::get().spawn(generate), layout))
}

fn store_levels(image: &mut Image, layout: Layout, levels: &[u8]) {
    image.texture_descriptor.mip_level_count = layout.0.max_element().bit_width();
    let data = image.data.get_or_insert_default();
    data.truncate(get_byte_count(layout));
    data.extend_from_slice(levels);
}

fn upload_levels(
    mut uploads: ResMut<LevelUploads>,
    images: Res<RenderAssets<GpuImage>>,
    queue: Res<RenderQueue>,
) {
    for (id, (size, encoding), levels) in uploads.0.drain(..) {
        let Some(GpuImage { texture, .. }) = images.get(id).filter(|image| {
            image.size_2d() == size
                && Encoding::from_format(image.texture_descriptor.format) == Some(encoding)
        }) else {
            continue;
        };
        let mut offset = 0;
        for mip_level in 1..texture.mip_level_count() {
            let extent = texture.size().mip_level_size(mip_level, TextureDimension::D2);
            let row_size = extent.width * encoding.get_texel_size() as u32;
            let layout =
                TexelCopyBufferLayout { offset, bytes_per_row: Some(row_size), ..default() };
            let target = TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
            queue.write_texture(target, &levels, layout, extent);
            offset += u64::from(row_size * extent.height);
        }
    }
}
