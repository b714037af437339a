use bevy::prelude::*;
use bevy_shadebox::prelude::*;
use image::{Rgb, RgbImage, Rgba, RgbaImage};

use crate::support::*;

const OBJ: &str = "mtllib ship.mtl\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 1 0\nv 0 2 0\n\
    vt 0 0\nvt 1 0.25\nusemtl paint\nf 1/1 2/2 3/1 4/1 5/1\n";
const MTL: &str = "newmtl paint\nKa 0.1 0.2 0.3\nKd 0.4 0.5 0.6\nKs 0.7 0.8 0.9\n\
    Ke 0.01 0.02 0.03\nNs 77\nd 0.5\n";

#[derive(Debug, PartialEq)]
struct MeshPart {
    /// In world space.
    triangles: Vec<Triangle3d>,
    material: PhongMaterial,
}

fn load_model(app: &mut TestApp, name: &str) -> Result<Vec<MeshPart>, String> {
    let scene = app.load_asset::<WorldAsset>(name)?;
    let world = &app.get_assets().get(&scene).unwrap().world;
    let mut parts =
        world.try_query::<(&Transform, &Mesh3d, &MeshMaterial3d<PhongMaterial>)>().unwrap();
    let parts = parts.iter(world).map(|(transform, mesh, material)| MeshPart {
        triangles: app
            .get_assets()
            .get(mesh)
            .unwrap()
            .clone()
            .transformed_by(*transform)
            .triangles()
            .unwrap()
            .collect(),
        material: app.get_assets().get(material).unwrap().clone(),
    });
    Ok(parts.collect())
}

#[track_caller]
fn assert_material_values(
    PhongMaterial { surface, highlight, .. }: &PhongMaterial,
    colors: [[f32; 3]; 4],
    shininess: f32,
    opacity: f32,
) {
    let actual =
        [surface.ambient.unwrap(), surface.color, highlight.color, surface.emissive.into()]
            .map(|color| color.to_linear().to_vec3());
    assert!(
        actual.iter().zip(colors).all(|(actual, color)| actual.abs_diff_eq(color.into(), 1e-5)),
        "{actual:?}"
    );
    assert!(
        highlight.shininess == shininess
            && (surface.color.alpha() - opacity).abs() < 1e-5
            && surface.alpha_mode == AlphaMode::Blend
    );
}

#[test]
fn obj_values_are_independent_of_text_formatting() {
    let mut app = TestApp::new();
    app.write_file("ship.obj", OBJ);
    app.write_file("ship.mtl", MTL);
    let baseline = load_model(&mut app, "ship.obj").unwrap();
    assert_material_values(
        &baseline[0].material,
        [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9], [0.01, 0.02, 0.03]],
        77.0,
        0.5,
    );
    assert_eq!(
        baseline[0].triangles.iter().map(Triangle3d::area).sum::<f32>(),
        2.0 * 3.0,
        "triangulation must not fill the concavity, in either the front or the back faces"
    );

    let format_variants: [fn(&str) -> String; 6] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace(' ', "\t"),
        |text| text.replace('\n', "  \n"),
        |text| text.replace("paint", "émail 漆").replace("ship", "Väl båt"),
        |text| text.trim_end().replace("ship", "SHIP"),
    ];
    for (index, format_variant) in format_variants.into_iter().enumerate() {
        app.write_file(&format!("{index}/model.OBJ"), format_variant(OBJ));
        app.write_file(
            &format!("{index}/{}.mtl", if index == 4 { "Väl båt" } else { "ship" }),
            format_variant(MTL),
        );
        assert_eq!(
            load_model(&mut app, &format!("{index}/model.OBJ")).unwrap(),
            baseline,
            "format variant {index}"
        );
    }
}

