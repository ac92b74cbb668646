//! `fieldtrial vehicle`.

pub mod calibrate;
mod drawing;
mod info;
mod trials;
pub mod validate;

use std::path::Path;
use std::sync::Arc;

use config::{InputError, InputErrors};
use robots::{ModelSource, Robot};
use vehicles::{GroundModel, VehicleModel};

use crate::CommandResult;
use crate::terminal::Terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show what was read of a ground vehicle and what was assumed, and draw it
    Info(info::Args),
    /// Measure a ground vehicle in standard manoeuvres
    Test(trials::Args),
}

pub fn execute(command: &Command, terminal: Terminal) -> CommandResult {
    match command {
        Command::Info(args) => info::execute(args, terminal),
        Command::Test(args) => trials::execute(args, terminal),
    }
}

#[derive(clap::Args)]
struct ModelArgs {
    /// A URDF or xacro file, a vehicle file, or the name of a bundled vehicle
    model: String,
    /// An argument of the xacro file
    #[arg(long = "xacro-arg", value_name = "NAME:=VALUE", value_parser = xacro_argument)]
    xacro_args: Vec<(String, String)>,
}

fn xacro_argument(text: &str) -> Result<(String, String), &'static str> {
    text.split_once(":=")
        .map(|(name, value)| (name.into(), value.into()))
        .ok_or("write it like use_sim:=true")
}

impl ModelArgs {
    /// Loads it and shows its warnings.
    fn load(&self, terminal: Terminal) -> Result<(Robot, Arc<GroundModel>), InputErrors> {
        let robot = robots::load(&ModelSource::named_by_user(
            &self.model,
            self.xacro_args.iter().cloned().collect(),
        ))?;
        robot.warnings.iter().for_each(|warning| terminal.warn(warning));
        let VehicleModel::Ground(model) = robot.model.clone() else {
            return Err(InputError::new(format!("`{}` is not a ground vehicle", self.model))
                .help("name one with wheels or tracks")
                .into());
        };
        Ok((robot, model))
    }
}

fn check_svg_name(path: Option<&Path>, what: &str) -> Result<(), InputError> {
    match path.filter(|path| !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg"))) {
        Some(path) => {
            Err(InputError::new(format!("{what} drawn as SVG, and cannot be saved as {}", path.display()))
                .help("end the name in .svg"))
        }
        None => Ok(()),
    }
}

fn cannot_write(path: &Path, error: std::io::Error) -> InputError {
    InputError::new(format!("cannot write {}: {error}", path.display()))
}
