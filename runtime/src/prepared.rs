//! A run's inputs, and the way from them to its report.

use std::path::Path;
use std::sync::Arc;

use config::store::InputStore;
use config::{InputError, InputErrors};
use missions::{LoadCache, MissionSource};
use record::{RecordReader, ReportFormat, RunFolder, RunInputs, VERSION};
use ros_topics::RosInterface;
use scenario::Scenario;
use scoring::Report;
use world::Tick;

use crate::earlier_run::ReplaySource;
use crate::field_drive::{self, FieldDrive};
use crate::links::ExternalLinks;
use crate::run::RunLoop;
use crate::watchdog::Watchdog;
use crate::{
    FieldDriveOptions, Frontend, InProcessStack, InputPlayback, InvalidRun, RunOptions, ViewerProcess,
    live_view,
};

/// A scenario, with all that its run's folder must keep of its inputs.
#[derive(Clone)]
pub struct PreparedRun {
    scenario: Arc<Scenario>,
    inputs: Arc<RunInputs>,
    store: Arc<InputStore>,
    past: Option<Arc<ReplaySource>>,
}

/// What a run has left.
pub struct FinishedRun {
    /// No other run can write into it while this is held.
    pub folder: RunFolder,
    /// The report, or why the run could not be recorded.
    pub report: Result<Report, InvalidRun>,
    viewer: Option<ViewerProcess>,
    watchdog: Watchdog,
}

impl PreparedRun {
    /// Loads a mission file or a bundled mission, with `path=value` settings applied.
    pub fn load(source: &MissionSource, settings: &[String]) -> Result<Self, InputErrors> {
        Self::load_cached(source, settings, &LoadCache::default())
    }

    /// The same, with what a cache has kept from earlier loadings. Their files must not have changed.
    pub fn load_cached(
        source: &MissionSource,
        settings: &[String],
        cache: &LoadCache,
    ) -> Result<Self, InputErrors> {
        let (scenario, store) = InputStore::keep(|| missions::load_source(source, settings, cache));
        let scenario = Arc::new(scenario?);
        scenario.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(Self {
            scenario,
            inputs: RunInputs::new(&source.path, settings, &store).into(),
            store: store.into(),
            past: None,
        })
    }

    /// What is to be run.
    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    /// Loads an earlier run, to go on from a time or from the end of its record. Its folder is its saved state.
    pub fn resume(folder: &Path, at: Option<Tick>) -> Result<Self, InputErrors> {
        let folder = RunFolder::existing(folder);
        let reader = RecordReader::open(&folder)?;
        field_drive::check_is_simulated(reader.manifest())?;
        let scenario = Arc::new(missions::of_run(&folder)?);
        let (mut inputs, store) = (RunInputs::read(&folder)?, RunInputs::read_store(&folder)?);
        let made_by = std::mem::replace(&mut inputs.fieldtrial, VERSION.into());
        let past = Some(ReplaySource::read(folder, reader, &scenario, made_by, at)?.into());
        Ok(Self { scenario, inputs: inputs.into(), store: store.into(), past })
    }

    /// Runs, records and scores it. Errors are bad input, and come before anything is written.
    ///
    /// A `stack` takes the place of one that is reached over ROS 2 or rosbridge.
    pub fn execute(
        self,
        options: &RunOptions,
        frontend: &Frontend,
        stack: Option<&mut dyn InProcessStack>,
    ) -> Result<FinishedRun, InputErrors> {
        let Self { scenario, inputs, store, past } = self;
        past.iter().try_for_each(|past| check_can_resume(past, options, frontend))?;
        RosInterface::whole(&scenario)?;
        options.stack.check(&scenario)?;
        options.clips.then(crate::video::check_programs).transpose()?;
        let links = ExternalLinks::open(&options.links, &scenario)?;
        let viewer = options.view.then(live_view::PendingViewer::open).transpose()?;
        let watchdog = Watchdog::start(frontend.is_interrupted.clone(), options.wall_timeout);
        let folder = match &options.out {
            Some(path) => RunFolder::create(path, options.overwrite)?,
            None => RunFolder::create_numbered(Path::new("runs"), &scenario.name)?,
        };
        let (viewer, operator) = viewer.map(|viewer| viewer.attach(&folder)).unzip();
        let kept = inputs.write(&store, &folder);
        drop(store);
        let run = RunLoop {
            options,
            frontend,
            scenario: &scenario,
            past: past.as_deref(),
            tested: options.tested.describe(options.stack.stack.as_deref()),
            folder: &folder,
            watchdog: &watchdog,
        };
        let report =
            kept.map_err(InvalidRun::from).and_then(|()| run.record_and_assess(operator, links, stack));
        Ok(FinishedRun { folder, report, viewer, watchdog })
    }

    /// Makes the folder of a simulation of this scenario that kept no record, by simulating its inputs again.
    pub fn save(
        self,
        mut playback: InputPlayback,
        options: &RunOptions,
        frontend: &Frontend,
    ) -> Result<FinishedRun, InputErrors> {
        let finished = self.execute(options, frontend, Some(&mut playback))?;
        if playback.differs && !(frontend.is_interrupted)() {
            let path = finished.folder.path().display();
            Err(InputError::new(format!("the run in {path} is not the one that was simulated"))
                .help("do not change the mission's files while it is in use"))?;
        }
        Ok(finished)
    }

    /// Scores a real drive in place of a simulated one, and leaves a folder like that of any run.
    pub fn score_log(
        self,
        log: &field_logs::FieldLog,
        options: &FieldDriveOptions,
        out: Option<&Path>,
        overwrite: bool,
    ) -> Result<(Report, RunFolder), InputErrors> {
        let drive = FieldDrive::new(log, options, &self.scenario)?;
        let folder = match out {
            Some(path) => RunFolder::create(path, overwrite)?,
            None => RunFolder::create_numbered(Path::new("runs"), &self.scenario.name)?,
        };
        self.inputs.write(&self.store, &folder)?;
        folder.write_whole(&folder.resolved_mission(), self.scenario.resolved.as_bytes())?;
        drive.record(&self.scenario, &folder)?;
        let report = scoring::assess(&folder)?;
        reports::write(&report, &ReportFormat::ALL, &folder, Some(&self.scenario), &folder)?;
        Ok((report, folder))
    }
}

impl FinishedRun {
    /// Waits until the user closes the viewer, if the run had one.
    pub fn wait_for_viewer(self) {
        self.viewer.into_iter().for_each(|viewer| viewer.wait_until_closed(&self.watchdog));
    }
}

fn check_can_resume(
    past: &ReplaySource,
    options: &RunOptions,
    frontend: &Frontend,
) -> Result<(), InputError> {
    let is_own_folder = |out: &Path| out.canonicalize().ok() == past.folder.path().canonicalize().ok();
    if options.view || frontend.connect_operator.is_some() {
        Err(InputError::new("a resumed run cannot be watched as it goes")
            .help("use `fieldtrial view` afterwards"))
    } else if options.out.as_deref().is_some_and(is_own_folder) {
        Err(InputError::new("a run cannot be resumed into its own folder").help("choose another --out"))
    } else if options.save_at.is_some_and(|time| Tick::from_seconds(time) <= past.until) {
        Err(InputError::new(format!(
            "--save-at is not after {} s, where the run goes on from",
            past.until.seconds()
        ))
        .help("give a later time; it counts from the mission's start"))
    } else {
        Ok(())
    }
}
