use std::cell::Cell;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

type Place = [f64; 2];

fn distance(a: Place, b: Place) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

struct Case {
    ends: [Place; 2],
    nodes: Vec<(Place, f64)>,
    range: f64,
}

impl Case {
    /// In a square of 100. Every other case is on a coarse grid, with ties, shared places and gains of nothing.
    fn random(seed: u64, count: usize, most_spare: f64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut number = || match seed % 2 {
            0 => random.random_range(0.0..100.0),
            _ => 25.0 * f64::from(random.random_range(0..5)),
        };
        let nodes = (0..count).map(|_| ([number(), number()], number())).collect();
        let start = [number(), number()];
        let end = if seed.is_multiple_of(3) { start } else { [number(), number()] };
        Self { ends: [start, end], nodes, range: distance(start, end) + random.random_range(0.0..most_spare) }
    }

    fn problem(&self) -> OrienteeringProblem {
        OrienteeringProblem::new(self.ends, &self.nodes, self.range, distance)
    }

    /// Tries every order of every choice of nodes, until it is beyond the range.
    fn exhaustive(&self, at: Place, length: f64, passed: u32) -> f64 {
        if length > self.range {
            return f64::NEG_INFINITY;
        }
        let home = if length + distance(at, self.ends[1]) <= self.range { 0.0 } else { f64::NEG_INFINITY };
        let open = self.nodes.iter().enumerate().filter(|(index, _)| passed & 1 << index == 0);
        let onward = open.map(|(index, &(place, gain))| {
            gain + self.exhaustive(place, length + distance(at, place), passed | 1 << index)
        });
        onward.fold(home, f64::max)
    }

    /// Measures a tour without the problem's help.
    fn checked_gain(&self, tour: &Tour) -> f64 {
        let places = tour.nodes.iter().map(|&node| self.nodes[node].0);
        let path: Vec<_> = [self.ends[0]].into_iter().chain(places).chain([self.ends[1]]).collect();
        let length: f64 = path.windows(2).map(|leg| distance(leg[0], leg[1])).sum();
        assert!(length <= self.range && length == tour.length, "{tour:?}");
        assert!((0..tour.nodes.len()).all(|at| !tour.nodes[..at].contains(&tour.nodes[at])), "{tour:?}");
        tour.nodes.iter().map(|&node| self.nodes[node].1).sum()
    }

    /// With no route from the search to start from.
    fn by_exact_method(&self) -> Tour {
        let problem = self.problem();
        exact::best(&problem, &problem.worthwhile_nodes(), &problem.tour(&[]).unwrap(), &|| true).unwrap()
    }
}

#[test]
fn small_cases_equal_exhaustive_search() {
    for seed in 0..400 {
        let case = Case::random(seed, seed as usize / 2 % 10, 300.0);
        let most = case.exhaustive(case.ends[0], 0.0, 0);
        let (tour, standing) = solve(&case.problem(), &|| true).unwrap();
        assert_eq!(standing, Optimality::Best);
        for tour in [tour, case.by_exact_method()] {
            assert!((case.checked_gain(&tour) - most).abs() < 1e-9, "seed {seed}: {tour:?}, not {most}");
        }
    }
}

#[test]
fn fifteen_nodes_are_exact_with_no_time_at_all() {
    for seed in 0..4 {
        let case = Case { ends: [[0.0; 2], [100.0; 2]], range: 200.0, ..Case::random(2 * seed, 15, 1.0) };
        let (tour, standing) = solve(&case.problem(), &|| false).unwrap();
        assert_eq!(standing, Optimality::Best);
        assert!((case.checked_gain(&tour) - case.exhaustive(case.ends[0], 0.0, 0)).abs() < 1e-9);
    }
}

#[test]
fn the_search_alone_comes_within_a_hundredth_of_the_best() {
    for seed in 0..12 {
        let case = Case::random(seed, 22, 150.0);
        let problem = case.problem();
        let found = search::search(&problem, &problem.worthwhile_nodes(), &|| true);
        assert!(case.checked_gain(&found) >= 0.99 * case.by_exact_method().gain, "seed {seed}");
    }
}

#[test]
fn a_large_case_is_repeatable_and_not_called_best() {
    let case = Case { range: 300.0, ..Case::random(2, 120, 1.0) };
    let (tour, standing) = solve(&case.problem(), &|| true).unwrap();
    assert_eq!((standing, case.checked_gain(&tour)), (Optimality::Good, tour.gain));
    assert_eq!(solve(&case.problem(), &|| true), Some((tour, standing)));
}

#[test]
fn whenever_time_runs_out_the_route_is_in_range_and_says_so() {
    for (seed, questions) in (0..).zip([0, 1, 30, 60, 500, 2000]) {
        let (case, asked) = (Case { range: 400.0, ..Case::random(2 * seed, 300, 1.0) }, Cell::new(0));
        let (tour, standing) =
            solve(&case.problem(), &|| asked.replace(asked.get() + 1) < questions).unwrap();
        assert!(standing == Optimality::Hurried && case.checked_gain(&tour) > 1000.0, "{tour:?}");
    }
}

#[test]
fn a_range_of_just_the_direct_way_takes_what_is_on_it_and_a_shorter_one_has_no_route() {
    let nodes = [([3.0, 0.0], 1.0), ([5.0, 0.1], 9.0)];
    let within =
        |range| solve(&OrienteeringProblem::new([[0.0; 2], [8.0, 0.0]], &nodes, range, distance), &|| true);
    assert_eq!(within(8.0).unwrap().0.nodes, [0]);
    assert_eq!(within(7.99), None);
}
