//! Tests texture coordinate mapping and normal mapping.

use bevy::{math::Affine2, mesh::VertexAttributeValues, prelude::*};
use bevy_shadebox::prelude::*;

use crate::{fixture::*, materials::MaterialKind, meshes::create_normal_debug_surface};

#[test]
fn normal_mapping_matches_with_and_without_tangents() {
    run_render_test(|fixture| {
        let normal_texture =
            Some(fixture.create_texture([1, 1], |_| Vec4::new(0.75, 0.35, 0.9, 1.0)));
        for (u_sign, scale, angle) in
            [(1.0, 1.0, 0.3), (-1.0, 1.0, 0.3), (1.0, -1.0, 0.3), (1.0, 1.0, 2.9)]
        {
            let mut mesh = Mesh::from(Rectangle::from_length(4.0));
            if let Some(VertexAttributeValues::Float32x2(uvs)) =
                mesh.attribute_mut(Mesh::ATTRIBUTE_UV_0)
            {
                uvs.iter_mut().for_each(|uv| uv[0] *= u_sign);
            }
            let transform =
                Transform::from_rotation(Quat::from_euler(EulerRot::YZX, angle, 0.5, 0.0))
                    .with_scale(Vec3::new(scale, 1.0, 1.0));
            let mapped_normal = Vec3::new(0.5 * u_sign * scale, -0.3, 0.8).normalize()
                * if angle > 2.0 { -1.0 } else { 1.0 };
            for (has_tangents, mesh) in
                [(true, mesh.clone().with_generated_tangents().unwrap()), (false, mesh)]
            {
                fixture.clear();
                fixture.spawn_orthographic_camera(1.0);
                MaterialKind::Phong.spawn(
                    fixture,
                    mesh,
                    Surface {
                        normal_texture: normal_texture.clone(),
                        sides: Sides::Both,
                        ..create_normal_debug_surface()
                    },
                    transform,
                );
                assert_pixels_match(
                    (u_sign, scale, angle, has_tangents),
                    &fixture.capture_frame(),
                    1.5,
                    |_| Some(0.5 + 0.5 * (transform.rotation * mapped_normal)),
                );
            }
        }
    });
}

#[test]
fn object_space_maps_bump_maps_and_flat_shading_produce_expected_normals() {
    run_render_test(|fixture| {
        let rotation = Quat::from_rotation_z(1.0);
        let object_normal_map =
            Some(fixture.create_texture([1, 1], |_| Vec4::new(0.8, 0.5, 0.9, 1.0)));
        let height_ramp =
            fixture.create_texture([64, 1], |texel| Vec4::splat(texel.x as f32 / 64.0));
        fixture
            .world_mut()
            .resource_mut::<Assets<Image>>()
            .get_mut(&height_ramp)
            .unwrap()
            .sampler = bevy::image::ImageSampler::linear();
        let cases = [
            (
                Surface {
                    normal_texture: object_normal_map,
                    normal_kind: NormalKind::Object,
                    ..create_normal_debug_surface()
                },
                Vec3::new(0.6, 0.0, 0.8),
            ),
            // A texel value of 1 is a height of 1 m, and the quad is 2 m wide.
            (
                Surface {
                    normal_texture: Some(height_ramp),
                    normal_kind: NormalKind::Height,
                    normal_scale: 100.0,
                    ..create_normal_debug_surface()
                },
                Vec3::new(-0.5, 0.0, 1.0),
            ),
            (Surface { flat_shading: true, ..create_normal_debug_surface() }, Vec3::Z),
        ];
        for (surface, expected) in cases {
            fixture.clear();
            fixture.spawn_orthographic_camera(1.0);
            let normal = if surface.flat_shading { Vec3::X } else { Vec3::Z };
            let quad = Mesh::from(Rectangle::from_length(2.0))
                .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![normal; 4]);
            MaterialKind::Phong.spawn(
                fixture,
                quad,
                surface.clone(),
                Transform::from_rotation(rotation),
            );
            assert_pixels_match(surface.normal_kind, &fixture.capture_frame(), 4.0, |_| {
                Some(0.5 + 0.5 * (rotation * expected.normalize()))
            });
        }
    });
}

#[test]
fn textures_apply_tiling_uv_transform_and_second_uv_set() {
    run_render_test(|fixture| {
        let two_texel_texture = fixture.create_texture([2, 1], |texel| Vec4::splat(texel.x as f32));
        fixture
            .world_mut()
            .resource_mut::<Assets<Image>>()
            .get_mut(&two_texel_texture)
            .unwrap()
            .sampler = default();
        let base_surface = Surface::from(two_texel_texture);
        let cases: [(Surface, fn(Vec2) -> f32); 3] = [
            (Surface { tiling: Vec2::splat(3.0), ..base_surface.clone() }, |uv| 3.0 * uv.x),
            (
                Surface {
                    tiling: Vec2::splat(2.0),
                    uv_transform: Affine2::from_translation(Vec2::X / 8.0),
                    ..base_surface.clone()
                },
                |uv| 2.0 * uv.x + 0.25,
            ),
            (
                Surface {
                    tiling: Vec2::splat(2.0),
                    second_uv: SecondUv { color: true, ..default() },
                    ..base_surface
                },
                |uv| uv.y,
            ),
        ];
        for (case, (surface, compute_u)) in cases.into_iter().enumerate() {
            fixture.clear();
            fixture.spawn_orthographic_camera(2.0);
            fixture.set_ambient_light(1.0);
            let second_uvs = vec![[0.0, 0.0], [0.0, 0.0], [1.0, 0.0], [1.0, 0.0]];
            MaterialKind::Phong.spawn(
                fixture,
                Mesh::from(Rectangle::from_length(2.0))
                    .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, second_uvs),
                surface,
                default(),
            );
            assert_pixels_match(case, &fixture.capture_frame(), 3.0, |pixel| {
                let level =
                    2.0 * ((compute_u((pixel.as_vec2() + 0.5) / 64.0) + 0.25).fract() - 0.5).abs();
                (level > 0.1).then_some(Vec3::splat(level))
            });
        }
    });
}

#[test]
fn triplanar_textures_do_not_stretch_on_steep_faces() {
    run_render_test(|fixture| {
        let stripes = fixture.create_texture([1, 2], |texel| Vec4::splat(texel.y as f32));
        fixture.world_mut().resource_mut::<Assets<Image>>().get_mut(&stripes).unwrap().sampler =
            default();
        fixture.spawn_orthographic_camera(4.0);
        fixture.set_ambient_light(1.0);
        // The slope rises 8 units over a run of 0.5, so a top-down projection would cover less
        // than one repeat of the texture.
        let height_field = fixture.add_asset(
            HeightField::from_fn(UVec2::new(1, 2), |texel| 1.0 - texel.y as f32).unwrap(),
        );
        let height_map = HeightMap::new(height_field, Vec3::new(8.0, 8.0, 0.5));
        fixture.spawn_mesh(
            height_map.mesh(),
            TerrainMaterial { surface: stripes.into(), turf: Color::NONE, ..height_map.into() },
            Transform::from_xyz(0.0, -4.0, 0.0),
        );
        let image = fixture.capture_frame();
        assert_eq!(
            (1..64)
                .filter(|&y| image.get_pixel(32, y - 1).x < 0.5 && image.get_pixel(32, y).x >= 0.5)
                .count(),
            4
        );
    });
}
