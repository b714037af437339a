import package::{
    bindings::material::sample_cubemap,
    displacement::io::Varyings,
    lighting::{
        camera::get_exposure,
        light::safe_normalize,
        lights::{lights_at, light_at},
        toon::{antialiased_step, posterize},
    },
    materials::planet::{
        inputs::{Planet, load_planet, get_ramp_stop, sample_planet_terrain},
        shape::pack_terrain,
    },
    surface::{
        fragment::load_surface,
        normals::{normal_to_world, get_face_sign},
        output::{finish, shade, select_unless_debug_view},
        shading::{begin_shading, add_light, end_shading},
    },
};

// Approximates log2 to within 0.05, using the bit representation of `x`.
fn fast_log2(x: f32) -> f32 {
    return f32(bitcast<i32>(x)) / 8388608.0 - 126.96;
}

// Returns the packed terrain in `direction`: from the baked cubemap where its resolution is
// sufficient, otherwise from procedural noise.
fn sample_packed_terrain(planet: Planet, direction: vec3<f32>) -> vec4<f32> {
    let footprint_squared =
        max(dot(dpdx(direction), dpdx(direction)), dot(dpdy(direction), dpdy(direction)));
    // A face's texels are 2 / face_size radians wide at its centre, and narrower towards its
    // corners.
    let major_axis = max(abs(direction.x), max(abs(direction.y), abs(direction.z)));
    let mip =
        planet.max_mip_level - 1.0 + 0.5 * fast_log2(footprint_squared) - fast_log2(major_axis);
    // Procedural noise fades in as the texel width grows from two pixels to three.
    let procedural_weight = select(saturate(-1.7 * (mip + 1.0)), 1.0, planet.max_mip_level == 0.0);
    var packed = vec4(0.0);
    if procedural_weight < 1.0 {
        packed = sample_cubemap(direction, max(mip - 0.25, 0.0));
    }
    if procedural_weight > 0.0 {
        let terrain = sample_planet_terrain(direction, sqrt(footprint_squared));
        packed = mix(packed, pack_terrain(terrain, direction), procedural_weight);
    }
    return packed;
}

// Each transition is at least `width` wide, which is the change in `value` across a pixel.
fn sample_ramp(planet: Planet, value: f32, width: f32) -> vec3<f32> {
    var lower = get_ramp_stop(0u);
    var color = lower.rgb;
    for (var i = 1u; i < planet.stop_count; i++) {
        let upper = get_ramp_stop(i);
        @if(TOON_SHADING) let transition_width = width;
        @else let transition_width = max(upper.w - lower.w, width);
        color += (upper.rgb - lower.rgb)
            * antialiased_step(value - 0.5 * (lower.w + upper.w), transition_width);
        lower = upper;
    }
    return color;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    var surface = load_surface(in, front_facing);
    let planet = load_planet();
    let direction = safe_normalize(in.local_position);
    let packed = sample_packed_terrain(planet, direction);
    let radial_component = dot(packed.xyz, direction);
    let value = packed.w + 0.5;
    let width = fwidth(value) + 1e-6;

    let cloud_noise = 10.0 * radial_component;
    let land_mask = antialiased_step(value - planet.sea_level, width);
    let ice_signal =
        abs(direction.y) + 0.22 * (value - 0.5) + 0.03 * cloud_noise - planet.ice_latitude_sin;
    let ice_mask = antialiased_step(ice_signal, fwidth(ice_signal) + 0.006);
    let cloud_signal = cloud_noise + 1.6 * planet.clouds - 0.72;
    @if(TOON_SHADING) let cloud_cover = antialiased_step(cloud_signal - 0.3, fwidth(cloud_signal));
    @else let cloud_cover = smoothstep(0.0, 0.6, cloud_signal);
    let cloud_mask = cloud_cover * saturate(20.0 * planet.clouds);

    let ground_color = mix(sample_ramp(planet, value, width), vec3(0.82, 0.87, 0.92), ice_mask);
    let color = mix(ground_color, vec3(0.9), cloud_mask);
    surface.diffuse *= color;
    surface.ambient *= color;
    surface.specular *=
        select(1.0, 1.0 - max(land_mask, ice_mask), planet.sea_level > 0.0) * (1.0 - cloud_mask);
    let tangent_gradient = (packed.xyz - radial_component * direction)
        * (max(land_mask, 0.3 * ice_mask) * (1.0 - cloud_mask));
    let face_sign = get_face_sign(in, front_facing);
    surface.normal = face_sign * normal_to_world(in, direction - tangent_gradient);
    let up = face_sign * normal_to_world(in, direction);

    var shading = begin_shading(in, front_facing, surface);
    var atmosphere_light = vec3(0.0);
    let lights = lights_at(surface);
    for (var i = 0u; i < lights.count; i++) {
        let light = light_at(surface, lights, i);
        add_light(&shading, surface, light);
        atmosphere_light += light.color * light.shadow
            * smoothstep(0.0, 0.7, dot(up, light.direction));
    }
    let lit = end_shading(shading);
    let shaded = shade(surface, lit);

    // The view ray passes through more atmosphere towards the silhouette.
    let grazing = 1.0 - saturate(dot(up, surface.to_eye));
    var thickness = 0.04 + 0.96 * grazing * grazing * grazing;
    @if(TOON_SHADING) thickness = posterize(thickness, 3.0, fwidth(thickness));
    let atmosphere_color =
        planet.atmosphere.rgb * get_exposure() * (0.4 * atmosphere_light + lit.ambient);
    let hazy = mix(shaded, atmosphere_color, planet.atmosphere.a * thickness);
    return finish(surface, select_unless_debug_view(shaded, hazy));
}
