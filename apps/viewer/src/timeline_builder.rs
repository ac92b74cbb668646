//! Playing a run's record, and noting what there is to draw.

use std::sync::Arc;

use nalgebra::{Point2, Point3};
use playback::{LiveMessage, Playback};
use record::{Event, RecordEntry, RunManifest};
use reports::history::HistoryBuilder;
use scenario::Action;
use scoring::MetricEvaluator;
use sensors::{Daylight, SensorId};
use world::{Schedule, World};

use crate::cloud::PackedCloud;
use crate::metric_rows;
use crate::run::ViewedRun;
use crate::timeline::{Timeline, TimelineFrame, TrailKind, TrailSegment, VehicleFrame};

/// Each falls on a recorded state.
const FRAMES: Schedule = Schedule::hertz(25.0);
const GAUGES: Schedule = Schedule::hertz(2.0);
/// Shallower ruts, in metres, are not drawn.
const FAINTEST_RUT: f64 = 0.003;

/// Plays a record, and writes its timeline.
pub struct TimelineBuilder<'a> {
    run: &'a ViewedRun,
    playback: Playback<'a>,
    evaluator: MetricEvaluator<'a>,
    history_builder: HistoryBuilder<'a>,
    /// The latest that was noted.
    frame: TimelineFrame,
    /// Where each vehicle's path, and then each of its wheels' ruts, has been drawn to.
    pens: Vec<Vec<Option<Point3<f32>>>>,
}

impl<'a> TimelineBuilder<'a> {
    /// `first` has the entries of tick 0.
    pub fn new(
        run: &'a ViewedRun,
        manifest: &'a RunManifest,
        evaluator: MetricEvaluator<'a>,
        first: &[RecordEntry],
    ) -> Self {
        let (scenario, mut timeline) = (&*run.scenario, run.timeline());
        let lidars = timeline.clouds.keys().map(|&(vehicle, sensor)| SensorId { vehicle, sensor });
        let playback = Playback::new(scenario, first, lidars);
        let history_builder = HistoryBuilder::new(manifest.clone(), &[]);
        if timeline.report.is_none() {
            *timeline = Timeline::new(scenario);
            timeline.tell(&history_builder.history);
        }
        let mut builder = Self {
            frame: frame(&playback, None),
            pens: scenario.vehicles.iter().map(|plan| vec![None; 1 + plan.start.wheels().count()]).collect(),
            run,
            playback,
            evaluator,
            history_builder,
        };
        builder.note(first, &mut timeline);
        builder
    }

    /// Goes on to the message that ends this attempt, if one does.
    pub fn follow(&mut self, messages: &mut impl Iterator<Item = LiveMessage>) -> Option<LiveMessage> {
        let last = loop {
            match messages.next() {
                Some(LiveMessage::Entries(tick, entries)) => {
                    (self.playback.tick.0 + 1..tick).for_each(|_| self.step(&[]));
                    self.step(&entries.into_iter().map(RecordEntry::from).collect::<Vec<_>>());
                }
                Some(LiveMessage::Pace(pace)) => self.run.timeline().live_pace = Some(pace),
                last => break last,
            }
        };
        self.note_frame(&mut self.run.timeline());
        last
    }

    fn step(&mut self, entries: &[RecordEntry]) {
        self.playback.step(entries);
        self.note(entries, &mut self.run.timeline());
    }

    fn note(&mut self, entries: &[RecordEntry], timeline: &mut Timeline) {
        let (state, told) = (&self.playback, self.history_builder.history.moments.len());
        let now = state.tick;
        for entry in entries {
            self.evaluator.take(now, entry);
            self.history_builder.take(now, entry.clone());
        }
        if timeline.report.is_none() && self.history_builder.history.moments.len() > told {
            timeline.tell(&self.history_builder.history);
        }
        let is_edit = |action: &Action| matches!(action, Action::Edit(_));
        let edits = |event: &Event| self.run.scenario.actions_at(event).iter().any(is_edit);
        if record::events_in(entries).any(edits) {
            self.frame.world = unrutted(&state.world);
        }
        if FRAMES.is_due(now)
            || state
                .readings
                .iter()
                .any(|reading| timeline.clouds.contains_key(&(reading.from.vehicle, reading.from.sensor)))
        {
            self.note_frame(timeline);
            self.note_clouds(timeline);
        }
        if GAUGES.is_due(now) {
            timeline.gauges.push(now, metric_rows::of(&self.evaluator.so_far(), &self.run.scenario));
        }
    }

