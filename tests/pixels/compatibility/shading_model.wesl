import bevy_shadebox::{
    displacement::io::Varyings,
    lighting::{light::gather, lights::{ambient_at, lights_at, light_at}},
    materials::phong_inputs::inputs,
    surface::{fragment::surface_at, output::{finish, shade}},
};

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    let surface = surface_at(in, front_facing, inputs);
    var lit = ambient_at(surface);
    let lights = lights_at(surface);
    for (var i = 0u; i < lights.count; i++) {
        let light = light_at(surface, lights, i);
        let wrapped = 0.5 + 0.5 * dot(surface.normal, light.direction);
        gather(&lit, light, vec3(wrapped * wrapped), 0.0);
    }
    return finish(surface, shade(surface, lit));
}
