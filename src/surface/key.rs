//! The pipeline key. It holds a material's structure, and none of its numbers.

use bevy::{
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MATERIAL_BIND_GROUP_INDEX, MeshPipelineKey},
    prelude::*,
    render::render_resource::{Face, RenderPipelineDescriptor},
    shader::ShaderDefVal,
};

use super::{
    Bands, DebugView, HighlightModel, MAX_TEXTURE_COUNT, Mapping, MaterialFeatures, NormalKind,
    ShadeboxMaterial, ShadingModel, Sides,
    layout::{SlotCounts, get_slot_index},
    maps::*,
    uniform::get_parameter_count,
};
use crate::displacement::{DisplacementKind, specialize_vertex_path};

bitflags::bitflags! {
    /// Each flag is the shader def of the same name.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    struct ShaderFeatures: u32 {
        // These are always defined, as the constant 0 or 1.
        const COLOR_ON_SECOND_UV = 1;
        const NORMAL_ON_SECOND_UV = 1 << 1;
        const EMISSIVE_ON_SECOND_UV = 1 << 2;
        const OCCLUSION_ON_SECOND_UV = 1 << 3;
        const HIGHLIGHT_ON_SECOND_UV = 1 << 4;

        const OBJECT_NORMALS = 1 << 5;
        const BUMP_MAPPING = 1 << 6;
        const FLAT_SHADING = 1 << 7;
        const BACK_SIDE = 1 << 8;
        const BOTH_SIDES = 1 << 9;
        const OPAQUE = 1 << 10;
        const ADDITIVE = 1 << 11;
        const FOG_ENABLED = 1 << 12;
        const AMBIENT_ONLY = 1 << 13;
        const PHONG_HIGHLIGHT = 1 << 14;
        const TINTED_HIGHLIGHT = 1 << 15;
        const VERTEX_LIGHTING = 1 << 16;
        const TOON_SHADING = 1 << 17;
        const TOON_THRESHOLDS = 1 << 18;
        const SHORE = 1 << 19;
        const ADAPTIVE_SHADOW_FILTER = 1 << 20;
        const SHARED_MAP_SAMPLER = 1 << 21;

        const DEBUG_VIEW = 1 << 22;
        const SHOW_NORMAL = 1 << 23;
        const SHOW_POSITION = 1 << 24;
        const SHOW_DEPTH = 1 << 25;
        const SHOW_UV = 1 << 26;
        const SHOW_AMBIENT = 1 << 27;
        const SHOW_DIFFUSE = 1 << 28;
        const SHOW_SPECULAR = 1 << 29;
        const SHOW_SHADOW = 1 << 30;
    }
}

use {MaterialFeatures as V, ShaderFeatures as F};

const TRIPLANAR_FEATURES: V = V::TRIPLANAR.union(V::LOCAL_POSITION).union(V::LOCAL_NORMAL);
const SECOND_UV_FLAGS: F = F::from_bits_retain(0b11111);

pub(super) fn is_triplanar<M: ShadeboxMaterial>(material: &M) -> bool {
    material.get_fields().0.mapping == Mapping::Triplanar
        || M::FEATURES.contains(MaterialFeatures::TRIPLANAR)
}

/// The part of a material that selects a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialKey {
    features: F,
    /// Those of the material's type, and those that its maps need.
    material_features: MaterialFeatures,
    /// One bit for each of `MAP_NAMES`.
    maps: u16,
    /// One bit for each of `ShadeboxMaterial::SHADER_DEFS`.
    own_defs: u32,
    displacement: DisplacementKind,
}

