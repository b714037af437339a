// Gouraud shading: Phong lighting at each vertex, times the shadows at each pixel.

import package::lighting::light::{Surface, Light, Lit};
import package::lighting::phong::accumulate_phong;
import package::lighting::vertex_lights::{
    TEXELS_PER_LIGHT, get_light_table_end, load_light_group, compute_vertex_light,
};

// Returns one column per colour channel. Each column holds the diffuse and specular terms of the
// lights that cast no shadows, then those of the shadow-casting lights.
fn compute_vertex_lighting(surface: Surface) -> mat3x4<f32> {
    var unshadowed: Lit;
    var shadowed: Lit;
    let end = get_light_table_end();
    for (var start = 0u; start < end;) {
        let group = load_light_group(start, surface.position);
        for (var texel = group.first; texel < group.end; texel += TEXELS_PER_LIGHT) {
            let light = compute_vertex_light(texel, surface.position);
            if light.casts_shadows {
                accumulate_phong(&shadowed, surface, light);
            } else {
                accumulate_phong(&unshadowed, surface, light);
            }
        }
        start = group.end;
    }
    return transpose(
        mat4x3(unshadowed.diffuse, unshadowed.specular, shadowed.diffuse, shadowed.specular)
    );
}

// The vertex stage sums all shadow-casting lights, so their count is unlimited. The unoccluded
// fraction of that sum is the average of each light's shadow factor, weighted by that light's
// diffuse contribution to the pixel.
struct GouraudShading {
    // The interpolated rows of `compute_vertex_lighting`.
    terms: mat4x3<f32>,
    total_weight: vec3<f32>,
    visible_weight: vec3<f32>,
}

fn begin_gouraud(channels: mat3x4<f32>) -> GouraudShading {
    // Multisampling extrapolates past a triangle's edge, which can give negative values.
    var terms = transpose(channels);
    terms[2] = max(terms[2], vec3(0.0));
    // This bias makes the fraction approach 1 continuously where the per-pixel weights approach 0.
    let bias = 0.002 * terms[2] + 1e-9;
    return GouraudShading(terms, bias, bias);
}

fn needs_shadows(shading: GouraudShading, surface: Surface) -> bool {
    return surface.receives_shadows && any(shading.terms[2] > vec3(0.0));
}

fn accumulate_shadow(shading: ptr<function, GouraudShading>, surface: Surface, light: Light) {
    if light.casts_shadows {
        let weight = light.color * max(dot(surface.normal, light.direction), 0.0);
        (*shading).total_weight += weight;
        (*shading).visible_weight += weight * light.shadow;
    }
}

fn end_gouraud(lit: ptr<function, Lit>, shading: GouraudShading) {
    let terms = shading.terms;
    let visibility = shading.visible_weight / shading.total_weight;
    (*lit).unshadowed = max(terms[0] + terms[2], vec3(0.0));
    (*lit).diffuse = max(terms[0] + visibility * terms[2], vec3(0.0));
    (*lit).specular = max(terms[1] + visibility * terms[3], vec3(0.0));
}
