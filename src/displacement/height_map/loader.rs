use bevy::{
    asset::{AssetLoader, LoadContext, io::Reader},
    prelude::*,
};

use super::{HeightField, HeightFieldError};
use crate::core::file;

/// Registers no file extension, so that an image file loads as a [`HeightField`] only when that
/// asset type is requested.
#[derive(TypePath)]
#[type_path = "bevy_shadebox::displacement::height_loader"]
pub(super) struct HeightFieldLoader;

impl AssetLoader for HeightFieldLoader {
    type Asset = HeightField;
    type Settings = ();
    type Error = HeightFieldError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> Result<HeightField, Self::Error> {
        let bytes = file::read_bytes(reader, 1024).await?;
        HeightField::from_image(&file::decode_image(bytes, None, HeightField::check_size)?)
    }
}
