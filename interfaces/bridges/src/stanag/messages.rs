//! The messages' bodies, field by field. Units are SI. Angles are clockwise from true north, and vectors are north, east
//! and down, unless they are the body's: forward, right and down.

#![expect(missing_docs, reason = "the fields are those of the standard's tables")]

pub use super::field::AsciiField;
use super::field::{MessageField, bodies, choices};

/// Levels of interoperability, as bits.
pub(super) mod level {
    /// Level 2.
    pub const WATCH: u8 = 0x01;
    /// Level 4: all but launch and recovery.
    pub const FLY: u8 = 0x04;
    /// Level 5.
    pub const LAUNCH_AND_LAND: u8 = 0x08;
}

/// Flight path control modes. There are others.
pub mod mode {
    pub const NONE: u8 = 0;
    pub const FLIGHT_DIRECTOR: u8 = 2;
    pub const WAYPOINT: u8 = 11;
    pub const LOITER: u8 = 12;
    pub const AUTOPILOT: u8 = 15;
    pub const AUTOLAND: u8 = 19;
    pub const LAUNCH: u8 = 21;
}

pub(super) mod pattern {
    pub const CIRCLE: u8 = 1;
    pub const HOVER: u8 = 4;
}

/// What is to be done with a mission.
pub(super) mod action {
    pub const CLEAR: u8 = 1;
    pub const LOAD: u8 = 2;
    pub const DOWNLOAD: u8 = 3;
    pub const DOWNLOAD_WAYPOINT: u8 = 4;
    pub const CANCEL: u8 = 5;
}

choices! {
    Claim { Release, Request, Override }
    AltitudeType { Pressure, Barometric, AboveGround, Wgs84 }
    SpeedType { Indicated, True, Ground, ArrivalTime }
    AltitudeCommand { None, Altitude, VerticalSpeed, RateLimitedAltitude }
    HeadingCommand { None, Heading, Course, HeadingAndCourse, Roll, HeadingRate }
    Direction { Any, Clockwise, Anticlockwise, IntoWind }
    RouteType { Launch, Approach, Flight, ContingencyA, ContingencyB }
    Transfer { UnderWay, Done, Refused }
}

bodies! {
    1 AuthorisationRequest {
        vsm: u32, link: u32, vehicle_type: [u16; 2], levels: u8, payload_stations: u32, claim: Claim,
        waits_for_coordination: bool,
    }
    20 VehicleId {
        vsm: u32, replacement: u32, vehicle_type: [u16; 2], country: u8, tail_number: AsciiField<16>, mission: AsciiField<20>,
        call_sign: AsciiField<32>,
    }
    21 AuthorisationResponse {
        vsm: u32, link: u32, allowed: u8, granted: u8, payload_stations: u32, is_in_control: bool,
        vehicle_type: [u16; 2],
    }
    41 Loiter {
        pattern: u8, radius: f32, length: f32, bearing: f32, direction: Direction, altitude: f32,
        altitude_type: AltitudeType, speed: f32, speed_type: SpeedType,
    }
    42 ModeCommand { mode: u8 }
    /// `loiter_place` is latitude and longitude.
    43 Steering {
        altitude_command: AltitudeCommand, altitude: f32, vertical_speed: f32, heading_command: HeadingCommand,
        heading: f32, course: f32, turn_rate: f32, roll_rate: f32, roll: f32, speed: f32, speed_type: SpeedType,
        waypoint: u16, altimeter_setting: f32, altitude_type: AltitudeType, loiter_place: [f64; 2],
    }
    101 Inertial {
        place: [f64; 2], altitude: f32, altitude_type: AltitudeType, velocity: [f32; 3], acceleration: [f32; 3],
        attitude: [f32; 3], attitude_rates: [f32; 3], magnetic_variation: f32,
    }
    102 AirAndGround {
        angle_of_attack: f32, sideslip: f32, true_airspeed: f32, indicated_airspeed: f32, temperature: f32,
        wind: [f32; 2], altimeter_setting: f32, barometric_altitude: f32, climb_rate: f32, pressure_altitude: f32,
        above_ground: f32, wgs84_altitude: f32, ground_velocity: [f32; 2],
    }
    103 BodyStates { acceleration: [f32; 3], angular_velocity: [f32; 3] }
    /// What has been commanded. Throttle and energy are in percent.
    104 Operating {
        altitude: f32, altitude_type: AltitudeType, heading: f32, course: f32, turn_rate: f32, roll_rate: f32,
        speed: f32, speed_type: SpeedType, throttle: i16, flap: i8, speed_brake: i8, gear: u8, energy: f32,
        energy_use: f32, roll: f32, altitude_command: AltitudeCommand, heading_command: HeadingCommand,
    }
    105 Engine { number: i32, state: u8, command: u8, power: f32, speed: f32, levels: [u8; 8] }
    106 ModeReport { mode: u8 }
    800 MissionCommand { mission: AsciiField<20>, action: u8, waypoint: u16 }
    801 Route { first: u16, name: AsciiField<33>, route_type: RouteType }
    802 Waypoint {
        number: u16, place: [f64; 2], is_relative: bool, altitude: f32, altitude_type: AltitudeType, speed: f32,
        speed_type: SpeedType, next: u16, contingencies: [u16; 2], arrival_time: f64, is_overflown: bool,
    }
    900 MissionStatus { transfer: Transfer, percent: u8 }
    1400 Acknowledgement { vsm: u32, link: u32, time: f64, instance: u32, number: u32 }
    1401 AcknowledgementRequest { vsm: u32, link: u32, number: u32 }
}
