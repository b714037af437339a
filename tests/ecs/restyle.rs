use bevy::prelude::*;
use bevy_shadebox::prelude::*;

use crate::support::*;

pub fn get_material<M: Material>(app: &TestApp, mesh: Entity) -> Option<&M> {
    app.get_assets().get(app.world().get::<MeshMaterial3d<M>>(mesh)?)
}

pub fn step_three_frames(app: &mut TestApp) {
    (0..3).for_each(|_| app.step(0.0));
}

#[test]
fn instances_share_converted_materials_and_removal_restores_sources() {
    let mut app = TestApp::new();
    let sources = [Color::WHITE, Color::BLACK.with_alpha(0.5)]
        .map(|color| app.add_asset(StandardMaterial::from(color)));
    let roots: Vec<_> = (0..100)
        .map(|_| {
            app.spawn((
                Restyle::toon(),
                children![
                    MeshMaterial3d(sources[0].clone()),
                    children![MeshMaterial3d(sources[1].clone())]
                ],
            ))
        })
        .collect();
    step_three_frames(&mut app);
    let first_child = app.get_component::<Children>(roots[0])[0];
    assert_eq!(app.get_assets::<ToonMaterial>().len(), 2);
    assert!(
        app.get_assets::<ToonMaterial>()
            .iter()
            .any(|(_, toon)| toon.surface.alpha_mode == AlphaMode::Blend)
    );
    assert!(
        get_material::<StandardMaterial>(&app, first_child).is_none()
            && get_material::<ToonMaterial>(&app, first_child).is_some()
    );

    roots.iter().for_each(|&root| _ = app.entity_mut(root).insert(Restyle::phong()));
    step_three_frames(&mut app);
    assert_eq!(
        (app.get_assets::<ToonMaterial>().len(), app.get_assets::<PhongMaterial>().len()),
        (0, 2)
    );
    roots.iter().for_each(|&root| _ = app.entity_mut(root).remove::<Restyle>());
    step_three_frames(&mut app);
    assert_eq!(app.get_component::<MeshMaterial3d<StandardMaterial>>(first_child).0, sources[0]);
    assert_eq!(app.get_assets::<PhongMaterial>().len(), 0);
}

#[test]
fn restyle_tracks_late_children_material_changes_and_reparenting() {
    let mut app = TestApp::new();
    app.add_observer(
        |restyled: On<Restyled<GouraudMaterial>>,
         mut materials: ResMut<Assets<GouraudMaterial>>| {
            materials.get_mut(restyled.material).unwrap().highlight.shininess = 7.0;
        },
    );
    let root = app.spawn(Restyle::Gouraud);
    step_three_frames(&mut app);
    let source = app.get_assets::<StandardMaterial>().reserve_handle();
    let child = app.spawn((MeshMaterial3d(source.clone()), ChildOf(root)));
    step_three_frames(&mut app);
    app.world_mut().resource_mut::<Assets<StandardMaterial>>().insert(&source, default()).unwrap();
    let step_and_get_state = |app: &mut TestApp| {
        (
            step_three_frames(app),
            get_material::<GouraudMaterial>(app, child)
                .map(|material| (material.surface.color, material.highlight.shininess)),
        )
            .1
    };
    assert_eq!(step_and_get_state(&mut app), Some((Color::WHITE, 7.0)));
    app.edit_asset(&source, |source| source.base_color = Color::BLACK);
    assert_eq!(step_and_get_state(&mut app), Some((Color::BLACK, 7.0)));

    let red = app.add_asset(PhongMaterial::from(Color::from(LinearRgba::RED)));
    app.entity_mut(child).insert(MeshMaterial3d(red.clone()));
    assert_eq!(step_and_get_state(&mut app), Some((LinearRgba::RED.into(), 7.0)));
    app.entity_mut(child).insert(Restyle::Flat);
    assert!(
        step_and_get_state(&mut app).is_none()
            && get_material::<PhongMaterial>(&app, child).unwrap().surface.flat_shading
    );
    app.entity_mut(child).remove::<(Restyle, ChildOf)>();
    assert!(
        step_and_get_state(&mut app).is_none()
            && app.get_component::<MeshMaterial3d<PhongMaterial>>(child).0 == red
    );
}

#[test]
fn materials_are_not_converted_while_unlit() {
    let mut app = TestApp::new();
    let mesh = app.spawn_mesh(Cuboid::default(), StandardMaterial { unlit: true, ..default() });
    app.entity_mut(mesh).insert(Restyle::toon());
    step_three_frames(&mut app);
    assert!(
        get_material::<StandardMaterial>(&app, mesh).is_some()
            && app.get_assets::<ToonMaterial>().is_empty()
    );
    let source = app.get_component::<MeshMaterial3d<StandardMaterial>>(mesh).0.clone();
    for unlit in [false, true] {
        app.edit_asset(&source, |source| source.unlit = unlit);
        step_three_frames(&mut app);
        assert_eq!(get_material::<ToonMaterial>(&app, mesh).is_none(), unlit);
    }
}
