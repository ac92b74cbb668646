//! From what the page asks, in the world, to a station's order on the Earth.

use bridges::EarthFrame;
use bridges::stanag::{
    OrderedAltitude, OrderedCourse, OrderedSpeed, OrderedWaypoint, StationOrder, Telemetry,
};
use config::InputError;
use nalgebra::{Point2, Vector2};
use scenario::Intervention;
use world::{GeoPoint, Manoeuvre, TargetHeight};

/// In metres. An approach only gives a touchdown, a direction and a slope, so any length will do.
const APPROACH: f64 = 100.0;

pub(super) fn of(
    intervention: &Intervention,
    globe: EarthFrame,
    telemetry: &Telemetry,
    hovers: bool,
) -> Result<StationOrder, InputError> {
    let inertial = telemetry.inertial.as_ref();
    let [lat, lon] = inertial
        .ok_or_else(|| InputError::new("the vehicle has not answered yet"))?
        .place
        .map(f64::to_degrees);
    let pace = |speed: f64| if hovers { OrderedSpeed::OverGround(speed) } else { OrderedSpeed::True(speed) };
    let altitude = |height: f64| OrderedAltitude::AboveSea(height + globe.frame.elevation_m);
    let place = |point: [f64; 2]| globe.frame.to_geo(point.into());
    Ok(match *intervention {
        Intervention::Drive { speed, turn_rate, climb, .. } => {
            StationOrder::Rates { turn_rate: -turn_rate, climb_rate: climb, pace: pace(speed) }
        }
        Intervention::Hold { .. } => StationOrder::Rates { turn_rate: 0.0, climb_rate: 0.0, pace: pace(0.0) },
        Intervention::Release { .. } => StationOrder::Release,
        Intervention::Route { ref points, ref heights, speed, .. } => {
            let present = OrderedAltitude::AboveSea(telemetry.air_and_ground.barometric_altitude.into());
            let stop = |(index, point): (usize, &[f64; 2])| OrderedWaypoint {
                place: place(*point),
                altitude: heights.get(index).copied().map_or(present, altitude),
            };
            StationOrder::Follow {
                stops: points.iter().enumerate().map(stop).collect(),
                pace: speed.map(pace),
            }
        }
        Intervention::Manoeuvre { manoeuvre, speed, .. } => match manoeuvre {
            Manoeuvre::TakeOff { height } => StationOrder::Launch { altitude: altitude(height) },
            Manoeuvre::Hold { yaw, level, climb_rate, turn_rate } => StationOrder::Steer {
                course: yaw.map_or(OrderedCourse::Kept, |yaw| {
                    OrderedCourse::Heading(globe.heading(yaw, GeoPoint { lat, lon }))
                }),
                turn_rate,
                altitude: Some(match level {
                    TargetHeight::Height(height) => altitude(height),
                    TargetHeight::AboveGround(metres) => OrderedAltitude::AboveGround(metres),
                }),
                climb_rate,
                pace: speed.map(pace),
            },
            Manoeuvre::Loiter { centre, radius, is_clockwise, height } => StationOrder::Circle {
                centre: Some(place(centre)),
                radius,
                is_clockwise,
                altitude: altitude(height),
                pace: speed.map(pace),
            },
            Manoeuvre::Land { place: end, yaw, glide_slope } => {
                let start = Point2::from(end) - Vector2::new(libm::cos(yaw), libm::sin(yaw)) * APPROACH;
                let stop =
                    |point, height| OrderedWaypoint { place: place(point), altitude: altitude(height) };
                StationOrder::Land {
                    leg: Some([stop(start.into(), APPROACH * libm::tan(glide_slope)), stop(end, 0.0)]),
                }
            }
            _ => Err(no_message())?,
        },
        _ => Err(no_message())?,
    })
}

fn no_message() -> InputError {
    InputError::new("STANAG 4586 has no message for this").help("choose the direct link")
}
