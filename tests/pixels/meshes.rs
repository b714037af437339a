//! Tests that the Shadebox materials support every mesh feature that `StandardMaterial` supports.

use bevy::{
    camera::visibility::VisibilityRange,
    mesh::{
        MeshCompressionArgs, VertexAttributeValues,
        morph::{MeshMorphWeights, MorphAttributes},
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};
use bevy_shadebox::prelude::*;

use crate::{
    fixture::*,
    formulas::*,
    materials::{MATERIAL_KINDS, MaterialKind},
};

pub fn create_normal_debug_surface() -> Surface {
    Surface { debug_view: Some(DebugView::Normal), ..default() }
}

/// Sets up a camera, a light and a green floor, so that a red object above the floor is visible
/// beside its shadow.
fn setup_floor_scene(fixture: &mut RenderFixture) {
    fixture.clear();
    fixture.resize(128, 128);
    fixture.spawn_orthographic_camera(6.0);
    fixture.set_ambient_light(0.2);
    fixture.spawn_directional_light(Vec3::new(1.0, 0.0, 1.0), true);
    fixture.spawn_mesh(
        Rectangle::from_length(8.0),
        PhongMaterial::lambert(LinearRgba::GREEN.into()),
        Transform::from_xyz(0.0, 0.0, -2.0),
    );
}

fn is_object(color: Vec3) -> bool {
    color.x > 0.02
}

fn is_shadow(color: Vec3) -> bool {
    color.x <= 0.02 && color.y < 0.5
}

#[test]
fn skinning_and_morphs_match_standard_material() {
    run_render_test(|fixture| {
        let mut render_pose = |spawn: &dyn Fn(&mut RenderFixture, Mesh) -> Entity,
                               bend_angle: f32| {
            setup_floor_scene(fixture);
            // Under WebGL2's limits, Bevy can morph only a few vertices.
            let mut mesh =
                Plane3d::new(Vec3::Z, Vec2::new(0.3, 1.5)).mesh().subdivisions(3).build();
            let positions =
                mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap().to_vec();
            mesh.insert_attribute(
                Mesh::ATTRIBUTE_JOINT_INDEX,
                VertexAttributeValues::Uint16x4(vec![[0, 1, 0, 0]; positions.len()]),
            );
            mesh.insert_attribute(
                Mesh::ATTRIBUTE_JOINT_WEIGHT,
                positions
                    .iter()
                    .map(|position| [0.5 - position[1] / 3.0, 0.5 + position[1] / 3.0, 0.0, 0.0])
                    .collect::<Vec<_>>(),
            );
            mesh.set_morph_targets(
                positions
                    .iter()
                    .map(|position| {
                        MorphAttributes::new(
                            Vec3::X * position[0] * (1.5 - position[1]),
                            Vec3::ZERO,
                            Vec3::ZERO,
                        )
                    })
                    .collect(),
            );
            let joints = [0.0, bend_angle]
                .map(|angle| {
                    fixture.spawn(
                        Transform::from_xyz(1.0, 0.0, 0.0)
                            .with_rotation(Quat::from_rotation_z(angle)),
                    )
                })
                .into();
            let inverse_bindposes =
                fixture.add_asset(SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY; 2]));
            let object = spawn(fixture, mesh);
            fixture.entity_mut(object).insert((
                SkinnedMesh { inverse_bindposes, joints },
                MeshMorphWeights::Value { weights: vec![bend_angle] },
            ));
            fixture.capture_frame()
        };
        let spawn_standard = |fixture: &mut RenderFixture, mesh| {
            fixture.spawn_mesh(mesh, StandardMaterial::from_color(LinearRgba::RED), default())
        };
        let (bent, straight) =
            (render_pose(&spawn_standard, 0.7), render_pose(&spawn_standard, 0.0));
        assert!(intersection_over_union(&bent, &straight, is_object) < 0.7);
        for material_kind in MATERIAL_KINDS {
            let actual = render_pose(
                &|fixture, mesh| {
                    material_kind.spawn(
                        fixture,
                        mesh,
                        Color::from(LinearRgba::RED).into(),
                        default(),
                    )
                },
                0.7,
            );
            assert!(
                intersection_over_union(&bent, &actual, is_object) > 0.99
                    && intersection_over_union(&bent, &actual, is_shadow) > 0.98,
                "{material_kind:?}"
            );
        }
    });
}

