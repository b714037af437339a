//! A render fixture that all tests share sequentially, so that each shader compiles only once.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{LazyLock, mpsc},
    time::Duration,
};

use bevy::{
    app::Plugins,
    asset::{RenderAssetUsages, uuid_handle},
    camera::{Exposure, Hdr, ScalingMode},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    image::ImageSampler,
    light::{DirectionalLightShadowMap, PointLightShadowMap, cluster::ClusterConfig},
    pbr::DefaultOpaqueRendererMethod,
    prelude::*,
    render::render_resource::*,
    shader::ShaderRef,
};
use bevy_shadebox::{cubemap::CaptureCamera, prelude::*};
use harness::{CapturedImage, Offscreen};

pub const FRAME_DURATION: Duration = Duration::from_millis(20);

pub struct RenderFixture {
    pub offscreen: Offscreen,
}

type Job = Box<dyn FnOnce(&mut Option<RenderFixture>) + Send>;

/// Runs `test` on the shared fixture after clearing it. Any logged error fails the test.
pub fn run_render_test(test: impl FnOnce(&mut RenderFixture) + Send + 'static) {
    // An `App` cannot move between threads, so tests are sent to the worker thread that owns it.
    static JOB_SENDER: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| {
        let (job_sender, job_receiver) = mpsc::channel::<Job>();
        std::thread::spawn(move || {
            let mut fixture = None;
            job_receiver.into_iter().for_each(|job| job(&mut fixture));
        });
        job_sender
    });
    let (result_sender, result_receiver) = mpsc::channel();
    let job = move |slot: &mut Option<RenderFixture>| {
        let result = catch_unwind(AssertUnwindSafe(|| {
            let mut fixture = slot.take().unwrap_or_else(RenderFixture::new);
            fixture.clear();
            test(&mut fixture);
            *slot = Some(fixture);
        }));
        harness::take_errors();
        result_sender.send(result).unwrap();
    };
    JOB_SENDER.send(Box::new(job)).unwrap();
    // The worker thread's output is captured by the test that spawned it, so print the panic
    // message again on this test's thread.
    if let Err(payload) = result_receiver.recv().unwrap() {
        payload.downcast_ref::<String>().inspect(|message| eprintln!("{message}"));
        resume_unwind(payload);
    }
}

/// A material whose fragment shader is the last one passed to [`RenderFixture::set_test_shader`].
#[derive(Asset, AsBindGroup, TypePath, Clone, Default)]
pub struct TestShaderMaterial {
    #[texture(0, filterable = false)]
    pub first_texture: Option<Handle<Image>>,
    #[texture(1, filterable = false)]
    pub second_texture: Option<Handle<Image>>,
    pub alpha_mode: AlphaMode,
}

const TEST_SHADER_HANDLE: Handle<Shader> = uuid_handle!("6f1d0c58-52a4-4e0c-9d53-0d1f3c7b9a11");

impl Material for TestShaderMaterial {
    fn fragment_shader() -> ShaderRef {
        TEST_SHADER_HANDLE.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        self.alpha_mode
    }
}

impl RenderFixture {
    pub fn new() -> Self {
        Self::from_extra_plugin(MaterialPlugin::<TestShaderMaterial>::default())
    }

    pub fn from_extra_plugin(plugin: impl Plugin) -> Self {
        Self::from_plugins((ShadeboxPlugins, plugin))
    }

    pub fn from_plugins<M>(plugins: impl Plugins<M>) -> Self {
        let mut app = harness::create_headless_app();
        app.add_plugins(plugins);
        Self::from_app(app)
    }

    pub fn from_app(app: App) -> Self {
        Self { offscreen: Offscreen::new(app, UVec2::ONE, TextureFormat::Rgba16Float) }
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.offscreen.app.world_mut()
    }

    /// Resets the fixture to an empty, unlit scene with a black clear colour and a 64×64 target.
    pub fn clear(&mut self) {
        let world = self.world_mut();
        let mut roots = world.query_filtered::<Entity, (
            Or<(With<Transform>, With<Spectrum>)>,
            Without<ChildOf>,
            Without<CaptureCamera>,
        )>();
        for root in roots.iter(world).collect::<Vec<_>>() {
            world.despawn(root);
        }
        world.insert_resource(ClearColor(Color::BLACK));
        world.insert_resource(DirectionalLightShadowMap { size: 512 });
        world.insert_resource(PointLightShadowMap { size: 512 });
        world.insert_resource(DefaultOpaqueRendererMethod::forward());
        self.set_ambient_light(0.0);
        self.resize(64, 64);
        self.step_frame();
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.offscreen.resize(UVec2::new(width, height), TextureFormat::Rgba16Float);
    }

