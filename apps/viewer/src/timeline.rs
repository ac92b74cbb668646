//! What is kept of a run, to draw any moment of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use nalgebra::{Isometry3, Point2, Point3};
use playback::PlaybackRate;
use reports::history::{HistoryItem, RunHistory, StackView, ZoneOutline};
use scenario::Scenario;
use scoring::Report;
use sensors::{Daylight, SensorKind};
use world::{Route, World};

use crate::cloud::PackedCloud;
use crate::metric_rows::MetricRow;
use crate::thinned_series::{MemorySize, ThinnedSeries};

const MEGABYTE: usize = 1 << 20;

pub struct Timeline {
    pub frames: ThinnedSeries<TimelineFrame>,
    /// By vehicle and sensor.
    pub clouds: BTreeMap<(usize, usize), ThinnedSeries<PackedCloud>>,
    pub gauges: ThinnedSeries<Vec<MetricRow>>,
    /// In the order of time.
    pub traces: Vec<TrailSegment>,
    pub moments: Vec<HistoryItem>,
    pub stack_view: StackView,
    pub zones: Vec<ZoneOutline>,
    pub places: Vec<(String, Point2<f64>)>,
    /// `None` while the run goes on.
    pub report: Option<Report>,
    /// That of the run, while it goes on.
    pub live_pace: Option<PlaybackRate>,
    /// Whether there will be no more frames.
    pub is_complete: bool,
    /// Why what is shown is not what happened, if it is not.
    pub warning: Option<String>,
}

/// How things stood at one tick.
#[derive(Clone)]
pub struct TimelineFrame {
    /// Without its ruts, and shared by all frames until the mission changes it.
    pub world: Arc<World>,
    pub light: Daylight,
    pub phase: Option<usize>,
    pub vehicles: Vec<VehicleFrame>,
    /// `None` for one that is not there.
    pub actors: Vec<Option<Isometry3<f32>>>,
}

#[derive(Clone)]
pub struct VehicleFrame {
    /// In the world, and in the order of its appearance: the body first.
    pub parts: Vec<Isometry3<f32>>,
    pub speed: f32,
    /// The one that it is to drive.
    pub route: Option<Arc<Route>>,
    pub is_operated: bool,
}

/// A short piece of what a vehicle left behind.
pub struct TrailSegment {
    pub time: f32,
    pub ends: [Point3<f32>; 2],
    pub kind: TrailKind,
}

#[derive(Clone, Copy)]
pub enum TrailKind {
    Path { vehicle: u32 },
    Rut { width: f32, depth: f32 },
}

impl Timeline {
    pub fn new(scenario: &Scenario) -> Self {
        let sensors = scenario.vehicles.iter().enumerate().flat_map(|(vehicle, plan)| {
            let is_lidar = |&sensor: &usize| {
                matches!(plan.sensors[sensor].sensor.kind, SensorKind::Lidar | SensorKind::LaserScanner)
            };
            (0..plan.sensors.len()).filter(is_lidar).map(move |sensor| (vehicle, sensor))
        });
        let count = sensors.clone().count();
        Self {
            frames: ThinnedSeries::with_budget(64 * MEGABYTE),
            clouds: sensors.map(|id| (id, ThinnedSeries::with_budget(128 * MEGABYTE / count))).collect(),
            gauges: ThinnedSeries::with_budget(16 * MEGABYTE),
            traces: Vec::new(),
            moments: Vec::new(),
            stack_view: StackView::default(),
            zones: Vec::new(),
            places: Vec::new(),
            report: None,
            live_pace: None,
            is_complete: false,
            warning: None,
        }
    }

    pub fn tell(&mut self, history: &RunHistory) {
        self.moments.clone_from(&history.moments);
        self.stack_view.clone_from(&history.stack_view);
        self.zones.clone_from(&history.zones);
        self.places.clone_from(&history.places);
    }

    /// How far the run has been loaded.
    pub fn head(&self) -> f64 {
        self.frames.end()
    }

    /// How long it is, as far as is known.
    pub fn duration(&self) -> f64 {
        self.report.as_ref().filter(|_| !self.is_complete).map_or(self.head(), |report| report.sim_time_s)
    }

    /// How things stood at any time, between the frames that were kept.
    pub fn frame_at(&self, time: f64) -> TimelineFrame {
        let [(start, before), (end, after)] =
            self.frames.around(time.max(0.0)).expect("a timeline is shared only with its first frame");
        let share = if end > start { ((time - start) / (end - start)).max(0.0) as f32 } else { 0.0 };
        let mut frame = before.clone();
        let later = after.vehicles.iter().flat_map(|vehicle| &vehicle.parts);
        let parts = frame.vehicles.iter_mut().flat_map(|vehicle| &mut vehicle.parts).zip(later);
        let actors =
            frame.actors.iter_mut().zip(&after.actors).filter_map(|(a, b)| a.as_mut().zip(b.as_ref()));
        for (pose, later) in parts.chain(actors) {
            *pose = pose.try_lerp_slerp(later, share, 1e-6).unwrap_or(*pose);
        }
        frame
    }
}

impl TimelineFrame {
    pub fn body(&self, vehicle: usize) -> Isometry3<f32> {
        self.vehicles[vehicle].parts[0]
    }
}

impl MemorySize for TimelineFrame {
    fn bytes(&self) -> usize {
        let parts: usize = self.vehicles.iter().map(|vehicle| size_of_val(&*vehicle.parts)).sum();
        size_of::<Self>() + size_of_val(&*self.vehicles) + size_of_val(&*self.actors) + parts
    }
}
