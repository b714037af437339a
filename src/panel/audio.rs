//! A bar graph of the bands of each `Spectrum`, and playback controls for each `Track`.

use bevy::prelude::*;
use bevy_egui::egui;

use crate::spectrum::Spectrum;

pub(super) fn show_audio_controls(ui: &mut egui::Ui, world: &mut World) {
    for spectrum in world.query::<&Spectrum>().iter(world) {
        let (rect, _) =
            ui.allocate_exact_size(egui::vec2(ui.available_width(), 36.0), egui::Sense::hover());
        let band_width = rect.width() / spectrum.bands().len().max(1) as f32;
        ui.painter().rect_filled(rect, 2.0, ui.visuals().extreme_bg_color);
        for (band, level) in spectrum.bands().iter().enumerate() {
            let top_left =
                rect.left_bottom() + egui::vec2(band as f32 * band_width, -level * rect.height());
            let bar = egui::Rect::from_min_size(
                top_left,
                egui::vec2(0.8 * band_width, level * rect.height()),
            );
            ui.painter().rect_filled(bar, 0.0, ui.visuals().hyperlink_color);
        }
    }
    #[cfg(feature = "audio")]
    show_tracks(ui, world);
}

#[cfg(feature = "audio")]
fn show_tracks(ui: &mut egui::Ui, world: &mut World) {
    use crate::spectrum::{Music, Track};

    world.try_resource_scope(|world, clips: Mut<Assets<Music>>| {
        for mut track in world.query::<&mut Track>().iter_mut(world) {
            ui.horizontal(|ui| {
                if ui.button(if track.paused { "Play" } else { "Pause" }).clicked() {
                    track.paused.toggle();
                }
                let mut seconds = track.position().as_secs_f64();
                let duration = clips
                    .get(&track.music)
                    .and_then(Music::duration)
                    .map_or(seconds, |duration| duration.as_secs_f64());
                let slider = egui::Slider::new(&mut seconds, 0.0..=duration)
                    .clamping(egui::SliderClamping::Edits)
                    .custom_formatter(|seconds, _| {
                        format!("{}:{:02}", seconds as u32 / 60, seconds as u32 % 60)
                    });
                if ui.add(slider).changed() {
                    track.seek(std::time::Duration::from_secs_f64(seconds));
                }
                ui.checkbox(&mut track.looping, "Loop");
            });
        }
    });
}
