//! Triangulates polygons, and converts matrices to transforms.

use std::borrow::Cow;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology, VertexAttributeValues},
    platform::collections::HashMap,
    prelude::*,
};

pub(super) fn to_vec3(vector: ufbx::Vec3) -> Vec3 {
    Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

/// Splits `matrix` into a `Transform` and a matrix to bake into the vertices. A `Transform` cannot
/// represent shear, and a mirroring one would invert the winding order.
pub(super) fn decompose_transform(matrix: &ufbx::Matrix) -> (Transform, Mat3) {
    let linear = Mat3::from_cols_array(
        &[
            matrix.m00, matrix.m10, matrix.m20, matrix.m01, matrix.m11, matrix.m21, matrix.m02,
            matrix.m12, matrix.m22,
        ]
        .map(|value| value as f32),
    );
    let translation = Vec3::new(matrix.m03 as f32, matrix.m13 as f32, matrix.m23 as f32);
    let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis].map(Vec3::normalize_or_zero);
    if x.cross(y).dot(z) > 1.0 - 1e-6 {
        (Transform::from_matrix(Mat4::from_mat3_translation(linear, translation)), Mat3::IDENTITY)
    } else {
        (Transform::from_translation(translation), linear)
    }
}

/// A mesh's normals, and the normal index of each face corner.
pub(super) struct Normals<'a> {
    values: Cow<'a, [ufbx::Vec3]>,
    indices: Cow<'a, [u32]>,
}

impl<'a> Normals<'a> {
    /// Computes normals if `mesh` has none. `ufbx` can do this while loading, but would spend
    /// minutes on a mesh that is then rejected for exceeding `MAX_TRIANGLES`.
    pub(super) fn from_mesh(mesh: &'a ufbx::Mesh) -> Self {
        let ufbx::VertexVec3 { exists, values, indices, .. } = &mesh.vertex_normal;
        if *exists {
            return Self { values: Cow::Borrowed(values), indices: Cow::Borrowed(indices) };
        }
        let mut edges = vec![default(); mesh.num_indices];
        ufbx::compute_topology(mesh, &mut edges);
        let mut indices = vec![0; mesh.num_indices];
        let mut values =
            vec![default(); ufbx::generate_normal_mapping(mesh, &edges, &mut indices, false)];
        ufbx::compute_normals(mesh, &mesh.vertex_position, &indices, &mut values);
        Self { values: values.into(), indices: indices.into() }
    }

    fn get_normal(&self, corner: usize) -> Vec3 {
        self.values.get(self.indices[corner] as usize).map_or(Vec3::ZERO, |&normal| to_vec3(normal))
    }
}

pub(super) fn triangulate_part(
    source: &ufbx::Mesh,
    normals: &Normals,
    part: &ufbx::MeshPart,
    baked_matrix: Mat3,
) -> Mesh {
    // One vertex per unique combination of attribute indices, stored as the first corner that uses
    // it.
    let mut vertex_indices = HashMap::new();
    let (mut corners, mut indices, mut polygon) =
        (Vec::new(), Vec::with_capacity(3 * part.num_triangles), Vec::new());
    let attributes: [&[u32]; 4] = [
        &source.vertex_position.indices,
        &normals.indices,
        &source.vertex_uv.indices,
        &source.vertex_color.indices,
    ];
    for &face in part.face_indices.iter() {
        ufbx::triangulate_face_vec(&mut polygon, source, source.faces[face as usize]);
        if baked_matrix.determinant() < 0.0 {
            polygon.reverse();
        }
        indices.extend(polygon.iter().map(|&corner| {
            let key =
                attributes.map(|indices| indices.get(corner as usize).copied().unwrap_or_default());
            *vertex_indices.entry(key).or_insert_with(|| {
                corners.push(corner as usize);
                corners.len() as u32 - 1
            })
        }));
    }

    let normal_matrix = baked_matrix.inverse().transpose();
    let positions: Vec<_> = corners
        .iter()
        .map(|&corner| baked_matrix * to_vec3(source.vertex_position[corner]))
        .collect();
    let normals: Vec<_> = corners
        .iter()
        .map(|&corner| (normal_matrix * normals.get_normal(corner)).normalize_or(Vec3::Y))
        .collect();
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_indices(Indices::U32(indices))
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals);
    if source.vertex_uv.exists {
        // OBJ and FBX put v = 0 at the bottom of an image.
        let uvs = corners
            .iter()
            .map(|&corner| source.vertex_uv[corner])
            .map(|uv| [uv.x as f32, 1.0 - uv.y as f32]);
        mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, uvs.collect::<Vec<_>>());
    }
    if source.vertex_color.exists {
        let colors = corners.iter().map(|&corner| source.vertex_color[corner]);
        let linear = colors.map(|color| {
            LinearRgba::from(Srgba::new(
                color.x as f32,
                color.y as f32,
                color.z as f32,
                color.w as f32,
            ))
            .to_f32_array()
        });
        mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, linear.collect::<Vec<_>>());
    }
    mesh
}

/// Returns a mesh with the back faces of `mesh` followed by its front faces. Triangles blend in
/// index order, so the far side of a closed shape is drawn before the near side from any view.
pub(super) fn add_back_faces(mesh: &Mesh) -> Mesh {
    let mut back_faces =
        mesh.clone().with_inverted_winding().expect("the index count is a multiple of 3");
    if let Some(VertexAttributeValues::Float32x3(normals)) =
        back_faces.attribute_mut(Mesh::ATTRIBUTE_NORMAL)
    {
        normals.as_flattened_mut().iter_mut().for_each(|component| *component = -*component);
    }
    back_faces.merge(mesh).expect("both meshes have the same vertex attributes");
    back_faces
}
