//! What is asked, and what answers it.

/// Nodes are counted from 0. The start and the end come after them.
pub struct OrienteeringProblem {
    gains: Vec<f64>,
    /// Row by row.
    distances: Vec<f64>,
    pub(crate) range: f64,
}

/// A route that is within the range.
#[derive(Clone, Debug, PartialEq)]
pub struct Tour {
    /// Those between the start and the end, in order.
    pub nodes: Vec<usize>,
    /// The sum of their gains.
    pub gain: f64,
    /// The sum of its legs.
    pub length: f64,
}

impl OrienteeringProblem {
    /// Each node is a place and its gain. `distance` must be the same both ways, and no detour may be shorter.
    pub fn new<Place: Copy>(
        [start, end]: [Place; 2],
        nodes: &[(Place, f64)],
        range: f64,
        distance: impl Fn(Place, Place) -> f64,
    ) -> Self {
        let (places, gains): (Vec<_>, Vec<_>) =
            nodes.iter().copied().chain([(start, 0.0), (end, 0.0)]).unzip();
        let count = places.len();
        let mut distances = vec![0.0; count * count];
        for (from, to) in (0..count).flat_map(|from| (0..from).map(move |to| (from, to))) {
            let distance = distance(places[from], places[to]);
            (distances[from * count + to], distances[to * count + from]) = (distance, distance);
        }
        Self { gains, distances, range }
    }

    pub(crate) fn start(&self) -> usize {
        self.gains.len() - 2
    }

    pub(crate) fn end(&self) -> usize {
        self.gains.len() - 1
    }

    pub(crate) fn gain(&self, node: usize) -> f64 {
        self.gains[node]
    }

    pub(crate) fn distances_from(&self, node: usize) -> &[f64] {
        &self.distances[node * self.gains.len()..][..self.gains.len()]
    }

    pub(crate) fn distance(&self, from: usize, to: usize) -> f64 {
        self.distances[from * self.gains.len() + to]
    }

    /// Those that have a gain, and that some route can take in.
    pub(crate) fn worthwhile_nodes(&self) -> Vec<usize> {
        (0..self.start()).filter(|&node| self.gain(node) > 0.0 && self.tour(&[node]).is_some()).collect()
    }

    /// Every tour is made here and measured afresh, so no rounding in a search can take one beyond the range.
    pub(crate) fn tour(&self, nodes: &[usize]) -> Option<Tour> {
        let (mut last, mut length, mut gain) = (self.start(), 0.0, 0.0);
        for &node in nodes.iter().chain([&self.end()]) {
            (length, gain, last) = (length + self.distance(last, node), gain + self.gain(node), node);
        }
        (length <= self.range).then(|| Tour { nodes: nodes.into(), gain, length })
    }
}

impl Tour {
    /// The same gains, added in another order, differ by less than this share.
    pub(crate) const ROUNDING: f64 = 1e-12;

    /// Of two that gain the same, the shorter is the better.
    pub(crate) fn beats(&self, other: &Self) -> bool {
        match (self.gain - other.gain).abs() <= Self::ROUNDING * other.gain {
            true => self.length < other.length,
            false => self.gain > other.gain,
        }
    }
}
