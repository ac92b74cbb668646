//! Putting a vehicle where a record has it. A record holds only the chassis, so the wheels are worked out from that.

use nalgebra::{Point3, Vector2};
use world::{Motion, World};

use super::powertrain::Powertrain;
use crate::GroundVehicle;
use crate::body::RigidBody;
use crate::spec::SteeringSpec;

/// In m/s. Below this, the path says nothing about the steering.
const SLOWEST_STEERED: f64 = 0.2;
/// The time constant of the sinkage, in seconds, so that a bounce on the springs digs no hole.
const SINKAGE_LAG: f64 = 0.2;
/// The furthest that a sprung wheel is moved from its place at rest, as a share of its radius.
const MOST_TRAVEL: f64 = 0.25;

impl GroundVehicle {
    /// Takes the motion that it had `duration` later. Its wheels roll without slip, and rest on the ground.
    pub(crate) fn play(&mut self, motion: Motion, world: &World, duration: f64) {
        self.chassis = RigidBody::moving(&motion, self.model.chassis_centre);
        self.turn_wheels(self.steer_for(&motion), duration);
        self.roll_wheels(&motion, duration);
        self.find_wheel_contacts(&motion, world, duration);
        let scenery = world.scenery.near(motion.point(), self.model.reach());
        self.plants.push(&self.model, &motion.world_from_body, &scenery, world);
    }

    fn steer_for(&self, motion: &Motion) -> f64 {
        let (speed, yaw_rate) = (motion.velocity.x, motion.angular_velocity.z);
        let steer = match &self.model.spec.steering {
            SteeringSpec::Linkage(_) if speed.abs() < SLOWEST_STEERED => self.steer,
            SteeringSpec::Linkage(linkage) => {
                libm::atan(self.model.wheelbase() * yaw_rate / speed) / *linkage.lock
            }
            SteeringSpec::Skid(skid) => yaw_rate / *skid.turn_rate,
        };
        steer.clamp(-1.0, 1.0)
    }

    fn roll_wheels(&mut self, motion: &Motion, duration: f64) {
        let (model, driveline) = (&*self.model, &mut self.driveline);
        for (shaft, rotor) in driveline.rotors.iter_mut().enumerate() {
            let corners = model.corners.iter().filter(|corner| corner.shaft == shaft);
            let left =
                corners.clone().map(|corner| corner.hub.y).sum::<f64>() / corners.count().max(1) as f64;
            rotor.spin = (motion.velocity.x - motion.angular_velocity.z * left) / model.rolling_radius();
            rotor.angle += rotor.spin * duration;
        }
        driveline.powertrain = Powertrain::cruising(&model.spec.powertrain, driveline.spin(model));
    }

    /// What the chassis rides lower than on hard ground is sinkage. The springs take up the rest, wheel by wheel.
    fn find_wheel_contacts(&mut self, motion: &Motion, world: &World, duration: f64) {
        let (model, pose) = (&*self.model, motion.world_from_body);
        let feet = model.corners.iter().map(|corner| pose * Point3::new(corner.hub.x, corner.hub.y, 0.0));
        let below_ground =
            |foot: Point3<f64>| world.ground.unrutted().at(foot.xy()).map_or(0.0, |it| it.height - foot.z);
        let depths: Vec<f64> = feet.clone().map(below_ground).collect();
        let standing = depths.iter().zip(&model.corners).filter(|(_, corner)| corner.sprung_load.is_some());
        let mean = standing.clone().map(|(depth, _)| depth).sum::<f64>() / standing.count() as f64;
        let heading = Vector2::new(libm::cos(motion.yaw()), libm::sin(motion.yaw()));
        let warp = super::rockers::warp(depths.iter().copied());
        let most_travel = MOST_TRAVEL * *model.spec.tyre.radius;

        for ((wheel, corner), (foot, depth)) in
            self.wheels.iter_mut().zip(&model.corners).zip(feet.zip(depths))
        {
            let is_sprung =
                model.spec.axles[corner.axle].suspension.is_some() || model.spec.rockers.is_some();
            let sinkage = match world.footing_at(foot.xy()).soil {
                Some(_) => {
                    let (before, now) = (wheel.sinkage.depth, if is_sprung { mean } else { depth });
                    before + (now.max(0.0) - before) * duration / (duration + SINKAGE_LAG)
                }
                None => world.ground.rut_depth(foot.xy()),
            };
            wheel.sinkage.place_at((pose * corner.hub).xy(), heading, sinkage, &world.ground);
            wheel.travel = if is_sprung { (depth - sinkage).clamp(-most_travel, most_travel) } else { 0.0 };
            wheel.load = corner.sprung_load.filter(|_| depth > -most_travel).unwrap_or(0.0);
            wheel.envelope = Default::default();
        }
        if let Some(rockers) = &model.spec.rockers {
            super::rockers::place(&mut self.wheels, warp, 0.0, *rockers.travel);
        }
    }
}
