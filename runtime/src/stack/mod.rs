//! The stack under test, as a run meets it: its process, its messages, its requests and its troubles.

mod connection;
pub mod diagnosis;
mod error_lines;
mod log;
pub mod nav2;
mod process;
mod recorder;
mod services;
mod session;
pub mod standstill;
pub mod traffic;
mod transport;

pub use connection::MOST_AT_ONCE;
pub use session::{NextAction, StackArgs, StackSession};
pub use transport::{TransportArgs, setup};
