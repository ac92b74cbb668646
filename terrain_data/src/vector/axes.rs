//! What a layer's coordinates are, and how they are put on the Earth.

use std::path::Path;

use config::{InputError, SourceLocation};
use nalgebra::Point2;
use world::{GeoPoint, MapRectangle};

use super::Layer;
use crate::crs::Crs;
use crate::georeference::Georeference;
use crate::position::on_earth;

/// What a file says that its coordinates are.
#[derive(Clone, Default)]
pub(crate) enum CoordinateAxes {
    /// Longitude and latitude.
    #[default]
    Degrees,
    /// x and y in a CRS.
    Stated(Crs),
    /// x and y, which are lengths unless the user's CRS is in degrees.
    Grid,
    /// x and y, which may be longitude and latitude.
    Named,
    /// Two numbers, with no word on what they are.
    Unnamed,
}

/// Whether points could be longitude and latitude, in either order. In metres they would span next to nothing.
pub(crate) fn look_like_degrees(points: impl IntoIterator<Item = Point2<f64>>) -> bool {
    spans_degrees(points, 2.0)
}

fn spans_degrees(points: impl IntoIterator<Item = Point2<f64>>, widest: f64) -> bool {
    MapRectangle::around(points).is_some_and(|area| {
        let largest = area.min.coords.abs().sup(&area.max.coords.abs());
        // A line that crosses the 180th meridian spans nearly all longitudes.
        area.size().iter().all(|&size| !(widest..360.0 - widest).contains(&size))
            && largest.min() <= 90.0
            && largest.max() <= 180.0
    })
}

fn as_degrees(point: Point2<f64>) -> GeoPoint {
    GeoPoint { lat: point.y, lon: point.x }
}

/// Whether two numbers are a point at the site: in degrees, either way round, or in the CRS that the user gives.
pub(crate) fn is_at_site(point: Point2<f64>, given: Option<&Crs>, site: &Georeference) -> bool {
    let on_grid = |crs: &Crs| {
        let place = crs.to_geo(&[point])[0];
        if site.surroundings.is_some() { site.is_near(place) } else { crs.is_meant_for(place) }
    };
    [point, point.yx()].into_iter().any(|point| site.is_near(as_degrees(point)))
        || given.or(site.crs.as_ref()).filter(|crs| !crs.is_geographic()).is_some_and(on_grid)
}

/// From a layer's coordinates to the Earth.
pub(crate) struct EarthTransform {
    /// `None` for WGS 84 degrees.
    pub crs: Option<Crs>,
    is_latitude_first: bool,
    /// From the unit that the headings state to that of the CRS.
    scale: f64,
}

impl EarthTransform {
    /// `given` is the user's CRS for this file.
    pub fn of(
        layer: &Layer,
        path: &Path,
        given: Option<&Crs>,
        site: &Georeference,
        warnings: &mut Vec<InputError>,
    ) -> Result<Self, InputError> {
        // A receiver with no fix writes 0, 0, which says nothing of the other points.
        let others: Vec<_> =
            layer.sample.iter().copied().filter(|point| *point != Point2::origin()).collect();
        let is_spread = others.iter().any(|point| *point != others[0]);
        let sample = if is_spread { &others } else { &layer.sample };
        let crs = crs_of(layer, sample, path, given, site, warnings)?;
        let is_angular = crs.as_ref().is_none_or(Crs::is_geographic);
        let is_latitude_first = is_angular
            && matches!(layer.axes, CoordinateAxes::Unnamed)
            && is_latitude_first(sample, path, site, warnings)?;
        let ratio =
            layer.unit.zip(crs.as_ref().and_then(Crs::horizontal_unit)).map(|(own, of_crs)| own / of_crs);
        // A heading that says `ft` on a grid in survey feet means those.
        Ok(Self {
            crs,
            is_latitude_first,
            scale: ratio.filter(|ratio| (ratio - 1.0).abs() > 1e-3).unwrap_or(1.0),
        })
    }

    pub fn is_geographic(&self) -> bool {
        self.crs.as_ref().is_none_or(Crs::is_geographic)
    }

    /// Not valid where the coordinates are not.
    pub fn to_geo(&self, points: impl IntoIterator<Item = Point2<f64>>) -> Vec<GeoPoint> {
        let points = points
            .into_iter()
            .map(|point| if self.is_latitude_first { point.yx() } else { point * self.scale });
        let Some(crs) = &self.crs else { return points.map(as_degrees).collect() };
        let is_angular = crs.is_geographic();
        let within_a_turn =
            |point: Point2<f64>| if is_angular && point.x.abs() > 360.0 { point * f64::NAN } else { point };
        crs.to_geo(&points.map(within_a_turn).collect::<Vec<_>>())
    }

    /// The bounds, in the layer's coordinates, of an outline on the Earth. `None` if it has no simple ones.
    pub fn bounds_of(&self, outline: Vec<GeoPoint>) -> Option<MapRectangle> {
        let points = match &self.crs {
            Some(crs) => crs.project(outline),
            None => outline.iter().map(|place| Point2::new(place.lon, place.lat)).collect(),
        };
        let is_simple =
            self.scale == 1.0 && !self.is_latitude_first && points.iter().all(|point| !point.x.is_nan());
        MapRectangle::around(points)
            .filter(|area| is_simple && !(self.is_geographic() && area.size().x > 90.0))
    }

