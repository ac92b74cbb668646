//! The mission file: reading it, checking it, and making a [`scenario::Scenario`] of it.

mod actions;
mod actors;
mod applicability;
mod cache;
mod criteria;
mod criteria_file;
mod energy;
mod environment;
mod events;
mod expectations;
mod formations;
mod formula;
mod geography;
mod heights;
mod limits;
mod load;
mod manoeuvres;
mod mounting;
mod names;
mod path;
mod placement;
mod reachability;
mod resolver;
mod ros;
mod route_warnings;
mod seeded;
mod source;
mod spec;
#[cfg(test)]
mod tests;
mod triggers;
mod units;
mod vehicle;

pub use cache::LoadCache;
pub use criteria_file::read_criteria;
pub use expectations::enable_all_events;
pub use load::{load, load_source, of_run, parse};
pub use mounting::default_camera;
pub use seeded::SeededScenarios;
pub use source::{BUNDLED, MissionSource};
pub use spec::schema;
pub use vehicle::default_reach;
