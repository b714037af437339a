// The entry points of the post-processing chain. `mod.rs` lists the passes.

import package::{
    core::fullscreen::get_fullscreen_position,
    core::maths::{sanitize_color, is_finite, floor_to_int},
    post::bindings::{
        settings,
        bilinear_sampler,
        autofocus_texture,
        source_texture,
        color_coc_level_0,
        tile_texture,
        scene_texture,
        bokeh_texture,
        coverage_texture,
        bloom_texture,
        sample_upscaled,
    },
    post::{discs, depth_of_field, bloom, tiles},
};

struct VertexOutput {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat) coc_scale_bias: vec2<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> VertexOutput {
    @if(AUTOFOCUS) return VertexOutput(
        get_fullscreen_position(index),
        depth_of_field::compute_coc_scale_bias(textureLoad(autofocus_texture, vec2(0), 0).r)
    );
    @else return VertexOutput(
        get_fullscreen_position(index),
        depth_of_field::compute_coc_scale_bias(settings.focus_depth_metric)
    );
}

// The scene pixel at `offset` from the viewport origin, clamped to the viewport.
fn get_viewport_pixel(offset: vec2<i32>) -> vec2<i32> {
    return settings.viewport.xy + clamp(offset, vec2(0), settings.viewport.zw - 1);
}

// Moves the focal plane toward the nearest of five depth taps, so that a thin object stays focused.
@fragment
fn update_autofocus() -> @location(0) f32 {
    let center = vec2<i32>(settings.focus_point * vec2<f32>(settings.viewport.zw));
    let tap_spacing = max(settings.viewport.w / 100, 1);
    var depth = 0.0;
    for (var i = -2; i <= 2; i++) {
        depth = max(
            depth,
            depth_of_field::load_depth(
                get_viewport_pixel(center + tap_spacing * vec2(i % 2, i / 2))
            )
        );
    }
    let previous_metric = textureLoad(autofocus_texture, vec2(0), 0).r;
    let measured_metric = select(
        previous_metric,
        settings.depth_metric_scale_bias.x + settings.depth_metric_scale_bias.y * depth,
        depth > 0.0
    );
    return select(
        measured_metric,
        mix(previous_metric, measured_metric, settings.autofocus_blend_factor),
        previous_metric > 0.0
    );
}

struct PrefilterOutput {
    @if(DEPTH_OF_FIELD) @location(0) color_coc: vec4<f32>,
    @if(DEPTH_OF_FIELD && BLOOM) @location(1) bloom_source: vec4<f32>,
    @if(!DEPTH_OF_FIELD) @location(0) bloom_source: vec4<f32>,
}

// The combined value of the 2×2 block of pixels under a half-resolution texel.
struct PixelBlock {
    color_coc: vec4<f32>,
    bloom_source: vec3<f32>,
    is_opaque: bool,
}

// Splits `scene` into the bloom source and the remaining color, which is paired with `coc_radius`.
fn split_bloom_source(scene: vec4<f32>, coc_radius: f32) -> PixelBlock {
    let color = sanitize_color(scene.rgb);
    @if(BLOOM) let bloom_source = bloom::apply_soft_threshold(color);
    @else let bloom_source = vec3(0.0);
    return PixelBlock(
        vec4(color - settings.bloom_source_fraction * bloom_source, coc_radius),
        bloom_source,
        scene.a == 1.0
    );
}

