import package::{
    bindings::material::get_parameter,
    displacement::{bindings::load_wave_row, height_map::compute_shore_depth, io::Varyings, waves},
    displacement::waves::{WaveSum, add_wave, VERTEX_WAVE_COUNT, WAVE_COUNT},
    lighting::{
        light::safe_normalize,
        toon::{antialiased_step, posterize},
        water::{WATER_F0, compute_water_reflectance},
    },
    surface::{
        environment::{angle_to_blur, load_environment, sample_environment},
        fragment::load_surface,
        normals::{normal_to_world, get_face_sign},
        output::{finish, shade, select_unless_debug_view},
        shading::compute_lighting,
    },
};

// Mirrors `write_parameters` in `wave.rs`.
struct Water {
    crest_color: vec3<f32>,
    ripples: f32,
    foam_color: vec3<f32>,
    foam: f32,
    reflection: f32,
    inverse_surf_depth: f32,
}

fn load_water() -> Water {
    let a = get_parameter(0u);
    let b = get_parameter(1u);
    let c = get_parameter(2u);
    return Water(a.rgb, a.w, b.rgb, b.w, c.x, c.y);
}

// The sum of the waves, filtered to the footprint of one pixel.
struct WaveSample {
    wave_sum: WaveSum,
    // The slope variance of the waves that are too short to resolve in the pixel.
    slope_variance: f32,
    // High-frequency noise from about -1 to 1, which breaks up the foam.
    foam_noise: f32,
    // The weight of the last wave added.
    lod_fade: f32,
    // The next wave's spatial frequency along x and z, its length, and the wave's maximum amplitude.
    next_wave: vec4<f32>,
}

// What is the same for every wave at a pixel.
struct WaveSampler {
    point: vec2<f32>,
    pixel_size: f32,
    frequency_steps: vec4<f32>,
    ripples: f32,
}

// Adds wave `i` to `sum`. The wave fades out before its wavelength is short enough to alias.
fn accumulate_wave(sum: WaveSample, pixel: WaveSampler, i: u32, packed: f32) -> WaveSample {
    let wave = sum.next_wave;
    let amplitude = wave.w * floor(packed) * (1.0 / 1023.0);
    // Lighting and reflections produce detail a few times finer than the wave itself, so the fade
    // reaches 0 at a wavelength of 5.5 pixels.
    let lod_fade = saturate(1.35 - 7.5 * pixel.pixel_size * wave.z);
    let gain = lod_fade * select(pixel.ripples, 1.0, i < VERTEX_WAVE_COUNT);
    let wave_sum =
        add_wave(sum.wave_sum, vec4(wave.xy, fract(packed), amplitude * gain), pixel.point);
    let rms_slope = 3.14159265 * wave.z * amplitude;
    // The foam pattern has finer detail than the waves that generate it, so it fades out sooner.
    let lod_fade_squared = lod_fade * lod_fade;
    let noise_weight = lod_fade_squared * lod_fade * select(0.25, 0.0, i < 4u);

    let wraps = fract(f32(i) * waves::DIRECTION_STEP + 0.5) + waves::DIRECTION_STEP >= 1.0;
    let factor = select(pixel.frequency_steps.xy, pixel.frequency_steps.zw, wraps);
    return WaveSample(
        wave_sum,
        sum.slope_variance + (1.0 - lod_fade_squared) * rms_slope * rms_slope,
        sum.foam_noise + wave_sum.sine * noise_weight,
        lod_fade,
        vec4(
            wave.x * factor + wave.y * vec2(-factor.y, factor.x),
            wave.zw * vec2(1.0 / waves::WAVELENGTH_RATIO, waves::WAVELENGTH_RATIO),
        ),
    );
}

// Toon shading leaves out the ripples, which would break its flat areas into speckles.
@if(TOON_SHADING) const SAMPLED_WAVE_COUNT = VERTEX_WAVE_COUNT;
@else const SAMPLED_WAVE_COUNT = WAVE_COUNT;

fn sample_waves(point: vec2<f32>, longest_wave: vec3<f32>, ripples: f32) -> WaveSample {
    let pixel_size = 0.6 * (length(dpdx(point)) + length(dpdy(point)));
    let pixel = WaveSampler(point, pixel_size, load_wave_row(waves::FREQUENCY_STEPS_ROW), ripples);
    var sum: WaveSample;
    sum.next_wave = vec4(longest_wave.xy, length(longest_wave.xy), longest_wave.z);
    // Add four waves per iteration, until the remaining waves are too short to resolve.
    for (var i = 0u; ; i += 4u) {
        let packed = load_wave_row(waves::PACKED_WAVES_ROW + i / 4u);
        sum = accumulate_wave(sum, pixel, i, packed.x);
        sum = accumulate_wave(sum, pixel, i + 1u, packed.y);
        sum = accumulate_wave(sum, pixel, i + 2u, packed.z);
        sum = accumulate_wave(sum, pixel, i + 3u, packed.w);
        if i + 4u == SAMPLED_WAVE_COUNT || sum.lod_fade == 0.0 {
            sum.slope_variance += load_wave_row(waves::REMAINING_VARIANCE_ROW + i / 4u).w;
            break;
        }
    }
    return sum;
}

