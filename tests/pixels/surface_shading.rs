//! Each surface under each shading model.

use bevy::prelude::*;
use bevy_shadebox::prelude::*;

use crate::{cubemaps::create_cubemap, fixture::*, formulas::*};

/// Returns the x and z under `pixel`, in a view from above that is `view_size` wide.
fn get_ground_point(pixel: UVec2, view_size: f32) -> Vec2 {
    ((pixel.as_vec2() + 0.5) / 64.0 - 0.5) * view_size
}

fn spawn_top_down_camera(fixture: &mut RenderFixture, view_size: f32) -> Entity {
    let camera = fixture.spawn_camera(look_at_origin_from(20.0 * Vec3::Y));
    fixture.entity_mut(camera).insert(create_orthographic_projection(Vec2::splat(view_size))).id()
}

/// Spawns a level 4×4 quad of colour `DIFFUSE`. It is far above its mesh's origin, so that a
/// planet's normal is vertical across it.
fn spawn_level_surface(fixture: &mut RenderFixture, kind: &str, shading: ShadingModel) -> Mesh {
    let quad = Plane3d::default().mesh().size(4.0, 4.0).build();
    let mesh = quad.clone().translated_by(2000.0 * Vec3::Y);
    let transform = Transform::from_xyz(0.0, -2000.0, 0.0);
    let (surface, highlight) = (Surface::from(linear_to_color(DIFFUSE)), Highlight::NONE);
    match kind {
        "sea" => {
            let (crest_color, reflection) = (surface.color, 0.0);
            let sea =
                WaveMaterial { surface, highlight, shading, crest_color, reflection, ..default() };
            fixture.spawn_mesh(mesh, sea, transform)
        }
        "terrain" => {
            let terrain = TerrainMaterial { surface, shading, turf: Color::NONE, ..default() };
            fixture.spawn_mesh(mesh, terrain, transform)
        }
        "planet" => {
            let mut planet =
                PlanetMaterial { surface, highlight, shading, ..PlanetMaterial::classic() };
            (planet.shape.relief, planet.ramp) = (0.0, Vec::new());
            fixture.spawn_mesh(mesh, planet, transform)
        }
        _ => {
            let (lit_amount, environment_amount) = (1.0, 0.0);
            let fresnel = FresnelMaterial {
                surface,
                highlight,
                shading,
                lit_amount,
                environment_amount,
                ..default()
            };
            fixture.spawn_mesh(mesh, fresnel, transform)
        }
    };
    quad
}

/// Interpolates the values that `compute` gives at the vertices of the triangle under `point`.
fn interpolate_vertices(mesh: &Mesh, point: Vec2, compute: impl Fn(Vec3) -> Vec3) -> Option<Vec3> {
    mesh.triangles().unwrap().find_map(|Triangle3d { vertices }| {
        let [a, b, c] = vertices.map(|vertex| vertex.xz().extend(1.0));
        let weights = Mat3::from_cols(a, b, c).inverse() * point.extend(1.0);
        let [a, b, c] = vertices.map(&compute);
        (weights.min_element() >= 0.0).then(|| Mat3::from_cols(a, b, c) * weights)
    })
}

#[test]
fn each_surface_matches_the_formula_of_each_shading_model() {
    run_render_test(|fixture| {
        let light = TestLight::white(LightKind::Point, Vec3::new(0.5, 1.2, -0.3));
        let bands = Bands::Steps(vec![(0.5, 0.4), (0.8, 0.9)]);
        let toon = ShadingModel::Toon(ToonShading { bands, ..default() });
        let compute_lambert = |point: Vec3| {
            let (to_light, radiance) = light.compute_incident_light(point);
            DIFFUSE * radiance * to_light.y
        };
        for kind in ["sea", "terrain", "planet", "fresnel"] {
            for shading in [ShadingModel::Phong, toon.clone(), ShadingModel::Gouraud] {
                fixture.clear();
                spawn_top_down_camera(fixture, 4.0);
                light.spawn(fixture, false);
                let quad = spawn_level_surface(fixture, kind, shading.clone());
                assert_pixels_match((kind, &shading), &fixture.capture_frame(), 1.5, |pixel| {
                    let point = get_ground_point(pixel, 4.0);
                    let position = Vec3::new(point.x, 0.0, point.y);
                    let (to_light, radiance) = light.compute_incident_light(position);
                    match shading {
                        ShadingModel::Phong => Some(compute_lambert(position)),
                        ShadingModel::Gouraud => {
                            interpolate_vertices(&quad, point, compute_lambert)
                        }
                        ShadingModel::Toon(_) => match to_light.y {
                            ..0.48 => Some(Vec3::ZERO),
                            0.52..0.78 => Some(0.4 * DIFFUSE * radiance),
                            0.82.. => Some(0.9 * DIFFUSE * radiance),
                            _ => None,
                        },
                    }
                });
            }
        }
    });
}

