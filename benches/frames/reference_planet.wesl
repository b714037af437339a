// Reference implementation of the classic planet: unit gradients from a sine hash, and a normal by
// finite differences of three displaced points. It uses Shadebox's Phong lighting.

import bevy_shadebox::{
    displacement::io::Varyings,
    materials::phong_inputs::inputs,
    surface::{fragment::surface_at, output::{finish, shade}, shading::compute_lighting},
};

fn compute_corner_contribution(cell: vec3<f32>, point: vec3<f32>) -> f32 {
    let angles = cell * mat3x3(127.1, 311.7, 74.7, 269.5, 183.3, 246.1, 113.5, 271.9, 124.6);
    return dot(normalize(2.0 * fract(sin(angles) * 43758.547) - 1.0), point - cell);
}

fn sample_noise(point: vec3<f32>) -> f32 {
    let cell = floor(point);
    let t = smoothstep(vec3(0.0), vec3(1.0), point - cell);
    let offset = vec2(0.0, 1.0);
    let corners_x0 = vec4(
        compute_corner_contribution(cell, point),
        compute_corner_contribution(cell + offset.xyx, point),
        compute_corner_contribution(cell + offset.xxy, point),
        compute_corner_contribution(cell + offset.xyy, point),
    );
    let corners_x1 = vec4(
        compute_corner_contribution(cell + offset.yxx, point),
        compute_corner_contribution(cell + offset.yyx, point),
        compute_corner_contribution(cell + offset.yxy, point),
        compute_corner_contribution(cell + 1.0, point),
    );
    let mixed_x = mix(corners_x0, corners_x1, t.x);
    let mixed_y = mix(mixed_x.xz, mixed_x.yw, t.y);
    return mix(mixed_y.x, mixed_y.y, t.z);
}

fn compute_soft_step(x: f32, steepness: f32) -> f32 {
    return tanh(steepness * x) / tanh(steepness) - 0.5;
}

fn displace_point(p: vec3<f32>) -> vec3<f32> {
    let height = 0.05 * compute_soft_step(sample_noise(p), 10.0)
        + 0.94 * compute_soft_step(0.6 * sample_noise(2.0 * p) + 0.2 * sample_noise(4.0 * p), 8.0)
        + 0.01 * compute_soft_step(0.1 * sample_noise(16.0 * p), 4.0) - 0.5;
    return (1.07 + 0.06 * height) * p;
}

fn sample_marble(p: vec3<f32>) -> f32 {
    let n8 = sample_noise(8.0 * p);
    let band = sin(5.0 * (p.y + 0.5 * sample_noise(p)))
        * (0.991 + 0.009 * sample_noise(2.0 * p));
    let cloud = (sample_noise(p) + sample_noise(4.0 * p) + n8 + sample_noise(16.0 * p)) / 4.0;
    let grain = 0.2 * sin(10.0 * (p.x + n8)) + 0.2 * sin(15.0 * (p.z + n8))
        + 0.2 * sample_noise(16.0 * p) + 0.6 * sample_noise(32.0 * p);
    let streak = max(band + 0.4, 0.0) * pow(min(0.5 + 0.5 * grain, 1.0), 2.0);
    return 1.0 - saturate(0.1 * pow(max(0.5 + 0.5 * band, 1e-6), 20.0)
        + 0.7 * (0.5 + 0.5 * cloud) + 0.2 * streak);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    var surface = surface_at(in, front_facing, inputs);
    let p = surface.mesh_normal;
    let tangent = normalize(cross(vec3(0.001, 1.0, 0.0), p));
    let center = displace_point(p);
    surface.normal = normalize(cross(
        displace_point(normalize(p + 1e-4 * tangent)) - center,
        displace_point(normalize(p + 1e-4 * cross(p, tangent))) - center,
    ));
    let color = sample_marble(p);
    surface.diffuse *= color;
    surface.ambient *= color;
    return finish(surface, shade(surface, compute_lighting(in, front_facing, surface)));
}
