//! A requirement in signal temporal logic, with every name looked up and every number in SI units.

use serde::{Deserialize, Serialize};

use crate::BodySet;

/// A formula that has passed its checks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Formula {
    /// As the mission has it.
    pub text: String,
    /// Those that it reads, each with the name by which it does.
    pub signals: Vec<(String, Signal)>,
    /// In postfix order: each operator comes after its operands.
    pub nodes: Vec<FormulaNode>,
}

/// Something that has a value at each sample of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "docs/reference/formulas.md defines each")]
pub enum Signal {
    Time,
    X,
    Y,
    Z,
    Speed,
    ForwardSpeed,
    TurnRate,
    Acceleration,
    Tilt,
    RouteDeviation,
    Slip,
    Sinkage,
    WaterDepth,
    EnergyUsed,
    EnergyLeft,
    DistanceToBodies(BodySet),
    DistanceToPlace(String),
    DistanceToZone(String),
    TimeToCollision(BodySet),
    Inside(String),
    Stopped,
    Sent(String),
    Fired(String),
    InPhase(String),
}

/// A number, a signal or an operator.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "docs/reference/formulas.md defines each")]
pub enum FormulaNode {
    Constant(f64),
    /// By its index among the formula's.
    Signal(usize),
    Negative,
    Abs,
    Sum,
    Difference,
    Product,
    Quotient,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Not,
    And,
    Or,
    Implies,
    Always(TimeWindow),
    Eventually(TimeWindow),
    Until(TimeWindow),
    Historically(TimeWindow),
    Once(TimeWindow),
    Since(TimeWindow),
}

/// The samples that a temporal operator looks at, counted from the present one. Both ends are included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimeWindow {
    /// The nearest.
    pub first: usize,
    /// The furthest; `None` for all the rest of the run.
    pub last: Option<usize>,
}

impl TimeWindow {
    /// The rate at which true state is recorded.
    pub const SAMPLES_PER_SECOND: f64 = 50.0;
}

impl FormulaNode {
    /// How many operands it takes.
    pub fn arity(self) -> usize {
        use FormulaNode::*;
        match self {
            Constant(_) | Signal(_) => 0,
            Negative | Abs | Not | Always(_) | Eventually(_) | Historically(_) | Once(_) => 1,
            _ => 2,
        }
    }
}

impl Signal {
    /// Whether it is a condition, and not a quantity.
    pub fn is_condition(&self) -> bool {
        matches!(self, Self::Inside(_) | Self::Stopped | Self::Sent(_) | Self::Fired(_) | Self::InPhase(_))
    }
}
