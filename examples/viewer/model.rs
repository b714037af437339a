//! Loads the selected model, and spawns one instance of it for each view.

use bevy::{
    asset::LoadState, prelude::*, render::render_resource::Face,
    world_serialization::WorldInstanceReady,
};
use bevy_shadebox::{import::ImportProgress, prelude::*};
use harness::{FitModel, Pending};

use crate::{
    MaterialOverride, Model, Shading, ViewerSettings,
    scene::{MODEL_DIAGONAL, SplitView},
};

/// The parent of both model instances.
#[derive(Component)]
pub struct ModelRoot;

/// The status text of the model: its loading progress, or an error message.
#[derive(Resource, Default)]
pub struct LoadStatus(pub String);

/// A handle to a `Gltf` or a `WorldAsset`.
#[derive(Resource)]
struct ModelAsset(UntypedHandle);

#[derive(Component)]
struct ModelAnimation(Handle<AnimationClip>);

pub fn plugin(app: &mut App) {
    app.init_resource::<LoadStatus>().add_observer(apply_materials).add_systems(
        Update,
        (load_model.run_if(resource_changed::<ViewerSettings>), spawn_model).chain(),
    );
}

fn load_model(world: &mut World, mut previous_settings: Local<Option<(Model, Shading, bool)>>) {
    let ViewerSettings { model, shading, split, .. } = world.resource::<ViewerSettings>().clone();
    if previous_settings.replace((model.clone(), shading, split))
        == Some((model.clone(), shading, split))
    {
        return;
    }
    let mut create_primitive_scene = |mesh: Mesh| {
        let mut scene = World::new();
        let material = StandardMaterial {
            base_color: Color::srgb(0.8, 0.32, 0.2),
            perceptual_roughness: 0.35,
            ..default()
        };
        scene.spawn((
            Mesh3d(world.add_asset(mesh)),
            MeshMaterial3d::<StandardMaterial>(world.add_asset(material)),
        ));
        world.add_asset::<WorldAsset>(WorldAsset::new(scene)).untyped()
    };
    let source = match model {
        Model::Sphere => create_primitive_scene(Sphere::default().mesh().uv(48, 24)),
        Model::Torus => create_primitive_scene(Torus::default().into()),
        Model::Cube => create_primitive_scene(Cuboid::default().into()),
        Model::File(path) if harness::is_gltf(&path) => world.load_asset::<Gltf>(path).untyped(),
        Model::File(path) => world.load_asset::<WorldAsset>(path).untyped(),
    };
    world.insert_resource(ModelAsset(source));
    let model_root = world
        .query_filtered::<Entity, With<ModelRoot>>()
        .single(world)
        .expect("`ModelRoot` is spawned in `PreStartup`");
    world.entity_mut(model_root).insert(Pending);
}

/// The current model stays until the new one has loaded, so an invalid file has no effect.
fn spawn_model(
    mut commands: Commands,
    model_root: Single<Entity, (With<ModelRoot>, With<Pending>)>,
    (source, settings, mut status): (Res<ModelAsset>, Res<ViewerSettings>, ResMut<LoadStatus>),
    mut current_model: Local<Option<Model>>,
    (assets, gltfs, progress): (Res<AssetServer>, Res<Assets<Gltf>>, Res<ImportProgress>),
) {
    let (ModelAsset(source), mut model_root) = (&*source, commands.entity(*model_root));
    match (assets.load_state(source), source.path()) {
        (LoadState::Failed(error), _) => {
            status.0 = error.to_string();
            model_root.remove::<Pending>();
        }
        (LoadState::Loading | LoadState::NotLoaded, Some(path)) => {
            let percent_text = progress
                .of(path)
                .map_or(String::new(), |fraction| format!(": {:.0}%", 100.0 * fraction));
            status.0 = format!("Loading {path}{percent_text}");
        }
        _ => {
            let gltf = source.id().try_typed().ok().and_then(|id| gltfs.get(id));
            let scene = gltf.map_or(source.clone().try_typed().ok(), |gltf| {
                gltf.default_scene.as_ref().or(gltf.scenes.first()).cloned()
            });
            status.0 = if scene.is_some() {
                String::new()
            } else {
                "The model file contains no scene".into()
            };
            model_root.remove::<Pending>().despawn_children();
            let Some(scene) = scene else {
                return error!("model file {:?} contains no scene", source.path());
            };
            if current_model.replace(settings.model.clone()).as_ref() != Some(&settings.model) {
                // Rotate the built-in boat to show it in profile.
                let yaw = if settings.model == Model::File("boat.glb".into()) { -1.7 } else { 0.0 };
                model_root.insert(Transform::from_rotation(Quat::from_rotation_y(yaw)));
            }
            model_root.with_children(|model_root| {
                for view in [SplitView::Shadebox, SplitView::Pbr]
                    .into_iter()
                    .take(1 + usize::from(settings.split))
                {
                    let mut instance = model_root.spawn((
                        WorldAssetRoot(scene.clone()),
                        view,
                        FitModel { diagonal: MODEL_DIAGONAL, min_y: None },
                    ));
                    if let Some(restyle) =
                        settings.shading.restyle().filter(|_| view == SplitView::Shadebox)
                    {
                        instance.insert(restyle);
                    }
                    if let Some(clip) = gltf.and_then(|gltf| gltf.animations.first()) {
                        instance.insert(ModelAnimation(clip.clone()));
                    }
                }
            });
        }
    }
}

