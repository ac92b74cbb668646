//! Holds what a meter measured to a criterion's limit, and explains a failure.

use record::{EndReason, Event, RunManifest};
use tasks::{Criterion, Limit, MetricKind};

use crate::metrics::{self, LabelledMeter, MeterContext, MeterResult};
use crate::rounding::{SLACK, limit_beside};
use crate::run_state::{RunState, TimeAndPlace};
use crate::{
    CriterionFailure, LimitKind, MetricResult, MetricStatus, MetricValue, PhaseTimes, defaults, definition,
    evidence,
};

/// In place of a vehicle's name, for the vehicles together.
pub(crate) const ALL: &str = "all";

/// One criterion for one vehicle, or for its vehicles together.
pub(crate) struct CriterionEvaluator<'a> {
    criterion: &'a Criterion,
    vehicle: usize,
    metric: LabelledMeter<'a>,
    /// Whether it has had the first sample after its phase.
    is_closed: bool,
}

impl<'a> CriterionEvaluator<'a> {
    pub fn all(criterion: &'a Criterion, manifest: &'a RunManifest) -> impl Iterator<Item = Self> {
        let count = if criterion.measure.is_joint() { 1 } else { usize::MAX };
        let judge = move |&vehicle| Self {
            criterion,
            vehicle,
            metric: metrics::meter_for(criterion, manifest),
            is_closed: false,
        };
        criterion.vehicles.iter().take(count).map(judge)
    }

    fn context<'s>(&self, situation: &'s RunState<'s>) -> MeterContext<'s> {
        let phase = self.criterion.during.as_ref().and_then(|name| situation.phase(name));
        // A run may go on after its last phase, to the very end of a route. What happens there is part of that phase.
        let is_open = |phase: &PhaseTimes| phase.end_s.is_none() || situation.phases.last() == Some(phase);
        let is_counted = phase.is_none_or(|phase| phase.start_s.is_some() && is_open(phase));
        let limit = self.criterion.limit.map(|limit| self.bound_and_value(limit).1.number());
        MeterContext { situation, index: self.vehicle, phase, is_counted, limit }
    }

    pub fn sample(&mut self, situation: &RunState) {
        let context = self.context(situation);
        if context.is_counted {
            self.metric.meter.sample(&context);
        } else if !self.is_closed && context.phase.is_some_and(|phase| phase.end_s.is_some()) {
            self.is_closed = true;
            self.metric.meter.close(&context);
        }
    }

    pub fn actor_appeared(&mut self, situation: &RunState) {
        let context = self.context(situation);
        self.metric.meter.actor_appeared(&context);
    }

    pub fn event(&mut self, situation: &RunState, event: &Event) {
        let context = self.context(situation);
        self.metric.meter.event(&context, event);
    }

    /// An invalid run keeps what was measured, but nothing in it passes or fails.
    pub fn metric(&self, situation: &RunState, ending: &EndReason) -> Option<MetricResult> {
        let (criterion, context) = (self.criterion, self.context(situation));
        if criterion.name.is_none() && !defaults::applies(&criterion.measure, &context) {
            return None;
        }
        let finding = match context.phase {
            Some(phase) if phase.start_s.is_none() => {
                MeterResult::unmeasured(format!("had not begun the phase `{}` when {ending}", phase.name))
            }
            _ => self.metric.meter.result(&context, ending),
        };
        if criterion.name.is_none() && finding.is_unremarkable {
            return None;
        }
        let finding = self.without_evidence(&context).unwrap_or(finding);
        let held_to = finding.allowance.map(Limit::AtMost).or(criterion.limit);
        let limit = held_to.map(|limit| self.bound_and_value(limit));
        let status = match (held_to, finding.value) {
            _ if matches!(ending, EndReason::Invalid(_)) => MetricStatus::NotJudged,
            (None, _) => MetricStatus::NotJudged,
            _ if finding.is_withheld => MetricStatus::NotApplicable,
            _ if finding.is_forfeit => MetricStatus::Failed,
            (Some(Limit::AtLeast(_)), None) if finding.is_infinite => MetricStatus::Passed,
            (_, None) if !finding.is_infinite => MetricStatus::NotEvaluated,
            (Some(limit), Some(value)) if is_within(value, limit) => MetricStatus::Passed,
            _ => MetricStatus::Failed,
        };
        let has_failed = matches!(status, MetricStatus::Failed | MetricStatus::NotEvaluated);
        let explained = limit.filter(|_| has_failed).map(|limit| self.explain(&finding, limit, &context));
        let (reason, failure) = explained.unzip();
        let is_joint = criterion.measure.is_joint();
        let sharers = if is_joint { 1 } else { criterion.vehicles.len() };
        Some(MetricResult {
            category: self.metric.category,
            name: self.metric.name.into(),
            criterion: criterion.name.clone(),
            requirement: criterion.requirement.clone(),
            definition: definition::of(criterion, context.index, situation.manifest),
            vehicle: if is_joint { ALL.into() } else { context.name().into() },
            phase: criterion.during.clone(),
            value: finding.value,
            unit: self.metric.unit.map(String::from),
            limit: limit.map(|(_, value)| value),
            bound: limit.map(|(bound, _)| bound),
            weight: limit.map_or(0.0, |_| criterion.weight / sharers as f64),
            critical: limit.is_some() && criterion.critical.unwrap_or(finding.is_critical),
            status,
            passed: (has_failed || status == MetricStatus::Passed).then_some(!has_failed),
            reason,
            failure,
            plots: finding.plots,
        })
    }

