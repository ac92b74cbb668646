//! Agreement with Project Chrono, and convergence.

use std::sync::LazyLock;

use config::Located;

use super::*;

const MODELS: [&str; 3] = ["fed_alpha", "skid_robot", "tracked_robot"];

fn results(model: &str, step: IntegrationStep) -> Vec<TrialMeasurement> {
    prove(&GroundModel::load(&Located::nowhere(model.into())).unwrap(), step).unwrap().figures
}

static USUAL: LazyLock<[Vec<TrialMeasurement>; 3]> =
    LazyLock::new(|| MODELS.map(|model| results(model, IntegrationStep::Usual)));

fn value(figures: &[TrialMeasurement], name: &str) -> Option<f64> {
    figures.iter().find(|figure| figure.name == name).unwrap_or_else(|| panic!("no {name}")).value
}

/// Chrono 10.0's FED Alpha. Its times are corrected for a rolling resistance of 0.015.
#[test]
fn the_fed_alpha_agrees_with_chrono() {
    for (name, chrono, tolerance) in [
        ("time_to_48_kmh", 6.4, 0.1),
        ("time_to_80_kmh", 17.4, 0.1),
        ("time_to_96_kmh", 26.4, 0.1),
        ("shift_up_to_4", 28.5, 0.1),
        ("shift_up_to_7", 75.2, 0.1),
        ("braking_from_48_kmh", 18.2, 0.1),
        ("braking_from_80_kmh", 49.6, 0.1),
        ("turning_diameter_cg", 11.6, 0.1),
        ("coast_speed_after_60_s", 36.9, 0.1),
        ("roll_gradient", 8.55, 0.15),
        ("understeer_gradient", 2.55, 0.25),
        ("cornering_limit", 0.55, 0.1),
        ("half_round_8in_16_kmh", 1.56, 0.3),
    ] {
        let ours = value(&USUAL[0], name).unwrap();
        assert!((ours / chrono - 1.0).abs() < tolerance, "{name} is {ours}, and {chrono} in Chrono");
    }
}

#[test]
fn halving_the_step_changes_little() {
    for (model, usual) in MODELS.iter().zip(&*USUAL) {
        for (usual, halved) in usual.iter().zip(results(model, IntegrationStep::Halved)) {
            assert_eq!((&usual.name, usual.value.is_some()), (&halved.name, halved.value.is_some()));
            let Some((before, after)) = usual.value.zip(halved.value) else { continue };
            let tolerance = if usual.test == "half_round" { 0.1 } else { 0.02 };
            // A turn on the spot has a diameter of next to nothing.
            let is_same = (after - before).abs() < (tolerance * before.abs()).max(1e-3);
            assert!(is_same, "{} of {model} goes from {before} to {after}", usual.name);
        }
    }
}

#[test]
fn what_a_small_robot_cannot_do_is_not_measured() {
    for robot in &USUAL[1..] {
        for name in
            ["time_to_48_kmh", "braking_from_80_kmh", "coast_speed_after_60_s", "half_round_8in_16_kmh"]
        {
            assert_eq!(value(robot, name), None);
        }
        assert!(value(robot, "turning_diameter_cg").unwrap() < 0.05);
        for (test, _) in trials::ALL {
            assert!(robot.iter().any(|figure| figure.test == *test && figure.value.is_some()), "{test}");
        }
    }
}