#[test]
fn compressed_mesh_matches_uncompressed_mesh() {
    run_render_test(|fixture| {
        let mut uncompressed =
            Sphere::new(1.0).mesh().uv(24, 12).translated_by(Vec3::new(1.0, 0.5, 0.0));
        let compute_uvs = |scale: f32| -> Vec<_> {
            let positions =
                uncompressed.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
            positions.iter().map(|&[x, y, _]| [scale * (x + 0.3), scale * (y + 0.7)]).collect()
        };
        let (first_uvs, second_uvs) = (compute_uvs(0.4), compute_uvs(0.25));
        uncompressed.insert_attribute(Mesh::ATTRIBUTE_UV_0, first_uvs);
        uncompressed.insert_attribute(Mesh::ATTRIBUTE_UV_1, second_uvs);
        uncompressed.generate_tangents().unwrap();
        let compressed =
            uncompressed.clone().compressed_mesh(&MeshCompressionArgs::regular()).unwrap();

        let [uncompressed, compressed] = [uncompressed, compressed].map(|mesh| {
            setup_floor_scene(fixture);
            let ramp = fixture.create_texture([512, 512], |texel| {
                (texel.as_vec2() / 512.0).extend(0.5).extend(1.0)
            });
            let mut surface = Surface {
                color_texture: Some(ramp.clone()),
                emissive_texture: Some(ramp),
                emissive: LinearRgba::gray(0.3),
                normal_texture: Some(
                    fixture.create_texture([1, 1], |_| Vec4::new(0.75, 0.35, 0.9, 1.0)),
                ),
                ..default()
            };
            surface.second_uv.emissive = true;
            MaterialKind::Phong.spawn(fixture, mesh, surface, default());
            fixture.capture_frame()
        });
        assert!(intersection_over_union(&uncompressed, &compressed, is_shadow) > 0.99);
        assert!(differing_pixel_fraction(&uncompressed, &compressed, 2.0) < 0.002);
    });
}

#[test]
fn alpha_masked_checkerboard_casts_checkerboard_shadow() {
    run_render_test(|fixture| {
        let checker = fixture.create_texture([4, 4], |texel| {
            Vec4::new(1.0, 0.0, 0.0, ((texel.x + texel.y) % 2) as f32)
        });
        let standard = StandardMaterial { alpha_mode: AlphaMode::Mask(0.5), ..checker.into() };
        setup_floor_scene(fixture);
        fixture.spawn_mesh(
            Rectangle::from_length(2.0),
            standard.clone(),
            Transform::from_xyz(1.0, 0.0, 0.0),
        );
        let expected = fixture.capture_frame();
        let shadowed_count = expected.iter().filter(|(_, color)| is_shadow(*color)).count();
        assert!(
            (750..1050).contains(&shadowed_count),
            "{shadowed_count} pixels are in shadow, expected 750..1050 (half of the quad)"
        );
        for material_kind in
            [MaterialKind::Phong, MaterialKind::Gouraud, MaterialKind::Toon, MaterialKind::Fresnel]
        {
            setup_floor_scene(fixture);
            material_kind.spawn(
                fixture,
                Rectangle::from_length(2.0),
                (&standard).into(),
                Transform::from_xyz(1.0, 0.0, 0.0),
            );
            let actual = fixture.capture_frame();
            assert!(
                intersection_over_union(&expected, &actual, is_object) > 0.99
                    && intersection_over_union(&expected, &actual, is_shadow) > 0.98,
                "{material_kind:?}"
            );
        }
    });
}

