// Types and functions for shading models. Directions are unit vectors in world space.

struct Surface {
    frag_coord: vec4<f32>,
    position: vec3<f32>,
    // The shading normal, after normal mapping.
    normal: vec3<f32>,
    // The normal before normal mapping.
    mesh_normal: vec3<f32>,
    to_eye: vec3<f32>,
    uv: vec2<f32>,
    ambient: vec3<f32>,
    diffuse: vec3<f32>,
    specular: vec3<f32>,
    emissive: vec3<f32>,
    shininess: f32,
    alpha: f32,
    // If false, `lights_at` returns no lights.
    receives_direct_light: bool,
    receives_shadows: bool,
    debug_range: f32,
    // As in `Varyings`.
    instance_data: vec4<u32>,
}

// One light's incident illumination at a surface.
struct Light {
    // Towards the light.
    direction: vec3<f32>,
    // In lux, after distance and cone attenuation, and before shadowing.
    color: vec3<f32>,
    // From 0 (fully shadowed) to 1 (unshadowed).
    shadow: f32,
    // 0 for a directional light.
    inverse_distance: f32,
    casts_shadows: bool,
}

// Light accumulated at a surface, which `shade` multiplies by the surface's colours.
struct Lit {
    ambient: vec3<f32>,
    diffuse: vec3<f32>,
    specular: vec3<f32>,
    // The diffuse light without shadowing.
    unshadowed: vec3<f32>,
    // Light that no colour of the surface multiplies.
    rim: vec3<f32>,
}

// Accumulates `light` into `lit` with the shading model's `diffuse` and `specular` weights.
fn gather(lit: ptr<function, Lit>, light: Light, diffuse: vec3<f32>, specular: f32) {
    (*lit).unshadowed += light.color * diffuse;
    (*lit).diffuse += light.color * diffuse * light.shadow;
    (*lit).specular += light.color * (specular * light.shadow);
}

fn has_radiance(light: Light) -> bool {
    return any(light.color != vec3(0.0));
}

// Returns the fraction of diffuse light that is not shadowed, or 0 if there is no diffuse light.
fn compute_shadow_visibility(lit: Lit) -> f32 {
    return dot(lit.diffuse, vec3(1.0)) / max(dot(lit.unshadowed, vec3(1.0)), 1e-9);
}

// Normalises `vector`. A zero vector gives zero rather than NaN.
fn safe_normalize(vector: vec3<f32>) -> vec3<f32> {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-30));
}

// Evaluates a point light of intensity `candela` at `offset` from the surface.
fn compute_point_light(offset: vec3<f32>, inverse_square_range: f32, candela: vec3<f32>) -> Light {
    let distance_squared = dot(offset, offset);
    let inverse_distance = inverseSqrt(max(distance_squared, 1e-12));
    let range_ratio_squared = distance_squared * inverse_square_range;
    let window = saturate(1.0 - range_ratio_squared * range_ratio_squared);
    let falloff = window * window * min(inverse_distance * inverse_distance, 1e4);
    return Light(offset * inverse_distance, falloff * candela, 1.0, inverse_distance, false);
}

fn is_in_range(offset: vec3<f32>, inverse_square_range: f32) -> bool {
    return dot(offset, offset) * inverse_square_range < 1.0;
}

// Returns the fraction of a spotlight's intensity emitted along `-direction`. `cone_scale_offset`
// maps cosines to 0..1.
fn compute_spot_attenuation(
    direction: vec3<f32>,
    axis: vec3<f32>,
    cone_scale_offset: vec2<f32>,
) -> f32 {
    let attenuation = saturate(cone_scale_offset.y - dot(axis, direction) * cone_scale_offset.x);
    return attenuation * attenuation;
}

// Schlick's Fresnel approximation, from `f0` at normal incidence to 1 at a grazing angle.
fn compute_fresnel_schlick(f0: f32, normal: vec3<f32>, to_eye: vec3<f32>) -> f32 {
    let grazing = 1.0 - saturate(dot(normal, to_eye));
    let square = grazing * grazing;
    return mix(f0, 1.0, square * square * grazing);
}
