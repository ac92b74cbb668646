//! Which parameters matter: how much of the difference between results each explains on its own.

use std::collections::HashSet;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::design::CampaignDesign;
use crate::parameter::Parameter;
use crate::results::{PassCounts, RunResult};
use crate::run_plan::ParameterSearch;
use crate::sampling::SamplingMethod;
use crate::statistics::SIGNIFICANCE;

const SHUFFLES: u32 = 1999;
/// A range with more values than `MOST_STEPS` is cut into `BANDS`.
const MOST_STEPS: u32 = 8;
const BANDS: usize = 4;
/// With fewer results than this to a level, any pattern fits, and a range is tested only for a trend.
const FEWEST_PER_LEVEL: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ParameterEffect {
    pub parameter: String,
    /// The searched parameter whose boundary it is held against. Without one, that is the sample's verdicts.
    pub on_boundary_of: Option<String>,
    /// Its share of their variance.
    pub explains: f64,
    /// The chance that shuffled results explain as much, times the number of parameters.
    pub p_value: f64,
    pub matters: bool,
    pub levels: Vec<ParameterLevel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ParameterLevel {
    pub value: String,
    #[serde(flatten)]
    pub tally: PassCounts,
}

/// For the sample and the searches of one mission, the surest first.
pub(crate) fn of(
    design: &CampaignDesign,
    sample: &[&RunResult],
    lines: &[&ParameterSearch],
) -> Vec<ParameterEffect> {
    let varied = design.parameters.iter().enumerate().filter(|(_, parameter)| parameter.steps().len() > 1);
    let tests = varied.clone().count() as f64;
    // Seeds that give the same run at the same point add no evidence.
    let mut seen = HashSet::new();
    let distinct: Vec<&RunResult> = sample
        .iter()
        .copied()
        .filter(|&run| seen.insert((Vec::from_iter(run.parameters.values()), run.identity())))
        .collect();
    let effect = |(index, parameter): (usize, &Parameter)| {
        // A boundary shows what a parameter does far more finely than the verdicts on either side of it.
        let first = lines.first().filter(|_| parameter.search().is_none()).map(|line| line.parameter);
        let (coordinates, results): (Vec<f64>, Vec<f64>) = match first {
            Some(searched) => {
                let along = lines.iter().filter(|line| line.parameter == searched);
                along.filter_map(|line| Some((line.foot.point[index], line.findings.passing_share?))).unzip()
            }
            None => {
                distinct.iter().filter_map(|run| Some((run.point[index], f64::from(run.passed()?)))).unzip()
            }
        };
        let (names, level_of) = levels(parameter, design.sampling);
        let groups: Vec<usize> = coordinates.iter().map(|coordinate| level_of(*coordinate)).collect();
        let (explains, chance) = match parameter.range() {
            Some(_) if results.len() < FEWEST_PER_LEVEL * names.len() => {
                let coordinates = standardised(coordinates);
                permutation_test(results, |results| by_trend(&coordinates, results))
            }
            _ => permutation_test(results, |results| by_levels(&groups, names.len(), results)),
        };
        let level = |(level, value)| {
            let runs = sample.iter().copied().filter(|run| level_of(run.point[index]) == level);
            ParameterLevel { value, tally: PassCounts::of(runs) }
        };
        ParameterEffect {
            parameter: parameter.name.clone(),
            on_boundary_of: first.map(|searched| design.parameters[searched].name.clone()),
            explains,
            p_value: (tests * chance).min(1.0),
            matters: tests * chance < SIGNIFICANCE,
            levels: names.into_iter().enumerate().map(level).collect(),
        }
    };
    let mut effects: Vec<ParameterEffect> = varied.map(effect).collect();
    effects.sort_by(|a, b| a.p_value.total_cmp(&b.p_value).then(b.explains.total_cmp(&a.explains)));
    effects
}

/// Their names, and which one a coordinate belongs to.
fn levels(parameter: &Parameter, sampling: SamplingMethod) -> (Vec<String>, impl Fn(f64) -> usize) {
    let banded =
        parameter.range().filter(|range| sampling != SamplingMethod::Grid || range.steps > MOST_STEPS);
    let (starts, names): (Vec<f64>, Vec<String>) = match banded {
        None => parameter.steps().into_iter().map(|step| (step, parameter.text(step))).unzip(),
        Some(_) => {
            let edge = |band: usize| parameter.at(band as f64 / BANDS as f64);
            let name = |band| format!("{} to {}", edge(band), parameter.text(edge(band + 1)));
            (0..BANDS).map(|band| (edge(band), name(band))).unzip()
        }
    };
    (names, move |coordinate| starts.partition_point(|start| *start <= coordinate).saturating_sub(1))
}

/// What is explained of the results, and the chance that as much is of the same results in any order.
fn permutation_test(results: Vec<f64>, explained: impl Fn(&[f64]) -> f64) -> (f64, f64) {
    const ROUNDING: f64 = 1e-9;
    let mut results = standardised(results);
    let explains = explained(&results).min(1.0);
    if explains < ROUNDING {
        return (0.0, 1.0);
    }
    let mut random = world::random::stream(0, "shuffled results");
    let is_matched = |_: &u32| {
        results.shuffle(&mut random);
        explained(&results) >= explains - ROUNDING
    };
    (explains, ((0..SHUFFLES).filter(is_matched).count() + 1) as f64 / f64::from(SHUFFLES + 1))
}

/// With a mean of 0 and a sum of squares of 1, or all 0 if they are all the same.
fn standardised(values: Vec<f64>) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let spread = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>().sqrt();
    let is_level = values.windows(2).all(|pair| pair[0] == pair[1]);
    values.into_iter().map(|value| if is_level { 0.0 } else { (value - mean) / spread }).collect()
}

/// The correlation ratio, η².
fn by_levels(groups: &[usize], count: usize, results: &[f64]) -> f64 {
    let mut sums = vec![(0.0, 0.0); count];
    for (group, result) in groups.iter().zip(results) {
        sums[*group].0 += result;
        sums[*group].1 += 1.0;
    }
    sums.iter().filter(|(_, size)| *size > 0.0).map(|(sum, size)| sum * sum / size).sum()
}

/// The squared correlation, r².
fn by_trend(coordinates: &[f64], results: &[f64]) -> f64 {
    coordinates.iter().zip(results).map(|(coordinate, result)| coordinate * result).sum::<f64>().powi(2)
}
