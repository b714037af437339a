//! "Copy as Rust" emits the same expression that constructed a value, so its output compiles.

use bevy::prelude::*;
use bevy_shadebox::{panel::to_rust, prelude::*};

use crate::support::TestApp;

macro_rules! assert_reproduces {
    ($($code:tt)*) => {
        let normalize_code = |code: &str| {
            code.split_whitespace().collect::<String>().replace(",}", "}").replace(",]", "]")
        };
        assert_eq!(normalize_code(&to_rust(&$($code)*)), normalize_code(stringify!($($code)*)));
    };
}

#[test]
fn to_rust_round_trips_source_expressions() {
    let app = TestApp::new();
    let assets = app.world().resource::<AssetServer>();
    assert_reproduces!(PhongMaterial::default());
    assert_reproduces!(ToonMaterial {
        surface: Surface {
            color: Color::srgb(1.0, 0.5, 0.25),
            color_texture: Some(assets.load("maps/wood.png")),
            emissive: LinearRgba::new(2.0, 0.0, 0.0, 1.0),
            tiling: Vec2::new(3.0, 1e-7),
            alpha_mode: AlphaMode::Mask(0.3),
            debug_view: Some(DebugView::Depth { range: 9.0 }),
            ..default()
        },
        highlight: Highlight::default(),
        bands: Bands::Steps(vec![(0.1, 0.5), (0.6, 1.0)]),
        shadow_tint: Color::linear_rgba(0.0, 0.0, 0.2, 0.5),
        displacement: Displacement::HeightMap(HeightMap {
            heights: assets.load("bay.png"),
            cells: 64,
            ..default()
        }),
        ..default()
    });
    assert_reproduces!(FresnelMaterial {
        environment: Environment {
            brightness: Some(900.0),
            rotation: Quat::from_xyzw(0.0, 1.0, 0.0, 0.0),
            ..default()
        },
        reflectivity: Reflectivity::Schlick(0.04),
        ..default()
    });
    assert_reproduces!(PlanetMaterial {
        shape: PlanetShape { seed: 7, landform: Landform::Marble { moon: 0.5 }, ..default() },
        displace: true,
        ..default()
    });
    assert_reproduces!(Waves { direction: Dir2::from_xy_unchecked(0.0, -1.0), ..default() });
    assert_reproduces!(Focus { target: FocusTarget::Entity(Entity::PLACEHOLDER), ..default() });
    assert_reproduces!(Glow { combine: GlowCombine::Classic, ..default() });
    assert_reproduces!(ShadowRig { subject: Subject::Sphere(4.0), ..default() });
    assert_reproduces!(Restyle::Toon(ToonMaterial::default()));
    assert_reproduces!(DynamicCubemap {
        mode: CaptureMode::FacesPerFrame(2),
        layers: bevy::camera::visibility::RenderLayers::from_layers(&[0, 2]),
        ..default()
    });
}
