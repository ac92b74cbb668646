//! Part of the data link interface of STANAG 4586 Edition 2: both the [`VehicleSpecificModule`] and the control [`ControlStation`].
//!
//! Neither has been tried against another maker's system, and no conformance is claimed.

mod field;
mod frame;
pub mod messages;
mod module;
mod order;
mod settings;
mod station;
mod telemetry;
#[cfg(test)]
mod tests;
mod vehicle_side;
mod waypoint_store;

pub use order::{OrderRefusal, OrderedAltitude, OrderedCourse, OrderedSpeed, OrderedWaypoint, StationOrder};
pub use station::{ControlStation, Telemetry};
pub use telemetry::VehicleTelemetry;
pub use vehicle_side::{LinkedVehicles, VehicleSpecificModule};

/// An id that means everyone.
const BROADCAST: u32 = 0xFFFF_FFFF;
/// One that means nobody.
const NULL: u32 = 0xFF00_0000;
/// That of the vehicles' side.
const MODULE_ID: u32 = 1;

/// Vehicles are numbered from 1, with no country: the standard calls those logical.
fn vehicle_id(vehicle: usize) -> u32 {
    vehicle as u32 + 1
}

fn vehicle_index(id: u32) -> Option<usize> {
    (id as usize).checked_sub(1)
}
