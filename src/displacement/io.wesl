// The inputs and outputs of the vertex stage.

// The attributes as the mesh stores them, which may be compressed. `path::pose_of` decodes them.
struct Vertex {
    @builtin(instance_index) instance_index: u32,
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3<f32>,
    @if(VERTEX_NORMALS) @location(constants::NORMAL_IN) normal: vec3<f32>,
    @if(VERTEX_UVS_A) @location(constants::UV_IN) uv: vec2<f32>,
    @if(VERTEX_UVS_B) @location(constants::UV_B_IN) uv_b: vec2<f32>,
    @if(VERTEX_TANGENTS) @location(4) tangent: vec4<f32>,
    @if(VERTEX_COLORS) @location(constants::COLOR_IN) color: vec4<f32>,
    @if(SKINNED) @location(constants::JOINTS_IN) joint_indices: vec4<u32>,
    @if(SKINNED) @location(constants::WEIGHTS_IN) joint_weights: vec4<f32>,
}

// `varyings.rs` assigns the locations.
struct Varyings {
    @builtin(position) @invariant position: vec4<f32>,
    @location(constants::POSITION_OUT) world_position: vec4<f32>,
    @location(constants::NORMAL_OUT) world_normal: vec3<f32>,
    // The world-space position relative to the camera, which stays precise far from the origin. The
    // w component contains the top three bits of the mesh flags.
    @location(constants::CAMERA_RELATIVE_OUT) camera_relative_position: vec4<f32>,
    @if(VERTEX_UVS_A) @location(constants::UV_OUT) uv: vec2<f32>,
    @if(VERTEX_UVS_B) @location(constants::UV_B_OUT) uv_b: vec2<f32>,
    @if(VERTEX_COLORS) @location(constants::COLOR_OUT) color: vec4<f32>,
    @if(TANGENT_VARYING) @location(constants::TANGENT_OUT) world_tangent: vec4<f32>,
    @if(INSTANCE_VARYING) @location(constants::INSTANCE_OUT) @interpolate(flat) instance_index: u32,
    @if(VISIBILITY_RANGE_DITHER)
    @location(constants::DITHER_OUT) @interpolate(flat) visibility_range_dither: i32,
    @if(PREPASS_PIPELINE)
    @location(constants::PREVIOUS_POSITION_OUT) previous_world_position: vec4<f32>,
    @if(PREPASS_PIPELINE) @location(constants::UNCLIPPED_DEPTH_OUT) unclipped_depth: f32,

    // The packed tint in xyz. In w: the material's slot in the low half, and the light list's
    // header in the high half.
    @if(SHADEBOX_MATERIAL)
    @location(constants::INSTANCE_DATA_OUT) @interpolate(flat) instance_data: vec4<u32>,
    // The quaternion from world space to the environment's, times √(1 + brightness).
    @if(ENVIRONMENT) @location(constants::ENVIRONMENT_OUT) @interpolate(flat) environment: vec4<f32>,

    @if(LOCAL_POSITION) @location(constants::LOCAL_POSITION_OUT) local_position: vec3<f32>,
    @if(LOCAL_NORMAL) @location(constants::LOCAL_NORMAL_OUT) local_normal: vec3<f32>,
    @if(LOCAL_AXES && SKINNED) @location(constants::X_AXIS_OUT) normal_x_axis: vec3<f32>,
    @if(LOCAL_AXES && SKINNED) @location(constants::Y_AXIS_OUT) normal_y_axis: vec3<f32>,
    @if(LOCAL_AXES && SKINNED) @location(constants::Z_AXIS_OUT) normal_z_axis: vec3<f32>,
    @if(LOCAL_AXES && !SKINNED)
    @location(constants::X_AXIS_OUT) @interpolate(flat) normal_x_axis: vec3<f32>,
    @if(LOCAL_AXES && !SKINNED)
    @location(constants::Y_AXIS_OUT) @interpolate(flat) normal_y_axis: vec3<f32>,
    @if(LOCAL_AXES && !SKINNED)
    @location(constants::Z_AXIS_OUT) @interpolate(flat) normal_z_axis: vec3<f32>,

    @if(VERTEX_LIGHTING) @location(constants::FRONT_RED_OUT) front_red: vec4<f32>,
    @if(VERTEX_LIGHTING) @location(constants::FRONT_GREEN_OUT) front_green: vec4<f32>,
    @if(VERTEX_LIGHTING) @location(constants::FRONT_BLUE_OUT) front_blue: vec4<f32>,
    @if(VERTEX_LIGHTING && BOTH_SIDES) @location(constants::BACK_RED_OUT) back_red: vec4<f32>,
    @if(VERTEX_LIGHTING && BOTH_SIDES) @location(constants::BACK_GREEN_OUT) back_green: vec4<f32>,
    @if(VERTEX_LIGHTING && BOTH_SIDES) @location(constants::BACK_BLUE_OUT) back_blue: vec4<f32>,
}

fn receives_shadows(in: Varyings) -> bool {
    return fract(0.5 * in.camera_relative_position.w + 0.25) > 0.5;
}

// Whether the mesh's transform has a negative determinant.
fn is_mirrored(in: Varyings) -> bool {
    return in.camera_relative_position.w < 3.5;
}
