//! Ground made from a seed.

use config::{InputError, quantity};
use nalgebra::{Point2, Rotation2, Vector2};
use rand::RngExt;
use schemars::JsonSchema;
use serde::Deserialize;
use world::random::{SmoothNoise, stream};
use world::{GeoPoint, LocalFrame, MapRectangle};

use super::{HeightSource, HeightSurface};

quantity!(Side: LENGTH, 20.0..=50e3);
quantity!(Elevation: LENGTH, -11e3..=9e3);
quantity!(Relief: LENGTH, 0.0..=3e3);
quantity!(Roughness: LENGTH, 0.0..=1.0);

/// The `generate` block of a site.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReliefSpec {
    /// East to west, and south to north.
    size: [Side; 2],
    /// The mean height above the sea.
    elevation: Option<Elevation>,
    /// The most by which hilltops stand above hollows.
    relief: Option<Relief>,
    /// From hilltop to hollow, along the ground.
    hill_size: Option<Side>,
    /// The most by which bumps of a few metres stand out.
    roughness: Option<Roughness>,
    /// The site's own, so that it is the same place in every run.
    #[serde(default)]
    seed: u64,
}

/// A sum of smooth noises, centred on the site's origin.
#[derive(Clone)]
pub(crate) struct GeneratedTerrain {
    frame: LocalFrame,
    area: MapRectangle,
    octaves: Vec<NoiseOctave>,
}

#[derive(Clone)]
struct NoiseOctave {
    noise: SmoothNoise,
    /// Each is turned, so that the noise's lattice does not show.
    turn: Rotation2<f64>,
    size: f64,
    amplitude: f64,
}

impl GeneratedTerrain {
    pub fn new(spec: &ReliefSpec, centre: GeoPoint) -> Self {
        const HILL_SHARES: [f64; 4] = [0.64, 0.24, 0.09, 0.03];
        let relief = spec.relief.map_or(0.0, |relief| *relief);
        let hill_size = spec.hill_size.map_or(200.0, |size| *size);
        let roughness = spec.roughness.map_or(0.0, |roughness| *roughness);
        let hills = HILL_SHARES
            .iter()
            .zip([1.0, 2.0, 4.0, 8.0])
            .map(|(share, finer)| (hill_size / finer, share * relief / 2.0));
        let mut random = stream(spec.seed, "relief");
        let octaves =
            hills.chain([(7.0, 0.65 * roughness), (3.0, 0.35 * roughness)]).map(|(size, amplitude)| {
                NoiseOctave {
                    noise: SmoothNoise(random.random()),
                    turn: Rotation2::new(random.random_range(0.0..std::f64::consts::TAU)),
                    size,
                    amplitude,
                }
            });
        Self {
            frame: LocalFrame {
                origin: centre,
                elevation_m: spec.elevation.map_or(0.0, |elevation| *elevation),
            },
            area: MapRectangle::centred(Point2::origin(), Vector2::from(spec.size.map(|side| *side))),
            octaves: octaves.collect(),
        }
    }
}

impl HeightSource for GeneratedTerrain {
    fn outline(&self) -> Vec<GeoPoint> {
        self.area.outline(1).map(|corner| self.frame.to_geo(corner)).collect()
    }

    fn covers(&self, point: GeoPoint) -> bool {
        self.area.contains(self.frame.to_local(point))
    }

    fn cell_size(&self, _near: GeoPoint) -> f64 {
        1.0
    }

    fn read(
        &self,
        _: &LocalFrame,
        _: MapRectangle,
        _: f64,
        _: &mut Vec<InputError>,
    ) -> Result<Box<dyn HeightSurface>, InputError> {
        Ok(Box::new(self.clone()))
    }
}

impl HeightSurface for GeneratedTerrain {
    fn elevation(&self, point: Point2<f64>) -> f64 {
        let rises = self.octaves.iter().map(|octave| {
            let at = octave.turn * point / octave.size;
            octave.amplitude * octave.noise.at(at.x, at.y)
        });
        self.frame.elevation_m + rises.sum::<f64>()
    }

    fn sharpest_crease(&self) -> f64 {
        0.0
    }
}
