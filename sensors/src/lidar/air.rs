//! What fog, rain and snow do to a pulse.

use rand::RngExt;
use world::Environment;
use world::random::RandomStream;

/// Droplets are heard up to this range, in metres.
pub const DROPLET_RANGE: f32 = 10.0;
/// The intensity of their echoes.
pub const DROPLET_INTENSITY: f32 = 1.0;

/// The air between a LiDAR and what it measures.
#[derive(Clone, Copy)]
pub(super) struct Attenuation {
    /// Per metre, beyond that of clear air.
    extinction: f32,
    /// Per metre: the chance of an echo from a raindrop or a snowflake.
    particle_rate: f32,
    /// The chance that the echo of the fog itself is heard.
    fog_chance: f32,
}

impl Attenuation {
    pub fn of(weather: &Environment) -> Self {
        /// At this visibility, in metres, fog echoes as strongly as the weakest target that a unit of 120 m hears. It
        /// follows from the model and the constants of Hahner et al. (2021), "Fog simulation on real LiDAR point clouds".
        const FOG_AT_THRESHOLD: f64 = 8.0;
        /// Of the pulses that meet a drop, and a flake. They are estimates.
        const SHARES_HEARD: [f32; 2] = [0.05, 0.5];
        let without_snow = Environment { snowfall: 0.0, ..*weather };
        let dry = Environment { rain: 0.0, ..without_snow };
        let clear = Environment { visibility: Environment::CLEAR, ..dry };
        Self {
            extinction: (weather.extinction() - clear.extinction()).max(0.0) as f32,
            particle_rate: SHARES_HEARD[0] * (without_snow.extinction() - dry.extinction()) as f32
                + SHARES_HEARD[1] * (weather.extinction() - without_snow.extinction()) as f32,
            // The power from many droplets is distributed exponentially, and its mean goes with 1 / visibility.
            fog_chance: libm::exp(-weather.visibility / FOG_AT_THRESHOLD) as f32,
        }
    }

    pub fn is_clear(&self) -> bool {
        self.extinction == 0.0
    }

    /// What is left of an echo's intensity after both ways; `None` if that is too little to hear.
    ///
    /// In clear air, the unit just hears a 10 % target at its `furthest` range.
    pub fn attenuated(&self, intensity: f32, range: f32, furthest: f32) -> Option<f32> {
        let passed = libm::expf(-2.0 * self.extinction * range);
        let needed = (range / furthest).powi(2) * (10.0 / intensity).min(1.0);
        (passed >= needed).then_some(intensity * passed)
    }

    /// The range of a drop or a flake that is taken for a surface, if a pulse meets one.
    pub fn raindrop(&self, random: &mut RandomStream) -> Option<f32> {
        let draw = (self.particle_rate > 0.0).then(|| random.random::<f32>())?;
        Some(-libm::logf(1.0 - draw) / self.particle_rate).filter(|it| *it < DROPLET_RANGE)
    }

    /// The range at which the fog is heard, if it is. Its echo falls with the square of the range.
    pub fn fog(&self, random: &mut RandomStream) -> Option<f32> {
        /// In metres. From here on, the receiver has the whole beam in view.
        const NEAREST: f32 = 1.0;
        let is_heard = self.fog_chance > 0.0 && random.random::<f32>() < self.fog_chance;
        is_heard.then(|| random.random_range(DROPLET_RANGE.recip()..NEAREST.recip()).recip())
    }
}