impl MaterialKey {
    /// Implements `AsBindGroup::bind_group_data`.
    pub fn from_material<M: ShadeboxMaterial>(material: &M) -> Self {
        const { assert!(M::SHADER_DEFS.len() <= 32, "`SHADER_DEFS` has more than 32 entries") };
        let ((surface, highlight), shading) = (material.get_fields(), material.get_shading());
        let maps = iter_maps(material, &shading).fold(0, |maps, (index, _)| maps | 1 << index);
        let triplanar = is_triplanar(material);
        let has_normal_map = maps & 1 << NORMAL_MAP != 0;
        let object_normals = has_normal_map && surface.normal_kind == NormalKind::Object;
        let flags = [
            (F::COLOR_ON_SECOND_UV, surface.second_uv.color),
            (F::NORMAL_ON_SECOND_UV, surface.second_uv.normal),
            (F::EMISSIVE_ON_SECOND_UV, surface.second_uv.emissive),
            (F::OCCLUSION_ON_SECOND_UV, surface.second_uv.occlusion),
            (F::HIGHLIGHT_ON_SECOND_UV, surface.second_uv.highlight),
            (F::OBJECT_NORMALS, object_normals),
            (F::BUMP_MAPPING, has_normal_map && surface.normal_kind == NormalKind::Height),
            (F::FLAT_SHADING, surface.flat_shading),
            (F::BACK_SIDE, surface.sides == Sides::Back),
            (F::BOTH_SIDES, surface.sides == Sides::Both),
            (F::OPAQUE, surface.alpha_mode == AlphaMode::Opaque),
            (F::ADDITIVE, surface.alpha_mode == AlphaMode::Add),
            (F::FOG_ENABLED, surface.fog_enabled && surface.debug_view.is_none()),
            (F::DEBUG_VIEW, surface.debug_view.is_some()),
            (F::AMBIENT_ONLY, surface.ambient_only),
            (F::PHONG_HIGHLIGHT, highlight.model == HighlightModel::Phong),
            (F::TINTED_HIGHLIGHT, highlight.tinted),
            (F::SHORE, material.get_shore().is_some()),
        ];
        let mut material_features = M::FEATURES;
        material_features.extend(triplanar.then_some(TRIPLANAR_FEATURES));
        material_features
            .extend((object_normals || has_normal_map && triplanar).then_some(V::LOCAL_AXES));
        let mut features: F =
            flags.into_iter().filter_map(|(flag, enabled)| enabled.then_some(flag)).collect();
        features |= match &shading {
            ShadingModel::Phong => F::empty(),
            ShadingModel::Gouraud => F::VERTEX_LIGHTING,
            ShadingModel::Toon(toon) if let Bands::Steps(_) = toon.bands => {
                F::TOON_SHADING | F::TOON_THRESHOLDS
            }
            ShadingModel::Toon(_) => F::TOON_SHADING,
        };
        features.extend(surface.debug_view.map(|view| match view {
            DebugView::Normal => F::SHOW_NORMAL,
            DebugView::Position { .. } => F::SHOW_POSITION,
            DebugView::Depth { .. } => F::SHOW_DEPTH,
            DebugView::Uv => F::SHOW_UV,
            DebugView::Ambient => F::SHOW_AMBIENT,
            DebugView::Diffuse => F::SHOW_DIFFUSE,
            DebugView::Specular => F::SHOW_SPECULAR,
            DebugView::Shadow => F::SHOW_SHADOW,
        }));
        let own_defs = (M::SHADER_DEFS.iter().rev())
            .fold(0, |bits, (_, is_defined)| bits << 1 | u32::from(is_defined(material)));
        Self {
            features,
            material_features,
            maps,
            own_defs,
            displacement: (&material.get_displacement()).into(),
        }
    }
}

