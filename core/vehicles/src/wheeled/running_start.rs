//! Starting a vehicle in the middle of a drive, from what a log says of it then.

use std::sync::Arc;

use nalgebra::Isometry3;
use world::{Tick, World};

use crate::spec::SteeringSpec;
use crate::{Controls, GroundModel, GroundVehicle};

impl GroundVehicle {
    /// One that moves over level ground at a height of zero, from the origin. `spins` are those of its left and its right
    /// wheels, if they are known.
    pub fn under_way(model: Arc<GroundModel>, [speed, yaw_rate]: [f64; 2], spins: Option<[f64; 2]>) -> Self {
        let (mut vehicle, radius) = (Self::at(model.clone(), Isometry3::identity()), model.rolling_radius());
        let speed = spins.map_or(speed, |[left, right]| f64::midpoint(left, right) * radius);
        vehicle.set_speed(speed);
        vehicle.chassis.angular_velocity.z = yaw_rate;
        match &model.spec.steering {
            SteeringSpec::Skid(_) => {
                let lead = yaw_rate * model.half_track() / model.skid_efficiency();
                let spins = spins.unwrap_or([(speed - lead) / radius, (speed + lead) / radius]);
                vehicle.driveline.rotors.iter_mut().zip(spins).for_each(|(rotor, spin)| rotor.spin = spin);
            }
            SteeringSpec::Linkage(_) if speed.abs() < 0.2 => {}
            SteeringSpec::Linkage(linkage) => {
                let angle = libm::atan(model.wheelbase() * yaw_rate / speed);
                vehicle.turn_wheels((angle / *linkage.lock).clamp(-1.0, 1.0), 1e3);
            }
        }
        vehicle
    }

    /// One tick in which its tyres and its motors take up their loads, while its wheels and its steering are held.
    pub fn step_with_wheels_held(&mut self, controls: Controls, world: &World) {
        let (held, model) = (self.driveline.clone(), self.model.clone());
        if let SteeringSpec::Skid(_) = model.spec.steering {
            self.steer = controls.steer;
        }
        self.step(Controls { steer: self.steer, ..controls }, world, Tick::DURATION);
        self.driveline.hold_as(&held, &model, Tick::DURATION);
    }

    /// Along and across the way that it faced at the start. Its wheels keep their spins.
    pub fn set_ground_velocity(&mut self, [forwards, left]: [f64; 2]) {
        self.chassis.velocity = [forwards, left, 0.0].into();
    }

    /// As a blow from outside would.
    pub fn add_yaw_rate(&mut self, change: f64) {
        self.chassis.angular_velocity.z += change;
    }
}
