// Bloom: the brightness threshold, the blur filter and the composite.

import package::post::bindings::{settings, bilinear_sampler};

// The part of `color` above `settings.threshold`, with a quadratic transition across the knee.
fn apply_soft_threshold(color: vec3<f32>) -> vec3<f32> {
    let brightness = max(color.r, max(color.g, color.b));
    let excess = brightness - settings.threshold;
    let knee_offset = clamp(excess + settings.knee, 0.0, 2.0 * settings.knee);
    return color * saturate(
        max(excess, knee_offset * knee_offset * 0.25 / settings.knee) / max(brightness, 1e-6)
    );
}

// The mean of four bilinear taps, at `texel` ± `tap_offset` texels in x and y.
fn sample_box_filter(source: texture_2d<f32>, texel: vec2<f32>, tap_offset: f32) -> vec4<f32> {
    let size = vec2<f32>(textureDimensions(source));
    let taps = vec4(texel - tap_offset, texel + tap_offset) / size.xyxy;
    return 0.25 * (textureSampleLevel(source, bilinear_sampler, taps.xy, 0.0)
        + textureSampleLevel(source, bilinear_sampler, taps.zy, 0.0)
        + textureSampleLevel(source, bilinear_sampler, taps.xw, 0.0)
        + textureSampleLevel(source, bilinear_sampler, taps.zw, 0.0));
}

fn apply_bloom(scene: vec3<f32>, bloom_sample: vec3<f32>) -> vec3<f32> {
    let tinted_bloom = bloom_sample * settings.bloom_color;
    return scene * settings.scene_intensity
        * (1.0 - settings.darkening_factor * saturate(tinted_bloom)) + tinted_bloom;
}
