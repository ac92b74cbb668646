//! Two campaigns, and whether what differs between them is more than noise.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use input::Fault;
use serde::Serialize;

use crate::counted;
use crate::folder::FORMAT_VERSION;
use crate::statistics::{SIGNIFICANCE, fisher_test, sign_test};
use crate::summary::{Boundary, Run, Summary};

/// What changed from a baseline.
#[derive(Debug, Serialize)]
pub struct Comparison {
    version: u32,
    /// Whether runs were held against their twins. Otherwise the seeds differ, and only rates can be compared.
    pub(crate) is_paired: bool,
    /// Whether anything got worse by more than noise.
    pub has_regressed: bool,
    /// Whether every run of the second campaign has a verdict. Those that have none may hide a regression.
    pub is_complete: bool,
    pub(crate) changes: Vec<Change>,
    /// The runs that passed before and fail now.
    pub(crate) newly_failing: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Change {
    /// `None` for all together.
    pub mission: Option<String>,
    pub measure: String,
    /// Shares, of which more is better.
    pub before: f64,
    pub after: f64,
    /// How many pairs changed each way.
    pub worse: Option<usize>,
    pub better: Option<usize>,
    /// The chance that noise goes as far this way, times the number of different tests.
    pub p_value: f64,
    pub finding: Finding,
    /// The runs or lines that its test rests on, and whether each speaks well.
    #[serde(skip)]
    evidence: Vec<(String, bool)>,
}

/// A run's id, and whether it did well.
type Mark<'a> = (&'a str, bool);
/// The id of a run or a line, and its share before and after.
type Pair<'a> = (&'a str, [f64; 2]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Finding {
    Same,
    Noise,
    Regression,
    Improvement,
}

impl Comparison {
    /// Holds `after` against `before`.
    pub fn new(before: &Summary, after: &Summary) -> Result<Self, Fault> {
        let Matched { old, new, is_paired } = Matched::of(before, after)?;
        let mut changes = Vec::new();
        let mut test = |mission: Option<&str>, measure: &str, is_good: &dyn Fn(&Run) -> bool| {
            let [old, new] = [&old, &new].map(|runs| -> Vec<Mark> {
                let own = runs.iter().filter(|run| mission.is_none_or(|name| run.mission == name));
                own.map(|run| (run.id.as_str(), is_good(run))).collect()
            });
            changes.extend(Change::of_marks(mission, measure, &old, &new, is_paired));
        };
        let passed = |run: &Run| run.passed() == Some(true);
        if after.missions.len() > 1 {
            test(None, "pass rate", &passed);
        }
        for mission in after.missions.iter().map(|mission| mission.name.as_str()) {
            test(Some(mission), "pass rate", &passed);
            let own = old.iter().chain(&new).filter(|run| run.mission == mission);
            let criteria: IndexSet<&String> = own.flat_map(|run| run.failed_criteria()).collect();
            // The only criterion that fails would say the same as the pass rate.
            for criterion in criteria.iter().filter(|_| criteria.len() > 1) {
                test(Some(mission), criterion, &|run| !run.failed_criteria().contains(criterion));
            }
        }
        for mission in &after.missions {
            let earlier =
                before.missions.iter().filter(|old| old.name == mission.name).flat_map(|old| &old.boundaries);
            for (old, new) in earlier.flat_map(|old| mission.boundaries.iter().map(move |new| (old, new))) {
                let range = |summary: &Summary| {
                    let parameter =
                        summary.design.parameters.iter().find(|parameter| parameter.name == new.parameter)?;
                    parameter.range().map(|range| (range.least, range.most))
                };
                if let Some((least, most)) =
                    range(after).filter(|_| old.parameter == new.parameter && range(before) == range(after))
                {
                    changes.extend(Change::of_boundaries(&mission.name, old, new, most - least));
                }
            }
        }
        correct_for_their_number(&mut changes);
        let flipped = old.iter().zip(&new).filter(|(old, new)| is_paired && passed(old) && !passed(new));
        let all = after.all();
        Ok(Self {
            version: FORMAT_VERSION,
            is_paired,
            has_regressed: changes.iter().any(|change| change.finding == Finding::Regression),
            is_complete: all.invalid + all.missing == 0,
            changes,
            newly_failing: flipped.map(|(_, new)| new.id.clone()).collect(),
            warnings: warnings(before, after, [old.len(), new.len()]),
        })
    }
}

/// The runs of each sample that can be compared. Pairs have the same index.
struct Matched<'a> {
    old: Vec<&'a Run>,
    new: Vec<&'a Run>,
    is_paired: bool,
}

impl<'a> Matched<'a> {
    fn of(before: &'a Summary, after: &'a Summary) -> Result<Self, Fault> {
        let judged = |summary: &'a Summary, other: &Summary| -> Vec<&'a Run> {
            let is_shared = |run: &Run| other.missions.iter().any(|mission| mission.name == run.mission);
            summary
                .runs
                .iter()
                .filter(|run| run.is_sample && run.passed().is_some() && is_shared(run))
                .collect()
        };
        let (old, new) = (judged(before, after), judged(after, before));
        let twins: HashMap<&str, &Run> = old.iter().map(|run| (run.id.as_str(), *run)).collect();
        let pairs: (Vec<&Run>, Vec<&Run>) =
            new.iter().filter_map(|run| Some((*twins.get(run.id.as_str())?, *run))).unzip();
        let (a, b) = (&before.design, &after.design);
        let are_alike = a.parameters == b.parameters && a.sampling == b.sampling && a.seeds != b.seeds;
        match pairs.0.len() {
            paired if are_alike && 2 * paired < old.len().min(new.len()) => {
                Ok(Self { old, new, is_paired: false })
            }
            // A stack that never came is no fault of the command line.
            0 if after.sample.pass_rate.is_some() || after.sample.total() == 0 => {
                Err(Fault::new("these campaigns have no judged run in common")
                    .help("compare two with the same names of missions, `parameters` and `sampling`"))
            }
            _ => Ok(Self { old: pairs.0, new: pairs.1, is_paired: true }),
        }
    }
}

