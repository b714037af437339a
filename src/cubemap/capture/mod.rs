//! Captures the scene into cubemaps.

mod cameras;
mod copy;
mod schedule;
mod shadow_cascades;

pub use cameras::CaptureCamera;

use bevy::{
    camera::visibility::{RenderLayers, VisibilitySystems},
    light::{DirectionalLightShadowMap, SimulationLightSystems, update_directional_light_frusta},
    prelude::*,
};

use crate::core::{ShadeboxSystems, renderer::is_device_replaced};

/// A reflection probe: captures the scene around its entity in HDR, including the skybox, for that
/// entity to reflect.
///
/// Every `FresnelMaterial` and `WaveMaterial` on the entity and its descendants samples the
/// capture. Their meshes are excluded from it, but still cast shadows. Exposure, skybox, fog and
/// ambient light are copied from the main camera. Nothing is captured while the entity is not
/// visible to any camera.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone)]
#[require(Transform, Visibility, schedule::CaptureState)]
#[doc(alias = "reflection probe")]
pub struct DynamicCubemap {
    /// The face size in pixels, rounded up to a power of two from 4 to 2,048. Default: 256.
    #[reflect(@16..=1024_u32)]
    pub resolution: u32,
    /// When faces are rendered. Default: one face per frame.
    pub mode: CaptureMode,
    /// The render layers to capture. Default: layer 0.
    pub layers: RenderLayers,
    /// The capture position in the entity's local space. Default: the origin.
    pub offset: Vec3,
    /// The cubemap to render into, allocated automatically unless you supply a handle that no other
    /// probe uses. Its colours are already scaled by exposure, so as a `Skybox` it needs a
    /// brightness of `1.0 / exposure.exposure()`.
    pub image: Handle<Image>,
    /// Set to `true` to recapture all six faces. It is reset to `false` when they are captured.
    pub requested: bool,
}

/// When a [`DynamicCubemap`] renders its faces. The first capture always renders all six, and is
/// repeated if pipelines were still compiling or assets were still loading.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Clone)]
pub enum CaptureMode {
    /// Once at the start, whether or not the entity is visible.
    Once,
    /// When the entity first becomes visible, and then when [requested](DynamicCubemap::requested).
    OnDemand,
    /// This number of faces per frame. Faces that contain moving meshes are updated more often.
    FacesPerFrame(u8),
    /// All six faces every frame.
    AllFaces,
}

impl Default for DynamicCubemap {
    fn default() -> Self {
        Self {
            resolution: 256,
            mode: CaptureMode::FacesPerFrame(1),
            layers: default(),
            offset: Vec3::ZERO,
            image: default(),
            requested: false,
        }
    }
}

/// A `Handle` field opts a type out of Bevy's blanket `FromTemplate`. The image has no asset path to
/// resolve, and a derived template would lose the defaults, so this opts back in.
impl Unpin for DynamicCubemap {}

impl From<CaptureMode> for DynamicCubemap {
    fn from(mode: CaptureMode) -> Self {
        Self { mode, ..default() }
    }
}

impl DynamicCubemap {
    pub(crate) fn face_size(&self) -> u32 {
        self.resolution.clamp(4, 2048).next_power_of_two()
    }
}

/// The maximum number of faces updated per frame, shared round-robin by all [`DynamicCubemap`]s.
/// First and requested captures do not count towards it. Default: 6.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Resource, Default, Clone)]
pub struct CaptureBudget(#[reflect(@1..=36_usize)] pub usize);

impl Default for CaptureBudget {
    fn default() -> Self {
        Self(6)
    }
}

/// One face to render this frame.
#[derive(Clone, Copy)]
struct FaceJob {
    probe: Entity,
    face_index: usize,
}

pub(super) fn build(app: &mut App) {
    let any_probes = || any_with_component::<DynamicCubemap>;
    app.init_resource::<CaptureBudget>()
        .init_resource::<cameras::CameraPool>()
        .init_resource::<copy::PipelinesPending>()
        .add_observer(cameras::remove_camera_from_pool)
        .add_systems(
            First,
            cameras::disable_cameras.run_if(cameras::pool_has_cameras).ambiguous_with_all(),
        )
        .add_systems(
            PostUpdate,
            (
                (
                    (schedule::invalidate_captures, cameras::despawn_cameras)
                        .run_if(is_device_replaced),
                    schedule::allocate_cubemaps,
                    schedule::schedule_faces
                        .pipe(cameras::assign_cameras)
                        .pipe(cameras::deactivate_unused_cameras),
                )
                    .chain()
                    .run_if(any_probes().or_else(cameras::pool_has_cameras))
                    .run_if(resource_exists::<Assets<Image>>)
                    .in_set(ShadeboxSystems::Capture)
                    // The last system is exclusive, but writes only the capture cameras.
                    .ambiguous_with_all(),
                cameras::move_cameras_to_probes
                    .run_if(any_probes())
                    .after(TransformSystems::Propagate)
                    .before(VisibilitySystems::UpdateFrusta)
                    .before(SimulationLightSystems::UpdateDirectionalLightCascades)
                    // It writes only the capture cameras' transforms.
                    .ambiguous_with_all(),
                (
                    shadow_cascades::share_cascades
                        .after(SimulationLightSystems::UpdateDirectionalLightCascades)
                        .before(update_directional_light_frusta),
                    shadow_cascades::reduce_cascade_resolution
                        .after(update_directional_light_frusta),
                )
                    .run_if(any_probes().and_then(resource_exists::<DirectionalLightShadowMap>)),
                (
                    cameras::exclude_probe_meshes,
                    shadow_cascades::compute_shadow_receiver_ranges
                        .run_if(shadow_cascades::any_directional_light_casts_shadows),
                )
                    .chain()
                    .run_if(any_probes())
                    .after(VisibilitySystems::CheckVisibility)
                    .before(SimulationLightSystems::CheckLightVisibility),
            ),
        );
    copy::build(app);
}
