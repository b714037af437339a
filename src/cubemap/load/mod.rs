//! Converts environment maps in common file layouts to mipmapped cubemaps.

mod decoded_image;
mod faces;
mod layouts;

use std::path::PathBuf;

use bevy::{
    asset::{
        AssetPath, UnapprovedPathMode,
        io::{AssetReaderError, ErasedAssetReader, MissingAssetSourceError},
    },
    ecs::system::SystemParam,
    image::{
        CompressedImageFormatSupport, CompressedImageFormats, ImageSampler, ImageType, TextureError,
    },
    prelude::*,
    render::renderer::RenderDevice,
    tasks::IoTaskPool,
};

use crate::core::file;
use decoded_image::DecodedImage;

/// Loads environment maps as mipmapped cubemaps, for an [`Environment`](super::Environment) or a
/// `Skybox`.
///
/// | Path | Layout |
/// | --- | --- |
/// | a directory, or one of its faces | six files, named `posx`, `px` or `right` and so on, in any letter case and with any prefix |
/// | an image with aspect ratio 6:1 or 1:6 | a strip of +x, −x, +y, −y, +z and −z |
/// | 4:3 or 3:4 | a cross |
/// | 2:1 | an equirectangular panorama, centred on −z |
/// | a `.ktx2` file | a cubemap; requires Bevy's `ktx2` feature |
///
/// Images may be PNG, JPEG or Radiance HDR, of up to 16,384×8,192 pixels. On the web, directories
/// cannot be listed, so pass the path of one face.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_shadebox::prelude::*;
/// fn setup(mut commands: Commands, cubemaps: Cubemaps) {
///     let image = Some(cubemaps.load("beach.hdr"));
///     commands.spawn((Camera3d::default(), Skybox { image, brightness: 1000.0, ..default() }));
/// }
/// ```
#[derive(SystemParam)]
#[doc(alias = "cubemap loader")]
pub struct Cubemaps<'w> {
    assets: Res<'w, AssetServer>,
    policy: Res<'w, PathPolicy>,
    formats: Option<Res<'w, CompressedImageFormatSupport>>,
    device: Option<Res<'w, RenderDevice>>,
}

/// Whether `AssetPlugin::unapproved_path_mode` allows paths outside the asset directory.
#[derive(Resource)]
struct PathPolicy {
    allows_unapproved: bool,
}

pub(super) fn build(app: &mut App) {
    let plugins = app.get_added_plugins::<AssetPlugin>();
    let allows_unapproved = plugins
        .iter()
        .any(|plugin| matches!(plugin.unapproved_path_mode, UnapprovedPathMode::Allow));
    app.insert_resource(PathPolicy { allows_unapproved });
}

#[derive(Debug, thiserror::Error)]
#[error("cannot load the environment '{0}': {1}")]
struct LoadError(AssetPath<'static>, LoadErrorKind);

#[derive(Debug, thiserror::Error)]
enum LoadErrorKind {
    #[error("path is outside the asset directory")]
    UnapprovedPath,
    #[error(transparent)]
    Source(#[from] MissingAssetSourceError),
    #[error(transparent)]
    Open(#[from] AssetReaderError),
    #[error(transparent)]
    Read(#[from] file::ReadError),
    #[error("file is not a readable image: {0}")]
    Decode(#[from] image::ImageError),
    #[error("file is not a readable KTX2 texture: {0}")]
    Ktx(#[from] TextureError),
    #[error("KTX2 texture is not a cubemap")]
    NotACubemap,
    #[error("image size {}×{} exceeds the limit of 16384×8192 pixels", .0.x, .0.y)]
    TooLarge(UVec2),
    #[error(
        "image size {}×{} matches no known layout: expected aspect ratio 6:1 or 1:6 (strip), \
         4:3 or 3:4 (cross), or 2:1 (equirectangular)",
        .0.x, .0.y
    )]
    UnknownLayout(UVec2),
    #[error(
        "the {} face is missing: expected an image named {}, {} or {}",
        .0[0], .0[0], .0[1], .0[2]
    )]
    MissingFace([&'static str; 3]),
    #[error(
        "face '{}' has size {}×{}, expected {expected_size}×{expected_size}",
        path.display(), size.x, size.y
    )]
    FaceSizeMismatch { path: PathBuf, size: UVec2, expected_size: u32 },
    #[error("cannot load face '{}': {}", .0.display(), .1)]
    FaceFile(PathBuf, Box<LoadErrorKind>),
}

impl Cubemaps<'_> {
    /// Starts loading `path` off the main thread. Results are not cached, so clone the handle to
    /// share the cubemap.
    pub fn load<'a>(&self, path: impl Into<AssetPath<'a>>) -> Handle<Image> {
        let path = path.into().into_owned();
        let assets = self.assets.clone();
        let is_approved = self.policy.allows_unapproved || !path.is_unapproved();
        let formats =
            self.formats.as_ref().map_or(CompressedImageFormats::NONE, |formats| formats.0);
        let max_face_size = self
            .device
            .as_ref()
            .map_or(u32::MAX, |device| device.limits().max_texture_dimension_2d);
        // In a browser, the read future is not `Send`, but the handle of a task that runs it is.
        self.assets.add_async(IoTaskPool::get().spawn(async move {
            let cubemap = async {
                if !is_approved {
                    return Err(LoadErrorKind::UnapprovedPath);
                }
                load_cubemap(
                    assets.get_source(path.source())?.reader(),
                    path.path(),
                    formats,
                    max_face_size,
                )
                .await
            };
            cubemap.await.map_err(|kind| LoadError(path.clone(), kind))
        }))
    }
}

async fn load_cubemap(
    source: &dyn ErasedAssetReader,
    path: &std::path::Path,
    formats: CompressedImageFormats,
    max_face_size: u32,
) -> Result<Image, LoadErrorKind> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ktx2")) {
        let bytes = read_file(source, path).await?;
        return layouts::convert_texture_to_cubemap(
            Image::from_buffer(
                &bytes,
                ImageType::Extension("ktx2"),
                formats,
                true,
                ImageSampler::linear(),
                default(),
            )?,
            max_face_size,
        );
    }
    // In a browser, calling `is_directory` is an error, so do it only after the read fails.
    let image = match read_file(source, path).await {
        Err(_) if source.is_directory(path).await.unwrap_or(false) => {
            return faces::load_faces(source, path, None, max_face_size).await;
        }
        bytes => DecodedImage::decode(bytes?)?,
    };
    match path.parent() {
        Some(directory) if image.size().x == image.size().y && faces::is_face_file(path) => {
            faces::load_faces(source, directory, Some(path), max_face_size).await
        }
        _ => layouts::convert_image_to_cubemap(&image, max_face_size),
    }
}

async fn read_file(
    source: &dyn ErasedAssetReader,
    path: &std::path::Path,
) -> Result<Vec<u8>, LoadErrorKind> {
    Ok(file::read_bytes(&mut *source.read(path).await?, 1024).await?)
}