#[test]
fn alpha_modes_and_fog_match_standard_material() {
    run_render_test(|fixture| {
        use AlphaMode::*;
        for (alpha_mode, material_kind) in
            [Opaque, Mask(0.3), Mask(0.6), Blend, Premultiplied, Add, Multiply, AlphaToCoverage]
                .into_iter()
                .zip(MATERIAL_KINDS.into_iter().cycle())
        {
            let standard = StandardMaterial {
                alpha_mode,
                reflectance: 0.0,
                emissive: LinearRgba::rgb(0.6, 0.2, 0.1),
                ..Color::BLACK.with_alpha(0.4).into()
            };
            let [expected, actual] = [false, true].map(|is_shadebox| {
                fixture.clear();
                fixture
                    .world_mut()
                    .insert_resource(ClearColor(LinearRgba::rgb(0.1, 0.3, 0.5).into()));
                let camera = fixture.spawn_orthographic_camera(2.0);
                fixture.entity_mut(camera).insert(DistanceFog {
                    color: Color::WHITE,
                    falloff: FogFalloff::Exponential { density: 0.05 },
                    ..default()
                });
                match is_shadebox {
                    true => material_kind.spawn(
                        fixture,
                        Rectangle::from_length(3.0),
                        (&standard).into(),
                        default(),
                    ),
                    false => {
                        fixture.spawn_mesh(Rectangle::from_length(3.0), standard.clone(), default())
                    }
                };
                fixture.capture_frame()
            });
            assert_eq!(
                differing_pixel_fraction(&expected, &actual, 2.0),
                0.0,
                "{alpha_mode:?} on {material_kind:?}"
            );
        }
    });
}

#[test]
fn non_uniform_and_negative_scales_are_lit_correctly() {
    run_render_test(|fixture| {
        for (material_kind, scale) in [
            (MaterialKind::Phong, Vec3::new(2.0, 1.0, 0.5)),
            (MaterialKind::Gouraud, Vec3::new(-2.0, 1.0, 0.5)),
            (MaterialKind::Toon, Vec3::new(1.0, -2.0, 1.0)),
        ] {
            fixture.clear();
            let camera = fixture.spawn_orthographic_camera(3.0);
            let to_light = Vec3::new(0.48, 0.36, 0.8);
            fixture.spawn_directional_light(to_light, false);
            material_kind.spawn(
                fixture,
                create_sphere_mesh(),
                Surface { sides: Sides::Both, ..default() },
                Transform::from_scale(scale),
            );
            let (image, get_ray) = (fixture.capture_frame(), fixture.create_ray_generator(camera));
            assert_pixels_match(material_kind, &image, 2.0, |pixel| {
                let sphere_point = intersect_unit_sphere(
                    Ray3d { origin: get_ray(pixel).origin / scale, ..get_ray(pixel) },
                    0.4,
                )?;
                Some((sphere_point / scale).normalize().dot(to_light))
                    .filter(|&n_dot_l| n_dot_l > 0.1)
                    .map(Vec3::splat)
            });
        }
    });
}

#[test]
fn every_vertex_attribute_combination_renders_expected_color() {
    run_render_test(|fixture| {
        let surface = Surface {
            color_texture: Some(fixture.create_texture([1, 1], |_| Vec4::new(1.0, 0.5, 1.0, 1.0))),
            normal_texture: Some(fixture.create_texture([1, 1], |_| Vec4::new(0.5, 0.5, 1.0, 1.0))),
            ..default()
        };
        for (removed_mask, material_kind) in (0..16).zip(
            [MaterialKind::Phong, MaterialKind::Gouraud, MaterialKind::Toon].into_iter().cycle(),
        ) {
            fixture.clear();
            fixture.spawn_orthographic_camera(1.0);
            fixture.spawn_directional_light(Vec3::new(0.6, 0.0, 0.8), true);
            let mut mesh =
                Mesh::from(Rectangle::from_length(2.0)).with_generated_tangents().unwrap();
            mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, vec![[0.25, 1.0, 1.0, 1.0]; 4]);
            for (bit, attribute) in [
                Mesh::ATTRIBUTE_COLOR,
                Mesh::ATTRIBUTE_NORMAL,
                Mesh::ATTRIBUTE_UV_0,
                Mesh::ATTRIBUTE_TANGENT,
            ]
            .into_iter()
            .enumerate()
            {
                if removed_mask >> bit & 1 == 1 {
                    mesh.remove_attribute(attribute);
                }
            }
            material_kind.spawn(fixture, mesh, surface.clone(), default());
            assert_pixels_match(
                (removed_mask, material_kind),
                &fixture.capture_frame(),
                2.0,
                |_| Some(0.8 * Vec3::new(if removed_mask & 1 == 0 { 0.25 } else { 1.0 }, 0.5, 1.0)),
            );
        }
    });
}

