//! Built-in autonomy. An agent knows its own pose, the site's heights and zones, and where the other vehicles are.
//! Of obstacles and objects it knows only what its sensors give it.

mod detour;
mod follower;
mod lookout;
mod navigator;
mod obstacles;
mod pilot;
mod speed_plan;
mod steering;
mod surroundings;
mod waypoint;

pub use detour::Avoidance;
pub use lookout::Lookout;
pub use navigator::Navigator;
pub use pilot::{Habits, Pilot, Turning};
pub use surroundings::{Mate, Surroundings};
pub use waypoint::WaypointDriver;
