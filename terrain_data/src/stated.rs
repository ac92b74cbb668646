//! What a file says of its own coordinates.

use gdal::spatial_ref::SpatialRef;
use world::MapRectangle;

use crate::crs::{self, Crs};
use crate::geokeys::GeoKeys;
use crate::vertical::Datum;

/// The units are in metres.
#[derive(Clone, Default)]
pub(crate) struct DeclaredCrs {
    pub crs: Option<Crs>,
    /// The unit of x and y on a grid that is tied to nothing.
    pub grid_unit: Option<f64>,
    /// Negative if it counts depth.
    pub vertical_unit: Option<f64>,
    pub datum: Option<Datum>,
}

impl DeclaredCrs {
    /// From the CRS that GDAL found for coordinates within `extent`, and the file's keys if it has any.
    ///
    /// Where GDAL's reading cannot be tied to the Earth, an EPSG code or the exact name of a CRS serves.
    pub fn new(found: Option<SpatialRef>, keys: &GeoKeys, extent: MapRectangle) -> Self {
        crate::gis::quietly(|| Self::read(found, keys, extent))
    }

    fn read(found: Option<SpatialRef>, keys: &GeoKeys, extent: MapRectangle) -> Self {
        let by_code = || {
            SpatialRef::from_epsg(found.as_ref()?.authority().ok()?.strip_prefix("EPSG:")?.parse().ok()?).ok()
        };
        let by_name = || {
            let name = found.as_ref()?.name().filter(|name| name.contains(" / "))?;
            crs::definition(&name).filter(|known| known.name() == Some(name))
        };
        let readings: [&dyn Fn() -> Option<SpatialRef>; 4] =
            [&|| found.clone(), &|| keys.coded_crs(), &by_code, &by_name];
        let usable = || readings.iter().filter_map(|reading| Crs::new(reading()?));
        // One that makes no sense of the coordinates is still what the file says, and the error will name it.
        let crs = usable().find(|crs| crs.reaches(extent.centre())).or_else(|| usable().next());
        let of_crs = found.as_ref().and_then(crs::vertical_unit);
        Self {
            crs,
            grid_unit: found.as_ref().filter(|found| found.is_local()).map(SpatialRef::linear_units),
            vertical_unit: keys.vertical_unit().map(|unit| unit.copysign(of_crs.unwrap_or(1.0))).or(of_crs),
            datum: if keys.counts_from_ellipsoid() {
                Datum::ellipsoid()
            } else {
                found.as_ref().and_then(Datum::of)
            },
        }
    }
}
