//! A checked mission with its world loaded: all that a run needs, and nothing that changes during one.
//!
//! The `missions` crate makes a [`Scenario`] from a file. Nothing here reads a GIS file.

mod action;
mod actor;
mod energy;
mod event;
mod fault_spec;
mod intervention;
mod manifest;
mod robot_description;
mod ros;
mod scenario;
mod trigger;
mod vehicle;

pub use action::Action;
pub use actor::{ActorPlan, ActorRoute};
pub use energy::{EnergyPlan, EnergySupply};
pub use event::{Phase, ScriptedEvent};
pub use fault_spec::FaultSpec;
pub use intervention::{Intervention, OperatorCommand, ResolvedIntervention};
pub use robot_description::{JointRole, RobotDescription, RobotJoint, RobotLink, SensorRosNames};
pub use ros::{GoalDelivery, QosSpec, Reliability, RosPreset, RosSettings, StackPrivilege};
pub use scenario::Scenario;
pub use trigger::{Trigger, VehicleOrActor};
pub use vehicle::{DriverKind, FIXED_UNITS, UnitMode, VehiclePlan, VehicleUnit};
