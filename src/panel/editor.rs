//! Widgets that edit any reflected value. A field's slider range is its `#[reflect(@a..=b)]`
//! attribute, and its tooltip is its doc comment.

use std::ops::RangeInclusive;

use bevy::{
    math::Affine2,
    prelude::*,
    reflect::{
        NamedField, ReflectMut, ReflectRef, TypeInfo, TypeRegistry,
        enums::{DynamicEnum, DynamicVariant, Enum, VariantInfo},
        structs::DynamicStruct,
        tuple::DynamicTuple,
    },
};
use bevy_egui::egui::{self, Ui, emath::Numeric};

/// Shows widgets for the fields or elements of `value`. Returns whether any of them changed.
pub(super) fn edit_fields(
    ui: &mut Ui,
    value: &mut dyn PartialReflect,
    registry: &TypeRegistry,
) -> bool {
    let mut changed = false;
    let info = value.get_represented_type_info();
    let mut edit_element =
        |ui: &mut Ui, index: usize, element: Option<&mut dyn PartialReflect>, label: &str| {
            changed |= element.is_some_and(|element| {
                ui.push_id(index, |ui| edit_row(ui, label, None, element, registry)).inner
            });
        };
    match (value.reflect_mut(), info) {
        (ReflectMut::Struct(fields), Some(TypeInfo::Struct(info))) => {
            for field in info.iter() {
                changed |= fields
                    .field_mut(field.name())
                    .is_some_and(|value| edit_row(ui, field.name(), Some(field), value, registry));
            }
        }
        (ReflectMut::Enum(enum_value), _) => {
            changed = select_variant(ui, enum_value, registry)
                | edit_variant_fields(ui, enum_value, registry)
        }
        (ReflectMut::Tuple(elements), _) => {
            ui.horizontal(|ui| {
                (0..elements.field_len())
                    .for_each(|i| edit_element(ui, i, elements.field_mut(i), ""))
            });
        }
        (ReflectMut::Array(items), _) => (0..items.len())
            .for_each(|i| edit_element(ui, i, items.get_mut(i), &(i + 1).to_string())),
        (ReflectMut::List(items), Some(TypeInfo::List(info))) => {
            (0..items.len()).for_each(|i| edit_element(ui, i, items.get_mut(i), ""));
            let last_item = items.iter().last().and_then(|item| item.to_dynamic().ok());
            ui.horizontal(|ui| {
                if ui.small_button("Add").clicked()
                    && let Some(item) =
                        last_item.or_else(|| create_default_value(info.item_info()?, registry))
                {
                    items.push(item);
                    changed = true;
                }
                changed |= ui.small_button("Remove").clicked() && items.pop().is_some();
            });
        }
        _ => {}
    }
    changed
}

fn edit_row(
    ui: &mut Ui,
    name: &str,
    field: Option<&NamedField>,
    value: &mut dyn PartialReflect,
    registry: &TypeRegistry,
) -> bool {
    let label = name.replace('_', " ");
    let add_tooltip = |response: egui::Response| {
        if let Some(docs) = field.and_then(NamedField::docs) {
            response.on_hover_text(strip_markdown(docs));
        }
    };
    if is_read_only(value) {
        return false;
    }
    let mut changed = false;
    if is_inline(value) {
        ui.push_id(name, |ui| {
            ui.horizontal_wrapped(|ui| {
                add_tooltip(ui.label(label));
                changed = edit_inline(ui, field, value)
                    .unwrap_or_else(|| edit_fields(ui, value, registry));
            });
        });
    } else {
        add_tooltip(
            ui.collapsing(label, |ui| changed = edit_fields(ui, value, registry)).header_response,
        );
    }
    changed
}

