// Samples Bevy's shadow maps, using Bevy's filter only where a cheaper test detects a shadow edge.

import bevy_pbr::render::{mesh_view_bindings as scene, shadow_sampling, shadows};
import bevy_render::maths::orthonormalize;
import package::lighting::{light_list::get_shadow_map_size, light::Surface};

// Bevy's filter takes nine taps in a 3×3 grid. The five taps in a cross carry most of its weight
// and cover every row and column, so if they agree there is no edge to filter.
fn sample_shadow_pcf(surface: Surface, uv: vec2<f32>, depth: f32, layer: i32) -> f32 {
    let size = vec2(get_shadow_map_size(surface));
    let center = (floor(uv * size - 0.5) + 1.0) / size;
    let offset = 2.0 / size;
    let tap_sum = shadow_sampling::sample_shadow_map_hardware(center, depth, layer)
        + shadow_sampling::sample_shadow_map_hardware(center - vec2(offset.x, 0.0), depth, layer)
        + shadow_sampling::sample_shadow_map_hardware(center + vec2(offset.x, 0.0), depth, layer)
        + shadow_sampling::sample_shadow_map_hardware(center - vec2(0.0, offset.y), depth, layer)
        + shadow_sampling::sample_shadow_map_hardware(center + vec2(0.0, offset.y), depth, layer);
    if abs(tap_sum - 2.5) > 2.4 {
        return step(2.5, tap_sum);
    }
    return shadow_sampling::sample_shadow_map_castano_thirteen(uv, depth, layer);
}

fn sample_cascade_shadow(surface: Surface, id: u32, cascade: u32) -> f32 {
    let source = &scene::lights.directional_lights[id];
    let biased_position = surface.position
        + (*source).shadow_normal_bias * (*source).cascades[cascade].texel_size
            * surface.mesh_normal
        + (*source).shadow_depth_bias * (*source).direction_to_light;
    let shadow_coords =
        shadows::world_to_directional_light_local(id, cascade, vec4(biased_position, 1.0));
    if shadow_coords.w == 0.0 {
        return 1.0;
    }
    return sample_shadow_pcf(
        surface,
        shadow_coords.xy,
        shadow_coords.z,
        i32((*source).depth_texture_base_index + cascade),
    );
}

fn sample_directional_shadow(surface: Surface, id: u32, view_z: f32) -> f32 {
    @if(ADAPTIVE_SHADOW_FILTER) {
        let source = &scene::lights.directional_lights[id];
        // Each cascade takes a fraction of the weight remaining after nearer cascades, and fades
        // out across the overlap.
        var shadow = 0.0;
        var remaining_weight = 1.0;
        for (var cascade = 0u; cascade < (*source).num_cascades; cascade++) {
            let far = (*source).cascades[cascade].far_bound;
            let overlap = select(
                (*source).cascades_overlap_proportion * far,
                0.0,
                cascade + 1u == (*source).num_cascades,
            );
            let weight = remaining_weight * saturate((far + view_z) / max(overlap, 1e-6));
            if weight > 0.0 {
                shadow += weight * sample_cascade_shadow(surface, id, cascade);
                remaining_weight -= weight;
            }
        }
        return shadow + remaining_weight;
    } @else {
        return shadows::fetch_directional_shadow(
            id,
            vec4(surface.position, 1.0),
            surface.mesh_normal,
            view_z,
            surface.frag_coord.xy,
        );
    }
}

// `offset` and `direction` point from the surface to the light, which emits along `axis`.
fn sample_spot_shadow(
    surface: Surface,
    id: u32,
    offset: vec3<f32>,
    direction: vec3<f32>,
    axis: vec3<f32>,
) -> f32 {
    let source = &scene::clustered_lights.data[id];
    let near = (*source).shadow_map_near_z;
    @if(ADAPTIVE_SHADOW_FILTER) {
        let biased_position = (*source).shadow_depth_bias * direction
            - (*source).shadow_normal_bias * dot(axis, offset) * surface.mesh_normal
            - offset;
        let light_space_position = biased_position * orthonormalize(-axis);
        let uv = 0.5 + vec2(-0.5, 0.5) * light_space_position.xy
            / ((*source).spot_light_tan_angle * light_space_position.z);
        return sample_shadow_pcf(
            surface,
            uv,
            -near / light_space_position.z,
            i32(id) + scene::lights.spot_light_shadowmap_offset,
        );
    } @else {
        return shadows::fetch_spot_shadow(
            id,
            vec4(surface.position, 1.0),
            surface.mesh_normal,
            near,
            surface.frag_coord.xy,
        );
    }
}

fn sample_point_shadow(surface: Surface, id: u32) -> f32 {
    return shadows::fetch_point_shadow(
        id,
        vec4(surface.position, 1.0),
        surface.mesh_normal,
        surface.frag_coord.xy,
    );
}
