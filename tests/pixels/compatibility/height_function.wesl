import bevy_shadebox::displacement::{io::{Vertex, Varyings}, path::{pose_of, raise, project}};

@vertex
fn vertex(in: Vertex) -> Varyings {
    let pose = pose_of(in);
    let height = 0.3 * sin(pose.position.x);
    let slope = vec2(0.3 * cos(pose.position.x), 0.0);
    return project(in, raise(pose, height, height, slope));
}