#[test]
fn texture_paths_resolve_and_textures_load_in_correct_color_space() {
    let mut app = TestApp::new();
    for (name, color) in [
        ("m/Maps/Paint.PNG", [200; 3]),
        ("m/shininess.jpg", [90; 3]),
        ("m/textures/bumps.tga", [128, 128, 255]),
        ("shared/emissive.png", [9; 3]),
    ] {
        RgbImage::from_pixel(2, 2, Rgb(color)).save(app.prepare_file_path(name)).unwrap();
    }
    RgbImage::new(1, 1).save(app.prepare_file_path("private.png")).unwrap();
    let private = app.prepare_file_path("private.png");
    let maps = "map_Kd maps\\paint.png\nmap_Ns C:\\Users\\artist\\shininess.jpg\n\
        map_bump -bm 1 /home/artist/BUMPS.tga\nmap_Ke ../shared/emissive.png\nmap_Ks missing.png\n";
    let out_of_root_maps = format!(
        "map_Ka {}\nmap_d ../../{}/private.png\n",
        private.display(),
        private.parent().unwrap().file_name().unwrap().display()
    );
    app.write_file("m/ship.obj", OBJ);
    app.write_file("m/ship.mtl", [MTL, maps, &out_of_root_maps].concat());

    let scene = app.load_asset::<WorldAsset>("m/ship.obj").unwrap();
    let PhongMaterial { surface, highlight, .. } =
        load_model(&mut app, "m/ship.obj").unwrap().remove(0).material;
    let maps = [
        surface.color_texture,
        highlight.shininess_texture,
        surface.normal_texture,
        surface.emissive_texture,
        highlight.color_texture,
        surface.ambient_texture,
        surface.opacity_texture,
    ];
    let is_srgb =
        maps.map(|map| Some(app.get_assets().get(&map?)?.texture_descriptor.format.is_srgb()));
    assert_eq!(is_srgb, [Some(true), Some(false), Some(false), Some(true), None, None, None]);
    assert_eq!(surface.normal_kind, NormalKind::Tangent);
    // A texture map replaces the material's constant value. A missing map leaves it unchanged.
    assert_eq!((surface.color.to_linear().to_vec3(), highlight.shininess), (Vec3::ONE, 255.0));
    assert_eq!(highlight.color.to_linear().to_vec3(), Vec3::new(0.7, 0.8, 0.9));
    drop(scene);
}

#[test]
fn only_translucent_opacity_maps_use_alpha_blending() {
    use AlphaMode::{Blend, Mask};
    let compute_disc_opacity = |position: Vec2, edge_width: f32| {
        (0.5 + (20.0 - position.distance(Vec2::splat(32.0))) / edge_width).clamp(0.0, 1.0)
    };
    let maps: [(&str, &dyn Fn(Vec2) -> f32, _); 5] = [
        ("solid", &|_| 1.0, Mask(0.5)),
        ("leaf", &|position| compute_disc_opacity(position, 2.0), Mask(0.5)),
        ("smoke", &|position| compute_disc_opacity(position, 30.0), Blend),
        ("glass", &|_| 0.3, Blend),
        ("porthole", &|position| if position.length() < 10.0 { 0.3 } else { 1.0 }, Blend),
    ];
    let mut app = TestApp::new();
    for (name, opacity, expected) in maps {
        let get_opacity_byte = |x, y| (255.0 * opacity(UVec2::new(x, y).as_vec2())) as u8;
        let grey = RgbImage::from_fn(64, 64, |x, y| Rgb([get_opacity_byte(x, y); 3]));
        grey.save(app.prepare_file_path(&format!("{name}/grey.png"))).unwrap();
        let alpha = RgbaImage::from_fn(64, 64, |x, y| Rgba([90, 90, 90, get_opacity_byte(x, y)]));
        alpha.save(app.prepare_file_path(&format!("{name}/alpha.png"))).unwrap();
        let mtl_variants =
            ["map_d grey.png", "map_d alpha.png", "map_Kd alpha.png\nmap_d alpha.png"];
        // Skip the opaque `alpha.png` as `map_d`: with no alpha below 1, its grey level is used.
        for (variant, lines) in
            mtl_variants.iter().enumerate().filter(|&(variant, _)| (name, variant) != ("solid", 1))
        {
            let path = format!("{name}/{variant}.obj");
            app.write_file(&path, OBJ.replace("ship", &variant.to_string()));
            app.write_file(&format!("{name}/{variant}.mtl"), format!("newmtl paint\n{lines}\n"));
            let part = load_model(&mut app, &path).unwrap().remove(0);
            assert_eq!(part.material.surface.alpha_mode, expected, "{path}");
            assert_eq!(part.triangles.len(), if expected == Blend { 6 } else { 3 }, "{path}");
        }
    }
}

#[test]
fn obj_with_missing_mtl_loads_and_can_be_restyled() {
    let mut app = TestApp::new();
    app.write_file("ship.obj", OBJ);
    let scene = app.load_asset("ship.obj").unwrap();
    app.spawn((WorldAssetRoot(scene), Restyle::toon()));
    app.wait_until(|app| app.get_assets::<ToonMaterial>().len() == 1);
}

