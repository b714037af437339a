use std::f32::consts::{PI, TAU};

use bevy::{ecs::system::RunSystemOnce, prelude::*, render::render_resource::TextureViewDimension};
use bevy_shadebox::prelude::*;
use image::{Rgb, Rgb32FImage, RgbImage, imageops};

use crate::support::*;

const FACE_SIZE: u32 = 16;

fn load_cubemap(app: &mut TestApp, name: &str) -> Result<Image, String> {
    let name = name.to_owned();
    let handle = app
        .world_mut()
        .run_system_once(move |cubemaps: Cubemaps| cubemaps.load(name.clone()))
        .unwrap();
    let handle = app.wait_for_asset(handle)?;
    let cubemap = app.get_assets().get(&handle).unwrap().clone();
    assert_eq!(
        cubemap.texture_view_descriptor.as_ref().unwrap().dimension,
        Some(TextureViewDimension::Cube)
    );
    assert!(cubemap.texture_descriptor.mip_level_count >= cubemap.width().ilog2());
    Ok(cubemap)
}

/// The world-space direction in which Bevy samples texel (`x`, `y`) of `face`, following the
/// cubemap face table of the GPU APIs.
fn compute_texel_direction(face: usize, x: u32, y: u32) -> Vec3 {
    let Vec2 { x: s, y: t } = 2.0 * (UVec2::new(x, y).as_vec2() + 0.5) / FACE_SIZE as f32 - 1.0;
    let cube_position =
        [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]]
            [face];
    Vec3::from(cube_position).normalize() * Vec3::new(1.0, 1.0, -1.0)
}

fn create_face_image(face: usize) -> RgbImage {
    RgbImage::from_fn(FACE_SIZE, FACE_SIZE, |x, y| {
        Rgb((127.0 + 127.0 * compute_texel_direction(face, x, y)).to_array().map(|byte| byte as u8))
    })
}

#[test]
fn all_layouts_load_the_same_cubemap() {
    let mut app = TestApp::new();
    let conventions = [
        ("plain", ["posx", "negx", "posy", "negy", "posz", "negz"]),
        ("short", ["sky_PX", "sky_NX", "sky_py", "sky_ny", "Sky_Pz", "sky_nz"]),
        ("words", ["Right", "Left", "Top", "Bottom", "Front", "Back"]),
    ];
    for (directory, names) in conventions {
        (0..6).for_each(|i| {
            create_face_image(i)
                .save(app.prepare_file_path(&format!("{directory}/{}.png", names[i])))
                .unwrap()
        });
        app.write_file(&format!("{directory}/readme.txt"), "not a face");
    }
    let grids = [
        ("row.png", (6, 1), [0, 1, 2, 3, 4, 5]),
        ("column.png", (1, 6), [0, 1, 2, 3, 4, 5]),
        ("cross.png", (4, 3), [6, 4, 1, 9, 5, 7]),
        ("vertical_cross.png", (3, 4), [5, 3, 1, 7, 4, 10]),
    ];
    for (name, (columns, rows), cells) in grids {
        let mut atlas = RgbImage::new(columns * FACE_SIZE, rows * FACE_SIZE);
        for (i, cell) in cells.into_iter().enumerate() {
            let face = if cell == 10 {
                imageops::rotate180(&create_face_image(i))
            } else {
                create_face_image(i)
            };
            imageops::replace(
                &mut atlas,
                &face,
                (cell % columns * FACE_SIZE).into(),
                (cell / columns * FACE_SIZE).into(),
            );
        }
        atlas.save(app.prepare_file_path(name)).unwrap();
    }

    let expected = load_cubemap(&mut app, "plain").unwrap().data.unwrap();
    assert_eq!(expected[..3], create_face_image(0)[(0, 0)].0);
    for name in [
        "short",
        "words",
        "words/Top.png",
        "row.png",
        "column.png",
        "cross.png",
        "vertical_cross.png",
    ] {
        assert!(load_cubemap(&mut app, name).unwrap().data.unwrap() == expected, "{name}");
    }
}

