//! Packs shapes and materials into a binary glTF file.

use glam::Vec3;
use serde_json::{Value, json};

use crate::shapes::Shape;

pub fn create_material(name: &str, [red, green, blue]: [f32; 3], roughness: f32) -> Value {
    let pbr = json!({ "baseColorFactor": [red, green, blue, 1.0], "metallicFactor": 0.0, "roughnessFactor": roughness });
    json!({ "name": name, "pbrMetallicRoughness": pbr })
}

pub fn create_wood_material(name: &str, tint: [f32; 3]) -> Value {
    let mut material = create_material(name, tint, 0.5);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    material["normalTexture"] = json!({ "index": 1 });
    make_double_sided(material)
}

pub fn create_emissive_material(name: &str, color: [f32; 3], strength: f32) -> Value {
    let mut material = create_material(name, [0.0; 3], 1.0);
    material["emissiveFactor"] = json!(color);
    material["extensions"] =
        json!({ "KHR_materials_emissive_strength": { "emissiveStrength": strength } });
    material
}

pub fn make_double_sided(mut material: Value) -> Value {
    material["doubleSided"] = true.into();
    material
}

/// Encodes one node for each of `parts`. Textures are external files in the model's directory.
pub fn encode_glb(parts: Vec<(Value, Shape)>) -> Vec<u8> {
    let (mut data, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    let mut add_accessor = |bytes: &[u8], mut accessor: Value| {
        accessor["bufferView"] = views.len().into();
        views.push(json!({ "buffer": 0, "byteOffset": data.len(), "byteLength": bytes.len() }));
        data.extend(bytes);
        accessors.push(accessor);
        accessors.len() - 1
    };
    let (mut meshes, mut nodes) = (Vec::new(), Vec::new());
    for (index, (material, shape)) in parts.iter().enumerate() {
        let create_float_accessor = |kind: &str| json!({ "componentType": 5126, "count": shape.positions.len(), "type": kind });
        let mut positions = create_float_accessor("VEC3");
        positions["min"] =
            json!(shape.positions.iter().copied().fold(Vec3::MAX, Vec3::min).to_array());
        positions["max"] =
            json!(shape.positions.iter().copied().fold(Vec3::MIN, Vec3::max).to_array());
        let mut attributes = json!({
            "POSITION": add_accessor(bytemuck::cast_slice(&shape.positions), positions),
            "NORMAL": add_accessor(bytemuck::cast_slice(&shape.normals), create_float_accessor("VEC3")),
            "TEXCOORD_0": add_accessor(bytemuck::cast_slice(&shape.uvs), create_float_accessor("VEC2")),
        });
        if !shape.colors.is_empty() {
            attributes["COLOR_0"] =
                add_accessor(bytemuck::cast_slice(&shape.colors), create_float_accessor("VEC4"))
                    .into();
        }
        let indices = add_accessor(
            bytemuck::cast_slice(&shape.indices),
            json!({ "componentType": 5125, "count": shape.indices.len(), "type": "SCALAR" }),
        );
        meshes.push(json!({ "primitives": [{ "attributes": attributes, "indices": indices, "material": index }] }));
        nodes.push(json!({ "name": material["name"], "mesh": index }));
    }

    let materials: Vec<_> = parts.iter().map(|(material, _)| material).collect();
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "bevy_shadebox make-assets" },
        "extensionsUsed": ["KHR_materials_emissive_strength", "KHR_materials_unlit"],
        "scene": 0,
        "scenes": [{ "nodes": (0..nodes.len()).collect::<Vec<_>>() }],
        "nodes": nodes,
        "meshes": meshes,
        "materials": materials,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": data.len() }],
    });
    if materials.iter().any(|material| material.get("normalTexture").is_some()) {
        document["images"] = json!([{ "uri": "wood.jpg" }, { "uri": "wood_normal.png" }]);
        document["samplers"] = json!([{ "magFilter": 9729, "minFilter": 9987 }]);
        document["textures"] =
            json!([{ "source": 0, "sampler": 0 }, { "source": 1, "sampler": 0 }]);
    }
    let mut json_chunk = document.to_string().into_bytes();
    json_chunk.resize(json_chunk.len().next_multiple_of(4), b' ');
    let encode_u32 = |value: usize| (value as u32).to_le_bytes();
    let length = 28 + json_chunk.len() + data.len();
    [
        b"glTF",
        &encode_u32(2)[..],
        &encode_u32(length),
        &encode_u32(json_chunk.len()),
        b"JSON",
        &json_chunk,
        &encode_u32(data.len()),
        b"BIN\0",
        &data,
    ]
    .concat()
}
