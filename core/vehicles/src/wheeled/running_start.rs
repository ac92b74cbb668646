//! Starting a vehicle in the middle of a drive, from what a log says of it then.

use std::sync::Arc;

use nalgebra::Isometry3;
use world::{Tick, World};

use crate::spec::SteeringSpec;
use crate::{GroundModel, GroundVehicle};

impl GroundVehicle {
    /// One that moves over level ground at a height of zero, near the origin. Its tyres and its motors have had time to
    /// take up their loads. `spins` are those of its left and its right wheels, if they are known.
    pub fn under_way(
        model: Arc<GroundModel>,
        world: &World,
        [speed, yaw_rate]: [f64; 2],
        spins: Option<[f64; 2]>,
    ) -> Self {
        const SETTLING: Tick = Tick(Tick::PER_SECOND / 4);
        let mut vehicle = Self::at(model.clone(), Isometry3::identity());
        let radius = model.rolling_radius();
        let (spins, steering_angle) = match &model.spec.steering {
            SteeringSpec::Skid(_) => {
                let lead = yaw_rate * model.half_track() / model.skid_efficiency();
                (spins.unwrap_or([(speed - lead) / radius, (speed + lead) / radius]), None)
            }
            SteeringSpec::Linkage(_) => {
                let angle =
                    if speed.abs() < 0.2 { 0.0 } else { libm::atan(model.wheelbase() * yaw_rate / speed) };
                (spins.unwrap_or([speed / radius; 2]), Some(angle))
            }
        };
        vehicle.set_speed(f64::midpoint(spins[0], spins[1]) * radius);
        if steering_angle.is_none() {
            vehicle.driveline.rotors.iter_mut().zip(spins).for_each(|(rotor, spin)| rotor.spin = spin);
        }
        let (held, controls) =
            (vehicle.driveline.clone(), vehicle.drive_wheels(model.twist_of_wheels(spins, steering_angle)));
        vehicle.turn_wheels(controls.steer, 100.0);
        for _ in 0..SETTLING.0 {
            vehicle.chassis.angular_velocity.z = yaw_rate;
            vehicle.step(controls, world, Tick::DURATION);
            vehicle.driveline.hold_as(&held, &model, Tick::DURATION);
        }
        vehicle.chassis.angular_velocity.z = yaw_rate;
        vehicle
    }
}
