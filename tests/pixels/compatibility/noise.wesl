import bevy_pbr::render::forward_io::VertexOutput;
import bevy_shadebox::noise::perlin::{perlin, fractal};

@group(constants::MATERIAL_BIND_GROUP) @binding(0) var table: texture_2d<f32>;

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    let point = in.world_position.xyz;
    let noise = perlin(table, point);   // the value in w, and its gradient in xyz
    return vec4(vec3(0.5 + 0.25 * noise.w), 1.0);
}
