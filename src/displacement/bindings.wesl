// The displacement's data, on the bindless and plain paths. Mirrors `bindings.rs`.

import bevy_render::bindless::bindless_textures_2d;
import package::bindings::material::get_material_slot;

struct HeightMapData {
    size: vec3<f32>,
    // The offset in each direction of the central differences that give the slope.
    slope_step: vec2<f32>,
}

// The rows of `WaveUniform` in `waves/state.rs`.
const WAVE_ROW_COUNT = 83u;

@if(BINDLESS) {
    struct Indices {
        data: u32,
        heights: u32,
        waves: u32,
    }

    @group(constants::MATERIAL_BIND_GROUP) @binding(40) var<storage> index_table: array<Indices>;
    @group(constants::MATERIAL_BIND_GROUP) @binding(43) var<storage> slab: array<HeightMapData>;

    var<private> indices: Indices;
} @else {
    @group(constants::MATERIAL_BIND_GROUP) @binding(40) var<uniform> height_map: HeightMapData;
    @group(constants::MATERIAL_BIND_GROUP) @binding(40)
    var<uniform> wave_rows: array<vec4<f32>, WAVE_ROW_COUNT>;
    @group(constants::MATERIAL_BIND_GROUP) @binding(41) var heights: texture_2d<f32>;
}

// Follows `select_material`.
fn select_displacement() {
    @if(BINDLESS && (SHADEBOX_WAVES || SHADEBOX_HEIGHT_MAP || SHORE))
    indices = index_table[get_material_slot()];
}

fn get_height_map_data() -> HeightMapData {
    @if(BINDLESS) return slab[indices.data];
    @else return height_map;
}

fn get_height_field_size() -> vec2<u32> {
    @if(BINDLESS) return textureDimensions(bindless_textures_2d[indices.heights]);
    @else return textureDimensions(heights);
}

fn load_height(texel: vec2<i32>) -> f32 {
    @if(BINDLESS) return textureLoad(bindless_textures_2d[indices.heights], texel, 0).r;
    @else return textureLoad(heights, texel, 0).r;
}

fn load_wave_row(row: u32) -> vec4<f32> {
    @if(BINDLESS) return textureLoad(bindless_textures_2d[indices.waves], vec2(row, 0u), 0);
    @else return wave_rows[row];
}
