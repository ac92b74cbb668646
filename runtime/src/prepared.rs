//! A run's inputs, and the way from them to its report.

use std::path::Path;
use std::sync::Arc;

use config::store::Store;
use config::{Fault, Faults};
use record::{Inputs, Reader, RunFolder, VERSION};
use ros_topics::Interface;
use scenario::Mission;
use scoring::Report;
use world::Tick;

use crate::links::Links;
use crate::past::Past;
use crate::run::Run;
use crate::watchdog::Watchdog;
use crate::{Frontend, Invalid, RunOptions, Viewer, live_view};

/// A scenario, with all that its run's folder must keep of its inputs.
pub struct PreparedRun {
    mission: Arc<Mission>,
    inputs: Inputs,
    store: Store,
    past: Option<Past>,
}

/// What a run has left.
pub struct FinishedRun {
    /// No other run can write into it while this is held.
    pub folder: RunFolder,
    /// The report, or why the run could not be recorded.
    pub report: Result<Report, Invalid>,
    viewer: Option<Viewer>,
    watchdog: Watchdog,
}

impl PreparedRun {
    /// Loads a mission file or a bundled mission, with `path=value` settings applied.
    pub fn load(path: &Path, settings: &[String]) -> Result<Self, Faults> {
        let (mission, store) = Store::keep(|| missions::load(path, settings));
        let mission = Arc::new(mission?);
        mission.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(Self { mission, inputs: Inputs::new(path, settings, &store), store, past: None })
    }

    /// Loads an earlier run, to go on from a time or from the end of its record. Its folder is its saved state.
    pub fn resume(folder: &Path, at: Option<Tick>) -> Result<Self, Faults> {
        let folder = RunFolder::existing(folder);
        let reader = Reader::open(&folder)?;
        let mission = Arc::new(missions::of_run(&folder)?);
        let (mut inputs, store) = (Inputs::read(&folder)?, Inputs::read_store(&folder)?);
        let made_by = std::mem::replace(&mut inputs.fieldtrial, VERSION.into());
        let past = Some(Past::read(folder, reader, &mission, made_by, at)?);
        Ok(Self { mission, inputs, store, past })
    }

    /// Runs, records and scores it. Faults are bad input, and come before anything is written.
    pub fn execute(self, options: &RunOptions, frontend: &Frontend) -> Result<FinishedRun, Faults> {
        let Self { mission, inputs, store, past } = self;
        past.iter().try_for_each(|past| check_can_resume(past, options, frontend))?;
        Interface::whole(&mission)?;
        options.stack.check(&mission)?;
        let links = Links::open(&options.links, &mission)?;
        let viewer = options.view.then(live_view::Waiting::open).transpose()?;
        let watchdog = Watchdog::start(frontend.is_interrupted.clone(), options.wall_timeout);
        let folder = match &options.out {
            Some(path) => RunFolder::create(path, options.overwrite)?,
            None => RunFolder::create_numbered(Path::new("runs"), &mission.name)?,
        };
        let (viewer, operator) = viewer.map(|viewer| viewer.attach(&folder)).unzip();
        let kept = inputs.write(&store, &folder);
        drop(store);
        let run = Run {
            options,
            frontend,
            mission: &mission,
            past: past.as_ref(),
            folder: &folder,
            watchdog: &watchdog,
        };
        let report = kept.map_err(Invalid::from).and_then(|()| run.record_and_assess(operator, links));
        Ok(FinishedRun { folder, report, viewer, watchdog })
    }
}

impl FinishedRun {
    /// Waits until the user closes the viewer, if the run had one.
    pub fn wait_for_viewer(self) {
        self.viewer.into_iter().for_each(|viewer| viewer.linger(&self.watchdog));
    }
}

fn check_can_resume(past: &Past, options: &RunOptions, frontend: &Frontend) -> Result<(), Fault> {
    let is_own_folder = |out: &Path| out.canonicalize().ok() == past.folder.path().canonicalize().ok();
    if options.view || frontend.connect_operator.is_some() {
        Err(Fault::new("a resumed run cannot be watched as it goes").help("use `fieldtrial view` afterwards"))
    } else if options.out.as_deref().is_some_and(is_own_folder) {
        Err(Fault::new("a run cannot be resumed into its own folder").help("choose another --out"))
    } else if options.save_at.is_some_and(|time| Tick::from_seconds(time) <= past.until) {
        Err(Fault::new(format!(
            "--save-at is not after {} s, where the run goes on from",
            past.until.seconds()
        ))
        .help("give a later time; it counts from the mission's start"))
    } else {
        Ok(())
    }
}
