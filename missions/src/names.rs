//! Looking up what a mission has named.

use std::collections::BTreeSet;
use std::f64::consts::{FRAC_PI_2, TAU};

use config::{HELP, InputError, Located, ShortOrLong, SourceLocation, quantity};
use nalgebra::Point2;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use tasks::{BodySet, MissionOutline};
use world::objects::ObjectClass;

pub(crate) type Name = Located<String>;
/// One name, or a list of them.
pub(crate) type NameList = Located<ShortOrLong<String, Vec<Name>>>;

pub(crate) type PlaceName = Located<PlaceNameText>;

/// The name of one of the mission's `places`. A position in its place is a usual slip, which gets its own message.
#[derive(Clone)]
pub(crate) struct PlaceNameText(pub String);

impl<'de> Deserialize<'de> for PlaceNameText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct PlaceNameVisitor;

        impl<'de> Visitor<'de> for PlaceNameVisitor {
            type Value = PlaceNameText;

            fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str("the name of a place")
            }

            fn visit_str<E: Error>(self, name: &str) -> Result<PlaceNameText, E> {
                Ok(PlaceNameText(name.into()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<PlaceNameText, A::Error> {
                let numbers: Vec<String> = std::iter::from_fn(|| list.next_element().ok()?).collect();
                Err(unnamed(&format!("[{}]", numbers.join(", "))))
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<PlaceNameText, A::Error> {
                let keys = std::iter::from_fn(|| map.next_entry::<String, String>().ok()?);
                let keys: Vec<String> = keys.map(|(key, value)| format!("{key}: {value}")).collect();
                Err(unnamed(&format!("{{{}}}", keys.join(", "))))
            }
        }

        fn unnamed<E: Error>(position: &str) -> E {
            E::custom(format!(
                "`place` takes the name of a place, not a position{HELP}add `places: {{goal: {position}}}` at the mission's top level, and write `place: goal` here"
            ))
        }

        deserializer.deserialize_any(PlaceNameVisitor)
    }
}

quantity!(
    /// By the compass: clockwise from north.
    pub(crate) Heading: ANGLE, -TAU..=TAU + 1e-9
);

impl Heading {
    pub fn yaw(self) -> f64 {
        FRAC_PI_2 - *self
    }
}

#[derive(Clone, Copy)]
pub(crate) struct NameLookup<'a> {
    pub vehicles: &'a [&'a str],
    pub script: &'a MissionOutline,
}

/// The index of a name among those that are known.
pub(crate) fn find<'a>(
    name: &Name,
    kind: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Result<usize, InputError> {
    config::find_name(name, kind, known).map_err(|error| error.or_at(&name.place))
}

impl NameLookup<'_> {
    pub fn vehicle(self, name: &Name) -> Result<usize, InputError> {
        find(name, "vehicle", self.vehicles.iter().copied())
    }

    pub fn vehicles(self, names: &NameList) -> Result<Vec<usize>, InputError> {
        let vehicles: Vec<usize> = match &names.value {
            ShortOrLong::Short(name) => {
                vec![self.vehicle(&Located { value: name.clone(), place: names.place.clone() })?]
            }
            ShortOrLong::Long(list) => {
                list.iter().map(|name| self.vehicle(name)).collect::<Result<_, _>>()?
            }
        };
        if vehicles.is_empty()
            || (1..vehicles.len()).any(|index| vehicles[..index].contains(&vehicles[index]))
        {
            return Err(names
                .error("this list is empty, or has a name twice")
                .help("name each vehicle once"));
        }
        Ok(vehicles)
    }

    pub fn vehicles_or_all(self, names: Option<&NameList>) -> Result<Vec<usize>, InputError> {
        names.map_or(Ok((0..self.vehicles.len()).collect()), |names| self.vehicles(names))
    }

    pub fn actor(self, name: &Name) -> Result<usize, InputError> {
        find(name, "actor", self.script.actors.iter().map(|actor| actor.name.as_str()))
    }

    /// An actor, or else a vehicle, or else a class.
    pub fn bodies(self, name: &Name) -> Result<BodySet, InputError> {
        match (self.actor(name), self.vehicle(name)) {
            (Ok(actor), _) => Ok(BodySet { class: None, actors: vec![actor], vehicles: Vec::new() }),
            (_, Ok(vehicle)) => Ok(BodySet { class: None, actors: Vec::new(), vehicles: vec![vehicle] }),
            _ => {
                find(name, "actor, vehicle or class of actors", self.body_names().iter().map(String::as_str))
                    .and_then(|_| self.class(name))
            }
        }
    }

    /// All that [`Self::bodies`] knows.
    pub fn body_names(self) -> Vec<String> {
        let actors = self.script.actors.iter().map(|actor| actor.name.clone());
        let classes = self.classes().into_iter().map(|class| class.to_string());
        actors.chain(self.vehicles.iter().map(ToString::to_string)).chain(classes).collect()
    }

    fn classes(self) -> BTreeSet<ObjectClass> {
        let of_vehicles = (self.vehicles.len() > 1).then_some(ObjectClass::Vehicle);
        self.script.actors.iter().map(|actor| actor.class).chain(of_vehicles).collect()
    }

    /// The actors of a class. The mission's own vehicles are of the class `vehicle`.
    pub fn class(self, name: &Name) -> Result<BodySet, InputError> {
        let (classes, words): (Vec<_>, Vec<_>) =
            self.classes().into_iter().map(|it| (it, it.to_string())).unzip();
        let class = classes[find(name, "class of actors", words.iter().map(String::as_str))?];
        Ok(BodySet {
            class: Some(class),
            actors: (0..self.script.actors.len())
                .filter(|actor| self.script.actors[*actor].class == class)
                .collect(),
            vehicles: (0..self.vehicles.len()).filter(|_| class == ObjectClass::Vehicle).collect(),
        })
    }

    pub fn phase(self, name: &Name) -> Result<usize, InputError> {
        find(name, "phase", self.script.phases.iter().map(String::as_str))
    }

    pub fn place(self, name: &PlaceName) -> Result<Point2<f64>, InputError> {
        let name = &Located { value: name.0.clone(), place: name.place.clone() };
        find(name, "place", self.script.places.keys().map(String::as_str))?;
        Ok(self.script.places[&name.value].into())
    }

    pub fn zone(self, name: &Name) -> Result<String, InputError> {
        find(name, "zone", self.script.zones.keys().map(String::as_str)).map(|_| name.value.clone())
    }

    pub fn formation(self, name: &Name) -> Result<String, InputError> {
        let ordered = self.script.formations.iter().map(String::as_str);
        find(name, "formation that the mission orders", ordered).map(|_| name.value.clone())
    }
}

pub(crate) fn check_name(name: &str, place: &SourceLocation) -> Result<(), InputError> {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_plain && name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.len() <= 64 {
        return Ok(());
    }
    Err(place
        .error(format!("`{name}` cannot be part of a ROS name"))
        .help("use up to 64 letters, digits and underscores, starting with a letter"))
}

config::schema_as!([] PlaceNameText => String);
