//! A map of square cells over the site.

use std::sync::Arc;

use geo::{LinesIter, Polygon};
use nalgebra::{Point2, Vector2};

use crate::MapRectangle;

/// A value for each cell of an area. It takes no memory until it is painted.
#[derive(Clone, Debug)]
pub struct CellGrid<T> {
    corner: Point2<f64>,
    per_metre: f64,
    size: [usize; 2],
    /// The value outside the area, and wherever nothing has been painted.
    blank: T,
    /// Row by row from the south.
    values: Arc<Vec<T>>,
}

impl<T: Copy> CellGrid<T> {
    /// Blank cells over at least `area`. One has its corner at the origin, so the area does not shift them.
    pub fn new(area: MapRectangle, spacing: f64, blank: T) -> Self {
        let corner = area.min.map(|edge| (edge / spacing).floor() * spacing);
        let size = (area.max - corner).map(|side| (side / spacing) as usize + 1).into();
        Self { corner, per_metre: 1.0 / spacing, size, blank, values: Arc::default() }
    }

    /// The width of a cell.
    pub fn spacing(&self) -> f64 {
        1.0 / self.per_metre
    }

    /// Whether nothing has been painted.
    pub fn is_blank(&self) -> bool {
        self.values.is_empty()
    }

    /// The value of the cell under a point.
    #[inline]
    pub fn at(&self, point: Point2<f64>) -> T {
        let at = (point - self.corner) * self.per_metre;
        let is_inside =
            at.x >= 0.0 && at.y >= 0.0 && at.x < self.size[0] as f64 && at.y < self.size[1] as f64;
        if is_inside { self.get(at.x as u32 as usize, at.y as u32 as usize) } else { self.blank }
    }

    /// The four cells round a point (south-west, south-east, north-west, north-east), and how far it is between them.
    #[inline]
    pub fn around(&self, point: Point2<f64>) -> ([T; 4], Vector2<f32>) {
        let at = ((point - self.corner) * self.per_metre).add_scalar(-0.5);
        let [west, south] = [0, 1].map(|axis| (at[axis] as u32 as usize).min(self.size[axis] - 1));
        let (east, north) = ((west + 1).min(self.size[0] - 1), (south + 1).min(self.size[1] - 1));
        let values =
            [self.get(west, south), self.get(east, south), self.get(west, north), self.get(east, north)];
        (values, (at - Vector2::new(west, south).cast()).map(|share: f64| share.clamp(0.0, 1.0) as f32))
    }

    #[inline]
    fn get(&self, column: usize, row: usize) -> T {
        self.values.get(row * self.size[0] + column).copied().unwrap_or(self.blank)
    }

    /// Paints each cell for whose centre there is a value.
    pub fn paint(&mut self, value: impl Fn(Point2<f64>) -> Option<T>) {
        let (corner, spacing, columns) = (self.corner, self.spacing(), self.size[0]);
        for (row, cells) in self.values_mut().chunks_mut(columns).enumerate() {
            for (column, cell) in cells.iter_mut().enumerate() {
                let centre = corner + Vector2::new(column as f64 + 0.5, row as f64 + 0.5) * spacing;
                *cell = value(centre).unwrap_or(*cell);
            }
        }
    }

    /// Paints the cells whose centres are inside a polygon, at a cost of its outline plus those cells.
    pub fn fill(&mut self, polygon: &Polygon, value: T) {
        self.fill_where(polygon, value, |_| true);
    }

    /// The same for those of them whose centres pass a test.
    pub fn fill_where(&mut self, polygon: &Polygon, value: T, is_wanted: impl Fn(Point2<f64>) -> bool) {
        let ([columns, rows], corner, per_metre) = (self.size, self.corner, self.per_metre);
        let in_cells =
            |point: geo::Coord| ((Point2::new(point.x, point.y) - corner) * per_metre).add_scalar(-0.5);
        // A hole may reach out of its outline.
        let Some(first_row) = polygon.lines_iter().map(|edge| in_cells(edge.start).y.ceil() as usize).min()
        else {
            return;
        };
        let mut crossings: Vec<Vec<f64>> = Vec::new();
        for (from, to) in polygon.lines_iter().map(|edge| (in_cells(edge.start), in_cells(edge.end))) {
            for row in from.y.min(to.y).ceil() as usize..(from.y.max(to.y).ceil() as usize).min(rows) {
                crossings.resize(crossings.len().max(row - first_row + 1), Vec::new());
                crossings[row - first_row]
                    .push(from.x + (to.x - from.x) * (row as f64 - from.y) / (to.y - from.y));
            }
        }
        for (row, mut crossings) in (first_row..).zip(crossings) {
            crossings.sort_by(f64::total_cmp);
            for span in crossings.chunks_exact(2) {
                let [west, east] = [span[0], span[1]].map(|x| (x.ceil() as usize).min(columns));
                for (cell, column) in self.values_mut()[row * columns..][west..east].iter_mut().zip(west..) {
                    if is_wanted(corner + Vector2::new(column as f64 + 0.5, row as f64 + 0.5) / per_metre) {
                        *cell = value;
                    }
                }
            }
        }
    }

    fn values_mut(&mut self) -> &mut [T] {
        let values = Arc::make_mut(&mut self.values);
        values.resize(self.size[0] * self.size[1], self.blank);
        values
    }
}

#[cfg(test)]
mod tests {
    use geo::Contains;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 50, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn filling_agrees_with_testing_each_centre(corners in prop::array::uniform3((-15.0..15.0, -15.0..15.0))) {
            let middle = corners.iter().fold((0.0, 0.0), |sum, corner| (sum.0 + corner.0 / 3.0, sum.1 + corner.1 / 3.0));
            let hole = corners.map(|(x, y): (f64, f64)| ((x + middle.0) / 2.0, (y + middle.1) / 2.0));
            let polygon = Polygon::new(corners.to_vec().into(), vec![hole.to_vec().into()]);
            let mut filled = CellGrid::new(MapRectangle::centred(Point2::origin(), Vector2::repeat(20.0)), 0.7, false);
            let mut tested = filled.clone();
            filled.fill(&polygon, true);
            tested.paint(|centre| Some(polygon.contains(&geo::Point::new(centre.x, centre.y))));
            prop_assert_eq!(filled.values_mut(), tested.values_mut());
        }
    }
}
