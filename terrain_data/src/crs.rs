//! Coordinate reference systems: from a file's coordinates to the Earth and back.

use std::path::Path;
use std::rc::Rc;

use config::{InputError, Located};
use gdal::spatial_ref::{AxisMappingStrategy, CoordTransform, SpatialRef};
use nalgebra::Point2;
use world::GeoPoint;

use crate::gis;

/// A CRS that can be tied to WGS 84. Its x is easting or longitude, whatever its official axis order.
#[derive(Clone)]
pub(crate) struct Crs {
    definition: SpatialRef,
    to_geo: Rc<CoordTransform>,
    from_geo: Rc<CoordTransform>,
}

impl Crs {
    /// From what a user typed: `EPSG:32617`, a bare EPSG code, WKT or a PROJ string.
    pub fn parse(text: &str) -> Result<Self, InputError> {
        definition(text).and_then(Self::new).ok_or_else(|| {
            InputError::new(format!("`{text}` is not a CRS that can be placed on the Earth"))
                .help("give an EPSG code such as `EPSG:32617`, WKT, or a PROJ string")
        })
    }

    /// From the value of a `crs` key.
    pub fn given(text: &Located<String>) -> Result<Self, InputError> {
        Self::parse(text).map_err(|error| error.or_at(&text.place))
    }

    /// A grid with x east and y north, in units of `unit` metres, whose point `at_origin` is at `origin`.
    pub fn local(origin: GeoPoint, at_origin: Point2<f64>, unit: f64) -> Result<Self, InputError> {
        let (GeoPoint { lat, lon }, x, y) = (origin, at_origin.x * unit, at_origin.y * unit);
        // The orthographic projection is the plane that the world itself is laid on.
        Self::parse(&format!(
            "+proj=ortho +lat_0={lat} +lon_0={lon} +x_0={x} +y_0={y} +to_meter={unit} +datum=WGS84"
        ))
    }

    /// `None` unless it is a map projection or longitude and latitude.
    pub fn new(mut definition: SpatialRef) -> Option<Self> {
        if !definition.is_projected() && !definition.is_geographic() {
            return None;
        }
        let mut wgs84 = SpatialRef::from_epsg(4326).ok()?;
        wgs84.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
        definition.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
        let to_geo = gis::quietly(|| CoordTransform::new(&definition, &wgs84)).ok()?.into();
        let from_geo = gis::quietly(|| CoordTransform::new(&wgs84, &definition)).ok()?.into();
        Some(Self { definition, to_geo, from_geo })
    }

    pub fn definition(&self) -> &SpatialRef {
        &self.definition
    }

    pub fn name(&self) -> String {
        self.definition.name().unwrap_or_default()
    }

    pub fn is_geographic(&self) -> bool {
        self.definition.is_geographic()
    }

    /// The metres in a unit of x and y, if they are lengths.
    pub fn horizontal_unit(&self) -> Option<f64> {
        self.definition.is_projected().then(|| self.definition.linear_units())
    }

    /// The metres in a unit of height, if the CRS says. Negative if it counts depth.
    pub fn vertical_unit(&self) -> Option<f64> {
        vertical_unit(&self.definition)
    }

    /// Whether a point of this CRS is somewhere on Earth.
    pub fn reaches(&self, point: Point2<f64>) -> bool {
        self.to_geo(&[point])[0].is_valid() && !(self.is_geographic() && point.x.abs() > 400.0)
    }

    /// Whether a place is within a degree of the area that this CRS was made for.
    pub fn is_meant_for(&self, place: GeoPoint) -> bool {
        gis::quietly(|| self.definition.area_of_use()).is_some_and(|area| {
            (area.west_lon_degree - 1.0..=area.east_lon_degree + 1.0).contains(&place.lon)
                && (area.south_lat_degree - 1.0..=area.north_lat_degree + 1.0).contains(&place.lat)
        })
    }

    /// Checks that a point of a file is on Earth.
    pub fn check_reaches(&self, point: Point2<f64>, file: &Path) -> Result<(), InputError> {
        let message = || format!("the coordinates of {} make no sense in {}", file.display(), self.name());
        self.reaches(point)
            .then_some(())
            .ok_or_else(|| InputError::new(message()).help("give the right `crs` or --crs"))
    }

    /// NaN where the CRS does not reach.
    pub fn to_geo(&self, points: &[Point2<f64>]) -> Vec<GeoPoint> {
        let wrapped =
            |lon: f64| if lon.abs() > 180.0 { (lon + 180.0).rem_euclid(360.0) - 180.0 } else { lon };
        transform(&self.to_geo, points)
            .iter()
            .map(|point| GeoPoint { lat: point.y, lon: wrapped(point.x) })
            .collect()
    }

    /// NaN where the CRS does not reach.
    pub fn project(&self, points: impl IntoIterator<Item = GeoPoint>) -> Vec<Point2<f64>> {
        let points: Vec<_> = points.into_iter().map(|point| Point2::new(point.lon, point.lat)).collect();
        transform(&self.from_geo, &points)
    }
}

/// Any CRS that GDAL knows by this text, even one that is tied to nothing.
pub(crate) fn definition(text: &str) -> Option<SpatialRef> {
    gis::init();
    let text = text.trim();
    let code =
        text.to_lowercase().trim_start_matches("epsg").trim_start_matches([':', '_', ' ', '-']).parse();
    // WKT may cite a web page, and the OGC's own addresses are only names. GDAL would fetch any other.
    let is_safe = text.split_once('[').is_some_and(|(keyword, _)| {
        keyword.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_')
    }) || text.starts_with("http://www.opengis.net/def/crs/")
        || !crate::offline::is_remote(text);
    gis::quietly(|| match code {
        Ok(code) => SpatialRef::from_epsg(code).ok(),
        Err(_) if is_safe && !text.is_empty() => SpatialRef::from_definition(text).ok(),
        Err(_) => None,
    })
}

/// The metres in a unit of height, if a CRS says. Negative if it counts depth.
pub(crate) fn vertical_unit(definition: &SpatialRef) -> Option<f64> {
    let attribute = |path, child| gis::quietly(|| definition.get_attr_value(path, child)).ok().flatten();
    let size: f64 = attribute("VERT_CS|UNIT", 1)?.parse().ok()?;
    Some(if attribute("VERT_CS|AXIS", 1).as_deref() == Some("DOWN") { -size } else { size })
}

/// GDAL fails a batch for one bad point, so a batch that fails is halved until that point stands alone.
fn transform(transformation: &CoordTransform, points: &[Point2<f64>]) -> Vec<Point2<f64>> {
    let (mut xs, mut ys): (Vec<f64>, Vec<f64>) = points.iter().map(|point| (point.x, point.y)).unzip();
    if points.is_empty()
        || gis::quietly(|| transformation.transform_coords(&mut xs, &mut ys, &mut [])).is_ok()
    {
        let finite = |value: f64| if value.is_finite() { value } else { f64::NAN };
        return xs.into_iter().zip(ys).map(|(x, y)| Point2::new(finite(x), finite(y))).collect();
    }
    match points.split_at(points.len() / 2) {
        ([], _) => vec![Point2::new(f64::NAN, f64::NAN)],
        (first, second) => [transform(transformation, first), transform(transformation, second)].concat(),
    }
}
