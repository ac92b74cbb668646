//! Ground that is given as a grey image.

use config::{InputError, xml};
use nalgebra::{Point2, Vector2};
use roxmltree::Node;
use serde::{Deserialize, Serialize};
use world::MapRectangle;

use super::resources::Resources;
use super::{Source, numbers};
use crate::{datasets, gis};

const MOST_PIXELS: usize = 4097 * 4097;

#[derive(Serialize, Deserialize)]
pub(crate) struct HeightMap {
    centre: [f64; 2],
    size: [f64; 2],
    columns: usize,
    /// Row by row from the north. The outermost pixels lie on the edge.
    heights: Vec<f32>,
}

impl HeightMap {
    /// `None` if its file is no plain image. As in Gazebo, its brightest pixel has the full height.
    ///
    /// Gazebo's physics places it by its `pose`, and Gazebo Classic by its `pos`. Files that give both mean one place.
    pub(super) fn read(
        source: Source,
        node: Node,
        pose: &nalgebra::Isometry3<f64>,
        resources: &Resources,
    ) -> Result<Option<Self>, InputError> {
        let at_node = |error: InputError| error.or_at(&source.file.place(node));
        let uri = xml::child(node, "uri").map(xml::text).unwrap_or_default();
        let path = resources.file(&uri, source.path).map_err(at_node)?;
        if !["png", "jpg", "jpeg"].contains(&gis::extension(&path).as_str()) {
            return Ok(None);
        }
        let [width, depth, height] = numbers(source, node, "size", [1.0; 3])?;
        if pose.rotation.angle() > 1e-3 {
            let error = InputError::new("a height map cannot be turned");
            return Err(at_node(error.help("turn its picture, and take the angles out of its poses")));
        }
        let [x, y, z] = match <[f64; 3]>::from(pose.translation.vector) {
            [0.0, 0.0, 0.0] => numbers(source, node, "pos", [0.0; 3])?,
            place => place,
        };
        let image = datasets::open_raster(&path)?;
        let (columns, rows) = image.raster_size();
        if columns.min(rows) < 2 || columns * rows > MOST_PIXELS || width.min(depth) < 0.1 || height < 0.0 {
            let error = InputError::new(format!(
                "this height map has {columns} x {rows} pixels on {width} x {depth} x {height} m"
            ));
            return Err(at_node(error.help("give it from 2 to 4097 pixels a side, and a positive `size`")));
        }
        let unreadable = |error| gis::unreadable(&path, &error);
        let band = image.rasterband(1).map_err(unreadable)?;
        let (_, mut greys) = band.read_band_as::<f32>().map_err(unreadable)?.into_shape_and_vec();
        if let Some(palette) = band.color_table() {
            let grey =
                |index: f32| palette.entry_as_rgb(index as usize).map_or(0.0, |colour| colour.r.into());
            greys.iter_mut().for_each(|index| *index = grey(*index));
        }
        let brightest = greys.iter().copied().fold(1.0, f32::max);
        let heights = greys.iter().map(|grey| z as f32 + height as f32 * grey / brightest).collect();
        Ok(Some(Self { centre: [x, y], size: [width, depth], columns, heights }))
    }

    pub fn area(&self) -> MapRectangle {
        MapRectangle::centred(self.centre.into(), self.size.into())
    }

    /// Between two pixels, along x and along y.
    pub fn spacing(&self) -> Vector2<f64> {
        let counts = Vector2::new(self.columns, self.heights.len() / self.columns);
        Vector2::from(self.size).component_div(&counts.map(|count| (count - 1) as f64))
    }

    /// Beyond its edge, that of the edge.
    pub fn height_at(&self, point: Point2<f64>) -> f64 {
        let (area, rows) = (self.area(), self.heights.len() / self.columns);
        let at = Vector2::new(point.x - area.min.x, area.max.y - point.y).component_div(&self.spacing());
        let split = |at: f64, count: usize| {
            let first = (at.max(0.0) as usize).min(count - 2);
            (first, (at - first as f64).clamp(0.0, 1.0))
        };
        let ((column, across), (row, down)) = (split(at.x, self.columns), split(at.y, rows));
        let in_row = |row: usize| {
            let [west, east] = [0, 1].map(|step| f64::from(self.heights[row * self.columns + column + step]));
            west + (east - west) * across
        };
        in_row(row) + (in_row(row + 1) - in_row(row)) * down
    }
}
