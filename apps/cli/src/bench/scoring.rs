//! `fieldtrial bench scoring`: how the cost of scoring grows with the points of a logged route.

use std::path::Path;

use nalgebra::{Isometry3, Point2, Vector3};
use record::{EndReason, Event, RecordEntry, RunManifest};
use serde_json::json;
use world::{Motion, Route, Tick};

use super::cpu_timed;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

/// The count of points and the metres between them: three lengths of drive, and the first again with closer points.
const ROUTES: [(usize, f64); 4] = [(1000, 1.5), (10_000, 1.5), (100_000, 1.5), (10_000, 0.15)];
/// The drive is in laps of a circle of this radius, this far outside the route, at this speed.
const RADIUS: f64 = 150.0;
const OFFSET: f64 = 0.3;
const SPEED: f64 = 8.0;
const REPEATS: usize = 5;
const MISSION: &str = "
version: 1
site: {origin: {lat: 0, lon: 0}, generate: {size: [100 m, 100 m]}}
vehicles: {ugv: {model: fed_alpha, driver: waypoint, route: [[0, 0], [20, 0]], speed: 8 m/s}}
time_limit: 6 h
";

pub fn execute(terminal: Terminal) -> CommandResult {
    let mut manifest = missions::parse(MISSION, Path::new("scoring.yaml"))?.manifest();
    let (mut text, mut rows, mut first) =
        ("Scoring a drive along a logged route:".to_owned(), Vec::new(), None);
    for (points, spacing) in ROUTES {
        manifest.tasks[0].route =
            Route::new((0..points).map(|index| on_circle(index as f64 * spacing, RADIUS)));
        let seconds =
            (0..REPEATS).map(|_| score(&manifest, points as f64 * spacing)).fold(f64::INFINITY, f64::min);
        let ratio = seconds / *first.get_or_insert(seconds);
        text += &format!(
            "\n  {points:6} points {spacing:4.2} m apart {:8.1} ms {ratio:6.1} times the first",
            1e3 * seconds
        );
        rows.push(json!({ "points": points, "spacing_m": spacing, "cpu_s": seconds, "ratio": ratio }));
    }
    terminal.result(&json!({ "routes": rows }), text);
    Ok(ExitStatus::Passed)
}

fn on_circle(station: f64, radius: f64) -> Point2<f64> {
    Point2::new(libm::sin(station / RADIUS), -libm::cos(station / RADIUS)) * radius
}

/// The CPU time that it takes to score a drive of this length.
fn score(manifest: &RunManifest, length: f64) -> f64 {
    let state = |tick: Tick| {
        let station = SPEED * tick.seconds();
        let position = on_circle(station, RADIUS + OFFSET).coords.push(0.0);
        let world_from_body = Isometry3::new(position, Vector3::z() * station / RADIUS);
        let motion = Motion { world_from_body, velocity: Vector3::x() * SPEED, ..Motion::default() };
        (tick, RecordEntry::State { vehicle: 0, motion })
    };
    let last = Tick::from_seconds(length / SPEED);
    let end = (
        last,
        RecordEntry::Event(Event::Ended { ending: EndReason::RoutesCompleted, digest: String::new() }),
    );
    let entries: Vec<_> = (0..last.0).step_by(4).map(Tick).map(state).chain([end]).collect();
    cpu_timed(|| scoring::assess_entries(manifest, entries)).1
}
