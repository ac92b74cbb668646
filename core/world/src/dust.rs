//! Dust that vehicles raise from dry ground, as round puffs that grow, drift with the wind and settle.

use nalgebra::{Point3, Vector3};

use crate::World;

/// In m/s: how fast the radius of a puff grows.
const SPREADING: f64 = 0.5;
/// In seconds: the time in which all but 37 % of the dust settles.
const SETTLING_TIME: f64 = 8.0;
/// A puff with less optical depth than this is gone.
const FAINTEST: f64 = 0.004;
const MOST_PUFFS: usize = 1000;

/// A ball of dust, which thins out towards its edge.
#[derive(Clone, Copy, Debug)]
pub struct DustPuff {
    /// In the world.
    pub centre: Point3<f64>,
    /// In metres.
    pub radius: f64,
    /// The area, in m², that all its grains together take out of a beam.
    pub cross_section: f64,
}

impl DustPuff {
    /// That through its centre. At a share `s` of its radius, it is `(1 - s²)^1.5` times that.
    pub fn optical_depth(&self) -> f64 {
        2.5 * self.cross_section / (std::f64::consts::PI * self.radius * self.radius)
    }
}

impl World {
    /// Adds the dust from a `distance` that a vehicle of this mass has driven, in a puff that stands on a point.
    pub fn raise_dust(&mut self, point: Point3<f64>, radius: f64, [distance, speed, mass]: [f64; 3]) {
        /// In m² for each metre and each m/s, behind a tonne on a dirt road. It is an estimate.
        const YIELD: f64 = 0.08;
        /// So much rain, in metres, binds all dust.
        const BINDING_RAIN: f64 = 5e-4;
        let weather = &self.environment;
        let dryness = (1.0 - weather.wetness()) * (1.0 - weather.soaked_rain / BINDING_RAIN).max(0.0);
        let dustiness = weather.dust * dryness * self.cover.surface_at(point.xy()).dust;
        // The exponent of the mass is that of the EPA's AP-42, 13.2.2, for unpaved roads.
        let cross_section = YIELD * dustiness * distance * speed * libm::pow(mass / 1000.0, 0.45);
        let puff = DustPuff { centre: point + Vector3::z() * radius / 2.0, radius, cross_section };
        if puff.optical_depth() > FAINTEST {
            self.dust.drain(..(self.dust.len() + 1).saturating_sub(MOST_PUFFS));
            self.dust.push(puff);
        }
    }

    pub(crate) fn spread_dust(&mut self, seconds: f64) {
        let (wind, left) = (self.environment.wind.mean, libm::exp(-seconds / SETTLING_TIME));
        self.dust.retain_mut(|puff| {
            puff.centre += wind.push(SPREADING / 2.0) * seconds;
            puff.radius += SPREADING * seconds;
            puff.cross_section *= left;
            puff.optical_depth() > FAINTEST
        });
    }
}