    fn note_frame(&mut self, timeline: &mut Timeline) {
        let (state, world) = (&self.playback, &self.playback.world);
        self.frame = frame(state, Some(&self.frame));
        timeline.frames.push(state.tick, self.frame.clone());

        let time = state.tick.seconds() as f32;
        for (index, pens) in self.pens.iter_mut().enumerate() {
            let vehicle = &state.vehicles[index].dynamics;
            let (motion, tyre) = (vehicle.motion(), vehicle.tyre_size());
            let [width, stroke_length] =
                tyre.map_or([0.0, vehicle.reach()], |it| [it.width, it.radius]).map(|it| it as f32);
            let ruts = vehicle.wheels().map(|wheel| {
                let point = (motion.world_from_body * wheel.body_from_wheel * Point3::origin()).xy();
                let depth = world.ground.rut_depth(point);
                (point, (depth > FAINTEST_RUT).then_some(TrailKind::Rut { width, depth: depth as f32 }))
            });
            let path = (motion.position(), Some(TrailKind::Path { vehicle: index as u32 }));
            let aloft = vehicle.controls_height().then(|| motion.point().cast());
            for (pen, (point, kind)) in pens.iter_mut().zip([path].into_iter().chain(ruts)) {
                let stroke =
                    draw(pen, kind.and_then(|_| aloft.or_else(|| on_ground(world, point))), stroke_length);
                timeline.traces.extend(stroke.zip(kind).map(|(ends, kind)| TrailSegment {
                    time,
                    ends,
                    kind,
                }));
            }
        }
    }

    fn note_clouds(&self, timeline: &mut Timeline) {
        let now = self.playback.tick;
        for reading in &self.playback.readings {
            let SensorId { vehicle, sensor } = reading.from;
            if timeline.clouds.contains_key(&(vehicle, sensor)) {
                let mount =
                    self.run.scenario.vehicles[vehicle].sensors[sensor].sensor.body_from_sensor.cast::<f32>();
                let start = now.seconds() - reading.age.seconds();
                let pose_at = |time: f64| timeline.frame_at(start + time).body(vehicle) * mount;
                let cloud =
                    reading.measurements.first().map(|measurement| PackedCloud::of(measurement, pose_at));
                timeline
                    .clouds
                    .entry((vehicle, sensor))
                    .and_modify(|reel| cloud.into_iter().for_each(|cloud| reel.push(now, cloud)));
            }
        }
    }
}

/// It shares with the frame before it what has not changed.
fn frame(state: &Playback, before: Option<&TimelineFrame>) -> TimelineFrame {
    let scenario = state.scenario;
    let vehicle = |index: usize| {
        let (vehicle, orders) = (&state.vehicles[index].dynamics, &state.vehicles[index].orders);
        let known = before.and_then(|frame| frame.vehicles[index].route.clone());
        let route = orders.route.as_ref().filter(|_| orders.slot.is_none());
        let parts = scenario.vehicles[index]
            .appearance
            .objects(vehicle, 0, &Arc::default())
            .map(|part| part.pose.cast())
            .collect();
        VehicleFrame {
            parts,
            speed: vehicle.motion().velocity.x as f32,
            route: route.map(|(route, _)| {
                known.filter(|known| **known == *route).unwrap_or_else(|| route.clone().into())
            }),
            is_operated: state.vehicles[index].is_operated,
        }
    };
    let actor = |index: usize| state.actors[index].map(|motion| motion.world_from_body.cast());
    TimelineFrame {
        world: before.map_or_else(|| unrutted(&state.world), |frame| frame.world.clone()),
        light: Daylight::new(&state.world),
        phase: state.phase(),
        vehicles: (0..scenario.vehicles.len()).map(vehicle).collect(),
        actors: (0..scenario.actors.len()).map(actor).collect(),
    }
}

fn unrutted(world: &World) -> Arc<World> {
    Arc::new(World { ground: world.ground.unrutted().clone(), ..world.clone() })
}

fn on_ground(world: &World, point: Point2<f64>) -> Option<Point3<f32>> {
    Some(point.coords.push(world.ground.unrutted().at(point)?.height).cast().into())
}

/// Moves a pen to a point that is at least `step` away, or lifts it. A teleport leaves no line.
fn draw(pen: &mut Option<Point3<f32>>, to: Option<Point3<f32>>, step: f32) -> Option<[Point3<f32>; 2]> {
    const LONGEST: f32 = 5.0;
    if pen.zip(to).is_some_and(|(from, to)| (to - from).norm() < step) {
        return None;
    }
    let ends = [std::mem::replace(pen, to)?, to?];
    ((ends[1] - ends[0]).norm() < LONGEST).then_some(ends)
}
