//! `fieldtrial snapshot`.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use input::{Fault, did_you_mean};
use missions::{Driver, Mission};
use sensors::{Kind, Measurement};
use serde_json::json;
use sim_node::Simulation;
use world::{Motion, Tick};

use crate::console::Console;
use crate::mission_args::{MissionArgs, seconds};
use crate::{Outcome, Status};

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

pub fn execute(args: &Args, console: Console) -> Outcome {
    let mut mission = args.mission.load(console)?;
    // With the sensors taken off, the drive takes no time.
    let mut cameras = Vec::new();
    for (vehicle, plan) in mission.vehicles.iter_mut().enumerate() {
        plan.driver = Driver::Waypoint;
        let own = plan.sensors.drain(..).filter(|mounted| mounted.sensor.kind == Kind::Camera);
        cameras
            .extend(own.map(|mounted| (format!("{}/{}", plan.name, mounted.name), vehicle, mounted.sensor)));
    }
    let chosen = cameras.iter().find(|(name, ..)| args.camera.as_ref().is_none_or(|wanted| wanted == name));
    let (_, vehicle, camera) = chosen.ok_or_else(|| match &args.camera {
        Some(wanted) => Fault::new(format!("there is no camera `{wanted}`"))
            .help(did_you_mean(wanted, cameras.iter().map(|(name, ..)| name.as_str()))),
        None => Fault::new("no vehicle has a camera").help("add `camera` to a vehicle's `sensors`"),
    })?;

    let (tick, motions) =
        drive(&mission, Tick::from_seconds(args.at)).map_err(|error| Fault::new(error.to_string()))?;
    if let Measurement::Image(image) = camera.measure(&mission.world, &motions[*vehicle]) {
        save_png(&args.out, image.intrinsics.size, &image.pixels)?;
    }
    let text = format!("saved the view at {:.1} s to {}", tick.seconds(), args.out.display());
    console.result(&json!({ "file": args.out.display().to_string(), "time_s": tick.seconds() }), text);
    Ok(Status::Passed)
}

fn drive(mission: &Mission, until: Tick) -> Result<(Tick, Vec<Motion>), record::Error> {
    let mut simulation = Simulation::new(mission, Vec::new())?;
    while simulation.tick() < until && simulation.ending().is_none() {
        simulation.step()?;
    }
    Ok((simulation.tick(), simulation.motions().collect()))
}

pub fn save_png(path: &Path, [width, height]: [usize; 2], pixels: &[[u8; 3]]) -> Result<(), Fault> {
    let save = || {
        let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels.as_flattened())?;
        writer.finish()
    };
    save().map_err(|error| Fault::new(format!("cannot write {}: {error}", path.display())))
}
