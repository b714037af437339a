//! Adding the plugins changes nothing in the host app.

use std::collections::{BTreeSet, HashMap, HashSet};

use bevy::{ecs::schedule::NodeId, prelude::*, render::RenderApp};
use bevy_shadebox::prelude::*;

use crate::fixture::*;

fn create_stock_scene(fixture: &mut RenderFixture) -> Entity {
    fixture.clear();
    fixture.set_ambient_light(0.2);
    fixture.spawn_directional_light(Vec3::ONE, true);
    fixture.spawn_mesh(Sphere::new(1.0), StandardMaterial::default(), default());
    let ground = Plane3d::default().mesh().size(9.0, 9.0);
    fixture.spawn_mesh(ground, StandardMaterial::default(), Transform::from_xyz(0.0, -1.0, 0.0));
    fixture.spawn((Camera3d::default(), look_at_origin_from(Vec3::new(0.0, 2.0, 5.0))))
}

/// Iterates over the schedules of both worlds that have run.
fn iter_schedules(app: &App) -> impl Iterator<Item = (String, &Schedule, &World)> {
    let worlds = [("main", app.world()), ("render", app.sub_app(RenderApp).world())];
    worlds.into_iter().flat_map(|(name, world)| {
        let schedules = world.resource::<Schedules>().iter();
        schedules
            .filter(|(_, schedule)| schedule.systems().is_ok())
            .map(move |(label, schedule)| (format!("{name} {label:?}"), schedule, world))
    })
}

fn get_node_names(schedule: &Schedule) -> HashMap<NodeId, String> {
    let systems = schedule.systems().unwrap();
    let sets = schedule.graph().system_sets.iter();
    systems
        .map(|(key, system)| (NodeId::System(key), system.name().to_string()))
        .chain(sets.map(|(key, set, _)| (NodeId::Set(key), format!("{set:?}"))))
        .collect()
}

fn find_ambiguities(app: &App) -> BTreeSet<String> {
    let mut ambiguities = BTreeSet::new();
    for (label, schedule, world) in iter_schedules(app) {
        let names = get_node_names(schedule);
        for (a, b, conflicts) in schedule.graph().conflicting_systems().iter() {
            let mut pair = [a, b].map(|&key| &names[&NodeId::System(key)]);
            pair.sort();
            let conflicts: BTreeSet<_> = conflicts
                .iter()
                .filter_map(|&id| Some(world.components().get_name(id)?.shortname().to_string()))
                .collect();
            ambiguities.insert(format!("{label}: {pair:?} on {conflicts:?}"));
        }
    }
    ambiguities
}

/// Returns each pair of named systems or sets (a, b) for which a system that runs after b and
/// before a would close a cycle.
fn find_forbidden_orders(app: &App) -> HashSet<(String, String, String)> {
    let mut orders = HashSet::new();
    for (label, schedule, _) in iter_schedules(app) {
        // Each node has a start vertex (`false`) and an end vertex (`true`).
        let mut edges = HashMap::<(NodeId, bool), Vec<(NodeId, bool)>>::new();
        let mut names = get_node_names(schedule);
        let mut add_edge = |from, to| edges.entry(from).or_default().push(to);
        names.keys().for_each(|&node| add_edge((node, false), (node, true)));
        for (parent, child) in schedule.graph().hierarchy().graph().all_edges() {
            add_edge((parent, false), (child, false));
            add_edge((child, true), (parent, true));
        }
        for (before, after) in schedule.graph().dependency().graph().all_edges() {
            add_edge((before, true), (after, false));
        }
        names.retain(|_, name| !name.contains("Anonymous") && !name.contains("apply_deferred"));
        for (&node, name) in &names {
            let (mut stack, mut visited) = (vec![(node, false)], HashSet::new());
            while let Some(vertex) = stack.pop() {
                if visited.insert(vertex) {
                    stack.extend(edges.get(&vertex).into_iter().flatten());
                }
            }
            let later = visited.iter().filter(|(_, is_end)| *is_end);
            let later = later.filter_map(|(other, _)| names.get(other));
            orders.extend(later.map(|other| (label.clone(), name.clone(), other.clone())));
        }
    }
    orders
}

#[test]
fn plugins_add_no_ambiguity_or_order_and_keep_the_image() {
    run_render_test(|_| {
        let [stock, extended] = [
            &mut RenderFixture::from_plugins(|_: &mut App| {}),
            &mut RenderFixture::from_plugins(ShadeboxPlugins),
        ];
        create_stock_scene(stock);
        create_stock_scene(extended);
        let image = stock.capture_frame();
        assert!(compute_mean_color(&image).x > 0.1 && image == extended.capture_frame());

        let (stock, extended) = (&stock.offscreen.app, &extended.offscreen.app);
        let new: Vec<_> =
            (&find_ambiguities(extended) - &find_ambiguities(stock)).into_iter().collect();
        assert!(new.is_empty(), "{} new ambiguities:\n{}", new.len(), new.join("\n"));

        let stock_orders = find_forbidden_orders(stock);
        let stock_nodes: HashSet<_> = stock_orders.iter().map(|(label, a, _)| (label, a)).collect();
        let mut new = &find_forbidden_orders(extended) - &stock_orders;
        new.retain(|(label, a, b)| {
            stock_nodes.contains(&(label, a)) && stock_nodes.contains(&(label, b))
        });
        assert!(stock_orders.len() > 10_000 && new.is_empty(), "new orders: {new:#?}");
    });
}

#[test]
fn passes_record_render_diagnostics() {
    run_render_test(|_| {
        let fixture = &mut RenderFixture::from_extra_plugin(
            bevy::render::diagnostic::RenderDiagnosticsPlugin,
        );
        let camera = create_stock_scene(fixture);
        fixture.entity_mut(camera).insert(Glow::SOFT);
        fixture.spawn(DynamicCubemap::default());
        fixture.spawn_mesh(Sphere::new(1.5), PlanetMaterial::moon(), default());
        fixture.capture_frame();
        (0..8).for_each(|_| fixture.step_frame());
        let store = fixture.world_mut().resource::<bevy::diagnostic::DiagnosticsStore>();
        for span in ["shadebox_post", "shadebox_copy_face", "shadebox_planet_bake"] {
            assert!(store.iter().any(|entry| entry.path().as_str().contains(span)), "{span}");
        }
    });
}