    /// Sets the ambient light so that a white surface renders as `level`.
    pub fn set_ambient_light(&mut self, level: f32) {
        self.world_mut().insert_resource(GlobalAmbientLight {
            brightness: level / get_default_exposure(),
            ..default()
        });
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn entity_mut(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn add_asset<A: Asset>(&mut self, asset: A) -> Handle<A> {
        self.world_mut().add_asset(asset)
    }

    /// Spawns an HDR camera that outputs the fragment shaders' values unmodified.
    pub fn spawn_camera(&mut self, transform: Transform) -> Entity {
        self.spawn((
            Camera3d::default(),
            Hdr,
            Msaa::Off,
            Tonemapping::None,
            DebandDither::Disabled,
            transform,
        ))
    }

    /// Spawns a camera that faces −z and views a square of side `view_size` centred on the origin.
    pub fn spawn_orthographic_camera(&mut self, view_size: f32) -> Entity {
        let camera = self.spawn_camera(Transform::from_xyz(0.0, 0.0, 5.0));
        self.entity_mut(camera).insert(create_orthographic_projection(Vec2::splat(view_size))).id()
    }

    pub fn spawn_mesh<M: Material>(
        &mut self,
        mesh: impl Into<Mesh>,
        material: M,
        transform: Transform,
    ) -> Entity {
        let components =
            (Mesh3d(self.add_asset(mesh.into())), MeshMaterial3d(self.add_asset(material)));
        self.spawn((components, transform))
    }

    /// Spawns a directional light under which a white surface that faces `to_light` renders as 1.
    pub fn spawn_directional_light(&mut self, to_light: Vec3, casts_shadows: bool) -> Entity {
        let light = DirectionalLight {
            illuminance: std::f32::consts::PI / get_default_exposure(),
            shadow_maps_enabled: casts_shadows,
            ..default()
        };
        let cascade_config = bevy::light::CascadeShadowConfigBuilder {
            num_cascades: 1,
            maximum_distance: 16.0,
            ..default()
        }
        .build();
        self.spawn((light, cascade_config, look_at_origin_from(to_light)))
    }

    /// Creates an `Rgba16Float` texture with nearest-neighbour sampling.
    pub fn create_texture(
        &mut self,
        size: [u32; 2],
        compute_texel: impl FnMut(UVec2) -> Vec4,
    ) -> Handle<Image> {
        let texels: Vec<_> = (0..size[0] * size[1])
            .map(|i| UVec2::new(i % size[0], i / size[0]))
            .map(compute_texel)
            .collect();
        let bytes = texels
            .iter()
            .flat_map(|texel| texel.to_array())
            .flat_map(|value| half::f16::from_f32(value).to_le_bytes());
        self.add_asset(create_image(size, bytes.collect(), TextureFormat::Rgba16Float))
    }

    pub fn set_test_shader(&mut self, wesl: &str) {
        self.set_shader(&TEST_SHADER_HANDLE, wesl);
    }

    pub fn set_shader(&mut self, handle: &Handle<Shader>, wesl: &str) {
        let Handle::Uuid(uuid, _) = handle else { panic!("`handle` must be a UUID handle") };
        let shader = Shader::from_wesl(wesl.to_owned(), format!("test_{}.wesl", uuid.simple()));
        self.world_mut().resource_mut::<Assets<Shader>>().insert(handle, shader).unwrap();
    }

    pub fn step_frame(&mut self) {
        self.offscreen.step(FRAME_DURATION).unwrap_or_else(|error| panic!("{error}"));
    }

    /// Waits until the renderer is ready and returns the image, without advancing the clock.
    pub fn capture_frame(&mut self) -> CapturedImage {
        self.offscreen.wait_until_ready().unwrap_or_else(|error| panic!("{error}"));
        self.offscreen.read_image()
    }

    /// Returns a function that maps a pixel to the world-space ray of `camera` through its centre.
    pub fn create_ray_generator(&mut self, camera: Entity) -> impl Fn(UVec2) -> Ray3d + use<> {
        let entity = self.entity_mut(camera);
        let (camera, transform) =
            (entity.get::<Camera>().unwrap().clone(), *entity.get::<GlobalTransform>().unwrap());
        move |pixel| camera.viewport_to_world(&transform, pixel.as_vec2() + 0.5).unwrap()
    }
}

pub fn get_default_exposure() -> f32 {
    Exposure::default().exposure()
}

pub fn create_image([width, height]: [u32; 2], bytes: Vec<u8>, format: TextureFormat) -> Image {
    let size = Extent3d { width, height, depth_or_array_layers: 1 };
    Image {
        sampler: ImageSampler::nearest(),
        ..Image::new(size, TextureDimension::D2, bytes, format, RenderAssetUsages::default())
    }
}

pub fn create_orthographic_projection(area: Vec2) -> Projection {
    OrthographicProjection {
        scaling_mode: ScalingMode::Fixed { width: area.x, height: area.y },
        ..OrthographicProjection::default_3d()
    }
    .into()
}

/// Returns a 6×6×6 cluster grid. Under WebGL2's limits, a few lights with a large range overflow
/// the light index lists of Bevy's default clusters.
pub fn create_coarse_cluster_config() -> ClusterConfig {
    ClusterConfig::XYZ { dimensions: UVec3::splat(6), z_config: default(), dynamic_resizing: false }
}

/// Returns a transform at `position` that faces the origin.
pub fn look_at_origin_from(position: Vec3) -> Transform {
    Transform::from_translation(position)
        .looking_at(Vec3::ZERO, if position.xz() == Vec2::ZERO { Vec3::NEG_Z } else { Vec3::Y })
}

/// Creates a material that renders as `color` regardless of the lighting.
pub fn create_emissive_material(color: Vec3) -> PhongMaterial {
    PhongMaterial {
        surface: Surface {
            emissive: LinearRgba::from_vec3(color),
            ambient_only: true,
            ..Color::BLACK.into()
        },
        ..default()
    }
}

/// Returns the largest per-channel difference between `a` and `b` in 8-bit sRGB levels.
pub fn max_srgb_difference(a: Vec3, b: Vec3) -> f32 {
    let encode = |color: Vec3| Srgba::from(LinearRgba::from_vec3(color)).to_vec3();
    if a.is_finite() && b.is_finite() {
        255.0 * (encode(a) - encode(b)).abs().max_element()
    } else {
        f32::MAX
    }
}

/// Returns the fraction of pixels that differ by more than `tolerance` 8-bit sRGB levels.
pub fn differing_pixel_fraction(a: &CapturedImage, b: &CapturedImage, tolerance: f32) -> f32 {
    a.iter()
        .zip(b.iter())
        .filter(|((_, a), (_, b))| max_srgb_difference(*a, *b) > tolerance)
        .count() as f32
        / a.pixels.len() as f32
}

pub fn compute_mean_color(image: &CapturedImage) -> Vec3 {
    image.iter().map(|(_, color)| color.as_dvec3()).sum::<bevy::math::DVec3>().as_vec3()
        / image.pixels.len() as f32
}

/// Returns the number of pixels that satisfy `predicate` in both images divided by the number that
/// satisfy it in either. Panics unless the union has more than 40 pixels and covers less than 90%
/// of the image.
#[track_caller]
pub fn intersection_over_union(
    a: &CapturedImage,
    b: &CapturedImage,
    predicate: impl Fn(Vec3) -> bool,
) -> f32 {
    let pairs = a.iter().zip(b.iter()).map(|((_, a), (_, b))| (predicate(a), predicate(b)));
    let union_count = pairs.clone().filter(|&(a, b)| a || b).count();
    assert!(
        union_count > 40 && union_count < a.pixels.len() * 9 / 10,
        "union of {union_count} pixels must be more than 40 pixels and less than 90% of the image"
    );
    pairs.filter(|&(a, b)| a && b).count() as f32 / union_count as f32
}

/// Asserts that every pixel for which `expected` returns a colour is within `tolerance` 8-bit sRGB
/// levels of that colour, and that more than 1/8 of the pixels are checked.
#[track_caller]
pub fn assert_pixels_match(
    label: impl std::fmt::Debug,
    image: &CapturedImage,
    tolerance: f32,
    expected: impl Fn(UVec2) -> Option<Vec3>,
) {
    let mut checked_count = 0;
    for (pixel, color, expected) in
        image.iter().filter_map(|(pixel, color)| Some((pixel, color, expected(pixel)?)))
    {
        assert!(
            max_srgb_difference(color, expected) <= tolerance,
            "{label:?}: pixel {pixel} is {color}, expected {expected}"
        );
        checked_count += 1;
    }
    assert!(
        checked_count > image.pixels.len() / 8,
        "{label:?}: only {checked_count} pixels were checked"
    );
}
