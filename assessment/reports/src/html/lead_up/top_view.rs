//! One moment from above: the true obstacles, the sensors' points, and the stack's costmap, plan and believed pose.

use nalgebra::{Isometry2, Point2, Point3, Vector2};
use record::{CellCost, Costmap};
use scenario::Scenario;
use sensors::Image;
use world::MapRectangle;

use super::collect::{LeadUp, Snapshot};
use crate::history::RunHistory;
use crate::html::data_url;
use crate::markup::{Element, element};
use crate::track::vehicle_colour;

/// In pixels.
const SIDE: usize = 560;
const PAPER: [u8; 3] = [246, 246, 243];
const GROUND_POINT: [u8; 3] = [150, 205, 220];
const HIGH_POINT: [u8; 3] = [0, 60, 150];
const HIGH_COST: [u8; 3] = [255, 226, 170];
const OCCUPIED: [u8; 3] = [245, 160, 40];
const SOLID: &str = "#8a8f98";
const STRUCK: &str = "#d3222c";

fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The highest within 1 m. A place that is unknown itself is not made free by what is round it.
pub(super) fn cost_near(costmap: &Costmap, point: Point2<f64>) -> CellCost {
    let offsets = (-20..=20).flat_map(|x| (-20..=20).map(move |y| Vector2::new(x, y).cast::<f64>() / 20.0));
    let cost_at = costmap.lookup();
    let highest = offsets.filter(|offset| offset.norm() <= 1.0).map(|offset| cost_at(point + offset)).max();
    highest.filter(|cost| *cost > CellCost::Free).unwrap_or(cost_at(point))
}

/// One square for all snapshots, which holds the vehicle in each and some ground ahead.
fn area(lead_up: &LeadUp, reach: f64) -> MapRectangle {
    let places =
        lead_up.snapshots.iter().flat_map(|it| [0.0, 3.0 * reach].map(|x| it.pose * Point2::new(x, 0.0)));
    let area = MapRectangle::around(places).expect("a lead-up has a snapshot").grown(3.0 + 2.0 * reach);
    MapRectangle::centred(area.centre(), Vector2::repeat(area.size().max()))
}

pub(super) fn draw(
    snapshot: &Snapshot,
    lead_up: &LeadUp,
    scenario: &Scenario,
    history: &RunHistory,
) -> Element {
    let model = &scenario.vehicles[lead_up.vehicle].start;
    let area = area(lead_up, model.reach());
    let pixel = |point: Point2<f64>| {
        Point2::new(point.x - area.min.x, area.max.y - point.y) * (SIDE as f64 / area.size().x)
    };
    let path = |points: &mut dyn Iterator<Item = Point2<f64>>| {
        points.map(pixel).map(|at| format!("{:.1},{:.1}", at.x, at.y)).collect::<Vec<_>>().join(" ")
    };
    let [low, high] = model.bounds_with_wheels();
    let outline = |pose: Isometry2<f64>| {
        let nose = high.x - 0.15 * (high.x - low.x);
        let corners = [[low.x, low.y], [nose, low.y], [high.x, 0.0], [nose, high.y], [low.x, high.y]];
        element("polygon")
            .with("points", path(&mut corners.into_iter().map(|corner| pose * Point2::from(corner))))
    };
    let line = |class, points: &mut dyn Iterator<Item = Point2<f64>>| {
        element("polyline").class(class).with("points", path(points))
    };
    let routes = history.routes.iter().filter(|(_, route)| route.waypoints().len() < 2000);
    let zones =
        history.zones.iter().filter(|zone| zone.rule.is_some() && zone.from <= snapshot.tick).take(50).map(
            |zone| {
                let ring = path(&mut zone.polygon.exterior().coords().map(|at| Point2::new(at.x, at.y)));
                element("polygon")
                    .with("class", format_args!("zone {}", crate::html::data::zone_class(zone.rule)))
                    .with("points", ring)
            },
        );
    let solids = solids(snapshot, lead_up, area, high.z).into_iter().map(|(is_struck, ring)| {
        element("polygon")
            .class("solid")
            .with("color", if is_struck { STRUCK } else { SOLID })
            .with("points", path(&mut ring.into_iter()))
    });
    let believed = history.stack_view.believed_at(lead_up.vehicle, snapshot.tick.seconds());
    let bar =
        [100.0, 50.0, 20.0, 10.0, 5.0, 2.0].into_iter().find(|bar| 4.0 * bar < area.size().x).unwrap_or(1.0);
    let scale = format!("M12,{}v6h{:.1}v-6", SIDE - 18, bar * SIDE as f64 / area.size().x);
    let backdrop = element("image").with("width", SIDE).with("height", SIDE);
    element("svg")
        .with("viewBox", format_args!("0 0 {SIDE} {SIDE}"))
        .with("role", "img")
        .with("aria-label", "The vehicle and its surroundings from above, north up")
        .child(backdrop.with("href", data_url(&raster(snapshot, area))))
        .children(zones)
        .children(routes.take(20).map(|(_, route)| line("route", &mut route.waypoints().iter().copied())))
        .children(solids)
        .children(
            snapshot
                .plans
                .iter()
                .map(|it| line("stack-plan", &mut it.points.iter().map(|at| Point2::from(*at)))),
        )
        .child(outline(snapshot.pose).class("vehicle").with("color", vehicle_colour(lead_up.vehicle)))
        .children(believed.map(|pose| outline(pose).class("belief")))
        .child(
            element("rect")
                .with("y", SIDE - 48)
                .with("width", SIDE / 4 + 24)
                .with("height", 48)
                .with("fill", "#fffd"),
        )
        .child(element("path").class("bar").with("d", scale))
        .child(element("text").with("x", 16).with("y", SIDE - 24).text(format_args!("{bar} m")))
}

