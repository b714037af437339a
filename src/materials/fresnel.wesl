import package::{
    bindings::material::get_parameter,
    displacement::io::Varyings,
    lighting::{camera::get_exposure, light::{Surface, compute_fresnel_schlick}},
    surface::{
        environment::{Environment, load_environment, sample_environment},
        fragment::load_surface,
        output::{finish, shade, select_unless_debug_view},
        shading::compute_lighting,
    },
};

// Mirrors `write_parameters` in `fresnel.rs`.
struct Fresnel {
    tint: vec3<f32>,
    blur: f32,
    lit_amount: f32,
    ambient_factor: f32,
    diffuse_factor: f32,
    shadow_reduction: f32,
    eta: f32,
    dispersion: f32,
    f0: f32,
    // 0 for a constant reflectance, and 1 for Schlick's approximation.
    schlick_weight: f32,
}

fn load_fresnel() -> Fresnel {
    let a = get_parameter(0u);
    let b = get_parameter(1u);
    let c = get_parameter(2u);
    return Fresnel(a.rgb, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z, c.w);
}

// Under total internal reflection this samples the reflection instead.
fn sample_refraction(surface: Surface, eta: f32, blur: f32, environment: Environment) -> vec3<f32> {
    let reflected = reflect(-surface.to_eye, surface.normal);
    let refracted = refract(-surface.to_eye, surface.normal, eta);
    let direction = select(reflected, refracted, dot(refracted, refracted) > 0.0);
    return sample_environment(direction, blur, environment);
}

fn compute_environment_color(
    surface: Surface,
    fresnel: Fresnel,
    environment: Environment,
) -> vec3<f32> {
    let blur = fresnel.blur;
    var color = sample_environment(reflect(-surface.to_eye, surface.normal), blur, environment);
    if fresnel.f0 != 1.0 {
        var refraction = sample_refraction(surface, fresnel.eta, blur, environment);
        if fresnel.dispersion != 0.0 {
            let eta = fresnel.eta + vec2(1.0, -1.0) * fresnel.dispersion;
            refraction.r = sample_refraction(surface, eta.x, blur, environment).r;
            refraction.b = sample_refraction(surface, eta.y, blur, environment).b;
        }
        let schlick = compute_fresnel_schlick(fresnel.f0, surface.normal, surface.to_eye);
        color = mix(refraction, color, mix(fresnel.f0, schlick, fresnel.schlick_weight));
    }
    return color;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    var surface = load_surface(in, front_facing);
    let fresnel = load_fresnel();
    surface.receives_direct_light = fresnel.lit_amount != 0.0 || fresnel.shadow_reduction != 0.0;
    var lit = compute_lighting(in, front_facing, surface);
    // `brightness` is 1 where a white Lambertian surface would reach 1 after exposure.
    let brightness = saturate(
        get_exposure() / 3.14159265 * max(lit.diffuse.r, max(lit.diffuse.g, lit.diffuse.b))
    );
    let environment = fresnel.tint * mix(1.0, brightness, fresnel.shadow_reduction)
        * compute_environment_color(surface, fresnel, load_environment(in));

    lit.ambient *= fresnel.ambient_factor;
    lit.diffuse *= fresnel.diffuse_factor;
    lit.unshadowed *= fresnel.diffuse_factor;
    let shaded = shade(surface, lit);
    return finish(
        surface,
        select_unless_debug_view(shaded, fresnel.lit_amount * shaded + environment)
    );
}
