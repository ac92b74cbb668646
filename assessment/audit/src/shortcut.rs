//! Routes with their corners cut.

use nalgebra::Point3;
use world::Route;

/// A straight line from one station of a route to a later one.
#[derive(Clone, Copy)]
struct RouteShortcut {
    from: f64,
    to: f64,
}

/// The route with its corners passed `depth` away; `None` if it has none that would be passed about `least` away.
///
/// It is made of the longest chords that stay within `depth`. If it `is_local`, each is shortened to its corner.
pub(crate) fn shortcut(route: &Route, depth: f64, least: f64, is_local: bool) -> Option<Route> {
    let mut chords: Vec<RouteShortcut> = Vec::new();
    let mut from = 0.0;
    while from < route.length() {
        let length = longest(route.length() - from, depth, |length| {
            RouteShortcut { from, to: from + length }.widest_miss(route).0 <= depth
        });
        let chord = RouteShortcut {
            from,
            to: if length < route.length() - from { from + length } else { route.length() },
        };
        let (miss, corner) = chord.widest_miss(route);
        if miss >= 0.9 * least {
            let about = |half: f64| RouteShortcut {
                from: (corner - half).max(from),
                to: (corner + half).min(route.length()),
            };
            let is_within = |half| about(half).widest_miss(route).0 <= depth;
            chords.push(if is_local { about(longest(length, depth, is_within)) } else { chord });
        }
        from = chords.last().map_or(chord.to, |last| if last.to > from { last.to } else { chord.to });
    }
    chords.first()?;
    let is_kept = |station: &f64| chords.iter().all(|chord| !(chord.from..=chord.to).contains(station));
    let mut stations: Vec<f64> = route.stations().iter().copied().filter(is_kept).collect();
    stations.extend(chords.iter().flat_map(|chord| [chord.from, chord.to]));
    stations.sort_by(f64::total_cmp);
    Route::through(stations.into_iter().map(|station| point_at(route, station)), route.has_heights())
}

/// About the length, up to `most`, at which `is_allowed` first stops holding. It must hold up to `step`.
fn longest(most: f64, step: f64, is_allowed: impl Fn(f64) -> bool) -> f64 {
    let mut good = step.min(most);
    while good < most {
        let mut bad = (good + (step / 2.0).max(good / 16.0)).min(most);
        if !is_allowed(bad) {
            while bad - good > step / 100.0 {
                let middle = (good + bad) / 2.0;
                *(if is_allowed(middle) { &mut good } else { &mut bad }) = middle;
            }
            break;
        }
        good = bad;
    }
    good
}

fn point_at(route: &Route, station: f64) -> Point3<f64> {
    route.point_at(station).coords.push(route.height_at(station).unwrap_or(0.0)).into()
}

impl RouteShortcut {
    /// The distance from it to the furthest of the waypoints that it leaves out, and that waypoint's station.
    fn widest_miss(self, route: &Route) -> (f64, f64) {
        let start = point_at(route, self.from);
        let along = point_at(route, self.to) - start;
        let miss = |index: usize| {
            let offset = route.point(index)? - start;
            let share = offset.dot(&along) / along.norm_squared().max(f64::MIN_POSITIVE);
            Some(((offset - along * share.clamp(0.0, 1.0)).norm(), route.stations()[index]))
        };
        let left_out = route.leg_at(self.from) + 1..=route.leg_at(self.to);
        left_out.filter_map(miss).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, self.from))
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::Point2;

    use super::*;

    fn distance(route: &Route, point: [f64; 2]) -> f64 {
        let point = Point2::from(point);
        (route.point_at(route.nearest_station(point, 0.0, route.length())) - point).norm()
    }

    #[test]
    fn a_corner_is_passed_at_the_depth_however_dense_the_points() {
        let sparse = Route::try_from(vec![[0.0, 0.0], [100.0, 0.0], [100.0, 100.0]]).unwrap();
        let dense = Route::new(sparse.stations_every(0.1).map(|station| sparse.point_at(station))).unwrap();
        for route in [&sparse, &dense] {
            for is_local in [false, true] {
                let cut = shortcut(route, 6.0, 6.0, is_local).unwrap();
                assert!((distance(&cut, [100.0, 0.0]) - 6.0).abs() < 0.1);
                assert!(distance(&cut, [0.0, 0.0]) < 1e-6 && distance(&cut, [100.0, 100.0]) < 1e-6);
                assert_eq!(distance(&cut, [50.0, 0.0]) < 1e-6, is_local);
            }
        }
    }

    #[test]
    fn a_route_that_is_nearly_straight_has_nothing_to_cut() {
        let route = Route::try_from(vec![[0.0, 0.0], [100.0, 4.0], [200.0, 0.0]]).unwrap();
        assert_eq!(shortcut(&route, 20.0, 6.0, false), None);
    }

    #[test]
    fn a_route_that_comes_back_is_turned_early() {
        let route = Route::try_from(vec![[0.0, 0.0], [100.0, 0.0], [0.0, 0.0]]).unwrap();
        assert!((shortcut(&route, 6.0, 6.0, false).unwrap().length() - 188.0).abs() < 0.2);
    }
}
