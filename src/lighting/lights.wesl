// Iterates over Bevy's lights at a fragment, with attenuation and shadows applied:
//
//     let lights = lights_at(surface);
//     for (var i = 0u; i < lights.count; i++) {
//         let light = light_at(surface, lights, i);
//     }

import bevy_pbr::light_probe::environment_map;
import bevy_pbr::render::{
    clustered_forward, pbr_lighting, mesh_view_bindings as scene, mesh_view_types,
};
import package::lighting::camera::is_orthographic;
import package::lighting::light_list::{USE_CLUSTERS, get_listed_light_count};
import package::lighting::light::{
    Surface, Light, Lit, compute_point_light, is_in_range, has_radiance, compute_spot_attenuation,
};
import package::lighting::shadows::{
    sample_directional_shadow, sample_point_shadow, sample_spot_shadow,
};
import package::core::maths::floor_to_int;

// The directional lights, then the point lights and spotlights that may affect the fragment.
struct Lights {
    count: u32,
    // Added to a light's index to get its index in the cluster lists.
    list_offset: u32,
    view_z: f32,
}

fn compute_view_z(surface: Surface) -> f32 {
    return (scene::view.view_from_world * vec4(surface.position, 1.0)).z;
}

fn get_cluster_ranges(surface: Surface) -> clustered_forward::ClusterableObjectIndexRanges {
    let index = clustered_forward::view_fragment_cluster_index(
        surface.frag_coord.xy,
        compute_view_z(surface),
        is_orthographic(),
    );
    return clustered_forward::unpack_clusterable_object_index_ranges(index);
}

fn lights_at(surface: Surface) -> Lights {
    @if(AMBIENT_ONLY) {
        return Lights();
    } @else {
        let directional_count = scene::lights.n_directional_lights;
        let listed_count = get_listed_light_count(surface);
        var lights = Lights(directional_count + listed_count, 0u, compute_view_z(surface));
        if !surface.receives_direct_light {
            lights.count = 0u;
        } else if listed_count == USE_CLUSTERS {
            let cluster = get_cluster_ranges(surface);
            lights.list_offset = cluster.first_point_light_index_offset - directional_count;
            lights.count = cluster.first_rect_light_index_offset - lights.list_offset;
        }
        return lights;
    }
}

fn light_at(surface: Surface, lights: Lights, index: u32) -> Light {
    let directional_count = scene::lights.n_directional_lights;
    if index < directional_count {
        return compute_directional_light(surface, index, lights.view_z);
    }
    // A separate call lets the compiler see that the id is uniform.
    if get_listed_light_count(surface) != USE_CLUSTERS {
        return compute_local_light(surface, index - directional_count);
    }
    let id = clustered_forward::get_clusterable_object_id(index + lights.list_offset);
    return compute_local_light(surface, id);
}

// Returns whether the shadow map must be sampled. A surface that faces away from `light` is
// self-shadowed.
fn needs_shadow_map(surface: Surface, light: ptr<function, Light>) -> bool {
    if !((*light).casts_shadows && surface.receives_shadows) {
        return false;
    }
    (*light).shadow = 0.0;
    return dot(surface.normal, (*light).direction) > 0.0;
}

fn compute_directional_light(surface: Surface, id: u32, view_z: f32) -> Light {
    let source = &scene::lights.directional_lights[id];
    let casts_shadows =
        ((*source).flags & mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u;
    var light = Light((*source).direction_to_light, (*source).color.rgb, 1.0, 0.0, casts_shadows);
    if needs_shadow_map(surface, &light) {
        light.shadow = sample_directional_shadow(surface, id, view_z);
    }
    return light;
}

// Evaluates Bevy's point light or spotlight `id`. Each field is loaded once, and only if the
// preceding tests have not rejected the light.
fn compute_local_light(surface: Surface, id: u32) -> Light {
    let source = &scene::clustered_lights.data[id];
    let offset = (*source).position_radius.xyz - surface.position;
    let inverse_square_range = (*source).color_inverse_square_range.w;
    var light = compute_point_light(offset, inverse_square_range, vec3(1.0));
    if !is_in_range(offset, inverse_square_range) {
        return light;
    }

    light.color *= (*source).color_inverse_square_range.rgb;
    let flags = (*source).flags;
    var axis = vec3(0.0);
    let is_spotlight = (flags & mesh_view_types::POINT_LIGHT_FLAGS_SPOT_LIGHT_BIT) != 0u;
    if is_spotlight {
        let spot_data = (*source).light_custom_data;
        let axis_y = sqrt(saturate(1.0 - dot(spot_data.xy, spot_data.xy)));
        let is_y_negative =
            (flags & mesh_view_types::POINT_LIGHT_FLAGS_SPOT_LIGHT_Y_NEGATIVE) != 0u;
        axis = vec3(spot_data.x, select(axis_y, -axis_y, is_y_negative), spot_data.y);
        light.color *= compute_spot_attenuation(light.direction, axis, spot_data.zw);
    }
    light.casts_shadows = has_radiance(light)
        && (flags & mesh_view_types::POINT_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u;
    if needs_shadow_map(surface, &light) {
        if is_spotlight {
            light.shadow = sample_spot_shadow(surface, id, offset, light.direction, axis);
        } else {
            light.shadow = sample_point_shadow(surface, id);
        }
    }
    return light;
}

// The camera's ambient light, in candela per square metre.
fn get_uniform_ambient() -> vec3<f32> {
    return scene::lights.ambient_color.rgb;
}

// Returns the ambient and environment-map light, as the initial value for accumulating direct
// lights.
fn ambient_at(surface: Surface) -> Lit {
    var lit: Lit;
    lit.ambient = get_uniform_ambient();
    @if(ENVIRONMENT_MAP) {
        var cluster = get_cluster_ranges(surface);
        var layer: pbr_lighting::LayerLightingInput;
        layer.N = surface.normal;
        layer.R = surface.normal;
        lit.ambient +=
            environment_map::compute_radiances(layer, &cluster, surface.position, false).irradiance;
    }
    @if(SCREEN_SPACE_AMBIENT_OCCLUSION) {
        lit.ambient *= textureLoad(
            scene::screen_space_ambient_occlusion_texture,
            floor_to_int(surface.frag_coord.xy),
            0,
        ).r;
    }
    return lit;
}