/// Returns `docs` without line breaks, link syntax and backticks.
fn strip_markdown(docs: &str) -> String {
    let text = docs.split("](").enumerate().map(|(i, segment)| {
        if i == 0 { segment } else { segment.split_once(')').map_or(segment, |(_, rest)| rest) }
    });
    text.collect::<String>()
        .replace(['`', '[', ']'], "")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Whether `value` has no widget: an asset handle, entity, `RenderLayers` or `Affine2`.
fn is_read_only(value: &dyn PartialReflect) -> bool {
    let name = value.reflect_short_type_path().trim_start_matches("Option<");
    ["Handle<", "UntypedHandle", "Entity", "RenderLayers"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || value.represents::<Affine2>()
}

/// Whether the widgets for `value` fit on one line.
fn is_inline(value: &dyn PartialReflect) -> bool {
    match value.reflect_ref() {
        _ if value.represents::<Color>() || value.represents::<LinearRgba>() => true,
        ReflectRef::Enum(enum_value) => enum_value
            .iter_fields()
            .all(|field| is_inline(field.value()) || is_read_only(field.value())),
        ReflectRef::Opaque(_) | ReflectRef::Tuple(_) => true,
        _ => value.reflect_type_path().starts_with("glam::") || value.represents::<Dir2>(),
    }
}

fn edit_inline(
    ui: &mut Ui,
    field: Option<&NamedField>,
    value: &mut dyn PartialReflect,
) -> Option<bool> {
    let mut edit_components = |components: &mut [f32]| {
        components
            .iter_mut()
            .fold(false, |changed, component| changed | edit_number(ui, None, component))
    };
    Some(if let Some(vector) = value.try_downcast_mut::<Vec2>() {
        edit_components(vector.as_mut())
    } else if let Some(vector) = value.try_downcast_mut::<Vec3>() {
        edit_components(vector.as_mut())
    } else if let Some(direction) = value.try_downcast_mut::<Dir2>() {
        let mut angle = direction.to_angle();
        ui.drag_angle(&mut angle)
            .changed()
            .then(|| *direction = Rot2::radians(angle) * Dir2::X)
            .is_some()
    } else if let Some(rotation) = value.try_downcast_mut::<Quat>() {
        let mut angles: [f32; 3] = rotation.to_euler(EulerRot::YXZ).into();
        let changed = angles
            .iter_mut()
            .fold(false, |changed, angle| changed | ui.drag_angle(angle).changed());
        changed
            .then(|| *rotation = Quat::from_euler(EulerRot::YXZ, angles[0], angles[1], angles[2]))
            .is_some()
    } else if let Some(color) = value.try_downcast_mut::<Color>() {
        edit_color(ui, color.to_linear()).map(|edited| *color = edited.into()).is_some()
    } else if let Some(color) = value.try_downcast_mut::<LinearRgba>() {
        edit_color(ui, *color).map(|edited| *color = edited).is_some()
    } else if let Some(flag) = value.try_downcast_mut::<bool>() {
        ui.checkbox(flag, "").changed()
    } else if let Some(value) = value.try_downcast_mut::<f32>() {
        edit_number(ui, field, value)
    } else if let Some(value) = value.try_downcast_mut::<u32>() {
        edit_number(ui, field, value)
    } else if let Some(value) = value.try_downcast_mut::<u8>() {
        edit_number(ui, field, value)
    } else {
        edit_number(ui, field, value.try_downcast_mut::<usize>()?)
    })
}

fn edit_number<N: Numeric>(ui: &mut Ui, field: Option<&NamedField>, value: &mut N) -> bool
where
    RangeInclusive<N>: Reflect,
{
    match field.and_then(NamedField::get_attribute::<RangeInclusive<N>>) {
        Some(range) => {
            let is_logarithmic = range.start().to_f64() > 0.0
                && range.end().to_f64() >= 50.0 * range.start().to_f64();
            ui.add(
                egui::Slider::new(value, range.clone())
                    .logarithmic(is_logarithmic)
                    .clamping(egui::SliderClamping::Never),
            )
        }
        None => {
            let speed = if N::INTEGRAL { 0.1 } else { 0.01 * value.to_f64().abs().max(1.0) };
            ui.add(egui::DragValue::new(value).speed(speed))
        }
    }
    .changed()
}

/// Shows an RGBA picker and a gain for HDR values above 1. Returns the new color if it changed.
fn edit_color(ui: &mut Ui, color: LinearRgba) -> Option<LinearRgba> {
    let mut gain = color.to_vec3().max_element().max(1.0);
    let mut rgba = (color.to_vec3() / gain).extend(color.alpha).to_array();
    let changed = ui.color_edit_button_rgba_unmultiplied(&mut rgba).changed()
        | ui.add(egui::DragValue::new(&mut gain).prefix("×").speed(0.05).range(1.0..=1e4))
            .changed();
    changed.then(|| LinearRgba::from_vec4(Vec4::from(rgba) * Vec3::splat(gain).extend(1.0)))
}

fn select_variant(ui: &mut Ui, enum_value: &mut dyn Enum, registry: &TypeRegistry) -> bool {
    let Some(info) = enum_value.get_represented_enum_info() else { return false };
    let mut selected = None;
    egui::ComboBox::from_id_salt("variant").selected_text(enum_value.variant_name()).show_ui(
        ui,
        |ui| {
            for variant in info.iter() {
                let is_current = variant.name() == enum_value.variant_name();
                let default_variant = create_default_variant(variant, registry);
                let button = ui.add_enabled(
                    default_variant.is_some() || is_current,
                    egui::Button::selectable(is_current, variant.name()),
                );
                if button
                    .on_hover_text(strip_markdown(variant.docs().unwrap_or(variant.name())))
                    .clicked()
                    && !is_current
                {
                    selected = default_variant.map(|value| DynamicEnum::new(variant.name(), value));
                }
            }
        },
    );
    selected.is_some_and(|selected| enum_value.try_apply(&selected).is_ok())
}

fn edit_variant_fields(ui: &mut Ui, enum_value: &mut dyn Enum, registry: &TypeRegistry) -> bool {
    let variant = enum_value
        .get_represented_enum_info()
        .and_then(|info| info.variant(enum_value.variant_name()));
    (0..enum_value.field_len()).fold(false, |changed, index| {
        let field = variant.and_then(|variant| variant.as_struct_variant().ok()?.field_at(index));
        let Some(value) = enum_value.field_at_mut(index) else { return changed };
        changed
            | if is_inline(value) || is_read_only(value) {
                edit_row(ui, field.map_or("", NamedField::name), field, value, registry)
            } else {
                edit_fields(ui, value, registry)
            }
    })
}

/// Creates the initial value of a new list element or enum variant field.
fn create_default_value(
    info: &TypeInfo,
    registry: &TypeRegistry,
) -> Option<Box<dyn PartialReflect>> {
    match info {
        _ if info.is::<f32>() => Some(Box::new(0.5_f32)),
        TypeInfo::Tuple(elements) => Some(Box::new(
            elements
                .iter()
                .map(|element| create_default_value(element.type_info()?, registry))
                .collect::<Option<DynamicTuple>>()?,
        )),
        TypeInfo::List(_) => Some(Box::new(bevy::reflect::list::DynamicList::default())),
        _ => Some(
            registry
                .get_type_data::<ReflectDefault>(info.type_id())?
                .default()
                .into_partial_reflect(),
        ),
    }
}

fn create_default_variant(
    variant: &VariantInfo,
    registry: &TypeRegistry,
) -> Option<DynamicVariant> {
    Some(match variant {
        VariantInfo::Unit(_) => DynamicVariant::Unit,
        VariantInfo::Tuple(elements) => elements
            .iter()
            .map(|element| create_default_value(element.type_info()?, registry))
            .collect::<Option<DynamicTuple>>()?
            .into(),
        VariantInfo::Struct(fields) => fields
            .iter()
            .map(|field| Some((field.name(), create_default_value(field.type_info()?, registry)?)))
            .collect::<Option<DynamicStruct>>()?
            .into(),
    })
}
