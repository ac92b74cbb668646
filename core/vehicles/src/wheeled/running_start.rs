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

    /// Lets its tyres and its motors take up their loads under these controls, while its wheels and its yaw rate are held.
    pub fn settle(&mut self, controls: Controls, world: &World) {
        const SETTLING: Tick = Tick(Tick::PER_SECOND / 4);
        let (held, yaw_rate, model) =
            (self.driveline.clone(), self.chassis.angular_velocity.z, self.model.clone());
        let controls = match model.spec.steering {
            SteeringSpec::Skid(_) => controls,
            SteeringSpec::Linkage(_) => Controls { steer: self.steer, ..controls },
        };
        self.steer = controls.steer;
        for _ in 0..SETTLING.0 {
            self.step(controls, world, Tick::DURATION);
            self.driveline.hold_as(&held, &model, Tick::DURATION);
            self.chassis.angular_velocity.z = yaw_rate;
        }
    }
}
