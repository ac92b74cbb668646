//! A craft's file, checked, with what follows from it. Positions are from `base_link`.

use std::sync::Arc;

use config::{InputError, InputErrors, Located, YamlDocument, quantity};
use nalgebra::{Matrix3, Point3};
use serde::Deserialize;
use world::Medium;
use world::objects::{Material, Mesh, MeshBuilder};

use super::legs::{LandingGear, LandingGearSpec};
use super::{CraftDynamics, Effectors, FluidRelativeState, fixed_wing, multirotor, underwater};
use crate::body::{Loads, MassProperties};
use crate::hull::Hull;
use crate::model::point;
use crate::spec::{BoxSpec, FORMAT_VERSION, Inertia, Mass, Mounts, Offset, TurnRate};

quantity!(Product: INERTIA, -1e7..=1e7);
quantity!(pub(super) Speed: SPEED, 0.0..=300.0);
quantity!(ClimbRate: SPEED, 0.01..=100.0);
quantity!(Acceleration: ACCELERATION, 0.01..=20.0);
quantity!(Radius: LENGTH, 0.1..=10e3);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CraftSpec {
    #[serde(rename = "version")]
    _version: f64,
    name: String,
    mass: Mass,
    centre_of_mass: [Offset; 3],
    /// In roll, pitch and yaw, about the centre of mass.
    inertia: Located<[Inertia; 3]>,
    /// Ixz, on axes that point forward, right and down.
    product_of_inertia: Option<Product>,
    body: Located<Vec<Located<BoxSpec>>>,
    mounts: Mounts,
    legs: Option<Located<LandingGearSpec>>,
    envelope: Located<MotionLimitsSpec>,
    kind: Located<CraftKindSpec>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum CraftKindSpec {
    Multirotor(multirotor::MultirotorSpec),
    FixedWing(Box<fixed_wing::FixedWing>),
    Underwater(Box<underwater::UnderwaterSpec>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MotionLimitsSpec {
    speeds: [Speed; 2],
    climb_rate: ClimbRate,
    acceleration: Acceleration,
    turn_radius: Option<Radius>,
    turn_rate: Option<TurnRate>,
}

/// How an autopilot may move a craft.
#[derive(Clone, Copy, Debug)]
pub struct MotionLimits {
    /// The least speed at which it answers its controls; zero if it hovers.
    pub slowest: f64,
    /// The greatest.
    pub fastest: f64,
    /// Level, and along its path or across it.
    pub acceleration: f64,
    fastest_climb: f64,
    tightest_turn: f64,
    fastest_turn: f64,
}

impl MotionLimits {
    /// Whether it can stand still, and move any way whichever way it faces.
    pub fn hovers(&self) -> bool {
        self.slowest == 0.0
    }

    /// The nearest speed that it can keep.
    pub fn speed(&self, wanted: f64) -> f64 {
        wanted.clamp(self.slowest, self.fastest)
    }

    /// The fastest that it yaws at a speed.
    pub fn turn_rate(&self, speed: f64) -> f64 {
        let speed = speed.abs().max(self.slowest);
        match self.hovers() {
            true => self.fastest_turn,
            false => self.fastest_turn.min(speed / self.tightest_turn).min(self.acceleration / speed),
        }
    }

    /// Of the tightest circle that it makes at a speed.
    pub fn turn_radius(&self, speed: f64) -> f64 {
        let speed = self.speed(speed);
        if self.hovers() { speed * speed / self.acceleration } else { speed / self.turn_rate(speed) }
    }

    /// The fastest that it climbs or sinks at a speed.
    pub fn climb_rate(&self, speed: f64) -> f64 {
        /// The sine of the steepest path of a craft that points the way that it goes.
        const STEEPEST: f64 = 0.25;
        if self.hovers() { self.fastest_climb } else { self.fastest_climb.min(STEEPEST * self.speed(speed)) }
    }
}

/// All that does not change about a kind of craft. Any number of [`crate::Craft`]s share one.
#[derive(Debug)]
pub struct CraftModel {
    /// What its file calls it.
    pub name: String,
    /// How its autopilot may move it.
    pub envelope: MotionLimits,
    pub(crate) whole: MassProperties,
    pub(crate) hull: Hull,
    pub(crate) mounts: Mounts,
    pub(super) inertia: Matrix3<f64>,
    pub(super) legs: Option<LandingGear>,
    pub(super) kind: Box<dyn CraftDynamics>,
}

impl CraftModel {
    pub(crate) fn from_document(document: &YamlDocument) -> Result<Arc<Self>, InputErrors> {
        document.expect_version(FORMAT_VERSION)?;
        let spec: CraftSpec = document.decode()?;
        let mut errors = InputErrors::default();
        let mut inertia = Matrix3::from_diagonal(&spec.inertia.map(|inertia| *inertia).into());
        [inertia.m13, inertia.m31] = [spec.product_of_inertia.map_or(0.0, |product| *product); 2];
        let inverse_inertia = errors.keep(inertia.cholesky().ok_or_else(|| {
            spec.inertia.error("no body has these inertias").help("check `product_of_inertia`")
        }));
        let (mass, centre) = (*spec.mass, point(spec.centre_of_mass));
        let floor = if spec.legs.is_some() { 0.0 } else { f64::NEG_INFINITY };
        crate::model::check_body(&spec.body, floor, &mut errors);
        let legs = spec.legs.as_ref().and_then(|legs| errors.keep(LandingGear::new(legs, mass, centre)));
        let envelope = errors.keep(spec.envelope());
        let hull = Hull::new(errors.or_value(Some(&spec.body))?, 0.0);
        let whole = MassProperties {
            mass,
            centre,
            inverse_inertia: inverse_inertia.ok_or_else(InputErrors::default)?.inverse(),
        };
        let kind: Box<dyn CraftDynamics> = match spec.kind.value {
            CraftKindSpec::Multirotor(own) => {
                Box::new(own.build(&whole).map_err(|error| error.or_at(&spec.kind.place))?)
            }
            CraftKindSpec::FixedWing(own) => own,
            CraftKindSpec::Underwater(own) => {
                Box::new(own.build(&whole, &inertia, &hull).map_err(|error| error.or_at(&spec.kind.place))?)
            }
        };
        let envelope = envelope.ok_or_else(InputErrors::default)?;
        Ok(Arc::new(Self {
            name: spec.name,
            envelope,
            whole,
            hull,
            mounts: spec.mounts,
            inertia,
            legs,
            kind,
        }))
    }

    /// What carries it.
    pub fn medium(&self) -> Medium {
        self.kind.medium()
    }

    /// The least and the greatest corner of the box that holds its body.
    pub fn body_bounds(&self) -> [Point3<f64>; 2] {
        self.hull.bounds
    }

    /// Whether it can stand on the ground.
    pub fn has_legs(&self) -> bool {
        self.legs.is_some()
    }

    /// All but what its legs bear.
    pub(super) fn loads(&self, flow: &FluidRelativeState, effectors: &Effectors) -> Loads {
        let mut loads = Loads::new(self.whole.mass, &self.inertia, &flow.frame);
        self.kind.add_loads(flow, effectors, &mut loads);
        loads
    }

    pub(crate) fn drawn(&self, paint: Option<Material>) -> Arc<Mesh> {
        let boxes: Vec<_> = self.hull.boxes.iter().map(|part| part.map(|corner| corner.cast())).collect();
        let mut sketch = MeshBuilder::default();
        self.kind.draw(&boxes, paint, &mut sketch);
        self.legs.iter().for_each(|legs| legs.draw(&boxes[0], &mut sketch));
        sketch.finish()
    }
}

impl CraftSpec {
    fn envelope(&self) -> Result<MotionLimits, InputError> {
        let MotionLimitsSpec { speeds: [slowest, fastest], climb_rate, acceleration, turn_radius, turn_rate } =
            *self.envelope;
        let hovers = matches!(*self.kind, CraftKindSpec::Multirotor(_));
        if slowest >= fastest || (*slowest == 0.0) != hovers {
            let help = "write `speeds: [slowest, fastest]`; the slowest is 0 for a multirotor, and for no other kind";
            return Err(self.envelope.error("this craft cannot keep to these speeds").help(help));
        }
        Ok(MotionLimits {
            slowest: *slowest,
            fastest: *fastest,
            acceleration: *acceleration,
            fastest_climb: *climb_rate,
            tightest_turn: turn_radius.map_or(0.0, |radius| *radius),
            fastest_turn: turn_rate.map_or(1.0, |rate| *rate),
        })
    }
}
