import package::{
    bindings::material::{get_inputs, get_parameter},
    displacement::io::Varyings,
    lighting::light::{Surface, safe_normalize},
    surface::{
        fragment::load_surface,
        mapping::{get_coordinates, sample_texture},
        output::{finish, shade},
        shading::compute_lighting,
    },
};

// Returns how much of a pixel is within the `limits` of a layer. `point` is the height and the
// slope's cosine, and `width` is the width of a transition in each.
fn compute_layer_mask(limits: vec4<f32>, point: vec2<f32>, width: vec2<f32>) -> f32 {
    let inside = min(point - limits.xy, limits.zw - point) / width;
    @if(TOON_SHADING) return saturate(inside.x + 0.5) * saturate(inside.y + 0.5);
    @else return saturate(inside.x) * smoothstep(-0.5, 0.5, inside.y);
}

// Draws `color` over `layers`, whose colour is premultiplied by its coverage.
fn composite_layer(layers: vec4<f32>, color: vec4<f32>, mask: f32) -> vec4<f32> {
    return mix(layers, vec4(color.rgb, 1.0), color.a * mask);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    var surface = load_surface(in, front_facing);
    let layer_count = u32(get_parameter(0u).x);
    let coords = get_coordinates(in);
    var point = vec2(in.local_position.y, safe_normalize(in.local_normal).y);
    @if(TOON_SHADING) {
        // A normal map would break the bands into speckles.
        surface.normal = surface.mesh_normal;
        let width = max(fwidth(point), vec2(1e-6));
        let brightness = 1.0;
    } @else {
        // The rock's normal map perturbs the boundaries, and its brightness modulates the colours.
        point.y += 0.5 * (surface.normal.y - surface.mesh_normal.y);
        let width = vec2(get_parameter(0u).y, 0.08);
        let brightness = 0.4 + 0.6 * sqrt(surface.diffuse.g / max(get_inputs().color.g, 1e-4));
    }

    let grass_mask = compute_layer_mask(get_parameter(2u), point, width);
    var layers = composite_layer(vec4(0.0), get_parameter(1u), grass_mask);
    for (var i = 0u; i < layer_count; i++) {
        let mask = compute_layer_mask(get_parameter(4u + 2u * i), point, width);
        if mask > 0.0 {
            let color = get_parameter(3u + 2u * i) * sample_texture(i, coords);
            layers = composite_layer(layers, color, mask);
        }
    }
    surface.diffuse = (1.0 - layers.a) * surface.diffuse + brightness * layers.rgb;
    surface.ambient = (1.0 - layers.a) * surface.ambient + brightness * layers.rgb;
    surface.specular *= 1.0 - layers.a;
    surface.normal = safe_normalize(mix(surface.normal, surface.mesh_normal, 0.6 * layers.a));

    return finish(surface, shade(surface, compute_lighting(in, front_facing, surface)));
}
