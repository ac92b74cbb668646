//! Loading a run. Its record is played on a thread of its own.

use std::sync::{Arc, mpsc};

use config::InputErrors;
use playback::LiveMessage;
use record::{RecordReader, RunFolder, RunManifest};
use reports::history::RunHistory;
use scoring::MetricEvaluator;

use crate::messages;
use crate::run::ViewedRun;
use crate::timeline::Timeline;
use crate::timeline_builder::TimelineBuilder;

impl ViewedRun {
    /// Its incidents and its verdict are known from the start. It is played no further than a little past `until`.
    pub fn of_record(folder: RunFolder, until: Option<f64>) -> Result<Self, InputErrors> {
        let reader = RecordReader::open(&folder)?;
        let (run, manifest) = (Self::load(folder)?, reader.manifest().clone());
        run.scenario.check_matches(&manifest)?;
        run.read_outcome()?;
        Ok(run.start(manifest, messages::of_record(reader, until.map_or(f64::INFINITY, |time| time + 1.0))))
    }

    pub fn of_live_run(
        folder: RunFolder,
        messages: impl Iterator<Item = LiveMessage> + Send + 'static,
    ) -> Result<Self, InputErrors> {
        let run = Self::load(folder)?;
        let manifest = run.scenario.manifest();
        Ok(run.start(manifest, messages))
    }

    fn load(folder: RunFolder) -> Result<Self, InputErrors> {
        let mut scenario = missions::of_run(&folder)?;
        // Only the sensors that are drawn need measure, and no driver needs to hear of them.
        for mounted in scenario.vehicles.iter_mut().flat_map(|plan| &mut plan.sensors) {
            mounted.sensor.is_on_demand = true;
        }
        Ok(Self { timeline: Arc::new(Timeline::new(&scenario).into()), scenario: scenario.into(), folder })
    }

    fn read_outcome(&self) -> Result<(), record::Error> {
        let (report, reader) = (scoring::assess(&self.folder)?, RecordReader::open(&self.folder)?);
        let history =
            RunHistory::new(&reader.manifest().clone(), reader, &report).with_faults_of(Some(&self.scenario));
        let mut timeline = self.timeline();
        timeline.tell(&history);
        timeline.report = Some(report);
        Ok(())
    }

    /// Returns once there is a first frame.
    fn start(
        self,
        manifest: RunManifest,
        messages: impl Iterator<Item = LiveMessage> + Send + 'static,
    ) -> Self {
        let (run, (has_begun, beginning)) = (self.clone(), mpsc::channel());
        std::thread::spawn(move || {
            let (standing, mut messages) = (scoring::default_criteria(&manifest), messages.peekable());
            let outcome = loop {
                let first = match messages.next_if(|message| matches!(message, LiveMessage::Entries(0, _))) {
                    Some(LiveMessage::Entries(_, entries)) => entries.into_iter().map(Into::into).collect(),
                    _ => Vec::new(),
                };
                let evaluator = MetricEvaluator::new(&manifest, &standing);
                let mut builder = TimelineBuilder::new(&run, &manifest, evaluator, &first);
                _ = has_begun.send(());
                match builder.follow(&mut messages) {
                    Some(LiveMessage::Begin(_)) => {}
                    Some(_) => break run.read_outcome(),
                    None => break Ok(()),
                }
            };
            let mut timeline = run.timeline();
            timeline.warning = outcome.err().map(|error| error.to_string());
            (timeline.is_complete, timeline.live_pace) = (true, None);
        });
        _ = beginning.recv();
        self
    }
}
