//! Finding a way round obstacles: the cheapest line through a lattice that is laid along the path.

use nalgebra::{Point2, Vector2};

use crate::speed_profile::stopping_speed;

/// The lattice: its rows, and the cells from one side to the other of the vehicle's body.
const ROWS: usize = 24;
const CELLS_PER_WIDTH: f64 = 4.0;
/// A row is this many cells long, and a line shifts by at most this many cells in one.
const CELLS_PER_ROW: f64 = 3.5;
const STEEPEST: usize = 2;
/// What a row costs: for each cell from the path, for each cell of shift squared, and for being within the margin.
const ASIDE_COST: f64 = 0.1;
const SHIFT_COST: f64 = 1.0;
const MARGIN_COST: f64 = 30.0;

/// How a driver goes round what its sensors see.
#[derive(Clone, Copy, Debug)]
pub struct AvoidanceSettings {
    /// The room that it tries to leave, in metres. It accepts a third of that.
    pub margin: f64,
    /// How far it may leave its path. With no way round within that, it stops.
    pub detour: f64,
    /// What is lower than this can be driven over.
    pub least_height: f64,
    /// Its speed while it swerves, in rows of the lattice per second.
    pub pace: f64,
}

impl AvoidanceSettings {
    /// Slow enough to follow the line closely.
    pub const USUAL_PACE: f64 = 2.2;
}

/// How far to the left of its path a vehicle is to be, over the stretch ahead.
#[derive(Clone, Debug, Default)]
pub(crate) struct Detour {
    first_station: f64,
    row_length: f64,
    swerving_speed: f64,
    offsets: Vec<f64>,
    /// Where it must have stopped, if there is no way through.
    dead_end: Option<f64>,
}

impl Detour {
    pub fn offset_at(&self, station: f64) -> f64 {
        let Some(last) = self.offsets.len().checked_sub(1) else { return 0.0 };
        let row = ((station - self.first_station) / self.row_length).clamp(0.0, last as f64);
        let before = self.offsets[row as usize];
        before + (self.offsets[(row as usize + 1).min(last)] - before) * row.fract()
    }

    /// Whether it leaves the path anywhere.
    pub fn is_aside(&self) -> bool {
        self.offsets.iter().any(|offset| *offset != 0.0)
    }

    /// Whether there is no way through.
    pub fn is_blocked(&self) -> bool {
        self.dead_end.is_some()
    }

    /// The fastest that it can be driven at a station.
    pub fn speed_at(&self, station: f64) -> f64 {
        let stop = self.dead_end.map_or(f64::INFINITY, |end| stopping_speed(0.0, end - station));
        let shift = self.offsets.windows(2).position(|pair| pair[0] != pair[1]);
        let swerve = shift.map(|row| {
            stopping_speed(self.swerving_speed, self.first_station + row as f64 * self.row_length - station)
        });
        stop.min(swerve.unwrap_or(f64::INFINITY))
    }

    /// The next plan, which starts where this one has the vehicle. `path` gives the point and direction at a station,
    /// and `half_size` is that of the body.
    pub fn replanned(
        &self,
        [station, end]: [f64; 2],
        path: impl Fn(f64) -> (Point2<f64>, Vector2<f64>),
        obstacles: &[Point2<f64>],
        half_size: Vector2<f64>,
        avoidance: &AvoidanceSettings,
    ) -> Self {
        let cell = 2.0 * half_size.y / CELLS_PER_WIDTH;
        let (row_length, middle) = (CELLS_PER_ROW * cell, (avoidance.detour / cell) as usize);
        // Rows stay where they are from plan to plan, so that a line once chosen is still there.
        let first_station = (station / row_length).floor() * row_length;
        let offset = |column: usize| (column as f64 - middle as f64) * cell;
        let start = ((self.offset_at(first_station) / cell).round() + middle as f64) as usize;
        let mut costs = vec![f64::INFINITY; 2 * middle + 1];
        costs[start.min(2 * middle)] = 0.0;
        let (mut origins, mut dead_end): (Vec<Vec<usize>>, _) = (Vec::new(), None);
        for ahead in
            (1..ROWS).map(|row| first_station + row as f64 * row_length).take_while(|ahead| *ahead <= end)
        {
            let (point, direction) = path(ahead);
            let beside = obstacles.iter().map(|obstacle| obstacle - point).filter(|from_path| {
                from_path.dot(&direction).abs() <= half_size.x + row_length + avoidance.margin
            });
            let lefts: Vec<f64> = beside.map(|from_path| direction.perp(&from_path)).collect();
            let step = |column: usize| {
                let room =
                    lefts.iter().map(|left| (left - offset(column)).abs()).fold(f64::INFINITY, f64::min)
                        - half_size.y;
                let own = match room / avoidance.margin {
                    ..0.33 => f64::INFINITY,
                    share => {
                        MARGIN_COST * (1.0 - share).max(0.0) + ASIDE_COST * column.abs_diff(middle) as f64
                    }
                };
                let from = column.saturating_sub(STEEPEST)..=(column + STEEPEST).min(2 * middle);
                let through = |from: usize| {
                    (own + costs[from] + SHIFT_COST * from.abs_diff(column).pow(2) as f64, from)
                };
                from.map(through).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f64::INFINITY, column))
            };
            let (next, from): (Vec<f64>, Vec<usize>) = (0..costs.len()).map(step).unzip();
            if next.iter().all(|cost| cost.is_infinite()) {
                dead_end = Some(ahead - 2.0 * row_length);
                break;
            }
            costs = next;
            origins.push(from);
        }
        // The way back to the path is counted too, or it would always be put off.
        let total = |column: &usize| costs[*column] + SHIFT_COST * column.abs_diff(middle) as f64;
        let mut column = (0..costs.len()).min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(middle);
        let mut offsets = vec![offset(column)];
        for from in origins.iter().rev() {
            column = from[column];
            offsets.push(offset(column));
        }
        offsets.reverse();
        Self { first_station, row_length, swerving_speed: avoidance.pace * row_length, offsets, dead_end }
    }
}
