//! From a model's name, its URDF or its data sheet to a vehicle that can be simulated.
//!
//! Whatever the source, a whole vehicle file is made from it, and [`vehicles`] checks that file as it does any other.

mod changes;
mod data_sheet;
mod estimate;
mod figures;
mod load;
mod options;
mod urdf;

pub use load::{ModelSource, Robot, load};
pub use options::ImportOptions;
