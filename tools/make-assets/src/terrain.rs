//! The height map of the bay.

use glam::{Vec2, vec2};
use image::{ImageBuffer, Luma};

use crate::{sample_perlin, smoothstep, sum_octaves};

// These agree with the coastal example.
const WIDTH: f32 = 240.0;
const HEIGHT: f32 = 48.0;
const SEA_LEVEL: f32 = 8.0;
const LIGHTHOUSE: Vec2 = vec2(30.0, -50.0);

/// A horseshoe of cliffs that opens towards −z, with a rock for the lighthouse and some stacks.
pub fn generate_bay() -> ImageBuffer<Luma<u16>, Vec<u16>> {
    const RESOLUTION: u32 = 513;
    ImageBuffer::from_fn(RESOLUTION, RESOLUTION, |x, y| {
        let point = (vec2(x as f32, y as f32) / (RESOLUTION - 1) as f32 - 0.5) * WIDTH;
        Luma([(65535.0 * (compute_altitude(point) + SEA_LEVEL) / HEIGHT) as u16])
    })
}

fn compute_altitude(point: Vec2) -> f32 {
    let noise = |scale: f32, layer: f32| {
        sum_octaves(4, 0.5, |f| sample_perlin((point * f / scale).extend(layer)))
    };
    let ridged_noise =
        sum_octaves(3, 0.55, |f| 0.35 - sample_perlin((point * f / 13.0).extend(5.0)).abs());
    let coast_offset = 7.0 * noise(34.0, 0.0) + 8.0 * ridged_noise;

    // Each landmass is a distance inland, which is negative at sea.
    let mouth = point.distance(vec2(-8.0, -92.0)) - 66.0;
    let mainland = (point.length() - 47.0).min(mouth).min(108.0 - point.length()) + coast_offset;
    let top = 21.0 + 11.0 * noise(70.0, 9.0) + 0.06 * point.y;
    let compute_islet_height = |center: Vec2, radius: f32, height: f32| {
        compute_cliff_height(
            radius - point.distance(center) + 0.55 * coast_offset,
            height,
            0.6 * radius,
        )
    };
    let land = compute_cliff_height(mainland, top, 12.0)
        .max(compute_islet_height(LIGHTHOUSE, 13.0, 9.0))
        .max(compute_islet_height(vec2(-33.0, -52.0), 6.5, 15.0))
        .max(compute_islet_height(vec2(-22.0, -63.0), 4.5, 8.0))
        .max(compute_islet_height(vec2(44.0, -43.0), 7.0, 5.0));

    let detailed_height =
        land + (3.2 * ridged_noise + 1.4 * noise(7.0, 3.0)) * smoothstep(-6.0, 0.0, land);
    detailed_height + (9.0 - detailed_height) * smoothstep(6.5, 4.0, point.distance(LIGHTHOUSE))
}

/// A shelving sea bed, then two steep steps with a ledge between, then a gentle rise.
fn compute_cliff_height(inland_distance: f32, height: f32, width: f32) -> f32 {
    let steps = 0.55 * smoothstep(0.0, 0.42 * width, inland_distance)
        + 0.35 * smoothstep(0.55 * width, width, inland_distance);
    -7.5 * smoothstep(0.0, -16.0, inland_distance)
        + height * (steps + 0.1 * smoothstep(width, 3.0 * width, inland_distance))
}
