//! Formats a reflected value as a Rust expression.

use bevy::{
    camera::visibility::RenderLayers,
    math::Affine2,
    prelude::*,
    reflect::{GetTypeRegistration, ReflectRef, TypeRegistry, enums::VariantType},
};

use crate::displacement::{HeightField, Waves};

/// Returns a Rust expression that constructs `value`, listing only the fields that differ from
/// their defaults.
///
/// The expression compiles with the `bevy` and `bevy_shadebox` preludes in scope. Assets that have
/// a path are loaded through an `AssetServer` named `assets`. Other handles and entities are
/// written as placeholders that you must replace.
pub fn to_rust<T: Reflect + GetTypeRegistration>(value: &T) -> String {
    let mut registry = TypeRegistry::new();
    registry.register::<T>();
    format_expression(value.as_partial_reflect(), &registry)
}

fn format_expression(value: &dyn PartialReflect, registry: &TypeRegistry) -> String {
    let format_list = |items: &mut dyn Iterator<Item = &dyn PartialReflect>| {
        items.map(|item| format_expression(item, registry)).collect::<Vec<_>>().join(", ")
    };
    let name = value.reflect_type_ident().unwrap_or_default();
    format_known_type(value).unwrap_or_else(|| match value.reflect_ref() {
        ReflectRef::Struct(fields) => {
            let default = value
                .get_represented_type_info()
                .and_then(|info| registry.get_type_data::<ReflectDefault>(info.type_id()))
                .map(ReflectDefault::default);
            let default =
                default.as_ref().and_then(|default| default.reflect_ref().as_struct().ok());
            let mut lines: Vec<_> = (0..fields.field_len())
                .filter_map(|i| {
                    let code = format_expression(fields.field_at(i)?, registry);
                    let is_default = default.and_then(|default| default.field_at(i)).is_some_and(
                        |default_field| format_expression(default_field, registry) == code,
                    );
                    (!is_default).then_some(format!("{}: {code},", fields.name_at(i)?))
                })
                .collect();
            if lines.is_empty() {
                return format!("{name}::default()");
            }
            lines.extend(default.map(|_| "..default()".into()));
            format!("{name} {{\n    {}\n}}", lines.join("\n").replace('\n', "\n    "))
        }
        ReflectRef::Enum(enum_value) => {
            let path = if name == "Option" {
                enum_value.variant_name().into()
            } else {
                format!("{name}::{}", enum_value.variant_name())
            };
            let format_named_field = |field: bevy::reflect::enums::VariantField| {
                format!(
                    "{}: {}",
                    field.name().unwrap_or_default(),
                    format_expression(field.value(), registry)
                )
            };
            match enum_value.variant_type() {
                VariantType::Unit => path,
                VariantType::Tuple => {
                    format!(
                        "{path}({})",
                        format_list(&mut enum_value.iter_fields().map(|field| field.value()))
                    )
                }
                VariantType::Struct => format!(
                    "{path} {{ {} }}",
                    enum_value.iter_fields().map(format_named_field).collect::<Vec<_>>().join(", ")
                ),
            }
        }
        ReflectRef::Tuple(fields) => format!("({})", format_list(&mut fields.iter_fields())),
        ReflectRef::TupleStruct(fields) => {
            format!("{name}({})", format_list(&mut fields.iter_fields()))
        }
        ReflectRef::Array(items) => format!("[{}]", format_list(&mut items.iter())),
        ReflectRef::List(items) => format!("vec![{}]", format_list(&mut items.iter())),
        _ => format!("{value:?}"),
    })
}

/// Formats the types that are better written as a constructor call or constant than field by field.
/// Returns `None` for all other types.
fn format_known_type(value: &dyn PartialReflect) -> Option<String> {
    fn format_as<T: 'static>(
        value: &dyn PartialReflect,
        formatter: impl Fn(&T) -> String,
    ) -> Option<String> {
        value.try_as_reflect()?.as_any().downcast_ref().map(formatter)
    }
    fn format_handle<A: Asset>(handle: &Handle<A>) -> String {
        handle.path().map_or("Handle::default()".into(), |path| {
            format!("assets.load({:?})", path.to_string())
        })
    }
    let format_floats = |values: &[f32]| {
        values.iter().map(|value| format!("{value:?}")).collect::<Vec<_>>().join(", ")
    };
    let format_call =
        |function: &str, arguments: &[f32]| format!("{function}({})", format_floats(arguments));
    let format_color = |color: &Color| {
        let (color_space, rgba) = match *color {
            Color::Srgba(srgb) => ("srgb", srgb.to_f32_array()),
            other => ("linear_rgb", other.to_linear().to_f32_array()),
        };
        if rgba[3] == 1.0 {
            format_call(&format!("Color::{color_space}"), &rgba[..3])
        } else {
            format_call(&format!("Color::{color_space}a"), &rgba)
        }
    };
    None.or_else(|| format_as(value, format_color))
        .or_else(|| {
            format_as(value, |color: &LinearRgba| {
                format_call("LinearRgba::new", &color.to_f32_array())
            })
        })
        .or_else(|| format_as(value, |vector: &Vec2| format_call("Vec2::new", vector.as_ref())))
        .or_else(|| format_as(value, |vector: &Vec3| format_call("Vec3::new", vector.as_ref())))
        .or_else(|| {
            format_as(value, |direction: &Dir2| {
                format_call("Dir2::from_xy_unchecked", direction.as_ref())
            })
        })
        .or_else(|| {
            format_as(value, |rotation: &Quat| format_call("Quat::from_xyzw", rotation.as_ref()))
        })
        .or_else(|| {
            format_as(value, |matrix: &Affine2| {
                format!(
                    "bevy::math::Affine2::from_cols_array(&[{}])",
                    format_floats(&matrix.to_cols_array())
                )
            })
        })
        .or_else(|| {
            format_as(value, |layers: &RenderLayers| {
                format!(
                    "bevy::camera::visibility::RenderLayers::from_layers(&{:?})",
                    layers.iter().collect::<Vec<_>>()
                )
            })
        })
        .or_else(|| format_as(value, |_: &Entity| "Entity::PLACEHOLDER".into()))
        .or_else(|| format_as(value, format_handle::<Image>))
        .or_else(|| format_as(value, format_handle::<HeightField>))
        .or_else(|| format_as(value, format_handle::<Waves>))
        .or_else(|| format_as(value, |_: &UntypedHandle| "template.untyped()".into()))
}
