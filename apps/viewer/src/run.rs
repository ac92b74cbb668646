//! The run that is shown.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use record::RunFolder;
use scenario::Scenario;

use crate::timeline::Timeline;

/// A run, as far as it has been played.
#[derive(Clone)]
pub struct ViewedRun {
    pub scenario: Arc<Scenario>,
    pub folder: RunFolder,
    pub timeline: Arc<Mutex<Timeline>>,
}

impl ViewedRun {
    pub fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.timeline.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
