//! Plays a record up to its incidents, and notes what led to each.

use std::collections::{BTreeMap, VecDeque};

use nalgebra::{Isometry2, Isometry3, Point3};
use playback::Playback;
use record::{Costmap, Event, LogLevel, LogLine, RecordEntry, RecordReader, RunFolder, by_tick, events_in};
use scenario::{Intervention, ResolvedIntervention, Scenario};
use sensors::{Measurement, SensorKind, SensorReading, mover_id};
use serde::Deserialize;
use world::objects::Object;
use world::{Motion, Tick, World};

use crate::commanded::Commanded;
use crate::history::{HistoryItem, Plan, RunHistory, StruckThing, fault_words};
use crate::html::{data_url, frames};
use crate::words::clock;

/// How far back sensors and commands are shown.
pub(super) const WINDOW: Tick = Tick(6 * Tick::PER_SECOND);
/// How long before the incident each snapshot is, in seconds.
const SNAPSHOTS: [f64; 3] = [4.0, 2.0, 0.2];
/// What a sensor delivered longer ago is not shown.
const OLDEST_READING: Tick = Tick(3 * Tick::PER_SECOND / 2);
const SIGHT_INTERVAL: Tick = Tick(Tick::PER_SECOND / 10);
const WIDEST_PICTURE: usize = 700;
const MOST_LINES: usize = 8;

/// What led to one incident.
pub(super) struct LeadUp<'a> {
    pub incident: &'a HistoryItem,
    pub vehicle: usize,
    /// The id of the object that was hit.
    pub target: Option<u32>,
    pub sensors: Vec<SensorAccount<'a>>,
    /// Those of the window, after the last one before it.
    pub commands: VecDeque<(Tick, Commanded)>,
    pub motions: Vec<(Tick, Motion)>,
    /// The last different lines: when each was last written, and how often.
    pub log: Vec<(Tick, LogLine, usize)>,
    /// The last faults that were injected into the vehicle or mended, in words.
    pub faults: Vec<String>,
    pub snapshots: Vec<Snapshot<'a>>,
    /// The latest of each topic.
    pub plans: BTreeMap<String, Plan>,
    pub costmaps: BTreeMap<String, Costmap>,
    /// The vehicle's over the window, at every tick.
    poses: Vec<Isometry3<f64>>,
}

/// What one sensor did.
pub(super) struct SensorAccount<'a> {
    pub name: &'a str,
    pub can_see: bool,
    /// Why the record does not show what reached the stack, if it does not.
    pub doubt: Option<&'static str>,
    /// When it first and last had the target in sight, and from how far.
    pub sightings: Option<[(Tick, f64); 2]>,
    /// In the window.
    pub delivered: usize,
    pub due: usize,
    pub greatest_delay: Option<Tick>,
    next_look: Tick,
    latest: Option<(Tick, SensorReading)>,
}

/// How things stood at one moment.
pub(super) struct Snapshot<'a> {
    pub tick: Tick,
    pub pose: Isometry2<f64>,
    pub speed: f64,
    /// What the mission then asked for.
    pub target_speed: f64,
    /// The solid things round the vehicle, without itself.
    pub world: World,
    /// What the range sensors last gave, in the world.
    pub points: Vec<Point3<f64>>,
    /// The last picture of the first camera, and that camera's name.
    pub picture: Option<(&'a str, String)>,
    pub plans: Vec<Plan>,
    pub costmaps: BTreeMap<String, Costmap>,
}

/// `incidents` are indices of the history's moments, and must rise.
pub(super) fn of<'a>(
    scenario: &'a Scenario,
    history: &'a RunHistory,
    run: &RunFolder,
    incidents: Vec<usize>,
) -> Option<Vec<LeadUp<'a>>> {
    let end = history.moments[*incidents.last()?].tick;
    let reader = RecordReader::open(run).ok()?;
    scenario.check_matches(reader.manifest()).ok()?;
    let worlds = frames::worlds_at(scenario, history, incidents);
    let mut lead_ups: Vec<_> =
        worlds.map(|(index, world)| LeadUp::new(&history.moments[index], scenario, &world)).collect();
    let mut ticks = by_tick(reader).take_while(|(tick, _)| *tick <= end).map(|(_, entries)| entries);
    let mut entries = ticks.next()?;
    let mut playback = Playback::new(scenario, &entries, std::iter::empty());
    playback.vehicles.iter_mut().for_each(|vehicle| vehicle.sensors.skip_unwatched());
    loop {
        let now = playback.tick;
        lead_ups
            .iter_mut()
            .filter(|it| now <= it.incident.tick)
            .for_each(|it| it.take(&mut playback, &entries));
        for (index, vehicle) in playback.vehicles.iter_mut().enumerate() {
            // From a little earlier, for the measurements that are on their way.
            let is_near =
                |it: &LeadUp| now < it.incident.tick && it.incident.tick <= now + WINDOW + OLDEST_READING;
            let is_watched = lead_ups.iter().any(|it| it.vehicle == index && is_near(it));
            for sensor in 0..scenario.vehicles[index].sensors.len() {
                vehicle.sensors.set_watched(sensor, is_watched, now);
            }
        }
        let Some(next) = ticks.next() else { return Some(lead_ups) };
        entries = next;
        playback.step(&entries);
    }
}

