//! Provides each planet's noise table, and a baked cubemap sized for its radius on screen.

use std::any::TypeId;

use bevy::{
    camera::primitives::{Aabb, Frustum},
    platform::collections::HashMap,
    prelude::*,
};

use super::{
    PlanetMaterial, PlanetShape, PlanetTextures,
    bake::{BakeJob, BakeJobs},
    shape::ShapeInputs,
};
use crate::{
    core::{ShadeboxSystems, assets::Rebinder, renderer::is_device_replaced},
    cubemap::CaptureCamera,
    noise,
    surface::AsShadeboxMaterial,
};

/// A cubemap of this face size uses 64 MiB, and is sufficient for a planet 1,800 pixels wide.
const MAX_FACE_SIZE: u32 = 1024;
const MIN_FACE_SIZE: u32 = 16;
/// A shape is baked once it has been unchanged for this many frames.
const STABLE_FRAME_COUNT: u32 = 3;

type ShapeKey = (u32, [u32; 4]);

fn get_shape_key(shape: &PlanetShape) -> ShapeKey {
    (shape.seed, ShapeInputs::from(shape).to_vec4().to_array().map(f32::to_bits))
}

/// Materials with the same shape share an entry, which is removed when no material has that shape.
struct CacheEntry {
    shape: PlanetShape,
    noise_table: Handle<Image>,
    age_frames: u32,
    /// The maximum on-screen radius of the planets with this shape, in pixels.
    max_screen_radius: f32,
    completed_bake: Option<BakeJob>,
    pending_bake: Option<BakeJob>,
}

/// It is marked as changed only when materials must take other textures.
#[derive(Resource, Default)]
struct PlanetCache {
    entries: HashMap<ShapeKey, CacheEntry>,
    /// The shapes of the materials of each type.
    shapes: HashMap<TypeId, HashMap<ShapeKey, PlanetShape>>,
    are_shapes_changed: bool,
}

trait Planet: AsShadeboxMaterial<Base = PlanetMaterial> {
    fn get_shape_key(&self) -> ShapeKey {
        get_shape_key(&self.get_base().shape)
    }
}

impl<M: AsShadeboxMaterial<Base = PlanetMaterial>> Planet for M {}

fn has_entries(cache: Res<PlanetCache>) -> bool {
    cache.are_shapes_changed || !cache.entries.is_empty()
}

pub(super) fn build(app: &mut App) {
    app.init_resource::<PlanetCache>().add_systems(
        PostUpdate,
        (discard_bakes.run_if(is_device_replaced), update_entries.run_if(has_entries))
            .chain()
            .in_set(ShadeboxSystems::Materials),
    );
}

pub(super) fn add_material_type<M: AsShadeboxMaterial<Base = PlanetMaterial>>(app: &mut App) {
    let are_materials_changed = || resource_changed::<Assets<M>>;
    app.add_systems(
        PostUpdate,
        (
            list_shapes::<M>.run_if(are_materials_changed()).before(update_entries),
            // A projection that is one frame old is accurate enough.
            measure_planets::<M>.run_if(has_entries).before(update_entries).ambiguous_with_all(),
            assign_textures::<M>
                .run_if(are_materials_changed().or_eager(resource_changed::<PlanetCache>))
                .after(update_entries),
        )
            .in_set(ShadeboxSystems::Materials),
    );
}

fn list_shapes<M: Planet>(mut cache: ResMut<PlanetCache>, materials: Res<Assets<M>>) {
    let shapes =
        materials.iter().map(|(_, planet)| (planet.get_shape_key(), planet.get_base().shape));
    let cache = cache.bypass_change_detection();
    cache.shapes.insert(TypeId::of::<M>(), shapes.collect());
    cache.are_shapes_changed = true;
}

