//! Scores of tracks whose right answers can be worked out by hand.

use approx::assert_abs_diff_eq;
use nalgebra::Isometry3;
use record::{EndReason, Event};
use tasks::VehicleTask;
use world::{GeoPoint, LocalFrame, Motion, Route};

use super::*;

/// An L of 100 m east and 100 m north.
fn manifest() -> RunManifest {
    let route = vec![[0.0, 0.0], [100.0, 0.0], [100.0, 100.0]].try_into().unwrap();
    RunManifest {
        void: None,
        field_log: None,
        tested: Default::default(),
        mission: "Trial".into(),
        seed: 1,
        origin: LocalFrame::about(GeoPoint { lat: 10.0, lon: 20.0 }),
        time_limit_s: 600.0,
        tasks: vec![VehicleTask {
            vehicle: "ugv".into(),
            route: Some(route),
            stability: 1.0,
            medium: world::Medium::Ground,
            drifts: false,
            body: Default::default(),
            seat: [0.0; 3],
            climb_rate: None,
            is_scripted: false,
            speed: 5.0,
            reach: 3.0,
        }],
        zones: Vec::new(),
        script: Default::default(),
        criteria: Vec::new(),
        aids: Vec::new(),
        warnings: Vec::new(),
        inputs: Vec::new(),
    }
}

/// Stands at the first corner for `idle` samples, then goes through the rest at 0.1 m a tick.
fn track(idle: usize, corners: &[[f64; 2]]) -> Vec<RecordEntry> {
    let path = Route::try_from(corners.to_vec()).ok();
    let driven = path.iter().flat_map(|path| path.stations_every(0.1).map(|station| path.point_at(station)));
    let state = |at: nalgebra::Point2<f64>| RecordEntry::State {
        vehicle: 0,
        motion: Motion { world_from_body: Isometry3::translation(at.x, at.y, 40.0), ..Motion::default() },
    };
    std::iter::repeat_n(corners[0].into(), idle).chain(driven).map(state).collect()
}

fn score(entries: Vec<RecordEntry>, ending: Option<EndReason>) -> Report {
    let end = ending.map(|ending| RecordEntry::Event(Event::Ended { ending, digest: String::new() }));
    assess_entries(&manifest(), (0..).map(Tick).zip(entries.into_iter().chain(end)))
}

fn amount(report: &Report, name: &str) -> Option<f64> {
    report.metrics.iter().find(|metric| metric.name == name).unwrap().value.map(|value| match value {
        MetricValue::Amount(amount) => amount,
        other => panic!("{name} is {other:?}"),
    })
}

#[test]
fn a_track_a_metre_to_one_side_passes_with_that_deviation() {
    let report = score(track(0, &[[0.0, 1.0], [99.0, 1.0], [99.0, 140.0]]), Some(EndReason::RoutesCompleted));
    assert_eq!((report.verdict, report.reasons.len()), (Verdict::Pass, 0));
    assert_abs_diff_eq!(amount(&report, "route_deviation_mean").unwrap(), 1.0, epsilon = 1e-9);
    assert_abs_diff_eq!(amount(&report, "route_deviation_max").unwrap(), 1.0, epsilon = 1e-9);
    let driven = 99.0 + 99.0 - 8_f64.sqrt();
    assert_abs_diff_eq!(
        amount(&report, "route_time").unwrap(),
        driven / 0.1 * Tick::DURATION,
        epsilon = Tick::DURATION
    );
}

#[test]
fn idling_on_the_route_does_not_hide_a_cut_corner() {
    let report = score(track(50_000, &[[0.0, 0.0], [100.0, 100.0]]), Some(EndReason::TimeLimit));
    assert_eq!(report.verdict, Verdict::Fail);
    assert_abs_diff_eq!(amount(&report, "route_deviation_mean").unwrap(), 25.0, epsilon = 0.01);
    assert_abs_diff_eq!(amount(&report, "route_deviation_max").unwrap(), 50.0, epsilon = 0.05);
    assert!(report.reasons[0].starts_with(
        "ugv did not reach waypoint 2 of 3: it had to pass within 3 m, and came no nearer than 70.7 m"
    ));
}

#[test]
fn a_vehicle_that_never_moves_fails_and_has_no_deviation() {
    let report = score(track(100, &[[0.0, 0.0]]), Some(EndReason::TimeLimit));
    assert_eq!(report.verdict, Verdict::Fail);
    assert_eq!(
        ["route_deviation_mean", "route_deviation_max", "route_time"].map(|name| amount(&report, name)),
        [None; 3]
    );
}

#[test]
fn each_incident_fails_a_completed_route() {
    let collision = Event::Collision {
        vehicle: 0,
        other: "a rock".into(),
        actor: None,
        class: None,
        position: [0.0; 3],
        speed: 0.01,
    };
    for (event, said) in [
        (collision, "ugv hit a rock at 0.0 m/s, at 10.0 s, lat 10.000000, lon 20.000000"),
        (Event::Rollover { vehicle: 0 }, "ugv overturned at 10.0 s"),
        (Event::LeftSite { vehicle: 0 }, "ugv went off the terrain at 10.0 s"),
    ] {
        let mut entries = track(0, &[[0.0, 0.0], [100.0, 0.0], [100.0, 100.0]]);
        entries.push(RecordEntry::Event(event));
        let report = score(entries, Some(EndReason::RoutesCompleted));
        assert_eq!(report.verdict, Verdict::Fail);
        assert!(report.reasons[0].starts_with(said), "{:?}", report.reasons);
    }
}

#[test]
fn a_record_with_no_end_is_invalid_however_well_it_went() {
    let report = score(track(0, &[[0.0, 0.0], [100.0, 0.0], [100.0, 100.0]]), None);
    assert_eq!((report.verdict, report.digest), (Verdict::Invalid, None));
    assert!(report.metrics.iter().all(|metric| metric.passed.is_none()));
}

#[test]
fn a_lost_stack_never_scores_a_hundred() {
    let whole = track(0, &[[0.0, 0.0], [100.0, 0.0], [100.0, 100.0]]);
    let report = score(whole, Some(EndReason::StackLost("the stack is gone".into())));
    assert_eq!((report.verdict, report.score), (Verdict::Fail, Some(99.9)));
}

#[test]
fn a_near_miss_does_not_look_like_its_limit() {
    let report = score(track(0, &[[0.0, 0.0], [96.996, 0.0]]), Some(EndReason::TimeLimit));
    assert!(
        report.reasons[0].contains("within 3 m, and came no nearer than 3.004 m"),
        "{:?}",
        report.reasons
    );
    for (value, limit, shown) in
        [(4.16668, 15.0 / 3.6, ["4.16668", "4.16667"]), (10.26, 10.0, ["10.3", "10"])]
    {
        assert_eq!([rounding::beside(value, limit, 1), rounding::limit_beside(value, limit)], shown);
    }
}
