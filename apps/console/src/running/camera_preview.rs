//! The camera image, which is made and encoded on a thread of its own so that the run never waits for it.

use std::thread::JoinHandle;

use reports::kit::data_url;
use sensors::{Image, Measurement, MotionHistory, SensorId, SensorScene};
use sim_node::Simulation;
use world::Tick;

#[derive(Default)]
pub(super) struct CameraPreview {
    /// What a camera that runs anyway has last delivered, faults and all, and whose it is.
    delivered: Option<(usize, Image<[u8; 3]>)>,
    /// The vehicle and the tick of the latest that was rendered.
    rendered: Option<(usize, Tick)>,
    work: Option<JoinHandle<Option<(usize, String)>>>,
}

impl CameraPreview {
    pub fn note_readings(&mut self, simulation: &Simulation, vehicle: Option<usize>) {
        let Some(camera) = vehicle.and_then(|vehicle| own_camera(simulation, vehicle)) else { return };
        let readings = simulation.readings().iter().filter(|reading| reading.from == camera);
        if let Some(picture) = readings.flat_map(|reading| &reading.measurements).find_map(colour) {
            self.delivered = Some((camera.vehicle, picture.clone()));
        }
    }

    /// Gives the picture that is finished, if one is, and begins the next.
    pub fn exchange(&mut self, simulation: &Simulation, vehicle: Option<usize>) -> Option<(usize, String)> {
        let finished = self.work.take_if(|work| work.is_finished()).and_then(|work| work.join().ok()?);
        if let Some(vehicle) = vehicle.filter(|_| self.work.is_none()) {
            self.work = self.begin(simulation, vehicle);
        }
        finished
    }

    fn begin(
        &mut self,
        simulation: &Simulation,
        vehicle: usize,
    ) -> Option<JoinHandle<Option<(usize, String)>>> {
        let (plan, tick) = (&simulation.scenario().vehicles[vehicle], simulation.tick());
        let camera = own_camera(simulation, vehicle).map(|id| &plan.sensors[id.sensor].sensor);
        let is_first = self.rendered.is_none_or(|(other, _)| other != vehicle);
        if camera.is_some_and(|camera| !camera.is_on_demand) && !is_first {
            let (owner, picture) = self.delivered.take()?;
            return Some(std::thread::spawn(move || Some((owner, data_url(&picture)))));
        }
        if self.rendered.replace((vehicle, tick)) == Some((vehicle, tick)) {
            return None;
        }
        let camera = camera.map_or_else(|| missions::default_camera(plan), Clone::clone);
        let (world, track) = (simulation.scene(), MotionHistory::new(simulation.motion(vehicle)));
        let render = move || {
            let scene = SensorScene { world: &world, track: &track, carrier: vehicle as u32 + 1, tick };
            Some((vehicle, data_url(camera.start(0, "console").measure(scene).iter().find_map(colour)?)))
        };
        // The run's own sensors keep the threads that they have.
        Some(std::thread::spawn(|| {
            rayon::ThreadPoolBuilder::new().num_threads(1).build().ok()?.install(render)
        }))
    }
}

fn own_camera(simulation: &Simulation, vehicle: usize) -> Option<SensorId> {
    let mut sensors = simulation.scenario().vehicles[vehicle].sensors.iter();
    Some(SensorId {
        vehicle,
        sensor: sensors.position(|mounted| mounted.sensor.kind == sensors::SensorKind::Camera)?,
    })
}

fn colour(measurement: &Measurement) -> Option<&Image<[u8; 3]>> {
    if let Measurement::Colour(picture) = measurement { Some(picture) } else { None }
}
