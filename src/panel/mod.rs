//! A `bevy_egui` inspector window that edits this crate's materials and components at run time.

mod audio;
mod code;
mod editor;
mod sections;

pub use code::to_rust;

use bevy::{
    core_pipeline::{Core3d, Core3dSystems},
    ecs::system::SystemState,
    prelude::*,
    render::RenderApp,
};
use bevy_egui::{
    EguiContexts, EguiGlobalSettings, EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext, egui,
};

use crate::{
    cubemap::DynamicCubemap,
    displacement::Waves,
    materials::{
        FresnelMaterial, GouraudMaterial, PhongMaterial, PlanetMaterial, TerrainMaterial,
        ToonMaterial, WaveMaterial,
    },
    post::{Focus, Glow},
    restyle::Restyle,
    shadows::{ShadowRig, Spikes},
    surface::{DebugView, Highlight},
};
use sections::Sections;

/// Adds the panel, and `EguiPlugin` unless the app has added it already.
///
/// The panel is one window in the primary egui context, alongside any of your own. To stop your
/// camera from reacting to input that the panel consumes, give its systems the run condition
/// `not(bevy_egui::input::egui_wants_any_input)`.
#[doc(alias = "inspector")]
#[derive(Default)]
pub struct PanelPlugin;

impl Plugin for PanelPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<EguiPlugin>() {
            app.add_plugins(EguiPlugin::default());
        }
        // Without this ordering, egui can render before post-processing, and is then blurred and
        // tonemapped with the scene.
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            render_app.add_systems(
                Core3d,
                (|| {}).after(Core3dSystems::PostProcess).before(bevy_egui::render::egui_pass),
            );
        }
        app.init_resource::<Panel>().add_systems(PreUpdate, restore_primary_context).add_systems(
            EguiPrimaryContextPass,
            show_panel.run_if(|panel: Res<Panel>| panel.visible),
        );
    }
}

/// Moves `PrimaryEguiContext` to another camera after it is removed. `bevy_egui` creates the
/// primary context only once, and it is despawned with its camera.
fn restore_primary_context(
    mut commands: Commands,
    mut removed: RemovedComponents<PrimaryEguiContext>,
    mut is_context_missing: Local<bool>,
    cameras: Query<(Entity, Has<PrimaryEguiContext>), With<Camera>>,
    settings: Res<EguiGlobalSettings>,
) {
    *is_context_missing |= removed.read().count() > 0;
    *is_context_missing &=
        settings.auto_create_primary_context && !cameras.iter().any(|(_, has_context)| has_context);
    if let Some((camera, _)) = cameras.iter().next().filter(|_| *is_context_missing) {
        commands.entity(camera).try_insert(PrimaryEguiContext);
    }
}

/// The settings of the inspector panel.
#[derive(Resource, Clone, Debug)]
pub struct Panel {
    /// Whether the panel is drawn. Default: `true`.
    pub visible: bool,
}

impl Default for Panel {
    fn default() -> Self {
        Self { visible: true }
    }
}

#[derive(Default)]
struct PanelState {
    sections: Sections,
    frame_seconds: f32,
    debug_view: Option<DebugView>,
}

const DEBUG_VIEWS: [(&str, Option<DebugView>); 9] = [
    ("Lit", None),
    ("Normal", Some(DebugView::Normal)),
    ("Position", Some(DebugView::Position { range: 20.0 })),
    ("Depth", Some(DebugView::Depth { range: 100.0 })),
    ("UV", Some(DebugView::Uv)),
    ("Ambient", Some(DebugView::Ambient)),
    ("Diffuse", Some(DebugView::Diffuse)),
    ("Specular", Some(DebugView::Specular)),
    ("Shadow", Some(DebugView::Shadow)),
];

fn show_panel(
    world: &mut World,
    contexts: &mut SystemState<EguiContexts>,
    mut state: Local<PanelState>,
) -> Result {
    let context = contexts.get_mut(world)?.ctx_mut()?.clone();
    state.frame_seconds =
        state.frame_seconds.lerp(world.resource::<Time<Real>>().delta_secs(), 0.1);
    const MARGIN: f32 = 8.0;
    let height = context.content_rect().height() - 2.0 * MARGIN;
    egui::Window::new("Shadebox")
        .default_pos([MARGIN; 2])
        .default_size([314.0, height])
        .max_height(height)
        .show(&context, |ui| {
            let debug_view = ui.horizontal(|ui| {
                let selected = select_debug_view(ui, &mut state.debug_view);
                ui.label(format!("{:.1} ms per frame", 1000.0 * state.frame_seconds));
                selected
            });
            audio::show_audio_controls(ui, world);
            egui::ScrollArea::vertical()
                .show(ui, |ui| show_sections(ui, world, &mut state.sections, debug_view.inner));
        });
    Ok(())
}

