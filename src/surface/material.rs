//! The traits that describe a material to the shared shaders and bindings.

use bevy::{
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
};

use super::{Highlight, ShadingModel, Surface};
use crate::{
    cubemap::Environment,
    displacement::{Displaced, Displacement, HeightMap, VERTEX_SHADER},
};

/// A material built on this crate's surface, light loop and vertex path.
///
/// Implement it for a struct that has `surface` and `highlight` fields, call
/// [`impl_material!`](crate::impl_material), and add a
/// [`ShadeboxMaterialPlugin`](super::ShadeboxMaterialPlugin). The material is then bindless where
/// the device allows, takes `InstanceTint`s, and can be the target of a `Restyle`.
/// `docs/shaders.md` describes the shader functions, and the `custom_material` example is complete.
pub trait ShadeboxMaterial: SurfaceFields + Asset + Clone {
    /// The asset path of the main pass's fragment shader.
    const FRAGMENT_SHADER: &str;
    /// The asset path of the vertex shader of every pass. Default: the shared one.
    const VERTEX_SHADER: &str = VERTEX_SHADER;
    /// The number of values that [`write_parameters`](Self::write_parameters) writes. Default: 0.
    const PARAMETER_COUNT: usize = 0;
    /// The number of the material's own textures, up to [`MAX_TEXTURE_COUNT`]. Default: 0.
    const TEXTURE_COUNT: usize = 0;
    /// The optional varyings and bindings. Default: none.
    const FEATURES: MaterialFeatures = MaterialFeatures::empty();
    /// Up to 32 shader defs, each with the condition under which it is defined. Each combination
    /// is a pipeline, so a condition should not depend on a number that may be animated.
    const SHADER_DEFS: &[ShaderDefCondition<Self>] = &[];

    /// Writes the values that shaders read with `get_parameter(index)`. They start at zero.
    fn write_parameters(&self, _parameters: &mut [Vec4]) {}

    /// Returns the texture that shaders read with `sample_texture(index, coordinates)`.
    fn get_texture(&self, _index: usize) -> Option<&Handle<Image>> {
        None
    }

    /// Returns the shading model that `compute_lighting` applies. Default: Phong.
    fn get_shading(&self) -> ShadingModel {
        ShadingModel::Phong
    }

    /// If this returns a value, a `Restyle` changes the shading model of the material.
    fn shading_mut(&mut self) -> Option<&mut ShadingModel> {
        None
    }

    /// Returns the vertex displacement. Default: none.
    fn get_displacement(&self) -> Displacement {
        Displacement::None
    }

    /// If this returns a value, a `Restyle` to this material keeps the source's displacement.
    fn displacement_mut(&mut self) -> Option<&mut Displacement> {
        None
    }

    /// Returns the reflected environment. It needs [`MaterialFeatures::ENVIRONMENT`].
    fn get_environment(&self) -> Option<&Environment> {
        None
    }

    /// If this returns a value, the material reflects the `DynamicCubemap` of its entity.
    fn environment_mut(&mut self) -> Option<&mut Environment> {
        None
    }

    /// Returns the image for `sample_cubemap`. It needs [`MaterialFeatures::CUBEMAP`].
    fn get_cubemap(&self) -> Option<&Handle<Image>> {
        None
    }

    /// Returns a texture for both shader stages, without which the material is not drawn. It needs
    /// [`MaterialFeatures::LOOKUP_TABLE`].
    fn get_lookup_table(&self) -> Option<&Handle<Image>> {
        None
    }

    /// Returns the terrain for `compute_shore_depth`, and its origin in the mesh's local space. It
    /// needs [`MaterialFeatures::DISPLACEMENT_PER_PIXEL`].
    fn get_shore(&self) -> Option<(&HeightMap, Vec3)> {
        None
    }

    /// Adds the shaders and systems that `M` needs. `M` is this type or an extension of it.
    fn build<M: AsShadeboxMaterial<Base = Self>>(_app: &mut App) {}
}

/// The maximum [`ShadeboxMaterial::TEXTURE_COUNT`].
pub const MAX_TEXTURE_COUNT: usize = 6;

/// The name of a shader def, and whether a material defines it.
pub type ShaderDefCondition<M> = (&'static str, fn(&M) -> bool);

bitflags::bitflags! {
    /// The optional varyings and bindings of a [`ShadeboxMaterial`]. Each is also a shader def.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct MaterialFeatures: u16 {
        /// The `local_position` varying.
        const LOCAL_POSITION = 1;
        /// The `local_normal` varying.
        const LOCAL_NORMAL = 1 << 1;
        /// The varyings for `normal_to_world`.
        const LOCAL_AXES = 1 << 2;
        /// Triplanar mapping, whatever `Surface::mapping` is.
        const TRIPLANAR = 1 << 3;
        /// Scales Phong and Gouraud highlights by the Fresnel reflectance of water.
        const FRESNEL_SPECULAR = 1 << 4;
        /// The bindings for `load_environment`. It excludes `CUBEMAP`.
        const ENVIRONMENT = 1 << 5;
        /// The bindings for `sample_cubemap`.
        const CUBEMAP = 1 << 6;
        /// The `lookup_table` binding.
        const LOOKUP_TABLE = 1 << 7;
        /// Lets the fragment stage read the waves and the shore.
        const DISPLACEMENT_PER_PIXEL = 1 << 8;
    }
}

/// Accessors for the fields that every material has. [`impl_material!`](crate::impl_material)
/// implements it.
pub trait SurfaceFields {
    /// Returns the `surface` and `highlight` fields.
    fn get_fields(&self) -> (&Surface, &Highlight);
    /// Returns the `surface` and `highlight` fields.
    fn fields_mut(&mut self) -> (&mut Surface, &mut Highlight);
}

/// A [`ShadeboxMaterial`], or an `ExtendedMaterial` of one.
pub trait AsShadeboxMaterial: Material + Displaced {
    /// The material under all extensions.
    type Base: ShadeboxMaterial;

    /// Returns the material under all extensions.
    fn get_base(&self) -> &Self::Base;
    /// Returns the material under all extensions.
    fn base_mut(&mut self) -> &mut Self::Base;
}

impl<B: AsShadeboxMaterial, E: MaterialExtension> AsShadeboxMaterial for ExtendedMaterial<B, E> {
    type Base = B::Base;

    fn get_base(&self) -> &Self::Base {
        self.base.get_base()
    }

    fn base_mut(&mut self) -> &mut Self::Base {
        self.base.base_mut()
    }
}