/// Implements `Material::specialize`.
pub fn specialize<M: ShadeboxMaterial>(
    descriptor: &mut RenderPipelineDescriptor,
    mesh: &MeshVertexBufferLayoutRef,
    mesh_key: MeshPipelineKey,
    key: MaterialKey,
) {
    let MaterialKey { mut features, mut material_features, .. } = key;
    let has_def = |name: &'static str| descriptor.vertex.shader_defs.contains(&name.into());
    let layout = &descriptor.layout[MATERIAL_BIND_GROUP_INDEX].entries;
    let slots = SlotCounts::from_layout::<M>(layout, has_def("BINDLESS"));
    let is_prepass = has_def("PREPASS_PIPELINE");

    if !mesh.0.contains(Mesh::ATTRIBUTE_NORMAL) && key.displacement == DisplacementKind::None {
        features |= F::FLAT_SHADING;
    }
    if !mesh.0.contains(Mesh::ATTRIBUTE_UV_1) {
        features -= SECOND_UV_FLAGS;
    }
    if features.intersects(F::FLAT_SHADING | F::AMBIENT_ONLY) {
        features -= F::VERTEX_LIGHTING;
    }
    if is_prepass {
        // Materials that differ only in lighting then share their prepass shaders.
        material_features &= TRIPLANAR_FEATURES;
        features &=
            F::COLOR_ON_SECOND_UV | F::FLAT_SHADING | F::BACK_SIDE | F::BOTH_SIDES | F::SHORE;
    }
    features.set(F::SHARED_MAP_SAMPLER, slots.samplers < slots.textures);
    features.set(
        F::ADAPTIVE_SHADOW_FILTER,
        has_def("SHADOW_FILTER_METHOD_GAUSSIAN") && !has_def("PCSS_SAMPLERS_AVAILABLE"),
    );

    let mut defs = vec![
        "SHADEBOX_MATERIAL".into(),
        create_constant("PARAMETER_COUNT".into(), get_parameter_count::<M>()),
        create_constant("INDEX_TABLE_LENGTH".into(), get_slot_index(slots.textures) as usize),
    ];
    defs.extend(create_map_defs(key.maps, slots, is_prepass));
    defs.extend(
        (SECOND_UV_FLAGS.iter_names())
            .map(|(name, flag)| create_constant(name.into(), features.contains(flag).into())),
    );
    defs.extend((features - SECOND_UV_FLAGS).iter_names().map(|(name, _)| name.into()));
    defs.extend(material_features.iter_names().map(|(name, _)| name.into()));
    let own_defs = M::SHADER_DEFS.iter().zip(0..).filter(|(_, bit)| key.own_defs >> bit & 1 == 1);
    defs.extend(own_defs.map(|((name, _), _)| (*name).into()));
    specialize_vertex_path(descriptor, key.displacement, defs);

    let culls_front =
        features.contains(F::BACK_SIDE) != mesh_key.contains(MeshPipelineKey::INVERT_CULLING);
    let culled_face = if culls_front { Face::Front } else { Face::Back };
    descriptor.primitive.cull_mode = (!features.contains(F::BOTH_SIDES)).then_some(culled_face);
}

fn create_constant(name: String, value: usize) -> ShaderDefVal {
    ShaderDefVal::UInt(name.into(), value as u32)
}

/// For each map in `maps` that has a slot, defines its name and the constant `{name}_SLOT`.
/// `TEXTURE_SLOTS` has four bits for each of the material's own textures, with 15 for none.
fn create_map_defs(maps: u16, slots: SlotCounts, is_prepass: bool) -> Vec<ShaderDefVal> {
    let (mut defs, mut texture_slots) = (Vec::new(), (1 << (4 * MAX_TEXTURE_COUNT)) - 1);
    let present = (0..MAP_NAMES.len()).filter(|map| maps >> map & 1 == 1).take(slots.textures);
    for (slot, map) in present.enumerate() {
        if is_prepass && map != COLOR_MAP && map != OPACITY_MAP {
            continue;
        }
        defs.push(MAP_NAMES[map].into());
        defs.push(create_constant(format!("{}_SLOT", MAP_NAMES[map]), slot));
        defs.push(ShaderDefVal::Bool(format!("MAP_SLOT_{slot}").into(), true));
        if (FIRST_TEXTURE..NORMAL_MAP).contains(&map) {
            texture_slots ^= (15 ^ slot) << (4 * (map - FIRST_TEXTURE));
        }
    }
    defs.push(create_constant("TEXTURE_SLOTS".into(), texture_slots));
    defs
}
