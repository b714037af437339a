//! The shader defs of the shared vertex stage.

use bevy::{render::render_resource::RenderPipelineDescriptor, shader::ShaderDefVal};

use super::{Displacement, varyings::assign_locations};

/// The part of a [`Displacement`] that selects a pipeline. The kinds are drawn in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(hidden)]
pub enum DisplacementKind {
    None,
    Waves,
    HeightMap,
}

impl DisplacementKind {
    fn get_shader_def(self) -> Option<&'static str> {
        match self {
            Self::None => None,
            Self::Waves => Some("SHADEBOX_WAVES"),
            Self::HeightMap => Some("SHADEBOX_HEIGHT_MAP"),
        }
    }

    /// Reads the kind from the shader defs of `pipeline`.
    pub(super) fn from_pipeline(pipeline: &RenderPipelineDescriptor) -> Self {
        let has_shader_def = |kind: &Self| {
            pipeline.vertex.shader_defs.iter().any(
                |def| matches!(def, ShaderDefVal::Bool(name, true) if Some(&**name) == kind.get_shader_def()),
            )
        };
        [Self::Waves, Self::HeightMap].into_iter().find(has_shader_def).unwrap_or(Self::None)
    }
}

impl From<&Displacement> for DisplacementKind {
    fn from(displacement: &Displacement) -> Self {
        match displacement {
            Displacement::None | Displacement::Radial { .. } | Displacement::Custom { .. } => {
                Self::None
            }
            Displacement::Waves(_) => Self::Waves,
            Displacement::HeightMap(_) => Self::HeightMap,
        }
    }
}

/// Adds `defs`, the location defs and the def of `kind` to the vertex and fragment stages.
pub(crate) fn specialize_vertex_path(
    descriptor: &mut RenderPipelineDescriptor,
    kind: DisplacementKind,
    mut defs: Vec<ShaderDefVal>,
) {
    assign_locations(&descriptor.vertex.shader_defs, &mut defs);
    defs.extend(kind.get_shader_def().map(ShaderDefVal::from));
    if let Some(fragment) = &mut descriptor.fragment {
        fragment.shader_defs.extend(defs.iter().cloned());
    }
    descriptor.vertex.shader_defs.extend(defs);
}
