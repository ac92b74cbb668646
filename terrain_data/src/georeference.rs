//! Deciding which CRS a file is in.

use std::path::Path;

use config::{InputError, Located};
use nalgebra::Point2;
use schemars::JsonSchema;
use serde::Deserialize;
use world::{GeoPoint, MapRectangle};

use crate::crs::Crs;
use crate::length_unit::LengthUnit;

/// Coordinates further than this from the origin, in metres, are those of a map projection.
const LOCAL_REACH: f64 = 50e3;

/// The `local_grid` block of a site: how files that have no CRS are laid about its origin.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LocalGrid {
    /// The files' own x and y at the site's origin.
    #[serde(default)]
    pub at_origin: [f64; 2],
    pub unit: Option<LengthUnit>,
}

/// What a site says about where its files are.
#[derive(Clone, Default)]
pub(crate) struct Georeference {
    /// `site.crs`: it replaces the elevation's own, and serves any other file that states none.
    pub crs: Option<Crs>,
    pub origin: Option<GeoPoint>,
    pub local_grid: Option<LocalGrid>,
    /// The longitudes and latitudes round the site, against which files that say too little are checked.
    pub surroundings: Option<MapRectangle>,
}

impl Georeference {
    /// From the keys of a site.
    pub fn new(
        crs: Option<&Located<String>>,
        origin: Option<GeoPoint>,
        local_grid: Option<&Located<LocalGrid>>,
    ) -> Result<Self, InputError> {
        if let Some(grid) = local_grid.filter(|_| origin.is_none() || crs.is_some()) {
            return Err(grid
                .error("a local grid is placed by the site's origin, and has no CRS")
                .help("give `site.origin: {lat, lon}`, and no `site.crs`"));
        }
        let crs = crs.map(Crs::given).transpose()?;
        let mut georeference =
            Self { crs, origin, local_grid: local_grid.map(|grid| grid.value), surroundings: None };
        georeference.surround(origin);
        Ok(georeference)
    }

    /// Takes these places, and half a degree round them, for part of the site's surroundings.
    pub fn surround(&mut self, places: impl IntoIterator<Item = GeoPoint>) {
        let valid = places.into_iter().filter(|place| place.is_valid());
        let area = MapRectangle::around(valid.map(|place| Point2::new(place.lon, place.lat)))
            .map(|area| area.grown(0.5));
        self.surroundings = self.surroundings.into_iter().chain(area).reduce(MapRectangle::union);
    }

    pub fn is_near(&self, place: GeoPoint) -> bool {
        self.surroundings.is_some_and(|area| area.contains(Point2::new(place.lon, place.lat)))
    }

    /// The CRS of a layer's file, whose coordinates span `extent`.
    ///
    /// It is the first of: the one `given` beside the file's name, the one `stated` in the file, the site's,
    /// and a local grid about the site's origin.
    pub fn crs_of(
        &self,
        path: &Path,
        given: Option<&Located<String>>,
        stated: Option<Crs>,
        extent: MapRectangle,
        warnings: &mut Vec<InputError>,
    ) -> Result<Crs, InputError> {
        match given.map(Crs::given).transpose()?.or(stated).or(self.crs.clone()) {
            Some(crs) => Ok(crs),
            None => self.local_crs(path, extent, None, warnings),
        }
    }

    /// The local grid, for a file that has no CRS. `stated_unit` is the metres in its unit, if it says.
    pub fn local_crs(
        &self,
        path: &Path,
        extent: MapRectangle,
        stated_unit: Option<f64>,
        warnings: &mut Vec<InputError>,
    ) -> Result<Crs, InputError> {
        let unstated = format!("{} does not say its CRS", path.display());
        let Some(origin) = self.origin else {
            return Err(InputError::new(unstated).help(
                "give it as `crs: EPSG:CODE`; or, if the file is on a local grid, \
                 give the place of its x = y = 0 as `site.origin: {lat, lon}`",
            ));
        };
        let grid = self.local_grid.unwrap_or_default();
        let unit = grid.unit.map(LengthUnit::metres).or(stated_unit);
        let (at_origin, centre) = (Point2::from(grid.at_origin), extent.centre());
        if (centre - at_origin).norm() * unit.unwrap_or(1.0) > LOCAL_REACH {
            let (x, y) = (centre.x, centre.y);
            return Err(InputError::new(format!("{unstated}, and its x = {x:.0}, y = {y:.0} is far from the origin"))
                .help(format!(
                    "give it as `crs: EPSG:CODE`; or, if the file is on a local grid, \
                     say which of its points is at `site.origin`: `site.local_grid: {{at_origin: [{x:.0}, {y:.0}]}}`"
                )));
        }
        if self.local_grid.is_none() {
            let in_metres = if unit.is_none() { " in metres" } else { "" };
            warnings.push(
                InputError::new(format!(
                    "{unstated}; taken as a local grid{in_metres}, with x = y = 0 at the origin"
                ))
                .help("give its `crs`, or confirm this with `site.local_grid: {at_origin: [0, 0]}`"),
            );
        }
        Crs::local(origin, at_origin, unit.unwrap_or(1.0))
    }
}
