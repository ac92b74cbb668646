//! The `phases` and `events` of a mission: what happens while it runs, and when.

use config::{Faults, Place, Placed, quantity};
use rand::RngExt;
use scenario::{Event, Phase};
use serde::Deserialize;
use tasks::Script;
use world::Tick;

use crate::actions::{ActionSpec, Workshop};
use crate::names::Name;
use crate::spec::MissionSpec;
use crate::triggers::{Time, TriggerSpec};

quantity!(Chance: NUMBER, 0.0..=1.0);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EventSpec {
    name: Option<String>,
    during: Option<Name>,
    when: Placed<TriggerSpec>,
    delay: Option<Time>,
    chance: Option<Chance>,
    #[serde(default)]
    optional: bool,
    #[serde(default)]
    r#do: Vec<Placed<ActionSpec>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PhaseSpec {
    name: String,
    #[serde(default)]
    r#do: Vec<Placed<ActionSpec>>,
    until: Option<Placed<TriggerSpec>>,
}

impl MissionSpec {
    pub fn actions(&self) -> impl Iterator<Item = &ActionSpec> {
        let of_events = self.events.iter().flat_map(|event| &event.r#do);
        self.phases.iter().flat_map(|phase| &phase.r#do).chain(of_events).map(|action| &action.value)
    }

    /// Puts the names of phases, events, signals and formations into a script.
    pub fn declare(&self, script: &mut Script, faults: &mut Faults) {
        let mut add = |all: &mut Vec<String>, name: String, kind: &str, place: &Place| {
            if all.contains(&name) {
                faults.push(
                    place.fault(format!("two {kind} are named `{name}`")).help("give one another `name`"),
                );
            }
            all.push(name);
        };
        for phase in &self.phases {
            add(&mut script.phases, phase.name.clone(), "phases", &phase.place);
        }
        for (number, event) in (1..).zip(&self.events) {
            add(
                &mut script.events,
                event.name.clone().unwrap_or(format!("event {number}")),
                "events",
                &event.place,
            );
        }
        for action in self.actions() {
            match action {
                ActionSpec::Signal(name) => script.signals.push(name.clone()),
                ActionSpec::Formation(formation) => script.formations.push(formation.shape.value.clone()),
                _ => {}
            }
        }
        for names in [&mut script.signals, &mut script.formations] {
            names.sort();
            names.dedup();
        }
    }
}

impl Workshop<'_, '_> {
    pub fn phases(&mut self, specs: &[Placed<PhaseSpec>], faults: &mut Faults) -> Vec<Phase> {
        let phase = |spec: &Placed<PhaseSpec>| Phase {
            name: spec.name.clone(),
            actions: self.actions(&spec.r#do, faults),
            until: spec.until.as_ref().and_then(|until| faults.keep(TriggerSpec::resolve(until, self.names))),
            ways_to_win: Vec::new(),
            place: spec.place.clone(),
        };
        specs.iter().map(phase).collect()
    }

    /// Those at set times come first, in the order of time, since a layer is checked against those before it.
    pub fn events(&mut self, specs: &[Placed<EventSpec>], seed: u64, faults: &mut Faults) -> Vec<Event> {
        let mut named: Vec<_> = self.names.script.events.iter().zip(specs).collect();
        named.sort_by_key(|(_, spec)| match spec.when.value {
            TriggerSpec::Time(time) => Tick::from_seconds(*time),
            _ => Tick(u64::MAX),
        });
        let event = |(name, spec): (&String, &Placed<EventSpec>)| {
            let chance = spec.chance.map_or(1.0, |chance| *chance);
            let actions = self.actions(&spec.r#do, faults);
            let during = faults.keep(spec.during.as_ref().map(|phase| self.names.phase(phase)).transpose());
            Some(Event {
                name: name.clone(),
                when: faults.keep(TriggerSpec::resolve(&spec.when, self.names))?,
                during: during?,
                delay: Tick::from_seconds(spec.delay.map_or(0.0, |delay| *delay)),
                is_withheld: world::random::stream(seed, &format!("event {name}")).random::<f64>() >= chance,
                actions,
                is_optional: spec.optional,
                is_challenge: spec.r#do.iter().any(|action| {
                    use ActionSpec::{Fault, Ignite, Layer, Move, Signal, Spawn};
                    matches!(
                        action.value,
                        Spawn(_) | Move { .. } | Fault(_) | Signal(_) | Layer(_) | Ignite { .. }
                    )
                }),
                is_certain: chance == 1.0,
                is_possible: chance > 0.0,
                place: spec.place.clone(),
            })
        };
        named.into_iter().filter_map(event).collect()
    }
}
