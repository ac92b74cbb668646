//! The stack under test, as a run meets it: its process, its messages, its requests and its troubles.

mod carrier;
pub mod diagnosis;
mod error_lines;
mod exchange;
mod log;
pub mod nav2;
mod process;
mod services;
mod session;
mod standstill;
mod traffic;

pub use carrier::{CarrierArgs, setup};
pub use session::{Session, StackArgs, Turn};
