//! A line in a file's own coordinates, and how it is put on the Earth.

use std::path::Path;

use config::{InputError, InputSummary, SourceLocation};
use nalgebra::Point2;
use world::GeoPoint;

use crate::HeightFrame;
use crate::crs::Crs;
use crate::georeference::Georeference;
use crate::vector::{EarthTransform, Feature, Layer, Vertex, reasons};

#[derive(Clone, Copy)]
pub(super) struct Waypoint {
    pub at: Vertex,
    pub frame: HeightFrame,
    /// In its file, or 0.
    pub line: usize,
    /// It is not a plan's loiter, landing or the like.
    pub is_waypoint: bool,
}

impl Waypoint {
    pub fn of(at: Vertex, feature: &Feature) -> Self {
        Self { at, frame: feature.heights, line: feature.line, is_waypoint: true }
    }
}

#[derive(Clone)]
pub(super) struct FileLine {
    /// Empty if it has none.
    pub name: String,
    pub points: Vec<Waypoint>,
    pub layer: std::rc::Rc<Layer>,
    pub is_logged: bool,
    /// To be shown if this line is the one chosen.
    pub warnings: Vec<InputError>,
}

impl FileLine {
    pub fn new(name: impl Into<String>, points: Vec<Waypoint>, layer: impl Into<std::rc::Rc<Layer>>) -> Self {
        Self { name: name.into(), points, layer: layer.into(), is_logged: false, warnings: Vec::new() }
    }

    pub fn waypoint_count(&self) -> usize {
        self.points.iter().filter(|point| point.is_waypoint).count()
    }

    /// Its points, and whether a satellite receiver logged them. `given` is the user's CRS for this file.
    pub fn on_earth(
        mut self,
        path: &Path,
        given: Option<&Crs>,
        site: &Georeference,
        account: &mut InputSummary,
        warnings: &mut Vec<InputError>,
    ) -> Result<(Vec<(GeoPoint, Waypoint)>, bool), InputError> {
        warnings.append(&mut self.warnings);
        let layer = Layer {
            sample: self.points.iter().map(|point| point.at.xy()).collect(),
            ..(*self.layer).clone()
        };
        let (placement, file) =
            (EarthTransform::of(&layer, path, given, site, warnings)?, SourceLocation::file(path));
        if placement.is_geographic() {
            self.drop_missing_fixes(&file, account)?;
        }
        let places = placement.to_geo(self.points.iter().map(|point| point.at.xy()));
        let check = |(place, point): (GeoPoint, Waypoint)| {
            let checked = placement.check(point.at.xy(), place);
            checked.map(|place| (place, point)).map_err(|error| error.or_at(&file.at_line(point.line, "")))
        };
        let points = places.into_iter().zip(self.points).map(check).collect::<Result<_, _>>()?;
        Ok((points, self.is_logged && placement.is_geographic()))
    }

    /// A receiver writes 0, 0 until it has a fix. In a short list that was typed, it is a waypoint that is missing.
    fn drop_missing_fixes(
        &mut self,
        file: &SourceLocation,
        account: &mut InputSummary,
    ) -> Result<(), InputError> {
        const MOST_TYPED: usize = 20;
        let is_zero = |point: &Waypoint| point.at.xy() == Point2::origin();
        let is_near_zero = |point: &Waypoint| !is_zero(point) && point.at.xy().coords.amax() < 1.0;
        let Some(first) =
            self.points.iter().position(is_zero).filter(|_| !self.points.iter().any(is_near_zero))
        else {
            return Ok(());
        };
        let is_repeated = self.points.get(first + 1).is_some_and(is_zero);
        if !self.is_logged && !is_repeated && self.points.len() <= MOST_TYPED {
            let error = file
                .at_line(self.points[first].line, "")
                .error(format!("point {} is at 0, 0, so it has no position", first + 1));
            return Err(error.help("give it one, or delete it"));
        }
        for (number, _) in (1..).zip(&self.points).filter(|(_, point)| is_zero(point)) {
            account.leave_out(1, reasons::NO_FIX, || Some(format!("point {number} at 0, 0")));
        }
        self.points.retain(|point| !is_zero(point));
        Ok(())
    }
}
