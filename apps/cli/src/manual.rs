//! `fieldtrial completions` and `fieldtrial man`: the help text, in the forms that shells and `man` read.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;
use config::Fault;
use serde_json::json;

use crate::console::Console;
use crate::{Cli, Outcome, Status};

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell that will read the script
    shell: Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// The folder for the pages, such as ~/.local/share/man/man1
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn print_completions(args: &CompletionsArgs, console: Console) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut script);
    let script = String::from_utf8_lossy(&script);
    console.result(&json!({ "script": script }), script.trim_end());
    Ok(Status::Passed)
}

pub fn write_man_pages(args: &ManArgs, console: Console) -> Outcome {
    let folder = args.out.display();
    std::fs::create_dir_all(&args.out)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &args.out))
        .map_err(|error| {
            Fault::new(format!("cannot write to {folder}: {error}")).help("give --out a folder of your own")
        })?;
    console.result(&json!({ "folder": folder.to_string() }), format_args!("The pages are in {folder}"));
    Ok(Status::Passed)
}