#[test]
fn visibility_range_dithering_matches_standard_material() {
    run_render_test(|fixture| {
        let images =
            [None, Some(MaterialKind::Phong), Some(MaterialKind::Gouraud)].map(|material_kind| {
                fixture.clear();
                fixture.spawn_orthographic_camera(2.0);
                fixture.set_ambient_light(1.0);
                let quad = match material_kind {
                    Some(material_kind) => material_kind.spawn(
                        fixture,
                        Rectangle::from_length(2.0),
                        default(),
                        default(),
                    ),
                    None => fixture.spawn_mesh(
                        Rectangle::from_length(2.0),
                        StandardMaterial::default(),
                        default(),
                    ),
                };
                fixture.entity_mut(quad).insert(VisibilityRange {
                    start_margin: 0.0..0.0,
                    end_margin: 4.0..6.0,
                    use_aabb: false,
                });
                fixture.capture_frame()
            });
        assert!(
            images[1..]
                .iter()
                .all(|actual| intersection_over_union(&images[0], actual, is_object) == 1.0)
        );
    });
}

#[test]
fn image_is_unchanged_far_from_origin() {
    run_render_test(|fixture| {
        let root = fixture.spawn((Transform::default(), Visibility::default()));
        let normal_map = Some(fixture.create_texture([8, 8], |texel| {
            Vec4::new(0.4 + 0.03 * texel.x as f32, 0.5, 0.95, 1.0)
        }));
        let waves = fixture.add_asset(Waves {
            resting_swell: 0.5,
            wavelength: 6.0,
            amplitude: 0.1,
            ..default()
        });
        let children = [
            fixture.spawn_camera(look_at_origin_from(Vec3::new(0.0, 4.0, 7.0))),
            TestLight::white(LightKind::Spot, Vec3::new(3.0, 6.0, 2.0)).spawn(fixture, true),
            fixture.spawn_mesh(
                Plane3d::default().mesh().size(9.0, 9.0).subdivisions(60),
                WaveMaterial { waves, ..default() },
                default(),
            ),
            MaterialKind::Phong.spawn(
                fixture,
                Cuboid::from_length(1.5),
                Surface { normal_texture: normal_map, ..default() },
                Transform::from_xyz(-2.0, 1.0, 0.0),
            ),
            MaterialKind::Gouraud.spawn(
                fixture,
                create_sphere_mesh(),
                default(),
                Transform::from_xyz(0.0, 1.2, 0.0),
            ),
            fixture.spawn_mesh(
                create_sphere_mesh(),
                PlanetMaterial::classic(),
                Transform::from_xyz(2.1, 1.2, 0.0),
            ),
        ];
        fixture.entity_mut(root).add_children(&children);
        (0..12).for_each(|_| drop(fixture.capture_frame()));
        let at_origin = fixture.capture_frame();
        fixture.entity_mut(root).insert(Transform::from_xyz(10_000.0, 0.0, -3000.0));
        assert!(differing_pixel_fraction(&at_origin, &fixture.capture_frame(), 8.0) < 0.03);
        fixture.entity_mut(root).insert(Transform::default());
        assert_eq!(differing_pixel_fraction(&at_origin, &fixture.capture_frame(), 1.0), 0.0);
    });
}