/// Applies the render layer, the materials and the animation to a spawned model instance.
fn apply_materials(
    ready: On<WorldInstanceReady>,
    mut commands: Commands,
    instances: Query<(&SplitView, Has<Restyle>, Option<&ModelAnimation>)>,
    children: Query<&Children>,
    mut descendants: Query<(
        Has<Mesh3d>,
        Option<&MeshMaterial3d<PhongMaterial>>,
        Option<&mut AnimationPlayer>,
        Has<Camera>,
    )>,
    (material_override, phong_materials): (Res<MaterialOverride>, Res<Assets<PhongMaterial>>),
    (mut standard_materials, mut graphs): (
        ResMut<Assets<StandardMaterial>>,
        ResMut<Assets<AnimationGraph>>,
    ),
) {
    let Ok((view, is_restyled, clip)) = instances.get(ready.entity) else { return };
    for entity in children.iter_descendants(ready.entity) {
        let Ok((is_mesh, mesh_material, player, is_camera)) = descendants.get_mut(entity) else {
            continue;
        };
        let mut entity_commands = commands.entity(entity);
        entity_commands.insert(view.to_render_layers());
        if is_camera {
            entity_commands.entry::<Camera>().and_modify(|mut camera| camera.is_active = false);
        }
        if let Some(phong) = material_override
            .0
            .as_ref()
            .filter(|_| is_mesh)
            .or(mesh_material.map(|mesh_material| &mesh_material.0))
        {
            entity_commands
                .remove::<(MeshMaterial3d<StandardMaterial>, MeshMaterial3d<PhongMaterial>)>();
            match phong_materials.get(phong).filter(|_| !is_restyled) {
                Some(phong) => entity_commands
                    .insert(MeshMaterial3d(standard_materials.add(convert_to_pbr(phong)))),
                None => entity_commands.insert(MeshMaterial3d(phong.clone())),
            };
        }
        if let (Some(mut player), Some(ModelAnimation(clip))) = (player, clip) {
            let (graph, node) = AnimationGraph::from_clip(clip.clone());
            player.play(node).repeat();
            entity_commands.insert(AnimationGraphHandle(graphs.add(graph)));
        }
    }
}

fn convert_to_pbr(PhongMaterial { surface, highlight, .. }: &PhongMaterial) -> StandardMaterial {
    StandardMaterial {
        base_color: surface.color,
        base_color_texture: surface.color_texture.clone(),
        emissive: surface.emissive,
        emissive_texture: surface.emissive_texture.clone(),
        perceptual_roughness: (2.0 / (highlight.shininess + 2.0)).powf(0.25),
        alpha_mode: surface.alpha_mode,
        uv_transform: surface.uv_transform,
        double_sided: surface.sides == Sides::Both,
        cull_mode: (surface.sides == Sides::Front).then_some(Face::Back),
        ..default()
    }
}
