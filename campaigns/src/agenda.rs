//! All the runs that a design calls for, given the verdicts so far.

use std::collections::HashSet;

use assessment::Verdict;
use indexmap::IndexMap;

use crate::design::{Design, Trial};
use crate::sampling::Sampling;
use crate::search::{self, Findings};
use crate::shard::Shard;

#[derive(Default)]
pub(crate) struct Agenda {
    /// Chosen before any verdict. Only these are fit for statistics.
    pub sample: Vec<Trial>,
    /// Chosen by the search, and so crowded about the boundary.
    pub probes: Vec<Trial>,
    pub lines: Vec<Line>,
}

/// A search along one parameter.
pub(crate) struct Line {
    pub parameter: usize,
    /// The trial at the least value.
    pub foot: Trial,
    /// How many lie on it.
    pub runs: usize,
    pub findings: Findings,
}

impl Agenda {
    pub fn of(design: &Design, shard: Shard, verdict_of: impl Fn(&str) -> Option<Verdict>) -> Self {
        let mut agenda = Self::default();
        for (_, family) in families(design).into_iter().enumerate().filter(|(index, _)| shard.takes(*index)) {
            agenda.search_through(&family, design, &verdict_of);
            agenda.sample.extend(family);
        }
        agenda
    }

    pub fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.sample.iter().chain(&self.probes)
    }

    fn search_through(
        &mut self,
        family: &[Trial],
        design: &Design,
        verdict_of: &impl Fn(&str) -> Option<Verdict>,
    ) {
        let mut listed: HashSet<String> = family.iter().map(|trial| trial.id.clone()).collect();
        for (parameter, searched) in design.parameters.iter().enumerate() {
            let Some(search @ (range, _)) = searched.search() else { continue };
            let mut lines: IndexMap<String, (Trial, Vec<f64>)> = IndexMap::new();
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
                self.lines.push(Line { parameter, foot, runs, findings });
            }
        }
    }
}

/// The sample, in groups that no search leads out of. A shard takes whole groups.
fn families(design: &Design) -> Vec<Vec<Trial>> {
    let mut families: IndexMap<String, Vec<Trial>> = IndexMap::new();
    for &seed in &design.seeds {
        for point in design.sampling.points(&design.parameters, seed) {
            let mut corner = point.clone();
            for (parameter, coordinate) in design.parameters.iter().zip(&mut corner) {
                *coordinate = parameter.search().map_or(*coordinate, |(range, _)| range.least);
            }
            // Drawn points share no line if two ranges are searched, and would all fall to one shard.
            let searches = design.parameters.iter().filter_map(|parameter| parameter.search()).count();
            let head = if design.sampling != Sampling::Grid && searches > 1 { &point } else { &corner };
            for mission in 0..design.missions.len() {
                let family = families.entry(design.trial(mission, seed, head.clone()).id).or_default();
                family.push(design.trial(mission, seed, point.clone()));
            }
        }
    }
    // Draws from lists can coincide, and a run is made once.
    let mut seen = HashSet::new();
    families.values_mut().for_each(|family| family.retain(|trial| seen.insert(trial.id.clone())));
    families.into_values().collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::parameter::Parameter;

    /// Runs a shard to its end, against a stopping distance, and no trial twice.
    fn complete(design: &Design, shard: Shard) -> (Agenda, BTreeMap<String, Verdict>) {
        let mut verdicts = BTreeMap::new();
        loop {
            let agenda = Agenda::of(design, shard, |id| verdicts.get(id).copied());
            let due: Vec<&Trial> =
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

    fn design(sampling: Sampling, friction_search: Option<f64>) -> Design {
        let speed = Parameter::between("speed", [5.0, 25.0], 3, Some(0.1));
        Design::of(vec![speed, Parameter::between("friction", [0.1, 0.8], 4, friction_search)], sampling, 2)
    }

    #[test]
    fn shards_share_out_exactly_the_runs_of_the_whole() {
        for sampling in [Sampling::Grid, Sampling::Random(7), Sampling::LatinHypercube(7)] {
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
    fn searches_along_either_parameter_find_the_same_curve() {
        let (agenda, _) = complete(&design(Sampling::Grid, Some(0.005)), Shard::WHOLE);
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
