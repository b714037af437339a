//! A complete material, contour lines, as the target of a `Restyle`.

use bevy::{asset::embedded_asset, prelude::*};
use bevy_shadebox::{impl_material, prelude::*, surface::ShadeboxMaterial};

#[derive(Asset, TypePath, Clone, Default)]
struct ContourMaterial {
    surface: Surface,
    highlight: Highlight,
    line_color: LinearRgba,
    lines_per_unit: f32,
}

impl ShadeboxMaterial for ContourMaterial {
    const FRAGMENT_SHADER: &str = "embedded://custom_material/contours.wesl";
    const PARAMETER_COUNT: usize = 1;

    fn write_parameters(&self, parameters: &mut [Vec4]) {
        parameters[0] = self.line_color.to_vec3().extend(self.lines_per_unit);
    }
}

impl_material!(ContourMaterial);

fn main() -> AppExit {
    harness::OutputArgs::from_args("A complete custom material").run("custom_material", |app| {
        embedded_asset!(app, "examples/custom_material", "contours.wesl");
        app.add_plugins((ShadeboxPlugins, ShadeboxMaterialPlugin::<ContourMaterial>::default()))
            .add_systems(Startup, setup_scene);
    })
}

fn setup_scene(mut commands: Commands, assets: Res<AssetServer>) {
    let line_color = LinearRgba::rgb(0.01, 0.02, 0.06);
    let template = assets.add(ContourMaterial { line_color, lines_per_unit: 5.0, ..default() });
    let boat = assets.load(GltfAssetLabel::Scene(0).from_asset("boat.glb"));
    commands.spawn((WorldAssetRoot(boat), Restyle::material(template)));
    commands.spawn(ShadowRig { subject: Subject::Sphere(6.0), ..default() });
    let view = Transform::from_xyz(11.0, 5.0, 7.0).looking_at(3.0 * Vec3::Y, Vec3::Y);
    commands.spawn((Camera3d::default(), view));
}
