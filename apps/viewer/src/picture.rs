//! The picture of the moment that is shown.

use nalgebra::Vector2;

use crate::camera::CameraMode;
use crate::hud::Hud;
use crate::markings::SceneMarkings;
use crate::overlay::Overlay;
use crate::render::RenderInput;
use crate::viewer::Viewer;

impl Viewer {
    /// `scale` is the number of pixels to a point of the overlay.
    pub fn picture(&mut self, size: Vector2<f32>, scale: f32) -> RenderInput {
        let (scenario, timeline) = (&*self.run.scenario, self.run.timeline());
        let time = self.player.time.min(timeline.head());
        let frame = timeline.frame_at(time);
        let eye = self.camera.eye(scenario, &timeline, time, &frame, size);
        let mut paint = Overlay::new(size, scale);
        Hud { viewer: self, timeline: &timeline, frame: &frame, time, paint: &mut paint }.draw();
        let mut markings = SceneMarkings::new(&eye, &frame, &mut paint);
        if self.shows.plans {
            markings.routes();
            markings.stack_view(scenario, &timeline.stack_view, time);
            markings.names(scenario, &timeline, time, self.camera.vehicle);
        }
        markings.traces(&timeline, time, self.shows.plans);
        if self.shows.lidar {
            markings.clouds(&timeline, time, self.camera.vehicle);
        }
        let markings = markings.finish();
        let clears_view =
            matches!(self.camera.mode, CameraMode::Chase | CameraMode::Orbit | CameraMode::Overhead);
        RenderInput { eye, frame, clears_view, markings, paint }
    }
}
