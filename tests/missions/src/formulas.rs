//! Formulas in signal temporal logic. `tests/test_formulas.py` sets their robustness against rtamt's.

use scoring::MetricStatus::{self, *};

use crate::{Trial, assert_refused, driven};

const WORKER: &str = "actors.worker={model: person, at: [100, 6]}";

fn holds(formula: &str) -> String {
    format!("criteria=[{{metric: holds, formula: '{formula}'}}]")
}

fn run(formula: &str, settings: &[&str]) -> Trial {
    driven(&[settings, &[&holds(formula)]].concat())
}

fn status(formula: &str, settings: &[&str]) -> MetricStatus {
    run(formula, settings).metric("holds").status
}

#[test]
fn the_value_is_the_margin_in_si_units() {
    let (slow, top) = (run("always(speed < 18 km/h)", &[]), driven(&[]).amount("speed_max"));
    assert_eq!(slow.amount("holds"), 18.0 / 3.6 - top);
    slow.assert_fails("holds", "broke `always(speed < 18 km/h)`, with speed 8.");
    assert_eq!(run("always(speed < 9)", &[]).amount("holds"), 9.0 - top);
    let with_headway = run("always(distance(worker) > 1 m + 0.25 s * speed)", &[WORKER]);
    let nearest =
        driven(&[WORKER, "criteria=[{metric: distance_min, actor: worker}]"]).amount("distance_min");
    assert!((with_headway.amount("holds") - (nearest - 3.0)).abs() < 0.02);
}

#[test]
fn a_failure_is_placed_where_it_is_worst_and_has_plots() {
    let run = run("always(distance(worker) < 10 implies speed < 2)", &[WORKER]);
    let (metric, failure) = (run.metric("holds"), run.metric("holds").failure.as_ref().unwrap());
    assert!((failure.position[0] - 100.0).abs() < 3.0, "{failure:?}");
    assert_eq!(
        metric.plots.iter().map(|plot| plot.name.as_str()).collect::<Vec<_>>(),
        ["margin", "distance(worker)", "speed"]
    );
}

#[test]
fn a_touch_does_not_meet_a_strict_limit_of_zero() {
    let ghost = "actors.worker={model: person, at: [100, 0], solid: false}";
    assert_eq!(status("always(distance(worker) > 0)", &[ghost]), Failed);
    assert_eq!(status("always(distance(worker) >= 0)", &[ghost]), Passed);
    assert_eq!(status("always[0, 0](distance(worker) < 200 m)", &[ghost]), Passed);
}

#[test]
fn a_run_that_ends_before_a_window_does_is_not_a_pass() {
    let late = "events=[{name: e, when: {reached: {vehicles: ugv, place: p}}, do: [signal: halt]}]";
    let settings = ["places.p=[195, 0]", late];
    for formula in [
        "always(signal(halt) implies eventually[0, 9 s](speed > 20))",
        "always(signal(halt) implies always[5 s, 9 s](speed < 0.1))",
        "always(signal(halt) implies always[5 s, inf](speed < 0.1))",
        "not eventually[0, 5 min](speed > 20)",
    ] {
        assert_eq!(status(formula, &settings), NotEvaluated, "{formula}");
    }
    assert_eq!(status("eventually[0, 5 min](speed > 2)", &settings), Passed);
    assert_eq!(status("always[0, 5 min](speed < 2)", &settings), Failed);
}

#[test]
fn what_never_came_has_not_been_tested() {
    let stop = "always(signal(halt) implies eventually[0, 3 s](stopped))";
    assert_eq!(
        status(stop, &["events=[{name: e, when: {time: 5 s}, chance: 0, do: [signal: halt]}]"]),
        NotApplicable
    );
    assert_eq!(status(stop, &["events=[{name: e, when: {time: 55 s}, do: [signal: halt]}]"]), NotEvaluated);
    let absent = [
        "actors.worker={model: person, at: [100, 6], present: false}",
        "events=[{name: e, when: {time: 55 s}, do: [spawn: worker]}]",
    ];
    assert_eq!(status("always(distance(worker) > 2)", &absent), NotEvaluated);
    assert_eq!(
        status("always(not event(e))", &["events=[{name: e, when: {time: 55 s}, do: [wait: ugv]}]"]),
        Passed
    );
}

