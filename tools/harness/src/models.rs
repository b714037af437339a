//! Loads a model of any supported format as a scene, and scales it to a given size.

use bevy::{
    asset::AssetPath, camera::primitives::Aabb, light::NotShadowCaster, prelude::*,
    world_serialization::WorldInstanceReady,
};

use crate::Pending;

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(disable_shadow_casting).add_systems(Last, fit_models);
}

/// Whether `path` has a glTF extension.
pub fn is_gltf(path: &AssetPath) -> bool {
    path.path().extension().is_some_and(|extension| {
        ["gltf", "glb"].iter().any(|gltf_extension| extension.eq_ignore_ascii_case(gltf_extension))
    })
}

/// Loads the first scene of a glTF file, or the root asset of any other model format.
pub fn load_model(assets: &AssetServer, path: &AssetPath<'static>) -> WorldAssetRoot {
    WorldAssetRoot(assets.load(if is_gltf(path) {
        path.clone().with_label("Scene0")
    } else {
        path.clone()
    }))
}

/// Scales and centres a scene once it has spawned, and then removes itself.
#[derive(Component, Clone, Copy)]
#[require(Pending)]
pub struct FitModel {
    /// The length of the bounding box's diagonal after scaling.
    pub diagonal: f32,
    /// The y coordinate of the bounding box's bottom, or `None` to centre the model vertically.
    pub min_y: Option<f32>,
}

/// Inserts `NotShadowCaster` on every descendant of a scene once it has spawned.
#[derive(Component)]
pub struct CastsNoShadows;

fn disable_shadow_casting(
    ready: On<WorldInstanceReady>,
    mut commands: Commands,
    non_casters: Query<(), With<CastsNoShadows>>,
    children: Query<&Children>,
) {
    if non_casters.contains(ready.entity) {
        children
            .iter_descendants(ready.entity)
            .for_each(|descendant| _ = commands.entity(descendant).insert(NotShadowCaster));
    }
}

fn fit_models(
    mut commands: Commands,
    mut models: Query<(Entity, &FitModel, &mut Transform, &GlobalTransform), With<Children>>,
    meshes: Query<(&Aabb, &GlobalTransform), With<Mesh3d>>,
    children: Query<&Children>,
) {
    for (model, fit, mut transform, root_transform) in &mut models {
        let mesh_bounds = meshes.iter_many(children.iter_descendants(model)).matched().map(
            |(bounds, mesh_transform)| {
                let affine = root_transform.affine().inverse() * mesh_transform.affine();
                Aabb3d::new(
                    affine.transform_point3a(bounds.center),
                    affine.matrix3.abs() * bounds.half_extents,
                )
            },
        );
        if let Some(model_bounds) = mesh_bounds.reduce(|a, b| a.merge(&b)) {
            let scale = 0.5 * fit.diagonal / model_bounds.half_size().length().max(1e-9);
            let center = Vec3::from(model_bounds.center());
            let y_offset =
                fit.min_y.map_or(0.0, |min_y| min_y + scale * model_bounds.half_size().y);
            *transform = Transform::from_translation(y_offset * Vec3::Y - scale * center)
                .with_scale(Vec3::splat(scale));
        }
        commands.entity(model).remove::<(FitModel, Pending)>();
    }
}

/// Loads a texture that holds data rather than colour, so that its mipmaps average the stored values.
pub fn load_data_texture(assets: &AssetServer, path: &'static str) -> Handle<Image> {
    let settings = |settings: &mut bevy::image::ImageLoaderSettings| settings.is_srgb = false;
    assets.load_builder().with_settings(settings).load(path)
}
