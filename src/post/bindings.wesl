// The bindings of all post-processing passes.

// The "depth metric" is linear in both the depth-buffer value and the circle of confusion (CoC):
// it is 1 / distance for a perspective camera, and the distance for an orthographic camera.
struct PostUniform {
    // The origin (xy) and size (zw), in pixels.
    viewport: vec4<i32>,
    bloom_color: vec3<f32>,
    // The fraction of the thresholded color that is subtracted from the scene.
    bloom_source_fraction: f32,
    threshold: f32,
    knee: f32,
    scene_intensity: f32,
    // 1 if bloom darkens the scene under it (`GlowCombine::Classic`), otherwise 0.
    darkening_factor: f32,
    // The bias (x) and scale (y) that convert a depth-buffer value to the depth metric.
    depth_metric_scale_bias: vec2<f32>,
    focus_point: vec2<f32>,
    // The size of the texture that contains the viewport, in pixels.
    scene_size: vec2<f32>,
    focus_depth_metric: f32,
    // The in-focus range is `sharp_range + range_per_distance * focal_distance`.
    sharp_range: f32,
    range_per_distance: f32,
    // CoC radii, in pixels.
    sharp_radius: f32,
    max_radius: f32,
    autofocus_blend_factor: f32,
    is_orthographic: u32,
    show_zones: u32,
}

@group(0) @binding(0) var<uniform> settings: PostUniform;
@group(0) @binding(1) var bilinear_sampler: sampler;
@if(MULTISAMPLED) @group(0) @binding(2) var depth_texture: texture_multisampled_2d<f32>;
@else @group(0) @binding(2) var depth_texture: texture_2d<f32>;
// One texel, which stores the depth metric of the focal plane.
@group(0) @binding(3) var autofocus_texture: texture_2d<f32>;

// Bindings 4 to 8 are the inputs of each pass, in the order in which `chain.rs` binds them.
// Variables may share a binding as long as no entry point uses more than one of them.

// The input of the downsample, upsample and tile passes.
@group(0) @binding(4) var source_texture: texture_2d<f32>;

// The inputs of the gather pass.
@group(0) @binding(4) var color_coc_level_0: texture_2d<f32>;
@group(0) @binding(5) var color_coc_level_1: texture_2d<f32>;
@group(0) @binding(6) var color_coc_level_2: texture_2d<f32>;
@group(0) @binding(7) var color_coc_level_3: texture_2d<f32>;
@group(0) @binding(8) var tile_texture: texture_2d<f32>;

// The inputs of the composite pass. The prefilter pass also reads `scene_texture`.
@group(0) @binding(4) var scene_texture: texture_2d<f32>;
@group(0) @binding(5) var bokeh_texture: texture_2d<f32>;
@group(0) @binding(6) var coverage_texture: texture_2d<f32>;
@if(DEPTH_OF_FIELD) @group(0) @binding(7) var bloom_texture: texture_2d<f32>;
@else @group(0) @binding(5) var bloom_texture: texture_2d<f32>;

// The size of a texture whose texels are `texel_size` pixels wide. `textureDimensions` is slower.
fn compute_texture_size(texel_size: f32) -> vec2<f32> {
    return ceil(vec2<f32>(settings.viewport.zw) / texel_size);
}

// Samples `source`, whose texels are `texel_size` pixels wide, at `position` in pixels.
fn sample_upscaled(source: texture_2d<f32>, texel_size: f32, position: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(
        source, bilinear_sampler, position / (texel_size * compute_texture_size(texel_size)), 0.0
    );
}

// Loads `texel` from `source`, whose texels are `texel_size` pixels wide, clamped to the edge.
fn load_clamped(source: texture_2d<f32>, texel_size: i32, texel: vec2<i32>) -> vec4<f32> {
    return textureLoad(source, clamp(texel, vec2(0), (settings.viewport.zw - 1) / texel_size), 0);
}
