//! Following lines and rings. A craft that hovers moves straight at them, and any other pursues a point ahead.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use nalgebra::{Point2, Point3, Rotation2, Vector2};
use tasks::RouteProgress;
use vehicles::{Craft, MotionLimits, Twist};
use world::{Motion, Route, TargetHeight, World};

/// In 1/s: how fast a craft that hovers closes on a position, a height or a heading.
const CLOSING: f64 = 1.2;
/// It plans with this share of its acceleration, and keeps the rest for gusts.
const PLANNED_SHARE: f64 = 0.5;

/// A point, and a direction from it on the map.
#[derive(Clone, Copy, Debug)]
pub(super) struct GuidanceLine {
    pub point: Point3<f64>,
    pub direction: Vector2<f64>,
}

impl GuidanceLine {
    pub fn new(point: Point3<f64>, yaw: f64) -> Self {
        Self { point, direction: Rotation2::new(yaw) * Vector2::x() }
    }

    /// How far along it a point is, and how far to its left.
    pub fn sees(&self, point: Point2<f64>) -> Vector2<f64> {
        let offset = point - self.point.xy();
        Vector2::new(self.direction.dot(&offset), self.direction.perp(&offset))
    }

    pub fn at(&self, distance: f64) -> Point2<f64> {
        self.point.xy() + self.direction * distance
    }
}

/// A craft on its way.
#[derive(Clone, Copy)]
pub(super) struct CraftGuidance<'a> {
    envelope: &'a MotionLimits,
    pub point: Point3<f64>,
    pub yaw: f64,
    /// Over the ground.
    pub velocity: Vector2<f64>,
    /// The one to keep.
    pub speed: f64,
}

impl<'a> CraftGuidance<'a> {
    pub fn new(craft: &'a Craft, motion: &Motion, speed: f64) -> Self {
        let (envelope, velocity) = (craft.envelope(), motion.velocity_in_world().xy());
        Self { envelope, point: motion.point(), yaw: motion.yaw(), velocity, speed: envelope.speed(speed) }
    }

    pub fn turn_radius(&self) -> f64 {
        self.envelope.turn_radius(self.speed)
    }

    /// In 1/s. A craft with fins or wings answers more slowly.
    fn closing(&self) -> f64 {
        if self.envelope.hovers() { CLOSING } else { CLOSING / 5.0 }
    }

    pub fn climb_to(&self, height: f64) -> f64 {
        self.closing() * (height - self.point.z)
    }

    /// Over rising ground it climbs early, and over unknown ground it keeps its height.
    pub fn climb_to_level(&self, level: TargetHeight, world: &World) -> f64 {
        let ground = |share: f64| {
            Some(world.ground.at(self.point.xy() + self.velocity * share / self.closing())?.height)
        };
        match level {
            TargetHeight::Height(height) => self.climb_to(height),
            TargetHeight::AboveGround(gap) => {
                ground(1.0).or(ground(0.0)).map_or(0.0, |ground| self.climb_to(ground + gap))
            }
        }
    }

    /// With its nose along the line; at the line's point, if it hovers.
    pub fn holding(&self, line: &GuidanceLine, climb: f64) -> Twist {
        match self.envelope.hovers() {
            true => self.moving(self.towards(line.point.xy()), climb, line.direction),
            false => {
                Twist { climb, ..Twist::level(self.speed, self.closing() * self.turn_to(line.direction)) }
            }
        }
    }

    /// Tightly, since it is narrow.
    pub fn along_runway(&self, runway: &GuidanceLine, climb: f64) -> Twist {
        let ahead = (4.0 * self.velocity.norm()).max(0.1 * self.turn_radius());
        self.pursuing(runway.at(runway.sees(self.point.xy()).x + ahead), climb)
    }

