//! How rain wets soil, and how the strength of the soil follows.

use nalgebra::{Point2, Vector2};

use crate::World;
use crate::cover::{Soil, SoilMoisture};

impl SoilMoisture {
    /// That of a silty sand, for a soil that states none.
    pub const LOAM: Self = Self { usual: 0.15, saturated: 0.35, exponent: -2.955 };

    /// As a share of the usual strength, after a depth of water has soaked in.
    pub fn strength_after(&self, water: f64) -> f64 {
        /// The rain stays in 0.15 m of soil, whose dry density is 1.5 times that of water.
        const WETTED: f64 = 0.15 * 1.5;
        libm::pow(
            (self.usual + water / WETTED).min(self.saturated.max(self.usual)) / self.usual,
            self.exponent,
        )
    }
}

impl Soil {
    /// The same soil at a share of its strength. It has no name.
    pub fn at_strength(&self, share: f64) -> Self {
        Self {
            name: String::new(),
            kc: self.kc * share,
            kphi: self.kphi * share,
            cohesion: self.cohesion * share,
            friction_angle: libm::atan(libm::tan(self.friction_angle) * share.min(1.0).sqrt()),
            ..*self
        }
    }
}

impl World {
    /// The strength of a soil at a point as a share of its usual one, if rain has changed that.
    #[inline]
    pub fn soil_strength_at(&self, soil: &Soil, point: Point2<f64>) -> Option<f64> {
        let rain = self.environment.soaked_rain;
        (rain > 0.0).then(|| soil.moisture.strength_after(rain * self.share_of_rain_at(point)))
    }

    /// Water runs off what is higher than the ground round it, and gathers in what is lower.
    fn share_of_rain_at(&self, point: Point2<f64>) -> f64 {
        /// In metres: how far away that ground is, and how much lower a point is that gets twice the rain.
        const DISTANCE: f64 = 10.0;
        const DOUBLING_DEPTH: f64 = 0.25;
        let height = |offset: Vector2<f64>| self.ground.base().at(point + offset).map(|ground| ground.height);
        let Some(own) = height(Vector2::zeros()) else { return 1.0 };
        let depth = |axis: Vector2<f64>| {
            height(axis * DISTANCE)
                .zip(height(-axis * DISTANCE))
                .map_or(0.0, |(a, b)| f64::midpoint(a, b) - own)
        };
        (1.0 + f64::midpoint(depth(Vector2::x()), depth(Vector2::y())) / DOUBLING_DEPTH).clamp(0.5, 4.0)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::{GeoPoint, Ground, HeightGrid, LocalFrame, MapRectangle};

    /// FASST's rating cone index of a silty sand is exp(12.542 - 2.955 ln m): 93.7 psi at 15 %, and 12.1 at 30 %.
    #[test]
    fn strength_follows_the_rating_cone_index_up_to_saturation() {
        assert_relative_eq!(
            SoilMoisture::LOAM.strength_after(0.15 * 0.225),
            12.1 / 93.7,
            max_relative = 0.01
        );
        assert_eq!(SoilMoisture::LOAM.strength_after(1.0), SoilMoisture::LOAM.strength_after(0.1));
    }

    #[test]
    fn a_hollow_gets_more_of_the_rain_than_an_even_slope_or_a_knoll() {
        let area = MapRectangle::centred(Point2::origin(), Vector2::repeat(100.0));
        let shape = |at: Point2<f64>| {
            0.1 * at.y + 0.25 * at.x.signum() * f64::from(libm::hypot(at.x.abs() - 20.0, at.y) < 3.0)
        };
        let world = World::new(
            LocalFrame::about(GeoPoint::default()),
            Ground::new(HeightGrid::from_fn(area, 1.0, shape)),
        );
        let shares = [-20.0, 0.0, 20.0].map(|x| world.share_of_rain_at(Point2::new(x, 0.0)));
        assert_relative_eq!(&shares[..], &[2.0, 1.0, 0.5][..], max_relative = 1e-4);
    }
}
