//! Loads and caches a model's textures.

use bevy::{asset::LoadContext, platform::collections::HashMap, prelude::*};

use super::{
    decode::{ImageProperties, TextureUsage, decode_texture},
    search::ModelDirectory,
};

/// The location of a texture's image data.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct TextureSource {
    /// The relative path, then the absolute path on the author's machine.
    paths: [String; 2],
    embedded_bytes: Vec<u8>,
    clamp_to_edge: bool,
}

impl TextureSource {
    pub(super) fn from_ufbx(texture: &ufbx::Texture) -> Option<Self> {
        let file = texture.file_textures.iter().next()?;
        Some(Self {
            paths: [&file.relative_filename, &file.absolute_filename]
                .map(|path| path.trim().to_owned()),
            embedded_bytes: file.content.to_vec(),
            clamp_to_edge: file.wrap_u == ufbx::WrapMode::Clamp
                && file.wrap_v == ufbx::WrapMode::Clamp,
        })
    }

    fn get_path(&self) -> &str {
        self.paths.iter().find(|path| !path.is_empty()).map_or("", String::as_str)
    }
}

#[derive(Clone)]
pub(super) struct LoadedTexture {
    pub(super) image: Handle<Image>,
    pub(super) properties: ImageProperties,
}

pub(super) struct TextureCache<'a> {
    directory: &'a ModelDirectory<'a>,
    loaded: HashMap<(TextureSource, TextureUsage), Option<LoadedTexture>>,
}

impl<'a> TextureCache<'a> {
    pub(super) fn new(directory: &'a ModelDirectory<'a>) -> Self {
        Self { directory, loaded: default() }
    }

    /// Logs a warning and returns `None` if the image is missing or unreadable.
    pub(super) async fn get_or_load(
        &mut self,
        source: Option<TextureSource>,
        usage: TextureUsage,
        context: &mut LoadContext<'_>,
    ) -> Option<LoadedTexture> {
        let key = (source?, usage);
        if let Some(cached) = self.loaded.get(&key) {
            return cached.clone();
        }
        let source = &key.0;
        let bytes = if source.embedded_bytes.is_empty() {
            self.directory.read_file(&source.paths).await
        } else {
            Some(source.embedded_bytes.clone())
        };
        let decoded = bytes.ok_or("file was not found".into()).and_then(|bytes| {
            decode_texture(bytes, source.get_path(), source.clamp_to_edge, usage)
                .map_err(|error| error.to_string())
        });
        let texture = decoded
            .inspect_err(|error| {
                warn!(
                    "model '{}' is loaded without texture '{}': {error}",
                    self.directory.model_path.display(),
                    source.get_path()
                )
            })
            .ok()
            .map(|(image, properties)| LoadedTexture {
                image: context.add_labeled_asset(format!("Texture{}", self.loaded.len()), image),
                properties,
            });
        self.loaded.insert(key, texture.clone());
        texture
    }
}
