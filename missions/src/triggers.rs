//! The conditions on which events take place and phases end.

use config::{InputError, InputErrors, Located, SourceLocation, quantity};
use scenario::{Trigger, VehicleOrActor};
use schemars::JsonSchema;
use serde::Deserialize;
use world::Tick;
use world::objects::ObjectClass;

use crate::names::{Name, NameList, NameLookup, PlaceName, find};

quantity!(pub(crate) Time: TIME, 0.0..=30.0 * 86_400.0);
quantity!(pub(crate) Distance: LENGTH, 0.01..=100e3);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum TriggerSpec {
    Time(Time),
    Waypoint { vehicle: Name, number: Located<u32> },
    Arrived(NameList),
    Reached { vehicles: NameList, place: PlaceName, within: Option<Distance> },
    Entered { vehicles: NameList, zone: Name },
    Left { vehicles: NameList, zone: Name },
    Near { between: [Name; 2], distance: Distance },
    Apart { between: [Name; 2], distance: Distance },
    Formed { vehicles: NameList, within: Option<Distance> },
    Stopped(NameList),
    Above { vehicles: NameList, altitude: Distance },
    Landed(NameList),
    Reported(ObjectClass),
    Phase(Name),
    Signal(Name),
    Event(Name),
    All(Vec<Located<TriggerSpec>>),
    Any(Vec<Located<TriggerSpec>>),
    Not(Box<Located<TriggerSpec>>),
}

impl TriggerSpec {
    pub fn resolve(spec: &Located<Self>, names: NameLookup) -> Result<Trigger, InputErrors> {
        let each = |vehicles: &NameList, trigger: &dyn Fn(usize) -> Trigger| {
            Ok::<_, InputError>(Trigger::All(names.vehicles(vehicles)?.into_iter().map(trigger).collect()))
        };
        let pair =
            |[first, second]: &[Name; 2]| Ok::<_, InputError>([body(first, names)?, body(second, names)?]);
        let known = |name: &Name, kind, all: &[String]| {
            find(name, kind, all.iter().map(String::as_str)).map(|_| name.value.clone())
        };
        Ok(match &spec.value {
            Self::Time(time) => Trigger::Time(Tick::from_seconds(**time)),
            Self::Waypoint { number, .. } if number.value == 0 => {
                Err(number.error("there is no waypoint 0").help("the start is waypoint 1"))?
            }
            Self::Waypoint { vehicle, number } => {
                Trigger::Waypoint { vehicle: names.vehicle(vehicle)?, number: number.value as usize }
            }
            Self::Arrived(vehicles) => each(vehicles, &Trigger::Arrived)?,
            Self::Reached { vehicles, place, within } => {
                let (place, within) = (names.place(place)?, within.map_or(3.0, |within| *within));
                each(vehicles, &|vehicle| Trigger::Reached { vehicle, place, within })?
            }
            Self::Entered { vehicles, zone } => {
                let zone = names.zone(zone)?;
                each(vehicles, &|vehicle| Trigger::Entered { vehicle, zone: zone.clone() })?
            }
            Self::Left { vehicles, zone } => {
                let zone = names.zone(zone)?;
                each(vehicles, &|vehicle| Trigger::Left {
                    vehicle,
                    zone: zone.clone(),
                    has_been_inside: false,
                })?
            }
            Self::Near { between, distance } => {
                Trigger::Near { between: pair(between)?, distance: **distance }
            }
            Self::Apart { between, distance } => {
                Trigger::Apart { between: pair(between)?, distance: **distance }
            }
            Self::Formed { vehicles, within } => each(vehicles, &|vehicle| Trigger::Formed {
                vehicle,
                within: within.map_or(2.0, |within| *within),
            })?,
            Self::Stopped(vehicles) => each(vehicles, &Trigger::Stopped)?,
            Self::Above { vehicles, altitude } => {
                each(vehicles, &|vehicle| Trigger::Above { vehicle, altitude: **altitude })?
            }
            Self::Landed(vehicles) => each(vehicles, &Trigger::Landed)?,
            Self::Reported(class) => Trigger::Reported(*class),
            Self::Phase(name) => Trigger::Phase(names.phase(name)?),
            Self::Signal(name) => Trigger::Signal(known(name, "signal that is sent", &names.script.signals)?),
            Self::Event(name) => Trigger::Event(known(name, "event", &names.script.events)?),
            Self::All(parts) => Trigger::All(several(parts, &spec.place, names)?),
            Self::Any(parts) => Trigger::Any(several(parts, &spec.place, names)?),
            Self::Not(part) => Trigger::Not(Self::resolve(part, names)?.into()),
        })
    }
}

fn several(
    parts: &[Located<TriggerSpec>],
    place: &SourceLocation,
    names: NameLookup,
) -> Result<Vec<Trigger>, InputErrors> {
    let mut errors = InputErrors::default();
    if parts.is_empty() {
        errors.push(place.error("this list of triggers is empty").help("add some"));
    }
    let triggers = parts.iter().filter_map(|part| errors.keep(TriggerSpec::resolve(part, names))).collect();
    errors.or_value(Some(triggers))
}

fn body(name: &Name, names: NameLookup) -> Result<VehicleOrActor, InputError> {
    let actors = names.script.actors.iter().map(|actor| actor.name.as_str());
    let index = find(name, "vehicle or actor", names.vehicles.iter().copied().chain(actors))?;
    Ok(index.checked_sub(names.vehicles.len()).map_or(VehicleOrActor::Vehicle(index), VehicleOrActor::Actor))
}
