//! A line in a file's own coordinates, and how it is put on the Earth.

use std::path::Path;

use input::{Fault, Place, Placed};
use nalgebra::Point2;
use world::{Area, GeoPoint};

use crate::crs::Crs;
use crate::georeference::Georeference;
use crate::position::on_earth;

/// What a file says that its coordinates are.
#[derive(Clone, Default)]
pub(super) enum Axes {
    /// Longitude and latitude.
    #[default]
    Degrees,
    /// x and y in a CRS.
    Stated(Crs),
    /// x and y, in no CRS.
    Named,
    /// Two numbers, with no word on what they are.
    Unnamed,
}

#[derive(Clone, Default)]
pub(super) struct Line {
    /// Empty if it has none.
    pub name: String,
    pub points: Vec<Placed<Point2<f64>>>,
    pub axes: Axes,
    pub is_logged: bool,
    /// To be shown if this line is the one chosen.
    pub warnings: Vec<Fault>,
}

pub(super) fn point(x: f64, y: f64, place: Place) -> Placed<Point2<f64>> {
    Placed { value: Point2::new(x, y), place }
}

/// Whether points could be longitude and latitude, in either order. In metres they would be no route at all.
pub(super) fn look_like_degrees(points: impl IntoIterator<Item = Point2<f64>>) -> bool {
    const WIDEST: f64 = 2.0;
    Area::around(points).is_some_and(|area| {
        let largest = area.min.coords.abs().sup(&area.max.coords.abs());
        // A line that crosses the 180th meridian spans nearly all longitudes.
        area.size().iter().all(|&size| !(WIDEST..360.0 - WIDEST).contains(&size))
            && largest.min() <= 90.0
            && largest.max() <= 180.0
    })
}

impl Line {
    pub fn new(name: impl Into<String>, points: Vec<Placed<Point2<f64>>>, axes: Axes) -> Self {
        Self { name: name.into(), points, axes, ..Self::default() }
    }

    /// The parts of one feature: each is a line, unless it starts where the one before ends.
    pub fn of_parts(name: &str, parts: Vec<Vec<Placed<Point2<f64>>>>, axes: &Axes) -> Vec<Self> {
        let mut lines: Vec<Self> = Vec::new();
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            match lines
                .last_mut()
                .filter(|line| line.points.last().is_some_and(|end| end.value == part[0].value))
            {
                Some(line) => line.points.extend(part.into_iter().skip(1)),
                None => lines.push(Self::new(name, part, axes.clone())),
            }
        }
        lines
    }

    /// `lines`, or if there are none, a file's loose points joined up.
    pub fn or_joined(mut lines: Vec<Self>, loose: Self, file: &Place) -> Vec<Self> {
        if lines.iter().all(|line| line.points.is_empty()) {
            let warning = file.fault("this file holds points but no line; they are joined in their order");
            lines =
                vec![Self { warnings: vec![warning.help("draw a line, if that is not the order")], ..loose }];
        }
        lines
    }

    /// `given` is the user's CRS for this file.
    pub fn on_earth(
        &self,
        path: &Path,
        given: Option<Crs>,
        site: &Georeference,
        warnings: &mut Vec<Fault>,
    ) -> Result<Vec<Placed<GeoPoint>>, Fault> {
        warnings.extend(self.warnings.iter().cloned());
        let file = Place::file(path);
        let mut points: Vec<_> = self.points.iter().map(|point| point.value).collect();
        let crs = self.crs(path, given, site, warnings)?;
        if matches!(self.axes, Axes::Unnamed) && crs.as_ref().is_none_or(Crs::is_geographic) {
            let can_be_latitude = |axis: usize| points.iter().all(|point| point[axis].abs() <= 90.0);
            if can_be_latitude(0) && can_be_latitude(1) {
                warnings.push(
                    file.fault("nothing says which number is the latitude; the first is taken")
                        .help("name them, as in a header `lat lon` or `lon lat`"),
                );
            }
            if can_be_latitude(0) || !can_be_latitude(1) {
                points.iter_mut().for_each(|point| *point = point.yx());
            }
        }
        let places = match &crs {
            Some(crs) => crs.to_geo(&points),
            None => points.iter().map(|point| GeoPoint { lat: point.y, lon: point.x }).collect(),
        };
        let check = |((value, at), point): ((GeoPoint, &Point2<f64>), &Placed<_>)| {
            let checked = match &crs {
                Some(crs) if !value.is_valid() || crs.is_geographic() && at.x.abs() > 360.0 => {
                    Err(Fault::new(format!("x {}, y {} makes no sense in {}", at.x, at.y, crs.name()))
                        .help("give the right `crs` or --crs"))
                }
                None if at.coords.amax() > 360.0 => on_earth(value).map_err(|fault| {
                    fault.help("degrees are written like 35.1042; for a map grid, give its `crs` or --crs")
                }),
                _ => on_earth(value),
            };
            checked
                .map(|value| Placed { value, place: point.place.clone() })
                .map_err(|fault| fault.or_at(&point.place))
        };
        places.into_iter().zip(&points).zip(&self.points).map(check).collect()
    }

    /// `None` for WGS 84 degrees.
    fn crs(
        &self,
        path: &Path,
        given: Option<Crs>,
        site: &Georeference,
        warnings: &mut Vec<Fault>,
    ) -> Result<Option<Crs>, Fault> {
        let points = || self.points.iter().map(|point| point.value);
        let fits_degrees = points().all(|point| point.coords.amax() <= 360.0);
        let file = Place::file(path);
        match (&self.axes, given) {
            (Axes::Degrees, Some(crs)) if !crs.is_geographic() && fits_degrees => {
                warnings.push(file.fault(format!("this file is in degrees, so {} does not apply", crs.name())).help("give no `crs`"));
                Ok(None)
            }
            (_, Some(crs)) => Ok(Some(crs)),
            (Axes::Degrees, None) => Ok(None),
            (Axes::Stated(crs), None) => Ok(Some(crs.clone())),
            (Axes::Named, None) if look_like_degrees(points()) => {
                warnings.push(file.fault("x and y are taken as WGS 84 longitude and latitude").help("if they are not, give `crs` or --crs"));
                Ok(None)
            }
            (Axes::Unnamed, None) if look_like_degrees(points()) => Ok(None),
            (_, None) if site.crs.is_none() && site.origin.is_none() => Err(file
                .fault("this file does not say its CRS, and its points do not look like those of a route in degrees")
                .help("give --crs EPSG:CODE; in a mission, `route: {file: FILE, crs: EPSG:CODE}`, or `site.origin` for a local grid")),
            (_, None) => {
                let extent = Area::around(points()).expect("a line has points");
                site.crs_of(path, None, None, extent, warnings).map(Some)
            }
        }
    }
}
