//! Lists the scene's lights in the frame data, because the vertex stage cannot read Bevy's.
//!
//! The lights are in spatially close groups, so that a vertex can cull each group as a whole. A
//! group is two texels and then its lights:
//!
//! | Texel | Contents |
//! | --- | --- |
//! | 0 | the centre and radius of a sphere that bounds the ranges of the group's lights |
//! | 1 | the index of the texel after the group, and that of the texel after the last group |
//! | 2 + 4n | the four texels of light n, a [`GpuLight`] |

use std::f32::consts::PI;

use bevy::{
    asset::UntypedAssetId,
    platform::collections::HashSet,
    prelude::*,
    render::{Extract, ExtractSchedule},
};
use bytemuck::{Pod, Zeroable};

use crate::bindings::{FrameData, FrameDataRegion};

const MAX_GROUP_SIZE: usize = 16;
/// Groups are at least half full, so this many lights always fit in the frame data.
const MAX_LIGHT_COUNT: usize = 30_000;

const DIRECTIONAL: u8 = 1;
const SPOT: u8 = 2;
const CASTS_SHADOWS: u8 = 4;

/// The materials that are lit per vertex. The lights are listed only while there are any.
#[derive(Resource, Default)]
pub(crate) struct VertexLitMaterials(pub(crate) HashSet<UntypedAssetId>);

/// Mirrors `compute_vertex_light` in `vertex_lights.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GpuLight {
    /// The position of the light, or the direction to a directional light.
    position: Vec3,
    inverse_square_range: f32,
    /// In candela, or in lux for a directional light.
    color: Vec3,
    flags: f32,
    axis: Vec3,
    range: f32,
    /// In x and y: the scale and offset that map the cosine of the angle to `axis` to 0 at the
    /// outer angle and 1 at the inner angle.
    cone: Vec4,
}

impl GpuLight {
    fn new(kind: u8, position: Vec3, range: f32, color: Vec3, casts_shadows: bool) -> Self {
        Self {
            position,
            inverse_square_range: range.powi(-2),
            color,
            flags: (kind | (u8::from(casts_shadows) * CASTS_SHADOWS)).into(),
            range: range.abs(),
            ..Self::zeroed()
        }
    }
}

pub(super) fn build(render_app: &mut SubApp) {
    render_app.add_systems(ExtractSchedule, extract_vertex_lights);
}

/// Lights outside the view frustum are kept: they can light an off-screen vertex of a visible
/// triangle.
fn extract_vertex_lights(
    mut frame_data: ResMut<FrameData>,
    materials: Extract<Res<VertexLitMaterials>>,
    directional_lights: Extract<Query<(&DirectionalLight, &GlobalTransform, &InheritedVisibility)>>,
    point_lights: Extract<Query<(&PointLight, &GlobalTransform, &InheritedVisibility)>>,
    spot_lights: Extract<Query<(&SpotLight, &GlobalTransform, &InheritedVisibility)>>,
) {
    if materials.0.is_empty() {
        return;
    }
    let to_candela = |color: Color, lumens: f32| color.to_linear().to_vec3() * lumens / (4.0 * PI);
    let directional_lights =
        directional_lights.iter().filter(|light| light.2.get()).map(|(light, transform, _)| {
            let lux = light.color.to_linear().to_vec3() * light.illuminance;
            GpuLight::new(DIRECTIONAL, *transform.back(), 1e12, lux, light.shadow_maps_enabled)
        });
    let point_lights =
        point_lights.iter().filter(|light| light.2.get()).map(|(light, transform, _)| {
            let (position, color) =
                (transform.translation(), to_candela(light.color, light.intensity));
            GpuLight::new(0, position, light.range, color, light.shadow_maps_enabled)
        });
    let spot_lights =
        spot_lights.iter().filter(|light| light.2.get()).map(|(light, transform, _)| {
            let (position, color) =
                (transform.translation(), to_candela(light.color, light.intensity));
            let scale = (light.inner_angle.cos() - light.outer_angle.cos()).max(1e-4).recip();
            GpuLight {
                axis: *transform.forward(),
                cone: scale * Vec4::new(1.0, -light.outer_angle.cos(), 0.0, 0.0),
                ..GpuLight::new(SPOT, position, light.range, color, light.shadow_maps_enabled)
            }
        });

    let mut local_lights: Vec<_> = point_lights.chain(spot_lights).collect();
    if local_lights.len() > MAX_LIGHT_COUNT {
        error_once!(
            "Gouraud shading ignores the point lights and spotlights past {MAX_LIGHT_COUNT}"
        );
        local_lights.truncate(MAX_LIGHT_COUNT);
    }
    let mut texels = Vec::new();
    append_groups(&mut directional_lights.take(255).collect::<Vec<_>>(), &mut texels);
    append_groups(&mut local_lights, &mut texels);
    let end = texels.len();
    texels.resize(end.max(2), Vec4::ZERO);
    texels[1].y = end as f32;
    frame_data.write(FrameDataRegion::VertexLights, &texels);
}

/// Recursively splits `lights` at the median of their longest axis until each part is a group.
fn append_groups(lights: &mut [GpuLight], texels: &mut Vec<Vec4>) {
    let light_bounds =
        lights.iter().map(|light| Aabb3d::new(light.position, Vec3::splat(light.range)));
    let Some(bounds) = light_bounds.reduce(|a, b| a.merge(&b)) else { return };
    if lights.len() > MAX_GROUP_SIZE {
        let (axis, middle) = (bounds.half_size().max_position(), lights.len() / 2);
        lights.select_nth_unstable_by(middle, |a, b| a.position[axis].total_cmp(&b.position[axis]));
        let (lower, upper) = lights.split_at_mut(middle);
        append_groups(lower, texels);
        return append_groups(upper, texels);
    }
    let end = texels.len() + 2 + 4 * lights.len();
    texels.push(Vec3::from(bounds.center()).extend(bounds.half_size().length()));
    texels.push(Vec4::X * end as f32);
    texels.extend_from_slice(bytemuck::cast_slice(lights));
}
