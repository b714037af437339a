// Accessors for vertex attributes, which decompress them if the mesh is compressed.

import bevy_pbr::render::mesh_functions::get_metadata;
import bevy_render::utils;
import package::displacement::io::Vertex;

fn get_position(vertex: Vertex) -> vec3<f32> {
    @if(VERTEX_POSITIONS_COMPRESSED) {
        let mesh = get_metadata(vertex.instance_index);
        return utils::decompress_vertex_position(vec4(vertex.position, 0.0), mesh.aabb_center, mesh.aabb_half_extents);
    } @else {
        return vertex.position;
    }
}

fn get_normal(vertex: Vertex) -> vec3<f32> {
    @if(VERTEX_NORMALS_COMPRESSED) return utils::decompress_vertex_normal(vertex.normal.xy);
    @elif(VERTEX_NORMALS) return vertex.normal;
    @else return vec3(0.0, 1.0, 0.0);
}

fn get_tangent(vertex: Vertex) -> vec4<f32> {
    @if(VERTEX_TANGENTS_COMPRESSED) return utils::decompress_vertex_tangent(vertex.tangent.xy);
    @elif(VERTEX_TANGENTS) return vertex.tangent;
    @else return vec4(1.0, 0.0, 0.0, 1.0);
}

fn get_uv(vertex: Vertex) -> vec2<f32> {
    @if(VERTEX_UVS_A_COMPRESSED) return decompress_uv(vertex, vertex.uv, 0);
    @else return vertex.uv;
}

fn get_uv_b(vertex: Vertex) -> vec2<f32> {
    @if(VERTEX_UVS_B_COMPRESSED) return decompress_uv(vertex, vertex.uv_b, 1);
    @else return vertex.uv_b;
}

fn decompress_uv(vertex: Vertex, uv: vec2<f32>, channel: i32) -> vec2<f32> {
    return utils::decompress_vertex_uv(uv, get_metadata(vertex.instance_index).uv_channels_min_and_extents[channel]);
}
