//! The `phases` and `events` of a mission: what happens while it runs, and when.

use config::{InputErrors, Located, quantity};
use rand::RngExt;
use scenario::{Phase, ScriptedEvent};
use schemars::JsonSchema;
use serde::Deserialize;
use world::Tick;

use crate::actions::ActionSpec;
use crate::names::Name;
use crate::resolver::ActionResolver;
use crate::triggers::{Time, TriggerSpec};

quantity!(Chance: NUMBER, 0.0..=1.0);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct EventSpec {
    pub name: Option<String>,
    during: Option<Name>,
    when: Located<TriggerSpec>,
    delay: Option<Time>,
    chance: Option<Chance>,
    #[serde(default)]
    optional: bool,
    #[serde(default)]
    pub r#do: Vec<Located<ActionSpec>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PhaseSpec {
    pub name: String,
    #[serde(default)]
    pub r#do: Vec<Located<ActionSpec>>,
    until: Option<Located<TriggerSpec>>,
}

impl ActionResolver<'_, '_> {
    pub fn phases(&mut self, specs: &[Located<PhaseSpec>], errors: &mut InputErrors) -> Vec<Phase> {
        let phase = |spec: &Located<PhaseSpec>| Phase {
            name: spec.name.clone(),
            actions: self.actions(&spec.r#do, errors),
            until: spec.until.as_ref().and_then(|until| errors.keep(TriggerSpec::resolve(until, self.names))),
            ways_to_win: Vec::new(),
            place: spec.place.clone(),
        };
        specs.iter().map(phase).collect()
    }

    /// Those at set times come first, in the order of time, since a layer is checked against those before it.
    pub fn events(
        &mut self,
        specs: &[Located<EventSpec>],
        seed: u64,
        errors: &mut InputErrors,
    ) -> Vec<ScriptedEvent> {
        let mut named: Vec<_> = self.names.script.events.iter().zip(specs).collect();
        named.sort_by_key(|(_, spec)| match spec.when.value {
            TriggerSpec::Time(time) => Tick::from_seconds(*time),
            _ => Tick(u64::MAX),
        });
        let event = |(name, spec): (&String, &Located<EventSpec>)| {
            let chance = spec.chance.map_or(1.0, |chance| *chance);
            let actions = self.actions(&spec.r#do, errors);
            let during = errors.keep(spec.during.as_ref().map(|phase| self.names.phase(phase)).transpose());
            Some(ScriptedEvent {
                name: name.clone(),
                when: errors.keep(TriggerSpec::resolve(&spec.when, self.names))?,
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
