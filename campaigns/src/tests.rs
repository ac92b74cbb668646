//! The statistics, tried on imagined stacks whose true behaviour is known.

use assessment::Verdict;
use rand::RngExt;

use crate::compare::Finding;
use crate::design::Trial;
use crate::parameter::Parameter;
use crate::sampling::Sampling;
use crate::{Comparison, Design, Summary};

fn verdict(passes: bool) -> Verdict {
    if passes { Verdict::Pass } else { Verdict::Fail }
}

/// A stack that passes by chance, anew in each campaign, as one that depends on timing does.
fn by_chance(design: &Design, campaign: u64, chance: impl Fn(&Trial) -> f64) -> Summary {
    let mut random = world::random::stream(campaign, "stack");
    Summary::imagined(design, 1.0, |trial| verdict(random.random::<f64>() < chance(trial)))
}

fn seeds(seeds: std::ops::Range<u64>) -> Design {
    Design { seeds: seeds.collect(), ..Design::of(Vec::new(), Sampling::Grid, 0) }
}

#[test]
fn intervals_hold_the_true_rate_about_95_times_in_100() {
    let holds = |campaign: &u64| {
        // For counts, the coverage swings by a few points from one size of sample to the next.
        let [least, most] =
            by_chance(&seeds(0..20 + campaign % 50), *campaign, |_| 0.8).sample.interval.unwrap();
        (least..=most).contains(&0.8)
    };
    assert!((465..=490).contains(&(0..500).filter(holds).count()));
}

#[test]
fn noise_is_seldom_a_regression_and_a_real_drop_nearly_always_is() {
    for later_seeds in [0..100, 100..200] {
        let regressions = |rate: f64| {
            let regresses = |round: &u64| {
                let before = by_chance(&seeds(0..100), 2 * round, |_| 0.9);
                let after = by_chance(&seeds(later_seeds.clone()), 2 * round + 1, |_| rate);
                let comparison = Comparison::new(&before, &after).unwrap();
                assert_eq!(comparison.is_paired, later_seeds.start == 0);
                comparison.has_regressed
            };
            (0..200).filter(regresses).count()
        };
        let found = [0.9, 0.7, 0.99].map(regressions);
        assert!(found[0] <= 10 && found[1] >= 180 && found[2] == 0, "{found:?}");
    }
}

#[test]
fn criteria_that_fail_together_do_not_hide_a_regression() {
    for later_seeds in [0..5, 5..10] {
        let before = Summary::imagined(&seeds(0..5), 1.0, |_| Verdict::Pass);
        let mut after = Summary::imagined(&seeds(later_seeds), 1.0, |_| Verdict::Fail);
        for outcome in after.runs.iter_mut().filter_map(|run| run.outcome.as_mut()) {
            outcome.failed = (0..20).map(|number| format!("ugv: criterion {number}")).collect();
        }
        let changes = Comparison::new(&before, &after).unwrap().changes;
        assert_eq!(changes.iter().filter(|change| change.finding == Finding::Regression).count(), 21);
    }
}

#[test]
fn a_campaign_with_no_verdict_at_all_compares_as_incomplete() {
    let [before, after] =
        [Verdict::Pass, Verdict::Invalid].map(|verdict| Summary::imagined(&seeds(0..5), 1.0, |_| verdict));
    let comparison = Comparison::new(&before, &after).unwrap();
    assert!(!comparison.is_complete && !comparison.has_regressed);
    assert!(Comparison::new(&after, &before).is_err());
}

#[test]
fn a_boundary_that_moves_between_the_grids_steps_is_a_regression() {
    let design = Design::of(vec![Parameter::between("speed", [0.0, 20.0], 3, Some(0.1))], Sampling::Grid, 6);
    let up_to = |limit| Summary::imagined(&design, 0.0, |trial| verdict(trial.point[0] < limit));
    let findings = |limit| -> Vec<Finding> {
        Comparison::new(&up_to(15.0), &up_to(limit))
            .unwrap()
            .changes
            .iter()
            .map(|change| change.finding)
            .collect()
    };
    assert_eq!(findings(14.0), [Finding::Same, Finding::Regression]);
    assert_eq!(findings(16.0), [Finding::Same, Finding::Improvement]);
    assert_eq!(findings(15.0), [Finding::Same, Finding::Same]);
}

#[test]
fn the_parameter_that_matters_is_found_and_idle_ones_are_seldom_blamed() {
    let parameters = ["fog", "speed", "colour"].map(|name| Parameter::between(name, [0.0, 1.0], 5, None));
    let design = Design::of(parameters.into(), Sampling::LatinHypercube(80), 1);
    let mut blamed = 0;
    for campaign in 0..40 {
        let summary = by_chance(&design, campaign, |trial| 1.0 - trial.point[1]);
        let [first, others @ ..] = &summary.missions[0].effects[..] else { panic!() };
        assert!(first.parameter == "speed" && first.matters, "{first:?}");
        blamed += others.iter().filter(|effect| effect.matters).count();
    }
    assert!(blamed <= 4, "{blamed}");
}

#[test]
fn an_invalid_run_never_helps_to_a_pass_nor_hides_a_failure() {
    let judged = |failed: u64, invalid: u64| {
        let of = |trial: &Trial| {
            if trial.seed >= 10 - invalid { Verdict::Invalid } else { verdict(trial.seed >= failed) }
        };
        Summary::imagined(&seeds(0..10), 0.7, of).verdict.unwrap()
    };
    assert_eq!([judged(3, 0), judged(4, 0)], [Verdict::Pass, Verdict::Fail]);
    assert_eq!(
        [judged(0, 1), judged(3, 6), judged(4, 1)],
        [Verdict::Invalid, Verdict::Invalid, Verdict::Fail]
    );
}

#[test]
fn a_parameter_that_moves_the_boundary_matters_even_if_no_verdict_of_the_sample_shows_it() {
    let held = ["friction", "colour"].map(|name| Parameter::between(name, [0.0, 1.0], 3, None));
    let speed = Parameter::between("speed", [0.0, 20.0], 2, Some(0.1));
    let design = Design::of([speed].into_iter().chain(held).collect(), Sampling::Grid, 1);
    let summary = Summary::imagined(&design, 0.0, |trial| verdict(trial.point[0] < 9.0 + trial.point[1]));
    let effects = summary.missions[0].effects.iter();
    let found: Vec<_> = effects.map(|effect| (effect.parameter.as_str(), effect.matters)).collect();
    assert_eq!(found, [("speed", true), ("friction", true), ("colour", false)]);
}
