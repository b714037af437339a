//! Inverted-hull outlines: each mesh is drawn again, slightly extruded and with only back faces.

use bevy::{
    asset::embedded_asset,
    light::NotShadowCaster,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_shadebox::prelude::*;

const OUTLINE_COLOR: Color = Color::srgb(0.08, 0.06, 0.1);

/// Outlines the rigid meshes of this entity and its descendants.
#[derive(Component)]
pub struct Outlined;

type OutlineMaterial = ExtendedMaterial<PhongMaterial, Hull>;

#[derive(Asset, AsBindGroup, Reflect, Clone)]
struct Hull {}

impl MaterialExtension for Hull {
    fn vertex_shader() -> ShaderRef {
        "embedded://toon/outline.wesl".into()
    }

    fn enable_prepass() -> bool {
        false
    }
}

pub fn plugin(app: &mut App) {
    embedded_asset!(app, "examples/toon", "outline.wesl");
    app.add_plugins(ShadeboxMaterialPlugin::<OutlineMaterial>::default())
        .add_systems(Update, spawn_outline_hulls);
}

fn spawn_outline_hulls(
    mut commands: Commands,
    meshes: Query<(Entity, &Mesh3d), Added<MeshMaterial3d<ToonMaterial>>>,
    (parents, outlined): (Query<&ChildOf>, Query<(), With<Outlined>>),
    mut materials: ResMut<Assets<OutlineMaterial>>,
    mut outline_material: Local<Option<Handle<OutlineMaterial>>>,
) {
    let outline_material = outline_material.get_or_insert_with(|| {
        let surface = Surface {
            emissive: OUTLINE_COLOR.into(),
            ambient_only: true,
            sides: Sides::Back,
            ..Color::BLACK.into()
        };
        let base = PhongMaterial { surface, ..default() };
        materials.add(OutlineMaterial { base, extension: Hull {} })
    });
    for (entity, mesh) in &meshes {
        if parents
            .iter_ancestors(entity)
            .chain([entity])
            .any(|ancestor| outlined.contains(ancestor))
        {
            let hull = (mesh.clone(), MeshMaterial3d(outline_material.clone()), NotShadowCaster);
            commands.spawn((hull, ChildOf(entity)));
        }
    }
}
