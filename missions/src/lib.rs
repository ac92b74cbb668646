//! The mission file: reading it, checking it, and making a [`scenario::Mission`] of it.

mod actions;
mod actors;
mod criteria;
mod criteria_file;
mod environment;
mod events;
mod expectations;
mod fitting;
mod formations;
mod geography;
mod heights;
mod judgeable;
mod limits;
mod load;
mod manoeuvres;
mod names;
mod path;
mod placement;
mod prospects;
mod resolver;
mod ros;
mod route_warnings;
mod source;
mod spec;
#[cfg(test)]
mod tests;
mod triggers;
mod units;
mod vehicle;

pub use criteria_file::read_criteria;
pub use expectations::withhold_nothing;
pub use fitting::usual_camera;
pub use load::{load, of_run, parse};
pub use source::BUNDLED;
pub use spec::schema;
pub use vehicle::usual_reach;