// Reads the block from `min_pixel` to `max_pixel`, inclusive.
fn read_block(min_pixel: vec2<i32>, max_pixel: vec2<i32>, coc_radii: vec4<f32>) -> PixelBlock {
    // One bilinear tap suffices, unless the pixels need separate processing or one is not finite.
    if settings.threshold == 0.0 && !depth_of_field::is_sharp_over_blurred(coc_radii) {
        let mean = textureSampleLevel(
            scene_texture,
            bilinear_sampler,
            vec2<f32>(min_pixel + max_pixel + 1) * 0.5 / settings.scene_size,
            0.0
        );
        if is_finite(mean.rgb) {
            return split_bloom_source(mean, depth_of_field::min_component(coc_radii));
        }
    }
    let a = split_bloom_source(textureLoad(scene_texture, min_pixel, 0), coc_radii.x);
    let b = split_bloom_source(
        textureLoad(scene_texture, vec2(max_pixel.x, min_pixel.y), 0), coc_radii.y
    );
    let c = split_bloom_source(
        textureLoad(scene_texture, vec2(min_pixel.x, max_pixel.y), 0), coc_radii.z
    );
    let d = split_bloom_source(textureLoad(scene_texture, max_pixel, 0), coc_radii.w);
    return PixelBlock(
        depth_of_field::merge_samples(mat4x4(a.color_coc, b.color_coc, c.color_coc, d.color_coc)),
        0.25 * (a.bloom_source + b.bloom_source + c.bloom_source + d.bloom_source),
        a.is_opaque & b.is_opaque & c.is_opaque & d.is_opaque,
    );
}

@fragment
fn prefilter(in: VertexOutput) -> PrefilterOutput {
    let min_pixel = get_viewport_pixel(2 * floor_to_int(in.position.xy));
    let max_pixel = get_viewport_pixel(2 * floor_to_int(in.position.xy) + 1);
    @if(DEPTH_OF_FIELD) {
        let coc_radii = vec4(
            depth_of_field::compute_coc_radius(min_pixel, in.coc_scale_bias),
            depth_of_field::compute_coc_radius(vec2(max_pixel.x, min_pixel.y), in.coc_scale_bias),
            depth_of_field::compute_coc_radius(vec2(min_pixel.x, max_pixel.y), in.coc_scale_bias),
            depth_of_field::compute_coc_radius(max_pixel, in.coc_scale_bias),
        );
    } @else {
        let coc_radii = vec4(0.0);
    }
    let block = read_block(min_pixel, max_pixel, coc_radii);
    var out: PrefilterOutput;
    @if(DEPTH_OF_FIELD) {
        // If true, the composite pass needs only the blurred color of these pixels.
        let is_fully_blurred = block.is_opaque && settings.show_zones == 0u
            && depth_of_field::compute_blur_weight(depth_of_field::min_component(abs(coc_radii)))
                == 1.0;
        out.color_coc = depth_of_field::encode_blur_flag(block.color_coc, is_fully_blurred);
    }
    @if(BLOOM) out.bloom_source = vec4(block.bloom_source, 1.0);
    return out;
}

@fragment
fn downsample_coc(in: VertexOutput) -> @location(0) vec4<f32> {
    let min_texel = 2 * floor_to_int(in.position.xy);
    let max_texel = min(min_texel + 1, vec2<i32>(textureDimensions(source_texture)) - 1);
    return depth_of_field::merge_samples(mat4x4(
        depth_of_field::clear_blur_flag(textureLoad(source_texture, min_texel, 0)),
        depth_of_field::clear_blur_flag(
            textureLoad(source_texture, vec2(max_texel.x, min_texel.y), 0)
        ),
        depth_of_field::clear_blur_flag(
            textureLoad(source_texture, vec2(min_texel.x, max_texel.y), 0)
        ),
        depth_of_field::clear_blur_flag(textureLoad(source_texture, max_texel, 0)),
    ));
}

@fragment
fn classify_tiles(in: VertexOutput) -> @location(0) vec4<f32> {
    return tiles::classify_tile(floor_to_int(in.position.xy));
}

@fragment
fn dilate_tiles(in: VertexOutput) -> @location(0) vec4<f32> {
    return tiles::dilate_tile(floor_to_int(in.position.xy));
}

struct GatherOutput {
    // Premultiplied by w. w is 0 for sharp texels, so that filtering excludes them, and 1 only for
    // fully blurred texels.
    @location(0) color: vec4<f32>,
    // The weight of `color` even at a sharp pixel, where near-field blur covers that pixel.
    @location(1) coverage: f32,
}

