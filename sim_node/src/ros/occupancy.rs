//! The site as an occupancy map: what a survey would have shown before the mission. Actors are not on it.

use messages::nav_msgs::{MapMetaData, OccupancyGrid};
use messages::std_msgs::Header;
use missions::Mission;
use nalgebra::{Isometry3, Point2, Point3};
use world::{Rule, World, Zone, between_heights};

/// Along either side. A larger site gets larger cells.
const MOST_CELLS: f64 = 4096.0;
/// What is lower than this share of the vehicle's height is driven over.
const LEAST_HEIGHT: f64 = 0.1;
const UNKNOWN: i8 = -1;
const OCCUPIED: i8 = 100;

/// Solid scenery at the height of the stack's vehicles, impassable surfaces and no-go zones are occupied.
pub(super) fn grid(mission: &Mission, map: &Header) -> OccupancyGrid {
    let (world, area) = (&mission.world, mission.world.ground.base().area());
    let resolution = f64::from(mission.ros.map_resolution.max(area.size().max() / MOST_CELLS) as f32);
    let [width, height] = (area.size() / resolution).map(|cells| cells.ceil() as usize).into();
    let centre = |cell: usize| {
        area.min + Point2::new(cell % width, cell / width).cast::<f64>().coords.add_scalar(0.5) * resolution
    };
    let under_test =
        || mission.vehicles.iter().enumerate().filter(|(index, _)| mission.is_under_test(*index));
    let binds = |zone: &Zone| under_test().any(|(_, plan)| zone.scope.binds(&plan.name, plan.start.medium()));
    let is_forbidden =
        |zone: &&Zone| zone.rule == Rule::NoGo && zone.scope.spans(Some([0.0; 2])) && binds(zone);
    let forbidden: Vec<&Zone> = world.zones.iter().filter(is_forbidden).collect();
    let mut data: Vec<i8> =
        (0..width * height).map(|cell| of_ground(centre(cell), &forbidden, world)).collect();

    let own = (0..mission.vehicles.len()).filter(|vehicle| mission.is_under_test(*vehicle));
    let heights = own.map(|vehicle| mission.vehicles[vehicle].start.body_bounds()[1].z);
    let (lowest, tallest) =
        (heights.clone().reduce(f64::min).unwrap_or(2.0), heights.reduce(f64::max).unwrap_or(2.0));
    for object in world.scenery.all() {
        let bounds = object.bounds();
        for triangle in object.solid_triangles(bounds.centre().cast(), bounds.size().norm().into()) {
            let outline = between(triangle, LEAST_HEIGHT * lowest, tallest, world);
            for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                let steps = (2.0 * (to - from).xy().norm() / resolution).ceil().max(1.0);
                for point in (0..=steps as usize).map(|step| from.lerp(to, step as f64 / steps).xy()) {
                    let [column, row] = ((point - area.min) / resolution).map(|cells| cells as usize).into();
                    if area.contains(point) && column < width && row < height {
                        data[row * width + column] = OCCUPIED;
                    }
                }
            }
        }
    }
    let info = MapMetaData {
        map_load_time: map.stamp.clone(),
        resolution: resolution as f32,
        width: width as u32,
        height: height as u32,
        origin: Isometry3::translation(area.min.x, area.min.y, 0.0).into(),
    };
    OccupancyGrid { header: map.clone(), info, data }
}

fn of_ground(point: Point2<f64>, forbidden: &[&Zone], world: &World) -> i8 {
    let is_forbidden = || forbidden.iter().any(|zone| zone.contains(point));
    match world.ground.at(point) {
        None => UNKNOWN,
        Some(_) if world.cover.surface_at(point).is_impassable || is_forbidden() => OCCUPIED,
        Some(_) => 0,
    }
}

/// The part of a triangle that is between two heights above the ground.
fn between(triangle: [Point3<f64>; 3], low: f64, high: f64, world: &World) -> Vec<Point3<f64>> {
    let above_ground = |corner: &Point3<f64>| {
        Some(Point3::new(corner.x, corner.y, corner.z - world.ground.at(corner.xy())?.height))
    };
    between_heights(triangle.iter().filter_map(above_ground).collect(), low, high)
}
