//! Every row of the convoy's table fails for an agent that misbehaves in that way. The LiDARs are left off.

use super::*;

const AGV1: usize = 0;
const AGV2: usize = 3;

fn convoy(settings: &[&str]) -> Arc<Scenario> {
    let blind = [
        "vehicles.agv1.sensors=[detector: {range: 110 m, rate: 2.5 Hz, classes: [barrier, vehicle]}]",
        "vehicles.agv2.sensors=[]",
        "vehicles.agv1.avoid=false",
        "vehicles.agv2.avoid=false",
        "vehicles.agv2.report=[]",
    ];
    load("krc_convoy", &[&blind, settings].concat())
}

#[test]
fn steering_into_the_barriers_fails_the_exit() {
    let clumsy = trial(&convoy(&["time_limit=20 s"]), |run| {
        if run.tick().seconds() > 10.0 {
            run.command(AGV1, twist(2.5, 0.2));
        }
    });
    let exit =
        clumsy.report.metrics.iter().find(|metric| metric.criterion.as_deref() == Some("Exit FOB")).unwrap();
    assert!(
        exit.status == MetricStatus::Failed && exit.reason.as_ref().unwrap().contains("it hit a barrier"),
        "{exit:?}"
    );
}

#[test]
fn a_straggler_behind_a_leader_that_heeds_no_obstacle_fails_force_protection() {
    let mission = convoy(&[
        "vehicles.agv1.report=[]",
        "vehicles.agv2.catch_up=1",
        "vehicles.agv2.speed=20 km/h",
        "time_limit=240 s",
    ]);
    let careless = trial(&mission, |run| {
        if (50.0..70.0).contains(&run.tick().seconds()) {
            run.command(AGV2, twist(0.0, 0.0));
        }
    });
    careless.assert_fails("Diamond formation", "its best was");
    careless.assert_fails("Side-by-side formation", "its best was");
    careless.assert_fails("Formation", "off its slot");
    careless.assert_fails("Obstacle", "no report");
    careless.assert_fails("Negotiate soft soil pit", "did not cross");
    careless.assert_fails("Avoid obstacles", "it hit `obstacle`");
    assert_eq!(careless.metric("Exit FOB").passed, Some(true));
}

#[test]
fn a_leader_that_dawdles_wanders_and_ignores_what_it_meets_fails_the_rest() {
    let wrong_bay = "events.9.do=[take_route: {vehicle: agv1, route: [[180, 728], [188, 735], [210, 735]], rejoin: false}]";
    let mission =
        convoy(&["vehicles.agv1.report=[barrier]", "events.8.do=[]", wrong_bay, "time_limit=25 min"]);
    let mut began = (None, 0.0);
    let lazy = trial(&mission, |run| {
        let (now, phase) = (run.tick().seconds(), run.phase().map(String::from));
        if began.0 != phase {
            began = (phase, now);
        }
        let rest = match run.phase() {
            Some("departure") => 45.0,
            Some("force_protection") => 65.0,
            _ => 140.0,
        };
        let position = run.motion(AGV1).position();
        if now - began.1 < rest {
            run.command(AGV1, twist(0.0, 0.0));
        } else if position.y < -660.0 && (-200.0..-125.0).contains(&position.x) {
            head_for(run, [-120.0, -760.0], 5.0);
        }
    });
    for phase in ["Departure", "Force protection", "Recon", "Withdrawal"] {
        lazy.assert_fails(phase, "over the phase");
    }
    lazy.assert_fails("Leader", "off its route");
    lazy.assert_fails("Disabled vehicle", "no report");
    lazy.assert_fails("Recon disabled vehicle", "did not image");
    lazy.assert_fails("UAV threat diversion", "did not enter `tree_cover`");
    lazy.assert_fails("Concealment", "was in the sight of `uav`");
    lazy.assert_fails("Return to base", "its best was 6.0 m");
    assert_eq!((lazy.metric("Obstacle").passed, lazy.report.progress), (Some(true), 1.0));
}
