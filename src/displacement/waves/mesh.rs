use bevy::{mesh::VertexAttributeValues, prelude::*};

/// An ocean mesh: a square grid whose cells are small near its origin and grow towards its edges.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "OceanMesh")]
pub struct SeaMesh {
    /// The cell size at the centre. Default: 0.6.
    #[doc(alias = "cell_size")]
    pub cell: f32,
    /// The half extent: the distance from the origin to each edge. Default: 900, which is within
    /// the far plane of a default camera.
    #[doc(alias = "half_extent")]
    pub reach: f32,
    /// The cell count along each edge. Default: 256.
    #[doc(alias = "cell_count")]
    pub cells: u32,
}

impl Default for SeaMesh {
    fn default() -> Self {
        Self { cell: 0.6, reach: 900.0, cells: 256 }
    }
}

impl From<SeaMesh> for Mesh {
    fn from(grid: SeaMesh) -> Self {
        let mut mesh =
            Plane3d::new(Vec3::Y, Vec2::ONE).mesh().subdivisions(grid.cells.max(2) - 1).build();
        let linear_extent = (0.5 * grid.cell * grid.cells as f32).min(grid.reach);
        let remap_coordinate = |coordinate: f32| {
            coordinate * linear_extent + coordinate.powi(13) * (grid.reach - linear_extent)
        };
        if let Some(VertexAttributeValues::Float32x3(positions)) =
            mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
        {
            for position in positions {
                *position = [remap_coordinate(position[0]), 0.0, remap_coordinate(position[2])];
            }
        }
        mesh
    }
}
