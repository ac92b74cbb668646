//! One run from start to end: the simulation tied to the wall clock, the stack's process, the links and the record.
//!
//! Load a [`PreparedRun`], and execute it with [`RunOptions`] and a [`Frontend`]. Notes and warnings for the user are
//! `tracing` events.

pub mod arguments;
mod earlier_run;
mod field_drive;
mod frontend;
mod in_process;
mod links;
mod live_view;
mod operator;
mod options;
mod pace;
mod prepared;
mod recording;
mod replay;
mod run;
mod sensor_record;
mod stack;
mod tested;
pub mod video;
mod viewer_process;
mod watchdog;

pub use field_drive::{Alignment, FieldDriveOptions};
pub use frontend::{CONSOLE_TOKEN_VARIABLE, Frontend, ProgressDisplay};
pub use in_process::{
    FunctionStack, InProcessStack, InputPlayback, LocalLink, SharedLink, StackFunction, SteppedSimulation,
    stack_period,
};
pub use links::LinkArgs;
pub use operator::{OperatorConnection, OperatorDisplay, OperatorSettings};
pub use options::RunOptions;
pub use pace::RealTimeFactor;
pub use prepared::{FinishedRun, PreparedRun};
pub use replay::replay;
pub use stack::diagnosis::GraphDiagnosis;
pub use stack::nav2::check as check_nav2;
pub use stack::{StackArgs, TransportArgs, setup};
pub use tested::TestedArgs;
pub use viewer_process::ViewerProcess;

/// Why a run is invalid, in words for the user.
pub type InvalidRun = Box<dyn std::error::Error>;
