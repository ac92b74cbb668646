//! How far a vehicle's model is from the real vehicle, and the parameters that bring it nearest.
//!
//! A log is cut into [`Window`]s of two seconds. In each, the model starts as the real vehicle did, and gets its commands.

mod fit;
mod parameters;
mod plots;
mod prediction;
mod start;
mod validation;
mod window;

pub use fit::{Calibration, FittedParameter, calibrate};
pub use prediction::Conditions;
pub use validation::{Errors, Validation};
pub use window::{LogWindows, Window, windows};
