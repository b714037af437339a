//! Shows any glTF, OBJ or FBX model with any shading model.

mod controls;
mod model;
mod scene;

use std::path::PathBuf;

use bevy::{asset::AssetPath, prelude::*};
use bevy_shadebox::prelude::*;
use clap::Parser;
use harness::to_absolute_asset_path;

#[derive(Parser)]
#[command(
    about = "Shows any glTF, OBJ or FBX model with any shading model",
    after_help = controls::HELP
)]
struct Args {
    /// The model file; defaults to a built-in boat
    model: Option<PathBuf>,
    /// The shading model
    #[arg(long, default_value = "blinn")]
    shading: Shading,
    /// Show the model with Bevy's PBR in a second viewport
    #[arg(long)]
    split: bool,
    /// A panorama, strip, cross, KTX2 cubemap or directory of six faces
    #[arg(long, value_name = "FILE_OR_DIRECTORY")]
    environment: Option<PathBuf>,
    /// A base colour map that replaces the model's materials
    #[arg(long, value_name = "FILE")]
    diffuse: Option<PathBuf>,
    /// A tangent-space normal map
    #[arg(long, value_name = "FILE")]
    normal_map: Option<PathBuf>,
    /// An object-space normal map
    #[arg(long, value_name = "FILE", conflicts_with = "normal_map")]
    object_normal_map: Option<PathBuf>,
    /// A map of the specular exponent, from 0 to 255
    #[arg(long, value_name = "FILE")]
    specular: Option<PathBuf>,
    #[command(flatten)]
    output: harness::OutputArgs,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
enum Shading {
    Pbr,
    Phong,
    Blinn,
    Gouraud,
    Flat,
    Toon,
    Normals,
    Mirror,
    Glass,
}

impl Shading {
    fn restyle(self) -> Option<Restyle> {
        Some(match self {
            Self::Pbr => return None,
            Self::Phong => Restyle::Phong(HighlightModel::Phong),
            Self::Blinn => Restyle::phong(),
            Self::Gouraud => Restyle::Gouraud,
            Self::Flat => Restyle::Flat,
            Self::Toon => Restyle::toon(),
            Self::Normals => Restyle::Debug(DebugView::Normal),
            Self::Mirror => Restyle::Fresnel(FresnelMaterial::mirror()),
            Self::Glass => Restyle::Fresnel(FresnelMaterial::glass()),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Model {
    File(AssetPath<'static>),
    Sphere,
    Torus,
    Cube,
}

/// The selected model, environment and shading model, and whether the view is split.
#[derive(Resource, Clone, PartialEq)]
struct ViewerSettings {
    model: Model,
    environment: Option<AssetPath<'static>>,
    shading: Shading,
    split: bool,
}

/// A material from the command line, which replaces the model's materials.
#[derive(Resource)]
struct MaterialOverride(Option<Handle<PhongMaterial>>);

impl Args {
    fn create_material_override(&self, world: &mut World) -> MaterialOverride {
        let normal_map_path = self.normal_map.as_ref().or(self.object_normal_map.as_ref());
        let paths = [self.diffuse.as_ref(), normal_map_path, self.specular.as_ref()];
        let [color_texture, normal_texture, exponent_map] =
            paths.map(|path| Some(world.load_asset(to_absolute_asset_path(path?))));
        let normal_kind =
            if self.object_normal_map.is_some() { NormalKind::Object } else { NormalKind::Tangent };
        let material = PhongMaterial {
            surface: Surface {
                color_texture,
                normal_texture,
                normal_kind,
                sides: Sides::Both,
                ..default()
            },
            highlight: exponent_map.map_or_default(Highlight::from_exponent_map),
            ..default()
        };
        MaterialOverride(paths.iter().any(Option::is_some).then(|| world.add_asset(material)))
    }
}

fn main() -> AppExit {
    let args = Args::parse();
    // A user's model is clearest on a plain background, unless its material is reflective.
    let needs_skybox =
        args.model.is_none() || matches!(args.shading, Shading::Mirror | Shading::Glass);
    let settings = ViewerSettings {
        model: Model::File(args.model.as_deref().map_or("boat.glb".into(), to_absolute_asset_path)),
        environment: args
            .environment
            .as_deref()
            .map(to_absolute_asset_path)
            .or(needs_skybox.then(|| "dusk.jpg".into())),
        shading: args.shading,
        split: args.split,
    };
    args.output.clone().run("viewer", |app| {
        app.add_plugins((ShadeboxPlugins, scene::plugin, model::plugin)).insert_resource(settings);
        if args.output.is_interactive() {
            app.add_plugins((PanelPlugin, controls::plugin));
        }
        app.add_systems(PreStartup, move |world: &mut World| {
            let material_override = args.create_material_override(world);
            world.insert_resource(material_override);
            world.spawn((model::ModelRoot, Transform::default(), Visibility::default()));
        });
    })
}
