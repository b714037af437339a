// A fullscreen triangle that covers the render target.

fn get_fullscreen_position(index: u32) -> vec4<f32> {
    return vec4(f32(index >> 1u) * 4.0 - 1.0, 1.0 - f32(index & 1u) * 4.0, 0.0, 1.0);
}

@vertex
fn fullscreen_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return get_fullscreen_position(index);
}
