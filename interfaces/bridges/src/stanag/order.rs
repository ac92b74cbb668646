//! What a station's messages come to, once they are taken together.

use world::GeoPoint;

use super::messages::{AltitudeType, SpeedType};

/// What could not be honoured, as in "refused: a racetrack".
pub type OrderRefusal = &'static str;

/// What a vehicle is to do. Directions are clockwise from true north. With no `pace`, it takes its usual one.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum StationOrder {
    /// To go back to its own driver.
    Release,
    /// To take a direction and an altitude, at no more than the rates. With no altitude, it keeps its own.
    Steer {
        course: OrderedCourse,
        turn_rate: Option<f64>,
        altitude: Option<OrderedAltitude>,
        climb_rate: Option<f64>,
        pace: Option<OrderedSpeed>,
    },
    /// To turn to the right and to climb, until it is told otherwise.
    Rates {
        turn_rate: f64,
        climb_rate: f64,
        pace: OrderedSpeed,
    },
    /// With no centre, around where it is.
    Circle {
        centre: Option<GeoPoint>,
        radius: f64,
        is_clockwise: bool,
        altitude: OrderedAltitude,
        pace: Option<OrderedSpeed>,
    },
    /// With no place, where it is.
    Hover {
        place: Option<GeoPoint>,
        altitude: OrderedAltitude,
        pace: Option<OrderedSpeed>,
    },
    Follow {
        stops: Vec<OrderedWaypoint>,
        pace: Option<OrderedSpeed>,
    },
    Launch {
        altitude: OrderedAltitude,
    },
    /// Along a last leg that ends at the touchdown; or with none, where it is.
    Land {
        leg: Option<[OrderedWaypoint; 2]>,
    },
}

/// Which way to go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OrderedCourse {
    /// As now.
    Kept,
    /// Of the nose.
    Heading(f64),
    /// Over the ground.
    Track(f64),
}

/// In metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum OrderedAltitude {
    AboveSea(f64),
    AboveEllipsoid(f64),
    AboveGround(f64),
}

/// In m/s.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum OrderedSpeed {
    Indicated(f64),
    True(f64),
    OverGround(f64),
}

/// A waypoint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct OrderedWaypoint {
    pub place: GeoPoint,
    pub altitude: OrderedAltitude,
}

/// At sea level in the standard atmosphere, in pascals.
pub(super) const STANDARD_PRESSURE: f64 = 101_325.0;

impl OrderedAltitude {
    /// The air is the standard atmosphere, so a pressure altitude is the height above the sea. A setting of 0 is none.
    pub(super) fn read(
        metres: f32,
        kind: AltitudeType,
        altimeter_setting: f32,
    ) -> Result<Self, OrderRefusal> {
        let (metres, setting) = (f64::from(metres), f64::from(altimeter_setting));
        match kind {
            _ if metres.abs() > 1e5 => Err("an altitude beyond 100 km"),
            AltitudeType::Wgs84 => Ok(Self::AboveEllipsoid(metres)),
            AltitudeType::AboveGround => Ok(Self::AboveGround(metres)),
            AltitudeType::Barometric if (80e3..=110e3).contains(&setting) => {
                // An altimeter reads zero at the pressure altitude of its setting (ISO 2533).
                Ok(Self::AboveSea(
                    metres + 44_330.8 * (1.0 - libm::pow(setting / STANDARD_PRESSURE, 0.190_263)),
                ))
            }
            AltitudeType::Barometric if setting != 0.0 => Err("an altimeter setting outside 800 to 1100 hPa"),
            AltitudeType::Barometric | AltitudeType::Pressure => Ok(Self::AboveSea(metres)),
        }
    }

    pub(super) fn fields(self) -> (f32, AltitudeType) {
        match self {
            Self::AboveSea(metres) => (metres as f32, AltitudeType::Pressure),
            Self::AboveEllipsoid(metres) => (metres as f32, AltitudeType::Wgs84),
            Self::AboveGround(metres) => (metres as f32, AltitudeType::AboveGround),
        }
    }
}

impl OrderedSpeed {
    pub(super) fn read(speed: f32, kind: SpeedType) -> Result<Self, OrderRefusal> {
        match kind {
            SpeedType::Indicated => Ok(Self::Indicated(speed.into())),
            SpeedType::True => Ok(Self::True(speed.into())),
            SpeedType::Ground => Ok(Self::OverGround(speed.into())),
            SpeedType::ArrivalTime => Err("a time of arrival in place of a speed"),
        }
    }

    /// Where the order is to go somewhere, a speed of 0 can only mean that none is given.
    pub(super) fn read_if_given(speed: f32, kind: SpeedType) -> Result<Option<Self>, OrderRefusal> {
        let pace = Self::read(speed, kind)?;
        if speed < 0.0 { Err("a speed below zero") } else { Ok((speed > 0.0).then_some(pace)) }
    }

    pub(super) fn fields(pace: Option<Self>) -> (f32, SpeedType) {
        match pace.unwrap_or(Self::OverGround(0.0)) {
            Self::Indicated(speed) => (speed as f32, SpeedType::Indicated),
            Self::True(speed) => (speed as f32, SpeedType::True),
            Self::OverGround(speed) => (speed as f32, SpeedType::Ground),
        }
    }
}

pub(super) fn read_place([lat, lon]: [f64; 2]) -> Result<GeoPoint, OrderRefusal> {
    let place = GeoPoint { lat: lat.to_degrees(), lon: lon.to_degrees() };
    place.is_valid().then_some(place).ok_or("a latitude or a longitude that is not in radians")
}

pub(super) fn place_fields(place: GeoPoint) -> [f64; 2] {
    [place.lat.to_radians(), place.lon.to_radians()]
}
