//! The site as an occupancy map: what a survey would have shown before the mission, and the no-go zones.

use geo::{Intersects, Polygon};
use messages::nav_msgs::{MapMetaData, OccupancyGrid};
use messages::std_msgs::Header;
use nalgebra::{Isometry3, Point2, Point3};
use scenario::{Scenario, StackPrivilege};
use world::{MapRectangle, World, between_heights};

use super::registry::{OutgoingMessage, TopicRegistry, outgoing};
use super::scored_places::PublishedZonesAndPlaces;

/// Along either side. A larger site gets larger cells.
const MOST_CELLS: f64 = 4096.0;
/// What is lower than this share of the vehicle's height is driven over.
const LEAST_HEIGHT: f64 = 0.1;
const UNKNOWN: i8 = -1;
const OCCUPIED: i8 = 100;

/// `/map` if that is granted, or else for Nav2 a map of the no-go zones alone.
#[derive(Clone)]
pub(super) struct OccupancyMap {
    topic: usize,
    area: MapRectangle,
    resolution: f64,
    size: [usize; 2],
    /// Empty until it is first published.
    cells: Vec<i8>,
    zones: Vec<Polygon>,
}

impl OccupancyMap {
    pub fn new(scenario: &Scenario, catalogue: &mut TopicRegistry) -> Option<Self> {
        let name = match scenario.ros.grants(StackPrivilege::Map) {
            true => "/map",
            false if scenario.ros.is_nav2() => "/mission/no_go_map",
            false => return None,
        };
        let area = scenario.world.ground.base().area();
        let resolution = f64::from(scenario.ros.map_resolution.max(area.size().max() / MOST_CELLS) as f32);
        let size = (area.size() / resolution).map(|cells| cells.ceil() as usize).into();
        let topic = catalogue.latched::<OccupancyGrid>(name);
        Some(Self { topic, area, resolution, size, cells: Vec::new(), zones: Vec::new() })
    }

    /// The map with the no-go zones of `world`, unless it has been published with just those.
    pub fn update(&mut self, scenario: &Scenario, world: &World, map: &Header) -> Option<OutgoingMessage> {
        let (is_new, known) = (self.cells.is_empty(), self.zones.len());
        if is_new {
            self.cells = vec![0; self.size[0] * self.size[1]];
            if scenario.ros.grants(StackPrivilege::Map) {
                self.add_ground(&scenario.world);
                self.add_scenery(scenario);
            }
        }
        for polygon in PublishedZonesAndPlaces::of(scenario, world).no_go_polygons(scenario) {
            if !self.zones.contains(polygon) {
                self.add_zone(polygon);
            }
        }
        (is_new || self.zones.len() > known).then(|| {
            let info = MapMetaData {
                map_load_time: map.stamp.clone(),
                resolution: self.resolution as f32,
                width: self.size[0] as u32,
                height: self.size[1] as u32,
                origin: Isometry3::translation(self.area.min.x, self.area.min.y, 0.0).into(),
            };
            outgoing(self.topic, &OccupancyGrid { header: map.clone(), info, data: self.cells.clone() })
        })
    }

    fn add_ground(&mut self, world: &World) {
        for cell in 0..self.cells.len() {
            let centre = self.centre([cell % self.size[0], cell / self.size[0]]);
            self.cells[cell] = match world.ground.at(centre) {
                None => UNKNOWN,
                Some(_) if world.cover.surface_at(centre).is_impassable => OCCUPIED,
                Some(_) => 0,
            };
        }
    }

    /// What is solid at the height of the stack's vehicles.
    fn add_scenery(&mut self, scenario: &Scenario) {
        let own = (0..scenario.vehicles.len()).filter(|vehicle| scenario.is_under_test(*vehicle));
        let heights = own.map(|vehicle| scenario.vehicles[vehicle].start.body_bounds()[1].z);
        let (lowest, tallest) =
            (heights.clone().reduce(f64::min).unwrap_or(2.0), heights.reduce(f64::max).unwrap_or(2.0));
        for object in scenario.world.scenery.all() {
            let bounds = object.bounds();
            for triangle in object.solid_triangles(bounds.centre().cast(), bounds.size().norm().into()) {
                let outline = between(triangle, LEAST_HEIGHT * lowest, tallest, &scenario.world);
                for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                    self.add_line(from.xy(), to.xy());
                }
            }
        }
    }

    /// With its outline, so that a zone narrower than a cell is not lost.
    fn add_zone(&mut self, polygon: &Polygon) {
        self.zones.push(polygon.clone());
        let Some(bounds) = MapRectangle::of(polygon).and_then(|bounds| bounds.intersection(self.area)) else {
            return;
        };
        let [first, last] = [bounds.min, bounds.max].map(|corner| self.cell(corner));
        for row in first[1]..=last[1] {
            for column in first[0]..=last[0] {
                let centre = self.centre([column, row]);
                if polygon.intersects(&geo::Point::new(centre.x, centre.y)) {
                    self.cells[row * self.size[0] + column] = OCCUPIED;
                }
            }
        }
        for line in [polygon.exterior()].into_iter().chain(polygon.interiors()).flat_map(|ring| ring.lines())
        {
            self.add_line(Point2::new(line.start.x, line.start.y), Point2::new(line.end.x, line.end.y));
        }
    }

    fn add_line(&mut self, from: Point2<f64>, to: Point2<f64>) {
        let steps = (2.0 * (to - from).norm() / self.resolution).ceil().max(1.0);
        for point in (0..=steps as usize).map(|step| from.lerp(&to, step as f64 / steps)) {
            if self.area.contains(point) {
                let [column, row] = self.cell(point);
                self.cells[row * self.size[0] + column] = OCCUPIED;
            }
        }
    }

    fn cell(&self, point: Point2<f64>) -> [usize; 2] {
        [0, 1]
            .map(|axis| (((point - self.area.min)[axis] / self.resolution) as usize).min(self.size[axis] - 1))
    }

    fn centre(&self, cell: [usize; 2]) -> Point2<f64> {
        self.area.min + Point2::from(cell).cast::<f64>().coords.add_scalar(0.5) * self.resolution
    }
}

/// The part of a triangle that is between two heights above the ground.
fn between(triangle: [Point3<f64>; 3], low: f64, high: f64, world: &World) -> Vec<Point3<f64>> {
    let above_ground = |corner: &Point3<f64>| {
        Some(Point3::new(corner.x, corner.y, corner.z - world.ground.at(corner.xy())?.height))
    };
    between_heights(triangle.iter().filter_map(above_ground).collect(), low, high)
}
