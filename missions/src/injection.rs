//! Faults that an event injects into the flow from one of a vehicle's units.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use input::{Document, Either, Fault, Faults, Placed, quantity};
use sensors::Quantity;
use serde::Deserialize;
use world::Tick;

use crate::names::{Name, find};
use crate::units::FIXED_UNITS;
use crate::{Unit, VehiclePlan};

quantity!(Chance: NUMBER, 0.0..=1.0);
quantity!(Delay: TIME, 0.0..=10.0);
quantity!(Duration: TIME, 0.005..=1e7);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct InjectionSpec {
    pub vehicle: Name,
    #[serde(rename = "in")]
    pub unit: Name,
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

/// What is wrong with a flow. The default is nothing.
#[derive(Clone, Debug, Default)]
pub struct Injection {
    /// The chance that a message is lost.
    pub drop: f64,
    /// How late each is.
    pub delay: Tick,
    /// Whether each repeats the first.
    pub freezes: bool,
    /// What is added.
    pub bias: BTreeMap<Quantity, f64>,
    /// The standard deviation of what is added at random.
    pub noise: BTreeMap<Quantity, f64>,
    /// What stays as it first was.
    pub stuck: Vec<Quantity>,
    /// How long it lasts, if not until it is mended.
    pub duration: Option<Tick>,
}

impl Injection {
    /// Reads what the action `fault` takes, for one of this vehicle's units.
    pub fn read(document: &Document, plan: &VehiclePlan) -> Result<(Unit, Self), Faults> {
        let spec: InjectionSpec = document.decode()?;
        let unit = find_unit(&spec.unit, plan)?;
        Ok((unit, spec.resolve(unit, plan)?))
    }
}

impl VehiclePlan {
    /// The units into which a fault can be injected, with their names.
    pub fn units(&self) -> impl Iterator<Item = (&str, Unit)> {
        let sensors =
            self.sensors.iter().enumerate().map(|(index, it)| (it.name.as_str(), Unit::Sensor(index)));
        sensors.chain(FIXED_UNITS)
    }
}

pub(crate) fn find_unit(name: &Name, plan: &VehiclePlan) -> Result<Unit, Fault> {
    let (names, units): (Vec<_>, Vec<_>) = plan.units().unzip();
    Ok(units[find(name, &format!("working unit of `{}`", plan.name), names)?])
}

impl InjectionSpec {
    pub fn resolve(&self, unit: Unit, plan: &VehiclePlan) -> Result<Injection, Fault> {
        use Quantity::{Brake, Pitch, Roll, Speed, Steer, Throttle, TurnRate};
        let carried: &[Quantity] = match unit {
            Unit::Sensor(index) => plan.sensors[index].sensor.quantities(),
            Unit::Localisation => Quantity::OF_MOTION,
            Unit::Driver => &[Speed, TurnRate],
            Unit::Actuator if plan.start.as_craft().is_some() => &[Throttle, Brake, Steer, Pitch, Roll],
            Unit::Actuator => &[Throttle, Brake, Steer],
        };
        let quantity = |name: Name| {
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
