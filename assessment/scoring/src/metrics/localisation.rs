//! How far the pose that the stack publishes is from the true one.

use std::cmp::Ordering;
use std::collections::VecDeque;

use nalgebra::{Isometry3, Vector3};
use record::{EndReason, Event, PoseEstimate};
use world::{Medium, Motion, Tick};

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult, RunningMinimum, seconds_between};
use crate::run_state::TimeAndPlace;
use crate::{MetricCategory, MetricValue};

/// No estimate that is taken is older at its arrival.
const OLDEST: Tick = Tick(31 * Tick::PER_SECOND);
/// In metres. Drift is measured over stretches of this length.
const STRETCH: f64 = 10.0;
/// A stack must not hide its error by falling silent. This is the most that it may drive without an estimate: the
/// seconds in motion, and the metres. One of the two is enough.
const LONGEST_SILENCE: [f64; 2] = [3.0, 3.0];

pub(super) const LOCALISATION_ERROR_RMS: SimpleMetric = SimpleMetric {
    name: "localisation_error_rms",
    category: MetricCategory::Deviation,
    scale: MetricScale::METRES,
    requires: MetricPrerequisite::Stack,
    by_default: DefaultCriterion::Reported,
    meter: |_| LocalisationMeter::boxed(Figure::Rms),
};

pub(super) const LOCALISATION_ERROR_MAX: SimpleMetric = SimpleMetric {
    name: "localisation_error_max",
    meter: |_| LocalisationMeter::boxed(Figure::Max),
    ..LOCALISATION_ERROR_RMS
};

pub(super) const LOCALISATION_DRIFT: SimpleMetric = SimpleMetric {
    name: "localisation_drift",
    scale: MetricScale::PERCENT,
    meter: |_| LocalisationMeter::boxed(Figure::Drift),
    ..LOCALISATION_ERROR_RMS
};

#[derive(Clone, Copy, Default)]
enum Figure {
    #[default]
    Rms,
    Max,
    Drift,
}

#[derive(Clone, Copy, Default)]
struct TrueState {
    tick: Tick,
    motion: Motion,
    /// The seconds in motion and the metres, since the first.
    driven: [f64; 2],
}

#[derive(Default)]
struct LocalisationMeter {
    figure: Figure,
    truths: VecDeque<TrueState>,
    /// At the last estimate.
    last: Option<TrueState>,
    /// For estimates in a frame of the stack's own, which the first of them lays on the truth.
    world_from_own: Option<Isometry3<f64>>,
    squares: f64,
    count: u32,
    /// Of the error's negative.
    greatest: RunningMinimum,
    /// The true and the estimated pose at the start of the present stretch, and the distance driven by then.
    stretch: Option<([Isometry3<f64>; 2], f64)>,
    /// The sums of the errors and of the lengths of the finished stretches.
    drift: [f64; 2],
    silence: Option<TimeAndPlace>,
}

impl LocalisationMeter {
    fn boxed(figure: Figure) -> Box<dyn Meter> {
        Box::new(Self { figure, ..Self::default() })
    }

    /// Where the stack fell silent, if it has been so for too long by this state.
    fn silence_until(&self, now: &TrueState) -> Option<TimeAndPlace> {
        let since = self.last.unwrap_or(TrueState { driven: [0.0; 2], ..*now });
        let is_long = (0..2).all(|part| now.driven[part] - since.driven[part] > LONGEST_SILENCE[part]);
        is_long.then(|| TimeAndPlace { tick: since.tick, position: since.motion.position() })
    }

