//! A vehicle's state as the messages 101 to 106.

use nalgebra::Vector3;

use super::messages::{
    AirAndGround, AltitudeCommand, AltitudeType, BodyStates, Engine, Inertial, MessageBody, ModeReport,
    Operating, mode,
};
use super::order::{STANDARD_PRESSURE, place_fields};
use super::settings::CommandedModes;
use crate::GeodeticState;

const ENGINE_RUNS: u8 = 2;

/// What a vehicle reports, in SI units. Vectors are north, east and down.
#[expect(missing_docs, reason = "the names say it all")]
pub struct VehicleTelemetry {
    pub fix: GeodeticState,
    pub geoid_height: f64,
    pub above_ground: f64,
    /// Gravity is no part of it.
    pub acceleration: Vector3<f64>,
    pub angle_of_attack: f64,
    pub sideslip: f64,
    pub airspeed: f64,
    pub indicated_airspeed: f64,
    pub temperature: f64,
    pub wind: Vector3<f64>,
    /// From 0 to 1.
    pub throttle: f64,
}

impl VehicleTelemetry {
    pub(super) fn bodies(&self, settings: &CommandedModes) -> [MessageBody; 6] {
        let (fix, floats) = (&self.fix, |vector: Vector3<f64>| -> [f32; 3] { vector.cast().into() });
        let (wgs84_altitude, power) =
            ((fix.altitude + self.geoid_height) as f32, 100.0 * self.throttle.abs());
        let inertial = Inertial {
            place: place_fields(fix.place),
            altitude: wgs84_altitude,
            altitude_type: AltitudeType::Wgs84,
            velocity: floats(fix.velocity),
            acceleration: floats(self.acceleration),
            attitude: floats(fix.attitude()),
            attitude_rates: floats(fix.attitude_rates()),
            magnetic_variation: 0.0,
        };
        let air_and_ground = AirAndGround {
            angle_of_attack: self.angle_of_attack as f32,
            sideslip: self.sideslip as f32,
            true_airspeed: self.airspeed as f32,
            indicated_airspeed: self.indicated_airspeed as f32,
            temperature: self.temperature as f32,
            wind: self.wind.xy().cast().into(),
            altimeter_setting: STANDARD_PRESSURE as f32,
            barometric_altitude: fix.altitude as f32,
            climb_rate: -fix.velocity.z as f32,
            pressure_altitude: fix.altitude as f32,
            above_ground: self.above_ground as f32,
            wgs84_altitude,
            ground_velocity: fix.velocity.xy().cast().into(),
        };
        let body = BodyStates {
            acceleration: floats(fix.local_from_body.inverse() * self.acceleration),
            angular_velocity: floats(fix.angular_velocity),
        };
        [
            inertial.into(),
            air_and_ground.into(),
            body.into(),
            Operating { throttle: power.round() as i16, energy: 100.0, ..commanded(settings) }.into(),
            Engine {
                number: 1,
                state: ENGINE_RUNS,
                command: ENGINE_RUNS,
                power: power as f32,
                ..Engine::default()
            }
            .into(),
            ModeReport { mode: settings.mode }.into(),
        ]
    }
}

/// The echo of what is in force.
fn commanded(settings: &CommandedModes) -> Operating {
    match (settings.mode, &settings.steering, &settings.loiter) {
        (mode::FLIGHT_DIRECTOR | mode::AUTOPILOT | mode::LAUNCH, Some(steering), _) => Operating {
            altitude: steering.altitude,
            altitude_type: steering.altitude_type,
            heading: steering.heading,
            course: steering.course,
            turn_rate: steering.turn_rate,
            speed: steering.speed,
            speed_type: steering.speed_type,
            altitude_command: steering.altitude_command,
            heading_command: steering.heading_command,
            ..Operating::default()
        },
        (mode::LOITER, _, Some(loiter)) => Operating {
            altitude: loiter.altitude,
            altitude_type: loiter.altitude_type,
            speed: loiter.speed,
            speed_type: loiter.speed_type,
            altitude_command: AltitudeCommand::Altitude,
            ..Operating::default()
        },
        _ => Operating::default(),
    }
}
