//! A run that is not over, or not begun, as the map and the plots draw it.

use record::{RecordEntry, RunManifest};
use serde_json::{Value as Json, json};
use world::Tick;

use crate::history::HistoryBuilder;
use crate::html::data;

/// The history so far. Its size is bounded, however long the run.
pub struct LiveMap(HistoryBuilder<'static>);

impl LiveMap {
    /// A run that has only its plan.
    pub fn new(manifest: RunManifest) -> Self {
        Self(HistoryBuilder::new(manifest, &[]))
    }

    /// Takes the next entry. States need come only ten times a second.
    pub fn take(&mut self, tick: Tick, entry: RecordEntry) {
        self.0.take(tick, entry);
    }

    /// Says that the latest tick has had all its entries.
    pub fn catch_up(&mut self) {
        self.0.close_tick(true);
    }

    /// The zones, places and routes.
    pub fn plan(&self) -> Json {
        data::plan(&self.0.history)
    }

    /// The tracks and their plots after a time, and the moments after so many.
    pub fn news(&self, time: f64, moments: usize) -> Json {
        let history = self.0.history.after(time);
        let plots = data::PLOTS.iter().chain(&data::STEERING_PLOTS);
        let elevation = self.0.manifest.origin.elevation_m;
        json!({
            "tracks": history.tracks.iter().map(data::track).collect::<Json>(),
            "plots": plots.map(|plot| plot.of(&history, elevation, &[])).collect::<Json>(),
            "moments": self.0.history.moments.iter().skip(moments).map(data::moment).collect::<Json>(),
        })
    }
}
