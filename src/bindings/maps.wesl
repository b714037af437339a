// Samples a material's maps by slot. The maps that are present take consecutive slots: see
// `surface/maps.rs`. A slot is a constant in most calls, so the comparisons compile away.

import bevy_pbr::render::mesh_view_bindings::view;
import bevy_render::bindless::{bindless_samplers_filtering, bindless_textures_2d};
import package::bindings::material::get_resource_index;
import package::bindings::slots::{
    map_0, map_1, map_2, map_3, map_4, map_5, map_6, map_7, map_8, map_9, map_10, map_11,
    map_12, map_13, map_14, sampler_0, sampler_1, sampler_2, sampler_3, sampler_4,
};
@if(SHARED_MAP_SAMPLER)
import package::bindings::slots::{
    sampler_4 as sampler_5, sampler_4 as sampler_6, sampler_4 as sampler_7,
    sampler_4 as sampler_8, sampler_4 as sampler_9, sampler_4 as sampler_10,
    sampler_4 as sampler_11, sampler_4 as sampler_12, sampler_4 as sampler_13,
    sampler_4 as sampler_14,
};
@if(!SHARED_MAP_SAMPLER)
import package::bindings::slots::{
    sampler_5, sampler_6, sampler_7, sampler_8, sampler_9, sampler_10, sampler_11, sampler_12,
    sampler_13, sampler_14,
};

// The slot of a map that the material does not have.
const NO_SLOT = 15u;

fn sample_implicit(map: texture_2d<f32>, map_sampler: sampler, uv: vec2<f32>) -> vec4<f32> {
    @if(TEMPORAL_JITTER) return textureSampleBias(map, map_sampler, uv, view.mip_bias);
    @else return textureSample(map, map_sampler, uv);
}

fn sample_slot(slot: u32, uv: vec2<f32>) -> vec4<f32> {
    @if(BINDLESS) {
        // Naga cannot pass an element of a binding array to a function.
        let map = get_resource_index(6u + 2u * slot);
        let filtering = get_resource_index(7u + 2u * slot);
        @if(TEMPORAL_JITTER) return textureSampleBias(
            bindless_textures_2d[map], bindless_samplers_filtering[filtering], uv, view.mip_bias
        );
        @else return textureSample(
            bindless_textures_2d[map], bindless_samplers_filtering[filtering], uv
        );
    } @else {
        @if(MAP_SLOT_0) if slot == 0u { return sample_implicit(map_0, sampler_0, uv); }
        @if(MAP_SLOT_1) if slot == 1u { return sample_implicit(map_1, sampler_1, uv); }
        @if(MAP_SLOT_2) if slot == 2u { return sample_implicit(map_2, sampler_2, uv); }
        @if(MAP_SLOT_3) if slot == 3u { return sample_implicit(map_3, sampler_3, uv); }
        @if(MAP_SLOT_4) if slot == 4u { return sample_implicit(map_4, sampler_4, uv); }
        @if(MAP_SLOT_5) if slot == 5u { return sample_implicit(map_5, sampler_5, uv); }
        @if(MAP_SLOT_6) if slot == 6u { return sample_implicit(map_6, sampler_6, uv); }
        @if(MAP_SLOT_7) if slot == 7u { return sample_implicit(map_7, sampler_7, uv); }
        @if(MAP_SLOT_8) if slot == 8u { return sample_implicit(map_8, sampler_8, uv); }
        @if(MAP_SLOT_9) if slot == 9u { return sample_implicit(map_9, sampler_9, uv); }
        @if(MAP_SLOT_10) if slot == 10u { return sample_implicit(map_10, sampler_10, uv); }
        @if(MAP_SLOT_11) if slot == 11u { return sample_implicit(map_11, sampler_11, uv); }
        @if(MAP_SLOT_12) if slot == 12u { return sample_implicit(map_12, sampler_12, uv); }
        @if(MAP_SLOT_13) if slot == 13u { return sample_implicit(map_13, sampler_13, uv); }
        @if(MAP_SLOT_14) if slot == 14u { return sample_implicit(map_14, sampler_14, uv); }
        return vec4(1.0);
    }
}

// Unlike `sample_slot`, this may be called in non-uniform control flow.
fn sample_slot_with_gradients(slot: u32, uv: vec2<f32>, dx: vec2<f32>, dy: vec2<f32>) -> vec4<f32> {
    @if(BINDLESS) {
        return textureSampleGrad(
            bindless_textures_2d[get_resource_index(6u + 2u * slot)],
            bindless_samplers_filtering[get_resource_index(7u + 2u * slot)],
            uv,
            dx,
            dy,
        );
    } @else {
        @if(MAP_SLOT_0) if slot == 0u { return textureSampleGrad(map_0, sampler_0, uv, dx, dy); }
        @if(MAP_SLOT_1) if slot == 1u { return textureSampleGrad(map_1, sampler_1, uv, dx, dy); }
        @if(MAP_SLOT_2) if slot == 2u { return textureSampleGrad(map_2, sampler_2, uv, dx, dy); }
        @if(MAP_SLOT_3) if slot == 3u { return textureSampleGrad(map_3, sampler_3, uv, dx, dy); }
        @if(MAP_SLOT_4) if slot == 4u { return textureSampleGrad(map_4, sampler_4, uv, dx, dy); }
        @if(MAP_SLOT_5) if slot == 5u { return textureSampleGrad(map_5, sampler_5, uv, dx, dy); }
        @if(MAP_SLOT_6) if slot == 6u { return textureSampleGrad(map_6, sampler_6, uv, dx, dy); }
        @if(MAP_SLOT_7) if slot == 7u { return textureSampleGrad(map_7, sampler_7, uv, dx, dy); }
        @if(MAP_SLOT_8) if slot == 8u { return textureSampleGrad(map_8, sampler_8, uv, dx, dy); }
        @if(MAP_SLOT_9) if slot == 9u { return textureSampleGrad(map_9, sampler_9, uv, dx, dy); }
        @if(MAP_SLOT_10) if slot == 10u { return textureSampleGrad(map_10, sampler_10, uv, dx, dy); }
        @if(MAP_SLOT_11) if slot == 11u { return textureSampleGrad(map_11, sampler_11, uv, dx, dy); }
        @if(MAP_SLOT_12) if slot == 12u { return textureSampleGrad(map_12, sampler_12, uv, dx, dy); }
        @if(MAP_SLOT_13) if slot == 13u { return textureSampleGrad(map_13, sampler_13, uv, dx, dy); }
        @if(MAP_SLOT_14) if slot == 14u { return textureSampleGrad(map_14, sampler_14, uv, dx, dy); }
        return vec4(1.0);
    }
}
