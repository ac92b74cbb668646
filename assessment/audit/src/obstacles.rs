//! The true outlines of the obstacles round a vehicle. They cost far less than a LiDAR's rays.

use std::collections::BTreeMap;
use std::ops::Range;

use agents::DriverInputs;
use nalgebra::{Isometry3, Point2, Point3};
use world::objects::{Object, ObjectSet};
use world::{Ground, World, ZoneRule, between_heights};

/// In metres: as far as the built-in driver uses a LiDAR.
const RANGE: f64 = 50.0;

pub(crate) struct ObstacleOutlines {
    /// The heights above the ground at which something is in the way.
    heights: Range<f64>,
    /// Between the points of an outline.
    spacing: f64,
    /// Those of the objects in range, by id, each with the pose that it is for.
    outlines: BTreeMap<u32, (Isometry3<f64>, Vec<Point2<f64>>)>,
}

impl ObstacleOutlines {
    pub fn new(heights: Range<f64>, spacing: f64) -> Self {
        Self { heights, spacing, outlines: BTreeMap::new() }
    }

    /// Of solid scenery and of all actors. The first `vehicles` ids of what moves are no actors.
    pub fn around(&mut self, centre: Point3<f64>, world: &World, vehicles: usize) -> Vec<Point2<f64>> {
        let actors = world.movers.near(centre, RANGE).into_iter().filter(|it| it.id as usize > vehicles);
        let mut known = std::mem::take(&mut self.outlines);
        for object in world.scenery.near(centre, RANGE).into_iter().chain(actors) {
            let kept = known.remove(&object.id).filter(|(pose, _)| *pose == object.pose);
            let outline = kept.unwrap_or_else(|| (object.pose, self.outline(object, &world.ground)));
            self.outlines.insert(object.id, outline);
        }
        let points = self.outlines.values().flat_map(|(_, points)| points);
        points.filter(|point| (*point - centre.xy()).norm() < RANGE).copied().collect()
    }

    /// Of what [`Self::around`] last gave, the part that would stop a vehicle.
    pub fn solid_ones(&self, centre: Point2<f64>, world: &World) -> Vec<Point2<f64>> {
        let solid =
            self.outlines.iter().filter(|(id, _)| world.movers.get(**id).is_none_or(|it| it.is_solid));
        let points = solid.flat_map(|(_, (_, points))| points);
        points.filter(|point| (*point - centre).norm() < RANGE).copied().collect()
    }

    /// The edges of the no-go zones in range.
    pub fn no_go_edges(&self, centre: Point2<f64>, around: &DriverInputs) -> Vec<Point2<f64>> {
        let polygons =
            around.zones_on_ground().filter(|zone| zone.rule == ZoneRule::NoGo).map(|zone| zone.polygon());
        let rings = polygons.flat_map(|polygon| polygon.interiors().iter().chain([polygon.exterior()]));
        let in_range = |line: geo::Line| {
            let [start, end] = [line.start, line.end].map(|end| Point2::new(end.x, end.y));
            let (direction, length) = ((end - start).try_normalize(1e-9)?, (end - start).norm());
            let abeam = (centre - start).dot(&direction);
            let ends =
                [abeam - RANGE, abeam + RANGE].map(|along| start + direction * along.clamp(0.0, length));
            Some(self.along(ends).filter(|point| (point - centre).norm() < RANGE))
        };
        rings.flat_map(geo::LineString::lines).filter_map(in_range).flatten().collect()
    }

    fn outline(&self, object: &Object, ground: &Ground) -> Vec<Point2<f64>> {
        // A sensor shows an actor, whether or not that would stop a vehicle.
        let is_solid = object.is_solid || object.id < ObjectSet::FIRST_SCENERY_ID;
        let bounds = object.bounds();
        let triangles = Object { is_solid, ..object.clone() }
            .solid_triangles(bounds.centre().cast(), bounds.size().norm().into());
        let above_ground =
            |point: Point3<f64>| Some(Point3::new(point.x, point.y, point.z - ground.at(point.xy())?.height));
        let mut cells = BTreeMap::new();
        for triangle in triangles {
            let Some(corners) = triangle.into_iter().map(above_ground).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let in_the_way = between_heights(corners, self.heights.start, self.heights.end);
            for point in edges(&in_the_way).flat_map(|ends| self.along(ends.map(|end| end.xy()))) {
                cells
                    .entry([point.x, point.y].map(|axis| (axis / self.spacing).floor() as i64))
                    .or_insert(point);
            }
        }
        cells.into_values().collect()
    }

    fn along(&self, [start, end]: [Point2<f64>; 2]) -> impl Iterator<Item = Point2<f64>> + use<> {
        let steps = ((end - start).norm() / self.spacing).ceil().max(1.0);
        (0..=steps as usize).map(move |step| start + (end - start) * (step as f64 / steps))
    }
}

fn edges(polygon: &[Point3<f64>]) -> impl Iterator<Item = [Point3<f64>; 2]> {
    polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(start, end)| [*start, *end])
}
