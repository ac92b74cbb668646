//! `fieldtrial run`: ties the simulation to the wall clock, the stack and the run's folder.

mod for_console;
mod operator;
mod pace;
mod past;
mod progress;
pub mod resume;
mod sensor_record;
mod view;
mod watchdog;

use std::path::{Path, PathBuf};
use std::time::Instant;

use assessment::Report;
use input::store::Store;
use missions::Mission;
use record::{Ending, Entry, Event, Format, Inputs, RunFolder, Sink, Writer};
use serde_json::json;
use sim_node::Simulation;
use sim_node::ros::{Interface, start_record};
use world::Tick;

use self::operator::Operator;
pub use self::pace::{Pacer, Rate};
use self::past::Past;
pub use self::progress::Progress;
use self::sensor_record::SensorRecord;
pub use self::watchdog::Watchdog;
use crate::console::Console;
use crate::links::{LinkArgs, Links};
use crate::mission_args::{MissionArgs, seconds};
use crate::stack::{Session, StackArgs, Turn};
use crate::{Outcome, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    mission: MissionArgs,
    #[command(flatten)]
    flags: Flags,
}

/// Those of a new run and of a resumed one.
#[derive(clap::Args)]
struct Flags {
    /// The run's folder [default: runs/MISSION-N]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace an earlier run in that folder
    #[arg(long)]
    overwrite: bool,
    /// Stop at this time of the mission, with no verdict yet, for `fieldtrial resume` to go on from
    #[arg(long, value_name = "T", value_parser = seconds)]
    save_at: Option<f64>,
    /// Put measurements and frames into the record too
    #[arg(long)]
    record_sensors: bool,
    /// Leave out report.html, the one report that takes time to make
    #[arg(long)]
    no_html: bool,
    /// Show the run in 3-D as it goes, where any vehicle can be driven by the keys
    #[arg(long)]
    view: bool,
    /// Simulated seconds per second [default: 1 with a stack that is not in lock-step, or with no stack and --view
    /// or a link; otherwise max]
    #[arg(long, value_name = "R|max")]
    rate: Option<Rate>,
    #[command(flatten)]
    stack: StackArgs,
    /// Give the run up as invalid after this much wall-clock time
    #[arg(long, value_name = "T", value_parser = seconds)]
    wall_timeout: Option<f64>,
    /// The console has started this run, and is on its standard input
    #[arg(long, hide = true)]
    for_console: bool,
    #[command(flatten)]
    links: LinkArgs,
}

impl Flags {
    /// A stack's session has a default of its own.
    fn rate_without_stack(&self) -> Rate {
        self.rate.unwrap_or(if self.view || self.links.is_any_on() { Rate::REAL_TIME } else { Rate::MAX })
    }

    /// Actors that DIS moves need no stack.
    fn needs_stack(&self, mission: &Mission) -> bool {
        match self.links.moves_actors() && !self.stack.is_expected() {
            true => mission.needs_ros_for_vehicles(),
            false => mission.needs_ros(),
        }
    }
}

/// It is invalid like any other that is unfinished, so that no script takes it for a pass.
const SAVED: &str =
    "the run was saved before its end, so it has no verdict yet; go on with `fieldtrial resume`";

/// Why a run is invalid, in words for the user.
pub type Invalid = Box<dyn std::error::Error>;

pub fn execute(args: &Args, console: Console) -> Outcome {
    if args.flags.for_console {
        input::confine()?;
    }
    let (mission, inputs, store) = args.mission.load_and_keep(console)?;
    conduct(&args.flags, &mission, (inputs, store), None, console)
}

