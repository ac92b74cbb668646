//! Letting an event's route into the one that a vehicle has.

use nalgebra::{Point2, Point3, Vector3};
use tasks::{Order, Orders};
use vehicles::Vehicle;
use world::Route;

/// The order to drive through `points`; `None` if a vehicle with no route is at the only one.
///
/// Unless it is to go at once, the waypoints before the turn-off stay due: a detour forgives none that were skipped.
pub(crate) fn order(
    orders: &Orders,
    vehicle: &Vehicle,
    points: &[Point3<f64>],
    rejoins: bool,
    is_at_once: bool,
) -> Option<Order> {
    /// In metres.
    const ASIDE: f64 = 0.01;
    const SAME_PLACE: f64 = 0.1;
    let (position, has_heights) = (vehicle.motion().point(), vehicle.controls_height());
    let (mut behind, mut before, mut after) = (Vec::new(), Vec::new(), Vec::new());
    if let Some((route, progress)) = &orders.route {
        let waypoints: Vec<_> = route.points().collect();
        // Waypoints within reach ahead count as reached. The turn-off must not depend on whether there are any.
        let is_just_ahead = |index: &usize| {
            let offset = waypoints[*index] - position;
            let distance = if has_heights { offset.norm() } else { offset.xy().norm() };
            !progress.is_complete()
                && route.stations()[*index] > progress.station()
                && distance <= orders.reach
        };
        let reached = progress.reached() - (0..progress.reached()).rev().take_while(is_just_ahead).count();
        let from = route.stations()[reached.saturating_sub(1)].max(progress.station());
        let leave = first_pass(route, if is_at_once { position } else { *points.first()? }.xy(), from);
        let join = first_pass(route, points.last()?.xy(), leave);
        let up_to = |station: f64| route.stations().partition_point(|own| *own < station).max(reached);
        behind.extend(&waypoints[..reached]);
        before.extend(waypoints[reached..up_to(leave + SAME_PLACE)].iter().filter(|_| !is_at_once));
        // Without a point where it leaves and one where it rejoins, the legs there would be drawn anew.
        let joint = |station: f64, beside: &Point3<f64>| {
            let point =
                Point3::from(route.point_at(station).coords.push(route.height_at(station).unwrap_or(0.0)));
            let is_apart = |other: &Point3<f64>| (point - other).xy().norm() > SAME_PLACE;
            let around = [route.leg_at(station), route.leg_at(station) + 1].map(|index| waypoints[index]);
            (!progress.is_complete() && is_apart(beside) && around.iter().all(is_apart)).then_some(point)
        };
        before.extend(joint(leave, points.first()?).filter(|_| !is_at_once));
        after.extend(joint(join, points.last()?).filter(|_| rejoins));
        after.extend(waypoints[up_to(join - SAME_PLACE)..].iter().filter(|_| rejoins));
    }
    if is_at_once || orders.next_waypoint().is_none() {
        // A point straight above a craft would leave it no leg to follow, and so would count as reached.
        let is_in_line = has_heights && (points.first()? - position).xy().norm() < ASIDE / 2.0;
        behind.push(if is_in_line { position - Vector3::x() * ASIDE } else { position });
    }
    let reached = Route::through(behind.iter().copied(), has_heights)
        .map_or(behind.len().min(1), |route| route.waypoints().len());
    Some(Order::Route {
        route: Route::through([&behind, &before, points, &after].concat(), has_heights)?,
        reached,
    })
}

/// Where the route first comes about as near to a point as it ever does, from a station on.
fn first_pass(route: &Route, point: Point2<f64>, from: f64) -> f64 {
    /// In metres: passes that differ by less than this are as near as each other.
    const AS_NEAR: f64 = 5.0;
    let distance = |station: f64| (route.point_at(station) - point).norm();
    let nearest = distance(route.nearest_station(point, from, route.length()));
    let is_near = |station: &f64| *station >= from && distance(*station) <= nearest + AS_NEAR;
    let first = [from].into_iter().chain(route.stations_every(1.0)).find(is_near).unwrap_or(from);
    route.nearest_station(point, first, (first + 2.0 * (nearest + AS_NEAR)).min(route.length()))
}
