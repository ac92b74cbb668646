//! A checked mission with its world loaded: all that a run needs, and nothing that changes during one.
//!
//! The `missions` crate makes a [`Mission`] from a file. Nothing here reads a GIS file.

mod action;
mod actor;
mod event;
mod fault_spec;
mod intervention;
mod manifest;
mod ros;
mod scenario;
mod trigger;
mod vehicle;

pub use action::Action;
pub use actor::{ActorPlan, Journey};
pub use event::{Event, Phase};
pub use fault_spec::InjectionSpec;
pub use intervention::{Deed, Intervention, Steering};
pub use ros::{Grant, Handover, Preset, QosSpec, Reliability, Ros};
pub use scenario::Mission;
pub use trigger::{Body, Trigger};
pub use vehicle::{Driver, FIXED_UNITS, Mode, Unit, VehiclePlan};
