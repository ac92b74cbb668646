//! The statistics, tried on imagined stacks whose true behaviour is known.

use config::InputError;
use rand::RngExt;
use scoring::{MetricValue, Verdict};

use crate::compare::{ChangeVerdict, MetricTrend};
use crate::design::PlannedRun;
use crate::outcome::{MetricDirections, RunOutcome};
use crate::parameter::Parameter;
use crate::sampling::SamplingMethod;
use crate::{CampaignComparison, CampaignDesign, CampaignSummary, StackCommand, failures};

fn verdict(passes: bool) -> Verdict {
    if passes { Verdict::Pass } else { Verdict::Fail }
}

/// A stack that passes by chance, anew in each campaign, as one that depends on timing does.
fn by_chance(design: &CampaignDesign, campaign: u64, chance: impl Fn(&PlannedRun) -> f64) -> CampaignSummary {
    let mut random = world::random::stream(campaign, "stack");
    CampaignSummary::example(design, 1.0, |trial| verdict(random.random::<f64>() < chance(trial)))
}

/// For a stack in real time.
fn seeds(seeds: std::ops::Range<u64>) -> CampaignDesign {
    CampaignDesign { stack: Some(StackCommand::new("stack")), ..built_in(seeds) }
}

fn built_in(seeds: std::ops::Range<u64>) -> CampaignDesign {
    CampaignDesign { seeds: seeds.collect(), ..CampaignDesign::of(Vec::new(), SamplingMethod::Grid, 0) }
}

fn compare(before: &CampaignSummary, after: &CampaignSummary) -> Result<CampaignComparison, InputError> {
    CampaignComparison::new(before, after, None, Default::default())
}

/// A campaign whose runs pass, but for what `change` does to the outcome of each seed.
fn passing_but(design: &CampaignDesign, change: impl Fn(u64, &mut RunOutcome)) -> CampaignSummary {
    let mut summary = CampaignSummary::example(design, 1.0, |_| Verdict::Pass);
    let outcomes = std::mem::take(&mut summary.runs).into_iter().map(|run| {
        let mut outcome = run.outcome.unwrap();
        change(run.seed, &mut outcome);
        (run.id, outcome)
    });
    summary.with_outcomes(outcomes.collect())
}

fn fail(outcome: &mut RunOutcome, criterion: &str) {
    outcome.verdict = Verdict::Fail;
    outcome.failed.push(format!("ugv: {criterion}"));
}

#[test]
fn one_repeatable_twin_that_now_fails_is_a_regression_whatever_was_mended() {
    let has_regressed = |design: &CampaignDesign, aids: &[&str], differs_when_repeated: bool| {
        let [before, after] = [1..9, 0..1].map(|failing| {
            passing_but(design, |seed, outcome| {
                outcome.aids = aids.iter().map(|aid| aid.to_string()).collect();
                outcome.differs_when_repeated = differs_when_repeated && seed == 3;
                if failing.contains(&seed) {
                    fail(outcome, "collisions");
                }
            })
        });
        assert!(!compare(&before, &before).unwrap().has_regressed);
        compare(&before, &after).unwrap().has_regressed
    };
    assert!(has_regressed(&built_in(0..20), &[], false));
    assert!(has_regressed(&seeds(0..20), &["lock_step"], false));
    assert!(!has_regressed(&seeds(0..20), &["lock_step"], true));
    assert!(!has_regressed(&seeds(0..20), &[], false));
}

#[test]
fn a_repeatable_twin_counts_in_a_search_and_among_other_seeds() {
    let before = CampaignSummary::example(&built_in(0..20), 1.0, |_| Verdict::Pass);
    let after = CampaignSummary::example(&built_in(19..39), 1.0, |trial| verdict(trial.seed != 19));
    let comparison = compare(&before, &after).unwrap();
    assert!(!comparison.is_paired && comparison.has_regressed);

    let design = CampaignDesign::of(
        vec![Parameter::between("speed", [0.0, 20.0], 3, Some(0.1))],
        SamplingMethod::Grid,
        1,
    );
    let up_to = |limit| CampaignSummary::example(&design, 0.0, |trial| verdict(trial.point[0] < limit));
    let before = up_to(15.0);
    let last_pass = before.missions[0].boundaries[0].lines[0].crossings[0].passes_at;
    assert!(compare(&before, &up_to(last_pass - 1e-6)).unwrap().has_regressed);
}

