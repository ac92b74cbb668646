//! `fieldtrial completions` and `fieldtrial man`: the help text, in the forms that shells and `man` read.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;
use config::InputError;
use serde_json::json;

use crate::terminal::Terminal;
use crate::{Cli, CommandResult, ExitStatus};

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

pub fn print_completions(args: &CompletionsArgs, terminal: Terminal) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    let script = String::from_utf8_lossy(&script);
    terminal.result(&json!({ "script": script }), script.trim_end());
    Ok(ExitStatus::Passed)
}

pub fn write_man_pages(args: &ManArgs, terminal: Terminal) -> CommandResult {
    let folder = args.out.display();
    std::fs::create_dir_all(&args.out)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &args.out))
        .map_err(|error| {
            InputError::new(format!("cannot write to {folder}: {error}"))
                .help("give --out a folder of your own")
        })?;
    terminal.result(&json!({ "folder": folder.to_string() }), format_args!("The pages are in {folder}"));
    Ok(ExitStatus::Passed)
}
