//! What the console knows of the latest run, and what of that a page has yet to be sent.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use record::RecordEntry;
use reports::LiveMap;
use serde::Deserialize;
use serde_json::{Value, json};
use world::{Motion, Tick};

use super::station::StationState;
use super::update::RunUpdate;
use crate::past_runs;

const MOST_NOTES: usize = 1000;

#[derive(Default)]
pub(super) struct LatestRun {
    /// Counts the runs, and the attempts within them.
    number: u64,
    pub is_running: bool,
    mission: PathBuf,
    folder: Option<PathBuf>,
    story: Option<LiveMap>,
    status: Value,
    picture: Option<(usize, String)>,
    /// What the run has said on its standard error, and at what time.
    notes: Vec<(f64, String)>,
    result: Option<Value>,
    /// If the run listens for control stations.
    pub desk: Option<StationState>,
}

/// How much a page has been told.
#[derive(Deserialize)]
pub(crate) struct PageCursor {
    number: u64,
    time: f64,
    moments: usize,
    notes: usize,
}

impl LatestRun {
    pub fn begin(&mut self, mission: &Path) {
        *self =
            Self { number: self.number + 1, is_running: true, mission: mission.into(), ..Self::default() };
    }

    pub fn take(&mut self, update: RunUpdate) {
        let (tick, entry) = match update {
            RunUpdate::Begin { folder, manifest } => {
                (self.number, self.folder, self.story) =
                    (self.number + 1, Some(folder), Some(LiveMap::new(*manifest)));
                return;
            }
            RunUpdate::Station(briefing) => {
                match StationState::open(briefing) {
                    Ok(desk) => self.desk = Some(desk),
                    Err(error) => {
                        self.note(format!("error: the console cannot be a control station: {error}"))
                    }
                }
                return;
            }
            RunUpdate::Status(status) => {
                self.desk.iter_mut().for_each(StationState::attend);
                self.story.iter_mut().for_each(LiveMap::catch_up);
                self.status = status;
                return;
            }
            RunUpdate::Picture(vehicle, image) => {
                self.picture = Some((vehicle, image));
                return;
            }
            RunUpdate::State(tick, vehicle, motion) => {
                (tick, RecordEntry::State { vehicle, motion: Motion::from_components(&motion) })
            }
            RunUpdate::Actor(tick, actor, motion) => {
                (tick, RecordEntry::Actor { actor, motion: Motion::from_components(&motion) })
            }
            RunUpdate::Event(tick, event) => (tick, RecordEntry::Event(event)),
        };
        if let Some(story) = &mut self.story {
            story.take(Tick(tick), entry);
        }
    }

    pub fn note(&mut self, text: String) {
        if self.notes.len() < MOST_NOTES {
            self.notes.push((self.status["time"].as_f64().unwrap_or_default(), text));
        }
    }

    pub fn end(&mut self, status: io::Result<ExitStatus>) {
        (self.is_running, self.result) = (false, self.folder.as_deref().and_then(past_runs::summary));
        if self.result.is_none() {
            let cause = status.map_or_else(|error| error.to_string(), |status| status.to_string());
            self.note(format!("error: the run ended with no report ({cause})"));
        }
    }

    pub fn news(&self, known: &PageCursor) -> Value {
        let nothing = PageCursor { number: self.number, time: -1.0, moments: 0, notes: 0 };
        let known = if known.number == self.number { known } else { &nothing };
        let story = self.story.as_ref().map(|story| story.news(known.time, known.moments));
        // Routes and zones are added only by the mission's events, and each of those is a moment.
        let is_plan_news = known.time < 0.0 || story.as_ref().is_some_and(|it| it["moments"] != json!([]));
        json!({
            "number": self.number,
            "is_running": self.is_running,
            "mission": self.mission.to_string_lossy(),
            "status": self.status,
            "picture": self.picture.as_ref().filter(|_| self.is_running || known.time < 0.0),
            "notes": self.notes.get(known.notes..).unwrap_or_default(),
            "plan": self.story.as_ref().filter(|_| is_plan_news).map(LiveMap::plan),
            "story": story,
            "result": self.result,
            "stanag": self.desk.as_ref().map(StationState::news),
        })
    }
}
