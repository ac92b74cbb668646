//! How soon after a stimulus the vehicle did what was expected. To do it beforehand is to have guessed.

use record::{EndReason, Event, RunManifest};
use tasks::{Objective, Stimulus};

use super::goals::GoalMeter;
use super::meter::{Meter, MeterContext, MeterResult, seconds_between};
use crate::MetricValue;
use crate::run_state::TimeAndPlace;

pub(super) struct ResponseTimeMeter<'a> {
    stimulus: &'a Stimulus,
    goal: &'a Objective,
    manifest: &'a RunManifest,
    attempt: GoalMeter<'a>,
    stimulated: Option<TimeAndPlace>,
    jumped_the_gun: Option<TimeAndPlace>,
    has_sampled: bool,
    /// The slowest answer to an earlier sending of the same signal: when that came, and when it was answered.
    slowest: Option<[TimeAndPlace; 2]>,
}

impl<'a> ResponseTimeMeter<'a> {
    pub fn new(stimulus: &'a Stimulus, goal: &'a Objective, manifest: &'a RunManifest) -> Self {
        let attempt = GoalMeter::new(goal, manifest);
        Self {
            stimulus,
            goal,
            manifest,
            attempt,
            stimulated: None,
            jumped_the_gun: None,
            has_sampled: false,
            slowest: None,
        }
    }

    fn slower(&self, latest: [TimeAndPlace; 2]) -> [TimeAndPlace; 2] {
        let latency = |[start, end]: [TimeAndPlace; 2]| seconds_between(start.tick, end.tick);
        self.slowest.filter(|earlier| latency(*earlier) > latency(latest)).unwrap_or(latest)
    }

    /// When it did what was expected with no cause. Vehicles stand and leave zones for many reasons, so those
    /// count only if they are still so when the stimulus comes.
    fn early(&self, is_stimulated: bool) -> Option<TimeAndPlace> {
        match self.goal {
            Objective::Entered { .. }
            | Objective::Crossed { .. }
            | Objective::Reached { .. }
            | Objective::Acknowledged { .. } => self.attempt.achieved,
            _ => self.attempt.holding.filter(|_| is_stimulated),
        }
    }
}

impl Meter for ResponseTimeMeter<'_> {
    fn sample(&mut self, context: &MeterContext) {
        self.attempt.sample(context);
        // A stimulus that opens the phase comes before any sample, so the first must tell how things stood.
        if !std::mem::replace(&mut self.has_sampled, true) && self.stimulated.is_some() {
            self.jumped_the_gun = self.jumped_the_gun.or(self.attempt.holding);
        }
    }

    fn close(&mut self, context: &MeterContext) {
        self.attempt.close(context);
    }

    fn event(&mut self, context: &MeterContext, event: &Event) {
        let is_stimulus = match (self.stimulus, event) {
            (Stimulus::Event(own), Event::Fired { name })
            | (Stimulus::Signal(own), Event::Signal { name }) => own == name,
            (Stimulus::Sight(own), Event::Sighted { vehicle, actor }) => {
                own == actor && *vehicle == context.index
            }
            _ => false,
        };
        if is_stimulus && context.is_counted && self.stimulated.is_none() {
            (self.stimulated, self.jumped_the_gun) = (Some(context.time_and_place()), self.early(true));
            self.attempt = GoalMeter::in_response(self.goal, self.manifest, context);
        } else if is_stimulus
            && context.is_counted
            && matches!(
                (self.stimulus, self.goal),
                (Stimulus::Signal(_), Objective::Stopped | Objective::Acknowledged { .. })
            )
            && let Some((start, end)) = self.stimulated.zip(self.attempt.achieved)
        {
            (self.slowest, self.stimulated) =
                (Some(self.slower([start, end])), Some(context.time_and_place()));
            self.attempt = GoalMeter::in_response(self.goal, self.manifest, context);
        }
        self.attempt.event(context, event);
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let (cause, name) = match self.stimulus {
            Stimulus::Event(name) => ("the event", name.as_str()),
            Stimulus::Signal(name) => ("the signal", name.as_str()),
            Stimulus::Sight(actor) => ("its first sight of", context.actor_name(*actor)),
        };
        let (cause, task) = (format!("{cause} `{name}`"), self.attempt.wording().0);
        let early = if self.stimulated.is_some() { self.jumped_the_gun } else { self.early(false) };
        let finding = match (early, self.stimulated, self.attempt.achieved) {
            (Some(moment), ..) => {
                let words = format!("did not wait for {cause} to {task}, but did so");
                MeterResult { is_forfeit: true, ..MeterResult::unmeasured(words).at(moment) }
            }
            (_, None, _) => MeterResult {
                is_withheld: context.situation.is_withheld(self.stimulus),
                ..MeterResult::unmeasured(format!("had not got as far as {cause} when {ending},"))
            },
            (_, Some(start), Some(end)) => {
                let [start, end] = self.slower([start, end]);
                let latency = seconds_between(start.tick, end.tick);
                let words = format!("took {} s after {cause} to {task},", context.shown(latency, 1));
                MeterResult::new(MetricValue::Amount(latency), words).at(end)
            }
            (_, Some(_), None) => {
                let missed = self.attempt.result(context, ending);
                let words = format!("after {cause} {}", missed.words);
                MeterResult { value: None, words, is_forfeit: true, ..missed }
            }
        };
        if finding.objects.iter().any(|object| object == name) { finding } else { finding.with(name) }
    }
}
