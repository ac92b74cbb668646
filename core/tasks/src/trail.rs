//! The track that a vehicle has left, along which others keep formation.

use std::collections::VecDeque;

use nalgebra::{Point2, Rotation2, Vector2};
use world::Motion;

/// In metres: between the points that are kept, and how much is kept.
const SPACING: f64 = 0.5;
const LENGTH: f64 = 600.0;
/// The direction of the trail is that of the chord to this far on each side, in metres.
const HALF_CHORD: f64 = 2.0;

/// A station is a distance driven forwards. Beyond its ends, the trail runs straight on.
#[derive(Clone, Debug)]
pub struct Trail {
    /// Evenly spaced.
    points: VecDeque<Point2<f64>>,
    forgotten: usize,
    position: Point2<f64>,
    first_heading: Vector2<f64>,
    heading: Vector2<f64>,
}

impl Trail {
    /// That of a vehicle that has yet to move.
    pub fn new(motion: &Motion) -> Self {
        let (position, heading) = (motion.position(), Rotation2::new(motion.yaw()) * Vector2::x());
        Self { points: [position].into(), forgotten: 0, position, first_heading: heading, heading }
    }

    /// Follows the vehicle to where it is now. Backing up leaves no trail.
    pub fn extend(&mut self, motion: &Motion) {
        (self.position, self.heading) = (motion.position(), Rotation2::new(motion.yaw()) * Vector2::x());
        while (self.position - self.last()).norm() >= SPACING && motion.velocity.x >= 0.0 {
            self.points.push_back(self.last() + (self.position - self.last()).normalize() * SPACING);
            if self.points.len() as f64 * SPACING > LENGTH {
                self.points.pop_front();
                self.first_heading = (self.points[1] - self.points[0]) / SPACING;
                self.forgotten += 1;
            }
        }
    }

    fn last(&self) -> Point2<f64> {
        self.points[self.points.len() - 1]
    }

    /// The station of the vehicle.
    pub fn head(&self) -> f64 {
        (self.forgotten + self.points.len() - 1) as f64 * SPACING
            + (self.position - self.last()).dot(&self.heading)
    }

    /// The point at a station.
    pub fn point_at(&self, station: f64) -> Point2<f64> {
        let index = station / SPACING - self.forgotten as f64;
        match (self.points.get(index as usize), self.points.get(index as usize + 1)) {
            _ if index < 0.0 => self.points[0] + self.first_heading * index * SPACING,
            (Some(before), Some(after)) => before + (after - before) * index.fract(),
            _ => self.position + self.heading * (station - self.head()),
        }
    }

    /// The unit direction of travel at a station.
    pub fn direction_at(&self, station: f64) -> Vector2<f64> {
        let chord = self.point_at(station + HALF_CHORD) - self.point_at(station - HALF_CHORD);
        chord.try_normalize(1e-9).unwrap_or(self.heading)
    }

    /// The point so far to the left of a station.
    pub fn beside(&self, station: f64, left: f64) -> Point2<f64> {
        let direction = self.direction_at(station);
        self.point_at(station) + Vector2::new(-direction.y, direction.x) * left
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{Isometry3, Vector3};

    use super::*;

    #[test]
    fn a_slot_behind_and_inside_a_circle_is_on_the_smaller_circle_however_long_the_drive() {
        let at = |angle: f64| Motion {
            world_from_body: Isometry3::new(
                Vector3::new(50.0 * libm::sin(angle), -50.0 * libm::cos(angle), 0.0),
                Vector3::z() * angle,
            ),
            ..Motion::default()
        };
        let mut trail = Trail::new(&at(0.0));
        assert!((trail.beside(-10.0, 2.0) - Point2::new(-10.0, -48.0)).norm() < 1e-9);
        (0..=20_000).for_each(|step| trail.extend(&at(f64::from(step) * 0.002)));
        assert!((trail.head() - 2000.0).abs() < 0.1 && trail.points.len() <= 1200);
        assert!((trail.beside(trail.head() - 25.0, 5.0) - at(39.5).position() * 0.9).norm() < 0.02);
    }
}
