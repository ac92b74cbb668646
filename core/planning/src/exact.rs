//! The best route, by dynamic programming over sets of nodes (Held and Karp, 1962).
//!
//! Of the beginnings that have passed the same nodes and stand at the same one, only the shortest matters. One that cannot
//! beat the best route known is dropped, so a short range or a few rich nodes leave little to do.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::{OrienteeringProblem, Tour};

/// Enough for any 18 nodes, which have 18 x 2^17. It bounds time and memory alike on every machine.
const MOST_BEGINNINGS: usize = 2_400_000;

/// The beginning of a route.
#[derive(Clone, Copy)]
struct TourPrefix {
    /// A bit for each of the worthwhile nodes.
    passed: u64,
    length: f64,
    /// The node that it stands at.
    last: u32,
    /// The index of the beginning that is one leg shorter.
    before: u32,
}

/// `None` if there is too much to look through.
pub(crate) fn best(
    problem: &OrienteeringProblem,
    nodes: &[usize],
    known: &Tour,
    has_time: &dyn Fn() -> bool,
) -> Option<Tour> {
    if nodes.len() > u64::BITS as usize {
        return None;
    }
    let (prospects, mut best) = (CandidateNodes::new(problem, nodes), known.clone());
    let mut all = vec![TourPrefix { passed: 0, length: 0.0, last: problem.start() as u32, before: 0 }];
    // Beginnings are taken in order of their number of nodes, so each is at its shortest when its turn comes.
    let (mut index, mut layer_end, mut next_layer) = (0, 0, HashMap::new());
    while let Some(&beginning) = all.get(index) {
        if all.len() > MOST_BEGINNINGS || index % 1024 == 0 && !has_time() {
            return None;
        }
        if index == layer_end {
            layer_end = all.len();
            next_layer.clear();
        }
        let gain = prospects.gained(beginning);
        if gain > best.gain * (1.0 + Tour::ROUNDING) {
            best = problem.tour(&nodes_of(&all, index))?;
        }
        let is_hopeful = gain + prospects.most_to_gain(beginning) > best.gain * (1.0 + Tour::ROUNDING);
        for prospect in prospects.open_to(beginning).take_while(|_| is_hopeful) {
            let longer = TourPrefix {
                passed: beginning.passed | prospect.bit,
                length: beginning.length + problem.distance(beginning.last as usize, prospect.node),
                last: prospect.node as u32,
                before: index as u32,
            };
            match next_layer.entry((longer.passed, longer.last)) {
                Entry::Vacant(free) => {
                    free.insert(all.len());
                    all.push(longer);
                }
                Entry::Occupied(rival) if longer.length < all[*rival.get()].length => {
                    all[*rival.get()] = longer
                }
                Entry::Occupied(_) => {}
            }
        }
        index += 1;
    }
    Some(best)
}

fn nodes_of(all: &[TourPrefix], index: usize) -> Vec<usize> {
    let back = std::iter::successors(Some(index), |&index| Some(all[index].before as usize));
    let mut nodes: Vec<_> =
        back.take_while(|&index| index > 0).map(|index| all[index].last as usize).collect();
    nodes.reverse();
    nodes
}

struct CandidateNode {
    node: usize,
    bit: u64,
    gain: f64,
    /// Half of its two shortest legs: the least that it takes of any route's length.
    cost: f64,
}

/// The nodes, with those that gain most for their cost first.
struct CandidateNodes<'a> {
    problem: &'a OrienteeringProblem,
    all: Vec<CandidateNode>,
}

impl<'a> CandidateNodes<'a> {
    fn new(problem: &'a OrienteeringProblem, nodes: &[usize]) -> Self {
        let prospect = |(index, &node): (usize, &usize)| {
            let others = nodes.iter().copied().filter(|&other| other != node);
            let mut legs: Vec<f64> =
                others.chain([problem.start(), problem.end()]).map(|to| problem.distance(node, to)).collect();
            legs.sort_by(f64::total_cmp);
            CandidateNode { node, bit: 1 << index, gain: problem.gain(node), cost: (legs[0] + legs[1]) / 2.0 }
        };
        let mut all: Vec<_> = nodes.iter().enumerate().map(prospect).collect();
        all.sort_by(|a, b| (a.cost / a.gain).total_cmp(&(b.cost / b.gain)));
        Self { problem, all }
    }

    fn gained(&self, beginning: TourPrefix) -> f64 {
        self.all.iter().filter(|it| beginning.passed & it.bit != 0).map(|it| it.gain).sum()
    }

    /// Those that a beginning can go on to, and still reach the end.
    fn open_to(
        &self,
        TourPrefix { passed, length, last, .. }: TourPrefix,
    ) -> impl Iterator<Item = &CandidateNode> {
        let [onward, home] =
            [last as usize, self.problem.end()].map(|node| self.problem.distances_from(node));
        let range = self.problem.range;
        self.all
            .iter()
            .filter(move |it| passed & it.bit == 0 && length + onward[it.node] + home[it.node] <= range)
    }

    /// No way on gains more than a knapsack of the range that is left, in which a part of a node may be packed.
    fn most_to_gain(&self, beginning: TourPrefix) -> f64 {
        let (mut room, mut gain) = (self.problem.range - beginning.length, 0.0);
        for prospect in self.open_to(beginning) {
            if prospect.cost > room {
                return gain + prospect.gain * room / prospect.cost;
            }
            (room, gain) = (room - prospect.cost, gain + prospect.gain);
        }
        gain
    }
}
