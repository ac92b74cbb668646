//! What a stack has said of itself. It is shown beside the truth, and never scored.

use nalgebra::{Isometry2, Point2};
use serde::{Deserialize, Serialize};
use world::Tick;

/// A line of a stack's log, or a change in its diagnostics.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogLine {
    /// How serious it is.
    pub level: LogLevel,
    /// The logger, or the part that is diagnosed.
    pub source: String,
    /// The line.
    pub text: String,
}

/// As in ROS 2. Lines for debugging are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum LogLevel {
    Info,
    Warn,
    Error,
    Fatal,
}

impl std::fmt::Display for LogLine {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "[{}] [{}]: {}", format!("{:?}", self.level).to_uppercase(), self.source, self.text)
    }
}

/// The part of a stack's costmap that is round its vehicle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Costmap {
    /// When the stack's message came.
    pub received: Tick,
    /// The outer corner of its first cell, in metres east and north.
    pub corner: [f64; 2],
    /// Of its rows.
    pub yaw: f64,
    /// The side of a cell, in metres.
    pub cell: f64,
    /// The cells in a row.
    pub columns: u32,
    /// Row by row: a cost, and how many cells in a line have it.
    pub runs: Vec<(CellCost, u32)>,
}

/// What a stack makes of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CellCost {
    /// Or outside the map.
    Unknown,
    /// Under 50 %.
    Free,
    /// From 50 to 99 %, as near an obstacle.
    High,
    /// An obstacle.
    Occupied,
}

impl Costmap {
    /// The most cells along each side.
    pub const SIDE: usize = 250;

    /// What gives the cost at any point of the world.
    pub fn lookup(&self) -> impl Fn(Point2<f64>) -> CellCost + use<> {
        let cells = self.runs.iter().flat_map(|&(cost, count)| std::iter::repeat_n(cost, count as usize));
        let cells: Vec<_> = cells.take(Self::SIDE * Self::SIDE).collect();
        let grid_from_world = Isometry2::new(self.corner.into(), self.yaw).inverse();
        let (cell, columns) = (self.cell, f64::from(self.columns));
        move |point| {
            let place = (grid_from_world * point / cell).map(f64::floor);
            let is_inside = (0.0..columns).contains(&place.x) && place.y >= 0.0;
            let cost = cells.get((place.y * columns + place.x) as usize).filter(|_| is_inside);
            cost.copied().unwrap_or(CellCost::Unknown)
        }
    }
}
