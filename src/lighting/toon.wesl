// Toon shading: diffuse light in bands, a hard-edged highlight and a rim light.

import package::bindings::maps::sample_slot_with_gradients;
import package::bindings::material::{get_inputs, get_toon_step_pair};
import package::lighting::light::{Surface, Light, Lit, gather};
import package::lighting::phong::{compute_specular_ratio, has_highlight};

// Rises linearly from 0 to 1 over `width`, centred where `signed_distance` is 0.
fn antialiased_step(signed_distance: f32, width: f32) -> f32 {
    return saturate(signed_distance / max(width, 1e-6) + 0.5);
}

// Rounds `value` to the nearest multiple of 1 / `step_count`, with transitions `width` wide.
fn posterize(value: f32, step_count: f32, width: f32) -> f32 {
    let scaled = value * step_count;
    let lower = floor(scaled);
    return (lower + antialiased_step(scaled - lower - 0.5, min(width * step_count, 1.0)))
        / step_count;
}

// The material's settings, and the screen-space derivatives that determine the transition widths.
// They are computed in advance because derivatives are not allowed in the light loop.
struct ToonShading {
    normal_derivatives: mat2x3<f32>,
    position_derivatives: mat2x3<f32>,
    to_eye_derivative: vec3<f32>,
    shadow_tint: vec3<f32>,
    softness: f32,
    step_count: u32,
    // The rim colour, or black outside the rim.
    rim: vec3<f32>,
}

fn begin_toon(surface: Surface, camera_relative_position: vec3<f32>) -> ToonShading {
    let toon = get_inputs().toon;
    let n_dot_v = dot(surface.mesh_normal, surface.to_eye);
    let rim_mask = antialiased_step(toon.rim_width - n_dot_v, max(fwidth(n_dot_v), toon.softness));
    return ToonShading(
        mat2x3(dpdx(surface.normal), dpdy(surface.normal)),
        mat2x3(dpdx(camera_relative_position), dpdy(camera_relative_position)),
        dpdx(surface.to_eye),
        toon.shadow_tint,
        toon.softness,
        get_inputs().step_count,
        rim_mask * toon.rim_color,
    );
}

fn sample_ramp(u: f32) -> vec3<f32> {
    return sample_slot_with_gradients(0u, vec2(u, 0.5), vec2(0.0), vec2(0.0)).rgb;
}

// Returns the level of the material's bands at `n_dot_l`, with transitions `width` wide.
fn quantize_diffuse(shading: ToonShading, n_dot_l: f32, width: f32) -> vec3<f32> {
    let step_count = f32(shading.step_count);
    @if(RAMP_MAP) {
        let half_texel = vec2(0.5 / step_count);
        let u = clamp(n_dot_l + vec2(-0.25, 0.25) * width, half_texel, 1.0 - half_texel);
        return 0.5 * (sample_ramp(u.x) + sample_ramp(u.y));
    } @elif(TOON_THRESHOLDS) {
        var level = 0.0;
        for (var i = 0u; 2u * i < shading.step_count; i++) {
            let steps = get_toon_step_pair(i);
            level += steps.y * antialiased_step(n_dot_l - steps.x, width)
                + steps.w * antialiased_step(n_dot_l - steps.z, width);
        }
        return vec3(level);
    } @else {
        // The first transition is offset slightly from the terminator, where shadow maps alias.
        return vec3(saturate(posterize(n_dot_l + 0.35 / step_count, step_count, width)));
    }
}

fn compute_toon_specular(shading: ToonShading, surface: Surface, light: Light) -> f32 {
    // The cosine at which the specular term is half its peak.
    let half_peak_cos = exp2(-1.0 / max(surface.shininess, 1e-3));
    let ratio = compute_specular_ratio(surface, light.direction);
    let angle_per_pixel = length(shading.normal_derivatives[0])
        + length(shading.normal_derivatives[1])
        + length(shading.to_eye_derivative)
        + length(shading.position_derivatives[0]) * light.inverse_distance;
    let width = sqrt(saturate(1.0 - half_peak_cos * half_peak_cos))
        * max(0.7 * angle_per_pixel, shading.softness);
    return antialiased_step(ratio.x * inverseSqrt(ratio.y) - half_peak_cos, width);
}

fn accumulate_toon(lit: ptr<function, Lit>, shading: ToonShading, surface: Surface, light: Light) {
    let n_dot_l = dot(surface.normal, light.direction);
    let position_gradient = (surface.normal - n_dot_l * light.direction) * light.inverse_distance;
    let gradient = light.direction * shading.normal_derivatives
        - position_gradient * shading.position_derivatives;
    let width = max(length(gradient), shading.softness);
    let level = quantize_diffuse(shading, n_dot_l, width);
    var specular = 0.0;
    if has_highlight(surface) {
        specular =
            compute_toon_specular(shading, surface, light) * antialiased_step(n_dot_l, width);
    }
    gather(lit, light, level, specular);
    (*lit).diffuse += light.color * shading.shadow_tint * saturate(1.0 - level * light.shadow);
    (*lit).rim +=
        shading.rim * light.color * (light.shadow * antialiased_step(n_dot_l - 0.15, width));
}
