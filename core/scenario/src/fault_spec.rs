//! The keys of a fault that an event or an operator injects into the flow from one of a vehicle's units.

use std::collections::BTreeMap;

use config::{InputError, Located, ShortOrLong, find_name, quantity};
use indexmap::IndexMap;
use schemars::JsonSchema;
use sensors::{InjectedFault, SensorKind, SignalQuantity};
use serde::Deserialize;
use world::Tick;

use crate::{VehiclePlan, VehicleUnit};

quantity!(Chance: NUMBER, 0.0..=1.0);
quantity!(Delay: TIME, 0.0..=10.0);
quantity!(Duration: TIME, 0.005..=1e7);

/// The keys of the action `fault`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FaultSpec {
    /// The name of the vehicle.
    pub vehicle: Located<String>,
    /// The name of one of its units.
    #[serde(rename = "in")]
    pub unit: Located<String>,
    drop: Option<Chance>,
    delay: Option<Delay>,
    freeze: Option<bool>,
    /// The share of the view that mud covers.
    dirt: Option<Chance>,
    #[serde(default)]
    bias: IndexMap<String, Located<String>>,
    #[serde(default)]
    noise: IndexMap<String, Located<String>>,
    stuck: Option<Located<ShortOrLong<String, Vec<String>>>>,
    #[serde(rename = "for")]
    duration: Option<Duration>,
}

fn find<'a>(
    name: &Located<String>,
    kind: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Result<usize, InputError> {
    find_name(name, kind, known).map_err(|error| error.or_at(&name.place))
}

impl VehiclePlan {
    /// The unit of this name.
    pub fn find_unit(&self, name: &Located<String>) -> Result<VehicleUnit, InputError> {
        let (names, units): (Vec<_>, Vec<_>) = self.units().unzip();
        Ok(units[find(name, &format!("working unit of `{}`", self.name), names)?])
    }
}

impl FaultSpec {
    /// The fault, for this unit of a vehicle.
    pub fn resolve(&self, unit: VehicleUnit, plan: &VehiclePlan) -> Result<InjectedFault, InputError> {
        use SignalQuantity::{Brake, Pitch, Roll, Speed, Steer, Throttle, TurnRate};
        let carried: &[SignalQuantity] = match unit {
            VehicleUnit::Sensor(index) => plan.sensors[index].sensor.quantities(),
            VehicleUnit::Localisation => SignalQuantity::OF_MOTION,
            VehicleUnit::Driver => &[Speed, TurnRate],
            VehicleUnit::Actuator if plan.start.controls_height() => &[Throttle, Brake, Steer, Pitch, Roll],
            VehicleUnit::Actuator => &[Throttle, Brake, Steer],
        };
        let quantity = |name: Located<String>| {
            let kind = format!("quantity in the flow from `{}`", self.unit.value);
            find(&name, &kind, carried.iter().map(|it| it.key().0)).map(|index| carried[index])
        };
        let amounts = |spec: &IndexMap<String, Located<String>>, least: f64| {
            let amount = |(name, text): (&String, &Located<String>)| {
                let quantity = quantity(Located { value: name.clone(), place: text.place.clone() })?;
                let amount = quantity.key().1.parse(text, least..=1000.0);
                Ok((quantity, amount.map_err(|error| error.or_at(&text.place))?))
            };
            spec.iter().map(amount).collect::<Result<BTreeMap<_, _>, InputError>>()
        };
        let stuck = match &self.stuck {
            None => Vec::new(),
            Some(names) if unit != VehicleUnit::Actuator => {
                Err(names.error("only an actuator can be stuck").help("use `freeze: true`"))?
            }
            Some(Located { value, place }) => {
                let names = match value.clone() {
                    ShortOrLong::Short(name) => vec![name],
                    ShortOrLong::Long(names) => names,
                };
                let named = names.into_iter().map(|value| quantity(Located { value, place: place.clone() }));
                named.collect::<Result<_, _>>()?
            }
        };
        let has_lens = |index: usize| {
            matches!(
                plan.sensors[index].sensor.kind,
                SensorKind::Camera | SensorKind::Lidar | SensorKind::LaserScanner
            )
        };
        if self.dirt.is_some() && !matches!(unit, VehicleUnit::Sensor(index) if has_lens(index)) {
            return Err(self
                .unit
                .error("only a camera, a LiDAR or a scanner can get dirty")
                .help("remove `dirt`"));
        }
        let are_given = [
            self.drop.is_some(),
            self.delay.is_some(),
            self.freeze.is_some(),
            self.stuck.is_some(),
            self.dirt.is_some(),
        ];
        if !are_given.contains(&true) && self.bias.is_empty() && self.noise.is_empty() {
            let error = self.unit.error("this does not say what goes wrong");
            return Err(error.help("add `drop`, `delay`, `freeze`, `bias`, `noise`, `dirt` or `stuck`"));
        }
        Ok(InjectedFault {
            drop: self.drop.map_or(0.0, |chance| *chance),
            delay: Tick::from_seconds(self.delay.map_or(0.0, |delay| *delay)),
            freezes: self.freeze.unwrap_or(false),
            bias: amounts(&self.bias, -1000.0)?,
            noise: amounts(&self.noise, 0.0)?,
            stuck,
            dirt: self.dirt.map_or(0.0, |share| *share),
            duration: self.duration.map(|duration| Tick::from_seconds(*duration)),
        })
    }
}
