// Depth of field. A `coc_radius` is the radius of the circle of confusion (CoC) in full-resolution
// pixels, negative in front of the focal plane. A `color_coc` is a color with its CoC radius in w.

import package::post::bindings::{settings, depth_texture};

// A texel with a smaller CoC radius is treated as sharp, and does not spread to its neighbors.
const SHARP_COC_THRESHOLD: f32 = 1.5;

// The bias (x) and scale (y) that convert a depth-buffer value to a CoC radius.
fn compute_coc_scale_bias(focus_depth_metric: f32) -> vec2<f32> {
    if focus_depth_metric <= 0.0 {
        return vec2(0.0);
    }
    let defocus = settings.depth_metric_scale_bias - vec2(focus_depth_metric, 0.0);
    if settings.is_orthographic != 0u {
        return defocus * 2.0 * settings.sharp_radius / settings.sharp_range;
    }
    // Solves for `tolerance` so that the interval of z in which
    // |1 - focal_distance / z| < tolerance has length `range`.
    let focal_distance = 1.0 / focus_depth_metric;
    let range = settings.sharp_range + settings.range_per_distance * focal_distance;
    let tolerance = range / (length(vec2(focal_distance, range)) + focal_distance);
    return defocus * -focal_distance * settings.sharp_radius / tolerance;
}

// With MSAA, returns the nearest sample, so that an antialiased edge has the depth of its object.
fn load_depth(pixel: vec2<i32>) -> f32 {
    var depth = textureLoad(depth_texture, pixel, 0).r;
    @if(MULTISAMPLED) {
        for (var index = 1; index < i32(textureNumSamples(depth_texture)); index++) {
            depth = max(depth, textureLoad(depth_texture, pixel, index).r);
        }
    }
    return depth;
}

// Returns exactly 0 throughout the in-focus range.
fn compute_coc_radius(pixel: vec2<i32>, coc_scale_bias: vec2<f32>) -> f32 {
    let lens_coc = coc_scale_bias.x + coc_scale_bias.y * load_depth(pixel);
    let radius =
        sqrt(max(lens_coc * lens_coc - settings.sharp_radius * settings.sharp_radius, 0.0));
    return sign(lens_coc) * min(radius, settings.max_radius);
}

// The blend weight of the half-resolution image for `coc_radius`. That image is always blurred by
// at least 2 pixels.
fn compute_blur_weight(coc_radius: f32) -> f32 {
    return saturate(0.25 * coc_radius * coc_radius);
}

// Whether the nearest of four samples is sharp and another one is blurred.
fn is_sharp_over_blurred(coc_radii: vec4<f32>) -> bool {
    return abs(min_component(coc_radii)) < SHARP_COC_THRESHOLD
        && min_component(-coc_radii) < -SHARP_COC_THRESHOLD;
}

// The mean color of four `color_coc` samples, with the CoC radius of the nearest. Where a blurred
// edge crosses the samples, spreading the mean is equivalent to spreading only the covered
// fraction, so edges stay smooth.
fn merge_samples(samples: mat4x4<f32>) -> vec4<f32> {
    let coc_radii = transpose(samples)[3];
    // Excludes sharp samples, so that their color does not bleed into the blurred background.
    let mask = select(
        vec4(1.0), step(vec4(SHARP_COC_THRESHOLD), coc_radii), is_sharp_over_blurred(coc_radii)
    );
    return vec4(
        (samples * mask).rgb / dot(mask, vec4(1.0)), min_component(coc_radii + 1e4 * (1.0 - mask))
    );
}

// Stores in the sign of red whether all pixels of the texel are fully blurred and opaque.
fn encode_blur_flag(color_coc: vec4<f32>, is_fully_blurred: bool) -> vec4<f32> {
    return vec4(select(-max(color_coc.r, 1e-4), color_coc.r, is_fully_blurred), color_coc.gba);
}

fn clear_blur_flag(color_coc: vec4<f32>) -> vec4<f32> {
    return vec4(abs(color_coc.r), color_coc.gba);
}

fn min_component(values: vec4<f32>) -> f32 {
    return min(min(values.x, values.y), min(values.z, values.w));
}

fn compute_zone_tint(coc_radius: f32) -> vec3<f32> {
    let blur_tint = select(vec3(0.1, 0.3, 1.0), vec3(1.0, 0.4, 0.05), coc_radius < 0.0);
    return select(
        blur_tint * (0.4 + 0.6 * abs(coc_radius) / settings.max_radius),
        vec3(0.15, 0.8, 0.2),
        coc_radius == 0.0
    );
}
