//! Writes every file in `assets/`. The same code always gives the same files.

mod boat;
mod glb;
mod instruments;
mod lighthouse;
mod music;
mod shapes;
mod sky;
mod terrain;
mod textures;

use std::{error::Error, fs, path::Path};

use glam::Vec3;
use image::{Rgb, RgbImage, codecs::jpeg::JpegEncoder};

fn main() -> Result<(), Box<dyn Error>> {
    let output_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets");
    fs::create_dir_all(&output_directory)?;
    let write_jpeg = |name: &str, image: RgbImage| -> Result<(), Box<dyn Error>> {
        Ok(image.write_with_encoder(JpegEncoder::new_with_quality(
            fs::File::create(output_directory.join(name))?,
            96,
        ))?)
    };
    for (name, (color, normal)) in
        [("wood", textures::generate_wood()), ("rock", textures::generate_rock())]
    {
        write_jpeg(&format!("{name}.jpg"), color)?;
        normal.save(output_directory.join(format!("{name}_normal.png")))?;
    }
    write_jpeg("dusk.jpg", sky::generate_dusk())?;
    terrain::generate_bay().save(output_directory.join("bay.png"))?;
    fs::write(output_directory.join("boat.glb"), boat::generate_boat())?;
    fs::write(output_directory.join("lighthouse.glb"), lighthouse::generate_tower())?;
    fs::write(output_directory.join("beam.glb"), lighthouse::generate_beam())?;
    fs::write(output_directory.join("bolt.glb"), lighthouse::generate_bolt())?;
    fs::write(output_directory.join("tide.ogg"), music::generate_tide()?)?;
    println!("Wrote {}", output_directory.canonicalize()?.display());
    Ok(())
}

/// Rises smoothly from 0 at `start` to 1 at `end`.
fn smoothstep(start: f32, end: f32, x: f32) -> f32 {
    let t = ((x - start) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn to_srgb(linear: Vec3) -> Rgb<u8> {
    let encode =
        |c: f32| if c <= 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    Rgb(linear.to_array().map(|channel| (255.0 * encode(channel)).round() as u8))
}

/// Sums octaves of `noise`, which takes the frequency of an octave.
fn sum_octaves(octave_count: i32, gain: f32, noise: impl Fn(f32) -> f32) -> f32 {
    (0..octave_count).map(|octave| gain.powi(octave) * noise(2.0_f32.powi(octave))).sum()
}

fn sample_perlin(point: Vec3) -> f32 {
    use noise::NoiseFn;
    static NOISE: std::sync::LazyLock<noise::Perlin> =
        std::sync::LazyLock::new(|| noise::Perlin::new(7));
    NOISE.get((point + 0.37).as_dvec3().to_array()) as f32
}
