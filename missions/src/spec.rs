//! The keys of a mission file.

use agents::TurnStyle;
use config::{InputErrors, Located, ShortOrLong, SourceLocation, quantity};
use indexmap::IndexMap;
use robots::ModelSource;
use scenario::{DriverKind, RosPreset, UnitMode};
use schemars::JsonSchema;
use sensors::SensorSpec;
use serde::Deserialize;
use tasks::{IdentificationRules, MissionOutline};
use terrain_data::{HexColour, ModelSpec, ShapeSpec, SiteSpec};
use world::objects::ObjectClass;

use crate::actions::{ActionSpec, Speed};
use crate::actors::ActorSpec;
use crate::criteria::CriterionSpec;
use crate::environment::EnvironmentSpec;
use crate::events::{EventSpec, PhaseSpec};
use crate::formations::Formations;
use crate::geography::{PathSpec, PointSpec};
use crate::heights::{Altitude, Depth, Elevation};
use crate::names::Heading;
use crate::ros::RosSpec;
use crate::source::Parameters;

quantity!(pub(crate) Margin: LENGTH, 0.05..=10.0);
quantity!(pub(crate) DetourWidth: LENGTH, 0.0..=40.0);
quantity!(pub(crate) Factor: NUMBER, 1.0..=5.0);
quantity!(Tolerance: LENGTH, 0.1..=100.0);
quantity!(pub(crate) TimeLimit: TIME, 0.1..=30.0 * 86_400.0);
quantity!(pub(crate) Reach: LENGTH, 0.1..=500.0);
quantity!(pub(crate) Timeout: TIME, 0.02..=60.0);

/// The JSON Schema of a mission file, for editors.
pub fn schema() -> serde_json::Value {
    config::json_schema::<MissionSpec>("A fieldtrial mission")
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MissionSpec {
    /// Checked before decoding.
    #[serde(rename = "version")]
    _version: f64,
    /// These two have been dealt with before decoding.
    #[serde(default, rename = "include")]
    _include: Vec<String>,
    #[serde(default, rename = "parameters")]
    _parameters: Parameters,
    pub name: Option<String>,
    pub seed: Option<u64>,
    pub site: Located<ShortOrLong<String, SiteSpec>>,
    #[serde(default)]
    pub environment: EnvironmentSpec,
    #[serde(default)]
    pub places: IndexMap<String, PointSpec>,
    #[serde(default)]
    pub routes: IndexMap<String, PathSpec>,
    #[serde(default)]
    pub zones: IndexMap<String, Located<ShapeSpec>>,
    #[serde(default)]
    pub formations: Formations,
    pub vehicles: Located<IndexMap<String, Located<VehicleSpec>>>,
    #[serde(default)]
    pub actors: IndexMap<String, Located<ActorSpec>>,
    #[serde(default)]
    pub phases: Vec<Located<PhaseSpec>>,
    #[serde(default)]
    pub events: Vec<Located<EventSpec>>,
    #[serde(default)]
    pub identification: IdentificationSpec,
    #[serde(default)]
    pub criteria: Vec<Located<CriterionSpec>>,
    pub time_limit: TimeLimit,
    pub ros: Option<ShortOrLong<RosPreset, RosSpec>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct IdentificationSpec {
    within: Option<Tolerance>,
    budget: Option<u32>,
}

impl IdentificationSpec {
    pub fn resolve(&self, actors: usize) -> IdentificationRules {
        IdentificationRules {
            within: self.within.map_or(5.0, |within| *within),
            budget: self.budget.map_or(2 * actors, |budget| budget as usize),
        }
    }
}

impl MissionSpec {
    pub fn check_vehicles_and_actors(&self, errors: &mut InputErrors) {
        if self.vehicles.is_empty() {
            let error = self.vehicles.error("the mission has no vehicle");
            errors.push(error.help("add one, with a model, driver, route and speed"));
        }
        for (name, actor) in self.actors.iter().filter(|(name, _)| self.vehicles.contains_key(*name)) {
            errors
                .push(actor.error(format!("a vehicle is named `{name}` too")).help("give one another name"));
        }
    }

    pub fn site(&self) -> Located<SiteSpec> {
        let place = self.site.place.clone();
        match self.site.value.clone() {
            ShortOrLong::Short(value) => SiteSpec::named(Located { value, place }),
            ShortOrLong::Long(value) => Located { value, place },
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct VehicleSpec {
    pub model: ModelSource,
    /// How it looks, in place of what is drawn from its model.
    pub mesh: Option<ModelSpec>,
    pub colour: Option<HexColour>,
    pub headlights: Option<bool>,
    pub driver: DriverKind,
    #[serde(default)]
    pub sensors: Vec<Located<SensorSpec>>,
    #[serde(default)]
    pub units: UnitsSpec,
    pub route: Option<PathSpec>,
    pub at: Option<PointSpec>,
    pub heading: Option<Heading>,
    /// These four are for craft.
    pub altitude: Option<Altitude>,
    pub elevation: Option<Elevation>,
    pub depth: Option<Depth>,
    pub airborne: Option<bool>,
    pub speed: Speed,
    pub reach: Option<Reach>,
    pub command_timeout: Option<Timeout>,
    pub avoid: Option<Located<ShortOrLong<OnOff, AvoidSpec>>>,
    #[serde(default)]
    pub turning: TurnStyle,
    pub catch_up: Option<Factor>,
    pub report: Option<Located<Vec<ObjectClass>>>,
    /// The name of the `gnss` sensor that the built-in driver takes its position from.
    pub guided_by: Option<Located<String>>,
    pub battery: crate::energy::SupplyKey<crate::energy::BatteryCapacity>,
    pub tank: crate::energy::SupplyKey<crate::energy::TankCapacity>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(extend("enum" = [true, false, "yes", "no", "on", "off"], "type" = ["boolean", "string"]))]
pub(crate) enum OnOff {
    #[serde(alias = "yes", alias = "on", alias = "True")]
    True,
    #[serde(alias = "no", alias = "off", alias = "False")]
    False,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AvoidSpec {
    pub margin: Option<Margin>,
    pub detour: Option<DetourWidth>,
    pub least_height: Option<Margin>,
}

impl MissionSpec {
    pub fn actions(&self) -> impl Iterator<Item = &ActionSpec> {
        let of_events = self.events.iter().flat_map(|event| &event.r#do);
        self.phases.iter().flat_map(|phase| &phase.r#do).chain(of_events).map(|action| &action.value)
    }

    /// Puts the names of phases, events, signals and formations into a script.
    pub fn declare(&self, script: &mut MissionOutline, errors: &mut InputErrors) {
        let mut add = |all: &mut Vec<String>, name: String, kind: &str, place: &SourceLocation| {
            if all.contains(&name) {
                errors.push(
                    place.error(format!("two {kind} are named `{name}`")).help("give one another `name`"),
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

pub(crate) type UnitsSpec = IndexMap<String, Located<UnitMode>>;
