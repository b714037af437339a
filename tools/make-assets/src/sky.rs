//! A panorama of dusk.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};
use image::RgbImage;

use crate::{sample_perlin, smoothstep, sum_octaves, to_srgb};

// These agree with the coastal example's sun and fog, so that the sea fades into the horizon.
const SUN_DIRECTION: Vec3 = vec3(-0.06, 0.075, -0.995_377);
const HAZE: Vec3 = vec3(0.115, 0.085, 0.125);
const HAZE_TOWARDS_SUN: Vec3 = vec3(0.62, 0.25, 0.06);
const HAZE_EXPONENT: f32 = 5.0;

pub fn generate_dusk() -> RgbImage {
    let (width, height) = (4096, 2048);
    RgbImage::from_fn(width, height, |x, y| {
        let (azimuth, polar) =
            (TAU * ((x as f32 + 0.5) / width as f32 - 0.5), PI * (y as f32 + 0.5) / height as f32);
        to_srgb(sample_sky(vec3(
            polar.sin() * azimuth.sin(),
            polar.cos(),
            -polar.sin() * azimuth.cos(),
        )))
    })
}

fn sample_sky(direction: Vec3) -> Vec3 {
    let get_sun_cosine = |direction: Vec3| direction.dot(SUN_DIRECTION).max(0.0);
    let haze = HAZE
        + HAZE_TOWARDS_SUN * get_sun_cosine(direction.with_y(0.0).normalize()).powf(HAZE_EXPONENT);
    let elevation_sine = direction.y;
    if elevation_sine <= 0.0 {
        // Still water, for scenes that have no sea of their own.
        let water = vec3(0.004, 0.012, 0.022)
            + 0.5
                * (3.0 * elevation_sine).exp()
                * sample_sky(direction.with_y(1e-4 - elevation_sine));
        return haze.lerp(water, smoothstep(-0.02, -0.09, elevation_sine));
    }

    let sun_cosine = get_sun_cosine(direction);
    let clear_sky = vec3(0.012, 0.024, 0.075)
        + vec3(0.05, 0.075, 0.13) * (-3.5 * elevation_sine).exp()
        + vec3(0.2, 0.05, 0.035) * (-7.0 * elevation_sine).exp() * (0.35 + 0.65 * sun_cosine)
        + vec3(0.6, 0.27, 0.06) * (-8.0 * elevation_sine).exp() * sun_cosine.powi(5)
        + vec3(0.5, 0.36, 0.14) * sun_cosine.powi(160);
    let disc = smoothstep(0.99975, 0.99987, sun_cosine);

    // Clouds lie on a plane, which flattens them towards the horizon.
    let cloud_position = direction.with_y(0.0) / (elevation_sine + 0.11) * vec3(0.55, 0.0, 0.85)
        + vec3(3.1, 0.0, 1.2);
    let sample_density = |point: Vec3| {
        let domain_warp =
            0.3 * vec3(sample_perlin(1.7 * point + 9.0), 0.0, sample_perlin(1.7 * point - 5.0));
        sum_octaves(7, 0.55, |f| sample_perlin((point + domain_warp) * f + vec3(0.0, f, 0.0)))
    };
    let local_density = sample_density(cloud_position);
    let coverage = smoothstep(0.02, 0.55, local_density) * smoothstep(0.01, 0.09, elevation_sine);
    // A cloud is lit where its density falls towards the sun.
    let lit = smoothstep(
        -0.12,
        0.35,
        local_density - sample_density(cloud_position + 0.13 * SUN_DIRECTION.with_y(0.0)),
    ) * (1.0 - 0.6 * smoothstep(0.3, 0.9, local_density));
    let sunlight = vec3(0.2, 0.075, 0.09).lerp(vec3(0.95, 0.36, 0.13), sun_cosine.powi(3))
        * (-2.2 * elevation_sine).exp();
    let cloud = vec3(0.03, 0.028, 0.055) + 0.22 * clear_sky + sunlight * lit;

    haze.lerp(
        (clear_sky + disc * vec3(1.0, 0.9, 0.6)).lerp(cloud, 0.93 * coverage),
        smoothstep(0.0, 0.07, elevation_sine),
    )
}
