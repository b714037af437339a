use bevy::{ecs::system::SystemParam, light::Skybox, prelude::*};

use super::CaptureCamera;

/// The camera whose skybox and exposure reflections use: the active camera with a skybox that has
/// the highest `order`, or, if none has a skybox, the active camera with the lowest `order`.
#[derive(SystemParam)]
pub(crate) struct MainCamera<'w, 's> {
    cameras: Query<
        'w,
        's,
        (Entity, &'static Camera, Option<&'static Skybox>),
        (With<Camera3d>, Without<CaptureCamera>),
    >,
}

impl MainCamera<'_, '_> {
    pub(super) fn get_entity_and_skybox(&self) -> Option<(Entity, Option<&Skybox>)> {
        let active_cameras = self.cameras.iter().filter(|(_, camera, _)| camera.is_active);
        let main_camera = active_cameras.max_by_key(|(_, camera, skybox)| match skybox {
            Some(_) => (true, camera.order),
            None => (false, camera.order.saturating_neg()),
        });
        main_camera.map(|(entity, _, skybox)| (entity, skybox))
    }
}
