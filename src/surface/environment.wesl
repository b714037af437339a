// Environment map sampling for reflection and refraction.

import package::bindings::material::{get_inputs, sample_cubemap};
import package::displacement::io::Varyings;
import package::lighting::camera::get_exposure;
import package::lighting::lights::get_uniform_ambient;

struct Environment {
    // The quaternion from world space to the environment's.
    rotation: vec4<f32>,
    gain: vec3<f32>,
    max_mip_level: f32,
}

fn load_environment(in: Varyings) -> Environment {
    let inputs = get_inputs().environment;
    let length_squared = dot(in.environment, in.environment);
    let brightness = max(length_squared - 1.0, 0.0);
    let weights = inputs.gain_weights;
    return Environment(
        in.environment * inverseSqrt(length_squared),
        weights.x + get_exposure() * (weights.y * brightness + weights.z * get_uniform_ambient()),
        inputs.max_mip_level,
    );
}

// Returns the exposure-scaled colour in the world-space `direction`. `blur` selects the mip level,
// from 0 (the finest) to 1 (the coarsest).
fn sample_environment(direction: vec3<f32>, blur: f32, environment: Environment) -> vec3<f32> {
    // A face spans about two units, so at `footprint_mip_level` a texel is one pixel wide.
    let footprint_squared =
        max(dot(dpdx(direction), dpdx(direction)), dot(dpdy(direction), dpdy(direction)));
    let footprint_mip_level =
        environment.max_mip_level - 1.0 + 0.5 * log2(max(footprint_squared, 1e-20));
    let mip_level = max(footprint_mip_level, blur * environment.max_mip_level);
    let q = environment.rotation;
    let rotated = direction + 2.0 * cross(q.xyz, cross(q.xyz, direction) + q.w * direction);
    // Cubemaps are left-handed.
    return environment.gain * sample_cubemap(vec3(rotated.xy, -rotated.z), mip_level).rgb;
}

// Returns the `blur` at which one texel spans `angle_radians`.
fn angle_to_blur(angle_radians: f32, environment: Environment) -> f32 {
    return 1.0 + (log2(max(angle_radians, 1e-6)) - 1.0) / max(environment.max_mip_level, 1.0);
}
