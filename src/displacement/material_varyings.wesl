// The varyings that depend on the material and on the frame data, which the fragment stage does
// not read.

import package::bindings::frame_data::{load_frame_data, SKYBOX_REGION};
import package::bindings::material::{get_inputs, get_material_slot};
import package::displacement::io::Varyings;
import package::lighting::camera::compute_view_direction;
import package::lighting::gouraud::compute_vertex_lighting;
import package::lighting::light::Surface;
import package::lighting::light_list::load_light_list_header;
import package::tint::tint::load_packed_tint;

fn write_material_varyings(out: ptr<function, Varyings>, mesh_tag: u32) {
    (*out).position.z *= get_inputs().depth_scale;
    (*out).instance_data.w = get_material_slot();
    @if(!PREPASS_PIPELINE) {
        (*out).instance_data =
            vec4(load_packed_tint(mesh_tag), get_material_slot() | load_light_list_header());
    }
    @if(ENVIRONMENT) {
        (*out).environment = pack_environment();
    }
    @if(VERTEX_LIGHTING) write_vertex_lighting(out);
}

fn pack_environment() -> vec4<f32> {
    let inputs = get_inputs().environment;
    let own = inputs.rotation;
    let sky = mix(
        vec4(0.0, 0.0, 0.0, 1.0),
        load_frame_data(SKYBOX_REGION, 0u),
        inputs.skybox_rotation_weight,
    );
    let rotation = vec4(
        sky.w * own.xyz + own.w * sky.xyz + cross(sky.xyz, own.xyz),
        sky.w * own.w - dot(sky.xyz, own.xyz),
    );
    let brightness = inputs.brightness
        + inputs.skybox_brightness_weight * load_frame_data(SKYBOX_REGION, 1u).x;
    return normalize(rotation) * sqrt(1.0 + max(brightness, 0.0));
}

fn write_vertex_lighting(out: ptr<function, Varyings>) {
    var surface: Surface;
    surface.position = (*out).world_position.xyz;
    surface.normal = (*out).world_normal;
    surface.to_eye = compute_view_direction((*out).camera_relative_position.xyz);
    surface.specular = get_inputs().specular;
    surface.shininess = get_inputs().shininess;

    let front = compute_vertex_lighting(surface);
    (*out).front_red = front[0];
    (*out).front_green = front[1];
    (*out).front_blue = front[2];
    @if(BOTH_SIDES) {
        surface.normal = -surface.normal;
        let back = compute_vertex_lighting(surface);
        (*out).back_red = back[0];
        (*out).back_green = back[1];
        (*out).back_blue = back[2];
    }
}
