//! Triangle meshes from parametric surfaces.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, Vec4, vec2, vec3};

#[derive(Default)]
pub struct Shape {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// Empty, or one for each vertex.
    pub colors: Vec<Vec4>,
    pub indices: Vec<u32>,
}

impl Shape {
    /// Adds `surface` over the unit square. It faces along ∂u × ∂v, and its UVs span `uv_scale`.
    pub fn add_surface(
        &mut self,
        [column_count, row_count]: [u32; 2],
        uv_scale: Vec2,
        surface: impl Fn(f32, f32) -> Vec3,
    ) -> &mut Self {
        let first_vertex = self.positions.len() as u32;
        for i in 0..(column_count + 1) * (row_count + 1) {
            let uv = vec2(
                (i % (column_count + 1)) as f32 / column_count as f32,
                (i / (column_count + 1)) as f32 / row_count as f32,
            );
            // Differentiate inside the edges, because the normal is undefined at a pole.
            let Vec2 { x: u, y: v } = uv.clamp(Vec2::splat(0.004), Vec2::splat(0.996));
            let normal = (surface(u + 0.002, v) - surface(u - 0.002, v))
                .cross(surface(u, v + 0.002) - surface(u, v - 0.002));
            self.positions.push(surface(uv.x, uv.y));
            self.normals.push(normal.normalize_or(Vec3::Y));
            self.uvs.push(uv * uv_scale);
        }
        for corner in (0..row_count).flat_map(|row| {
            (0..column_count).map(move |column| first_vertex + row * (column_count + 1) + column)
        }) {
            self.indices.extend(
                [0, 1, column_count + 2, 0, column_count + 2, column_count + 1]
                    .map(|step| corner + step),
            );
        }
        self
    }

    /// Revolves `profile`, ascending (radius, height) pairs, about the y axis through `base`.
    pub fn add_lathe(
        &mut self,
        base: Vec3,
        segment_count: u32,
        profile: &[(f32, f32)],
    ) -> &mut Self {
        for pair in profile.windows(2) {
            self.add_surface([segment_count, 1], Vec2::ONE, |u, v| {
                let profile_point = Vec2::from(pair[0]).lerp(pair[1].into(), v);
                base + vec3(
                    profile_point.x * (TAU * u).sin(),
                    profile_point.y,
                    profile_point.x * (TAU * u).cos(),
                )
            });
        }
        self
    }

    /// Adds a tube along `path`, whose UVs stay within one plank of the wood texture.
    pub fn add_tube(
        &mut self,
        segment_count: u32,
        radius: f32,
        path: impl Fn(f32) -> Vec3,
    ) -> &mut Self {
        let chord = (path(0.6) - path(0.4)).normalize();
        let first_vertex = self.uvs.len();
        self.add_surface([segment_count, 8], vec2(1.0, 0.08), |u, v| {
            let tangent = (path((u + 0.01).min(1.0)) - path((u - 0.01).max(0.0))).normalize();
            path(u)
                + Quat::from_rotation_arc(chord, tangent)
                    * Quat::from_axis_angle(chord, -TAU * v)
                    * chord.any_orthonormal_vector()
                    * radius
        });
        self.uvs[first_vertex..].iter_mut().for_each(|uv| uv.y += 0.02);
        self
    }

    pub fn add_cylinder(&mut self, start: Vec3, end: Vec3, radius: f32) -> &mut Self {
        self.add_tube(1, radius, |t| start.lerp(end, t))
    }

    pub fn add_box(&mut self, center: Vec3, size: Vec3) -> &mut Self {
        for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            let tangent = if normal.z == 0.0 { Vec3::Z } else { Vec3::X };
            let bitangent = normal.cross(tangent);
            let uv_scale = vec2((tangent * size).length() / 3.0, (bitangent * size).length() / 1.4);
            self.add_surface([1, 1], uv_scale, |u, v| {
                center + size * (0.5 * normal + (u - 0.5) * tangent + (v - 0.5) * bitangent)
            });
        }
        self
    }
}
