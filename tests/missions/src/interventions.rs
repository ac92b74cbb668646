//! What an operator does changes the run, is told in the report, and is made again by a replay.

use approx::assert_abs_diff_eq;
use serde_json::{Value, json};

use super::*;

fn intervene(run: &mut Simulation, intervention: Value) -> Result<(), String> {
    run.intervene(serde_json::from_value(intervention).unwrap()).map_err(|faults| faults.to_string())
}

fn operated(mission: &Arc<Scenario>, script: &[(f64, Value)]) -> Trial {
    trial(mission, |run| {
        let now = run.tick();
        let due = script.iter().filter(|(time, _)| Tick::from_seconds(*time) == now);
        due.for_each(|(_, intervention)| intervene(run, intervention.clone()).unwrap());
    })
}

fn speed_at(trial: &Trial, time: f64) -> f64 {
    trial.track(0).find(|(now, _)| *now >= time).unwrap().1.velocity.x
}

#[test]
fn an_operator_takes_the_wheel_until_giving_it_back() {
    let drive = json!({"drive": {"vehicle": "ugv", "speed": 2.0, "turn_rate": 0.0}});
    let mut script: Vec<_> = (50..150).map(|tenth| (f64::from(tenth) / 10.0, drive.clone())).collect();
    script.push((20.0, json!({"release": {"vehicle": "ugv"}})));
    let run = operated(&level(&["time_limit=40 s"]), &script);
    assert_abs_diff_eq!(
        [14.9, 19.9, 35.0].map(|time| speed_at(&run, time))[..],
        [2.0, 0.0, 8.0],
        epsilon = 0.2
    );
    assert!(run.report.aids.contains(&"operator".into()));
    assert_eq!(
        run.report.warnings,
        ["at 5.0 s an operator took control of `ugv`", "at 20.0 s an operator gave control of `ugv` back"]
    );
}

#[test]
fn a_route_by_hand_overrides_the_stack_and_ends_in_a_halt() {
    let mission = level(&["vehicles.ugv.driver=ros", "time_limit=30 s"]);
    let run = trial(&mission, |run| {
        run.command(0, twist(8.0, 0.0));
        if run.tick() == Tick(0) {
            intervene(run, json!({"route": {"vehicle": "ugv", "points": [[30, 0], [60, 30]]}})).unwrap();
        }
    });
    let (_, last) = run.track(0).last().unwrap();
    assert!(
        (last.position() - nalgebra::Point2::new(60.0, 30.0)).norm() < 5.0 && last.velocity.norm() < 0.01
    );
}

#[test]
fn events_and_faults_by_hand_are_made_again_from_the_record() {
    let events = "events=[{name: slow, when: {time: 19 s}, do: [speed: {vehicles: ugv, to: 3 m/s}]}]";
    let mission = level(&[events, "time_limit=20 s"]);
    let fault =
        json!({"fault": {"vehicle": "ugv", "in": "driver", "bias": {"speed": "1 m/s"}, "for": "60 s"}});
    let mend = json!({"mend": {"vehicle": "ugv", "in": "driver"}});
    let run = operated(&mission, &[(1.0, json!({"fire": {"event": "slow"}})), (2.0, fault), (10.0, mend)]);
    assert_abs_diff_eq!([9.9, 18.0].map(|time| speed_at(&run, time))[..], [4.0, 3.0], epsilon = 0.2);
    assert_eq!(
        run.report.warnings[1],
        "at 2.0 s an operator injected a fault into `driver` of `ugv` (bias: {speed: 1 m/s}, for: 60 s)"
    );

    let again = trial(&mission, |replay| {
        let next = replay.tick() + Tick(1);
        for (_, entry) in run.record.iter().filter(|(tick, _)| *tick == next) {
            if let RecordEntry::Event(event) = entry {
                replay.feed(event).unwrap();
            }
        }
    });
    assert!(again.record == run.record);
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cause() {
    let mission = level(&["events=[{name: go, when: {time: 0 s}}]"]);
    let mut run = Simulation::new(mission.clone());
    for (intervention, cause) in [
        (json!({"fire": {"event": "go"}}), "has taken place"),
        (json!({"hold": {"vehicle": "ugw"}}), "did you mean `ugv`?"),
        (json!({"fault": {"vehicle": "ugv", "in": "driver", "drop": 2}}), "2"),
        (json!({"mend": {"vehicle": "ugv", "in": "radar"}}), "no unit is named `radar`"),
        (json!({"drive": {"vehicle": "ugv", "speed": 1e300, "turn_rate": 0}}), "no vehicle moves"),
        (json!({"route": {"vehicle": "ugv", "points": [[9e9, 0]]}}), "leaves the site"),
    ] {
        assert!(intervene(&mut run, intervention).unwrap_err().contains(cause), "{cause}");
    }
}
