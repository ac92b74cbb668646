//! An aeroplane, by a build-up of coefficients that are linear until the wing stalls.
//!
//! Coefficients are per radian and about the centre of mass, on axes that point forward, right and down. Rates are
//! scaled by c/2V in pitch and by b/2V in roll and yaw. Ground effect and the propeller's wash are left out.

use config::quantity;
use nalgebra::{Matrix6, Point3, Vector3};
use serde::Deserialize;
use world::objects::SurfaceTexture::{Glass, Plain};
use world::objects::{Material, MeshBuilder};
use world::{Air, Medium};

use super::regulator::{LqrRegulator, LqrTolerances, Trim};
use super::{Autopilot, Craft, CraftDynamics, Effectors, FluidRelativeState, flipped};
use crate::body::Loads;
use crate::spec::{Force, Lag, Lock, Share, Size};
use crate::{Controls, Twist};

/// Past the stall, the wing turns into a flat plate over this angle.
const STALL_WIDTH: f64 = 0.12;
/// A flat plate's force coefficient, square to the flow.
const PLATE: f64 = 1.2;

quantity!(Area: AREA, 0.01..=1000.0);
quantity!(Power: POWER, 1.0..=1e7);
quantity!(#[derive(Default)] Coefficient: NUMBER, -500.0..=500.0);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FixedWing {
    span: Size,
    chord: Size,
    area: Area,
    /// The angle of attack at which the flow begins to part from the wing.
    stall: Lock,
    lift: LongitudinalCoefficients,
    drag: LongitudinalCoefficients,
    pitch: LongitudinalCoefficients,
    side_force: LateralCoefficients,
    roll: LateralCoefficients,
    yaw: LateralCoefficients,
    engine: Engine,
    /// Of elevator, aileron and rudder, each way.
    travel: Lock,
    servo_lag: Lag,
    /// That of what the autopilot measures.
    sensor_lag: Lag,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct LongitudinalCoefficients {
    constant: Coefficient,
    alpha: Coefficient,
    alpha_rate: Coefficient,
    q: Coefficient,
    elevator: Coefficient,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct LateralCoefficients {
    beta: Coefficient,
    p: Coefficient,
    r: Coefficient,
    aileron: Coefficient,
    rudder: Coefficient,
}

/// A piston engine and its propeller, which push along x through the centre of mass. Both figures are at sea level.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Engine {
    static_thrust: Force,
    power: Power,
    efficiency: Share,
    lag: Lag,
}

impl CraftDynamics for FixedWing {
    fn medium(&self) -> Medium {
        Medium::Air
    }

    /// Throttle, elevator, aileron and rudder. A surface moves whichever way its coefficient says that it must.
    fn demands(&self, controls: &Controls, _flow: &FluidRelativeState) -> Effectors {
        let [elevator, aileron, rudder] = [
            (controls.pitch, self.pitch.elevator),
            (controls.roll, self.roll.aileron),
            (-controls.steer, self.yaw.rudder),
        ]
        .map(|(control, effect)| control * self.travel.copysign(*effect));
        [controls.throttle, elevator, aileron, rudder, 0.0, 0.0, 0.0, 0.0]
    }

    fn lag(&self, effector: usize) -> f64 {
        if effector == 0 { *self.engine.lag } else { *self.servo_lag }
    }

    fn add_loads(
        &self,
        FluidRelativeState { frame, density, .. }: &FluidRelativeState,
        effectors: &Effectors,
        loads: &mut Loads,
    ) {
        let [throttle, elevator, aileron, rudder, ..] = *effectors;
        let (flow, speed, span, chord) =
            (flipped(frame.velocity), frame.velocity.norm(), *self.span, *self.chord);
        let (alpha, beta) = (libm::atan2(flow.z, flow.x), libm::atan2(flow.y, flow.xz().norm()));
        let rates = flipped(frame.angular_velocity).component_mul(&Vector3::new(span, chord, span))
            / (2.0 * speed.max(1.0));
        let attached = alpha.clamp(-*self.stall - STALL_WIDTH, *self.stall + STALL_WIDTH);
        let [lift, drag, pitch] = [self.lift, self.drag, self.pitch]
            .map(|of| *of.constant + *of.alpha * attached + *of.q * rates.y + *of.elevator * elevator);
        let [side, roll, yaw] = [self.side_force, self.roll, self.yaw].map(|of| {
            *of.beta * beta + *of.p * rates.x + *of.r * rates.z + *of.aileron * aileron + *of.rudder * rudder
        });

        let past = ((alpha.abs() - *self.stall) / STALL_WIDTH).clamp(0.0, 1.0);
        let (stalled, (sin, cos)) = (past * past * (3.0 - 2.0 * past), libm::sincos(alpha));
        let lift = lift + stalled * (PLATE * sin * cos - lift);
        // A straight line through measured drag goes below zero at a negative angle.
        let drag = drag.max(0.75 * *self.drag.constant) + stalled * PLATE * sin * sin;

        let pressure = 0.5 * density * speed * speed * *self.area;
        loads.force +=
            flipped(Vector3::new(lift * sin - drag * cos, side, -lift * cos - drag * sin)) * pressure;
        loads.moment += flipped(Vector3::new(roll * span, pitch * chord, yaw * span)) * pressure;
        let Engine { static_thrust, power, efficiency, .. } = self.engine;
        let full_thrust = static_thrust.min(*efficiency * *power / flow.x.max(1.0));
        loads.force.x += throttle * full_thrust * density / Air::SEA_LEVEL.density;

        // What goes with the rate of alpha goes with the body's acceleration along z, as a mass does.
        let (mut mass, unit) = (Matrix6::zeros(), density * *self.area * chord / 4.0);
        (mass.m33, mass.m53) = (unit * *self.lift.alpha_rate, -unit * chord * *self.pitch.alpha_rate);
        loads.add_fluid_mass(&mass, frame);
    }

    fn set_going(&self, craft: &mut Craft, speed: f64) {
        Trim::level(craft, speed).impose_on(craft);
    }

    fn autopilot(&self) -> Box<dyn Autopilot> {
        let tolerances = LqrTolerances { speed: 0.1, slip: 0.3, path: 0.2, bank: 0.6, rates: 1.5 };
        Box::new(FixedWingAutopilot {
            regulator: LqrRegulator::new(tolerances, *self.sensor_lag),
            is_rolling: false,
        })
    }

    fn draw(&self, boxes: &[[Point3<f32>; 2]], paint: Option<Material>, sketch: &mut MeshBuilder) {
        let ([min, max], paint) = (boxes[0], paint.unwrap_or(Plain.coloured(0xb4bac0)));
        let (middle, size) = (nalgebra::center(&min, &max), max - min);
        let section = |(along, girth): (f32, f32)| {
            let ring = MeshBuilder::ring(Point3::origin(), Vector3::x(), girth / 2.0, 10).into_iter();
            ring.map(|on| Point3::new(min.x + along * size.x, on.y * size.y, middle.z + on.z * size.z))
                .collect()
        };
        sketch.loft(&[(0.0, 0.45), (0.2, 1.0), (0.7, 1.0), (0.9, 0.7), (1.0, 0.2)].map(section), paint);
        sketch.lump([min.x + 0.7 * size.x, 0.0, min.z], [0.3 * size.y; 3], 0.0, Glass.coloured(0x202a30));
        for [min, max] in &boxes[1..] {
            sketch.cuboid((*min).into(), (*max).into(), paint);
        }
    }
}

/// Flies by the regulator, and on its wheels steers, brakes and rotates. Told nothing in the air, it circles.
#[derive(Clone)]
struct FixedWingAutopilot {
    regulator: LqrRegulator,
    is_rolling: bool,
}

impl Autopilot for FixedWingAutopilot {
    fn follow(&mut self, twist: Twist, craft: &Craft, duration: f64) -> Controls {
        let (envelope, speed) = (craft.envelope(), craft.speed_through_fluid());
        let has_lifted = !craft.is_on_ground() && (craft.is_aloft() || twist.climb > 0.0);
        self.is_rolling = craft.is_on_ground() || self.is_rolling && !has_lifted;
        if self.is_rolling {
            self.regulator.reset();
            return on_wheels(twist, craft);
        }
        let circling = Twist::level(1.15 * envelope.slowest, 0.7 * envelope.turn_rate(speed));
        self.regulator.follow(if twist == Twist::default() { circling } else { twist }, craft, duration)
    }
}

fn on_wheels(twist: Twist, craft: &Craft) -> Controls {
    /// The sine of the pitch at which it lifts off.
    const ROTATED: f64 = 0.16;
    let (motion, up) = (craft.motion(), super::up(&craft.body.frame().world_from_body));
    let (spin, is_taking_off) = (motion.angular_velocity, twist.climb > 0.0 && twist.speed > 0.0);
    let shortfall = twist.speed.max(0.0) - motion.velocity.x;
    let is_rotating = is_taking_off && craft.speed_through_fluid() >= craft.envelope().slowest;
    // Lightly loaded tyres skid, so the rudder must keep the nose on the track against the wind.
    let skid = motion.velocity.y / motion.velocity.x.max(craft.envelope().slowest / 3.0);
    Controls {
        throttle: if is_taking_off { 1.0 } else { shortfall * f64::from(twist.speed > 0.0) },
        brake: if is_taking_off { 0.0 } else { (f64::from(twist.speed <= 0.0) - shortfall).min(0.5) },
        steer: 4.0 * (2.0 * twist.yaw_rate - spin.z) + 12.0 * skid,
        pitch: if is_rotating { 4.0 * (ROTATED - up.x) + spin.y } else { -0.1 },
        roll: -3.0 * up.y - 0.5 * spin.x,
        ..Controls::default()
    }
}
