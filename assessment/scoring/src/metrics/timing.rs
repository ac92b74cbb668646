//! How long things took. What was not finished has no time.

use record::EndReason;
use world::Tick;

use super::meter::{Meter, MeterContext, MeterResult, seconds_between};
use crate::MetricValue;
use crate::progress::unproven_phase;
use crate::run_state::TimeAndPlace;

#[derive(Default)]
pub(super) struct RouteTimeMeter(Option<TimeAndPlace>);

impl Meter for RouteTimeMeter {
    fn sample(&mut self, context: &MeterContext) {
        self.0 = context.vehicle().orders.has_arrived().then(|| self.0.unwrap_or(context.time_and_place()));
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        took(self.0.map(|moment| moment.tick), "its route", context, ending).at(self.0)
    }
}

#[derive(Default)]
pub(super) struct PhaseTimeMeter(Option<TimeAndPlace>);

impl Meter for PhaseTimeMeter {
    fn sample(&mut self, context: &MeterContext) {
        self.0 = Some(context.time_and_place());
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let end = context.phase.and_then(|phase| phase.end_s).map(Tick::from_seconds);
        took(end, "the phase", context, ending).at(self.0)
    }
}

pub(super) struct MissionTimeMeter;

impl Meter for MissionTimeMeter {
    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let situation = context.situation;
        if let Some(phase) = unproven_phase(situation) {
            return MeterResult::unmeasured(format!(
                "the phase `{phase}` ran out of time, and no order or task shows that the mission was done,"
            ));
        }
        // A run goes on a little after its routes or phases are completed.
        let last_arrival = || {
            situation
                .vehicles
                .iter()
                .filter(|it| it.orders.route.is_some())
                .try_fold(Tick(0), |last, it| Some(last.max(it.arrival?)))
        };
        let end = match ending {
            EndReason::PhasesCompleted => {
                situation.phases.last().and_then(|last| last.end_s).map(Tick::from_seconds)
            }
            EndReason::RoutesCompleted => last_arrival(),
            _ => None,
        };
        took(end, "the mission", context, ending)
    }
}

fn took(end: Option<Tick>, what: &str, context: &MeterContext, ending: &EndReason) -> MeterResult {
    let Some(end) = end else {
        return MeterResult::unmeasured(format!("had not finished {what} when {ending},"));
    };
    let seconds = seconds_between(context.phase_start(), end);
    MeterResult::new(
        MetricValue::Amount(seconds),
        format!("took {} s over {what}, finishing", context.shown(seconds, 1)),
    )
}
