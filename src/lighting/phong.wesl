// The Lambert, Phong and Blinn-Phong terms.

import package::lighting::light::{Surface, Light, Lit, gather};
import package::lighting::water::compute_water_specular;

// Returns the base of the specular power, a cosine, as x / √y. The square root is folded into the
// exponent.
fn compute_specular_ratio(surface: Surface, to_light: vec3<f32>) -> vec2<f32> {
    let n_dot_l = dot(surface.normal, to_light);
    let n_dot_v = dot(surface.normal, surface.to_eye);
    let l_dot_v = dot(to_light, surface.to_eye);
    @if(PHONG_HIGHLIGHT) return vec2(2.0 * n_dot_l * n_dot_v - l_dot_v, 1.0);
    @else return vec2(n_dot_l + n_dot_v, max(2.0 + 2.0 * l_dot_v, 1e-6));
}

fn compute_specular_power(ratio: vec2<f32>, shininess: f32) -> f32 {
    let power = exp2(0.5 * shininess * log2(clamp(ratio.x * ratio.x / ratio.y, 1e-12, 1.0)));
    return select(0.0, power, ratio.x > 0.0);
}

// Returns the specular weight of a light in direction `to_light`.
fn highlight(surface: Surface, to_light: vec3<f32>) -> f32 {
    return compute_specular_power(compute_specular_ratio(surface, to_light), surface.shininess);
}

fn has_highlight(surface: Surface) -> bool {
    return any(surface.specular != vec3(0.0));
}

fn accumulate_phong(lit: ptr<function, Lit>, surface: Surface, light: Light) {
    let n_dot_l = dot(surface.normal, light.direction);
    var specular = 0.0;
    if has_highlight(surface) {
        let ratio = compute_specular_ratio(surface, light.direction);
        // Outside this bound the power is below 2e-5, so most fragments skip the exponentiation.
        if n_dot_l > 0.0 && (ratio.y - ratio.x * ratio.x) * surface.shininess < 22.0 * ratio.y {
            specular = compute_specular_power(ratio, surface.shininess);
            @if(FRESNEL_SPECULAR) specular *= compute_water_specular(surface, light.direction, n_dot_l);
        }
    }
    gather(lit, light, vec3(max(n_dot_l, 0.0)), specular);
}
