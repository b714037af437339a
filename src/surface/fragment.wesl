// Builds the `Surface` used for lighting from a fragment's geometry, colours and maps.

import bevy_pbr::render::pbr_functions::visibility_range_dither;
import package::bindings::material::{SurfaceInputs, get_inputs, select_material};
import package::displacement::bindings::select_displacement;
import package::displacement::io::{Varyings, receives_shadows};
import package::lighting::camera::{compute_view_direction, get_camera_position};
import package::lighting::light::Surface;
import package::surface::mapping::{
    sample_base_color, get_texture_coordinates, sample_map, sample_data_map,
};
import package::surface::normals;

// Selects the fragment's material, and returns its surface. Call it before any other function.
fn load_surface(in: Varyings, front_facing: bool) -> Surface {
    select_material(in.instance_data.w & 0xffffu);
    select_displacement();
    return surface_at(in, front_facing, get_inputs());
}

// Discards the fragment if its alpha mask or visibility range hides it.
fn surface_at(in: Varyings, front_facing: bool, inputs: SurfaceInputs) -> Surface {
    var surface: Surface;
    surface.frag_coord = in.position;
    surface.position = get_camera_position() + in.camera_relative_position.xyz;
    surface.to_eye = compute_view_direction(in.camera_relative_position.xyz);
    surface.uv = get_texture_coordinates(in, inputs, constants::COLOR_ON_SECOND_UV).uv;
    surface.receives_shadows = receives_shadows(in);
    surface.receives_direct_light = true;
    surface.debug_range = inputs.debug_range;
    surface.instance_data = in.instance_data;

    let base_color = sample_base_color(in, inputs);
    let face_sign = normals::get_face_sign(in, front_facing);
    surface.mesh_normal = normals::compute_mesh_normal(in, face_sign);
    surface.normal = surface.mesh_normal;
    @if(NORMAL_MAP)
    surface.normal = normals::compute_mapped_normal(in, inputs, surface.mesh_normal, face_sign);

    surface.diffuse = inputs.color.rgb * base_color.rgb;
    surface.alpha = inputs.color.a * base_color.a;

    surface.ambient = inputs.ambient * base_color.rgb;
    let occlusion_coords = get_texture_coordinates(in, inputs, constants::OCCLUSION_ON_SECOND_UV);
    @if(AMBIENT_MAP) surface.ambient *= sample_map(constants::AMBIENT_MAP_SLOT, occlusion_coords).rgb;
    @if(OCCLUSION_MAP)
    surface.ambient *= sample_data_map(constants::OCCLUSION_MAP_SLOT, occlusion_coords, inputs).r;

    surface.emissive = inputs.emissive;
    @if(EMISSIVE_MAP) {
        let emissive_coords = get_texture_coordinates(in, inputs, constants::EMISSIVE_ON_SECOND_UV);
        surface.emissive *= sample_map(constants::EMISSIVE_MAP_SLOT, emissive_coords).rgb;
    }

    surface.specular = inputs.specular;
    surface.shininess = inputs.shininess;
    let specular_coords = get_texture_coordinates(in, inputs, constants::HIGHLIGHT_ON_SECOND_UV);
    @if(TINTED_HIGHLIGHT) surface.specular *= base_color.rgb;
    @if(SPECULAR_MAP)
    surface.specular *= sample_map(constants::SPECULAR_MAP_SLOT, specular_coords).rgb;
    @if(SHININESS_MAP)
    surface.shininess *= sample_data_map(constants::SHININESS_MAP_SLOT, specular_coords, inputs).r;

    @if(VISIBILITY_RANGE_DITHER) visibility_range_dither(in.position, in.visibility_range_dither);
    @if(MAY_DISCARD) {
        if surface.alpha < inputs.alpha_cutoff {
            discard;
        }
        surface.alpha = 1.0;
    } @elif(OPAQUE) {
        surface.alpha = 1.0;
    }
    // As in `StandardMaterial`.
    surface.emissive *= surface.alpha;
    return surface;
}
