//! Tests every material with every camera configuration.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    camera::Hdr,
    core_pipeline::{oit::OrderIndependentTransparencySettings, prepass::*},
    pbr::{
        ContactShadows, DefaultOpaqueRendererMethod, ExtendedMaterial, MaterialExtension,
        ScreenSpaceAmbientOcclusion,
    },
    prelude::*,
    render::render_resource::AsBindGroup,
};
use bevy_shadebox::prelude::*;

use crate::{
    fixture::*,
    formulas::{LightKind, TestLight},
    materials::{MATERIAL_KINDS, MaterialKind},
};

type CameraSetup = fn(&mut EntityWorldMut);

/// Renders eight tiles, one per material kind and one with displaced PBR, and asserts that each
/// has the value 0.6.
fn assert_all_materials_render(
    fixture: &mut RenderFixture,
    name: &str,
    alpha_mode: AlphaMode,
    setup: CameraSetup,
) {
    fixture.clear();
    if name == "deferred" {
        fixture.world_mut().insert_resource(DefaultOpaqueRendererMethod::deferred());
    }
    let camera = fixture.spawn_camera(look_at_origin_from(8.0 * Vec3::Y));
    setup(&mut fixture.entity_mut(camera));
    fixture.spawn_directional_light(Vec3::Y, true);
    let color = Color::linear_rgb(0.6, 0.6, 0.6);
    let get_tile_position =
        |tile: usize| Vec3::new(2.0 * (tile % 3) as f32 - 2.0, 0.0, 2.0 * (tile / 3) as f32 - 2.0);
    let create_tile_mesh = || Plane3d::new(Vec3::Y, Vec2::splat(0.9)).mesh().build();
    for (index, material_kind) in MATERIAL_KINDS.into_iter().enumerate() {
        // `PlanetMaterial` derives its normals from the direction to the mesh origin.
        material_kind.spawn(
            fixture,
            create_tile_mesh().translated_by(20.0 * Vec3::Y),
            Surface { alpha_mode, ..color.into() },
            Transform::from_translation(get_tile_position(index) - 20.0 * Vec3::Y),
        );
    }
    let base = StandardMaterial {
        alpha_mode,
        perceptual_roughness: 1.0,
        reflectance: 0.0,
        ..color.into()
    };
    fixture.spawn_mesh(
        create_tile_mesh(),
        DisplacedStandardMaterial { base, extension: Displacement::Waves(default()) },
        Transform::from_translation(get_tile_position(7)),
    );

    let image = fixture.capture_frame();
    let view = fixture.entity_mut(camera);
    for index in 0..8 {
        let pixel = view
            .get::<Camera>()
            .unwrap()
            .world_to_viewport(view.get().unwrap(), get_tile_position(index))
            .unwrap()
            .as_uvec2();
        let color = image.get_pixel(pixel.x, pixel.y);
        assert!(
            (color - 0.6).abs().max_element() < 0.03,
            "{name}: {:?} rendered as {color}, expected 0.6",
            MATERIAL_KINDS.get(index)
        );
    }
}

#[test]
fn every_material_renders_with_every_camera_configuration() {
    run_render_test(|fixture| {
        let setups: [(&str, AlphaMode, CameraSetup); 5] = [
            ("prepasses, MSAA", AlphaMode::Opaque, |camera| {
                _ = camera.insert((DepthPrepass, NormalPrepass, MotionVectorPrepass, Msaa::Sample4))
            }),
            ("SSAO, TAA", AlphaMode::Mask(0.5), |camera| {
                _ = camera.insert((
                    ScreenSpaceAmbientOcclusion::default(),
                    TemporalAntiAliasing::default(),
                ))
            }),
            ("deferred", AlphaMode::Opaque, |camera| {
                _ = camera.insert((DepthPrepass, DeferredPrepass))
            }),
            ("OIT", AlphaMode::Blend, |camera| {
                _ = camera.insert(OrderIndependentTransparencySettings::default())
            }),
            ("orthographic, no HDR", AlphaMode::Opaque, |camera| {
                _ = camera
                    .remove::<Hdr>()
                    .insert((create_orthographic_projection(Vec2::splat(7.0)), DepthPrepass))
            }),
        ];
        for (name, alpha_mode, setup) in setups {
            assert_all_materials_render(fixture, name, alpha_mode, setup);
        }
    });
}

#[test]
fn order_independent_transparency_matches_sorted_blending() {
    run_render_test(|fixture| {
        for alpha_mode in
            [AlphaMode::Blend, AlphaMode::Premultiplied, AlphaMode::Add, AlphaMode::Multiply]
        {
            fixture.clear();
            fixture.world_mut().insert_resource(ClearColor(LinearRgba::gray(0.4).into()));
            fixture.set_ambient_light(1.0);
            let camera = fixture.spawn_orthographic_camera(1.0);
            let surface = Surface { alpha_mode, ..Color::linear_rgba(0.5, 0.25, 0.1, 0.6).into() };
            fixture.spawn_mesh(
                Rectangle::from_length(2.0),
                PhongMaterial { surface, ..default() },
                default(),
            );
            let sorted_color = compute_mean_color(&fixture.capture_frame());
            assert!(
                max_srgb_difference(sorted_color, Vec3::splat(0.4)) > 10.0,
                "{alpha_mode:?}: the quad is indistinguishable from the background"
            );
            fixture.entity_mut(camera).insert(OrderIndependentTransparencySettings::default());
            assert_pixels_match(alpha_mode, &fixture.capture_frame(), 1.0, |_| Some(sorted_color));
        }
    });
}

fn create_distant_fog() -> DistanceFog {
    DistanceFog { falloff: FogFalloff::Linear { start: 100.0, end: 200.0 }, ..default() }
}

