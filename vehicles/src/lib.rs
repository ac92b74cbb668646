//! Vehicles: the files that describe them, their dynamics, and their low-level control.

mod appearance;
mod contact;
mod controls;
mod curve;
mod hull;
mod model;
pub mod spec;
mod twist;
mod wheeled;

pub use appearance::Appearance;
pub use contact::{Contact, Party, resolve_contacts};
pub use controls::{Controls, Gear};
pub use model::Model;
pub use twist::{Twist, TwistController};
pub use wheeled::{Vehicle, WheelState};
