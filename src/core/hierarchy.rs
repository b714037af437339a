//! Helper functions for Bevy's entity hierarchy.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, query::Allow, system::SystemParam},
    prelude::*,
};

/// Iterates over `root` and its descendants.
pub(crate) fn iter_self_and_descendants(
    root: Entity,
    children: &Query<&Children>,
) -> impl Iterator<Item = Entity> {
    std::iter::once(root).chain(children.iter_descendants(root))
}

/// Detects changes to a component `C` that applies to an entity and its descendants. It includes
/// disabled entities, so that they are up to date when they are enabled.
#[derive(SystemParam)]
pub(crate) struct InheritanceChanges<'w, 's, C: Component> {
    changed: Query<'w, 's, Entity, (Or<(Changed<C>, Changed<ChildOf>)>, Allow<Disabled>)>,
    removed: RemovedComponents<'w, 's, C>,
    orphaned: RemovedComponents<'w, 's, ChildOf>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
}

impl<C: Component> InheritanceChanges<'_, '_, C> {
    /// Returns the entities whose own or nearest ancestor's `C` may have changed.
    pub(crate) fn find_affected_entities(&mut self) -> EntityHashSet {
        let mut affected = EntityHashSet::new();
        let mut unvisited: Vec<_> =
            self.changed.iter().chain(self.removed.read()).chain(self.orphaned.read()).collect();
        while let Some(entity) = unvisited.pop() {
            if affected.insert(entity) {
                unvisited.extend(self.children.get(entity).into_iter().flatten());
            }
        }
        affected
    }
}

/// Returns the `C` of `entity` or of its nearest ancestor that has one, with that entity.
pub(crate) fn find_inherited<C: Component>(world: &World, entity: Entity) -> Option<(Entity, &C)> {
    std::iter::successors(Some(entity), |&entity| Some(world.get::<ChildOf>(entity)?.parent()))
        .find_map(|entity| Some((entity, world.get::<C>(entity)?)))
}

/// A run condition that is true if any entity, enabled or not, has an `A` or a `B`.
pub(crate) fn any_with_either<A: Component, B: Component>(
    entities: Query<(), (Or<(With<A>, With<B>)>, Allow<Disabled>)>,
) -> bool {
    !entities.is_empty()
}
