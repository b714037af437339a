//! Keeps exactly one light entity for each [`Lamp`](super::Lamp) of a rig.

use bevy::{camera::visibility::RenderLayers, ecs::entity_disabling::Disabled, prelude::*};

use super::ShadowRig;

/// Marks a spotlight of a [`ShadowRig`], and holds its index in [`ShadowRig::lamps`].
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component, Clone)]
pub struct RigLight(pub usize);

/// Spawns the lights that a rig lacks. A cloned or loaded rig may arrive with its lights as
/// children, or without them.
pub(super) fn reconcile_lights(
    mut commands: Commands,
    rigs: Query<(Entity, &ShadowRig, Option<&Children>)>,
    marked_lights: Query<(Entity, &RigLight), Allow<Disabled>>,
    unmarked_lights: Query<(Entity, &SpotLight), Without<RigLight>>,
) {
    for (entity, rig, children) in &rigs {
        let children = children.map_or(&[][..], |children| children);
        let mut adopted = Vec::new();
        for (index, lamp) in rig.lamps.iter().enumerate() {
            let mut lights =
                marked_lights.iter_many(children).matched().filter(|(_, light)| light.0 == index);
            if lights.next().is_some() {
                lights.for_each(|(duplicate, _)| commands.entity(duplicate).despawn());
                continue;
            }
            // Version 1 scenes store the lights without `RigLight`.
            let get_signature =
                |light: &SpotLight| (light.color, light.inner_angle, light.outer_angle);
            let expected = get_signature(&rig.fit_spotlight(lamp, 1.0, 1.0).0);
            let saved_light =
                unmarked_lights.iter_many(children).matched().find(|(child, light)| {
                    get_signature(light) == expected && !adopted.contains(child)
                });
            let light = saved_light.map_or_else(
                || {
                    commands
                        .spawn((SpotLight { intensity: 0.0, ..default() }, ChildOf(entity)))
                        .id()
                },
                |(child, _)| child,
            );
            commands.entity(light).insert((RigLight(index), RenderLayers::default()));
            adopted.push(light);
        }
    }
}

pub(super) fn despawn_lights(
    removed: On<Remove<ShadowRig>>,
    mut commands: Commands,
    children: Query<&Children>,
    lights: Query<Entity, With<RigLight>>,
) {
    for light in lights.iter_many(children.get(removed.entity).into_iter().flatten()).matched() {
        commands.entity(light).try_despawn();
    }
}
