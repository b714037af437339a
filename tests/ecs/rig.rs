use bevy::{app::PluginGroup, prelude::*};
use bevy_shadebox::{prelude::*, shadows::RigLight};
use proptest::prelude::*;

use crate::support::*;

fn get_rig_lights(app: &mut TestApp) -> Vec<(SpotLight, GlobalTransform)> {
    let mut query = app.world_mut().query::<(&RigLight, &SpotLight, &GlobalTransform)>();
    let mut lights: Vec<_> = query.iter(app.world()).collect();
    lights.sort_by_key(|(index, ..)| index.0);
    lights.into_iter().map(|(_, light, transform)| (*light, *transform)).collect()
}

proptest! {
    #![proptest_config(create_proptest_config(12))]

    #[test]
    fn light_frusta_enclose_subject_at_configured_illuminance(
        log10_size in -2.0..3.0_f32,
        cone in 0.15..1.1_f32,
        position in prop::array::uniform3(-9.0..9.0_f32),
    ) {
        let (size, mut app) = (10.0_f32.powf(log10_size), TestApp::new());
        let center = size * Vec3::from(position);
        let subject = app.spawn_mesh(Cuboid::from_length(size), PhongMaterial::default());
        app.entity_mut(subject).insert(Transform::from_translation(center));
        app.spawn_mesh(Cuboid::from_length(1e4), PhongMaterial::default());
        let rig = ShadowRig { cone, ..ShadowRig::on(subject) };
        app.spawn((
            rig.clone(),
            Transform::from_xyz(size, 0.0, 0.0).with_rotation(Quat::from_rotation_y(1.0)),
        ));
        (0..2).for_each(|_| app.step(0.0));

        let lights = get_rig_lights(&mut app);
        prop_assert_eq!(lights.len(), 3);
        for ((light, transform), light_settings) in lights.into_iter().zip(rig.lamps) {
            prop_assert!(light.shadow_maps_enabled && light.outer_angle == cone);
            for corner in (0..8).map(|i| {
                center + size * (UVec3::new(i & 1, i >> 1 & 1, i >> 2).as_vec3() - 0.5)
                    - transform.translation()
            }) {
                prop_assert!(
                    corner.angle_between(*transform.forward()) <= light.inner_angle + 1e-3
                );
                prop_assert!(
                    corner.length() < 0.51 * light.range
                        && corner.dot(*transform.forward()) > light.shadow_map_near_z
                );
            }
            let distance = transform.translation().distance(center);
            let lux = light.intensity / (4.0 * std::f32::consts::PI * distance * distance)
                * (1.0 - (distance / light.range).powi(4)).powi(2);
            prop_assert!((lux / light_settings.illuminance - 1.0).abs() < 0.01);
        }
    }
}

#[test]
fn removing_the_rig_removes_its_lights() {
    let mut app = TestApp::new();
    let rig = app.spawn(ShadowRig::default());
    app.step(0.0);
    assert_eq!(get_rig_lights(&mut app).len(), 3);
    app.entity_mut(rig).remove::<ShadowRig>();
    app.step(0.0);
    assert!(get_rig_lights(&mut app).is_empty());
}

/// Runs `frame_count` frames of 1/50 s, and returns the indices of those on which the key light has
/// four times its base intensity.
fn find_peak_frames(
    spikes: Spikes,
    frame_count: u32,
    get_beat_strength: impl Fn(u32) -> Option<f32>,
) -> Vec<u32> {
    let mut app = TestApp::new();
    let rig = app.spawn((ShadowRig { subject: Subject::Sphere(1.0), ..default() }, spikes));
    app.step(0.0);
    let base_intensity = get_rig_lights(&mut app)[0].0.intensity;
    let is_peak = |&frame: &u32| {
        app.world_mut().write_message_batch(
            get_beat_strength(frame).map(|strength| Beat { spectrum: rig, strength }),
        );
        app.step(0.02);
        let gain = get_rig_lights(&mut app)[0].0.intensity / base_intensity;
        assert!((1.0..4.001).contains(&gain));
        gain > 3.999
    };
    (0..frame_count).filter(is_peak).collect()
}

