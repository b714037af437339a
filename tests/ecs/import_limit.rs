//! Imports a small, compressed FBX file whose triangle count exceeds `MAX_TRIANGLES`.

use bevy::prelude::*;
use bevy_shadebox::import::MAX_TRIANGLES;

use crate::support::*;

/// A record of a binary FBX file: its name, its encoded properties and its children.
struct Record(&'static str, Vec<Vec<u8>>, Vec<Record>);

impl Record {
    fn write(&self, file: &mut Vec<u8>) {
        let (Self(name, properties, children), start) = (self, file.len());
        let bytes = properties.concat();
        file.extend(
            [0, properties.len() as u32, bytes.len() as u32].map(u32::to_le_bytes).concat(),
        );
        file.extend([&[name.len() as u8], name.as_bytes(), &bytes].concat());
        children.iter().for_each(|child| child.write(file));
        file.extend([0; 13]);
        let end = (file.len() as u32).to_le_bytes();
        file[start..][..4].copy_from_slice(&end);
    }
}

fn encode_string(text: &str) -> Vec<u8> {
    [b"S", &(text.len() as u32).to_le_bytes()[..], text.as_bytes()].concat()
}

fn create_array_record<T: bytemuck::Pod>(name: &'static str, type_code: u8, items: &[T]) -> Record {
    let compressed = miniz_oxide::deflate::compress_to_vec_zlib(bytemuck::cast_slice(items), 1);
    let header = [items.len() as u32, 1, compressed.len() as u32].map(u32::to_le_bytes).concat();
    Record(name, vec![[vec![type_code], header, compressed].concat()], Vec::new())
}

fn encode_id(id: usize) -> Vec<u8> {
    [b"L", &(id as u64).to_le_bytes()[..]].concat()
}

/// Creates a node that is mirrored and scaled by `node_id`, so that it needs its own mesh copy.
fn create_node_record(node_id: usize) -> Record {
    let labels = ["Lcl Scaling", "Lcl Scaling", "", "A"].map(encode_string);
    let scale =
        [-1.0, 1.0, node_id as f64].map(|component| [b"D", &component.to_le_bytes()[..]].concat());
    let scaling = Record("P", [&labels[..], &scale].concat(), Vec::new());
    let properties = Record("Properties70", Vec::new(), vec![scaling]);
    Record(
        "Model",
        vec![encode_id(node_id), encode_string("\0\x01Model"), encode_string("Mesh")],
        vec![properties],
    )
}

#[test]
fn model_exceeding_triangle_limit_is_rejected() {
    const TRIANGLES_PER_NODE: usize = 1_000_000;
    const MESH_ID: usize = 1000;
    let arrays = vec![
        create_array_record("Vertices", b'd', &[0.0_f64, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]),
        create_array_record("PolygonVertexIndex", b'i', &[0_i32, 1, !2].repeat(TRIANGLES_PER_NODE)),
    ];
    let mesh = Record(
        "Geometry",
        vec![encode_id(MESH_ID), encode_string("\0\x01Geometry"), encode_string("Mesh")],
        arrays,
    );
    let node_ids = 1..=MAX_TRIANGLES / TRIANGLES_PER_NODE + 1;
    let create_connection = |child, parent| {
        Record("C", vec![encode_string("OO"), encode_id(child), encode_id(parent)], Vec::new())
    };
    let connections = node_ids
        .clone()
        .flat_map(|node_id| [create_connection(node_id, 0), create_connection(MESH_ID, node_id)]);

    let mut file = [b"Kaydara FBX Binary  \0\x1a\0", &7400_u32.to_le_bytes()[..]].concat();
    Record("Objects", Vec::new(), node_ids.map(create_node_record).chain([mesh]).collect())
        .write(&mut file);
    Record("Connections", Vec::new(), connections.collect()).write(&mut file);
    file.extend([0; 200]);

    let mut app = TestApp::new();
    app.write_file("dense.fbx", file);
    let error = app.load_asset::<WorldAsset>("dense.fbx").unwrap_err();
    assert!(error.contains("dense.fbx") && error.contains("33000000 triangles"), "{error}");
}
