//! A place on the map as users write it.

use config::{InputError, Located, quantity};
use schemars::JsonSchema;
use serde::Deserialize;
use world::{GeoPoint, LocalFrame};

quantity!(pub Coordinate: LENGTH, -50e3..=50e3);

/// `{lat, lon}` in degrees, or `{x, y}` east and north of the site's origin.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the names say it all")]
#[schemars(extend("aliases" = {"latitude": "lat", "longitude": "lon"}))]
pub struct Position {
    #[serde(alias = "latitude")]
    pub lat: Option<f64>,
    #[serde(alias = "longitude")]
    pub lon: Option<f64>,
    pub x: Option<Coordinate>,
    pub y: Option<Coordinate>,
}

impl Position {
    /// Refuses an `[x, y]` that is the site's own longitude and latitude. In metres, a zone of such points is a speck.
    pub fn check_is_in_metres([x, y]: [f64; 2], origin: Option<GeoPoint>) -> Result<(), InputError> {
        /// In degrees.
        const NEAR: f64 = 0.3;
        let is_fine = [x, y].iter().any(|number| ((number * 100.0).round() - number * 100.0).abs() > 1e-6);
        let is_near = |place: &GeoPoint| {
            origin.is_some_and(|it| (it.lat - place.lat).abs().max((it.lon - place.lon).abs()) < NEAR)
        };
        let as_degrees = [GeoPoint { lat: y, lon: x }, GeoPoint { lat: x, lon: y }].into_iter().find(is_near);
        match as_degrees.filter(|_| is_fine && !config::store::is_recalling()) {
            Some(GeoPoint { lat, lon }) => Err(InputError::new(format!(
                "`[{x}, {y}]` is in metres from the site's origin, but looks like degrees of longitude and latitude"
            ))
            .help(format!("write `{{lat: {lat}, lon: {lon}}}`; or `{{x: {x}, y: {y}}}`, if metres are meant"))),
            None => Ok(()),
        }
    }

    /// Where on Earth it is. `origin` is the site's, if the mission states one.
    pub fn resolve(position: &Located<Self>, origin: Option<GeoPoint>) -> Result<GeoPoint, InputError> {
        match (position.value, origin) {
            (Self { lat: Some(lat), lon: Some(lon), x: None, y: None }, _) => {
                on_earth(GeoPoint { lat, lon }).map_err(|error| error.or_at(&position.place))
            }
            (Self { lat: None, lon: None, x: Some(x), y: Some(y) }, Some(origin)) => {
                Ok(LocalFrame::about(origin).to_geo([*x, *y].into()))
            }
            (Self { lat: None, lon: None, x: Some(_), y: Some(_) }, None) => Err(position
                .error("x and y count from the site's origin, which is not stated")
                .help("give `site.origin: {lat, lon}`, or write this point as `{lat, lon}`")),
            _ => Err(position
                .error("this is not a whole position")
                .help("give `lat` and `lon`, or `x` and `y`")),
        }
    }
}

/// The point, if its latitude and longitude are in range.
pub(crate) fn on_earth(point: GeoPoint) -> Result<GeoPoint, InputError> {
    if point.is_valid() {
        return Ok(point);
    }
    let is_swapped = GeoPoint { lat: point.lon, lon: point.lat }.is_valid();
    Err(InputError::new(format!("{point} is not on the Earth")).help(match is_swapped {
        true => "latitude and longitude look swapped",
        false => "latitude runs from -90 to 90 degrees, and longitude from -180 to 180",
    }))
}
