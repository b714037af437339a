//! The material core: the colours, maps, highlight and shading model that all materials share, and
//! the traits for writing a material.

mod bindings;
mod highlight;
mod impl_material;
mod key;
mod layout;
mod maps;
mod material;
mod plugin;
mod probe_instances;
pub(crate) mod registry;
mod shading;
mod standard;
mod uniform;

pub use highlight::{Highlight, HighlightModel};
#[doc(hidden)]
pub use impl_material::macro_support;
pub use material::{
    AsShadeboxMaterial, MAX_TEXTURE_COUNT, MaterialFeatures, ShadeboxMaterial, ShaderDefCondition,
    SurfaceFields,
};
pub use plugin::ShadeboxMaterialPlugin;
pub(crate) use probe_instances::resolve_probe_instance;
pub use shading::{Bands, ShadingModel, ToonShading};

use bevy::{math::Affine2, prelude::*};

/// The colours and maps of a material, independent of its shading model.
///
/// Maps that hold data rather than colour (normals, occlusion, opacity, shininess) give the same
/// result whether or not they were loaded as sRGB.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
pub struct Surface {
    /// The diffuse colour and the opacity. Vertex colours multiply it. Default: white.
    pub color: Color,
    /// Multiplies the diffuse and ambient colours and the opacity.
    pub color_texture: Option<Handle<Image>>,
    /// The ambient colour. Default: `None`, which uses [`color`](Self::color).
    pub ambient: Option<Color>,
    /// Multiplies the ambient colour.
    pub ambient_texture: Option<Handle<Image>>,
    /// An occlusion map, whose red channel multiplies the ambient light.
    pub occlusion_texture: Option<Handle<Image>>,
    /// Emitted light, in display units: exposure does not scale it. Default: black.
    pub emissive: LinearRgba,
    /// Multiplies the emissive colour.
    pub emissive_texture: Option<Handle<Image>>,
    /// An opacity map, whose red channel times alpha multiplies the opacity.
    pub opacity_texture: Option<Handle<Image>>,
    /// A normal map or bump map that perturbs the normal. The mesh needs no tangents.
    pub normal_texture: Option<Handle<Image>>,
    /// The encoding of the normal texture. Default: tangent-space normals.
    pub normal_kind: NormalKind,
    /// The strength of a tangent-space map, or the height of white in a bump map, in
    /// centimetres. Default: 1.
    #[reflect(@0.0..=4.0_f32)]
    pub normal_scale: f32,
    /// Inverts the normal map's green channel, for maps made for DirectX. Default: `false`.
    pub flip_normal_y: bool,
    /// Uses one normal per triangle. Meshes with no normals always do. Default: `false`.
    pub flat_shading: bool,
    /// How maps are projected onto the mesh. Default: by UV.
    pub mapping: Mapping,
    /// Repeats per UV unit, or per mesh unit under [`Mapping::Triplanar`]. Any value other than 1
    /// makes maps repeat, unless their images specify a sampler. It does not scale the second UV
    /// set. Default: 1.
    pub tiling: Vec2,
    /// Applied to UVs before [`tiling`](Self::tiling). Default: identity.
    pub uv_transform: Affine2,
    /// The maps that read the mesh's second UV set. Default: none.
    pub second_uv: SecondUv,
    /// How opacity is used. Default: opaque.
    pub alpha_mode: AlphaMode,
    /// The triangle faces that are drawn, which sets the cull mode. Default: front faces.
    pub sides: Sides,
    /// Ignores all lights except ambient light, which saves their cost. Default: `false`.
    pub ambient_only: bool,
    /// Whether the camera's `DistanceFog` applies. Default: `true`.
    pub fog_enabled: bool,
    /// Moves the surface towards the camera in depth tests, as `StandardMaterial::depth_bias`
    /// does. Default: 0.
    pub depth_bias: f32,
    /// Draws one quantity instead of the lit colour. Default: `None`.
    pub debug_view: Option<DebugView>,
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            color: Color::WHITE,
            color_texture: None,
            ambient: None,
            ambient_texture: None,
            occlusion_texture: None,
            emissive: LinearRgba::BLACK,
            emissive_texture: None,
            opacity_texture: None,
            normal_texture: None,
            normal_kind: default(),
            normal_scale: 1.0,
            flip_normal_y: false,
            flat_shading: false,
            mapping: default(),
            tiling: Vec2::ONE,
            uv_transform: Affine2::IDENTITY,
            second_uv: default(),
            alpha_mode: AlphaMode::Opaque,
            sides: default(),
            ambient_only: false,
            fog_enabled: true,
            depth_bias: 0.0,
            debug_view: None,
        }
    }
}

impl From<Color> for Surface {
    /// An untextured surface, alpha-blended if `color` is translucent.
    fn from(color: Color) -> Self {
        let alpha_mode = if color.alpha() < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        Self { color, alpha_mode, ..default() }
    }
}

impl From<Handle<Image>> for Surface {
    fn from(texture: Handle<Image>) -> Self {
        Self { color_texture: Some(texture), ..default() }
    }
}

/// The encoding of [`Surface::normal_texture`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default, Clone)]
pub enum NormalKind {
    /// Tangent-space normals with green up, as in glTF.
    #[default]
    Tangent,
    /// Object-space normals. They are not affected by morph targets or displacement.
    Object,
    /// Heights in the red channel: a bump map.
    Height,
}

/// How maps are projected onto a mesh.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default, Clone)]
pub enum Mapping {
    /// By the mesh's UVs.
    #[default]
    Uv,
    /// Projected along the mesh's three axes, so that steep faces do not stretch them. Needs no
    /// UVs, and reads the normal texture as [`NormalKind::Tangent`].
    Triplanar,
}

/// The maps that read the second UV set. On a mesh with one UV set they read the first.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default, Clone)]
pub struct SecondUv {
    /// The colour and opacity maps.
    pub color: bool,
    /// The normal map.
    pub normal: bool,
    /// The emissive map.
    pub emissive: bool,
    /// The occlusion and ambient maps.
    pub occlusion: bool,
    /// The specular colour and shininess maps.
    #[doc(alias = "specular")]
    pub highlight: bool,
}

/// The triangle faces that are drawn, which sets the cull mode.
#[doc(alias = "cull mode")]
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default, Clone)]
pub enum Sides {
    /// Front faces: those with anticlockwise winding.
    #[default]
    Front,
    /// Back faces, with unflipped normals. A mirroring scale makes the outside of a mesh
    /// back-facing.
    Back,
    /// Both faces (double-sided), each lit with its outward normal.
    Both,
}

/// One quantity, drawn instead of the lit colour.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Default, Clone)]
pub enum DebugView {
    /// The world normal `n`, as `0.5 + 0.5n`.
    #[default]
    Normal,
    /// The view-space position `p`, as `0.5 + 0.5p / range`.
    Position {
        /// The distance that saturates a channel, in world units.
        range: f32,
    },
    /// Distance in front of the camera, from black to white.
    Depth {
        /// The depth that is white, in world units.
        range: f32,
    },
    /// The fractional part of the UV, in red and green.
    Uv,
    /// The ambient term.
    Ambient,
    /// The diffuse term.
    Diffuse,
    /// The specular term.
    Specular,
    /// The fraction of direct light that is not shadowed.
    Shadow,
}