impl Change {
    fn of_marks(
        mission: Option<&str>,
        measure: &str,
        old: &[Mark],
        new: &[Mark],
        is_paired: bool,
    ) -> Option<Self> {
        if is_paired {
            let pairs: Vec<Pair> =
                old.iter().zip(new).map(|((id, old), (_, new))| (*id, [*old, *new].map(f64::from))).collect();
            return Self::of_pairs(mission, measure, &pairs, 0.0);
        }
        let evidence = old.iter().chain(new).map(|(id, is_good)| (id.to_string(), *is_good)).collect();
        let [old, new] =
            [old, new].map(|marks| (marks.iter().filter(|(_, is_good)| *is_good).count(), marks.len()));
        let [before, after] = [old, new].map(|(good, all)| good as f64 / all as f64);
        let (p_value, finding) = match after.partial_cmp(&before)? {
            std::cmp::Ordering::Less => (fisher_test(new, old), Finding::Regression),
            std::cmp::Ordering::Equal => (1.0, Finding::Same),
            std::cmp::Ordering::Greater => (fisher_test(old, new), Finding::Improvement),
        };
        let (mission, measure) = (mission.map(String::from), measure.into());
        Some(Self { mission, measure, before, after, worse: None, better: None, p_value, finding, evidence })
    }

    fn of_boundaries(mission: &str, old: &Boundary, new: &Boundary, width: f64) -> Option<Self> {
        let earlier: HashMap<&str, Option<f64>> =
            old.lines.iter().map(|line| (line.id.as_str(), line.passing_share)).collect();
        let pairs = new.lines.iter().filter_map(|line| {
            Some((line.id.as_str(), [(*earlier.get(line.id.as_str())?)?, line.passing_share?]))
        });
        // Searches that start from other values, or end at other resolutions, place the same boundary this far apart.
        let blur = (old.resolution + new.resolution) / 2.0 / width;
        let measure = format!("passing part of {}", new.parameter);
        Self::of_pairs(Some(mission), &measure, &pairs.collect::<Vec<_>>(), blur)
    }

    fn of_pairs(mission: Option<&str>, measure: &str, pairs: &[Pair], blur: f64) -> Option<Self> {
        let changed = pairs.iter().filter(|(_, [old, new])| (old - new).abs() > blur);
        let evidence: Vec<_> = changed.map(|(id, [old, new])| (id.to_string(), new > old)).collect();
        let better = evidence.iter().filter(|(_, is_better)| *is_better).count();
        let worse = evidence.len() - better;
        let mean = |side: usize| pairs.iter().map(|(_, pair)| pair[side]).sum::<f64>() / pairs.len() as f64;
        (!pairs.is_empty()).then(|| Self {
            mission: mission.map(String::from),
            measure: measure.into(),
            before: mean(0),
            after: mean(1),
            worse: Some(worse),
            better: Some(better),
            p_value: sign_test(worse.max(better), worse.min(better)),
            finding: match (worse, better) {
                (0, 0) => Finding::Same,
                _ if worse >= better => Finding::Regression,
                _ => Finding::Improvement,
            },
            evidence,
        })
    }
}

/// Bonferroni's correction: among many measures, one would often look bad by chance. Those that changed in the very
/// same runs are one test, as when each crash fails three criteria.
fn correct_for_their_number(changes: &mut [Change]) {
    let changed = changes.iter().filter(|change| change.finding != Finding::Same);
    let tests = changed.map(|change| &change.evidence).collect::<HashSet<_>>().len();
    for change in changes.iter_mut().filter(|change| change.finding != Finding::Same) {
        change.p_value = (change.p_value * tests as f64).min(1.0);
        if change.p_value >= SIGNIFICANCE {
            change.finding = Finding::Noise;
        }
    }
}

fn warnings(before: &Summary, after: &Summary, compared: [usize; 2]) -> Vec<String> {
    let mut warnings = Vec::new();
    for ((summary, which), compared) in [(before, "first"), (after, "second")].into_iter().zip(compared) {
        let left_out = summary.sample.total() - compared;
        if left_out > 0 {
            warnings.push(format!(
                "left out of the {which} campaign, for lack of a verdict or a twin: {}",
                counted(left_out, "run")
            ));
        }
    }
    let mut changed = Vec::from_iter(before.fingerprint.changed_files(&after.fingerprint));
    changed.extend((before.design.missions != after.design.missions).then_some("`missions` or `set`"));
    changed.extend((before.design.stack != after.design.stack).then_some("`stack`"));
    changed.extend(
        (before.fingerprint.program != after.fingerprint.program).then_some("the build of fieldtrial"),
    );
    if !changed.is_empty() {
        warnings.push(format!("the campaigns differ in {}", changed.join(", ")));
    }
    warnings
}
