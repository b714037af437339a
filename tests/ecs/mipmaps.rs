use bevy::{
    asset::RenderAssetUsages,
    image::{CompressedImageFormats, ImageLoader, ImageLoaderSettings},
    prelude::*,
};
use bevy_shadebox::prelude::*;
use image::{Rgba, RgbaImage};
use proptest::prelude::*;

use crate::support::*;

fn create_app() -> TestApp {
    let mut app = TestApp::new();
    app.register_asset_loader(ImageLoader::new(CompressedImageFormats::NONE));
    MipmapPlugin.build(&mut app);
    app
}

fn load_png(app: &mut TestApp, name: &str, source: &RgbaImage, is_srgb: bool) -> Handle<Image> {
    source.save(app.prepare_file_path(name)).unwrap();
    let settings = move |settings: &mut ImageLoaderSettings| settings.is_srgb = is_srgb;
    let loader = app.world().resource::<AssetServer>().load_builder();
    let handle = loader.with_settings(settings).load(name.to_owned());
    let level_count = source.width().max(source.height()).bit_width();
    app.wait_until(|app| {
        app.get_assets().get(&handle).is_some_and(|image: &Image| {
            image.texture_descriptor.mip_level_count == level_count
                && image.asset_usage == RenderAssetUsages::default()
        })
    });
    handle
}

/// Returns the texels of each mip level.
fn read_levels(app: &TestApp, handle: &Handle<Image>) -> Vec<Vec<[u8; 4]>> {
    let image = app.get_assets().get(handle).unwrap();
    let mut texels = image.data.as_ref().unwrap().as_chunks().0;
    let sizes = (0..image.texture_descriptor.mip_level_count)
        .map(|level| (image.size() >> level).max(UVec2::ONE));
    let levels =
        sizes.map(|size| texels.split_off(..size.element_product() as usize).unwrap().to_vec());
    let levels = levels.collect();
    assert!(texels.is_empty());
    levels
}

#[test]
fn colors_are_averaged_in_linear_light_and_data_as_stored_and_again_after_an_edit() {
    let mut app = create_app();
    let checkers =
        RgbaImage::from_fn(16, 16, |x, y| Rgba([255 * ((x + y) % 2) as u8, 0, 255, 255]));
    for (name, is_srgb, expected) in [("color.png", true, 188), ("data.png", false, 128)] {
        let handle = load_png(&mut app, name, &checkers, is_srgb);
        let levels = read_levels(&app, &handle);
        assert!(
            levels[1..].iter().flatten().all(|texel| *texel == [expected, 0, 255, 255]),
            "{levels:?}"
        );

        app.edit_asset(&handle, |image| image.data.as_mut().unwrap()[..1024].fill(255));
        app.wait_until(|app| read_levels(app, &handle)[4] == [[255; 4]]);
    }
}

#[test]
fn cutout_keeps_its_coverage_and_its_color() {
    let (mut app, mut rng) = (create_app(), fastrand::Rng::with_seed(1));
    let leaves = RgbaImage::from_fn(128, 128, |_, _| {
        Rgba(if rng.f32() < 0.25 { [0, 200, 0, 255] } else { [0; 4] })
    });
    let handle = load_png(&mut app, "leaves.png", &leaves, true);
    for level in &read_levels(&app, &handle)[..5] {
        let visible: Vec<_> = level.iter().filter(|texel| texel[3] >= 128).collect();
        let coverage = visible.len() as f32 / level.len() as f32;
        assert!((coverage - 0.25).abs() < 0.07, "{coverage} of {} texels", level.len());
        assert!(visible.iter().all(|texel| texel[1] >= 199));
    }
}

proptest! {
    #![proptest_config(create_proptest_config(16))]

    #[test]
    fn last_level_is_the_mean_at_any_size(width in 1..40_u32, height in 2..40_u32, seed: u64) {
        let (mut app, mut rng) = (create_app(), fastrand::Rng::with_seed(seed));
        let noise = RgbaImage::from_fn(width, height, |_, _| Rgba([rng.u8(..); 4]));
        let handle = load_png(&mut app, "noise.png", &noise, false);
        let mean = noise.pixels().map(|texel| f32::from(texel[0])).sum::<f32>() / (width * height) as f32;
        let last = read_levels(&app, &handle).pop().unwrap();
        prop_assert!(last.len() == 1 && (f32::from(last[0][0]) - mean).abs() <= 0.51);
    }
}

#[test]
fn single_texel_image_is_left_unmodified() {
    let mut app = create_app();
    let mut cursor = app.create_event_cursor::<Image>();
    let handle = load_png(&mut app, "texel.png", &RgbaImage::new(1, 1), true);
    for _ in 0..10 {
        app.step(0.0);
        assert_eq!(app.get_assets().get(&handle).unwrap().asset_usage, default());
        assert!(!cursor.read(app.world().resource()).any(|event| event.is_modified(&handle)));
    }
}
