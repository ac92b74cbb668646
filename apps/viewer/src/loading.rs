//! Loading a run. Its record is played on a thread of its own.

use std::sync::{Arc, mpsc};

use config::Faults;
use playback::Cue;
use record::{Manifest, Reader, RunFolder};
use reports::story::Story;
use scoring::Panel;

use crate::cues;
use crate::run::Run;
use crate::timeline::Timeline;
use crate::timeline_builder::TimelineBuilder;

impl Run {
    /// Its incidents and its verdict are known from the start.
    pub fn of_record(folder: RunFolder) -> Result<Self, Faults> {
        let reader = Reader::open(&folder)?;
        let (run, manifest) = (Self::load(folder)?, reader.manifest().clone());
        run.mission.check_matches(&manifest)?;
        run.read_outcome()?;
        Ok(run.start(manifest, cues::of_record(reader)))
    }

    pub fn of_live_run(
        folder: RunFolder,
        cues: impl Iterator<Item = Cue> + Send + 'static,
    ) -> Result<Self, Faults> {
        let run = Self::load(folder)?;
        let manifest = run.mission.manifest();
        Ok(run.start(manifest, cues))
    }

    fn load(folder: RunFolder) -> Result<Self, Faults> {
        let mut mission = missions::of_run(&folder)?;
        // Only the sensors that are drawn need measure, and no driver needs to hear of them.
        for mounted in mission.vehicles.iter_mut().flat_map(|plan| &mut plan.sensors) {
            mounted.sensor.is_on_demand = true;
        }
        Ok(Self { timeline: Arc::new(Timeline::new(&mission).into()), mission: mission.into(), folder })
    }

    fn read_outcome(&self) -> Result<(), record::Error> {
        let (report, reader) = (scoring::assess(&self.folder)?, Reader::open(&self.folder)?);
        let story = Story::new(&reader.manifest().clone(), reader, &report);
        let mut timeline = self.timeline();
        timeline.tell(&story);
        timeline.report = Some(report);
        Ok(())
    }

    /// Returns once there is a first frame.
    fn start(self, manifest: Manifest, cues: impl Iterator<Item = Cue> + Send + 'static) -> Self {
        let (run, (has_begun, beginning)) = (self.clone(), mpsc::channel());
        std::thread::spawn(move || {
            let (standing, mut cues) = (scoring::standing_criteria(&manifest), cues.peekable());
            let outcome = loop {
                let first = match cues.next_if(|cue| matches!(cue, Cue::Entries(0, _))) {
                    Some(Cue::Entries(_, entries)) => entries.into_iter().map(Into::into).collect(),
                    _ => Vec::new(),
                };
                let panel = Panel::new(&manifest, &standing);
                let mut builder = TimelineBuilder::new(&run, &manifest, panel, &first);
                _ = has_begun.send(());
                match builder.follow(&mut cues) {
                    Some(Cue::Begin(_)) => {}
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
