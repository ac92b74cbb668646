//! Where pictures go: into a window, or into a file.

use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use config::InputError;
use kiss3d::pollster::block_on;
use kiss3d::window::{OffscreenSurface, Window};
use nalgebra::Vector2;
use playback::ViewerStatus;
use reports::kit::{clock, one_line};

use crate::controls::InputHandler;
use crate::hud;
use crate::render::Renderer;
use crate::viewer::Viewer;

const DRIVER_HELP: &str = "install a Vulkan driver; `mesa-vulkan-drivers` has one that needs no GPU";
/// A software driver does not wait for the screen.
const SHORTEST_FRAME: Duration = Duration::from_millis(15);
/// A picture that stands still is drawn this seldom, which leaves the processor to the simulation.
const LONGEST_REST: Duration = Duration::from_millis(500);

pub fn open_window([width, height]: [u32; 2]) -> Result<Window, InputError> {
    if ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(|name| std::env::var_os(name).is_none_or(|it| it.is_empty()))
    {
        return Err(InputError::new("there is no display to open a window on")
            .help("set DISPLAY, or save a picture with `fieldtrial view DIR --screenshot FILE.png`"));
    }
    attempt(Window::new_with_size("fieldtrial", width, height)).map_err(|cause| {
        InputError::new(format!("cannot open a window: {cause}"))
            .help(format!("check DISPLAY, and {DRIVER_HELP}"))
    })
}

/// Until the window is closed.
pub fn show(mut viewer: Viewer, mut window: Window) {
    let (mut renderer, mut controls) = (Renderer::new(&viewer.run.scenario), InputHandler::default());
    let (mut last, mut shown) =
        (Instant::now(), LastDrawnFrame { at: Instant::now(), time: f64::NAN, title: String::new() });
    while !window.should_close() {
        sleep(SHORTEST_FRAME.saturating_sub(last.elapsed()));
        let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
        window.canvas_mut().poll_events();
        viewer.player.advance(elapsed.as_secs_f64(), &viewer.run.timeline());
        let has_changed = controls.attend(&window, &mut viewer) || viewer.player.time != shown.time;
        if !has_changed && renderer.is_settled() && shown.at.elapsed() < LONGEST_REST {
            continue;
        }
        let size = Vector2::new(window.width(), window.height()).cast();
        // Finer ground may take a share of each picture's time.
        let deadline = Instant::now() + elapsed / 3;
        renderer.prepare(viewer.picture(size, window.scale_factor() as f32), Some(deadline));
        block_on(window.render(
            None,
            None,
            None,
            None,
            Some(&mut renderer.scene),
            Some(&mut renderer.finish),
        ));
        let title = title(&viewer);
        if title != shown.title {
            window.set_title(&title);
        }
        shown = LastDrawnFrame { at: Instant::now(), time: viewer.player.time, title };
    }
}

struct LastDrawnFrame {
    at: Instant,
    time: f64,
    title: String,
}

fn title(viewer: &Viewer) -> String {
    let (scenario, camera, time) = (&viewer.run.scenario, &viewer.camera, clock(viewer.time().floor()));
    let (vehicle, state) =
        (&scenario.vehicles[camera.vehicle].name, hud::state(viewer, &viewer.run.timeline()));
    one_line(&format!(
        "{} | {} | {state} | {vehicle}, {} | fieldtrial",
        scenario.name,
        time.trim_end_matches(".0"),
        camera.name(scenario)
    ))
}

/// Of the moment `at`, or else of the end.
pub fn save_screenshot(
    mut viewer: Viewer,
    at: Option<f64>,
    size: [u32; 2],
    file: &Path,
) -> Result<ViewerStatus, InputError> {
    let duration = viewer.run.timeline().duration();
    if let Some(at) = at.filter(|at| *at > duration) {
        return Err(InputError::new(format!("the run ends at {duration:.1} s, before {at} s"))
            .help("give an earlier --at"));
    }
    let mut screen = Offscreen::new(&viewer, size)?;
    screen.draw(&mut viewer, at.unwrap_or(duration));
    screen
        .surface
        .snap_image()
        .save(file)
        .map_err(|error| InputError::new(format!("cannot write {}: {error}", file.display())))?;
    let warning = viewer.run.timeline().warning.clone();
    Ok(ViewerStatus::Saved { time_s: viewer.time(), warning })
}

/// What draws with no window.
pub struct Offscreen {
    pub surface: OffscreenSurface,
    renderer: Renderer,
    size: Vector2<f32>,
}

impl Offscreen {
    pub fn new(viewer: &Viewer, size: [u32; 2]) -> Result<Self, InputError> {
        let surface = attempt(OffscreenSurface::new(size[0], size[1]))
            .map_err(|cause| InputError::new(format!("cannot draw: {cause}")).help(DRIVER_HELP))?;
        Ok(Self { surface, renderer: Renderer::new(&viewer.run.scenario), size: Vector2::from(size).cast() })
    }

    pub fn draw(&mut self, viewer: &mut Viewer, time: f64) {
        (viewer.player.time, viewer.shows.controls) = (time, false);
        // A little further, so that the picture is the same however much has been loaded.
        while {
            let timeline = viewer.run.timeline();
            !timeline.is_complete && timeline.head() < time + 0.1
        } {
            sleep(Duration::from_millis(10));
        }
        let Self { surface, renderer, size } = self;
        // Below this, words could not be read.
        let least_scale = if viewer.video_rate.is_some() { (size.x / 1000.0).min(0.8) } else { 0.0 };
        renderer.prepare(viewer.picture(*size, (size.x / 1280.0).min(size.y / 720.0).max(least_scale)), None);
        block_on(surface.render(
            None,
            None,
            None,
            None,
            Some(&mut renderer.scene),
            Some(&mut renderer.finish),
        ));
    }
}

/// kiss3d panics where it finds no display or no driver.
fn attempt<T>(opening: impl Future<Output = T>) -> Result<T, String> {
    let hook = take_hook();
    set_hook(Box::new(|_| {}));
    let outcome = catch_unwind(AssertUnwindSafe(|| block_on(opening)));
    set_hook(hook);
    outcome.map_err(|panic| {
        let words = panic.downcast_ref::<String>().map_or("the graphics library failed", String::as_str);
        words.split(':').next().unwrap_or_default().to_lowercase()
    })
}
