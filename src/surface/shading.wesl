// Applies the material's shading model. A surface that needs each light calls the three steps of
// `compute_lighting` itself.

import package::displacement::io::Varyings;
import package::lighting::{gouraud, toon};
import package::lighting::light::{Surface, Light, Lit, has_radiance};
import package::lighting::lights::{ambient_at, lights_at, light_at};
import package::lighting::phong::accumulate_phong;
import package::surface::normals::get_face_sign;

struct Shading {
    lit: Lit,
    @if(TOON_SHADING) toon: toon::ToonShading,
    @if(VERTEX_LIGHTING) gouraud: gouraud::GouraudShading,
}

// This takes derivatives, so call it in uniform control flow.
fn begin_shading(in: Varyings, front_facing: bool, surface: Surface) -> Shading {
    var shading: Shading;
    shading.lit = ambient_at(surface);
    @if(TOON_SHADING) shading.toon = toon::begin_toon(surface, in.camera_relative_position.xyz);
    @if(VERTEX_LIGHTING) {
        var channels = mat3x4(in.front_red, in.front_green, in.front_blue);
        @if(BOTH_SIDES) {
            if get_face_sign(in, front_facing) < 0.0 {
                channels = mat3x4(in.back_red, in.back_green, in.back_blue);
            }
        }
        shading.gouraud = gouraud::begin_gouraud(channels * f32(surface.receives_direct_light));
    }
    return shading;
}

fn add_light(shading: ptr<function, Shading>, surface: Surface, light: Light) {
    // Naga cannot pass a pointer to a field.
    @if(VERTEX_LIGHTING) {
        var weights = (*shading).gouraud;
        gouraud::accumulate_shadow(&weights, surface, light);
        (*shading).gouraud = weights;
    } @else {
        var lit = (*shading).lit;
        @if(TOON_SHADING) toon::accumulate_toon(&lit, (*shading).toon, surface, light);
        @else accumulate_phong(&lit, surface, light);
        (*shading).lit = lit;
    }
}

fn end_shading(shading: Shading) -> Lit {
    var lit = shading.lit;
    @if(VERTEX_LIGHTING) gouraud::end_gouraud(&lit, shading.gouraud);
    return lit;
}

// Returns the total light at a fragment.
fn compute_lighting(in: Varyings, front_facing: bool, surface: Surface) -> Lit {
    var shading = begin_shading(in, front_facing, surface);
    @if(VERTEX_LIGHTING) let needs_lights = gouraud::needs_shadows(shading.gouraud, surface);
    @else let needs_lights = true;
    if needs_lights {
        let lights = lights_at(surface);
        for (var i = 0u; i < lights.count; i++) {
            let light = light_at(surface, lights, i);
            if has_radiance(light) {
                add_light(&shading, surface, light);
            }
        }
    }
    return end_shading(shading);
}
