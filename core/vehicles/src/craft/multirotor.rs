//! Rotors that all push upwards, and a cascade of PID loops that flies them: velocity, attitude, and rates.
//!
//! A rotor's thrust and torque go with the square of its speed, which lags. Ground effect, the loss of thrust in a
//! climb and the rotors' gyroscopic moments are left out.

use config::{InputError, quantity};
use nalgebra::{Matrix4, Point3, Rotation3, Vector3, Vector4};
use serde::Deserialize;
use world::objects::SurfaceTexture::{Lamp, Plain};
use world::objects::{Material, MeshBuilder};
use world::{Air, GRAVITY, Medium};

use super::{Autopilot, Craft, CraftDynamics, Effectors, FluidRelativeState, up};
use crate::body::{Loads, MassProperties};
use crate::model::point;
use crate::spec::{DragArea, Force, Offset, Size};
use crate::{Controls, Twist};

/// Drag in the plane of a rotor, for each newton of its thrust and each m/s: what small propellers show.
const ROTOR_DRAG: f64 = 0.025;
/// At full roll, pitch or steer, a rotor gains or loses up to this share of its full thrust.
const AUTHORITY: f64 = 0.5;

quantity!(RotorLag: TIME, 0.015..=0.5);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MultirotorSpec {
    rotors: Vec<RotorSpec>,
    radius: Size,
    /// Of each rotor at full speed, at sea level.
    thrust: Force,
    torque_per_thrust: Size,
    lag: RotorLag,
    drag_area: DragArea,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RotorSpec {
    at: [Offset; 3],
    /// Seen from above.
    clockwise: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Multirotor {
    rotors: Vec<Rotor>,
    radius: f64,
    thrust: f64,
    lag: f64,
    drag_area: f64,
    /// The force of full throttle, and the moments of full roll, pitch and steer, at sea level.
    authority: Vector4<f64>,
}

#[derive(Clone, Debug)]
struct Rotor {
    hub: Point3<f64>,
    arm: Vector3<f64>,
    /// The upward force and the three moments that a newton of its thrust makes.
    effect: Vector4<f64>,
    /// The share of its full thrust that each of the four controls asks for.
    mix: Vector4<f64>,
}

impl MultirotorSpec {
    pub fn build(&self, whole: &MassProperties) -> Result<Multirotor, InputError> {
        let rotor = |spec: &RotorSpec| {
            let (hub, torque) = (point(spec.at), *self.torque_per_thrust);
            let arm = hub - whole.centre;
            let effect = Vector4::new(1.0, arm.y, -arm.x, if spec.clockwise { torque } else { -torque });
            Rotor { hub, arm, effect, mix: Vector4::zeros() }
        };
        let mut rotors: Vec<Rotor> = self.rotors.iter().map(rotor).collect();
        let spread: Matrix4<f64> = rotors.iter().map(|rotor| rotor.effect * rotor.effect.transpose()).sum();
        let is_steerable = rotors.len() <= Effectors::default().len()
            && spread.determinant() > 1e-9 * spread.diagonal().product();
        let inverse = spread.try_inverse().filter(|_| is_steerable).ok_or_else(|| {
            InputError::new("these rotors cannot lift, roll, pitch and yaw the craft")
                .help("give 4 to 8 round its centre of mass, with neighbours turning opposite ways")
        })?;
        // The least thrusts that give a wanted force and moments.
        rotors.iter_mut().for_each(|rotor| rotor.mix = inverse * rotor.effect);
        let largest = rotors.iter().fold(Vector4::zeros(), |most, rotor| most.sup(&rotor.mix.abs()));
        let scale = Vector4::new(1.0, AUTHORITY, AUTHORITY, AUTHORITY).component_div(&largest);
        rotors.iter_mut().for_each(|rotor| rotor.mix.component_mul_assign(&scale));
        let authority = scale * *self.thrust;
        if authority.x <= whole.mass * GRAVITY {
            return Err(
                InputError::new("the rotors cannot lift the craft").help("raise `thrust`, or lower `mass`")
            );
        }
        Ok(Multirotor {
            rotors,
            radius: *self.radius,
            thrust: *self.thrust,
            lag: *self.lag,
            drag_area: *self.drag_area,
            authority,
        })
    }
}

impl CraftDynamics for Multirotor {
    fn medium(&self) -> Medium {
        Medium::Air
    }

    /// Each is a share of full speed.
    fn demands(&self, controls: &Controls, _flow: &FluidRelativeState) -> Effectors {
        let wanted = Vector4::new(controls.throttle, controls.roll, -controls.pitch, controls.steer);
        std::array::from_fn(|index| {
            self.rotors.get(index).map_or(0.0, |rotor| rotor.mix.dot(&wanted).clamp(0.0, 1.0).sqrt())
        })
    }

    fn lag(&self, _effector: usize) -> f64 {
        self.lag
    }

    fn add_loads(
        &self,
        FluidRelativeState { frame, density, .. }: &FluidRelativeState,
        speeds: &Effectors,
        loads: &mut Loads,
    ) {
        loads.force -= frame.velocity * (0.5 * density * self.drag_area * frame.velocity.norm());
        for (rotor, speed) in self.rotors.iter().zip(speeds) {
            let thrust = self.thrust * speed * speed * density / Air::SEA_LEVEL.density;
            loads.push((frame.velocity_at(rotor.arm).xy() * -ROTOR_DRAG).push(1.0) * thrust, rotor.arm);
            loads.moment.z += rotor.effect.w * thrust;
        }
    }

    fn set_going(&self, craft: &mut Craft, _speed: f64) {
        let throttle = craft.model.whole.mass * GRAVITY / self.authority_in(craft).x;
        craft.body.velocity = Vector3::zeros();
        craft.effectors = self.demands(&Controls { throttle, ..Controls::default() }, &craft.immersion());
    }

    /// By momentum theory, with the air that flows through each disc from ahead and from above.
    fn shaft_power(&self, craft: &Craft) -> Option<f64> {
        /// The ideal power as a share of the true one: what small propellers reach.
        const FIGURE_OF_MERIT: f64 = 0.65;
        let FluidRelativeState { frame, density, .. } = craft.immersion();
        let (edgewise, climb) = (frame.velocity.xy().norm_squared(), frame.velocity.z.max(0.0));
        let of_rotor = |speed: &f64| {
            let thrust = self.thrust * speed * speed * density / Air::SEA_LEVEL.density;
            let hovering = thrust / (2.0 * density * std::f64::consts::PI * self.radius * self.radius);
            let level = (0.25 * edgewise * edgewise + hovering * hovering).sqrt() - 0.5 * edgewise;
            let ideal = 0.5 * climb + (0.25 * climb * climb + level).sqrt();
            // The drag of the blades does not fall with speed, as the induced power does.
            thrust * (ideal + hovering.sqrt() * (FIGURE_OF_MERIT.recip() - 1.0))
        };
        Some(craft.effectors[..self.rotors.len()].iter().map(of_rotor).sum())
    }

    fn autopilot(&self) -> Box<dyn Autopilot> {
        let (velocity, last_rates) = Default::default();
        Box::new(MultirotorAutopilot {
            rotors: self.clone(),
            velocity,
            last_rates,
            push: Vector3::zeros(),
            twist: Vector3::zeros(),
        })
    }

    fn draw(&self, boxes: &[[Point3<f32>; 2]], paint: Option<Material>, sketch: &mut MeshBuilder) {
        let ([min, max], paint) = (boxes[0], paint.unwrap_or(Plain.coloured(0xdcdcd8)));
        let (middle, radius, dark) =
            (nalgebra::center(&min, &max), self.radius as f32, Plain.coloured(0x30343a));
        sketch.lump(middle.into(), ((max - min) * 0.55).into(), 0.0, paint);
        for rotor in &self.rotors {
            let [x, y, z] = rotor.hub.cast::<f32>().into();
            let motor = if x > 0.0 { Lamp.coloured(0xd02818) } else { dark };
            sketch.rod([middle.into(), [x, y, z - 0.3 * radius]], [0.09 * radius; 2], 5, paint);
            sketch.rod([[x, y, z - 0.4 * radius], [x, y, z]], [0.14 * radius; 2], 8, motor);
            sketch.polygon(
                &MeshBuilder::ring(Point3::new(x, y, z + 0.02 * radius), Vector3::z(), radius, 14),
                dark,
            );
        }
    }
}

impl Multirotor {
    fn authority_in(&self, craft: &Craft) -> Vector4<f64> {
        self.authority * craft.fluid.density / Air::SEA_LEVEL.density
    }
}

/// Each loop is three times slower than the one within it, and the innermost follows from the rotors' lag.
#[derive(Clone)]
struct MultirotorAutopilot {
    rotors: Multirotor,
    /// What it should be doing by now, over the ground.
    velocity: Option<Vector3<f64>>,
    last_rates: Option<Vector3<f64>>,
    /// The integral terms, as a linear and an angular acceleration.
    push: Vector3<f64>,
    twist: Vector3<f64>,
}

impl Autopilot for MultirotorAutopilot {
    fn follow(&mut self, twist: Twist, craft: &Craft, duration: f64) -> Controls {
        /// Yaw takes much thrust for little moment, so it gets only this share of its control.
        const MOST_STEER: f64 = 0.3;
        if craft.is_on_ground() && twist.climb <= 0.0 {
            (self.velocity, self.push, self.twist) = Default::default();
            return Controls::PARKED;
        }
        let (frame, rate_gain) = (craft.body.frame(), 0.7 / self.rotors.lag);
        let lift = frame.world_from_body.inverse_transform_vector(&self.acceleration(
            twist,
            craft,
            rate_gain / 9.0,
            duration,
        ));

        let turn = craft.envelope().turn_rate(0.0);
        let towards_lift =
            Vector3::z().cross(&lift).try_normalize(1e-12).unwrap_or_default() * Vector3::z().angle(&lift);
        let rates =
            towards_lift * rate_gain / 3.0 + up(&frame.world_from_body) * twist.yaw_rate.clamp(-turn, turn);

        let error = rates - frame.angular_velocity;
        let before = self.last_rates.replace(frame.angular_velocity).unwrap_or(frame.angular_velocity);
        self.twist = (self.twist + error.cap_magnitude(0.2) * rate_gain * duration).cap_magnitude(rate_gain);
        let spin_up = error * rate_gain + self.twist - (frame.angular_velocity - before) / duration * 0.2;

        let (authority, moment) = (self.rotors.authority_in(craft), craft.model.inertia * spin_up);
        Controls {
            throttle: (craft.model.whole.mass * lift.z / authority.x).clamp(0.1, 0.9),
            roll: moment.x / authority.y,
            pitch: -moment.y / authority.z,
            steer: (moment.z / authority.w).clamp(-MOST_STEER, MOST_STEER),
            ..Controls::default()
        }
    }
}

impl MultirotorAutopilot {
    /// What the thrust must give, along the world's axes.
    fn acceleration(&mut self, twist: Twist, craft: &Craft, gain: f64, duration: f64) -> Vector3<f64> {
        /// The tangent of the steepest lean.
        const MOST_LEAN: f64 = 0.8;
        let (envelope, actual) = (craft.envelope(), craft.body.velocity);
        let level = Rotation3::new(Vector3::z() * craft.motion().yaw())
            * Vector3::new(twist.speed, twist.sideways, 0.0);
        let climb = envelope.climb_rate(0.0);
        let wanted = level.cap_magnitude(envelope.fastest) + Vector3::z() * twist.climb.clamp(-climb, climb);
        let velocity = self.velocity.get_or_insert(actual);
        let planned = ((wanted - *velocity) * 3.0 * gain).cap_magnitude(envelope.acceleration);
        *velocity += planned * duration;
        let error = *velocity - actual;
        self.push = (self.push + error.cap_magnitude(1.0) * gain * gain / 3.0 * duration)
            .cap_magnitude(0.6 * GRAVITY);
        let all = planned + error * 1.5 * gain + self.push;
        let upward = (all.z + GRAVITY).max(0.3 * GRAVITY);
        all.xy().cap_magnitude(MOST_LEAN * upward).push(upward)
    }
}
