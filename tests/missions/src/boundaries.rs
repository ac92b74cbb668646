//! What happens exactly at a limit, or exactly as a phase begins or ends.

use super::*;

#[test]
fn a_time_that_meets_its_limit_passes_and_one_just_over_does_not_look_like_it() {
    // In floating point, 2.2 - 1.2 is more than 1.
    let timed = |end: &str| {
        let phases =
            format!("phases=[{{name: a, until: {{time: 1.2}}}}, {{name: b, until: {{time: {end}}}}}]");
        trial(
            &level(&[&phases, "criteria=[{name: Quick, metric: phase_time, during: b, at_most: 1 s}]"]),
            |_| {},
        )
    };
    assert_eq!((timed("2.2").amount("Quick"), timed("2.2").metric("Quick").passed), (1.0, Some(true)));
    timed("2.22").assert_fails("Quick", "took 1.02 s over the phase");
    timed("2.5").assert_fails("Quick", "took 1.3 s over the phase");
}

#[test]
fn what_ends_a_phase_was_done_during_it() {
    // Most of these edges are crossed between two samples.
    for edge in [20.0, 20.04, 20.08, 20.12] {
        let mission = level(&[
            &format!("zones={{yard: {{rectangle: [[{edge}, -5], [30, 5]]}}}}"),
            "phases=[{name: in, until: {entered: {vehicles: ugv, zone: yard}}},
                     {name: out, until: {left: {vehicles: ugv, zone: yard}}}, {name: away, until: {time: 9 s}}]",
            "criteria=[{name: In, metric: entered, zone: yard, during: in},
                       {name: Out, metric: left, zone: yard, during: out},
                       {name: Back, metric: entered, zone: yard, during: away}]",
        ]);
        let run = trial(&mission, |_| {});
        assert_eq!(["In", "Out", "Back"].map(|name| run.metric(name).passed), [true, true, false].map(Some));
    }
}

#[test]
fn standing_already_is_no_response_to_a_signal_that_opens_the_phase() {
    let mission = level(&[
        "vehicles.ugv.driver=ros",
        "phases=[{name: a, until: {time: 2}}, {name: b, do: [signal: halt], until: {time: 5}}]",
        "criteria=[{name: Halts, metric: response, to: halt, expect: stopped, during: b, at_most: 2 s}]",
    ]);
    trial(&mission, |_| {}).assert_fails("Halts", "did not wait for the signal");
}

#[test]
fn a_run_that_ends_as_the_vehicle_stops_says_that_it_had_not_stood_for_long_enough() {
    let mission = level(&[
        "phases=[{name: go, until: {time: 3}}, {name: halt, do: [wait: ugv], until: {stopped: ugv}}]",
        "criteria=[{name: Stands, metric: stopped, during: halt}]",
    ]);
    trial(&mission, |_| {}).assert_fails("Stands", "for 1 s before its phase or the run ended");
}

#[test]
fn an_allowance_for_one_vehicle_replaces_the_standing_criterion_for_that_one() {
    let mission = level(&[
        "vehicles.other={model: fed_alpha, driver: nobody, speed: 1, at: [0, 30]}",
        "actors={drum: {model: barrel, at: [50, 50]}}",
        "criteria=[{metric: identified, actor: drum}, {name: Few, metric: false_reports, vehicles: ugv, at_most: 1}]",
        "time_limit=1 s",
    ]);
    for (reporter, is_excused) in [(0, true), (1, false)] {
        let run = trial(&mission, |run| {
            if run.tick() == Tick(0) {
                run.command(reporter, Command::Report(world::objects::ObjectClass::Person, [9.0, 9.0]));
            }
        });
        assert_eq!(run.metric("false_reports").passed, Some(is_excused));
    }
}
