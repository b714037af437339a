// Gooch shading: a warm colour on surfaces that face a light, and a cool colour on the others.

import bevy_shadebox::{
    displacement::io::Varyings,
    lighting::{light::gather, lights::{ambient_at, lights_at, light_at}, phong::highlight},
    materials::phong_inputs::inputs,
    surface::{fragment::surface_at, output::{finish, shade}},
};

@group(constants::MATERIAL_BIND_GROUP) @binding(100) var<uniform> cool_color: vec4<f32>;

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    let surface = surface_at(in, front_facing, inputs);
    var lighting = ambient_at(surface);
    let lights = lights_at(surface);
    for (var i = 0u; i < lights.count; i++) {
        let light = light_at(surface, lights, i);
        let n_dot_l = saturate(dot(surface.normal, light.direction));
        gather(&lighting, light, vec3(n_dot_l), highlight(surface, light.direction));
        lighting.diffuse += light.color * cool_color.rgb * (1.0 - n_dot_l * light.shadow);
    }
    return finish(surface, shade(surface, lighting));
}