#[test]
fn terrain_layers_follow_height_and_slope() {
    run_render_test(|fixture| {
        // The left half rises gently from 0 to 4, and the right half steeply from 4 to 16.
        let field = HeightField::from_fn(UVec2::new(65, 2), |texel| {
            let x = texel.x as f32 / 32.0;
            0.25 * x + 0.5 * (x - 1.0).max(0.0)
        });
        let heights = fixture.add_asset(field.unwrap());
        let height_map = HeightMap { heights, size: Vec3::new(32.0, 16.0, 32.0), cells: 64 };
        let [sand, grass, rock, snow] =
            [Vec3::X, Vec3::Y, Vec3::splat(0.2), Vec3::new(0.5, 0.25, 1.0)];
        let texture = Some(fixture.create_texture([1, 1], |_| snow.extend(1.0)));
        let layers = vec![
            TerrainLayer { max_slope: 0.4, ..linear_to_color(grass).into() },
            TerrainLayer { max_height: 2.0, ..linear_to_color(sand).into() },
            TerrainLayer { min_height: 10.0, min_slope: 0.4, texture, ..default() },
        ];
        // A margin of 0.3 excludes only the pixel that contains a boundary.
        for (shading, margin) in [(ShadingModel::Phong, 3.5), (ShadingModel::toon(), 0.3)] {
            fixture.clear();
            fixture.set_ambient_light(1.0);
            spawn_top_down_camera(fixture, 32.0);
            let (surface, layers) = (linear_to_color(rock).into(), layers.clone());
            let terrain = TerrainMaterial {
                surface,
                shading,
                layers,
                turf: Color::NONE,
                ..height_map.clone().into()
            };
            fixture.spawn_mesh(height_map.mesh(), terrain, default());
            assert_pixels_match(margin, &fixture.capture_frame(), 1.5, |pixel| {
                let x = get_ground_point(pixel, 32.0).x;
                let is_clear = [-8.0, 0.0, 8.0].iter().all(|edge| (x - edge).abs() > margin);
                is_clear.then(|| [sand, grass, rock, snow][(x / 8.0 + 2.0) as usize])
            });
        }
    });
}

#[test]
fn toon_sea_has_hard_edged_foam_and_keeps_its_reflection() {
    run_render_test(|fixture| {
        fixture.set_ambient_light(1.0);
        spawn_top_down_camera(fixture, 32.0);
        // The seabed rises from a depth of 8 units at the left to the water surface at the right.
        let slope = HeightField::from_fn(UVec2::splat(2), |texel| texel.x as f32).unwrap();
        let height_map = HeightMap::new(fixture.add_asset(slope), Vec3::new(32.0, 8.0, 32.0));
        let sea = WaveMaterial {
            surface: Color::BLACK.into(),
            shading: ShadingModel::toon(),
            crest_color: Color::BLACK,
            foam_color: Color::linear_rgb(1.0, 0.0, 0.0),
            environment: create_cubemap(fixture, |_| Vec3::Z).into(),
            shore: Some(Shore { height_map, origin: -8.0 * Vec3::Y, surf_depth: 2.0 }),
            ..default()
        };
        fixture.spawn_mesh(SeaMesh { cells: 32, ..default() }, sea, default());
        let image = fixture.capture_frame();
        let foam: Vec<_> = (0..64).map(|x| image.get_pixel(x, 32).x).collect();
        let partial_count = foam.iter().filter(|foam| (0.02..0.98).contains(*foam)).count();
        assert!(foam[..48] == [0.0; 48] && foam[62] > 0.98 && partial_count <= 2, "{foam:?}");

        // Schlick's reflectance at 10° above the water is 0.40.
        let camera = fixture.spawn_camera(look_at_origin_from(Vec3::new(0.0, 1.736, 9.848)));
        fixture.entity_mut(camera).insert(Camera { order: 1, ..default() });
        let reflection = fixture.capture_frame().get_pixel(32, 32);
        assert!(max_srgb_difference(reflection, 0.4 * Vec3::Z) < 1.5, "{reflection}");
    });
}

#[test]
fn sea_draws_in_the_frame_that_its_waves_are_replaced_or_reinserted() {
    run_render_test(|fixture| {
        fixture.set_ambient_light(1.0);
        spawn_top_down_camera(fixture, 32.0);
        let material = fixture.add_asset(WaveMaterial::default());
        let mesh = Mesh3d(fixture.add_asset(SeaMesh { cells: 32, ..default() }.into()));
        fixture.spawn((mesh, MeshMaterial3d(material.clone())));
        fixture.capture_frame();

        let swell = Waves { resting_swell: 1.0, speed: 5.0, ..default() };
        let waves = fixture.add_asset(swell.clone());
        let world = fixture.world_mut();
        world.resource_mut::<Assets<WaveMaterial>>().get_mut(&material).unwrap().waves =
            waves.clone();
        fixture.step_frame();
        assert!(fixture.offscreen.read_image().iter().all(|(_, color)| color.z > 0.01));

        fixture.world_mut().resource_mut::<Assets<Waves>>().remove(&waves);
        (0..3).for_each(|_| fixture.step_frame());
        fixture.world_mut().resource_mut::<Assets<Waves>>().insert(&waves, swell).unwrap();
        let before = fixture.capture_frame();
        (0..5).for_each(|_| fixture.step_frame());
        assert!(differing_pixel_fraction(&before, &fixture.capture_frame(), 2.0) > 0.2);
    });
}
