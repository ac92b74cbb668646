//! A good route, by tearing up a part and building it again, over and over (ruin and recreate: Schrimpf and others, 2000).
//!
//! The number of rounds and the seed are fixed, so only the lack of time can change the result.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::partial_tour::PartialTour;
use crate::{OrienteeringProblem, Tour};

/// How many routes are worked on in each heat, and for how many rounds. The best go on to the next.
const HEATS: [(usize, usize); 4] = [(48, 100), (12, 600), (4, 3000), (2, 8000)];
/// With fewer nodes than this there are fewer rounds.
const MANY_NODES: usize = 100;
/// The most nodes that one round tears out or forces in.
const MOST_CHANGED: usize = 24;

struct LocalSearch<'a> {
    problem: &'a OrienteeringProblem,
    nodes: &'a [usize],
    random: ChaCha8Rng,
    has_time: &'a dyn Fn() -> bool,
}

/// The direct way must be in range.
pub(crate) fn search(problem: &OrienteeringProblem, nodes: &[usize], has_time: &dyn Fn() -> bool) -> Tour {
    let direct = problem.tour(&[]).expect("the caller has checked");
    if nodes.is_empty() {
        return direct;
    }
    let mut search = LocalSearch { problem, nodes, random: ChaCha8Rng::seed_from_u64(1), has_time };
    let mut greedy = PartialTour::new(problem, &[]);
    greedy.fill(nodes, |node| problem.gain(node));
    // The others set out for a node of their own, since the richest ground may be far from the direct way.
    let mut field = vec![greedy.tour().unwrap_or(direct.clone())];
    while field.len() < HEATS[0].0 && has_time() {
        let far = PartialTour::new(problem, &[search.any_of(nodes)]);
        field.extend(search.completed(far, &PartialTour::new(problem, &[]), &[]).or(Some(direct.clone())));
    }
    for (count, rounds) in HEATS {
        field.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        field.truncate(count);
        let rounds = rounds * nodes.len().min(MANY_NODES) / MANY_NODES;
        field = field.into_iter().map(|tour| search.improved(tour, rounds)).collect();
    }
    field.into_iter().fold(direct, |best, tour| if tour.beats(&best) { tour } else { best })
}

impl<'a> LocalSearch<'a> {
    /// A worse route is taken if it is not much worse, and ever less so as the rounds go by.
    fn improved(&mut self, mut best: Tour, rounds: usize) -> Tour {
        /// At first, in mean gains of a node.
        const TOLERANCE: f64 = 1.5;
        /// Of the mean gain per metre: range that is saved may pay for a node later.
        const WORTH_OF_RANGE: f64 = 0.5;
        let mut present = best.clone();
        for round in (0..rounds).take_while(|_| (self.has_time)()) {
            let Some(next) = self.changed(&present) else { continue };
            let saved = (present.length - next.length) / self.problem.range;
            let progress = next.gain - present.gain + WORTH_OF_RANGE * saved * best.gain;
            let tolerance =
                TOLERANCE * best.gain / best.nodes.len().max(1) as f64 * (1.0 - round as f64 / rounds as f64);
            if next.beats(&best) {
                best = next.clone();
            }
            if progress >= -tolerance * self.random.random::<f64>() {
                present = next;
            }
        }
        best
    }

    fn changed(&mut self, tour: &Tour) -> Option<Tour> {
        let old = PartialTour::new(self.problem, &tour.nodes);
        let (mut draft, mut dear) = (old.clone(), Vec::new());
        let count = self.random.random_range(1..=(tour.nodes.len() / 2 + 2).min(MOST_CHANGED));
        match self.random.random_range(0..4) {
            0 if !tour.nodes.is_empty() => {
                let stretch = &tour.nodes[self.random.random_range(0..tour.nodes.len())..];
                draft.remove(&stretch[..count.min(stretch.len())]);
            }
            1 if !tour.nodes.is_empty() => draft.remove(&self.nearby_nodes(&tour.nodes, count)),
            2 if !tour.nodes.is_empty() => {
                draft.remove(&(0..count).map(|_| self.any_of(&tour.nodes)).collect::<Vec<_>>());
            }
            _ => {
                dear = self.nearby_nodes(self.nodes, count.div_ceil(3));
                draft.remove(&dear);
                dear.iter().for_each(|&node| draft.force(node));
            }
        }
        self.completed(draft, &old, &dear)
    }

    /// Brings a draft into range, and fills it. Gains are blurred, or what was torn out would go back as it was.
    fn completed(
        &mut self,
        mut draft: PartialTour<'a>,
        old: &PartialTour<'a>,
        dear: &[usize],
    ) -> Option<Tour> {
        draft.two_opt(old);
        draft.trim(dear);
        let (trimmed, blur) = (draft.clone(), self.random.random::<f64>());
        draft.fill(self.nodes, |node| {
            let blurred = self.problem.gain(node) * (1.0 - blur * self.random.random::<f64>());
            blurred * blurred
        });
        draft.two_opt(&trimmed);
        draft.tour()
    }

    fn any_of(&mut self, nodes: &[usize]) -> usize {
        nodes[self.random.random_range(0..nodes.len())]
    }

    /// One of some nodes, and those of them that are nearest to it.
    fn nearby_nodes(&mut self, nodes: &[usize], count: usize) -> Vec<usize> {
        let distances = self.problem.distances_from(self.any_of(nodes));
        let mut nearby_nodes = nodes.to_vec();
        nearby_nodes.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        nearby_nodes.truncate(count);
        nearby_nodes
    }
}
