//! What is being looked at.

use config::{Fault, did_you_mean};

use crate::camera::{Camera, Mode};
use crate::player::Player;
use crate::run::Run;

pub struct Viewer {
    pub run: Run,
    pub player: Player,
    pub camera: Camera,
    pub shows: Shows,
}

/// What can be hidden.
pub struct Shows {
    pub lidar: bool,
    /// Paths, zones and names.
    pub plans: bool,
    pub metrics: bool,
    pub keys: bool,
    /// The pause, the rate and the hint at the keys, which mean nothing in a screenshot.
    pub controls: bool,
}

impl Viewer {
    pub fn new(run: Run, player: Player, mode: Mode) -> Self {
        let shows = Shows { lidar: true, plans: true, metrics: true, keys: false, controls: true };
        Self { camera: Camera::new(&run.mission, mode), run, player, shows }
    }

    pub fn follow(&mut self, name: &str) -> Result<(), Fault> {
        let names = self.run.mission.vehicles.iter().map(|plan| plan.name.as_str());
        let unknown = || {
            Fault::new(format!("this run has no vehicle `{name}`")).help(did_you_mean(name, names.clone()))
        };
        self.camera.vehicle = names.clone().position(|known| known == name).ok_or_else(unknown)?;
        Ok(())
    }

    /// The moment that is shown.
    pub fn time(&self) -> f64 {
        self.player.time.min(self.run.timeline().head())
    }
}
