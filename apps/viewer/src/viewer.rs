//! What is being looked at, and the picture of it.

use config::{Fault, did_you_mean};
use nalgebra::Vector2;

use crate::camera::{Camera, Mode};
use crate::hud::Hud;
use crate::markings::Markings;
use crate::paint::Paint;
use crate::player::Player;
use crate::render::Picture;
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

    /// `scale` is the number of pixels to a point of the overlay.
    pub fn picture(&mut self, size: Vector2<f32>, scale: f32) -> Picture {
        let (mission, timeline) = (&*self.run.mission, self.run.timeline());
        let time = self.player.time.min(timeline.head());
        let frame = timeline.frame_at(time);
        let eye = self.camera.eye(mission, &timeline, time, &frame, size);
        let mut paint = Paint::new(size, scale);
        Hud { viewer: self, timeline: &timeline, frame: &frame, time, paint: &mut paint }.draw();
        let mut markings = Markings::new(&eye, &frame, &mut paint);
        if self.shows.plans {
            markings.routes();
            markings.names(mission, &timeline, time, self.camera.vehicle);
        }
        markings.traces(&timeline, time, self.shows.plans);
        if self.shows.lidar {
            markings.clouds(&timeline, time, self.camera.vehicle);
        }
        let markings = markings.finish();
        let clears_view = matches!(self.camera.mode, Mode::Chase | Mode::Orbit | Mode::Overhead);
        Picture { eye, frame, clears_view, markings, paint }
    }
}
