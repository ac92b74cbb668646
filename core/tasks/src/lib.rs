//! What a task means: progress along a route, a slot in a formation, a body in a zone, and the criteria.
//!
//! Triggers, drivers and scoring all ask here, so they cannot disagree.

mod body_set;
mod criterion;
mod formula;
mod orders;
mod outline;
mod progress;
mod swept;
mod task;
mod trail;

pub use body_set::BodySet;
pub use criterion::{Criterion, Limit, MetricKind, Objective, Statistic};
pub use formula::{Formula, FormulaNode, Signal, TimeWindow};
pub use orders::{FormationSlot, Order, Orders};
pub use outline::{ActorInfo, EventExpectation, IdentificationRules, MissionOutline, PolygonSet, Stimulus};
pub use progress::{RouteProgress, distance_to_step};
pub use swept::SweptBody;
pub use task::VehicleTask;
pub use trail::Trail;
