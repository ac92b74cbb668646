//! How long things took. What was not finished has no time.

use record::Ending;
use world::Tick;

use super::meter::{Context, Finding, Meter, seconds_between};
use crate::Value;
use crate::progress::unproven_phase;
use crate::situation::Moment;

#[derive(Default)]
pub(super) struct RouteTime(Option<Moment>);

impl Meter for RouteTime {
    fn sample(&mut self, context: &Context) {
        self.0 = context.vehicle().duty.has_arrived().then(|| self.0.unwrap_or(context.moment()));
    }

    fn finding(&self, context: &Context, ending: &Ending) -> Finding {
        took(self.0.map(|moment| moment.tick), "its route", context, ending).at(self.0)
    }
}

#[derive(Default)]
pub(super) struct PhaseTime(Option<Moment>);

impl Meter for PhaseTime {
    fn sample(&mut self, context: &Context) {
        self.0 = Some(context.moment());
    }

    fn finding(&self, context: &Context, ending: &Ending) -> Finding {
        let end = context.phase.and_then(|phase| phase.end_s).map(Tick::from_seconds);
        took(end, "the phase", context, ending).at(self.0)
    }
}

pub(super) struct MissionTime;

impl Meter for MissionTime {
    fn finding(&self, context: &Context, ending: &Ending) -> Finding {
        let situation = context.situation;
        if let Some(phase) = unproven_phase(situation) {
            return Finding::unmeasured(format!(
                "the phase `{phase}` ran out of time, and no order or task shows that the mission was done,"
            ));
        }
        // A run goes on a little after its routes or phases are completed.
        let last_arrival = || {
            situation
                .vehicles
                .iter()
                .filter(|it| it.duty.route.is_some())
                .try_fold(Tick(0), |last, it| Some(last.max(it.arrival?)))
        };
        let end = match ending {
            Ending::PhasesCompleted => {
                situation.phases.last().and_then(|last| last.end_s).map(Tick::from_seconds)
            }
            Ending::RoutesCompleted => last_arrival(),
            _ => None,
        };
        took(end, "the mission", context, ending)
    }
}

fn took(end: Option<Tick>, what: &str, context: &Context, ending: &Ending) -> Finding {
    let Some(end) = end else {
        return Finding::unmeasured(format!("had not finished {what} when {ending},"));
    };
    let seconds = seconds_between(context.phase_start(), end);
    Finding::new(
        Value::Amount(seconds),
        format!("took {} s over {what}, finishing", context.shown(seconds, 1)),
    )
}
