//! The route that collects most risk within a range.

use config::InputError;
use planning::{Optimality, OrienteeringProblem};
use serde::Serialize;
use world::GeoPoint;

use crate::geodesic;
use crate::risk::{RiskCell, RiskMap};

/// What a route is planned for.
#[derive(Clone, Debug)]
pub struct PatrolRequest {
    /// The risk.
    pub map: RiskMap,
    /// The start and the end, which may be the same.
    pub ends: [GeoPoint; 2],
    /// The most that the route may measure, in metres on the ellipsoid.
    pub range: f64,
    /// How many of the riskiest cells within range it chooses among.
    pub nodes: usize,
}

/// A planned route.
#[derive(Clone, Debug, Serialize)]
pub struct PlannedRoute {
    /// From the start to the end.
    pub points: Vec<GeoPoint>,
    /// On the ellipsoid.
    pub length_m: f64,
    /// The sum over the nodes that it takes in.
    pub risk: f64,
    /// Whether no route among the nodes collects more.
    pub proven_best: bool,
    /// Whether time ran out, so that another try may give another route.
    pub timed_out: bool,
    /// The true width and height of a cell.
    pub cell_m: [f64; 2],
    /// The cells that it was chosen among, the riskiest first.
    pub nodes: Vec<RiskCell>,
    /// The indices of those that it takes in, in its order.
    pub visited: Vec<usize>,
}

impl PatrolRequest {
    /// In metres.
    pub const RANGES: std::ops::RangeInclusive<f64> = 1.0..=5e6;
    /// Of a cell's side, in metres.
    pub const CELLS: std::ops::RangeInclusive<f64> = 0.1..=1e6;
    /// Of nodes.
    pub const USUAL_NODES: usize = 200;
    const MOST_NODES: usize = 1000;

    /// `as_written` says where a point will be once it is rounded for writing, so that the written route is the one that
    /// is measured; or that the route may not go there.
    pub fn plan(
        &self,
        as_written: impl Fn(GeoPoint) -> Option<GeoPoint>,
        has_time: &dyn Fn() -> bool,
        warnings: &mut Vec<InputError>,
    ) -> Result<PlannedRoute, InputError> {
        let [Some(start), Some(end)] = self.ends.map(&as_written) else {
            return Err(InputError::new("the start or the end is off the site, or at its edge")
                .help("choose both further in"));
        };
        if !(1..=Self::MOST_NODES).contains(&self.nodes) {
            return Err(InputError::new(format!("a route cannot be chosen among {} nodes", self.nodes))
                .help(format!("give 1 to {}", Self::MOST_NODES)));
        }
        let out_of_range = || {
            let (range, direct) = (self.range, geodesic::length(&[start, end]));
            InputError::new(format!("the end is {direct:.1} m from the start, beyond the range of {range} m"))
                .help("raise the range, or check both places; latitude comes first")
        };
        if geodesic::length(&[start, end]) > self.range {
            return Err(out_of_range());
        }

        // No route goes further than half the range from halfway between its ends.
        let (cells, cell_m) = self.map.cells(geodesic::halfway(start, end), self.range / 2.0, warnings)?;
        let written =
            cells.into_iter().filter_map(|cell| Some(RiskCell { place: as_written(cell.place)?, ..cell }));
        let nodes = self.riskiest(written, [start, end])?;
        let gains: Vec<_> = nodes.iter().map(|cell| (cell.place, cell.risk)).collect();
        let problem = OrienteeringProblem::new([start, end], &gains, self.range, |from, to| {
            geodesic::length(&[from, to])
        });
        let (tour, standing) = planning::solve(&problem, has_time).ok_or_else(out_of_range)?;

        let mut points: Vec<_> = [start]
            .into_iter()
            .chain(tour.nodes.iter().map(|&node| nodes[node].place))
            .chain([end])
            .collect();
        points.dedup();
        Ok(PlannedRoute {
            points,
            length_m: tour.length,
            risk: tour.gain,
            proven_best: standing == Optimality::Best,
            timed_out: standing == Optimality::Hurried,
            cell_m,
            nodes,
            visited: tour.nodes,
        })
    }

    /// A map of a few classes has many ties, and of those the cells nearest to the direct way are taken.
    fn riskiest(
        &self,
        cells: impl Iterator<Item = RiskCell>,
        [start, end]: [GeoPoint; 2],
    ) -> Result<Vec<RiskCell>, InputError> {
        let ways = cells.map(|cell| (cell, geodesic::length(&[start, cell.place, end])));
        let mut in_range: Vec<_> = ways.filter(|(_, way)| *way <= self.range).collect();
        if in_range.is_empty() {
            return Err(InputError::new(format!("{} has no risk within range", self.map.file.display()))
                .help("raise the range, make the cells smaller, or check the band"));
        }
        in_range.sort_by(|(a, by_a), (b, by_b)| b.risk.total_cmp(&a.risk).then(by_a.total_cmp(by_b)));
        Ok(in_range.into_iter().take(self.nodes).map(|(cell, _)| cell).collect())
    }
}

impl PlannedRoute {
    /// What it achieves, and how sure that is, in two sentences.
    pub fn summary(&self) -> String {
        let all: f64 = self.nodes.iter().map(|cell| cell.risk).sum();
        let standing = match (self.proven_best, self.timed_out) {
            (true, _) => "No route among them collects more.",
            (false, false) => "It is not proven best.",
            (false, true) => "It is not proven best, and time ran out: another try may differ.",
        };
        format!(
            "The route is {:.1} m long, and takes in {} of {} cells of {:.0} x {:.0} m, with {:.1} % of their risk. {standing}",
            self.length_m,
            self.visited.len(),
            self.nodes.len(),
            self.cell_m[0],
            self.cell_m[1],
            100.0 * self.risk / all,
        )
    }
}
