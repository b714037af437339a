//! The shading models side by side.

use bevy::prelude::*;
use bevy_shadebox::prelude::*;

const TILE_SIZE: f32 = 1.55;

fn main() -> AppExit {
    harness::OutputArgs::from_args("The shading models side by side").run("gallery", |app| {
        app.add_plugins(ShadeboxPlugins)
            .insert_resource(GlobalAmbientLight { brightness: 130.0, ..default() })
            .add_systems(Startup, (setup_scene, spawn_samples))
            .add_systems(Update, (rotate_samples, position_labels));
    })
}

fn setup_scene(
    mut commands: Commands,
    cubemaps: Cubemaps,
    mut meshes: ResMut<Assets<Mesh>>,
    mut phong: ResMut<Assets<PhongMaterial>>,
) {
    commands.spawn((
        Camera3d::default(),
        IsDefaultUiCamera,
        // The skybox is visible only through the chrome and glass materials.
        Skybox { image: Some(cubemaps.load("dusk.jpg")), brightness: 2500.0, ..default() },
        Projection::from(PerspectiveProjection { fov: 0.33, ..default() }),
        Transform::from_xyz(0.0, 21.0, 25.0).looking_at(Vec3::new(0.0, 0.3, 0.5), Vec3::Y),
    ));
    commands.spawn(ShadowRig { subject: Subject::Sphere(15.0), cone: 0.35, ..default() });

    // The checkerboard makes the refraction of the glass visible.
    let tile = Mesh3d(meshes.add(Plane3d::default().mesh().size(TILE_SIZE, TILE_SIZE)));
    let tile_materials = [0.27, 0.32].map(|grey| {
        MeshMaterial3d(phong.add(PhongMaterial::lambert(Color::srgb(
            grey,
            grey + 0.02,
            grey + 0.07,
        ))))
    });
    for (x, z) in (-15..15_i32).flat_map(|x| (-15..15).map(move |z| (x, z))) {
        let transform =
            Transform::from_translation(TILE_SIZE * Vec3::new(x as f32 + 0.5, 0.0, z as f32));
        commands.spawn((tile.clone(), tile_materials[((x + z) & 1) as usize].clone(), transform));
    }
}

fn spawn_samples(world: &mut World) {
    let base_color = Color::srgb(0.85, 0.3, 0.18);
    let specular_material =
        PhongMaterial { highlight: Highlight::new(Color::WHITE, 40.0), ..base_color.into() };
    let PhongMaterial { surface, highlight, .. } = specular_material.clone();
    let create_sphere_mesh = |sectors, stacks| {
        Sphere::new(1.0)
            .mesh()
            .uv(sectors, stacks)
            .rotated_by(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2))
    };
    let high_poly_mesh = world.add_asset(create_sphere_mesh(64, 32));
    let low_poly_mesh = world.add_asset(create_sphere_mesh(16, 9));

    let mut grid = SampleGrid { world, sample_count: 0 };
    grid.spawn_sample("Bevy's PBR", &high_poly_mesh, StandardMaterial::from(base_color));
    grid.spawn_sample("Blinn-Phong", &high_poly_mesh, specular_material.clone());
    grid.spawn_sample(
        "Phong",
        &high_poly_mesh,
        PhongMaterial {
            highlight: Highlight { model: HighlightModel::Phong, ..highlight.clone() },
            ..specular_material.clone()
        },
    );
    grid.spawn_sample("Lambert", &high_poly_mesh, PhongMaterial::lambert(base_color));
    grid.spawn_sample("Ambient only", &high_poly_mesh, PhongMaterial::ambient_only(base_color));
    grid.spawn_sample(
        "Gouraud",
        &low_poly_mesh,
        GouraudMaterial { surface: surface.clone(), highlight, ..default() },
    );
    grid.spawn_sample(
        "Flat",
        &low_poly_mesh,
        PhongMaterial {
            surface: Surface { flat_shading: true, ..surface.clone() },
            ..specular_material
        },
    );
    grid.spawn_sample("Toon, classic", &high_poly_mesh, ToonMaterial::classic());
    grid.spawn_sample("Toon, cel", &high_poly_mesh, ToonMaterial::cel(base_color));
    grid.spawn_sample(
        "Normals",
        &high_poly_mesh,
        PhongMaterial {
            surface: Surface { debug_view: Some(DebugView::Normal), ..surface },
            ..default()
        },
    );
    for (name, material) in
        [("Chrome", FresnelMaterial::chrome()), ("Glass", FresnelMaterial::glass())]
    {
        let probe = DynamicCubemap { resolution: 128, ..CaptureMode::FacesPerFrame(3).into() };
        grid.spawn_sample(name, &high_poly_mesh, material).insert(probe);
    }
    for (name, planet) in [
        ("Marble planet", PlanetMaterial::classic()),
        ("Earth", PlanetMaterial::earth()),
        ("Desert", PlanetMaterial::desert()),
    ] {
        grid.spawn_sample(name, &high_poly_mesh, planet.with_seed(3));
    }
}

struct SampleGrid<'w> {
    world: &'w mut World,
    sample_count: u8,
}

impl SampleGrid<'_> {
    fn spawn_sample<M: Material>(
        &mut self,
        name: &str,
        mesh: &Handle<Mesh>,
        material: M,
    ) -> EntityWorldMut<'_> {
        let (column, row) = (f32::from(self.sample_count % 5), f32::from(self.sample_count / 5));
        self.sample_count += 1;
        let material = MeshMaterial3d(self.world.add_asset::<M>(material));
        let transform = Transform::from_xyz(3.1 * (column - 2.0), 1.0, 4.6 * (row - 1.0));
        let sample =
            self.world.spawn((Mesh3d(mesh.clone()), material, transform, MaterialSample)).id();
        self.world.spawn((
            Label(sample),
            Text::new(name),
            TextFont::from_font_size(14.0),
            TextLayout::justify(Justify::Center),
            Node { position_type: PositionType::Absolute, width: px(LABEL_WIDTH), ..default() },
        ));
        self.world.entity_mut(sample)
    }
}

const LABEL_WIDTH: f32 = 200.0;

#[derive(Component)]
struct MaterialSample;

#[derive(Component)]
struct Label(Entity);

fn rotate_samples(mut samples: Query<&mut Transform, With<MaterialSample>>, time: Res<Time>) {
    for mut transform in &mut samples {
        transform.rotate_y(0.3 * time.delta_secs());
    }
}

fn position_labels(
    mut labels: Query<(&Label, &mut Node)>,
    samples: Query<&Transform>,
    camera: Single<(&Camera, &GlobalTransform), With<IsDefaultUiCamera>>,
) {
    for (label, mut node) in &mut labels {
        let Ok(sample) = samples.get(label.0) else { continue };
        if let Ok(point) =
            camera.0.world_to_viewport(camera.1, sample.translation + Vec3::new(0.0, -1.0, 0.65))
        {
            (node.left, node.top) = (px(point.x - LABEL_WIDTH / 2.0), px(point.y));
        }
    }
}
