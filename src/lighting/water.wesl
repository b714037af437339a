// Fresnel reflectance and specular scaling for water.

import package::lighting::light::{Surface, compute_fresnel_schlick, safe_normalize};

const WATER_F0: f32 = 0.02;

fn compute_water_reflectance(normal: vec3<f32>, to_eye: vec3<f32>) -> f32 {
    return compute_fresnel_schlick(WATER_F0, safe_normalize(normal), to_eye);
}

// Returns the specular intensity of water relative to normal incidence, after Kelemen and
// Szirmay-Kalos. It produces a bright streak under a low light, and fades at the terminator, where
// the edge of the classic highlight would alias.
fn compute_water_specular(surface: Surface, to_light: vec3<f32>, n_dot_l: f32) -> f32 {
    let half_vector = to_light + surface.to_eye;
    return compute_water_reflectance(half_vector, surface.to_eye) / WATER_F0 * n_dot_l * 4.3
        / (dot(half_vector, half_vector) + 0.3);
}
