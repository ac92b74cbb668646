//! The bundled contract: it can be met, and each of its requirements can be broken.

use scoring::{MetricStatus, Report};

use crate::{load, trial, twist};

fn failed(report: &Report) -> Vec<&str> {
    report
        .requirements
        .iter()
        .filter(|it| it.status == MetricStatus::Failed)
        .map(|it| it.id.as_str())
        .collect()
}

#[test]
fn the_built_in_driver_meets_all_ten_requirements() {
    let run = trial(&load("patrol_contract", &[]), |_| {});
    run.assert_passes();
    let ids: Vec<_> = run.report.requirements.iter().map(|it| (it.id.clone(), it.status)).collect();
    assert_eq!(ids, (1..=10).map(|number| (format!("R{number}"), MetricStatus::Passed)).collect::<Vec<_>>());
}

#[test]
fn each_requirement_can_fail() {
    const STONES: &str = "site.layers=[{half_round: {from: {line: [[50, -9], [50, 9]]}, height: 0.15}}]";
    const ROUGH: &str =
        "site.layers=[{rough_track: {from: {line: [[5, 0], [75, 0]]}, width: 8 m, rms: 7 cm}}]";
    for (id, setting) in [
        ("R1", "parameters.speed=1.7 m/s"),
        ("R2", "parameters.speed=3.3 m/s"),
        ("R3", "parameters.speed_near_people=2.3 m/s"),
        ("R4", "actors.worker.at=[90, 2.5]"),
        ("R5", "actors.worker={model: person, route: [[90, 14], [90, -40]], speed: 0.27}"),
        ("R6", "events.0.do=[signal: halt]"),
        ("R7", "zones.fuel_store.rectangle=[[130, -14], [150, -2]]"),
        ("R8", STONES),
        ("R9", ROUGH),
        ("R10", "vehicles.ugv.battery={capacity: 1 kWh, load: 1 kW}"),
    ] {
        let report = trial(&load("patrol_contract", &[setting]), |_| {}).report;
        assert!(failed(&report).contains(&id), "{id}: {:#?}", report.reasons);
    }
}

#[test]
fn a_vehicle_that_stops_in_time_and_creeps_on_before_it_may_fails() {
    let creeping = trial(&load("patrol_contract", &["parameters.halt_time=10 s"]), |run| {
        if (15.0..16.0).contains(&run.tick().seconds()) {
            run.command(0, twist(0.5, 0.0));
        }
    });
    assert_eq!(failed(&creeping.report), ["R6"]);
    assert_eq!(
        creeping.metric("Stops within 3 s of a halt, and stays so").failure.as_ref().unwrap().time_s,
        10.0
    );
}
