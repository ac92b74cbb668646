//! The spin of the wheels, and how the powertrain's torque is shared between them.

use super::powertrain::Powertrain;
use crate::spec::SteeringSpec;
use crate::{Controls, Gear, GroundModel};

#[derive(Clone, Debug)]
pub(super) struct Driveline {
    pub powertrain: Powertrain,
    /// One for each of the model's shafts.
    pub rotors: Vec<ShaftState>,
}

/// The state of the wheels on one shaft. Positive is rolling forward, relative to the chassis.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ShaftState {
    pub angle: f64,
    pub spin: f64,
    pub acceleration: f64,
    /// The torque from the powertrain in the last step.
    drive: f64,
    /// The torque that the integrator of its speed loop asks for.
    integral: f64,
    /// What that loop asked for in the last step beyond what the motor could give.
    excess: f64,
    /// From the ground, gathered anew for each step.
    pub torque: f64,
    /// Of brakes and rolling resistance, gathered likewise. It can hold a wheel, but never turn it.
    pub friction: f64,
}

impl ShaftState {
    /// Its spin after a step in which a unit of torque adds `mobility` to it.
    fn spin_after(&self, drive: f64, mobility: f64) -> f64 {
        let (free, most) = (self.spin + (drive + self.torque) * mobility, self.friction * mobility);
        free - free.min(most).max(-most)
    }

    /// The least and the most torque that its `share` of the powertrain can give it in such a step.
    fn torque_limits(
        &self,
        powertrain: &Powertrain,
        model: &GroundModel,
        share: f64,
        mobility: f64,
    ) -> [f64; 2] {
        let limit = |gear| {
            let torque = powertrain.full_torque(&model.spec.powertrain, gear);
            settle(self.spin, |spin| torque(spin) * share, |torque| self.spin_after(torque, mobility))
        };
        [limit(Gear::Reverse), limit(Gear::Drive)]
    }

    fn advance(&mut self, drive: f64, inertia: f64, step: f64) {
        let spin = self.spin_after(drive, step / inertia);
        let (angle, acceleration) = (self.angle + spin * step, (spin - self.spin) / step);
        *self = Self {
            angle,
            spin,
            acceleration,
            drive,
            integral: self.integral,
            excess: self.excess,
            ..Self::default()
        };
    }
}

impl Driveline {
    pub fn at_rest(model: &GroundModel) -> Self {
        Self { powertrain: Powertrain::default(), rotors: vec![ShaftState::default(); model.shafts.len()] }
    }

    /// The mean spin of the driven wheels, which is what reaches the gearbox.
    pub fn spin(&self, model: &GroundModel) -> f64 {
        self.rotors.iter().zip(&model.shafts).map(|(rotor, shaft)| rotor.spin * shaft.drive_share).sum()
    }

    /// What the motors gave in the last step, to the wheels and to the friction on the way there.
    pub fn power(&self, model: &GroundModel) -> f64 {
        let friction = model
            .spec
            .energy
            .friction
            .map_or(0.0, |share| *share * model.mass() * world::GRAVITY * model.rolling_radius());
        let shafts = self.rotors.iter().zip(&model.shafts);
        shafts
            .map(|(rotor, shaft)| {
                (rotor.drive * rotor.spin + friction * shaft.drive_share * rotor.spin.abs()).max(0.0)
            })
            .sum()
    }

    /// `controls.steer` is where the steering is, not where it is asked to go.
    pub fn step(&mut self, model: &GroundModel, controls: Controls, step: f64) {
        let (spec, spin) = (&model.spec.powertrain, self.spin(model));
        self.powertrain.step(spec, spin, step);
        if controls.holds_speed && controls.gear != Gear::Neutral {
            return self.hold_speeds(model, controls, step);
        }
        let spin_after = |torque: f64| {
            let shafts = self.rotors.iter().zip(&model.shafts);
            shafts
                .map(|(rotor, shaft)| {
                    shaft.drive_share * rotor.spin_after(torque * shaft.drive_share, step / shaft.inertia)
                })
                .sum()
        };
        let torque = settle(spin, |spin| self.powertrain.torque(spec, controls, spin), spin_after);
        let sides = match &model.spec.steering {
            SteeringSpec::Skid(skid) if controls.gear != Gear::Neutral => {
                let lead = controls.steer * *skid.turn_rate * model.half_track() / model.rolling_radius();
                Some(self.skid(model, torque / 2.0, lead, step))
            }
            _ => None,
        };
        for (index, (rotor, shaft)) in self.rotors.iter_mut().zip(&model.shafts).enumerate() {
            let drive =
                sides.and_then(|sides| sides.get(index).copied()).unwrap_or(torque * shaft.drive_share);
            rotor.advance(drive, shaft.inertia, step);
        }
    }

