//! Parses a file with `ufbx`, and converts its scene to meshes, materials and transforms.

use std::{
    cell::{LazyCell, RefCell},
    path::Path,
};

use bevy::{platform::collections::HashMap, prelude::*};

use super::{ImportError, MAX_TRIANGLES, geometry, material::ImportedMaterial};

/// The limit in bytes for each `ufbx` allocator, so that a small compressed file cannot exhaust
/// memory.
const MEMORY_LIMIT: usize = u32::MAX as usize;

#[derive(Default)]
pub(super) struct Model {
    pub(super) meshes: Vec<Mesh>,
    pub(super) materials: Vec<ImportedMaterial>,
    pub(super) parts: Vec<ModelPart>,
}

pub(super) struct ModelPart {
    pub(super) name: String,
    pub(super) transform: Transform,
    pub(super) mesh_index: usize,
    pub(super) material_index: usize,
}

/// `ufbx` would parse a byte-order mark as part of the first keyword.
fn strip_bom(bytes: &[u8]) -> &[u8] {
    bytes.trim_prefix(b"\xEF\xBB\xBF")
}

fn create_load_options<'a>(path: &Path) -> ufbx::LoadOpts<'a> {
    let create_allocator_options =
        || ufbx::AllocatorOpts { memory_limit: MEMORY_LIMIT, ..default() };
    ufbx::LoadOpts {
        filename: path.file_name().unwrap_or_default().to_string_lossy().into_owned().into(),
        temp_allocator: create_allocator_options(),
        result_allocator: create_allocator_options(),
        ignore_animation: true,
        ..default()
    }
}

/// Returns the name of the MTL file that an OBJ file references.
///
/// `ufbx` requests the file through a synchronous callback that cannot await an asset source, so
/// this first pass skips the geometry and only records the name.
pub(super) fn find_mtl_name(bytes: &[u8], path: &Path) -> Option<String> {
    path.extension().filter(|extension| extension.eq_ignore_ascii_case("obj"))?;
    let name = RefCell::new(None);
    let record_name = |requested_name: &str, _: &ufbx::OpenFileInfo| {
        name.borrow_mut().get_or_insert_with(|| requested_name.trim().to_owned());
        None
    };
    let options = ufbx::LoadOpts {
        ignore_geometry: true,
        load_external_files: true,
        ignore_missing_external_files: true,
        open_file_cb: ufbx::OpenFileCb::Ref(&record_name),
        ..create_load_options(path)
    };
    ufbx::load_memory(strip_bom(bytes), options).ok()?;
    name.take()
}

pub(super) fn parse_model(
    bytes: &[u8],
    path: &Path,
    mtl_bytes: Option<&[u8]>,
    report_progress: &dyn Fn(f32),
) -> Result<Model, ImportError> {
    let on_progress = |progress: &ufbx::Progress| {
        report_progress(progress.bytes_read as f32 / bytes.len() as f32);
        ufbx::ProgressResult::Continue
    };
    let options = ufbx::LoadOpts {
        obj_mtl_data: mtl_bytes
            .map_or(ufbx::BlobOpt::Unset, |mtl_bytes| ufbx::BlobOpt::Ref(strip_bom(mtl_bytes))),
        target_axes: ufbx::axes_right_handed_y_up(),
        target_unit_meters: 1.0,
        skip_skin_vertices: true,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        progress_cb: ufbx::ProgressCb::Ref(&on_progress),
        progress_interval_hint: 1 << 20,
        ..create_load_options(path)
    };
    let scene = ufbx::load_memory(strip_bom(bytes), options).map_err(|error| {
        ImportError::Parse(format!("{} {}", error.description, error.info()).trim().into())
    })?;

    // Mirrored and sheared instances need copies of their meshes.
    let instances = scene.nodes.iter().filter_map(|node| {
        let (mesh, baked_matrix) =
            (node.mesh.as_ref()?, geometry::decompose_transform(&node.geometry_to_world).1);
        Some((compute_mesh_key(mesh, baked_matrix), mesh.num_triangles))
    });
    let triangle_count = instances.collect::<HashMap<_, _>>().values().sum();
    if triangle_count > MAX_TRIANGLES {
        return Err(ImportError::TooManyTriangles(triangle_count));
    }
    let model = convert_scene(&scene);
    if model.parts.is_empty() { Err(ImportError::NoTriangles) } else { Ok(model) }
}

/// Instances share a mesh unless they have different baked matrices.
fn compute_mesh_key(mesh: &ufbx::Mesh, baked_matrix: Mat3) -> (u32, [u32; 9]) {
    (mesh.element.element_id, baked_matrix.to_cols_array().map(f32::to_bits))
}

fn convert_scene(scene: &ufbx::Scene) -> Model {
    let mut model = Model::default();
    let (mut mesh_indices, mut material_indices) = (HashMap::new(), HashMap::new());
    for node in scene.nodes.iter().filter(|node| node.visible) {
        let Some(mesh) = &node.mesh else { continue };
        let (transform, baked_matrix) = geometry::decompose_transform(&node.geometry_to_world);
        let normals = LazyCell::new(|| geometry::Normals::from_mesh(mesh));
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let source = node.materials.get(part.index as usize);
            let material_index = *material_indices
                .entry(source.map(|source| source.element.element_id))
                .or_insert_with(|| {
                    model.materials.push(source.map_or_default(|source| {
                        ImportedMaterial::from_ufbx(source, &scene.metadata)
                    }));
                    model.materials.len() - 1
                });
            let key = (compute_mesh_key(mesh, baked_matrix), part.index);
            let mesh_index = *mesh_indices.entry(key).or_insert_with(|| {
                model.meshes.push(geometry::triangulate_part(mesh, &normals, part, baked_matrix));
                model.meshes.len() - 1
            });
            model.parts.push(ModelPart {
                name: node.element.name.to_string(),
                transform,
                mesh_index,
                material_index,
            });
        }
    }
    model
}