#[test]
fn every_material_renders_with_fog_and_prepasses() {
    run_render_test(|fixture| {
        assert_all_materials_render(fixture, "fog", AlphaMode::Opaque, |camera| {
            camera.insert((DepthPrepass, NormalPrepass, MotionVectorPrepass, create_distant_fog()));
        });
    });
}

#[test]
fn every_material_renders_with_fog_and_contact_shadows() {
    run_render_test(|fixture| {
        assert_all_materials_render(fixture, "contact shadows", AlphaMode::Opaque, |camera| {
            camera.insert((ContactShadows::default(), create_distant_fog()));
        });
    });
}

#[derive(Asset, AsBindGroup, Reflect, Clone, Default)]
struct WithUniform {
    #[uniform(100)]
    unused: Vec4,
}

impl MaterialExtension for WithUniform {}

#[test]
fn extension_uniform_fits_binding_limits_with_bevy_material_plugin() {
    type Extended = ExtendedMaterial<PhongMaterial, WithUniform>;
    run_render_test(|_| {
        let fixture = &mut RenderFixture::from_extra_plugin(MaterialPlugin::<Extended>::default());
        fixture.clear();
        let camera = fixture.spawn_orthographic_camera(1.0);
        fixture.entity_mut(camera).insert(create_distant_fog());
        let light = TestLight::white(LightKind::Point, 3.0 * Vec3::Z);
        light.spawn(fixture, false);
        let quad = fixture.spawn_mesh(Rectangle::from_length(2.0), Extended::default(), default());
        let extended_image = fixture.capture_frame();
        assert!(compute_mean_color(&extended_image).x > 0.1);
        fixture.entity_mut(quad).despawn();
        fixture.spawn_mesh(Rectangle::from_length(2.0), PhongMaterial::default(), default());
        assert_eq!(differing_pixel_fraction(&extended_image, &fixture.capture_frame(), 1.0), 0.0);
    });
}

#[test]
fn extension_renders_without_base_material_plugin() {
    type Extended = ExtendedMaterial<PhongMaterial, WithUniform>;
    run_render_test(|_| {
        let fixture =
            &mut RenderFixture::from_plugins(ShadeboxMaterialPlugin::<Extended>::default());
        fixture.clear();
        fixture.spawn_orthographic_camera(1.0);
        let color = Vec3::new(0.2, 0.5, 0.7);
        let material = Extended { base: create_emissive_material(color), extension: default() };
        fixture.spawn_mesh(Rectangle::from_length(2.0), material, default());
        assert_pixels_match("extended material", &fixture.capture_frame(), 1.0, |_| Some(color));
    });
}

/// Each map has a distinct value, so the result is wrong if any is dropped or swapped.
#[test]
fn double_sided_surface_renders_with_all_textures_bound() {
    run_render_test(|fixture| {
        let mut create_texture =
            |value: Vec3| Some(fixture.create_texture([1, 1], |_| value.extend(1.0)));
        let (albedo, occlusion, opacity, emissive) =
            (Vec3::new(0.9, 0.6, 0.3), 0.5, 0.75, 0.2 * Vec3::Z);
        let mapped_normal = Vec3::new(0.0, 0.6, 0.8);
        let surface = Surface {
            color_texture: create_texture(albedo),
            occlusion_texture: create_texture(Vec3::splat(occlusion)),
            emissive: LinearRgba::WHITE,
            emissive_texture: create_texture(emissive),
            opacity_texture: create_texture(Vec3::splat(opacity)),
            normal_texture: create_texture(0.5 + 0.5 * mapped_normal),
            alpha_mode: AlphaMode::Blend,
            sides: Sides::Both,
            ..default()
        };
        for material_kind in &MATERIAL_KINDS[..4] {
            fixture.clear();
            fixture.spawn_orthographic_camera(1.0);
            fixture.set_ambient_light(0.4);
            fixture.spawn_directional_light(Vec3::new(0.6, 0.0, 0.8), false);
            let mut quad =
                Mesh::from(Rectangle::from_length(2.0)).with_generated_tangents().unwrap();
            quad.insert_attribute(Mesh::ATTRIBUTE_COLOR, vec![Vec4::ONE; 4]);
            quad.insert_attribute(Mesh::ATTRIBUTE_UV_1, vec![Vec2::ZERO; 4]);
            material_kind.spawn(
                fixture,
                quad,
                surface.clone(),
                Transform::from_rotation(Quat::from_rotation_y(std::f32::consts::PI)),
            );
            // Per-vertex lighting ignores the normal map.
            let n_dot_l =
                0.8 * if *material_kind == MaterialKind::Gouraud { 1.0 } else { mapped_normal.z };
            assert_pixels_match(material_kind, &fixture.capture_frame(), 2.0, |_| {
                Some(opacity * (albedo * (0.4 * occlusion + n_dot_l) + opacity * emissive))
            });
        }
    });
}

#[test]
fn environment_map_light_provides_ambient_term() {
    run_render_test(|fixture| {
        let cubemap = crate::cubemaps::create_cubemap(fixture, |direction| {
            Vec3::new(0.2, 0.4, 0.6) * f32::from(direction.z > 0.5)
        });
        for material_kind in &MATERIAL_KINDS[..3] {
            fixture.clear();
            let camera = fixture.spawn_orthographic_camera(1.0);
            fixture.entity_mut(camera).insert(EnvironmentMapLight {
                diffuse_map: cubemap.clone(),
                specular_map: cubemap.clone(),
                intensity: 1.0 / get_default_exposure(),
                ..default()
            });
            material_kind.spawn(fixture, Rectangle::from_length(2.0), default(), default());
            assert_pixels_match(material_kind, &fixture.capture_frame(), 2.0, |_| {
                Some(Vec3::new(0.2, 0.4, 0.6))
            });
        }
    });
}
