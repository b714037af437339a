// Converts accumulated light to the output colour that Bevy's passes expect.

import bevy_core_pipeline::oit::draw::oit_draw;
import bevy_pbr::render::mesh_view_bindings::view;
import bevy_pbr::render::pbr_functions::main_pass_post_lighting_processing;
import bevy_pbr::render::pbr_types;
import bevy_render::maths::PI;
import package::lighting::light::{Surface, Lit, compute_shadow_visibility};
import package::tint::tint::apply_tint;

// Returns the colour of `surface` under `lit`, with exposure applied and emissive light added.
fn shade(surface: Surface, lit: Lit) -> vec3<f32> {
    let ambient = view.exposure * surface.ambient * lit.ambient;
    let diffuse = view.exposure / PI * surface.diffuse * lit.diffuse;
    let specular = view.exposure / PI * surface.specular * lit.specular;
    @if(SHOW_AMBIENT) return ambient;
    @elif(SHOW_DIFFUSE) return diffuse;
    @elif(SHOW_SPECULAR) return specular;
    @elif(SHOW_SHADOW) return vec3(compute_shadow_visibility(lit));
    @else return ambient + diffuse + specular + view.exposure / PI * lit.rim + surface.emissive;
}

// Returns `modified`, which is `shaded` plus material-specific effects, or `shaded` if a debug view
// shows a single term.
fn select_unless_debug_view(shaded: vec3<f32>, modified: vec3<f32>) -> vec3<f32> {
    @if(DEBUG_VIEW) return shaded;
    @else return modified;
}

// Applies the tint, fog, in-shader tonemapping and the alpha mode to an exposed colour.
fn finish(surface: Surface, color: vec3<f32>) -> vec4<f32> {
    let view_position =
        (view.view_from_world * vec4(surface.position, 1.0)).xyz / surface.debug_range;
    @if(SHOW_NORMAL) {
        let output = vec4(0.5 + 0.5 * surface.normal, surface.alpha);
    } @elif(SHOW_POSITION) {
        let output = vec4(saturate(0.5 + 0.5 * view_position), surface.alpha);
    } @elif(SHOW_DEPTH) {
        let output = vec4(vec3(saturate(-view_position.z)), surface.alpha);
    } @elif(SHOW_UV) {
        let output = vec4(fract(surface.uv), 0.0, surface.alpha);
    } @else {
        var pbr: pbr_types::PbrInput;
        pbr.frag_coord = surface.frag_coord;
        pbr.world_position = vec4(surface.position, 1.0);
        @if(FOG_ENABLED) pbr.material.flags |= pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
        @if(ADDITIVE) pbr.material.flags |= pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_ADD;
        let tinted = apply_tint(vec4(color, surface.alpha), surface.instance_data.xyz);
        // A half-float render target would store larger values as infinity.
        let output = main_pass_post_lighting_processing(pbr, min(tinted, vec4(65000.0)));
    }

    @if(MATERIAL_OIT_ENABLED) {
        @if(PREMULTIPLY_ALPHA) oit_draw(surface.frag_coord, output);
        @else oit_draw(surface.frag_coord, vec4(output.rgb * output.a, output.a));
        discard;
    }
    return output;
}
