//! `fieldtrial check`.

use config::{InputError, InputErrors};
use ros_topics::RosInterface;
use scenario::Scenario;
use serde_json::{Value, json};

use crate::mission_args::MissionArgs;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    mission: MissionArgs,
}

/// The checks that go beyond loading a mission. It gives the document of `--json`, and the warnings that they add.
pub fn check_mission(mission: &Scenario) -> Result<(Value, Vec<InputError>), InputErrors> {
    RosInterface::new(mission)?;
    runtime::check_nav2(mission)?;
    let of_routes: Vec<_> = crate::mobility_map::route_warnings(mission).collect();
    let warnings: Vec<_> = mission.warnings.iter().chain(&of_routes).collect();
    let document =
        json!({ "mission": mission.name, "errors": [], "warnings": warnings, "inputs": mission.inputs });
    Ok((document, of_routes))
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let mission = args.mission.load(terminal)?;
    let (document, warnings) = check_mission(&mission)?;
    warnings.iter().for_each(|warning| terminal.warn(warning));
    let ground = mission.world.ground.base();
    let size = ground.area().size();
    let mut text = format!("{}: no errors\n", mission.name);
    text += &format!(
        "  ground: {:.0} x {:.0} m at {} m, origin at {}",
        size.x,
        size.y,
        ground.spacing(),
        mission.world.frame.origin
    );
    for (plan, route) in mission.vehicles.iter().filter_map(|plan| Some((plan, plan.route.as_ref()?))) {
        let (length, limit) = (route.length(), mission.time_limit.seconds());
        text += &format!(
            "\n  {}: {length:.0} m of route, {:.0} s at its speed, of {limit} s allowed",
            plan.name,
            length / plan.speed
        );
    }
    let script = &mission.script;
    let actors: Vec<String> = script.actors.iter().map(|actor| actor.name.clone()).collect();
    let parameters: Vec<String> =
        script.parameters.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let lists = [
        ("parameters", &parameters),
        ("actors", &actors),
        ("phases", &script.phases),
        ("events", &script.events),
    ];
    for (heading, names) in lists.iter().filter(|(_, names)| !names.is_empty()) {
        text += &format!("\n  {heading}: {}", names.join(", "));
    }
    text.extend(mission.inputs.iter().map(|input| format!("\n  {input}")));
    terminal.result(&document, text);
    Ok(ExitStatus::Passed)
}
