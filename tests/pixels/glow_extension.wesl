import bevy_shadebox::{
    bindings::material::get_material_slot,
    displacement::io::Varyings,
    surface::{fragment::load_surface, output::{finish, shade}, shading::compute_lighting},
};

@if(BINDLESS) {
    @group(constants::MATERIAL_BIND_GROUP) @binding(100) var<storage> indices: array<u32>;
    @group(constants::MATERIAL_BIND_GROUP) @binding(101) var<storage> colors: array<vec4<f32>>;
} @else {
    @group(constants::MATERIAL_BIND_GROUP) @binding(100) var<uniform> color: vec4<f32>;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    var surface = load_surface(in, front_facing);
    @if(BINDLESS) surface.emissive += colors[indices[get_material_slot()]].rgb;
    @else surface.emissive += color.rgb;
    return finish(surface, shade(surface, compute_lighting(in, front_facing, surface)));
}
