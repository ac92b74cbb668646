//! Simulating a run again from its cues, on a thread of its own, and noting what there is to draw.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use assessment::Panel;
use input::{Fault, Faults};
use missions::{Action, Mission};
use nalgebra::{Point2, Point3};
use record::{Entry, Event, Manifest, Reader, RunFolder};
use reports::story::{Story, Teller};
use sensors::Daylight;
use sim_node::{Cue, SensorId};
use world::{Schedule, Tick, World};

use crate::cloud::Cloud;
use crate::timeline::{Frame, Timeline, Trace, TraceKind, VehicleFrame};
use crate::{cues, gauges};

const GAUGES: Schedule = Schedule::hertz(2.0);
/// Shallower ruts, in metres, are not drawn.
const FAINTEST_RUT: f64 = 0.003;

type Simulation<'a> = sim_node::Simulation<'a, Vec<(Tick, Entry)>>;

/// A run, as far as it has been simulated again.
#[derive(Clone)]
pub struct Reenactment {
    pub mission: Arc<Mission>,
    folder: RunFolder,
    timeline: Arc<Mutex<Timeline>>,
}

impl Reenactment {
    /// Its incidents and its verdict are known from the start.
    pub fn of_record(folder: RunFolder) -> Result<Self, Faults> {
        let cues = cues::of_record(Reader::open(&folder)?);
        let run = Self::load(folder)?;
        run.read_outcome()?;
        Ok(run.start(cues))
    }

    pub fn of_live_run(
        folder: RunFolder,
        cues: impl Iterator<Item = Cue> + Send + 'static,
    ) -> Result<Self, Faults> {
        Ok(Self::load(folder)?.start(cues))
    }

    pub fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.timeline.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn load(folder: RunFolder) -> Result<Self, Faults> {
        let mut mission = Mission::of_run(&folder)?;
        // Cameras take most of the time, and steer nothing but a stack, whose commands are recorded.
        for mounted in mission.vehicles.iter_mut().flat_map(|plan| &mut plan.sensors) {
            mounted.sensor.is_on_demand |= mounted.sensor.usual_name == "camera";
        }
        Ok(Self { timeline: Arc::new(Timeline::new(&mission).into()), mission: mission.into(), folder })
    }

    fn read_outcome(&self) -> Result<(), record::Error> {
        let (report, reader) = (assessment::assess(&self.folder)?, Reader::open(&self.folder)?);
        let story = Story::new(&reader.manifest().clone(), reader, &report);
        let mut timeline = self.timeline();
        timeline.tell(&story);
        timeline.report = Some(report);
        Ok(())
    }

    /// Returns once there is a first frame.
    fn start(self, mut cues: impl Iterator<Item = Cue> + Send + 'static) -> Self {
        let (run, (has_begun, beginning)) = (self.clone(), mpsc::channel());
        std::thread::spawn(move || {
            let manifest = sim_node::manifest(&run.mission);
            let standing = assessment::standing_criteria(&manifest);
            let outcome = loop {
                let mut scribe = Scribe::new(&run, &manifest, Panel::new(&manifest, &standing));
                _ = has_begun.send(());
                match scribe.follow(&mut cues) {
                    Ok(Some(Cue::Begin(_))) => {}
                    Ok(Some(_)) => break run.read_outcome().map_err(|error| Fault::new(error.to_string())),
                    outcome => break outcome.map(drop),
                }
            };
            let mut timeline = run.timeline();
            timeline.warning = outcome.err().map(|fault| fault.message);
            (timeline.is_complete, timeline.live_pace) = (true, None);
        });
        _ = beginning.recv();
        self
    }
}

/// Steps a simulation, and writes its timeline.
struct Scribe<'a> {
    run: &'a Reenactment,
    simulation: Simulation<'a>,
    panel: Panel<'a>,
    teller: Teller<'a>,
    /// The latest that was noted.
    frame: Frame,
    /// Where each vehicle's path, and then each of its wheels' ruts, has been drawn to.
    pens: Vec<Vec<Option<Point3<f32>>>>,
}

impl<'a> Scribe<'a> {
    fn new(run: &'a Reenactment, manifest: &'a Manifest, panel: Panel<'a>) -> Self {
        let (mission, mut timeline) = (&*run.mission, run.timeline());
        let mut simulation = Simulation::new(mission, Vec::new()).expect("a list takes any entry");
        timeline
            .clouds
            .keys()
            .for_each(|&(vehicle, sensor)| simulation.watch(SensorId { vehicle, sensor }, true));
        let teller = Teller::new(manifest.clone(), &[]);
        if timeline.report.is_none() {
            *timeline = Timeline::new(mission);
            timeline.tell(&teller.story);
        }
        let mut scribe = Self {
            frame: frame(&simulation, None),
            pens: mission.vehicles.iter().map(|plan| vec![None; 1 + plan.start.wheels().count()]).collect(),
            run,
            simulation,
            panel,
            teller,
        };
        scribe.note(&mut timeline);
        scribe
    }

