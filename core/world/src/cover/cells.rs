//! A map of square cells over the site.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use geo::{Area, LinesIter, Polygon};
use nalgebra::{Point2, Vector2};

use crate::{LANES, MapRectangle};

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

    /// The same for sixteen points, so far east and north of `origin`.
    #[inline(always)]
    pub fn at_offsets<S: Simd>(&self, origin: Point2<f64>, [east, north]: [f32x16<S>; 2]) -> [T; LANES] {
        let mut values = [self.blank; LANES];
        if self.is_blank() {
            return values;
        }
        let (at, per_metre) = ((origin - self.corner) * self.per_metre, self.per_metre as f32);
        let (columns, rows) = (cells_along(at.x, east * per_metre), cells_along(at.y, north * per_metre));
        let is_inside = (columns | rows).simd_ge(0)
            & columns.simd_lt(self.size[0] as i32)
            & rows.simd_lt(self.size[1] as i32);
        let indices = is_inside.select(rows * self.size[0] as i32 + columns, i32x16::splat(east.simd, -1));
        for (value, &index) in values.iter_mut().zip(indices.as_slice()) {
            *value = self.values.get(index as usize).copied().unwrap_or(self.blank);
        }
        values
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

    /// Paints the cells along the outline of a polygon that is so narrow that it may pass between their centres.
    pub fn trace_if_narrow(&mut self, polygon: &Polygon, value: T) {
        let ends = |edge: geo::Line| [edge.start, edge.end].map(|end| Point2::new(end.x, end.y));
        let perimeter: f64 = polygon.lines_iter().map(ends).map(|[from, to]| (to - from).norm()).sum();
        if 2.0 * polygon.unsigned_area() > 1.5 * self.spacing() * perimeter {
            return;
        }
        let (size, corner, per_metre) = (self.size, self.corner, self.per_metre);
        for [from, to] in polygon.lines_iter().map(ends) {
            let steps = ((to - from).norm() * per_metre * 4.0).ceil().max(1.0);
            for at in
                (0..=steps as u32).map(|step| (from.lerp(&to, f64::from(step) / steps) - corner) * per_metre)
            {
                if (0..2).all(|axis| (0.0..size[axis] as f64).contains(&at[axis])) {
                    self.values_mut()[at.y as usize * size[0] + at.x as usize] = value;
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

/// The cells that are so many further on than `start`. Its whole part is kept apart, since `f32` has few digits.
#[inline(always)]
fn cells_along<S: Simd>(start: f64, offsets: f32x16<S>) -> i32x16<S> {
    /// Beyond any grid, and within what every processor converts alike.
    const FURTHEST: f32 = 1e9;
    let whole = start as i32;
    (offsets + (start - f64::from(whole)) as f32).floor().max(-FURTHEST).min(FURTHEST).to_int::<i32x16<S>>()
        + whole
}

#[cfg(test)]
mod tests {
    use geo::Contains;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn sixteen_points_at_once_find_the_same_cells_on_the_grid_and_off_it() {
        let area = MapRectangle::centred(Point2::new(900.0, -40.0), Vector2::new(20.0, 9.0));
        let mut grid = CellGrid::new(area, 0.25, [0.0; 2]);
        grid.paint(|centre| Some([centre.x, centre.y]));
        let offsets: [f32; LANES] = std::array::from_fn(|lane| 1.87 * lane as f32 - 14.01);
        for step in -60..60 {
            let origin = Point2::new(900.0 + 0.3031 * f64::from(step), -40.0 - 0.1713 * f64::from(step));
            let found = fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
                let east = f32x16::from_slice(simd, &offsets);
                grid.at_offsets(origin, [east, east * 0.5])
            });
            assert_eq!(found, offsets.map(|east| grid.at(origin + Vector2::new(east, east * 0.5).cast())));
        }
    }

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
