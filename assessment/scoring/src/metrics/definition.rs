//! What defines a simple metric: one that has no keys of its own in a mission.

use config::units::{ANGLE, Dimension, LENGTH, NUMBER, SPEED, TIME};
use tasks::{Criterion, Limit, MetricKind};

use super::meter::Meter;
use crate::MetricCategory;

/// All that missions, scoring and reports need to know of a metric that has no keys of its own.
pub struct SimpleMetric {
    /// In missions, records and reports. More is taken to be better if it ends in `_min`.
    pub name: &'static str,
    /// The part of the report that shows it.
    pub category: MetricCategory,
    /// What its value and its limit are.
    pub scale: MetricScale,
    /// What a vehicle must have for it to mean anything.
    pub requires: MetricPrerequisite,
    /// What happens in a mission that has no criterion for it.
    pub(crate) by_default: DefaultCriterion,
    /// Makes what measures it for one vehicle.
    pub(crate) meter: fn(&Criterion) -> Box<dyn Meter>,
}

impl SimpleMetric {
    /// How a criterion names it.
    pub fn measure(&self) -> MetricKind {
        MetricKind::Simple(self.name.into())
    }
}

/// What becomes of a metric in a mission that has no criterion for it.
#[derive(Clone, Copy)]
pub(crate) enum DefaultCriterion {
    /// It is not measured.
    LeftOut,
    /// The report shows its value.
    Reported,
    /// The run fails if its value breaks this limit.
    HeldTo(Limit),
}

/// What a vehicle must have for a metric to mean anything. A limit on a vehicle that lacks it is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetricPrerequisite {
    /// It applies to every vehicle.
    Nothing,
    /// A route, from the start or later.
    Route,
    /// An order to follow in a formation, or to fly a manoeuvre.
    SlotOrManoeuvre,
    /// To be on wheels or tracks.
    GroundVehicle,
    /// To be in the air or under water.
    Craft,
    /// Scenery, an actor or another vehicle.
    Obstacles,
    /// To be a ground vehicle or a multirotor.
    KnownPower,
    /// A battery or a tank.
    EnergySupply,
    /// A connection to a stack.
    Stack,
}

/// What a metric's value is, and how its limit is written.
#[derive(Clone, Copy)]
pub enum MetricScale {
    /// Yes or no, with the answer that is usually wanted.
    Flag(bool),
    /// A whole number.
    Count,
    /// A number with a unit.
    Amount {
        /// The units that a limit can be written in.
        dimension: &'static Dimension,
        /// The unit in reports, and its size in SI units.
        unit: (&'static str, f64),
        /// The largest limit, in SI units.
        most: f64,
    },
}

impl MetricScale {
    /// A length.
    pub const METRES: Self = Self::in_si(&LENGTH, "m");
    /// A speed.
    pub const METRES_PER_SECOND: Self = Self::in_si(&SPEED, "m/s");
    /// A time.
    pub const SECONDS: Self = Self::in_si(&TIME, "s");
    /// An angle of up to half a turn. Its meter gives degrees.
    pub const DEGREES: Self =
        Self::Amount { dimension: &ANGLE, unit: ("deg", 1_f64.to_radians()), most: 180_f64.to_radians() };
    /// A share. Its meter gives 0 to 100.
    pub const PERCENT: Self = Self::Amount { dimension: &NUMBER, unit: ("%", 0.01), most: 1.0 };

    /// A quantity that reports give in its SI unit.
    pub const fn in_si(dimension: &'static Dimension, unit: &'static str) -> Self {
        Self::Amount { dimension, unit: (unit, 1.0), most: 1e8 }
    }

    pub(crate) fn unit(self) -> &'static str {
        if let Self::Amount { unit: (unit, _), .. } = self { unit } else { "" }
    }
}