    /// `None` once it is at the end.
    pub fn along_route(&self, route: &Route, approved: &RouteProgress, reach: f64) -> Option<Twist> {
        /// In metres.
        const ARRIVED: f64 = 0.1;
        /// On a steeper slope, a craft that hovers tells by its height how far along it is.
        const STEEP: f64 = 2.0;
        let next = approved.reached().min(route.waypoints().len() - 1);
        let (to, from) = (
            route.point(next)?,
            next.checked_sub(1).and_then(|last| route.point(last)).unwrap_or(self.point),
        );
        let is_there = if self.envelope.hovers() {
            (to - self.point).norm() < ARRIVED
        } else {
            approved.has_passed_end()
        };
        if approved.is_complete() && is_there {
            return None;
        }
        let length = (to - from).xy().norm().max(1e-6);
        let (leg, slope) =
            (GuidanceLine { point: from, direction: (to - from).xy() / length }, (to.z - from.z) / length);
        let along = leg.sees(self.point.xy()).x;
        let (height, to_go) = (from.z + slope * along.clamp(0.0, length), length - along);
        let rise =
            if (0.0..length).contains(&along) { slope * self.velocity.dot(&leg.direction) } else { 0.0 };
        let climb = self.climb_to(height) + rise;
        if !self.envelope.hovers() {
            let target = leg.at((along.max(0.0) + self.turn_radius()).min(length));
            return Some(if approved.is_complete() || self.is_too_near(to.xy(), reach) {
                Twist { climb, ..Twist::level(self.speed, 0.0) }
            } else {
                self.pursuing(target, climb)
            });
        }
        if slope.abs() > STEEP {
            let most = 0.8 * self.envelope.climb_rate(0.0);
            let climb = self.climb_to(to.z).clamp(-most, most);
            let abreast = leg.at(((self.point.z - from.z) / slope).clamp(0.0, length));
            return Some(self.moving(
                leg.direction * climb / slope + self.towards(abreast),
                climb,
                leg.direction,
            ));
        }
        let bend = route.point(next + 1).map(|after| ((after - to).xy().normalize() - leg.direction).norm());
        let at_corner = bend
            .map_or(0.0, |bend| (self.envelope.acceleration * reach / bend.max(1e-6)).sqrt() * PLANNED_SHARE);
        let steep = 0.8 * self.envelope.climb_rate(0.0) / slope.abs();
        let lagging = (1.5 - (height - self.point.z).abs() / reach.max(1.0)).clamp(0.0, 1.0);
        let pace =
            self.speed.min(steep).min(at_corner + self.stopping_speed(to_go - at_corner / CLOSING).max(0.0))
                * lagging;
        let velocity = match to_go > 0.0 {
            true => leg.direction * pace + self.towards(leg.at(along)),
            false => self.towards(to.xy()),
        };
        Some(self.moving(velocity, climb, leg.direction))
    }

    /// Round and round a route that ends where it starts.
    pub fn round(&self, ring: &Route, height: f64) -> Twist {
        let (station, radius) =
            (ring.nearest_station(self.point.xy(), 0.0, ring.length()), ring.length() / TAU);
        let ahead = |distance: f64| ring.point_at((station + distance) % ring.length());
        if !self.envelope.hovers() {
            return self.pursuing(ahead((0.7 * self.turn_radius()).min(radius)), self.climb_to(height));
        }
        let pace = self.speed.min((PLANNED_SHARE * self.envelope.acceleration * radius).sqrt());
        let onward = (ahead((pace / CLOSING).min(radius)) - ahead(0.0)).normalize();
        self.moving(
            (onward * pace + self.towards(ahead(0.0))).cap_magnitude(self.speed),
            self.climb_to(height),
            onward,
        )
    }

    /// On the arc that meets a point, or hard round if that is behind it.
    pub fn pursuing(&self, target: Point2<f64>, climb: f64) -> Twist {
        let (offset, (track, pace)) = (target - self.point.xy(), self.track());
        let bearing = libm::atan2(track.perp(&offset), track.dot(&offset)).clamp(-FRAC_PI_2, FRAC_PI_2);
        let curvature = 2.0 * libm::sin(bearing) / offset.norm().min(1.5 * self.turn_radius()).max(1e-3);
        Twist { climb, ..Twist::level(self.speed, curvature * pace) }
    }

    /// The direction and the speed of its way over the ground. At a crawl, that is the way that it points.
    fn track(&self) -> (Vector2<f64>, f64) {
        let nose = Rotation2::new(self.yaw) * Vector2::x();
        (self.velocity.try_normalize(0.2 * self.envelope.slowest).unwrap_or(nose), self.velocity.norm())
    }

    /// Whether a point is so far inside its turning circle that it must first stand off.
    fn is_too_near(&self, point: Point2<f64>, reach: f64) -> bool {
        let seen = GuidanceLine { point: self.point, direction: self.track().0 }.sees(point);
        Vector2::new(seen.x, seen.y.abs() - self.turn_radius()).norm() < self.turn_radius() - reach / 2.0
    }

    /// The velocity with which one that hovers comes to rest at a point.
    pub fn towards(&self, point: Point2<f64>) -> Vector2<f64> {
        let offset = point - self.point.xy();
        (offset * CLOSING).cap_magnitude(self.stopping_speed(offset.norm()).min(self.speed))
    }

    fn stopping_speed(&self, distance: f64) -> f64 {
        (CLOSING * distance).min((2.0 * PLANNED_SHARE * self.envelope.acceleration * distance.abs()).sqrt())
    }

    pub fn moving(&self, velocity: Vector2<f64>, climb: f64, facing: Vector2<f64>) -> Twist {
        let own = Rotation2::new(-self.yaw) * velocity;
        Twist { sideways: own.y, climb, ..Twist::level(own.x, CLOSING * self.turn_to(facing)) }
    }

    pub fn turn_to(&self, direction: Vector2<f64>) -> f64 {
        (libm::atan2(direction.y, direction.x) - self.yaw + PI).rem_euclid(TAU) - PI
    }
}
