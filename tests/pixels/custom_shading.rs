//! The shaders of the `custom_shading` example, against their formulas.

use bevy::{
    asset::uuid_handle,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_shadebox::prelude::*;

use crate::{fixture::*, formulas::*};

const GOOCH: Handle<Shader> = uuid_handle!("3d0e6a52-1c7b-4f39-8a64-9b2f5e7c1d01");
const RIPPLES: Handle<Shader> = uuid_handle!("3d0e6a52-1c7b-4f39-8a64-9b2f5e7c1d02");

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Gooch {
    #[uniform(100)]
    cool: Vec4,
    #[uniform(100)]
    ripple: f32,
}

impl MaterialExtension for Gooch {
    fn fragment_shader() -> ShaderRef {
        GOOCH.into()
    }

    fn vertex_shader() -> ShaderRef {
        RIPPLES.into()
    }
}

#[test]
fn gooch_shading_on_ripples_matches_its_formula() {
    type Extended = ExtendedMaterial<PhongMaterial, Gooch>;
    run_render_test(|_| {
        let fixture =
            &mut RenderFixture::from_plugins(ShadeboxMaterialPlugin::<Extended>::default());
        fixture.clear();
        fixture.set_shader(&GOOCH, include_str!("../../examples/custom_shading/gooch.wesl"));
        fixture.set_shader(&RIPPLES, include_str!("../../examples/custom_shading/ripples.wesl"));
        let camera = fixture.spawn_camera(look_at_origin_from(5.0 * Vec3::Y));
        fixture.entity_mut(camera).insert(create_orthographic_projection(Vec2::splat(2.0)));
        let (to_light, cool, ripple) =
            (Vec3::new(1.0, 1.0, 0.5).normalize(), Vec3::new(0.0, 0.1, 0.8), 0.1);
        fixture.spawn_directional_light(to_light, false);
        let material = Extended {
            base: PhongMaterial::lambert(linear_to_color(DIFFUSE)),
            extension: Gooch { cool: cool.extend(1.0), ripple },
        };
        fixture.spawn_mesh(
            Plane3d::default().mesh().size(2.0, 2.0).subdivisions(127),
            material,
            default(),
        );

        let (image, get_ray) = (fixture.capture_frame(), fixture.create_ray_generator(camera));
        assert_pixels_match("Gooch", &image, 2.0, |pixel| {
            let (direction, radius) = get_ray(pixel).origin.xz().normalize_and_length();
            let (sine, cosine) = (5.0 * radius).sin_cos();
            let slope =
                -ripple * (5.0 * sine + 0.16 * radius * cosine) * (-0.08 * radius * radius).exp();
            let normal = Vec3::new(-slope * direction.x, 1.0, -slope * direction.y).normalize();
            let n_dot_l = normal.dot(to_light).max(0.0);
            Some(DIFFUSE * (n_dot_l + cool * (1.0 - n_dot_l)))
        });
    });
}