#[test]
fn identical_runs_are_one_sample_and_twins_under_any_seed() {
    let passing = |design| passing_but(&design, |_, outcome| outcome.digest = Some("a".into()));
    let (one, many) = (passing(built_in(0..1)), passing(built_in(0..50)));
    assert_eq!(
        (many.sample.passed, many.sample.distinct, many.sample.interval),
        (50, 1, one.sample.interval)
    );
    let failing = passing_but(&built_in(50..53), |_, outcome| {
        outcome.digest = Some("b".into());
        fail(outcome, "collisions");
    });
    let comparison = compare(&many, &failing).unwrap();
    assert_eq!((comparison.has_regressed, comparison.changes[0].worse), (true, Some(1)));
}

#[test]
fn a_noisy_drop_is_a_regression_in_five_runs_and_undecided_in_fewer() {
    let judged = |runs| {
        let after = passing_but(&seeds(0..runs), |seed, outcome| {
            fail(outcome, "route_completed");
            fail(outcome, &format!("criterion {seed}"));
        });
        let comparison = compare(&passing_but(&seeds(0..runs), |_, _| ()), &after).unwrap();
        (comparison.changes[0].finding, comparison.doubts.len())
    };
    assert_eq!([4, 5].map(judged), [(ChangeVerdict::Undecided, 1), (ChangeVerdict::Regression, 0)]);
}

#[test]
fn a_metric_that_worsens_shows_and_is_a_regression_beyond_the_tolerance() {
    let measuring = |design: &CampaignDesign, clearance: &dyn Fn(u64) -> f64| {
        passing_but(design, |seed, outcome| {
            outcome.metrics.insert("clearance".into(), MetricValue::Amount(clearance(seed)));
            outcome.directions = Some(MetricDirections {
                more_is_better: vec!["clearance".into()],
                ..MetricDirections::default()
            });
        })
    };
    let judged = |[old, new]: [CampaignDesign; 2], clearance: &dyn Fn(u64) -> f64, tolerance| {
        let (before, after) = (measuring(&old, &|_| 2.0), measuring(&new, clearance));
        let comparison = CampaignComparison::new(&before, &after, tolerance, Default::default()).unwrap();
        (comparison.metrics.first().map(|metric| metric.trend), comparison.has_regressed)
    };
    let (exact, noisy) = (|| [built_in(0..10), built_in(0..10)], || [seeds(0..10), seeds(0..10)]);
    let one_is_worse = |seed| if seed == 0 { 1.0 } else { 3.0 };
    assert_eq!(judged(exact(), &|_| 2.0, Some(0.0)), (None, false));
    assert_eq!(judged(exact(), &one_is_worse, None), (Some(MetricTrend::Worse), false));
    assert_eq!(judged(exact(), &one_is_worse, Some(0.6)), (Some(MetricTrend::Worse), false));
    assert_eq!(judged(exact(), &one_is_worse, Some(0.4)), (Some(MetricTrend::Worse), true));
    assert_eq!(judged(noisy(), &one_is_worse, Some(0.4)), (Some(MetricTrend::Better), false));
    assert_eq!(judged(noisy(), &|seed| (seed % 2 * 3) as f64, Some(0.1)), (Some(MetricTrend::Worse), false));
    assert_eq!(judged(noisy(), &|_| 1.0, Some(0.4)), (Some(MetricTrend::Worse), true));
    assert_eq!(judged([seeds(0..10), seeds(10..20)], &|_| 1.0, Some(0.4)), (Some(MetricTrend::Worse), true));
}