    /// Goes on to the cue that ends this attempt, if one does. It stops where it parts from the run.
    fn follow(&mut self, cues: &mut impl Iterator<Item = Cue>) -> Result<Option<Cue>, Fault> {
        let last = loop {
            let is_faithful = match cues.next() {
                Some(Cue::Input(tick, event)) => {
                    self.advance(Tick(tick.saturating_sub(1)));
                    self.simulation.feed(&event).is_ok()
                }
                Some(Cue::Reached(tick, places)) => {
                    self.advance(Tick(tick));
                    self.simulation.motions().map(Cue::place).eq(places)
                }
                Some(Cue::Pace(pace)) => {
                    self.run.timeline().live_pace = Some(pace);
                    continue;
                }
                last => break last,
            };
            if !is_faithful {
                return Err(Fault::new(format!(
                    "the viewer's simulation parts from the run at {:.2} s, and stops there: the folder has been \
                     changed, or was made by another build of fieldtrial",
                    self.simulation.tick().seconds()
                )));
            }
        };
        self.note_frame(&mut self.run.timeline());
        Ok(last)
    }

    fn advance(&mut self, until: Tick) {
        while self.simulation.tick() < until && self.simulation.ending().is_none() {
            self.simulation.step().expect("a list takes any entry");
            self.note(&mut self.run.timeline());
        }
    }

    fn note(&mut self, timeline: &mut Timeline) {
        let (now, told) = (self.simulation.tick(), self.teller.story.moments.len());
        for (tick, entry) in self.simulation.sink().drain(..) {
            self.panel.take(tick, &entry);
            self.teller.take(tick, entry);
        }
        if timeline.report.is_none() && self.teller.story.moments.len() > told {
            timeline.tell(&self.teller.story);
        }
        let is_edit = |action: &Action| matches!(action, Action::Edit(_));
        let edits = |event: &Event| self.run.mission.actions_at(event).iter().any(is_edit);
        if self.simulation.events().iter().any(edits) {
            self.frame.world = unrutted(self.simulation.world());
        }
        if Cue::FRAMES.is_due(now)
            || self
                .simulation
                .readings()
                .iter()
                .any(|reading| timeline.clouds.contains_key(&(reading.from.vehicle, reading.from.sensor)))
        {
            self.note_frame(timeline);
            self.note_clouds(timeline);
        }
        if GAUGES.is_due(now) {
            timeline.gauges.push(now, gauges::of(&self.panel.so_far(), &self.run.mission));
        }
    }

    fn note_frame(&mut self, timeline: &mut Timeline) {
        let (simulation, world) = (&self.simulation, self.simulation.world());
        self.frame = frame(simulation, Some(&self.frame));
        timeline.frames.push(simulation.tick(), self.frame.clone());

        let time = simulation.tick().seconds() as f32;
        for (index, pens) in self.pens.iter_mut().enumerate() {
            let vehicle = simulation.vehicle(index);
            let (motion, tyre) = (vehicle.motion(), vehicle.as_ground().map(|it| &it.model().spec().tyre));
            let [width, stroke_length] =
                tyre.map_or([0.0, vehicle.reach()], |it| [*it.width, *it.radius]).map(|it| it as f32);
            let ruts = vehicle.wheels().map(|wheel| {
                let point = (motion.world_from_body * wheel.body_from_wheel * Point3::origin()).xy();
                let depth = world.ground.rut_depth(point);
                (point, (depth > FAINTEST_RUT).then_some(TraceKind::Rut { width, depth: depth as f32 }))
            });
            let path = (motion.position(), Some(TraceKind::Path { vehicle: index as u32 }));
            let aloft = vehicle.as_craft().map(|_| motion.point().cast());
            for (pen, (point, kind)) in pens.iter_mut().zip([path].into_iter().chain(ruts)) {
                let stroke =
                    draw(pen, kind.and_then(|_| aloft.or_else(|| on_ground(world, point))), stroke_length);
                timeline.traces.extend(stroke.zip(kind).map(|(ends, kind)| Trace { time, ends, kind }));
            }
        }
    }

    fn note_clouds(&self, timeline: &mut Timeline) {
        let now = self.simulation.tick();
        for reading in self.simulation.readings() {
            let SensorId { vehicle, sensor } = reading.from;
            if timeline.clouds.contains_key(&(vehicle, sensor)) {
                let mount =
                    self.run.mission.vehicles[vehicle].sensors[sensor].sensor.body_from_sensor.cast::<f32>();
                let start = now.seconds() - reading.age.seconds();
                let pose_at = |time: f64| timeline.frame_at(start + time).body(vehicle) * mount;
                let cloud =
                    reading.measurements.iter().find_map(|measurement| Cloud::of(measurement, pose_at));
                timeline
                    .clouds
                    .entry((vehicle, sensor))
                    .and_modify(|reel| cloud.into_iter().for_each(|cloud| reel.push(now, cloud)));
            }
        }
    }
}

/// It shares with the frame before it what has not changed.
fn frame(simulation: &Simulation, before: Option<&Frame>) -> Frame {
    let mission = simulation.mission();
    let vehicle = |index: usize| {
        let (vehicle, duty) = (simulation.vehicle(index), simulation.duty(index));
        let known = before.and_then(|frame| frame.vehicles[index].route.clone());
        let route = duty.route.as_ref().filter(|_| duty.slot.is_none());
        let parts = mission.vehicles[index]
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
            is_operated: simulation.is_operated(index),
        }
    };
    let actor = |index| simulation.actor_motion(index).map(|motion| motion.world_from_body.cast());
    Frame {
        world: before.map_or_else(|| unrutted(simulation.world()), |frame| frame.world.clone()),
        light: Daylight::new(simulation.world()),
        phase: mission.phases.iter().position(|phase| Some(phase.name.as_str()) == simulation.phase()),
        vehicles: (0..mission.vehicles.len()).map(vehicle).collect(),
        actors: (0..mission.actors.len()).map(actor).collect(),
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
