//! The zones and places that a stack is scored on. Others may say where something is hidden, and are kept back.

use std::collections::BTreeMap;

use geo::Polygon;
use messages::geometry_msgs::{Point, Pose, Quaternion, Vector3};
use messages::std_msgs::{ColorRGBA, Header};
use messages::visualization_msgs::{Marker, MarkerArray};
use nalgebra::Point2;
use scenario::Scenario;
use serde::Serialize;
use tasks::{MetricKind, Objective, PolygonSet};
use world::{Route, World, ZoneRule, ZoneScope};

pub(super) struct PublishedZonesAndPlaces<'a> {
    zones: Vec<PublishedZone<'a>>,
    places: BTreeMap<&'a str, PublishedPlace>,
}

#[derive(Serialize)]
struct PublishedZone<'a> {
    name: &'a str,
    no_go: bool,
    speed_limit: Option<f64>,
    polygons: PolygonSet,
    #[serde(flatten)]
    scope: ZoneScope,
}

#[derive(Serialize)]
struct PublishedPlace {
    position: [f64; 2],
    within: f64,
    yaw: Option<f64>,
}

impl<'a> PublishedZonesAndPlaces<'a> {
    pub fn of(scenario: &'a Scenario, world: &'a World) -> Self {
        let ruled = world.zones.iter().map(|zone| PublishedZone {
            name: &zone.name,
            no_go: zone.rule == ZoneRule::NoGo,
            speed_limit: if let ZoneRule::SpeedLimit(limit) = zone.rule { Some(limit) } else { None },
            polygons: PolygonSet(vec![zone.polygon().clone()]),
            scope: zone.scope.clone(),
        });
        let mut landmarks = Self { zones: ruled.collect(), places: BTreeMap::new() };
        for criterion in &scenario.criteria {
            match &criterion.measure {
                MetricKind::TrackSeparation { zone, .. }
                | MetricKind::ExposureTime { zone: Some(zone), .. } => landmarks.add_zone(zone, scenario),
                MetricKind::EntriesInto { zone }
                    if !world.zones.iter().any(|it| it.name == *zone && it.rule == ZoneRule::NoGo) =>
                {
                    let binds = criterion
                        .vehicles
                        .iter()
                        .map(|vehicle| scenario.vehicles[*vehicle].name.clone())
                        .collect();
                    let (polygons, scope) =
                        (scenario.script.zones[zone].clone(), ZoneScope { binds, ..ZoneScope::default() });
                    landmarks.zones.push(PublishedZone {
                        name: zone,
                        no_go: true,
                        speed_limit: None,
                        polygons,
                        scope,
                    });
                }
                MetricKind::Achieved(goal) | MetricKind::Response { expect: goal, .. } => {
                    landmarks.add_goal(goal, scenario)
                }
                _ => {}
            }
        }
        landmarks
    }

    fn add_goal(&mut self, goal: &'a Objective, scenario: &Scenario) {
        let (name, within, yaw) = match goal {
            Objective::Entered { zone }
            | Objective::Left { zone }
            | Objective::Crossed { zone }
            | Objective::Landed { zone } => {
                return self.add_zone(zone, scenario);
            }
            Objective::Reached { place, within } | Objective::Circled { place, within } => {
                (place, *within, None)
            }
            Objective::Parked { place, within, heading } => (place, *within, *heading),
            Objective::Formed { .. }
            | Objective::Imaged { .. }
            | Objective::Avoided { .. }
            | Objective::Stopped
            | Objective::Acknowledged { .. } => return,
        };
        let place = self.places.entry(name).or_insert(PublishedPlace {
            position: scenario.script.places[name],
            within,
            yaw,
        });
        (place.within, place.yaw) = (place.within.min(within), place.yaw.or(yaw));
    }

    fn add_zone(&mut self, name: &'a str, scenario: &Scenario) {
        if self.zones.iter().all(|zone| zone.name != name) {
            self.zones.push(PublishedZone {
                name,
                no_go: false,
                speed_limit: None,
                polygons: scenario.script.zones[name].clone(),
                scope: ZoneScope::default(),
            });
        }
    }

    /// The polygons that a vehicle under test must not drive into.
    pub fn no_go_polygons(&self, scenario: &Scenario) -> impl Iterator<Item = &Polygon> {
        let under_test = || {
            (0..scenario.vehicles.len())
                .filter(|it| scenario.is_under_test(*it))
                .map(|it| &scenario.vehicles[it])
        };
        let binds =
            move |scope: &ZoneScope| under_test().any(|plan| scope.binds(&plan.name, plan.start.medium()));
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
