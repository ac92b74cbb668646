//! `fieldtrial snapshot`.

use std::path::PathBuf;

use config::{InputError, did_you_mean};
use runtime::arguments::seconds;
use scenario::{DriverKind, Scenario, UnitMode};
use sensors::{Image, Measurement, SensorId};
use serde_json::json;
use sim_node::Simulation;
use world::Tick;

use crate::mission_args::MissionArgs;
use crate::picture::save_png;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    mission: MissionArgs,
    /// Where to save the picture
    #[arg(long, value_name = "FILE.png", default_value = "snapshot.png")]
    out: PathBuf,
    /// How long the built-in driver drives first
    #[arg(long, value_name = "T", default_value = "0", value_parser = seconds)]
    at: f64,
    /// Which camera, as VEHICLE/SENSOR [default: the first]
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let mut mission = args.mission.load(terminal)?;
    let mut cameras = Vec::new();
    for (vehicle, plan) in mission.vehicles.iter_mut().enumerate() {
        (plan.driver, plan.localisation, plan.actuator) =
            (DriverKind::Waypoint, UnitMode::Simulated, UnitMode::Simulated);
        for (sensor, mounted) in plan.sensors.iter_mut().enumerate() {
            // With no sensor running, the drive takes no time.
            mounted.sensor.is_on_demand = true;
            if mounted.sensor.kind == sensors::SensorKind::Camera {
                cameras.push((format!("{}/{}", plan.name, mounted.name), SensorId { vehicle, sensor }));
            }
        }
    }
    let chosen = cameras.iter().find(|(name, _)| args.camera.as_ref().is_none_or(|wanted| wanted == name));
    let (_, camera) = chosen.ok_or_else(|| match &args.camera {
        Some(wanted) => InputError::new(format!("there is no camera `{wanted}`"))
            .help(did_you_mean(wanted, cameras.iter().map(|(name, _)| name.as_str()))),
        None => InputError::new("no vehicle has a camera").help("add `camera` to a vehicle's `sensors`"),
    })?;

    let (tick, picture) = look(mission, Tick::from_seconds(args.at), *camera)?;
    save_png(&args.out, &picture)?;
    let text = format!("saved the view at {:.1} s to {}", tick.seconds(), args.out.display());
    terminal.result(&json!({ "file": args.out.display().to_string(), "time_s": tick.seconds() }), text);
    Ok(ExitStatus::Passed)
}

fn look(mission: Scenario, at: Tick, camera: SensorId) -> Result<(Tick, Image<[u8; 3]>), InputError> {
    let mut simulation = Simulation::new(mission.into());
    while simulation.tick() < at && simulation.ending().is_none() {
        simulation.step();
    }
    simulation.watch(camera, true);
    // A camera with a fault or a latency gives its picture later.
    loop {
        let mut measurements = simulation.readings().iter().flat_map(|reading| &reading.measurements);
        let picture = measurements
            .find_map(|found| if let Measurement::Colour(picture) = found { Some(picture) } else { None });
        if let Some(picture) = picture {
            return Ok((simulation.tick(), picture.clone()));
        }
        if simulation.ending().is_some() {
            return Err(InputError::new("the run ended before the camera delivered a picture")
                .help("give an earlier --at, or mend its fault"));
        }
        simulation.step();
    }
}
