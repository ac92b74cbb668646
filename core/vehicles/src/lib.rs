//! Vehicles: the files that describe them, their dynamics, and their low-level control.

mod appearance;
mod body;
mod capabilities;
mod catalogue;
mod contact;
mod controls;
mod craft;
mod curve;
mod hull;
mod model;
pub mod spec;
mod stranding;
mod twist;
mod twist_controller;
mod vehicle;
mod wheeled;

pub use appearance::Appearance;
pub use capabilities::{TwistFeedback, TyreSize};
pub use catalogue::Model;
pub use contact::{Contact, MovingObject, Party, resolve_contacts};
pub use controls::{Controls, Gear};
pub use craft::{Craft, CraftModel, Envelope};
pub use model::GroundModel;
pub use twist::Twist;
pub use twist_controller::TwistController;
pub use vehicle::{AirData, Controller, Loss, Vehicle};
pub use wheeled::{GroundVehicle, WheelState};
