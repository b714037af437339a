//! Loads a cubemap from six face files.

use std::path::Path;

use bevy::{asset::io::ErasedAssetReader, prelude::*};

use super::{
    LoadErrorKind,
    decoded_image::{DecodedImage, build_cubemap},
    read_file,
};

/// The name of each face in three naming conventions.
const FACE_NAMES: [[&str; 3]; 6] = [
    ["posx", "px", "right"],
    ["negx", "nx", "left"],
    ["posy", "py", "top"],
    ["negy", "ny", "bottom"],
    ["posz", "pz", "front"],
    ["negz", "nz", "back"],
];

/// The parsed file name of a face. The indices are into `FACE_NAMES`.
struct FaceName {
    prefix: String,
    face_index: usize,
    convention_index: usize,
}

fn parse_face_name(path: &Path) -> Option<FaceName> {
    image::ImageFormat::from_path(path).ok()?;
    let stem = path.file_stem()?.to_str().filter(|stem| !stem.starts_with('.'))?;
    (0..6)
        .flat_map(|face_index| (0..3).map(move |convention_index| (face_index, convention_index)))
        .find_map(|(face_index, convention_index)| {
            let name = FACE_NAMES[face_index][convention_index];
            let (prefix, suffix) = stem.split_at_checked(stem.len().checked_sub(name.len())?)?;
            suffix.eq_ignore_ascii_case(name).then(|| FaceName {
                prefix: prefix.into(),
                face_index,
                convention_index,
            })
        })
}

pub(super) fn is_face_file(path: &Path) -> bool {
    parse_face_name(path).is_some()
}

/// Loads the six faces in `directory` that have the same prefix as `face_path`, or, if it is
/// `None`, as the first face in sorted order.
pub(super) async fn load_faces(
    source: &dyn ErasedAssetReader,
    directory: &Path,
    face_path: Option<&Path>,
    max_face_size: u32,
) -> Result<Image, LoadErrorKind> {
    let mut paths = crate::core::file::list_directory(source, directory).await;
    paths.sort();
    let reference_face = face_path
        .and_then(parse_face_name)
        .or_else(|| paths.iter().find_map(|path| parse_face_name(path)))
        .ok_or(LoadErrorKind::MissingFace(FACE_NAMES[0]))?;
    // If `source` cannot list directories, derive the other file names from `face_path`.
    if let Some(face_path) = face_path.filter(|_| paths.is_empty()) {
        let extension = face_path.extension().unwrap_or_default().to_string_lossy();
        paths.extend(FACE_NAMES.map(|names| {
            directory.join(format!(
                "{}{}.{extension}",
                reference_face.prefix, names[reference_face.convention_index]
            ))
        }));
    }

    let mut faces: Vec<DecodedImage> = Vec::new();
    for (face_index, names) in FACE_NAMES.into_iter().enumerate() {
        let is_expected_face = |name: FaceName| {
            name.face_index == face_index
                && name.prefix.eq_ignore_ascii_case(&reference_face.prefix)
        };
        let path = paths
            .iter()
            .find(|path| parse_face_name(path).is_some_and(is_expected_face))
            .ok_or(LoadErrorKind::MissingFace(names))?;
        let face_image = read_file(source, path)
            .await
            .and_then(DecodedImage::decode)
            .map_err(|error| LoadErrorKind::FaceFile(path.clone(), error.into()))?;
        let (size, expected_size) =
            (face_image.size(), faces.first().unwrap_or(&face_image).size().x);
        if size != UVec2::splat(expected_size) {
            return Err(LoadErrorKind::FaceSizeMismatch {
                path: path.clone(),
                size,
                expected_size,
            });
        }
        faces.push(face_image);
    }
    Ok(build_cubemap(
        faces[0].size().x,
        max_face_size,
        faces.iter().any(DecodedImage::is_hdr),
        |face_index, texel| faces[face_index].get_pixel(texel),
    ))
}
