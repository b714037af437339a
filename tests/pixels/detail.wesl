import bevy_shadebox::{
    bindings::material::get_parameter,
    displacement::io::Varyings,
    surface::{
        fragment::load_surface,
        mapping::{get_coordinates, sample_texture},
        output::{finish, shade},
        shading::compute_lighting,
    },
};

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    var surface = load_surface(in, front_facing);
    let coordinates = get_coordinates(in);
    let detail = sample_texture(0u, coordinates) * sample_texture(1u, coordinates);
    surface.ambient *= get_parameter(1u).w * detail.rgb;
    @if(SWAP) surface.ambient = surface.ambient.bgr;
    return finish(surface, shade(surface, compute_lighting(in, front_facing, surface)));
}
