//! The strip of ground that a tyre rolls on, sampled.

use nalgebra::{Point2, Vector2};
use world::{Area, Ground, Tick};

use crate::spec::TyreSpec;

/// Samples to a radius, on the coarsest and on the finest ground. Both are powers of two.
const FEWEST_SAMPLES: f64 = 2.0;
const MOST_SAMPLES: f64 = 16.0;
/// The ground is read along two lines, this share of the tread's width either side of its middle.
const RAIL: f64 = 0.3;

/// The ground across the tread at one place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Station {
    pub place: Point2<f64>,
    pub height: f64,
    /// Its rise per metre to the left.
    pub slope: f64,
}

/// Stations stay put on the ground while the wheel passes, so that a step does not flicker between two of them.
#[derive(Clone, Debug, Default)]
pub(super) struct Profile {
    /// From back to front; `None` where there is no ground.
    pub stations: Vec<Option<Station>>,
    /// Whether there is no ground under the wheel itself.
    pub is_out_of_bounds: bool,
    /// The distance rolled, and the part of it for which the stations reach far enough.
    odometer: f64,
    span: [f64; 2],
    /// In seconds.
    age: f64,
}

impl Profile {
    /// Follows a wheel that has rolled `distance` in a step, to `foot`, facing the unit vector `ahead`.
    /// The ground is read again once a tick, or sooner if the wheel outruns the stations.
    pub fn follow(
        &mut self,
        spec: &TyreSpec,
        ground: &Ground,
        [foot, ahead]: [Vector2<f64>; 2],
        distance: f64,
        step: f64,
    ) {
        self.odometer += distance;
        self.age += step;
        if self.age < Tick::DURATION - step / 2.0 && (self.span[0]..self.span[1]).contains(&self.odometer) {
            return;
        }
        let (foot, radius) = (Point2::from(foot), *spec.radius);
        let spacing = ground.finest_spacing(Area::centred(foot, Vector2::repeat(2.0 * radius)));
        let mut samples = FEWEST_SAMPLES;
        while samples < MOST_SAMPLES && radius / samples > spacing {
            samples *= 2.0;
        }
        let interval = radius / samples;
        let passed = (self.odometer / interval).floor() * interval;
        (self.span, self.age) = ([passed, passed + interval], 0.0);
        self.is_out_of_bounds = ground.at(foot).is_none();

        let (rail, first) = (RAIL * *spec.width, passed - self.odometer - radius);
        let aside = Vector2::new(-ahead.y, ahead.x) * rail;
        self.stations.clear();
        self.stations.extend((0..2 * samples as u32 + 2).map(|index| {
            let place = foot + ahead * (first + f64::from(index) * interval);
            let (left, right) = (ground.at(place + aside)?.height, ground.at(place - aside)?.height);
            Some(Station { place, height: (left + right) / 2.0, slope: (left - right) * (0.5 / rail) })
        }));
    }
}