/// The record names it in words, so it is looked for at the place of the impact.
fn find_target(struck: &StruckThing, own: u32, world: &World) -> Option<u32> {
    [0.02, 0.1, 0.5, 2.0].into_iter().find_map(|reach| {
        let mut near =
            [&world.movers, &*world.scenery].into_iter().flat_map(|set| set.near(struck.point, reach));
        let is_it = |object: &&Object| {
            object.id != own
                && object.to_string() == struck.name
                && !object.triangles_near(struck.point, reach).is_empty()
        };
        near.find(is_it).map(|object| object.id)
    })
}

impl<'a> LeadUp<'a> {
    fn new(incident: &'a HistoryItem, scenario: &'a Scenario, world: &World) -> Self {
        let under_test = (0..scenario.vehicles.len()).find(|vehicle| scenario.is_under_test(*vehicle));
        let vehicle = incident.vehicle.or(under_test).unwrap_or(0);
        let sensors = scenario.vehicles[vehicle].sensors.iter().map(|mounted| SensorAccount {
            name: &mounted.name,
            can_see: mounted.sensor.sight_range.is_some(),
            doubt: match (mounted.is_external, mounted.sensor.is_on_demand) {
                (true, _) => Some("is an external unit, and the record does not say what it delivered"),
                (_, true) => {
                    Some("measures only on demand, and the record does not say whether anything read it")
                }
                _ => None,
            },
            sightings: None,
            delivered: 0,
            due: 0,
            greatest_delay: None,
            next_look: Tick(0),
            latest: None,
        });
        Self {
            incident,
            vehicle,
            target: incident.struck.as_ref().and_then(|struck| find_target(struck, mover_id(vehicle), world)),
            sensors: sensors.collect(),
            commands: VecDeque::new(),
            motions: Vec::new(),
            log: Vec::new(),
            faults: Vec::new(),
            snapshots: Vec::new(),
            plans: BTreeMap::new(),
            costmaps: BTreeMap::new(),
            poses: Vec::new(),
        }
    }

    fn take(&mut self, playback: &mut Playback<'a>, entries: &[RecordEntry]) {
        let now = playback.tick;
        let is_in_window = self.incident.tick < now + WINDOW;
        events_in(entries).for_each(|event| self.take_event(now, event, is_in_window));
        events_in(entries).for_each(|event| self.note_faults(now, event, playback.scenario));
        self.look(playback);
        let played = &playback.vehicles[self.vehicle];
        if self.incident.tick > now + WINDOW + OLDEST_READING {
            return;
        }
        self.poses.push(played.dynamics.motion().world_from_body);
        if is_in_window {
            self.motions.extend(record::recorded_motion(entries, self.vehicle).map(|motion| (now, motion)));
            self.count_readings(playback);
        }
        let is_due = |before: &f64| now + Tick::from_seconds(*before) == self.incident.tick;
        if SNAPSHOTS.iter().any(is_due) || now == self.incident.tick && self.snapshots.is_empty() {
            playback.place_movers();
            self.snapshots.push(self.snapshot(playback));
        }
    }

    fn take_event(&mut self, now: Tick, event: &Event, is_in_window: bool) {
        match event {
            Event::Command { vehicle, command } if *vehicle == self.vehicle => {
                let Some(commanded) = Commanded::of(command) else { return };
                if !is_in_window {
                    self.commands.clear();
                }
                self.commands.push_back((now, commanded));
            }
            Event::Planned { vehicle, topic, received, points } if *vehicle == self.vehicle => {
                let plan =
                    Plan { tick: *received, vehicle: *vehicle, topic: topic.clone(), points: points.clone() };
                self.plans.insert(topic.clone(), plan);
            }
            Event::Mapped { vehicle, topic, costmap } if *vehicle == self.vehicle => {
                self.costmaps.insert(topic.clone(), (**costmap).clone());
            }
            Event::Logged { line } if line.level > LogLevel::Info || is_in_window => {
                let same = self.log.iter().position(|(_, other, _)| other == line);
                let count = same.map_or(0, |index| self.log.remove(index).2);
                self.log.push((now, line.clone(), count + 1));
                if self.log.len() > MOST_LINES {
                    self.log.remove(
                        self.log.iter().position(|(_, it, _)| it.level == LogLevel::Info).unwrap_or(0),
                    );
                }
            }
            _ => {}
        }
    }