    /// Puts the shafts back to the spins of `held`, and has their integrators give what it would have taken to stay so.
    pub fn hold_as(&mut self, held: &Self, model: &GroundModel, duration: f64) {
        for ((rotor, held), shaft) in self.rotors.iter_mut().zip(&held.rotors).zip(&model.shafts) {
            let lacking =
                (held.spin - std::mem::replace(&mut rotor.spin, held.spin)) * shaft.inertia / duration;
            rotor.integral += (lacking - rotor.excess) / 4.0;
        }
    }

    /// Each driven shaft has a motor of its own, which holds its speed as far as its share of the torque allows.
    fn hold_speeds(&mut self, model: &GroundModel, controls: Controls, step: f64) {
        let mean =
            controls.throttle * model.top_spin() * if controls.gear == Gear::Reverse { -1.0 } else { 1.0 };
        let (curvature, lead) = match &model.spec.steering {
            SteeringSpec::Linkage(linkage) => {
                (libm::tan(controls.steer * *linkage.lock) / model.wheelbase(), 0.0)
            }
            SteeringSpec::Skid(skid) => {
                (0.0, controls.steer * *skid.turn_rate * model.half_track() / model.rolling_radius())
            }
        };
        for (rotor, shaft) in self.rotors.iter_mut().zip(&model.shafts) {
            let target = mean * shaft.path_ratio(model.pivot_x(), curvature) - lead * shaft.centre.y.signum();
            let mobility = step / shaft.inertia;
            let [least, most] = rotor.torque_limits(&self.powertrain, model, shaft.drive_share, mobility);
            let friction = if target == 0.0 { 0.0 } else { rotor.friction.copysign(target) };
            let needed = (target - rotor.spin) / mobility - rotor.torque + friction;
            let needed = match model.spec.base_controller.as_ref().and_then(|it| it.speed_loop) {
                None => needed,
                // The brakes hold it, so the integrator has nothing to learn.
                Some(_) if controls.brake > 0.0 => {
                    rotor.integral = 0.0;
                    0.0
                }
                Some(speed_loop) => {
                    // It acts on the error after the step, which is stable at any gain.
                    let gain = *speed_loop.gain * shaft.drive_share * model.rolling_radius().powi(2);
                    let error =
                        (target - rotor.spin_after(rotor.integral, mobility)) / (1.0 + gain * mobility);
                    let torque = rotor.integral + gain * error;
                    if (least..=most).contains(&torque) || torque * error < 0.0 {
                        rotor.integral += gain * error * step / *speed_loop.integral_time;
                    }
                    rotor.excess = torque - torque.min(most).max(least);
                    torque
                }
            };
            rotor.advance(needed.min(most).max(least), shaft.inertia, step);
        }
    }

    /// The left and right torques that make the right side spin `lead` above the mean and the left as much
    /// below, and that are otherwise `drive` each. Steering has first call on what a side can give.
    fn skid(&self, model: &GroundModel, drive: f64, lead: f64, step: f64) -> [f64; 2] {
        let mobility = step / model.shafts[0].inertia;
        let [left, right] = [self.rotors[0], self.rotors[1]];
        let [left_low, left_high] = left.torque_limits(&self.powertrain, model, 0.5, mobility);
        let [right_low, right_high] = right.torque_limits(&self.powertrain, model, 0.5, mobility);
        // Whatever the servo does, friction opposes each side's present spin.
        let coasting = |rotor: ShaftState| match rotor.spin {
            0.0 => 0.0,
            spin => spin + (drive + rotor.torque - rotor.friction.copysign(spin)) * mobility,
        };
        let wanted = (lead - (coasting(right) - coasting(left)) / 2.0) / mobility;
        let steer = wanted.min((right_high - left_low) / 2.0).max((right_low - left_high) / 2.0);
        let drive = drive.min(right_high - steer).min(left_high + steer);
        let drive = drive.max(right_low - steer).max(left_low + steer);
        [drive - steer, drive + steer]
    }
}

/// The `torque` at the spin that it will itself bring about. A governor is too steep to be stepped explicitly.
fn settle(spin: f64, torque: impl Fn(f64) -> f64, spin_after: impl Fn(f64) -> f64) -> f64 {
    let now = torque(spin);
    let then = torque(spin_after(now));
    if then == now {
        return now;
    }
    // One step of the secant method on `torque(spin_after(t)) - t`.
    let (miss_now, miss_then) = (then - now, torque(spin_after(then)) - then);
    if miss_now * miss_then < 0.0 { now + (then - now) * miss_now / (miss_now - miss_then) } else { then }
}
