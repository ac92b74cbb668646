//! `fieldtrial audit`.

use crate::CommandResult;
use crate::mission_args::MissionArgs;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    mission: MissionArgs,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let mission = args.mission.load(terminal)?;
    ros_topics::RosInterface::new(&mission)?;
    let audit = ::audit::audit(mission, |progress| terminal.note(progress), Default::default());
    terminal.styled().result(&audit, &audit);
    if terminal.json {
        terminal.styled().note(audit.conclusion());
    }
    Ok(audit.verdict.into())
}
