//! One run from start to end: the simulation tied to the wall clock, the stack's process, the links and the record.
//!
//! Load a [`PreparedRun`], and execute it with [`RunOptions`] and a [`Frontend`]. Notes and warnings for the user are
//! `tracing` events.

pub mod arguments;
mod frontend;
mod links;
mod live_view;
mod operator;
mod options;
mod pace;
mod past;
mod prepared;
mod recording;
mod replay;
mod run;
mod sensor_record;
mod stack;
mod viewer_process;
mod watchdog;

pub use frontend::{CONSOLE_TOKEN_VARIABLE, Frontend, ProgressDisplay};
pub use links::LinkArgs;
pub use operator::{Feed, Operator, Outlook};
pub use options::RunOptions;
pub use pace::Rate;
pub use prepared::{FinishedRun, PreparedRun};
pub use replay::replay;
pub use stack::diagnosis::Examination;
pub use stack::nav2::check as check_nav2;
pub use stack::{CarrierArgs, StackArgs, setup};
pub use viewer_process::Viewer;

/// Why a run is invalid, in words for the user.
pub type Invalid = Box<dyn std::error::Error>;
