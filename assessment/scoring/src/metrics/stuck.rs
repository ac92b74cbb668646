//! For how long the vehicle was stuck.

use nalgebra::Point3;
use record::EndReason;

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult, RunningMinimum};
use crate::run_state::TimeAndPlace;
use crate::{MetricCategory, MetricValue};

pub(super) const STUCK_TIME: SimpleMetric = SimpleMetric {
    name: "stuck_time",
    category: MetricCategory::Safety,
    scale: MetricScale::SECONDS,
    requires: MetricPrerequisite::Nothing,
    by_default: DefaultCriterion::LeftOut,
    meter: |_| Box::new(StuckTimeMeter::default()),
};

/// The longest that it stayed in one spot while it had somewhere to go.
#[derive(Default)]
struct StuckTimeMeter {
    since: Option<(TimeAndPlace, Point3<f64>)>,
    /// Of the time's negative.
    longest: RunningMinimum,
}

impl Meter for StuckTimeMeter {
    fn sample(&mut self, context: &MeterContext) {
        /// In metres: the size of a spot, and how far from its slot a follower has somewhere to go.
        const SPOT: f64 = 1.0;
        const ASTRAY: f64 = 10.0;
        let orders = &context.vehicle().orders;
        let off_slot = context.situation.off_slot(context.index);
        let must_move = !orders.is_waiting
            && orders.manoeuvre.is_none()
            && off_slot.map_or(orders.next_waypoint().is_some(), |off| off > ASTRAY);
        let stayed = self.since.filter(|(_, spot)| must_move && (spot - context.point()).norm() < SPOT);
        let (since, _) = *self.since.insert(stayed.unwrap_or((context.time_and_place(), context.point())));
        self.longest.offer(-context.seconds_since(since.tick), since);
    }

    fn result(&self, context: &MeterContext, _ending: &EndReason) -> MeterResult {
        let Some((time, moment)) = self.longest.0 else {
            return MeterResult::unmeasured("had no recorded state");
        };
        MeterResult::new(
            MetricValue::Amount(time.abs()),
            format!("was stuck for {} s, starting", context.shown(time.abs(), 1)),
        )
        .at(moment)
    }
}
