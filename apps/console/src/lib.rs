//! The browser console: one page on which missions are planned and their runs are operated.
//!
//! The server keeps to the folder that it was started in. Each run is a child process, which tells the server how it
//! goes through a [`operator::operator`]. A browser only ever asks the server, so it can neither slow a run nor make it grow.

mod access;
mod files;
mod page;
mod past_runs;
mod planning;
mod running;
mod server;

pub use access::AccessControl;
pub use running::RunCommand;
pub use running::operator::operator;
pub use server::serve;
