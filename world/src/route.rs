//! A route on the map, and what it means to have driven it.

use nalgebra::{Point2, Vector2};
use serde::{Deserialize, Serialize};

/// Waypoints joined by straight legs. There are at least two, and no two in a row coincide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<[f64; 2]>", into = "Vec<[f64; 2]>")]
pub struct Route {
    waypoints: Vec<Point2<f64>>,
    /// The distance along the route of each waypoint.
    stations: Vec<f64>,
}

impl Route {
    /// Joins the points, passing over repeats. `None` if fewer than two remain.
    pub fn new(points: impl IntoIterator<Item = Point2<f64>>) -> Option<Self> {
        const SAME_POINT: f64 = 1e-3;
        let mut waypoints: Vec<_> = points.into_iter().collect();
        waypoints.dedup_by(|next, kept| (*next - *kept).norm() < SAME_POINT);
        let mut stations = vec![0.0];
        for (index, leg) in waypoints.windows(2).enumerate() {
            stations.push(stations[index] + (leg[1] - leg[0]).norm());
        }
        (waypoints.len() >= 2).then_some(Self { waypoints, stations })
    }

    /// The waypoints, the start among them.
    pub fn waypoints(&self) -> &[Point2<f64>] {
        &self.waypoints
    }

    /// The distance along the route of each waypoint.
    pub fn stations(&self) -> &[f64] {
        &self.stations
    }

    /// The whole length.
    pub fn length(&self) -> f64 {
        self.stations[self.stations.len() - 1]
    }

    /// The point so far along. Beyond its ends, the route runs straight on.
    pub fn point_at(&self, station: f64) -> Point2<f64> {
        let leg = self.leg_at(station);
        self.waypoints[leg] + self.direction(leg) * (station - self.stations[leg])
    }

    /// The direction of travel so far along: zero at east, growing anticlockwise.
    pub fn yaw_at(&self, station: f64) -> f64 {
        let direction = self.direction(self.leg_at(station));
        libm::atan2(direction.y, direction.x)
    }

    /// The station from `first` to `last` that is nearest to `point`.
    pub fn nearest_station(&self, point: Point2<f64>, first: f64, last: f64) -> f64 {
        let on_leg = |leg: usize| {
            let station = self.stations[leg] + (point - self.waypoints[leg]).dot(&self.direction(leg));
            let station = station.clamp(self.stations[leg], self.stations[leg + 1]).min(last).max(first);
            ((self.point_at(station) - point).norm_squared(), station)
        };
        let candidates = (self.leg_at(first)..=self.leg_at(last)).map(on_leg);
        candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(first, |(_, station)| station)
    }

    /// Stations no more than `spacing` apart, with every waypoint's among them.
    pub fn stations_every(&self, spacing: f64) -> impl Iterator<Item = f64> {
        let legs = self.stations.windows(2).flat_map(move |leg| {
            let pieces = ((leg[1] - leg[0]) / spacing).ceil();
            (0..pieces as usize).map(move |piece| leg[0] + (leg[1] - leg[0]) * piece as f64 / pieces)
        });
        legs.chain([self.length()])
    }

    /// The index of the waypoint at which the leg holding `station` starts.
    pub fn leg_at(&self, station: f64) -> usize {
        self.stations.partition_point(|&start| start <= station).clamp(1, self.stations.len() - 1) - 1
    }

    fn direction(&self, leg: usize) -> Vector2<f64> {
        (self.waypoints[leg + 1] - self.waypoints[leg]).normalize()
    }
}

impl TryFrom<Vec<[f64; 2]>> for Route {
    type Error = &'static str;

    fn try_from(points: Vec<[f64; 2]>) -> Result<Self, Self::Error> {
        Self::new(points.into_iter().map(Point2::from)).ok_or("a route needs two distinct points")
    }
}

impl From<Route> for Vec<[f64; 2]> {
    fn from(route: Route) -> Self {
        route.waypoints.into_iter().map(Into::into).collect()
    }
}

/// How many of a route's waypoints have been reached, in their order.
///
/// The simulation and the assessment both count with this, so they cannot disagree.
#[derive(Clone, Debug)]
pub struct RouteProgress {
    reach: f64,
    reached: usize,
    total: usize,
    previous: Option<Point2<f64>>,
}

impl RouteProgress {
    /// A waypoint is reached by passing within `reach` of it, once all before it have been.
    pub fn new(route: &Route, reach: f64) -> Self {
        Self { reach, reached: 0, total: route.waypoints.len(), previous: None }
    }

    /// The same, with so many waypoints reached already.
    pub fn resumed(route: &Route, reach: f64, reached: usize) -> Self {
        Self { reached: reached.min(route.waypoints.len()), ..Self::new(route, reach) }
    }

    /// Moves in a straight line to `position`, so that no waypoint slips between two samples.
    pub fn advance(&mut self, route: &Route, position: Point2<f64>) {
        let from = self.previous.replace(position).unwrap_or(position);
        let step = position - from;
        while let Some(waypoint) = route.waypoints.get(self.reached) {
            let share = (waypoint - from).dot(&step) / step.norm_squared().max(f64::MIN_POSITIVE);
            let is_within_reach = (from + step * share.clamp(0.0, 1.0) - waypoint).norm() <= self.reach;
            if !is_within_reach {
                break;
            }
            self.reached += 1;
        }
    }

    /// The count so far, which is also the index of the next waypoint.
    pub fn reached(&self) -> usize {
        self.reached
    }

    /// Whether the last waypoint has been reached.
    pub fn is_complete(&self) -> bool {
        self.reached == self.total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square() -> Route {
        vec![[0.0, 0.0], [50.0, 0.0], [50.0, 0.0], [50.0, 50.0], [0.0, 50.0], [0.0, 0.0]].try_into().unwrap()
    }

    fn reached(path: &[[f64; 2]]) -> usize {
        let mut progress = RouteProgress::new(&square(), 3.0);
        path.iter().for_each(|&point| progress.advance(&square(), point.into()));
        progress.reached()
    }

    #[test]
    fn stations_follow_the_legs() {
        let route = square();
        assert_eq!((route.waypoints().len(), route.length()), (5, 200.0));
        assert_eq!(route.point_at(60.0), Point2::new(50.0, 10.0));
        assert_eq!(route.nearest_station(Point2::new(1.0, 2.0), 0.0, 100.0), 1.0);
        assert_eq!(route.nearest_station(Point2::new(1.0, 2.0), 100.0, 200.0), 198.0);
        assert_eq!(route.stations_every(30.0).take(3).collect::<Vec<_>>(), [0.0, 25.0, 50.0]);
    }

    #[test]
    fn standing_at_the_end_of_a_loop_does_not_complete_it() {
        assert_eq!(reached(&[[0.0, 0.0], [0.0, 0.0]]), 1);
        assert_eq!(reached(&[[0.0, 0.0], [0.0, 50.0], [50.0, 50.0], [0.0, 0.0]]), 1);
    }

    #[test]
    fn a_waypoint_between_two_samples_counts_only_within_reach() {
        assert_eq!(reached(&[[0.0, 2.9], [100.0, 2.9]]), 2);
        assert_eq!(reached(&[[0.0, 0.0], [0.0, 3.1], [100.0, 3.1]]), 1);
    }
}
