//! Terrain from a grid of heights.

mod field;
mod loader;
mod texture;

pub use field::{HeightField, HeightFieldError};
pub(super) use texture::GpuHeightField;

use bevy::{
    prelude::*,
    render::{RenderApp, render_asset::RenderAssetPlugin},
};

use crate::core;

/// A [`HeightField`] mapped onto a mesh, centred on the mesh's origin.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_shadebox::prelude::*;
/// # fn setup(mut commands: Commands, assets: Res<AssetServer>, mut meshes: ResMut<Assets<Mesh>>,
/// #     mut materials: ResMut<Assets<TerrainMaterial>>) {
/// let island = HeightMap::new(assets.load("island.png"), Vec3::new(200.0, 30.0, 200.0));
/// commands.spawn((
///     Mesh3d(meshes.add(island.mesh())),
///     MeshMaterial3d(materials.add(TerrainMaterial::from(island))),
/// ));
/// # }
/// ```
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct HeightMap {
    /// The height field. The material is not drawn until it has loaded.
    pub heights: Handle<HeightField>,
    /// The map's width along x, the height of a field value of 1 (white), and the map's depth along
    /// z, in the mesh's local units. Default: 100 by 20 by 100.
    pub size: Vec3,
    /// The mesh's cell count along each edge. Normals are computed across one cell or one texel,
    /// whichever is wider, so that they match the rendered geometry. Default: 256.
    #[doc(alias = "cell_count")]
    pub cells: u32,
}

impl Default for HeightMap {
    fn default() -> Self {
        Self::new(default(), Vec3::new(100.0, 20.0, 100.0))
    }
}

impl HeightMap {
    /// Creates a map that scales `heights` to the given [`size`](Self::size).
    pub fn new(heights: Handle<HeightField>, size: Vec3) -> Self {
        Self { heights, size, cells: 256 }
    }

    /// Creates a flat grid mesh with the map's width, depth and cell count.
    pub fn mesh(&self) -> Mesh {
        Plane3d::default()
            .mesh()
            .size(self.size.x, self.size.z)
            .subdivisions(self.cells.max(1) - 1)
            .build()
    }

    /// Computes the offset in each direction of the central differences that give the slope.
    pub(super) fn compute_slope_step(&self, field_size: UVec2) -> Vec2 {
        self.size.xz() / (field_size - 1).min(UVec2::splat(self.cells)).max(UVec2::ONE).as_vec2()
    }

    /// Returns the height at `point` and its derivatives along x and z. This is the CPU reference
    /// implementation of `height_map.wesl`.
    pub(super) fn sample_height_and_slope(&self, field: &HeightField, point: Vec2) -> (f32, Vec2) {
        let sample_height =
            |x, z| self.size.y * field.sample(Vec2::new(x, z) / self.size.xz() + 0.5);
        let step = self.compute_slope_step(field.size());
        let low = (point - step).max(-0.5 * self.size.xz());
        let high = (point + step).min(0.5 * self.size.xz());
        let height_delta = Vec2::new(
            sample_height(high.x, point.y) - sample_height(low.x, point.y),
            sample_height(point.x, high.y) - sample_height(point.x, low.y),
        );
        (sample_height(point.x, point.y), height_delta / (high - low).max(step))
    }
}

/// Loads [`HeightField`]s, for [`Displacement::HeightMap`](super::Displacement::HeightMap) under
/// any material. `TerrainPlugin` and `WavePlugin` include it.
#[derive(Default)]
pub struct HeightMapPlugin;

impl Plugin for HeightMapPlugin {
    fn build(&self, app: &mut App) {
        core::add_once(app, add_height_maps);
    }
}

pub(crate) fn add_height_maps(app: &mut App) {
    core::add_core(app);
    app.init_asset::<HeightField>().register_asset_loader(loader::HeightFieldLoader);
    let flat_field =
        HeightField::from_fn(UVec2::ONE, |_| 0.0).expect("a 1×1 field of height 0 is valid");
    app.world_mut()
        .resource_mut::<Assets<HeightField>>()
        .insert(AssetId::default(), flat_field)
        .expect("the default asset ID has no generation to expire");
    super::terrain_index::build(app);
    if app.get_sub_app(RenderApp).is_some() {
        app.add_plugins(RenderAssetPlugin::<GpuHeightField>::default());
    }
}
