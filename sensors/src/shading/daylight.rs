//! The light of sun and sky, for the time and the weather. Sunshine is about 1; night is far brighter than it really is.

use nalgebra::Vector3;
use world::World;
use world::objects::Colour;

/// The light that cameras see by.
#[derive(Clone, Copy)]
pub struct Daylight {
    /// Of unit length.
    pub towards_sun: Vector3<f32>,
    /// On a face square to it.
    pub sun: Colour,
    /// On a level face.
    pub sky: Colour,
    /// The colour of the sky there, and so of fog.
    pub horizon: Colour,
    /// That of the sky overhead.
    pub zenith: Colour,
    /// That of clouds.
    pub cloud: Colour,
    /// From 0 to 1.
    pub overcast: f32,
    /// From 0 by day to 1 at night.
    pub darkness: f32,
    /// Per metre.
    pub extinction: f32,
}

impl Daylight {
    /// As it is now in a world.
    pub fn new(world: &World) -> Self {
        let (towards_sun, weather) = (world.sun().cast::<f32>(), &world.environment);
        let between = |value: f32, low: f32, high: f32| ((value - low) / (high - low)).clamp(0.0, 1.0);
        let overcast = (if weather.snowfall > 0.0 { 1.0 } else { weather.wetness() as f32 })
            .max(1.0 - between(weather.visibility as f32, 600.0, 6000.0));
        // From the end of civil twilight, at -6 degrees, to full day.
        let day = between(towards_sun.z, -0.105, 0.25).powi(3);
        let warmth = 1.0 - between(towards_sun.z, 0.0, 0.35);
        let blend = |noon: [f32; 3], sunset: [f32; 3], grey: [f32; 3], night: [f32; 3]| {
            Colour::from(noon).lerp(&sunset.into(), warmth).lerp(&grey.into(), overcast) * day
                + Colour::from(night)
        };
        let sun = Colour::new(1.25, 1.17, 1.02).lerp(&Colour::new(0.75, 0.36, 0.14), warmth);
        Self {
            towards_sun,
            sun: sun * between(towards_sun.z, -0.005, 0.15) * (1.0 - overcast),
            sky: blend([0.36, 0.41, 0.52], [0.62, 0.6, 0.74], [0.62, 0.63, 0.66], [0.003, 0.004, 0.008]),
            horizon: blend([0.62, 0.74, 0.9], [1.2, 0.75, 0.5], [0.52, 0.54, 0.57], [0.001, 0.0014, 0.003]),
            zenith: blend([0.12, 0.28, 0.72], [0.2, 0.3, 0.62], [0.5, 0.52, 0.56], [0.0002, 0.0003, 0.001]),
            cloud: blend([1.0, 1.0, 1.0], [1.2, 0.7, 0.6], [0.4, 0.42, 0.45], [0.0008, 0.001, 0.0018]),
            overcast,
            darkness: 1.0 - between(towards_sun.z, -0.05, 0.06),
            extinction: weather.extinction() as f32,
        }
    }

    /// How bright white ground is.
    pub(crate) fn on_ground(&self) -> f32 {
        (self.sun * self.towards_sun.z.max(0.35) + self.sky).y
    }

    /// What a camera would set to see the ground well, as far as its gain goes.
    pub fn automatic_exposure(&self) -> f32 {
        const HIGHEST: f32 = 10.0;
        // Under cloud the sky is as bright as ever, and must not burn out.
        ((1.2 - 0.4 * self.overcast) / self.on_ground()).clamp(0.85, HIGHEST)
    }
}
