//! What got better or worse from one run to another.

use std::cmp::Ordering;
use std::fmt;

use console::{Style, style};
use scoring::{LimitKind, MetricResult, MetricStatus, MetricValue, Report, Verdict};
use serde::Serialize;

use crate::{terminal, words};

/// Two reports side by side.
#[derive(Serialize)]
pub struct RunComparison<'a> {
    version: u32,
    before: ComparedRun<'a>,
    after: ComparedRun<'a>,
    /// Each in words. Any fails the comparison.
    pub regressions: Vec<String>,
    /// Why the runs may not be comparable.
    pub notes: Vec<String>,
    /// For a real drive and its twin: the mean and the greatest distance from the first one's track to the other's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub track_distance_m: Option<[f64; 2]>,
    /// The metrics that differ.
    changes: Vec<MetricChange<'a>>,
    unchanged: usize,
    #[serde(skip)]
    is_in_doubt: bool,
}

#[derive(Serialize)]
struct ComparedRun<'a> {
    verdict: Verdict,
    score: Option<f64>,
    scoring_version: u32,
    digest: Option<&'a str>,
}

#[derive(Serialize)]
struct MetricChange<'a> {
    trend: MetricTrend,
    is_regression: bool,
    before: Option<&'a MetricResult>,
    after: Option<&'a MetricResult>,
    /// Whichever there is.
    #[serde(skip)]
    metric: &'a MetricResult,
}

#[derive(Clone, Copy)]
struct ComparisonRules {
    tolerance: Option<f64>,
    /// If not, other events may happen.
    is_seed_same: bool,
    /// Whether another seed has given the parameters other values, which may move zones and routes.
    is_drawn_anew: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum MetricTrend {
    Better,
    Worse,
    /// Neither way is better, or the terms differ.
    Changed,
    Added,
    Removed,
}

impl<'a> RunComparison<'a> {
    /// With a `tolerance`, a value that gets worse by more than that share of itself is a regression too.
    pub fn new(before: &'a Report, after: &'a Report, tolerance: Option<f64>) -> Self {
        let twin = |metric: &MetricResult, report: &'a Report| {
            let key = |metric: &MetricResult| {
                (metric.vehicle.clone(), metric.name.clone(), metric.criterion.clone())
            };
            report.metrics.iter().find(|other| key(other) == key(metric))
        };
        let kept = after.metrics.iter().map(|metric| (metric, twin(metric, before), Some(metric)));
        let removed = before.metrics.iter().filter(|metric| twin(metric, after).is_none());
        let pairs: Vec<_> = kept.chain(removed.map(|metric| (metric, Some(metric), None))).collect();
        // What differs between two versions of the rules says nothing about the driver.
        let are_rules_same = before.scoring_version == after.scoring_version;
        let mut pairs = if are_rules_same { pairs } else { Vec::new() };
        // Of a real drive and its simulated twin, only what both have measured says anything.
        let are_twins = before.field_log.is_some() != after.field_log.is_some();
        let mut notes = notes(before, after);
        if are_twins {
            let is_of_log = [before, after].map(|report| report.field_log.is_some());
            let left_out = pairs.extract_if(.., |(_, before, after)| {
                [before, after].into_iter().zip(is_of_log).any(|(metric, is_of_log)| {
                    metric.is_none_or(|metric| {
                        is_of_log
                            && metric.value.is_none()
                            && metric.reason.as_ref().is_none_or(|it| it.contains(scoring::NOT_IN_LOG))
                    })
                })
            });
            let names: Vec<_> = left_out.map(|(metric, ..)| words::label(metric)).collect();
            let which = if is_of_log[0] { "first" } else { "second" };
            notes.retain(|note| !note.starts_with("the aids") && !note.starts_with("the seeds"));
            notes.push(format!(
                "the {which} is a real drive, so the scores are not compared, nor are: {}",
                names.join(", ")
            ));
        }
        let redefined = pairs.iter().filter(|(_, before, after)| {
            before.zip(*after).is_some_and(|(a, b)| a.limit.is_some() && is_redefined(a, b))
        });
        notes
            .extend(redefined.map(|(it, ..)| {
                format!("{} ({}) now measures something else", words::label(it), it.vehicle)
            }));
        let is_seed_same = before.seed == after.seed;
        let rules = ComparisonRules {
            tolerance,
            is_seed_same,
            is_drawn_anew: !is_seed_same && before.parameters != after.parameters,
        };
        let changes: Vec<_> = pairs
            .iter()
            .filter_map(|&(metric, before, after)| MetricChange::new(metric, before, after, rules))
            .collect();

