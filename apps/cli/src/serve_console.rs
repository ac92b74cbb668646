//! `fieldtrial console`.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use browser_console::{AccessControl, RunCommand};
use config::InputError;
use runtime::LinkArgs;
use runtime::arguments::address;
use serde_json::json;

use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen. Any address other than loopback needs a token. It is generated, unless FIELDTRIAL_CONSOLE_TOKEN is set
    #[arg(long, value_name = "[ADDRESS:]PORT", default_value = "8470", value_parser = address)]
    listen: SocketAddr,
    /// A name by which browsers reach this machine, in addition to its addresses and localhost
    #[arg(long = "host-name", value_name = "NAME")]
    host_names: Vec<String>,
    /// Flags of `fieldtrial run` for missions that need a stack, such as --stack CMD
    #[arg(last = true, value_name = "RUN FLAGS")]
    stack_flags: Vec<String>,
    #[command(flatten)]
    links: LinkArgs,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let cannot_listen = |error| {
        InputError::new(format!("cannot listen on {}: {error}", args.listen))
            .help("choose another port with --listen")
    };
    let listener = TcpListener::bind(args.listen).map_err(cannot_listen)?;
    let mut address = listener.local_addr().map_err(cannot_listen)?;
    let gate = AccessControl::new(
        address,
        args.host_names.clone(),
        std::env::var(runtime::CONSOLE_TOKEN_VARIABLE).ok(),
    )?;
    let program = crate::host::program()?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let url = format!("http://{address}{}", gate.entrance());
    terminal.result(&json!({ "url": url }), format_args!("The console is at {url}\nEnd it with Ctrl-C."));
    let common_flags = [args.links.to_flags(), robots::ImportOptions::current().flags()].concat();
    let launcher = RunCommand { program, stack_flags: args.stack_flags.clone(), common_flags };
    browser_console::serve(listener, gate, launcher)?;
    Ok(ExitStatus::Passed)
}
