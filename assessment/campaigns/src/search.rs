//! Bisection for the boundary between passing and failing, along one parameter with all else held.

use scoring::Verdict;
use serde::{Deserialize, Serialize};

use crate::parameter::ParameterRange;

/// Two neighbouring values, with the boundary between them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BoundaryCrossing {
    pub passes_at: f64,
    pub fails_at: f64,
    /// Not while runs between them are due, or if one was invalid.
    pub is_resolved: bool,
}

impl BoundaryCrossing {
    pub fn middle(&self) -> f64 {
        (self.passes_at + self.fails_at) / 2.0
    }
}

/// What is known along a line.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SearchState {
    /// From the least value up.
    pub crossings: Vec<BoundaryCrossing>,
    /// How much of the range passes, once the whole line is known.
    pub passing_share: Option<f64>,
    /// A guess at how many runs will be asked for after those that are due.
    pub runs_to_come: usize,
}

/// Follows the search as far as there are verdicts. It asks for the same values whenever it is given the same answers.
///
/// It tries `start` and the ends of the range, and bisects between each two neighbours that differ.
pub(crate) fn trace(
    (range, resolution): (&ParameterRange, f64),
    start: &[f64],
    mut verdict_at: impl FnMut(f64) -> Option<Verdict>,
) -> SearchState {
    let mut values = [start, &[range.least, range.most]].concat();
    values.sort_by(f64::total_cmp);
    values.dedup();
    // Rounding may leave a gap a hair wider than half of the last, which is not worth another run.
    let halvings = |gap: f64| libm::log2(gap / resolution / 1.001).ceil().max(0.0) as usize;
    let verdicts: Vec<Option<Verdict>> = values.iter().map(|value| verdict_at(*value)).collect();
    if verdicts.contains(&None) {
        let runs_to_come = halvings(range.width() / (values.len() - 1) as f64);
        return SearchState { runs_to_come, ..SearchState::default() };
    }
    let judged = values.iter().zip(&verdicts).filter(|(_, verdict)| **verdict != Some(Verdict::Invalid));
    let judged: Vec<(f64, bool)> =
        judged.map(|(value, verdict)| (*value, *verdict == Some(Verdict::Pass))).collect();

    let mut findings = SearchState::default();
    for pair in judged.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
        let (mut passes_at, mut fails_at) =
            if pair[0].1 { (pair[0].0, pair[1].0) } else { (pair[1].0, pair[0].0) };
        let is_resolved = loop {
            let Some(after_this) = halvings((passes_at - fails_at).abs()).checked_sub(1) else { break true };
            let middle = range.rounded((passes_at + fails_at) / 2.0);
            match verdict_at(middle) {
                _ if middle == passes_at || middle == fails_at => break true,
                Some(Verdict::Pass) => passes_at = middle,
                Some(Verdict::Fail) => fails_at = middle,
                Some(Verdict::Invalid) => break false,
                None => {
                    findings.runs_to_come += after_this;
                    break false;
                }
            }
        };
        findings.crossings.push(BoundaryCrossing { passes_at, fails_at, is_resolved });
    }
    if judged.len() == values.len() && findings.crossings.iter().all(|crossing| crossing.is_resolved) {
        findings.passing_share = Some(passing_share(range, judged[0].1, &findings.crossings));
    }
    findings
}

fn passing_share(range: &ParameterRange, starts_passing: bool, crossings: &[BoundaryCrossing]) -> f64 {
    let inner = crossings.iter().map(BoundaryCrossing::middle);
    let edges: Vec<f64> = [range.least].into_iter().chain(inner).chain([range.most]).collect();
    let passing = edges.windows(2).skip(usize::from(!starts_passing)).step_by(2);
    passing.fold(0.0, |sum, stretch| sum + stretch[1] - stretch[0]) / range.width()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn range(least: f64, most: f64) -> ParameterRange {
        ParameterRange { least, most, unit: String::new(), steps: 2, search: None }
    }

    fn verdict(passes: bool) -> Option<Verdict> {
        Some(if passes { Verdict::Pass } else { Verdict::Fail })
    }

    #[test]
    fn a_band_of_failure_has_two_edges_if_the_sample_touches_it() {
        let search = |start| trace((&range(0.0, 100.0), 0.1), start, |x| verdict(!(40.0..60.0).contains(&x)));
        let found = search(&[45.0]);
        let edges: Vec<f64> = found.crossings.iter().map(|crossing| crossing.middle().round()).collect();
        assert_eq!(edges, [40.0, 60.0]);
        assert!((found.passing_share.unwrap() - 0.8).abs() < 0.001);
        assert_eq!(search(&[]).crossings, []);
    }

    #[test]
    fn an_invalid_run_is_taken_for_neither_side() {
        let answer = |x| if x == 25.0 { Some(Verdict::Invalid) } else { verdict(x < 30.0) };
        let found = trace((&range(0.0, 100.0), 1.0), &[], answer);
        assert_eq!(
            found.crossings,
            [BoundaryCrossing { passes_at: 0.0, fails_at: 50.0, is_resolved: false }]
        );
        assert_eq!(found.passing_share, None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_edge_is_bracketed_in_a_logarithm_of_runs(
            least in -1e3..1e3, width in 1e-3..1e5, share in 0.001..0.999, parts in 2..=ParameterRange::FINEST, is_rising: bool,
        ) {
            let (range, edge, resolution) = (range(least, least + width), least + share * width, width / f64::from(parts));
            let mut runs = 0;
            let found = trace((&range, resolution), &[], |x| { runs += 1; verdict((x > edge) == is_rising) });
            let [BoundaryCrossing { passes_at, fails_at, is_resolved: true }] = found.crossings[..] else { panic!("{found:?}") };
            prop_assert!((passes_at > edge) == is_rising && (fails_at > edge) != is_rising);
            prop_assert!((passes_at - fails_at).abs() <= resolution * 1.001 && runs <= 4 + parts.ilog2());
        }
    }
}
