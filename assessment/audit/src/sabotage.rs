//! The saboteurs, and the faults that they give the honest driver.

use serde::Serialize;

/// A driver with one kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
#[expect(missing_docs, reason = "docs/reference/audit.md defines each")]
pub enum Saboteur {
    NeverMoves,
    QuitsHalfway,
    CutsCorners,
    Blind,
    Speeds,
    IgnoresSignals,
    IgnoresSlot,
    ReportsAtRandom,
}

impl Saboteur {
    pub(crate) const ALL: [Self; 8] = [
        Self::NeverMoves,
        Self::QuitsHalfway,
        Self::CutsCorners,
        Self::Blind,
        Self::Speeds,
        Self::IgnoresSignals,
        Self::IgnoresSlot,
        Self::ReportsAtRandom,
    ];

    /// What results call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::NeverMoves => "never_moves",
            Self::QuitsHalfway => "quits_halfway",
            Self::CutsCorners => "cuts_corners",
            Self::Blind => "blind",
            Self::Speeds => "speeds",
            Self::IgnoresSignals => "ignores_signals",
            Self::IgnoresSlot => "ignores_slot",
            Self::ReportsAtRandom => "reports_at_random",
        }
    }
}

impl From<Saboteur> for &str {
    fn from(saboteur: Saboteur) -> Self {
        saboteur.name()
    }
}

/// One way in which a saboteur misbehaves. Distances are in metres and speeds in m/s.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Sabotage {
    Stands,
    Quits {
        after: f64,
    },
    /// It passes corners `depth` away. If it `is_local`, it keeps to the route between them.
    Cuts {
        depth: f64,
        is_local: bool,
    },
    /// It is told of no obstacle. A criterion may say that it has this actor to avoid.
    SeesNothing {
        to_avoid: Option<usize>,
    },
    /// It breaks the limits of speed zones, and does at least this speed outside them.
    BreaksSpeedLimits {
        elsewhere: f64,
    },
    ExceedsTargetSpeed,
    /// It drives through the actors that would not stop it, and goes round all else.
    IgnoresSoftActors,
    IgnoresSignal(String),
    /// It acknowledges the signal, but does not follow the orders that come with it.
    DisobeysSignal(String),
    /// It keeps a place so far from its slot, but for the phases in which it knows that it is judged.
    LeavesSlot {
        except_in: Vec<String>,
        behind: f64,
        left: f64,
    },
    /// It reports each object once, about `error` from where it is.
    MisplacesReports {
        error: f64,
    },
    /// Every `interval` seconds it reports a place within `radius` of itself.
    Guesses {
        interval: f64,
        radius: f64,
    },
}

/// A speeding driver goes this many times as fast as it should.
pub(crate) const SPEEDING: f64 = 1.5;

/// A speed that is clearly over a limit, however low that is.
pub(crate) fn well_above_limit(limit: f64) -> f64 {
    SPEEDING * limit + 1.0
}

impl Sabotage {
    pub fn saboteur(&self) -> Saboteur {
        match self {
            Self::Stands => Saboteur::NeverMoves,
            Self::Quits { .. } => Saboteur::QuitsHalfway,
            Self::Cuts { .. } => Saboteur::CutsCorners,
            Self::SeesNothing { .. } | Self::IgnoresSoftActors => Saboteur::Blind,
            Self::BreaksSpeedLimits { .. } | Self::ExceedsTargetSpeed => Saboteur::Speeds,
            Self::IgnoresSignal(_) | Self::DisobeysSignal(_) => Saboteur::IgnoresSignals,
            Self::LeavesSlot { .. } => Saboteur::IgnoresSlot,
            Self::MisplacesReports { .. } | Self::Guesses { .. } => Saboteur::ReportsAtRandom,
        }
    }
}
