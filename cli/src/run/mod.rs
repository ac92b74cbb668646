//! `fieldtrial run`: ties the simulation to the wall clock, the stack and the run's folder.

mod pace;
mod progress;
mod ros_link;
mod sensor_record;
mod stack;
mod watchdog;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use assessment::Report;
use input::Fault;
use missions::Mission;
use record::{Ending, Format, RunFolder, Writer};
use serde_json::json;
use sim_node::Simulation;
use sim_node::ros::Interface;

use self::pace::{Pacer, Rate};
pub use self::progress::Progress;
use self::ros_link::RosLink;
use self::sensor_record::SensorRecord;
use self::stack::Stack;
use self::watchdog::Watchdog;
use crate::console::Console;
use crate::mission_args::{MissionArgs, seconds};
use crate::{Outcome, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    mission: MissionArgs,
    /// The run's folder [default: runs/MISSION-N]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace an earlier run in that folder
    #[arg(long)]
    overwrite: bool,
    /// Put measurements and frames into the record too
    #[arg(long)]
    record_sensors: bool,
    /// Leave out report.html, the one report that takes time to make
    #[arg(long)]
    no_html: bool,
    /// Simulated seconds per second [default: 1 when ROS drives, otherwise max]
    #[arg(long, value_name = "R|max")]
    rate: Option<Rate>,
    /// A shell command that starts the stack under test; its output is kept, and it is stopped afterwards
    #[arg(long, value_name = "CMD")]
    stack: Option<String>,
    /// How long to wait for the stack's first command
    #[arg(long, value_name = "T", default_value = "60s", value_parser = seconds)]
    wait_for_stack: f64,
    /// Give the run up as invalid after this much wall-clock time
    #[arg(long, value_name = "T", value_parser = seconds)]
    wall_timeout: Option<f64>,
}

/// Why a run is invalid, in words for the user.
type Invalid = Box<dyn std::error::Error>;

pub fn execute(args: &Args, console: Console) -> Outcome {
    let (mission, inputs, store) = args.mission.load_and_keep(console)?;
    let interface = Interface::new(&mission)?;
    if args.stack.is_some() && !mission.needs_ros() {
        let fault = Fault::new(
            "--stack is given, but the stack would drive nothing, and be scored on the built-in driver's work",
        );
        Err(fault.help(format!("add --set vehicles.{}.driver=ros", mission.vehicles[0].name)))?;
    }
    let folder = match &args.out {
        Some(path) => RunFolder::create(path, args.overwrite),
        None => RunFolder::create_numbered(Path::new("runs"), &mission.name),
    };
    let folder = folder?;

    let started = Instant::now();
    let kept = inputs.write(&store, &folder);
    drop(store);
    let run = Run { args, console, mission: &mission, folder: &folder };
    Ok(match kept.and_then(|()| run.record_and_assess(&interface)) {
        Ok(report) => {
            let status = console.report(&report);
            console.note(format_args!(
                "Took {:.1} s. The run is in {}",
                started.elapsed().as_secs_f64(),
                folder.path().display()
            ));
            if folder.report(Format::Html).exists() {
                console.note(format_args!("To see it, open {}", folder.report(Format::Html).display()));
            }
            status
        }
        Err(cause) => {
            let reason = format!("the run could not be recorded: {cause}");
            console.result(
                &json!({ "version": 1, "verdict": "invalid", "reasons": [reason] }),
                format_args!("INVALID: {reason}"),
            );
            Status::Invalid
        }
    })
}

struct Run<'a> {
    args: &'a Args,
    console: Console,
    mission: &'a Mission,
    folder: &'a RunFolder,
}

