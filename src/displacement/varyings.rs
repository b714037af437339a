//! Assigns the locations of the attributes and varyings in `io.wesl`.

use bevy::shader::ShaderDefVal;

use crate::bindings::get_max_varying_count;

/// The location def of each attribute, with its location in Bevy's main pass and prepasses.
const ATTRIBUTES: [(&str, [u32; 2]); 6] = [
    ("NORMAL_IN", [1, 3]),
    ("UV_IN", [2, 1]),
    ("UV_B_IN", [3, 2]),
    ("COLOR_IN", [5, 7]),
    ("JOINTS_IN", [6, 5]),
    ("WEIGHTS_IN", [7, 6]),
];

/// The location def of each varying, the defs that it needs, and Bevy's locations for it, which
/// `StandardMaterial`'s fragment shaders read. A varying with none takes the lowest free location.
const VARYINGS: [(&str, &[&str], Option<[u32; 2]>); 24] = [
    ("POSITION_OUT", &[], Some([0, 4])),
    ("NORMAL_OUT", &[], Some([1, 2])),
    ("UV_OUT", &["VERTEX_UVS_A"], Some([2, 0])),
    ("UV_B_OUT", &["VERTEX_UVS_B"], Some([3, 1])),
    ("TANGENT_OUT", &["TANGENT_VARYING"], Some([4, 3])),
    ("COLOR_OUT", &["VERTEX_COLORS"], Some([5, 8])),
    ("INSTANCE_OUT", &["INSTANCE_VARYING"], Some([6, 7])),
    ("DITHER_OUT", &["VISIBILITY_RANGE_DITHER"], Some([7, 9])),
    ("PREVIOUS_POSITION_OUT", &["PREPASS_PIPELINE"], Some([5, 5])),
    ("UNCLIPPED_DEPTH_OUT", &["PREPASS_PIPELINE"], Some([6, 6])),
    ("CAMERA_RELATIVE_OUT", &[], None),
    ("INSTANCE_DATA_OUT", &["SHADEBOX_MATERIAL"], None),
    ("ENVIRONMENT_OUT", &["ENVIRONMENT"], None),
    ("LOCAL_POSITION_OUT", &["LOCAL_POSITION"], None),
    ("LOCAL_NORMAL_OUT", &["LOCAL_NORMAL"], None),
    ("X_AXIS_OUT", &["LOCAL_AXES"], None),
    ("Y_AXIS_OUT", &["LOCAL_AXES"], None),
    ("Z_AXIS_OUT", &["LOCAL_AXES"], None),
    ("FRONT_RED_OUT", &["VERTEX_LIGHTING"], None),
    ("FRONT_GREEN_OUT", &["VERTEX_LIGHTING"], None),
    ("FRONT_BLUE_OUT", &["VERTEX_LIGHTING"], None),
    ("BACK_RED_OUT", &["VERTEX_LIGHTING", "BOTH_SIDES"], None),
    ("BACK_GREEN_OUT", &["VERTEX_LIGHTING", "BOTH_SIDES"], None),
    ("BACK_BLUE_OUT", &["VERTEX_LIGHTING", "BOTH_SIDES"], None),
];

/// The defs that are removed, in order, until the varyings fit the device. Without the second,
/// tangents come from derivatives, and without the third the mesh is lit per pixel.
const OPTIONAL_DEFS: [&str; 3] = ["INSTANCE_VARYING", "TANGENT_VARYING", "VERTEX_LIGHTING"];

/// Adds the location defs to `defs`, the defs that this crate adds to `bevy_defs`.
pub(super) fn assign_locations(bevy_defs: &[ShaderDefVal], defs: &mut Vec<ShaderDefVal>) {
    let pass = usize::from(bevy_defs.contains(&"PREPASS_PIPELINE".into()));
    if bevy_defs.contains(&"VERTEX_TANGENTS".into()) && !defs.contains(&"VERTEX_LIGHTING".into()) {
        defs.push("TANGENT_VARYING".into());
    }
    defs.push("INSTANCE_VARYING".into());
    let list_varyings = |defs: &[ShaderDefVal]| -> Vec<_> {
        let is_defined =
            |&name: &&'static str| defs.iter().chain(bevy_defs).any(|def| *def == name.into());
        VARYINGS.iter().filter(|(_, required, _)| required.iter().all(is_defined)).collect()
    };
    for optional in OPTIONAL_DEFS {
        if list_varyings(defs).len() > get_max_varying_count() {
            defs.retain(|def| *def != optional.into());
        }
    }

    let varyings = list_varyings(defs);
    let fixed: Vec<_> = varyings.iter().filter_map(|(.., fixed)| Some((*fixed)?[pass])).collect();
    let mut free = (0..).filter(|location| !fixed.contains(location));
    let outputs = varyings.iter().filter_map(|&&(name, _, fixed)| {
        Some((name, fixed.map(|locations| locations[pass]).or_else(|| free.next())?))
    });
    let inputs = ATTRIBUTES.map(|(name, locations)| (name, locations[pass]));
    defs.extend(outputs.chain(inputs).map(|(name, index)| ShaderDefVal::UInt(name.into(), index)));
}
