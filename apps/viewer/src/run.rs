//! The run that is shown.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use record::RunFolder;
use scenario::Mission;

use crate::timeline::Timeline;

/// A run, as far as it has been played.
#[derive(Clone)]
pub struct Run {
    pub mission: Arc<Mission>,
    pub folder: RunFolder,
    pub timeline: Arc<Mutex<Timeline>>,
}

impl Run {
    pub fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.timeline.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