#[test]
fn spikes_trigger_on_schedule_and_on_strong_beats_limited_to_below_3_hz() {
    assert_eq!(find_peak_frames(Spikes::at([0.51, 1.51]), 200, |_| None), [25, 75]);
    assert_eq!(
        find_peak_frames(Spikes { period: Some(1.0), ..Spikes::at([0.11]) }, 130, |_| None),
        [5, 55, 105]
    );
    assert_eq!(
        find_peak_frames(Spikes::on_beats(), 100, |frame| (frame % 30 == 0)
            .then_some(frame as f32 / 80.0)),
        [60, 90]
    );
    assert!(
        find_peak_frames(Spikes::on_beats(), 100, |_| Some(1.0))
            .windows(2)
            .all(|pair| (17..=21).contains(&(pair[1] - pair[0])))
    );
}

#[test]
fn entity_targets_are_remapped_on_scene_spawn() {
    let mut scene = World::new();
    let target = scene.spawn(Name::new("Target")).id();
    scene.spawn((ShadowRig::on(target), Focus::on(target)));
    let mut app = TestApp::new();
    let scene = app.add_asset(WorldAsset::new(scene));
    app.spawn(WorldAssetRoot(scene));
    let mut query = app.world_mut().query::<(&ShadowRig, &Focus)>();
    app.wait_until(|app| query.iter(app.world()).len() == 1);

    let (rig, focus) = query.single(app.world()).unwrap();
    let Subject::Entity(subject) = rig.subject else { panic!("{:?}", rig.subject) };
    assert_eq!(app.get_component::<Name>(subject).as_str(), "Target");
    assert_eq!(focus.target, FocusTarget::Entity(subject));
}

#[test]
fn each_plugin_runs_standalone_with_minimal_plugins() {
    use bevy_shadebox::{
        cubemap::*, displacement::*, import::*, materials::*, noise::*, post::*, restyle::*,
        shadows::*, spectrum::*,
    };
    fn run_with_plugins<M>(plugins: impl bevy::app::Plugins<M>) -> App {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, AssetPlugin::default())).add_plugins(plugins).finish();
        app.world_mut().spawn((
            Spectrum::default(),
            ShadowRig::default(),
            DynamicCubemap::default(),
            Restyle::toon(),
            Floating::default(),
        ));
        (0..3).for_each(|_| app.update());
        app
    }
    let assert_world_matches =
        |app: App, predicate: fn(&World) -> bool| assert!(predicate(app.world()));
    assert_world_matches(
        run_with_plugins(PhongPlugin),
        World::contains_resource::<Assets<PhongMaterial>>,
    );
    assert_world_matches(
        run_with_plugins(GouraudPlugin),
        World::contains_resource::<Assets<GouraudMaterial>>,
    );
    assert_world_matches(
        run_with_plugins(ToonPlugin),
        World::contains_resource::<Assets<ToonMaterial>>,
    );
    assert_world_matches(
        run_with_plugins(FresnelPlugin),
        World::contains_resource::<Assets<FresnelMaterial>>,
    );
    assert_world_matches(run_with_plugins(WavePlugin), World::contains_resource::<Assets<Waves>>);
    assert_world_matches(
        run_with_plugins(TerrainPlugin),
        World::contains_resource::<Assets<HeightField>>,
    );
    assert_world_matches(
        run_with_plugins(PlanetPlugin),
        World::contains_resource::<Assets<PlanetMaterial>>,
    );
    assert_world_matches(
        run_with_plugins(DisplacedStandardPlugin),
        World::contains_resource::<Assets<DisplacedStandardMaterial>>,
    );
    assert_world_matches(
        run_with_plugins(SpectrumPlugin),
        World::contains_resource::<Assets<Music>>,
    );
    assert_world_matches(
        run_with_plugins(ShadowRigPlugin),
        World::contains_resource::<Messages<Beat>>,
    );
    assert_world_matches(
        run_with_plugins(CubemapPlugin),
        World::contains_resource::<CaptureBudget>,
    );
    assert_world_matches(
        run_with_plugins((ImportPlugin, NoisePlugin, PostPlugin, RestylePlugin)),
        World::contains_resource::<ImportProgress>,
    );
    assert_world_matches(
        run_with_plugins(ShadeboxPlugins.build()),
        World::contains_resource::<Assets<ToonMaterial>>,
    );
}
