//! Where a ground vehicle can go on a site, how fast, and what limits it. Nothing here is simulated.

mod assessor;
mod limit;
mod objects;
mod underside;
mod unloading;

pub use assessor::MobilityAssessor;
pub use limit::{Limit, Mobility};
use nalgebra::{Point2, Vector2};
use rayon::prelude::*;
use vehicles::GroundModel;
use world::{MapRectangle, Route, World, Zone};

/// The mobility of each cell of a site, in its worst direction.
pub struct MobilityMap {
    /// A whole number of cells.
    pub area: MapRectangle,
    /// The width of a cell.
    pub cell: f64,
    /// The columns and the rows.
    pub size: [usize; 2],
    /// Row by row from the north. `None` where the ground is unknown.
    pub cells: Vec<Option<Mobility>>,
}

impl MobilityMap {
    /// `zones` are those that bind the vehicle.
    pub fn new(model: &GroundModel, world: &World, zones: &[&Zone], cell: f64) -> Self {
        let site = world.ground.base().area();
        let size = site.size().map(|side| ((side / cell) as usize).max(1));
        let area = MapRectangle { max: site.min + size.cast() * cell, ..site };
        let centre = |column: usize, row: usize| {
            Point2::new(area.min.x, area.max.y) + Vector2::new(column as f64 + 0.5, -0.5 - row as f64) * cell
        };
        let rows = (0..size.y).into_par_iter().map_init(
            || {
                let mut assessor = MobilityAssessor::new(model, world, zones);
                assessor.cell = cell;
                assessor
            },
            |assessor, row| {
                (0..size.x).map(|column| assessor.at(centre(column, row), None)).collect::<Vec<_>>()
            },
        );
        Self { area, cell, size: size.into(), cells: rows.flatten_iter().collect() }
    }

    /// That of the cell under a point.
    pub fn at(&self, point: Point2<f64>) -> Option<Mobility> {
        let [column, row] =
            [point.x - self.area.min.x, self.area.max.y - point.y].map(|it| (it / self.cell) as usize);
        (self.area.contains(point) && column < self.size[0] && row < self.size[1])
            .then(|| self.cells[row * self.size[0] + column])?
    }

    /// Of the known ground, the share that each limit has.
    pub fn shares(&self) -> impl Iterator<Item = (Limit, f64)> {
        let mut counts = [0_usize; Limit::ALL.len()];
        self.cells.iter().flatten().for_each(|cell| counts[cell.limit as usize] += 1);
        let known = counts.iter().sum::<usize>().max(1) as f64;
        Limit::ALL.into_iter().zip(counts.map(|count| count as f64 / known))
    }
}

/// The first place on a route that stops a vehicle which drives along it: how far from the start that is, and why.
pub fn first_stop(model: &GroundModel, world: &World, route: &Route) -> Option<(f64, Limit)> {
    const MOST_SAMPLES: f64 = 50e3;
    let mut assessor = MobilityAssessor::new(model, world, &[]);
    route.stations_every((route.length() / MOST_SAMPLES).max(0.5)).find_map(|station| {
        let found = assessor.at(route.point_at(station), Some(route.direction(route.leg_at(station))))?;
        found.limit.is_no_go().then_some((station, found.limit))
    })
}
