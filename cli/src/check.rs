//! `fieldtrial check`.

use serde_json::json;
use sim_node::ros::Interface;

use crate::console::Console;
use crate::mission_args::MissionArgs;
use crate::{Outcome, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    mission: MissionArgs,
}

pub fn execute(args: &Args, console: Console) -> Outcome {
    let mission = args.mission.load(console)?;
    Interface::new(&mission)?;
    let ground = mission.world.ground.base();
    let size = ground.area().size();
    let mut text = format!("{}: no faults\n", mission.name);
    text += &format!(
        "  ground: {:.0} x {:.0} m at {} m, origin at {}",
        size.x,
        size.y,
        ground.spacing(),
        mission.world.frame.origin
    );
    for plan in &mission.vehicles {
        let (length, limit) = (plan.route.length(), mission.time_limit.seconds());
        text += &format!(
            "\n  {}: {length:.0} m of route, {:.0} s at its speed, of {limit} s allowed",
            plan.name,
            length / plan.speed
        );
    }
    console.result(&json!({ "mission": mission.name, "errors": [], "warnings": mission.warnings }), text);
    Ok(Status::Passed)
}
