//! `fieldtrial terrain`.

mod files;
mod generate;
mod info;
mod preview;
mod sample;

use config::{Place, Placed};
pub use files::ElevationFlags;

use crate::Outcome;
use crate::console::Console;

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

pub fn execute(command: &Command, console: Console) -> Outcome {
    match command {
        Command::Info(args) => info::execute(args, console),
        Command::Sample(args) => sample::execute(args, console),
        Command::Preview(args) => preview::execute(args, console),
        Command::Generate(args) => generate::execute(args, console),
    }
}

/// A name from the command line, as though a file in the working folder held it.
fn argument(name: &str) -> Placed<String> {
    Placed { value: name.into(), place: Place { file: "the command line".into(), ..Place::default() } }
}
