import package::{
    displacement::{io::{Vertex, Varyings}, path::{pose_of, project}},
    lighting::light::safe_normalize,
    materials::planet::{
        inputs::{load_planet, load_shape, sample_planet_terrain},
        shape::{compute_tangent_gradient, get_vertex_footprint},
    },
};

@vertex
fn vertex(in: Vertex) -> Varyings {
    var pose = pose_of(in);
    @if(PLANET_DISPLACEMENT) {
        let direction = safe_normalize(pose.position);
        var height = sample_planet_terrain(direction, get_vertex_footprint(load_shape())).height;
        let sea_height = load_planet().sea_height;
        height = select(height, vec4(0.0, 0.0, 0.0, sea_height), height.w < sea_height);
        pose.position *= 1.0 + height.w;
        pose.previous_position *= 1.0 + height.w;
        pose.normal = direction - compute_tangent_gradient(height, direction);
    }
    return project(in, pose);
}
