//! The part of a route that is handed to a stack at one time.

use nalgebra::{Point2, Vector2};
use tasks::{Orders, RouteProgress, distance_to_step};
use world::Route;

/// A stretch goes on for so many seconds of driving after it is due to be replaced. Nav2's stock behaviour tree takes
/// up to 3 s to notice a new goal, and its controller slows down for the end of the old one.
const TIME_IN_HAND: f64 = 8.0;
/// In metres, between the poses of a path. Nav2's controllers expect about the size of a costmap's cell.
const PATH_SPACING: f64 = 0.1;

/// Poses on a route, and when they must be replaced.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct RouteSection {
    /// The station and the yaw of each. There is at least one.
    pub poses: Vec<(f64, f64)>,
    /// Where the first one is, by which a change of route is noticed.
    first: Point2<f64>,
    expiry: RouteSectionEnd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum RouteSectionEnd {
    /// When the waypoint with this index has been reached, or one has been missed.
    Waypoint(usize),
    /// When the vehicle has come to this station.
    Station(f64),
}

/// A route, and how far a vehicle has come along it.
#[derive(Clone, Copy)]
pub(super) struct RouteWithProgress<'a> {
    pub route: &'a Route,
    progress: &'a RouteProgress,
    reach: f64,
    speed: f64,
}

impl<'a> RouteWithProgress<'a> {
    pub fn of(orders: &'a Orders) -> Option<Self> {
        let (route, progress) = orders.route.as_ref()?;
        Some(Self { route, progress, reach: orders.reach, speed: orders.speed })
    }

    /// The waypoint that is due, with the yaw at which the route comes to it.
    pub fn next_waypoint(self) -> RouteSection {
        let stations = self.route.stations();
        let yaw = self.route.yaw_at(stations[self.due().saturating_sub(1)]);
        self.stretch(vec![(stations[self.due()], yaw)], RouteSectionEnd::Waypoint(self.due()))
    }

    /// The next waypoints. A planner must pass through each exactly, and a steered vehicle loops to do that for two
    /// that are close together. So those are left out that a vehicle passes anyway on its way to the next.
    pub fn next_waypoints(self, turning_radius: f64) -> RouteSection {
        let (stations, spacing) = (self.route.stations(), (2.0 * self.reach).max(2.5 * turning_radius));
        if self.has_missed() {
            // Alone, since the vehicle may already stand at a later one.
            return self.next_waypoint();
        }
        let first = self.skip_close(self.progress.station(), self.due(), spacing);
        let horizon = stations[first] + spacing + TIME_IN_HAND * self.speed;
        let chosen = std::iter::successors(Some(first), |&last| {
            (last < self.last() && stations[last] < horizon)
                .then(|| self.skip_close(stations[last], last + 1, spacing))
        });
        let poses = chosen.map(|index| (stations[index], self.tangent(index, spacing / 2.0))).collect();
        self.stretch(poses, RouteSectionEnd::Waypoint(first))
    }

    /// The line of the route, from abeam of the vehicle.
    pub fn line_ahead(self) -> RouteSection {
        let from = self.progress.station().min(self.route.stations()[self.due()]);
        let to = (from + 2.0 * (self.reach + TIME_IN_HAND * self.speed)).min(self.route.length());
        let count = ((to - from) / PATH_SPACING).ceil().max(1.0);
        let stations = (0..=count as usize).map(|index| to - (to - from) * (1.0 - index as f64 / count));
        let mut stretch = self.stretch(
            stations.map(|it| (it, self.route.yaw_at(it))).collect(),
            RouteSectionEnd::Station(f64::INFINITY),
        );
        let end = stretch.poses[stretch.poses.len() - 1].0;
        if end < self.route.length() {
            stretch.expiry = RouteSectionEnd::Station((from + end) / 2.0);
        }
        stretch
    }

    /// Whether a stretch that was handed over earlier must be replaced.
    pub fn has_outrun(self, stretch: &RouteSection) -> bool {
        self.route.point_at(stretch.poses[0].0) != stretch.first
            || match stretch.expiry {
                RouteSectionEnd::Waypoint(index) => {
                    self.due() > index || self.has_missed() && (self.due() < index || stretch.poses.len() > 1)
                }
                RouteSectionEnd::Station(station) => self.progress.station() > station,
            }
    }

    /// Nav2 takes a goal as reached whenever the vehicle is at its last pose. So a stretch ends before the route
    /// comes back to itself.
    fn stretch(self, mut poses: Vec<(f64, f64)>, expiry: RouteSectionEnd) -> RouteSection {
        let (route, from) = (self.route, self.progress.station());
        let comes_back = |station: f64| {
            let (end, before) = (route.point_at(station), station - 2.0 * self.reach);
            before > from
                && (route.point_at(route.nearest_station(end, from, before)) - end).norm() < self.reach
        };
        poses.truncate(
            poses.iter().position(|(station, _)| comes_back(*station)).unwrap_or(usize::MAX).max(1),
        );
        RouteSection { first: route.point_at(poses[0].0), poses, expiry }
    }

    /// The first waypoint from `index` on that is `spacing` beyond the station `from`, or an earlier one if the
    /// straight way would not pass near all those before it.
    fn skip_close(self, from: f64, index: usize, spacing: f64) -> usize {
        let (stations, points) = (self.route.stations(), self.route.waypoints());
        let level = |point: Point2<f64>| point.coords.push(0.0).into();
        let passes_all = |to: usize| {
            let [start, end] = [self.route.point_at(from), points[to]].map(level);
            points[index..to].iter().all(|it| distance_to_step(level(*it), start, end) <= self.reach / 4.0)
        };
        let is_close =
            |it: usize| stations[it] - from < spacing || self.route.length() - stations[it] < spacing / 2.0;
        (index..self.last()).find(|it| !is_close(*it) || !passes_all(it + 1)).unwrap_or(self.last())
    }

    /// The yaw of the route at a waypoint, taken over `span` metres each way. At the end, and where the route turns
    /// back, it is the yaw with which it arrives.
    fn tangent(self, index: usize, span: f64) -> f64 {
        let stations = self.route.stations();
        let at =
            |offset: f64| self.route.point_at((stations[index] + offset).clamp(0.0, self.route.length()));
        let chord: Vector2<f64> = at(span) - at(-span);
        match index == self.last() || chord.norm() < span {
            true => self.route.yaw_at(stations[index.saturating_sub(1)]),
            false => libm::atan2(chord.y, chord.x),
        }
    }

    fn has_missed(self) -> bool {
        self.progress.has_missed(self.route)
    }

    /// The last waypoint stays due after it is reached, since the stack drives on to the point itself.
    fn due(self) -> usize {
        self.progress.reached().min(self.last())
    }

    fn last(self) -> usize {
        self.route.waypoints().len() - 1
    }
}
