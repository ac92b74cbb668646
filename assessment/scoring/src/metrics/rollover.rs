//! How near a ground vehicle came to rolling over.

use std::collections::VecDeque;

use nalgebra::Vector3;
use record::{EndReason, Event};
use world::{GRAVITY, Medium, Motion, Tick};

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult, RunningMinimum};
use crate::{MetricCategory, MetricValue};

/// The sideways load is averaged over this time. A shorter jolt, as from a stone, does not tip a vehicle.
const WINDOW: Tick = Tick(Tick::PER_SECOND / 5);

pub(super) const ROLLOVER_MARGIN_MIN: SimpleMetric = SimpleMetric {
    name: "rollover_margin_min",
    category: MetricCategory::Safety,
    scale: MetricScale::PERCENT,
    requires: MetricPrerequisite::GroundVehicle,
    by_default: DefaultCriterion::LeftOut,
    meter: |_| Box::new(RolloverMarginMeter::default()),
};

/// What slope and lateral acceleration leave of the sideways load that would tip a rigid vehicle, in per cent.
#[derive(Default)]
struct RolloverMarginMeter {
    load: LateralLoad,
    least: RunningMinimum,
}

impl Meter for RolloverMarginMeter {
    fn sample(&mut self, context: &MeterContext) {
        if context.medium() != Medium::Ground {
            return;
        }
        if let Some(load) = self.load.take(context.situation.tick, context.vehicle().motion) {
            let stability = context.situation.manifest.tasks[context.index].stability;
            self.least.offer(100.0 * (1.0 - load / stability).max(0.0), context.time_and_place());
        }
    }

    fn event(&mut self, context: &MeterContext, event: &Event) {
        if context.is_counted && *event == (Event::Rollover { vehicle: context.index }) {
            self.least.offer(0.0, context.time_and_place());
        }
    }

    fn result(&self, context: &MeterContext, _ending: &EndReason) -> MeterResult {
        let Some((margin, moment)) = self.least.0 else {
            return MeterResult::unmeasured("had no state that this is measured on");
        };
        let words = format!("had a margin of {} % against rolling over", context.shown(margin, 0));
        MeterResult::new(MetricValue::Amount(margin), words).at(moment)
    }
}

/// The latest samples of a vehicle's motion, which span [`WINDOW`].
#[derive(Default)]
struct LateralLoad(VecDeque<(Tick, Motion)>);

impl LateralLoad {
    /// The sideways load over the weight on the wheels; `None` until there are enough samples.
    ///
    /// It comes from the change of velocity. Speed times yaw rate is that only while the tyres do not slide.
    fn take(&mut self, now: Tick, motion: Motion) -> Option<f64> {
        let samples = &mut self.0;
        samples.push_back((now, motion));
        while samples.get(1).is_some_and(|(tick, _)| *tick + WINDOW <= now) {
            samples.pop_front();
        }
        samples.front().filter(|(tick, _)| *tick + WINDOW <= now)?;
        let (mut sideways, mut downward) = (0.0, 0.0);
        for ((start, before), (end, after)) in samples.iter().zip(samples.iter().skip(1)) {
            let weight = Vector3::z() * GRAVITY * Tick(end.0 - start.0).seconds();
            let change = after.velocity_in_world() - before.velocity_in_world();
            for rotation in [before, after].map(|motion| motion.world_from_body.rotation) {
                sideways += rotation.inverse_transform_vector(&(change + weight)).y;
                downward += rotation.inverse_transform_vector(&weight).z;
            }
        }
        Some(if downward > 0.0 { f64::abs(sideways) / downward } else { f64::INFINITY })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use nalgebra::Isometry3;

    use super::*;

    /// The greatest in 2 s, for a rotation and a velocity in the world at each time.
    fn greatest_load(state: impl Fn(f64) -> [Vector3<f64>; 2]) -> f64 {
        let mut load = LateralLoad::default();
        let loads = (0..100).map(|sample| Tick(4 * sample)).filter_map(|tick| {
            let [rotation, velocity] = state(tick.seconds());
            let world_from_body = Isometry3::rotation(rotation);
            let motion = Motion {
                world_from_body,
                velocity: world_from_body.inverse_transform_vector(&velocity),
                angular_velocity: state(tick.seconds() + 1.0)[0] - rotation,
            };
            load.take(tick, motion)
        });
        loads.reduce(f64::max).unwrap()
    }

    #[test]
    fn a_steady_turn_gives_speed_times_yaw_rate_and_a_side_slope_its_tangent() {
        let turn = |time: f64| {
            let yaw = 0.5 * time;
            [Vector3::z() * yaw, Vector3::new(libm::cos(yaw), libm::sin(yaw), 0.0) * 8.0]
        };
        assert_abs_diff_eq!(greatest_load(turn), 4.0 / GRAVITY, epsilon = 1e-4);
        let parked = |_| [Vector3::x() * 0.3, Vector3::zeros()];
        assert_abs_diff_eq!(greatest_load(parked), libm::tan(0.3), epsilon = 1e-9);
    }

    #[test]
    fn a_spin_on_ice_has_no_load_and_a_broadside_skid_has_that_of_its_friction() {
        let spin = |time: f64| [Vector3::z() * 1.5 * time, Vector3::x() * 15.0];
        assert_abs_diff_eq!(greatest_load(spin), 0.0, epsilon = 1e-9);
        let skid = |time: f64| [Vector3::zeros(), Vector3::y() * (15.0 - 0.7 * GRAVITY * time)];
        assert_abs_diff_eq!(greatest_load(skid), 0.7, epsilon = 1e-9);
    }
}
