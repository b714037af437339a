//! The bindless and plain paths.

use std::any::TypeId;

use bevy::{
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        material_bind_groups::{MaterialBindGroupAllocator, MaterialBindGroupAllocators},
        render_resource::{AsBindGroup, BindGroupId, WgpuFeatures},
        renderer::RenderDevice,
        settings::WgpuSettings,
    },
};
use bevy_shadebox::prelude::*;

use crate::{cubemaps::create_skybox, fixture::*, formulas::*};

/// An extension that is not bindless, and so puts its base on the plain path.
#[derive(Asset, AsBindGroup, Reflect, Clone, Default)]
struct PlainPath {}

impl MaterialExtension for PlainPath {}

type Plain<M> = ExtendedMaterial<M, PlainPath>;

fn get_allocator<M: Material>(fixture: &RenderFixture) -> &MaterialBindGroupAllocator {
    let render_world = fixture.offscreen.app.sub_app(RenderApp).world();
    &render_world.resource::<MaterialBindGroupAllocators>()[&TypeId::of::<M>()]
}

fn is_bindless<M: Material>(fixture: &RenderFixture) -> bool {
    matches!(get_allocator::<M>(fixture), MaterialBindGroupAllocator::Bindless(_))
}

#[track_caller]
fn assert_paths_match<M: Material>(fixture: &mut RenderFixture, material: M) {
    let mesh = Sphere::new(1.0).mesh().uv(24, 12);
    let entity = fixture.spawn_mesh(mesh.clone(), material.clone(), default());
    let expected = fixture.capture_frame();
    fixture.entity_mut(entity).despawn();
    assert!(differing_pixel_fraction(&expected, &fixture.capture_frame(), 8.0) > 0.15);
    let entity =
        fixture.spawn_mesh(mesh, Plain { base: material, extension: default() }, default());
    assert_pixels_match(M::short_type_path(), &fixture.capture_frame(), 1.0, |pixel| {
        Some(expected.get_pixel(pixel.x, pixel.y))
    });
    fixture.entity_mut(entity).despawn();
    assert_eq!(is_bindless::<M>(fixture), is_bindless::<StandardMaterial>(fixture));
    assert!(!is_bindless::<Plain<M>>(fixture));
}

#[test]
fn every_material_can_be_extended_and_draws_the_same_on_both_paths() {
    run_render_test(|_| {
        let fixture = &mut RenderFixture::from_plugins((
            ShadeboxPlugins,
            ShadeboxMaterialPlugin::<Plain<PhongMaterial>>::default(),
            ShadeboxMaterialPlugin::<Plain<GouraudMaterial>>::default(),
            ShadeboxMaterialPlugin::<Plain<ToonMaterial>>::default(),
            ShadeboxMaterialPlugin::<Plain<FresnelMaterial>>::default(),
            ShadeboxMaterialPlugin::<Plain<WaveMaterial>>::default(),
            ShadeboxMaterialPlugin::<Plain<TerrainMaterial>>::default(),
            ShadeboxMaterialPlugin::<Plain<PlanetMaterial>>::default(),
            MaterialPlugin::<Plain<DisplacedStandardMaterial>>::default(),
        ));
        fixture.clear();
        fixture.set_ambient_light(0.2);
        let camera = fixture.spawn_camera(look_at_origin_from(Vec3::new(0.5, 2.0, 2.5)));
        let skybox = create_skybox(fixture, Quat::from_rotation_y(1.0));
        fixture.entity_mut(camera).insert(skybox);
        fixture.spawn_directional_light(Vec3::ONE, true);
        TestLight::white(LightKind::Point, Vec3::new(-2.0, 2.0, 1.0)).spawn(fixture, false);

        let texture = fixture.create_texture([8, 8], |texel| {
            (texel.as_vec2() / 8.0).extend(0.6).extend(texel.x.min(1) as f32)
        });
        let surface = Surface { alpha_mode: AlphaMode::Mask(0.5), ..texture.clone().into() };
        let field = HeightField::from_fn(UVec2::splat(8), |texel| (texel.x * texel.y % 3) as f32);
        let height_map =
            HeightMap::new(fixture.add_asset(field.unwrap()), Vec3::new(2.0, 0.1, 2.0));
        let waves = fixture.add_asset(Waves {
            amplitude: 0.05,
            wavelength: 3.0,
            resting_swell: 1.0,
            ..default()
        });
        let displacement = Displacement::HeightMap(height_map.clone());
        // These take slot 0 of their slabs, so that a shader that ignores the slot fails.
        let _first = (
            fixture.add_asset(PhongMaterial::default()),
            fixture.add_asset(WaveMaterial::default()),
        );
        fixture.step_frame();

        assert_paths_match(
            fixture,
            PhongMaterial {
                surface: surface.clone(),
                displacement: displacement.clone(),
                ..default()
            },
        );
        assert_paths_match(fixture, GouraudMaterial { surface, ..default() });
        assert_paths_match(
            fixture,
            ToonMaterial { bands: Bands::Ramp(texture.clone()), ..default() },
        );
        assert_paths_match(fixture, FresnelMaterial::glass());
        assert_paths_match(
            fixture,
            WaveMaterial { waves, shore: Some(height_map.clone().into()), ..default() },
        );
        let layers = vec![TerrainLayer { texture: Some(texture), min_height: 0.5, ..default() }];
        assert_paths_match(fixture, TerrainMaterial { layers, ..height_map.into() });
        // This keeps the shape's bake, so that both planets use the same one.
        let planet = PlanetMaterial { displace: true, ..default() };
        let _baked = fixture.add_asset(planet.clone());
        let entity = fixture.spawn_mesh(Sphere::new(1.0), planet.clone(), default());
        fixture.capture_frame();
        (0..12).for_each(|_| fixture.step_frame());
        fixture.entity_mut(entity).despawn();
        assert_paths_match(fixture, planet);
        assert_paths_match(
            fixture,
            DisplacedStandardMaterial { base: default(), extension: displacement },
        );
    });
}

