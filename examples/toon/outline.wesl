// Extrudes each vertex along its normal in screen space.

import bevy_pbr::render::mesh_view_bindings::view;
import bevy_shadebox::displacement::{io::{Vertex, Varyings}, path::{pose_of, project}};

// In pixels.
const OUTLINE_WIDTH = 2.0;

@vertex
fn vertex(in: Vertex) -> Varyings {
    var out = project(in, pose_of(in));
    // `screen_normal` is the screen-space direction of a displacement along the world normal.
    let clip_normal = view.clip_from_world * vec4(out.world_normal, 0.0);
    let screen_normal =
        (clip_normal.xy * out.position.w - out.position.xy * clip_normal.w) * view.viewport.zw;
    let pixel_offset = OUTLINE_WIDTH * screen_normal / max(length(screen_normal), 1e-6);
    out.position += vec4(2.0 * pixel_offset / view.viewport.zw * out.position.w, 0.0, 0.0);
    return out;
}
