//! What the keys and the mouse do.

use kiss3d::event::{Action, Key, MouseButton, WindowEvent};
use kiss3d::window::Window;
use nalgebra::{Point2, Vector2};
use reports::history::{HistoryItem, HistoryItemKind};

use crate::camera::CameraMode;
use crate::viewer::Viewer;
use crate::{hud, teleoperation};

/// A jump lands this many seconds before its moment, to show how that came about.
const RUN_UP: f64 = 3.0;
const DRIVING_KEYS: [Key; 6] = [Key::W, Key::S, Key::A, Key::D, Key::E, Key::Q];

#[derive(Default)]
pub struct InputHandler {
    /// In points.
    pointer: Point2<f32>,
    drag: Option<MouseDrag>,
    was_driving: bool,
}

#[derive(Clone, Copy)]
enum MouseDrag {
    Time,
    Camera,
}

impl InputHandler {
    /// Carries out what has come since the last picture, and says whether anything has.
    pub fn attend(&mut self, window: &Window, viewer: &mut Viewer) -> bool {
        let scale = window.scale_factor() as f32;
        let size = Vector2::new(window.width(), window.height()).cast::<f32>() / scale;
        let events: Vec<WindowEvent> = window.events().iter().map(|event| event.value).collect();
        for event in &events {
            match *event {
                WindowEvent::Key(key, Action::Press, _) => press(key, viewer),
                WindowEvent::Scroll(_, up, _) => viewer.camera.zoom(libm::expf(-0.015 * up as f32)),
                WindowEvent::MouseButton(MouseButton::Button1, action, _) => {
                    let (_, is_on_bar) = hud::along_time_bar(self.pointer, size);
                    self.drag = (action == Action::Press).then_some(if is_on_bar {
                        MouseDrag::Time
                    } else {
                        MouseDrag::Camera
                    });
                    self.move_to(self.pointer, size, viewer);
                }
                WindowEvent::CursorPos(x, y, _) => {
                    self.move_to(Point2::new(x, y).cast() / scale, size, viewer)
                }
                _ => {}
            }
        }
        // A key may have been pressed and let go within one picture.
        let is_down = |key| {
            window.get_key(key) == Action::Press
                || events
                    .iter()
                    .any(|event| matches!(event, WindowEvent::Key(it, Action::Press, _) if *it == key))
        };
        self.drive(DRIVING_KEYS.map(is_down), viewer);
        !events.is_empty()
    }

    fn move_to(&mut self, pointer: Point2<f32>, size: Vector2<f32>, viewer: &mut Viewer) {
        let moved = pointer - std::mem::replace(&mut self.pointer, pointer);
        match self.drag {
            Some(MouseDrag::Time) => {
                let timeline = viewer.run.timeline();
                viewer.player.seek(hud::along_time_bar(pointer, size).0 * timeline.duration(), &timeline);
            }
            Some(MouseDrag::Camera) if moved != Vector2::zeros() => {
                viewer.camera.turn(Vector2::new(-moved.x, moved.y) * 0.005)
            }
            _ => {}
        }
    }

    /// When the keys are let go, the vehicle halts.
    fn drive(&mut self, held: [bool; 6], viewer: &Viewer) {
        let is_driving = held.contains(&true) && viewer.player.is_live() && !viewer.player.pace().is_paused;
        if std::mem::replace(&mut self.was_driving, is_driving) || is_driving {
            let ([ahead, back, left, right, up, down], vehicle) =
                (held.map(f64::from), viewer.camera.vehicle);
            let speed = viewer.run.timeline().frame_at(viewer.player.time).vehicles[vehicle].speed;
            teleoperation::drive(
                &viewer.run.scenario.vehicles[vehicle],
                speed.into(),
                [ahead - back, left - right, up - down],
            );
        }
    }
}

fn press(key: Key, Viewer { run, player, camera, shows, .. }: &mut Viewer) {
    let timeline = run.timeline();
    match key {
        Key::Space => player.toggle_pause(),
        Key::Left => player.seek(player.time - 5.0, &timeline),
        Key::Right => player.seek(player.time + 5.0, &timeline),
        Key::Home => player.seek(0.0, &timeline),
        Key::End => player.seek(f64::INFINITY, &timeline),
        Key::Up | Key::Down => player.change_rate(key == Key::Up),
        Key::N | Key::P | Key::PageDown | Key::PageUp => {
            let kinds: &[HistoryItemKind] = if matches!(key, Key::N | Key::P) {
                &[HistoryItemKind::Incident]
            } else {
                &[HistoryItemKind::Phase, HistoryItemKind::Event, HistoryItemKind::Operator]
            };
            let mut moments = timeline.moments.iter().filter(|moment| kinds.contains(&moment.kind));
            let landing = |moment: &HistoryItem| (moment.tick.seconds() - RUN_UP).max(0.0);
            let found = match key {
                Key::N | Key::PageDown => moments.find(|moment| landing(moment) > player.time),
                _ => moments.rfind(|moment| moment.tick.seconds() < player.time),
            };
            if let Some(moment) = found {
                player.seek(landing(moment), &timeline);
                camera.vehicle = moment.vehicle.unwrap_or(camera.vehicle);
            }
        }
        Key::Key1 => camera.choose(CameraMode::Chase),
        Key::Key2 => camera.choose(CameraMode::Orbit),
        Key::Key3 => camera.choose(CameraMode::Overhead),
        Key::Key4 => camera.choose(CameraMode::OnBoard),
        Key::Key5 => camera.choose(CameraMode::Site),
        Key::Tab => camera.vehicle = (camera.vehicle + 1) % run.scenario.vehicles.len(),
        Key::R
            if player.is_live()
                && timeline.frame_at(timeline.head()).vehicles[camera.vehicle].is_operated =>
        {
            teleoperation::give_back(&run.scenario.vehicles[camera.vehicle]);
        }
        Key::L => shows.lidar ^= true,
        Key::T => shows.plans ^= true,
        Key::M => shows.metrics ^= true,
        Key::H | Key::F1 => shows.keys ^= true,
        _ => {}
    }
}
