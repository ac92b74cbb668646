//! What must hold for any mission, tried on generated ones.

use nalgebra::{Isometry2, Point2, Rotation2, Vector2};
use rand::RngExt;
use world::Route;
use world::objects::ObjectClass;

use super::*;

const SEEDS: std::ops::Range<u64> = 0..8;

/// A winding route, with a no-go zone, a barrel, a speed zone and a place that it may or may not meet.
#[derive(Clone)]
struct Generated {
    route: Vec<Point2<f64>>,
    no_go: [Point2<f64>; 4],
    slow: [Point2<f64>; 4],
    barrel: Point2<f64>,
    place: Point2<f64>,
    keys: String,
    deviation_limit: f64,
}

impl Generated {
    fn new(seed: u64) -> Self {
        let mut random = world::random::stream(seed, "mission");
        let (mut route, mut yaw) = (vec![Point2::origin()], 0.0);
        for _ in 0..4 {
            route.push(
                route[route.len() - 1] + Rotation2::new(yaw) * Vector2::x() * random.random_range(25.0..40.0),
            );
            yaw += random.random_range(-0.9..0.9);
        }
        // Each is clearly on the way or clearly off it, since a graze may fall either way.
        let mut beside = |leg: usize, is_usually_on: bool| {
            let along = (route[leg + 1] - route[leg]).normalize();
            let aside = if random.random_bool(0.75) == is_usually_on { 0.0 } else { 9.0 };
            route[leg] + along * 14.0 + Vector2::new(-along.y, along.x) * aside
        };
        let square = |centre: Point2<f64>| {
            [[-2., -2.], [2., -2.], [2., 2.], [-2., 2.]].map(|it| centre + Vector2::from(it))
        };
        let (slow, place, no_go, barrel) =
            (square(beside(0, true)), beside(1, true), square(beside(2, false)), beside(3, false));
        let keys =
            format!("speed: {}, reach: {}", random.random_range(4.0..7.0), random.random_range(2.0..6.0));
        Self {
            route,
            no_go,
            slow,
            barrel,
            place,
            keys,
            deviation_limit: if seed % 4 == 3 { 0.001 } else { 3.0 },
        }
    }

    fn moved(&self, by: Isometry2<f64>) -> Self {
        let [no_go, slow] = [self.no_go, self.slow].map(|corners| corners.map(|it| by * it));
        let route = self.route.iter().map(|it| by * it).collect();
        Self { route, no_go, slow, barrel: by * self.barrel, place: by * self.place, ..self.clone() }
    }

    fn with_points_every(&self, spacing: f64) -> Self {
        let along = |leg: &[Point2<f64>]| {
            let leg = Route::new(leg.iter().copied()).unwrap();
            leg.stations_every(spacing).map(|station| leg.point_at(station)).collect::<Vec<_>>()
        };
        Self { route: self.route.windows(2).flat_map(along).collect(), ..self.clone() }
    }

    fn scenario(&self) -> Arc<Scenario> {
        let list = |points: &[Point2<f64>]| {
            format!("{:?}", points.iter().map(|it| [it.x, it.y]).collect::<Vec<_>>())
        };
        let [barrel, place] = [self.barrel, self.place].map(|it| format!("{:?}", [it.x, it.y]));
        level(&[
            "site.generate={size: [600, 600]}",
            &format!(
                "vehicles.ugv={{model: fed_alpha, driver: waypoint, {}, route: {}}}",
                self.keys,
                list(&self.route)
            ),
            &format!(
                "site.layers=[no_go: {{from: {{polygon: {}}}}}, speed_zone: {{from: {{polygon: {}}}, limit: 3}}]",
                list(&self.no_go),
                list(&self.slow)
            ),
            &format!("actors={{barrel: {{model: barrel, at: {barrel}}}}}"),
            &format!("places={{post: {place}}}"),
            &format!(
                "criteria=[{{metric: reached, place: post}}, {{metric: route_deviation_max, at_most: {}}}]",
                self.deviation_limit
            ),
            "time_limit=50 s",
        ])
    }
}

