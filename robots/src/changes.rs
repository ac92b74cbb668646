//! The figures of a data sheet, as changes to a whole vehicle file that is its `base`.

use config::{InputErrors, YamlDocument};
use nalgebra::Point3;
use serde_json::json;
use vehicles::GroundModel;

use crate::data_sheet::DataSheet;
use crate::figures::MassProperties;

pub(crate) fn apply(
    sheet: &DataSheet,
    document: &mut YamlDocument,
    assumed: &mut Vec<String>,
) -> Result<(), InputErrors> {
    let mut errors = InputErrors::default();
    let others = [
        sheet.steepest_grade.as_ref().map(|it| ("steepest_grade", &it.place)),
        sheet.turning_radius.as_ref().map(|it| ("turning_radius", &it.place)),
    ];
    for (key, place) in sheet.shape_keys().chain(others.into_iter().flatten()) {
        let error = place.error(format!("`{key}` cannot change a whole vehicle file"));
        errors.push(error.help("change its own keys, such as `axles`, `tyre` or `steering`; `mass`, `payload`, `top_speed` and `power` also work"));
    }
    let model = errors.keep(GroundModel::from_document(document));
    let model = errors.or_value(model)?;
    let (chassis, powertrain) = (&model.spec().chassis, &model.spec().powertrain);
    let mut set = |key: &str, value: serde_json::Value| document.set(&format!("{key}={value}"));

    if sheet.mass.is_some() || sheet.payload.is_some() {
        let centre = Point3::from(chassis.centre_of_mass.map(|offset| *offset));
        let own = MassProperties { mass: model.mass(), centre, inertia: chassis.inertia_tensor() };
        let MassProperties { mass, centre, inertia } = sheet.loaded(own, model.body_bounds(), assumed);
        set("chassis.mass", json!(mass - (model.mass() - *chassis.mass)))?;
        set("chassis.centre_of_mass", json!(centre.coords.as_slice()))?;
        set("chassis.inertia", json!(inertia.diagonal().as_slice()))?;
        assumed.push("The springs are set so that it rides as high as before.".into());
    }
    if let Some(speed) = sheet.top_speed {
        set(
            "powertrain.final_drive",
            json!(*powertrain.final_drive * model.governed_speed(usize::MAX) / *speed),
        )?;
        assumed.push("The final drive is changed so that the engine runs out at the top speed. That changes its pull too.".into());
    }
    if let Some(power) = sheet.power {
        let curve = powertrain.full_throttle.points();
        let samples = (1..=100).map(|step| powertrain.full_throttle.end() * f64::from(step) / 100.0);
        let peak = samples.map(|speed| speed * powertrain.full_throttle.held(speed)).fold(0.0, f64::max);
        let scaled: Vec<_> = curve.iter().map(|(speed, torque)| [*speed, torque * *power / peak]).collect();
        set("powertrain.full_throttle", json!(scaled))?;
        assumed.push("The whole curve of the engine's torque is scaled to that power.".into());
    }
    Ok(())
}