/// Shows the debug view selector. Returns the new selection if it changed in this frame.
fn select_debug_view(
    ui: &mut egui::Ui,
    current: &mut Option<DebugView>,
) -> Option<Option<DebugView>> {
    let previous = *current;
    let name = DEBUG_VIEWS.iter().find(|(_, view)| *view == previous).map_or("", |(name, _)| name);
    egui::ComboBox::from_id_salt("debug view").selected_text(name).show_ui(ui, |ui| {
        for (name, view) in DEBUG_VIEWS {
            ui.selectable_value(current, view, name);
        }
    });
    (*current != previous).then_some(*current)
}

fn show_sections(
    ui: &mut egui::Ui,
    world: &mut World,
    sections: &mut Sections,
    debug_view: Option<Option<DebugView>>,
) {
    let mut builder = sections.create_builder(ui, world, debug_view);
    // A preset changes the shading parameters, and keeps the texture maps and the displacement.
    builder.show_materials::<PhongMaterial>(&[
        ("Lambert", |current| PhongMaterial { highlight: Highlight::NONE, ..current.clone() }),
        ("Plastic", |current| PhongMaterial {
            highlight: PhongMaterial::plastic(Color::WHITE).highlight,
            ..current.clone()
        }),
    ]);
    builder.show_materials::<GouraudMaterial>(&[("Lambert", |current| GouraudMaterial {
        highlight: Highlight::NONE,
        ..current.clone()
    })]);
    builder.show_materials::<ToonMaterial>(&[
        ("Classic", |current| apply_toon_preset(current, ToonMaterial::classic())),
        ("Cel", |current| apply_toon_preset(current, ToonMaterial::cel(Color::WHITE))),
    ]);
    builder.show_materials::<FresnelMaterial>(&[
        ("Mirror", |current| apply_fresnel_preset(current, FresnelMaterial::mirror())),
        ("Chrome", |current| apply_fresnel_preset(current, FresnelMaterial::chrome())),
        ("Glass", |current| apply_fresnel_preset(current, FresnelMaterial::glass())),
        ("Water", |current| apply_fresnel_preset(current, FresnelMaterial::water())),
    ]);
    builder.show_materials::<WaveMaterial>(&[]);
    builder.show_materials::<TerrainMaterial>(&[]);
    builder.show_materials::<PlanetMaterial>(&[
        ("Earth", |_| PlanetMaterial::earth()),
        ("Desert", |_| PlanetMaterial::desert()),
        ("Frozen", |_| PlanetMaterial::frozen()),
        ("Classic", |_| PlanetMaterial::classic()),
        ("Moon", |_| PlanetMaterial::moon()),
    ]);
    builder.show_assets_in_use::<Waves>(crate::displacement::find_waves_in_use);
    builder.show_components::<Restyle>(&[
        ("Phong", |_| Restyle::phong()),
        ("Toon", |_| Restyle::toon()),
        ("Gouraud", |_| Restyle::Gouraud),
    ]);
    builder.show_components::<ShadowRig>(&[]);
    builder.show_components::<Spikes>(&[]);
    builder.show_components::<DirectionalLight>(&[]);
    builder.show_components::<PointLight>(&[]);
    builder.show_components::<SpotLight>(&[]);
    builder.show_components::<GlobalAmbientLight>(&[]);
    builder.show_components::<DynamicCubemap>(&[]);
    builder.show_components::<Glow>(&[
        ("Soft", |_| Glow::SOFT),
        ("Natural", |_| Glow::NATURAL),
        ("Classic", |_| Glow::CLASSIC),
    ]);
    builder.show_components::<Focus>(&[]);
}

fn apply_toon_preset(current: &ToonMaterial, preset: ToonMaterial) -> ToonMaterial {
    let ToonMaterial { surface, displacement, .. } = current.clone();
    ToonMaterial { surface, displacement, ..preset }
}

fn apply_fresnel_preset(current: &FresnelMaterial, preset: FresnelMaterial) -> FresnelMaterial {
    let FresnelMaterial { surface, shading, environment, displacement, .. } = current.clone();
    FresnelMaterial { surface, shading, environment, displacement, ..preset }
}
