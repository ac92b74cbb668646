//! A pass needs evidence: of every order, of the events that make the test, and of something for each limit to judge.

use scoring::EventStatus;

use super::*;

const FOLLOWER: [&str; 2] = [
    "vehicles.second={model: fed_alpha, driver: ros, speed: 8, at: [-15, 0]}",
    "events=[{when: {time: 0}, do: [formation: {shape: column, leader: ugv, followers: second}]}]",
];
const DRONE: &str =
    "vehicles.ugv={model: quadrotor, driver: waypoint, airborne: true, at: [0, 0], altitude: 10, speed: 5}";

fn status_of(event: &str) -> (EventStatus, Option<f64>) {
    let report = driven(&["actors={it: {model: deer, at: [50, 60]}}", &format!("events=[{event}]")]).report;
    (report.events[0].status, report.score)
}

#[test]
fn a_follower_must_keep_up_with_its_slot_whatever_the_criteria() {
    let idle = driven(&FOLLOWER);
    idle.assert_fails("orders_followed", "did not keep to the slot");
    assert_eq!(idle.report.score, Some(0.0));
    driven(&[&FOLLOWER[..], &["vehicles.second.driver=waypoint"]].concat()).assert_passes();
}

#[test]
fn standing_while_the_slot_drives_off_counts_in_the_mean() {
    let criteria = "criteria=[{metric: formation_deviation_mean, at_most: 5 m}]";
    let run = trial(&level(&[&FOLLOWER[..], &[criteria]].concat()), |run| {
        let lag = run.motion(0).position().x - 15.0 - run.motion(1).position().x;
        let speed = if run.motion(0).position().x < 100.0 { run.motion(0).velocity.x + lag } else { 0.0 };
        run.command(1, twist(speed.max(0.0), 0.0));
    });
    // Half of the way with no error, and half with one that grows to about 90 m.
    assert!((18.0..26.0).contains(&run.amount("formation_deviation_mean")));
    assert!((0.4..0.7).contains(&run.report.progress), "{}", run.report.progress);
}

#[test]
fn a_height_that_is_ordered_must_be_flown() {
    let phases = "phases=[{name: up, do: [hold: {vehicle: ugv, altitude: 40 m}], until: {time: 50 s}}]";
    let mission = level(&[DRONE, phases, "criteria=[{metric: height_deviation_max, at_most: 2 m}]"]);
    trial(&mission, |_| {}).assert_passes();
    let ignoring = trial(&mission, |run| run.command(0, twist(0.0, 0.0)));
    ignoring.assert_fails("height_deviation_max", "off its height");
    assert_eq!(ignoring.report.score, Some(0.0));
}

#[test]
fn a_phase_that_ends_by_the_clock_earns_only_the_tasks_that_were_done() {
    let standing = "vehicles.ugv={model: fed_alpha, driver: ros, speed: 8, at: [0, 0]}";
    let settings = ["places={goal: [40, 0]}", "phases=[{name: go, until: {time: 12 s}}]", standing];
    let mission = level(&[&settings[..], &["criteria=[{metric: reached, place: goal}]"]].concat());
    assert_eq!(trial(&mission, |_| {}).report.score, Some(0.0));
    trial(&mission, |run| run.command(0, twist(6.0, 0.0))).assert_passes();
}

#[test]
fn progress_is_of_the_route_as_it_stands_and_of_those_that_are_sure_to_come() {
    let halt = "{when: {waypoint: {vehicle: ugv, number: 2}}, do: [wait: ugv]}";
    let back = "do: [take_route: {vehicle: ugv, route: [[200, 0], [400, 0]], rejoin: false}]";
    for when in ["{time: 0}", "{arrived: ugv}"] {
        let progress = driven(&[&format!("events=[{halt}, {{when: {when}, {back}}}]")]).report.progress;
        assert!((progress - 0.27).abs() < 0.03, "{when}: {progress}");
    }
}

#[test]
fn an_event_that_makes_the_test_must_take_place() {
    let never = "when: {near: {between: [ugv, it], distance: 5 m}}";
    for action in ["move: {actor: it, to: [50, 0], speed: 3}", "signal: halt"] {
        assert_eq!(status_of(&format!("{{{never}, do: [{action}]}}")), (EventStatus::Missed, Some(83.3)));
    }
    for (rest, status) in [
        ("do: [signal: halt], optional: true", EventStatus::NotFired),
        ("do: [remove: it]", EventStatus::NotFired),
        ("do: [signal: halt], chance: 0.001 %", EventStatus::Withheld),
    ] {
        assert_eq!(status_of(&format!("{{{never}, {rest}}}")), (status, Some(100.0)), "{rest}");
    }
    assert_eq!(status_of("{when: {time: 50 s}, do: [signal: halt]}").0, EventStatus::Missed);
    assert_eq!(status_of("{when: {time: 5 s}, do: [signal: halt]}"), (EventStatus::Fired, Some(100.0)));
}

