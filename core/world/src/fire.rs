//! A wildfire on even fuel, which the wind drives.

use std::f64::consts::TAU;

use nalgebra::{Point2, Rotation2, Vector2};

const SPOKES: usize = 72;

/// The ground that has burnt. In a steady wind it is an ellipse, with the place of ignition at its rear focus.
#[derive(Clone, Debug, PartialEq)]
pub struct Fire {
    /// Where it was lit.
    pub origin: Point2<f64>,
    calm_speed: f64,
    /// From the origin to the front, anticlockwise from east.
    reach: [f64; SPOKES],
}

impl Fire {
    /// A round one, whose front advances at `calm_speed` when there is no wind.
    pub fn new(origin: Point2<f64>, radius: f64, calm_speed: f64) -> Self {
        Self { origin, calm_speed, reach: [radius; SPOKES] }
    }

    /// Lets it burn for `duration`.
    pub fn spread(&mut self, wind: Vector2<f64>, duration: f64) {
        /// A forest fire's head runs at about this share of the wind's speed (Cruz and Alexander, 2019).
        const HEAD_SHARE: f64 = 0.1;
        /// Length over breadth grows by this much for each m/s of wind, as in BEHAVE (Andrews, 1986).
        const ELONGATION: f64 = 0.25 / 0.44704;
        let slenderness = 1.0 + ELONGATION * wind.norm();
        let eccentricity = (1.0 - slenderness.powi(-2)).sqrt();
        let head = self.calm_speed + HEAD_SHARE * wind.norm();
        let downwind = wind.try_normalize(0.0).unwrap_or_default();
        for (spoke, reach) in self.reach.iter_mut().enumerate() {
            let along = direction(spoke).dot(&downwind);
            *reach += duration * head * (1.0 - eccentricity) / (1.0 - eccentricity * along);
        }
    }

    /// Points all round its front, anticlockwise.
    pub fn front(&self) -> impl Iterator<Item = Point2<f64>> {
        self.reach.iter().enumerate().map(|(spoke, reach)| self.origin + direction(spoke) * *reach)
    }
}

fn direction(spoke: usize) -> Vector2<f64> {
    Rotation2::new(TAU * spoke as f64 / SPOKES as f64) * Vector2::x()
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn it_is_a_circle_in_a_calm_and_an_ellipse_down_the_wind() {
        let burnt = |wind| {
            let mut fire = Fire::new(Point2::origin(), 0.0, 0.1);
            fire.spread(Vector2::y() * wind, 1000.0);
            fire.front().collect::<Vec<_>>()
        };
        burnt(0.0).iter().for_each(|point| assert_relative_eq!(point.coords.norm(), 100.0, epsilon = 1e-9));
        // In 4 mph, it is twice as long as it is broad.
        let front = burnt(4.0 * 0.44704);
        let (head, back) = (front[18].y, front[54].y);
        assert_relative_eq!(head, 100.0 + 400.0 * 0.44704, epsilon = 1e-9);
        let breadth = 2.0 * front.iter().map(|point| point.x).fold(0.0, f64::max);
        assert_relative_eq!((head - back) / breadth, 2.0, max_relative = 0.005);
    }
}
