//! Vehicles: the files that describe them, their dynamics, and their low-level control.

mod appearance;
mod base_controller;
mod body;
mod capabilities;
mod catalogue;
mod contact;
mod controls;
mod craft;
mod curve;
mod fast_math;
mod hull;
mod model;
pub mod spec;
mod stranding;
mod twist;
mod twist_controller;
mod vehicle;
mod wheeled;

pub use appearance::{Appearance, MovingPart, PartMount};
pub use capabilities::{TwistFeedback, TyreSize};
pub use catalogue::VehicleModel;
pub use contact::{Contact, ContactPartner, MovingObject, resolve_contacts};
pub use controls::{Controls, Gear};
pub use craft::{Craft, CraftModel, MotionLimits};
pub use model::GroundModel;
pub use twist::Twist;
pub use twist_controller::TwistController;
pub use vehicle::{AirData, Vehicle, VehicleController, VehicleLoss};
pub use wheeled::{Going, GroundVehicle, Trafficability, WheelState};
