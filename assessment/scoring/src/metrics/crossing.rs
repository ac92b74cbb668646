//! Whether a way through a zone went from one side of it to the opposite side.

use geo::{Area, MinimumRotatedRect, MultiPolygon, Polygon};
use nalgebra::{Point2, Vector2};
use tasks::PolygonSet;
use world::Route;

/// A crossing spans this share of the zone.
const SHARE: f64 = 0.8;
/// A zone has a length to run along if it is so many times as long as it is wide.
const STRIP: f64 = 1.2;

/// `ends` are where it went in and came out. If one of the `routes` runs the length of the zone, so must a crossing.
pub(super) fn is_crossing<'r>(
    region: &PolygonSet,
    ends: [Point2<f64>; 2],
    mut routes: impl Iterator<Item = &'r Route>,
) -> bool {
    let Some([long, short]) = sides(region) else { return false };
    let spans = |[from, to]: [Point2<f64>; 2], side: Vector2<f64>| {
        (to - from).dot(&side).abs() >= SHARE * side.norm_squared()
    };
    let is_across = spans(ends, short)
        || spans_own_direction(region, ends)
        || region.0.iter().any(|polygon| joins_banks(polygon, ends));
    let runs_along =
        |route: &Route| passes(route, region, short.norm()).into_iter().any(|ends| spans(ends, long));
    let is_strip = long.norm() > STRIP * short.norm();
    spans(ends, long) || is_across && !(is_strip && routes.any(runs_along))
}

/// For a round zone, which has no sides of its own: the way spans it in the direction in which it went.
fn spans_own_direction(region: &PolygonSet, [from, to]: [Point2<f64>; 2]) -> bool {
    let corners = region.0.iter().flat_map(|polygon| polygon.exterior().coords());
    let along = corners.map(|it| Vector2::new(it.x, it.y).dot(&(to - from)));
    let [least, most] =
        along.fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], at| [least.min(at), most.max(at)]);
    (to - from).norm_squared() > SHARE * (most - least)
}

/// Those of the smallest rectangle that holds it, the longer first.
fn sides(region: &PolygonSet) -> Option<[Vector2<f64>; 2]> {
    let rectangle = MultiPolygon(region.0.clone()).minimum_rotated_rect()?;
    let mut sides = rectangle.exterior().lines().map(|side| Vector2::new(side.dx(), side.dy()));
    let (first, second) = (sides.next()?, sides.next()?);
    Some(if first.norm() >= second.norm() { [first, second] } else { [second, first] })
}

/// For a strip that winds, such as a river: both ends are on its edge, and the way round is much longer than across.
fn joins_banks(polygon: &Polygon, ends: [Point2<f64>; 2]) -> bool {
    /// In metres: further than a vehicle goes between two samples.
    const ON_EDGE: f64 = 2.0;
    let Some(edge) = Route::new(polygon.exterior().coords().map(|it| Point2::new(it.x, it.y))) else {
        return false;
    };
    let stations = ends.map(|end| edge.nearest_station(end, 0.0, edge.length()));
    let (across, along) = ((ends[1] - ends[0]).norm(), (stations[1] - stations[0]).abs());
    let mean_width = 2.0 * polygon.unsigned_area() / edge.length();
    ends.iter().zip(stations).all(|(end, station)| (edge.point_at(station) - end).norm() <= ON_EDGE)
        && across >= SHARE * mean_width
        && along.min(edge.length() - along) >= 2.0 * across
}

/// Where a route goes into a zone of some width and comes out, each time.
fn passes(route: &Route, region: &PolygonSet, width: f64) -> Vec<[Point2<f64>; 2]> {
    let (mut passes, mut was_inside) = (Vec::<[Point2<f64>; 2]>::new(), false);
    for point in route.stations_every((width / 10.0).max(0.25)).map(|station| route.point_at(station)) {
        let is_inside = region.contains(point);
        match passes.last_mut().filter(|_| was_inside) {
            Some(pass) => pass[1] = point,
            None => passes.extend(is_inside.then_some([point; 2])),
        }
        was_inside = is_inside;
    }
    passes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crosses(outline: &[[f64; 2]], ends: [[f64; 2]; 2], route: &[[f64; 2]]) -> bool {
        let route = Route::try_from(route.to_vec()).ok();
        is_crossing(&vec![vec![outline.to_vec()]].into(), ends.map(Point2::from), route.iter())
    }

    #[test]
    fn a_strip_is_crossed_either_way_unless_a_route_runs_its_length() {
        let strip = [[0.0, 0.0], [80.0, 0.0], [80.0, 10.0], [0.0, 10.0]];
        let (across, along) = ([[40.0, 0.0], [40.0, 10.0]], [[0.0, 5.0], [80.0, 5.0]]);
        assert!(crosses(&strip, across, &across) && crosses(&strip, along, &across));
        assert!(!crosses(&strip, across, &along) && crosses(&strip, along, &along));
        assert!(!crosses(&strip, [[0.0, 6.0], [4.0, 10.0]], &[]), "a corner");
        assert!(!crosses(&strip, [[20.0, 0.0], [50.0, 0.0]], &[]), "back to the same bank");
    }

    #[test]
    fn a_disc_is_crossed_alike_in_every_direction() {
        let at = |angle: f64| [5.0 * libm::cos(angle), 5.0 * libm::sin(angle)];
        let disc: Vec<_> =
            (0..64).map(|corner| at(f64::from(corner) * std::f64::consts::TAU / 64.0)).collect();
        for turn in (0..20).map(|step| 0.17 * f64::from(step)) {
            let [long, short] = [2.1, 1.6].map(|arc| [at(turn), at(turn + arc)]);
            assert!(crosses(&disc, long, &long) && !crosses(&disc, short, &short), "{turn}");
        }
    }

    #[test]
    fn a_river_that_bends_is_crossed_from_bank_to_bank() {
        let river = [[0.0, 0.0], [100.0, 0.0], [100.0, 100.0], [92.0, 100.0], [92.0, 8.0], [0.0, 8.0]];
        assert!(crosses(&river, [[40.0, 0.0], [40.0, 8.0]], &[]));
        assert!(!crosses(&river, [[40.0, 0.0], [60.0, 0.0]], &[]));
        assert!(!crosses(&river, [[94.0, 0.0], [100.0, 6.0]], &[]));
    }
}
