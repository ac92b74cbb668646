//! A route that is being worked on, and the changes that can be made to it.

use crate::{OrienteeringProblem, Tour};

/// It may be beyond the range for a while.
#[derive(Clone)]
pub(crate) struct PartialTour<'a> {
    problem: &'a OrienteeringProblem,
    /// From the start to the end.
    path: Vec<usize>,
}

/// Where a node would add least to a route's length.
#[derive(Clone, Copy)]
struct InsertionPoint {
    /// The index in the path of the node that it would follow.
    after: usize,
    detour: f64,
}

impl<'a> PartialTour<'a> {
    pub fn new(problem: &'a OrienteeringProblem, nodes: &[usize]) -> Self {
        Self { problem, path: [&[problem.start()], nodes, &[problem.end()]].concat() }
    }

    pub fn nodes(&self) -> &[usize] {
        &self.path[1..self.path.len() - 1]
    }

    pub fn tour(&self) -> Option<Tour> {
        self.problem.tour(self.nodes())
    }

    fn spare_range(&self) -> f64 {
        self.problem.range
            - self.path.windows(2).map(|leg| self.problem.distance(leg[0], leg[1])).sum::<f64>()
    }

    fn detour(&self, from: usize, by: usize, to: usize) -> f64 {
        let legs = self.problem.distances_from(by);
        legs[from] + legs[to] - self.problem.distance(from, to)
    }

    fn opening(&self, node: usize) -> InsertionPoint {
        let mut best = InsertionPoint { after: 0, detour: f64::INFINITY };
        for (after, leg) in self.path.windows(2).enumerate() {
            let detour = self.detour(leg[0], node, leg[1]);
            if detour < best.detour {
                best = InsertionPoint { after, detour };
            }
        }
        best
    }

    pub fn remove(&mut self, nodes: &[usize]) {
        self.path.retain(|node| !nodes.contains(node));
    }

    /// Takes a node in, whatever the range.
    pub fn force(&mut self, node: usize) {
        if !self.path.contains(&node) {
            self.path.insert(self.opening(node).after + 1, node);
        }
    }

    /// Drops the nodes that gain least for their detour until it is in range; those that are `dear` last.
    pub fn trim(&mut self, dear: &[usize]) {
        while self.spare_range() < 0.0 {
            let waste = |by: &[usize]| {
                (!dear.contains(&by[1]), self.detour(by[0], by[1], by[2]) / self.problem.gain(by[1]))
            };
            let wastes = self.path.windows(3).map(waste).zip(1..);
            let worst = wastes.max_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            let Some((_, index)) = worst else { return };
            self.path.remove(index);
        }
    }

    /// Takes in the node that has most `appeal` for its detour, for as long as one fits.
    pub fn fill(&mut self, nodes: &[usize], mut appeal: impl FnMut(usize) -> f64) {
        let mut is_in = vec![false; self.problem.end() + 1];
        self.path.iter().for_each(|&node| is_in[node] = true);
        let mut spare = self.spare_range();
        let left_out = nodes.iter().filter(|&&node| !is_in[node]).map(|&node| (node, self.opening(node)));
        let fitting = left_out.filter(|(_, opening)| opening.detour <= spare);
        let mut waiting: Vec<_> = fitting.map(|(node, opening)| (node, appeal(node), opening)).collect();
        loop {
            let costs = waiting.iter().map(|(_, appeal, opening)| opening.detour / appeal).enumerate();
            let Some((index, _)) = costs.min_by(|a, b| a.1.total_cmp(&b.1)) else { return };
            let (taken, _, InsertionPoint { after, detour }) = waiting.swap_remove(index);
            self.path.insert(after + 1, taken);
            spare -= detour;
            waiting.retain_mut(|(node, _, opening)| {
                if opening.after == after {
                    *opening = self.opening(*node);
                } else {
                    opening.after += usize::from(opening.after > after);
                    for after in [after, after + 1] {
                        let detour = self.detour(self.path[after], *node, self.path[after + 1]);
                        if detour < opening.detour {
                            *opening = InsertionPoint { after, detour };
                        }
                    }
                }
                opening.detour <= spare
            });
        }
    }

    /// Reverses stretches for as long as that shortens it (2-opt). Only legs that are not in `old` are looked at.
    pub fn two_opt(&mut self, old: &Self) {
        let least_saving = 1e-12 * self.problem.range;
        let mut old_next = vec![usize::MAX; self.problem.end() + 1];
        old.path.windows(2).for_each(|leg| old_next[leg[0]] = leg[1]);
        let mut one = 0;
        while let Some(&[a, b]) = self.path.get(one..one + 2) {
            let [from_a, from_b] = [a, b].map(|node| self.problem.distances_from(node));
            let saves = |(other, leg): &(usize, &[usize])| {
                let saving =
                    from_a[b] + self.problem.distance(leg[0], leg[1]) - from_a[leg[0]] - from_b[leg[1]];
                *other != one && saving > least_saving
            };
            let is_new = old_next[a] != b && old_next[b] != a;
            match is_new.then(|| self.path.windows(2).enumerate().find(saves)).flatten() {
                Some((other, _)) => {
                    self.path[one.min(other) + 1..=one.max(other)].reverse();
                    one = one.min(other);
                }
                None => one += 1,
            }
        }
    }
}
