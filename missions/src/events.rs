//! The `events` of a mission: what happens while it runs, and when.

use input::{Fault, Faults, Placed, quantity};
use serde::Deserialize;
use terrain_data::{Edit, LayerSpec, Site};
use world::{Tick, World};

use crate::environment::EnvironmentSpec;

quantity!(Time: TIME, 0.0..=30.0 * 86_400.0);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EventSpec {
    name: Option<String>,
    when: Trigger,
    r#do: Vec<Action>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Trigger {
    Time(Time),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Environment(EnvironmentSpec),
    Layer(Placed<LayerSpec>),
}

/// A change that the mission makes to its world.
pub struct Event {
    /// For the record.
    pub name: String,
    /// When.
    pub at: Tick,
    /// What, in order.
    pub edits: Vec<Edit>,
}

/// The events in the order that they happen. Each is checked against, and then made on, a copy of the world.
pub(crate) fn prepare(
    specs: &[EventSpec],
    site: &Site,
    later: &mut World,
    warnings: &mut Vec<Fault>,
) -> Result<Vec<Event>, Faults> {
    let tick = |EventSpec { when: Trigger::Time(time), .. }: &EventSpec| Tick::from_seconds(**time);
    let mut numbered: Vec<_> = (1..).zip(specs).collect();
    numbered.sort_by_key(|(_, spec)| tick(spec));
    let (mut faults, mut events) = (Faults::default(), Vec::new());
    for (number, spec) in numbered {
        let mut edits = Vec::new();
        for action in &spec.r#do {
            let edit = match action {
                Action::Environment(environment) => environment.prepare(later.frame.origin),
                Action::Layer(layer) => site.prepare(layer, later, warnings),
            };
            edits.extend(faults.keep(edit).inspect(|edit| edit.apply(later)));
        }
        events.push(Event {
            name: spec.name.clone().unwrap_or(format!("event {number}")),
            at: tick(spec),
            edits,
        });
    }
    faults.or_value(Some(events))
}
