//! A route on the map.

use nalgebra::{Point2, Point3, Vector2};
use serde::{Deserialize, Serialize};

/// Waypoints joined by straight legs. There are at least two, and no two in a row coincide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec<f64>>", into = "Vec<Vec<f64>>")]
pub struct Route {
    waypoints: Vec<Point2<f64>>,
    /// The distance along the route of each waypoint.
    stations: Vec<f64>,
    /// The unit direction of each leg.
    directions: Vec<Vector2<f64>>,
    /// The z of each; empty for a route that lies on the ground.
    heights: Vec<f64>,
}

impl Route {
    /// Joins the points, passing over repeats. `None` if fewer than two remain.
    pub fn new(points: impl IntoIterator<Item = Point2<f64>>) -> Option<Self> {
        Self::through(points.into_iter().map(|point| point.coords.push(0.0).into()), false)
    }

    /// The same, with or without the points' heights. Of those that are one above another, the last counts.
    pub fn through(points: impl IntoIterator<Item = Point3<f64>>, has_heights: bool) -> Option<Self> {
        const SAME_POINT: f64 = 1e-3;
        let mut points: Vec<_> = points.into_iter().collect();
        points.dedup_by(|next, kept| {
            let is_repeat = (*next - *kept).xy().norm() < SAME_POINT;
            kept.z = if is_repeat { next.z } else { kept.z };
            is_repeat
        });
        let waypoints: Vec<_> = points.iter().map(Point3::xy).collect();
        let heights = points.iter().filter(|_| has_heights).map(|point| point.z).collect();
        let mut stations = vec![0.0];
        for (index, leg) in waypoints.windows(2).enumerate() {
            stations.push(stations[index] + (leg[1] - leg[0]).norm());
        }
        let directions = waypoints.windows(2).map(|leg| (leg[1] - leg[0]).normalize()).collect();
        (waypoints.len() >= 2).then_some(Self { waypoints, stations, directions, heights })
    }

    /// The waypoints with their heights, which are zero on a route that has none.
    pub fn points(&self) -> impl Iterator<Item = Point3<f64>> {
        (0..self.waypoints.len()).filter_map(|index| self.point(index))
    }

    /// One of [`Self::points`].
    pub fn point(&self, index: usize) -> Option<Point3<f64>> {
        Some(self.waypoints.get(index)?.coords.push(self.heights.get(index).copied().unwrap_or(0.0)).into())
    }

    /// Whether its waypoints have heights.
    pub fn has_heights(&self) -> bool {
        !self.heights.is_empty()
    }

    /// The z so far along, if it has heights. Beyond its ends, it runs level.
    pub fn height_at(&self, station: f64) -> Option<f64> {
        let leg = self.leg_at(station);
        let share = (station - self.stations[leg]) / (self.stations[leg + 1] - self.stations[leg]);
        let from = self.heights.get(leg)?;
        Some(from + (self.heights[leg + 1] - from) * share.clamp(0.0, 1.0))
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
    #[inline]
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
            let (start, end) = (self.stations[leg], self.stations[leg + 1]);
            let (direction, offset) = (self.direction(leg), point - self.waypoints[leg]);
            let station = (start + offset.dot(&direction)).clamp(start, end).min(last).max(first);
            ((direction * (station - start) - offset).norm_squared(), station)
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

    /// The unit direction of the leg that starts at a waypoint.
    #[inline]
    pub fn direction(&self, leg: usize) -> Vector2<f64> {
        self.directions[leg]
    }
}

impl TryFrom<Vec<Vec<f64>>> for Route {
    type Error = &'static str;

    fn try_from(rows: Vec<Vec<f64>>) -> Result<Self, Self::Error> {
        let has_heights = rows.first().is_some_and(|row| row.len() == 3);
        let point = |row: &Vec<f64>| match (&row[..], has_heights) {
            (&[x, y], false) => Ok(Point3::new(x, y, 0.0)),
            (&[x, y, z], true) => Ok(Point3::new(x, y, z)),
            _ => Err("the points of a route all have two numbers, or all three"),
        };
        let points = rows.iter().map(point).collect::<Result<Vec<_>, _>>()?;
        Self::through(points, has_heights).ok_or("a route needs two distinct points")
    }
}

impl From<Route> for Vec<Vec<f64>> {
    fn from(route: Route) -> Self {
        let numbers = 2 + usize::from(route.has_heights());
        route.points().map(|point| point.coords.as_slice()[..numbers].to_vec()).collect()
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

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random::stream;

    fn square() -> Route {
        vec![[0.0, 0.0], [50.0, 0.0], [50.0, 0.0], [50.0, 50.0], [0.0, 50.0], [0.0, 0.0]].try_into().unwrap()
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
    fn no_station_of_a_stretch_is_nearer_than_its_nearest() {
        let mut random = stream(1, "routes");
        let mut between = |low: f64, high: f64| random.random_range(low..high);
        for _ in 0..300 {
            let [point, waypoints @ ..] =
                [(); 7].map(|()| Point2::new(between(0.0, 99.0), between(0.0, 99.0)));
            let route = Route::new(waypoints).unwrap();
            let first = between(0.0, route.length());
            let last = between(first, route.length());
            let distance = |station: f64| (route.point_at(station) - point).norm();
            let nearest = route.nearest_station(point, first, last);
            assert!((first..=last).contains(&nearest));
            let mut others = (0..=500).map(|step| first + (last - first) * f64::from(step) / 500.0);
            assert!(others.all(|other| distance(nearest) <= distance(other) + 1e-9));
        }
    }

    #[test]
    fn heights_are_interpolated_and_stored() {
        let route = Route::try_from(vec![vec![0.0, 0.0, 10.0], vec![100.0, 0.0, 30.0]]).unwrap();
        assert_eq!((route.height_at(25.0), route.height_at(150.0)), (Some(15.0), Some(30.0)));
        assert_eq!(Route::try_from(Vec::<Vec<f64>>::from(route.clone())).as_ref(), Ok(&route));
    }
}
