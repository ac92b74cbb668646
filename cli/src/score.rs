//! `fieldtrial score`.

use std::path::PathBuf;

use input::Fault;
use record::RunFolder;

use crate::Outcome;
use crate::console::Console;

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn execute(args: &Args, console: Console) -> Outcome {
    let report = assessment::assess(&RunFolder::existing(&args.folder))
        .map_err(|error| Fault::new(error.to_string()))?;
    Ok(console.report(&report))
}
