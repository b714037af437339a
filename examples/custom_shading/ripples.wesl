// Displaces vertices into concentric ripples around the mesh's origin.

import bevy_shadebox::displacement::{io::{Vertex, Varyings}, path::{pose_of, raise, project}};

struct Gooch {
    cool: vec4<f32>,
    ripple: f32,
}

@group(constants::MATERIAL_BIND_GROUP) @binding(100) var<uniform> gooch: Gooch;

fn compute_height(point: vec2<f32>) -> f32 {
    return gooch.ripple * cos(5.0 * length(point)) * exp(-0.08 * dot(point, point));
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let pose = pose_of(in);
    let position = pose.position.xz;
    let slope = (vec2(
        compute_height(position + vec2(0.01, 0.0)),
        compute_height(position + vec2(0.0, 0.01)),
    ) - compute_height(position)) / 0.01;
    return project(in, raise(pose, compute_height(position), compute_height(position), slope));
}
