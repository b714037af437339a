// Mirrors `write_parameters` in `mod.rs`.

import package::bindings::material::{
    LOOKUP_TABLE_INDEX, get_parameter, get_resource_index, lookup_table,
};
import package::materials::planet::shape::{ShapeInputs, TerrainSample, sample_terrain};

struct Planet {
    atmosphere: vec4<f32>,
    sea_level: f32,
    // The sine of the latitude at which ice begins.
    ice_latitude_sin: f32,
    clouds: f32,
    sea_height: f32,
    stop_count: u32,
    // The highest mip level of the baked cubemap, or 0 until the first bake completes.
    max_mip_level: f32,
}

fn load_shape() -> ShapeInputs {
    let shape = get_parameter(0u);
    return ShapeInputs(shape.x, shape.y, shape.z, u32(shape.w));
}

fn load_planet() -> Planet {
    let a = get_parameter(2u);
    let b = get_parameter(3u);
    return Planet(get_parameter(1u), a.x, a.y, a.z, a.w, u32(b.x), b.y);
}

// Returns the colour in xyz, and the landform value in w.
fn get_ramp_stop(index: u32) -> vec4<f32> {
    return get_parameter(4u + index);
}

fn sample_planet_terrain(direction: vec3<f32>, footprint: f32) -> TerrainSample {
    @if(BINDLESS)
    return sample_terrain(get_resource_index(LOOKUP_TABLE_INDEX), load_shape(), direction, footprint);
    @else return sample_terrain(lookup_table, load_shape(), direction, footprint);
}