        let mut regressions: Vec<_> =
            changes.iter().filter(|change| change.is_regression).map(MetricChange::tell).collect();
        if let Some((from, to)) =
            before.score.zip(after.score).filter(|(from, to)| are_rules_same && !are_twins && to < from)
        {
            regressions.push(format!("the score fell from {} to {}", words::score(from), words::score(to)));
        }
        let outcome = |report: &'a Report| ComparedRun {
            verdict: report.verdict,
            score: report.score,
            scoring_version: report.scoring_version,
            digest: report.digest.as_deref(),
        };
        Self {
            version: 1,
            before: outcome(before),
            after: outcome(after),
            regressions,
            notes,
            track_distance_m: None,
            is_in_doubt: false,
            unchanged: pairs.len() - changes.len(),
            changes,
        }
    }

    /// For runs that different versions simulated. The newer may go on further or meet more, so its driver is not blamed.
    pub fn doubt_regressions(&mut self) {
        self.is_in_doubt = !self.regressions.is_empty();
        self.notes
            .extend(self.regressions.drain(..).map(|it| format!("this may be due to the upgrade: {it}")));
        self.changes.iter_mut().for_each(|change| change.is_regression = false);
    }

    /// Why nothing follows from comparing the runs, if that is so.
    pub fn void_cause(&self) -> Option<&'static str> {
        if [&self.before, &self.after].iter().any(|run| run.verdict == Verdict::Invalid) {
            return Some("an invalid run cannot be compared");
        }
        if self.is_in_doubt {
            return Some(
                "the run got worse, but another version of fieldtrial made the baseline; make that again",
            );
        }
        (self.before.scoring_version != self.after.scoring_version)
            .then_some("runs that were scored by different rules cannot be compared")
    }
}

fn notes(before: &Report, after: &Report) -> Vec<String> {
    let terms = |report: &Report| {
        let parameters: Vec<_> =
            report.parameters.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        [
            ("missions", report.mission.clone()),
            ("seeds", report.seed.to_string()),
            ("parameters", parameters.join(", ")),
            ("aids", words::aids(report)),
        ]
    };
    let pairs = terms(before).into_iter().zip(terms(after)).filter(|(before, after)| before != after);
    pairs
        .map(|((what, before), (_, after))| format!("the {what} differ: `{before}`, then `{after}`"))
        .collect()
}

impl<'a> MetricChange<'a> {
    /// `None` if nothing has changed that a report would show.
    fn new(
        metric: &'a MetricResult,
        before: Option<&'a MetricResult>,
        after: Option<&'a MetricResult>,
        ComparisonRules { tolerance, is_seed_same, is_drawn_anew }: ComparisonRules,
    ) -> Option<Self> {
        let [passed_before, passed_after] =
            [before, after].map(|metric| metric.and_then(|metric| metric.passed));
        let is_withheld =
            [before, after].into_iter().flatten().any(|metric| metric.status == MetricStatus::NotApplicable);
        let has_begun_to_fail = passed_after == Some(false) && passed_before != Some(false);
        let (trend, is_regression) = match (before, after) {
            (None, _) => (MetricTrend::Added, has_begun_to_fail),
            // Dropping or easing a criterion must not be a way to get through.
            (Some(before), None) => (MetricTrend::Removed, before.limit.is_some()),
            (Some(before), Some(after)) => {
                let cells =
                    |metric| (words::value(metric), words::limit(metric), words::result(metric.status));
                // Nothing shows that the new criterion is as strict. A standing one changes with each zone or route.
                let is_replaced = is_redefined(before, after)
                    && !is_drawn_anew
                    && match before.criterion {
                        Some(_) => before.limit.is_some(),
                        None => passed_before == Some(false) && passed_after != Some(false),
                    };
                let is_avoided = is_seed_same
                    && passed_before == Some(false)
                    && after.status == MetricStatus::NotApplicable;
                if cells(before) == cells(after) && !is_eased(before, after) && !is_replaced {
                    return None;
                }
                let trend = if is_withheld || is_redefined(before, after) {
                    MetricTrend::Changed
                } else {
                    trend(before, after)
                };
                let is_past_tolerance = tolerance.is_some_and(|tolerance| {
                    match (before.value.map(MetricValue::number), after.value.map(MetricValue::number)) {
                        (Some(from), Some(to)) => (to - from).abs() > tolerance * from.abs(),
                        _ => true,
                    }
                });
                (
                    trend,
                    has_begun_to_fail
                        || is_eased(before, after)
                        || is_replaced
                        || is_avoided
                        || trend == MetricTrend::Worse && is_past_tolerance,
                )
            }
        };
        Some(Self { trend, is_regression, before, after, metric })
    }

    fn tell(&self) -> String {
        let name = format!("{} ({})", words::label(self.metric), self.metric.vehicle);
        match (self.before, self.after) {
            (Some(before), Some(after))
                if after.status == MetricStatus::NotApplicable && before.passed == Some(false) =>
            {
                format!("{name} failed, and is no longer put to the test")
            }
            (_, Some(MetricResult { reason: Some(reason), .. })) => format!("{name} fails: {reason}"),
            (Some(before), Some(after)) if is_redefined(before, after) => {
                format!("{name} has been changed, so nothing shows that it is still as strict")
            }
            (Some(before), Some(after)) if after.limit.is_some() && before.critical && !after.critical => {
                format!("{name} is no longer critical")
            }
            (Some(before), Some(after)) if after.limit.is_some() && is_eased(before, after) => {
                format!("{name} is held to {}, and was to {}", words::limit(after), words::limit(before))
            }
            (Some(before), Some(after)) if !is_eased(before, after) => {
                format!("{name} went from {} to {}", words::value(before), words::value(after))
            }
            _ => format!("{name} is no longer judged"),
        }
    }

