// The normal of a fragment, before and after normal mapping.

import package::bindings::material::SurfaceInputs;
import package::displacement::io::{Varyings, is_mirrored};
import package::lighting::light::safe_normalize;
import package::surface::mapping::{
    TextureCoordinates, get_texture_coordinates, sample_map, sample_data_map, undo_srgb_decode,
};
import package::surface::mapping;

// Returns -1 on the back face of a double-sided surface, and 1 otherwise.
fn get_face_sign(in: Varyings, front_facing: bool) -> f32 {
    @if(BOTH_SIDES) return select(-1.0, 1.0, front_facing != is_mirrored(in));
    @else return 1.0;
}

// Returns the world-space normal of the visible face, before normal mapping.
fn compute_mesh_normal(in: Varyings, face_sign: f32) -> vec3<f32> {
    @if(FLAT_SHADING)
    return safe_normalize(
        cross(
            safe_normalize(dpdy(in.camera_relative_position.xyz)),
            safe_normalize(dpdx(in.camera_relative_position.xyz)),
        )
    );
    @else return face_sign * safe_normalize(in.world_normal);
}

// Transforms `local_normal` from object space to world space.
fn normal_to_world(in: Varyings, local_normal: vec3<f32>) -> vec3<f32> {
    return safe_normalize(
        mat3x3(in.normal_x_axis, in.normal_y_axis, in.normal_z_axis) * local_normal
    );
}

fn decode_normal(texel: vec4<f32>, inputs: SurfaceInputs) -> vec3<f32> {
    var normal = 2.0 * texel.rgb - 1.0;
    if ((inputs.srgb_slots & (1u << constants::NORMAL_MAP_SLOT)) | inputs.two_channel_normals) != 0u {
        normal = 2.0 * undo_srgb_decode(texel.rgb, inputs, constants::NORMAL_MAP_SLOT) - 1.0;
        normal.z = select(
            normal.z,
            sqrt(saturate(1.0 - dot(normal.xy, normal.xy))),
            inputs.two_channel_normals != 0u,
        );
    }
    return vec3(normal.xy * inputs.normal_scale, normal.z);
}

// Perturbs `normal`, the normal of the visible face, with the normal map.
fn compute_mapped_normal(
    in: Varyings,
    inputs: SurfaceInputs,
    normal: vec3<f32>,
    face_sign: f32,
) -> vec3<f32> {
    let coords = get_texture_coordinates(in, inputs, constants::NORMAL_ON_SECOND_UV);
    @if(TRIPLANAR) {
        var perturbation = vec3(0.0);
        if coords.weights.x > 0.0 {
            perturbation += coords.weights.x
                * sample_projected_perturbation(coords, inputs, mapping::PROJECTION_X);
        }
        if coords.weights.y > 0.0 {
            perturbation += coords.weights.y
                * sample_projected_perturbation(coords, inputs, mapping::PROJECTION_Y);
        }
        if coords.weights.z > 0.0 {
            perturbation += coords.weights.z
                * sample_projected_perturbation(coords, inputs, mapping::PROJECTION_Z);
        }
        let local_normal = safe_normalize(in.local_normal);
        return safe_normalize(
            normal
                + face_sign * (
                    normal_to_world(in, local_normal + perturbation)
                        - normal_to_world(in, local_normal)
                )
        );
    } @elif(OBJECT_NORMALS) {
        return face_sign * normal_to_world(
            in,
            decode_normal(sample_map(constants::NORMAL_MAP_SLOT, coords), inputs),
        );
    } @elif(BUMP_MAPPING) {
        // Mikkelsen, "Bump Mapping Unparametrized Surfaces on the GPU".
        let height = sample_bump_height(coords.uv, inputs);
        let height_delta = vec2(
            sample_bump_height(coords.uv + dpdx(coords.uv), inputs),
            sample_bump_height(coords.uv + dpdy(coords.uv), inputs),
        ) - height;
        let dy_cross_normal = cross(dpdy(in.camera_relative_position.xyz), normal);
        let normal_cross_dx = cross(normal, dpdx(in.camera_relative_position.xyz));
        let signed_area = dot(dpdx(in.camera_relative_position.xyz), dy_cross_normal);
        let gradient = (height_delta.x * dy_cross_normal + height_delta.y * normal_cross_dx)
            / select(signed_area, 1.0, signed_area == 0.0);
        return safe_normalize(normal - face_sign * gradient);
    } @else {
        let tangent_normal =
            decode_normal(sample_map(constants::NORMAL_MAP_SLOT, coords), inputs);
        var outward_normal = face_sign * normal;
        @if(TANGENT_VARYING && !FLAT_SHADING) {
            // MikkTSpace bakes against the interpolated normal, without normalising it.
            outward_normal = in.world_normal;
        }
        let tangent = compute_tangent(in, coords.uv, outward_normal);
        return face_sign * safe_normalize(
            tangent_normal.x * tangent.xyz
                + tangent_normal.y * tangent.w * cross(outward_normal, tangent.xyz)
                + tangent_normal.z * outward_normal
        );
    }
}

fn sample_projected_perturbation(
    coords: TextureCoordinates,
    inputs: SurfaceInputs,
    axes: mat2x3<f32>,
) -> vec3<f32> {
    let tangent_normal = decode_normal(
        mapping::sample_projection(constants::NORMAL_MAP_SLOT, coords, axes),
        inputs,
    );
    return axes * vec2(tangent_normal.x, -tangent_normal.y) / max(tangent_normal.z, 0.2);
}

// Returns the bump height at `uv`, in world units.
fn sample_bump_height(uv: vec2<f32>, inputs: SurfaceInputs) -> f32 {
    let texel = sample_data_map(constants::NORMAL_MAP_SLOT, TextureCoordinates(uv), inputs);
    return 0.01 * inputs.normal_scale.x * texel.r;
}

// Returns the direction of increasing u in xyz and the handedness in w, as in glTF.
fn compute_tangent(in: Varyings, uv: vec2<f32>, normal: vec3<f32>) -> vec4<f32> {
    @if(TANGENT_VARYING) {
        return in.world_tangent;
    } @else {
        let position_derivatives =
            mat2x3(dpdx(in.camera_relative_position.xyz), dpdy(in.camera_relative_position.xyz));
        let uv_dx = dpdx(uv);
        let uv_dy = dpdy(uv);
        let winding = sign(uv_dx.x * uv_dy.y - uv_dx.y * uv_dy.x);
        let u_axis = safe_normalize(position_derivatives * vec2(uv_dy.y, -uv_dx.y) * winding);
        let v_axis = position_derivatives * vec2(-uv_dy.x, uv_dx.x) * winding;
        let tangent = safe_normalize(u_axis - normal * dot(u_axis, normal));
        return vec4(tangent, -sign(dot(cross(normal, tangent), v_axis)));
    }
}
