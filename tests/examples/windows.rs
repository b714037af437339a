//! Tests that run the examples in a window.

use crate::desktop::Desktop;

#[test]
#[ignore = "needs Xvfb and xdotool, which scripts/test installs"]
fn coastal_runs_in_a_window() {
    let desktop = Desktop::open();
    let app = desktop.start_example("coastal", &[]);
    desktop.wait_until("the sky is visible", || desktop.read_pixel(620, 10)[2] > 50);
    let before = desktop.read_pixel(480, 330);
    desktop.wait_until("the ocean animates", || desktop.read_pixel(480, 330) != before);
    desktop.quit_with_key(app, "Escape");
}

#[test]
#[ignore = "needs Xvfb and xdotool, which scripts/test installs"]
fn mouse_and_keyboard_edit_a_slider_and_change_the_image() {
    let desktop = Desktop::open();
    let _app = desktop.start_example("planet", &["--preset", "classic"]);
    let is_bright = || desktop.read_pixel(430, 200)[0] > 150;
    desktop.wait_until("the planet is visible", || {
        is_bright() && desktop.read_pixel(60, 26) != [0; 3]
    });
    let click = |x, y| desktop.run_xdotool(&format!("mousemove {x} {y} sleep 1 click 1 sleep 1"));

    // Expand the `Glow` section, and set its `scene_intensity` slider to zero.
    click(50, 165);
    desktop.wait_until("the section expands", || desktop.read_pixel(84, 311) == [255; 3]);
    click(131, 332);
    desktop.wait_until("the planet dims", || !is_bright());
    click(256, 332);
    desktop.run_xdotool("key --delay 600 1 Return");
    desktop.wait_until("the planet brightens again", is_bright);
}

#[test]
#[ignore = "needs Xvfb and xdotool, which scripts/test installs"]
fn viewer_shows_help_and_quits() {
    let desktop = Desktop::open();
    let app = desktop.start_example("viewer", &[]);
    let is_help_visible = || {
        matches!(
            desktop.read_pixel(250, 245),
            [red, green, blue] if red > 0 && red == green && green == blue
        )
    };
    desktop.wait_until("the sky is visible", || {
        desktop.read_pixel(330, 20)[0] > 100 && !is_help_visible()
    });
    desktop.run_xdotool("key h");
    desktop.wait_until("the help overlay is visible", is_help_visible);
    desktop.quit_with_key(app, "q");
}

#[test]
#[ignore = "needs Xvfb and xdotool, which scripts/test installs"]
fn viewer_loads_dropped_model_after_an_invalid_one() {
    let desktop = Desktop::open();
    let app = desktop.start_example("viewer", &[]);
    desktop.wait_until("the sky is visible", || desktop.read_pixel(330, 20)[0] > 100);
    desktop.drop_file("corrupt.obj", "f 1 2 3").unwrap();
    let vertex_lines =
        ["0 0", "1 0", "1 1", "0 1"].map(|position| format!("v {position} 0 0 1 0\n"));
    desktop.drop_file("quad.obj", vertex_lines.concat() + "f 1 2 3 4\n").unwrap();
    desktop.wait_until(
        "the green quad is visible",
        || matches!(desktop.read_pixel(380, 250), [red, green, blue] if green / 2 > red.max(blue)),
    );
    desktop.quit_with_key(app, "q");
}

#[test]
#[ignore = "needs Xvfb and xdotool, which scripts/test installs"]
fn music_dropped_on_silent_coastal_drives_the_waves() {
    let desktop = Desktop::open();
    let app =
        desktop.start_example("coastal", &["--silent", "--off", "shadows,reflections,bloom,focus"]);
    // Total variation of red along a pixel column. The sky's reflection in a flat ocean is a smooth
    // vertical gradient, so the variation is low until waves distort it.
    let measure_total_variation = || {
        let red_values: Vec<_> = (330..370).map(|y| desktop.read_pixel(600, y)[0]).collect();
        red_values.windows(2).map(|pair| u32::from(pair[0].abs_diff(pair[1]))).sum::<u32>()
    };
    desktop.wait_until("the ocean is flat", || {
        desktop.read_pixel(620, 10)[2] > 50 && measure_total_variation() < 50
    });
    desktop.drop_file("song.ogg", include_bytes!("../../assets/tide.ogg")).unwrap();
    desktop.wait_until("the ocean has waves", || measure_total_variation() > 150);
    desktop.quit_with_key(app, "Escape");
}

#[test]
#[ignore = "needs Xvfb and xdotool, which scripts/test installs"]
fn minimal_example_draws_its_sphere() {
    let desktop = Desktop::open();
    let _app = desktop.start_example("minimal", &[]);
    desktop.wait_until("the orange sphere is visible", || {
        let [red, _, blue] = desktop.read_pixel(630, 350);
        red > 150 && blue < 110
    });
}