    fn row(&self) -> ([String; 5], Style) {
        let has_new_limit =
            self.before.zip(self.after).is_some_and(|(before, after)| before.limit != after.limit);
        let cell = |metric: Option<&MetricResult>| {
            let Some(metric) = metric else { return String::new() };
            let limit = Some(words::limit(metric)).filter(|limit| has_new_limit && !limit.is_empty());
            let result = if metric.passed == Some(true) { "" } else { words::result(metric.status) };
            format!(
                "{result} {}{}",
                words::value(metric),
                limit.map_or(String::new(), |limit| format!(" ({limit})"))
            )
        };
        let (word, style) = match self.trend {
            _ if self.is_regression => ("REGRESSION".into(), Style::new().red()),
            MetricTrend::Better => (words::key(self.trend), Style::new().green()),
            _ => (words::key(self.trend), Style::new()),
        };
        (
            [
                self.metric.vehicle.clone(),
                words::label(self.metric).into(),
                cell(self.before),
                cell(self.after),
                word,
            ],
            style,
        )
    }
}

/// Whether its formula, its actor, its zone, its phase or the like has changed.
fn is_redefined(before: &MetricResult, after: &MetricResult) -> bool {
    before.phase != after.phase
        || before.definition.as_ref().zip(after.definition.as_ref()).is_some_and(|(a, b)| a != b)
}

/// Whether some value that would have failed can now pass, or costs less.
fn is_eased(before: &MetricResult, after: &MetricResult) -> bool {
    let [from, to] = [before, after].map(|metric| metric.limit.map(MetricValue::number));
    match before.bound {
        None => false,
        Some(_) if before.bound != after.bound || before.critical && !after.critical => true,
        Some(LimitKind::Is) => to != from,
        Some(LimitKind::AtMost) => to > from,
        Some(LimitKind::AtLeast) => to < from,
    }
}

fn trend(before: &MetricResult, after: &MetricResult) -> MetricTrend {
    let order = match (
        before.passed.zip(after.passed),
        before.value.map(MetricValue::number),
        after.value.map(MetricValue::number),
        is_more_better(after),
    ) {
        (Some((from, to)), ..) if from != to && before.limit == after.limit => to.cmp(&from),
        (_, Some(from), Some(to), Some(true)) => to.total_cmp(&from),
        (_, Some(from), Some(to), Some(false)) => from.total_cmp(&to),
        (_, from, to, _) => to.is_some().cmp(&from.is_some()),
    };
    match order {
        Ordering::Greater => MetricTrend::Better,
        Ordering::Less => MetricTrend::Worse,
        Ordering::Equal => MetricTrend::Changed,
    }
}

/// Whether a higher value is better: by its limit; or with none, by its nature. `None` if neither way is.
pub fn is_more_better(metric: &MetricResult) -> Option<bool> {
    match (metric.bound, metric.name.as_str()) {
        (Some(LimitKind::Is), _) => Some(metric.limit == Some(MetricValue::Flag(true))),
        (Some(bound), _) => Some(bound == LimitKind::AtLeast),
        (None, "distance_travelled") => None,
        (None, name) => Some(
            name.ends_with("_min") || ["waypoints_reached", "track_separation", "range_left"].contains(&name),
        ),
    }
}

impl fmt::Display for ComparedRun<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&words::verdict(self.verdict))?;
        self.score.into_iter().try_for_each(|score| write!(out, " (score {})", words::score(score)))
    }
}

impl fmt::Display for RunComparison<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}, then {}", self.before, self.after)?;
        self.notes.iter().try_for_each(|note| writeln!(out, "Note that {}", words::one_line(note)))?;
        if let Some(cause) = self.void_cause() {
            return write!(out, "\n{}: {cause}", style("INVALID").yellow().bold());
        }
        if !self.changes.is_empty() {
            let rows = self.changes.iter().map(MetricChange::row).collect();
            writeln!(out, "\n{}", terminal::table(["Vehicle", "Metric", "Before", "After", "Change"], rows))?;
        }
        if let Some([mean, greatest]) = self.track_distance_m {
            writeln!(out, "\nThe tracks are {mean:.2} m apart on average, and {greatest:.2} m at most.")?;
        }
        let is_same_run = self.before.digest.is_some() && self.before.digest == self.after.digest;
        let digests = if is_same_run { ", and the digests are the same" } else { "" };
        writeln!(
            out,
            "\n{} of {} metrics are unchanged{digests}.",
            self.unchanged,
            self.unchanged + self.changes.len()
        )?;
        match &self.regressions[..] {
            [] => write!(out, "{}", style("NO REGRESSION").green().bold()),
            regressions => {
                write!(out, "{}", style("REGRESSION").red().bold())?;
                regressions
                    .iter()
                    .try_for_each(|regression| write!(out, "\n  - {}", words::one_line(regression)))
            }
        }
    }
}
