//! Per-entity colour changes that copy no material and break no batch.

mod table;
mod tags;

pub(crate) use tags::Tintable;

use bevy::{
    prelude::*,
    render::{ExtractSchedule, RenderApp},
};

use crate::{
    bindings,
    core::{self, ShadeboxSystems, load_shaders},
};

/// Multiplies the colour of an entity and its descendants, and adds light to it.
///
/// It applies to meshes with any material of this crate, or one built on it. The tint on a mesh or
/// its nearest ancestor takes precedence. At most 65,536 entities can have one at a time.
///
/// While a mesh is tinted, its `MeshTag` is a value from `0xB7E1_0000` to `0xB7E1_FFFF`, and its own
/// tag is restored afterwards. Tags outside that range tint nothing.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_shadebox::prelude::*;
/// # fn hit(mut commands: Commands, fox: Entity) {
/// commands.entity(fox).insert(InstanceTint::flash(Color::WHITE));
/// # }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default, Clone)]
pub struct InstanceTint {
    /// Multiplies the lit colour. Its alpha multiplies the opacity of blended materials. Default:
    /// white.
    pub color: Color,
    /// The light added after the multiplication, in display units. Default: black.
    pub emissive: LinearRgba,
    /// The time in which `emissive` fades to black, in seconds. The fade restarts when the
    /// component is inserted, or when either value changes. Default: `None`, for no fade.
    pub flash_seconds: Option<f32>,
}

impl Default for InstanceTint {
    fn default() -> Self {
        Color::WHITE.into()
    }
}

impl From<Color> for InstanceTint {
    fn from(color: Color) -> Self {
        Self { color, emissive: LinearRgba::BLACK, flash_seconds: None }
    }
}

impl InstanceTint {
    /// A flash of `color` that fades in 0.2 seconds.
    pub fn flash(color: Color) -> Self {
        Self { emissive: color.into(), flash_seconds: Some(0.2), ..default() }
    }
}

/// Adds [`InstanceTint`].
#[derive(Default)]
pub struct InstanceTintPlugin;

impl Plugin for InstanceTintPlugin {
    fn build(&self, app: &mut App) {
        core::add_once(app, bindings::add_bindings);
        let is_in_use = core::hierarchy::any_with_either::<InstanceTint, tags::ReplacedTag>;
        app.init_resource::<table::TintTable>()
            .add_observer(table::start_tint)
            .add_observer(table::remove_slot)
            .add_observer(table::free_slot)
            .add_systems(
                PostUpdate,
                (table::update_table, tags::update_tags)
                    .run_if(is_in_use)
                    .in_set(ShadeboxSystems::Materials),
            );
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            render_app.add_systems(ExtractSchedule, table::extract_table);
        }
    }
}

/// Every material imports the shader module, with or without the plugin.
pub(crate) fn load_tint_shader(app: &mut App) {
    load_shaders!(app, "tint.wesl");
}
