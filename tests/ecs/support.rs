use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use bevy::{
    asset::{AssetMetaCheck, LoadState},
    camera::visibility::VisibilityPlugin,
    ecs::message::MessageCursor,
    mesh::MeshPlugin,
    prelude::*,
    scene::ScenePlugin,
    time::TimeUpdateStrategy,
    world_serialization::WorldSerializationPlugin,
};
use bevy_shadebox::prelude::*;
use tempfile::TempDir;

/// An app with no renderer, and a temporary directory for its assets.
#[derive(Deref, DerefMut)]
pub struct TestApp {
    #[deref]
    pub app: App,
    temp_directory: TempDir,
}

impl TestApp {
    pub fn new() -> Self {
        Self::from_asset_directory(None)
    }

    /// Reads assets from `directory` in the public corpus.
    pub fn from_corpus(directory: &str) -> (Self, PathBuf) {
        let directory =
            PathBuf::from(std::env::var_os("SHADEBOX_CORPUS").expect("SHADEBOX_CORPUS is set"))
                .join(directory);
        (Self::from_asset_directory(Some(&directory)), directory)
    }

    /// Reads assets from `tests/fixtures`.
    pub fn from_fixtures() -> Self {
        Self::from_asset_directory(Some(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"),
        ))
    }

    fn from_asset_directory(asset_directory: Option<&Path>) -> Self {
        let temp_directory = TempDir::new().unwrap();
        let file_path = asset_directory.unwrap_or(temp_directory.path()).to_str().unwrap().into();
        let mut app = App::new();
        app.add_plugins((
            MinimalPlugins,
            AssetPlugin { file_path, meta_check: AssetMetaCheck::Never, ..default() },
        ))
        .add_plugins((
            TransformPlugin,
            MeshPlugin,
            VisibilityPlugin,
            WorldSerializationPlugin,
            ScenePlugin,
        ))
        .init_asset::<Image>()
        .register_asset_reflect::<Image>()
        .init_asset::<StandardMaterial>()
        .register_asset_reflect::<StandardMaterial>()
        .register_type::<MeshMaterial3d<StandardMaterial>>()
        .add_plugins(ShadeboxPlugins);
        app.finish();
        app.cleanup();
        let mut test_app = Self { app, temp_directory };
        test_app.step(0.0);
        test_app
    }

    pub fn step(&mut self, seconds: f64) {
        self.app
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)))
            .update();
    }

    /// Runs zero-duration frames until `is_done` returns true. Panics after a 120 s timeout.
    pub fn wait_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "wait_until timed out after 120 s");
            self.step(0.0);
        }
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn entity_mut(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    #[track_caller]
    pub fn get_component<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    #[track_caller]
    pub fn get_component_mut<C: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> &mut C {
        self.world_mut().get_mut::<C>(entity).unwrap().into_inner()
    }

    pub fn add_asset<A: Asset>(&mut self, asset: A) -> Handle<A> {
        self.world_mut().add_asset(asset)
    }

    pub fn get_assets<A: Asset>(&self) -> &Assets<A> {
        self.world().resource()
    }

    /// Returns a cursor that reads the asset events written from now on.
    pub fn create_event_cursor<A: Asset>(&self) -> MessageCursor<AssetEvent<A>> {
        self.world().resource::<Messages<AssetEvent<A>>>().get_cursor_current()
    }

    pub fn edit_asset<A: Asset>(&mut self, id: impl Into<AssetId<A>>, edit: impl FnOnce(&mut A)) {
        edit(&mut self.world_mut().resource_mut::<Assets<A>>().get_mut(id).unwrap());
    }

    pub fn spawn_mesh<M: Material>(&mut self, mesh: impl Into<Mesh>, material: M) -> Entity {
        let components = (
            Mesh3d(self.add_asset(mesh.into())),
            MeshMaterial3d(self.add_asset(material)),
            Visibility::default(),
        );
        self.spawn(components)
    }

    /// Creates the parent directories of the asset `name`, and returns its file path.
    pub fn prepare_file_path(&self, name: &str) -> PathBuf {
        let path = self.temp_directory.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write_file(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.prepare_file_path(name), bytes).unwrap();
    }

    /// Returns `handle` once its asset has loaded, or the load error message that a user would see.
    pub fn wait_for_asset<A: Asset>(&mut self, handle: Handle<A>) -> Result<Handle<A>, String> {
        let asset_server = self.world().resource::<AssetServer>().clone();
        self.wait_until(|_| {
            asset_server.is_loaded(&handle) || asset_server.load_state(&handle).is_failed()
        });
        match asset_server.load_state(&handle) {
            LoadState::Failed(error) => Err(error.to_string()),
            _ => Ok(handle),
        }
    }

    pub fn load_asset<A: Asset>(&mut self, name: &str) -> Result<Handle<A>, String> {
        let handle = self.world().load_asset(name.to_owned());
        self.wait_for_asset(handle)
    }

    /// Asserts that missing, empty, corrupt and oversized files each fail to load, with an error
    /// that includes the file name and the cause.
    pub fn assert_rejects_invalid_files(
        &mut self,
        extension: &str,
        corrupt_file_cause: &str,
        get_load_error: impl Fn(&mut Self, &str) -> Option<String>,
    ) {
        self.write_file(&format!("empty.{extension}"), []);
        self.write_file(
            &format!("corrupt.{extension}"),
            (0..5000).map(|i| (i * i % 251) as u8).collect::<Vec<_>>(),
        );
        std::fs::File::create(self.prepare_file_path(&format!("huge.{extension}")))
            .unwrap()
            .set_len(3 << 30)
            .unwrap();
        for (stem, cause) in [
            ("missing", "not found"),
            ("empty", "is empty"),
            ("corrupt", corrupt_file_cause),
            ("huge", "larger than the limit"),
        ] {
            let name = format!("{stem}.{extension}");
            let error = get_load_error(self, &name)
                .unwrap_or_else(|| panic!("expected {name} to fail to load"));
            assert!(error.contains(&name) && error.contains(cause), "{error}");
        }
    }
}

/// A deterministic `proptest!` configuration that runs `cases` cases.
pub fn create_proptest_config(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..default()
    }
}

pub fn generate_sine(hz: f32, sample_rate: u32, seconds: f32) -> impl Iterator<Item = f32> + Clone {
    (0..(seconds * sample_rate as f32) as u32).map(move |i| {
        (std::f64::consts::TAU * f64::from(hz) * f64::from(i) / f64::from(sample_rate)).sin() as f32
    })
}

pub fn find_loudest_band(spectrum: &Spectrum) -> usize {
    (0..spectrum.bands().len())
        .max_by(|&a, &b| spectrum.bands()[a].total_cmp(&spectrum.bands()[b]))
        .unwrap()
}
