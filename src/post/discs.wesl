// Accumulates the bokeh discs that cover a position. Each of four pyramid levels, starting at half
// resolution, handles the discs that are a few of its texels wide. Reading every texel once,
// instead of sampling sparsely, keeps the bokeh solid and round.

import package::core::maths::floor_to_int;
import package::post::bindings::{
    settings,
    color_coc_level_0,
    color_coc_level_1,
    color_coc_level_2,
    color_coc_level_3,
    sample_upscaled,
};
import package::post::depth_of_field::{compute_blur_weight, clear_blur_flag};

// The texel size of each level, in pixels.
const LEVEL_TEXEL_SIZES: vec4<f32> = vec4(2.0, 4.0, 8.0, 16.0);
// The CoC radii at which the background gather switches to the next level.
const LEVEL_TRANSITION_RADII: vec3<f32> = vec3(4.5, 12.0, 24.0);
// The CoC radii between which each level fades out.
const FADE_OUT_START: vec4<f32> = vec4(3.5, 9.0, 19.0, 1e4);
const FADE_OUT_END: vec4<f32> = vec4(5.5, 13.0, 27.0, 2e4);
// The CoC radii between which each level fades in.
const FADE_IN_START: vec4<f32> = vec4(1.0, 3.5, 9.0, 19.0);
const FADE_IN_END: vec4<f32> = vec4(2.0, 5.5, 13.0, 27.0);

struct DiscAccumulator {
    // Color premultiplied by coverage (rgb), and coverage (w).
    sum: vec4<f32>,
    // The coverage of the discs in front of the focal plane.
    near_field_coverage: f32,
}

// 0 if `coc_radius` is in the layer of `center_coc` or behind it, rising to 1 well in front of it.
fn compute_foreground_weight(coc_radius: f32, center_coc: f32) -> f32 {
    return saturate((center_coc - coc_radius) / (0.25 * abs(center_coc) + 1.0) - 1.0);
}

// The squared disc radius, in texels that are `texel_size` pixels wide. It excludes the blur that
// downsampling and upsampling already contribute.
fn compute_radius_squared(coc_radius: f32, texel_size: f32) -> f32 {
    return max((coc_radius * coc_radius - 2.0) / (texel_size * texel_size) - 0.45, 0.4);
}

// The fraction of a disc's energy that a texel at `distance_squared` from its center receives.
fn compute_disc_weight(coc_radius: f32, texel_size: f32, distance_squared: f32) -> f32 {
    let radius_squared = compute_radius_squared(coc_radius, texel_size);
    let inverse_radius = inverseSqrt(radius_squared);
    return saturate(0.5 * (radius_squared - distance_squared) * inverse_radius + 0.5)
        * inverse_radius * inverse_radius / 3.14159265;
}

// The modes of `gather_discs`: the discs in front of the center's layer, or all other discs.
const GATHER_FOREGROUND: i32 = 0;
const GATHER_BACKGROUND: i32 = 1;
// `GATHER_BACKGROUND` for uniform tiles, where one bilinear tap replaces a 2×2 block of texels.
const GATHER_BACKGROUND_BLOCKS: i32 = 2;

// Accumulates the discs of `level` within `search_radius` of `position`, whose CoC radius is
// `center_coc`.
fn gather_discs(
    source: texture_2d<f32>,
    level: i32,
    position: vec2<f32>,
    center_coc: f32,
    search_radius: f32,
    mode: i32,
) -> DiscAccumulator {
    var discs: DiscAccumulator;
    let texel_size = LEVEL_TEXEL_SIZES[level];
    let stride = select(1.0, 2.0, mode == GATHER_BACKGROUND_BLOCKS);
    // Mirroring gives adjacent fragments rows of equal length, so their loops do not diverge.
    let mirror = select(vec2(1.0), vec2(-1.0), fract(position / texel_size) < vec2(0.5));
    let center = mirror * (position / texel_size - 0.5);
    let inner_radius_squared = compute_radius_squared(search_radius, texel_size);
    let outer_radius_squared = inner_radius_squared + 0.7 * sqrt(inner_radius_squared);
    let max_texel = (settings.viewport.zw - 1) >> vec2(u32(level) + 1u);
    let max_y = center.y + sqrt(outer_radius_squared);
    // As in `compute_phong_lighting`, each loop tests its exit condition at the end of the body.
    for (var y = ceil(center.y - sqrt(outer_radius_squared)); ; y += stride) {
        let y_distance = min(abs(y - center.y), abs(y + stride - 1.0 - center.y));
        let half_width = sqrt(max(outer_radius_squared - y_distance * y_distance, 0.0));
        for (var x = ceil(center.x - half_width); ; x += stride) {
            let offset = vec2(x, y) - center;
            if mode == GATHER_BACKGROUND_BLOCKS {
                let tap = compute_block_tap(offset, center_coc, texel_size, outer_radius_squared);
                let color_coc =
                    sample_upscaled(source, texel_size, position + mirror * texel_size * tap.xy);
                discs.sum += vec4(color_coc.rgb, 1.0) * tap.z
                    * (1.0 - compute_foreground_weight(color_coc.w, center_coc));
            } else {
                let color_coc = clear_blur_flag(textureLoad(
                    source, clamp(floor_to_int(mirror * vec2(x, y)), vec2(0), max_texel), 0
                ));
                var weight = compute_foreground_weight(color_coc.w, center_coc);
                if mode == GATHER_FOREGROUND {
                    let radius = abs(color_coc.w);
                    weight *= compute_level_weight(level, radius) * compute_disc_weight(
                        min(radius, search_radius), texel_size, dot(offset, offset)
                    );
                    discs.near_field_coverage += select(0.0, weight, color_coc.w < 0.0);
                } else {
                    // Texels behind `position` are visible only within the center's CoC.
                    let coc_radius =
                        select(clamp(color_coc.w, 0.0, center_coc), center_coc, center_coc < 0.0);
                    weight = (1.0 - weight) * compute_blur_weight(coc_radius)
                        * compute_disc_weight(coc_radius, texel_size, dot(offset, offset));
                }
                discs.sum += vec4(color_coc.rgb, 1.0) * weight;
            }
            if x + stride > center.x + half_width { break; }
        }
        if y + stride > max_y { break; }
    }
    return discs;
}