    /// Checks that a point of the file, which came out as `place`, is on the Earth.
    pub fn check(&self, point: Point2<f64>, place: GeoPoint) -> Result<GeoPoint, InputError> {
        match &self.crs {
            Some(crs) if !place.is_valid() => {
                Err(InputError::new(format!("x {}, y {} makes no sense in {}", point.x, point.y, crs.name()))
                    .help("give the right `crs` or --crs"))
            }
            None if point.coords.amax() > 360.0 => on_earth(place).map_err(|error| {
                error.help("degrees are written like 35.1042; for a map grid, give its `crs` or --crs")
            }),
            _ => on_earth(place),
        }
    }
}

fn is_mostly(sample: &[Point2<f64>], is_so: impl Fn(Point2<f64>) -> bool) -> bool {
    !sample.is_empty() && 2 * sample.iter().filter(|point| is_so(**point)).count() >= sample.len()
}

fn is_latitude_first(
    sample: &[Point2<f64>],
    path: &Path,
    site: &Georeference,
    warnings: &mut Vec<InputError>,
) -> Result<bool, InputError> {
    let can_be_latitude = |axis: usize| sample.iter().all(|point| point[axis].abs() <= 90.0);
    let (is_near, file) = (|point| site.is_near(as_degrees(point)), SourceLocation::file(path));
    let other_order = "add `columns: [lon, lat]` beside `file`, or give --columns lon,lat";
    if !can_be_latitude(0) {
        return Ok(!can_be_latitude(1));
    }
    if is_mostly(sample, is_near) && !is_mostly(sample, |point| is_near(point.yx())) {
        let error = file.error("with no header the latitude comes first, but these points are at the site only if it comes second");
        return Err(error.help(other_order));
    }
    if can_be_latitude(1) && site.surroundings.is_none() {
        let warning = file.error("nothing says which number is the latitude; the first is taken");
        warnings.push(warning.help(format!("if it is the second, {other_order}")));
    }
    Ok(true)
}

/// `None` for WGS 84 degrees.
fn crs_of(
    layer: &Layer,
    sample: &[Point2<f64>],
    path: &Path,
    given: Option<&Crs>,
    site: &Georeference,
    warnings: &mut Vec<InputError>,
) -> Result<Option<Crs>, InputError> {
    /// In degrees. No layer or route in metres is as small.
    const SPECK: f64 = 0.1;
    let (file, points) = (SourceLocation::file(path), || sample.iter().copied());
    let is_in_degrees = || match site.surroundings {
        _ if layer.unit.is_some() => false,
        None => look_like_degrees(points()),
        Some(_) => {
            let is_speck = spans_degrees(points(), SPECK) && points().any(|point| point != sample[0]);
            let is_near = |point: Point2<f64>| {
                let is_fine =
                    point.iter().any(|value| ((value * 100.0).round() - value * 100.0).abs() > 1e-6);
                (is_fine || is_speck)
                    && [point, point.yx()].into_iter().any(|point| site.is_near(as_degrees(point)))
            };
            is_speck || is_mostly(sample, is_near)
        }
    };
    match (&layer.axes, given) {
        (CoordinateAxes::Degrees, Some(crs)) if !crs.is_geographic() && !sample.is_empty() && points().all(|point| point.coords.amax() <= 360.0) => {
            warnings.push(file.error(format!("this file is in degrees, so {} does not apply", crs.name())).help("give no `crs`"));
            Ok(None)
        }
        (_, Some(crs)) => Ok(Some(crs.clone())),
        (CoordinateAxes::Degrees, None) => Ok(None),
        (CoordinateAxes::Stated(crs), None) => Ok(Some(crs.clone())),
        (CoordinateAxes::Named | CoordinateAxes::Unnamed, None) if is_in_degrees() => {
            if matches!(layer.axes, CoordinateAxes::Named) && site.surroundings.is_none() {
                warnings.push(file.error("x and y are taken as WGS 84 longitude and latitude").help("if they are not, give `crs` or --crs"));
            }
            Ok(None)
        }
        (CoordinateAxes::Grid, None) if site.crs.is_none() && site.origin.is_none() && look_like_degrees(points()) => Err(file
            .error("this file does not say its CRS, and its x and y are read as lengths")
            .help("if they are degrees, name their columns `lon` and `lat`; otherwise give --crs EPSG:CODE, or in a mission `crs` or `site.origin`")),
        (_, None) if site.crs.is_none() && site.origin.is_none() => Err(file
            .error("this file does not say its CRS, and its points do not look like degrees")
            .help("give --crs EPSG:CODE; in a mission, `crs: EPSG:CODE` beside `file`, or `site.origin` for a local grid")),
        (_, None) => {
            let is_unit_known = site.crs.is_some() || site.local_grid.is_some_and(|grid| grid.unit.is_some());
            if let Some(unit) = layer.drawing_unit.filter(|_| !is_unit_known) {
                let error = file.error(format!("this drawing says that it is in {unit}, and the local grid is in metres"));
                return Err(error.help("give the unit of its coordinates as `site.local_grid: {unit: ft}`, `us-ft` or `m`, or give its `crs`"));
            }
            let extent = MapRectangle::around(points()).unwrap_or(MapRectangle { min: Point2::origin(), max: Point2::origin() });
            site.crs.clone().map_or_else(|| site.local_crs(path, extent, layer.unit, warnings), Ok).map(Some)
        }
    }
}
