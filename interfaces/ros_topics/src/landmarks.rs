//! The zones and places that a stack is scored on. Others may say where something is hidden, and are kept back.

use std::collections::BTreeMap;

use geo::Polygon;
use messages::geometry_msgs::{Point, Pose, Quaternion, Vector3};
use messages::std_msgs::{ColorRGBA, Header};
use messages::visualization_msgs::{Marker, MarkerArray};
use nalgebra::Point2;
use scenario::Mission;
use serde::Serialize;
use tasks::{Goal, Measure, Region};
use world::{Route, Rule, Scope, World};

pub(super) struct Landmarks<'a> {
    zones: Vec<Zone<'a>>,
    places: BTreeMap<&'a str, Place>,
}

#[derive(Serialize)]
struct Zone<'a> {
    name: &'a str,
    no_go: bool,
    speed_limit: Option<f64>,
    polygons: Region,
    #[serde(flatten)]
    scope: Scope,
}

#[derive(Serialize)]
struct Place {
    position: [f64; 2],
    within: f64,
    yaw: Option<f64>,
}

impl<'a> Landmarks<'a> {
    pub fn of(mission: &'a Mission, world: &'a World) -> Self {
        let ruled = world.zones.iter().map(|zone| Zone {
            name: &zone.name,
            no_go: zone.rule == Rule::NoGo,
            speed_limit: if let Rule::SpeedLimit(limit) = zone.rule { Some(limit) } else { None },
            polygons: Region(vec![zone.polygon().clone()]),
            scope: zone.scope.clone(),
        });
        let mut landmarks = Self { zones: ruled.collect(), places: BTreeMap::new() };
        for criterion in &mission.criteria {
            match &criterion.measure {
                Measure::TrackSeparation { zone, .. } | Measure::ExposureTime { zone: Some(zone), .. } => {
                    landmarks.add_zone(zone, mission)
                }
                Measure::EntriesInto { zone }
                    if !world.zones.iter().any(|it| it.name == *zone && it.rule == Rule::NoGo) =>
                {
                    let binds = criterion
                        .vehicles
                        .iter()
                        .map(|vehicle| mission.vehicles[*vehicle].name.clone())
                        .collect();
                    let (polygons, scope) =
                        (mission.script.zones[zone].clone(), Scope { binds, ..Scope::default() });
                    landmarks.zones.push(Zone {
                        name: zone,
                        no_go: true,
                        speed_limit: None,
                        polygons,
                        scope,
                    });
                }
                Measure::Achieved(goal) | Measure::Response { expect: goal, .. } => {
                    landmarks.add_goal(goal, mission)
                }
                _ => {}
            }
        }
        landmarks
    }

    fn add_goal(&mut self, goal: &'a Goal, mission: &Mission) {
        let (name, within, yaw) = match goal {
            Goal::Entered { zone } | Goal::Left { zone } | Goal::Crossed { zone } | Goal::Landed { zone } => {
                return self.add_zone(zone, mission);
            }
            Goal::Reached { place, within } | Goal::Circled { place, within } => (place, *within, None),
            Goal::Parked { place, within, heading } => (place, *within, *heading),
            Goal::Formed { .. }
            | Goal::Imaged { .. }
            | Goal::Avoided { .. }
            | Goal::Stopped
            | Goal::Acknowledged { .. } => return,
        };
        let place =
            self.places.entry(name).or_insert(Place { position: mission.script.places[name], within, yaw });
        (place.within, place.yaw) = (place.within.min(within), place.yaw.or(yaw));
    }

    fn add_zone(&mut self, name: &'a str, mission: &Mission) {
        if self.zones.iter().all(|zone| zone.name != name) {
            self.zones.push(Zone {
                name,
                no_go: false,
                speed_limit: None,
                polygons: mission.script.zones[name].clone(),
                scope: Scope::default(),
            });
        }
    }

    /// The polygons that a vehicle under test must not drive into.
    pub fn no_go_polygons(&self, mission: &Mission) -> impl Iterator<Item = &Polygon> {
        let under_test = || {
            (0..mission.vehicles.len())
                .filter(|it| mission.is_under_test(*it))
                .map(|it| &mission.vehicles[it])
        };
        let binds =
            move |scope: &Scope| under_test().any(|plan| scope.binds(&plan.name, plan.start.medium()));
        let zones = self
            .zones
            .iter()
            .filter(move |it| it.no_go && it.scope.spans(Some([0.0; 2])) && binds(&it.scope));
        zones.flat_map(|zone| &zone.polygons.0)
    }

    /// The zones, and the places.
    pub fn to_json(&self) -> [String; 2] {
        [serde_json::to_string(&self.zones), serde_json::to_string(&self.places)]
            .map(|json| json.expect("they are plain data"))
    }

    /// Outlines and names. `lift` puts a point on the ground.
    pub fn to_markers(&self, map: &Header, lift: impl Fn(Point2<f64>) -> Point) -> MarkerArray {
        let marker = |ns: &str, r#type, [r, g, b]: [f32; 3], position, size| Marker {
            header: map.clone(),
            ns: ns.into(),
            r#type,
            pose: Pose { position, orientation: Quaternion { w: 1.0, ..Default::default() } },
            scale: Vector3 { x: size, y: size, z: size },
            color: ColorRGBA { r, g, b, a: 1.0 },
            ..Marker::default()
        };
        let label = |name: &str, at| Marker {
            text: name.into(),
            ..marker("names", Marker::TEXT_VIEW_FACING, [1.0; 3], lift(at), 2.0)
        };
        let mut markers =
            vec![Marker { header: map.clone(), action: Marker::DELETE_ALL, ..Marker::default() }];
        for zone in &self.zones {
            let colour = match (zone.no_go, zone.speed_limit) {
                (true, _) => [0.9, 0.2, 0.2],
                (_, Some(_)) => [0.95, 0.7, 0.1],
                _ => [0.2, 0.6, 0.95],
            };
            let rings = zone
                .polygons
                .0
                .iter()
                .flat_map(|polygon| [polygon.exterior()].into_iter().chain(polygon.interiors()));
            for ring in rings.filter_map(|ring| Route::new(ring.coords().map(|it| Point2::new(it.x, it.y)))) {
                let points = ring.stations_every(5.0).map(|station| lift(ring.point_at(station))).collect();
                markers.push(Marker {
                    points,
                    ..marker("zones", Marker::LINE_STRIP, colour, Point::default(), 0.3)
                });
                markers.push(label(zone.name, ring.point_at(0.0)));
            }
        }
        markers.extend(self.places.iter().map(|(name, place)| label(name, place.position.into())));
        (0..).zip(&mut markers).for_each(|(id, marker)| marker.id = id);
        MarkerArray { markers }
    }
}