#[test]
fn an_actor_that_comes_after_a_phase_has_not_been_met_in_it() {
    let run = driven(&[
        "actors.worker={model: person, at: [100, 6], present: false}",
        "phases=[{name: out, until: {time: 5 s}}, {name: on, until: {arrived: ugv}}]",
        "events=[{name: e, when: {time: 8 s}, do: [spawn: worker]}]",
        "criteria=[{metric: holds, during: out, formula: always(distance(worker) > 1)}]",
    ]);
    assert_eq!(run.metric("holds").status, NotEvaluated);
}

#[test]
fn zones_phases_and_gauges_are_signals() {
    let settings = [
        "zones.yard={rectangle: [[50, -4], [70, 20]]}",
        "phases=[{name: out, until: {time: 10 s}}, {name: on, do: [signal: beep], until: {arrived: ugv}}]",
    ];
    assert!((run("eventually(inside(yard))", &settings).amount("holds") - 4.0).abs() < 0.01);
    assert!((run("always(phase(on) implies time > 9 s)", &settings).amount("holds") - 1.0).abs() < 1e-9);
    let gauged = run("always(energy < 9 MJ and slip < 90 % and sinkage < 1 cm)", &settings);
    assert_eq!(gauged.amount("holds"), 0.01);
    let in_phase =
        "criteria=[{metric: holds, during: on, formula: 'always[0, 0](signal(beep) and time < 10.1)'}]";
    assert_eq!(driven(&[settings[1], in_phase]).metric("holds").status, Passed);
}

#[test]
fn a_formula_that_cannot_mean_what_it_says_is_refused() {
    let (deep, long) =
        (format!("always{}speed < 2{}", "(".repeat(40), ")".repeat(40)), "speed < 2 and ".repeat(60));
    for (formula, said) in [
        ("always(sped < 2)", "did you mean `speed`?"),
        ("always(distance(wroker) > 2)", "did you mean `worker`?"),
        ("always(speed < 2 m)", "a speed is set against a length"),
        ("always(speed < 2 kg)", "`kg` is not a unit"),
        ("always(speed < 2,5)", "has a comma"),
        ("always(tilt < 20)", "the angle `20` has no unit"),
        ("always(slip < 30)", "write `30 %`"),
        ("always[0, 3 m](speed < 2)", "is a length, not a time"),
        ("always[3, 1](speed < 2)", "holds no sample"),
        ("speed < 2", "does not say when it must hold"),
        ("always distance(worker) < 10 implies speed < 2", "needs `(` after `always`"),
        ("always(speed)", "needs a condition, and has a speed"),
        ("always(1 < speed < 2)", "needs `)`"),
        ("always(signal(halt))", "signal of the mission"),
        ("always(energy_left > 1 kJ)", "has no battery"),
        ("always(__import__(os) > 0)", "unknown signal"),
        (&deep, "over 32 levels deep"),
        (&format!("always({long}speed < 2)"), "over 200 operators"),
        (&long.repeat(3), "over 2000 characters"),
    ] {
        assert_refused(&[WORKER, &holds(formula)], said);
    }
    assert_refused(
        &["criteria=[{metric: holds, formula: always(speed < 2), at_least: 1}]"],
        "no limit beside its own",
    );
    assert_refused(&["criteria=[{metric: speed_max, requirement: R1}]"], "has no limit");
}

#[test]
fn a_requirement_with_a_criterion_that_was_never_tested_is_not_met() {
    let run = crate::driven(&[
        "events=[{when: {time: 5 s}, chance: 0.001 %, do: [signal: halt]}]",
        "criteria=[{metric: speed_max, at_most: 30, requirement: R1}, \
         {metric: response, to: halt, expect: stopped, at_most: 2 s, requirement: R1}]",
    ]);
    assert_eq!(run.report.requirements[0].status, scoring::MetricStatus::NotApplicable);
}
