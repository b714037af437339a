// Camera properties, read from Bevy's view uniform.

import bevy_pbr::render::mesh_view_bindings::view;
import package::lighting::light::safe_normalize;

fn get_camera_position() -> vec3<f32> {
    return view.world_position;
}

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

fn compute_view_direction(camera_relative_position: vec3<f32>) -> vec3<f32> {
    return safe_normalize(
        select(-camera_relative_position, view.world_from_view[2].xyz, is_orthographic())
    );
}

fn get_exposure() -> f32 {
    return view.exposure;
}
