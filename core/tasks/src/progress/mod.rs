//! Progress along a route: which leg is due, how far along it a vehicle is, and how far off it.

#[cfg(test)]
mod tests;

use nalgebra::{Point2, Point3, Vector2};
use world::Route;

/// The direction of travel is taken over this distance, in metres, so that rocking does not change it.
const COURSE_LENGTH: f64 = 0.1;
/// A logged route wanders back and forth by up to this, in metres, without turning round.
const JITTER: f64 = 0.5;
/// The next leg takes over from this far before a corner, in metres, plus twice the deviation.
const CORNER_RADIUS: f64 = 3.0;
/// These bound the work of one sample, however far the vehicle is from its route.
const MOST_LEGS: usize = 2000;
const LONGEST_STEP_BACK: f64 = 20.0;

/// Follows a vehicle along a route. Triggers, drivers and scoring all use this, so they cannot disagree.
///
/// The stretch that is being driven only changes to one that joins on nearby and runs the way that the vehicle goes.
/// So another lap, or the next row of a field, is never mistaken for it.
#[derive(Clone, Debug)]
pub struct RouteProgress {
    reach: f64,
    reached: usize,
    total: usize,
    previous: Option<Point3<f64>>,
    /// The furthest station that the vehicle has come abeam of.
    station: f64,
    /// The station that it is abeam of now. This is less while it backs up.
    abeam: f64,
    deviation: f64,
    covered: f64,
    /// The direction of travel, and the position at which it was last taken.
    course: Option<Vector2<f64>>,
    course_from: Option<Point2<f64>>,
    has_passed_end: bool,
}

impl RouteProgress {
    /// A waypoint is reached by passing within `reach` of it, once all before it have been.
    pub fn new(route: &Route, reach: f64) -> Self {
        Self::resumed(route, reach, 0)
    }

    /// The same for a vehicle that is at the last of so many waypoints.
    pub fn resumed(route: &Route, reach: f64, reached: usize) -> Self {
        let total = route.waypoints().len();
        let reached = reached.min(total);
        let station = route.stations()[reached.saturating_sub(1)];
        Self {
            reach,
            reached,
            total,
            previous: None,
            station,
            abeam: station,
            deviation: 0.0,
            covered: station,
            course: None,
            course_from: None,
            has_passed_end: false,
        }
    }

    /// The progress along `new`, which takes the place of `old` and has `reached` waypoints behind the vehicle.
    pub fn rerouted(&self, old: &Route, new: &Route, reached: usize) -> Self {
        let fresh = Self::resumed(new, self.reach, reached);
        let starts_here =
            self.previous.is_some_and(|at| (new.point_at(fresh.station) - at.xy()).norm() < JITTER);
        let is_same_here = (new.point_at(self.station) - old.point_at(self.station)).norm() < 1e-6;
        match is_same_here && !starts_here && self.station <= new.length() {
            true => {
                Self { reached: fresh.reached, total: fresh.total, has_passed_end: false, ..self.clone() }
            }
            false => fresh,
        }
    }

    /// Moves in a straight line to `position`, so that no waypoint slips between two samples.
    /// Its z counts only on a route with heights.
    pub fn advance(&mut self, route: &Route, mut position: Point3<f64>) {
        position.z = if route.has_heights() { position.z } else { 0.0 };
        let (from, before) = (self.previous.replace(position).unwrap_or(position), self.reached);
        while route
            .point(self.reached)
            .is_some_and(|next| distance_to_step(next, from, position) <= self.reach)
        {
            self.reached += 1;
        }
        let (at, step) = (position.xy(), (position - from).xy().norm());
        self.take_course(at);
        self.follow(route, at, step);
        let [first, last] = [2, 1].map(|back| route.stations()[self.reached.saturating_sub(back)]);
        // On close rows, a vehicle that is a little off may brush a waypoint that it missed a row ago.
        let margin = if self.abeam > last { CORNER_RADIUS } else { step };
        if self.reached > before && self.deviation > self.reach + margin {
            // It came to this waypoint by a way of its own.
            self.station = route.nearest_station(at, first, last);
            (self.abeam, self.deviation) = (self.station, (route.point_at(self.station) - at).norm());
        }
        let due = route.stations()[self.reached.min(self.total - 1)];
        self.covered = self.covered.max(self.abeam.min(due) - (self.deviation - self.reach).max(0.0));
        self.has_passed_end |= self.is_complete() && self.is_past_end(route, position);
    }

    fn take_course(&mut self, position: Point2<f64>) {
        let moved = position - *self.course_from.get_or_insert(position);
        if moved.norm() >= COURSE_LENGTH {
            (self.course, self.course_from) = (Some(moved.normalize()), Some(position));
        }
    }

