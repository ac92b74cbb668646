//! The phases and events of a mission.

use config::SourceLocation;
use tasks::Order;
use world::Tick;

use crate::{Action, Trigger};

/// Something that happens at most once.
#[derive(Clone)]
pub struct ScriptedEvent {
    /// For the record.
    pub name: String,
    /// The phase in which its trigger is watched, if not in all.
    pub during: Option<usize>,
    /// What sets it off.
    pub when: Trigger,
    /// From then until it takes place.
    pub delay: Tick,
    /// Whether the seed has ruled it out.
    pub is_withheld: bool,
    /// What it does, in order.
    pub actions: Vec<Action>,
    /// Whether a run may pass without it.
    pub is_optional: bool,
    /// Whether it spawns, moves, faults or signals, so that a run without it is an easier test.
    pub is_challenge: bool,
    /// Whether its `chance` is 1.
    pub is_certain: bool,
    /// Whether its `chance` is above 0.
    pub is_possible: bool,
    /// Where the mission defines it.
    pub place: SourceLocation,
}

impl ScriptedEvent {
    /// Whether it gives a route, a slot or a manoeuvre.
    pub fn gives_order(&self) -> bool {
        let is_order = |action: &Action| {
            matches!(
                action,
                Action::TakeRoute { .. } | Action::Order(_, Order::Follow(_) | Order::Manoeuvre(_))
            )
        };
        self.actions.iter().any(is_order)
    }
}

/// One part of a mission. It begins when the one before ends.
#[derive(Clone)]
pub struct Phase {
    /// For the record.
    pub name: String,
    /// What is done as it begins.
    pub actions: Vec<Action>,
    /// What ends it, unless an event does.
    pub until: Option<Trigger>,
    /// If that is an `any` that the clock can meet, those of its parts that take the vehicles' doing.
    pub ways_to_win: Vec<usize>,
    /// Where the mission defines it.
    pub place: SourceLocation,
}
