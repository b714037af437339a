//! Loads OBJ and FBX files as scenes that use [`PhongMaterial`].
//!
//! ```
//! # use bevy::prelude::*;
//! # fn setup(mut commands: Commands, assets: Res<AssetServer>) {
//! commands.spawn(WorldAssetRoot(assets.load("ship.fbx")));
//! # }
//! ```

mod decode;
mod geometry;
mod material;
mod parse;
mod search;
mod textures;

use std::sync::{Arc, Mutex};

use bevy::{
    asset::{
        AssetLoader, AssetPath, LoadContext,
        io::{MissingAssetSourceError, Reader},
    },
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use crate::{core::file, materials::PhongMaterial};

/// The maximum file size, in mebibytes.
pub const MAX_MIB: u64 = 1024;
/// The maximum total triangle count of a file's meshes. Only a compressed file can exceed it within
/// [`MAX_MIB`].
pub const MAX_TRIANGLES: usize = 32_000_000;

/// Registers the OBJ and FBX asset loader. Requires [`PhongPlugin`](crate::materials::PhongPlugin).
#[derive(Default)]
pub struct ImportPlugin;

impl Plugin for ImportPlugin {
    fn build(&self, app: &mut App) {
        let loader = ModelLoader {
            assets: app.world().resource::<AssetServer>().clone(),
            progress: default(),
        };
        app.insert_resource(loader.progress.clone())
            .register_type::<MeshMaterial3d<PhongMaterial>>()
            .register_asset_loader(loader);
    }
}

/// The progress of each model that is being parsed.
#[derive(Resource, Clone, Default)]
pub struct ImportProgress(Arc<Mutex<HashMap<AssetPath<'static>, f32>>>);

impl ImportProgress {
    /// Returns the fraction of the file at `path` that has been parsed, from 0 to 1, or `None` if
    /// it is not being parsed.
    #[doc(alias = "get_progress")]
    pub fn of(&self, path: &AssetPath<'static>) -> Option<f32> {
        self.0.lock().ok()?.get(path).copied()
    }

    fn set_progress(&self, path: &AssetPath<'static>, fraction: Option<f32>) {
        if let Ok(mut fractions) = self.0.lock() {
            match fraction {
                Some(fraction) => fractions.insert(path.clone(), fraction),
                None => fractions.remove(path),
            };
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum ImportError {
    #[error(transparent)]
    Read(#[from] file::ReadError),
    #[error(transparent)]
    Source(#[from] MissingAssetSourceError),
    #[error("file is corrupt, truncated, or neither OBJ nor FBX: {0}")]
    Parse(String),
    #[error("model contains no triangles")]
    NoTriangles,
    #[error("model contains {0} triangles, which exceeds MAX_TRIANGLES ({MAX_TRIANGLES})")]
    TooManyTriangles(usize),
}

#[derive(TypePath)]
struct ModelLoader {
    assets: AssetServer,
    progress: ImportProgress,
}

impl AssetLoader for ModelLoader {
    type Asset = WorldAsset;
    type Settings = ();
    type Error = ImportError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<WorldAsset, ImportError> {
        let path = context.path().clone();
        let directory = search::ModelDirectory {
            source: self.assets.get_source(path.source())?.reader(),
            model_path: path.path(),
        };
        let model = {
            let bytes = file::read_bytes(reader, MAX_MIB).await?;
            let mtl_bytes = match parse::find_mtl_name(&bytes, path.path()) {
                Some(name) => directory.read_mtl(&name).await,
                None => None,
            };
            let model =
                parse::parse_model(&bytes, path.path(), mtl_bytes.as_deref(), &|fraction| {
                    self.progress.set_progress(&path, Some(fraction))
                });
            self.progress.set_progress(&path, None);
            model?
        };

        let mut textures = textures::TextureCache::new(&directory);
        let (mut materials, mut is_blended) = (Vec::new(), Vec::new());
        for (index, material) in model.materials.into_iter().enumerate() {
            let material = material.load_textures(&mut textures, context).await;
            is_blended.push(material.surface.alpha_mode == AlphaMode::Blend);
            materials.push(context.add_labeled_asset(format!("Material{index}"), material));
        }
        let blended_parts = model.parts.iter().filter(|part| is_blended[part.material_index]);
        let blended_meshes: HashSet<_> = blended_parts.map(|part| part.mesh_index).collect();
        let meshes: Vec<_> = (0..)
            .zip(model.meshes)
            .map(|(index, mesh)| {
                let mesh = if blended_meshes.contains(&index) {
                    geometry::add_back_faces(&mesh)
                } else {
                    mesh
                };
                context.add_labeled_asset(format!("Mesh{index}"), mesh)
            })
            .collect();

        let mut world = World::new();
        world.spawn_batch(model.parts.into_iter().map(|part| {
            (
                Name::new(part.name),
                part.transform,
                Mesh3d(meshes[part.mesh_index].clone()),
                MeshMaterial3d(materials[part.material_index].clone()),
            )
        }));
        Ok(WorldAsset::new(world))
    }

    fn extensions(&self) -> &[&str] {
        &["obj", "fbx", "OBJ", "FBX", "Obj", "Fbx"]
    }
}