/// Runs a mission from its start, or on from an earlier run's `past`.
fn conduct(
    args: &Flags,
    mission: &Mission,
    (inputs, store): (Inputs, Store),
    past: Option<&Past>,
    console: Console,
) -> Outcome {
    Interface::whole(mission)?;
    args.stack.check(mission)?;
    let links = Links::open(&args.links, mission, console)?;
    let viewer = args.view.then(view::Waiting::open).transpose()?;
    let watchdog = Watchdog::start(args.wall_timeout)?;
    let folder = match &args.out {
        Some(path) => RunFolder::create(path, args.overwrite),
        None => RunFolder::create_numbered(Path::new("runs"), &mission.name),
    };
    let folder = folder?;
    let (viewer, operator) = viewer.map(|viewer| viewer.attach(&folder)).unzip();

    let started = Instant::now();
    let kept = inputs.write(&store, &folder);
    drop(store);
    let run = Run { args, console, mission, past, folder: &folder, watchdog: &watchdog };
    Ok(match kept.map_err(Invalid::from).and_then(|()| run.record_and_assess(operator, links)) {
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
            viewer.into_iter().for_each(|viewer| viewer.linger(&watchdog, console));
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
    args: &'a Flags,
    console: Console,
    mission: &'a Mission,
    past: Option<&'a Past>,
    folder: &'a RunFolder,
    watchdog: &'a Watchdog,
}

impl<'a> Run<'a> {
    fn record_and_assess(&self, at_viewer: Option<Operator>, mut links: Links) -> Result<Report, Invalid> {
        let Self { args, mission, past, folder, console, watchdog } = *self;
        folder.write_whole(&folder.resolved_mission(), mission.resolved.as_bytes())?;
        let (mut simulation, restored) = match past {
            Some(past) => past.restore(mission, folder, watchdog, console)?,
            None => (self.begin()?, Ok(())),
        };
        let caught_up = past.map_or(Ok::<_, Invalid>(()), |past| {
            restored?;
            Ok(past.own_up(&mut simulation, args.needs_stack(mission) || args.links.listens())?)
        });
        let mut operator =
            args.for_console.then(|| for_console::operator(folder, links.stanag)).transpose()?.or(at_viewer);
        // The wait for a stack may be long, and the start can be shown meanwhile.
        operator.iter_mut().try_for_each(|it| it.show(&simulation, args.rate_without_stack()))?;
        let mut session = caught_up.and_then(|()| {
            args.needs_stack(mission)
                .then(|| Session::start(mission, &args.stack, args.rate, folder, watchdog, console))
                .transpose()
        });
        let ending = loop {
            let outcome = match &mut session {
                Ok(session) => self.attempt(&mut simulation, session.as_mut(), operator.as_mut(), &mut links),
                Err(cause) => Err(cause.to_string().into()),
            };
            match (outcome, &mut session) {
                (Ok(None), Ok(Some(session))) => {
                    simulation.finish(Ending::Invalid("the run was reset".into()))?.finish()?;
                    folder.set_aside(session.reset()?)?;
                    simulation = self.begin()?;
                }
                (Ok(ending), _) => break ending.expect("only a stack resets"),
                (Err(cause), _) => break Ending::Invalid(cause.to_string()),
            }
        };
        let aid_of_links = links.aid;
        links.close(&mut simulation)?;
        let mut session = session.ok().flatten();
        let ending = match (ending, session.as_ref().and_then(Session::overload)) {
            (ending @ Ending::Invalid(_), _) | (ending, None) => ending,
            (ending, Some(cause)) => Ending::Invalid(format!("{cause} (the run ended when {ending})")),
        };
        if let Some(mut summary) = session.as_mut().map(|session| session.summary(&simulation)) {
            past.inspect(|past| past.pass_on_aids(&mut summary));
            if let Event::Linked { aids, .. } = &mut summary {
                aids.extend(aid_of_links.map(String::from));
            }
            let tick = simulation.tick();
            simulation.sink().write(tick, Entry::Event(summary))?;
        }
        let ruts = terrain_data::save_ruts(simulation.world(), &folder.ruts());
        simulation.finish(ending)?.finish()?;
        ruts.map_err(record::Error::at(folder.path()))?;
        let report = assessment::assess(folder)?;
        if let Some(mut session) = session {
            session.announce(json!(report.verdict).as_str().unwrap_or_default());
        }
        self.write_reports(&report)?;
        Ok(report)
    }

    fn begin(&self) -> Result<Simulation<'a, Writer>, record::Error> {
        let manifest =
            self.past.map_or_else(|| sim_node::manifest(self.mission), |past| past.terms(self.mission));
        Simulation::new(self.mission, start_record(self.folder, &manifest, self.mission)?)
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

    /// Runs to the mission's end; or with no ending, until the stack resets the run.
    fn attempt(
        &self,
        simulation: &mut Simulation<Writer>,
        mut session: Option<&mut Session>,
        mut operator: Option<&mut Operator>,
        links: &mut Links,
    ) -> Result<Option<Ending>, Invalid> {
        let mut sensor_record =
            self.args.record_sensors.then(|| SensorRecord::start(self.mission, simulation)).transpose()?;
        let (mut pacer, mut progress) = (Pacer::new(self.args.rate_without_stack()), None);
        let ending = loop {
            self.watchdog.check()?;
            if self.args.save_at.is_some_and(|time| simulation.tick() >= Tick::from_seconds(time)) {
                break Ending::Invalid(SAVED.into());
            }
            links.serve(simulation, false);
            if let Some(operator) = &mut operator {
                self.heed(operator, simulation, session.as_deref_mut(), &mut pacer, links)?;
            }
            match session.as_mut().map(|session| session.await_tick(simulation)).transpose()? {
                None => pacer.wait(),
                Some(Turn::Step) => {}
                Some(Turn::Reset) => return Ok(None),
                Some(Turn::End(ending)) => break ending,
            }
            simulation.step()?;
            sensor_record.iter_mut().try_for_each(|record| record.write(simulation))?;
            session.iter_mut().try_for_each(|session| session.publish(simulation))?;
            if let Some(ending) = simulation.ending() {
                break ending.clone();
            }
            progress.get_or_insert_with(Progress::start).show(simulation);
        };
        session.into_iter().try_for_each(Session::confirm)?;
        operator.into_iter().try_for_each(|operator| operator.show(simulation, pacer.rate()))?;
        Ok(Some(ending))
    }

    /// Shows the run to its operator and does what is asked, until the next tick may be taken.
    fn heed(
        &self,
        operator: &mut Operator,
        simulation: &mut Simulation<Writer>,
        mut session: Option<&mut Session>,
        pacer: &mut Pacer,
        links: &mut Links,
    ) -> Result<(), Invalid> {
        loop {
            operator.show(simulation, session.as_deref().map_or(pacer.rate(), Session::rate))?;
            let may_step = operator.attend(simulation, self.console)?;
            if let Some(rate) = operator.new_rate.take() {
                pacer.set_rate(rate);
                session.iter_mut().for_each(|session| session.set_rate(rate));
            }
            if may_step {
                return Ok(());
            }
            self.watchdog.check()?;
            pacer.resume();
            links.serve(simulation, true);
            session.iter_mut().try_for_each(|session| session.stand_by(simulation))?;
        }
    }
}
