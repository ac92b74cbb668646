//! Built-in autonomy.

mod speed_plan;
mod waypoint;

pub use waypoint::WaypointDriver;
