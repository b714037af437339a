// The data and the single textures of the material being drawn, on the bindless and plain paths.
// `surface/bindings.rs` lists the indices, and `surface/uniform.rs` fills the structs.

import bevy_render::bindless::{bindless_samplers_filtering, bindless_textures_cube};

struct ToonInputs {
    shadow_tint: vec3<f32>,
    softness: f32,
    rim_color: vec3<f32>,
    rim_width: f32,
    // Two steps each: a threshold, and the level increment at that threshold.
    steps: array<vec4<f32>, 8>,
}

struct EnvironmentInputs {
    // The inverse of the material's own rotation, as a quaternion.
    rotation: vec4<f32>,
    // The cubemap's gain is `x + y * brightness * exposure + z * exposure * ambient_light`.
    gain_weights: vec3<f32>,
    max_mip_level: f32,
    brightness: f32,
    // 1 if the skybox supplies the value, and 0 otherwise.
    skybox_brightness_weight: f32,
    skybox_rotation_weight: f32,
    padding: f32,
}

struct SurfaceInputs {
    color: vec4<f32>,
    ambient: vec3<f32>,
    alpha_cutoff: f32,
    specular: vec3<f32>,
    shininess: f32,
    emissive: vec3<f32>,
    debug_range: f32,
    uv_axes: vec4<f32>,
    uv_offset: vec2<f32>,
    tiling: vec2<f32>,
    // Negative in y for a flipped green channel.
    normal_scale: vec2<f32>,
    // One bit for each slot whose map the sampler decodes as sRGB.
    srgb_slots: u32,
    // Set if the normal map stores only x and y.
    two_channel_normals: u32,
    shore_origin: vec3<f32>,
    // Multiplies the clip-space depth.
    depth_scale: f32,
    shore_size: vec3<f32>,
    // The number of toon steps, or the width of the toon ramp in texels.
    step_count: u32,
    toon: ToonInputs,
    environment: EnvironmentInputs,
    parameters: array<vec4<f32>, constants::PARAMETER_COUNT>,
}

// The material's index in its slab. It is 0 on the plain path.
var<private> material_slot: u32;

@if(BINDLESS) {
    @group(constants::MATERIAL_BIND_GROUP) @binding(0) var<storage> index_table: array<u32>;
    @group(constants::MATERIAL_BIND_GROUP) @binding(10) var<storage> slab: array<SurfaceInputs>;

    var<private> data_index: u32;
} @else {
    @group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> inputs: SurfaceInputs;
    @group(constants::MATERIAL_BIND_GROUP) @binding(1) var cubemap: texture_cube<f32>;
    @group(constants::MATERIAL_BIND_GROUP) @binding(2) var cubemap_sampler: sampler;
    @group(constants::MATERIAL_BIND_GROUP) @binding(4) var lookup_table: texture_2d<f32>;
}

const LOOKUP_TABLE_INDEX = 4u;

// Selects the material that the other functions read. `pose_of` and `load_surface` call it.
fn select_material(slot: u32) {
    @if(BINDLESS) material_slot = slot;
    @if(BINDLESS && SHADEBOX_MATERIAL) data_index = get_resource_index(0u);
}

fn get_material_slot() -> u32 {
    return material_slot;
}

// Returns the position in Bevy's binding array of the resource at `index`. Bindless only.
fn get_resource_index(index: u32) -> u32 {
    return index_table[material_slot * constants::INDEX_TABLE_LENGTH + index];
}

fn get_inputs() -> SurfaceInputs {
    @if(BINDLESS) return slab[data_index];
    @else return inputs;
}

// Returns a value that `ShadeboxMaterial::write_parameters` wrote.
fn get_parameter(index: u32) -> vec4<f32> {
    @if(BINDLESS) return slab[data_index].parameters[index];
    @else return inputs.parameters[index];
}

fn get_toon_step_pair(index: u32) -> vec4<f32> {
    @if(BINDLESS) return slab[data_index].toon.steps[index];
    @else return inputs.toon.steps[index];
}

fn sample_cubemap(direction: vec3<f32>, mip_level: f32) -> vec4<f32> {
    @if(BINDLESS) {
        return textureSampleLevel(
            bindless_textures_cube[get_resource_index(1u)],
            bindless_samplers_filtering[get_resource_index(2u)],
            direction,
            mip_level,
        );
    } @else {
        return textureSampleLevel(cubemap, cubemap_sampler, direction, mip_level);
    }
}
