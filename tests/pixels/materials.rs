//! An enum of all material types, for tests that must pass with each of them.

use bevy::prelude::*;
use bevy_shadebox::prelude::*;

use crate::fixture::RenderFixture;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MaterialKind {
    Phong,
    Gouraud,
    Toon,
    Fresnel,
    Planet,
    Wave,
    Terrain,
}

pub const MATERIAL_KINDS: [MaterialKind; 7] = [
    MaterialKind::Phong,
    MaterialKind::Gouraud,
    MaterialKind::Toon,
    MaterialKind::Fresnel,
    MaterialKind::Planet,
    MaterialKind::Wave,
    MaterialKind::Terrain,
];

impl MaterialKind {
    /// Spawns `mesh` with a material of this kind, configured so that only `surface` is visible.
    pub fn spawn(
        self,
        fixture: &mut RenderFixture,
        mesh: impl Into<Mesh>,
        surface: Surface,
        transform: Transform,
    ) -> Entity {
        let highlight = Highlight::NONE;
        match self {
            Self::Phong => fixture.spawn_mesh(
                mesh,
                PhongMaterial { surface, highlight, ..default() },
                transform,
            ),
            Self::Gouraud => fixture.spawn_mesh(
                mesh,
                GouraudMaterial { surface, highlight, ..default() },
                transform,
            ),
            Self::Toon => fixture.spawn_mesh(
                mesh,
                ToonMaterial { surface, bands: Bands::Even(2000), ..default() },
                transform,
            ),
            Self::Fresnel => fixture.spawn_mesh(
                mesh,
                FresnelMaterial {
                    surface,
                    highlight,
                    lit_amount: 1.0,
                    environment_amount: 0.0,
                    ..default()
                },
                transform,
            ),
            Self::Planet => {
                let shape = PlanetShape { relief: 0.0, ..PlanetMaterial::classic().shape };
                fixture.spawn_mesh(
                    mesh,
                    PlanetMaterial {
                        surface,
                        highlight,
                        shape,
                        ramp: Vec::new(),
                        ..PlanetMaterial::classic()
                    },
                    transform,
                )
            }
            Self::Wave => fixture.spawn_mesh(
                mesh,
                WaveMaterial {
                    crest_color: surface.color,
                    surface,
                    highlight,
                    reflection: 0.0,
                    ..default()
                },
                transform,
            ),
            Self::Terrain => {
                let height_field =
                    fixture.add_asset(HeightField::from_fn(UVec2::ONE, |_| 0.0).unwrap());
                fixture.spawn_mesh(
                    mesh,
                    TerrainMaterial {
                        surface,
                        turf: Color::NONE,
                        ..HeightMap::new(height_field, Vec3::ONE).into()
                    },
                    transform,
                )
            }
        }
    }
}