#[test]
fn a_rare_collision_with_a_high_score_comes_first_and_no_kind_of_failure_is_left_out() {
    let summary = passing_but(&built_in(0..60), |seed, outcome| {
        outcome.score = Some(seed as f64);
        match seed {
            59 => fail(outcome, "collisions"),
            58 => {
                (outcome.verdict, outcome.reasons) =
                    (Verdict::Fail, vec!["the stack ended (signal: 9)".into()])
            }
            _ => fail(outcome, &format!("criterion {}", seed / 5)),
        }
    });
    let kinds: Vec<String> = failures::kinds(&summary.runs).into_iter().map(|kind| kind.name).collect();
    assert_eq!((kinds.len(), &*kinds[0], &*kinds[13]), (14, "ugv: collisions", "the stack ended"));
    let worst: Vec<u64> = summary.worst_runs().map(|run| run.seed).collect();
    assert_eq!(worst, [59, 0, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 58]);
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
                let comparison = compare(&before, &after).unwrap();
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
        let before = CampaignSummary::example(&seeds(0..5), 1.0, |_| Verdict::Pass);
        let mut after = CampaignSummary::example(&seeds(later_seeds), 1.0, |_| Verdict::Fail);
        for outcome in after.runs.iter_mut().filter_map(|run| run.outcome.as_mut()) {
            outcome.failed = (0..20).map(|number| format!("ugv: criterion {number}")).collect();
        }
        let changes = compare(&before, &after).unwrap().changes;
        assert_eq!(changes.iter().filter(|change| change.finding == ChangeVerdict::Regression).count(), 21);
    }
}

#[test]
fn a_campaign_with_no_verdict_at_all_compares_as_incomplete() {
    let [before, after] = [Verdict::Pass, Verdict::Invalid]
        .map(|verdict| CampaignSummary::example(&seeds(0..5), 1.0, |_| verdict));
    let comparison = compare(&before, &after).unwrap();
    assert!(!comparison.is_complete && !comparison.has_regressed);
    assert!(compare(&after, &before).is_err());
}

#[test]
fn a_boundary_that_moves_between_the_grids_steps_is_a_regression() {
    let design = CampaignDesign::of(
        vec![Parameter::between("speed", [0.0, 20.0], 3, Some(0.1))],
        SamplingMethod::Grid,
        6,
    );
    let up_to = |limit| CampaignSummary::example(&design, 0.0, |trial| verdict(trial.point[0] < limit));
    let findings = |limit| -> Vec<ChangeVerdict> {
        compare(&up_to(15.0), &up_to(limit)).unwrap().changes.iter().map(|change| change.finding).collect()
    };
    assert_eq!(findings(14.0), [ChangeVerdict::Same, ChangeVerdict::Regression]);
    assert_eq!(findings(16.0), [ChangeVerdict::Same, ChangeVerdict::Improvement]);
    assert_eq!(findings(15.0), [ChangeVerdict::Same, ChangeVerdict::Same]);
}

#[test]
fn the_parameter_that_matters_is_found_and_idle_ones_are_seldom_blamed() {
    let parameters = ["fog", "speed", "colour"].map(|name| Parameter::between(name, [0.0, 1.0], 5, None));
    let design = CampaignDesign::of(parameters.into(), SamplingMethod::LatinHypercube(80), 1);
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
        let of = |trial: &PlannedRun| {
            if trial.seed >= 10 - invalid { Verdict::Invalid } else { verdict(trial.seed >= failed) }
        };
        CampaignSummary::example(&seeds(0..10), 0.7, of).verdict.unwrap()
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
    let design = CampaignDesign::of([speed].into_iter().chain(held).collect(), SamplingMethod::Grid, 1);
    let summary =
        CampaignSummary::example(&design, 0.0, |trial| verdict(trial.point[0] < 9.0 + trial.point[1]));
    let effects = summary.missions[0].effects.iter();
    let found: Vec<_> = effects.map(|effect| (effect.parameter.as_str(), effect.matters)).collect();
    assert_eq!(found, [("speed", true), ("friction", true), ("colour", false)]);
}
