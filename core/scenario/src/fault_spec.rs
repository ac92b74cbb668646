//! The keys of a fault that an event or an operator injects into the flow from one of a vehicle's units.

use std::collections::BTreeMap;

use config::{Either, Fault, Placed, find_name, quantity};
use indexmap::IndexMap;
use schemars::JsonSchema;
use sensors::{Injection, Quantity};
use serde::Deserialize;
use world::Tick;

use crate::{Unit, VehiclePlan};

quantity!(Chance: NUMBER, 0.0..=1.0);
quantity!(Delay: TIME, 0.0..=10.0);
quantity!(Duration: TIME, 0.005..=1e7);

/// The keys of the action `fault`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InjectionSpec {
    /// The name of the vehicle.
    pub vehicle: Placed<String>,
    /// The name of one of its units.
    #[serde(rename = "in")]
    pub unit: Placed<String>,
    drop: Option<Chance>,
    delay: Option<Delay>,
    freeze: Option<bool>,
    #[serde(default)]
    bias: IndexMap<String, Placed<String>>,
    #[serde(default)]
    noise: IndexMap<String, Placed<String>>,
    stuck: Option<Placed<Either<String, Vec<String>>>>,
    #[serde(rename = "for")]
    duration: Option<Duration>,
}

fn find<'a>(
    name: &Placed<String>,
    kind: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Result<usize, Fault> {
    find_name(name, kind, known).map_err(|fault| fault.or_at(&name.place))
}

impl VehiclePlan {
    /// The unit of this name.
    pub fn find_unit(&self, name: &Placed<String>) -> Result<Unit, Fault> {
        let (names, units): (Vec<_>, Vec<_>) = self.units().unzip();
        Ok(units[find(name, &format!("working unit of `{}`", self.name), names)?])
    }
}

impl InjectionSpec {
    /// The fault, for this unit of a vehicle.
    pub fn resolve(&self, unit: Unit, plan: &VehiclePlan) -> Result<Injection, Fault> {
        use Quantity::{Brake, Pitch, Roll, Speed, Steer, Throttle, TurnRate};
        let carried: &[Quantity] = match unit {
            Unit::Sensor(index) => plan.sensors[index].sensor.quantities(),
            Unit::Localisation => Quantity::OF_MOTION,
            Unit::Driver => &[Speed, TurnRate],
            Unit::Actuator if plan.start.controls_height() => &[Throttle, Brake, Steer, Pitch, Roll],
            Unit::Actuator => &[Throttle, Brake, Steer],
        };
        let quantity = |name: Placed<String>| {
            let kind = format!("quantity in the flow from `{}`", self.unit.value);
            find(&name, &kind, carried.iter().map(|it| it.key().0)).map(|index| carried[index])
        };
        let amounts = |spec: &IndexMap<String, Placed<String>>, least: f64| {
            let amount = |(name, text): (&String, &Placed<String>)| {
                let quantity = quantity(Placed { value: name.clone(), place: text.place.clone() })?;
                let amount = quantity.key().1.parse(text, least..=1000.0);
                Ok((quantity, amount.map_err(|fault| fault.or_at(&text.place))?))
            };
            spec.iter().map(amount).collect::<Result<BTreeMap<_, _>, Fault>>()
        };
        let stuck = match &self.stuck {
            None => Vec::new(),
            Some(names) if unit != Unit::Actuator => {
                Err(names.fault("only an actuator can be stuck").help("use `freeze: true`"))?
            }
            Some(Placed { value, place }) => {
                let names = match value.clone() {
                    Either::Short(name) => vec![name],
                    Either::Long(names) => names,
                };
                let named = names.into_iter().map(|value| quantity(Placed { value, place: place.clone() }));
                named.collect::<Result<_, _>>()?
            }
        };
        let are_given =
            [self.drop.is_some(), self.delay.is_some(), self.freeze.is_some(), self.stuck.is_some()];
        if !are_given.contains(&true) && self.bias.is_empty() && self.noise.is_empty() {
            let fault = self.unit.fault("this does not say what goes wrong");
            return Err(fault.help("add `drop`, `delay`, `freeze`, `bias`, `noise` or `stuck`"));
        }
        Ok(Injection {
            drop: self.drop.map_or(0.0, |chance| *chance),
            delay: Tick::from_seconds(self.delay.map_or(0.0, |delay| *delay)),
            freezes: self.freeze.unwrap_or(false),
            bias: amounts(&self.bias, -1000.0)?,
            noise: amounts(&self.noise, 0.0)?,
            stuck,
            duration: self.duration.map(|duration| Tick::from_seconds(*duration)),
        })
    }
}
