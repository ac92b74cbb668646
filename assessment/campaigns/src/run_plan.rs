//! All the runs that a design calls for, given the verdicts so far.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use scoring::Verdict;

use crate::design::{CampaignDesign, PlannedRun};
use crate::search::{self, SearchState};
use crate::shard::Shard;

#[derive(Default)]
pub(crate) struct RunPlan {
    /// Chosen before any verdict. Only these are fit for statistics.
    pub sample: Vec<PlannedRun>,
    /// Chosen by the search, and so crowded about the boundary.
    pub probes: Vec<PlannedRun>,
    pub lines: Vec<ParameterSearch>,
}

/// A search along one parameter.
pub(crate) struct ParameterSearch {
    pub parameter: usize,
    /// The trial at the least value.
    pub foot: PlannedRun,
    /// How many lie on it.
    pub runs: usize,
    pub findings: SearchState,
}

impl RunPlan {
    pub fn of(design: &CampaignDesign, shard: Shard, verdict_of: impl Fn(&str) -> Option<Verdict>) -> Self {
        let mut agenda = Self::default();
        for (_, family) in families(design).into_iter().enumerate().filter(|(index, _)| shard.takes(*index)) {
            agenda.search_through(&family, design, &verdict_of);
            agenda.sample.extend(family);
        }
        agenda
    }

    pub fn trials(&self) -> impl Iterator<Item = &PlannedRun> {
        self.sample.iter().chain(&self.probes)
    }

    fn search_through(
        &mut self,
        family: &[PlannedRun],
        design: &CampaignDesign,
        verdict_of: &impl Fn(&str) -> Option<Verdict>,
    ) {
        let mut listed: HashSet<String> = family.iter().map(|trial| trial.id.clone()).collect();
        for (parameter, searched) in design.parameters.iter().enumerate() {
            let Some(search @ (range, _)) = searched.search() else { continue };
            let mut lines: IndexMap<String, (PlannedRun, Vec<f64>)> = IndexMap::new();
            for trial in family {
                let foot = design.moved(trial, parameter, range.least);
                lines.entry(foot.id.clone()).or_insert((foot, Vec::new())).1.push(trial.point[parameter]);
            }
            for (foot, start) in lines.into_values() {
                let mut runs = 0;
                let findings = search::trace(search, &start, |value| {
                    let trial = design.moved(&foot, parameter, value);
                    let verdict = verdict_of(&trial.id);
                    runs += 1;
                    self.probes.extend(listed.insert(trial.id.clone()).then_some(trial));
                    verdict
                });
                self.lines.push(ParameterSearch { parameter, foot, runs, findings });
            }
        }
    }
}

/// The sample, in groups that no search leads out of. A shard takes whole groups.
fn families(design: &CampaignDesign) -> Vec<Vec<PlannedRun>> {
    // Draws from lists can coincide, and a run is made once.
    let mut sample: IndexMap<String, PlannedRun> = IndexMap::new();
    for &seed in &design.seeds {
        for point in design.sampling.points(&design.parameters, seed) {
            let trials = (0..design.missions.len()).map(|mission| design.trial(mission, seed, point.clone()));
            sample.extend(trials.map(|trial| (trial.id.clone(), trial)));
        }
    }
    // Trials on one line are kin. Each points to an earlier one of its family, and the first to itself.
    let mut elders: Vec<usize> = (0..sample.len()).collect();
    let head = |elders: &[usize], mut index: usize| {
        while elders[index] != index {
            index = elders[index];
        }
        index
    };
    for (parameter, searched) in design.parameters.iter().enumerate() {
        let Some((range, _)) = searched.search() else { continue };
        let mut first_by_foot = HashMap::new();
        for (index, trial) in sample.values().enumerate() {
            let first = *first_by_foot.entry(design.moved(trial, parameter, range.least).id).or_insert(index);
            let [ours, theirs] = [index, first].map(|index| head(&elders, index));
            elders[ours.max(theirs)] = ours.min(theirs);
        }
    }
    let mut families: IndexMap<usize, Vec<PlannedRun>> = IndexMap::new();
    for (index, trial) in sample.into_values().enumerate() {
        families.entry(head(&elders, index)).or_default().push(trial);
    }
    families.into_values().collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::parameter::Parameter;
    use crate::sampling::SamplingMethod;

    /// Runs a shard to its end, against a stopping distance, and no trial twice.
    fn complete(design: &CampaignDesign, shard: Shard) -> (RunPlan, BTreeMap<String, Verdict>) {
        let mut verdicts = BTreeMap::new();
        loop {
            let agenda = RunPlan::of(design, shard, |id| verdicts.get(id).copied());
            let due: Vec<&PlannedRun> =
                agenda.trials().filter(|trial| !verdicts.contains_key(&trial.id)).collect();
            for trial in &due {
                let stops = trial.point[0].powi(2) / (2.0 * trial.point[1] * 9.81) < 30.0;
                let verdict = if stops { Verdict::Pass } else { Verdict::Fail };
                assert_eq!(verdicts.insert(trial.id.clone(), verdict), None);
            }
            if due.is_empty() {
                return (agenda, verdicts);
            }
        }
    }

    fn design(sampling: SamplingMethod, friction_search: Option<f64>) -> CampaignDesign {
        let speed = Parameter::between("speed", [5.0, 25.0], 3, Some(0.1));
        CampaignDesign::of(
            vec![speed, Parameter::between("friction", [0.1, 0.8], 4, friction_search)],
            sampling,
            2,
        )
    }

    #[test]
    fn shards_share_out_exactly_the_runs_of_the_whole() {
        for sampling in [SamplingMethod::Grid, SamplingMethod::Random(7), SamplingMethod::LatinHypercube(7)] {
            for (friction_search, count) in [(None, 2), (None, 30), (Some(0.01), 3)] {
                let design = design(sampling, friction_search);
                let shards = (1..=count).flat_map(|number| complete(&design, Shard { number, count }).1);
                let mut runs: Vec<(String, Verdict)> = shards.collect();
                runs.sort_by(|a, b| a.0.cmp(&b.0));
                assert_eq!(runs, Vec::from_iter(complete(&design, Shard::WHOLE).1));
            }
        }
    }

    #[test]
    fn drawn_points_that_happen_to_share_a_line_share_its_runs() {
        let parameters = ["speed", "friction"].map(|name| Parameter::between(name, [0.0, 1.0], 2, Some(0.6)));
        let design = CampaignDesign::of(parameters.into(), SamplingMethod::Random(300), 1);
        let shards = [1, 2].map(|number| RunPlan::of(&design, Shard { number, count: 2 }, |_| None));
        let ids: Vec<&String> = shards.iter().flat_map(RunPlan::trials).map(|trial| &trial.id).collect();
        assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len());
        assert!(shards.iter().map(|shard| shard.lines.len()).sum::<usize>() < 2 * 300);
    }

    #[test]
    fn searches_along_either_parameter_find_the_same_curve() {
        let (agenda, _) = complete(&design(SamplingMethod::Grid, Some(0.005)), Shard::WHOLE);
        let mut crossings = [0, 0];
        for line in &agenda.lines {
            for crossing in &line.findings.crossings {
                let mut point = line.foot.point.clone();
                point[line.parameter] = crossing.middle();
                assert!((point[0] / (2.0 * point[1] * 9.81 * 30.0).sqrt() - 1.0).abs() < 0.01, "{point:?}");
                crossings[line.parameter] += 1;
            }
        }
        assert_eq!(crossings, [8, 2]);
    }
}
