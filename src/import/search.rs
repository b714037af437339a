//! Resolves the file references in a model, whose stored paths may only be valid on its author's
//! machine.

use std::path::{Path, PathBuf};

use bevy::{asset::io::ErasedAssetReader, prelude::*};

use super::MAX_MIB;
use crate::core::file;

/// The directory of a model, within its asset source.
pub(super) struct ModelDirectory<'a> {
    pub(super) source: &'a dyn ErasedAssetReader,
    pub(super) model_path: &'a Path,
}

impl ModelDirectory<'_> {
    /// Reads the MTL file `name`, falling back to the MTL file with the model's file stem.
    pub(super) async fn read_mtl(&self, name: &str) -> Option<Vec<u8>> {
        let default_mtl_name =
            self.model_path.with_extension("mtl").file_name()?.to_string_lossy().into_owned();
        let mtl_bytes = self.read_file(&[name.into(), default_mtl_name]).await;
        if mtl_bytes.is_none() {
            warn!(
                "model '{}' is loaded without materials: MTL file '{name}' was not found",
                self.model_path.display()
            );
        }
        mtl_bytes
    }

    /// Reads the first of `names` that resolves. Each is tried relative to the model's directory,
    /// then with its leading components removed one at a time, and finally as a file name under
    /// `textures`. Absolute paths are treated as relative.
    pub(super) async fn read_file(&self, names: &[String]) -> Option<Vec<u8>> {
        for name in names {
            let components: Vec<_> = name
                .trim_matches('"')
                .split(['/', '\\'])
                .filter(|component| !matches!(*component, "" | ".") && !component.ends_with(':'))
                .collect();
            let suffixes =
                (0..components.len()).map(|skip_count| components[skip_count..].to_vec());
            for components in
                suffixes.chain(components.last().map(|file_name| vec!["textures", file_name]))
            {
                if let Some(path) = self.resolve_path(&components).await
                    && let Ok(mut reader) = self.source.read(&path).await
                    && let Ok(bytes) = file::read_bytes(&mut *reader, MAX_MIB).await
                {
                    return Some(bytes);
                }
            }
        }
        None
    }

    /// Resolves `components` case-insensitively from the model's directory. Returns `None` if the
    /// model has no parent directory or the path leaves the asset source.
    async fn resolve_path(&self, components: &[&str]) -> Option<PathBuf> {
        let mut path = self.model_path.parent()?.to_owned();
        for &component in components {
            if component == ".." {
                path.file_name()?;
                path.pop();
                continue;
            }
            let entries = file::list_directory(self.source, &path).await;
            let names = entries.iter().filter_map(|entry| entry.file_name()?.to_str());
            let matched_name = names
                .filter(|name| name.to_lowercase() == component.to_lowercase())
                .max_by_key(|&name| name == component);
            path.push(matched_name.unwrap_or(component));
        }
        Some(path)
    }
}
