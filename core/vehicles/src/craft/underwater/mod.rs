//! A submerged hull with a propeller, a rudder and stern planes, and perhaps thrusters across its body.
//!
//! `base_link` is its centre of buoyancy. At the surface it loses buoyancy, but there are no waves, and fins and
//! propeller work as they do below.

mod terms;

use config::{InputError, quantity};
use nalgebra::{Matrix3, Matrix6, Point3, Vector3, Vector6};
use serde::Deserialize;
use world::Medium;
use world::objects::SurfaceTexture::Plain;
use world::objects::{Material, MeshBuilder};

use self::terms::{HydrodynamicTerms, HydrodynamicTermsSpec};
use super::regulator::{LqrRegulator, LqrTolerances, Trim};
use super::{Autopilot, Craft, CraftDynamics, Effectors, FluidRelativeState, flipped, up};
use crate::body::{Loads, MassProperties, joined};
use crate::hull::Hull;
use crate::spec::{Force, Lag, Lock, Offset};
use crate::{Controls, Gear, Twist};

/// The effectors are the propeller, the rudder, the stern planes, and from this one on the thrusters.
const FIRST_THRUSTER: usize = 3;

quantity!(Torque: TORQUE, -1e5..=1e5);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct UnderwaterSpec {
    /// When it is wholly under water.
    buoyancy: Force,
    coefficients: HydrodynamicTermsSpec,
    propeller: Propeller,
    #[serde(default)]
    thrusters: Vec<Thruster>,
    /// Of rudder and stern planes, each way.
    travel: Lock,
    /// Of fins, propeller and thrusters.
    lag: Lag,
}

