//! The air and the sea.

use nalgebra::{Vector2, Vector3};
use serde::{Deserialize, Serialize};

use crate::random::SmoothNoise;
use crate::{GRAVITY, World};

/// In kg/m³: that of the open sea near its surface.
pub const SEA_WATER_DENSITY: f64 = 1025.0;

/// What carries a vehicle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Medium {
    #[default]
    Ground,
    Air,
    Water,
}

/// A wind or a current, the same all over the site.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FluidFlow {
    /// Towards the east and the north.
    pub mean: Vector2<f64>,
    /// The most by which either of those differs from its mean.
    pub gusts: f64,
    /// What the gusts come from.
    pub seed: u32,
}

impl FluidFlow {
    /// At an instant, in seconds.
    pub fn velocity(&self, time: f64) -> Vector3<f64> {
        /// The seconds from one lull to the next gust, and the share of the gusts that is so slow.
        const SCALES: [(f64, f64); 2] = [(6.0, 0.7), (1.3, 0.3)];
        /// The ground and the surface damp motion across them.
        const SHARES: [f64; 3] = [1.0, 1.0, 0.3];
        let gust = |axis: usize| {
            let of_scale =
                |(time_scale, share)| share * SmoothNoise(self.seed).at(time / time_scale, axis as f64);
            SHARES[axis] * SCALES.map(of_scale).iter().sum::<f64>()
        };
        self.mean.push(0.0) + Vector3::from_fn(|axis, _| gust(axis)) * self.gusts
    }
}

/// The state of still air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Air {
    /// In kelvins.
    pub temperature: f64,
    /// In pascals.
    pub pressure: f64,
    /// In kg/m³.
    pub density: f64,
}

impl Air {
    /// The International Standard Atmosphere's at sea level.
    pub const SEA_LEVEL: Self = Self { temperature: 288.15, pressure: 101_325.0, density: 1.225 };

    /// That atmosphere at an elevation, up to 20 km (ISO 2533).
    pub fn standard(elevation: f64) -> Self {
        const GAS_CONSTANT: f64 = 287.052_87;
        const LAPSE_RATE: f64 = 0.0065;
        const TROPOPAUSE: f64 = 11_000.0;
        let temperature = Self::SEA_LEVEL.temperature - LAPSE_RATE * elevation.min(TROPOPAUSE);
        let below = libm::log(temperature / Self::SEA_LEVEL.temperature) / LAPSE_RATE;
        let above = (elevation - TROPOPAUSE).max(0.0) / temperature;
        let pressure = Self::SEA_LEVEL.pressure * libm::exp((below - above) * GRAVITY / GAS_CONSTANT);
        Self { temperature, pressure, density: pressure / (GAS_CONSTANT * temperature) }
    }
}

impl World {
    /// The air at a z.
    pub fn air_at(&self, height: f64) -> Air {
        Air::standard(self.frame.elevation_m + height)
    }

    /// How far a z is below the sea; negative above it, and infinitely so with no sea.
    pub fn depth_at(&self, height: f64) -> f64 {
        self.environment.sea_level.unwrap_or(f64::NEG_INFINITY) - height
    }

    /// That of the air, and of any water above a z.
    pub fn pressure_at(&self, height: f64) -> f64 {
        let depth = self.depth_at(height).max(0.0);
        self.air_at(height + depth).pressure + SEA_WATER_DENSITY * GRAVITY * depth
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn the_atmosphere_is_that_of_the_standards_table() {
        for (elevation, pressure, density) in
            [(0.0, 101_325.0, 1.225), (3000.0, 70_108.5, 0.909_12), (15_000.0, 12_044.6, 0.193_67)]
        {
            assert_relative_eq!(Air::standard(elevation).pressure, pressure, max_relative = 1e-4);
            assert_relative_eq!(Air::standard(elevation).density, density, max_relative = 1e-4);
        }
    }

    #[test]
    fn gusts_keep_within_their_size_about_the_mean() {
        let wind = FluidFlow { mean: Vector2::new(5.0, -2.0), gusts: 3.0, seed: 7 };
        let gusts: Vec<_> =
            (0..20_000).map(|time| wind.velocity(1.7e9 + f64::from(time)).xy() - wind.mean).collect();
        let strongest = gusts.iter().map(|gust| gust.amax()).fold(0.0, f64::max);
        assert!((2.5..=3.0).contains(&strongest));
        assert!((gusts.iter().sum::<Vector2<f64>>() / 20_000.0).norm() < 0.1);
    }
}
