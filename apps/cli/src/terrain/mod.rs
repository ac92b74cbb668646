//! `fieldtrial terrain`.

mod files;
mod generate;
mod info;
mod map_labels;
mod preview;
mod sample;

use config::{Located, SourceLocation};
pub use files::ElevationFlags;

use crate::CommandResult;
use crate::terminal::Terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say what elevation files hold, and where they are
    Info(info::Args),
    /// Give the elevation of the ground that vehicles would drive on
    Sample(sample::Args),
    /// Draw a map of a mission, a site or elevation files
    Preview(preview::Args),
    /// Write a site as GeoTIFF and GeoPackage
    Generate(generate::Args),
}

pub fn execute(command: &Command, terminal: Terminal) -> CommandResult {
    match command {
        Command::Info(args) => info::execute(args, terminal),
        Command::Sample(args) => sample::execute(args, terminal),
        Command::Preview(args) => preview::execute(args, terminal),
        Command::Generate(args) => generate::execute(args, terminal),
    }
}

/// A name from the command line, as though a file in the working folder held it.
fn argument(name: &str) -> Located<String> {
    Located {
        value: name.into(),
        place: SourceLocation { file: "the command line".into(), ..SourceLocation::default() },
    }
}
