// Classifies the tiles of the image, so that the gather pass can skip unused levels. For each
// level, a tile stores the radius of the largest disc that spreads from a CoC edge, or
// `UNIFORM_TILE`.

import package::post::bindings::{settings, source_texture, load_clamped};
import package::post::discs::{LEVEL_TEXEL_SIZES, FADE_IN_START, FADE_OUT_END};

// The width and height of a tile, in pixels.
const TILE_SIZE: i32 = 16;
// The tile has a single depth layer, and no highlight whose disc would have a visible outline.
const UNIFORM_TILE: f32 = -1.0;

// Compares the CoC radii of four pairs of adjacent texels. For each level, returns the largest
// radius on the nearer side of a pair that forms an edge.
fn compute_edge_radii(coc_radii: vec4<f32>, neighbor_radii: vec4<f32>) -> vec4<f32> {
    let is_edge = abs(coc_radii - neighbor_radii) > vec4(1.0);
    let radii = select(vec4(0.0), abs(min(coc_radii, neighbor_radii)), is_edge);
    var max_radii = vec4(0.0);
    for (var i = 0; i < 4; i++) {
        // The CoC varies slightly between an edge and the farthest texel that spreads across it.
        let radius = min(1.15 * radii[i], settings.max_radius);
        let level_mask =
            step(FADE_IN_START, vec4(radius)) * step(vec4(0.85 * radii[i]), FADE_OUT_END);
        max_radii = max(max_radii, level_mask * min(vec4(radius), FADE_OUT_END));
    }
    return select(vec4(UNIFORM_TILE), max_radii, any(is_edge));
}

// Returns the CoC radius of the quarter-resolution `texel`, and extends `brightness_range` to
// include its brightness.
fn load_coc(texel: vec2<i32>, brightness_range: ptr<function, vec2<f32>>) -> f32 {
    let color_coc = load_clamped(source_texture, 4, texel);
    let brightness = max(color_coc.r, max(color_coc.g, color_coc.b));
    *brightness_range =
        vec2(min((*brightness_range).x, brightness), max((*brightness_range).y, brightness));
    return color_coc.w;
}

fn load_coc_row(start: vec2<i32>, brightness_range: ptr<function, vec2<f32>>) -> vec4<f32> {
    return vec4(
        load_coc(start, brightness_range),
        load_coc(start + vec2(1, 0), brightness_range),
        load_coc(start + vec2(2, 0), brightness_range),
        load_coc(start + vec2(3, 0), brightness_range),
    );
}

// Classifies `tile` from its quarter-resolution texels, the row above and the column to the left.
fn classify_tile(tile: vec2<i32>) -> vec4<f32> {
    let start = 4 * tile;
    var brightness_range = vec2(1e9, 0.0);
    var max_radii = vec4(UNIFORM_TILE);
    var previous_row = load_coc_row(start - vec2(0, 1), &brightness_range);
    for (var y = 0; y < 4; y++) {
        let row = load_coc_row(start + vec2(0, y), &brightness_range);
        let left_neighbors = vec4(load_coc(start + vec2(-1, y), &brightness_range), row.xyz);
        max_radii = max(
            max_radii,
            max(compute_edge_radii(row, previous_row), compute_edge_radii(row, left_neighbors))
        );
        previous_row = row;
    }
    let has_highlight = brightness_range.y > 8.0 * brightness_range.x + 0.02;
    return select(max_radii, max(max_radii, vec4(0.0)), has_highlight);
}

// The maximum radii of `tile` and of the classified tiles around it whose discs overlap it.
fn dilate_tile(tile: vec2<i32>) -> vec4<f32> {
    let kernel_radius = i32(ceil((1.25 * settings.max_radius + 4.0) / f32(TILE_SIZE)));
    var max_radii = vec4(UNIFORM_TILE);
    for (var y = -kernel_radius; y <= kernel_radius; y++) {
        for (var x = -kernel_radius; x <= kernel_radius; x++) {
            let radii = load_clamped(source_texture, TILE_SIZE, tile + vec2(x, y));
            let gap = length(vec2<f32>(TILE_SIZE * max(abs(vec2(x, y)) - 1, vec2(0))));
            max_radii = max(
                max_radii,
                select(min(radii, vec4(0.0)), radii, radii + LEVEL_TEXEL_SIZES > vec4(gap))
            );
        }
    }
    return max_radii;
}
