//! Landing gear: sprung legs that end in wheels or in feet.

use config::{InputError, Located, quantity};
use nalgebra::{Point3, Rotation3, Vector2, Vector3};
use serde::Deserialize;
use world::objects::MeshBuilder;
use world::objects::SurfaceTexture::Plain;
use world::{GRAVITY, Ground};

use crate::Controls;
use crate::body::{BodyFrameState, Loads};
use crate::spec::{Lock, Offset};

/// Rubber on dry ground: handbook values.
const FRICTION: f64 = 0.7;
const ROLLING_RESISTANCE: f64 = 0.03;
/// A wheel swivels half as far at this speed, in m/s, and ever less above it, where the rudder takes over.
const STEERING_FADES: f64 = 4.0;
/// Of the critical damping.
const DAMPING_RATIO: f64 = 0.6;

quantity!(Speed: SPEED, 0.0..=300.0);
quantity!(Sag: LENGTH, 0.01..=1.0);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LandingGearSpec {
    feet: Vec<FootSpec>,
    /// How far they give under the craft's weight, if they share it equally.
    sag: Sag,
    /// The sink rate that breaks them.
    strength: Speed,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct FootSpec {
    at: [Offset; 2],
    /// Whether it rolls.
    #[serde(default)]
    wheel: bool,
    /// How far a wheel swivels. One that does has no brake.
    lock: Option<Lock>,
}

#[derive(Debug)]
pub(super) struct LandingGear {
    /// Each with the arm to its end from the centre of mass, when it bears nothing.
    feet: Vec<(FootSpec, Vector3<f64>)>,
    stiffness: f64,
    damping: f64,
    pub strength: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LandingGearFoot {
    pub load: f64,
    /// How far the leg is bent from where its foot sticks: along the foot, and across it.
    bend: Vector2<f64>,
}

impl LandingGear {
    pub fn new(spec: &Located<LandingGearSpec>, mass: f64, centre: Point3<f64>) -> Result<Self, InputError> {
        let arm = |foot: &FootSpec| Point3::new(*foot.at[0], *foot.at[1], -*spec.sag) - centre;
        let surrounds = |axis: usize| {
            [-1.0, 1.0].iter().all(|side| spec.feet.iter().any(|foot| side * arm(foot)[axis] > 0.0))
        };
        if !((3..=16).contains(&spec.feet.len()) && surrounds(0) && surrounds(1)) {
            return Err(spec
                .error("the craft cannot stand on these")
                .help("give 3 to 16 `feet`, all round its centre of mass"));
        }
        let share = mass / spec.feet.len() as f64;
        let stiffness = share * GRAVITY / *spec.sag;
        Ok(Self {
            feet: spec.feet.iter().map(|foot| (*foot, arm(foot))).collect(),
            stiffness,
            damping: 2.0 * DAMPING_RATIO * (stiffness * share).sqrt(),
            strength: *spec.strength,
        })
    }

    pub fn count(&self) -> usize {
        self.feet.len()
    }

    /// From the centre of mass to each foot.
    pub fn arms(&self) -> impl Iterator<Item = Vector3<f64>> {
        self.feet.iter().map(|(_, arm)| *arm)
    }

    /// Adds what the ground does to each foot during a step.
    pub fn bear(
        &self,
        feet: &mut [LandingGearFoot],
        frame: &BodyFrameState,
        controls: &Controls,
        ground: &Ground,
        step: f64,
        loads: &mut Loads,
    ) {
        for ((spec, arm), foot) in self.feet.iter().zip(feet) {
            let point = frame.centre + frame.world_from_body * arm;
            let Some(under) = ground.at(point.xy()).filter(|under| under.height > point.z) else {
                *foot = LandingGearFoot::default();
                continue;
            };
            let normal = frame.world_from_body.inverse_transform_vector(&under.normal());
            let (depth, velocity) = ((under.height - point.z) * under.normal().z, frame.velocity_at(*arm));
            foot.load = (self.stiffness * depth - self.damping * velocity.dot(&normal)).max(0.0);

            let lock = spec.lock.map_or(0.0, |lock| *lock) / (1.0 + (velocity.x / STEERING_FADES).powi(2));
            let heading = Rotation3::new(Vector3::z() * controls.steer * lock) * Vector3::x();
            let across = normal.cross(&heading).try_normalize(1e-9).unwrap_or_default();
            let rolling =
                ROLLING_RESISTANCE + if spec.lock.is_none() { FRICTION * controls.brake } else { 0.0 };
            let grips = [if spec.wheel { rolling.min(FRICTION) } else { FRICTION }, FRICTION];
            let mut force = normal * foot.load;
            for ((axis, grip), bend) in
                [across.cross(&normal), across].into_iter().zip(grips).zip(&mut foot.bend)
            {
                let (most, sliding) = (grip * foot.load, velocity.dot(&axis));
                *bend = (*bend + sliding * step).min(most / self.stiffness).max(-most / self.stiffness);
                force -= axis * (self.stiffness * *bend + self.damping * sliding).min(most).max(-most);
            }
            loads.push(force, arm + normal * depth);
        }
    }

    /// From the underside of a box of the body.
    pub fn draw(&self, [min, max]: &[Point3<f32>; 2], sketch: &mut MeshBuilder) {
        let (size, dark) = (0.3 * min.z, Plain.coloured(0x262626));
        for (foot, _) in &self.feet {
            let [x, y] = foot.at.map(|offset| *offset as f32);
            let root = [x.clamp(0.7 * min.x, 0.7 * max.x), y.clamp(0.5 * min.y, 0.5 * max.y), min.z + size];
            sketch.rod([root, [x, y, if foot.wheel { size } else { 0.0 }]], [0.2 * size; 2], 5, dark);
            if foot.wheel {
                sketch.rod([[x, y - 0.35 * size, size], [x, y + 0.35 * size, size]], [size; 2], 10, dark);
            }
        }
    }
}