#[test]
fn model_load_errors_include_path_and_cause() {
    let mut app = TestApp::new();
    app.assert_rejects_invalid_files("fbx", "neither OBJ nor FBX", |app, name| {
        load_model(app, name).err()
    });
    for (name, text, cause) in [
        ("partial.obj", &OBJ[..30], "truncated"),
        ("plain_text.obj", "Call me a model.\n", "no triangles"),
        ("invalid_index.obj", "v 0 0 0\nf 1 2 9\n", "corrupt"),
    ] {
        app.write_file(name, text);
        let error = load_model(&mut app, name).unwrap_err();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs the public files that SHADEBOX_CORPUS names"]
fn corpus_fbx_geometry_and_materials_match_references() {
    let (mut app, directory) = TestApp::from_corpus("fbx");
    let names: Vec<_> = directory
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    let mut compared_count = 0;
    for name in names.iter().filter(|name| name.ends_with(".fbx")) {
        let parts = load_model(&mut app, name).unwrap();
        let Some(obj_name) = names.iter().find(|obj_name| {
            obj_name.strip_suffix(".obj").is_some_and(|stem| name.starts_with(stem))
        }) else {
            continue;
        };
        // OBJ files are unitless, and these were exported in each tool's native unit.
        let metres_per_unit = [("maya", 0.01), ("max", 0.0254)]
            .iter()
            .find(|(tool, _)| name.starts_with(tool))
            .map_or(1.0, |(_, unit)| *unit);
        // These were exported with a z-up axis convention.
        let rotation = Quat::from_rotation_x(if name.contains("y_up") || name.starts_with("max") {
            std::f32::consts::FRAC_PI_2
        } else {
            0.0
        });
        let collect_vertices = |parts: &[MeshPart]| -> Vec<Vec3> {
            parts
                .iter()
                .flat_map(|part| &part.triangles)
                .flat_map(|triangle| triangle.vertices)
                .collect()
        };
        let (actual, expected) =
            (collect_vertices(&parts), collect_vertices(&load_model(&mut app, obj_name).unwrap()));
        // One OBJ file contains only its scene's cube, and omits the cone's 14 triangles.
        let omitted_vertex_count = if name.contains("z_up") { 3 * 14 } else { 0 };
        assert_eq!(actual.len(), expected.len() + omitted_vertex_count, "{name}");
        assert!(
            actual
                .iter()
                .filter(|&actual| expected
                    .iter()
                    .all(|expected| expected.distance(rotation * actual / metres_per_unit) > 1e-3))
                .count()
                == omitted_vertex_count,
            "{name}: got vertices {:?}, expected {:?}",
            &actual[..3],
            &expected[..3]
        );
        compared_count += 1;
    }
    assert_eq!(compared_count, 8);

    let phong =
        load_model(&mut app, "maya_phong_properties_7700_ascii.fbx").unwrap().remove(0).material;
    assert_material_values(
        &phong,
        [[0.07, 0.08, 0.09], [0.0013, 0.0026, 0.0039], [0.18, 0.19, 0.2], [0.1, 0.11, 0.12]],
        17.0,
        0.95,
    );
    for name in [
        "blender_293_embedded_textures_7400_binary.fbx",
        "maya_absolute_texture_7700_binary.fbx",
        "maya_textured_cube_7500_ascii.fbx",
    ] {
        assert!(
            load_model(&mut app, name).unwrap()[0].material.surface.color_texture.is_some(),
            "{name}"
        );
    }

    // Both files reference the same dark image: Maya's as transparency, Blender's as opacity.
    let [maya, blender] =
        ["maya_textured_cube_7500_ascii.fbx", "blender_293_textures_7400_binary.fbx"].map(|name| {
            let map = load_model(&mut app, name)
                .unwrap()
                .remove(0)
                .material
                .surface
                .opacity_texture
                .unwrap();
            app.get_assets().get(&map).unwrap().data.as_ref().unwrap()[0]
        });
    assert!(maya > 128 && blender < 128, "opacity: Maya {maya}, Blender {blender}");

    let (file_bytes, mut temp_app) =
        (std::fs::read(directory.join("maya_cube_7500_binary.fbx")).unwrap(), TestApp::new());
    temp_app.write_file("partial.fbx", &file_bytes[..file_bytes.len() / 2]);
    assert!(
        load_model(&mut temp_app, "partial.fbx").is_err_and(|error| error.contains("truncated"))
    );
}

#[test]
fn fbx_loads_in_metres_with_its_material() {
    let parts = load_model(&mut TestApp::from_fixtures(), "models/pane.fbx").unwrap();
    let area: f32 = parts.iter().flat_map(|part| &part.triangles).map(Triangle3d::area).sum();
    assert!(parts.len() == 1 && (area - 16.0).abs() < 1e-3, "{} parts, area {area}", parts.len());
    let color = parts[0].material.surface.color.to_linear().to_vec3();
    assert!(color.abs_diff_eq(Vec3::new(0.1, 0.2, 0.9), 1e-5), "{color}");
}
