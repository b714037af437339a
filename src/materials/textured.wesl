// The fragment shader of the Phong, Gouraud and toon materials, which add nothing to the surface.

import package::{
    displacement::io::Varyings,
    surface::{fragment::load_surface, output::{finish, shade}, shading::compute_lighting},
};

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    let surface = load_surface(in, front_facing);
    return finish(surface, shade(surface, compute_lighting(in, front_facing, surface)));
}
