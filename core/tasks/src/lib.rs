//! What a task means: progress along a route, a slot in a formation, a body in a zone, and the criteria.
//!
//! Triggers, drivers and scoring all ask here, so they cannot disagree.

mod criterion;
mod duty;
mod progress;
mod script;
mod swept;
mod task;
mod trail;

pub use criterion::{Criterion, Goal, Limit, Measure, Statistic};
pub use duty::{Duty, Order, Slot};
pub use progress::{RouteProgress, distance_to_step};
pub use script::{Actor, EventPlan, Identification, Region, Script, Stimulus};
pub use swept::SweptBody;
pub use task::Task;
pub use trail::Trail;
