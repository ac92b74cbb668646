//! The part of an occupancy grid that is near a vehicle.

use messages::nav_msgs::OccupancyGrid;
use nalgebra::{Isometry2, Isometry3, Point2};
use record::{CellCost, Costmap};
use world::{Motion, Tick};

/// In metres: how far a part reaches each way, and how far the vehicle may go before a new one is cut out.
const REACH: f64 = 35.0;
const FURTHEST_MOVE: f64 = 5.0;

#[derive(Clone)]
pub(super) struct PlacedGrid {
    grid: OccupancyGrid,
    world_from_grid: Isometry2<f64>,
    received: Tick,
    /// The middle of the last part.
    shown_round: Option<Point2<f64>>,
}

impl PlacedGrid {
    pub fn new(
        grid: OccupancyGrid,
        world_from_frame: &Isometry3<f64>,
        received: Tick,
    ) -> Result<Self, String> {
        let info = &grid.info;
        let origin =
            Motion { world_from_body: world_from_frame * info.origin.normalised(), ..Motion::default() };
        let [x, y, yaw] = messages::finite([origin.position().x, origin.position().y, origin.yaw()])?;
        if u64::from(info.width) * u64::from(info.height) != grid.data.len() as u64 {
            return Err("its data is not as long as its width times its height".into());
        }
        if !(1e-3..1e3).contains(&info.resolution) {
            return Err("its resolution is not between 1 mm and 1 km".into());
        }
        Ok(Self { grid, world_from_grid: Isometry2::new([x, y].into(), yaw), received, shown_round: None })
    }

    /// `None` if the last part still serves. Cells that are merged take the highest of their costs.
    pub fn part_round(&mut self, centre: Point2<f64>) -> Option<Costmap> {
        if self.shown_round.is_some_and(|last| (last - centre).norm() < FURTHEST_MOVE) {
            return None;
        }
        self.shown_round = Some(centre);
        let OccupancyGrid { info, data, .. } = &self.grid;
        let (resolution, size) =
            (f64::from(info.resolution), [info.width, info.height].map(|it| it as usize));
        let middle = self.world_from_grid.inverse_transform_point(&centre);
        let [columns, rows] = [0, 1].map(|axis| {
            let [first, end] =
                [-REACH, REACH].map(|off| (((middle[axis] + off) / resolution) as usize).min(size[axis]));
            first..end
        });
        let merged = columns.len().max(rows.len()).div_ceil(Costmap::SIDE).max(1);
        let mut runs: Vec<(CellCost, u32)> = Vec::new();
        for row in rows.clone().step_by(merged) {
            for column in columns.clone().step_by(merged) {
                let block = (row..rows.end.min(row + merged))
                    .flat_map(|row| &data[row * size[0]..][column..columns.end.min(column + merged)]);
                let cost = match block.max() {
                    Some(100..) => CellCost::Occupied,
                    Some(50..) => CellCost::High,
                    Some(0..) => CellCost::Free,
                    _ => CellCost::Unknown,
                };
                match runs.last_mut() {
                    Some((last, count)) if *last == cost => *count += 1,
                    _ => runs.push((cost, 1)),
                }
            }
        }
        Some(Costmap {
            received: self.received,
            corner: (self.world_from_grid
                * (Point2::new(columns.start, rows.start).cast::<f64>() * resolution))
                .into(),
            yaw: self.world_from_grid.rotation.angle(),
            cell: resolution * merged as f64,
            columns: columns.len().div_ceil(merged) as u32,
            runs,
        })
    }
}

#[cfg(test)]
mod tests {
    use messages::nav_msgs::MapMetaData;
    use nalgebra::Vector3;

    use super::*;

    #[test]
    fn one_occupied_cell_of_a_fine_turned_grid_is_found_where_it_lies() {
        let origin =
            Isometry3::new(Vector3::new(10.0, -20.0, 0.0), Vector3::z() * std::f64::consts::FRAC_PI_2);
        let info = MapMetaData {
            resolution: 0.05,
            width: 2000,
            height: 1500,
            origin: origin.into(),
            ..Default::default()
        };
        let mut data = vec![0; 2000 * 1500];
        data[400 * 2000 + 1001] = 100;
        let grid = OccupancyGrid { info, data, ..Default::default() };
        let mut placed = PlacedGrid::new(grid, &Isometry3::identity(), Tick(0)).unwrap();
        let cost_at = placed.part_round(Point2::new(0.0, 20.0)).unwrap().lookup();
        assert_eq!(cost_at(Point2::new(-10.025, 30.075)), CellCost::Occupied);
        assert_eq!(
            [[-10.0, 30.5], [-10.5, 30.0], [99.0, 0.0]].map(|it| cost_at(it.into())),
            [CellCost::Free, CellCost::Free, CellCost::Unknown]
        );
        assert!(placed.part_round(Point2::new(1.0, 20.0)).is_none());
        assert!(placed.part_round(Point2::new(500.0, 500.0)).unwrap().runs.is_empty());
    }
}
