//! Which runs of two campaigns are held against each other, and whether chance has a part in how they differ.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use crate::results::RunResult;
use crate::summary::CampaignSummary;

/// The runs of one mission, or of all, that can be compared.
#[derive(Default)]
pub(super) struct MatchedRuns<'a> {
    /// Of the samples. If they are paired, twins have the same index.
    pub old: Vec<&'a RunResult>,
    pub new: Vec<&'a RunResult>,
    pub is_paired: bool,
    /// Every run that both campaigns made, those of a search too.
    pub twins: Vec<[&'a RunResult; 2]>,
    /// Whether the runs of both repeat bit for bit, so that no difference between twins is noise.
    pub is_repeatable: bool,
}

impl<'a> MatchedRuns<'a> {
    /// By the missions that both campaigns have. Either all of them are paired, or none is.
    pub fn by_mission(before: &'a CampaignSummary, after: &'a CampaignSummary) -> IndexMap<&'a str, Self> {
        let names = after.missions.iter().map(|mission| mission.name.as_str());
        let shared = names.filter(|name| before.missions.iter().any(|mission| mission.name == *name));
        let mut missions: IndexMap<_, _> = shared.map(|name| (name, Self::of(name, before, after))).collect();
        let total = |count: fn(&Self) -> usize| missions.values().map(count).sum::<usize>();
        let pairs = total(|mission| mission.paired_samples().count());
        let runs = total(|mission| mission.old.len()).min(total(|mission| mission.new.len()));
        let (a, b) = (&before.design, &after.design);
        let are_alike = a.parameters == b.parameters && a.sampling == b.sampling && a.seeds != b.seeds;
        if !are_alike || 2 * pairs >= runs {
            for mission in missions.values_mut() {
                let (old, new) = mission.paired_samples().map(|[old, new]| (old, new)).unzip();
                (mission.old, mission.new, mission.is_paired) = (old, new, true);
            }
        }
        missions
    }

    fn of(mission: &'a str, before: &'a CampaignSummary, after: &'a CampaignSummary) -> Self {
        let [old, new] = [before, after]
            .map(|summary| summary.runs_of(mission).filter(|run| run.passed().is_some()).collect::<Vec<_>>());
        let is_repeatable = are_repeatable(before, &old) && are_repeatable(after, &new);
        let by_id: HashMap<&str, &RunResult> = old.iter().map(|run| (run.id.as_str(), *run)).collect();
        // Where the seed changes nothing, a run with any other seed is a twin too.
        let is_any_seed_a_twin = is_repeatable && is_seed_idle(&old) && is_seed_idle(&new);
        let by_values: HashMap<_, &RunResult> =
            old.iter().filter(|_| is_any_seed_a_twin).map(|run| (values(run), *run)).collect();
        let twin = |run: &&'a RunResult| {
            Some([*by_id.get(run.id.as_str()).or_else(|| by_values.get(&values(run)))?, *run])
        };
        let twins = new.iter().filter_map(twin).collect();
        let [old, new] = [old, new].map(|runs| runs.into_iter().filter(|run| run.is_sample).collect());
        Self { old, new, is_paired: false, twins, is_repeatable }
    }

    /// The samples of several missions as one.
    pub fn together(missions: &IndexMap<&str, Self>) -> Self {
        Self {
            old: missions.values().flat_map(|mission| mission.old.iter().copied()).collect(),
            new: missions.values().flat_map(|mission| mission.new.iter().copied()).collect(),
            is_paired: missions.values().all(|mission| mission.is_paired),
            twins: missions.values().flat_map(|mission| mission.twins.iter().copied()).collect(),
            is_repeatable: missions.values().all(|mission| mission.is_repeatable),
        }
    }

    /// Whether a difference needs no test.
    pub fn is_exact(&self) -> bool {
        self.is_paired && self.is_repeatable
    }

    /// The pairs of paired samples. Identical ones are given once.
    pub fn distinct_pairs(&self) -> Vec<[&'a RunResult; 2]> {
        let mut seen = HashSet::new();
        let pairs = self.old.iter().zip(&self.new).map(|(old, new)| [*old, *new]);
        pairs.filter(|pair| seen.insert(pair.map(RunResult::identity))).collect()
    }

    fn paired_samples(&self) -> impl Iterator<Item = [&'a RunResult; 2]> {
        self.twins.iter().copied().filter(|pair| pair.iter().all(|run| run.is_sample))
    }
}

/// The built-in driver repeats. So does a stack in lock-step, unless it was seen not to.
fn are_repeatable(summary: &CampaignSummary, runs: &[&RunResult]) -> bool {
    let mut outcomes = runs.iter().filter_map(|run| run.outcome.as_ref());
    summary.design.stack.is_none() || outcomes.all(|it| it.is_in_lock_step() && !it.differs_when_repeated)
}

/// Whether several seeds were tried with the same values, and always gave the same run.
fn is_seed_idle(runs: &[&RunResult]) -> bool {
    let mut first = HashMap::new();
    runs.iter().all(|run| *first.entry(values(run)).or_insert(run.identity()) == run.identity())
        && 2 * first.len() <= runs.len()
}

fn values(run: &RunResult) -> Vec<(&String, &String)> {
    let mut values = Vec::from_iter(&run.parameters);
    values.sort();
    values
}