    fn note_faults(&mut self, now: Tick, event: &Event, scenario: &Scenario) {
        let time = clock(now.seconds());
        let own = fault_words(scenario, event).filter(|(vehicle, _)| *vehicle == self.vehicle);
        self.faults.extend(own.map(|(_, words)| format!("At {time}, the mission {words}.")));
        if let Event::Intervened { intervention, words: Some(words) } = event
            && let Ok(Ok(ResolvedIntervention::Inject(vehicle, ..))) =
                Intervention::deserialize(intervention).map(|it| it.resolve(scenario))
            && vehicle == self.vehicle
        {
            self.faults.push(format!("At {time}, an operator {words}."));
        }
        self.faults.drain(..self.faults.len().saturating_sub(MOST_LINES));
    }

    /// Tests which sensors have the target in sight.
    fn look(&mut self, playback: &mut Playback) {
        let (Some(target), now) = (self.target, playback.tick) else { return };
        for (index, account) in self.sensors.iter_mut().enumerate() {
            if now < account.next_look || !playback.vehicles[self.vehicle].sensors.is_seeing(index) {
                continue;
            }
            account.next_look = now + SIGHT_INTERVAL;
            playback.place_movers();
            let (world, sensor) =
                (&playback.world, &playback.scenario.vehicles[self.vehicle].sensors[index].sensor);
            let Some(object) = world.movers.get(target).or(world.scenery.get(target)) else { continue };
            let pose = playback.vehicles[self.vehicle].dynamics.motion().world_from_body;
            if sensor.sees(object, world, &pose, mover_id(self.vehicle)) {
                let (eye, bounds) = (pose * sensor.body_from_sensor * Point3::origin(), object.bounds());
                let is_still = world.scenery.get(target).is_some();
                let aim = match &self.incident.struck {
                    Some(struck) if is_still => struck.point,
                    _ => eye.sup(&bounds.min.cast()).inf(&bounds.max.cast()),
                };
                let sighting = (now, (aim - eye).xy().norm());
                account.sightings = Some([account.sightings.map_or(sighting, |[first, _]| first), sighting]);
            }
        }
    }

    fn count_readings(&mut self, playback: &Playback) {
        let mounted = &playback.scenario.vehicles[self.vehicle].sensors;
        for (account, mounted) in self.sensors.iter_mut().zip(mounted) {
            account.due += usize::from(mounted.sensor.schedule.is_due(playback.tick));
        }
        for reading in playback.readings.iter().filter(|reading| reading.from.vehicle == self.vehicle) {
            let account = &mut self.sensors[reading.from.sensor];
            let delay = Tick(reading.age.0.saturating_sub(mounted[reading.from.sensor].sensor.duration.0));
            account.delivered = (account.delivered + 1).min(account.due);
            account.greatest_delay = account.greatest_delay.max(Some(delay));
            account.latest = Some((playback.tick, reading.clone()));
        }
    }

    fn snapshot(&self, playback: &Playback<'a>) -> Snapshot<'a> {
        let (now, motion) = (playback.tick, playback.vehicles[self.vehicle].dynamics.motion());
        let (mut points, mut picture) = (Vec::new(), None);
        for (account, mounted) in self.sensors.iter().zip(&playback.scenario.vehicles[self.vehicle].sensors) {
            let Some((arrival, reading)) =
                account.latest.as_ref().filter(|(tick, _)| now <= *tick + OLDEST_READING)
            else {
                continue;
            };
            // Each point is placed as a stack would place it: by the pose at its stamp.
            let age = (now.0 - arrival.0 + reading.age.0) as usize;
            let pose_at = |seconds: f64| {
                let index =
                    (self.poses.len() - 1 + Tick::from_seconds(seconds).0 as usize).saturating_sub(age);
                self.poses[index.min(self.poses.len() - 1)] * mounted.sensor.body_from_sensor
            };
            for measurement in &reading.measurements {
                points.extend(
                    measurement.points().into_iter().map(|(point, time)| pose_at(time) * point.cast()),
                );
                if let Measurement::Colour(image) = measurement
                    && mounted.sensor.kind == SensorKind::Camera
                {
                    picture.get_or_insert_with(|| {
                        (
                            account.name,
                            data_url(&image.clone().thinned(image.size[0].div_ceil(WIDEST_PICTURE))),
                        )
                    });
                }
            }
        }
        let mut world = playback.world.clone();
        let others = world.movers.all().into_iter().filter(|object| object.id != mover_id(self.vehicle));
        world.movers = world::objects::ObjectSet::new(others.cloned().collect());
        Snapshot {
            tick: now,
            pose: Isometry2::new(motion.position().coords, motion.yaw()),
            speed: motion.velocity.x,
            target_speed: playback.vehicles[self.vehicle].orders.speed,
            world,
            points,
            picture,
            plans: self.plans.values().cloned().collect(),
            costmaps: self.costmaps.clone(),
        }
    }
}
