//! Vertex displacement by waves and height maps, for any material.
//!
//! Both displace vertices along the mesh's local y axis, in local units, so a displaced mesh can be
//! translated, rotated and scaled like any other. Shadows, motion vectors and culling bounds
//! include the displacement.

mod bindings;
mod bounds;
mod defs;
mod draw_order;
mod floating;
mod height_map;
mod query;
mod standard;
mod terrain_index;
mod tracking;
mod varyings;
mod waves;

pub(crate) use bindings::{DisplacementParam, create_binding_table};
pub use defs::DisplacementKind;
pub(crate) use defs::specialize_vertex_path;
pub(crate) use floating::add_floating;
pub use floating::{Floating, FloatingPlugin, Wake};
pub(crate) use height_map::add_height_maps;
pub use height_map::{HeightField, HeightFieldError, HeightMap, HeightMapPlugin};
pub use query::{SurfacePoint, Surfaces};
pub use standard::{DisplacedStandardMaterial, DisplacedStandardPlugin};
#[cfg(feature = "egui")]
pub(crate) use tracking::find_waves_in_use;
pub(crate) use waves::add_ocean;
pub use waves::{OceanPlugin, SeaMesh, Waves};

use std::hash::Hash;

use bevy::{
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::RenderApp,
};

use crate::{
    core::{self, load_shaders},
    lighting, tint,
};

pub(crate) const VERTEX_SHADER: &str = "embedded://bevy_shadebox/displacement/vertex.wesl";

/// The source of a material's vertex displacement.
#[derive(Asset, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone)]
pub enum Displacement {
    /// No displacement.
    #[default]
    None,
    /// Ocean waves. Materials that share a handle are displaced identically. The default handle
    /// refers to the default [`Waves`]. Requires [`OceanPlugin`].
    Waves(Handle<Waves>),
    /// Terrain from a height map. Requires [`HeightMapPlugin`].
    HeightMap(HeightMap),
    /// A vertex shader that displaces vertices towards and away from the mesh's origin.
    Radial {
        /// The maximum displacement of a vertex, as a fraction of its distance from the origin.
        #[doc(alias = "max_displacement")]
        reach: f32,
    },
    /// A custom vertex shader.
    Custom {
        /// The maximum displacement of a vertex along each axis, in the mesh's local units.
        #[doc(alias = "max_displacement")]
        reach: Vec3,
    },
}

/// A material whose displacement is tracked for culling bounds and height queries.
pub trait Displaced {
    /// Returns the material's vertex displacement.
    fn displacement(&self) -> Displacement;
}

impl<B: Material + Displaced, E: MaterialExtension> Displaced for ExtendedMaterial<B, E> {
    fn displacement(&self) -> Displacement {
        self.base.displacement()
    }
}

/// Adds the material type `M`, whose vertex shader uses the shared vertex path, and keeps the
/// bounds of its meshes in step with its displacement.
pub(crate) fn add_displaced_material<M: Material + Displaced>(app: &mut App)
where
    M::Data: PartialEq + Eq + Hash + Clone,
{
    core::add_once(app, add_vertex_path);
    core::assets::report_material_changes::<M>(app);
    tracking::add_tracking::<M>(app);
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        bindings::order_textures_before_material::<M>(render_app);
        app.add_plugins(MaterialPlugin::<M>::default());
    } else {
        app.init_asset::<M>().register_type::<MeshMaterial3d<M>>();
    }
}

fn add_vertex_path(app: &mut App) {
    core::add_core(app);
    core::add_once(app, lighting::add_lighting);
    load_shaders!(
        app,
        "attributes.wesl",
        "bindings.wesl",
        "height_map.wesl",
        "io.wesl",
        "material_varyings.wesl",
        "path.wesl",
        "vertex.wesl",
        "waves.wesl",
    );
    tint::load_tint_shader(app);
    bounds::build(app);
    draw_order::build(app);
}
