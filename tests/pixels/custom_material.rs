//! Materials that are defined outside the crate.

use bevy::{
    asset::uuid_handle,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::{AsBindGroup, ShaderType},
    shader::ShaderRef,
};
use bevy_shadebox::{
    impl_material,
    prelude::*,
    surface::{AsShadeboxMaterial, ShadeboxMaterial, ShaderDefCondition},
};

use crate::{fixture::*, formulas::*};

/// Multiplies the ambient colour by a parameter and by a texture.
#[derive(Asset, TypePath, Clone, Default)]
struct DetailMaterial {
    surface: Surface,
    highlight: Highlight,
    gain: f32,
    detail: Option<Handle<Image>>,
    swaps_channels: bool,
}

impl ShadeboxMaterial for DetailMaterial {
    const FRAGMENT_SHADER: &str = "embedded://pixels/detail.wesl";
    const PARAMETER_COUNT: usize = 2;
    const TEXTURE_COUNT: usize = 2;
    const SHADER_DEFS: &[ShaderDefCondition<Self>] = &[("SWAP", |own| own.swaps_channels)];

    fn write_parameters(&self, parameters: &mut [Vec4]) {
        parameters[1].w = self.gain;
    }

    fn get_texture(&self, index: usize) -> Option<&Handle<Image>> {
        self.detail.as_ref().filter(|_| index == 1)
    }

    fn build<M: AsShadeboxMaterial<Base = Self>>(app: &mut App) {
        bevy::asset::embedded_asset!(app, "tests/pixels", "detail.wesl");
    }
}

impl_material!(DetailMaterial);

#[test]
fn custom_material_is_a_restyle_target_with_its_own_bindings() {
    run_render_test(|_| {
        let fixture = &mut RenderFixture::from_extra_plugin(
            ShadeboxMaterialPlugin::<DetailMaterial>::default(),
        );
        fixture.clear();
        fixture.set_ambient_light(1.0);
        fixture.spawn_orthographic_camera(1.0);
        let detail = Some(fixture.create_texture([1, 1], |_| SPECULAR.extend(1.0)));
        let template = fixture.add_asset(DetailMaterial { gain: 0.5, detail, ..default() });
        let texture = fixture.create_texture([1, 1], |_| DIFFUSE.extend(1.0));
        let quad = fixture.spawn_mesh(
            Rectangle::from_length(2.0),
            StandardMaterial::from(texture),
            default(),
        );
        fixture.entity_mut(quad).insert(Restyle::material(template.clone()));
        let expected = 0.5 * DIFFUSE * SPECULAR;
        assert_pixels_match("restyled", &fixture.capture_frame(), 1.0, |_| Some(expected));

        let mut materials = fixture.world_mut().resource_mut::<Assets<DetailMaterial>>();
        materials.get_mut(&template).unwrap().swaps_channels = true;
        fixture.step_frame();
        assert_pixels_match("edited", &fixture.capture_frame(), 1.0, |_| Some(expected.zyx()));
    });
}

/// The bindless extension of `docs/shaders.md`.
#[derive(Asset, AsBindGroup, Reflect, Clone)]
#[data(100, GlowData, binding_array(101))]
#[bindless(index_table(range(100..101), binding(100)))]
struct GlowExtension {
    color: LinearRgba,
}

#[derive(ShaderType, Default)]
struct GlowData {
    color: Vec4,
}

impl From<&GlowExtension> for GlowData {
    fn from(extension: &GlowExtension) -> Self {
        Self { color: extension.color.to_vec4() }
    }
}

const GLOW_SHADER: Handle<Shader> = uuid_handle!("0b7c1f64-93d2-4a55-8e1a-6c2f4d9e7a30");

impl MaterialExtension for GlowExtension {
    fn fragment_shader() -> ShaderRef {
        GLOW_SHADER.into()
    }
}

#[test]
fn bindless_extension_reads_its_own_data() {
    type Glowing = ExtendedMaterial<GouraudMaterial, GlowExtension>;
    run_render_test(|_| {
        let fixture =
            &mut RenderFixture::from_plugins(ShadeboxMaterialPlugin::<Glowing>::default());
        fixture.set_shader(&GLOW_SHADER, include_str!("glow_extension.wesl"));
        fixture.clear();
        fixture.spawn_orthographic_camera(2.0);
        fixture.spawn_directional_light(Vec3::Z, false);
        for (x, glow) in [(-1.0, Vec3::X), (1.0, Vec3::Y)] {
            let base = GouraudMaterial::lambert(linear_to_color(DIFFUSE));
            let material =
                Glowing { base, extension: GlowExtension { color: LinearRgba::from_vec3(glow) } };
            fixture.spawn_mesh(
                Rectangle::from_length(2.0),
                material,
                Transform::from_xyz(x, 0.0, 0.0),
            );
        }
        assert_pixels_match("glow", &fixture.capture_frame(), 1.0, |pixel| {
            Some(DIFFUSE + if pixel.x < 32 { Vec3::X } else { Vec3::Y })
        });
    });
}
