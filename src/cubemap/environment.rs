use bevy::{
    prelude::*,
    render::{Extract, ExtractSchedule, RenderApp},
};
use bytemuck::{Pod, Zeroable};

use super::main_camera::MainCamera;
use crate::{
    bindings::{FrameData, FrameDataRegion},
    core::ShadeboxSystems,
};

/// The environment map that a material reflects and refracts.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone)]
pub struct Environment {
    /// The cubemap. Default: `None`, which uses the main camera's `Skybox` with its brightness and
    /// rotation, or the ambient light if there is no skybox.
    pub cubemap: Option<Handle<Image>>,
    /// The luminance of white in cd/m², as in `Skybox`. Default: `None`, which shows the cubemap's
    /// colours unscaled, regardless of exposure.
    pub brightness: Option<f32>,
    /// The rotation of the environment, as in `Skybox`. Default: identity.
    pub rotation: Quat,
}

impl From<Handle<Image>> for Environment {
    fn from(cubemap: Handle<Image>) -> Self {
        Self { cubemap: Some(cubemap), ..default() }
    }
}

/// Mirrors `EnvironmentInputs` in `bindings/material.wesl`, which describes the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct EnvironmentInputs {
    rotation: Quat,
    gain_weights: Vec3,
    max_mip_level: f32,
    brightness: f32,
    skybox_brightness_weight: f32,
    skybox_rotation_weight: f32,
    padding: f32,
}

impl EnvironmentInputs {
    /// `mip_level_count` is `None` if there is no cubemap or skybox, and a white fallback is bound.
    pub(crate) fn new(environment: &Environment, mip_level_count: Option<u32>) -> Self {
        let uses_skybox = environment.cubemap.is_none();
        Self {
            rotation: environment.rotation.conjugate(),
            gain_weights: match (mip_level_count, environment.brightness) {
                (None, _) => Vec3::Z,
                (Some(_), None) if !uses_skybox => Vec3::X,
                _ => Vec3::Y,
            },
            max_mip_level: mip_level_count.map_or(0, |count| count - 1) as f32,
            brightness: environment.brightness.unwrap_or(0.0),
            skybox_brightness_weight: (uses_skybox && environment.brightness.is_none()).into(),
            skybox_rotation_weight: uses_skybox.into(),
            padding: 0.0,
        }
    }
}

/// The main camera's skybox. It is marked as changed only when its image changes, because its
/// rotation and brightness reach materials through the frame data.
#[derive(Resource, Clone, Default)]
pub(crate) struct MainSkybox(pub(crate) Environment);

pub(crate) struct MainSkyboxPlugin;

impl Plugin for MainSkyboxPlugin {
    fn build(&self, app: &mut App) {
        // It reads only whether each camera is active, and its order.
        let update = update_main_skybox.in_set(ShadeboxSystems::Materials).ambiguous_with_all();
        app.init_resource::<MainSkybox>().add_systems(PostUpdate, update);
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            render_app.init_resource::<MainSkybox>().add_systems(ExtractSchedule, extract_skybox);
        }
    }
}

pub(crate) fn update_main_skybox(
    mut main_skybox: ResMut<MainSkybox>,
    main_camera: MainCamera,
    images: Option<Res<Assets<Image>>>,
    mut events: Option<MessageReader<AssetEvent<Image>>>,
) {
    let skybox = main_camera.get_entity_and_skybox().and_then(|(_, skybox)| skybox);
    let new = skybox.map_or_default(|skybox| Environment {
        // Ignore an image that is still loading: a material that binds it is not rendered.
        cubemap: (skybox.image.clone())
            .filter(|cubemap| images.is_some_and(|images| images.contains(cubemap))),
        brightness: Some(skybox.brightness),
        rotation: skybox.rotation,
    });
    let image_events = events.iter_mut().flat_map(MessageReader::read);
    let is_modified =
        |event: &&AssetEvent<Image>| new.cubemap.iter().any(|id| event.is_modified(id));
    if image_events.filter(is_modified).count() > 0 || new.cubemap != main_skybox.0.cubemap {
        main_skybox.set_changed();
    }
    main_skybox.bypass_change_detection().0 = new;
}

fn extract_skybox(
    mut extracted: ResMut<MainSkybox>,
    mut frame_data: ResMut<FrameData>,
    skybox: Extract<Res<MainSkybox>>,
) {
    extracted.clone_from(&skybox);
    let Environment { brightness, rotation, .. } = skybox.0;
    let texels = [rotation.conjugate().into(), Vec4::X * brightness.unwrap_or(0.0)];
    frame_data.write(FrameDataRegion::Skybox, &texels);
}
