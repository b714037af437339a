//! The light loop and shading terms shared by all materials, implemented mostly in the shaders.

mod light_list;
mod vertex_lights;

pub(crate) use vertex_lights::VertexLitMaterials;

use bevy::{prelude::*, render::RenderApp};

use crate::{
    bindings,
    core::{self, load_shaders},
};

pub(crate) fn add_lighting(app: &mut App) {
    core::add_once(app, bindings::add_bindings);
    load_shaders!(
        app,
        "camera.wesl",
        "gouraud.wesl",
        "light.wesl",
        "light_list.wesl",
        "lights.wesl",
        "phong.wesl",
        "shadows.wesl",
        "toon.wesl",
        "vertex_lights.wesl",
        "water.wesl",
    );
    app.init_resource::<VertexLitMaterials>();
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    light_list::build(render_app);
    vertex_lights::build(render_app);
}