/// The outlines of what could stop the vehicle, and whether each is what it hit.
fn solids(
    snapshot: &Snapshot,
    lead_up: &LeadUp,
    area: MapRectangle,
    height: f64,
) -> Vec<(bool, Vec<Point2<f64>>)> {
    use geo::ConvexHull;
    const MOST: usize = 400;
    /// A larger thing, such as a fence round a field, may be far from convex. It is drawn face by face.
    const LARGEST_WHOLE: f32 = 8.0;
    let world = &snapshot.world;
    let centre = Point3::from(area.centre().coords.push(world.ground.height_near(area.centre())));
    let reach = area.size().x * 0.75 + height;
    let mut objects: Vec<_> =
        [&world.movers, &*world.scenery].into_iter().flat_map(|set| set.near(centre, reach)).collect();
    objects.sort_by_key(|object| Some(object.id) != lead_up.target);
    let outlines = objects.into_iter().flat_map(|object| {
        let triangles = object.solid_triangles(centre, reach);
        let together =
            if object.bounds().size().xy().max() > LARGEST_WHOLE { 1 } else { triangles.len().max(1) };
        let hull = |triangles: &[[Point3<f64>; 3]]| {
            let points: geo::MultiPoint = triangles.as_flattened().iter().map(|at| (at.x, at.y)).collect();
            (
                Some(object.id) == lead_up.target,
                points.convex_hull().exterior().coords().map(|at| Point2::new(at.x, at.y)).collect(),
            )
        };
        triangles.chunks(together).take(MOST / 2).map(hull).collect::<Vec<_>>()
    });
    outlines.take(MOST).collect()
}

/// The costmaps, with the points over them.
fn raster(snapshot: &Snapshot, area: MapRectangle) -> Image<[u8; 3]> {
    /// A point this far above the ground, in metres, is of an obstacle.
    const LEAST_HEIGHT: f64 = 0.2;
    let size = area.size().x / SIDE as f64;
    let costmaps: Vec<_> = snapshot.costmaps.values().map(Costmap::lookup).collect();
    let colour = |index: usize| {
        let point = Point2::new(area.min.x, area.max.y)
            + Vector2::new((index % SIDE) as f64 + 0.5, -0.5 - (index / SIDE) as f64) * size;
        match costmaps.iter().map(|cost_at| cost_at(point)).max() {
            Some(CellCost::Occupied) => OCCUPIED,
            Some(CellCost::High) => HIGH_COST,
            _ => PAPER,
        }
    };
    let mut pixels: Vec<_> = (0..SIDE * SIDE).map(colour).collect();
    let points = snapshot.points.iter().filter(|point| area.contains(point.xy()));
    let (high, low): (Vec<&Point3<f64>>, _) =
        points.partition(|point| point.z > snapshot.world.ground.height_near(point.xy()) + LEAST_HEIGHT);
    for (points, colour, side) in [(low, GROUND_POINT, 2), (high, HIGH_POINT, 4)] {
        for point in points {
            let [column, row] = [point.x - area.min.x, area.max.y - point.y]
                .map(|offset| ((offset / size) as usize).saturating_sub(side / 2).min(SIDE - side));
            (row..row + side).for_each(|row| pixels[row * SIDE + column..][..side].fill(colour));
        }
    }
    Image { size: [SIDE; 2], pixels }
}

pub(super) fn legend(lead_up: &LeadUp, history: &RunHistory) -> Element {
    let patch =
        |colour: &str| element("i").class("patch filled").with("style", format_args!("color: {colour}"));
    let any = |has: fn(&Snapshot) -> bool| lead_up.snapshots.iter().any(has);
    let entries = [
        (true, patch(vehicle_colour(lead_up.vehicle)), "true pose"),
        (
            history.stack_view.beliefs.contains_key(&lead_up.vehicle),
            element("i").class("belief"),
            "believed pose",
        ),
        (any(|it| !it.plans.is_empty()), element("i").class("stack-plan"), "the stack's plan"),
        (any(|it| !it.costmaps.is_empty()), patch(&hex(OCCUPIED)), "obstacle in its costmap"),
        (any(|it| !it.costmaps.is_empty()), patch(&hex(HIGH_COST)), "high cost"),
        (any(|it| !it.points.is_empty()), patch(&hex(HIGH_POINT)), "points over 0.2 m high"),
        (any(|it| !it.points.is_empty()), patch(&hex(GROUND_POINT)), "lower points"),
        (lead_up.target.is_some(), patch(STRUCK), "what was hit"),
        (true, patch(SOLID), "solid things"),
        (!history.routes.is_empty(), element("i").class("dashed"), "route to drive"),
    ];
    let shown = entries.into_iter().filter(|(is_shown, ..)| *is_shown);
    element("ul")
        .class("legend")
        .children(shown.map(|(_, sample, text)| element("li").child(sample).text(text)))
}