// The fraction of a disc of `radius` that `level` contributes.
fn compute_level_weight(level: i32, radius: f32) -> f32 {
    return saturate((radius - FADE_IN_START[level]) / (FADE_IN_END[level] - FADE_IN_START[level]))
        * saturate((FADE_OUT_END[level] - radius) / (FADE_OUT_END[level] - FADE_OUT_START[level]));
}

// The weighted centroid (xy) and total weight (z) of the 2×2 block of texels starting at `offset`.
fn compute_block_tap(
    offset: vec2<f32>,
    coc_radius: f32,
    texel_size: f32,
    outer_radius_squared: f32,
) -> vec3<f32> {
    let x_offsets = offset.x + vec4(0.0, 1.0, 0.0, 1.0);
    let y_offsets = offset.y + vec4(0.0, 0.0, 1.0, 1.0);
    let distances_squared = x_offsets * x_offsets + y_offsets * y_offsets;
    let weights = step(distances_squared, vec4(outer_radius_squared)) * vec4(
        compute_disc_weight(coc_radius, texel_size, distances_squared.x),
        compute_disc_weight(coc_radius, texel_size, distances_squared.y),
        compute_disc_weight(coc_radius, texel_size, distances_squared.z),
        compute_disc_weight(coc_radius, texel_size, distances_squared.w),
    );
    let total_weight = dot(weights, vec4(1.0));
    return vec3(
        vec2(dot(weights, x_offsets), dot(weights, y_offsets)) / max(total_weight, 1e-9),
        total_weight
    );
}

fn gather_background_level(
    source: texture_2d<f32>,
    level: i32,
    position: vec2<f32>,
    center_coc: f32,
    is_uniform_tile: bool,
) -> DiscAccumulator {
    if is_uniform_tile {
        return gather_discs(
            source, level, position, center_coc, abs(center_coc), GATHER_BACKGROUND_BLOCKS
        );
    }
    return gather_discs(source, level, position, center_coc, abs(center_coc), GATHER_BACKGROUND);
}

// The color at `position` of the layer that contains `color_coc` and of all layers behind it.
fn gather_background(
    position: vec2<f32>,
    color_coc: vec4<f32>,
    is_uniform_tile: bool,
) -> vec3<f32> {
    let radius = abs(color_coc.w);
    var discs: DiscAccumulator;
    if radius > LEVEL_TRANSITION_RADII.z {
        discs =
            gather_background_level(color_coc_level_3, 3, position, color_coc.w, is_uniform_tile);
    } else if radius > LEVEL_TRANSITION_RADII.y {
        discs =
            gather_background_level(color_coc_level_2, 2, position, color_coc.w, is_uniform_tile);
    } else if radius > LEVEL_TRANSITION_RADII.x {
        discs =
            gather_background_level(color_coc_level_1, 1, position, color_coc.w, is_uniform_tile);
    } else if radius > 2.0 {
        // Level 0 stores the blur flag in the sign of red, so it cannot be filtered.
        discs = gather_background_level(color_coc_level_0, 0, position, color_coc.w, false);
    }
    // Falls back to the center color, because a coarse level may contain no texel of this layer.
    return (discs.sum.rgb + 0.002 * color_coc.rgb) / (discs.sum.w + 0.002);
}

// Accumulates the discs that cover `position` from layers in front of `center_coc`.
// `search_radii` contains the search radius of each level.
fn gather_foreground(
    position: vec2<f32>,
    center_coc: f32,
    search_radii: vec4<f32>,
) -> DiscAccumulator {
    var total: DiscAccumulator;
    if search_radii.x > 0.0 {
        accumulate_discs(&total, gather_discs(
            color_coc_level_0, 0, position, center_coc, search_radii.x, GATHER_FOREGROUND
        ));
    }
    if search_radii.y > 0.0 {
        accumulate_discs(&total, gather_discs(
            color_coc_level_1, 1, position, center_coc, search_radii.y, GATHER_FOREGROUND
        ));
    }
    if search_radii.z > 0.0 {
        accumulate_discs(&total, gather_discs(
            color_coc_level_2, 2, position, center_coc, search_radii.z, GATHER_FOREGROUND
        ));
    }
    if search_radii.w > 0.0 {
        accumulate_discs(&total, gather_discs(
            color_coc_level_3, 3, position, center_coc, search_radii.w, GATHER_FOREGROUND
        ));
    }
    return total;
}

fn accumulate_discs(total: ptr<function, DiscAccumulator>, discs: DiscAccumulator) {
    (*total).sum += discs.sum;
    (*total).near_field_coverage += discs.near_field_coverage;
}
