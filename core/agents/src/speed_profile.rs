//! How fast to go at each point of a route, so as to take its curves and keep to its limits.

use std::f64::consts::{PI, TAU};

use world::{Route, Zone};

/// It is down to a zone's limit so many metres early, since its speed lags.
const ZONE_LEAD: usize = 4;
/// The most sideways acceleration and braking that the plan asks for, in m/s²: gentle enough for loose ground.
const CORNERING: f64 = 1.8;
const BRAKING: f64 = 1.2;
/// The length, in metres, over which a corner of the route is taken to be rounded.
const CORNER_LENGTH: f64 = 6.0;
/// The speed for the tightest turn, in m/s.
pub(crate) const CRAWL: f64 = 1.5;

/// The highest safe speed at every metre of a route.
#[derive(Clone, Debug)]
pub(crate) struct SpeedProfile(Vec<f64>);

impl SpeedProfile {
    pub fn new(route: &Route, zones: &[&Zone]) -> Self {
        let in_curve = |metre: usize| {
            let [before, here, after] =
                [-1.0, 0.0, 1.0].map(|side| route.point_at(metre as f64 + side * CORNER_LENGTH));
            let (arriving, leaving) = (here - before, after - here);
            let turn = (libm::atan2(leaving.y, leaving.x) - libm::atan2(arriving.y, arriving.x) + PI)
                .rem_euclid(TAU)
                - PI;
            (CORNERING * CORNER_LENGTH / turn.abs()).sqrt().max(CRAWL)
        };
        let allowed = |metre: usize| {
            let limit = |from: usize| {
                Zone::speed_limit_on(
                    zones.iter().copied(),
                    [from, from + 1].map(|metre| route.point_at(metre as f64)),
                )
            };
            (metre..=metre + ZONE_LEAD).map(limit).fold(in_curve(metre), f64::min)
        };
        let mut speeds: Vec<f64> = (0..=route.length() as usize).map(allowed).collect();
        for metre in (1..speeds.len()).rev() {
            speeds[metre - 1] = speeds[metre - 1].min(stopping_speed(speeds[metre], 1.0));
        }
        Self(speeds)
    }

    pub fn at(&self, station: f64) -> f64 {
        self.0[(station as usize).min(self.0.len() - 1)]
    }
}

/// The speed from which it can slow to `final_speed` within `distance`.
pub(crate) fn stopping_speed(final_speed: f64, distance: f64) -> f64 {
    (final_speed * final_speed + 2.0 * BRAKING * distance.max(0.0)).sqrt()
}

/// The speed at which it can hold a curve.
pub(crate) fn cornering_speed(curvature: f64) -> f64 {
    (CORNERING / curvature.abs()).sqrt()
}
