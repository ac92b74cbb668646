//! How long things took. What was not finished has no time.

use record::Ending;

use super::{Context, Finding, Meter, Moment};
use crate::Value;

#[derive(Default)]
pub(super) struct RouteTime(Option<Moment>);

impl Meter for RouteTime {
    fn sample(&mut self, context: &Context) {
        self.0 = context.vehicle().duty.has_arrived().then(|| self.0.unwrap_or(context.moment()));
    }

    fn finding(&self, context: &Context, ending: &Ending) -> Finding {
        let start = context.phase.and_then(|phase| phase.start_s).unwrap_or(0.0);
        took(self.0.map(|moment| moment.tick.seconds() - start), "its route", ending).at(self.0)
    }
}

#[derive(Default)]
pub(super) struct PhaseTime(Option<Moment>);

impl Meter for PhaseTime {
    fn sample(&mut self, context: &Context) {
        self.0 = Some(context.moment());
    }

    fn finding(&self, context: &Context, ending: &Ending) -> Finding {
        let time = context.phase.and_then(|phase| Some(phase.end_s? - phase.start_s?));
        took(time, "the phase", ending).at(self.0)
    }
}

pub(super) struct MissionTime;

impl Meter for MissionTime {
    fn finding(&self, context: &Context, ending: &Ending) -> Finding {
        let is_done = matches!(ending, Ending::RoutesCompleted | Ending::PhasesCompleted);
        took(is_done.then(|| context.situation.tick.seconds()), "the mission", ending)
    }
}

fn took(seconds: Option<f64>, what: &str, ending: &Ending) -> Finding {
    match seconds {
        Some(seconds) => {
            Finding::new(Value::Amount(seconds), format!("took {seconds:.1} s over {what}, finishing"))
        }
        None => Finding::unmeasured(format!("had not finished {what} when {ending},")),
    }
}
