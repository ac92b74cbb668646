//! `fieldtrial audit`.

use crate::Outcome;
use crate::console::Console;
use crate::mission_args::MissionArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    mission: MissionArgs,
}

pub fn execute(args: &Args, console: Console) -> Outcome {
    let mission = args.mission.load(console)?;
    ros_topics::Interface::new(&mission)?;
    let audit = ::audit::audit(mission, |progress| console.note(progress));
    console.styled().result(&audit, &audit);
    if console.json {
        console.styled().note(audit.conclusion());
    }
    Ok(audit.verdict.into())
}
