//! The cameras, the lights and the skybox.

use bevy::{
    asset::AssetPath,
    camera::{Viewport, visibility::RenderLayers},
    prelude::*,
};
use bevy_panorbit_camera::PanOrbitCamera;
use bevy_shadebox::prelude::*;

use crate::ViewerSettings;

/// Every model is scaled so that its bounding box has this diagonal.
pub const MODEL_DIAGONAL: f32 = 3.0;

/// The view that a camera or a model instance belongs to. The discriminant is its render layer.
#[derive(Component, Clone, Copy, PartialEq)]
pub enum SplitView {
    Shadebox = 1,
    Pbr = 2,
}

impl SplitView {
    pub fn to_render_layers(self) -> RenderLayers {
        RenderLayers::layer(self as usize)
    }
}

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(0.17, 0.18, 0.21)))
        .insert_resource(GlobalAmbientLight { brightness: 220.0, ..default() })
        .add_systems(Startup, setup_scene)
        .add_systems(Update, (update_skybox, update_viewports));
}

fn setup_scene(mut commands: Commands) {
    let focus = Vec3::ZERO;
    let transform = Transform::from_xyz(1.1, 1.0, 3.6).looking_at(focus, Vec3::Y);
    let create_camera = |view: SplitView| {
        (
            Camera3d::default(),
            Camera { order: view as isize, ..default() },
            view,
            view.to_render_layers(),
            transform,
        )
    };
    commands.spawn((create_camera(SplitView::Shadebox), PanOrbitCamera { focus, ..default() }));
    commands.spawn(create_camera(SplitView::Pbr));
    commands.spawn((
        ShadowRig { subject: Subject::Sphere(0.7 * MODEL_DIAGONAL), ..default() },
        SplitView::Shadebox.to_render_layers().union(&SplitView::Pbr.to_render_layers()),
    ));
}

fn update_skybox(
    mut commands: Commands,
    settings: Res<ViewerSettings>,
    mut current_environment: Local<Option<AssetPath<'static>>>,
    cubemaps: Cubemaps,
    cameras: Query<Entity, (With<SplitView>, With<Camera>)>,
) {
    if *current_environment != settings.environment {
        current_environment.clone_from(&settings.environment);
        let skybox = settings.environment.as_ref().map(|path| Skybox {
            image: Some(cubemaps.load(path)),
            brightness: 1200.0,
            ..default()
        });
        for camera in &cameras {
            match &skybox {
                Some(skybox) => commands.entity(camera).insert(skybox.clone()),
                None => commands.entity(camera).remove::<Skybox>(),
            };
        }
    }
}

fn update_viewports(
    settings: Res<ViewerSettings>,
    mut cameras: Query<(&SplitView, &mut Camera, &mut Transform, &mut Projection)>,
) {
    let main_transform = cameras
        .iter()
        .find(|(view, ..)| **view == SplitView::Shadebox)
        .map(|(.., transform, _)| *transform)
        .unwrap_or_default();
    for (&view, mut camera, mut transform, mut projection) in &mut cameras {
        let half_size = camera
            .physical_target_size()
            .map(|size| UVec2::new(size.x / 2, size.y))
            .filter(|half_size| settings.split && half_size.x > 0);
        let column = view as u32 - 1;
        camera.viewport = half_size.map(|half_size| Viewport {
            physical_position: UVec2::X * half_size.x * column,
            physical_size: half_size,
            ..default()
        });
        // Fit the model to the smaller dimension of the viewport.
        let aspect = camera
            .physical_viewport_size()
            .map_or(1.0, |size| size.x as f32 / size.y.max(1) as f32);
        *projection =
            PerspectiveProjection { fov: 2.0 * (0.43 / aspect.min(1.0)).atan(), ..default() }
                .into();
        if view == SplitView::Pbr {
            camera.is_active = settings.split;
            *transform = main_transform;
        }
    }
}