impl Run<'_> {
    fn record_and_assess(&self, interface: &Interface) -> Result<Report, record::Error> {
        self.folder.write_whole(&self.folder.resolved_mission(), self.mission.resolved.as_bytes())?;
        let writer = Writer::create(self.folder, &sim_node::manifest(self.mission))?;
        let mut simulation = Simulation::new(self.mission, writer)?;
        let ending =
            self.drive(&mut simulation, interface).unwrap_or_else(|cause| Ending::Invalid(cause.to_string()));
        let ruts = terrain_data::save_ruts(simulation.world(), &self.folder.ruts());
        simulation.finish(ending)?.finish()?;
        ruts.map_err(record::Error::at(self.folder.path()))?;
        let report = assessment::assess(self.folder)?;
        self.write_reports(&report)?;
        Ok(report)
    }

    /// Once `report.json` is written the verdict stands, whatever becomes of the other forms.
    fn write_reports(&self, report: &Report) -> Result<(), record::Error> {
        let write = |formats: &[Format]| {
            reports::write(report, formats, self.folder, Some(self.mission), self.folder)
        };
        write(&[Format::Json])?;
        let is_wanted =
            |format: &Format| *format != Format::Json && !(self.args.no_html && *format == Format::Html);
        if let Err(error) = write(&Format::ALL.into_iter().filter(is_wanted).collect::<Vec<_>>()) {
            self.console.warn(format_args!("{error}; write the reports again with `fieldtrial score --out`"));
        }
        Ok(())
    }

    fn drive(&self, simulation: &mut Simulation<Writer>, interface: &Interface) -> Result<Ending, Invalid> {
        let watchdog = Watchdog::start(self.args.wall_timeout)?;
        let mut ros = self
            .mission
            .needs_ros()
            .then(|| RosLink::start(interface, self.folder, self.console))
            .transpose()?;
        let mut stack =
            self.args.stack.as_deref().map(|command| Stack::start(command, self.folder)).transpose()?;
        if let Some(ros) = &mut ros {
            self.wait_for_stack(simulation, ros, &mut stack, &watchdog)?;
        }

        let mut pacer =
            Pacer::new(self.args.rate.unwrap_or(if ros.is_some() { Rate::REAL_TIME } else { Rate::MAX }));
        let sensor_record = self
            .args
            .record_sensors
            .then(|| SensorRecord::start(&interface.outputs, simulation))
            .transpose()?;
        let progress = Progress::start();
        loop {
            simulation.step()?;
            if let Some(sensor_record) = &sensor_record {
                sensor_record.write(simulation)?;
            }
            if let Some(ros) = &mut ros {
                ros.publish(simulation)?;
            }
            if let Some(ending) = simulation.ending() {
                return Ok(ending.clone());
            }
            progress.show(simulation);
            pacer.wait();
            if let Some(ros) = &mut ros {
                ros.deliver_commands(simulation)?;
            }
            watchdog.check()?;
            if let Some(status) =
                stack.as_mut().and_then(Stack::exit_status).filter(|_| simulation.is_waiting_for_commands())
            {
                return Ok(Ending::StackExited(status.to_string()));
            }
        }
    }

    /// Publishes the standing world, so that a stack can come up, until its first command.
    fn wait_for_stack(
        &self,
        simulation: &mut Simulation<Writer>,
        ros: &mut RosLink,
        stack: &mut Option<Stack>,
        watchdog: &Watchdog,
    ) -> Result<(), Invalid> {
        let (wait, topics) = (self.args.wait_for_stack, ros.command_topics());
        self.console.note(format_args!("Waiting up to {wait} s for a command on {topics}"));
        let deadline = Instant::now() + Duration::from_secs_f64(wait);
        let mut pacer =
            Pacer::new(self.args.rate.filter(|rate| *rate != Rate::MAX).unwrap_or(Rate::REAL_TIME));
        while Instant::now() < deadline {
            ros.publish(simulation)?;
            pacer.wait();
            let has_command = ros.deliver_commands(simulation)?;
            match stack.as_mut().and_then(Stack::exit_status) {
                _ if has_command => return Ok(()),
                // It may have handed over to a daemon, of which nothing more can be known.
                Some(status) if status.success() => *stack = None,
                Some(status) => Err(format!(
                    "the stack ended ({status}) before its first command; see {}",
                    self.folder.stack_log().display()
                ))?,
                None => watchdog.check()?,
            }
        }
        Err(format!(
            "no stack came: nothing commanded {topics} within {wait} s. Start it with --stack or with the same ROS_DOMAIN_ID, \
             or raise --wait-for-stack"
        ))?
    }
}