    fn take(&mut self, estimate: &PoseEstimate, context: &MeterContext) {
        let index = self.truths.partition_point(|truth| truth.tick <= estimate.tick);
        let Some(sample) = index.checked_sub(1).map(|index| self.truths[index]) else { return };
        let order = self.last.map_or(Ordering::Greater, |last| estimate.tick.cmp(&last.tick));
        let motion = sample.motion.extrapolated(seconds_between(sample.tick, estimate.tick));
        let truth = TrueState { tick: estimate.tick, motion, ..sample };

        // Most stacks on the ground estimate no height.
        let level = |mut position: Vector3<f64>, yaw: f64| {
            position.z = if context.medium() == Medium::Ground { 0.0 } else { position.z };
            Isometry3::new(position, Vector3::z() * yaw)
        };
        let (true_pose, mut believed) =
            (level(motion.point().coords, motion.yaw()), level(estimate.position.into(), estimate.yaw));
        if !estimate.is_in_map {
            believed = *self.world_from_own.get_or_insert(true_pose * believed.inverse()) * believed;
        }
        let error = (believed.translation.vector - true_pose.translation.vector).norm();
        if order.is_ne() {
            (self.squares, self.count) = (self.squares + error * error, self.count + 1);
        }
        self.greatest.offer(-error, TimeAndPlace { tick: estimate.tick, position: motion.position() });
        // One that is no newer than the last has its error, but tells nothing of silence or drift.
        if order.is_le() {
            return;
        }
        self.silence = self.silence.or(self.silence_until(&truth));
        self.last = Some(truth);

        let now = ([true_pose, believed], truth.driven[1]);
        let (start, driven) = *self.stretch.get_or_insert(now);
        if now.1 - driven >= STRETCH {
            let [way, believed_way] =
                [0, 1].map(|which| start[which].inv_mul(&now.0[which]).translation.vector);
            self.drift = [self.drift[0] + (believed_way - way).norm(), self.drift[1] + now.1 - driven];
            self.stretch = Some(now);
        }
    }
}

impl Meter for LocalisationMeter {
    fn sample(&mut self, context: &MeterContext) {
        let (tick, vehicle) = (context.situation.tick, context.vehicle());
        let driven = self.truths.back().map_or([0.0; 2], |before| {
            let time = if vehicle.motion.is_at_rest() { 0.0 } else { seconds_between(before.tick, tick) };
            [
                before.driven[0] + time,
                before.driven[1] + (vehicle.motion.point() - vehicle.before.point()).norm(),
            ]
        });
        self.truths.push_back(TrueState { tick, motion: vehicle.motion, driven });
        self.truths.drain(..self.truths.partition_point(|truth| truth.tick + OLDEST < tick));
    }

    fn event(&mut self, context: &MeterContext, event: &Event) {
        if let Event::PoseEstimated { vehicle, estimate } = event
            && *vehicle == context.index
            && context.is_counted
        {
            self.take(estimate, context);
        }
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let Some((greatest, moment)) = self.greatest.0 else {
            let words = format!("had published no pose on `pose_estimate` when {ending},");
            return MeterResult { is_unremarkable: true, ..MeterResult::unmeasured(words) };
        };
        if let Some(silence) = self.silence.or(self.truths.back().and_then(|now| self.silence_until(now))) {
            let [time, distance] = LONGEST_SILENCE;
            let words =
                format!("drove for over {time} s and {distance} m without publishing its pose, starting");
            return MeterResult::unmeasured(words).at(silence);
        }
        let found = |value: f64, what: &str, unit: &str| {
            MeterResult::new(MetricValue::Amount(value), format!("{what} {} {unit}", context.shown(value, 2)))
        };
        match self.figure {
            Figure::Rms => {
                let error = (self.squares / f64::from(self.count)).sqrt();
                let mut found = found(error, "had a localisation error of", "m, which was at its greatest");
                found.moment = Some(moment);
                found
            }
            Figure::Max => found(greatest.abs(), "was wrong about its position by", "m").at(moment),
            Figure::Drift if self.drift[1] == 0.0 => {
                MeterResult::unmeasured(format!("had not driven {STRETCH} m when {ending},"))
            }
            Figure::Drift => {
                found(100.0 * self.drift[0] / self.drift[1], "had drifted by", "% of the distance")
            }
        }
    }
}
