// The vertex stage shared by all passes: morph targets, displacement, skinning and projection.

import bevy_pbr::render::{mesh_bindings::mesh, mesh_functions, mesh_view_bindings::view, morph, skinning};
import package::bindings::material::select_material;
import package::displacement::{attributes, height_map, waves};
import package::displacement::bindings::select_displacement;
import package::displacement::material_varyings::write_material_varyings;
import package::displacement::io::{Vertex, Varyings};
import package::lighting::light::safe_normalize;

// A vertex in the mesh's local space.
struct Pose {
    position: vec3<f32>,
    // The position in the previous frame.
    previous_position: vec3<f32>,
    normal: vec3<f32>,
    tangent: vec4<f32>,
}

// Displaces a vertex by `height` along y. `slope` is the derivative of the height along x and z.
fn raise(base_pose: Pose, height: f32, previous_height: f32, slope: vec2<f32>) -> Pose {
    var pose = base_pose;
    pose.position.y += height;
    pose.previous_position.y += previous_height;
    pose.normal -= vec3(slope.x, 0.0, slope.y) * pose.normal.y;
    pose.tangent.y += dot(slope, pose.tangent.xz);
    return pose;
}

// Decodes `vertex`, and applies morph targets and the material's displacement.
fn pose_of(vertex: Vertex) -> Pose {
    select_material(mesh[vertex.instance_index].material_and_lightmap_bind_group_slot & 0xffffu);
    select_displacement();
    let position = attributes::get_position(vertex);
    var pose = Pose(
        position,
        position,
        attributes::get_normal(vertex),
        attributes::get_tangent(vertex),
    );
    @if(MORPH_TARGETS) {
        let instance = &mesh[vertex.instance_index];
        pose = apply_morph_targets(
            pose,
            vertex.index - (*instance).first_vertex_index,
            (*instance).morph_descriptor_index,
        );
    }

    @if(SHADEBOX_WAVES) {
        let wave_sum = waves::sum_waves(pose.position.xz);
        pose = raise(
            pose,
            wave_sum.height,
            waves::compute_previous_height(pose.previous_position.xz),
            wave_sum.slope,
        );
    } @elif(SHADEBOX_HEIGHT_MAP) {
        let terrain = height_map::sample_slope_and_height(pose.position.xz);
        pose = raise(pose, terrain.z, terrain.z, terrain.xy);
    }
    return pose;
}

fn apply_morph_targets(rest_pose: Pose, index: u32, descriptor: u32) -> Pose {
    var pose = rest_pose;
    for (var layer = 0u; layer < morph::layer_count(descriptor); layer++) {
        let weight = morph::weight_at(layer, descriptor);
        var previous_weight = weight;
        @if(PREPASS_PIPELINE && HAS_PREVIOUS_MORPH) previous_weight = morph::prev_weight_at(layer, descriptor);
        if weight != 0.0 || previous_weight != 0.0 {
            let offset = morph::morph_position(index, layer, descriptor);
            pose.position += weight * offset;
            pose.previous_position += previous_weight * offset;
            pose.normal += weight * morph::morph_normal(index, layer, descriptor);
            pose.tangent += vec4(weight * morph::morph_tangent(index, layer, descriptor), 0.0);
        }
    }
    return pose;
}

fn compute_previous_world_from_local(vertex: Vertex, current: mat4x4<f32>) -> mat4x4<f32> {
    @if(!SKINNED) {
        return mesh_functions::get_previous_world_from_local(vertex.instance_index);
    } @elif(HAS_PREVIOUS_SKIN) {
        return skinning::skin_prev_model(vertex.joint_indices, vertex.joint_weights, vertex.instance_index);
    } @else {
        return current;
    }
}

// Skins and projects a posed vertex, and writes the varyings that the current pass needs.
fn project(vertex: Vertex, pose: Pose) -> Varyings {
    let instance = vertex.instance_index;
    let world_from_mesh = mesh_functions::get_world_from_local(instance);
    @if(SKINNED) let world_from_local = skinning::skin_model(vertex.joint_indices, vertex.joint_weights, instance);
    @else let world_from_local = world_from_mesh;
    // The cofactor matrix is proportional to the inverse transpose, and is defined for a zero
    // scale.
    let x = world_from_local[0].xyz;
    let y = world_from_local[1].xyz;
    let z = world_from_local[2].xyz;
    let handedness = select(1.0, -1.0, dot(x, cross(y, z)) < 0.0);
    let normal_axes = handedness * mat3x3(cross(y, z), cross(z, x), cross(x, y));

    var out: Varyings;
    out.world_position = vec4((world_from_local * vec4(pose.position, 1.0)).xyz, 1.0);
    out.position = view.clip_from_world * out.world_position;
    out.world_normal = safe_normalize(normal_axes * pose.normal);
    out.camera_relative_position =
        vec4(out.world_position.xyz - view.world_position, f32(mesh[instance].flags >> 29u));
    @if(VERTEX_UVS_A) out.uv = attributes::get_uv(vertex);
    @if(VERTEX_UVS_B) out.uv_b = attributes::get_uv_b(vertex);
    @if(VERTEX_COLORS) out.color = vertex.color;
    @if(VISIBILITY_RANGE_DITHER) {
        out.visibility_range_dither = mesh_functions::get_visibility_range_dither_level(instance, world_from_mesh[3]);
    }
    @if(LOCAL_POSITION) out.local_position = pose.position;
    @if(LOCAL_NORMAL) out.local_normal = safe_normalize(pose.normal);
    @if(LOCAL_AXES) {
        out.normal_x_axis = normal_axes[0];
        out.normal_y_axis = normal_axes[1];
        out.normal_z_axis = normal_axes[2];
    }
    @if(INSTANCE_VARYING) out.instance_index = instance;
    @if(TANGENT_VARYING) out.world_tangent =
        vec4(safe_normalize(mat3x3(x, y, z) * pose.tangent.xyz), handedness * pose.tangent.w);
    @if(SHADEBOX_MATERIAL) write_material_varyings(&out, mesh[instance].tag);
    @if(PREPASS_PIPELINE && MOTION_VECTOR_PREPASS) {
        out.previous_world_position = compute_previous_world_from_local(vertex, world_from_local)
            * vec4(pose.previous_position, 1.0);
    }
    @if(UNCLIPPED_DEPTH_ORTHO_EMULATION) {
        out.unclipped_depth = out.position.z;
        out.position.z = min(out.position.z, 1.0);
    }
    return out;
}