@fragment
fn gather_bokeh(in: VertexOutput) -> GatherOutput {
    let texel = floor_to_int(in.position.xy);
    let color_coc = textureLoad(color_coc_level_0, texel, 0);
    let position = 2.0 * in.position.xy;
    let tile = textureLoad(tile_texture, texel / (tiles::TILE_SIZE / 2), 0);
    let background = discs::gather_background(
        position, depth_of_field::clear_blur_flag(color_coc), tile.x == tiles::UNIFORM_TILE
    );
    let foreground = discs::gather_foreground(position, color_coc.w, tile);

    let coverage = saturate(foreground.sum.w);
    let foreground_color = foreground.sum * coverage / max(foreground.sum.w, 1e-6);
    // With enough near-field coverage, the half-resolution image replaces the scene completely, so
    // that it is continuous with the blur inside the near object.
    let near_field_weight = saturate(2.0 * foreground.near_field_coverage);
    let weight = max(
        mix(depth_of_field::compute_blur_weight(color_coc.w), 1.0, near_field_weight), coverage
    );
    let color = (foreground_color + vec4(background, 1.0) * (weight - coverage))
        * select(1.0, 0.5, color_coc.r < 0.0);
    return GatherOutput(color, select(near_field_weight, weight, color_coc.w < 0.0));
}

@fragment
fn downsample_bloom(in: VertexOutput) -> @location(0) vec4<f32> {
    return bloom::sample_box_filter(source_texture, 2.0 * in.position.xy, 1.0);
}

@fragment
fn upsample_bloom(in: VertexOutput) -> @location(0) vec4<f32> {
    return bloom::sample_box_filter(source_texture, 0.5 * in.position.xy, 0.5);
}

// The scene color at `pixel`, minus the energy that it contributes to bloom.
fn subtract_bloom_source(pixel: vec2<i32>) -> vec4<f32> {
    let scene = textureLoad(scene_texture, pixel, 0);
    let color = sanitize_color(scene.rgb);
    @if(BLOOM) return vec4(
        color - settings.bloom_source_fraction * bloom::apply_soft_threshold(color), scene.a
    );
    @else return vec4(color, scene.a);
}

fn apply_depth_of_field(
    pixel: vec2<i32>,
    position: vec2<f32>,
    coc_scale_bias: vec2<f32>,
) -> vec4<f32> {
    let bokeh = sample_upscaled(bokeh_texture, 2.0, position);
    // Fully blurred pixels skip the scene and depth reads, which are most of the cost of this pass.
    if bokeh.w > 0.999 {
        return vec4(bokeh.rgb, 1.0);
    }
    let coc_radius = depth_of_field::compute_coc_radius(pixel, coc_scale_bias);
    var blur_weight = depth_of_field::compute_blur_weight(coc_radius);
    if blur_weight < 1.0 && bokeh.w > 0.0 {
        blur_weight = mix(blur_weight, 1.0, sample_upscaled(coverage_texture, 2.0, position).r);
    }
    let scene = subtract_bloom_source(pixel);
    var color =
        mix(scene.rgb, bokeh.rgb / max(bokeh.w, 1e-4), blur_weight * saturate(400.0 * bokeh.w));
    if settings.show_zones != 0u {
        color = depth_of_field::compute_zone_tint(coc_radius)
            * (0.3 + 0.7 * saturate(dot(color, vec3(0.33))));
    }
    return vec4(color, scene.a);
}

@fragment
fn composite(in: VertexOutput) -> @location(0) vec4<f32> {
    let pixel = floor_to_int(in.position.xy);
    // Copies the pixels outside the viewport, because other viewports share the texture.
    if any(pixel != get_viewport_pixel(pixel - settings.viewport.xy)) {
        return textureLoad(scene_texture, pixel, 0);
    }
    let position = in.position.xy - vec2<f32>(settings.viewport.xy);
    @if(DEPTH_OF_FIELD) {
        let scene = apply_depth_of_field(pixel, position, in.coc_scale_bias);
        @if(BLOOM) let color =
            bloom::apply_bloom(scene.rgb, sample_upscaled(bloom_texture, 4.0, position).rgb);
        @else let color = scene.rgb;
    } @else {
        let scene = subtract_bloom_source(pixel);
        let color =
            bloom::apply_bloom(scene.rgb, sample_upscaled(bloom_texture, 4.0, position).rgb);
    }
    return vec4(min(color, vec3(65504.0)), scene.a);
}