// Returns the foam coverage at `point` from the wake trails of floating entities.
fn compute_wake_foam(point: vec2<f32>, foam_noise: f32) -> f32 {
    // x is the distance to the nearest trail in trail half-widths, and y is that trail's strength.
    var nearest = vec2(1.25, 0.0);
    let bounds = load_wave_row(waves::WAKE_BOUNDS_ROW);
    let bounds_distance = distance(point, bounds.xy);
    if bounds_distance < bounds.z {
        // The `max` does not change the result, but Mesa 22 can crash on a loop that is bounded
        // only by this uniform.
        let point_count = max(-bounds_distance, bounds.w);
        var end = load_wave_row(waves::WAKE_ROW);
        for (var i = 1u; f32(i) < point_count; i++) {
            let start = end;
            end = load_wave_row(waves::WAKE_ROW + i);
            let segment = end.xy - start.xy;
            let closest = mix(
                start,
                end,
                saturate(dot(point - start.xy, segment) / max(dot(segment, segment), 1e-6))
            );
            let lateral_distance = distance(point, closest.xy) / max(closest.z, 1e-6);
            nearest = select(
                nearest,
                vec2(lateral_distance, closest.w),
                lateral_distance < nearest.x && start.z > 0.0 && end.z > 0.0
            );
        }
    }
    // The foam is moderate on the centre line and strongest at the edges of the trail, which
    // `foam_noise` perturbs.
    let lateral_distance = nearest.x + 0.25 * abs(foam_noise);
    return nearest.y * (0.55 + 0.55 * lateral_distance * lateral_distance)
        * smoothstep(0.0, 0.45, 1.25 - lateral_distance);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    var surface = load_surface(in, front_facing);
    let water = load_water();
    let longest_wave = load_wave_row(waves::LONGEST_WAVE_ROW).xyz;
    let wave_sample = sample_waves(in.local_position.xz, longest_wave, water.ripples);
    let slope = wave_sample.wave_sum.slope;
    let wave_normal =
        get_face_sign(in, front_facing) * normal_to_world(in, vec3(-slope.x, 1.0, -slope.y));
    surface.normal = safe_normalize(wave_normal + surface.normal - surface.mesh_normal);

    // Toksvig filtering: unresolved slope variance widens and dims the specular highlight.
    let toksvig_factor = 1.0 / (1.0 + surface.shininess * wave_sample.slope_variance);
    surface.shininess *= toksvig_factor;
    surface.specular *= toksvig_factor;

    let depth = compute_shore_depth(in.local_position) * water.inverse_surf_depth;
    let relative_height = wave_sample.wave_sum.height / max(abs(longest_wave.z), 1e-6);
    var crest_weight = max(smoothstep(-0.6, 1.8, relative_height), 0.9 * exp2(-max(depth, 0.0)));
    let crest_foam = water.foam * saturate(relative_height - 0.7) * 1.6;
    let shore_foam = saturate(1.5 - 1.5 * depth) * (0.8 + 0.2 * sin(15.0 * depth));
    let foam_coverage = max(
        crest_foam, max(shore_foam, compute_wake_foam(in.local_position.xz, wave_sample.foam_noise))
    );
    let foam_signal =
        1.25 * foam_coverage - sqrt(wave_sample.foam_noise * wave_sample.foam_noise + 0.012) - 0.14;
    @if(TOON_SHADING) {
        let foam = antialiased_step(foam_signal - 0.2, fwidth(foam_signal));
        crest_weight = posterize(crest_weight, 3.0, fwidth(crest_weight));
    } @else {
        let foam = saturate(1.5 * foam_coverage)
            * mix(0.22 * foam_coverage, 1.0, smoothstep(-0.15, 0.85, foam_signal));
    }

    surface.diffuse = mix(
        mix(surface.diffuse, water.crest_color, crest_weight), water.foam_color, foam
    );
    surface.ambient = mix(
        mix(surface.ambient, water.crest_color, crest_weight), water.foam_color, foam
    );
    surface.specular *= 1.0 - foam;
    let shaded = shade(surface, compute_lighting(in, front_facing, surface));

    // A reflected ray that would hit the water again is clamped to the horizon. The sky has its
    // steepest gradient there, so the clamp is smooth, and unresolved slopes blur the sample.
    let up = safe_normalize(in.normal_y_axis);
    let rms_slope = sqrt(wave_sample.slope_variance);
    // Under toon shading the sky is mirrored by level water, so each band of reflectance is even.
    @if(TOON_SHADING) let reflected = reflect(-surface.to_eye, up);
    @else let reflected = reflect(-surface.to_eye, surface.normal);
    let elevation_sin = dot(reflected, up);
    let sky_direction = safe_normalize(
        reflected + up * (0.5 * (
            sqrt(elevation_sin * elevation_sin + 16.0 * wave_sample.slope_variance) - elevation_sin
        ))
    );
    let environment = load_environment(in);
    let sky_color =
        sample_environment(sky_direction, angle_to_blur(3.0 * rms_slope, environment), environment);
    // The visible unresolved slopes are those that face the camera, so the reflectance of rough
    // water never reaches 1.
    var reflectance =
        compute_water_reflectance(surface.normal + rms_slope * surface.to_eye, surface.to_eye);
    @if(TOON_SHADING) reflectance = max(posterize(reflectance, 5.0, fwidth(reflectance)), WATER_F0);
    let reflection_weight = water.reflection * (1.0 - foam) * reflectance;
    return finish(
        surface,
        select_unless_debug_view(
            shaded, shaded + reflection_weight * (sky_color - min(shaded, vec3(1.0)))
        )
    );
}
