//! What the program that starts a run lends to it.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use record::RunFolder;
use sim_node::Simulation;

use crate::OperatorConnection;

/// The environment variable that holds the console's token. A stack does not get it, since the console shows true state.
pub const CONSOLE_TOKEN_VARIABLE: &str = "FIELDTRIAL_CONSOLE_TOKEN";

/// Tells whether the user wants the work to end.
pub type InterruptCheck = Arc<dyn Fn() -> bool>;

/// Sees the simulation after each tick. It is dropped when a part of the work is done.
pub type ProgressDisplay = Box<dyn FnMut(&Simulation)>;

/// Makes the operator of the run in this folder, with the address of its STANAG 4586 link if it has one.
type ConnectOperator = fn(&RunFolder, Option<SocketAddr>) -> io::Result<OperatorConnection>;

/// How a run is shown and interrupted. By default it is neither.
pub struct Frontend {
    /// It is asked at each tick. With `true`, the run ends in good order, as invalid.
    pub is_interrupted: InterruptCheck,
    /// It is called at the start of each long part of the work.
    pub start_progress: fn() -> ProgressDisplay,
    /// Whoever may pause the run and intervene, in place of the viewer.
    pub connect_operator: Option<ConnectOperator>,
}

impl Default for Frontend {
    fn default() -> Self {
        Self {
            is_interrupted: Arc::new(|| false),
            start_progress: || Box::new(|_| {}),
            connect_operator: None,
        }
    }
}
