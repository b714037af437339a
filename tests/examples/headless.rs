//! Screenshots and recordings from the examples, without a window.

use std::{
    path::{Path, PathBuf},
    process::Output,
};

use image::RgbImage;
use tempfile::TempDir;

use crate::create_example_command;

fn run_example(name: &str, working_directory: &Path, args: &[&str]) -> Output {
    create_example_command(name, working_directory)
        .args(["--size", "160x90"])
        .args(args)
        .output()
        .expect("run `cargo build --examples` first")
}

/// Runs the example `name` with `--screenshot`, and asserts that it succeeds and that its
/// shaders were all loaded in time.
#[track_caller]
fn capture_screenshot(name: &str, args: &[&str]) -> RgbImage {
    let temp_directory = TempDir::new().unwrap();
    let output =
        run_example(name, temp_directory.path(), &[&["--screenshot", "out.png"], args].concat());
    assert!(
        output.status.success(),
        "{name} {args:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(!log.contains("unresolved import"), "{name} {args:?}: {log}");
    image::open(temp_directory.path().join("out.png")).unwrap().into_rgb8()
}

/// Asserts that meshes, rather than the background, make up at least 3% of the example's image.
#[track_caller]
fn assert_draws_meshes(name: &str, args: &[&str]) -> RgbImage {
    let screenshot = capture_screenshot(name, args);
    let background = capture_screenshot(name, &[args, &["--hide-meshes"]].concat());
    let pairs = screenshot.pixels().zip(background.pixels());
    let mesh_pixel_count = pairs.filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 8)).count();
    assert!(mesh_pixel_count > 160 * 90 * 3 / 100, "{name} {args:?}: {mesh_pixel_count} pixels");
    screenshot
}

fn get_corpus_path(path: &str) -> String {
    let corpus = std::env::var_os("SHADEBOX_CORPUS").expect("SHADEBOX_CORPUS is set");
    PathBuf::from(corpus).join(path).to_str().unwrap().into()
}

#[test]
fn every_example_draws_its_meshes() {
    for name in
        ["gallery", "toon", "custom_shading", "custom_material", "reflections", "post", "viewer"]
    {
        assert_draws_meshes(name, &[]);
    }
    assert_ne!(
        assert_draws_meshes("planet", &["--preset", "classic", "--seed", "1"]),
        capture_screenshot("planet", &["--preset", "classic", "--seed", "2"])
    );
}

#[test]
fn coastal_is_deterministic_and_flags_change_its_output() {
    let baseline = assert_draws_meshes("coastal", &["--time", "1"]);
    assert!(baseline == capture_screenshot("coastal", &["--time", "1"]));
    for flags in
        [&["--silent"][..], &["--off", "shadows,reflections,bloom,focus", "--look", "toon"]]
    {
        assert!(
            baseline != capture_screenshot("coastal", &[&["--time", "1"], flags].concat()),
            "{flags:?}"
        );
    }
}

#[test]
fn example_writes_screenshot_without_display_and_record_writes_frames() {
    let temp_directory = TempDir::new().unwrap();
    let capture_stdout = |args: &[&str]| {
        String::from_utf8(run_example("planet", temp_directory.path(), args).stdout).unwrap()
    };
    assert!(
        !cfg!(target_os = "linux")
            || capture_stdout(&[]).contains("planet.png")
                && temp_directory.path().join("planet.png").exists()
    );
    assert!(
        capture_stdout(&["--record", "frames", "--seconds", "0.1"])
            .contains("ffmpeg -framerate 30")
    );
    assert_eq!(temp_directory.path().join("frames").read_dir().unwrap().count(), 3);
}

#[test]
fn invalid_file_logs_one_error_and_exits_with_status_1() {
    let temp_directory = TempDir::new().unwrap();
    let draco = r#"{"asset":{"version":"2.0"},"extensionsUsed":["KHR_draco_mesh_compression"],"extensionsRequired":["KHR_draco_mesh_compression"]}"#;
    for (name, contents) in [("song #1.mp3", ""), ("compressed.gltf", draco)] {
        std::fs::write(temp_directory.path().join(name), contents).unwrap();
    }
    let cases = [
        ("coastal", &["--music", "song #1.mp3"][..], "is empty"),
        ("coastal", &["--heightmap", "../missing.png"], "not found"),
        ("viewer", &["compressed.gltf"], "KHR_draco_mesh_compression"),
    ];
    for (name, args, cause) in cases {
        let output = run_example(
            name,
            temp_directory.path(),
            &[&["--screenshot", "out.png"], args].concat(),
        );
        let log = String::from_utf8_lossy(&output.stderr);
        let messages: Vec<_> =
            log.lines().filter(|line| line.contains(args[args.len() - 1])).collect();
        assert!(
            output.status.code() == Some(1) && messages.len() == 1 && messages[0].contains(cause),
            "{log}"
        );
    }
}

#[test]
fn model_outside_asset_directory_resolves_its_materials() {
    let temp_directory = TempDir::new().unwrap();
    std::fs::write(
        temp_directory.path().join("quad.obj"),
        "mtllib QUAD.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n",
    )
    .unwrap();
    std::fs::write(temp_directory.path().join("quad.mtl"), "newmtl red\nKd 1 0 0\n").unwrap();
    let [red, green, _] =
        capture_screenshot("viewer", &[temp_directory.path().join("quad.obj").to_str().unwrap()])
            [(80, 45)]
            .0;
    assert!(red > 120 && green < 90);
}

#[test]
#[ignore = "needs the public files that SHADEBOX_CORPUS names"]
fn corpus_files_load() {
    assert_draws_meshes(
        "coastal",
        &[
            "--time",
            "1",
            "--look",
            "gouraud",
            "--music",
            &get_corpus_path("music/country.mp3"),
            "--heightmap",
            &get_corpus_path("heightmaps/island.png"),
            "--boat",
            &get_corpus_path("gltf/Fox.glb"),
        ],
    );
    assert_draws_meshes(
        "viewer",
        &[&get_corpus_path("gltf/Fox.glb"), "--shading", "toon", "--split"],
    );
    assert_draws_meshes(
        "viewer",
        &[
            &get_corpus_path("fbx/blender_282_suzanne_7400_binary.fbx"),
            "--shading",
            "glass",
            "--environment",
            &get_corpus_path("environment/faces"),
        ],
    );
    assert_draws_meshes(
        "viewer",
        &[
            &get_corpus_path("obj/floor/floor.obj"),
            "--diffuse",
            &get_corpus_path("obj/floor/floor_diffuse.tga"),
            "--specular",
            &get_corpus_path("obj/floor/floor_spec.tga"),
        ],
    );
}
