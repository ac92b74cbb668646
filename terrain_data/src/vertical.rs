//! Vertical datums: what a file's heights count from, and how far that is from another datum or from the ellipsoid.

use config::InputError;
use gdal::spatial_ref::{AxisMappingStrategy, CoordTransform, CoordTransformOptions, SpatialRef};
use world::{GeoPoint, VerticalDatum};

use crate::crs::{self, Crs};
use crate::gis;

/// WGS 84 with heights above its ellipsoid.
const ELLIPSOID: &str = "EPSG:4979";
/// The worldwide geoid in PROJ's data. PROJ finds it under its older name, `egm96_15.gtx`, too.
const EGM96: &str = "+proj=pipeline +step +proj=unitconvert +xy_in=deg +xy_out=rad \
    +step +proj=vgridshift +grids=us_nga_egm96_15.tif +multiplier=1 +step +proj=unitconvert +xy_in=rad +xy_out=deg";

#[derive(Clone)]
pub(crate) struct Datum {
    pub name: String,
    pub is_ellipsoid: bool,
    /// A CRS whose heights count from it.
    definition: SpatialRef,
}

impl Datum {
    /// `None` if the CRS does not say.
    pub fn of(definition: &SpatialRef) -> Option<Self> {
        let attribute =
            |path| gis::quietly(|| definition.get_attr_value(path, 0)).ok().flatten().unwrap_or_default();
        let (system, datum) = (attribute("VERT_CS"), attribute("VERT_CS|VERT_DATUM"));
        let is_unknown = |name: &str| name.is_empty() || name.to_lowercase().starts_with("un");
        if [&system, &datum].iter().any(|name| name.to_lowercase().contains("ellipsoid"))
            || !definition.is_compound() && definition.axes_count() == 3
        {
            return Self::ellipsoid();
        }
        let name = [datum, system].into_iter().find(|name| !is_unknown(name))?;
        Some(Self { name, is_ellipsoid: false, definition: definition.clone() })
    }

    pub fn ellipsoid() -> Option<Self> {
        Some(Self {
            name: "the ellipsoid".into(),
            is_ellipsoid: true,
            definition: crs::definition(ELLIPSOID)?,
        })
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let letters = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        letters(&self.name) == letters(&other.name)
    }

    /// How far its zero is above the other's at each place, in metres. `None` unless PROJ has the grids for all.
    pub fn heights_above(&self, other: &Self, places: &[GeoPoint]) -> Option<Vec<f64>> {
        let (from, to) = (Crs::new(self.definition.clone())?, Crs::new(other.definition.clone())?);
        let mut options = CoordTransformOptions::new().ok()?;
        // Where it lacks a grid, PROJ would leave the heights as they are.
        options.set_ballpark_allowed(false).ok()?;
        let points = from.project(places.iter().copied());
        let heights = heights_of_zero(
            [from.definition(), to.definition()],
            &options,
            points.iter().map(|point| (point.x, point.y)),
        )?;
        Some(heights.into_iter().map(|height| height * to.vertical_unit().unwrap_or(1.0)).collect())
    }
}

fn heights_of_zero(
    [from, to]: [&SpatialRef; 2],
    options: &CoordTransformOptions,
    points: impl Iterator<Item = (f64, f64)>,
) -> Option<Vec<f64>> {
    let (mut xs, mut ys): (Vec<f64>, Vec<f64>) = points.unzip();
    let mut heights = vec![0.0; xs.len()];
    gis::quietly(|| {
        CoordTransform::new_with_options(from, to, options)?.transform_coords(&mut xs, &mut ys, &mut heights)
    })
    .ok()?;
    heights.iter().all(|height| height.is_finite()).then_some(heights)
}

fn egm96(place: GeoPoint) -> Option<f64> {
    gis::init();
    let mut degrees = SpatialRef::from_proj4("+proj=longlat +ellps=WGS84").ok()?;
    degrees.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
    let mut options = CoordTransformOptions::new().ok()?;
    options.set_coordinate_operation(EGM96, false).ok()?;
    heights_of_zero([&degrees; 2], &options, [(place.lon, place.lat)].into_iter())?.pop()
}

/// That of a site, whose elevation data state `datum`. The geoid is the user's, or the datum's own, or else EGM96.
pub(crate) fn of_site(
    datum: Option<&Datum>,
    origin: GeoPoint,
    given: Option<f64>,
) -> Result<VerticalDatum, InputError> {
    let own =
        || datum.filter(|datum| !datum.is_ellipsoid)?.heights_above(&Datum::ellipsoid()?, &[origin])?.pop();
    // To the millimetre, so that the last digits of a library change no digest.
    let found = || own().or_else(|| egm96(origin)).map(|height| (height * 1e3).round() / 1e3);
    let geoid_height = given.or_else(found).ok_or_else(|| {
        InputError::new("PROJ has no EGM96 geoid, so heights above the ellipsoid are not known").help(
            "install `proj-data`, or run `projsync --file us_nga_egm96_15`, or give `site.geoid_height`",
        )
    })?;
    Ok(VerticalDatum { geoid_height, is_ellipsoid: datum.is_some_and(|datum| datum.is_ellipsoid) })
}