fn get_first_bind_group(fixture: &RenderFixture) -> BindGroupId {
    get_allocator::<PhongMaterial>(fixture).get(0.into()).unwrap().bind_group().unwrap().id()
}

#[test]
fn thousands_of_materials_keep_their_textures_and_are_edited_in_place() {
    run_render_test(|_| {
        let fixture = &mut RenderFixture::new();
        fixture.clear();
        fixture.set_ambient_light(1.0);
        fixture.spawn_orthographic_camera(64.0);
        let compute_color =
            |pixel: UVec2| (pixel.as_vec2() / 64.0).extend((pixel.element_sum() % 2) as f32);
        let quad = Mesh3d(fixture.add_asset(Rectangle::from_length(1.0).into()));
        for pixel in (0..3000).map(|index| UVec2::new(index % 64, index / 64)) {
            let texture = fixture.create_texture([1, 1], |_| compute_color(pixel).extend(1.0));
            let material =
                fixture.add_asset(PhongMaterial { surface: texture.into(), ..default() });
            let transform = Transform::from_xyz(pixel.x as f32 - 31.5, 31.5 - pixel.y as f32, 0.0);
            fixture.spawn((quad.clone(), MeshMaterial3d(material), transform));
        }
        let assert_colors = |fixture: &mut RenderFixture, scale: f32| {
            assert_pixels_match(scale, &fixture.capture_frame(), 1.0, |pixel| {
                (pixel.y * 64 + pixel.x < 3000).then(|| scale * compute_color(pixel))
            });
        };
        assert_colors(fixture, 1.0);
        let bind_group = get_first_bind_group(fixture);
        for (_, material) in fixture.world_mut().resource_mut::<Assets<PhongMaterial>>().iter_mut()
        {
            material.surface.color = linear_to_color(Vec3::splat(0.5));
        }
        assert_colors(fixture, 0.5);
        if is_bindless::<StandardMaterial>(fixture) {
            // A new buffer would need a new bind group.
            assert_eq!(get_first_bind_group(fixture), bind_group);
            assert!(get_allocator::<PhongMaterial>(fixture).slab_count() > 1);
        }
    });
}

/// Each map has a distinct value, so the result is wrong if any is dropped or swapped.
#[test]
fn all_nine_maps_show_with_16_samplers_per_stage() {
    run_render_test(|shared| {
        let mut limits = shared.world_mut().resource::<RenderDevice>().limits();
        limits.max_samplers_per_shader_stage = 16;
        let settings = WgpuSettings {
            constrained_limits: Some(limits),
            disabled_features: Some(WgpuFeatures::TEXTURE_BINDING_ARRAY),
            ..default()
        };
        let render_plugin = RenderPlugin {
            render_creation: settings.into(),
            synchronous_pipeline_compilation: true,
            ..default()
        };
        let mut app = App::new();
        app.add_plugins((harness::create_headless_plugins().set(render_plugin), ShadeboxPlugins));
        let limited = &mut RenderFixture::from_app(app);

        for fixture in [&mut *limited, shared] {
            fixture.clear();
            fixture.set_ambient_light(1.0);
            fixture.spawn_orthographic_camera(1.0);
            fixture.spawn_directional_light(Vec3::Z, true);
            let mut create_map =
                |value: Vec3| Some(fixture.create_texture([1, 1], |_| value.extend(1.0)));
            let [ramp, occlusion, opacity, shininess] = [0.625, 0.5, 0.75, 0.25];
            let [ambient, emissive] = [Vec3::new(0.2, 0.7, 0.4), 0.2 * Vec3::Z];
            let surface = Surface {
                color_texture: create_map(DIFFUSE),
                ambient_texture: create_map(ambient),
                occlusion_texture: create_map(Vec3::splat(occlusion)),
                emissive: LinearRgba::WHITE,
                emissive_texture: create_map(emissive),
                opacity_texture: create_map(Vec3::splat(opacity)),
                normal_texture: create_map(0.5 + 0.5 * Vec3::new(0.0, 0.6, 0.8)),
                alpha_mode: AlphaMode::Blend,
                ..default()
            };
            // The highlight is 0.8² with the shininess map, and 0.8⁸, under the threshold, without.
            let highlight = Highlight {
                color_texture: create_map(SPECULAR),
                shininess_texture: create_map(Vec3::splat(shininess)),
                ..Highlight::new(Color::WHITE, 8.0)
            };
            let bands = Bands::Ramp(create_map(Vec3::splat(ramp)).unwrap());
            let material = ToonMaterial { surface, highlight, bands, ..default() };
            fixture.spawn_mesh(Rectangle::from_length(2.0), material, default());
            let lit = DIFFUSE * (ambient * occlusion + ramp) + SPECULAR;
            assert_pixels_match("all maps", &fixture.capture_frame(), 1.5, |_| {
                Some(opacity * (lit + opacity * emissive))
            });
        }
        assert!(!is_bindless::<ToonMaterial>(limited));
    });
}
