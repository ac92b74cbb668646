//! A vehicle's `battery` or `tank`.

use config::{InputError, Located, ShortOrLong, quantity};
use scenario::{EnergyPlan, EnergySupply};
use schemars::JsonSchema;
use serde::Deserialize;
use vehicles::Vehicle;
use vehicles::spec::{Efficiency, EnergySource, EnergySpec, Power, Share};

/// In J/m³: 43 MJ/kg, at 0.84 kg/L.
const DIESEL: f64 = 43e6 * 840.0;
const USUAL_VOLTAGE: f64 = 24.0;

quantity!(pub(crate) BatteryCapacity: ENERGY, 1e3..=1e10);
quantity!(pub(crate) TankCapacity: VOLUME, 1e-5..=5.0);
quantity!(Voltage: VOLTAGE, 1.0..=2000.0);

pub(crate) type SupplyKey<Capacity> = Option<Located<ShortOrLong<Capacity, SupplySpec<Capacity>>>>;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SupplySpec<Capacity> {
    capacity: Capacity,
    /// How full it is at the start.
    charge: Option<Share>,
    voltage: Option<Voltage>,
    efficiency: Option<Efficiency>,
    load: Option<Power>,
}

/// With its capacity in joules.
fn in_joules<Capacity: Copy + std::ops::Deref<Target = f64>>(
    spec: &ShortOrLong<Capacity, SupplySpec<Capacity>>,
    per_unit: f64,
) -> SupplySpec<f64> {
    match *spec {
        ShortOrLong::Short(capacity) => SupplySpec {
            capacity: *capacity * per_unit,
            charge: None,
            voltage: None,
            efficiency: None,
            load: None,
        },
        ShortOrLong::Long(SupplySpec { capacity, charge, voltage, efficiency, load }) => {
            SupplySpec { capacity: *capacity * per_unit, charge, voltage, efficiency, load }
        }
    }
}

pub(crate) fn plan(
    battery: &SupplyKey<BatteryCapacity>,
    tank: &SupplyKey<TankCapacity>,
    vehicle: &Vehicle,
) -> Result<EnergyPlan, InputError> {
    let own = vehicle.energy();
    let (source, supply, place) = match (battery, tank) {
        (None, None) => {
            return Ok(EnergyPlan {
                efficiency: own.efficiency(),
                load: own.load.map_or(0.0, |it| *it),
                supply: None,
            });
        }
        (Some(battery), None) => (EnergySource::Battery, in_joules(battery, 1.0), &battery.place),
        (None, Some(tank)) => (EnergySource::Diesel, in_joules(tank, DIESEL), &tank.place),
        (Some(_), Some(tank)) => {
            return Err(tank.error("a vehicle has a `battery` or a `tank`, and not both").help("remove one"));
        }
    };
    if vehicle.shaft_power().is_none() {
        return Err(place
            .error("only the power of ground vehicles and of multirotors is known")
            .help("remove this key"));
    }
    if source == EnergySource::Diesel && supply.voltage.is_some() {
        return Err(place.error("a tank has no `voltage`").help("remove it"));
    }
    // The figures of an engine say nothing about a motor in its place.
    let usual = if own.source == source { own } else { EnergySpec { source, ..EnergySpec::default() } };
    Ok(EnergyPlan {
        efficiency: supply.efficiency.map_or(usual.efficiency(), |it| *it),
        load: supply.load.or(usual.load).map_or(0.0, |it| *it),
        supply: Some(EnergySupply {
            capacity: supply.capacity,
            charge: supply.capacity * supply.charge.map_or(1.0, |it| *it),
            voltage: (source == EnergySource::Battery)
                .then(|| supply.voltage.map_or(USUAL_VOLTAGE, |it| *it)),
        }),
    })
}
