//! The values in `fixtures/scenes-v1/catalog.scn.ron`: every material, and every reflected type that
//! the other scenes lack, with no field at its default.

// `..default()` keeps these literals valid when a later release adds a field.
#![allow(clippy::needless_update)]

use bevy::{math::Affine2, prelude::*};
use bevy_shadebox::{cubemap::CaptureBudget, prelude::*};

/// A scene holds no assets, so this component carries them by value.
#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component)]
#[type_path = "compatibility"]
pub struct Catalog {
    pub phong: PhongMaterial,
    pub gouraud: GouraudMaterial,
    pub toon: ToonMaterial,
    pub fresnel: FresnelMaterial,
    pub wave: WaveMaterial,
    pub terrain: TerrainMaterial,
    pub planet: PlanetMaterial,
    pub waves: Waves,
    pub budget: CaptureBudget,
    pub displacements: Vec<Displacement>,
    pub bands: Vec<Bands>,
    pub landforms: Vec<Landform>,
    pub debug_views: Vec<DebugView>,
    pub restyles: Vec<Restyle>,
    pub capture_modes: Vec<CaptureMode>,
    pub focus_target: FocusTarget,
    pub glow_combine: GlowCombine,
    pub subject: Subject,
}

pub fn create_catalog(assets: &AssetServer) -> Catalog {
    let load_image = |path: &'static str| Some(assets.load::<Image>(path));
    let gray = |level: f32| Color::srgb(level, level, level);
    let surface = |level: f32| Surface { color: gray(level), ..default() };
    let highlight = |shininess: f32| Highlight::new(gray(0.3), shininess);
    let height_map =
        HeightMap { heights: assets.load("bay.png"), size: Vec3::new(4.0, 0.5, 3.0), cells: 24 };
    let fresnel = FresnelMaterial {
        surface: Surface { normal_kind: NormalKind::Object, sides: Sides::Both, ..surface(0.4) },
        highlight: highlight(40.0),
        environment: Environment {
            cubemap: None,
            brightness: Some(700.0),
            rotation: Quat::from_xyzw(0.0, 1.0, 0.0, 0.0),
        },
        lit_amount: 0.3,
        environment_amount: 0.6,
        ambient_share: 0.7,
        diffuse_share: 0.8,
        reflectivity: Reflectivity::Fixed(0.25),
        eta: 0.9,
        dispersion: 0.02,
        tint: gray(0.9),
        blur: 0.1,
        shadow_reduction: 0.2,
        ..default()
    };
    Catalog {
        phong: PhongMaterial {
            surface: Surface {
                color: gray(0.8),
                color_texture: load_image("wood.jpg"),
                ambient: Some(gray(0.7)),
                ambient_texture: load_image("rock.jpg"),
                occlusion_texture: load_image("rock.jpg"),
                emissive: LinearRgba::rgb(0.1, 0.2, 0.3),
                emissive_texture: load_image("wood.jpg"),
                opacity_texture: load_image("wood.jpg"),
                normal_texture: load_image("wood_normal.png"),
                normal_kind: NormalKind::Height,
                normal_scale: 0.5,
                flip_normal_y: true,
                flat_shading: true,
                mapping: Mapping::Triplanar,
                tiling: Vec2::new(2.0, 3.0),
                uv_transform: Affine2::from_translation(Vec2::new(0.25, 0.5)),
                second_uv: SecondUv {
                    color: true,
                    normal: true,
                    emissive: true,
                    occlusion: true,
                    highlight: true,
                },
                alpha_mode: AlphaMode::Mask(0.01),
                sides: Sides::Back,
                ambient_only: true,
                fog_enabled: false,
                depth_bias: 2.0,
                debug_view: Some(DebugView::Uv),
                ..default()
            },
            highlight: Highlight {
                model: HighlightModel::Phong,
                color_texture: load_image("wood.jpg"),
                shininess_texture: load_image("rock.jpg"),
                tinted: true,
                ..highlight(10.0)
            },
            displacement: Displacement::Custom { reach: Vec3::new(0.1, 0.2, 0.3) },
        },
        gouraud: GouraudMaterial {
            surface: surface(0.6),
            highlight: highlight(20.0),
            displacement: Displacement::HeightMap(height_map.clone()),
        },
        toon: ToonMaterial {
            surface: surface(0.5),
            highlight: highlight(30.0),
            bands: Bands::Even(5),
            softness: 0.1,
            shadow_tint: gray(0.2),
            rim_color: gray(0.1),
            rim_width: 0.6,
            ..default()
        },
        fresnel: fresnel.clone(),
        wave: WaveMaterial {
            surface: surface(0.3),
            highlight: highlight(50.0),
            crest_color: gray(0.35),
            foam_color: gray(0.85),
            foam: 0.9,
            ripples: 0.4,
            environment: Environment { brightness: Some(300.0), ..default() },
            reflection: 0.45,
            shore: Some(Shore {
                height_map: height_map.clone(),
                origin: Vec3::new(0.0, -1.0, 0.0),
                surf_depth: 0.7,
            }),
            ..default()
        },
        terrain: TerrainMaterial {
            height_map,
            surface: surface(0.55),
            highlight: highlight(60.0),
            turf: Color::srgb(0.1, 0.6, 0.2),
            turf_slope: 0.9,
            turf_line: 0.05,
            ..default()
        },
        planet: PlanetMaterial {
            shape: PlanetShape {
                seed: 9,
                scale: 1.5,
                relief: 0.7,
                landform: Landform::Continents { roughness: 0.4 },
            },
            surface: surface(0.95),
            highlight: highlight(70.0),
            ramp: vec![(0.0, gray(0.3)), (1.0, gray(0.9))],
            sea_level: 0.2,
            ice_caps: 0.35,
            clouds: 0.15,
            atmosphere: gray(0.25),
            displace: true,
            ..default()
        },
        waves: Waves {
            amplitude: 0.7,
            wavelength: 11.0,
            speed: 1.5,
            direction: Dir2::NEG_X,
            spread: 0.3,
            resting_swell: 0.6,
            inertia: 1.1,
            ..default()
        },
        budget: CaptureBudget(3),
        displacements: vec![Displacement::Waves(default()), Displacement::Radial { reach: 0.2 }],
        bands: vec![Bands::Steps(vec![(0.2, 0.9)]), Bands::Ramp(assets.load("wood.jpg"))],
        landforms: vec![Landform::Marble { moon: 0.5 }],
        debug_views: vec![
            DebugView::Normal,
            DebugView::Position { range: 3.0 },
            DebugView::Depth { range: 4.0 },
            DebugView::Ambient,
            DebugView::Diffuse,
            DebugView::Specular,
            DebugView::Shadow,
        ],
        restyles: vec![
            Restyle::Phong(HighlightModel::Phong),
            Restyle::Flat,
            Restyle::Gouraud,
            Restyle::Fresnel(fresnel),
            Restyle::Debug(DebugView::Normal),
        ],
        capture_modes: vec![CaptureMode::Once, CaptureMode::OnDemand, CaptureMode::AllFaces],
        focus_target: FocusTarget::Distance(7.0),
        glow_combine: GlowCombine::Classic,
        subject: Subject::Sphere(2.5),
    }
}
