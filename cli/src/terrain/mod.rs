//! `fieldtrial terrain`.

mod files;
mod info;
mod sample;

pub use files::ElevationFlags;

use crate::Outcome;
use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say what elevation files hold, and where they are
    Info(info::Args),
    /// Give the elevation of the ground that vehicles would drive on
    Sample(sample::Args),
}

pub fn execute(command: &Command, console: Console) -> Outcome {
    match command {
        Command::Info(args) => info::execute(args, console),
        Command::Sample(args) => sample::execute(args, console),
    }
}