fn outcomes(report: &Report) -> Vec<(String, Option<bool>)> {
    report.metrics.iter().map(|metric| (metric.name.clone(), metric.passed)).collect()
}

fn scored(mission: &Arc<Scenario>, record: Vec<(Tick, RecordEntry)>) -> Trial {
    Trial { report: scoring::assess_entries(&mission.manifest(), record.iter().cloned()), record }
}

#[test]
fn turning_or_shifting_a_mission_or_adding_points_to_its_legs_changes_no_verdict() {
    let mut passes = 0;
    for seed in SEEDS {
        let (mission, mut random) = (Generated::new(seed), world::random::stream(seed, "change"));
        let shift = Vector2::from_fn(|_, _| random.random_range(-90.0..90.0));
        let moved = mission.moved(Isometry2::new(shift, random.random_range(0.0..6.3)));
        let dense = mission.with_points_every([0.1, 1.0, 7.0][seed as usize % 3]);
        let [first, moved, dense] = [mission, moved, dense].map(|it| trial(&it.scenario(), |_| {}).report);
        assert_eq!(outcomes(&moved), outcomes(&first), "seed {seed}");
        assert_eq!(outcomes(&dense), outcomes(&first), "seed {seed}");
        passes += usize::from(first.reasons.is_empty());
    }
    assert!((1..SEEDS.count()).contains(&passes), "both verdicts must be tried: {passes}");
}

#[test]
fn a_larger_error_never_gives_a_smaller_figure() {
    for seed in SEEDS {
        let generated = Generated::new(seed);
        let (mission, route) = (generated.scenario(), Route::new(generated.route).unwrap());
        let direction = Rotation2::new(seed as f64) * Vector2::x();
        let figures = [0.0, 0.2, 0.7, 1.5, 3.0, 6.0].map(|error| {
            let state = |station| {
                let at = route.point_at(station) + direction * error;
                let motion = Motion {
                    world_from_body: nalgebra::Isometry3::translation(at.x, at.y, 0.0),
                    ..Motion::default()
                };
                RecordEntry::State { vehicle: 0, motion }
            };
            let run = scored(
                &mission,
                (0..).step_by(4).map(Tick).zip(route.stations_every(0.1).map(state)).collect(),
            );
            ["route_deviation_mean", "route_deviation_max"].map(|name| run.amount(name))
        });
        let grows = |pair: &[[f64; 2]]| (0..2).all(|part| pair[1][part] > pair[0][part]);
        assert!(figures[0][1] < 1e-6 && figures.windows(2).all(grows), "seed {seed}: {figures:?}");
    }
}

#[test]
fn an_added_collision_never_raises_a_score() {
    for seed in SEEDS {
        let (mission, mut random) =
            (Generated::new(seed).scenario(), world::random::stream(seed, "collisions"));
        let mut run = trial(&mission, |_| {});
        for class in [ObjectClass::Rock, ObjectClass::Vehicle, ObjectClass::Person] {
            let (before, index) = (run.report.score, random.random_range(0..run.record.len() - 1));
            let hit = Event::Collision {
                actor: None,
                vehicle: 0,
                other: "it".into(),
                class: Some(class),
                position: [0.0; 3],
                speed: 1.0,
            };
            run.record.insert(index, (run.record[index].0, RecordEntry::Event(hit)));
            run = scored(&mission, run.record);
            assert!(run.report.score <= before && run.report.score < Some(100.0), "seed {seed}");
        }
        assert_eq!(run.report.score, Some(0.0));
    }
}

#[test]
fn standing_still_scores_about_nothing() {
    for seed in SEEDS {
        let generated = Generated::new(seed);
        let mut mission = if seed % 2 == 0 { generated } else { generated.with_points_every(0.1) }.scenario();
        Arc::get_mut(&mut mission).unwrap().time_limit = Tick::from_seconds(8.0);
        let score = trial(&mission, |run| run.command(0, twist(0.0, 0.0))).report.score;
        assert!(score < Some(1.0), "seed {seed}: {score:?}");
    }
}
