//! A mission as episodes for reinforcement learning: actions in; observations, progress and a verdict out.
//!
//! An observation holds only what a stack could know. The verdict is that of `scoring`.

mod action;
mod episode;
mod field;
mod observation;
mod orders;
mod picture;
mod readings;
mod task;

pub use episode::{Episode, StepInfo};
pub use field::ObservationField;
pub use task::{Task, TaskOptions};