#[test]
fn a_limit_that_is_empty_or_has_nothing_to_judge_is_refused() {
    assert_refused(&["criteria=[{metric: route_time, at_most: }]"], "this limit is empty");
    for metric in ["no_go_entries", "speeding_max", "formation_deviation_max", "sink_rate_max"] {
        assert_refused(&[&format!("criteria=[{{metric: {metric}, at_most: 1}}]")], "nothing to judge");
    }
    assert_eq!(driven(&["criteria=[{metric: tilt_max}]"]).metric("tilt_max").status, MetricStatus::NotJudged);
}

#[test]
fn a_critical_failure_scores_nothing_and_striking_a_person_is_one() {
    let slow = |keys: &str| {
        driven(&[&format!("criteria=[{{metric: route_time, at_most: 9 s, {keys}}}]")]).report.score
    };
    assert_eq!((slow("critical: true"), slow("critical: false")), (Some(0.0), Some(80.0)));
    let grazing = |model: &str, keys: &str| {
        let actors = format!("actors={{it: {{model: {model}, route: [[100, 60], [100, -99]], speed: 4.2}}}}");
        let run = driven(&[&actors, &format!("criteria=[{{metric: collisions, at_most: 3, {keys}}}]")]);
        assert!(run.amount("impact_speed_max") > 4.0);
        run.report.score
    };
    assert_eq!(grazing("person", ""), Some(0.0));
    assert_eq!((grazing("person", "critical: false"), grazing("deer", "")), (Some(100.0), Some(100.0)));
}

#[test]
fn a_crash_a_spin_and_the_end_of_the_route_are_no_answer_to_a_signal_to_stop() {
    let halt = [
        "events=[{when: {time: 5 s}, do: [signal: halt]}]",
        "criteria=[{metric: response, to: halt, expect: stopped, at_most: 40 s}]",
    ];
    let with = |setting: &str| level(&[&halt[..], &[setting]].concat());
    trial(&with("actors={it: {model: container, at: [60, 0]}}"), |_| {})
        .assert_fails("response", "it hit `it`");
    trial(&with("seed=1"), |_| {}).assert_fails("response", "did not stop");
    let robot =
        with("vehicles.ugv={model: skid_robot, driver: waypoint, speed: 1.5, route: [[0, 0], [40, 0]]}");
    for (yaw_rate, has_stopped) in [(0.8, false), (0.0, true)] {
        let run = trial(&robot, |run| {
            if (5.0..9.0).contains(&run.tick().seconds()) {
                run.command(0, twist(0.0, yaw_rate));
            }
        });
        assert_eq!(run.metric("response").passed, Some(has_stopped));
    }
}

#[test]
fn an_oncoming_actor_is_avoided_by_getting_past_it_and_not_by_standing() {
    let oncoming = [
        "actors={it: {model: pickup, route: [[150, 5], [-90, 5]], speed: 12}}",
        "criteria=[{metric: avoided, actor: it}]",
    ];
    driven(&oncoming).assert_passes();
    trial(&level(&oncoming), |run| run.command(0, twist(0.0, 0.0)))
        .assert_fails("avoided", "did not get past");
}

#[test]
fn a_follower_may_wait_for_its_slot_only_if_that_comes() {
    let ahead = |place: &str, driver: &str| {
        driven(
            &[
                &FOLLOWER[..],
                &[&format!("vehicles.second={{model: fed_alpha, driver: {driver}, speed: 8, at: {place}}}")],
            ]
            .concat(),
        )
    };
    for place in ["[260, 40]", "[185, 6]"] {
        assert_eq!(ahead(place, "ros").report.score, Some(0.0));
    }
    ahead("[60, 8]", "waypoint").assert_passes();
}

#[test]
fn to_hover_on_the_circle_is_not_to_loiter() {
    let phases =
        "phases=[{name: round, do: [loiter: {vehicle: ugv, place: mast, radius: 20}], until: {time: 30 s}}]";
    let mission = level(&[DRONE, "places={mast: [20, 0]}", phases]);
    trial(&mission, |_| {}).assert_passes();
    trial(&mission, |run| run.command(0, twist(0.0, 0.0))).assert_fails("orders_followed", "to loiter");
}

#[test]
fn a_standing_start_is_no_stop_and_a_signal_that_is_sent_again_needs_another() {
    let late = trial(&level(&["criteria=[{metric: stopped}]"]), |run| {
        run.command(0, twist(if run.tick().seconds() < 3.0 { 0.0 } else { 4.0 }, 0.0));
    });
    late.assert_fails("stopped", "did not stop");
    let twice = level(&[
        "events=[{when: {time: 5 s}, do: [signal: halt]}, {when: {time: 18 s}, do: [signal: halt]}]",
        "criteria=[{metric: response, to: halt, expect: stopped, at_most: 4 s}]",
    ]);
    for (halts, has_passed) in [(&[5.0][..], false), (&[5.0, 18.0], true)] {
        let run = trial(&twice, |run| {
            if halts.iter().any(|at| (*at..at + 5.0).contains(&run.tick().seconds())) {
                run.command(0, twist(0.0, 0.0));
            }
        });
        assert_eq!(run.metric("response").passed, Some(has_passed));
    }
}
