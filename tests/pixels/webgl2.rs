//! Reruns a subset of the tests under WebGL2's limits.

use std::process::Command;

/// Bevy caches some device limits in statics, so different limits require a separate process.
#[test]
fn every_feature_works_within_webgl2_limits() {
    let test_names = [
        "cameras::extension_uniform_fits_binding_limits_with_bevy_material_plugin",
        "cameras::double_sided_surface_renders_with_all_textures_bound",
        "cameras::every_material_renders_with_fog_and_prepasses",
        "capture::captured_cubemap_matches_skybox",
        "cubemaps::reflection_and_refraction_match_traced_rays",
        "focus::blur_diameter_matches_circle_of_confusion",
        "glow::conserving_combine_mode_preserves_total_energy",
        "gouraud::gouraud_interpolates_vertex_lighting",
        "meshes::skinning_and_morphs_match_standard_material",
        "planets::classic_presets_match_cpu_reference_in_object_space",
        "shading::uniform_and_clustered_light_lists_match_and_respect_render_layers",
        "shading::phong_and_blinn_match_reference_formulas",
        "surface_shading::terrain_layers_follow_height_and_slope",
        "surface_shading::toon_sea_has_hard_edged_foam_and_keeps_its_reflection",
        "tint::tint_applies_to_descendants_and_ignores_other_tags",
        "shadows::shadow_maps_stay_assigned_to_their_lights_as_lights_are_added_and_removed",
    ];
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command
        .env("WGPU_SETTINGS_PRIO", "webgl2")
        .arg("--exact")
        .args(test_names)
        .output()
        .unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(stdout.contains(&format!("ok. {} passed", test_names.len())), "{stdout}");
}
