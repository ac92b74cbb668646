//! The run's side: telling the console what happens.

use std::io::{self, BufWriter, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use record::Event;
use scenario::DriverKind;
use serde_json::{Value, json};
use sim_node::Simulation;
use vehicles::Gear;
use world::{Motion, Schedule, Tick};

use super::camera_preview::CameraPreview;
use super::station::StationSetup;
use super::update::RunUpdate;

const SAMPLING: Schedule = Schedule::hertz(10.0);
/// Of wall-clock time, between two looks at the gauges.
const INTERVAL: Duration = Duration::from_millis(100);

/// Writes what the console shows of a run.
pub struct RunUpdateWriter<W: Write> {
    out: BufWriter<W>,
    folder: PathBuf,
    /// Where the run listens for control stations, until the console has been told.
    stanag: Option<SocketAddr>,
    /// The latest that has been told of.
    tick: Option<Tick>,
    due: Instant,
    camera_preview: CameraPreview,
}

impl<W: Write> RunUpdateWriter<W> {
    /// For the run in a folder.
    pub fn new(out: W, folder: PathBuf, stanag: Option<SocketAddr>) -> Self {
        Self {
            out: BufWriter::new(out),
            folder,
            stanag,
            tick: None,
            due: Instant::now(),
            camera_preview: CameraPreview::default(),
        }
    }

    /// Call it after every tick, and now and then during a pause. `rate` is `None` flat out.
    pub fn report(
        &mut self,
        simulation: &Simulation,
        is_paused: bool,
        rate: Option<f64>,
        looks_from: Option<usize>,
    ) -> io::Result<()> {
        let (mission, now) = (simulation.scenario(), simulation.tick());
        let looks_from = looks_from.filter(|vehicle| *vehicle < mission.vehicles.len());
        let before = self.tick.replace(now);
        if before.is_none_or(|before| before > now) {
            self.send(&RunUpdate::Begin {
                folder: self.folder.clone(),
                manifest: mission.manifest().into(),
            })?;
        }
        if let Some(address) = self.stanag.take() {
            let vehicles = mission
                .vehicles
                .iter()
                .map(|plan| (plan.name.clone(), plan.start.can_stand_still()))
                .collect();
            self.send(&RunUpdate::Station(StationSetup { address, frame: mission.world.frame, vehicles }))?;
        }
        let is_status_due = Instant::now() >= self.due || simulation.ending().is_some();
        // The gauges and the map must agree where the clock stops.
        if before != Some(now) && SAMPLING.is_due(now)
            || is_status_due && (is_paused || simulation.ending().is_some())
        {
            self.send_motions(simulation)?;
        }
        if before != Some(now) {
            let is_routine = |event: &Event| matches!(event, Event::Command { .. } | Event::Sighted { .. });
            for event in simulation.events().iter().filter(|event| !is_routine(event)) {
                self.send(&RunUpdate::Event(now.0, event.clone()))?;
            }
            self.camera_preview.note_readings(simulation, looks_from);
        }
        if is_status_due {
            self.due = Instant::now() + INTERVAL;
            self.send(&RunUpdate::Status(status(simulation, is_paused, rate)))?;
            if let Some((vehicle, image)) = self.camera_preview.exchange(simulation, looks_from) {
                self.send(&RunUpdate::Picture(vehicle, image))?;
            }
            self.out.flush()?;
        }
        Ok(())
    }

    fn send_motions(&mut self, simulation: &Simulation) -> io::Result<()> {
        let now = simulation.tick().0;
        let numbers = |motion: Motion| {
            let mut components = motion.components();
            std::array::from_fn(|_| components.next().unwrap_or_default())
        };
        for (vehicle, motion) in simulation.motions().enumerate() {
            self.send(&RunUpdate::State(now, vehicle, numbers(motion)))?;
        }
        let actors = 0..simulation.scenario().actors.len();
        let mut present = actors.filter_map(|actor| Some((actor, simulation.actor_motion(actor)?)));
        present.try_for_each(|(actor, motion)| self.send(&RunUpdate::Actor(now, actor, numbers(motion))))
    }

    fn send(&mut self, update: &RunUpdate) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, update)?;
        self.out.write_all(b"\n")
    }
}

fn status(simulation: &Simulation, is_paused: bool, rate: Option<f64>) -> Value {
    let mission = simulation.scenario();
    let to_come = mission.events.iter().enumerate().filter(|(index, _)| simulation.can_fire(*index));
    json!({
        "time": simulation.tick().seconds(),
        "is_paused": is_paused,
        "rate": rate,
        "share_done": simulation.share_done(),
        "phase": simulation.phase(),
        "events": to_come.map(|(_, event)| event.name.as_str()).collect::<Value>(),
        "vehicles": (0..mission.vehicles.len()).map(|vehicle| gauges(simulation, vehicle)).collect::<Value>(),
    })
}

fn gauges(simulation: &Simulation, vehicle: usize) -> Value {
    let (mission, motion, controls) =
        (simulation.scenario(), simulation.motion(vehicle), simulation.demand(vehicle));
    let (plan, orders) = (&mission.vehicles[vehicle], simulation.orders(vehicle));
    let (roll, pitch, _) = motion.world_from_body.rotation.euler_angles();
    let driver = match simulation.driver(vehicle) {
        _ if simulation.is_operated(vehicle) => "operator",
        DriverKind::Ros => "stack",
        _ => "built-in driver",
    };
    let (world, own, z) = (simulation.world(), simulation.vehicle(vehicle), motion.point().z);
    json!({
        "name": plan.name,
        "medium": own.medium(),
        "hovers": own.can_stand_still(),
        "turn_radius": own.turn_radius_at(orders.speed),
        "airspeed": own.air_data(world).airspeed,
        "climb": motion.velocity_in_world().z,
        "altitude": z + world.frame.elevation_m,
        "above_ground": z - world.ground.height_near(motion.position()),
        "origin_elevation": world.frame.elevation_m,
        "sea_level": world.environment.sea_level.map(|level| level + world.frame.elevation_m),
        "driver": driver,
        "speed": motion.velocity.x,
        "target_speed": orders.speed,
        "heading": (90.0 - motion.yaw().to_degrees()).rem_euclid(360.0),
        "roll": roll.to_degrees(),
        "pitch": -pitch.to_degrees(),
        "throttle": controls.throttle,
        "brake": controls.brake,
        "steer": controls.steer,
        "is_reversing": controls.gear == Gear::Reverse,
        "place": mission.world.frame.to_geo(motion.position()),
        "units": plan.units().map(|(name, _)| name).collect::<Value>(),
    })
}
