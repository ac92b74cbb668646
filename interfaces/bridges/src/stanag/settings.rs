//! Between an order and the mode, steering and loiter messages that give it.

use super::messages::{
    AltitudeCommand, Direction, HeadingCommand, Loiter, MessageBody, ModeCommand, Route, RouteType, Steering,
    Waypoint, mode, pattern,
};
use super::order::{
    OrderRefusal, OrderedAltitude, OrderedCourse, OrderedSpeed, OrderedWaypoint, StationOrder, place_fields,
    read_place,
};
use super::waypoint_store::WaypointStore;

/// The latest of each. The mode says which of them count.
#[derive(Clone, Default)]
pub(super) struct CommandedModes {
    pub mode: u8,
    pub steering: Option<Steering>,
    pub loiter: Option<Loiter>,
}

impl CommandedModes {
    /// The itinerary is an error after an upload that was refused: the one before is not what the station means.
    pub fn order(
        &self,
        itinerary: Result<&WaypointStore, OrderRefusal>,
    ) -> Result<StationOrder, OrderRefusal> {
        let steering = self.steering.clone().unwrap_or_default();
        match self.mode {
            mode::NONE => Ok(StationOrder::Release),
            mode::FLIGHT_DIRECTOR | mode::AUTOPILOT => steered(&steering, self.steering.is_some()),
            mode::LOITER => {
                loitering(self.loiter.as_ref().ok_or("the loiter mode with no message 41")?, &steering)
            }
            mode::WAYPOINT => itinerary?.flight(steering.waypoint, steering.altimeter_setting),
            mode::AUTOLAND => itinerary?.landing(steering.altimeter_setting),
            mode::LAUNCH => Ok(StationOrder::Launch {
                altitude: altitude(&steering)?.ok_or("a launch with no altitude")?,
            }),
            _ => Err("a mode that the vehicle does not have"),
        }
    }

    /// Those that give an order, and the routes and waypoints that must be loaded first, if it rests on any.
    pub fn of(order: &StationOrder) -> (Self, Option<Vec<MessageBody>>) {
        let (mut steering, mut loiter, mut upload) = (Steering::default(), None, None);
        let mut circle = |place: Option<_>, altitude: OrderedAltitude, pace, shape: Loiter| {
            let ((altitude, altitude_type), (speed, speed_type)) =
                (altitude.fields(), OrderedSpeed::fields(pace));
            loiter = Some(Loiter { altitude, altitude_type, speed, speed_type, ..shape });
            place.map(place_fields).unwrap_or_default()
        };
        let mode = match *order {
            StationOrder::Release => mode::NONE,
            StationOrder::Steer { course, turn_rate, altitude, climb_rate, pace } => {
                match course {
                    OrderedCourse::Kept => {}
                    OrderedCourse::Heading(angle) => {
                        (steering.heading_command, steering.heading) = (HeadingCommand::Heading, angle as f32)
                    }
                    OrderedCourse::Track(angle) => {
                        (steering.heading_command, steering.course) = (HeadingCommand::Course, angle as f32)
                    }
                }
                if let Some(altitude) = altitude {
                    (steering.altitude, steering.altitude_type) = altitude.fields();
                    steering.altitude_command = climb_rate
                        .map_or(AltitudeCommand::Altitude, |_| AltitudeCommand::RateLimitedAltitude);
                }
                [steering.turn_rate, steering.vertical_speed] =
                    [turn_rate, climb_rate].map(|rate| rate.unwrap_or(0.0) as f32);
                (steering.speed, steering.speed_type) = OrderedSpeed::fields(pace);
                mode::FLIGHT_DIRECTOR
            }
            StationOrder::Rates { turn_rate, climb_rate, pace } => {
                (steering.heading_command, steering.turn_rate) =
                    (HeadingCommand::HeadingRate, turn_rate as f32);
                (steering.altitude_command, steering.vertical_speed) =
                    (AltitudeCommand::VerticalSpeed, climb_rate as f32);
                (steering.speed, steering.speed_type) = OrderedSpeed::fields(Some(pace));
                mode::FLIGHT_DIRECTOR
            }
            StationOrder::Circle { centre, radius, is_clockwise, altitude, pace } => {
                let direction = if is_clockwise { Direction::Clockwise } else { Direction::Anticlockwise };
                let shape = Loiter {
                    pattern: pattern::CIRCLE,
                    radius: radius as f32,
                    direction,
                    ..Loiter::default()
                };
                steering.loiter_place = circle(centre, altitude, pace, shape);
                mode::LOITER
            }
            StationOrder::Hover { place, altitude, pace } => {
                steering.loiter_place =
                    circle(place, altitude, pace, Loiter { pattern: pattern::HOVER, ..Loiter::default() });
                mode::LOITER
            }
            StationOrder::Follow { ref stops, pace } => {
                (upload, steering.waypoint) = (Some(route(RouteType::Flight, stops, pace)), 1);
                mode::WAYPOINT
            }
            StationOrder::Launch { altitude } => {
                (steering.altitude, steering.altitude_type) = altitude.fields();
                steering.altitude_command = AltitudeCommand::Altitude;
                mode::LAUNCH
            }
            StationOrder::Land { leg } => {
                upload = Some(leg.map(|leg| route(RouteType::Approach, &leg, None)).unwrap_or_default());
                mode::AUTOLAND
            }
        };
        (Self { mode, steering: Some(steering), loiter }, upload)
    }