fn measure_planets<M: Planet>(
    mut cache: ResMut<PlanetCache>,
    materials: Res<Assets<M>>,
    planets: Query<(&MeshMaterial3d<M>, &GlobalTransform, &Aabb, &InheritedVisibility)>,
    cameras: Query<(&Camera, &GlobalTransform, &Frustum), (With<Camera3d>, Without<CaptureCamera>)>,
) {
    let entries = &mut cache.bypass_change_detection().entries;
    for (material, transform, bounds, _) in planets.iter().filter(|(.., visible)| visible.get()) {
        let key = materials.get(material).map(M::get_shape_key);
        let Some(entry) = key.and_then(|key| entries.get_mut(&key)) else { continue };
        let radius = (transform.scale().abs() * Vec3::from(bounds.half_extents)).max_element();
        for (camera, camera_transform, frustum) in &cameras {
            if !(camera.is_active
                && frustum.intersects_obb(bounds, &transform.affine(), true, false))
            {
                continue;
            }
            let Mat4 { y_axis, w_axis, .. } = camera.clip_from_view();
            let center_distance = camera_transform.translation().distance(transform.translation());
            let divisor = if w_axis.w == 1.0 { 1.0 } else { (center_distance - radius).max(1e-6) };
            let pixels_per_unit =
                0.5 * camera.physical_viewport_size().unwrap_or_default().y as f32 * y_axis.y;
            entry.max_screen_radius =
                entry.max_screen_radius.max(radius * pixels_per_unit / divisor);
        }
    }
}

fn discard_bakes(mut cache: ResMut<PlanetCache>) {
    for entry in cache.entries.values_mut() {
        (entry.completed_bake, entry.pending_bake) = (None, None);
    }
}

fn update_entries(
    mut cache: ResMut<PlanetCache>,
    mut images: ResMut<Assets<Image>>,
    mut jobs: ResMut<BakeJobs>,
) {
    let PlanetCache { entries, shapes, are_shapes_changed } = cache.bypass_change_detection();
    if std::mem::take(are_shapes_changed) {
        let mut noise_tables: HashMap<_, _> =
            entries.values().map(|entry| (entry.shape.seed, entry.noise_table.clone())).collect();
        entries.retain(|key, _| shapes.values().any(|shapes| shapes.contains_key(key)));
        for (&key, &shape) in shapes.values().flatten() {
            let create_table = || images.add(noise::table(shape.seed));
            let noise_table = noise_tables.entry(shape.seed).or_insert_with(create_table).clone();
            entries.entry(key).or_insert(CacheEntry {
                shape,
                noise_table,
                age_frames: 0,
                max_screen_radius: 0.0,
                completed_bake: None,
                pending_bake: None,
            });
        }
    }
    let has_new_bakes =
        entries.values_mut().fold(false, |any, entry| entry.update_bake(&mut images) | any);
    let pending_jobs: Vec<_> =
        entries.values().filter_map(|entry| entry.pending_bake.clone()).collect();
    if !(pending_jobs.is_empty() && jobs.0.is_empty()) {
        jobs.0 = pending_jobs;
    }
    if has_new_bakes {
        cache.set_changed();
    }
}

fn assign_textures<M: Planet>(cache: Res<PlanetCache>, mut rebinder: Rebinder<M>) {
    let get_textures = |material: &M| {
        cache.entries.get(&material.get_shape_key()).map_or_default(|entry| PlanetTextures {
            noise_table: Some(entry.noise_table.clone()),
            baked_cubemap: (entry.completed_bake.as_ref())
                .map(|bake| (bake.cubemap.clone(), bake.face_size)),
        })
    };
    rebinder.update_where(
        |material| material.get_base().textures != get_textures(material),
        |material| material.base_mut().textures = get_textures(material),
    );
}

impl CacheEntry {
    /// Returns whether a bake has completed since the last call.
    fn update_bake(&mut self, images: &mut ResMut<Assets<Image>>) -> bool {
        self.age_frames = self.age_frames.saturating_add(1);
        let completed = self.pending_bake.take_if(|bake| bake.is_done());
        let has_completed = completed.is_some();
        self.completed_bake = completed.or(self.completed_bake.take());
        // The shader falls back to procedural noise where a texel is wider than two pixels.
        let screen_radius = std::mem::take(&mut self.max_screen_radius);
        let target_face_size =
            ((1.1 * screen_radius) as u32).clamp(MIN_FACE_SIZE, MAX_FACE_SIZE).next_power_of_two();
        let needs_rebake = self.completed_bake.as_ref().is_none_or(|bake| {
            target_face_size > bake.face_size || 4 * target_face_size < bake.face_size
        });
        if screen_radius > 0.0
            && self.age_frames > STABLE_FRAME_COUNT
            && self.pending_bake.is_none()
            && needs_rebake
        {
            self.pending_bake = Some(BakeJob::new(
                (&self.shape).into(),
                self.noise_table.clone(),
                target_face_size,
                images,
            ));
        }
        has_completed
    }
}
