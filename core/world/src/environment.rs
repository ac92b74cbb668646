//! Time and weather, the same all over the site.

use crate::{FluidFlow, GeoPoint};

/// One millimetre an hour, in m/s.
const MM_PER_HOUR: f64 = 1e-3 / 3600.0;

/// The present conditions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Environment {
    /// Seconds since 1970 began, in UTC.
    pub unix_time: f64,
    /// The distance at which the air, without rain, leaves 5 % of an object's contrast.
    pub visibility: f64,
    /// The depth that falls in a second.
    pub rain: f64,
    /// The same for snow, as melted water.
    pub snowfall: f64,
    /// The depth of all the rain that has fallen on the soil.
    pub soaked_rain: f64,
    /// How much dust vehicles raise: 0 for none, and 1 for a usual dry day.
    pub dust: f64,
    /// From 0, dried out, to 1, green.
    pub vegetation_health: f64,
    /// How the air moves. Ground vehicles do not feel it.
    pub wind: FluidFlow,
    /// How the sea does.
    pub current: FluidFlow,
    /// The z of the sea's surface, if there is a sea.
    pub sea_level: Option<f64>,
}

impl Environment {
    /// The visibility of a clear day, in metres. Air this clear has no effect on a LiDAR.
    pub const CLEAR: f64 = 20e3;

    /// A clear morning.
    pub fn fair(place: GeoPoint) -> Self {
        let unix_time = Self::at_solar_time(10.0 * 3600.0, place);
        let (wind, current, sea_level) = Default::default();
        Self {
            unix_time,
            visibility: Self::CLEAR,
            rain: 0.0,
            snowfall: 0.0,
            soaked_rain: 0.0,
            dust: 0.0,
            vegetation_health: 1.0,
            wind,
            current,
            sea_level,
        }
    }

    /// The instant, so many seconds after local midnight by the sun, on the day of the March equinox of 2025.
    pub fn at_solar_time(seconds: f64, place: GeoPoint) -> f64 {
        const EQUINOX_DAY: f64 = 1_742_428_800.0;
        /// On that day, the true sun runs this many seconds behind the mean one.
        const SUN_IS_LATE_BY: f64 = 445.0;
        EQUINOX_DAY + SUN_IS_LATE_BY + seconds - place.lon / 360.0 * 86_400.0
    }

    /// How wet surfaces are, from 0 to 1. They are soaked from 2.5 mm/h, where light rain ends, and dry at once.
    #[inline]
    pub fn wetness(&self) -> f64 {
        (self.rain / (2.5 * MM_PER_HOUR)).min(1.0)
    }

    /// The visibility, with rain and snow.
    pub fn sight(&self) -> f64 {
        -libm::log(0.05) / self.extinction()
    }

    /// The share of light that fog, rain and snow scatter out of a beam, per metre.
    pub fn extinction(&self) -> f64 {
        // Koschmieder's law, and Carbonneau's 1.076 R^0.67 dB/km for rain of R mm/h (ITU-R P.1814).
        // Dry snow takes 5.54 S^1.38 dB/km at 850 nm (ITU-R P.1817).
        let decibels_per_metre = 1.076e-3 * libm::pow(self.rain / MM_PER_HOUR, 0.67)
            + 5.54e-3 * libm::pow(self.snowfall / MM_PER_HOUR, 1.38);
        -libm::log(0.05) / self.visibility + decibels_per_metre * std::f64::consts::LN_10 / 10.0
    }
}
