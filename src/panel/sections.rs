//! One collapsible section for each material or component in the world.

use std::{any::TypeId, collections::BTreeMap};

use bevy::{
    asset::UntypedAssetId,
    ecs::component::Mutable,
    platform::collections::HashMap,
    prelude::*,
    reflect::{GetTypeRegistration, TypeRegistry},
};
use bevy_egui::egui;

use super::{editor, to_rust};
use crate::{
    shadows::RigLight,
    surface::{DebugView, SurfaceFields},
};

/// The maximum number of sections listed per type. Further values are omitted.
const MAX_LISTED_COUNT: usize = 64;

/// A button label, and a function that maps the current value to the preset value.
pub(super) type Preset<T> = (&'static str, fn(&T) -> T);

pub(super) trait Editable: Reflect + GetTypeRegistration + TypePath + Clone {}

impl<T: Reflect + GetTypeRegistration + TypePath + Clone> Editable for T {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum SectionId {
    Asset(UntypedAssetId),
    Component(Entity, TypeId),
}

#[derive(Default)]
pub(super) struct Sections {
    registry: TypeRegistry,
    /// The original of each edited value, saved at its first edit.
    originals: HashMap<SectionId, Box<dyn Reflect>>,
}

pub(super) struct SectionBuilder<'a> {
    sections: &'a mut Sections,
    ui: &'a mut egui::Ui,
    world: &'a mut World,
    /// A newly selected debug view, to be assigned to every material.
    debug_view: Option<Option<DebugView>>,
}

impl Sections {
    pub(super) fn create_builder<'a>(
        &'a mut self,
        ui: &'a mut egui::Ui,
        world: &'a mut World,
        debug_view: Option<Option<DebugView>>,
    ) -> SectionBuilder<'a> {
        SectionBuilder { sections: self, ui, world, debug_view }
    }

    /// Shows the section for `value`. Returns the new value if it was edited.
    fn edit_value<T: Editable>(
        &mut self,
        ui: &mut egui::Ui,
        section_id: SectionId,
        name: Option<&str>,
        value: &T,
        presets: &[Preset<T>],
    ) -> Option<T> {
        let title =
            name.filter(|name| !name.is_empty()).map_or(T::short_type_path().into(), |name| {
                format!("{name}: {}", T::short_type_path())
            });
        let response = egui::CollapsingHeader::new(title).id_salt(section_id).show(ui, |ui| {
            self.registry.register::<T>();
            let mut edited = None;
            ui.horizontal_wrapped(|ui| {
                let original = self
                    .originals
                    .get(&section_id)
                    .and_then(|original| original.downcast_ref::<T>());
                if ui.add_enabled(original.is_some(), egui::Button::new("Reset")).clicked() {
                    edited = original.cloned();
                }
                if ui.button("Copy as Rust").clicked() {
                    ui.ctx().copy_text(to_rust(value));
                }
                for (name, preset) in presets {
                    if ui.small_button(*name).clicked() {
                        edited = Some(preset(value));
                    }
                }
            });
            let mut working_copy = value.clone();
            let is_changed =
                editor::edit_fields(ui, working_copy.as_partial_reflect_mut(), &self.registry);
            edited.or(is_changed.then_some(working_copy))
        });
        let edited = response.body_returned.flatten()?;
        self.originals.entry(section_id).or_insert_with(|| Box::new(value.clone()));
        Some(edited)
    }

    /// Calls `show_item` for `items`, under one collapsible header if there are more than three.
    fn show_list<T: Editable, I>(
        &mut self,
        ui: &mut egui::Ui,
        items: Vec<I>,
        mut show_item: impl FnMut(&mut Self, &mut egui::Ui, I),
    ) {
        let count = items.len();
        let show_all = |ui: &mut egui::Ui| {
            items.into_iter().take(MAX_LISTED_COUNT).for_each(|item| show_item(self, ui, item))
        };
        if count > 3 {
            egui::CollapsingHeader::new(format!("{} × {count}", T::short_type_path()))
                .id_salt(TypeId::of::<T>())
                .show(ui, show_all);
        } else if count > 0 {
            ui.push_id(TypeId::of::<T>(), show_all);
        }
    }
}

impl SectionBuilder<'_> {
    pub(super) fn show_materials<M: Material + SurfaceFields + Editable>(
        &mut self,
        presets: &[Preset<M>],
    ) {
        if let (Some(view), Some(mut materials)) =
            (self.debug_view, self.world.get_resource_mut::<Assets<M>>())
        {
            materials
                .iter_mut()
                .for_each(|(_, material)| material.fields_mut().0.debug_view = view);
        }
        let mut meshes = self.world.query::<(Entity, &MeshMaterial3d<M>)>();
        let in_use =
            meshes.iter(self.world).map(|(mesh, material)| (material.id(), mesh)).collect();
        self.show_assets(in_use, presets);
    }

    pub(super) fn show_assets_in_use<A: Asset + Editable>(
        &mut self,
        find_in_use: fn(&mut World) -> BTreeMap<AssetId<A>, Entity>,
    ) {
        let in_use = find_in_use(self.world);
        self.show_assets(in_use, &[]);
    }

    fn show_assets<A: Asset + Editable>(
        &mut self,
        entity_by_asset: BTreeMap<AssetId<A>, Entity>,
        presets: &[Preset<A>],
    ) {
        let world = &mut *self.world;
        self.sections.show_list::<A, _>(
            self.ui,
            entity_by_asset.into_iter().collect(),
            |sections, ui, (id, entity)| {
                let Some(value) =
                    world.get_resource::<Assets<A>>().and_then(|assets| assets.get(id))
                else {
                    return;
                };
                if let Some(edited) = sections.edit_value(
                    ui,
                    SectionId::Asset(id.untyped()),
                    world.get::<Name>(entity).map(Name::as_str),
                    value,
                    presets,
                ) {
                    world.resource_mut::<Assets<A>>().insert(id, edited).ok();
                }
            },
        );
    }

    /// Skips entities with `RigLight`, because their `ShadowRig` overwrites their values.
    pub(super) fn show_components<C: Component<Mutability = Mutable> + Editable>(
        &mut self,
        presets: &[Preset<C>],
    ) {
        let world = &mut *self.world;
        let mut entities: Vec<_> =
            world.query_filtered::<Entity, (With<C>, Without<RigLight>)>().iter(world).collect();
        entities.sort_by_key(|entity| entity.index());
        self.sections.show_list::<C, _>(self.ui, entities, |sections, ui, entity| {
            let Some(value) = world.get::<C>(entity) else { return };
            let name = world.get::<Name>(entity).map(Name::as_str);
            if let Some(edited) = sections.edit_value(
                ui,
                SectionId::Component(entity, TypeId::of::<C>()),
                name,
                value,
                presets,
            ) && let Some(mut value) = world.get_mut::<C>(entity)
            {
                *value = edited;
            }
        });
    }
}
