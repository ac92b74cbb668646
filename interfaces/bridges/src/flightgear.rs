//! FlightGear's `FGNetFDM`, version 24, as in its `src/Network/net_fdm.hxx`: the pose that moves its aircraft.

use crate::GeodeticState;

const VERSION: u32 = 24;
const FOOT: f64 = 0.3048;
const KNOT: f64 = 1852.0 / 3600.0;
/// After the velocities come accelerations, engines, tanks and wheels. With their counts at zero, none is read.
const ENVIRONMENT_OFFSET: usize = 356;
const SIZE: usize = 408;

/// What FlightGear is told, in SI units.
#[expect(missing_docs, reason = "the names say it all")]
pub struct FlightGearState {
    pub fix: GeodeticState,
    pub above_ground: f64,
    pub angle_of_attack: f64,
    pub sideslip: f64,
    pub indicated_airspeed: f64,
    pub unix_time: f64,
    pub visibility: f64,
}

impl FlightGearState {
    /// One datagram.
    pub fn encode(&self) -> Vec<u8> {
        let Self { fix, .. } = self;
        let velocity = fix.velocity / FOOT;
        let doubles = [fix.place.lon.to_radians(), fix.place.lat.to_radians(), fix.altitude];
        let floats = [
            &[self.above_ground],
            fix.attitude().as_slice(),
            &[self.angle_of_attack, self.sideslip],
            fix.attitude_rates().as_slice(),
            &[self.indicated_airspeed / KNOT, -velocity.z],
            velocity.as_slice(),
            (fix.local_from_body.inverse() * velocity).as_slice(),
        ]
        .concat();
        let mut bytes = [VERSION.to_be_bytes(), [0; 4]].concat();
        bytes.extend(doubles.iter().flat_map(|number| number.to_be_bytes()));
        bytes.extend(floats.iter().flat_map(|number| (*number as f32).to_be_bytes()));
        bytes.resize(ENVIRONMENT_OFFSET, 0);
        bytes.extend(
            [(self.unix_time as u32).to_be_bytes(), [0; 4], (self.visibility as f32).to_be_bytes()].concat(),
        );
        bytes.resize(SIZE, 0);
        bytes
    }
}
