//! Built-in autonomy. An agent knows its own pose, the site's heights and zones, and where the other vehicles are.
//! Of obstacles and objects it knows only what its sensors give it.

mod detour;
mod driver;
mod follower;
mod inputs;
mod navigator;
mod object_reporter;
mod obstacles;
mod speed_profile;
mod steering;
mod waypoint;

pub use detour::AvoidanceSettings;
pub use driver::{BuiltInDriver, DriverSettings, TurnStyle};
pub use inputs::{DriverInputs, KnownVehicle};
pub use navigator::CraftNavigator;
pub use object_reporter::ObjectReporter;
pub use waypoint::WaypointDriver;
