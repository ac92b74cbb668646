//! What every kind of elevation file needs while it is opened: its CRS, its vertical unit and its place.

use std::path::Path;

use config::InputError;
use world::{GeoPoint, LocalFrame, MapRectangle};

use super::{ElevationFileSpec, Smoothing, feet};
use crate::choice::NameSelection;
use crate::crs::Crs;
use crate::georeference::{Georeference, LocalGrid};
use crate::stated::DeclaredCrs;
use crate::vertical::Datum;
use crate::{LengthUnit, geodesic};

/// How elevation files are to be read.
pub(crate) struct ElevationOptions {
    pub georeference: Georeference,
    /// Overrides what the files say.
    pub vertical_unit: Option<LengthUnit>,
    pub smoothing: Option<Smoothing>,
    /// Outside a mission, a file needs no place on Earth, and its first surface will do.
    pub is_a_look: bool,
}

pub(super) struct ElevationOpenContext<'a> {
    pub keys: &'a ElevationFileSpec,
    pub reading: ElevationOptions,
    pub warnings: &'a mut Vec<InputError>,
    /// A file with no CRS has been put just anywhere.
    pub is_adrift: bool,
    /// That of the file that was placed last, if the user or the file says.
    pub datum: Option<Datum>,
}

impl ElevationOpenContext<'_> {
    /// The index of the chosen one among a file's surfaces or grids.
    pub fn choose(&mut self, names: &[String], kind: &str, path: &Path) -> Result<usize, InputError> {
        let choice =
            NameSelection { name: self.keys.name.as_deref(), settles_for_first: self.reading.is_a_look };
        choice.among(names, kind, path, self.warnings)
    }

    /// The CRS of a file whose coordinates span `extent`: the user's, the file's, or a local grid.
    pub fn crs(
        &mut self,
        path: &Path,
        stated: &DeclaredCrs,
        extent: MapRectangle,
    ) -> Result<Crs, InputError> {
        let given = self.reading.georeference.crs.as_ref().and_then(|crs| Datum::of(crs.definition()));
        self.datum = given.or(stated.datum.clone());
        match (self.reading.georeference.crs.clone(), &stated.crs) {
            (Some(given), Some(own)) => {
                /// In metres: more than datums that are commonly taken for each other differ by.
                const SAME_PLACE: f64 = 5.0;
                let centres = [&given, own].map(|crs| crs.to_geo(&[extent.centre()])[0]);
                if geodesic::length(&centres) > SAME_PLACE {
                    let (path, own, given) = (path.display(), own.name(), given.name());
                    let message = format!(
                        "{path} says that it is in {own}; it is taken to be in {given}, which is elsewhere"
                    );
                    self.warnings
                        .push(InputError::new(message).help("give no `crs` unless the file is wrong"));
                }
                Ok(given)
            }
            (Some(crs), None) => Ok(crs),
            (None, Some(own)) => Ok(own.clone()),
            (None, None) => self.local_crs(path, stated.grid_unit, extent),
        }
    }

    fn local_crs(&mut self, path: &Path, unit: Option<f64>, extent: MapRectangle) -> Result<Crs, InputError> {
        /// No site is this few metres wide, and few files are more degrees.
        const WIDEST_IN_DEGREES: f64 = 10.0;
        let (georeference, centre) = (&mut self.reading.georeference, extent.centre());
        let is_in_degrees =
            extent.size().max() <= WIDEST_IN_DEGREES && centre.x.abs() <= 360.0 && centre.y.abs() <= 90.0;
        if is_in_degrees && unit.is_none() && georeference.local_grid.is_none() {
            return Err(InputError::new(format!(
                "{} does not say its CRS, and looks to be in degrees",
                path.display()
            ))
            .help("if they are WGS 84's, set `site.crs` or --crs to EPSG:4326"));
        }
        if self.reading.is_a_look && !self.is_adrift {
            let in_metres = if unit.is_none() { " in metres" } else { "" };
            let message =
                format!("{} does not say its CRS; taken as a local grid{in_metres}", path.display());
            self.warnings.push(InputError::new(message).help("give --crs EPSG:CODE if it has one"));
            georeference.origin = Some(GeoPoint::default());
            georeference.local_grid = Some(LocalGrid { at_origin: centre.into(), unit: None });
            self.is_adrift = true;
        }
        georeference.local_crs(path, extent, unit, self.warnings)
    }

    /// The metres in a unit of height, if the user or the file says.
    pub fn known_vertical_unit(&self, crs: &Crs, stated: Option<f64>) -> Option<f64> {
        let of_crs = self.reading.georeference.crs.as_ref().and(crs.vertical_unit()).or(stated);
        let given = self.reading.vertical_unit.map(|unit| unit.metres().copysign(of_crs.unwrap_or(1.0)));
        given.or(of_crs)
    }

    /// The same for points, whose three coordinates as a rule share one unit. `height` is a usual one of theirs.
    pub fn vertical_unit_of_points(
        &mut self,
        path: &Path,
        crs: &Crs,
        stated: Option<f64>,
        height: f64,
    ) -> f64 {
        self.known_vertical_unit(crs, stated).unwrap_or_else(|| {
            let of_grid = crs.horizontal_unit().unwrap_or(1.0);
            let unit = feet::only_possible_unit(crs, height).unwrap_or(of_grid);
            if of_grid != 1.0 {
                self.warnings
                    .push(feet::unstated(path, &format!("heights are taken in units of {unit:.4} m")));
            }
            unit
        })
    }
}

/// Where a file of points or triangles lies.
pub(super) struct FileExtent {
    pub crs: Crs,
    pub extent: MapRectangle,
}

impl FileExtent {
    pub fn new(path: &Path, crs: Crs, extent: MapRectangle) -> Result<Self, InputError> {
        crs.check_reaches(extent.centre(), path)?;
        Ok(Self { crs, extent })
    }

    pub fn outline(&self) -> Vec<GeoPoint> {
        self.crs.to_geo(&self.extent.outline(8).collect::<Vec<_>>())
    }

    pub fn covers(&self, point: GeoPoint) -> bool {
        // Its outermost points are on the very edge, and must survive the trip to degrees and back.
        self.extent.grown(1e-5 * self.extent.size().min()).contains(self.crs.project([point])[0])
    }

    pub fn ground_size(&self) -> [f64; 2] {
        geodesic::size(self.extent, |points| self.crs.to_geo(points))
    }

    /// The mean distance, in metres, between so many points if they were spread evenly.
    pub fn spacing_of(&self, points: f64) -> f64 {
        (self.ground_size().iter().product::<f64>() / points).sqrt()
    }

    /// An area of the site in the file's coordinates. `None` if the file has nothing there.
    pub fn under(&self, frame: &LocalFrame, area: MapRectangle) -> Option<MapRectangle> {
        let edge = self.crs.project(area.outline(8).map(|point| frame.to_geo(point)));
        MapRectangle::around(edge.into_iter().filter(|point| !point.x.is_nan()))
            .filter(|under| under.intersection(self.extent).is_some())
    }
}