    fn follow(&mut self, route: &Route, position: Point2<f64>, step: f64) {
        let ahead = self.nearest_ahead(route, position, step);
        self.abeam = if ahead > self.station {
            ahead
        } else {
            let width = step + JITTER + (2.0 * self.deviation).min(LONGEST_STEP_BACK);
            route.nearest_station(position, (self.abeam - width).max(0.0), (self.abeam + width).min(ahead))
        };
        (self.station, self.deviation) = (ahead, (route.point_at(self.abeam) - position).norm());
    }

    /// The nearest station from the present one on, up to where the route goes far off or turns back.
    fn nearest_ahead(&self, route: &Route, position: Point2<f64>, step: f64) -> f64 {
        let (first, stations) = (route.leg_at(self.station), route.stations());
        let course = self.course.unwrap_or_else(|| route.direction(first));
        let gap = (route.point_at(self.station) - position).norm();
        // A vehicle may turn back as soon as it is within reach of the turn.
        let behind = route.leg_at((self.station - JITTER).max(0.0));
        let has_turned_back = [behind, first].iter().all(|leg| route.direction(*leg).dot(&course) < -0.3);
        let corner = if has_turned_back { self.reach.max(CORNER_RADIUS) } else { CORNER_RADIUS };
        let radius = corner + gap + self.deviation + step;
        let (mut least, mut nearest, mut furthest) = (gap, self.station, f64::NEG_INFINITY);
        for leg in (first..self.total - 1).take(MOST_LEGS) {
            let (direction, offset) = (route.direction(leg), position - route.waypoints()[leg]);
            let along = offset.dot(&direction).max(self.station - stations[leg]).max(0.0);
            let along = along.min(stations[leg + 1] - stations[leg]);
            let (distance, station) = ((direction * along - offset).norm(), stations[leg] + along);
            let runs_with = direction.dot(&course) > -0.1;
            // The course lags at a sharp turn.
            let is_underfoot = distance < COURSE_LENGTH && station <= self.station + 2.0 * step + JITTER;
            if distance < least - 1e-9 && (runs_with || is_underfoot) {
                (least, nearest) = (distance, station);
            }
            let end = route.waypoints()[leg + 1] - position;
            furthest = if runs_with { furthest.max(end.dot(&course)) } else { furthest };
            if end.norm() > radius || furthest - end.dot(&course) > 2.0 * JITTER + gap {
                break;
            }
        }
        nearest
    }

    fn is_past_end(&self, route: &Route, position: Point3<f64>) -> bool {
        let Some((last, before)) = route.point(self.total - 1).zip(route.point(self.total - 2)) else {
            return true;
        };
        let (beyond, left) = (position - last, route.length() - self.station);
        let heading = self.course.filter(|_| !route.has_heights()).map_or(last - before, |it| it.push(0.0));
        let is_at_end =
            left <= JITTER + self.reach && (route.point_at(self.station) - last.xy()).norm() <= JITTER;
        let has_turned_away =
            beyond.norm() > self.reach && (left <= 2.0 * self.reach || self.deviation > self.reach);
        is_at_end && beyond.dot(&heading) >= 0.0 || has_turned_away
    }

    /// The count of waypoints so far, which is also the index of the next.
    pub fn reached(&self) -> usize {
        self.reached
    }

    /// Whether the last waypoint has been reached.
    pub fn is_complete(&self) -> bool {
        self.reached == self.total
    }

    /// Whether the vehicle has gone past the waypoint that is due, without reaching it.
    pub fn has_missed(&self, route: &Route) -> bool {
        route.stations().get(self.reached).is_some_and(|due| self.station > due + self.reach)
    }

    /// Whether the vehicle has also passed abeam of that waypoint, or has left its reach again.
    pub fn has_passed_end(&self) -> bool {
        self.has_passed_end
    }

    /// How far along the route the vehicle has come, whether or not it kept to the waypoints.
    pub fn station(&self) -> f64 {
        self.station
    }

    /// The horizontal distance from the vehicle to the stretch that it is driving.
    pub fn deviation(&self) -> f64 {
        self.deviation
    }

    /// The length that it has driven with no waypoint left out.
    pub fn covered(&self, route: &Route) -> f64 {
        if self.is_complete() { route.length() } else { self.covered }
    }
}

/// How near to a point a straight step from one position to another comes.
pub fn distance_to_step(point: Point3<f64>, from: Point3<f64>, to: Point3<f64>) -> f64 {
    let step = to - from;
    let share = (point - from).dot(&step) / step.norm_squared().max(f64::MIN_POSITIVE);
    (from + step * share.clamp(0.0, 1.0) - point).norm()
}
