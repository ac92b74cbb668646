//! What is being looked at.

use config::{InputError, did_you_mean};

use crate::camera::Camera;
use crate::player::PlaybackClock;
use crate::run::ViewedRun;

pub struct Viewer {
    pub run: ViewedRun,
    pub player: PlaybackClock,
    pub camera: Camera,
    pub shows: VisibleLayers,
    /// The seconds of the run in each second of the video, if one is being made.
    pub video_rate: Option<f64>,
}

/// What can be hidden.
pub struct VisibleLayers {
    pub lidar: bool,
    /// Paths, zones and names.
    pub plans: bool,
    pub metrics: bool,
    pub keys: bool,
    /// The pause, the rate and the hint at the keys, which mean nothing in a screenshot.
    pub controls: bool,
}

impl Viewer {
    pub fn new(run: ViewedRun, player: PlaybackClock) -> Self {
        let shows = VisibleLayers { lidar: true, plans: true, metrics: true, keys: false, controls: true };
        Self { camera: Camera::new(&run.scenario), run, player, shows, video_rate: None }
    }

    pub fn follow(&mut self, name: &str) -> Result<(), InputError> {
        let names = self.run.scenario.vehicles.iter().map(|plan| plan.name.as_str());
        let unknown = || {
            InputError::new(format!("this run has no vehicle `{name}`"))
                .help(did_you_mean(name, names.clone()))
        };
        self.camera.vehicle = names.clone().position(|known| known == name).ok_or_else(unknown)?;
        Ok(())
    }

    /// The moment that is shown.
    pub fn time(&self) -> f64 {
        self.player.time.min(self.run.timeline().head())
    }
}
