// Draws a line at regular heights, under the material's shading model.

import bevy_shadebox::{
    bindings::material::get_parameter,
    displacement::io::Varyings,
    lighting::toon::antialiased_step,
    surface::{fragment::load_surface, output::{finish, shade}, shading::compute_lighting},
};

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    var surface = load_surface(in, front_facing);
    let contours = get_parameter(0u);
    let level = surface.position.y * contours.w;
    let line = antialiased_step(0.08 - abs(fract(level) - 0.5), fwidth(level));
    surface.diffuse = mix(surface.diffuse, contours.rgb, line);
    surface.ambient = mix(surface.ambient, contours.rgb, line);
    return finish(surface, shade(surface, compute_lighting(in, front_facing, surface)));
}
