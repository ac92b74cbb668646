//! How long things took. What was not finished has no time.

use record::Ending;
use world::Tick;

use super::{Context, Finding, Meter, Moment, seconds_between};
use crate::Value;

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
        let is_done = matches!(ending, Ending::RoutesCompleted | Ending::PhasesCompleted);
        took(is_done.then_some(context.situation.tick), "the mission", context, ending)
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