    /// With the mode last, so that it finds the others in place.
    pub fn bodies(self) -> impl Iterator<Item = MessageBody> {
        let mode = Some(ModeCommand { mode: self.mode }.into());
        [self.loiter.map(MessageBody::from), self.steering.map(MessageBody::from), mode].into_iter().flatten()
    }
}

fn altitude(steering: &Steering) -> Result<Option<OrderedAltitude>, OrderRefusal> {
    let is_given =
        matches!(steering.altitude_command, AltitudeCommand::Altitude | AltitudeCommand::RateLimitedAltitude);
    is_given
        .then(|| OrderedAltitude::read(steering.altitude, steering.altitude_type, steering.altimeter_setting))
        .transpose()
}

fn steered(steering: &Steering, is_given: bool) -> Result<StationOrder, OrderRefusal> {
    let (altitude, pace) = (altitude(steering)?, OrderedSpeed::read(steering.speed, steering.speed_type)?);
    let (turn_rate, vertical_speed) = (f64::from(steering.turn_rate), f64::from(steering.vertical_speed));
    let is_climbing = steering.altitude_command == AltitudeCommand::VerticalSpeed;
    let climb_rate = if is_climbing { vertical_speed } else { 0.0 };
    let course = match steering.heading_command {
        _ if steering.roll_rate != 0.0 => Err("a rate of roll")?,
        HeadingCommand::Roll => Err("steering by the angle of roll")?,
        HeadingCommand::HeadingAndCourse => Err("a heading and a course at once")?,
        HeadingCommand::HeadingRate if altitude.is_some() => Err("a heading rate with an altitude")?,
        HeadingCommand::HeadingRate => return Ok(StationOrder::Rates { turn_rate, climb_rate, pace }),
        HeadingCommand::None if is_climbing => {
            return Ok(StationOrder::Rates { turn_rate: 0.0, climb_rate, pace });
        }
        _ if is_climbing => Err("a vertical speed with a heading or a course")?,
        HeadingCommand::None => OrderedCourse::Kept,
        HeadingCommand::Heading => OrderedCourse::Heading(direction(steering.heading)?),
        HeadingCommand::Course => OrderedCourse::Track(direction(steering.course)?),
    };
    let limit = |rate: f64| (rate != 0.0).then_some(rate.abs());
    let is_limited = steering.altitude_command == AltitudeCommand::RateLimitedAltitude;
    Ok(StationOrder::Steer {
        course,
        turn_rate: limit(turn_rate),
        altitude,
        climb_rate: limit(vertical_speed).filter(|_| is_limited),
        pace: is_given.then_some(pace),
    })
}

fn direction(angle: f32) -> Result<f64, OrderRefusal> {
    (angle.abs() <= std::f32::consts::TAU).then_some(angle.into()).ok_or("a direction that is not in radians")
}

fn loitering(loiter: &Loiter, steering: &Steering) -> Result<StationOrder, OrderRefusal> {
    let place = (steering.loiter_place != [0.0; 2]).then(|| read_place(steering.loiter_place)).transpose()?;
    let altitude = OrderedAltitude::read(loiter.altitude, loiter.altitude_type, steering.altimeter_setting)?;
    let pace = OrderedSpeed::read_if_given(loiter.speed, loiter.speed_type)?;
    match loiter.pattern {
        _ if loiter.direction == Direction::IntoWind => Err("a loiter into the wind"),
        pattern::CIRCLE if loiter.radius <= 0.0 => Err("a circle with no radius"),
        pattern::CIRCLE => {
            let is_clockwise = loiter.direction != Direction::Anticlockwise;
            Ok(StationOrder::Circle {
                centre: place,
                radius: loiter.radius.into(),
                is_clockwise,
                altitude,
                pace,
            })
        }
        pattern::HOVER => Ok(StationOrder::Hover { place, altitude, pace }),
        _ => Err("a loiter pattern that is neither a circle nor a hover"),
    }
}

fn route(route_type: RouteType, stops: &[OrderedWaypoint], pace: Option<OrderedSpeed>) -> Vec<MessageBody> {
    let (speed, speed_type) = OrderedSpeed::fields(pace);
    let waypoints = stops.iter().zip(1..u16::MAX).map(|(stop, number)| {
        let ((altitude, altitude_type), place) = (stop.altitude.fields(), place_fields(stop.place));
        let next = if usize::from(number) == stops.len() { 0 } else { number + 1 };
        Waypoint { number, place, altitude, altitude_type, speed, speed_type, next, ..Waypoint::default() }
            .into()
    });
    [Route { first: 1, name: "console".into(), route_type }.into()].into_iter().chain(waypoints).collect()
}
