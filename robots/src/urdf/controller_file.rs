//! The parameters of the base controller, in a file for ros2_control.

use std::collections::BTreeMap;
use std::path::Path;

use config::{InputError, YamlDocument};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::figures::DriveLimits;

/// What such a file says. A run's folder keeps it.
#[derive(Serialize, Deserialize)]
pub(super) struct ControllerFile {
    pub limits: DriveLimits,
    /// The joints of the left and of the right wheels.
    pub sides: [Vec<String>; 2],
    /// What is not taken as the file has it.
    pub assumed: Vec<String>,
}

/// `None` if the file has no base controller.
pub(super) fn read(path: &Path) -> Result<Option<ControllerFile>, InputError> {
    const GEOMETRY: [&str; 4] = ["wheel_separation", "wheel_radius", "wheelbase", "traction_wheels_radius"];
    let tree: Value =
        YamlDocument::read(path)?.decode().map_err(|errors| InputError::new(errors.to_string()))?;
    let mut all = BTreeMap::new();
    flatten("", &tree, &mut all);
    let node_of = |key: &'_ String| {
        GEOMETRY
            .iter()
            .find_map(|name| key.strip_suffix(name).filter(|it| it.ends_with('.')).map(String::from))
    };
    let mut nodes: Vec<_> = all.keys().filter_map(node_of).collect();
    nodes.dedup();
    let Some(node) = nodes.first() else { return Ok(None) };

    let texts = |key: &str| all.get(&format!("{node}{key}")).map_or(&[][..], Vec::as_slice);
    let number = |key: &str| texts(key).first()?.trim().parse().ok().filter(|it: &f64| it.is_finite());
    let positive = |key: &str| number(key).filter(|it| *it > 0.0);
    let limit = |axis: &str, kind: &str, key: &str| {
        let is_off =
            texts(&format!("{axis}.has_{kind}_limits")).iter().any(|it| it.eq_ignore_ascii_case("false"));
        number(&format!("{axis}.{key}")).filter(|_| !is_off).map(f64::abs)
    };
    let most = |axis: &str, kind: &str| limit(axis, kind, &format!("max_{kind}")).filter(|it| *it > 0.0);
    let deceleration = |axis: &str| {
        let keys = ["max_deceleration", "min_acceleration"];
        keys.into_iter().find_map(|key| limit(axis, "acceleration", key).filter(|it| *it > 0.0))
    };

    let mut assumed = Vec::new();
    if nodes.len() > 1 {
        let name = node.trim_matches('.').trim_end_matches(".ros__parameters");
        assumed.push(format!("Of the base controllers in its file, `{name}` is used."));
    }
    let is_unflagged = |axis: &str, kind: &str| {
        most(axis, kind).is_some() && texts(&format!("{axis}.has_{kind}_limits")).is_empty()
    };
    if ["linear.x", "angular.z"]
        .iter()
        .any(|axis| is_unflagged(axis, "velocity") || is_unflagged(axis, "acceleration"))
    {
        assumed.push(
            "A limit with no `has_..._limits` is in force, as in Jazzy. Humble would ignore it.".into(),
        );
    }
    let [left, right] =
        ["left", "right"].map(|side| positive(&format!("{side}_wheel_radius_multiplier")).unwrap_or(1.0));
    if left != right {
        assumed.push(
            "The base controller has the mean of its two multipliers for the radius on both sides.".into(),
        );
    }
    let radius =
        ["wheel_radius", "traction_wheels_radius", "rear_wheels_radius"].into_iter().find_map(positive);
    let limits = DriveLimits {
        max_speed: most("linear.x", "velocity"),
        max_reverse_speed: limit("linear.x", "velocity", "min_velocity"),
        max_yaw_rate: most("angular.z", "velocity"),
        acceleration: most("linear.x", "acceleration"),
        deceleration: deceleration("linear.x"),
        angular_acceleration: most("angular.z", "acceleration"),
        angular_deceleration: deceleration("angular.z"),
        controller_track: positive("wheel_separation")
            .map(|track| track * positive("wheel_separation_multiplier").unwrap_or(1.0)),
        controller_radius: radius.map(|radius| radius * f64::midpoint(left, right)),
        ..DriveLimits::default()
    };
    let sides = ["left", "right"]
        .map(|side| [texts(&format!("{side}_wheel_names")), texts(&format!("{side}_wheel"))].concat());
    Ok(Some(ControllerFile { limits, sides, assumed }))
}

/// ROS takes `a: {b: 1}` and `a.b: 1` for the same.
fn flatten(path: &str, value: &Value, all: &mut BTreeMap<String, Vec<String>>) {
    match value {
        Value::Object(entries) => {
            entries.iter().for_each(|(key, value)| flatten(&format!("{path}.{key}"), value, all))
        }
        Value::Array(items) => items.iter().for_each(|item| flatten(path, item, all)),
        Value::String(text) => all.entry(path.into()).or_default().push(text.clone()),
        _ => {}
    }
}