    /// What stands in for a finding, if the record is of a real drive whose log does not show it.
    fn without_evidence(&self, context: &MeterContext) -> Option<MeterResult> {
        let log = context.situation.manifest.field_log.as_ref();
        let log = log.filter(|log| !evidence::is_shown(&self.criterion.measure, log))?;
        let mut names = evidence::names_for_observation(self.criterion);
        Some(match names.find_map(|name| log.observed.get(name)) {
            Some(&value) => {
                let is_flag = matches!(self.criterion.limit, Some(Limit::Is(_)));
                let is_forfeit = matches!(self.criterion.measure, MetricKind::Holds(_)) && value <= 0.0;
                let value = match self.number(value) {
                    _ if is_flag => MetricValue::Flag(value != 0.0),
                    MetricValue::Count(_) => self.number(value.ceil()),
                    amount => amount,
                };
                let words = format!("was observed with {} {}, by the end", self.metric.name, value.number());
                MeterResult { is_forfeit, ..MeterResult::new(value, words) }
            }
            None => MeterResult::unmeasured(format!(
                "cannot be judged on `{}`, {}, up to the end",
                self.metric.name,
                evidence::NOT_IN_LOG
            )),
        })
    }

    fn number(&self, number: f64) -> MetricValue {
        match self.metric.unit.is_some() || matches!(self.criterion.measure, MetricKind::Holds(_)) {
            true => MetricValue::Amount(number),
            false => MetricValue::Count(number as usize),
        }
    }

    fn bound_and_value(&self, limit: Limit) -> (LimitKind, MetricValue) {
        match limit {
            Limit::Is(flag) => (LimitKind::Is, MetricValue::Flag(flag)),
            Limit::AtMost(most) => (LimitKind::AtMost, self.number(most)),
            Limit::AtLeast(least) => (LimitKind::AtLeast, self.number(least)),
        }
    }

    fn explain(
        &self,
        finding: &MeterResult,
        (bound, limit): (LimitKind, MetricValue),
        context: &MeterContext,
    ) -> (String, CriterionFailure) {
        let TimeAndPlace { tick, position } = finding.moment.unwrap_or_else(|| context.time_and_place());
        let place = context.situation.manifest.origin.to_geo(position);
        let side = if bound == LimitKind::AtLeast { "the least allowed" } else { "the limit" };
        let held_to = match (limit, finding.value) {
            (MetricValue::Amount(amount), found) if self.metric.unit.is_some() => {
                let amount = limit_beside(found.map_or(amount, MetricValue::number), amount);
                format!("; {side} was {amount} {}", self.metric.unit.unwrap_or_default())
            }
            (MetricValue::Count(count), Some(MetricValue::Count(found)))
                if !finding.is_forfeit || found > count =>
            {
                format!("; the count was {found}, and {side} was {count}")
            }
            _ => String::new(),
        };
        let reason = format!("{} at {:.1} s, {place}{held_to}", finding.words, tick.seconds());
        let own =
            (!self.criterion.measure.is_joint() || finding.objects.is_empty()).then(|| context.name().into());
        let failure = CriterionFailure {
            time_s: tick.seconds(),
            position: position.into(),
            lat: place.lat,
            lon: place.lon,
            objects: own.into_iter().chain(finding.objects.iter().cloned()).collect(),
            value: finding.value,
            limit,
        };
        (reason, failure)
    }
}

fn is_within(value: MetricValue, limit: Limit) -> bool {
    match limit {
        Limit::Is(flag) => value == MetricValue::Flag(flag),
        Limit::AtMost(most) => value.number() <= most + SLACK,
        Limit::AtLeast(least) => value.number() >= least - SLACK,
    }
}