#[test]
fn panorama_conversion_preserves_orientation_dynamic_range_and_mean() {
    let mut app = TestApp::new();
    let panorama = Rgb32FImage::from_fn(4 * FACE_SIZE, 2 * FACE_SIZE, |x, y| {
        let (azimuth, polar_angle) =
            (TAU * ((x as f32 + 0.5) / 64.0 - 0.5), PI * (y as f32 + 0.5) / 32.0);
        Rgb((20.0
            + 10.0
                * Vec3::new(
                    polar_angle.sin() * azimuth.sin(),
                    polar_angle.cos(),
                    -polar_angle.sin() * azimuth.cos(),
                ))
        .into())
    });
    panorama.save(app.prepare_file_path("sky.hdr")).unwrap();
    let data = load_cubemap(&mut app, "sky.hdr").unwrap().data.unwrap();
    let texels: Vec<_> = data
        .chunks(8)
        .map(|texel| {
            Vec3::from_array(std::array::from_fn(|i| {
                half::f16::from_le_bytes(texel.as_chunks().0[i]).into()
            }))
        })
        .collect();
    for (face, mips) in texels.chunks(texels.len() / 6).enumerate() {
        assert!(
            (0..FACE_SIZE * FACE_SIZE).all(|i| mips[i as usize].abs_diff_eq(
                20.0 + 10.0 * compute_texel_direction(face, i % FACE_SIZE, i / FACE_SIZE),
                0.3
            )),
            "face {face}"
        );
        assert!(mips[mips.len() - 1].abs_diff_eq(mips[..256].iter().sum::<Vec3>() / 256.0, 0.05));
    }
}

#[test]
fn load_errors_include_path_and_cause() {
    let mut app = TestApp::new();
    app.assert_rejects_invalid_files("png", "not a readable image", |app, name| {
        load_cubemap(app, name).err()
    });
    for (i, name) in ["px", "nx", "py", "ny", "pz"].into_iter().enumerate() {
        ["five_faces", "mismatched"].iter().for_each(|directory| {
            create_face_image(i)
                .save(app.prepare_file_path(&format!("{directory}/{name}.png")))
                .unwrap()
        });
    }
    RgbImage::new(8, 8).save(app.prepare_file_path("mismatched/nz.png")).unwrap();
    RgbImage::new(50, 30).save(app.prepare_file_path("photo.jpg")).unwrap();
    app.write_file("corrupt.ktx2", "junk");
    let cases = [
        ("five_faces", "the negz face is missing"),
        ("mismatched", "nz.png' has size 8×8"),
        ("photo.jpg", "image size 50×30 matches no known layout"),
        ("corrupt.ktx2", "not a readable KTX2"),
        ("../outside.png", "outside the asset directory"),
    ];
    for (name, cause) in cases {
        let error = load_cubemap(&mut app, name).err().unwrap();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs the public files that SHADEBOX_CORPUS names"]
fn corpus_strip_cross_and_face_files_load_the_same_cubemap() {
    let (mut app, _) = TestApp::from_corpus("environment");
    let faces = load_cubemap(&mut app, "faces").unwrap().data;
    assert!(
        ["Ryfjallet_cubemap.png", "Ryfjallet_cross.png"].into_iter().all(|name| load_cubemap(
            &mut app, name
        )
        .unwrap()
        .data
            == faces)
    );
    assert_eq!(load_cubemap(&mut app, "spiaggia_di_mondello_1k.hdr").unwrap().width(), 256);
    assert_eq!(load_cubemap(&mut app, "sky_skybox.ktx2").unwrap().width(), 128);
}

#[test]
fn ktx2_cubemap_keeps_its_faces() {
    const VK_FORMAT_R8G8B8A8_SRGB: u32 = 43;
    let faces: Vec<u8> = (0..6).flat_map(|face| [40 * face, 100, 200, 255].repeat(16)).collect();
    // The header, the offsets and lengths of the metadata sections, and the index of the one level.
    let header = [VK_FORMAT_R8G8B8A8_SRGB, 1, 4, 4, 0, 0, 6, 1, 0, 104, 4, 0, 0];
    let index = [0, 0, 108, faces.len() as u64, faces.len() as u64];
    let mut file = b"\xabKTX 20\xbb\r\n\x1a\n".to_vec();
    file.extend(header.into_iter().flat_map(u32::to_le_bytes));
    file.extend(index.into_iter().flat_map(u64::to_le_bytes));
    file.extend(4_u32.to_le_bytes().iter().chain(&faces));

    let mut app = TestApp::new();
    app.write_file("sky.ktx2", file);
    let data = load_cubemap(&mut app, "sky.ktx2").unwrap().data.unwrap();
    let first_texels: Vec<_> = data.chunks(data.len() / 6).map(|face| face[0]).collect();
    assert_eq!(first_texels, [0, 40, 80, 120, 160, 200]);
}