/// At full throttle.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Propeller {
    thrust: Force,
    /// On the hull, positive to roll it to the right.
    torque: Option<Torque>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Thruster {
    x: Offset,
    axis: ThrusterAxis,
    thrust: Force,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ThrusterAxis {
    Sway,
    Heave,
}

#[derive(Debug)]
pub(super) struct UnderwaterHull {
    buoyancy: f64,
    height: f64,
    /// From the centre of mass to `base_link`.
    arm: Vector3<f64>,
    terms: HydrodynamicTerms,
    /// The terms' six velocities from the body's.
    terms_from_body: Matrix6<f64>,
    added_mass: Matrix6<f64>,
    propeller: Propeller,
    thrusters: Vec<Thruster>,
    /// The angles of rudder and stern planes that turn it hard left and hard up.
    fins: [f64; 2],
    lag: f64,
}

impl UnderwaterSpec {
    pub fn build(
        self,
        whole: &MassProperties,
        inertia: &Matrix3<f64>,
        hull: &Hull,
    ) -> Result<UnderwaterHull, InputError> {
        if FIRST_THRUSTER + self.thrusters.len() > Effectors::default().len() {
            return Err(InputError::new("there are too many thrusters").help("keep to 5"));
        }
        let (terms, arm) = (HydrodynamicTerms::new(&self.coefficients)?, -whole.centre.coords);
        let mut shift = Matrix6::identity();
        shift.fixed_view_mut::<3, 3>(0, 3).copy_from(&-arm.cross_matrix());
        let terms_from_body = Matrix6::from_diagonal(&joined([flipped(Vector3::repeat(1.0)); 2])) * shift;
        let added_mass = terms_from_body.tr_mul(&(terms.added_mass * terms_from_body));
        let own = joined([Vector3::repeat(whole.mass), inertia.diagonal()]);
        if (Matrix6::from_diagonal(&own) + (added_mass + added_mass.transpose()) / 2.0).cholesky().is_none() {
            return Err(InputError::new("with its added mass, the craft has less than none")
                .help("check the signs: `udot` under X, `vdot` under Y and so on are negative"));
        }
        let ahead = |fins| terms.loads(Vector6::x(), fins) - terms.loads(Vector6::x(), [0.0; 2]);
        let fins = [-ahead([0.1, 0.0])[5], ahead([0.0, 0.1])[4]].map(|effect| self.travel.copysign(effect));
        Ok(UnderwaterHull {
            buoyancy: *self.buoyancy,
            height: hull.bounds[1].z - hull.bounds[0].z,
            propeller: self.propeller,
            thrusters: self.thrusters,
            lag: *self.lag,
            arm,
            terms,
            terms_from_body,
            added_mass,
            fins,
        })
    }
}

impl CraftDynamics for UnderwaterHull {
    fn medium(&self) -> Medium {
        Medium::Water
    }

    /// Thrusters fore and aft also steer and pitch it, until it is fast enough for its fins to.
    fn demands(&self, controls: &Controls, flow: &FluidRelativeState) -> Effectors {
        /// In m/s.
        const FINS_TAKE_OVER: f64 = 0.6;
        let way = f64::from(controls.gear == Gear::Drive) - f64::from(controls.gear == Gear::Reverse);
        let mut demands = Effectors::default();
        demands[..FIRST_THRUSTER].copy_from_slice(&[
            way * controls.throttle,
            self.fins[0] * controls.steer,
            self.fins[1] * controls.pitch,
        ]);
        let turning = (1.0 - flow.frame.velocity.x.abs() / FINS_TAKE_OVER).max(0.0);
        for (demand, thruster) in demands[FIRST_THRUSTER..].iter_mut().zip(&self.thrusters) {
            let (shift, turn) = match thruster.axis {
                ThrusterAxis::Sway => (controls.sway, controls.steer),
                ThrusterAxis::Heave => (controls.heave, controls.pitch),
            };
            *demand = (shift + turn * turning * (*thruster.x / 0.1).clamp(-1.0, 1.0)).clamp(-1.0, 1.0);
        }
        demands
    }

    fn lag(&self, _effector: usize) -> f64 {
        self.lag
    }

    fn add_loads(
        &self,
        FluidRelativeState { frame, depth, .. }: &FluidRelativeState,
        effectors: &Effectors,
        loads: &mut Loads,
    ) {
        let up = up(&frame.world_from_body);
        let submerged = (0.5 + (depth - up.dot(&self.arm)) / self.height).clamp(0.0, 1.0);
        loads.push(up * self.buoyancy * submerged, self.arm);

        let velocities = self.terms_from_body * joined([frame.velocity, frame.angular_velocity]);
        let of_hull =
            self.terms_from_body.tr_mul(&self.terms.loads(velocities, [effectors[1], effectors[2]]));
        loads.force += of_hull.fixed_rows::<3>(0);
        loads.moment += of_hull.fixed_rows::<3>(3);
        loads.add_fluid_mass(&self.added_mass, frame);

        loads.push(Vector3::x() * *self.propeller.thrust * effectors[0], self.arm);
        loads.moment.x += self.propeller.torque.map_or(0.0, |torque| *torque) * effectors[0];
        for (thruster, share) in self.thrusters.iter().zip(&effectors[FIRST_THRUSTER..]) {
            let direction = if thruster.axis == ThrusterAxis::Sway { Vector3::y() } else { Vector3::z() };
            loads.push(direction * *thruster.thrust * *share, self.arm + Vector3::x() * *thruster.x);
        }
    }

    fn set_going(&self, craft: &mut Craft, speed: f64) {
        Trim::level(craft, speed).impose_on(craft);
    }

    fn autopilot(&self) -> Box<dyn Autopilot> {
        let tolerances = LqrTolerances { speed: 0.1, slip: 1.0, path: 0.15, bank: 10.0, rates: 0.15 };
        Box::new(UnderwaterAutopilot {
            regulator: LqrRegulator::new(tolerances, 0.0),
            has_thrusters: !self.thrusters.is_empty(),
        })
    }

    fn draw(&self, boxes: &[[Point3<f32>; 2]], paint: Option<Material>, sketch: &mut MeshBuilder) {
        let ([min, max], dark) = (boxes[0], Plain.coloured(0x262626));
        let size = max - min;
        let section = |(along, girth): (f32, f32)| {
            let ring = MeshBuilder::ring(Point3::origin(), Vector3::x(), girth / 2.0, 12).into_iter();
            ring.map(|on| Point3::new(min.x + along * size.x, on.y * size.y, on.z * size.z)).collect()
        };
        let sections = [(0.0, 0.2), (0.15, 0.7), (0.35, 1.0), (0.86, 1.0), (0.96, 0.75), (1.0, 0.3)];
        sketch.loft(&sections.map(section), paint.unwrap_or(Plain.coloured(0xe8c018)));
        let ([back, front], thin) = ([0.04, 0.12].map(|along| min.x + along * size.x), 0.03 * size.z);
        sketch.cuboid([back, 1.3 * min.y, -thin], [front, 1.3 * max.y, thin], dark);
        sketch.cuboid([back, -thin, 1.3 * min.z], [front, thin, 1.3 * max.z], dark);
    }
}

/// Steers by the regulator. Asked for less than steerage way, it uses its thrusters, or with none drifts.
#[derive(Clone)]
struct UnderwaterAutopilot {
    regulator: LqrRegulator,
    has_thrusters: bool,
}

impl Autopilot for UnderwaterAutopilot {
    fn follow(&mut self, twist: Twist, craft: &Craft, duration: f64) -> Controls {
        /// A whole control for each so many m/s or rad/s of error.
        const TOLERANCE: f64 = 0.02;
        let is_slow = twist.speed < craft.envelope().slowest;
        if !is_slow || !self.has_thrusters && twist.speed > 0.0 {
            return self.regulator.follow(twist, craft, duration);
        }
        self.regulator.reset();
        if !self.has_thrusters {
            return Controls::default();
        }
        let frame = craft.immersion().frame;
        let wanted =
            Vector3::new(twist.speed, twist.sideways, 0.0) + up(&frame.world_from_body) * twist.climb;
        let push = (wanted - frame.velocity) / TOLERANCE;
        Controls {
            throttle: push.x.abs(),
            gear: if push.x < 0.0 { Gear::Reverse } else { Gear::Drive },
            steer: (twist.yaw_rate - frame.angular_velocity.z) / TOLERANCE,
            pitch: frame.angular_velocity.y / TOLERANCE,
            sway: push.y.clamp(-0.7, 0.7),
            heave: push.z.clamp(-0.7, 0.7),
            ..Controls::default()
        }
    }
}
