// The fragment stage of all materials in the depth, normal, motion-vector and shadow passes.

import bevy_pbr::render::mesh_view_bindings::view;
import bevy_pbr::render::pbr_functions::visibility_range_dither;
import bevy_pbr::prepass::bindings::previous_view_uniforms;
import bevy_pbr::prepass::io::FragmentOutput;
import package::bindings::material::{get_inputs, select_material};
import package::displacement::io::Varyings;
import package::surface::mapping::sample_base_color;
import package::surface::normals::{compute_mesh_normal, get_face_sign};

fn discard_if_hidden(in: Varyings) {
    @if(MAY_DISCARD) {
        select_material(in.instance_data.w & 0xffffu);
        let inputs = get_inputs();
        if inputs.color.a * sample_base_color(in, inputs).a < inputs.alpha_cutoff {
            discard;
        }
    }
    @if(VISIBILITY_RANGE_DITHER) visibility_range_dither(in.position, in.visibility_range_dither);
}

@if(PREPASS_FRAGMENT) {
    @fragment
    fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> FragmentOutput {
        var out: FragmentOutput;
        @if(NORMAL_PREPASS)
        out.normal =
            vec4(0.5 + 0.5 * compute_mesh_normal(in, get_face_sign(in, front_facing)), 1.0);
        @if(MOTION_VECTOR_PREPASS) {
            let clip_position = view.unjittered_clip_from_world * in.world_position;
            let previous_clip_position =
                previous_view_uniforms.unjittered_clip_from_world * in.previous_world_position;
            out.motion_vector = (
                clip_position.xy / clip_position.w
                    - previous_clip_position.xy / previous_clip_position.w
            )
                * vec2(0.5, -0.5);
        }
        @if(UNCLIPPED_DEPTH_ORTHO_EMULATION) out.frag_depth = in.unclipped_depth;
        discard_if_hidden(in);
        return out;
    }
} @else {
    @fragment
    fn fragment(in: Varyings) {
        discard_if_hidden(in);
    }
}
