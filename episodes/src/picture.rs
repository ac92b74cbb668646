//! A picture of a vehicle, from behind and above.

use nalgebra::{Isometry3, Vector3};
use sensors::{Image, Measurement, MotionHistory, SensorScene};
use sim_node::Simulation;
use world::Motion;

pub(crate) fn from_behind(simulation: &Simulation, vehicle: usize) -> Option<Image<[u8; 3]>> {
    /// In radians.
    const DOWNWARDS: f64 = 0.45;
    let (plan, own) = (&simulation.scenario().vehicles[vehicle], simulation.motion(vehicle));
    let [least, most] = plan.start.bounds_with_wheels();
    let size = (most - least).norm().max(0.8);
    let mut camera = missions::default_camera(plan);
    camera.body_from_sensor = Isometry3::new(Vector3::new(-2.2, 0.0, 1.8) * size, Vector3::y() * DOWNWARDS);
    let world_from_body = Isometry3::new(own.point().coords, Vector3::z() * own.yaw());
    let track = MotionHistory::new(Motion { world_from_body, ..Motion::default() });
    // No vehicle carries this camera, so it sees them all.
    let scene =
        SensorScene { world: &simulation.scene(), track: &track, carrier: 0, tick: simulation.tick() };
    let measurements = camera.start(simulation.scenario().seed, "picture").measure(scene);
    measurements
        .into_iter()
        .find_map(|it| if let Measurement::Colour(image) = it { Some(image) } else { None })
}
