//! The things that a mission names, in metres east and north.

use std::collections::BTreeMap;

use geo::{Intersects, Polygon};
use nalgebra::Point2;
use serde::{Deserialize, Serialize};
use world::Route;
use world::objects::ObjectClass;

/// All that criteria and reports can speak of, beside the vehicles.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MissionOutline {
    /// The value that each parameter took.
    pub parameters: BTreeMap<String, String>,
    /// Named points.
    pub places: BTreeMap<String, [f64; 2]>,
    /// Named routes.
    pub routes: BTreeMap<String, Route>,
    /// Named areas. Those with a rule are the manifest's own `zones`.
    pub zones: BTreeMap<String, PolygonSet>,
    /// Entries of the record count actors in this order.
    pub actors: Vec<ActorInfo>,
    /// In their order.
    pub phases: Vec<String>,
    /// The names of the formations that are ordered.
    pub formations: Vec<String>,
    /// The names of the events.
    pub events: Vec<String>,
    /// The names of the signals that are sent.
    pub signals: Vec<String>,
    /// What the mission keeps back with this seed, whatever the vehicles do.
    pub withheld: Vec<Stimulus>,
    /// What comes only if an event that is marked optional takes place.
    pub optional: Vec<Stimulus>,
    /// By name. Records of version 1 have none.
    pub event_plans: BTreeMap<String, EventExpectation>,
    /// The phases that end even if the vehicles do nothing.
    pub timed_phases: Vec<String>,
    /// How reports of objects are matched.
    pub identification: IdentificationRules,
}

/// What scoring must know of an event, in case it does not take place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EventExpectation {
    /// Whether the mission has not been tested without it.
    pub is_required: bool,
    /// Whether the mission marks it as optional.
    pub is_optional: bool,
    /// Whether its own `chance` ruled it out.
    pub is_withheld: bool,
    /// Whether it gives a route, a slot or a manoeuvre.
    pub gives_order: bool,
    /// The phase in which its trigger is watched, if not in all.
    pub during: Option<String>,
    /// The vehicle and the length of each route that it is sure to give.
    pub routes: Vec<(usize, f64)>,
}

/// One or more polygons.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<PolygonRings>", into = "Vec<PolygonRings>")]
pub struct PolygonSet(pub Vec<Polygon>);

/// The outline, then any holes.
type PolygonRings = Vec<Vec<[f64; 2]>>;

impl PolygonSet {
    /// Whether a point is inside or on the edge.
    pub fn contains(&self, point: Point2<f64>) -> bool {
        self.0.iter().any(|polygon| polygon.intersects(&geo::Point::new(point.x, point.y)))
    }

    /// Whether any of a straight step is inside, so that no thin zone slips between two samples.
    pub fn meets(&self, [from, to]: [Point2<f64>; 2]) -> bool {
        self.0.iter().any(|polygon| polygon.intersects(&geo::Line::new((from.x, from.y), (to.x, to.y))))
    }
}

impl From<Vec<PolygonRings>> for PolygonSet {
    fn from(polygons: Vec<PolygonRings>) -> Self {
        let polygon = |rings: PolygonRings| {
            let mut rings = rings.into_iter().map(geo::LineString::from);
            Some(Polygon::new(rings.next()?, rings.collect()))
        };
        Self(polygons.into_iter().filter_map(polygon).collect())
    }
}

impl From<PolygonSet> for Vec<PolygonRings> {
    fn from(region: PolygonSet) -> Self {
        let rings = |polygon: &Polygon| {
            let rings = [polygon.exterior()].into_iter().chain(polygon.interiors());
            rings.map(|ring| ring.coords().map(|&point| point.into()).collect()).collect()
        };
        region.0.iter().map(rings).collect()
    }
}

/// A person, animal, vehicle, aircraft or obstacle that the mission places and moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActorInfo {
    /// Its name.
    pub name: String,
    /// What a report must call it.
    pub class: ObjectClass,
    /// Its length, width and height.
    pub size: [f64; 3],
    /// The middle of the box of that size, in its own frame. If that is not said, the box stands on its origin.
    #[serde(default)]
    pub centre: Option<[f64; 3]>,
    /// Whether the record tells what it has in sight.
    #[serde(default)]
    pub keeps_watch: bool,
}

/// What a vehicle may have to respond to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stimulus {
    /// The event of this name takes place.
    Event(String),
    /// The signal of this name is sent.
    Signal(String),
    /// This actor comes into the vehicle's sight.
    Sight(usize),
}

/// The terms on which reports of objects are taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IdentificationRules {
    /// How near to an actor a report must be, in metres.
    pub within: f64,
    /// Reports after this many earn nothing.
    pub budget: usize,
}
